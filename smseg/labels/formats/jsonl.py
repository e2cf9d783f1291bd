"""JSON Lines: an object for each segment. What jq makes of them is read too."""

import json
import re
from collections.abc import Iterator
from typing import Any

from smseg.errors import BadRow
from smseg.labels.formats.base import (
    Contents,
    Entry,
    Labelling,
    Lines,
    Recording,
    Style,
    first_line,
    whole_text,
)
from smseg.labels.formats.table.headers import is_header, layout_under
from smseg.labels.formats.table.rows import RowReader
from smseg.labels.options import LabelOptions

_COMMENT_MARKS = ("# ", "//")
_NOT_A_ROW = "isn't an object with a start, an end and a label"
# Surrogates that JSON can spell but no output can hold, unlike those for a file name's bytes.
_HALF_LETTER = re.compile(r"[\ud800-\udc7f\udd00-\udfff]")
_CLOSINGS = {"{": "}", "[": "]"}
_OPENING = re.compile(r'\[$|\[\]$|\[? *\{ *("[^"]*" *:[^\t]*)?$')


def write(labelling: Labelling, style: Style) -> Iterator[str]:
    """Yield an object for each row: [file,] start, end, label, [tier,] confidence."""
    file = {"file": labelling.file} if style.with_file else {}
    for tier, (start, end, label, confidence) in labelling.rows:
        first, last = (
            style.time(time) if style.clock else round(float(time), 3) for time in (start, end)
        )
        row = {**file, "start": first, "end": last, "label": label}
        if style.names_tiers:
            row["tier"] = tier
        row_confidence = None if confidence is None else round(confidence, 3)
        yield json.dumps(row | {"confidence": row_confidence}) + "\n"


def recognises(lines: Lines) -> bool:
    """Return whether the text opens with a JSON object, or a list of them."""
    return bool(_OPENING.match(first_line(lines, _COMMENT_MARKS)))


def _through(closing: str, lines: Lines) -> Lines:
    """Yield the rest of an indented value, which ends with `closing` in the first column."""
    for number, line in lines:
        yield number, line
        if line.rstrip() == closing:
            return


def _objects(lines: Lines) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object with the number of the line on which its value begins."""
    for number, line in lines:
        text = line.strip()
        if not text or text.startswith(_COMMENT_MARKS):
            continue
        if text in _CLOSINGS:
            text += whole_text(_through(_CLOSINGS[text], lines))
        try:
            value = json.loads(text)
        except ValueError, RecursionError:
            raise BadRow(number, "isn't valid JSON") from None
        for found in value if isinstance(value, list) else [value]:
            if not isinstance(found, dict):
                raise BadRow(number, _NOT_A_ROW)
            yield number, found


def _cell(value: object) -> str:
    """Return a value as a table would hold it. Lists and objects count as missing."""
    if isinstance(value, str):
        return _HALF_LETTER.sub("\ufffd", value)
    return str(value) if isinstance(value, int | float) else ""


def _entries(lines: Lines, options: LabelOptions) -> Iterator[Entry]:
    keys, reader = None, None
    recordings: dict[str, Recording] = {}
    for number, found in _objects(lines):
        cells = list(map(_cell, found.values()))
        try:
            if reader is None or keys != list(found):
                keys = list(found)
                if not is_header(keys):
                    raise ValueError(_NOT_A_ROW)
                layout = layout_under(keys, cells, options.time_unit)
                if "confidence" in found and isinstance(found.get("start"), float):
                    # smseg's own, whose seconds show no three decimals
                    layout = layout._replace(units={"start": 1.0, **layout.units})
                reader = RowReader(layout._replace(is_padded=False), options, recordings)
            yield from reader.entries(cells)
        except ValueError as error:
            raise BadRow(number, str(error)) from None


def read(lines: Lines, options: LabelOptions) -> Contents:
    """Return the objects' segments. Keys are understood as a table's headings are."""
    return Contents(_entries(lines, options))
