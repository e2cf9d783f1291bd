"""Sets of time, in seconds."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from smseg.labels.segments import Segment

# Times this close are the same: sums of decimal fractions aren't exact.
TOLERANCE = 1e-6

Stretch = tuple[float, float]


class Stretches:
    """The time that some stretches cover, held as sorted ones that don't touch."""

    def __init__(self, stretches: Iterable[Stretch]) -> None:
        self._starts: list[float] = []
        self._ends: list[float] = []
        for start, end in sorted(stretch for stretch in stretches if stretch[1] > stretch[0]):
            if self._ends and start <= self._ends[-1] + TOLERANCE:
                self._ends[-1] = max(self._ends[-1], end)
            else:
                self._starts.append(start)
                self._ends.append(end)

    @classmethod
    def of(cls, segments: Iterable[Segment]) -> Stretches:
        """Return the time that the segments cover."""
        return cls((segment.start, segment.end) for segment in segments)

    def __iter__(self) -> Iterator[Stretch]:
        return zip(self._starts, self._ends, strict=True)

    def gaps(self) -> Stretches:
        """Return all other time."""
        return Stretches(zip([-math.inf, *self._ends], [*self._starts, math.inf], strict=True))

    def __or__(self, other: Stretches) -> Stretches:
        return Stretches([*self, *other])

    def __and__(self, other: Stretches) -> Stretches:
        return Stretches(part for start, end in self for part in other.between(start, end))

    def between(self, start: float, end: float) -> list[Stretch]:
        """Return the parts that lie between two times."""
        first, stop = bisect_right(self._ends, start), bisect_left(self._starts, end)
        return [(max(self._starts[n], start), min(self._ends[n], end)) for n in range(first, stop)]

    def around(self, time: float) -> Stretch | None:
        """Return the stretch that holds the time, if one does."""
        index = bisect_right(self._starts, time) - 1
        if index < 0 or time >= self._ends[index]:
            return None
        return self._starts[index], self._ends[index]

    def clip(self, segment: Segment) -> list[Segment]:
        """Return the parts of a segment, or of a point, that lie in this time."""
        start, end, label, confidence = segment
        around = self.around(start)
        if around and end <= around[1]:
            return [segment]
        parts = self.between(start, end)
        return [Segment(a, b, label, confidence) for a, b in parts if b - a > TOLERANCE]


def count_matches(
    wanted: Sequence[Stretch], found: Sequence[Stretch], collar: float, ends: bool
) -> int:
    """Return how many events pair up by their starts and, with `ends`, their ends too.

    Both lists are in order, so taking the first pair that fits is optimal.
    """
    count = i = j = 0
    while i < len(wanted) and j < len(found):
        lateness = found[j][0] - wanted[i][0]
        if ends and abs(lateness) <= collar + TOLERANCE:
            lateness = found[j][1] - wanted[i][1]
        if abs(lateness) <= collar + TOLERANCE:
            count, i, j = count + 1, i + 1, j + 1
        elif lateness > 0:
            i += 1
        else:
            j += 1
    return count
