"""Finding classes that look like typos of others."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from smseg.errors import SmsegError
from smseg.labels.segments import classes_of

# Shorter names differ by a letter on purpose: cat and car; or only in case: S and s.
FEWEST_LETTERS, FEWEST_IN_ANOTHER_CASE = 5, 3


def _variants(name: str) -> set[str]:
    """Two names share one if a letter is missing, extra, changed or swapped with the next."""
    folded = name.casefold()
    return {folded, *(folded[:n] + folded[n + 1 :] for n in range(1, len(folded)))}


def _is_numbering(one: str, other: str) -> bool:
    """Whether they differ as speaker1 and speaker2 do, or room_a and room_b, or takeA and takeB."""
    shared = sum(takewhile(bool, map(str.__eq__, one, other, strict=False)))
    ends = one[shared:], other[shared:]
    if any(end[:1].isdigit() for end in ends):
        return True
    is_last = all(len(end) == 1 for end in ends)
    return is_last and (not one[shared - 1].isalpha() or "".join(ends).isupper())


def check_spelling(new_labels: Iterable[str], old_labels: Sequence[str], what: str) -> None:
    """Refuse a new name of a class or a tier, as `what` says, that is nearly another."""
    old = dict.fromkeys(name for label in old_labels for name in classes_of(label))
    new = sorted({name for label in new_labels for name in classes_of(label)} - set(old))
    seen = {variant: name for name in old for variant in _variants(name)}
    for name in new:
        for variant in sorted(_variants(name)):
            other = seen.setdefault(variant, name)
            is_recased = name.casefold() == other.casefold()
            is_long = max(len(name), len(other)) >= (
                FEWEST_IN_ANOTHER_CASE if is_recased else FEWEST_LETTERS
            )
            if other != name and is_long and not _is_numbering(name, other):
                raise SmsegError(
                    f"the {what} {name} looks like a typo of {other}; "
                    "correct it, or give --allow-similar"
                )
