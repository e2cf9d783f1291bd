"""The table of classifiers, and their settings.

Each has a module of its name, with `fit(examples, settings)`, which gives arrays, and
`scorer(arrays)`, which gives a function from standardised rows to log scores per class.
"""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple


class Settings(NamedTuple):
    """The defaults are the papers'. None means the classifier's own."""

    seed: int = 0
    codebook: int = 128
    neighbours: int = 2
    components: int = 20
    tolerance: float = 0.001
    iterations: int | None = None
    layers: tuple[int, ...] = (120, 45, 30)
    learning_rate: float = 0.07
    min_duration: float = 0.0


class Classifier(NamedTuple):
    summary: str
    settings: tuple[str, ...]


CLASSIFIERS = {
    "linear": Classifier("logistic regression, smoothed over time", ("iterations",)),
    "knn": Classifier("mean distance to a codebook's nearest entries", ("codebook", "neighbours")),
    "gmm": Classifier("a Gaussian mixture per class", ("components", "tolerance", "iterations")),
    "hmm": Classifier("a state per class, with GMMs", ("components", "tolerance", "iterations")),
    "dnn": Classifier("a multilayer perceptron", ("layers", "learning_rate", "iterations")),
}
# What `train -k` takes to fit lsp-distance's extractor in place of a classifier.
REFERENCES = "lsp-references"


def implementation(name: str) -> ModuleType:
    return import_module(f"smseg.classifiers.{name}")
