"""The spans of a recording that filters leave, for `cut` to take from its audio."""

import math
from collections.abc import Collection

from smseg.errors import Fault
from smseg.labels.filters import HOME_TIERS, Filters, check_labels
from smseg.labels.formats.changes import Unended
from smseg.labels.segments import DEFAULT_TIER, Segment, Tiers, classes_of, flatten
from smseg.labels.shaping import bounds_of, shape
from smseg.labels.stretches import Stretches

UNLABELLED = "unlabelled"
# Labels are rounded to milliseconds, so a gap this short is none.
SHORTEST_GAP = 0.0010002

Marked = list[tuple[Segment, bool]]


def ended(tiers: Tiers, duration: float) -> Tiers:
    """Return the tiers, with last labels that have no end lasting until `duration`."""
    return {
        tier: [
            Segment(row.start, max(duration, row.end), row.label, row.confidence)
            if isinstance(row, Unended)
            else row
            for row in rows
        ]
        for tier, rows in tiers.items()
    }


def _trusted(segments: list[Segment], filters: Filters) -> list[Segment]:
    """Return a tier's rows whose confidence is in range, with overlapping labels joined."""
    trusted = Stretches.of(segment for segment in segments if filters.trusts(segment))
    return [part for segment in flatten(segments) for part in trusted.clip(segment)]


def _with_the_rest(kept: list[Segment], rows: list[Segment]) -> Marked:
    """Return the kept rows, and the parts of `rows` that lie outside them."""
    rest = Stretches.of(kept).gaps()
    return [(row, True) for row in kept] + [(p, False) for row in rows for p in rest.clip(row)]


def _kept(tiers: Tiers, filters: Filters) -> Marked:
    """Return the rows of the tiers that `keep` names. Together they make one timeline."""
    kept, rows = [], []
    for segments in tiers.values():
        if any(filters.keeps(row.label) for row in flatten(segments)):
            kept += [row for row in _trusted(segments, filters) if filters.passes(row.label)]
            rows += segments
    return _with_the_rest(flatten(kept), rows)


def _remaining(tiers: Tiers, filters: Filters, duration: float) -> Marked:
    """Return the main tier's rows, less the time that `drop` names in any tier."""
    flat = [row for segments in tiers.values() for row in flatten(segments)]
    dropped = [row for row in flat if filters.drops(row.label)]
    main = tiers.get(DEFAULT_TIER, next(iter(tiers.values()), []))
    rows = _trusted(main, filters)
    if filters.drop and not filters.uses_confidence:
        gaps = Stretches.of(main).gaps().between(0, duration)
        rows += [Segment(a, b, UNLABELLED) for a, b in gaps if b - a > SHORTEST_GAP]
    undropped = Stretches.of(dropped).gaps()
    return _with_the_rest([part for row in rows for part in undropped.clip(row)], main + dropped)


def spans(
    tiers: Tiers,
    filters: Filters,
    duration: float = math.inf,
    join: bool = False,
    elsewhere: Collection[str] = (),
) -> list[Segment]:
    """Return the sorted spans to cut out, which never overlap, each with its label.

    `drop` alone leaves unlabelled time in, up to the audio's `duration` in seconds. Without a
    duration, the last span may run past the audio's end. With `join`, spans that touch are one,
    and are padded and measured as one. A label that can't be meant raises a Fault; but one of
    the user's own that is known from `elsewhere` may be absent.
    """
    meant = {name for label in elsewhere for name in classes_of(label)} - HOME_TIERS.keys()
    asked = [label for label in filters.labels if not classes_of(label) <= meant]
    check_labels(asked, {tier: {s.label for s in rows} for tier, rows in tiers.items()})
    tiers = ended(tiers, duration)
    rows = _kept(tiers, filters) if filters.keep else _remaining(tiers, filters, duration)
    if filters.max_duration and filters.end is None and any(r.end == math.inf for r, _ in rows):
        raise Fault("has no known length, which --max-duration needs with --drop; give --end")
    return shape(rows, filters, bounds_of(tiers, filters), duration, join)


def labels_during(tiers: Tiers, chosen: list[Segment]) -> list[dict[str, list[str]]]:
    """Return for each of the sorted, separate spans the labels in it, by tier, longest first."""
    found: list[dict[str, list[str]]] = [{} for _ in chosen]
    for tier, segments in ended(tiers, math.inf).items():
        rows, first = flatten(segments), 0
        for span, labels in zip(chosen, found, strict=True):
            while first < len(rows) and rows[first].end <= span.start:
                first += 1
            seconds: dict[str, float] = {}
            index = first
            while index < len(rows) and (row := rows[index]).start < span.end:
                shared = min(row.end, span.end) - max(row.start, span.start)
                seconds[row.label] = seconds.get(row.label, 0) + shared
                index += 1
            heard = [label for label in seconds if seconds[label] > SHORTEST_GAP]
            labels[tier] = sorted(heard, key=seconds.__getitem__, reverse=True)
    return found
