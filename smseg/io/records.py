"""What an output folder remembers: a record for each input, of the files made from it.

A record is a file of JSON lines in DIR/.smseg/records. A line that names an output goes in before
the output gets its name, and a last line marks the input as finished. So whenever a run is killed,
the record knows every file of ours, and doesn't claim that they are up to date.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from smseg.io.identity import Identity, digest_text

HIDDEN = ".smseg"
RECORDS = os.path.join(HIDDEN, "records")


class Version(NamedTuple):
    """An output as smseg wrote it."""

    digest: str
    modified: int  # nanoseconds


@dataclass
class Record:
    """The outputs of one kind that were made from one input."""

    name: str  # the input's, within the folder; "" for files made from all inputs
    kind: str  # a suffix, such as .tsv
    sources: list[Identity] = field(default_factory=list)
    # By name in the folder. Between a line and its renaming, either version may be there.
    files: dict[str, list[Version]] = field(default_factory=dict)
    recipe: str | None = None  # a hash of the model and options; None unless all went well
    part: str | None = None  # its share of the files that are made from all inputs
    selection: str = ""  # which of the input's sound, such as "channel 2"; "" for the default

    @property
    def digests(self) -> list[str]:
        """The hashes of its sources. A pipe's is empty."""
        return [source.digest for source in self.sources]

    def has_content_of(self, other: Record) -> bool:
        """Return whether the two are known to be made from the same sound."""
        is_equal = (self.digests, self.selection) == (other.digests, other.selection)
        return is_equal and all(self.digests)

    def to_line(self) -> bytes:
        """Return the record as a line. The newline comes first, to end any line cut short."""
        return b"\n" + json.dumps(vars(self)).encode()


def selection_text(selection: Mapping[str, str]) -> str:
    """Return the track and channel as a record has them. A raw layout makes no other input."""
    return ", ".join(f"{name} {value}" for name, value in selection.items() if name != "raw")


def record_path(folder: str, name: str, kind: str) -> str:
    """Return where `folder` keeps the record of that name and kind."""
    return os.path.join(folder, RECORDS, digest_text(name + kind))


def parse_record(data: bytes) -> Record | None:
    """Return what the last whole line says, with the files of all lines; None without one."""
    record = None
    files: dict[str, list[Version]] = {}
    for line in filter(None, data.splitlines()):
        with suppress(ValueError, TypeError):
            entry = Record(**json.loads(line))
            for name, versions in entry.files.items():
                files.setdefault(name, []).extend(Version(*version) for version in versions)
            entry.sources = [Identity(*source) for source in entry.sources]
            if record and entry.part is None and entry.has_content_of(record):
                entry.part = record.part  # it stands until the run that was under way finishes
            entry.files, record = files, entry
    return record


def read_record(path: str) -> Record | None:
    """Return the record at `path`, if there is one."""
    with suppress(FileNotFoundError), open(path, "rb") as file:
        return parse_record(file.read())
    return None


def read_records(folder: str) -> Iterator[Record]:
    """Yield all of a folder's records, in no order."""
    with suppress(FileNotFoundError), os.scandir(os.path.join(folder, RECORDS)) as entries:
        for entry in entries:
            if not entry.name.startswith(".") and (record := read_record(entry.path)):
                yield record
