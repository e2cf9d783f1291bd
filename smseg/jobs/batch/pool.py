"""Jobs over local processes.

The standard pools hang or give up when a worker dies. pebble's survives that, but it is slower to
start, to stop and to hand out each job, which shows on short files.
"""

import gc
import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import cast

from smseg.io.cleanup import die_of
from smseg.jobs.batch.task import Job
from smseg.jobs.batch.worker import Outcome, Worker, crashed

# Were they collected as garbage with a dropped batch, links would be closed before it could end.
_open_links: set[Connection] = set()


def _close(link: Connection) -> None:
    _open_links.discard(link)
    link.close()


def _serve(
    worker: Worker, jobs: Sequence[Job], link: Connection, inherited: list[Connection], cores: int
) -> None:
    """Answer each index that comes over `link` with that job's outcome."""
    for parents_end in inherited:  # or this process would never see its parent go
        parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops us
    signal.signal(signal.SIGTERM, die_of)
    with suppress(EOFError, ConnectionError):
        while True:
            link.send(worker(jobs[link.recv()], cores))


def run_locally(worker: Worker, jobs: Sequence[Job], cores: int) -> Iterator[tuple[int, Outcome]]:
    """Yield each job's index and outcome, as they finish."""
    if multiprocessing.current_process().daemon:  # a worker of the caller's pool may start none
        yield from enumerate(worker(job, cores) for job in jobs)
        return
    context = multiprocessing.get_context("fork")
    size, waiting = min(cores, len(jobs)), list(reversed(range(len(jobs))))
    processes: dict[Connection, BaseProcess] = {}
    busy: dict[Connection, int] = {}

    def start() -> Connection:
        ours, theirs = context.Pipe()
        _open_links.add(ours)
        arguments = worker, jobs, theirs, [ours, *processes], cores // size
        processes[ours] = context.Process(target=_serve, args=arguments, daemon=True)
        # A worker that freed our garbage could wait for ever, on the threads of a video codec.
        gc.freeze()
        try:
            processes[ours].start()
        finally:
            gc.unfreeze()
        theirs.close()
        return ours

    def assign(link: Connection) -> None:
        busy[link] = waiting.pop()
        with suppress(ConnectionError):  # noticed when its answer is due
            link.send(busy[link])

    try:
        for _ in range(size):
            assign(start())
        while busy:
            for link in cast(list[Connection], wait(busy)):
                index = busy.pop(link)
                try:
                    outcome = link.recv()
                except EOFError, ConnectionError:
                    outcome = crashed(jobs[index])
                    processes.pop(link).join()
                    _close(link)
                if waiting:
                    assign(link if link in processes else start())
                yield index, outcome
    finally:
        for link, process in processes.items():
            if link in busy:
                process.terminate()
            _close(link)
        for process in processes.values():
            process.join()
