"""The shipped network in torch, and its export to the arrays that smseg runs with numpy."""

from pathlib import Path

import numpy as np
import torch
from scenes import CLASSES
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights

from smseg.arrays import Arrays

DILATIONS = (1, 2, 4, 8, 16, 4)


def unit(
    inputs: int, outputs: int, kernel: tuple[int, int], **options: tuple[int, int]
) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, bias=False, **options)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(nn.Module):
    """(batch, frames, bands, 3) in; per step, class scores and the log odds of a change out."""

    def __init__(self, stem: tuple[int, int, int] = (16, 32, 48), width: int = 96) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            unit(3, stem[0], (4, 4), stride=(2, 2)),
            unit(stem[0], stem[1], (4, 4), stride=(2, 2)),
            unit(stem[1], stem[2], (3, 4), stride=(1, 2)),
            unit(stem[2], width, (1, 7)),
        )
        self.context = nn.ModuleList(
            unit(width, width, (3, 1), dilation=(d, 1), padding=(d, 0)) for d in DILATIONS
        )
        self.head = nn.Linear(width, len(CLASSES) + 1)
        self.register_buffer("scale", torch.tensor([0.3, 0.5, 2.0]))

    def embed(self, channels: Tensor) -> Tensor:
        rows = self.stem((channels * self.scale).permute(0, 3, 1, 2))
        for layer in self.context:
            rows = rows + layer(rows)
        return rows[..., 0].transpose(1, 2)

    def forward(self, channels: Tensor) -> Tensor:
        return self.head(self.embed(channels))


def load_average(*checkpoints: Path) -> Network:
    """The mean of the checkpoints' running averages."""
    network, saved = Network(), [torch.load(path)["average"] for path in checkpoints]
    network.load_state_dict(
        {
            name: sum(s[f"module.{name}"] for s in saved) / len(saved)
            for name in network.state_dict()
        }
    )
    return network.eval()


def export(network: Network) -> Arrays:
    """Kernels as (time, band, input, output), with the batch norms and input scale folded in."""
    arrays = {"dilations": np.array(DILATIONS)}
    for part in ("stem", "context"):
        for index, (convolution, norm, _) in enumerate(getattr(network, part)):
            statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
            kernel, bias = fuse_conv_bn_weights(convolution.weight, None, *statistics)
            arrays[f"{part}{index}.kernel"] = kernel.detach().permute(2, 3, 1, 0).numpy().copy()
            arrays[f"{part}{index}.bias"] = bias.detach().numpy()
    arrays["stem0.kernel"] *= network.scale.numpy()[:, None]
    return arrays
