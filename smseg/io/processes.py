"""Making a stream's items in a forked process, which needn't take turns at Python's lock.

Arrays cross in shared memory, and all else in a pipe.
"""

import ctypes
import gc
import mmap
import os
import pickle
import signal
import stat
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import BinaryIO, NamedTuple, NoReturn

import numpy as np

from smseg.errors import Fault
from smseg.io.source import Source
from smseg.io.threads import Threads

SLOTS, SLOT_BYTES = 8, 4 << 20
LEAST_BYTES = 2 << 20  # of a file; for less, forking costs more than it saves
M_MXFAST, STANDARD_ERROR = 1, 2


class Pickled(NamedTuple):
    """An item, whose arrays lie between these offsets of the shared memory."""

    data: bytes
    places: list[tuple[int, int]]


# A text is a warning, and None is the end.
Message = Pickled | str | Exception | None


def can_fork_for(source: Source) -> bool:
    """Return whether a second process is both safe and worth it, for reading `source`."""
    is_safe = sys.platform == "linux" and threading.active_count() == 1 and source.is_own_file
    return is_safe and source.size >= LEAST_BYTES


def _pickled(item: object, shared: memoryview, slot: int) -> Pickled:
    places: list[tuple[int, int]] = []

    def stays_in_pickle(buffer: pickle.PickleBuffer) -> bool:
        start = places[-1][1] if places else slot * SLOT_BYTES
        stop = start + buffer.raw().nbytes
        if stop > (slot + 1) * SLOT_BYTES:
            return True
        shared[start:stop] = buffer.raw()
        places.append((start, stop))
        return False

    return Pickled(pickle.dumps(item, 5, buffer_callback=stays_in_pickle), places)


def _let_go_of_pipes(kept: set[int]) -> None:
    """A pipe or socket that the caller closes would stay open, were we to hold it too."""
    nothing = os.open(os.devnull, os.O_RDWR)
    with suppress(FileNotFoundError):  # no /proc
        for descriptor in set(map(int, os.listdir("/proc/self/fd"))) - kept:
            with suppress(OSError):  # the listing's own, now closed
                if stat.S_IFMT(os.fstat(descriptor).st_mode) in (stat.S_IFIFO, stat.S_IFSOCK):
                    os.dup2(nothing, descriptor)


class Processes(Threads):
    """Has processes in place of threads, until it is closed.

    What they run must leave no mark but its items, its exceptions and its calls of `warn`.
    """

    def __init__(self, cores: int, warn: Callable[[str], None]) -> None:
        super().__init__(cores)
        self._warn, self._opened = warn, ExitStack()
        self._descriptors = {STANDARD_ERROR}  # those that the processes need

    def warn(self, message: str) -> None:
        """Pass a warning on to the first process, in its place among the items."""
        self._warn(message)

    def close(self) -> None:
        """End the processes."""
        self._opened.close()

    def _pipe(self) -> tuple[BinaryIO, BinaryIO]:
        reading, writing = os.pipe()
        self._descriptors |= {reading, writing}
        keep = self._opened.enter_context
        return keep(os.fdopen(reading, "rb")), keep(os.fdopen(writing, "wb"))

    def _serve[Item](
        self, items: Iterable[Item], shared: memoryview, messages: BinaryIO, receipts: BinaryIO
    ) -> NoReturn:
        def send(message: Message) -> None:
            pickle.dump(message, messages)
            messages.flush()

        try:
            gc.freeze()  # the parent's garbage isn't ours to finalise
            _let_go_of_pipes(self._descriptors)
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops us
            for number in (signal.SIGTERM, signal.SIGHUP):
                if callable(signal.getsignal(number)):
                    signal.signal(number, signal.SIG_DFL)
            # A decoder frees small blocks between large ones, which glibc's fast bins slow down.
            with suppress(AttributeError):
                ctypes.CDLL(None).mallopt(M_MXFAST, 0)
            self._warn = send
            for index, item in enumerate(items):
                if index >= SLOTS and not receipts.read(1):
                    break  # the parent is gone
                send(_pickled(item, shared, index % SLOTS))
            send(None)
        except Exception as error:
            send(error)
        finally:
            os._exit(0)

    def _ahead[Item](self, items: Iterable[Item]) -> Iterator[Item]:
        shared = memoryview(mmap.mmap(-1, SLOTS * SLOT_BYTES))
        (messages_in, messages_out), (receipts_in, receipts_out) = self._pipe(), self._pipe()
        try:
            # Python also warns of libraries' idle native threads, which can_fork_for allows.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                child = os.fork()
        except OSError:  # no room for another process
            yield from items
            return
        if not child:
            messages_in.close()
            receipts_out.close()
            self._serve(items, shared, messages_out, receipts_in)
        self._opened.callback(_end, child, os.getpid())
        messages_out.close()
        while (message := _received(messages_in)) is not None:
            if isinstance(message, Exception):
                raise message
            if isinstance(message, str):
                self.warn(message)
                continue
            arrays = [np.array(shared[start:stop]) for start, stop in message.places]
            os.write(receipts_out.fileno(), b".")
            yield pickle.loads(message.data, buffers=arrays)


def _received(messages: BinaryIO) -> Message:
    try:
        message: Message = pickle.load(messages)
    except EOFError, pickle.UnpicklingError:
        raise Fault("the process that read it crashed, or was killed") from None
    return message


def _end(child: int, parent: int) -> None:
    if os.getpid() == parent:
        with suppress(ProcessLookupError, ChildProcessError):  # a program may reap on its own
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
