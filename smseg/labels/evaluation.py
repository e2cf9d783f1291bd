"""Scoring one tier's estimated labels against references, as MIREX 2018 does.

Counts are pooled over recordings. Each class is scored by itself, so `speech+music` counts for
both of its classes. Accuracy and the confusion matrix compare whole labels, over the time that
the reference labels or, in a tier with gaps, over all of it. Times are in seconds. Ratios run
from 0 to 1, and are None where there is nothing to divide by.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TypedDict

from smseg.errors import SmsegError, check_number
from smseg.labels.cells import UNLABELLED, on_grid, side_by_side
from smseg.labels.filters import tier_of
from smseg.labels.segments import (
    BUILT_IN_TIERS,
    DEFAULT_TIER,
    Segment,
    classes_of,
    flatten,
    is_gap,
)
from smseg.labels.stretches import TOLERANCE, Stretch, count_matches
from smseg.labels.summaries import Pair, Summary, class_summary, ratio, voice_summary

CELL, COLLAR = 0.01, 0.5
FINEST_CELL, COARSEST_CELL = 0.001, 3600
# The confusion matrix has a row and a column for each.
MOST_LABELS = 1000
_USUAL_ORDER = BUILT_IN_TIERS[DEFAULT_TIER]

Confusion = Counter[tuple[str, str]]


@dataclass(frozen=True)
class ScoreOptions:
    """The grid's step, how far off an event's ends may be, and whether gaps are scored.

    The gaps of the built-in tiers that have them, and those spelt `none`, are scored anyway.
    """

    cell: float = CELL
    collar: float = COLLAR
    gaps: bool = False

    def __post_init__(self) -> None:
        check_number("--cell", self.cell, FINEST_CELL, COARSEST_CELL)
        check_number("--collar", self.collar, 0)


class ClassScores(TypedDict):
    """One class by itself: its time in the reference, scores of its cells, and of its events."""

    seconds: float
    precision: float | None
    recall: float | None
    f: float | None
    event_f: float | None
    onset_f: float | None


class Report(TypedDict):
    """One tier's scores, as `smseg evaluate --json` prints them."""

    recordings: int
    seconds: float
    accuracy: float | None
    summary: Summary  # `error`, and what else sums up this kind of tier
    classes: dict[str, ClassScores]
    confusion: dict[str, dict[str, float]]  # seconds, by reference and then estimate
    precision: dict[str, float | None]  # of each column of the confusion matrix


def _check_count(pairs: Sequence[Pair]) -> None:
    count = len({segment.label for pair in pairs for side in pair for segment in side})
    if count > MOST_LABELS:
        raise SmsegError(
            f"there are {count:,} different labels, and at most {MOST_LABELS:,} can be scored;"
            " if they are a transcript, choose another tier or column"
        )


def _has_gaps(pairs: Sequence[Pair]) -> bool:
    """Return whether the labels are those of a tier in which a gap is an answer."""
    wanted, found = ({row.label for pair in pairs for row in pair[side]} for side in (0, 1))
    return any(map(is_gap, wanted)) or DEFAULT_TIER not in map(tier_of, wanted or found)


def _flat(segments: Sequence[Segment]) -> list[Segment]:
    return flatten([segment for segment in segments if not is_gap(segment.label)])


def _ends(pairs: Sequence[Pair]) -> list[float]:
    """Return where scoring ends in each recording. References that spell their gaps say where."""
    are_spelt = any(is_gap(row.label) for reference, _ in pairs for row in reference)
    sides = (reference if are_spelt else [*reference, *estimate] for reference, estimate in pairs)
    return [max((row.end for row in rows), default=0) for rows in sides]


def _events(segments: Sequence[Segment]) -> defaultdict[str, list[Stretch]]:
    """Return each class's unbroken stretches."""
    events: defaultdict[str, list[Stretch]] = defaultdict(list)
    for start, end, label, _ in segments:
        for name in classes_of(label):
            if events[name] and start - events[name][-1][1] < TOLERANCE:
                events[name][-1] = events[name][-1][0], end
            else:
                events[name].append((start, end))
    return events


@dataclass
class _ClassCounts:
    wanted_cells: int = 0
    found_cells: int = 0
    right_cells: int = 0
    events: int = 0  # of both sides
    right_events: int = 0
    right_onsets: int = 0

    def scores(self, cell: float) -> ClassScores:
        return {
            "seconds": round(self.wanted_cells * cell, 6),
            "precision": ratio(self.right_cells, self.found_cells),
            "recall": ratio(self.right_cells, self.wanted_cells),
            "f": ratio(2 * self.right_cells, self.wanted_cells + self.found_cells),
            "event_f": ratio(2 * self.right_events, self.events),
            "onset_f": ratio(2 * self.right_onsets, self.events),
        }


def _in_order(labels: Iterable[str]) -> list[str]:
    def place(name: str) -> tuple[bool, int, str]:
        return name == UNLABELLED, (*_USUAL_ORDER, name).index(name), name

    return sorted(set(labels), key=place)


def _class_scores(
    pairs: Sequence[Pair], cells: Confusion, options: ScoreOptions
) -> dict[str, ClassScores]:
    counts: defaultdict[str, _ClassCounts] = defaultdict(_ClassCounts)
    for pair in pairs:
        wanted, found = map(_events, pair)
        for name in {*wanted, *found}:
            events = wanted[name], found[name]
            counts[name].events += len(wanted[name]) + len(found[name])
            counts[name].right_onsets += count_matches(*events, options.collar, ends=False)
            counts[name].right_events += count_matches(*events, options.collar, ends=True)
    for (reference, estimate), count in cells.items():
        for name in classes_of(reference):
            counts[name].wanted_cells += count
        for name in classes_of(estimate):
            counts[name].found_cells += count
        for name in classes_of(reference) & classes_of(estimate):
            counts[name].right_cells += count
    counts.pop(UNLABELLED, None)
    return {name: counts[name].scores(options.cell) for name in _in_order(counts)}


def _count_cells(pairs: Sequence[Pair], ends: Sequence[float], cell: float) -> Confusion:
    cells: Confusion = Counter()
    for pair, end in zip(pairs, ends, strict=True):
        reference, estimate = (on_grid(side, cell, round(end / cell)) for side in pair)
        for run, found in side_by_side(reference, estimate):
            cells[run.label, found] += run.stop - run.start
    return cells


def _summary(
    pairs: Sequence[Pair], labels: Collection[str], gaps: bool, accuracy: float | None
) -> Summary:
    """Return the figures for the kind of tier that the reference's labels show."""
    classes = {name for label in labels for name in classes_of(label)}
    if classes and classes.issubset(BUILT_IN_TIERS["voice"]):
        return voice_summary(pairs)
    if classes and classes.issubset(_USUAL_ORDER) and not gaps:
        return class_summary(pairs)
    return {"error": None if accuracy is None else 1 - accuracy}


def score_pairs(pairs: Iterable[Pair], options: ScoreOptions | None = None) -> Report:
    """Return the pooled scores of recordings, each a reference and an estimate of one tier."""
    options, given = options or ScoreOptions(), list(pairs)
    _check_count(given)
    gaps = options.gaps or _has_gaps(given)
    flat: list[Pair] = [(_flat(reference), _flat(estimate)) for reference, estimate in given]
    _check_count(flat)  # overlaps make further labels
    cells = _count_cells(flat, _ends(given), options.cell)
    scored = Counter({key: n for key, n in cells.items() if gaps or key[0] != UNLABELLED})
    rows = _in_order(reference for reference, _ in scored)
    columns = _in_order([*rows, *(estimate for _, estimate in scored)])
    in_column: Counter[str] = Counter()
    for (_, estimate), count in scored.items():
        in_column[estimate] += count
    accuracy = ratio(sum(scored[row, row] for row in rows), scored.total())
    return {
        "recordings": len(flat),
        "seconds": round(scored.total() * options.cell, 6),
        "accuracy": accuracy,
        "summary": _summary(flat, {*rows} - {UNLABELLED}, gaps, accuracy),
        "classes": _class_scores(flat, cells, options),
        "confusion": {
            row: {
                column: round(scored.get((row, column), 0) * options.cell, 6) for column in columns
            }
            for row in rows
        },
        "precision": {
            column: ratio(scored[column, column], in_column[column]) for column in columns
        },
    }


def row_shares(report: Report) -> list[list[float]]:
    """Return the confusion matrix with each row divided by its sum, (references, estimates)."""
    sums = [(row, sum(row.values())) for row in report["confusion"].values()]
    return [[seconds / total for seconds in row.values()] for row, total in sums]
