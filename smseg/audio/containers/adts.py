"""Bare AAC, whose demuxer passes over damaged bytes without a word."""

import av

from smseg.audio.containers.chunks import TAG_MARKS
from smseg.io.source import Source

FORMAT = "aac"  # FFmpeg's name


class SkippedBytes:
    """Finds each packet among the bytes in the source's history, to see what lay between them."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._expected: int | None = None  # the offset at which the next packet should begin

    def before(self, packet: av.Packet[av.AudioStream]) -> int:
        """Return how many bytes, other than tags, were skipped just before `packet`."""
        history, data = self._source.history or bytearray(), bytes(packet)
        found = 0 if history.startswith(data) else history.find(data)
        if found < 0 or not data:
            return 0
        offset = self._source.tell() - len(history) + found
        is_expected = self._expected is None or history.startswith(TAG_MARKS)
        skipped = 0 if is_expected else offset - (self._expected or 0)
        self._expected = offset + len(data)
        del history[: found + len(data)]
        return skipped
