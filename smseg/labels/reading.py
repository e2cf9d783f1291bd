"""Label files in any format: read row by row, read whole, or looked up by recording."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, groupby, islice, tee
from operator import attrgetter, itemgetter

from smseg.errors import Fault, SmsegError, blame, display_name
from smseg.io.paths import is_beside_recording, stem, suffix, walk
from smseg.io.source import PathOrFile, Source, name_of
from smseg.io.text import is_live, read_lines
from smseg.labels.formats import FORMATS, changes
from smseg.labels.formats.base import LARGEST_TEXT, Contents, Entry, Lines, Recording, first_line
from smseg.labels.matching import NameIndex, may_be_same
from smseg.labels.options import LabelOptions
from smseg.labels.segments import ALL_TIERS, BUILT_IN_TIERS, Row, Tiers
from smseg.labels.tier_choice import choose_tiers
from smseg.labels.totals_table import is_totals

_OTHERS_SUFFIXES = (".txt", ".lab", ".ann")  # Audacity's, HTK's and TUT's tables
_LONGEST_FIRST_LINE = 8192

Warn = Callable[[str], None] | None


def _holds_totals(path: str) -> bool:
    try:
        with open(path, encoding="ascii", errors="replace") as file:
            return is_totals(file.readline(_LONGEST_FIRST_LINE))
    except OSError:
        return False  # so that it fails by name when it is read


def _is_named_as_labels(path: str) -> bool:
    forms = sorted(FORMATS.values(), key=attrgetter("is_export"))
    preferred = list(_OTHERS_SUFFIXES)
    for form in forms:
        if form.suffix.lower() == suffix(path):
            if form.is_export and _has_twin(path, preferred):
                return False
            return not (form.is_for_players and is_beside_recording(path))
        preferred.append(form.suffix)
    if suffix(path) == changes.SUFFIX:
        return not _has_twin(path, preferred)
    return suffix(path) in _OTHERS_SUFFIXES


def _has_twin(path: str, suffixes: Sequence[str]) -> bool:
    return any(os.path.exists(stem(path) + end) for end in suffixes)


def is_labels(path: str) -> bool:
    """Return whether a file in a folder is to be read as labels."""
    return _is_named_as_labels(path) and not _holds_totals(path)


def check_alone(file: str, twins: Sequence[str]) -> None:
    """Refuse a file in a folder that has `twins`: labels of the same name in other formats."""
    if twins:
        raise SmsegError(f"{file}: labels the same recording as {twins[0]}; keep one")


def _contents(lines: Lines, options: LabelOptions) -> Contents:
    lines, ahead = tee(lines)
    first = first_line(ahead)
    if first == "#!MLF!#":
        raise Fault(
            "is an HTK master label file, which smseg doesn't read; split it into a .lab file for"
            " each recording, and give --time-unit htk"
        )
    if not options.columns and is_totals(first):
        raise Fault("is a table of totals, not labels")
    if not (options.columns or options.time_unit) and changes.recognises(first):
        return changes.read(lines)
    for form in reversed(FORMATS.values()):
        lines, ahead = tee(lines)
        if form.recognises(ahead):
            break
    return form.read(lines, options)


class LabelFile:
    """An open label file, whose rows are read as they are asked for.

    `tiers` are the chosen ones: ("",) if the file names none, and () if only the rows will tell.
    `with_tier` says that there are, or may be, several. `is_live` says that rows are still being
    written, and `has_file_column` that they name audio files.
    """

    def __init__(
        self, source: Source, options: LabelOptions, also: Collection[str], warn: Warn
    ) -> None:
        self._name, self._warn = source.name, warn
        self.is_live = is_live(source)
        contents = _contents(enumerate(read_lines(source, options.encoding), 1), options)
        chosen = choose_tiers(contents, options.tiers, also, options.tiers_elsewhere)
        entries, self.tiers, self.with_tier = chosen
        first = list(islice(entries, 1)) or [(Recording(), "", None)]
        self.has_file_column = bool(first[0][0].path) and not first[0][0].is_id
        self._entries = chain(first, entries)

    def entries(self) -> Iterator[Entry]:
        """Yield segments with their recordings and tiers, in the file's order."""
        with blame(self._name):
            for entry in self._entries:
                if self._warn and isinstance(entry[2], changes.Unended):
                    self._warn(f"{entry[0].path or display_name(self._name)}: {entry[2].warning}")
                yield entry

    def __iter__(self) -> Iterator[tuple[Recording, Iterator[Row]]]:
        """Yield each run of one recording's rows, as `groupby` does. A run may be empty."""
        for recording, run in groupby(self.entries(), itemgetter(0)):
            yield recording, (Row(tier, segment) for _, tier, segment in run if segment)


@contextmanager
def open_labels(
    path: PathOrFile,
    options: LabelOptions | None = None,
    also: Collection[str] = (),
    warn: Warn = None,
) -> Iterator[LabelFile]:
    """Give a label file, "-" or an open binary file, once its first row has come.

    The rows of the tiers in `also` come with the chosen ones, if the file has them.
    `warn` is told of last labels that have no end.
    """
    with blame(name_of(path)):
        source = Source(path)
    with source:
        with blame(source.name):
            file = LabelFile(source, options or LabelOptions(), also, warn)
        yield file


def read_together(paths: Sequence[str], options: LabelOptions) -> LabelOptions:
    """Return the options for several files: a tier that one has may be empty in the others."""
    own = set(options.tiers) - {*BUILT_IN_TIERS, ALL_TIERS}
    unseen = set(own)
    for path in paths if len(paths) > 1 else ():
        if unseen and os.path.isfile(path):
            # A bad file fails by name when its turn comes.
            with suppress(SmsegError), open_labels(path, replace(options, tiers=())) as file:
                unseen -= (
                    {tier for _, tier, _ in file.entries()} if file.with_tier else {*file.tiers}
                )
    return replace(options, tiers_elsewhere=tuple(own - unseen))


def read_tiers(path: PathOrFile, options: LabelOptions | None = None) -> dict[Recording, Tiers]:
    """Return each recording's chosen tiers, with their segments in order of time."""
    if isinstance(path, str) and os.path.isfile(path) and os.path.getsize(path) > LARGEST_TEXT:
        raise SmsegError(f"{path}: is over the {LARGEST_TEXT >> 20} MB limit for label files")
    found: defaultdict[Recording, Tiers] = defaultdict(lambda: defaultdict(list))
    with open_labels(path, options) as file:
        for recording, tier, segment in file.entries():
            segments = found[recording][tier]
            if segment:
                segments.append(segment)
    named = (name for tiers in found.values() for name in tiers if name or tiers[name])
    names = dict.fromkeys(chain(file.tiers, named))
    return {
        recording: {name: sorted(tiers[name], key=itemgetter(0, 1, 2)) for name in names}
        for recording, tiers in found.items()
    }


class LabelSet:
    """The recordings in a label file, or in a folder of them, where files' names name them.

    `names` has what the set calls each recording: "" for the only one, if the file doesn't say.
    """

    def __init__(self, path: str, options: LabelOptions | None = None) -> None:
        self.path, self._options = path, options or LabelOptions()
        self._held: dict[str, tuple[Recording, Tiers]] = {}
        self._files: defaultdict[str, list[str]] = defaultdict(list)
        self._index = NameIndex()
        if os.path.isdir(path):
            self._find_files()
        else:
            self._hold_file()
        self.names = list(self._held or self._files)
        self.is_single = len(self._held) == 1

    def _find_files(self) -> None:
        with blame(self.path):
            for relative in walk(self.path):
                if is_labels(file := os.path.join(self.path, relative)):
                    self._files[stem(relative)].append(file)
            if not self._files:
                raise Fault("holds no label files")
        for name in self._files:
            self._index.add(name, Recording(name, is_id=True))
        self._options = read_together(self.files(), self._options)

    def _hold_file(self) -> None:
        for recording, tiers in self._read(self.path).items():
            name = recording.file
            self._held[name] = recording, tiers
            self._index.add(name, recording if name else Recording(os.path.basename(self.path)))

    def _read(self, path: str) -> dict[Recording, Tiers]:
        recordings = read_tiers(path, self._options)
        if any(recording.clock for recording in recordings):
            raise SmsegError(
                f"{display_name(path)}: has times of day; give the recording's start"
                " with --recorded-at"
            )
        return recordings

    def files(self) -> list[str]:
        """Return the paths of the label files."""
        return [file for files in self._files.values() for file in files] or [self.path]

    def tiers(self, name: str) -> Tiers:
        """Return the chosen tiers of one of `names`."""
        if self._held:
            return self._held[name][1]
        file, *others = self._files[name]
        check_alone(file, others)
        (recording, tiers), *more = self._read(file).items()
        with blame(file):
            if more:
                raise Fault("holds several recordings; name it by itself, not its folder")
            if not may_be_same(recording, Recording(name, is_id=True)):
                raise Fault(f"is named after one recording, but labels {recording.path}")
        return tiers

    def recordings(self) -> list[Recording]:
        """Return what to look each of `names` up as in another set."""
        unnamed = Recording(stem(os.path.basename(self.path)), is_id=True)
        held = [recording if recording.path else unnamed for recording, _ in self._held.values()]
        return held or [Recording(name, is_id=True) for name in self.names]

    def find(self, recording: Recording) -> str:
        """Return the one of `names` that shares most of the end of the recording's path."""
        fits = self._index.best(recording)
        if len(fits) > 1:
            raise Fault(f"could be {fits[0]} or {fits[1]} in {self.path}")
        if not fits:
            mend = "use a folder with an empty file" if self._held else "give it an empty file"
            raise Fault(f"has no labels in {self.path}; for one with no rows, {mend}")
        return fits[0]

    def _check_names(self, other: Recording) -> None:
        ((own, _),) = self._held.values()
        if not may_be_same(own, other):
            raise SmsegError(
                f"{display_name(self.path)}: labels {own.file}, not {other.file};"
                " to use it all the same, take the name out of its rows"
            )

    def check_same(self, other: LabelSet) -> None:
        """Refuse another single set if the two name different recordings."""
        self._check_names(other._held[other.names[0]][0])

    def _lone(self, recording: str) -> str:
        """Return the name for a lone recording, which takes a file's only labels if it may."""
        if not self.is_single:
            with blame(recording):
                return self.find(Recording(recording))
        if os.path.isfile(recording):
            self._check_names(Recording(recording))
        return self.names[0]

    def tiers_of(self, recording: str) -> Tiers:
        """Return all the chosen tiers of a lone recording."""
        return self.tiers(self._lone(recording))

    def _name_or_error(self, recording: Recording) -> str | SmsegError:
        try:
            with blame(recording.file):
                return self.find(recording)
        except SmsegError as error:
            return error

    def tiers_of_each(self, wanted: Sequence[Recording | str]) -> Iterator[Tiers | SmsegError]:
        """Yield each recording's chosen tiers, or what is wrong. No name serves two recordings."""
        recordings = [Recording(own) if isinstance(own, str) else own for own in wanted]
        names = list(map(self._name_or_error, recordings))
        claims: defaultdict[object, list[str]] = defaultdict(list)
        for recording, name in zip(recordings, names, strict=True):
            claims[name].append(recording.file)
        for recording, name in zip(recordings, names, strict=True):
            if isinstance(name, SmsegError):
                yield name
                continue
            try:
                with blame(recording.file):
                    if len(claims[name]) > 1:
                        both = " and ".join(claims[name][:2])
                        raise Fault(
                            f"{both} both fit {name} in {self.path}; name each one's labels apart"
                        )
                    yield self.tiers(name)
            except SmsegError as error:
                yield error
