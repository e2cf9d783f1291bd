"""What the shipped network hears: mel bands, freed from level and channel colour.

The training recipe calls these same functions.
"""

from functools import cache
from itertools import pairwise

import numpy as np

from smseg.arrays import Floats, windows
from smseg.features.spectra import mel_filters, spectrum

RATE = 16000
FRAME = 512
HOP = 320
BANDS = 70
FRAMES_PER_STEP = 4
STEP = HOP * FRAMES_PER_STEP
# Steadiness is measured in the bands below 3 kHz, where codecs keep the phase.
STEADY_BANDS, STEADY_BINS = 45, 96
GROUP_EDGES = (0, 32, 48, 62)  # bands
SAMPLE_CONTEXT = (FRAME - HOP) // 2 + HOP

# Reach, in steps, of the two running means. Little lies ahead, to keep live output prompt.
LEVEL_BEFORE, LEVEL_AFTER, BAND_REACH = 18, 6, 6
STEPS_BEFORE, STEPS_AFTER = LEVEL_BEFORE + BAND_REACH, LEVEL_AFTER + BAND_REACH
RELATIVE_FLOOR, ABSOLUTE_FLOOR = 1e-4, 1e-12


@cache
def _filter_blocks(bands: int) -> list[tuple[slice, slice, Floats]]:
    """The first mel filters in groups, each with its bins and bands. Elsewhere they are zero."""
    filters, blocks = mel_filters(RATE, FRAME, BANDS, 50, 7600), []
    for first, stop in pairwise([*(edge for edge in GROUP_EDGES if edge < bands), bands]):
        used = np.flatnonzero(filters[:, first:stop].any(1))
        bins, group = slice(used[0], used[-1] + 1), slice(first, stop)
        blocks.append((bins, group, filters[bins, group].copy()))
    return blocks


def _in_bands(values: Floats, out: Floats) -> Floats:
    for bins, group, filters in _filter_blocks(out.shape[1]):
        known = values[:, bins]  # steadiness stops short of its last band's last bins
        np.matmul(known, filters[: known.shape[1]], out=out[:, group])
    return out


def band_frames(samples: Floats) -> Floats:
    """Return, per frame, BANDS powers and then STEADY_BANDS steadiness values.

    Steadiness is the cosine of the change in a partial's phase advance, averaged over the band:
    1 for a held note, near 0 for noise and for the gliding pitch of speech.
    `samples` includes SAMPLE_CONTEXT on each side.
    """
    bins = spectrum(windows(samples, FRAME, HOP))
    magnitudes = np.abs(bins)
    low_bins = np.ascontiguousarray(bins[:, :STEADY_BINS])
    advance = low_bins[1:] * low_bins[:-1].conj()
    change = advance[1:] * advance[:-1].conj()
    frames = np.empty((len(change), BANDS + STEADY_BANDS), magnitudes.dtype)
    held, totals = np.empty((2, len(change), STEADY_BANDS), magnitudes.dtype)
    _in_bands(np.square(magnitudes[1:-1], out=magnitudes[1:-1]), frames[:, :BANDS])
    _in_bands(np.ascontiguousarray(change.real), held)
    _in_bands(np.abs(change), totals)
    totals += ABSOLUTE_FLOOR**2
    np.divide(held, totals, out=frames[:, BANDS:])
    return frames


@cache
def _mean_matrix(rows: int, size: int) -> Floats:
    diagonals = np.tri(rows - size + 1, rows, size - 1) - np.tri(rows - size + 1, rows, -1)
    return (diagonals / size).astype(np.float32)


def _running_mean(steps: Floats, size: int) -> Floats:
    return _mean_matrix(len(steps), size) @ steps


def normalise(frames: Floats) -> Floats:
    """Return band frames as (frames, BANDS, 3), less STEPS_BEFORE and STEPS_AFTER steps of context.

    Channels: log power over the local level; the same less each band's local mean; steadiness.
    """
    steps = frames.reshape(-1, FRAMES_PER_STEP, frames.shape[1])
    powers = steps[..., :BANDS]
    # On such shapes einsum takes a third of the time of a mean.
    step_powers = np.einsum("sfb->s", powers) / (FRAMES_PER_STEP * BANDS)
    level = _running_mean(step_powers, LEVEL_BEFORE + 1 + LEVEL_AFTER) + ABSOLUTE_FLOOR
    relative = powers[LEVEL_BEFORE:-LEVEL_AFTER] / level[:, None, None]
    relative += RELATIVE_FLOOR
    np.log(relative, out=relative)
    band_means = _running_mean(np.einsum("sfb->sb", relative) / FRAMES_PER_STEP, 2 * BAND_REACH + 1)
    relative = relative[BAND_REACH:-BAND_REACH]
    channels = np.zeros((*relative.shape, 3), np.float32)
    channels[..., 0] = relative
    channels[..., 1] = relative - band_means[:, None]
    channels[..., :STEADY_BANDS, 2] = steps[STEPS_BEFORE:-STEPS_AFTER, :, BANDS:]
    return channels.reshape(-1, BANDS, 3)
