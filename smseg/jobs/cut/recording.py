"""A recording that is being cut: its sound, which may be needed twice, and its spans."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from smseg.audio import reader
from smseg.audio.demux import open_container
from smseg.audio.mono import mono_blocks, resample
from smseg.audio.sound import Sound, WarnCallback
from smseg.audio.writing.origin import probe
from smseg.audio.writing.picture import PictureReader
from smseg.errors import Fault, blame
from smseg.io.source import PathOrFile, Source, name_of
from smseg.io.threads import Threads
from smseg.jobs.cut.excerpts import ROUNDING, excerpts
from smseg.jobs.cut.options import CutOptions
from smseg.labels.segments import Segment, Tiers, check_fit
from smseg.labels.spans import UNLABELLED, spans
from smseg.labels.stretches import Stretch

if TYPE_CHECKING:
    from smseg.jobs.classify import Labeller

# A recording that decodes to no more bytes than this is decoded only once.
MOST_REMEMBERED = 48 << 20
NOTHING_TO_KEEP = "has nothing to keep"


class Recording:
    """A file on disk, at `path`, that the user knows as `name`. Times are in seconds."""

    def __init__(
        self, path: str, name: str, options: CutOptions, warn: WarnCallback, cores: int
    ) -> None:
        self.name, self.options, self.cores = name, options, cores
        self.origin = probe(path, name, options.reading, options.kind)
        self.kind = options.kind or self.origin.kind  # to write
        self.warn = reader.named(name, warn)
        self._path = path
        self._end: float | None = None  # known once it has been read to there
        self._remembered: list[Sound] | None = None
        self._must_fit: list[Segment] = []
        self._known_labels: Collection[str] = ()  # which it needn't have
        self._damage: set[str] = set()

    def _report(self, damage: str) -> None:
        if damage not in self._damage:
            self._damage.add(damage)
            self.warn(damage)

    def _sounds(self, remember: bool) -> Iterator[Sound]:
        if self._remembered is not None:
            yield from self._remembered
            return
        held, room, seconds = [], MOST_REMEMBERED if remember else 0, self.options.reading.start
        with Source(self._path) as source:
            for sound in reader.read(source, self.options.reading, self._report):
                seconds += len(sound.samples) / sound.rate
                room -= sound.samples.nbytes
                held.append(sound)
                if room < 0:
                    held.clear()
                yield sound
        self._end, self._remembered = seconds, held or None

    def end(self) -> float:
        """Return the time at which its sound ends, reading it if that isn't known yet."""
        if self._end is None:
            for _ in self._sounds(remember=True):
                pass
        assert self._end is not None
        return self._end

    def classify(self, labeller: Labeller) -> Tiers:
        """Return the tiers that `labeller` finds in it."""
        self._known_labels = list(chain(*labeller.model.tiers.values()))
        return labeller.label(self._sounds(remember=True), self.options.reading.start, self.cores)

    def whole(self) -> list[Segment]:
        """Return one span for all of it."""
        reading = self.options.reading
        return [Segment(reading.start, reading.end or math.inf, UNLABELLED)]

    def expect(self, tiers: Tiers, of_others: Collection[str] = ()) -> None:
        """Have `check_labels_fit` refuse it if it ends well before these labels do.

        The filters may also name the labels `of_others`, the recordings that are cut with it.
        """
        self._must_fit, self._known_labels = list(chain(*tiers.values())), of_others

    def check_labels_fit(self) -> None:
        """Raise a Fault if the expected labels can't be this recording's."""
        if self._must_fit:
            check_fit(self._must_fit, self.end(), self.options.reading.end)

    def spans(self, tiers: Tiers, join: bool) -> list[Segment]:
        """Return the spans that the filters leave. With `join`, those that touch are one."""
        reading = self.options.reading
        filters = replace(self.options.filters, start=reading.start, end=reading.end)
        # A header's length can't be trusted, and learning the true one costs a pass.
        needs_end = filters.min_duration or filters.max_duration or filters.pad < 0
        end = self.end() if needs_end or self._end is not None else math.inf
        found = spans(tiers, filters, end, join, self._known_labels)
        if found and filters.drop and not filters.keep and found[-1].end >= end - ROUNDING:
            found[-1] = found[-1]._replace(end=reading.end or math.inf)  # a picture may go on
        return found

    def _converted(self, sounds: Iterable[Sound]) -> Iterator[Sound]:
        """Yield the sound in mono, if that was asked for, just as `classify` hears it."""
        if not self.options.mono:
            yield from sounds
            return
        blocks = mono_blocks(sounds)
        for block in resample(blocks, self.options.rate) if self.options.rate else blocks:
            if len(block.rows):
                yield Sound(block.rows[:, None], block.rate)

    def pieces(self, chosen: Sequence[Stretch], fade: float) -> Iterator[tuple[int, Sound]]:
        """Yield the sound of the spans in pieces, each with its span's index."""
        with blame(self.name):
            sounds = self._converted(self._sounds(remember=False))
            if self._remembered is None:
                sounds = Threads(self.cores).ahead(sounds)
            yield from excerpts(sounds, chosen, self.options.reading.start, fade)
            if self._end is None:  # for its length, and for any damage
                for _ in sounds:
                    pass
            self.check_labels_fit()

    @contextmanager
    def frames(self) -> Iterator[PictureReader]:
        """Yield the frames of its picture."""

        def complain(damage: str) -> None:
            if self.options.reading.strict:
                with blame(self.name):
                    raise Fault(damage)
            self._report(damage)

        assert self.origin.picture
        with ExitStack() as stack:
            with blame(self.name):
                container = stack.enter_context(
                    open_container(stack.enter_context(Source(self._path)))
                )
                frames = PictureReader(container, self._path, self.origin.picture, complain)
            yield frames


@contextmanager
def open_recording(
    audio: PathOrFile, options: CutOptions, warn: WarnCallback, cores: int
) -> Iterator[Recording]:
    """Yield a recording. A pipe is copied to disk first."""
    name = name_of(audio)
    with ExitStack() as stack:
        with blame(name):
            copy = stack.enter_context(stack.enter_context(Source(audio)).on_disk())
            if not copy.size:
                raise Fault("is empty")
            recording = Recording(copy.name, name, options, warn, cores)
        yield recording
