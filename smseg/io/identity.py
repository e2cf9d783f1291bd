"""Knowing an input again, after it has changed, been copied or moved."""

import hashlib
import os
import stat
from collections.abc import Sequence
from typing import NamedTuple

import xxhash

from smseg.errors import blame


class Identity(NamedTuple):
    """Where an input is, and what it holds. A pipe has neither, and so is like no other input."""

    path: str = ""  # absolute
    relative: str = ""  # from the output folder, for when the two move together
    size: int = 0
    modified: int = 0  # nanoseconds
    digest: str = ""

    def is_in_place(self) -> bool:
        """Return whether its file is still there, with the same content."""
        try:
            status = os.stat(self.path)
            is_untouched = status.st_mtime_ns == self.modified
            return status.st_size == self.size and (
                is_untouched or digest_file(self.path) == self.digest
            )
        except OSError:
            return False


def digest_file(path: str) -> str:
    """Return a hash of all of a file's bytes."""
    with open(path, "rb", buffering=0) as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def digest_text(text: str) -> str:
    """Return a hash of any text, fit to be a file's name."""
    return xxhash.xxh3_128_hexdigest(text.encode("utf-8", "surrogatepass"))


def locate(path: str, folder: str) -> Identity:
    """Return the place alone of `path`, as seen from `folder`, which is a real path."""
    parent, name = os.path.split(path)
    absolute = os.path.join(os.path.realpath(parent), name)
    return Identity(absolute, os.path.relpath(absolute, folder))


def identify(path: str, folder: str, known: Sequence[Identity] = ()) -> Identity:
    """Return the identity of `path`. It is read unless `known` has its place, size and time."""
    with blame(path):
        if path == "-" or path.startswith(("/dev/std", "/dev/fd/")):
            return Identity()
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return Identity()
        found = locate(path, folder)._replace(size=status.st_size, modified=status.st_mtime_ns)
        for old in known:
            is_in_place = old.path == found.path or old.relative == found.relative
            if is_in_place and (old.size, old.modified) == (found.size, found.modified):
                return found._replace(digest=old.digest)
        return found._replace(digest=digest_file(path))


def are_among(old: Sequence[Identity], new: Sequence[Identity]) -> bool:
    """Return whether each `old` input is one of the `new`: in its place, or with its content."""

    def marks(identity: Identity) -> set[str]:
        return {identity.path, identity.relative, identity.digest} - {""}

    known = {mark for identity in new for mark in marks(identity)}
    return all(marks(identity) & known for identity in old)
