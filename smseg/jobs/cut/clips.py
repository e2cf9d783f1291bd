"""Cutting recordings into a folder of clips, as a batch. Times are in seconds."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from smseg.audio.sound import WarnCallback
from smseg.errors import Fault, OptionError, blame
from smseg.io.output import write_text
from smseg.io.paths import is_audio
from smseg.io.progress import progress
from smseg.jobs.batch.options import BatchOptions
from smseg.jobs.batch.run import run_batch
from smseg.jobs.batch.task import Job, Part, Task, Work
from smseg.jobs.cut import manifests
from smseg.jobs.cut.labelling import ModelSource, labeller_for
from smseg.jobs.cut.manifests import Clip
from smseg.jobs.cut.media import kept_frames, to_frames, write_media
from smseg.jobs.cut.options import EDIT_LIST, CutOptions
from smseg.jobs.cut.recording import NOTHING_TO_KEEP, Recording, open_recording
from smseg.labels.reading import LabelSet
from smseg.labels.segments import Segment, Tiers
from smseg.labels.spans import labels_during

if TYPE_CHECKING:
    from smseg.jobs.classify import Labeller

LONGEST_NAME, LONGEST_LABEL = 150, 24  # bytes and letters, within the 255 bytes of a file's name
SHORTEST_CLIP = 0.001  # any shorter, and two might get one name


def clip_name(recording: str, span: Segment, kind: str) -> str:
    """Return a name from the start in milliseconds. No label can lead out of the folder."""
    label = re.sub(r"[^\w+-]", "_", span.label)[:LONGEST_LABEL]
    # Manifests are UTF-8, so a name must be too.
    folder, name = os.path.split(os.fsencode(recording).decode(errors="ignore"))
    name = name.encode()[:LONGEST_NAME].decode(errors="ignore")
    if os.path.join(folder, name) != recording:
        name += f"{zlib.crc32(os.fsencode(recording)):08x}"
    return os.path.join(
        folder.lstrip(os.sep), f"{name}-{round(span.start * 1000):08}-{label}.{kind}"
    )


@dataclass
class CutClips(Task):
    """Writes each span of a recording as a file of its own."""

    options: CutOptions
    labeller: Labeller | None
    folder: str
    is_alone: bool  # there is one input, so it must give a clip
    given_labels: set[str]  # those of all the inputs

    def __post_init__(self) -> None:
        self.reading = self.options.reading

    def recipe(self) -> str:
        return repr((self.options, self.labeller and self.labeller.recipe()))

    @property
    def suffix(self) -> str:
        return ".clips"

    @property
    def has_parts(self) -> bool:
        return True

    def _choose(self, job: Job, recording: Recording) -> tuple[Tiers, list[Segment]]:
        if isinstance(job.labels, dict):
            tiers = job.labels
            recording.expect(tiers, self.given_labels)
        elif self.labeller:
            tiers = recording.classify(self.labeller)
        else:
            return {}, recording.whole()
        return tiers, recording.spans(tiers, join=False)

    def _clips(self, job: Job, work: Work, recording: Recording) -> Iterator[Clip]:
        with blame(job.path):
            tiers, spans = self._choose(job, recording)
        with kept_frames(recording) as frames:
            if frames:
                spans = [Segment(*to_frames(span[:2], recording), span.label) for span in spans]
            spans = [span for span in spans if span.end - span.start > SHORTEST_CLIP * 0.999]
            heard = labels_during(tiers, spans)
            groups = groupby(
                recording.pieces([span[:2] for span in spans], 0), lambda piece: piece[0]
            )
            for index, pieces in progress(groups, "clip", len(spans)) if work.live else groups:
                span, sounds = spans[index], (sound for _, sound in pieces)
                name = clip_name(job.name, span, recording.kind)
                with work.create(name) as file:
                    shape = write_media(file, recording, sounds, frames, [span[:2]])
                labels = [label for found in heard[index].values() for label in found]
                end = span.start + shape.seconds
                yield Clip(name, span.start, end, span.label, labels or [span.label], *shape)

    def __call__(self, job: Job, work: Work) -> None:
        with open_recording(job.path, self.options, work.warn, work.cores) as recording:
            clips = list(self._clips(job, work, recording))
        if self.is_alone and not clips:
            with blame(job.path):
                raise Fault(NOTHING_TO_KEEP)
        write_text(work.file, (manifests.part_line(clip, self.options.subjects) for clip in clips))

    def lasting(self, earlier: str, part: str) -> dict[str, str]:
        made = {clip.name for clip, _ in manifests.read_part(part)}
        return {
            clip.name: manifests.part_line(clip, subjects)
            for clip, subjects in manifests.read_part(earlier)
            if set(subjects).isdisjoint(self.options.subjects)
            and clip.name not in made
            and os.path.exists(os.path.join(self.folder, clip.name))
        }

    def summarize(self, parts: Sequence[Part]) -> Mapping[str, Iterable[str]]:
        def clips() -> Iterator[Clip]:
            return (clip for part in parts for clip in manifests.clips_in(part, self.folder))

        return {
            manifests.MANIFEST: map(manifests.manifest_line, clips()),
            manifests.LHOTSE_MANIFEST: (manifests.lhotse_line(c, self.folder) for c in clips()),
        }


class Clips(NamedTuple):
    """The clips of a run's inputs, in their order, and how many inputs or files went wrong."""

    clips: list[Clip]
    failures: int


def cut_clips(
    batch: BatchOptions,
    options: CutOptions,
    labels: LabelSet | Tiers | None,
    model: ModelSource,
    report: WarnCallback,
) -> Clips:
    """Write clips of the batch's inputs, and their manifests, in its directory, and return them.

    Without `labels` each input is classified by `model`, unless all of it is wanted.
    Each warning and failure goes to `report`.
    """
    assert batch.directory
    if options.shorten_pauses or options.kind == EDIT_LIST:
        what = "--shorten-pauses" if options.shorten_pauses else "an edit list"
        raise OptionError(f"{what} needs one output; use -o, not -d")
    if isinstance(labels, dict) and batch.is_plural:
        raise OptionError("one recording's labels can't serve several inputs")
    labeller = labeller_for(options, None, model) if labels is None else None
    jobs, also_read = batch.find(is_audio), [model] if isinstance(model, str) else []
    if isinstance(labels, LabelSet):
        paths, also_read = [job.path for job in jobs], also_read + labels.files()
        found = labels.tiers_of_each(paths) if batch.is_plural else map(labels.tiers_of, paths)
        jobs = [job._replace(labels=tiers) for job, tiers in zip(jobs, found, strict=True)]
    else:
        jobs = [job._replace(labels=labels) for job in jobs]
    given = (rows for job in jobs if isinstance(job.labels, dict) for rows in job.labels.values())
    given_labels = {segment.label for rows in given for segment in rows}
    task = CutClips(options, labeller, batch.directory, not batch.is_plural, given_labels)
    failures, parts = run_batch(task, jobs, batch, report, also_read)
    clips = [
        clip
        for part in parts
        for clip in manifests.clips_in(part, batch.directory, options.subjects)
    ]
    return Clips(clips, failures)
