"""Frames, spectra and mel filters, shared by the feature sets."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from smseg.arrays import Floats, windows


@cache
def hann(size: int) -> Floats:
    return np.hanning(size + 1)[:-1].astype(np.float32)


def spectrum(frames: Floats, size: int | None = None) -> NDArray[np.complex64]:
    """The DFT of each Hann-windowed frame, divided by the DFT's size."""
    # "forward" is the only scaling that keeps numpy on its float32 path.
    return np.fft.rfft(frames * hann(frames.shape[-1]), size, norm="forward")


def power(bins: NDArray[np.complex64]) -> Floats:
    squared: Floats = np.abs(bins)
    squared *= squared
    return squared


@cache
def mel_filters(rate: int, size: int, bands: int, low: float, high: float) -> Floats:
    """Triangles of height 1, evenly spaced on the HTK mel scale: (bins, bands)."""
    edges = np.geomspace(700 + low, 700 + high, bands + 2) - 700
    left, centre, right = windows(edges, 3).T
    hertz = np.fft.rfftfreq(size, 1 / rate)[:, None]
    rising, falling = (hertz - left) / (centre - left), (right - hertz) / (right - centre)
    filters: Floats = np.minimum(rising, falling).clip(0).astype(np.float32)
    return filters
