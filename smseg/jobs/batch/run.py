"""Running a task over its inputs: into a folder, or one after another into a single output."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from smseg.errors import SmsegError
from smseg.io.cleanup import temporary
from smseg.io.output import opened, protect
from smseg.io.progress import progress
from smseg.jobs.batch.options import BatchOptions
from smseg.jobs.batch.task import Job, Part, Task, Work

Report = Callable[[str], None]


class BatchResult(NamedTuple):
    """How many inputs or files went wrong, and the parts of this run's inputs, in their order."""

    failures: int
    parts: list[Part]


def run_batch(
    task: Task,
    jobs: Sequence[Job],
    options: BatchOptions,
    report: Report,
    also_read: Iterable[str] = (),
) -> BatchResult:
    """Do the jobs, write where `options` say, and return what came of them.

    Each warning and failure goes to `report`.
    `also_read` are the other files in use, such as a model, which no output may replace.
    """
    read = [*(job.path for job in jobs), *also_read, options.files_from]
    if options.directory:
        from smseg.jobs.batch.into_folder import run_into_folder

        if not task.has_parts:
            protect(read, [os.path.join(options.directory, job.name + task.suffix) for job in jobs])
        return BatchResult(*run_into_folder(task, jobs, options.directory, options, report))
    if task.is_binary and not jobs:
        raise SmsegError(f"{options.files_from}: names no inputs")
    protect(read, [options.output])
    failed: list[Job] = []

    def outputs() -> Iterator[str]:
        for job, path in results(task, jobs, options.cores, report):
            if path:
                yield path
            else:
                failed.append(job)

    with opened(options.output, task.is_binary) as file:
        if options.is_plural:
            task.merge(outputs(), file)
        elif isinstance(jobs[0].labels, SmsegError):
            raise jobs[0].labels
        else:
            task(jobs[0], Work(file, report, options.cores, live=True))
        if failed and options.output not in (None, "-"):
            raise SmsegError(
                f"{options.output}: not written, as it would be incomplete; -d keeps the rest"
            )
    return BatchResult(len(failed), [])


def results(
    task: Task, jobs: Sequence[Job], cores: int, report: Report
) -> Iterator[tuple[Job, str | None]]:
    """Yield each job in order, with the path of its output, or None if it failed.

    An output is a scratch file, which lasts until the next is asked for.
    """
    import tempfile

    from smseg.jobs.batch.pool import run_locally
    from smseg.jobs.batch.worker import ScratchWorker

    with tempfile.TemporaryDirectory(prefix="smseg-") as scratch, temporary(scratch):
        worker = ScratchWorker(task, scratch)
        waiting, due = {}, 0
        for index, outcome in progress(run_locally(worker, jobs, cores), "file", len(jobs)):
            waiting[index] = outcome
            while due in waiting:
                job, (messages, failed) = jobs[due], waiting.pop(due)
                for message in messages:
                    report(message)
                yield job, None if failed else worker.path_for(job)
                if not failed:
                    os.unlink(worker.path_for(job))
                due += 1
