"""The filters that `labels` and `cut` share, and the labels that they may name."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from smseg.errors import Fault, OptionError, check_number
from smseg.io.times import LATEST
from smseg.labels.segments import BUILT_IN_TIERS, DEFAULT_TIER, Segment, classes_of, tidy

# The tier whose gaps are pauses in talk.
PAUSE_TIER = "activity"
SHORTEST_PIECE = 0.01
MOST_LABELS_NAMED = 20
ALIKE = 0.75  # the share of its letters that a typo has right
HOME_TIERS = {label: tier for tier, labels in BUILT_IN_TIERS.items() for label in labels}


def tier_of(label: str) -> str:
    """Return the built-in tier that a label belongs to. The user's own count as classes."""
    return HOME_TIERS.get(label, DEFAULT_TIER)


def label_names(option: str, given: str | Iterable[str]) -> tuple[str, ...]:
    """Return labels as files spell them. One string may list several, with commas."""
    names = given.split(",") if isinstance(given, str) else given
    names = list(names) if isinstance(names, Iterable) else [names]
    if not all(isinstance(name, str) and tidy(name) for name in names):
        raise OptionError(f"{option} needs labels, and none may be empty")
    return tuple(map(tidy, names))


@dataclass(frozen=True)
class Filters:
    """Which segments to take, and how to shape them. Times are in seconds.

    They apply in this order: confidence; `keep`, `drop`, `within` and the time range; `bridge`;
    `max_duration`; `pad`; `min_duration`. Both durations hold for the padded segments.
    A list of labels means any of them, whatever their tiers.
    """

    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    exact: bool = False
    within: tuple[str, ...] = ()
    min_confidence: float = 0.0
    max_confidence: float = 1.0
    start: float = 0.0
    end: float | None = None
    bridge: float = 0.0
    pad: float = 0.0
    min_duration: float = 0.0
    max_duration: float | None = None

    def __post_init__(self) -> None:
        for name in ("keep", "drop", "within"):
            object.__setattr__(self, name, label_names(f"--{name}", getattr(self, name)))
        check_number("--min-confidence", self.min_confidence, 0, 1)
        check_number("--max-confidence", self.max_confidence, self.min_confidence, 1)
        check_number("--start", self.start, 0)
        check_number("--bridge", self.bridge, 0)
        check_number("--pad", self.pad, -LATEST, LATEST)
        check_number("--min-duration", self.min_duration, 0)
        if self.end is not None:
            check_number("--end", self.end, 0)
            if self.end <= self.start:
                raise OptionError("--end must be after --start")
        if self.max_duration is not None:
            check_number("--max-duration", self.max_duration, SHORTEST_PIECE)
            if self.max_duration < self.min_duration:
                raise OptionError("--max-duration can't be less than --min-duration")
        if both := sorted({*self.keep} & {*self.drop}):
            raise OptionError(f"--keep and --drop both name {both[0]}")

    @property
    def labels(self) -> tuple[str, ...]:
        """Return every label that the filters name."""
        return (*self.keep, *self.drop, *self.within)

    @property
    def time_range(self) -> tuple[float, float]:
        """Return the start and the end, which is infinite if none was given."""
        return self.start, math.inf if self.end is None else self.end

    @property
    def uses_confidence(self) -> bool:
        """Return whether segments need a confidence."""
        return self.min_confidence > 0 or self.max_confidence < 1

    def keeps(self, label: str) -> bool:
        """Return whether `keep` is empty or takes the label: a class counts wherever heard."""
        if not self.keep or label in self.keep:
            return True
        return not self.exact and any(classes_of(name) <= classes_of(label) for name in self.keep)

    def drops(self, label: str) -> bool:
        """Return whether `drop` takes the label: a class counts where nothing else is heard."""
        return label in self.drop or (not self.exact and classes_of(label).issubset(self.drop))

    def passes(self, label: str) -> bool:
        """Return whether the label gets through both `keep` and `drop`."""
        return self.keeps(label) and not self.drops(label)

    def trusts(self, segment: Segment) -> bool:
        """Return whether the segment's confidence is in range."""
        if not self.uses_confidence:
            return True
        if segment.confidence is None:
            raise Fault("has rows without a confidence; classify with --confidence")
        return self.min_confidence <= segment.confidence <= self.max_confidence


def _classes(labels: Iterable[str]) -> set[str]:
    return {name for label in labels for name in classes_of(label)}


def listed(labels: Iterable[str]) -> str:
    """Return labels or tiers for a message: sorted, and not too many."""
    names = sorted(labels)
    if len(names) > MOST_LABELS_NAMED:
        names[MOST_LABELS_NAMED:] = ["and others"]
    return ", ".join(names) or "none"


def _no_such_label(label: str, known: Collection[str]) -> Fault:
    return Fault(f"there is no label {label}, only {listed(known)}")


def check_labels(asked: Iterable[str], present: Mapping[str, Collection[str]]) -> None:
    """Raise a Fault for a label that would keep or drop nothing because of a mistake.

    `present` has each tier's labels. A built-in label may be absent from a recording, unless
    its whole tier is plainly missing. So may any other that is unlike the known ones, if a tier of
    the user's own is empty.
    """
    has_empty_tier = not all(present[tier] for tier in present if tier not in BUILT_IN_TIERS)
    known = _classes(label for labels in present.values() for label in labels)
    tiers = {*present, *map(tier_of, known)}
    for label in asked:
        for name in sorted(classes_of(label) - known):
            if name not in HOME_TIERS:
                if not has_empty_tier or get_close_matches(
                    name, {*known, *HOME_TIERS}, cutoff=ALIKE
                ):
                    raise _no_such_label(label, known)
            # Among several tiers, an empty one may leave no trace.
            elif known and len(present) == 1 and tier_of(name) not in tiers:
                raise Fault(
                    f"{_no_such_label(label, known)}; read the labels with -t {tier_of(name)},"
                    " or classify with that if they lack the tier"
                )


def tiers_needed(filters: Filters, offered: Mapping[str, Collection[str]]) -> list[str]:
    """Return the tiers to classify for the filters, given each of a model's tiers' labels.

    The model's first tier is always among them: it says where silence and the end are.
    """
    classes = {tier: _classes(labels) for tier, labels in offered.items()}
    known = _classes(name for names in classes.values() for name in names)
    for label in filters.labels:
        if not classes_of(label) <= known | _classes(BUILT_IN_TIERS[DEFAULT_TIER]):
            raise _no_such_label(label, known)
    asked = _classes(filters.labels)
    return [
        tier
        for index, tier in enumerate(offered)
        if index == 0 or classes[tier] & asked or (tier == PAUSE_TIER and filters.max_duration)
    ]
