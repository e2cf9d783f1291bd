"""Fill the bank's gaps with synthesised audio."""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from bank import Bank, Clip, Random, is_stored, store, unmarked
from synth_bands import accompaniments
from synth_crowds import audiences, laughs
from synth_effects import effects
from synth_voices import Voices

Sources = list[tuple[str, str, Iterator[Clip]]]


def instruments_and_machines(_: Path, random: list[Random]) -> Sources:
    """Return the sources that need no recordings, each as its kind, name and clips."""
    return [
        ("effect", "procedural", map(unmarked, effects(1000, random[0]))),
        ("music", "accompaniments", map(unmarked, accompaniments(400, random[1]))),
    ]


def voices(folder: Path, random: list[Random]) -> Sources:
    """Return the sources made from the bank's talk, each as its kind, name and clips."""
    speakers = Voices(Bank(folder), random[2])
    return [
        ("singing", "sung", speakers.sung(1600, random[3])),
        ("singing", "sung-briskly", speakers.hurried(400, random[9])),
        ("speech", "vocoded", speakers.declaimed(1500, random[4])),
        ("speech", "vocoded-hesitant", speakers.hesitant(400, random[5])),
        ("rap", "rapped", speakers.rapped(250, random[6])),
        ("effect", "laughs", map(unmarked, laughs(300, speakers, random[7]))),
        ("effect", "audiences", map(unmarked, audiences(250, speakers, random[8]))),
    ]


PARTS = {"instruments": instruments_and_machines, "voices": voices}


@click.command()
@click.argument("bank", type=Path)
@click.argument("part", type=click.Choice(list(PARTS)))
@click.option("--seed", default=0)
def main(bank: Path, part: str, seed: int) -> None:
    """Add one PART's sources to BANK."""
    for kind, name, clips in PARTS[part](bank, np.random.default_rng(seed).spawn(10)):
        if not is_stored(bank, kind, name):
            store(bank, kind, name, clips)


if __name__ == "__main__":
    main()
