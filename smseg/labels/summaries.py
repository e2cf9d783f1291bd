"""The few figures that sum up a tier, by which smseg is compared with its peers.

They use 10 ms cells, and leave out 0.25 s on each side of a change in the reference, where its
makers could have drawn the line either way. Ratios run from 0 to 1, and are None where there is
nothing to divide by.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from smseg.labels.cells import UNLABELLED, Run, joined, on_grid, side_by_side
from smseg.labels.segments import BUILT_IN_TIERS, Segment, classes_of
from smseg.labels.stretches import Stretches, count_matches

CELL = 0.01
MARGIN_CELLS = 25
CHANGE_TOLERANCE_CELLS = 50
QUIET = ("silence", UNLABELLED)

# A recording's reference and estimate, each sorted and without overlaps.
Pair = tuple[Sequence[Segment], Sequence[Segment]]
Summary = dict[str, float | None]


def ratio(part: float, whole: float) -> float | None:
    """Return the part's share, or None if the whole is nothing."""
    return part / whole if whole else None


def _grids(pairs: Iterable[Pair]) -> Iterator[tuple[list[Run], list[Run]]]:
    """Yield both sides of each recording, up to the reference's end."""
    for reference, estimate in pairs:
        if reference and (count := round(reference[-1].end / CELL)):
            yield on_grid(reference, CELL, count), on_grid(estimate, CELL, count)


def _changes(runs: Sequence[Run]) -> list[int]:
    return [run.start for run in runs[1:]]


def _labelled(runs: Sequence[Run]) -> Stretches:
    return Stretches((run.start, run.stop) for run in runs if run.label != UNLABELLED)


def _clear_cells(
    reference: Sequence[Run], estimate: Sequence[Run], labelled: Stretches
) -> Counter[tuple[str, str]]:
    """Return the labelled cells away from the reference's changes, counted by their two labels."""
    margins = Stretches((at - MARGIN_CELLS, at + MARGIN_CELLS) for at in _changes(reference))
    clear = labelled & margins.gaps()
    counts: Counter[tuple[str, str]] = Counter()
    for run, found in side_by_side(reference, estimate):
        counts[run.label, found] += int(sum(b - a for a, b in clear.between(run.start, run.stop)))
    return counts


def _without_silence(runs: Sequence[Run]) -> list[Run]:
    """Return the runs with silence and gaps given the label before them, at the start `effect`."""
    filled, label = [], "effect"
    for run in runs:
        if run.label not in QUIET:
            label = run.label
        filled.append(run._replace(label=label))
    return joined(filled)


def _main_class(label: str) -> str:
    return next((name for name in ("speech", "music") if name in classes_of(label)), "effect")


def _main_changes(runs: Sequence[Run], labelled: Stretches) -> list[int]:
    """Return the cells at which the main class changes, where the reference can tell."""
    main = joined(run._replace(label=_main_class(run.label)) for run in runs)
    return [at for at in _changes(main) if labelled.around(at) and labelled.around(at - 1)]


def _changes_found(wanted: Sequence[int], found: Sequence[int]) -> int:
    events, estimates = [(at, at) for at in wanted], [(at, at) for at in found]
    return count_matches(events, estimates, CHANGE_TOLERANCE_CELLS, ends=False)


def _class_f(counts: Counter[tuple[str, str]], name: str) -> float | None:
    both = either = 0
    for (reference, estimate), count in counts.items():
        sides = (name in classes_of(reference)) + (name in classes_of(estimate))
        either += sides * count
        if sides == 2:
            both += count
    return ratio(2 * both, either)


def class_summary(pairs: Iterable[Pair]) -> Summary:
    """Return `error`, `speech_f`, `music_f`, `change_f` and `silence` for speech and music labels.

    Error and changes are among speech, music and effect, and `speech+music` is speech. Silence
    takes the label before it, so its share of the estimate is given apart.
    """
    counts: Counter[tuple[str, str]] = Counter()
    hits = changes = quiet = cells = 0
    for reference, estimate in _grids(pairs):
        labelled = _labelled(reference)
        for run, found in side_by_side(reference, estimate):
            if run.label != UNLABELLED:
                cells += run.stop - run.start
                if found in QUIET:
                    quiet += run.stop - run.start
        sides = _without_silence(reference), _without_silence(estimate)
        counts += _clear_cells(*sides, labelled)
        wanted_changes, found_changes = (_main_changes(side, labelled) for side in sides)
        hits += _changes_found(wanted_changes, found_changes)
        changes += len(wanted_changes) + len(found_changes)
    wrong = sum(n for (a, b), n in counts.items() if _main_class(a) != _main_class(b))
    return {
        "error": ratio(wrong, counts.total()),
        "speech_f": _class_f(counts, "speech"),
        "music_f": _class_f(counts, "music"),
        "change_f": ratio(2 * hits, changes),
        "silence": ratio(quiet, cells),
    }


def voice_summary(pairs: Iterable[Pair]) -> Summary:
    """Return `error` and `unlabelled` for female and male voices.

    The error is the mean of the two voices' errors, over the time that the estimate gives either
    label. The rest of the reference's time is unlabelled.
    """
    counts: Counter[tuple[str, str]] = Counter()
    for reference, estimate in _grids(pairs):
        counts += _clear_cells(reference, estimate, _labelled(reference))
    female, male = BUILT_IN_TIERS["voice"]
    errors = [
        counts[right, wrong] / named
        for right, wrong in ((female, male), (male, female))
        if (named := counts[right, right] + counts[right, wrong])
    ]
    unlabelled = sum(n for (_, found), n in counts.items() if found not in (female, male))
    return {
        "error": ratio(sum(errors), len(errors)),
        "unlabelled": ratio(unlabelled, counts.total()),
    }
