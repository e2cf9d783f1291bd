"""Folders of outputs, as -d names them. `claim` has the rule on what may be replaced there."""

import os
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import BinaryIO

from smseg.errors import SmsegError, blame
from smseg.io import stamps
from smseg.io.claim import Claim, removal_note
from smseg.io.identity import Identity, digest_file, identify, locate
from smseg.io.paths import suffix, walk
from smseg.io.records import Record, read_record, read_records, record_path


def _marks(record: Record, moved: bool) -> list[Hashable]:
    """Return values that records of one input share; with `moved`, also if it was renamed.

    Equal content alone is not enough, as two nights of dead air may have it.
    """
    if not record.sources or not all(source.path for source in record.sources):
        return []
    paths, relatives, _, times, digests = zip(*record.sources, strict=True)
    marks: list[Hashable] = [paths, relatives]
    if all(digests):
        marks.append((digests, os.path.dirname(record.name), *map(os.path.basename, paths)))
        if moved:
            marks.append((digests, times))
    return [(record.kind, record.selection, mark) for mark in marks]


class OutputFolder:
    """A folder in which smseg replaces only its own unedited files, or with `force` any."""

    def __init__(self, path: str, force: bool = False) -> None:
        self.path, self.force = path, force
        self.real_path = os.path.realpath(path)
        self.inputs: Collection[str] = ()  # real paths of files within it that are being read
        # Whether each name and kind that this run has tried was made.
        self.made: dict[tuple[str, str], bool] = {}
        self._identities: dict[str, Identity] = {}
        self._removed: list[str] = []
        self._set_aside_before = stamps.count_set_aside(path)

    def claim(self, name: str, kind: str) -> Claim:
        """Return the claim on the files of the input `name` that have the suffix `kind`."""
        return Claim(self.path, name, kind, self.force, self.inputs)

    @contextmanager
    def replacing(
        self, name: str, sources: Sequence[str] = (), recording: str = "", selection: str = ""
    ) -> Iterator[BinaryIO]:
        """Yield a file that becomes `name`. Raise SmsegError if one that is there must be kept.

        It is made from the files `sources`, and from their rows about `recording` if one is named.
        `selection` is that recording's, from `selection_text`.
        """
        for path in sources:
            if path not in self._identities:
                self._identities[path] = identify(path, self.real_path)
        identities = [self._identities[path] for path in sources]
        if recording:  # which tells one pipe from another
            identities = [identity for identity in identities if identity.path]
            identities.append(locate(recording, self.real_path))
        key = os.path.splitext(name)
        self.made[key] = False
        with self.claim(*key) as claim:
            claim.assign(identities, selection)
            with claim.create(name) as file:
                yield file
            claim.finish()
        if claim.kept:
            raise SmsegError(claim.kept[0])
        self.made[key] = True

    def records(self, kind: str) -> list[Record]:
        """Return the records of this kind by name, that of the files from all inputs first."""
        with blame(self.path):
            found = [record for record in read_records(self.path) if record.kind == kind]
        return sorted(found, key=lambda record: record.name)

    def forget_deleted_parts(self, kind: str) -> None:
        """Drop the parts that are all that is left of an input, after `rm DIR/*`."""
        with blame(self.path):
            whole = read_record(record_path(self.path, "", kind))
            if whole and not self._has_files(whole):
                for record in reversed(self.records(kind)):
                    if not self._has_files(record):
                        with suppress(FileNotFoundError):
                            os.unlink(record_path(self.path, record.name, kind))

    def remove_twins(self) -> list[str]:
        """Remove what this run's inputs gave under other names, such as x.tsv for x.wav.tsv.

        Return a message for each such file that was edited, and so is kept.
        """
        successors: dict[Hashable, Record] = {}
        earlier, kept = [], []
        with blame(self.path):
            for record in read_records(self.path):
                is_made = self.made.get((record.name, record.kind))
                if is_made:
                    successors.update(dict.fromkeys(_marks(record, moved=True), record))
                    kept += self._remove_stamped_twin(record)
                elif is_made is None:
                    earlier.append(record)
            for record in earlier:
                is_gone = not any(os.path.lexists(source.path) for source in record.sources)
                marks = (mark for mark in _marks(record, moved=is_gone) if mark in successors)
                if mark := next(marks, None):
                    with self.claim(record.name, record.kind) as claim:
                        claim.withdraw(successors[mark])
                    kept += claim.kept
                    self._removed += claim.removed
        return sorted(kept)

    def notes(self) -> list[str]:
        """Return messages, which are no failures, on what has been moved since it was opened."""
        notes = removal_note(sorted(self._removed), "the same input now gives another name")
        if count := stamps.count_set_aside(self.path) - self._set_aside_before:
            notes.append(
                f"{self.path}: moved {count} of smseg 0.1's outputs to "
                f"{os.path.join(self.path, stamps.SET_ASIDE)}; look there for any that you edited"
            )
        return notes

    def renamed(self, records: Sequence[Record], names: Collection[str]) -> list[str]:
        """Return a message for each missing output of these inputs that is here by another name."""
        missing = {
            version.digest: os.path.join(self.path, name)
            for record in records
            if record.name in names
            for name, versions in record.files.items()
            if not os.path.lexists(os.path.join(self.path, name))
            for version in versions
        }
        if not missing:
            return []
        known = {name for record in records for name in record.files}
        suffixes, messages = set(map(suffix, missing.values())), []
        for name in walk(self.path):
            if name not in known and suffix(name) in suffixes:
                path = os.path.join(self.path, name)
                with suppress(OSError):  # a stranger's file needn't be readable
                    if twin := missing.get(digest_file(path)):
                        messages.append(
                            f"{path}: is the earlier {twin}, which this run makes again; "
                            "move it out of the folder, or its recording counts twice"
                        )
        return messages

    def deeper_name(self, path: str, name: str, records: Mapping[str, Record]) -> str:
        """Return the input's name from a run over a wider folder, such as 2027/x for x, or `name`.

        `records` are by the path of their input, both in full and from this folder.
        """
        place = locate(path, self.real_path)
        record = records.get(place.path) or records.get(place.relative)
        if record and record.name.endswith(os.sep + name):
            return record.name if record.part or self._has_files(record) else name
        return name

    def _has_files(self, record: Record) -> bool:
        return any(os.path.lexists(os.path.join(self.path, name)) for name in record.files)

    def _remove_stamped_twin(self, record: Record) -> list[str]:
        """Without a record, a twin is known by its name: the input's with or without its suffix."""
        if len(record.sources) != 1:
            return []
        extension = os.path.splitext(record.sources[0].path)[1]
        if record.name.endswith(extension):
            other = record.name.removesuffix(extension)
        else:
            other = record.name + extension
        name = other + record.kind
        path = os.path.join(self.path, name)
        if not os.path.isfile(path) or not stamps.is_stamped(self.path, name):
            return []
        key = other, record.kind
        if key in self.made or read_record(record_path(self.path, *key)):
            return []
        if self.force or stamps.is_unedited(self.path, name):
            stamps.set_aside(self.path, name)
            return []
        return [
            f"{path}: kept, as it has been edited, though its input's outputs are now named "
            f"{record.name}; move it, or use --force"
        ]
