"""Labelling recordings with a model's tiers."""

import json
import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO

from smseg.audio.options import ReadOptions
from smseg.audio.sound import Sound
from smseg.decoding.decoder import Decoder
from smseg.decoding.options import DecodeOptions
from smseg.decoding.probabilities import Probabilities
from smseg.errors import Fault, OptionError
from smseg.features.files import Recording
from smseg.io.output import write_text
from smseg.io.paths import name_recordings
from smseg.io.threads import Threads
from smseg.jobs.batch.task import Job, Part, Task, Work
from smseg.jobs.recordings import recording_of, recordings_in
from smseg.labels.formats import FORMATS, Labelling, Style, changes
from smseg.labels.formats.escapes import to_line
from smseg.labels.segments import GAP_NAME, Frame, Row, Tiers
from smseg.models.model import Model


@dataclass(frozen=True)
class Labeller:
    """A model, the tiers to ask it for, and how to decode them."""

    model: Model
    tiers: tuple[str, ...] = ()  # as -t names them, which become the model's own names
    decoding: DecodeOptions = field(default_factory=DecodeOptions)

    def __post_init__(self) -> None:
        object.__setattr__(self, "tiers", self.decoder().names)

    def recipe(self) -> str:
        """Return a text that changes whenever the same audio would get other labels."""
        return repr((self.model.fingerprint(), self.tiers, self.decoding))

    def decoder(self) -> Decoder:
        """Return the decoder for the model's own features."""
        return Decoder(self.model, self.tiers, self.decoding)

    def _decoder_for(self, recording: Recording) -> Decoder:
        model = self.model.taking(recording.signature)
        if not model:
            raise Fault(f"holds {recording.signature}, but {self.model.mismatch()}")
        if missing := [name for name in self.tiers if name not in model.tiers]:
            raise Fault(
                f"holds the features of an older model, which has no tier {missing[0]}; "
                "classify the audio, or extract it again"
            )
        return Decoder(model, self.tiers, self.decoding)

    def rows(self, recording: Recording) -> Iterator[Row]:
        """Yield the segments of all the tiers, each as soon as it is final."""
        decoder = self._decoder_for(recording)
        yield from decoder.rows(decoder.scores(recording.blocks), recording.start)

    def probabilities(self, recording: Recording) -> Iterator[Probabilities]:
        """Yield the probability of every label at every step, block by block."""
        decoder = self._decoder_for(recording)
        yield from decoder.probabilities(decoder.scores(recording.blocks), recording.start)

    def frames(self, recording: Recording) -> Iterator[Frame]:
        """Yield the probabilities step by step."""
        for values, _, starts, ends in self.probabilities(recording):
            yield from map(Frame, starts.tolist(), ends.tolist(), values.tolist(), strict=True)

    def tiers_of(self, recording: Recording) -> Tiers:
        """Return all of a recording's segments, by tier."""
        found: Tiers = {name: [] for name in self.tiers}
        for tier, segment in self.rows(recording):
            found[tier].append(segment)
        return found

    def label(self, sounds: Iterable[Sound], start: float = 0, cores: int = 1) -> Tiers:
        """Return the segments, by tier, of sounds that begin `start` seconds into a recording."""
        extractor, reading = self.model.extractor, ReadOptions(start=start)
        return self.tiers_of(recording_of("", sounds, extractor, reading, Threads(cores)))


@dataclass
class _LabellingTask(Task):
    labeller: Labeller
    reading: ReadOptions

    def recipe(self) -> str:
        return repr((type(self).__name__, self.labeller.recipe(), self.reading))

    def __call__(self, job: Job, work: Work) -> None:
        extractor = self.labeller.model.extractor
        with recordings_in(job.path, extractor, self.reading, work.warn, work.cores) as found:
            self._write(job, found, work)

    def _write(self, job: Job, recordings: list[Recording], work: Work) -> None:
        raise NotImplementedError


class CollectTiers(_LabellingTask):
    """For Python: pickles a list of each recording's path and tiers."""

    suffix = ".pickle"

    def _write(self, job: Job, recordings: list[Recording], work: Work) -> None:
        pickle.dump([(own.path, self.labeller.tiers_of(own)) for own in recordings], work.file)


@dataclass
class WriteChanges(_LabellingTask):
    """Prints a time and a label for each row of a labeller of changes; with several, its tier."""

    with_file: bool
    suffix = changes.SUFFIX

    def recipe(self) -> str:
        """Return a text that changes whenever the same input would give another output."""
        return repr((super().recipe(), self.with_file))

    def _write(self, job: Job, recordings: list[Recording], work: Work) -> None:
        for recording in recordings:
            file = [to_line(recording.path)] if self.with_file or len(recordings) > 1 else []
            for tier, change in self.labeller.rows(recording):
                fields = [*file, f"{change.start:.3f}", change.label or GAP_NAME]
                if len(self.labeller.tiers) > 1:
                    fields.append(tier)
                write_text(work.file, ["\t".join(fields) + "\n"], work.live)


@dataclass
class WriteLabels(_LabellingTask):
    """Writes a label format. With `merges`, outputs are joined; with `in_folder`, they are not."""

    format: str
    style: Style
    merges: bool = False
    in_folder: bool = False

    def __post_init__(self) -> None:
        form, labeller = FORMATS[self.format], self.labeller
        if self.merges and not form.holds_many:
            raise OptionError(f"a {self.format} file holds one recording; use -d")
        self.style = self.style._replace(
            with_file=self.style.with_file or self.merges,
            tiers=labeller.tiers,
            classes=labeller.decoder().columns,
        )
        needed = tuple(name for name in form.needs(labeller.tiers) if name in labeller.model.tiers)
        self.labeller = Labeller(labeller.model, needed, labeller.decoding)

    def recipe(self) -> str:
        """Return a text that changes whenever the same input would give another output."""
        return repr((super().recipe(), self.format, self.style))

    @property
    def suffix(self) -> str:
        """The format's."""
        return FORMATS[self.format].suffix

    @property
    def has_parts(self) -> bool:
        """Whether the format makes a folder's files from all of its inputs."""
        return self.in_folder and FORMATS[self.format].folder is not None

    def _write(self, job: Job, recordings: list[Recording], work: Work) -> None:
        form, style, is_several = FORMATS[self.format], self.style, len(recordings) > 1
        if is_several and not form.holds_many:
            raise Fault(f"holds several recordings, and {self.format} only one; extract with -d")
        style = style._replace(with_file=style.with_file or is_several)
        paths = [recording.path for recording in recordings]
        names = name_recordings(paths) if is_several or job.path == "-" else [job.name]
        labellings = [
            Labelling(
                own.path, name, self.labeller.rows(own), self.labeller.frames(own), own.selection
            )
            for own, name in zip(recordings, names, strict=True)
        ]
        heading = "" if self.merges else form.heading(style)
        if self.has_parts:
            heading = _part_heading(job, labellings)
        lines = (line for labelling in labellings for line in form.lines(labelling, style))
        # The heading waits for the first row, so that a refused input prints nothing.
        write_text(work.file, [heading + next(lines, "")], work.live)
        write_text(work.file, lines, work.live)

    def merge(self, paths: Iterable[str], file: BinaryIO) -> None:
        """Join the jobs' lines under one heading, in the format's order."""

        def lines() -> Iterator[str]:
            for path in paths:
                with open(path, encoding="utf-8", errors="surrogateescape", newline="\n") as part:
                    yield from part
                file.flush()

        form = FORMATS[self.format]
        write_text(file, [form.heading(self.style)])
        write_text(file, form.merge(lines()))

    def summarize(self, parts: Sequence[Part]) -> Mapping[str, Iterable[str]]:
        """Return the lines of the format's folder, for the inputs that are still there."""
        labellings, lines = [], []
        for part in parts:
            if part.is_present:
                heading, *own_lines, _ = part.text.split("\n")
                lines += [f"{line}\n" for line in own_lines]
                for path, name, selection in json.loads(heading):
                    labellings.append(Labelling(path or part.path, name, selection=selection))
        make_folder = FORMATS[self.format].folder
        return make_folder(labellings, lines) if make_folder else {}


def _part_heading(job: Job, labellings: Iterable[Labelling]) -> str:
    """A part's first line lists its recordings. It leaves out the input's path, which may move."""
    entries = [
        ("" if own.path == job.path else own.path, own.name, dict(own.selection))
        for own in labellings
    ]
    return json.dumps(entries) + "\n"
