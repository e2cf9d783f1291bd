"""Turning a table's rows into segments. A row that can't be one raises ValueError."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from math import isclose

from smseg.io.paths import is_media
from smseg.io.times import LATEST, parse_moment, parse_time, seconds_between
from smseg.labels.formats.base import Entry, Recording
from smseg.labels.formats.escapes import split_selection
from smseg.labels.formats.table.layout import GIVE_THE_UNIT, NAME_THE_COLUMNS, Layout, is_time
from smseg.labels.options import TIME_UNITS, LabelOptions, seconds_per
from smseg.labels.segments import Segment, tidy

_COUNT = re.compile(r"\d*[.,]?\d+|\d+\.")
_TIMECODE = re.compile(r"(\d+:\d\d:\d\d):(\d+)")
_WHOLE_FRAME_RATE = re.compile(r"(?:cd )?([1-9]\d*) fps")
_OF_RECORDINGS = re.compile(r"(?i)file|clip|audio|video|record|wav|show|episode|session|ur[il]")
_TOTALS = ("total", "sum")
# Three decimals, as smseg writes, or a colon or a unit, leave no doubt.
_MAY_BE_COUNT = re.compile(r"\s*\d+([.,]\d{0,2})?\s*")
_MINUTE, _QUARTER_HOUR, _HOUR, _MANY_HOURS, _LONGEST_DAY = 60, 900, 3600, 4 * 3600, 25 * 3600
_FEW_COUNTS = 100  # a segment is seldom fewer milliseconds or samples
_SEVERAL = 4


def _shown(text: str) -> str:
    return repr(text[:40])


def _in_unit(text: str, unit: float | str | None) -> float | None:
    """Return seconds. A time that shows its own unit, such as `1:30` or `2m`, keeps it."""
    if isinstance(unit, str) and text != "0" and _COUNT.fullmatch(text):
        raise ValueError(f"{_shown(text)} has no colon, but its heading says {unit}; write it so")
    if unit == "h:mm" and text != "0":
        return parse_time(text + ":00") if text.count(":") == 1 else None
    if isinstance(unit, float) and unit != 1 and _COUNT.fullmatch(text):
        if unit < 1 and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise ValueError(f"the comma in {_shown(text)} may mark thousands; write it without")
        count = float(text.replace(",", "."))
        if unit < TIME_UNITS["ms"] and not count.is_integer():
            raise ValueError(f"{_shown(text)} isn't a whole count of the time unit; is it seconds?")
        seconds = round(count * unit, 9)
        return seconds if seconds < LATEST else None
    return parse_time(text)


def _in_format(text: str, time_format: str) -> float | None:
    """Return seconds from a time in one of Audition's formats."""
    if time_format.lower() == "decimal":
        return parse_time(text)
    if unit := seconds_per(time_format):
        return _in_unit(text, unit)
    rate, code = _WHOLE_FRAME_RATE.fullmatch(time_format.lower()), _TIMECODE.fullmatch(text)
    if rate and code and (seconds := parse_time(code[1])) is not None:
        return round(seconds + int(code[2]) / int(rate[1]), 9)
    raise ValueError(f"has times in {_shown(time_format)}; export them as decimal or samples")


def _confidence(text: str) -> float:
    ratio = parse_time(text.rstrip("%"))
    if ratio is not None and text.endswith("%"):
        ratio /= 100
    if ratio is None or not 0 <= ratio <= 1:
        raise ValueError(f"{_shown(text)} isn't a confidence from 0 to 1; {NAME_THE_COLUMNS}")
    return ratio


class RowReader:
    """Reads the rows of one layout, and stops where they show that it has been misunderstood."""

    def __init__(
        self, layout: Layout, options: LabelOptions, recordings: dict[str, Recording] | None = None
    ) -> None:
        """`recordings` are those met so far, by what the file column says."""
        self._layout, self._recorded_at = layout, options.recorded_at
        self._recordings = {} if recordings is None else recordings
        places = layout.places
        self._file, self._tier = places.get("file"), places.get("tier")
        self._label, self._confidence = places.get("label"), places.get("confidence")
        self._last_name = next(name for name in ("end", "duration", "start") if name in places)
        self._start, self._last = places["start"], places[self._last_name]
        self._needed = 1 + max(*places.values(), *layout.tier_columns, layout.format_column or 0)
        unit = seconds_per(options.time_unit) if options.time_unit else None
        self._units = dict.fromkeys(("start", self._last_name), unit) if unit else layout.units
        self._in_seconds = layout.format_column is None and set(self._units.values()) <= {1}
        self._may_be_counts = not self._units and layout.format_column is None
        self._rows, self._odd_rows, self._all_like_counts = 0, 0, True
        self._offsets: set[timedelta | None] = set()
        self._start_sum = self._end_sum = 0.0
        self._previous: tuple[float, Sequence[str]] | None = None

    def entries(self, cells: list[str]) -> list[Entry]:
        """Return what a row holds: one segment, as a rule."""
        layout = self._layout
        if is_short := len(cells) < self._needed:
            cells = cells + [""] * (self._needed - len(cells))
        elif layout.width and len(cells) > layout.width and "".join(cells[layout.width :]).strip():
            raise ValueError(
                f"has {len(cells)} fields, not {layout.width}; quote them, or {NAME_THE_COLUMNS}"
            )
        if not cells[self._start] and self._is_eventless(cells, is_short):
            return [(self._recording(cells), "", None)]
        recording, start, end = self.span(cells)
        if layout.unknown:
            self._check_one_recording(cells, start)
        if self._label is None:
            labels = ((tier, tidy(cells[index])) for index, tier in layout.tier_columns.items())
            return [
                (recording, tier, Segment(start, end, text) if text else None)
                for tier, text in labels
            ]
        tier = "" if self._tier is None else layout.unescape_label(cells[self._tier].strip())
        label = tidy(layout.unescape_label(cells[self._label].strip()))
        if label in layout.gap_labels:
            return [(recording, tier, None)]
        if not label and end > start:
            raise ValueError("has no label; give it one, or delete the row")
        self._check_not_totals(label, start, end)
        confidence = None
        if self._confidence is not None and (text := cells[self._confidence].strip()):
            confidence = _confidence(text)
        return [(recording, tier, Segment(start, end, label, confidence))]

    def span(self, cells: Sequence[str]) -> tuple[Recording, float, float]:
        """Return a row's recording, and its start and end in seconds."""
        try:
            start, last = float(cells[self._start]) + 0.0, float(cells[self._last]) + 0.0
            is_plain = self._in_seconds and 0 <= start < LATEST and 0 <= last < LATEST
        except ValueError:
            is_plain = False
        if not is_plain:
            start, last = self._seconds(cells, "start"), self._seconds(cells, self._last_name)
        end = round(start + last, 9) if self._last_name == "duration" else last
        if end < start:
            raise ValueError(
                f"ends at {end:g}, before its start at {start:g};"
                " if that is a duration, say so with --columns"
            )
        if self._may_be_counts:
            self._check_seconds((cells[self._start], cells[self._last]), start, end)
        return self._recording(cells), start, end

    def _name(self, cells: Sequence[str]) -> str:
        if self._file is None:
            return ""
        return cells[self._file].strip() if self._layout.is_padded else cells[self._file]

    def _recording(self, cells: Sequence[str]) -> Recording:
        name = self._name(cells)
        if name not in self._recordings:
            if self._file is not None and not name:
                raise ValueError("has no file name; fill it in on every row")
            path, selection = split_selection(self._layout.unescape_name(name))
            self._recordings[name] = Recording(path, selection=selection)
        return self._recordings[name]

    def _is_eventless(self, cells: Sequence[str], is_short: bool) -> bool:
        """Return whether a row only lists a recording, as DCASE's do for clips without events."""
        others = (cells[at].strip() for at in self._layout.places.values() if at != self._file)
        if self._file is None or any(others):
            return False
        name = self._name(cells)
        return is_media(name) or not (is_short or " " in name or name.lower() in _TOTALS)

    def _seconds(self, cells: Sequence[str], name: str) -> float:
        text = cells[self._layout.places[name]].strip()
        if not text:
            raise ValueError(f"the {name} is missing; write seconds or h:mm:ss.s")
        if name != "duration" and (moment := parse_moment(text)):
            return self._since_start(cells, moment)
        if self._layout.format_column is None:
            seconds = _in_unit(text, self._units.get(name))
        else:
            seconds = _in_format(text, cells[self._layout.format_column].strip())
        if seconds is None and text.isdigit():
            raise ValueError(f"the {name} {_shown(text)} is too late; {GIVE_THE_UNIT}")
        if seconds is None or seconds < 0:
            raise ValueError(f"the {name} {_shown(text)} isn't a time; write seconds or h:mm:ss.s")
        return seconds

    def _since_start(self, cells: Sequence[str], moment: datetime) -> float:
        """Return a time of day in seconds: from `recorded_at`, or else the recording's clock."""
        recording = self._recording(cells)
        origin = self._recorded_at or recording.clock
        if origin is None:
            origin = moment
            if self._tier is not None:  # the first row of several tiers needn't be the earliest
                origin = moment.replace(hour=0, minute=0, second=0, microsecond=0)
            self._recordings[self._name(cells)] = recording._replace(clock=origin)
        self._offsets.add(moment.utcoffset())
        if self._recorded_at and not origin.tzinfo and len(self._offsets) > 1:
            raise ValueError("changes its offset, so --recorded-at needs its own, such as +02:00")
        seconds = seconds_between(origin, moment)
        # Rows may be unsorted: the spool moves a recording's own clock to its earliest.
        if not (0 if self._recorded_at else -LATEST) <= seconds < LATEST:
            raise ValueError(
                f"isn't after {origin.isoformat()}; give the recording's start with --recorded-at"
            )
        return seconds

    def _check_seconds(self, times: tuple[str, str], start: float, end: float) -> None:
        """Refuse times that are likelier to count milliseconds or samples: long, and uneven."""
        length = end - start
        is_short, has_fraction = 0 < length < _FEW_COUNTS, start % 1 or end % 1
        if (is_short and has_fraction) or not all(map(_MAY_BE_COUNT.fullmatch, times)):
            self._may_be_counts = False
            return
        if is_short or has_fraction:
            self._all_like_counts = False
        round_step = _MINUTE if end <= _LONGEST_DAY else _QUARTER_HOUR
        self._rows += 1
        if length > _QUARTER_HOUR and (start % round_step or end % round_step):
            self._odd_rows += 1
        # Two will do if nothing speaks for seconds, not even a programme's usual length.
        enough = 2 if self._all_like_counts and end > _HOUR and end % _QUARTER_HOUR else _SEVERAL
        is_too_long = length > _LONGEST_DAY or (length > _MANY_HOURS and length % _QUARTER_HOUR)
        if is_too_long or self._odd_rows >= max(enough, self._rows / 2):
            raise ValueError(f"has numbers that seem too large for seconds; {GIVE_THE_UNIT}")

    def _check_not_totals(self, label: str, start: float, end: float) -> None:
        is_sum = self._start_sum and isclose(start, self._start_sum)
        if is_sum and label.lower() in _TOTALS and isclose(end, self._end_sum):
            raise ValueError("is a row of totals; delete it")
        self._start_sum += start
        self._end_sum += end

    def _check_one_recording(self, cells: Sequence[str], start: float) -> None:
        """Refuse a column whose heading, place or changes suggest that it names recordings."""
        last_start, last_cells = self._previous or (start, cells)
        self._previous = start, cells
        for index, heading in self._layout.unknown.items():
            if index >= min(len(cells), len(last_cells)):
                continue
            value, last_value = cells[index].strip(), last_cells[index].strip()
            leads = index < self._start and not is_time(value)
            is_suspect = leads or start <= last_start or _OF_RECORDINGS.search(heading)
            if value and last_value and value != last_value and is_suspect:
                raise ValueError(
                    f"the column {heading!r} may name recordings; say what each column is,"
                    " such as --columns file,start,end,label, with - for one to skip"
                )
