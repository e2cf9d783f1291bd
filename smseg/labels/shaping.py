"""Bridging, splitting and padding the segments that filters have chosen, one row at a time."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from smseg.errors import Fault
from smseg.labels.filters import PAUSE_TIER, Filters
from smseg.labels.segments import BUILT_IN_TIERS, SILENCE, Segment, Tiers, flatten, is_gap
from smseg.labels.stretches import TOLERANCE, Stretches

MOST_PIECES = 1_000_000


class Bounds(NamedTuple):
    """What the time range and a recording's other tiers allow.

    Segments are cut to `inside`. Bridging and padding stay in `reach`. `pauses` are those in talk.
    """

    inside: Stretches
    reach: Stretches
    pauses: Stretches


def needs_other_tiers(filters: Filters) -> bool:
    """Return whether a segment's fate can depend on other rows than its neighbours."""
    return bool(filters.within or (filters.keep and filters.drop))


def bounds_of(tiers: Tiers, filters: Filters) -> Bounds:
    """Return the bounds that the filters draw from a recording's tiers."""
    inside = reach = Stretches([filters.time_range])
    if needs_other_tiers(filters):
        rows = [segment for segments in tiers.values() for segment in flatten(segments)]
        if filters.within:
            within = Stretches.of(row for row in rows if row.label in filters.within)
            inside &= within
            reach &= within | Stretches.of(row for row in rows if row.label == SILENCE)
        if filters.keep:
            undropped = Stretches.of(row for row in rows if filters.drops(row.label)).gaps()
            inside &= undropped
            reach &= undropped
    talk = [row for row in tiers.get(PAUSE_TIER, ()) if row.label in BUILT_IN_TIERS[PAUSE_TIER]]
    return Bounds(inside, reach, Stretches.of(talk).gaps() if talk else Stretches([]))


def merged(parts: Sequence[Segment]) -> Segment:
    """Return one segment over sorted parts, with the longest's label and their mean confidence."""
    if len(parts) == 1:
        return parts[0]
    lengths = [part.end - part.start for part in parts]
    confidence = None
    if sum(lengths) and all(part.confidence is not None for part in parts):
        weighted = (n * (part.confidence or 0) for n, part in zip(lengths, parts, strict=True))
        confidence = sum(weighted) / sum(lengths)
    label = parts[lengths.index(max(lengths))].label
    return Segment(parts[0].start, max(part.end for part in parts), label, confidence)


class _Part(NamedTuple):
    """A piece of a run, and the length of the pause after it."""

    segment: Segment
    pause: float


def _parts(run: Sequence[Segment], pauses: Stretches) -> Iterator[_Part]:
    """Divide a run at the gaps between its rows, and in the middle of each pause within a row."""
    reached = run[0].start
    for index, row in enumerate(run):
        start = max(row.start, reached)
        if row.end <= start:
            continue
        for first, last in pauses.between(start, row.end):
            if start < first and last < row.end:
                middle = (first + last) / 2
                yield _Part(row._replace(start=start, end=middle), last - first)
                start = middle
        reached = row.end
        following = run[index + 1].start if index + 1 < len(run) else reached
        yield _Part(row._replace(start=start), following - reached)


def _evenly(segment: Segment, shortest: float, longest: float) -> Iterator[Segment]:
    """Divide a segment into equal pieces or, if those would all be too short, full ones."""
    length = segment.end - segment.start
    count = max(math.ceil((length - TOLERANCE) / longest), 1)
    if count > MOST_PIECES:
        raise Fault(f"a segment would make over {MOST_PIECES:,} pieces; raise --max-duration")
    step = length / count if length / count >= shortest else longest
    edges = [*(segment.start + n * step for n in range(count)), segment.end]
    return (segment._replace(start=start, end=end) for start, end in pairwise(edges))


def split(run: Sequence[Segment], filters: Filters, pauses: Stretches) -> Iterator[Segment]:
    """Yield a run of rows as segments that are no longer than the maximum once padded.

    Each ends at the longest pause in range, preferring one that leaves nothing too short.
    A stretch with no pause is divided only if it is too long even without padding.
    """
    whole = merged(run)
    limit = filters.max_duration or math.inf
    shortest, longest = filters.min_duration - 2 * filters.pad, limit - 2 * filters.pad
    if whole.end - whole.start <= max(longest, 0) + TOLERANCE:
        yield whole
        return
    parts = list(_parts(run, pauses))
    first = 0
    while first < len(parts):
        start, last = parts[first].segment.start, first
        while last + 1 < len(parts) and parts[last + 1].segment.end - start <= longest + TOLERANCE:
            last += 1
        if last + 1 < len(parts):
            ranks = [
                (
                    parts[n].segment.end - start >= shortest,
                    whole.end - parts[n + 1].segment.start >= shortest,
                    round(parts[n].pause / TOLERANCE),
                    n,
                )
                for n in range(first, last + 1)
            ]
            last = max(ranks)[-1]
        piece = merged([part.segment for part in parts[first : last + 1]])
        yield from _evenly(piece, shortest, max(longest, limit))
        first = last + 1


class Shaper:
    """Takes one tier's rows in order of their starts, and returns segments once they are final.

    With `join`, kept rows that touch are one segment whatever their labels.
    """

    def __init__(self, filters: Filters, bounds: Bounds, join: bool = False) -> None:
        self._filters, self._bounds, self._join = filters, bounds, join
        self._run: list[Segment] = []  # rows that bridging has joined so far
        self._run_end = 0.0
        self._other_sound_end = 0.0  # of the rows that weren't kept
        self._unpadded: list[Segment] = []
        self._padded_end: float | None = None  # how far the finished segments ran, unpadded

    def push(self, row: Segment, kept: bool) -> list[Segment]:
        """Return what the row makes final. One that isn't `kept` only stands in the way."""
        if kept:
            self._add(row)
        elif row.label != SILENCE and not is_gap(row.label) and row.end > row.start:
            self._other_sound_end = max(self._other_sound_end, row.end)
        if not self._may_grow(row.start):
            self._end_run()
        return self._finished(self._run[0].start if self._run else row.start)

    def close(self, last: float) -> list[Segment]:
        """Return the remaining segments. Padding stops at the time `last`."""
        self._end_run()
        return self._finished(math.inf, last)

    def _may_grow(self, time: float) -> bool:
        """Return whether the run would reach a row that starts at `time`."""
        if not self._run or not (self._filters.bridge or self._join):
            return False
        gap = time - self._run_end
        if gap <= TOLERANCE:
            return True
        return (
            gap <= self._filters.bridge + TOLERANCE
            and self._other_sound_end <= self._run_end + TOLERANCE
            and self._bounds.reach.between(self._run_end, time) == [(self._run_end, time)]
        )

    def _add(self, row: Segment) -> None:
        if not self._may_grow(row.start):
            self._end_run()
        elif row.label != self._run[-1].label and not self._join:
            if row.start > self._run_end:
                middle = (self._run_end + row.start) / 2
                self._run[-1] = self._run[-1]._replace(end=middle)
                row = row._replace(start=middle)
            self._end_run()
        self._run_end = max(self._run_end, row.end) if self._run else row.end
        self._run.append(row)

    def _end_run(self) -> None:
        if self._run:
            self._unpadded += split(self._run, self._filters, self._bounds.pauses)
            self._run = []

    def _finished(self, next_start: float, last: float = math.inf) -> list[Segment]:
        """Pad what waits, given that no later segment starts before `next_start`."""
        waiting, self._unpadded = self._unpadded, []
        pad = self._filters.pad
        if pad > 0 and waiting and not self._run and next_start < waiting[-1].end + 2 * pad:
            self._unpadded = [waiting.pop()]
            next_start = self._unpadded[0].start
        if pad and waiting:
            starts = [*(segment.start for segment in waiting[1:]), next_start]
            padded = [self._padded(*pair, last) for pair in zip(waiting, starts, strict=True)]
            waiting = [segment for segment in padded if pad > 0 or _length(segment) > TOLERANCE]
        return [s for s in waiting if _length(s) >= self._filters.min_duration - TOLERANCE]

    def _padded(self, segment: Segment, next_start: float, last: float) -> Segment:
        """Return the segment grown into the gaps beside it. Neighbours meet half way."""
        start, end = segment.start, segment.end
        earliest, latest = self._bounds.reach.around((start + end) / 2) or (start, end)
        if self._padded_end is not None:
            earliest = max(earliest, min((self._padded_end + start) / 2, start))
        latest = max(min(latest, last, (end + next_start) / 2), end)
        self._padded_end = max(self._padded_end or 0, end)
        spare = (self._filters.max_duration or math.inf) - (end - start)
        pad = min(self._filters.pad, spare / 2)
        return segment._replace(start=max(start - pad, earliest), end=min(end + pad, latest))


def _length(segment: Segment) -> float:
    return segment.end - segment.start


def shape(
    rows: Sequence[tuple[Segment, bool]],
    filters: Filters,
    bounds: Bounds,
    last: float,
    join: bool = False,
) -> list[Segment]:
    """Return the final segments from rows, each with whether it is kept, as `Shaper` makes them."""
    clipped = [(part, True) for row, kept in rows if kept for part in bounds.inside.clip(row)]
    clipped += [(row, False) for row, kept in rows if not kept]
    shaper = Shaper(filters, bounds, join)
    clipped.sort(key=lambda pair: pair[0][:3])
    return [segment for pair in clipped for segment in shaper.push(*pair)] + shaper.close(last)
