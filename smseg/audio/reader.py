"""A recording's samples as stored, over the chosen track, channel and time range."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from smseg.audio import pcm
from smseg.audio.options import Reading
from smseg.audio.sound import Complain, Sound
from smseg.audio.source import Source
from smseg.errors import Fault, blame, display_name

# Some programs store floats at the scale of 16-bit integers. Nothing real lies far beyond.
LARGEST_FLOAT = 1e5


def decode(source: Source, reading: Reading, complain: Complain) -> Iterator[Sound]:
    if not source.peek(1):
        raise Fault("is empty")
    wav = pcm.Wav(reading.raw) if reading.raw else pcm.read_header(source)
    if not wav:
        from smseg.audio import containers

        return containers.decode(source, reading.track, complain)
    if (reading.track or 1) > 1:
        raise Fault(f"has no track {reading.track}, only 1")
    return pcm.decode(source, wav, complain)


def select(sounds: Iterable[Sound], reading: Reading, complain: Complain) -> Iterator[Sound]:
    seconds, found = 0.0, False
    for sound in sounds:
        samples = sound.samples
        first = max(round((reading.start - seconds) * sound.rate), 0)
        stop = None if reading.end is None else round((reading.end - seconds) * sound.rate)
        seconds += len(samples) / sound.rate
        if reading.channel:
            if reading.channel > samples.shape[1]:
                raise Fault(f"has no channel {reading.channel}, only {samples.shape[1]}")
            samples = samples[:, reading.channel - 1 : reading.channel]
        samples = samples[first:stop]
        if len(samples) and samples.dtype.kind == "f":
            if not -LARGEST_FLOAT < samples.min() <= samples.max() < LARGEST_FLOAT:
                complain("has samples that are infinite or not numbers")
                samples = np.where(np.abs(samples) < LARGEST_FLOAT, samples, 0)
        if len(samples):
            found = True
            yield sound._replace(samples=samples)
        if reading.end is not None and seconds >= reading.end:
            break
    if not found:
        raise Fault(f"ends at {seconds:.3f} s, before the start" if seconds else "holds no audio")


def _checked(sounds: Iterable[Sound], damage: list[str], strict: bool, warn: Complain) -> Iterator[Sound]:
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


def read(audio: Source | Iterable[Sound], reading: Reading, warn: Complain) -> Iterator[Sound]:
    damage: list[str] = []
    sounds = decode(audio, reading, damage.append) if isinstance(audio, Source) else audio
    return _checked(select(sounds, reading, damage.append), damage, reading.strict, warn)


def read_file(path: str, reading: Reading, warn: Complain) -> Iterator[Sound]:
    """With the file's name on errors and warnings."""
    with blame(path), Source(path) as source:
        yield from read(source, reading, named(path, warn))


def named(path: str, warn: Complain) -> Complain:
    return lambda cause: warn(f"{display_name(path)}: {cause}")
