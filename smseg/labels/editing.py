"""Changes to one recording's rows: filters, with renaming before them and a shift after."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from smseg.errors import check_number
from smseg.io.times import LATEST
from smseg.labels.filters import PAUSE_TIER, Filters, check_labels, label_names
from smseg.labels.segments import BUILT_IN_TIERS, Row, Segment, Tiers
from smseg.labels.shaping import Shaper, bounds_of, merged, needs_other_tiers, shape

# The label of a row whose confidence is out of range. It is never kept, but is no gap either.
_UNTRUSTED = ""


@dataclass(frozen=True)
class Edits:
    """`fold` renames labels, after the confidence filters and before the others.

    `shift` is in seconds, and is added last.
    """

    filters: Filters = field(default_factory=Filters)
    fold: Mapping[str, str] = field(default_factory=dict)
    shift: float = 0.0

    def __post_init__(self) -> None:
        sides = label_names("--fold", self.fold), label_names("--fold", self.fold.values())
        object.__setattr__(self, "fold", dict(zip(*sides, strict=True)))
        check_number("--shift", self.shift, -LATEST, LATEST)

    def check_labels(self, present: Mapping[str, Collection[str]], chosen: Collection[str]) -> None:
        """Raise a Fault for a mistyped label, given each tier's labels and the tiers to edit."""
        renamed = {tier: {*labels, *self.fold.values()} for tier, labels in present.items()}
        check_labels([*self.fold, *self.filters.labels], renamed)
        own = {tier: labels for tier, labels in renamed.items() if tier in chosen}
        check_labels(self.filters.keep or self.filters.drop, own or renamed)

    @property
    def other_tiers(self) -> tuple[str, ...]:
        """Return the tiers that the edits consult, beside those that are being edited."""
        if needs_other_tiers(self.filters):
            return tuple(BUILT_IN_TIERS)
        return (PAUSE_TIER,) if self.filters.max_duration else ()

    def needs_whole(self, tiers: Collection[str] | None) -> bool:
        """Return whether no row is final before the end of a recording with these tiers.

        None stands for tiers that aren't known yet.
        """
        has_pauses = tiers is None or (len(tiers) > 1 and PAUSE_TIER in tiers)
        return needs_other_tiers(self.filters) or bool(self.filters.max_duration and has_pauses)


@dataclass
class _Folded:
    segment: Segment
    last_label: str  # of its last row, before renaming


class _Folder:
    """Renames rows, and joins the neighbours that renaming makes alike. Deliberate splits stay."""

    def __init__(self, edits: Edits) -> None:
        self._names, self._filters = edits.fold, edits.filters
        self._new_names = set(edits.fold.values())
        self._waiting: deque[_Folded] = deque()
        self._open: dict[str, _Folded] = {}  # by new name, what may still grow

    def push(self, row: Segment) -> list[Segment]:
        if not self._filters.trusts(row):
            row = row._replace(label=_UNTRUSTED)
        if not self._names:
            return [row]
        renamed = row._replace(label=self._names.get(row.label, row.label))
        latest = self._open.get(renamed.label)
        if latest and latest.last_label != row.label and row.start <= latest.segment.end < row.end:
            latest.segment, latest.last_label = merged([latest.segment, renamed]), row.label
        else:
            self._waiting.append(_Folded(renamed, row.label))
            if renamed.label in self._new_names:
                self._open[renamed.label] = self._waiting[-1]
        final = []
        while self._waiting and not self._may_grow(self._waiting[0], row.start):
            final.append(self._waiting.popleft().segment)
        return final

    def _may_grow(self, folded: _Folded, time: float) -> bool:
        return self._open.get(folded.segment.label) is folded and time <= folded.segment.end

    def close(self) -> list[Segment]:
        return [folded.segment for folded in self._waiting]


def _is_kept(row: Segment, filters: Filters) -> bool:
    return row.label != _UNTRUSTED and filters.passes(row.label)


def _shifted(tier: str, segments: Iterable[Segment], seconds: float) -> Iterator[Row]:
    """Yield the segments as rows, moved. What moves to before zero is cut off."""
    for segment in segments:
        start, end = segment.start + seconds, segment.end + seconds
        if not seconds:
            yield Row(tier, segment)
        elif end > 0 or start == 0:
            yield Row(tier, segment._replace(start=max(start, 0.0), end=end))


class _TierEditor:
    """Takes one tier's rows in order of their starts, and returns segments once they are final."""

    def __init__(self, edits: Edits) -> None:
        self._filters, self._folder = edits.filters, _Folder(edits)
        self._bounds = bounds_of({}, edits.filters)
        self._shaper = Shaper(edits.filters, self._bounds)

    def _shaped(self, rows: list[Segment]) -> list[Segment]:
        final = []
        for row in rows:
            parts = self._bounds.inside.clip(row) if _is_kept(row, self._filters) else []
            final += self._shaper.push(parts[0] if parts else row, kept=bool(parts))
        return final

    def push(self, row: Segment) -> list[Segment]:
        return self._shaped(self._folder.push(row))

    def close(self, last: float) -> list[Segment]:
        return self._shaped(self._folder.close()) + self._shaper.close(last)


def _row_by_row(rows: Iterable[Row], edits: Edits) -> Iterator[Row]:
    editors: dict[str, _TierEditor] = {}
    last = 0.0
    for tier, segment in rows:
        if tier not in editors:
            editors[tier] = _TierEditor(edits)
        last = max(last, segment.end)
        yield from _shifted(tier, editors[tier].push(segment), edits.shift)
    for tier, editor in editors.items():
        yield from _shifted(tier, editor.close(last), edits.shift)


def _folded(segments: Iterable[Segment], edits: Edits) -> list[Segment]:
    folder = _Folder(edits)
    return [final for segment in segments for final in folder.push(segment)] + folder.close()


def _all_at_once(rows: Iterable[Row], edits: Edits) -> Iterator[Row]:
    tiers: Tiers = {}
    for tier, segment in rows:
        tiers.setdefault(tier, []).append(segment)
    # Doubtful rows still say where the music and the pauses are.
    renaming = Edits(fold=edits.fold)
    bounds = bounds_of({tier: _folded(tiers[tier], renaming) for tier in tiers}, edits.filters)
    last = max((segment.end for segments in tiers.values() for segment in segments), default=0)
    final: list[Row] = []
    for tier, segments in tiers.items():
        marked = [(row, _is_kept(row, edits.filters)) for row in _folded(segments, edits)]
        final += _shifted(tier, shape(marked, edits.filters, bounds, last), edits.shift)
    yield from sorted(final, key=lambda row: row.segment.start)


def edited(
    rows: Iterable[Row], edits: Edits, tiers: Collection[str] | None, live: bool = False
) -> Iterator[Row]:
    """Yield a recording's rows after the edits, each as soon as it is final.

    Each tier's rows come in order of their starts. `tiers` names them all, if they are known.
    Padding stops at the end of the last row.
    """
    if not edits.fold and not edits.shift and edits.filters == Filters():
        return iter(rows)
    # The pieces of a split row may start after later rows that it overlaps.
    must_sort = edits.filters.max_duration and not live
    if must_sort or edits.needs_whole(tiers):
        return _all_at_once(rows, edits)
    return _row_by_row(rows, edits)
