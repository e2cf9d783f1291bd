"""Train the network. Run again, it resumes from its last checkpoint."""

from collections.abc import Iterable
from pathlib import Path

import click
import numpy as np
import torch
from bank import Bank
from programmes import Programmes
from scenes import Studio
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch_network import Network

BATCH, FRESH_SCENES = 8, 6
CHECKPOINT_EVERY = 250
LEARNING_RATE, WEIGHT_DECAY = 0.005, 0.1


class Muon(torch.optim.Optimizer):
    """Momentum, made orthogonal per kernel. torch's own needs bfloat16, which is slow on CPUs."""

    def __init__(self, kernels: Iterable[Tensor]) -> None:
        super().__init__(kernels, {"lr": LEARNING_RATE})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for kernel in group["params"]:
            momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
            update = kernel.grad.lerp(momentum.lerp_(kernel.grad, 0.07), 0.93).flatten(1)
            update /= update.norm() + 1e-9
            for _ in range(5):
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            kernel.mul_(1 - group["lr"] * WEIGHT_DECAY)
            kernel.sub_(update.view(kernel.shape), alpha=group["lr"] * 0.2 * update.shape[1] ** 0.5)


def loss(outputs: Tensor, labels: Tensor) -> Tensor:
    classes = functional.cross_entropy(
        outputs[..., :-1].transpose(1, 2), labels, label_smoothing=0.02
    )
    changed = (labels[:, 1:] != labels[:, :-1]).float()
    return classes + 3 * functional.binary_cross_entropy_with_logits(outputs[:, 1:, -1], changed)


@click.command()
@click.argument("bank", type=Path)
@click.argument("checkpoint", type=Path)
@click.option("--updates", default=20000, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--start", type=Path, help="Begin with the weights of this checkpoint.")
@click.option("--rate", default=LEARNING_RATE, show_default=True, help="The peak learning rate.")
@click.option("--skip", default="", help="Leave out this source.")
def main(
    bank: Path,
    checkpoint: Path,
    updates: int,
    seed: int,
    start: Path | None,
    rate: float,
    skip: str,
) -> None:
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    network = Network().to(memory_format=torch.channels_last)
    if start:
        network.load_state_dict(torch.load(start)["network"])
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.995), use_buffers=True)
    kernels = Muon(weights for weights in network.parameters() if weights.ndim == 4)
    rest = torch.optim.AdamW([weights for weights in network.parameters() if weights.ndim < 4])
    parts = {"network": network, "average": average, "kernels": kernels, "rest": rest}
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done = saved["done"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    programmes = Programmes(
        Studio(Bank(bank, skip=skip), np.random.default_rng([seed, done, updates]))
    )
    losses = []
    for update in range(done + 1, updates + 1):
        for optimiser in (kernels, rest):
            schedule = min(update / 50, 1, 1.5 * (1.01 - update / updates))
            optimiser.param_groups[0]["lr"] = rate * schedule
        programmes.refresh(FRESH_SCENES)
        inputs, labels = map(torch.from_numpy, programmes.batch(BATCH))
        network.zero_grad()
        batch_loss = loss(network(inputs), labels)
        batch_loss.backward()
        kernels.step()
        rest.step()
        average.update_parameters(network)
        losses.append(batch_loss.item())
        if update % CHECKPOINT_EVERY == 0 or update == updates:
            print(f"{update}\t{np.mean(losses[-CHECKPOINT_EVERY:]):.4f}", flush=True)
            partial = checkpoint.with_suffix(".partial")
            torch.save(
                {"done": update} | {name: part.state_dict() for name, part in parts.items()},
                partial,
            )
            partial.replace(checkpoint)


if __name__ == "__main__":
    main()
