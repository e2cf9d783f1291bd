"""Writing audio, as like its source as the output's format allows."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import Any, BinaryIO

import av
import numpy as np
import soundfile

from smseg.audio.options import TYPES
from smseg.audio.origin import Origin
from smseg.audio.sound import Sound
from smseg.errors import Fault

LOSSY_BITS_PER_CHANNEL = 80_000
TAKE_COVERS = {"mp3", "flac", "m4a"}
MUXER_OPTIONS = {"wav": {"rf64": "auto"}, "mp3": {"id3v2_version": "3"}, "m4a": {"brand": "M4A "}}
SAMPLE_FORMATS = {"int16": "s16", "int32": "s32", "float32": "flt", "float64": "dbl"}
# Where a type of file can hold the source's codec as well as its usual one.
KEPT_CODECS = {
    ("m4a", "alac"): "alac",
    ("ogg", "opus"): "libopus",
    ("ogg", "flac"): "flac",
    **{("wav", codec): codec for codec in ("pcm_alaw", "pcm_mulaw", "pcm_u8")},
}
VORBIS_TAGS = {
    "title",
    "artist",
    "album",
    "date",
    "comment",
    "genre",
    "copyright",
    "license",
    "tracknumber",
}
VORBIS_BLOCK = 1 << 15


def _depth(sound: Sound, origin: Origin) -> str:
    if origin.codec.startswith("pcm_"):
        return origin.codec[4:7] if origin.codec[4:7] in ("s24", "s32", "f32", "f64") else "s16"
    return "s24" if origin.codec and origin.is_lossless and sound.samples.itemsize > 2 else "s16"


def _layout(channels: int, origin: Origin) -> str:
    if (
        origin.layout
        and "channels" not in origin.layout
        and av.AudioLayout(origin.layout).nb_channels == channels
    ):
        return origin.layout
    return f"{channels}c" if channels <= 8 else f"{channels} channels"


class _Ffmpeg:
    def __init__(
        self,
        file: BinaryIO,
        kind: str,
        codec_name: str,
        depth: str,
        rate: int,
        layout: str,
        origin: Origin,
    ) -> None:
        codec = av.Codec(codec_name, "w")
        formats = [form.name for form in codec.audio_formats or ()]
        wanted = (
            {"s24": "s32", "f32": "flt", "f64": "dbl"}.get(depth, depth)
            if codec.lossless
            else "flt"
        )
        self.format = next(
            (f for want in (wanted, "s32") for f in formats if f.startswith(want)), formats[0]
        )
        self.rate = min(
            (r for r in codec.audio_rates or [rate] if r >= rate),
            default=max(codec.audio_rates or [rate]),
        )
        options = MUXER_OPTIONS.get(kind, {}) | {"fflags": "+bitexact"}
        self._container = av.open(file, "w", TYPES[kind][0], container_options=options)
        self._container.metadata.update(origin.tags)
        stream = self._container.add_stream(
            codec_name, self.rate, layout=layout, format=self.format
        )
        assert isinstance(stream, av.AudioStream)
        self._stream, self._written = stream, 0
        encoder = stream.codec_context
        if codec_name == "mp2":  # which allows only a few rates
            encoder.bit_rate = 128_000 * (encoder.channels if self.rate >= 32000 else 1)
        elif not codec.lossless:
            inherited = 0 if origin.is_lossless else origin.bit_rate
            most = min(4 * self.rate, 256_000) * encoder.channels
            encoder.bit_rate = min(inherited or LOSSY_BITS_PER_CHANNEL * encoder.channels, most)
        if (cover := origin.cover) and kind in TAKE_COVERS and cover.codec in ("png", "mjpeg"):
            video = self._container.add_mux_stream(
                cover.codec, width=cover.width, height=cover.height
            )
            video.disposition = av.stream.Disposition.attached_pic
            packet: av.Packet[Any] = av.Packet(cover.data)
            packet.stream, packet.pts, packet.time_base = video, 0, Fraction(1, 90000)
            self._container.mux(packet)

    def encode(self, frame: av.AudioFrame) -> None:
        frame.pts, frame.time_base = self._written, Fraction(1, self.rate)
        self._written += frame.samples
        self._container.mux(self._stream.encode(frame))

    def flush(self) -> None:
        self._container.mux(self._stream.encode(None))

    def close(self) -> None:
        self._container.close()


class _Vorbis:
    """Through libsndfile, since PyAV's wheels have only FFmpeg's experimental encoder."""

    format = "flt"

    def __init__(self, file: BinaryIO, rate: int, channels: int, origin: Origin) -> None:
        self.rate = rate
        self._file = soundfile.SoundFile(
            file.fileno(), "w", rate, channels, format="OGG", closefd=False
        )
        for key, value in origin.tags.items():
            if (
                name := {"track": "tracknumber"}.get(key.lower(), key.lower())
            ) in VORBIS_TAGS and value:
                setattr(self._file, name, value)

    def encode(self, frame: av.AudioFrame) -> None:
        samples = frame.to_ndarray().reshape(frame.samples, -1)
        for start in range(0, len(samples), VORBIS_BLOCK):  # libvorbis copies a block to its stack
            self._file.write(samples[start : start + VORBIS_BLOCK])

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        self._file.close()


class Writer:
    """Opens its encoder on the first sound, whose rate and channels the file then keeps."""

    def __init__(self, file: BinaryIO, kind: str, origin: Origin, rate: int | None) -> None:
        self._file, self._kind, self._origin, self._rate = file, kind, origin, rate
        self._encoder: _Ffmpeg | _Vorbis | None = None
        self._converter: av.AudioResampler | None = None
        self._layout = ""
        self._form: tuple[Any, ...] = ()

    def _open(self, sound: Sound) -> _Ffmpeg | _Vorbis:
        origin, rate, channels = self._origin, self._rate or sound.rate, sound.samples.shape[1]
        depth, self._layout = _depth(sound, origin), _layout(channels, origin)
        codec = KEPT_CODECS.get((self._kind, origin.codec)) or TYPES[self._kind][1].format(depth)
        if codec == "vorbis":
            return _Vorbis(self._file, rate, channels, origin)
        return _Ffmpeg(self._file, self._kind, codec, depth, rate, self._layout, origin)

    def _convert(self, frame: av.AudioFrame | None) -> None:
        if self._encoder and self._converter:
            for converted in self._converter.resample(frame):
                self._encoder.encode(converted)

    def write(self, sound: Sound) -> None:
        samples = np.ascontiguousarray(sound.samples)
        self._encoder = self._encoder or self._open(sound)
        if self._rate and self._encoder.rate != self._rate:
            raise Fault(f"{self._kind} can't hold {self._rate} Hz")
        form = sound.rate, samples.shape[1], samples.dtype
        if form != self._form:
            self._convert(None)
            self._converter = av.AudioResampler(
                self._encoder.format, self._layout, self._encoder.rate
            )
            self._form = form
        layout = _layout(samples.shape[1], self._origin)
        frame = av.AudioFrame.from_ndarray(
            samples.reshape(1, -1), SAMPLE_FORMATS[samples.dtype.name], layout
        )
        frame.rate = sound.rate
        self._convert(frame)

    def finish(self) -> None:
        self._convert(None)
        if self._encoder:
            self._encoder.flush()
            self._encoder.close()

    def abandon(self) -> None:
        with suppress(av.FFmpegError, OSError, soundfile.LibsndfileError):
            if self._encoder:
                self._encoder.close()


@contextmanager
def writing(file: BinaryIO, kind: str, origin: Origin, rate: int | None = None) -> Iterator[Writer]:
    writer = Writer(file, kind, origin, rate)
    try:
        yield writer
        writer.finish()
    except (av.FFmpegError, soundfile.LibsndfileError) as error:
        raise Fault(
            f"can't be written as {kind}; try --mono, --rate or another type ({error})"
        ) from None
    finally:
        writer.abandon()
