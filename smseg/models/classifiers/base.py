"""What every classifier takes and gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from smseg.arrays import Arrays, Floats, Integers
from smseg.errors import OptionError, SmsegError, check_number
from smseg.io.progress import progress

Scorer = Callable[[Floats], Floats]


def setting(default: Any, meaning: str, lowest: float = 1, highest: float = 1e6) -> Any:
    """Return a field of Settings: an int, a float or a tuple of ints, as its default is."""
    return field(default=default, metadata={"meaning": meaning, "limits": (lowest, highest)})


@dataclass(frozen=True)
class Settings:
    """Each classifier adds its own, and they become options of `smseg train`."""

    seed: int = setting(0, "the same seed gives the same result", 0, 2**32 - 1)

    def __post_init__(self) -> None:
        for entry in fields(self):
            name, value = entry.name.replace("_", "-"), getattr(self, entry.name)
            numbers = [value]
            if isinstance(entry.default, tuple):
                if not isinstance(value, list | tuple) or not value:
                    raise OptionError(f"{name} must be a list of whole numbers, not {value!r}")
                numbers = list(value)
                object.__setattr__(self, entry.name, tuple(value))
            lowest, highest = entry.metadata["limits"]
            for number in numbers:
                check_number(name, number, lowest, highest, not isinstance(entry.default, float))


class Fit(NamedTuple):
    """A fitted classifier."""

    arrays: Arrays
    transitions: Floats | None = None  # log probabilities, from row to column; None is no cost


class Examples(NamedTuple):
    """What a classifier learns from."""

    rows: Floats  # standardised, (steps, width)
    labels: Integers  # indices into classes, (steps,)
    classes: tuple[str, ...]
    step: float  # seconds between the steps that will be decoded
    runs: Integers  # the lengths of the unbroken stretches that make up the new rows
    base: Fit | None = None  # of a tier being adapted
    replayed: int = 0  # how many of the first rows are that tier's replay rows

    def by_class(self, least: int, option: str) -> Iterator[Floats]:
        """Yield each class's rows, which must number as many as `option` asks for."""
        counts = [int((self.labels == index).sum()) for index in range(len(self.classes))]
        if min(counts) < least:
            name = self.classes[counts.index(min(counts))]
            if not name and not min(counts):
                raise SmsegError("this classifier needs examples of gaps; give --unlabelled gap")
            what = f"class {name}" if name else "unlabelled time"
            raise SmsegError(
                f"{what} has {min(counts)} steps of {self.step:g} s and needs {least}; "
                f"add audio or lower {option}"
            )
        for index in progress(range(len(self.classes)), "class"):
            yield self.rows[self.labels == index]
