"""The part of a batch that runs in a dask worker."""

import os
import pickle
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import smseg
from smseg.errors import SmsegError
from smseg.jobs.batch.worker import Outcome, Worker


class _WorkingDirectory:
    """Lets a dask worker's threads work where their run began, so that paths stay as typed.

    A process has only one such directory, so jobs of a run that began elsewhere wait their turn.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._users, self._path, self._original = 0, "", ""

    @contextmanager
    def at(self, path: str) -> Iterator[None]:
        """Be in `path` within the block."""
        with self._changed:
            self._changed.wait_for(lambda: not self._users or self._path == path)
            if not self._users:
                if not os.path.isdir(path):
                    raise SmsegError(f"{path}: a worker doesn't have it; share the file system")
                self._original = os.getcwd()
                os.chdir(path)
            self._users, self._path = self._users + 1, path
        try:
            yield
        finally:
            with self._changed:
                self._users -= 1
                if not self._users:
                    self._changed.notify_all()
                    os.chdir(self._original)


_working_directory = _WorkingDirectory()


class RemoteWorker:
    """Does pickled jobs in the directory `home`, for this version of smseg only."""

    def __init__(self, worker: Worker, home: str) -> None:
        self._worker, self._home, self._version = worker, home, smseg.__version__

    def __call__(self, job: bytes) -> Outcome:
        """Do a pickled job, and return its outcome."""
        if self._version != smseg.__version__:
            raise SmsegError(f"a worker has smseg {smseg.__version__}")
        with _working_directory.at(self._home):
            return self._worker(pickle.loads(job))
