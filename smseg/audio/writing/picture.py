"""The moving picture of a video, and taking its frames out of spans of time.

Times are in seconds, on the clock that labels use.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import av
from av.container import InputContainer

from smseg.audio.demux import clock_zero, is_picture, open_container
from smseg.audio.frames import Frames
from smseg.audio.sound import WarnCallback
from smseg.audio.timeline import LONGEST_DROPOUT, SPLICED_FORMATS, Timeline
from smseg.errors import Fault
from smseg.io.source import Source

# Frames per second. Cuts in a slower picture fall between its frames, or they would clip words.
SLOWEST_GRID, FASTEST_RATE, USUAL_RATE = 12, 240, Fraction(25)
# At a splice in a broadcast stream, picture and sound may be this many seconds apart.
SPLICE_SLACK = 3.0
# Frames are stored out of order by less than this many seconds.
REORDERING = 1.0
MOST_HELD_BYTES = 32 << 20

TimedFrame = tuple[float, av.VideoFrame]


class Picture(NamedTuple):
    """What a video's header says about its picture."""

    stream_index: int
    sound_index: int  # of the stream whose clock it keeps to
    zero: float  # the timestamp, in seconds, that stands for time 0
    rate: Fraction  # frames per second; the nominal rate, if they vary
    start: float
    end: float  # 0 if it isn't stated
    timecode: str  # of the first frame, if the camera gave one

    @property
    def grid(self) -> Fraction:
        """Return how many times a second it can be cut."""
        return self.rate * math.ceil(SLOWEST_GRID / self.rate)


def find_picture(container: InputContainer, sound: av.AudioStream) -> Picture | None:
    """Return the moving picture that goes with a track of sound, if there is one."""
    programmes = [[stream.index for stream in entry.streams] for entry in container.programs]
    own = next((p for p in programmes if sound.index in p), range(len(container.streams)))
    stream = next((s for s in container.streams.video if is_picture(s) and s.index in own), None)
    if not stream:
        return None
    stated = (rate for rate in (stream.guessed_rate, stream.average_rate) if rate)
    rates = (Fraction(rate.numerator, rate.denominator) for rate in stated)
    rate = next((rate for rate in rates if rate <= FASTEST_RATE), USUAL_RATE)
    zero, tick = float(clock_zero(container, sound)), float(stream.time_base)
    start = 0 if stream.start_time is None else stream.start_time * tick - zero
    end = start + stream.duration * tick if stream.duration else 0
    tagged = [*(part.metadata for part in (stream, *container.streams.data)), container.metadata]
    timecodes = (tags[key] for tags in tagged for key in ("timecode", "TIMECODE") if key in tags)
    return Picture(
        stream.index,
        sound.index,
        zero,
        rate.limit_denominator(1001),
        start,
        end,
        next(timecodes, ""),
    )


class PictureReader:
    """A picture's frames, for one span of time after another. `container` is opened from `path`."""

    def __init__(
        self, container: InputContainer, path: str, picture: Picture, warn: WarnCallback
    ) -> None:
        stream = container.streams[picture.stream_index]
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise Fault("its picture is in a codec that FFmpeg can't decode")
        stream.codec_context.thread_type = "AUTO"
        self.stream, self.picture = stream, picture
        self._container, self._path, self._warn = container, path, warn
        self._is_spliced = container.format.name in SPLICED_FORMATS
        self._wanted = -math.inf  # nothing is needed that was gone by then
        self._frames = self._timed(self._decoded())
        self._shown: av.VideoFrame | None = None
        self._coming = next(self._frames, None)
        if not self._coming:
            raise Fault("holds no picture that can be decoded")
        self.first = self._coming[1]

    def _seconds(self, timestamp: int) -> float:
        return timestamp * float(self.stream.time_base) - self.picture.zero

    def _packets(self) -> Iterator[av.Packet[av.VideoStream]]:
        """Yield the packets to decode, leaving out the groups of frames that nothing needs."""
        held: list[av.Packet[av.VideoStream]] = []
        size = 0
        for packet in self._container.demux(self.stream):
            stamp = packet.dts if packet.pts is None else packet.pts
            is_early = stamp is not None and self._seconds(stamp) < self._wanted - REORDERING
            if is_early and packet.is_keyframe and not self._is_spliced:
                self.stream.codec_context.flush_buffers()
                held, size = [], 0
            held.append(packet)
            size += packet.size
            if not is_early or size > MOST_HELD_BYTES:
                yield from held
                held, size = [], 0

    def _decoded(self) -> Iterator[av.VideoFrame]:
        has_begun = False  # a recording of a broadcast begins with frames that can't be decoded
        try:
            for packet in self._packets():
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    if has_begun:
                        self._warn("has damaged parts in its picture")
                    continue
                has_begun = has_begun or bool(frames)
                yield from frames
        except av.FFmpegError, IndexError:
            self._warn("has a picture that can't be read to its end")

    @cached_property
    def _clocks(self) -> list[tuple[float, float]]:
        """Return each time at which the sound's clock is set, and its shift from then on."""
        with Source(self._path) as source, open_container(source) as container:
            sound = container.streams[self.picture.sound_index]
            assert isinstance(sound, av.AudioStream)
            # Damage is reported by the pass that cuts the sound.
            timeline = Timeline(
                Frames(container, sound, source, lambda _: None, None, False), lambda _: None
            )
            clocks = [(0.0, 0.0)]
            for _ in timeline:
                if (shift := self.picture.zero - timeline.zero) != clocks[-1][1]:
                    clocks.append((timeline.seconds, shift))
        return clocks

    def _shift_after_jump(self, stated: float, expected: float) -> float:
        """Return what to add to the times of frames after a jump, to keep them with the sound."""
        for (start, shift), (end, _) in pairwise([*self._clocks, (math.inf, 0)]):
            if max(start, expected) - SPLICE_SLACK < stated + shift < end:
                return shift
        return expected - stated

    def _timed(self, frames: Iterable[av.VideoFrame]) -> Iterator[TimedFrame]:
        period, shift = float(1 / self.picture.rate), 0.0
        expected = self.picture.start
        for frame in frames:
            stamp = frame.best_effort_timestamp
            stated = expected - shift if stamp is None else self._seconds(stamp)
            if self._is_spliced and not -REORDERING < stated + shift - expected < LONGEST_DROPOUT:
                shift = self._shift_after_jump(stated, expected)
            yield stated + shift, frame
            expected = stated + shift + period

    def _take_before(self, time: float) -> Iterator[TimedFrame]:
        while self._coming and self._coming[0] < time:
            timed, self._shown = self._coming, self._coming[1]
            self._coming = next(self._frames, None)
            yield timed

    def during(self, start: float, end: float) -> Iterator[TimedFrame]:
        """Yield the frames seen between two times on the picture's grid, timed from `start`.

        A frame that stays for long is repeated at either edge that it reaches over.
        """
        period, tick = float(1 / self.picture.rate), float(1 / self.picture.grid)
        slack = tick / 2
        self._wanted = start
        for _ in self._take_before(start - slack):
            pass
        latest = start
        if self._shown and not (self._coming and self._coming[0] < start + slack):
            yield 0, self._shown
        for latest, frame in self._take_before(end - slack):
            yield latest - start, frame
        stop = end if self._coming else min(end, latest + period)
        if self._shown and latest + tick < stop - tick:
            yield stop - tick - start, self._shown

    def joined(self, spans: Iterable[tuple[float, float]]) -> Iterator[TimedFrame]:
        """Yield the frames of the spans, timed as if one followed on from another."""
        elapsed = 0.0
        for start, end in spans:
            for time, frame in self.during(start, end):
                yield elapsed + time, frame
            elapsed += end - start
