"""The choices in reading label files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from smseg.errors import OptionError
from smseg.io.text import check_encoding
from smseg.labels.segments import BUILT_IN_TIERS

COLUMNS = ("file", "start", "end", "duration", "label", "tier", "confidence")
SKIPPED_COLUMN = "-"
# Seconds per unit. HTK counts hundreds of nanoseconds.
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "min": 60.0, "h": 3600.0, "htk": 1e-7}
_RATE = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?(k?)hz")


def seconds_per(unit: str) -> float | None:
    """Return the seconds in a unit such as `ms`, or in a sample at `16000Hz`; else None."""
    unit = unit.strip().lower()
    if (rate := _RATE.fullmatch(unit)) and float(rate[1]):
        return 1 / (float(rate[1]) * (1000 if rate[2] else 1))
    return TIME_UNITS.get(unit)


@dataclass(frozen=True)
class LabelOptions:
    """How to read labels. What isn't given is taken from each file."""

    tiers: tuple[str, ...] = ()  # those to read; none means whatever the file holds
    columns: tuple[str, ...] = ()  # what each column of a table holds, from COLUMNS
    time_unit: str | None = None  # of the plain numbers in a table
    encoding: str | None = None
    recorded_at: datetime | None = None  # second 0, for labels that give times of day
    # Tiers that will be of use, for a format that yields them only on request, as ina's does.
    useful_tiers: tuple[str, ...] = ()
    tiers_elsewhere: tuple[str, ...] = ()  # in the files read with it, so that it may have no rows

    def __post_init__(self) -> None:
        kinds = {"columns": tuple, "time_unit": str, "encoding": str, "recorded_at": datetime}
        for name, kind in kinds.items():
            if not isinstance(getattr(self, name), kind | None):
                raise OptionError(f"{name} must be a {kind.__name__}, not {getattr(self, name)!r}")
        if isinstance(self.tiers, str) or not all(name.strip() for name in self.tiers):
            raise OptionError("name each tier to read, such as voice")
        for name in self.tiers:
            # A tier of the user's own may have a comma in its name.
            if "," in name and not BUILT_IN_TIERS.keys().isdisjoint(parts := name.split(",")):
                raise OptionError(f"name each tier by itself: -t {' -t '.join(parts)}")
        if self.columns:
            self._check_columns()
        if self.time_unit is not None and seconds_per(self.time_unit) is None:
            raise OptionError(
                f"{self.time_unit!r} isn't a time unit: give {', '.join(TIME_UNITS)},"
                " or a rate such as 16000Hz"
            )
        if self.encoding is not None:
            check_encoding(self.encoding)

    def for_labels(self, labels: Iterable[str]) -> LabelOptions:
        """Return the options for a job that may ask for these labels."""
        asked = set(labels)
        tiers = [tier for tier, own in BUILT_IN_TIERS.items() if asked.intersection(own)]
        return replace(self, useful_tiers=tuple(tiers))

    def _check_columns(self) -> None:
        named = [name for name in self.columns if name != SKIPPED_COLUMN]
        for name in named:
            if name not in COLUMNS:
                raise OptionError(
                    f"{name!r} isn't a column: give {', '.join(COLUMNS)},"
                    f" or {SKIPPED_COLUMN} to skip one"
                )
            if named.count(name) > 1:
                raise OptionError(f"the columns name {name} twice")
        if not {"start", "label"} <= set(named):
            raise OptionError("the columns must include start and label")
