"""Silence, by rule: the network is deaf to level, so it can't tell hiss from loud noise."""

import numpy as np

from smseg.arrays import Floats, windows
from smseg.features.network.frontend import BANDS, FRAMES_PER_STEP
from smseg.stream import Blocks, chunked

# Two seconds of steps are quiet if all are inaudible, or all are faint and level like room tone.
REACH = 12
INAUDIBLE, FAINT, LEVEL_RANGE = 10 ** (-68 / 10), 10 ** (-56 / 10), 10 ** (9 / 10)
# From one side of a Hann-windowed spectrum to the signal's mean square.
WINDOW_LOSS = 16 / 3
CHUNK = 128


def step_levels(frames: Floats) -> Floats:
    """Return the mean square of each step of band frames, (steps, 1)."""
    powers = np.einsum("sfb->s", frames.reshape(-1, FRAMES_PER_STEP, frames.shape[1])[..., :BANDS])
    # Above zero, so that digital silence differs from the padding beyond the recording.
    levels: Floats = powers[:, None] * (WINDOW_LOSS / FRAMES_PER_STEP) + 1e-20
    return levels


def _quiet(rows: Floats) -> Floats:
    levels, size = rows[:, 0], 2 * REACH + 1
    if levels[levels > 0].min(initial=1) >= FAINT:
        return np.zeros((CHUNK, 1), np.float32)
    loudest = windows(levels, size).max(1)
    softest = windows(np.where(levels > 0, levels, 1), size).min(1)
    quiet = (loudest < INAUDIBLE) | (loudest < FAINT) & (loudest < softest * LEVEL_RANGE)
    centres = (quiet & (levels[REACH:-REACH] > 0)).astype(np.float32)
    covered: Floats = windows(centres, size).max(1, keepdims=True)
    return covered


def quietness(levels: Blocks) -> Blocks:
    """Return a stream of one column: 1 within silence, else 0. It takes one of `step_levels`."""
    return chunked(levels, _quiet, CHUNK, context=(2 * REACH, 2 * REACH))
