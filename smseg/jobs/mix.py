"""Splicing classes of audio into a labelled programme."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from smseg.arrays import Floats
from smseg.audio.mono import mono_blocks, resample
from smseg.audio.options import ReadOptions
from smseg.audio.reader import read_file
from smseg.audio.sound import Sound, WarnCallback
from smseg.audio.writing.origin import Origin
from smseg.audio.writing.types import AUDIO_TYPES, check_rate, check_type
from smseg.audio.writing.writer import writing
from smseg.errors import OptionError, check_number
from smseg.io.output import opened, protect, write_text
from smseg.io.paths import find_inputs, is_audio, name_recordings, suffix
from smseg.labels.formats import FORMATS, Labelling, Style, format_for
from smseg.labels.segments import DEFAULT_TIER, SILENCE, Row, Segment

OVERLAY = "speech+music"
RATE = 16000
LEVEL = 10 ** (-23 / 20)  # RMS
MOST_GAIN = 100
PEAK = 0.99
DUCKING_DECIBELS = (5, 20)
SHORTEST_SEGMENT, LONGEST_SEGMENT = 0.1, 3600
# Boundaries are on the millisecond, which label files can hold exactly.
DECIMALS = 3


@dataclass(frozen=True)
class MixOptions:
    """Times are in seconds. With one length of segment the classes take turns, else not."""

    length: float
    shortest: float
    longest: float
    fade: float = 0.0
    overlay: float = 0.0  # the chance that a speech segment gets a bed of music
    rate: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_number("--length", self.length, SHORTEST_SEGMENT)
        check_number("--segment", self.shortest, SHORTEST_SEGMENT, LONGEST_SEGMENT)
        check_number("the longer --segment", self.longest, self.shortest, LONGEST_SEGMENT)
        check_number("--fade, at most half a segment,", self.fade, 0, self.shortest / 2)
        check_number("--overlay", self.overlay, 0, 1)
        check_number("--seed", self.seed, 0, whole=True)
        check_rate(self.rate)


class Supply:
    """A class's files one after another, shuffled anew each time that they run out."""

    def __init__(
        self, paths: Sequence[str], rate: int, random: np.random.Generator, warn: WarnCallback
    ) -> None:
        def blocks() -> Iterator[Floats]:
            while True:
                for index in random.permutation(len(paths)):
                    sounds = read_file(paths[index], ReadOptions(), warn)
                    yield from (block.rows for block in resample(mono_blocks(sounds), rate))

        self._blocks = blocks()
        self._left_over: Floats = np.zeros(0, np.float32)

    def take(self, count: int) -> Floats:
        """Return the next `count` samples."""
        held, have = [self._left_over], len(self._left_over)
        while have < count:
            held.append(next(self._blocks))
            have += len(held[-1])
        joined: Floats = np.concatenate(held)
        self._left_over = joined[count:]
        return joined[:count]


def _levelled(sound: Floats) -> Floats:
    levelled: Floats = sound * min(LEVEL / (float(sound.std()) + 1e-12), MOST_GAIN)
    return levelled


def _segments(
    classes: Sequence[str], options: MixOptions, random: np.random.Generator
) -> Iterator[Segment]:
    start, turn, length = 0.0, 0, round(options.length, DECIMALS)
    while start < length:
        end = round(start + random.uniform(options.shortest, options.longest), DECIMALS)
        if end > length - max(options.fade, 10**-DECIMALS):  # no room for another
            end = length
        label = classes[turn % len(classes)]
        if label == "speech" and random.random() < options.overlay:
            label = OVERLAY
        yield Segment(start, end, label)
        start = end
        if options.shortest == options.longest:
            turn += 1
        else:  # to any other class
            turn += int(random.integers(1, max(len(classes), 2)))


def _take(
    supplies: Mapping[str, Supply], label: str, count: int, random: np.random.Generator
) -> Floats:
    """Return `count` samples of the label's sound, turned down if they would clip."""
    if label == SILENCE:
        sound = supplies[label].take(count)
    elif label in supplies:
        sound = _levelled(supplies[label].take(count))
    else:
        ducking = 10 ** (-random.uniform(*DUCKING_DECIBELS) / 20)
        talk, bed = (_levelled(supplies[name].take(count)) for name in ("speech", "music"))
        sound = talk + bed * ducking
    sound *= PEAK / max(float(np.abs(sound).max()), PEAK)
    return sound


def programme(
    files: Mapping[str, Sequence[str]], options: MixOptions, warn: WarnCallback
) -> Iterator[tuple[Segment, Sound]]:
    """Yield each segment with its mono sound. A label changes half way through a cross-fade."""
    rate = options.rate or RATE
    random, *others = np.random.default_rng(options.seed).spawn(len(files) + 1)
    supplies = {
        name: Supply(paths, rate, own, warn)
        for (name, paths), own in zip(files.items(), others, strict=True)
    }
    half = round(options.fade * rate / 2)
    rising = np.sin(np.pi / 2 * (np.arange(2 * half) + 0.5) / max(2 * half, 1)).astype(np.float32)
    tail: Floats = np.zeros(0, np.float32)  # of the segment before, to fade out
    for segment in _segments(list(files), options, random):
        before = len(tail) // 2
        after = half if segment.end < round(options.length, DECIMALS) else 0
        count = before + round(segment.end * rate) - round(segment.start * rate) + after
        sound = _take(supplies, segment.label, count, random)
        if before:
            sound[: len(tail)] = sound[: len(tail)] * rising + tail * rising[::-1]
        sound, tail = np.split(sound, [count - 2 * after])
        yield segment, Sound(sound.clip(-1, 1)[:, None], rate)


def mix(
    sources: Mapping[str, Sequence[str]],
    output: str | None,
    labels: str,
    options: MixOptions,
    warn: WarnCallback,
) -> None:
    """Write a programme to `output`, or standard output for None, and its labels to `labels`.

    `sources` has each class's files and folders. The suffixes pick the type and the format.
    """
    kind, form = suffix(output or "")[1:] or "wav", FORMATS[format_for(labels)]
    check_type(kind, AUDIO_TYPES)
    if options.overlay and not {"speech", "music"} <= set(sources):
        raise OptionError("--overlay needs the classes speech and music")
    if os.path.realpath(labels) == os.path.realpath(output or "-") or form.needs_model:
        raise OptionError("-l needs a label file of its own")
    files = {
        name: [found.path for found in find_inputs(paths, is_audio)]
        for name, paths in sources.items()
    }
    protect((path for paths in files.values() for path in paths), [output, labels])
    rows, style = [], Style()
    with opened(labels) as label_file, opened(output, binary=True, audio=True) as file:
        with writing(file, kind, Origin(), options.rate) as writer:
            # A damaged file may come round many times, but is named once.
            for segment, sound in programme(files, options, cache(warn)):
                writer.write(sound)
                rows.append(Row(DEFAULT_TIER, segment))
        labelling = Labelling(output or "-", name_recordings([output or "-"])[0], rows)
        write_text(label_file, [form.heading(style), *form.merge(form.lines(labelling, style))])
