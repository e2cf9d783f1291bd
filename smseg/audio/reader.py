"""A recording's samples as stored, over the chosen track, channel and time range."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smseg.audio import pcm
from smseg.audio.containers import wav
from smseg.audio.options import ReadOptions
from smseg.audio.sound import Sound, WarnCallback
from smseg.errors import Fault, blame, display_name
from smseg.io import archive
from smseg.io.source import PathOrFile, Source, name_of

# Some programs store floats at the scale of 16-bit integers. Nothing real lies far beyond.
LARGEST_FLOAT = 1e5


def _decode(source: Source, options: ReadOptions, warn: WarnCallback) -> Iterator[Sound]:
    if not source.peek(1):
        raise Fault("is empty")
    if options.raw:
        sounds = pcm.sounds(pcm.pieces(source, options.raw), options.raw)
    elif source.peek(len(archive.MARK)) == archive.MARK:
        raise Fault("is an .npz or zip file, and this needs audio")
    elif header := wav.header_of(source):
        sounds = wav.decode(source, header, warn)
    else:
        from smseg.audio import decoder  # loads FFmpeg, which takes time

        return decoder.decode(source, options.track, warn)
    if (options.track or 1) > 1:
        raise Fault(f"has no track {options.track}, only 1")
    return sounds


def _finite(samples: NDArray[Any], warn: WarnCallback) -> NDArray[Any]:
    if samples.dtype.kind != "f":
        return samples
    flat = samples.ravel("K")
    with np.errstate(all="ignore"):
        energy = float(flat @ flat)  # the quickest look at them all
    if energy < LARGEST_FLOAT**2 or float(np.abs(samples).max()) < LARGEST_FLOAT:
        return samples
    warn("has samples that are infinite or not numbers")
    return np.where(np.abs(samples) < np.float32(LARGEST_FLOAT), samples, 0)


def _selected(sounds: Iterable[Sound], options: ReadOptions, warn: WarnCallback) -> Iterator[Sound]:
    """Yield the chosen channel over the chosen time range."""
    seconds, found = 0.0, False
    for sound in sounds:
        samples = sound.samples
        first = max(round((options.start - seconds) * sound.rate), 0)
        stop = None if options.end is None else round((options.end - seconds) * sound.rate)
        seconds += len(samples) / sound.rate
        if options.channel:
            if options.channel > samples.shape[1]:
                raise Fault(f"has no channel {options.channel}, only {samples.shape[1]}")
            samples = samples[:, options.channel - 1 : options.channel]
            sound = sound._replace(bass_channel=None)
        samples = samples[first:stop]
        if len(samples):
            found = True
            yield sound._replace(samples=_finite(samples, warn))
        if options.end is not None and seconds >= options.end:
            break
    if not found and seconds:
        raise Fault(f"ends at {seconds:.3f} s, before the start")
    if not found:
        raise Fault("holds no audio that can be decoded")


def _reported(
    sounds: Iterable[Sound], damage: list[str], strict: bool, warn: WarnCallback
) -> Iterator[Sound]:
    """Report the first entry of `damage`, once there is sound: a hopeless file gets one line."""
    reported = False
    for sound in chain(sounds, [None]):
        if damage and not reported:
            if strict:
                raise Fault(damage[0])
            warn(f"{damage[0]}; using what can be read")
            reported = True
        damage.clear()
        if sound:
            yield sound


def read(
    audio: Source | Iterable[Sound], options: ReadOptions, warn: WarnCallback
) -> Iterator[Sound]:
    """Return the chosen part of `audio`, in pieces. Damage is warned of once, or is a Fault."""
    damage: list[str] = []
    sounds = _decode(audio, options, damage.append) if isinstance(audio, Source) else audio
    return _reported(_selected(sounds, options, damage.append), damage, options.strict, warn)


def read_file(file: PathOrFile, options: ReadOptions, warn: WarnCallback) -> Iterator[Sound]:
    """Yield the sound of a path or an open binary file, with its name on errors and warnings."""
    with blame(name_of(file)), Source(file) as source:
        yield from read(source, options, named(source.name, warn))


def named(path: str, warn: WarnCallback) -> WarnCallback:
    """Return a callback that passes each warning to `warn` with `path` before it."""
    return lambda cause: warn(f"{display_name(path)}: {cause}")
