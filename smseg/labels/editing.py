"""Changes to one recording's segments."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from smseg.errors import Fault, SmsegError
from smseg.labels.segments import BUILT_IN, Segment, classes_of, flatten


class Choice(NamedTuple):
    """Keeping a class keeps it wherever it is heard; dropping it drops it where it is alone."""

    labels: Collection[str]
    keep: bool
    exact: bool = False

    def passes(self, label: str) -> bool:
        if self.exact or label in self.labels:
            return (label in self.labels) == self.keep
        if self.keep:
            return any(classes_of(wanted) <= classes_of(label) for wanted in self.labels)
        return not classes_of(label) <= set(self.labels)


def check_known(asked: Iterable[str], present: Iterable[str]) -> None:
    """A mistyped label would otherwise keep or drop nothing, without a word."""
    known = {name for label in present for name in classes_of(label)}
    for label in asked:
        if not classes_of(label) <= {*known, *BUILT_IN}:
            raise SmsegError(
                f"there is no label {label}, only {', '.join(sorted(known)) or 'none'}"
            )


def _joined(first: Segment, second: Segment) -> Segment:
    confidence = None
    if first.confidence is not None and second.confidence is not None:
        one, other = first.end - first.start, second.end - second.start
        confidence = (one * first.confidence + other * second.confidence) / (one + other)
    return Segment(first.start, max(first.end, second.end), first.label, confidence)


def fold(segments: Sequence[Segment], names: Mapping[str, str]) -> list[Segment]:
    """Rename, and join the neighbours that renaming makes alike. Deliberate splits stay."""
    folded: list[Segment] = []
    latest: dict[str, tuple[int, str]] = {}
    for segment in segments:
        renamed = segment._replace(label=names.get(segment.label, segment.label))
        index, original = latest.get(renamed.label, (0, segment.label))
        if original != segment.label and renamed.start <= folded[index].end < renamed.end:
            folded[index] = _joined(folded[index], renamed)
        else:
            index = len(folded)
            folded.append(renamed)
        latest[renamed.label] = index, segment.label
    return folded


def pad(segments: Sequence[Segment], seconds: float, last: float) -> list[Segment]:
    """Grow into the gaps, up to `last`; neighbours meet half way."""
    padded, reached = [], None
    for index, segment in enumerate(segments):
        start, end = segment[:2]
        earliest = 0.0 if reached is None else min((reached + start) / 2, start)
        latest = (
            max((end + segments[index + 1].start) / 2, end) if index + 1 < len(segments) else last
        )
        padded.append(
            segment._replace(start=max(start - seconds, earliest), end=min(end + seconds, latest))
        )
        reached = max(reached or 0, end)
    return padded


def shift(segments: Iterable[Segment], seconds: float) -> list[Segment]:
    """What moves to before zero is cut off."""
    moved = (s._replace(start=s.start + seconds, end=s.end + seconds) for s in segments)
    return [s._replace(start=max(s.start, 0.0)) for s in moved if s.end > 0 or s.start == 0]


def airtime(*recordings: Sequence[Segment]) -> Counter[str]:
    """Milliseconds per label, each moment counted once."""
    totals: Counter[str] = Counter()
    for start, end, label, _ in chain.from_iterable(map(flatten, recordings)):
        totals[label] += round(end * 1000) - round(start * 1000)
    return totals


class Edits(NamedTuple):
    """Applied in this order."""

    min_confidence: float = 0
    folds: Mapping[str, str] = {}
    choice: Choice | None = None
    padding: float = 0
    offset: float = 0

    def apply(self, segments: list[Segment]) -> list[Segment]:
        if not segments:
            return []
        end = max(segment.end for segment in segments)
        if self.min_confidence:
            if any(segment.confidence is None for segment in segments):
                raise Fault("has rows without a confidence; classify with --confidence")
            segments = [s for s in segments if (s.confidence or 0) >= self.min_confidence]
        if self.folds:
            segments = fold(segments, self.folds)
        if choice := self.choice:
            segments = [segment for segment in segments if choice.passes(segment.label)]
        if self.padding:
            segments = pad(segments, self.padding, end)
        return shift(segments, self.offset) if self.offset else segments
