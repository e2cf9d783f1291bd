"""Labelled stretches of time. A label such as `speech+music` names two classes at once."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from smseg.errors import Fault

BUILT_IN = ("speech", "music", "effect", "silence")
DEFAULT_TIER, ALL_TIERS = "class", "all"
# The shipped model's tiers, with their labels.
BUILT_IN_TIERS = {
    DEFAULT_TIER: ("speech", "music", "speech+music", "effect", "silence"),
    "activity": ("utterance",),
    "voice": ("female", "male"),
    "singing": ("singing",),
}
SILENCE = "silence"
# How references and changes spell the time for which a tier has no label.
GAP_NAME = "none"
# Labels may end this many seconds after the audio: decoders differ, and people round.
OVERRUN = 1.0


class Segment(NamedTuple):
    """Times are in seconds. Confidence is the label's mean probability, if it is known."""

    start: float
    end: float
    label: str
    confidence: float | None = None


class Row(NamedTuple):
    """A segment with the name of its tier."""

    tier: str
    segment: Segment


# Each tier's segments in order of time. A file that names no tier has the one tier "".
Tiers = dict[str, list[Segment]]


class Frame(NamedTuple):
    """One time step, with a probability for each of the model's classes."""

    start: float
    end: float
    probabilities: list[float]


@lru_cache(4096)
def classes_of(label: str) -> frozenset[str]:
    """Return the classes that a label joins with `+`."""
    parts = label.split("+")
    return frozenset(parts if all(parts) else [label])


def is_gap(label: str) -> bool:
    """Return whether the label only spells a gap."""
    return label.lower() == GAP_NAME


def combined(classes: Iterable[str]) -> str:
    """Return the label of classes that sound together."""
    return "+".join(sorted(classes, key=lambda c: ((*BUILT_IN, c).index(c), c)))


@lru_cache(4096)
def tidy(label: str) -> str:
    """Return a label's one spelling. Only built-in names fold case: phones `S` and `s` differ."""
    label = " ".join(unicodedata.normalize("NFC", label).split())
    parts = [part.strip() for part in label.split("+")]
    if not all(parts):
        return label
    return combined({part.lower() if part.lower() in BUILT_IN else part for part in parts})


def flatten(segments: Sequence[Segment]) -> list[Segment]:
    """Return sorted segments without points or overlaps; labels that overlap are joined by `+`."""
    spans = sorted(
        (segment for segment in segments if segment.end > segment.start), key=lambda s: s[:2]
    )
    if all(a.end <= b.start for a, b in zip(spans, spans[1:], strict=False)):
        return spans
    edges = sorted([(s.start, 1, s.label) for s in spans] + [(s.end, -1, s.label) for s in spans])
    active: Counter[str] = Counter()
    flat, since = [], 0.0
    for time, change, label in edges:
        if time > since and (active := +active):
            flat.append(Segment(since, time, combined(active)))
        active.update(dict.fromkeys(classes_of(label), change))
        since = time
    return flat


def check_fit(segments: Sequence[Segment], duration: float, stop: float | None = None) -> None:
    """Refuse labels that outlast audio of `duration` seconds, unless it was cut at `stop`."""
    end = max((segment.end for segment in segments), default=0)
    if end > duration + OVERRUN and (stop is None or duration < stop - 0.001):
        raise Fault(f"its labels run to {end:.3f} s, but the audio ends at {duration:.3f} s")
