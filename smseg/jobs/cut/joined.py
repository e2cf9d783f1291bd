"""Cutting one recording into one file: audio, video or an edit list. Times are in seconds."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO, cast

from smseg.audio.sound import Sound, WarnCallback
from smseg.audio.writing.tags import Chapter
from smseg.errors import Fault, OptionError, blame
from smseg.io.output import opened, protect, write_text
from smseg.io.paths import suffix
from smseg.io.progress import progress_bar
from smseg.io.source import PathOrFile, name_of
from smseg.jobs.cut.edl import edit_list
from smseg.jobs.cut.labelling import ModelSource, labeller_for
from smseg.jobs.cut.media import kept_frames, to_frames, write_media
from smseg.jobs.cut.options import EDIT_LIST, CutOptions
from smseg.jobs.cut.pauses import shorten_pauses
from smseg.jobs.cut.recording import NOTHING_TO_KEEP, Recording, open_recording
from smseg.jobs.cut.timeline import moved_chapters, on_samples
from smseg.labels.filters import Filters
from smseg.labels.segments import Tiers
from smseg.labels.stretches import Stretch, Stretches

if TYPE_CHECKING:
    from smseg.jobs.classify import Labeller

# Encoders pad a video's sound by less than this, and an editor has no frames for that.
SOUND_OVERHANG = 0.5


def _choose(recording: Recording, labels: Tiers | None, labeller: Labeller | None) -> list[Stretch]:
    """Return the spans to keep. The labeller's tiers only stand in for those that labels lack."""
    options = recording.options
    found = recording.classify(labeller) if labeller else {}
    recording.expect(labels or {})
    is_unfiltered = options.filters == Filters() and not options.tiers
    if is_unfiltered and (labels is None or options.shorten_pauses):
        chosen = recording.whole()
    else:
        chosen = recording.spans(found if labels is None else labels, join=True)
    spans = list(Stretches.of(chosen))
    if options.shorten_pauses:
        return shorten_pauses(spans, labels or {}, found, options.shorten_pauses)
    return spans


def _edit_list(recording: Recording, spans: Sequence[Stretch]) -> list[str]:
    picture, end = recording.origin.picture, recording.end()
    recording.check_labels_fit()
    if picture and picture.end and recording.options.reading.end is None:
        end = end if end > picture.end + SOUND_OVERHANG else picture.end
    kept = Stretches(spans).between(0, end)
    if not kept:
        raise Fault(NOTHING_TO_KEEP)
    return list(edit_list(os.path.basename(recording.name), kept, picture))


def _counted(sounds: Iterable[Sound], advance_to: Callable[[float], object]) -> Iterator[Sound]:
    seconds = 0.0
    for sound in sounds:
        yield sound
        seconds += len(sound.samples) / sound.rate
        advance_to(seconds)


def _write_joined(file: BinaryIO, recording: Recording, spans: Sequence[Stretch]) -> None:
    origin, options = recording.origin, recording.options
    with kept_frames(recording) as frames:
        heard, chapters = spans, origin.tags.chapters
        if frames:
            spans = list(Stretches(to_frames(span, recording) for span in spans))
            # With the cuts, or a sliver would be left of a chapter that was dropped.
            chapters = tuple(Chapter(*to_frames(c[:2], recording), c.tags) for c in chapters)
            heard = list(
                on_samples(spans, options.rate if options.mono and options.rate else origin.rate)
            )
        sounds = (sound for _, sound in recording.pieces(heard, options.fade))
        first = next(sounds, None)
        if not first:
            with blame(recording.name):
                raise Fault(NOTHING_TO_KEEP)
        kept = Stretches(spans).between(0, options.reading.end or origin.duration)
        chapters = moved_chapters(chapters, spans)
        with progress_bar(sum(end - start for start, end in kept) or None, "s") as advance_to:
            counted = _counted(chain([first], sounds), advance_to)
            write_media(file, recording, counted, frames, spans, chapters)


@contextmanager
def _opened(output: PathOrFile | None, is_media: bool) -> Iterator[BinaryIO]:
    if output is None or isinstance(output, str):
        with opened(output, binary=is_media, audio=is_media) as file:
            yield file
    else:
        with blame(name_of(output)):
            yield cast(BinaryIO, output)


def cut_joined(
    audio: PathOrFile,
    output: PathOrFile | None,
    options: CutOptions,
    labels: Tiers | None,
    model: ModelSource,
    warn: WarnCallback,
    cores: int,
) -> None:
    """Write the chosen parts of `audio` to a path, an open file, or standard output for None.

    Without `labels` it is classified by `model`, unless all of it is wanted.
    """
    if isinstance(output, str) and suffix(output) and not options.kind:
        options = replace(options, kind=suffix(output)[1:])
    if isinstance(audio, str) and (output is None or isinstance(output, str)):
        protect([audio], [output])
    labeller = labeller_for(options, labels, model)
    is_media = options.kind != EDIT_LIST
    if not is_media and (audio == "-" or not isinstance(audio, str)):
        raise OptionError("an edit list names its recording, so that must be a file, not a pipe")
    with (
        _opened(output, is_media) as file,
        open_recording(audio, options, warn, cores) as recording,
    ):
        with blame(recording.name):
            spans = _choose(recording, labels, labeller)
            lines = [] if is_media else _edit_list(recording, spans)
        if is_media:
            _write_joined(file, recording, spans)
        else:
            write_text(file, lines)
