"""Fill the bank's gaps with synthesised audio."""

from pathlib import Path

import click
import numpy as np
from bank import Bank, is_stored, store
from synth_bands import accompaniments
from synth_effects import effects
from synth_voices import voices


@click.command()
@click.argument("build", type=Path)
@click.option("--seed", default=0)
def main(build: Path, seed: int) -> None:
    folder = build / "bank"
    bank = Bank(folder)
    # The vocoder needs a clean voice, and must not be fed its own output.
    bank.shares["speech"] *= [
        not s.name.startswith(("ami", "vocoded")) for s in bank.sources["speech"]
    ]
    bank.shares["speech"] /= bank.shares["speech"].sum()
    random = np.random.default_rng(seed).spawn(6)
    for kind, name, clips in [
        ("effect", "procedural", effects(1000, random[0])),
        ("music", "accompaniments", accompaniments(400, random[1])),
        ("singing", "sung", voices("sung", 900, bank, random[2])),
        ("speech", "vocoded", voices("declaimed", 600, bank, random[3])),
        ("rap", "rapped", voices("rap", 250, bank, random[4])),
        ("speech", "vocoded-hesitant", voices("hesitant", 450, bank, random[5])),
    ]:
        if not is_stored(folder, kind, name):
            store(folder, kind, name, clips)


if __name__ == "__main__":
    main()
