"""One input's files in an output folder.

The rule: a file is replaced or removed only if smseg wrote it, for that same input, and nobody has
edited it since. Anything else is kept and named, unless the folder is forced.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import BinaryIO

from smseg.errors import Fault, SmsegError, blame
from smseg.io import stamps
from smseg.io.identity import Identity, are_among, digest_file, digest_text
from smseg.io.output import drafting, open_locked, refuse_recording
from smseg.io.records import Record, Version, parse_record, record_path

EMPTY = digest_text("")


def removal_note(paths: Sequence[str], why: str) -> list[str]:
    """Return one message on all the files that were removed, or none."""
    more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return [f"{paths[0]}{more}: removed, as {why}"] if paths else []


class Claim:
    """The sole right to write one input's files, held within a `with` block.

    `kept` gathers a message for each file that had to be left as it was, and `removed` the paths
    of those that went. `inputs` are the real paths of files that are being read, which not even
    `force` replaces.
    """

    def __init__(
        self, folder: str, name: str, kind: str, force: bool = False, inputs: Collection[str] = ()
    ) -> None:
        self._folder, self._force, self._inputs = folder, force, inputs
        self._path = record_path(folder, name, kind)
        self.old, self._new = Record(name, kind), Record(name, kind)
        self.kept: list[str] = []
        self.removed: list[str] = []

    def __enter__(self) -> Claim:
        with blame(self._folder):
            existed = os.path.exists(self._path)
            if not existed:
                os.makedirs(os.path.dirname(self._path), exist_ok=True)
            self._journal = open_locked(self._path)
            data = self._journal.read()
            self._was_wiped = existed and not data
            if not data:  # so that a kill leaves no empty record, as a power cut does
                self._journal.write(b"\n")
                self._journal.flush()
        old = parse_record(data)
        self._has_history, self._has_appended = old is not None, False
        self.old = old or self.old
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError), self._journal:  # a full disk has been reported by now
            if not (self._has_history or self._has_appended):
                os.unlink(self._path)

    def assign(self, sources: Sequence[Identity], selection: str = "") -> None:
        """Say what the files are made from. Raise SmsegError if they belong to another input."""
        self._new.sources, self._new.selection = list(sources), selection
        is_same_sound = not self.old.sources or self.old.selection == selection
        if self._force or (is_same_sound and are_among(self.old.sources, sources)):
            return
        if self.old.part is None and not any(s.path for s in (*self.old.sources, *sources)):
            self.old.files = {}  # only an equal result can show that two pipes held the same
        present = [path for name in self.old.files if os.path.lexists(path := self._join(name))]
        if present or (self.old.part and not self.old.files):
            owner = self.old.sources[-1].path or "a pipe"
            if not is_same_sound:
                owner += f" ({self.old.selection or 'its default track and channels'})"
            place = present[0] if present else self._join(self.old.name)
            raise SmsegError(
                f"{place}: kept, as it was made from another input, {owner}; "
                "use another folder, or --force"
            )

    def is_up_to_date(self, recipe: str) -> bool:
        """Return whether the files, edited or not, were made from this content by this recipe."""
        return self._repeats(recipe) and all(self._is_present(name) for name in self.old.files)

    @property
    def earlier_part(self) -> str:
        """The part that an earlier run made from this same content, or ""."""
        return (self.old.part or "") if self.old.has_content_of(self._new) else ""

    def carry_over(self, names: Collection[str]) -> None:
        """Have these files of an earlier run stay, though they weren't made again."""
        self._new.files |= {name: self.old.files[name] for name in names if name in self.old.files}

    def leave_as_it_is(self) -> None:
        """End without writing any output, but note where the inputs are now."""
        if self._new.sources != self.old.sources:
            self._rewrite(replace(self.old, sources=self._new.sources))

    def check(self, name: str) -> None:
        """Raise SmsegError now if `name` is in the way, before work is spent on it."""
        with blame(self._join(name)):
            if not self._force and (reason := self._reason_to_keep(name)):
                raise Fault(f"kept, as {reason}; move it, or use --force")

    @contextmanager
    def create(self, name: str, audio: bool = False) -> Iterator[BinaryIO]:
        """Yield a file that becomes `name` in the folder, or else adds to `kept`.

        Only `audio` may replace a recording, even by force.
        """
        path = self._join(name)
        with blame(path):
            if os.path.isabs(name) or os.pardir in name.split(os.sep):
                raise Fault("would lie outside the output folder")
            if self._is_input(name):
                raise Fault("is also an input; write somewhere else")
            if not audio:
                refuse_recording(path)
            if not os.path.isdir(os.path.dirname(path)):
                os.makedirs(os.path.dirname(path), exist_ok=True)
            with drafting(path) as draft:
                yield draft.file
                draft.file.flush()
                version = Version(digest_file(draft.path), os.stat(draft.path).st_mtime_ns)
                reason = self._reason_to_keep(name)
                if reason and os.path.isfile(path) and digest_file(path) == version.digest:
                    self._note(name, version)  # it already holds just this
                elif reason and not self._force:
                    self._keep(name, reason)
                else:
                    if not reason and name not in self.old.files and self._is_present(name):
                        stamps.set_aside(self._folder, name)
                    self._note(name, version)
                    # Workers that each waited for the disk would take turns, not share the cores.
                    draft.publish(sync=False)

    def finish(self, recipe: str = "", part: str | None = None) -> None:
        """Remove the files that weren't made again, and mark the input as done."""
        self._remove(self.old.files.keys() - self._new.files.keys(), "it is no longer made")
        if self.kept and not self._has_appended:
            return
        self._new.part = part
        if not self.kept or self._repeats(recipe):
            self._new.recipe = recipe
        if self._has_history:
            self._rewrite(self._new)
        else:
            self._append(replace(self._new, files={}))

    def withdraw(self, successor: Record) -> None:
        """Remove the files and the record, as the input's outputs are now those of `successor`."""
        self._remove(
            self.old.files.keys() - successor.files.keys(),
            f"its input's outputs are now named {successor.name}",
        )
        if self.kept:
            self._rewrite(replace(self.old, files=self._new.files, recipe=None, part=None))
        elif self._has_history:
            os.unlink(self._path)

    def _join(self, name: str) -> str:
        return os.path.join(self._folder, name)

    def _repeats(self, recipe: str) -> bool:
        return self.old.recipe == recipe and self.old.has_content_of(self._new)

    def _is_input(self, name: str) -> bool:
        return bool(self._inputs) and os.path.realpath(self._join(name)) in self._inputs

    def _is_present(self, name: str) -> bool:
        """A power cut may leave a file empty, but unlike an editor it leaves its time alone."""
        try:
            status = os.stat(self._join(name))
        except OSError:
            return False
        if status.st_size:
            return True
        return not self._was_wiped and not any(
            version.digest != EMPTY and status.st_mtime_ns <= version.modified
            for version in self.old.files.get(name, ())
        )

    def _reason_to_keep(self, name: str) -> str | None:
        path = self._join(name)
        if not os.path.lexists(path):
            return None
        if not os.path.isfile(path):
            return "smseg didn't write it"
        if not self._is_present(name):
            return None
        if versions := self.old.files.get(name):
            is_ours = digest_file(path) in (version.digest for version in versions)
            return None if is_ours else "it has been edited"
        if stamps.is_unedited(self._folder, name):
            return None
        if stamps.is_stamped(self._folder, name):
            return "it has been edited"
        return "smseg didn't write it from this input"

    def _keep(self, name: str, reason: str) -> None:
        self.kept.append(f"{self._join(name)}: kept, as {reason}; move it, or use --force")
        if name in self.old.files:
            self._new.files[name] = self.old.files[name]

    def _remove(self, names: Collection[str], why: str) -> None:
        for name in sorted(names):
            path = self._join(name)
            if not os.path.isfile(path) or self._is_input(name):
                continue
            with blame(path):
                if not self._force and (reason := self._reason_to_keep(name)):
                    self._keep(name, f"{reason}, though {why}")
                else:
                    os.unlink(path)
                    self.removed.append(path)

    def _note(self, name: str, version: Version) -> None:
        self._new.files[name] = [version]
        self._append(replace(self._new, files={name: [version]}))

    def _append(self, record: Record) -> None:
        self._has_appended = True
        with blame(self._folder):
            self._journal.write(record.to_line())
            self._journal.flush()

    def _rewrite(self, record: Record) -> None:
        """This must come last, as other runs can lock the new file at once."""
        with blame(self._folder), drafting(self._path) as draft:
            draft.file.write(record.to_line())
            draft.publish(sync=False)
