"""Set aside the clips whose label a briefly trained network contradicts.

Games file drones and ambience under music, and jingles and voices under effects. Left in, they
teach that talk over a hum is talk over music.
"""

from pathlib import Path

import click
import numpy as np
import torch
from bank import Bank
from scenes import BOTH, EFFECT, MUSIC, SPEECH
from torch_network import export, load_average

from smseg.arrays import Floats, Integers, log_softmax
from smseg.features.extractor import Extractor
from smseg.stream import Block

TRUSTED = {"procedural", "accompaniments", "donateacry"}
MOST_SAMPLES = 10 * 16000


def is_doubtful(kind: str, shares: Floats) -> bool:
    if kind == "music":
        return bool(shares[EFFECT] > 0.25)
    return bool(shares[MUSIC] > 0.8 or shares[SPEECH] + shares[BOTH] > 0.85)


@click.command()
@click.argument("bank", type=Path)
@click.argument("checkpoint", type=Path)
def main(bank: Path, checkpoint: Path) -> None:
    network = load_average(checkpoint)
    extractor = Extractor(["embedding"], {"network": export(network)})

    def shares(clip: Integers) -> Floats:
        middle = clip[max(len(clip) - MOST_SAMPLES, 0) // 2 :][:MOST_SAMPLES]
        block = Block(middle / np.float32(32768), 0, last=True, rate=16000)
        rows = next(extractor.rows(iter([block]))).rows[:, : network.head.in_features]
        scores = network.head(torch.from_numpy(rows)).detach().numpy()
        return np.exp(log_softmax(scores[:, :-1])).mean(0)

    for old in bank.glob("*/*.doubtful"):
        old.unlink()
    sources = Bank(bank).sources
    for kind in ("music", "effect"):
        for source in sources[kind]:
            if source.name not in TRUSTED:
                # The network can't judge less than a second and a half.
                doubts = [len(c) > 24000 and is_doubtful(kind, shares(c)) for c in source.clips]
                np.flatnonzero(doubts).tofile(bank / kind / f"{source.name}.doubtful")
                print(kind, source.name, f"{sum(doubts)} of {len(doubts)} set aside")


if __name__ == "__main__":
    main()
