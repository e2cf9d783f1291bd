"""Writing a stream of sound to a file or a pipe."""

import fcntl
import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from typing import Any, BinaryIO, NamedTuple

import av
import numpy as np
from av.container import OutputContainer

from smseg.audio.sound import Sound
from smseg.audio.writing.encoders import Encoder, open_encoder
from smseg.audio.writing.origin import Origin
from smseg.audio.writing.settings import choose_settings, source_layout
from smseg.audio.writing.tags import append_markers, write_tags
from smseg.audio.writing.types import TYPES
from smseg.errors import Fault

PACKED_FORMATS = {"int16": "s16", "int32": "s32", "float32": "flt", "float64": "dbl"}
BUFFER_SIZE = 1 << 18


class Shape(NamedTuple):
    """How much sound a file holds."""

    rate: int
    channels: int
    samples: int  # in each channel

    @property
    def seconds(self) -> float:
        """Return its length."""
        return self.samples / self.rate


class Writer:
    """Opens its encoder on the first sound, whose rate and channels the file then keeps.

    Any other stream must be added to `container` before that.
    """

    def __init__(
        self, container: OutputContainer, kind: str, origin: Origin, rate: int | None
    ) -> None:
        self.container = container
        self._kind, self._origin, self._rate = kind, origin, rate
        self._encoder: Encoder | None = None
        self._converter: av.AudioResampler | None = None
        self._form: tuple[Any, ...] = ()
        self._layout = ""

    @property
    def shape(self) -> Shape:
        """Return what has been written, once that is something."""
        assert self._encoder
        settings = self._encoder.settings
        return Shape(settings.rate, settings.channels, self._encoder.written)

    def write(self, sound: Sound) -> None:
        """Add `sound` to the file."""
        samples = np.ascontiguousarray(sound.samples)
        channels = samples.shape[1]
        if not self._encoder:
            settings = choose_settings(self._kind, self._origin, sound.rate, channels, self._rate)
            self._encoder = open_encoder(self.container, settings)
            write_tags(self.container, self._encoder.stream, TYPES[self._kind], self._origin.tags)
        form = sound.rate, channels, samples.dtype
        if form != self._form:
            self._convert(None)
            settings = self._encoder.settings
            self._converter = av.AudioResampler(
                settings.format, settings.layout, settings.rate, threads=1
            )
            self._form, self._layout = form, source_layout(settings.encoder, channels, self._origin)
        frame = av.AudioFrame.from_ndarray(
            samples.reshape(1, -1),
            PACKED_FORMATS[samples.dtype.name],
            self._layout,
        )
        frame.rate = sound.rate
        self._convert(frame)

    def _convert(self, frame: av.AudioFrame | None) -> None:
        """Encode a frame in the encoder's form. None flushes the converter."""
        if self._encoder and self._converter:
            for converted in self._converter.resample(frame):
                self.container.mux(list(self._encoder.encode(converted)))

    def finish(self) -> None:
        """Complete the file."""
        self._convert(None)
        if self._encoder:
            for packet in self._encoder.finish():
                self.container.mux_one(packet)
        self.container.close()

    def close(self) -> None:
        """Give up the encoder and the container, finished or not."""
        if self._encoder:
            self._encoder.close()
        with suppress(av.FFmpegError, OSError):
            self.container.close()


def _can_rewind(file: BinaryIO) -> bool:
    """Return whether a header at the start of `file` can be filled in afterwards."""
    with suppress(io.UnsupportedOperation):
        if fcntl.fcntl(file, fcntl.F_GETFL) & os.O_APPEND:
            return False
    return file.seekable() and file.tell() == 0


@contextmanager
def _sink(file: BinaryIO, kind: str) -> Iterator[Any]:
    """Yield what FFmpeg should write to, so that `file` ends up valid even if it is a pipe."""
    if _can_rewind(file):
        yield file
    elif TYPES[kind].streams:
        yield SimpleNamespace(write=file.write)
    else:
        with tempfile.TemporaryFile(prefix="smseg-") as scratch:
            yield scratch
            scratch.seek(0)
            shutil.copyfileobj(scratch, file, BUFFER_SIZE)


@contextmanager
def writing(file: BinaryIO, kind: str, origin: Origin, rate: int | None = None) -> Iterator[Writer]:
    """Yield a writer of the type `kind`, at `rate` Hz if that is given."""
    entry = TYPES[kind]
    options = {**entry.options, "fflags": "+bitexact"}
    with _sink(file, kind) as sink:
        container = av.open(
            sink, "w", entry.muxer, container_options=options, buffer_size=BUFFER_SIZE
        )
        writer = Writer(container, kind, origin, rate)
        try:
            yield writer
            writer.finish()
            if entry.muxer == "wav" and origin.tags.chapters and sink is file:
                append_markers(file, origin.tags.chapters, writer.shape.rate)
        except av.FFmpegError as error:
            raise Fault(
                f"can't be written as {kind}; try --mono, --rate or another type ({error.strerror})"
            ) from None
        finally:
            writer.close()
