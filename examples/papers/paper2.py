"""Yun, Jang, Shin and Park's tables 1 to 4, on their split and on one by recording."""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from paper1 import print_table

import smseg

CLASSES = ("speech", "music", "effect")
PUBLISHED = {
    "mfcc10": {"gmm": 81.25, "dnn": 88.71},
    "timbre19": {"gmm": 89.58, "dnn": 95.49},
    "mfcc26": {"gmm": 88.72, "dnn": 94.44},
    "bands46": {"gmm": 76.74, "dnn": 95.83},
}
# A tenth is under 600 seconds, so each figure pools this many different tenths.
FOLDS = 3


def whole_seconds(paths: list[Path], sets: str) -> tuple[smseg.Features, np.ndarray, np.ndarray]:
    """Every file's seconds as one recording, with each second's class and group."""
    parts = [(smseg.extract(path, sets=sets, jobs=1), path) for path in paths]
    parts = [(features, path) for features, path in parts if features.end >= 1]
    rows = np.vstack([features.rows for features, _ in parts])
    classes, groups = (
        np.array([path.parents[up].name for features, path in parts for _ in features.rows])
        for up in (1, 0)
    )
    return (
        replace(parts[0][0], rows=rows, levels=np.zeros(len(rows), np.float32), end=len(rows)),
        classes,
        groups,
    )


def tenths(classes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each second's tenth: groups are dealt at random to whichever has least of their class."""
    random, tenth = np.random.default_rng(0), np.zeros(len(classes), int)
    for name in CLASSES:
        sizes = np.zeros(10)
        for group in random.permutation(np.unique(groups[classes == name])):
            members = (groups == group) & (classes == name)
            tenth[members] = sizes.argmin()
            sizes[sizes.argmin()] += members.sum()
    return tenth


def confusion(
    features: smseg.Features, classes: np.ndarray, tenth: np.ndarray, classifier: str
) -> np.ndarray:
    counts = np.zeros((3, 3))
    for fold in range(FOLDS):
        train, test = (
            [smseg.Segment(n, n + 1, str(classes[n])) for n in np.flatnonzero(side)]
            for side in (tenth != fold, tenth == fold)
        )
        model = smseg.train([replace(features, labels=train)], classifier)
        matrix = smseg.evaluate(test, smseg.classify(features, model=model, online=True), cell=1)[
            "confusion"
        ]
        counts += [[matrix[row][column] for column in CLASSES] for row in CLASSES]
    return counts


def cells(counts: np.ndarray) -> list[object]:
    def percentages(shares: np.ndarray) -> str:
        return " ".join(f"{100 * share:.0f}" for share in shares)

    matrix = " / ".join(percentages(row / row.sum()) for row in counts)
    return [
        matrix,
        percentages(counts.diagonal() / counts.sum(0)),
        float(100 * counts.trace() / counts.sum()),
    ]


@click.command()
@click.argument("folder", type=Path)
def main(folder: Path) -> None:
    paths, rows = sorted(folder.glob("*/*/*")), []
    for number, (sets, published) in enumerate(PUBLISHED.items(), 1):
        features, classes, groups = whole_seconds(paths, sets)
        splits = tenths(classes, np.arange(len(classes))), tenths(classes, groups)
        for classifier, accuracy in published.items():
            random, by_recording = (
                cells(confusion(features, classes, split, classifier)) for split in splits
            )
            rows.append(
                [f"{number}: {sets}", classifier, accuracy, *random[::-1], *by_recording[::-1]]
            )
    header = [
        "table",
        "classifier",
        "paper",
        "random split",
        "precision",
        "confusion",
        "by recording",
        "precision",
        "confusion",
    ]
    print_table("Paper 2, tables 1 to 4", header, rows)


if __name__ == "__main__":
    main()
