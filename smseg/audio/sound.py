"""Decoded audio, as the file holds it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smseg.arrays import Floats
from smseg.audio.options import HIGHEST_RATE, LOWEST_RATE, MOST_CHANNELS
from smseg.errors import Fault

# Samples in a full-sized piece, over all its channels.
PIECE = 1 << 19

WarnCallback = Callable[[str], None]


class Sound(NamedTuple):
    """A piece of a recording, at its own rate and with all its channels."""

    samples: NDArray[Any]  # (frames, channels): int16, int32 or floats, in either memory order
    rate: int  # Hz
    bass_channel: int | None = None  # a surround mix's LFE
    waiting: bool = False  # live input has paused after these samples
    is_decoded: bool = False  # by FFmpeg, which is about as much work as all that follows


def check_limits(rate: int, channels: int) -> None:
    """Refuse a sample rate or a number of channels that no real recording has."""
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise Fault(f"a sample rate of {rate} Hz is outside {LOWEST_RATE} to {HIGHEST_RATE}")
    if not 1 <= channels <= MOST_CHANNELS:
        raise Fault(f"{channels} channels is outside 1 to {MOST_CHANNELS}")


def full_scale(samples: NDArray[Any]) -> int:
    """Return the value that stands for 1.0 in the type of `samples`."""
    return 1 << (8 * samples.itemsize - 1) if samples.dtype.kind == "i" else 1


def as_floats(samples: NDArray[Any]) -> Floats:
    """Return `samples` as float32, with full scale at 1. They are copied only if they differ."""
    if samples.dtype == np.float32:
        return samples
    floats: Floats = np.multiply(samples, 1 / full_scale(samples), dtype=np.float32)
    return floats
