"""The default feature set: the network's last layer, then a column that marks silence."""

import numpy as np

from smseg.arrays import Arrays, Floats
from smseg.features.network.frontend import FRAMES_PER_STEP, HOP, SAMPLE_CONTEXT, band_frames
from smseg.features.network.layers import CHUNK, LOWER_CONTEXT, UPPER_REACH, Network
from smseg.features.network.quiet import quietness, step_levels
from smseg.stream import Blocks, Stage, aligned, branch, chunked, with_zeros_around

FRAME_CHUNK = 256


def _columns(blocks: Blocks, chosen: slice) -> Blocks:
    return (block._replace(rows=block.rows[:, chosen]) for block in blocks)


def stages(weights: Arrays) -> list[Stage]:
    """Return two stages of about equal work, from samples to a row every 80 ms."""
    network = Network(weights)
    before, after = LOWER_CONTEXT

    # Between the stages, a last column carries each step's level.
    def lower(frames: Floats) -> Floats:
        return np.hstack([network.lower_stem(frames), step_levels(frames[before:-after])])

    def upper(rows: Floats) -> Floats:
        return np.hstack([network.upper_stem(rows[:, :-1]), rows[UPPER_REACH:-UPPER_REACH, -1:]])

    def begin(samples: Blocks) -> Blocks:
        frames = chunked(samples, band_frames, FRAME_CHUNK, HOP, (SAMPLE_CONTEXT, SAMPLE_CONTEXT))
        frames = with_zeros_around(frames, UPPER_REACH * FRAMES_PER_STEP)
        return chunked(frames, lower, CHUNK, FRAMES_PER_STEP, LOWER_CONTEXT)

    def finish(rows: Blocks) -> Blocks:
        rows = chunked(rows, upper, CHUNK, context=(UPPER_REACH, UPPER_REACH), is_padded=True)
        stems, levels = map(_columns, branch(rows, 2), (slice(-1), slice(-1, None)), strict=True)
        for block, parts in aligned([network.in_context(stems), quietness(levels)]):
            yield block._replace(rows=np.hstack(parts))

    return [begin, finish]
