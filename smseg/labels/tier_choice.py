"""Choosing among a label file's tiers, row by row."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from smseg.errors import Fault
from smseg.labels.filters import HOME_TIERS
from smseg.labels.formats.base import Contents, Entry
from smseg.labels.segments import ALL_TIERS, BUILT_IN_TIERS, DEFAULT_TIER, Segment, Tiers

# So many rows that all belong to another tier are proof enough, and a live stream has no last.
_TELLING_ROWS = 1000


class Chosen(NamedTuple):
    """The entries of the tiers that were asked for."""

    entries: Iterator[Entry]
    tiers: tuple[str, ...]  # none if only the rows will tell
    with_tier: bool  # there are, or may be, several


def _lacks(missing: str, present: Collection[str]) -> Fault:
    mend = "repeat --tier for each" if "," in missing else "choose one with --tier"
    return Fault(f"has no tier {missing}, only {', '.join(present)}; {mend}")


def _first_tier(entries: Iterator[Entry]) -> tuple[str, Iterator[Entry]]:
    """Return the tier of the first entry that has a tier or a segment, and all the entries."""
    taken = []
    for entry in entries:
        taken.append(entry)
        if entry[1] or entry[2]:
            return entry[1], chain(taken, entries)
    return "", iter(taken)


def _renamed(entries: Iterable[Entry], own: str, name: str) -> Iterator[Entry]:
    """Yield the entries of a file that has the one tier `own`, as the tier `name`."""
    for recording, tier, segment in entries:
        if tier != own and segment:
            raise Fault(f"has rows with a tier ({tier or own}) and rows without; read them apart")
        yield recording, name, segment


def _as_asked(entries: Iterator[Entry], asked: tuple[str, ...]) -> Chosen:
    """Return a file without tiers as the one asked for, unless its labels are another's."""
    taken, owners = [], set()
    if len(asked) > 1 or asked[0] in BUILT_IN_TIERS:
        for entry in entries:
            taken.append(entry)
            if segment := entry[2]:
                owners.add(HOME_TIERS.get(segment.label, ""))
            if "" in owners or owners.intersection(asked) or len(taken) >= _TELLING_ROWS:
                break
    if len(owners) == 1 and "" not in owners and owners.isdisjoint(asked):
        raise Fault(f"holds the labels of the {owners.pop()} tier, not of {' or '.join(asked)}")
    fitting = asked if len(asked) == 1 or not owners else tuple(owners.intersection(asked))
    if not fitting:
        raise Fault(f"names no tiers, so it can't hold both {asked[0]} and {asked[1]}")
    return Chosen(_renamed(chain(taken, entries), "", fitting[0]), fitting, len(fitting) > 1)


def _only(
    entries: Iterable[Entry], asked: tuple[str, ...], also: Collection[str], known: Iterable[str]
) -> Iterator[Entry]:
    """Yield the entries of some tiers, and of the others only that their recordings exist."""
    present, wanted, last = dict.fromkeys(known), {*asked, *also}, None
    for entry in entries:
        recording, tier, _ = entry
        present[tier] = None
        if tier in wanted:
            yield entry
        elif recording != last:
            yield recording, asked[0], None
        last = recording
    present.pop("", None)
    # Most formats can't list an empty tier, and the model's may all be empty, but for class.
    may_be_empty = set(BUILT_IN_TIERS) - {DEFAULT_TIER} if present.keys() & BUILT_IN_TIERS else ()
    for tier in asked:
        if tier not in present and tier not in may_be_empty:
            raise _lacks(tier, present)


def choose_tiers(
    contents: Contents,
    asked: tuple[str, ...],
    also: Collection[str] = (),
    elsewhere: Collection[str] = (),
) -> Chosen:
    """Return the tiers `asked` for, or all if none is. Those in `also` pass if they are there.

    In a file that doesn't list its tiers, those known from `elsewhere` may have no rows.
    """
    asked = () if ALL_TIERS in asked else tuple(dict.fromkeys(asked))
    listed = contents.tiers
    first, entries = _first_tier(iter(contents.entries))
    if not (listed or first):
        if asked:
            return _as_asked(entries, asked)
        return Chosen(_renamed(entries, "", ""), ("",), with_tier=False)
    if not asked:
        if len(listed) == 1:
            return Chosen(_renamed(entries, listed[0], listed[0]), listed, with_tier=False)
        return Chosen(entries, listed, with_tier=True)
    for tier in asked:
        if listed and tier not in listed:
            raise _lacks(tier, listed)
    return Chosen(_only(entries, asked, also, listed or elsewhere), asked, len(asked) > 1)


def one_tier(tiers: Tiers) -> list[Segment]:
    """Return the class tier's segments, or else those of the only tier that has any."""
    if DEFAULT_TIER in tiers:
        return tiers[DEFAULT_TIER]
    used = [segments for segments in tiers.values() if segments]
    if len(used) > 1:
        raise Fault(f"has the tiers {', '.join(tiers)}; choose one with --tier")
    return used[0] if used else []
