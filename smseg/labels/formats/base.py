"""What a label format is, what its writer is given, and what its reader gives."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from smseg.errors import Fault, OptionError
from smseg.io.paths import stem
from smseg.io.times import moment_after
from smseg.labels.formats.escapes import from_word, to_word, with_selection
from smseg.labels.options import LabelOptions
from smseg.labels.segments import Frame, Row, Segment

LARGEST_TEXT = 512 << 20  # of a file that is held whole
_TIER_LIST = "tiers:"


class Labelling(NamedTuple):
    """One recording to write. A format reads `rows` or `frames`, once, and never both."""

    path: str  # the audio, as the user named it
    name: str  # unique among the recordings
    rows: Iterable[Row] = ()  # each tier's in order of time, and the tiers interleaved
    frames: Iterable[Frame] | None = None  # where a model is at hand
    selection: Mapping[str, str] = {}  # such as {"channel": "2"}: which of its samples were heard

    @property
    def file(self) -> str:
        """Return what a file column says, such as `call.wav#channel=2`."""
        return with_selection(self.path, self.selection)


class Style(NamedTuple):
    """The choices in writing labels, which all recordings in a file share."""

    with_file: bool = False
    with_confidence: bool = False
    tiers: tuple[str, ...] = ()  # those being written, as far as they are known beforehand
    with_tier: bool = False  # name each row's tier, however few `tiers` lists
    classes: tuple[str, ...] = ()  # the names of a frame's probabilities
    clock: datetime | None = None  # the time of day at second 0

    @property
    def names_tiers(self) -> bool:
        """Return whether each row must say which tier it is of."""
        return self.with_tier or len(self.tiers) > 1

    def time(self, seconds: float) -> str:
        """Return seconds to three decimals or, with a clock, a date and time of day."""
        if self.clock is None:
            return f"{seconds:.3f}"
        try:
            return moment_after(self.clock, seconds).isoformat(timespec="milliseconds")
        except OverflowError:
            raise OptionError("the clock runs past the year 9999") from None

    def last_fields(self, tier: str, segment: Segment) -> list[str]:
        """Return the fields that follow a label in a table: its tier and confidence, if wanted."""
        fields = [tier] if self.names_tiers else []
        if self.with_confidence:
            fields.append("" if segment.confidence is None else f"{segment.confidence:.3f}")
        return fields

    def tier_list(self, comment_mark: str) -> str:
        """Return a comment line that lists several tiers, so that empty ones aren't lost."""
        if not self.names_tiers:
            return ""
        return " ".join([comment_mark, _TIER_LIST, *map(to_word, self.tiers)]) + "\n"


def listed_tiers(line: str, comment_mark: str) -> tuple[str, ...] | None:
    """Return the tiers in a line from `Style.tier_list`, or None for any other line."""
    words = line.split()
    return tuple(map(from_word, words[2:])) if words[:2] == [comment_mark, _TIER_LIST] else None


class Recording(NamedTuple):
    """A recording as a label file names it."""

    path: str = ""  # from a file column, or an id; "" if the file names none
    is_id: bool = False  # RTTM's and Kaldi's are no file names, and have no suffix
    selection: tuple[tuple[str, str], ...] = ()  # the items of `Labelling.selection`
    clock: datetime | None = None  # the time of day at second 0, if the file gave such times

    @property
    def file(self) -> str:
        """Return what a file column calls it."""
        return with_selection(self.path, dict(self.selection))

    @property
    def name(self) -> str:
        """Return an id whole, or a file's name without its folder and suffix."""
        if self.path == "-":
            return "stdin"
        return self.path if self.is_id else stem(os.path.basename(self.path))


# Lines with their numbers, from 1, and without their endings.
Lines = Iterator[tuple[int, str]]
# A segment with its recording and tier. Without a segment, it says only that the two exist.
Entry = tuple[Recording, str, Segment | None]


class Contents(NamedTuple):
    """What a reader finds in a file."""

    entries: Iterable[Entry]
    tiers: tuple[str, ...] = ()  # if the file lists them before its rows


class Format(NamedTuple):
    """A row of the table of formats."""

    suffix: str
    summary: str
    write: Callable[[Labelling, Style], Iterator[str]]
    read: Callable[[Lines, LabelOptions], Contents]
    # Takes no more lines than it must, since a live stream's next may be long in coming.
    recognises: Callable[[Lines], bool]
    heading: Callable[[Style], str] = lambda style: ""
    holds_many: bool = True  # recordings in one file
    takes_clock: bool = False
    writes_name: bool = False  # it writes `Labelling.name`, which takes all recordings to choose
    # In a folder of labels, a file is passed over if it is an export and has a twin in another
    # format, or is for players and lies beside its recording, as a film's subtitles do.
    is_export: bool = False
    is_for_players: bool = False
    needs_model: bool = False  # it writes `Labelling.frames`
    # Puts the lines of several recordings in the order that the format wants.
    merge: Callable[[Iterable[str]], Iterable[str]] = iter
    # With -d, makes the lines of a folder's files, by name, from all recordings and their lines.
    folder: Callable[[Sequence[Labelling], Iterable[str]], dict[str, list[str]]] | None = None
    # The tiers whose rows it must be given, to write those asked for.
    needs: Callable[[tuple[str, ...]], tuple[str, ...]] = tuple

    def lines(self, labelling: Labelling, style: Style) -> Iterator[str]:
        """Return one recording's lines, without the heading, lazily as its rows come."""
        if self.needs_model and labelling.frames is None:
            raise OptionError(f"{self.suffix} files hold probabilities, which only classify has")
        return self.write(labelling, style)


def lasting(rows: Iterable[Row]) -> Iterator[tuple[int, int, str, str]]:
    """Yield start and end in milliseconds, label and tier, for formats that hold no points."""
    for tier, (start, end, label, _) in rows:
        if (first := round(start * 1000)) < (last := round(end * 1000)):
            yield first, last, label, tier


def in_playing_order(rows: Iterable[Row], style: Style) -> Iterable[Row]:
    """Return rows by their starts, as players want them. Several tiers must wait for the last."""
    return sorted(rows, key=lambda row: row.segment.start) if style.names_tiers else rows


def first_line(lines: Lines, comment_marks: tuple[str, ...] = ()) -> str:
    """Return the next line that is neither blank nor a comment, stripped; or ""."""
    stripped = (line.strip() for _, line in lines)
    return next((line for line in stripped if line and not line.startswith(comment_marks)), "")


def whole_text(lines: Iterable[tuple[int, str]]) -> str:
    """Return the lines as one string, for what can't be read row by row."""
    parts, size = [], 0
    for _, line in lines:
        parts.append(line)
        size += len(line) + 1
        if size > LARGEST_TEXT:
            raise Fault(f"is over the {LARGEST_TEXT >> 20} MB limit for this format")
    return "\n".join(parts)
