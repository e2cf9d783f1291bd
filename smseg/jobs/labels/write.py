"""Writing edited labels: to one file, row by row from a live stream, or into a folder."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain

from smseg.errors import Fault, OptionError, SmsegError
from smseg.io.output import opened, protect, write_text
from smseg.io.paths import Input
from smseg.jobs.labels.options import LabelsOptions, Target
from smseg.jobs.labels.read import check_in_seconds, check_spool, edited_rows
from smseg.labels.clock import Clocks, Log
from smseg.labels.formats import FORMATS, Format, Labelling, Style
from smseg.labels.formats.base import Recording
from smseg.labels.reading import LabelFile, open_labels
from smseg.labels.segments import Row
from smseg.labels.spool import (
    Labels,
    Runs,
    Spool,
    Stored,
    fill,
    label_files,
    new_spool,
    with_named_tiers,
)


def _in_order(rows: Iterable[Row], labels: defaultdict[str, set[str]]) -> Iterator[Row]:
    """Yield a live recording's rows, noting each tier's labels."""
    starts: dict[str, float] = {}
    for row in rows:
        if row.segment.start < starts.get(row.tier, 0):
            raise Fault(
                f"goes back to {row.segment.start:.3f} s, and a live stream can't be sorted;"
                " write to a file with -o"
            )
        starts[row.tier] = row.segment.start
        labels[row.tier].add(row.segment.label)
        yield row


class _Writer:
    """Writes edited rows to a target."""

    def __init__(self, options: LabelsOptions, target: Target, warn: Callable[[str], None]) -> None:
        self._options, self._target, self._warn = options, target, warn
        self._form: Format = FORMATS[target.format_name]
        self._clocks = Clocks(options.clock, warn)
        self._wanted = self._form.needs(options.tiers)
        self.tiers_to_read = (*self._wanted, *options.edits.other_tiers)
        if options.clock.is_given and not self._form.takes_clock:
            raise OptionError(f"{target.format_name} can't hold times of day; use --shift")

    def _style(self, tiers: tuple[str, ...], with_tier: bool, with_file: bool) -> Style:
        return Style(
            with_file=with_file or self._target.with_filename,
            with_confidence=self._target.confidence,
            tiers=tiers,
            with_tier=with_tier,
        )

    def _check_count(self, count: int) -> None:
        if count > 1 and not self._form.holds_many:
            raise OptionError(f"a {self._target.format_name} file holds one recording; use -d")

    def _check_clock(self, recording: Recording, source: str) -> None:
        if not self._form.takes_clock:
            check_in_seconds(recording, source)

    def _lines(
        self,
        labelling: Labelling,
        style: Style,
        start: datetime | None,
        tiers: Collection[str] | None,
        live: bool = False,
    ) -> Iterator[str]:
        edits = self._options.edits
        rows = edited_rows(labelling.rows, labelling.path, edits, tiers, self._wanted, live)
        return self._form.lines(labelling._replace(rows=rows), style._replace(clock=start))

    def _write(self, style: Style, lines: Iterable[str], live: bool = False) -> None:
        with opened(self._target.output) as file:
            write_text(file, chain([self._form.heading(style)], self._form.merge(lines)), live)

    def can_stream(self, file: LabelFile, first: Recording) -> bool:
        """Return whether rows can go out before the file's other recordings are known."""
        is_alone = not first.path
        if not (file.is_live and self._target.is_watched):
            return False
        return is_alone or (
            file.has_file_column and self._form.holds_many and not self._form.writes_name
        )

    def stream(self, source: Input, file: LabelFile, runs: Runs) -> None:
        """Write a live file's rows as soon as each is final."""
        style = self._style(file.tiers, file.with_tier, file.has_file_column)
        labels: defaultdict[str, set[str]] = defaultdict(set, {tier: set() for tier in file.tiers})
        tiers = None if file.with_tier or self._options.tiers else file.tiers
        self._write(style, self._live_lines(source, runs, style, labels, tiers), live=True)
        self._options.edits.check_labels(labels, self._options.tiers)

    def _live_lines(
        self,
        source: Input,
        runs: Runs,
        style: Style,
        labels: defaultdict[str, set[str]],
        tiers: Collection[str] | None,
    ) -> Iterator[str]:
        seen = set()
        for recording, rows in runs:
            path = recording.path or source.path
            if recording in seen:
                raise SmsegError(
                    f"{path}: comes twice, and a live stream can't be sorted;"
                    " write to a file with -o"
                )
            seen.add(recording)
            self._check_clock(recording, source.path)
            start = self._clocks.start_of(Log(path, 0, recording.clock))
            in_order = _in_order(rows, labels)
            labelling = Labelling(path, source.name, in_order, selection=dict(recording.selection))
            yield from self._lines(labelling, style, start, tiers, live=True)

    def _starts(self, spool: Spool) -> list[datetime | None]:
        for stored in spool.recordings:
            self._check_clock(stored.recording, stored.source)
        return self._clocks.starts_of([stored.log for stored in spool.recordings])

    def _merged(self, spool: Spool, with_file: bool) -> tuple[Style, Iterator[str]]:
        """Return the style that all the spool's recordings share, and their lines."""
        first, starts = spool.recordings[0], self._starts(spool)
        tiers, with_tier = first.tiers, spool.has_several_tiers
        if with_tier and any(stored.tiers != tiers for stored in spool.recordings):
            tiers = spool.tier_names()
        style = self._style(tiers, with_tier, with_file)

        def lines() -> Iterator[str]:
            for stored, start in zip(spool.recordings, starts, strict=True):
                rows = spool.rows(stored)
                labelling = _labelling(stored, with_named_tiers(rows) if with_tier else rows)
                yield from self._lines(labelling, style, start, spool.labels)

        return style, lines()

    def into_file(self, spool: Spool, has_folder: bool) -> None:
        """Write all the spool's recordings as one file."""
        self._check_count(len(spool.recordings))
        is_plural = has_folder or spool.has_file_column or len(spool.recordings) > 1
        self._write(*self._merged(spool, with_file=is_plural))

    def folder_files(
        self, spool: Spool
    ) -> Iterator[tuple[str, list[str], Recording, Iterable[str]]]:
        """Yield each output's name, the label files and recording that it is of, and its lines."""
        if self._form.folder:
            labellings = [_labelling(stored, ()) for stored in spool.recordings]
            sources = list(dict.fromkeys(stored.source for stored in spool.recordings))
            files = self._form.folder(labellings, self._merged(spool, with_file=False)[1])
            yield from ((name, sources, Recording(), lines) for name, lines in files.items())
            return
        for stored, start in zip(spool.recordings, self._starts(spool), strict=True):
            style = self._style(stored.tiers, stored.with_tier, with_file=False)
            lines = self._lines(_labelling(stored, spool.rows(stored)), style, start, spool.labels)
            text = chain([self._form.heading(style)], self._form.merge(lines))
            yield (
                _file_name(stored) + self._form.suffix,
                [stored.source],
                stored.recording,
                text,
            )

    def into_folder(self, spool: Spool, directory: str) -> int:
        """Write a file for each recording, or the format's folder. Return how many failed."""
        from smseg.io.folder import OutputFolder
        from smseg.io.records import selection_text

        names = [_file_name(stored) + self._form.suffix for stored in spool.recordings]
        sources = [stored.source for stored in spool.recordings]
        protect(sources, [os.path.join(directory, name) for name in names])
        folder, failures = OutputFolder(directory, self._target.force), 0
        for name, own_sources, recording, lines in self.folder_files(spool):
            try:
                selection = selection_text(dict(recording.selection))
                with folder.replacing(name, own_sources, recording.path, selection) as file:
                    write_text(file, lines)
            except SmsegError as error:
                self._warn(str(error))
                failures += 1
        for message in folder.remove_twins():
            self._warn(message)
            failures += 1
        for note in folder.notes():
            self._warn(note)
        return failures


def _labelling(stored: Stored, rows: Iterable[Row]) -> Labelling:
    return Labelling(stored.path, stored.name, rows, selection=dict(stored.recording.selection))


def _file_name(stored: Stored) -> str:
    """Return a recording's name within a folder, which nothing in an id can lead out of."""
    name = stored.name.replace("/", "%2F") if stored.recording.is_id else stored.name
    return name.replace("\0", "%00")


def write_labels(
    inputs: Sequence[Labels], options: LabelsOptions, target: Target, warn: Callable[[str], None]
) -> int:
    """Write the inputs' labels after the edits, and return how many of a folder's files failed.

    Each failure goes to `warn`. A lone live input goes out row by row, where the edits allow.
    """
    writer, files = _Writer(options, target, warn), label_files(inputs, target.directory)
    if not target.directory:
        protect([file.path for file in files], [target.output])
    with new_spool() as spool:
        if len(inputs) == len(files) == 1:
            with open_labels(files[0].path, options.reading, writer.tiers_to_read, warn) as file:
                later = iter(file)
                first = next(later)
                if writer.can_stream(file, first[0]):
                    writer.stream(files[0], file, chain([first], later))
                    return 0
                spool.add_file(files[0], file, chain([first], later))
        else:
            fill(spool, files, inputs, options.reading, writer.tiers_to_read, warn)
        check_spool(spool, options)
        if target.directory:
            return writer.into_folder(spool, target.directory)
        writer.into_file(
            spool, any(isinstance(path, str) and os.path.isdir(path) for path in inputs)
        )
    return 0
