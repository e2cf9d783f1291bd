"""Many recordings' rows, read once and then kept on disk, so that memory stays flat.

Reading everything first tells which recordings, tiers and labels there are, finds every bad row
before anything is written, and lets rows that came in any order be given back sorted.
"""

import math
import os
import pickle
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO

from smseg.errors import SmsegError, blame
from smseg.io.paths import Input, find_inputs, stem
from smseg.labels.clock import Log
from smseg.labels.filters import tier_of
from smseg.labels.formats.base import Contents, Recording
from smseg.labels.formats.escapes import with_selection
from smseg.labels.matching import name_all
from smseg.labels.options import LabelOptions
from smseg.labels.reading import LabelFile, Warn, check_alone, is_labels, open_labels, read_together
from smseg.labels.segments import BUILT_IN_TIERS, Row, Segment, Tiers
from smseg.labels.tier_choice import choose_tiers

PAGE_ROWS = 2000
IN_MEMORY_BYTES = 1 << 19

# A label file, a folder of them, "-" for standard input, or one recording's segments.
Labels = str | Tiers
Runs = Iterable[tuple[Recording, Iterable[Row]]]


def chosen_tiers(tiers: Tiers, asked: tuple[str, ...], also: Collection[str] = ()) -> Tiers:
    """Return the tiers that reading them from a file would give."""
    entries = [(Recording(), name, segment) for name in tiers for segment in tiers[name]]
    listed = () if set(tiers) <= {""} else tuple(tiers)
    chosen_entries, names, _ = choose_tiers(Contents(entries, listed), asked, also)
    chosen: Tiers = {name: [] for name in names}
    for _, name, segment in chosen_entries:
        if segment:
            chosen.setdefault(name, []).append(segment)
    return chosen


@dataclass(slots=True)
class Stored:
    """A recording in a spool. `tiers` and `with_tier` are its file's, once that has been read."""

    recording: Recording
    source: str  # its label file
    name: str
    tiers: tuple[str, ...]
    with_tier: bool
    pages: tuple[int, int] = (0, 0)  # where its first run of rows starts and stops in the spool
    later_runs: list[tuple[int, int]] | None = None
    is_sorted: bool = True
    seconds: float = 0.0
    earliest: float = math.inf  # start among the rows in the spool
    shift: float = 0.0  # which reading adds to their times

    def start_clock_at_first_row(self) -> None:
        """Have second 0 be its earliest row's start, if its file gave times of day."""
        if self.recording.clock and self.earliest < math.inf:
            clock = self.recording.clock + timedelta(seconds=self.earliest)
            self.recording, self.shift = self.recording._replace(clock=clock), -self.earliest
            self.seconds += self.shift

    @property
    def path(self) -> str:
        """Return the audio's path if the labels give one, or else the label file's."""
        return self.recording.path or self.source

    @property
    def file(self) -> str:
        """Return what a file column calls it."""
        return with_selection(self.path, dict(self.recording.selection))

    @property
    def log(self) -> Log:
        """Return what tells the time at which it began."""
        return Log(self.path, self.seconds, self.recording.clock)


class Spool:
    """Holds `recordings`, in order of first mention, and knows each tier's `labels`."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.recordings: list[Stored] = []
        self.labels: defaultdict[str, set[str]] = defaultdict(set)
        self.has_file_column = False

    def add_file(self, source: Input, file: LabelFile, runs: Runs) -> None:
        """Take in an open file's runs of rows."""
        self.has_file_column |= file.has_file_column
        self._add(source, runs, file.tiers, file.with_tier)

    def add_tiers(self, tiers: Tiers, asked: tuple[str, ...], also: Collection[str]) -> None:
        """Take in one recording's segments, of the tiers that are asked for."""
        chosen = chosen_tiers(tiers, asked, also)
        names = tuple(chosen_tiers(tiers, asked)) if also else tuple(chosen)
        rows = [Row(name, segment) for name in chosen for segment in chosen[name]]
        rows.sort(key=lambda row: row.segment.start)
        name = f"labels-{len(self.recordings) + 1}" if self.recordings else "labels"
        self._add(Input(name, name), [(Recording(), rows)], names, len(names) > 1)

    def _add(self, source: Input, runs: Runs, tiers: tuple[str, ...], with_tier: bool) -> None:
        for tier in tiers:
            self.labels.setdefault(tier, set())
        found: dict[Recording, Stored] = {}
        seen: dict[str, None] = {}
        for recording, rows in runs:
            stored = found.get(recording)
            if stored is None:
                stored = found[recording] = Stored(recording, *source, tiers, with_tier)
                stored.pages = self._write(stored, rows, seen)
                self.recordings.append(stored)
            else:
                stored.later_runs = stored.later_runs or []
                stored.later_runs.append(self._write(stored, rows, seen))
                stored.is_sorted = False
        for stored in found.values():
            stored.start_clock_at_first_row()
            if not tiers and "" not in seen:
                stored.tiers = tuple(seen)

    def _write(
        self, stored: Stored, rows: Iterable[Row], tiers: dict[str, None]
    ) -> tuple[int, int]:
        """Return where the rows start and stop, having noted their order, end, labels and tiers."""
        start, remaining = self._file.seek(0, os.SEEK_END), iter(rows)
        previous: dict[str, tuple[float, float, str]] = {}
        while page := [(tier, *segment) for tier, segment in islice(remaining, PAGE_ROWS)]:
            for tier, begin, end, label, _ in page:
                key = begin, end, label
                if key < previous.get(tier, key):
                    stored.is_sorted = False
                previous[tier] = key
                self.labels[tier].add(label)
            stored.seconds = max(stored.seconds, *(row[2] for row in page))
            stored.earliest = min(stored.earliest, *(row[1] for row in page))
            with blame("a temporary file"):
                pickle.dump(page, self._file)
        tiers.update(dict.fromkeys(previous))
        return start, self._file.tell()

    def _read(self, stored: Stored) -> Iterator[Row]:
        for offset, stop in [stored.pages, *(stored.later_runs or ())]:
            while offset < stop:
                with blame("a temporary file"):
                    self._file.seek(offset)
                    page = pickle.load(self._file)
                    offset = self._file.tell()
                for tier, start, end, label, confidence in page:
                    if stored.shift:
                        start, end = round(start + stored.shift, 6), round(end + stored.shift, 6)
                    yield Row(tier, Segment(start, end, label, confidence))

    def rows(self, stored: Stored) -> Iterable[Row]:
        """Return a recording's rows, sorted within each tier."""
        rows = self._read(stored)
        return rows if stored.is_sorted else sorted(rows, key=lambda row: row.segment[:3])

    def name_recordings(self) -> None:
        """Call each recording what its rows call it, or else after its label file."""
        named = [stored for stored in self.recordings if stored.recording.path]
        for stored, name in zip(named, name_all([s.recording for s in named]), strict=True):
            stored.name = name
        taken = set()
        for stored in self.recordings if named else ():
            if stored.name in taken:
                raise SmsegError(f"{stored.source}: labels {stored.name}, as an earlier input does")
            taken.add(stored.name)

    @property
    def has_several_tiers(self) -> bool:
        """Return whether rows must keep their tiers apart when recordings are put together.

        Files of one tier each are taken for the same tier, whatever their makers called it.
        """
        declared = {tier for stored in self.recordings for tier in stored.tiers}
        is_mixed = len(declared & BUILT_IN_TIERS.keys()) > 1
        return is_mixed or any(stored.with_tier for stored in self.recordings)

    def tier_names(self) -> tuple[str, ...]:
        """Return all tiers, under the names that `with_named_tiers` gives their rows."""
        unnamed = {tier_of(label) for label in self.labels.get("", ())}
        names = [*(name for name in BUILT_IN_TIERS if name in unnamed), *filter(None, self.labels)]
        return tuple(dict.fromkeys(names))


def with_named_tiers(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield the rows, with those of an unnamed tier put in the tier that their labels show."""
    return (row if row.tier else Row(tier_of(row.segment.label), row.segment) for row in rows)


@contextmanager
def new_spool() -> Iterator[Spool]:
    """Give an empty spool."""
    with SpooledTemporaryFile(IN_MEMORY_BYTES, prefix="smseg-") as file:
        yield Spool(file)


def label_files(inputs: Sequence[Labels], skip: str | None = None) -> list[Input]:
    """Return the files that the inputs name, leaving out those in the output folder `skip`.

    A folder that has one recording's labels twice is refused.
    """
    paths = [path for path in inputs if isinstance(path, str)]
    files, named = find_inputs(paths, is_labels, skip=skip), set(paths)
    by_stem: defaultdict[str, list[str]] = defaultdict(list)
    for path, _ in files:
        if path not in named:
            check_alone(path, by_stem[stem(path)])
            by_stem[stem(path)].append(path)
    return files


def fill(
    spool: Spool,
    files: Sequence[Input],
    inputs: Sequence[Labels],
    options: LabelOptions,
    also: Collection[str],
    warn: Warn = None,
) -> None:
    """Read the `label_files` of the inputs, and then the inputs that are segments."""
    options = read_together([source.path for source in files], options)
    for source in files:
        with open_labels(source.path, options, also, warn) as file:
            spool.add_file(source, file, file)
    for tiers in inputs:
        if not isinstance(tiers, str):
            spool.add_tiers(tiers, options.tiers, also)
