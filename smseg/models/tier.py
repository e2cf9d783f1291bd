"""A tier: one question that a model answers, with its own labels, time step and smoothing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smseg.arrays import Arrays, Floats, Integers
from smseg.models.classifiers.base import Settings

# The class of the time for which a tier has no label.
GAP = ""


class ChangeDetector(NamedTuple):
    """A switch costs `gain` times minus the log probability that the sound changes there."""

    weights: Floats  # from standardised rows to log odds, (width,)
    bias: float
    gain: float


class TalkDetector(NamedTuple):
    """Clear talk counts `against` some classes: `gain` times its log odds beyond `threshold`."""

    weights: Floats  # from standardised rows to log odds, (width,)
    bias: float
    threshold: float
    gain: float
    against: tuple[str, ...]

    def penalties(self, standardised: Floats) -> Floats:
        """Return what each step loses, in log probability, (steps,)."""
        excess: Floats = np.maximum(standardised @ self.weights + self.bias - self.threshold, 0)
        return excess * self.gain


class DeadAir(NamedTuple):
    """The class `noise` is silence where it is steady and `margin` dB under the programme."""

    noise: str
    programme: tuple[str, ...]  # the classes whose level is the programme's
    margin: float


class Within(NamedTuple):
    """A tier's labels lie only where the earlier `tier` has one of `labels`."""

    tier: str
    labels: tuple[str, ...]


class Replay(NamedTuple):
    """A sample of the standardised training rows, so that adapting a tier makes it forget none."""

    rows: Floats  # (count, width)
    labels: Integers  # (count, parts)


@dataclass(frozen=True, eq=False, repr=False)
class Tier:
    """A classifier of feature rows, and how its scores become segments. Times are in seconds."""

    name: str
    classes: tuple[str, ...]  # GAP among them, if the tier has gaps
    classifier: str
    settings: Settings
    mean: Floats
    scale: Floats
    # A fit for each equal part of a feature step: with four, the tier's grid is four times as fine.
    fitted: tuple[Arrays, ...]
    transitions: Floats  # log probabilities from row to column, (classes, classes)
    replay: Replay
    min_duration: float = 0.0
    shortest_gap: float = 0.0
    change: ChangeDetector | None = None
    talk: TalkDetector | None = None
    dead_air: DeadAir | None = None
    within: Within | None = None
    # Kept only for the tiers that lie within it, after a refined tier took its place.
    hidden: bool = False

    @property
    def labels(self) -> tuple[str, ...]:
        """Its classes, without the gap."""
        return tuple(name for name in self.classes if name != GAP)

    @property
    def parts(self) -> int:
        """How many of its steps make one step of the features."""
        return len(self.fitted)

    def columns(self, names: tuple[str, ...]) -> list[int]:
        """Return the index of each of these classes."""
        return [self.classes.index(name) for name in names]

    def standardise(self, rows: Floats) -> Floats:
        """Return feature rows as its classifier takes them."""
        return (rows - self.mean) / self.scale
