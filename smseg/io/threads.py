"""Making a stream's items in a thread, while the caller works on earlier ones."""

import queue
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from smseg.stream import Block, Blocks, branch

# Between threads: an item in a list, an empty list at the end, or what went wrong.
type Handover[Item] = queue.Queue[list[Item] | BaseException]
ITEMS_AHEAD = 2


class Threads:
    """Runs the stages of one stream in threads of their own, at most `cores` of them at a time.

    Whichever stage is the heaviest, the others then share the cores that it leaves.
    """

    def __init__(self, cores: int) -> None:
        self.cores = cores
        self._spare = threading.Semaphore(cores - 1)  # the calling thread has a core already

    @contextmanager
    def _lending(self, will_wait: bool) -> Iterator[None]:
        if not will_wait:
            yield
            return
        self._spare.release()
        try:
            yield
        finally:
            self._spare.acquire()

    def _fill[Item](
        self, items: Iterable[Item], ready: Handover[Item], abandoned: threading.Event
    ) -> None:
        with self._spare:
            last: list[Item] | BaseException = []
            try:
                for item in items:
                    with self._lending(ready.full()):
                        ready.put([item])
                    if abandoned.is_set():
                        return
            except BaseException as error:
                last = error
        ready.put(last)

    def _ahead[Item](self, items: Iterable[Item]) -> Iterator[Item]:
        ready: Handover[Item] = queue.Queue(ITEMS_AHEAD)
        abandoned = threading.Event()
        threading.Thread(target=self._fill, args=(items, ready, abandoned), daemon=True).start()
        try:
            while True:
                with self._lending(ready.empty()):
                    entry = ready.get()
                if isinstance(entry, BaseException):
                    raise entry
                if not entry:
                    return
                yield entry[0]
        finally:
            abandoned.set()
            self._spare.release()  # so that the thread can run to its end
            while not ready.empty():
                ready.get()

    def ahead[Item](self, items: Iterable[Item]) -> Iterator[Item]:
        """Return the items, now made in a thread that runs a little ahead of their reader."""
        return self._ahead(items) if self.cores > 1 else iter(items)

    def all_ahead(self, streams: list[Blocks]) -> list[Blocks]:
        """Return branches of a stream, now made together in such a thread."""

        def only(index: int, groups: Iterator[tuple[Block, ...]]) -> Blocks:
            return (group[index] for group in groups)

        if self.cores == 1:
            return streams
        copies = branch(self._ahead(zip(*streams, strict=True)), len(streams))
        return [only(index, copy) for index, copy in enumerate(copies)]
