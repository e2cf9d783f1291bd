"""Everything but plain WAV and raw samples, through FFmpeg's demuxers and decoders."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import av
import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from smseg.audio.containers import chunks, length, matroska, mp3, ogg, unfinished
from smseg.audio.demux import choose_track, open_container
from smseg.audio.frames import LARGEST_LEFT_OVER, Frames
from smseg.audio.sound import PIECE, Sound, WarnCallback, check_limits
from smseg.audio.timeline import Timeline
from smseg.io.source import Source

# By FFmpeg's packed sample formats.
DTYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}
MP4_START = re.compile(rb"....(ftyp|wide|mdat|free)", re.DOTALL)
MP4_INDEX_SEARCH, LARGEST_AIFF = 256, 1 << 32  # bytes


def _samples(frame: av.AudioFrame) -> NDArray[Any]:
    """Return (frames, channels), as a view where possible: copies cost as much as mixing down."""
    dtype, channels = DTYPES[frame.format.packed.name], frame.layout.nb_channels
    buffers = [memoryview(plane) for plane in frame.planes]
    if not frame.format.is_planar:
        packed = np.frombuffer(buffers[0], dtype, frame.samples * channels)
        return packed.reshape(-1, channels)
    planes = [np.frombuffer(buffer, dtype, frame.samples) for buffer in buffers]
    first, addresses = planes[0], [plane.buffer_ptr for plane in frame.planes]
    if any(after - before != first.nbytes for before, after in pairwise(addresses)):
        return np.stack(planes).T
    return as_strided(first, (frame.samples, channels), (first.itemsize, first.nbytes))


def _sound(frame: av.AudioFrame, waiting: bool = False) -> Sound:
    check_limits(frame.rate, frame.layout.nb_channels)
    samples, names = _samples(frame), [channel.name for channel in frame.layout.channels]
    if samples.dtype == np.uint8:
        samples = (samples.astype(np.int16) - 128) << 8
    elif samples.dtype == np.int64:
        samples = (samples >> 32).astype(np.int32)
    bass_channel = names.index("LFE") if "LFE" in names else None
    return Sound(samples, frame.rate, bass_channel, waiting, is_decoded=True)


def _drained(fifo: av.AudioFifo, waiting: bool = False) -> Iterator[Sound]:
    """Yield what `fifo` holds, if anything, as one sound."""
    if fifo.samples and (frame := fifo.read()):
        yield _sound(frame, waiting)


def _silence(seconds: float, like: Sound) -> Iterator[Sound]:
    """Yield silence of the same rate, channels and sample type as `like`."""
    channels, total = like.samples.shape[1], round(seconds * like.rate)
    for start in range(0, total, PIECE // channels):
        shape = (min(PIECE // channels, total - start), channels)
        yield like._replace(samples=np.zeros(shape, like.samples.dtype))


def _gathered(timeline: Timeline, source: Source) -> Iterator[Sound]:
    """Yield the timeline in large pieces, or at once when live input pauses."""
    fifo, gap = av.AudioFifo(), 0.0
    for events in timeline:
        for frame in events:
            if isinstance(frame, float):
                gap += frame
                continue
            if gap and frame.samples:
                yield from _drained(fifo)
                yield from _silence(gap, _sound(frame))
                gap = 0
            frame.pts = None
            try:
                fifo.write(frame)
            except ValueError:  # another rate, layout or sample format from here on
                yield from _drained(fifo)
                fifo = av.AudioFifo()
                fifo.write(frame)
        if fifo.samples:
            waiting = source.pauses()
            if waiting or fifo.samples * fifo.layout.nb_channels >= PIECE:
                yield from _drained(fifo, waiting)
    yield from _drained(fifo)


def _decode_track(
    source: Source, track: int | None, warn: WarnCallback, link: ogg.Link | None = None
) -> Iterator[Sound]:
    stated_size, has_lost_start = length.stated_size(source), matroska.has_lost_start(source)
    with open_container(link or source) as container:
        stream = choose_track(container, track)
        decoder = stream.codec_context
        if decoder.rate:
            check_limits(decoder.rate, max(decoder.channels, 1))
        decoder.thread_count = 1
        for other in container.streams:
            if other.index != stream.index:
                other.discard = av.stream.Discard.all
        timeline = Timeline(Frames(container, stream, source, warn, link, has_lost_start), warn)
        yield from _gathered(timeline, source)
        end = timeline.seconds + max(timeline.zero, 0)
        lacks_time = end < length.stated_end(container, stream) - length.TOLERANCE
        lacks_bytes = source.size < stated_size and (
            source.is_file or (source.tell() < stated_size and not source.peek(1))
        )
        if lacks_time or lacks_bytes:
            warn("is cut short")


def _needs_seeking(source: Source) -> bool:
    """Return whether FFmpeg can read `source` rightly only as a file."""
    if MP4_START.match(source.peek(8)):
        return b"moov" not in source.peek(MP4_INDEX_SEARCH)
    if chunks.framing_of(source) is chunks.CAF and any(
        chunk.name == b"free" for chunk in chunks.leading_chunks(source, chunks.CAF)
    ):
        return True  # on a pipe, FFmpeg fails to step over it
    samples = chunks.samples_chunk(source)
    return samples is not None and not unfinished.is_open_ended(samples)


def decode(source: Source, track: int | None, warn: WarnCallback) -> Iterator[Sound]:
    """Yield the sound of audio track number `track`, the same from a file or a pipe."""
    if source.peek(len(ogg.MARK)) == ogg.MARK:
        while source.peek(len(ogg.MARK)) == ogg.MARK:
            link = ogg.Link(source, warn)
            yield from _decode_track(source, track, warn, link)
            if not link.is_finished:
                warn("is cut short")
    elif source.is_file:
        is_too_long = chunks.framing_of(source) is chunks.AIFF and source.size > LARGEST_AIFF
        mp3.hide_size(source)
        yield from _decode_track(source, track, warn)
        if is_too_long:
            warn("goes on past the 4 GiB that an AIFF can hold")
    elif _needs_seeking(source):
        with source.on_disk() as copy:
            yield from _decode_track(copy, track, warn)
    else:
        padding, sounds = mp3.padding(source), _decode_track(source, track, warn)
        yield from sounds if padding is None else mp3.trimmed(sounds, padding, warn)
        if len(source.peek(LARGEST_LEFT_OVER)) == LARGEST_LEFT_OVER:
            warn("goes on past the length in its header")
