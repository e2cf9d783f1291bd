"""Kim and Kim's tables 1 to 3, figures 1, 2 and 4, and their future work."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

import click
import numpy as np
from matplotlib.figure import Figure

import smseg

FOUR, PHONES = "hzcrr,lster,flux,lsp-distance", "entropy,dynamism"
COMPONENTS = (4, 8, 16, 32, 64, 128, 256)
COLOURS = {"speech": "#0072B2", "music": "#E69F00"}
# The paper's mean accuracies, closed and open.
PUBLISHED = {
    "knn": {128: (98.75, 92.36)},
    "gmm": {
        4: (99.61, 92.92),
        8: (99.78, 92.64),
        16: (99.89, 92.47),
        32: (99.50, 92.06),
        64: (99.53, 91.31),
        128: (99.53, 91.31),
        256: (99.53, 90.42),
    },
    "hmm": {
        4: (99.44, 91.94),
        8: (99.67, 92.31),
        16: (99.86, 92.25),
        32: (99.83, 92.17),
        64: (99.78, 91.22),
        128: (99.89, 91.14),
        256: (99.83, 90.78),
    },
}


class Study:
    """One choice of features, on the programmes that the Makefile mixed."""

    def __init__(self, build: Path, sets: str) -> None:
        extractors = [build / "references.npz"] * ("lsp" in sets) + [build / "phones.npz"] * (
            "entropy" in sets
        )
        self.features = {
            name: smseg.extract(
                build / f"{name}.wav",
                sets=sets,
                labels=build / f"{name}.tsv",
                extractors=extractors,
            )
            for name in ("train", "genres", "open")
        }
        self._extractors = extractors

    def accuracies(self, classifier: str, size: int, training: str = "train") -> list[float]:
        """Speech, music and their mean, on the training audio and then the open test."""
        setting = {"codebook" if classifier == "knn" else "components": size}
        model = smseg.train(
            [self.features[training]], classifier, extractors=self._extractors, **setting
        )
        figures = []
        for test in (self.features[training], self.features["open"]):
            scores = smseg.evaluate(test.labels, smseg.classify(test, model=model), cell=1)[
                "classes"
            ]
            recalls = [100 * scores[name]["recall"] for name in COLOURS]
            figures += [*recalls, float(np.mean(recalls))]
        return figures

    def rows(self, label: str) -> np.ndarray:
        train = self.features["train"]
        per_second = round(1 / train.step)
        return np.vstack(
            [
                train.rows[int(s.start) * per_second : int(s.end) * per_second : per_second]
                for s in train.labels
                if s.label == label
            ]
        )


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    header = list(header)
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print(
            "|",
            " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in row),
            "|",
            flush=True,
        )


def scatter(study: Study, sets: str, path: Path) -> None:
    names = sets.split(",")
    pairs = list(combinations(range(len(names)), 2))
    figure = Figure((12, 7) if len(pairs) > 1 else (6, 5), layout="constrained")
    grid = figure.subplots(*((2, 3) if len(pairs) > 1 else (1, 1)), squeeze=False)
    for axes, (x, y) in zip(grid.flat, pairs, strict=True):
        for label, colour in COLOURS.items():
            rows = study.rows(label)
            axes.scatter(rows[:, x], rows[:, y], 6, colour, alpha=0.4, linewidths=0, label=label)
        axes.set(
            xlabel=names[x],
            ylabel=names[y],
            yscale="log" if names[y] == "lsp-distance" else "linear",
        )
    grid[0, 0].legend(markerscale=3)
    figure.savefig(path)


def curves(results: list[list[float]], path: Path) -> None:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for column, name in ((2, "closed"), (5, "open")):
        axes.plot(list(map(str, COMPONENTS)), [row[column] for row in results], "o-", label=name)
    axes.set(
        xlabel="components", ylabel="mean accuracy, %", title="Entropy and dynamism with the HMM"
    )
    axes.legend()
    figure.savefig(path)


def by_source(build: Path, study: Study) -> Iterable[list[object]]:
    """Which of the open test's music is missed, with table 3's smallest HMM."""
    model = smseg.train(
        [study.features["train"]], "hmm", extractors=[build / "references.npz"], components=4
    )
    seconds = defaultdict(list)
    for path in sorted((build / "data/open-music").iterdir()):
        found = smseg.extract(path, sets=FOUR, extractors=[build / "references.npz"])
        music = sum(
            s.end - s.start for s in smseg.classify(found, model=model) if s.label == "music"
        )
        seconds[path.name.split("-")[0]].append((found.end, music, found.rows[:, 1].mean()))
    for source, rows in seconds.items():
        total, music, lster = np.sum(rows, 0)
        yield [source, round(total), float(100 * music / total), float(lster / len(rows))]


@click.command()
@click.argument("build", type=Path)
def main(build: Path) -> None:
    four, phones, joined = (Study(build, sets) for sets in (FOUR, PHONES, f"{FOUR},{PHONES}"))
    columns = [
        f"{test} {name}" for test in ("closed", "open") for name in ("speech", "music", "mean")
    ]
    rows = (
        [f"{number}: {classifier}", size, *four.accuracies(classifier, size), *published]
        for number, (classifier, sizes) in enumerate(PUBLISHED.items(), 1)
        for size, published in sizes.items()
    )
    print_table(
        "Paper 1, tables 1 to 3", ["table", "size", *columns, "paper closed", "paper open"], rows
    )
    print_table(
        "The open test's music",
        ["source", "seconds", "called music", "mean lster"],
        by_source(build, four),
    )
    scatter(four, FOUR, build / "figure1.png")
    scatter(phones, PHONES, build / "figure2.png")
    results = [phones.accuracies("hmm", size) for size in COMPONENTS]
    curves(results, build / "figure4.png")
    print_table(
        "Paper 1, figure 4",
        ["components", *columns],
        ([n, *row] for n, row in zip(COMPONENTS, results, strict=True)),
    )
    rows = (
        [
            name,
            music,
            *(
                study.accuracies(kind, size, training)[5]
                for kind, size in (("knn", 128), ("gmm", 16), ("hmm", 16))
            ),
        ]
        for name, study in (("four", four), ("all six", joined))
        for music, training in (("orchestral", "train"), ("many genres", "genres"))
    )
    print_table(
        "Paper 1's future work: open mean",
        ["features", "training music", "knn", "gmm 16", "hmm 16"],
        rows,
    )


if __name__ == "__main__":
    main()
