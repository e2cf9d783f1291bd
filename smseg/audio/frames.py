"""A track's decoded frames, with a count of the bytes that gave none."""

import math
import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import av
from av.container import InputContainer

from smseg.audio.containers import adts, flac, length, mp3, ogg
from smseg.audio.sound import WarnCallback
from smseg.io.source import Source

# Bare streams of frames. Their timestamps only count what was read, so losses show in bytes alone.
BARE_FORMATS = {"mp3", "aac", "ac3", "eac3", "loas", "dts"}
# In bytes, by codec. A parser puts the junk that it meets into a packet, which is then larger.
LARGEST_FRAME = {"mp2": 1729, "mp3": 1729, "ac3": 3840, "eac3": 4096}
TAG = re.compile(rb"ID3[\x02-\x04]\x00|APETAGEX|LYRICSBEGIN|^TAG|TAG.{125}$", re.DOTALL)
# Telephone codecs send packets this small, in bytes, in place of a pause. Not all can be decoded.
TELEPHONE_CODECS = {"amr_nb", "amr_wb", "g723_1", "g729", "qcelp", "evrc", "ilbc"}
LARGEST_COMFORT_NOISE = 7
LARGEST_PADDING = 7  # bytes after a chunk's last block, which some writers count as samples
LARGEST_LEFT_OVER = 1 << 18  # bytes after the audio: tags are smaller
MOST_READ_ERRORS = 10000
RUN_SECONDS, LONGEST_RUN = 0.2, 12  # live sound waits this long, or for this many frames

type Packet = av.Packet[av.AudioStream]
Run = list[av.AudioFrame]  # frames with no bytes lost between them


@lru_cache
def _run_length(rate: int, frame_samples: int) -> int:
    return min(math.ceil(RUN_SECONDS * rate / max(frame_samples, 1)), LONGEST_RUN)


class Frames:
    """Iterates over a track's frames, in runs. Its attributes describe the input so far."""

    def __init__(
        self,
        container: InputContainer,
        stream: av.AudioStream,
        source: Source,
        warn: WarnCallback,
        link: ogg.Link | None = None,
        starts_with_junk: bool = False,
    ) -> None:
        self.container, self.stream = container, stream
        self.good_bytes = 0
        self.lost_bytes = 0  # since the reader last set this to 0
        self._recent: deque[Packet] = deque(maxlen=4 * LONGEST_RUN)
        self._source, self._warn, self._link = source, warn, link
        self._starts_with_junk = starts_with_junk
        name, self._codec = container.format.name, stream.codec_context.codec.canonical_name
        self._is_bare_format = name in BARE_FORMATS or (
            name == "wav" and self._codec in LARGEST_FRAME
        )
        self._largest = (
            LARGEST_FRAME.get(self._codec, math.inf) if self._is_bare_format else math.inf
        )
        # In these, FFmpeg flags only a last packet that is shorter than the others.
        self._flags_damage = name not in length.PLAIN_FORMATS
        self._skipped = adts.SkippedBytes(source) if name == adts.FORMAT else None

    @property
    def position(self) -> int:
        """The offset of the latest packet that has one."""
        return next((packet.pos for packet in reversed(self._recent) if packet.pos), 0)

    @property
    def bytes_passed(self) -> int:
        """The most bytes that lay between two of the latest packets."""
        extents = [(packet.pos, packet.pos + packet.size) for packet in self._recent if packet.pos]
        return max((start - end for (_, end), (start, _) in pairwise(extents)), default=0)

    @property
    def is_bare(self) -> bool:
        """Whether timestamps say nothing of what was lost. Ask after the first run."""
        if self.container.format.name == "flac":
            return flac.has_old_numbering(self.stream, bytes(self._recent[-1]))
        return self._is_bare_format

    @property
    def has_lost_start(self) -> bool:
        """Whether damage came before the first frame. Ask just after the first run."""
        has_lost_page = self._link is not None and self._link.has_lost_start
        return self._starts_with_junk or has_lost_page or self.lost_bytes > 0

    def _packets(self) -> Iterator[Packet]:
        has_failed = False
        for _ in range(MOST_READ_ERRORS):
            try:
                packets = self.container.demux(self.stream)
                first = next(packets)
                # On a pipe, FFmpeg takes the tags after the last packet for an error.
                unused = self._source.tell() - self.position
                if has_failed and (first.size or unused > LARGEST_LEFT_OVER):
                    self._warn("has damaged parts")
                yield first
                yield from packets
                return
            except av.FFmpegError, IndexError:
                has_failed = True
        if self._source.peek(1):
            self._warn("has damaged parts")

    def _count_as_lost(self, packet: Packet) -> None:
        is_padding = packet.size < min(self.stream.codec_context.block_align, LARGEST_PADDING + 1)
        if not packet.size or is_padding or (self._is_bare_format and TAG.search(bytes(packet))):
            return
        self.lost_bytes += packet.size
        is_pause = self._codec in TELEPHONE_CODECS and packet.size <= LARGEST_COMFORT_NOISE
        # Recordings of a broadcast begin in mid-frame.
        is_first = not self.good_bytes and packet.size <= self._largest
        if not (is_pause or is_first):
            self._warn("has damaged parts")

    def __iter__(self) -> Iterator[Run]:
        runs = (run for run in self._runs() if run)
        return self._link.restamped(runs, self.stream.index) if self._link else runs

    def _runs(self) -> Iterator[Run]:
        # This loop runs for every 20 ms of sound, so all else is done per run.
        decode = self.stream.codec_context.decode
        largest, flags_damage, remember = self._largest, self._flags_damage, self._recent.append
        run: Run = []
        wanted = 1
        # In bytes from the next packet. Parts of a tag, such as a cover, can pass for frames.
        tag_end = -math.inf
        for packet in self._packets():
            size = packet.size
            tag_end -= size
            if tag_end >= 0:
                continue
            try:
                frames = decode(packet)
                is_whole = size <= largest and not (packet.is_corrupt and flags_damage)
            except av.FFmpegError:
                frames, is_whole = [], False
            if not frames and self._codec in LARGEST_FRAME and self._is_bare_format:
                if end := mp3.tag_end(bytes(packet)):
                    tag_end = end - size
                if tag_end + size > -largest:  # the last false frame reaches past the tag
                    continue
            skipped = self._skipped.before(packet) if self._skipped else 0
            if skipped or not is_whole:
                yield run
                run, wanted = [], 1
                self.lost_bytes += skipped
            if is_whole:
                self.good_bytes += size
            else:
                self._count_as_lost(packet)
            remember(packet)
            run += frames
            if len(run) >= wanted:
                wanted = _run_length(run[-1].rate, run[-1].samples)
                yield run
                run = []
        yield run
