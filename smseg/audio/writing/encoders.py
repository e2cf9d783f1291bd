"""Audio encoders, each adding one stream to a container."""

import io
import struct
import tempfile
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import OutputContainer
from av.packet import PacketSideData, packet_sidedata_type_from_literal

from smseg.audio.writing.settings import XIPH_LAYOUTS, Settings
from smseg.errors import Fault

Packets = Iterator["av.Packet[Any]"]

LAME_QUALITY = 3  # LAME's own default
LAME_DELAY = 1105  # samples that a decoder gives before the first real one
# Where each of Vorbis's channels is in FFmpeg's order.
VORBIS_ORDER = {
    3: [0, 2, 1],
    5: [0, 2, 1, 3, 4],
    6: [0, 2, 1, 4, 5, 3],
    7: [0, 2, 1, 5, 6, 4, 3],
    8: [0, 2, 1, 6, 7, 4, 5, 3],
}
VORBIS_BLOCK = 1 << 15  # libvorbis copies a block to its stack
VORBIS_LEVELS = [1 - step / 20 for step in range(21)]  # of compression, from small to large files
NOMINAL_BIT_RATE = struct.Struct("<48xi")  # in an Ogg Vorbis file's first page
NO_ROOM = "there is no room for its scratch file; make some, or set TMPDIR"


class Encoder:
    """One of FFmpeg's encoders. `written` counts the samples of each channel."""

    def __init__(self, container: OutputContainer, settings: Settings) -> None:
        stream = container.add_stream(
            settings.encoder, settings.rate, layout=settings.layout, format=settings.format
        )
        assert isinstance(stream, av.AudioStream)
        self.stream, self.settings, self.written = stream, settings, 0
        if settings.bit_rate:
            stream.codec_context.bit_rate = settings.bit_rate
        if settings.encoder == "libopus" and settings.channels in XIPH_LAYOUTS:
            # Left to choose, FFmpeg mixes up the channels of 5.0 and 6.1.
            stream.codec_context.options = {"mapping_family": "1"}

    def encode(self, frame: av.AudioFrame) -> Packets:
        """Return the packets that are ready once `frame`, in the settings' form, is added."""
        frame.pts, frame.time_base = self.written, Fraction(1, self.settings.rate)
        self.written += frame.samples
        return iter(self.stream.encode(frame))

    def finish(self) -> Packets:
        """Return the remaining packets."""
        return iter(self.stream.encode(None))

    def close(self) -> None:
        """Give up what it holds, finished or not."""


def _mark_padding(packet: av.Packet[Any], before: int, after: int) -> None:
    """Tell the muxer how many samples a player should skip at the sound's start and end."""
    counts = struct.pack("<IIxx", before, after)
    kind = packet_sidedata_type_from_literal("skip_samples")
    padding = PacketSideData(kind, len(counts))  # type: ignore[call-arg]
    padding.update(counts)
    packet.set_sidedata(padding)


class Mp2Encoder(Encoder):
    """FFmpeg's would lose the last samples, which its filters still hold when it is flushed."""

    def finish(self) -> Packets:
        length, delay = self.written, self.stream.codec_context.initial_padding
        silence = av.AudioFrame(self.settings.format, self.settings.layout, delay)
        silence.rate = self.settings.rate
        silence.planes[0].update(bytes(silence.planes[0].buffer_size))
        yield from self.encode(silence)
        self.written = length
        yield from super().finish()


class Mp3Encoder(Encoder):
    """Through lameenc. PyAV's own LAME is far slower, and can't be flushed at usual bit rates.

    FFmpeg's encoder is opened only to describe the stream to the muxer.
    """

    def __init__(self, container: OutputContainer, settings: Settings) -> None:
        import lameenc  # type: ignore[import-not-found, unused-ignore]

        super().__init__(container, settings)
        self.stream.codec_context.open()
        self.settings = settings._replace(format="s16")
        self._lame = lameenc.Encoder()
        self._lame.silence()
        self._lame.set_channels(settings.channels)
        self._lame.set_in_sample_rate(settings.rate)
        self._lame.set_out_sample_rate(settings.rate)
        self._lame.set_bit_rate(round(settings.bit_rate / 1000))
        self._lame.set_quality(LAME_QUALITY)
        self._parser = av.CodecContext.create("mp3", "r")
        self._position = -LAME_DELAY  # of the next packet, in samples

    def _stamped(self, packets: Iterable[av.Packet[Any]]) -> Packets:
        size = self.stream.codec_context.frame_size
        for packet in packets:
            if self._position >= self.written:  # nothing but padding
                return
            packet.stream, packet.time_base = self.stream, Fraction(1, self.settings.rate)
            packet.pts = packet.dts = self._position
            before = LAME_DELAY if self._position == -LAME_DELAY else 0
            packet.duration, self._position = size, self._position + size
            after = max(self._position - self.written, 0)
            if before or after:
                _mark_padding(packet, before, after)
            yield packet

    def encode(self, frame: av.AudioFrame) -> Packets:
        self.written += frame.samples
        data = self._lame.encode(frame.to_ndarray().tobytes())
        return self._stamped(self._parser.parse(data) if data else ())

    def finish(self) -> Packets:
        return self._stamped(self._parser.parse(self._lame.flush()) + self._parser.parse(None))


def _open_vorbis(file: int | BinaryIO, rate: int, channels: int, level: float) -> Any:
    import soundfile

    options = {"format": "OGG", "compression_level": level, "closefd": False}
    return soundfile.SoundFile(file, "w", rate, channels, **options)


@cache
def _vorbis_headers(rate: int, channels: int, level: float) -> bytes:
    """Return a file of one sample, which has the headers of any file with these settings."""
    file = io.BytesIO()
    with _open_vorbis(file, rate, channels, level) as vorbis:
        vorbis.write(np.zeros((1, channels)))
    return file.getvalue()


def _nominal_bit_rate(rate: int, channels: int, level: float) -> int:
    return int(NOMINAL_BIT_RATE.unpack_from(_vorbis_headers(rate, channels, level))[0])


@contextmanager
def _in_scratch_file() -> Iterator[None]:
    import soundfile

    try:
        yield
    except soundfile.LibsndfileError:
        raise Fault(NO_ROOM) from None


def _vorbis_level(rate: int, channels: int, bit_rate: int) -> float:
    """Return libsndfile's compression level for a bit rate, which only the encoder can tell."""

    def excess(level: float) -> int:
        return _nominal_bit_rate(rate, channels, level) - bit_rate

    if _nominal_bit_rate(rate, channels, VORBIS_LEVELS[0]) <= 0:  # it knows none for this rate
        return VORBIS_LEVELS[len(VORBIS_LEVELS) // 2]
    above = bisect_left(VORBIS_LEVELS, 0, key=excess)
    return min(VORBIS_LEVELS[max(above - 1, 0) : above + 1], key=lambda level: abs(excess(level)))


class VorbisEncoder(Encoder):
    """Through libsndfile, since PyAV's wheels have only FFmpeg's experimental encoder.

    libsndfile knows few tags, so it writes a scratch file, whose packets FFmpeg then takes over.
    """

    def __init__(self, container: OutputContainer, settings: Settings) -> None:
        self.settings, self.written = settings._replace(format="flt"), 0
        channels = settings.channels
        self._order = VORBIS_ORDER.get(channels, list(range(channels)))
        self._scratch = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        level = _vorbis_level(settings.rate, channels, settings.bit_rate)
        self._vorbis = _open_vorbis(self._scratch.fileno(), settings.rate, channels, level)
        headers = io.BytesIO(_vorbis_headers(settings.rate, channels, level))
        with av.open(headers, "r", "ogg") as template:
            self.stream = container.add_stream_from_template(template.streams.audio[0], True)

    def encode(self, frame: av.AudioFrame) -> Packets:
        self.written += frame.samples
        samples = frame.to_ndarray().reshape(frame.samples, -1)[:, self._order]
        with _in_scratch_file():
            for start in range(0, len(samples), VORBIS_BLOCK):
                self._vorbis.write(samples[start : start + VORBIS_BLOCK])
        return iter(())

    def finish(self) -> Packets:
        with _in_scratch_file():
            self._vorbis.close()
        self._scratch.seek(0)
        left = self.written
        with av.open(self._scratch, "r", "ogg") as encoded:
            for packet in encoded.demux(audio=0):
                if packet.size:
                    # The last packet's length tells where the sound ends.
                    left = self.written - (packet.pts or 0)
                    packet.duration = min(packet.duration or 0, left)
                    left -= packet.duration
                    packet.stream = self.stream
                    yield packet
        if left > 0:  # libsndfile doesn't report a failure to write its last pages
            raise Fault(NO_ROOM)

    def close(self) -> None:
        with suppress(Fault), _in_scratch_file():
            self._vorbis.close()
        self._scratch.close()


def open_encoder(container: OutputContainer, settings: Settings) -> Encoder:
    """Return an encoder, whose stream is added to `container`."""
    special = {"libmp3lame": Mp3Encoder, "mp2": Mp2Encoder, "vorbis": VorbisEncoder}
    return special.get(settings.encoder, Encoder)(container, settings)
