"""A batch with -d: each input's own files, and then those that are made from all inputs."""

import os
from collections.abc import Callable, Sequence

from smseg.errors import Fault, blame
from smseg.io.folder import OutputFolder
from smseg.io.identity import locate
from smseg.io.output import write_text
from smseg.io.progress import progress
from smseg.io.records import Record
from smseg.jobs.batch.options import BatchOptions
from smseg.jobs.batch.pool import run_locally
from smseg.jobs.batch.task import Job, Part, Task
from smseg.jobs.batch.worker import FolderWorker


def run_into_folder(
    task: Task,
    jobs: Sequence[Job],
    directory: str,
    options: BatchOptions,
    report: Callable[[str], None],
) -> tuple[int, list[Part]]:
    """Return the number of failures, and the parts of the jobs in their order."""
    with blame(directory):
        if os.path.lexists(directory) and not os.path.isdir(directory):
            raise Fault("isn't a folder")
        os.makedirs(directory, exist_ok=True)
    folder = OutputFolder(directory, options.force)
    if task.has_parts:
        folder.forget_deleted_parts(task.suffix)
        jobs = _without_own_outputs(jobs, folder, task.suffix, options.inputs)
    jobs = _meet_earlier_runs(jobs, folder, task.suffix, options.update, report)
    worker = FolderWorker(task, folder, options.update)
    if options.cluster:
        from smseg.jobs.batch.cluster import run_on_cluster

        # Workers needn't share our working directory unless a path starts there.
        paths = [directory, *(job.path for job in jobs)]
        home = directory if all(map(os.path.isabs, paths)) else os.getcwd()
        outcomes = run_on_cluster(worker, jobs, options.cluster, home, report)
    else:
        outcomes = run_locally(worker, jobs, options.cores)
    made = {}
    for index, (messages, failed) in progress(outcomes, "file", len(jobs)):
        for message in messages:
            report(message)
        made[jobs[index].name, task.suffix] = not failed
    folder.made = made
    kept = folder.remove_twins()
    parts: list[Part] = []
    if task.has_parts and jobs:
        parts, kept_summaries = _summarize(task, jobs, folder)
        kept += kept_summaries
    for message in (*folder.notes(), *kept):
        report(message)
    return list(made.values()).count(False) + len(kept), parts


def _meet_earlier_runs(
    jobs: Sequence[Job],
    folder: OutputFolder,
    kind: str,
    update: bool,
    report: Callable[[str], None],
) -> Sequence[Job]:
    """Return the jobs, named for an update as a wider run had them. Report renamed outputs."""
    records, taken = folder.records(kind), {job.name for job in jobs}
    if update:
        by_path = {
            path: record
            for record in records
            if record.name not in taken
            for source in record.sources
            for path in (source.path, source.relative)
        }
        if by_path:
            jobs = [j._replace(name=folder.deeper_name(j.path, j.name, by_path)) for j in jobs]
    for message in folder.renamed(records, {job.name for job in jobs}):
        report(message)
    return jobs


def _without_own_outputs(
    jobs: Sequence[Job], folder: OutputFolder, kind: str, named: Sequence[str]
) -> list[Job]:
    """Return the jobs, less earlier clips found among them, and guard the rest from new clips."""
    real_paths = {job.path: os.path.realpath(job.path) for job in jobs}
    inside = {real for real in real_paths.values() if real.startswith(folder.real_path + os.sep)}
    if not inside:
        return list(jobs)
    own = {
        os.path.join(folder.real_path, name)
        for record in folder.records(kind)
        for name in record.files
    }
    own -= {real_paths.get(path) for path in named}
    folder.inputs = inside - own
    return [job for job in jobs if real_paths[job.path] not in own]


def _part(record: Record, text: str, given: str | None, folder: OutputFolder) -> Part:
    """Return a record's part. `given` is the path of this run's input of that name, if any."""
    source = record.sources[0]
    if given and folder.made[record.name, record.kind]:
        return Part(given, record.name, text)
    path = source.path or "-"
    if given and locate(given, folder.real_path).path == path:
        path = given
    return Part(path, record.name, text, source.is_in_place())


def _summarize(
    task: Task, jobs: Sequence[Job], folder: OutputFolder
) -> tuple[list[Part], list[str]]:
    """Write the files made from all parts. Return the jobs' parts, and messages on kept files."""
    paths = {job.name: job.path for job in jobs}
    made = [job.name for job in jobs if folder.made[job.name, task.suffix]]
    # The parts are read under the claim, so that the last of two runs leaves none out.
    with folder.claim("", task.suffix) as claim:
        parts = {
            record.name: _part(record, record.part, paths.get(record.name), folder)
            for record in folder.records(task.suffix)
            if record.part is not None
        }
        # With every input out of reach, as on a disk that isn't mounted, the files stay.
        if any(part.is_present for part in parts.values()):
            for name, lines in task.summarize(list(parts.values())).items():
                with claim.create(name) as file:
                    write_text(file, lines)
            claim.finish()
    return [parts[name] for name in made if name in parts], claim.kept
