"""The first half of every job's path: from an input to its stream of features."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain

from smseg.audio import reader
from smseg.audio.mono import mixed_down, mono_blocks
from smseg.audio.options import ReadOptions
from smseg.audio.sound import Sound, WarnCallback
from smseg.errors import Fault, blame
from smseg.features.extractor import Extractor, Steps, gathered
from smseg.features.files import FeatureFile, Recording
from smseg.io import archive
from smseg.io.processes import Processes, can_fork_for
from smseg.io.source import PathOrFile, Source, name_of
from smseg.io.threads import Threads


def _steps(
    sounds: Iterator[Sound], extractor: Extractor, start: float, threads: Threads
) -> Iterator[Steps]:
    """A second core decodes, if there is much of that; or else it begins the features."""
    first = next(sounds)
    sounds = chain([first], sounds)
    if first.is_decoded or threads.cores > 2:
        sounds = threads.ahead(mixed_down(sounds))
        threads = threads if threads.cores > 2 else Threads(1)
    yield from gathered(extractor.steps(mono_blocks(sounds, start), threads))


def recording_of(
    name: str, sounds: Iterable[Sound], extractor: Extractor, reading: ReadOptions, threads: Threads
) -> Recording:
    """Return the features of `sounds`, which were read with `reading`. They are made lazily."""
    blocks = _steps(iter(sounds), extractor, reading.start, threads)
    return Recording(name, reading.start, extractor.signature, blocks, {}, reading.selection())


@contextmanager
def _heard(
    source: Source, extractor: Extractor, reading: ReadOptions, warn: WarnCallback, cores: int
) -> Iterator[Recording]:
    with closing(Processes(cores, reader.named(source.name, warn))) as processes:
        sounds = reader.read(source, reading, processes.warn)
        threads = processes if can_fork_for(source) else Threads(cores)
        yield recording_of(source.name, sounds, extractor, reading, threads)


@contextmanager
def recording_in(
    file: PathOrFile, extractor: Extractor, reading: ReadOptions, warn: WarnCallback, cores: int
) -> Iterator[Recording]:
    """Yield the features that `extractor` makes of an input's audio."""
    with (
        blame(name_of(file)),
        Source(file) as source,
        _heard(source, extractor, reading, warn, cores) as recording,
    ):
        yield recording


def check_unused(reading: ReadOptions) -> None:
    """Refuse options for audio, as the input holds features."""
    if replace(reading, strict=False) != ReadOptions():
        raise Fault("holds features; choose the channel, track or times when extracting")


@contextmanager
def recordings_in(
    file: PathOrFile, extractor: Extractor, reading: ReadOptions, warn: WarnCallback, cores: int
) -> Iterator[list[Recording]]:
    """Yield an input's features: made from audio by `extractor`, or as a feature file has them."""
    name = name_of(file)
    with blame(name), Source(file) as source:
        if reading.raw or source.peek(len(archive.MARK)) != archive.MARK:
            with _heard(source, extractor, reading, warn, cores) as recording:
                yield [recording]
            return
        with archive.read(source) as stored:
            features = FeatureFile(stored, name)
            check_unused(reading)
            yield list(features)
