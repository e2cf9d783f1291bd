"""One job of a batch, wherever it runs: its outputs are atomic, and its failure is its own."""

import io
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from smseg import __version__
from smseg.errors import SmsegError, blame, display_name
from smseg.io.claim import removal_note
from smseg.io.folder import OutputFolder
from smseg.io.identity import digest_text, identify
from smseg.io.records import selection_text
from smseg.jobs.batch.task import Job, Task, Work


class Outcome(NamedTuple):
    """How a job went, with its warnings or why it failed."""

    messages: list[str]
    failed: bool = False


def crashed(job: Job) -> Outcome:
    """Return the outcome of a job whose process died."""
    return Outcome([f"{display_name(job.path)}: the process working on it died"], failed=True)


class Worker(ABC):
    """Does jobs, and turns whatever goes wrong into their outcomes."""

    def __call__(self, job: Job, cores: int = 1) -> Outcome:
        """Do a job, and return its outcome."""
        warnings: list[str] = []
        try:
            if isinstance(job.labels, SmsegError):
                raise job.labels
            kept = self._run(job, warnings.append, cores)
        except SmsegError as error:
            return Outcome([str(error)], failed=True)
        except Exception as error:  # a fault of ours must not cost the other inputs
            return Outcome([f"{display_name(job.path)}: unexpected {error!r}"], failed=True)
        return Outcome([*warnings, *kept], failed=bool(kept))

    @abstractmethod
    def _run(self, job: Job, warn: Callable[[str], None], cores: int) -> list[str]:
        """Do the job, and return a message for each output that a kept file was in the way of."""


class ScratchWorker(Worker):
    """Writes each job's output in the temporary folder `scratch`."""

    def __init__(self, task: Task, scratch: str) -> None:
        self._task, self._scratch = task, scratch

    def path_for(self, job: Job) -> str:
        """Return where the job's output goes."""
        return os.path.join(self._scratch, digest_text(job.name))

    def _run(self, job: Job, warn: Callable[[str], None], cores: int) -> list[str]:
        with blame(self._scratch), open(self.path_for(job), "wb") as file:
            self._task(job, Work(file, warn, cores))
        return []


class FolderWorker(Worker):
    """Writes each job's outputs in `folder`; with `update`, unless they are up to date."""

    def __init__(self, task: Task, folder: OutputFolder, update: bool) -> None:
        self._task, self._folder, self._update = task, folder, update
        self._recipe = digest_text(__version__ + task.recipe())
        self._selection = selection_text(task.reading.selection())

    def _run(self, job: Job, warn: Callable[[str], None], cores: int) -> list[str]:
        task, folder = self._task, self._folder
        recipe = digest_text(self._recipe + repr(job.labels))
        with folder.claim(job.name, task.suffix) as claim:
            claim.assign([identify(job.path, folder.real_path, claim.old.sources)], self._selection)
            create = partial(claim.create, audio=True)
            if self._update and claim.is_up_to_date(recipe):
                claim.leave_as_it_is()
            elif task.has_parts:
                part = io.BytesIO()
                task(job, Work(part, warn, cores, create=create))
                text = part.getvalue().decode("utf-8", "surrogateescape")
                lasting = task.lasting(claim.earlier_part, text)
                claim.carry_over(lasting)
                claim.finish(recipe, "".join(lasting.values()) + text)
            else:
                if self._update:  # or cron would redo the work of each kept file, time after time
                    claim.check(job.name + task.suffix)
                with claim.create(job.name + task.suffix) as file:
                    task(job, Work(file, warn, cores, create=create))
                claim.finish(recipe)
        for note in removal_note(claim.removed, f"no longer made from {display_name(job.path)}"):
            warn(note)
        return claim.kept
