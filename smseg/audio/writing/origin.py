"""What a cut inherits from its source: type, codec, bit rate and tags."""

from contextlib import suppress
from typing import NamedTuple

import av
from av.container import InputContainer

from smseg.audio.containers import wav
from smseg.audio.containers.length import MP4
from smseg.audio.demux import choose_track, clock_zero, is_picture, open_container
from smseg.audio.options import Raw, ReadOptions
from smseg.audio.writing.picture import Picture, find_picture
from smseg.audio.writing.tags import Tags, read_tags
from smseg.audio.writing.types import AUDIO_TYPES, TYPES
from smseg.io.paths import suffix
from smseg.io.source import Source

DEPTHS = {"u8": "s16", "s16": "s16", "s32": "s24", "s64": "f64", "flt": "f32", "dbl": "f64"}
# Types whose demuxer has another name than their muxer, or serves several of them.
TYPES_BY_CODEC = {"opus": "opus", "mp2": "mp2", "aac": "aac"}
# A variable bit rate spends no more bytes than this on a packet of digital silence.
SILENT_PACKET = 10
BIT_RATE_SLACK = 1.1  # packets exceed a true stated rate by their headers


class Origin(NamedTuple):
    """A source's sound as stored. The defaults describe 16-bit samples from nowhere."""

    kind: str = "wav"  # the type of audio file that is most like it
    codec: str = ""
    depth: str = "s16"
    rate: int = 0
    layout: str = ""
    bit_rate: int = 0  # per second, of a lossy codec, where that is needed and known
    tags: Tags = Tags()
    picture: Picture | None = None
    duration: float = 0.0  # in seconds, as the header states or FFmpeg guesses it
    other_tracks: int = 0  # of sound and subtitles


def _own_type(name: str, container: InputContainer, codec: str) -> str:
    """Return the type that the name's suffix claims, or else the content; for a video, wav."""
    claimed = suffix(name)[1:]
    if claimed not in AUDIO_TYPES and any(map(is_picture, container.streams)):
        return "wav"
    if claimed:
        return claimed if claimed in TYPES else "wav"
    demuxers = container.format.name.split(",")
    if demuxers[0] in ("ogg", "mp3", "aac") and codec in TYPES_BY_CODEC:
        return TYPES_BY_CODEC[codec]
    return next((kind for kind in AUDIO_TYPES if TYPES[kind].muxer in demuxers), "wav")


def _depth(decoder: av.AudioCodecContext) -> str:
    if not decoder.format:
        return "s16"
    depth = DEPTHS[decoder.format.packed.name]
    return "s32" if depth == "s24" and decoder.bits_per_raw_sample > 24 else depth


def _measured_bit_rate(container: InputContainer, stream: av.AudioStream) -> int:
    size = ticks = 0
    with suppress(av.FFmpegError, IndexError):
        for packet in container.demux(stream):
            if packet.size > SILENT_PACKET and packet.duration:
                size, ticks = size + packet.size, ticks + packet.duration
    return round(8 * size / float(ticks * stream.time_base)) if ticks else 0


def _of_samples(raw: Raw) -> Origin:
    depth = raw.encoding[:3] if raw.encoding.endswith(("le", "be")) else "s16"
    return Origin(codec=f"pcm_{raw.encoding}", depth=depth, rate=raw.rate)


def _of_container(
    container: InputContainer, name: str, track: int | None, kind: str | None
) -> Origin:
    stream = choose_track(container, track)
    decoder = stream.codec_context
    codec = decoder.codec.canonical_name
    # An MP3's zero is only its encoder's delay, which its chapters leave out too.
    zero = 0 if container.format.name == "mp3" else float(clock_zero(container, stream))
    origin = Origin(
        _own_type(name, container, codec),
        codec,
        rate=decoder.rate,
        layout=decoder.layout.name,
        tags=read_tags(container, stream, zero),
        picture=find_picture(container, stream),
        duration=(container.duration or 0) / av.time_base,
        other_tracks=len(container.streams.audio) + len(container.streams.subtitles) - 1,
    )
    # DTS counts as both, and G.711 as lossy, though 16 bits hold all of it.
    if codec != "dts" and (decoder.codec.lossless or codec.startswith("pcm_")):
        return origin._replace(depth=_depth(decoder))
    bit_rate, target = decoder.bit_rate or 0, TYPES.get(kind or origin.kind)
    # Without an index, FFmpeg guesses from the first packets, which may be silent.
    is_known = bit_rate and container.format.name == MP4
    if not is_known and target and not target.encoder.startswith(("pcm_", "flac")):
        measured = _measured_bit_rate(container, stream)
        bit_rate = measured if measured > bit_rate * BIT_RATE_SLACK else bit_rate
    return origin._replace(bit_rate=bit_rate)


def probe(path: str, name: str, reading: ReadOptions, kind: str | None) -> Origin:
    """Return what a file of type `kind`, or of its own type, inherits from the file at `path`.

    `name` is what the user calls it.
    """
    if reading.raw:
        return _of_samples(reading.raw)
    with Source(path) as source:
        header = wav.header_of(source)
        if not header:
            with open_container(source) as container:
                return _of_container(container, name, reading.track, kind)
        try:  # Searching plain samples for a codec would take FFmpeg longer than cutting them.
            with av.open(
                source, "r", "wav", container_options={"max_probe_packets": "1"}
            ) as container:
                return _of_container(container, name, reading.track, kind)
        except av.FFmpegError:  # its samples need no FFmpeg, only its tags do
            return _of_samples(header.layout)
