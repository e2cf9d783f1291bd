"""Encoding a video's picture anew, as like its source as can be. Times are in seconds."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import av
from av.codec.context import Flags
from av.container import OutputContainer
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, Colorspace

from smseg.audio.writing.picture import PictureReader

FEWEST_TICKS = 30_000  # per second, in the timestamps that are written
JITTER = 0.001  # Matroska and FLV round timestamps to this
# Constant quality at which a second generation is hard to tell from the first.
ENCODER_OPTIONS = {
    "libx264": {"crf": "18"},
    "libx265": {"crf": "20", "x265-params": "log-level=none"},
    "libvpx-vp9": {"crf": "24", "b": "0", "cpu-used": "4", "row-mt": "1"},
}


class PictureEncoder:
    """Adds the spans' frames to a container as a video stream, as the sound moves on."""

    def __init__(
        self,
        container: OutputContainer,
        encoder: str,
        frames: PictureReader,
        spans: Iterable[tuple[float, float]],
    ) -> None:
        # Players that take HEVC's ten bits and high dynamic range don't take them in H.264.
        if encoder == "libx264" and frames.stream.codec_context.name == "hevc":
            encoder = "libx265"
        self._container, self._picture = container, frames.picture
        steps = self._picture.grid.numerator
        self._ticks = steps * math.ceil(FEWEST_TICKS / steps)  # per second
        stream = container.add_stream(encoder, self._picture.rate, ENCODER_OPTIONS[encoder])
        assert isinstance(stream, av.VideoStream)
        self._stream, self._context = stream, stream.codec_context
        self._context.time_base = stream.time_base = Fraction(1, self._ticks)
        self._context.thread_type, self._context.thread_count = "FRAME", 0
        if encoder == "libx265" and container.format.name != "matroska":
            self._context.codec_tag = "hvc1"  # the only one that Apple's players open
        self._inherit_shape(frames)
        self._inherit_colours(frames.first)
        self._frames = frames.joined(spans)
        self._written = -math.inf

    def _inherit_shape(self, frames: PictureReader) -> None:
        first, source, context = frames.first, frames.stream, self._context
        # Colour is stored for pairs of pixels, so encoders refuse odd sizes.
        context.width, context.height = max(first.width // 2, 1) * 2, max(first.height // 2, 1) * 2
        if source.sample_aspect_ratio:
            context.sample_aspect_ratio = source.sample_aspect_ratio
        if matrix := first.side_data.get("DISPLAYMATRIX"):
            self._stream.set_display_matrix(memoryview(bytes(matrix)).cast("i").tolist())
        if first.interlaced_frame and context.name == "libx264":
            context.flags |= Flags.interlaced_dct
            context.field_order = source.codec_context.field_order

    def _inherit_colours(self, first: av.VideoFrame) -> None:
        context = self._context
        formats = {form.name for form in context.codec.video_formats or ()}
        is_rgb = first.format.is_rgb or first.format.has_palette
        context.pix_fmt = (
            first.format.name if first.format.name in formats and not is_rgb else "yuv420p"
        )
        context.colorspace = Colorspace.ITU709 if is_rgb else first.colorspace
        context.color_range = ColorRange.MPEG if is_rgb else first.color_range
        context.color_primaries, context.color_trc = first.color_primaries, first.color_trc
        self._conversion: dict[str, Any] = {"dst_color_range": context.color_range}
        if is_rgb:
            self._conversion["dst_colorspace"] = context.colorspace
        self._reformatter = av.video.reformatter.VideoReformatter()

    def _mux(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            # Only the last one's counts, where a slow picture would outlast its sound.
            packet.duration = round(self._ticks / self._picture.grid)
            self._container.mux_one(packet)

    def _encode(self, time: float, frame: av.VideoFrame) -> None:
        context, grid = self._context, float(self._picture.grid)
        if abs(time - round(time * grid) / grid) <= JITTER:
            time = round(time * grid) / grid
        time = max(time, 0)
        if time < self._written + JITTER:
            return
        form = context.width, context.height, context.pix_fmt
        if (frame.width, frame.height, frame.format.name) != form:
            frame = self._reformatter.reformat(frame, *form, **self._conversion)
        frame.pts, frame.time_base = round(time * self._ticks), context.time_base
        frame.pict_type = PictureType.NONE  # or the encoder would copy the source's choice
        self._mux(frame)
        self._written = time

    def catch_up(self, seconds: float) -> None:
        """Encode frames until the picture is as far on as `seconds` of the output."""
        while self._written < seconds and (timed := next(self._frames, None)):
            self._encode(*timed)

    def finish(self) -> None:
        """Encode the remaining frames."""
        self.catch_up(math.inf)
        self._mux(None)
