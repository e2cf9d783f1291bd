"""Turn a checkpoint into a model file."""

from pathlib import Path

import click
import numpy as np
import torch
from bank import Bank
from programmes import Programmes
from scenes import CLASSES, Studio
from torch_network import Network, export, load_average

from smseg.arrays import Floats, Integers
from smseg.classifiers import Settings
from smseg.features.extractor import Extractor
from smseg.model import Model
from smseg.training import sample, standardiser

# Tuned with validate.py: a switch costs SWITCH_COST less CHANGE_GAIN times the log probability
# of a change, and OFFSETS are added to the classes' scores.
SWITCH_COST, CHANGE_GAIN = 16.0, 5.0
OFFSETS = (0.0, 0.0, 0.0, 0.0)
# Silence wins by this much where the embedding's last column marks it, and else loses by as much.
SILENCE_ODDS = 40.0
MEMORY_PROGRAMMES = 400


def examples(network: Network, bank: Path) -> tuple[Floats, Integers]:
    """Embeddings of training scenes, with a copy of some that is marked as silence."""
    programmes = Programmes(Studio(Bank(bank), np.random.default_rng(0)))
    batches = []
    for _ in range(MEMORY_PROGRAMMES // 8):
        programmes.refresh(16)
        inputs, labels = programmes.batch(8)
        with torch.no_grad():
            batches.append((network.embed(torch.from_numpy(inputs)).flatten(0, 1).numpy(), labels.ravel()))
    rows, labels = (np.concatenate(part) for part in zip(*batches, strict=True))
    quiet = np.arange(len(rows)) % 500 == 0
    return np.column_stack([rows, quiet]), np.where(quiet, len(CLASSES), labels)


@click.command()
@click.argument("bank", type=Path)
@click.argument("checkpoint", type=Path)
@click.argument("model", type=Path)
def main(bank: Path, checkpoint: Path, model: Path) -> None:
    network = load_average(checkpoint)
    rows, labels = examples(network, bank)
    mean, scale = standardiser(rows)
    mean[-1], scale[-1] = 0, 1
    # Rows: the classes, silence, and last the odds of a change.
    head = np.insert(np.pad(network.head.weight.detach().numpy(), ((0, 0), (0, 1))), -1, 0, 0)
    head[-2, -1] = 2 * SILENCE_ODDS
    bias = np.insert(network.head.bias.detach().numpy(), -1, -SILENCE_ODDS)
    bias[: len(CLASSES)] += OFFSETS
    head, bias = head * scale, bias + head @ mean
    fitted = {
        "weights": head[:-1].T.copy(),
        "bias": bias[:-1],
        "transitions": (np.eye(len(CLASSES) + 1) - 1) * SWITCH_COST,
        "change_weights": head[-1],
        "change_bias": bias[-1],
        "change_gain": np.float32(CHANGE_GAIN),
    }
    kept = sample(labels, np.zeros_like(labels), 0)
    extractor = Extractor(["embedding"], {"network": export(network)})
    classes = (*CLASSES, "silence")
    memory = rows[kept].astype(np.float16)
    Model(extractor, "linear", classes, Settings(), mean, scale, fitted, memory, labels[kept]).save(model)


if __name__ == "__main__":
    main()
