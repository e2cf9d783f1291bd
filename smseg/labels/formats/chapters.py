"""FFmpeg's metadata file, with a chapter for each segment."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, islice

from smseg.errors import BadRow
from smseg.io.times import LATEST
from smseg.labels.formats.base import (
    Contents,
    Entry,
    Labelling,
    Lines,
    Recording,
    Style,
    first_line,
    in_playing_order,
    lasting,
    listed_tiers,
)
from smseg.labels.options import LabelOptions
from smseg.labels.segments import Segment, tidy

_SIGNATURE, _COMMENT_MARK = ";FFMETADATA1", ";"
_DEFAULT_TIME_BASE = "1/1000000000"


def heading(style: Style) -> str:
    """Return the signature and, for several tiers, a comment that lists them."""
    return f"{_SIGNATURE}\n" + style.tier_list(_COMMENT_MARK).replace("\\", "%5C")


def _escape(text: str) -> str:
    escaped = re.sub(r"[=;#\\]", r"\\\g<0>", text)
    # FFmpeg joins the next line to one that ends in a backslash, even an escaped one.
    return escaped + " " if escaped.endswith("\\") else escaped


def write(labelling: Labelling, style: Style) -> Iterator[str]:
    """Yield a chapter for each row."""
    for start, end, label, tier in lasting(in_playing_order(labelling.rows, style)):
        chapter = f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={end}\ntitle={_escape(label)}\n"
        yield f"{chapter}tier={_escape(tier)}\n" if style.names_tiers else chapter


def recognises(lines: Lines) -> bool:
    """Return whether the text has the signature."""
    return first_line(lines) == _SIGNATURE


def _sections(lines: Lines) -> Iterator[tuple[int, str, dict[str, str]]]:
    """Yield each section's line number, name and values."""
    section: tuple[int, str, dict[str, str]] = (0, "", {})
    for number, line in lines:
        if line.startswith("["):
            yield section
            section = number, line.strip(), {}
        elif not line.startswith((_COMMENT_MARK, "#")):
            parts = [line]
            while (len(parts[-1]) - len(parts[-1].rstrip("\\"))) % 2:
                parts.append(next(lines, (0, ""))[1])
            key, _, value = "\n".join(parts).partition("=")
            section[2][key.lower()] = re.sub(r"(?s)\\(.)", r"\1", value).strip()
    yield section


def _entry(number: int, values: dict[str, str]) -> Entry:
    try:
        ticks, per_second = map(int, values.get("timebase", _DEFAULT_TIME_BASE).split("/"))
        start, end = (Fraction(int(values[key]) * ticks, per_second) for key in ("start", "end"))
    except KeyError, ValueError, ZeroDivisionError:
        raise BadRow(number, "the chapter needs a TIMEBASE, and a whole START and END") from None
    if not 0 <= start <= end < LATEST:
        raise BadRow(number, "the chapter must start from 0 up, and end no earlier")
    if not (label := tidy(values.get("title", ""))):
        raise BadRow(number, "the chapter has no title to be its label")
    return Recording(), values.get("tier", ""), Segment(float(start), float(end), label)


def read(lines: Lines, options: LabelOptions) -> Contents:
    """Return the chapters, with their titles as labels."""
    first_line(lines)
    second = list(islice(lines, 1))
    tiers = listed_tiers(second[0][1], _COMMENT_MARK) if second else None
    sections = _sections(chain(second, lines))
    found = (_entry(number, values) for number, name, values in sections if name == "[CHAPTER]")
    return Contents(found, tiers or ())
