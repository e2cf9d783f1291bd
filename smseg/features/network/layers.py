"""The shipped network, run by numpy: a 2-D convolutional stem, then dilated residual layers.

Kernels are (time, band, input, output). examples/default-model/ holds its twin in torch.
"""

from functools import partial

import numpy as np

from smseg.arrays import Arrays, Floats
from smseg.features.network import frontend
from smseg.features.network.frontend import FRAMES_PER_STEP
from smseg.stream import Blocks, chunked

STEM_STRIDES = ((2, 2), (2, 2), (1, 2), (1, 1))
LOWER_LAYERS = 2
# On each side, the lower layers need frames, which they get as a whole step, and the upper a step.
LOWER_FRAMES, UPPER_REACH = 3, 1
LOWER_CONTEXT = (
    (frontend.STEPS_BEFORE + 1) * FRAMES_PER_STEP,
    (frontend.STEPS_AFTER + 1) * FRAMES_PER_STEP,
)
CHUNK = 128


def stem_input(frames: Floats) -> Floats:
    """Return (frames, bands, 3), from band frames that include LOWER_CONTEXT."""
    spare = FRAMES_PER_STEP - LOWER_FRAMES
    return frontend.normalise(frames)[spare:-spare]


class Network:
    """Its layers, in three parts, so that two cores can share them."""

    def __init__(self, weights: Arrays) -> None:
        self._weights = weights
        self._tiled: dict[str, tuple[Floats, Floats]] = {}
        self._biases = {
            name.removesuffix(".bias"): bias
            for name, bias in weights.items()
            if name.endswith(".bias")
        }
        # relu(x + b) is max(x, -b) + b. Within the stem, the next layer's bias makes up for the b.
        for index in range(1, len(STEM_STRIDES)):
            kernel, owed = weights[f"stem{index}.kernel"], self._biases[f"stem{index - 1}"]
            self._biases[f"stem{index}"] = self._biases[f"stem{index}"] + owed @ kernel.sum((0, 1))

    def _layer(self, name: str, patches: Floats, count: int, add_bias: bool = True) -> Floats:
        kernel = self._weights[f"{name}.kernel"]
        if name not in self._tiled:  # numpy is several times faster when it needn't broadcast
            bias = np.tile(self._biases[name], (count, 1))
            self._tiled[name] = bias, -bias
        bias, floor = self._tiled[name]
        output: Floats = patches.reshape(count, -1) @ kernel.reshape(-1, kernel.shape[-1])
        np.maximum(output, floor, out=output)
        if add_bias:
            output += bias
        return output

    def _convolve(self, index: int, planes: Floats) -> Floats:
        time_stride, band_stride = STEM_STRIDES[index]
        height, width, depth, _ = self._weights[f"stem{index}.kernel"].shape
        times = (len(planes) - height) // time_stride + 1
        bands = (planes.shape[1] - width) // band_stride + 1
        per_time, per_band, _ = planes.strides
        # Each run of bands is viewed as one item, which numpy copies in a single move.
        runs = np.ndarray(
            (times, bands, height),
            f"V{width * depth * planes.itemsize}",
            planes,
            strides=(time_stride * per_time, band_stride * per_band, per_time),
        )
        patches = runs.copy().view(np.float32)
        is_last = index == len(STEM_STRIDES) - 1
        output = self._layer(f"stem{index}", patches, times * bands, add_bias=is_last)
        return output.reshape(times, bands, -1)

    def lower_stem(self, frames: Floats) -> Floats:
        """Return (CHUNK, values), from as many steps of band frames with their LOWER_CONTEXT."""
        planes = stem_input(frames)
        for index in range(LOWER_LAYERS):
            planes = self._convolve(index, planes)
        return planes.reshape(CHUNK, -1)

    def upper_stem(self, rows: Floats) -> Floats:
        """Return (CHUNK, width), from the lower stem's rows with UPPER_REACH more on each side."""
        depth = self._weights[f"stem{LOWER_LAYERS}.kernel"].shape[2]
        planes = np.ascontiguousarray(rows).reshape(len(rows), -1, depth)
        for index in range(LOWER_LAYERS, len(STEM_STRIDES)):
            planes = self._convolve(index, planes)
        return planes[:, 0]

    def _context(self, index: int, dilation: int, rows: Floats) -> Floats:
        centre = rows[dilation:-dilation]
        patches = np.concatenate([rows[: len(centre)], centre, rows[2 * dilation :]], 1)
        output = self._layer(f"context{index}", patches, len(centre))
        output += centre
        return output

    def in_context(self, rows: Blocks) -> Blocks:
        """Return a stream of the last layer's values, (steps, width), from the upper stem's."""
        for index, dilation in enumerate(self._weights["dilations"].tolist()):
            layer = partial(self._context, index, dilation)
            rows = chunked(rows, layer, CHUNK, context=(dilation, dilation))
        return rows
