"""The shipped network in torch, and its export to the arrays that smseg runs with numpy."""

from pathlib import Path

import numpy as np
import torch
from bank import TEACHER_WIDTH
from scenes import CLASSES
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights

from smseg.arrays import Arrays
from smseg.features.network.frontend import FRAMES_PER_STEP

STEM_WIDTHS, WIDTH = (16, 32, 48), 128
STEM_BANDS = 7  # left after three convolutions
DILATIONS = (1, 2, 4, 8, 16, 2)
INPUT_SCALES = (0.3, 0.5, 2.0)
# How many outputs the last layer has for each purpose, at every step.
OUTPUTS = {
    "class": len(CLASSES),
    "change": 1,
    "activity": FRAMES_PER_STEP,
    "male": 1,
    "singing": 1,
    "teacher": TEACHER_WIDTH,
}


def fast_precision() -> torch.autocast:
    """Return a context that computes in bfloat16, on CPUs where that is about twice as fast."""
    return torch.autocast("cpu", enabled=torch.cpu.get_capabilities().get("avx512_bf16", False))


class Unit(nn.Module):
    """A convolution with its batch norm and ReLU."""

    def __init__(
        self, inputs: int, outputs: int, kernel: tuple[int, int], stride: tuple[int, int] = (1, 1)
    ) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, outputs, kernel, stride, bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, planes: Tensor) -> Tensor:
        """Return (batch, outputs, time, bands)."""
        return self.norm(self.convolution(planes)).relu_()

    def on_patches(self, patches: Tensor) -> Tensor:
        """Return (batch, steps, outputs), from each step's inputs laid out as (taps, inputs).

        On a CPU this product trains three times as fast as the convolution that it equals.
        """
        kernel = self.convolution.weight.permute(0, 2, 3, 1).flatten(1)
        rows = patches.flatten(0, 1) @ kernel.T
        return self.norm(rows[..., None, None]).relu().view(*patches.shape[:2], -1)


class Network(nn.Module):
    """Takes (batch, frames, bands, 3), as `programmes.network_input` makes it."""

    def __init__(self) -> None:
        super().__init__()
        first, second, third = STEM_WIDTHS
        self.stem = nn.Sequential(
            Unit(len(INPUT_SCALES), first, (4, 4), (2, 2)),
            Unit(first, second, (4, 4), (2, 2)),
            Unit(second, third, (3, 4), (1, 2)),
            Unit(third, WIDTH, (1, STEM_BANDS)),
        )
        self.context = nn.ModuleList(Unit(WIDTH, WIDTH, (3, 1)) for _ in DILATIONS)
        self.head = nn.Linear(WIDTH, sum(OUTPUTS.values()))

    def embed(self, channels: Tensor) -> Tensor:
        """Return the last layer's values, (batch, steps, WIDTH)."""
        planes = self.stem[:-1]((channels * torch.tensor(INPUT_SCALES)).permute(0, 3, 1, 2))
        rows = self.stem[-1].on_patches(planes.permute(0, 2, 3, 1).flatten(2))
        for layer, dilation in zip(self.context, DILATIONS, strict=True):
            padded = nn.functional.pad(rows, (0, 0, dilation, dilation))
            taps = padded[:, : -2 * dilation], rows, padded[:, 2 * dilation :]
            rows = rows + layer.on_patches(torch.cat(taps, 2))
        return rows

    def forward(self, channels: Tensor) -> dict[str, Tensor]:
        """Return each of OUTPUTS, as (batch, steps, outputs)."""
        with fast_precision():
            rows = self.embed(channels)
        return by_purpose(self.head(rows.float()))


def by_purpose(outputs: Tensor) -> dict[str, Tensor]:
    """Return the last axis split as OUTPUTS says."""
    return dict(zip(OUTPUTS, outputs.split(list(OUTPUTS.values()), -1), strict=True))


def load_average(checkpoint: Path) -> Network:
    """Return the network with the running average of a checkpoint's weights."""
    network, saved = Network(), torch.load(checkpoint)["average"]
    network.load_state_dict({name: saved[f"module.{name}"] for name in network.state_dict()})
    return network.eval()


def export(network: Network) -> Arrays:
    """Return kernels as (time, band, input, output), with the norms and scales folded in."""
    arrays = {"dilations": np.array(DILATIONS)}
    for part in ("stem", "context"):
        for index, unit in enumerate(getattr(network, part)):
            norm = unit.norm
            statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
            kernel, bias = fuse_conv_bn_weights(unit.convolution.weight, None, *statistics)
            arrays[f"{part}{index}.kernel"] = kernel.detach().permute(2, 3, 1, 0).numpy().copy()
            arrays[f"{part}{index}.bias"] = bias.detach().numpy()
    arrays["stem0.kernel"] *= np.array(INPUT_SCALES, np.float32)[:, None]
    return arrays
