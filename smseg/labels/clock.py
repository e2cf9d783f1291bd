"""When each recording began, as a date and a time of day."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from smseg.errors import Fault, OptionError, blame
from smseg.io.paths import stem

# What each of strptime's codes matches in a name. %s is seconds since 1970.
_TWO_DIGITS = "ymdHIMS"
_NUMBERS = {*_TWO_DIGITS, "Y", "j", "f"}
_OTHER_CODES = {
    "Y": r"\d{4}",
    "j": r"\d{3}",
    "f": r"\d{1,6}",
    "s": r"\d{9,10}",
    "z": r"(?:Z|[+-]\d\d:?\d\d)",
    "a": "[A-Za-z]{3}",
    "b": "[A-Za-z]{3}",
    "A": "[A-Za-z]{6,9}",
    "B": "[A-Za-z]{3,9}",
    "p": "[AaPp][Mm]",
    "%": "%",
}
# A time neither begins nor ends in the midst of a number.
_EDGE = r"(?:(?<!\d)|(?!\d))"
# Loggers overlap their files a little. One that runs on for longer has covered that time.
USUAL_OVERLAP = 300
HOUR = 3600
# Dates outside these years are slips, and their arithmetic could overflow.
YEARS = range(1800, 2200)


def _name_pattern(form: str) -> re.Pattern[str]:
    """Return what finds a time written in strptime's `form` within a longer name."""
    parts = re.findall("%.?|.", form, re.DOTALL)
    codes = [part[1:] for part in parts if part.startswith("%") and part != "%%"]
    for code in codes:
        if code not in {*_TWO_DIGITS, *_OTHER_CODES} or codes.count(code) > 1:
            raise OptionError(f"--clock-from-name: %{code} is unknown, or is given twice")
    used = set(codes)
    has_day = "j" in used or ("d" in used and used & {"m", "b", "B"})
    if form != "%s" and ("s" in used or not (has_day and used & {"Y", "y"})):
        raise OptionError("--clock-from-name needs a year, month and day, as in %Y%m%d-%H%M, or %s")
    if ("M" in used and not used & {"H", "I"}) or ("I" in used) != ("p" in used):
        raise OptionError("--clock-from-name needs the hour as %H, or as %I with %p")
    pieces = []
    for before, part, after in zip(["", *parts], parts, [*parts[1:], ""], strict=False):
        if not part.startswith("%"):
            pieces.append(re.escape(part))
        elif part[1] in _TWO_DIGITS:
            is_packed = any(side[1:] in _NUMBERS for side in (before, after))
            pieces.append(r"\d\d" if is_packed else r"\d\d?")
        else:
            pieces.append(_OTHER_CODES[part[1]])
    return re.compile(_EDGE + "".join(pieces) + _EDGE, re.ASCII)


@dataclass(frozen=True)
class ClockOptions:
    """The start of a lone recording, or the form in which each one's name holds its start.

    `time_zone` is a name such as Europe/Paris. Times are printed in it, and those without an
    offset are read in it, unless `names_in_utc`.
    """

    clock: datetime | None = None
    clock_from_name: str | None = None
    time_zone: str | None = None
    names_in_utc: bool = False

    def __post_init__(self) -> None:
        if self.clock and self.clock_from_name is not None:
            raise OptionError("--clock and --clock-from-name can't be used together")
        if self.clock and not (isinstance(self.clock, datetime) and self.clock.year in YEARS):
            raise OptionError(f"--clock must be a date and time from {YEARS[0]} to {YEARS[-1]}")
        if self.names_in_utc and not self.clock_from_name:
            raise OptionError("--names-in-utc needs --clock-from-name")
        # Making these checks them.
        _ = self.pattern, self.zone

    @property
    def is_given(self) -> bool:
        """Return whether the user asked for times of day."""
        return bool(self.clock or self.clock_from_name or self.time_zone)

    @cached_property
    def pattern(self) -> re.Pattern[str] | None:
        """Return what finds the time in a name, if names hold one."""
        return None if self.clock_from_name is None else _name_pattern(self.clock_from_name)

    @cached_property
    def zone(self) -> tzinfo | None:
        """Return the named time zone, if there is one."""
        try:
            return None if self.time_zone is None else ZoneInfo(self.time_zone)
        except ZoneInfoNotFoundError, ValueError, OSError:
            if not (zones := available_timezones()):
                raise OptionError(
                    "--time-zone: this system has no zones; pip install tzdata"
                ) from None
            ending = f"/{self.time_zone}".lower().replace(" ", "_")
            like = min(
                (z for z in zones if f"/{z}".lower().endswith(ending)), default="Europe/Paris"
            )
            raise OptionError(
                f"--time-zone: there is no zone {self.time_zone}; write it like {like}"
            ) from None


class Log(NamedTuple):
    """A recording's path, its length in seconds, and its start if its label file gave one."""

    path: str
    seconds: float
    clock: datetime | None


def timestamp(moment: datetime) -> float:
    """Return seconds since 1970. A time without a zone is on a clock that never changes."""
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def moment_at(seconds: float, zone: tzinfo | None) -> datetime:
    """Return the inverse of `timestamp`, in a zone or without one."""
    return datetime.fromtimestamp(seconds, zone or UTC).replace(tzinfo=zone)


def _time_in_name(path: str, form: str, pattern: re.Pattern[str]) -> datetime:
    if path == "-":
        raise Fault("names no recording for --clock-from-name; classify with -H")
    name = os.path.abspath(path) if "/" in form else os.path.basename(path)
    moments = set()
    for text in pattern.findall(name):
        try:
            moment = moment_at(int(text), UTC) if form == "%s" else datetime.strptime(text, form)
        except ValueError:
            continue
        if moment.year in YEARS:
            moments.add(moment)
    if not moments:
        if form.endswith("%M") and re.search(pattern.pattern.removesuffix(_EDGE) + r"\d", name):
            raise Fault(f"has more digits after {form} in its name; for seconds, add %S")
        raise Fault(f"has no time like {form} in its name")
    if len(moments) > 1:
        raise Fault(f"has several times like {form} in its name; add the text beside the start")
    return moments.pop()


def _written_start(log: Log, options: ClockOptions) -> datetime | None:
    if options.clock or log.clock or not (options.clock_from_name and options.pattern):
        return options.clock or log.clock
    moment = _time_in_name(log.path, options.clock_from_name, options.pattern)
    return moment.replace(tzinfo=UTC) if options.names_in_utc and not moment.tzinfo else moment


def _readings(moment: datetime, zone: tzinfo | None) -> list[datetime]:
    """Return what a time can mean in the zone: two things in the hour that is repeated."""
    if zone is None:
        return [moment]
    if moment.tzinfo:
        return [moment.astimezone(zone)]
    first, second = moment.replace(tzinfo=zone, fold=0), moment.replace(tzinfo=zone, fold=1)
    if first.timestamp() > second.timestamp():
        raise Fault(
            f"starts at {moment:%Y-%m-%d %H:%M}, which clocks in {zone} skipped; check the zone,"
            " or give --names-in-utc"
        )
    return [first] if first.timestamp() == second.timestamp() else [first, second]


class Clocks:
    """Tells when recordings began, from their names and from the recordings before them."""

    def __init__(self, options: ClockOptions, warn: Callable[[str], None]) -> None:
        self._options, self._warn = options, warn
        # The start and end of the logs that may lie in a repeated hour, by folder.
        self._placed: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
        self._count = 0
        self._kind: str | None = None

    def start_of(self, log: Log) -> datetime | None:
        """Return the next recording's start, or None if nothing tells it.

        In a repeated hour it is the first reading, unless a log in its folder has that time.
        """
        self._count += 1
        if self._options.clock and self._count > 1:
            raise OptionError(
                "--clock is the start of one recording, and there are several; use"
                " --clock-from-name"
            )
        with blame(log.path):
            written = _written_start(log, self._options)
            if self._options.zone and not written:
                raise Fault("has no time of day for --time-zone; give --clock or --clock-from-name")
            start = written and self._chosen(log, _readings(written, self._options.zone))
            self._check_kind(start)
        return start

    def _check_kind(self, start: datetime | None) -> None:
        kind = "no time of day"
        if start:
            kind = "times with a zone" if start.tzinfo else "times without a zone"
        if self._kind not in (None, kind):
            raise Fault(
                f"has {kind}, but other inputs have {self._kind}; give --clock-from-name or"
                " --time-zone for those that lack one"
            )
        self._kind = kind

    def _chosen(self, log: Log, readings: list[datetime]) -> datetime:
        start, folder = readings[0], os.path.dirname(log.path)
        if len(readings) > 1:
            at = timestamp(start)
            if any(a == at or a < at < b - USUAL_OVERLAP for a, b in self._placed[folder]):
                start = readings[1]
            self._warn(
                f"{log.path}: clocks showed {start:%H:%M} twice that night; taken as"
                f" {start.isoformat(timespec='minutes')}"
            )
        end = timestamp(start) + log.seconds
        if len(readings) > 1 or moment_at(end + HOUR, start.tzinfo).dst() != start.dst():
            self._placed[folder].append((timestamp(start), end))
        return start

    def starts_of(self, logs: Sequence[Log]) -> list[datetime | None]:
        """Return each one's start. Of two with the same time, the plainer name is the earlier."""
        starts: list[datetime | None] = [None] * len(logs)
        for index in sorted(range(len(logs)), key=lambda index: stem(logs[index].path)):
            starts[index] = self.start_of(logs[index])
        return starts
