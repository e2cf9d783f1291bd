"""An input's bytes, alike from a file, a pipe or a Python file object."""

import io
import os
import select
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from smseg.errors import Fault
from smseg.io.cleanup import temporary

# A pipe that can't bring this many bytes in this many seconds is live.
READ_AHEAD, PATIENCE = 1 << 17, 0.2
LARGEST_READ, LONGEST_HISTORY = 1 << 20, 16 << 20

PathOrFile = str | IO[bytes]


def name_of(file: PathOrFile) -> str:
    """Return what messages call a path or an open file."""
    name = file if isinstance(file, str) else getattr(file, "name", None)
    return name if isinstance(name, str) else "the open file"


def _open_path(path: str) -> IO[bytes]:
    if path == "-":
        return io.FileIO(0, closefd=False)
    if os.path.isdir(path):
        raise Fault("is a folder, with nothing in it that this command can read")
    return io.FileIO(path)


def _check_open_file(file: IO[bytes]) -> None:
    if getattr(file, "closed", False):
        raise Fault("is closed")
    if isinstance(file, io.TextIOBase) or (isinstance(file, io.IOBase) and not file.readable()):
        raise Fault('must be opened for reading bytes, with the mode "rb"')


def _can_seek(file: IO[bytes]) -> bool:
    if isinstance(file, io.FileIO):  # devices claim to seek too
        return stat.S_ISREG(os.fstat(file.fileno()).st_mode)
    return hasattr(file, "seekable") and file.seekable()


class Source(io.RawIOBase):
    """A path, "-" for standard input, or an open binary file, which is left open.

    Offsets count from where the file stood. Live input is handed on as it comes, so `read` may
    return fewer bytes than asked for. `is_file` says that it can seek; `size` is 0 if it can't.
    """

    def __init__(self, file: PathOrFile) -> None:
        self.name = name_of(file)
        self._owns_file = False
        if isinstance(file, str):
            self._file, self._owns_file = _open_path(file), True
        else:
            _check_open_file(file)
            self._file = file
        if isinstance(self._file, io.IOBase) and self._file.isatty():
            raise Fault("is a terminal; name a file, or pipe one in")
        self._read_once = getattr(self._file, "read1", self._file.read)
        self._held = bytearray()  # read ahead, and not yet handed on
        self._position = self._origin = self.size = 0
        self._has_paused = False
        self._amendments: dict[int, bytes] = {}
        # If set to a bytearray, it is kept ending with the latest unbroken run of bytes read.
        self.history: bytearray | None = None
        self._history_end = 0
        self.is_file = _can_seek(self._file)
        if self.is_file:
            self._origin = self._file.tell()
            self._file.seek(0, os.SEEK_END)
            self.size = self._file.tell() - self._origin
            self._file.seek(self._origin)
            if self._origin and self.size <= 0:
                raise Fault("has been read or written to its end; seek to its start first")

    def close(self) -> None:
        """Close the file, unless it came open."""
        if self._owns_file:
            self._file.close()
        super().close()

    def fileno(self) -> int:
        """Return the file's descriptor, if it has one."""
        return self._file.fileno()

    def readable(self) -> bool:
        """Return true."""
        return True

    def seekable(self) -> bool:
        """Return `is_file`."""
        return self.is_file

    def tell(self) -> int:
        """Return the offset of the next byte, in a pipe too."""
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Move within a file, and return the new offset."""
        position = offset + (0, self._position, self.size)[whence]
        # A damaged header may point further than the system can seek.
        self._file.seek(self._origin + min(position, self.size))
        self._held.clear()
        self._position = position
        return position

    def amend(self, offset: int, data: bytes) -> None:
        """Have `read` give `data` in place of the bytes at `offset`. The file is not changed."""
        self._amendments[offset] = data

    def read(self, size: int = -1) -> bytes:
        """Return up to `size` bytes, or all that are left; none only at the end of input."""
        if size < 0:
            return self.readall()
        if self._held:
            data = bytes(self._held[:size])
            del self._held[:size]
        else:
            self._has_paused = False
            data = self._read_once(size)
        start = self._position
        self._position += len(data)
        for offset, patch in self._amendments.items():
            first, stop = max(offset, start), min(offset + len(patch), self._position)
            if first < stop:
                patched = patch[first - offset : stop - offset]
                data = data[: first - start] + patched + data[stop - start :]
        if self.history is not None:
            if start != self._history_end:
                self.history.clear()
            self.history += data
            del self.history[:-LONGEST_HISTORY]
            self._history_end = self._position
        return data

    def readinto(self, buffer: bytearray | memoryview) -> int:  # type: ignore[override]
        """Read into `buffer`, and return the number of bytes."""
        is_plain = not (self._held or self._amendments) and self.history is None
        if is_plain and isinstance(self._file, io.FileIO):  # spares a video's bytes a copy
            size = self._file.readinto(buffer)
            self._position += size
            self._has_paused = False
            return size
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def read_fully(self, size: int) -> bytes:
        """Return `size` bytes, or fewer at the end of input."""
        parts = []
        while size and (part := self.read(min(size, LARGEST_READ))):
            parts.append(part)
            size -= len(part)
        return b"".join(parts)

    def unread(self, data: bytes) -> None:
        """Put back bytes that were just read."""
        self._held[:0] = data
        self._position -= len(data)

    def rewind(self) -> bool:
        """Go back to the start, and return true, if this is a file or all of it is in `history`."""
        if self.is_file:
            self.seek(0)
        elif self.history is not None and len(self.history) == self._position:
            self.unread(bytes(self.history))
        return self._position == 0

    def peek(self, size: int, skip: int = 0) -> bytes:
        """Return the `size` bytes after the next `skip`, or fewer at the end, without using any.

        A pipe has to keep the skipped bytes in memory.
        """
        if self.is_file and skip > len(self._held) + READ_AHEAD:
            position = self._position
            self.seek(min(position + skip, self.size))
            data = self.peek(size)
            self.seek(position)
            return data
        while (missing := skip + size - len(self._held)) > 0 and self._read_ahead(missing):
            pass
        return bytes(self._held[skip : skip + size])

    def _read_ahead(self, size: int) -> bool:
        self._has_paused = False
        data = self._read_once(min(size, LARGEST_READ))
        self._held += data
        return bool(data)

    @property
    def holds_more(self) -> bool:
        """Whether the next `read` is sure not to wait."""
        return bool(self._held)

    def pauses(self) -> bool:
        """Read ahead, and return true if a decoder might have to wait for live input."""
        deadline = time.monotonic() + PATIENCE
        while not (self.is_file or self._has_paused or len(self._held) >= READ_AHEAD):
            if not self._is_ready_within(deadline - time.monotonic()):
                self._has_paused = True
            elif not self._read_ahead(READ_AHEAD):
                break
        return self._has_paused

    def _is_ready_within(self, seconds: float) -> bool:
        if seconds <= 0:
            return False
        try:
            poll = select.poll()
            poll.register(self._file.fileno(), select.POLLIN)
        except AttributeError, OSError:  # a Python object: only reading it will tell
            return True
        return bool(poll.poll(1000 * seconds))

    @property
    def is_own_file(self) -> bool:
        """Whether it is a file on disk that was opened here, by its name."""
        return self.is_file and self._owns_file and self.name != "-"

    @contextmanager
    def on_disk(self) -> Iterator[Source]:
        """Give a Source whose `name` can be opened again: this one, or a temporary copy."""
        if self.is_own_file:
            yield self
            return
        import tempfile

        with tempfile.NamedTemporaryFile(prefix="smseg-") as copy, temporary(copy.name):
            shutil.copyfileobj(self, copy, LARGEST_READ)
            copy.flush()
            with Source(copy.name) as source:
                yield source
