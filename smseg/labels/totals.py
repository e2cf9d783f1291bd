"""Each label's airtime, in all or period by period. Each moment counts once in each tier.

Sums are kept in whole milliseconds, so they are exact.
"""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from smseg.errors import Fault
from smseg.labels.filters import tier_of
from smseg.labels.periods import Edges
from smseg.labels.segments import (
    BUILT_IN,
    DEFAULT_TIER,
    Row,
    Segment,
    classes_of,
    flatten,
    is_gap,
)
from smseg.labels.stretches import Stretch, Stretches

# Rows are added up in batches of about this many.
BATCH = 256
MOST_PERIODS = 200_000


def milliseconds(seconds: float) -> int:
    """Return the nearest whole number of milliseconds."""
    return round(seconds * 1000)


def airtime(*recordings: Sequence[Segment]) -> Counter[str]:
    """Return milliseconds per label, where overlapping labels are joined by `+`."""
    totals: Counter[str] = Counter()
    for segments in recordings:
        for start, end, label, _ in flatten(segments):
            totals[label] += milliseconds(end) - milliseconds(start)
    return totals


def _flattened(rows: Iterable[Row]) -> Iterator[tuple[str, list[Segment]]]:
    """Yield batches of a tier's segments without overlaps, from rows sorted within each tier."""
    batches: defaultdict[str, list[Segment]] = defaultdict(list)
    ends: defaultdict[str, float] = defaultdict(float)
    for tier, segment in rows:
        if is_gap(segment.label):
            continue
        if len(batches[tier]) >= BATCH and segment.start >= ends[tier]:
            yield tier, flatten(batches.pop(tier))
        batches[tier].append(segment)
        if segment.end > ends[tier]:
            ends[tier] = segment.end
    for tier, batch in batches.items():
        yield tier, flatten(batch)


class Coverage:
    """Learns from a recording's rows, as they pass, what time the recording covers."""

    def __init__(self) -> None:
        self._stretches: defaultdict[str, list[Stretch]] = defaultdict(list)
        self._labels: defaultdict[str, set[str]] = defaultdict(set)

    def watch(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Yield the rows, which are sorted within each tier."""
        for row in rows:
            tier, (start, end, label, _) = row
            self._labels[tier].add(label)
            if tier_of(label) == DEFAULT_TIER:
                stretches = self._stretches[tier]
                if not stretches or start > stretches[-1][1]:
                    stretches.append((start, end))
                elif end > stretches[-1][1]:
                    stretches[-1] = stretches[-1][0], end
            yield row

    @property
    def tiers(self) -> set[str]:
        """Return the tiers that had rows."""
        return set(self._labels)

    def _has_no_gaps(self, tier: str) -> bool:
        """Return whether the tier labels all that was heard, as the built-in classes do."""
        labels, stretches = self._labels[tier], self._stretches[tier]
        if any(classes_of(label).issubset(BUILT_IN) for label in labels):
            return True
        return len(labels) > 1 and len(stretches) == 1 and stretches[0][0] == 0

    def known(self) -> list[Stretch] | None:
        """Return the seconds that were heard, or None if no tier tells a gap from the end."""
        tiers = [tier for tier in self._stretches if self._has_no_gaps(tier)]
        return [stretch for tier in tiers for stretch in self._stretches[tier]] or None


class Sum(NamedTuple):
    """A label's time in one period, with the time of all its tier's labels there.

    All are in milliseconds. `covered` is None if it is unknown. A period in which nothing was
    counted has one sum, with no tier and no label.
    """

    start: int
    end: int
    tier: str
    label: str
    time: int
    tier_time: int
    covered: int | None


@dataclass
class _Period:
    start: int
    end: int
    unsure: frozenset[str]  # the tiers whose coverage is unknown
    covered: int = 0
    times: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def sums(self, tiers: Sequence[str]) -> Iterator[Sum]:
        start, end = self.start, self.end
        if not self.times:
            is_known = not self.unsure or self.covered == end - start
            yield Sum(start, end, "", "", 0, 0, self.covered if is_known else None)
        for tier in sorted(self.times, key=tiers.index):
            covered, times = None if tier in self.unsure else self.covered, self.times[tier]
            whole = times.total()
            for label, time in times.most_common():
                yield Sum(start, end, tier, label, time, whole, covered)


class Tally:
    """Adds up logs on one timeline, in milliseconds. They come in order of their starts.

    Where logs overlap, the earlier one counts. Only the periods that may still change are held.
    """

    def __init__(self, edges: Edges, start: int, tiers: Sequence[str]) -> None:
        self._later_edges, self._tiers = edges(start), tiers
        self._edges = [next(self._later_edges)]
        self._periods: list[_Period] = []
        self._unsure: frozenset[str] = frozenset()
        # What earlier logs have claimed: by tier, and under None, what they covered.
        self._taken: dict[str | None, Stretches] = {}

    def _reach(self, time: float) -> None:
        """Make the periods up to the one that ends at or after a time."""
        while self._edges[-1] < time:
            if len(self._periods) >= MOST_PERIODS:
                raise Fault(f"spans over {MOST_PERIODS:,} periods; give a longer --per")
            self._edges.append(next(self._later_edges))
            self._periods.append(_Period(self._edges[-2], self._edges[-1], self._unsure))

    def _shares(self, start: float, end: float) -> Iterator[tuple[_Period, int]]:
        """Yield each period that a stretch lies in, with its time there."""
        self._reach(end)
        start = max(start, self._edges[0])
        index = bisect_right(self._edges, start) - 1
        while start < end:
            until = min(end, self._edges[index + 1])
            yield self._periods[index], int(until - start)
            start, index = until, index + 1

    def _free(self, tier: str | None) -> Stretches:
        return self._taken.get(tier, Stretches([])).gaps()

    def count(self, origin: int, rows: Iterable[Row]) -> None:
        """Add a log's rows, whose second 0 is at `origin`, where no earlier log has the time."""
        free_time = cache(self._free)
        for tier, segments in _flattened(rows):
            free = free_time(tier)
            # Most rows lie wholly in the free part of the period that the last one ended in.
            times: Counter[str] = Counter()
            limit = -math.inf
            for start, end, label, _ in segments:
                first, last = origin + milliseconds(start), origin + milliseconds(end)
                if first < last <= limit:
                    times[label] += last - first
                    continue
                for part in free.between(first, last):
                    for period, time in self._shares(*part):
                        times = period.times[tier]
                        times[label] += time
                        limit = min(period.end, (free.around(part[0]) or part)[1])

    def claim(self, extent: Stretch, covered: Stretches | None, tiers: set[str]) -> int:
        """Note a counted log's extent, what it covers if that is known, and its tiers.

        Return for how long it overlaps earlier logs.
        """
        self._reach(max(extent[1], extent[0] + 1))
        if covered is None:
            self._unsure |= tiers or {""}
            for period in self._periods:
                period.unsure |= self._unsure
        else:
            self._unsure -= {*tiers, ""}
            for part in covered & self._free(None):
                for period, time in self._shares(*part):
                    period.covered += time
        claimed, overlap = covered or Stretches([extent]), 0.0
        for tier in tiers if covered is None else {*tiers, None}:
            earlier = Stretches(self._taken.get(tier, Stretches([])).between(extent[0], math.inf))
            if tier is not None:
                overlap = max(overlap, sum(end - start for start, end in earlier & claimed))
            self._taken[tier] = earlier | claimed
        return int(overlap)

    def sums_before(self, time: int) -> Iterator[Sum]:
        """Yield, and forget, the periods that end by the time at which the next log starts."""
        done = min(bisect_right(self._edges, time) - 1, len(self._periods))
        yield from self._sums(done)
        # No log has the periods up to that time. They may be many, so none is held.
        while not self._periods:
            self._reach(self._edges[-1] + 1)
            if self._edges[-1] <= time:
                yield from self._sums(1)

    def last_sums(self) -> Iterator[Sum]:
        """Yield all remaining periods."""
        return self._sums(len(self._periods))

    def _sums(self, count: int) -> Iterator[Sum]:
        for period in self._periods[:count]:
            yield from period.sums(self._tiers)
        del self._periods[:count], self._edges[:count]
