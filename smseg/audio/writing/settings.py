"""Choosing the encoder, sample format, rate, channels and bit rate that best keep a source."""

from typing import NamedTuple

import av

from smseg.audio.writing.origin import Origin
from smseg.audio.writing.types import TYPES
from smseg.errors import Fault

# Speech tools such as Kaldi, which are what rates up to this are asked for, read only 16 bits.
SPEECH_RATE = 16000
SAMPLE_FORMATS = {"s16": "s16", "s24": "s32", "s32": "s32", "f32": "flt", "f64": "dbl"}
# Bits per second and channel: from a lossless source; at least, in another codec; at most.
USUAL_BITS, FEWEST_BITS, MOST_BITS = 80_000, 32_000, 256_000
MOST_BITS_PER_SAMPLE = 4
HIGHEST_VORBIS_RATE = 192_000  # libsndfile crashes a little above it
# MP2's bit rates in kbit/s: under 32 kHz, then for one channel and for two.
MP2_LOW_RATE = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)
MP2_MONO = (32, 48, 56, 64, 80, 96, 112, 128, 160, 192)
MP2_STEREO = (64, 96, 112, 128, 160, 192, 224, 256, 320, 384)
# The one layout that Vorbis and Opus have for each count of channels, and AAC's usual ones.
XIPH_LAYOUTS = {3: "3.0", 4: "quad", 5: "5.0", 6: "5.1", 7: "6.1", 8: "7.1"}
LAYOUTS_WITHOUT_BASS = {6: "6.0", 7: "7.0", 8: "octagonal"}
AAC_LAYOUTS = {"5.0(side)": "5.0", "5.1(side)": "5.1"}


class Settings(NamedTuple):
    """An encoder and what it is fed. Names are FFmpeg's."""

    encoder: str
    format: str
    rate: int
    layout: str
    bit_rate: int  # per second; 0 if lossless

    @property
    def channels(self) -> int:
        """Return how many the layout has."""
        return av.AudioLayout(self.layout).nb_channels


def _is_stated(channels: int, origin: Origin) -> bool:
    is_named = bool(origin.layout) and "channels" not in origin.layout
    return is_named and av.AudioLayout(origin.layout).nb_channels == channels


def _needs_mixing(encoder: str, channels: int, origin: Origin) -> bool:
    """Whether a lossy `encoder` would take one of a recorder's tracks for bass, and filter it."""
    if channels not in LAYOUTS_WITHOUT_BASS or _is_stated(channels, origin):
        return False
    return not (encoder.startswith("pcm_") or av.Codec(encoder, "w").lossless)


def source_layout(encoder: str, channels: int, origin: Origin) -> str:
    """Return the layout of `channels` decoded channels: the source's, or else a harmless one."""
    if _is_stated(channels, origin):
        return origin.layout
    if _needs_mixing(encoder, channels, origin):
        return LAYOUTS_WITHOUT_BASS[channels]
    usual = {1: "mono", 2: "stereo"} | ({} if encoder.startswith("pcm_") else XIPH_LAYOUTS)
    return usual.get(channels, f"{channels} channels")


def _layout(encoder: str, channels: int, origin: Origin) -> str:
    layout = source_layout(encoder, channels, origin)
    if channels <= 2:
        return "mono" if channels == 1 else "stereo"
    if encoder in ("libmp3lame", "mp2") or _needs_mixing(encoder, channels, origin):
        return "stereo"
    if encoder in ("vorbis", "libopus"):
        return XIPH_LAYOUTS.get(channels, layout)
    return AAC_LAYOUTS.get(layout, layout) if encoder in ("aac", "alac") else layout


def _sample_format(codec: av.Codec, depth: str) -> str:
    formats = [form.name for form in codec.audio_formats or ()]
    for wanted in (SAMPLE_FORMATS[depth] if codec.lossless else "flt", "s32"):
        if fitting := [name for name in formats if name.startswith(wanted)]:
            return fitting[0]
    return formats[0]


def _bit_rate(codec: av.Codec, rate: int, layout: str, origin: Origin) -> int:
    channels = av.AudioLayout(layout).nb_channels
    same_form = rate == origin.rate and layout == origin.layout
    if origin.bit_rate and same_form and codec.canonical_name == origin.codec:
        wanted = origin.bit_rate
    else:
        wanted = max(origin.bit_rate or USUAL_BITS * channels, FEWEST_BITS * channels)
        wanted = min(wanted, MOST_BITS_PER_SAMPLE * rate * channels)
    if codec.name == "mp2":
        allowed = MP2_LOW_RATE if rate < 32000 else MP2_MONO if channels == 1 else MP2_STEREO
        return 1000 * min(allowed, key=lambda kilobits: abs(1000 * kilobits - wanted))
    return wanted if codec.name == "libmp3lame" else min(wanted, MOST_BITS * channels)


def choose_settings(
    kind: str, origin: Origin, rate: int, channels: int, asked_rate: int | None
) -> Settings:
    """Return how to write sound of this `rate` and count of `channels` in a file of type `kind`."""
    entry, depth = TYPES[kind], origin.depth
    encoder = entry.kept.get(origin.codec, entry.encoder)
    if asked_rate and asked_rate <= SPEECH_RATE:
        depth = "s16"
        if entry.encoder.startswith("pcm_"):
            encoder = entry.encoder
    codec = av.Codec(encoder.format(depth), "w")
    rate = asked_rate or rate
    rates = sorted(codec.audio_rates or [rate])
    if codec.name == "vorbis":
        rates = [min(rate, HIGHEST_VORBIS_RATE)]
    if asked_rate and asked_rate not in rates:
        raise Fault(f"{kind} can't hold {asked_rate} Hz, but {' or '.join(map(str, rates))}")
    rate = next((allowed for allowed in rates if allowed >= rate), rates[-1])
    layout = _layout(codec.name, channels, origin)
    bit_rate = 0 if codec.lossless else _bit_rate(codec, rate, layout, origin)
    return Settings(codec.name, _sample_format(codec, depth), rate, layout, bit_rate)
