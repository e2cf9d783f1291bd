"""Running jobs within a program of the user's."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from smseg.api.arguments import File, Settled, as_file, is_file
from smseg.audio import reader
from smseg.audio.memory import sounds_of
from smseg.audio.options import ReadOptions
from smseg.audio.sound import Sound
from smseg.errors import DamageWarning, Fault, SmsegError, blame
from smseg.features.extractor import Extractor
from smseg.features.files import Recording
from smseg.io.source import PathOrFile, name_of
from smseg.io.threads import Threads
from smseg.jobs.batch.run import results
from smseg.jobs.batch.task import Job, Task
from smseg.jobs.recordings import recording_in, recording_of

ARRAY = "the array"


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    """Return a context for small matrices: more threads only spin, and may round differently."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1)
    return limit


def each_on_one_blas_thread[Item](items: Iterator[Item]) -> Iterator[Item]:
    """Yield the items, leaving the caller's threads as they were in between."""
    while True:
        with one_blas_thread():
            item = next(items, None)
        if item is None:
            return
        yield item


def warn_of_damage(message: str) -> None:
    """Give a DamageWarning."""
    warnings.warn(message, DamageWarning, stacklevel=1)


def one_file(audio: File) -> PathOrFile:
    """Return a path or an open file. A folder is refused."""
    file = as_file(audio)
    with blame(name_of(file)):
        if isinstance(file, str) and os.path.isdir(file):
            raise Fault("is a folder; use classify_many or extract_many")
    return file


def _array_sounds(audio: object, rate: int | None, reading: ReadOptions) -> Iterator[Sound]:
    with blame(ARRAY):
        stored = sounds_of(audio, rate)  # type: ignore[arg-type]
        yield from reader.read(stored, reading, reader.named(ARRAY, warn_of_damage))


def as_one_array[Item](audio: Item) -> Item | list[Item]:
    """Return `audio` such that a list of numbers, or of frames, is one array and not chunks."""
    return [audio] if isinstance(audio, list | tuple) else audio


@contextmanager
def features_of(
    audio: object, rate: int | None, extractor: Extractor, options: Settled
) -> Iterator[Recording]:
    """Yield the features of a file of audio, an array or an iterable of arrays."""
    reading, _, cores = options
    if is_file(audio):
        with recording_in(one_file(audio), extractor, reading, warn_of_damage, cores) as recording:
            yield recording
        return
    if isinstance(audio, bytes) or not (isinstance(audio, Iterable) or hasattr(audio, "__array__")):
        raise SmsegError(
            f"audio must be a path, an open file or an array, not {type(audio).__name__}"
        )
    sounds = _array_sounds(audio, rate, reading)
    yield recording_of(ARRAY, sounds, extractor, reading, Threads(cores))


def batch_results[Item](
    task: Task, jobs: Sequence[Job], options: Settled, read: Callable[[str], Iterable[Item]]
) -> Iterator[Item]:
    """Yield what `read` finds in each job's output. Failures are raised together, at the end."""
    messages: list[str] = []
    failures = []
    for _, path in each_on_one_blas_thread(results(task, jobs, options.cores, messages.append)):
        if path:
            for message in messages:
                warn_of_damage(message)
            yield from read(path)
        else:
            failures += messages
        messages.clear()
    if failures:
        raise SmsegError("\n".join(failures))
