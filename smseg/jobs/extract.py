"""Making features of recordings, with their labels."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import BinaryIO

from smseg.audio.options import ReadOptions
from smseg.errors import SmsegError, blame
from smseg.features.extractor import Extractor, Steps
from smseg.features.files import Recording, read_features, write_features
from smseg.jobs.batch.task import Job, Task, Work
from smseg.jobs.recordings import recording_in
from smseg.labels.options import LabelOptions
from smseg.labels.reading import LabelSet
from smseg.labels.segments import ALL_TIERS, Segment, Tiers, check_fit
from smseg.labels.spans import ended


def with_labels(recording: Recording, labels: Tiers | str | None, end: float | None) -> Recording:
    """Return the recording with `labels`, which may be one class for all of it.

    Labels that outlast the audio are refused, unless reading stopped at `end`.
    """
    if labels is None:
        return recording
    if isinstance(labels, str):
        return recording._replace(tiers={"": [Segment(recording.start, math.inf, labels)]})

    def checked(tiers: Tiers) -> Iterator[Steps]:
        for block in recording.blocks:
            if block.last:
                with blame(recording.path):
                    check_fit(list(chain(*tiers.values())), block.seconds, end)
            yield block

    return recording._replace(blocks=checked(labels), tiers=ended(labels, math.inf))


def for_training(options: LabelOptions) -> LabelOptions:
    """Return options that read every tier that training might want."""
    return replace(options, useful_tiers=(ALL_TIERS,))


def labelled_jobs(jobs: Sequence[Job], labels: LabelSet, is_plural: bool) -> list[Job]:
    """Return the jobs, each with its tiers or with the reason why it has none."""
    if not is_plural:
        return [job._replace(labels=labels.tiers_of(job.path)) for job in jobs]
    found = labels.tiers_of_each([job.path for job in jobs])
    return [job._replace(labels=tiers) for job, tiers in zip(jobs, found, strict=True)]


@dataclass
class Extract(Task):
    """Writes a feature file."""

    extractor: Extractor
    reading: ReadOptions
    suffix = ".npz"
    is_binary = True

    def recipe(self) -> str:
        """Return a text that changes whenever the same input would give another output."""
        return repr((self.extractor.signature, self.reading))

    def __call__(self, job: Job, work: Work) -> None:
        """Write the features of one recording."""
        assert not isinstance(job.labels, SmsegError)  # the batch fails such a job itself
        with recording_in(job.path, self.extractor, self.reading, work.warn, work.cores) as found:
            write_features(work.file, [with_labels(found, job.labels, self.reading.end)])

    def merge(self, paths: Iterable[str], file: BinaryIO) -> None:
        """Join the jobs' feature files into one."""
        write_features(file, chain.from_iterable(map(read_features, paths)))
