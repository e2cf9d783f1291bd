"""The table of the types of file that smseg writes. The command line needs it without numpy."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from smseg.errors import OptionError, check_number

RATES = (8000, 384_000)  # the lowest and the highest


class FileType(NamedTuple):
    """How to write one type of file. Names are FFmpeg's."""

    muxer: str
    encoder: str  # {} stands for the sample depth, such as s16
    kept: Mapping[str, str] = {}  # other codecs that it holds, and their encoders
    options: Mapping[str, str] = {}
    covers: Literal["stream", "attachment", "comment", None] = None
    streams: bool = False  # it opens even if its header can't be filled in afterwards
    video_encoder: str = ""


_WAV_CODECS = {codec: codec for codec in ("pcm_alaw", "pcm_mulaw", "pcm_u8")}
_MP4_CODECS = {"alac": "alac"}
_PCM = ("s16le", "s16be", "s24le", "s24be", "s32le", "s32be", "f32le")
_PCM_CODECS = {f"pcm_{form}": f"pcm_{form}" for form in _PCM}
_MOV_CODECS = _MP4_CODECS | _PCM_CODECS | {"pcm_f32be": "pcm_f32be"}
_OGG_CODECS = {"opus": "libopus", "flac": "flac"}
_MKV_CODECS = _MOV_CODECS | _OGG_CODECS | {"pcm_f32be": "pcm_f32le"}
_ID3 = {"id3v2_version": "3"}  # Windows reads no later version
_AIFF = FileType("aiff", "pcm_{}be", options=_ID3 | {"write_id3v2": "1"})
_OGG = FileType("ogg", "vorbis", _OGG_CODECS, covers="comment", streams=True)
_MP4 = FileType("mp4", "aac", _MP4_CODECS, covers="stream", video_encoder="libx264")

# By suffix. Of those that share a muxer, the first is the usual one.
TYPES = {
    "wav": FileType("wav", "pcm_{}le", _WAV_CODECS, {"rf64": "auto"}, streams=True),
    "w64": FileType("w64", "pcm_{}le"),
    "aiff": _AIFF,
    "aif": _AIFF,
    "au": FileType("au", "pcm_{}be", streams=True),
    "caf": FileType("caf", "pcm_{}le"),
    "flac": FileType("flac", "flac", covers="stream"),
    "wv": FileType("wv", "wavpack"),
    "mka": FileType("matroska", "flac", covers="attachment"),
    "mp3": FileType("mp3", "libmp3lame", options=_ID3, covers="stream"),
    "mp2": FileType("mp2", "mp2", streams=True),
    "m4a": FileType("mp4", "aac", _MP4_CODECS, {"brand": "M4A "}, covers="stream"),
    "m4b": FileType("mp4", "aac", _MP4_CODECS, {"brand": "M4B "}, covers="stream"),
    "aac": FileType("adts", "aac", options={"write_id3v2": "1"}, streams=True),
    "ogg": _OGG,
    "oga": _OGG,
    "opus": FileType("opus", "libopus", covers="comment", streams=True),
    "mp4": _MP4,
    "m4v": _MP4,
    "mov": FileType("mov", "aac", _MOV_CODECS, video_encoder="libx264"),
    "mkv": FileType("matroska", "aac", _MKV_CODECS, covers="attachment", video_encoder="libx264"),
    "webm": FileType("webm", "libopus", video_encoder="libvpx-vp9"),
}
AUDIO_TYPES = [name for name, entry in TYPES.items() if not entry.video_encoder]


def check_type(kind: str, choices: list[str]) -> None:
    """Refuse a type of file that isn't among `choices`."""
    if kind not in choices:
        raise OptionError(f"can't write .{kind}; choose from {', '.join(choices)}")


def check_rate(rate: int | None) -> None:
    """Refuse a sample rate to write at, in Hz, that is out of range."""
    if rate is not None:
        check_number("--rate", rate, *RATES, whole=True)
