"""Train the network. Run again, it resumes from its last checkpoint."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import click
import numpy as np
import torch
from bank import MALE, SINGING, TALK, TEACHER, TEACHER_WIDTH, Bank
from programmes import Excerpt, Programmes
from scenes import Studio
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, IterableDataset
from torch_network import Network

from smseg.features.network.frontend import FRAMES_PER_STEP

FIRST_SCENES, FRESH_SCENES = 300, 4
CHECKPOINT_EVERY = 250
LEARNING_RATE, WEIGHT_DECAY, WARM_UP, AVERAGING = 0.005, 0.06, 50, 0.995
LOSS_WEIGHTS = {"class": 1, "change": 3, "activity": 3, "male": 1, "singing": 1.2, "teacher": 3}
SMOOTHING = 0.01
FEW_MARKS = 50  # a batch with hardly any known marks counts for less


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


class Batches(IterableDataset):
    """Endless batches, mixed in a process of their own."""

    def __init__(self, bank: Path, seed: list[int], first_scenes: int) -> None:
        self.bank, self.seed, self.first_scenes = bank, seed, first_scenes

    def __iter__(self) -> Iterator[Excerpt]:
        programmes = Programmes(Studio(Bank(self.bank), np.random.default_rng(self.seed)))
        programmes.refresh(self.first_scenes)
        while True:
            programmes.refresh(FRESH_SCENES)
            yield programmes.batch()


def binary_loss(odds: Tensor, marks: Tensor) -> Tensor:
    """Return the mean cross-entropy over the marks that are known."""
    weights = (~marks.isnan()).float()
    targets = marks.nan_to_num() * (1 - SMOOTHING) + SMOOTHING / 2
    total = functional.binary_cross_entropy_with_logits(odds, targets, weights, reduction="sum")
    return total / (weights.sum() + FEW_MARKS)


def losses(outputs: dict[str, Tensor], batch: Excerpt) -> dict[str, Tensor]:
    """Return the loss of each kind of output."""
    marks, centres = batch.marks.float(), slice(FRAMES_PER_STEP // 2, None, FRAMES_PER_STEP)
    classes, taught = batch.classes[:, centres], marks[:, centres, TEACHER]
    changed = (classes[:, 1:] != classes[:, :-1]).float()
    known = ~taught.isnan()
    misses = functional.smooth_l1_loss(outputs["teacher"], taught.nan_to_num(), reduction="none")
    return {
        "class": functional.cross_entropy(
            outputs["class"].transpose(1, 2), classes, label_smoothing=SMOOTHING
        ),
        "change": functional.binary_cross_entropy_with_logits(outputs["change"][:, 1:, 0], changed),
        "activity": binary_loss(outputs["activity"].flatten(1), marks[..., TALK]),
        "male": binary_loss(outputs["male"][..., 0], marks[:, centres, MALE]),
        "singing": binary_loss(outputs["singing"][..., 0], marks[:, centres, SINGING]),
        "teacher": (misses * known).sum() / (known.sum() + FEW_MARKS * TEACHER_WIDTH),
    }


class Trainer:
    """A network with its optimisers, and the running average of its weights."""

    def __init__(self) -> None:
        self.network = Network().to(memory_format=torch.channels_last)
        weights = list(self.network.parameters())
        self.average = AveragedModel(
            self.network, multi_avg_fn=get_ema_multi_avg_fn(AVERAGING), use_buffers=True
        )
        self.kernels = Muon(part for part in weights if part.ndim == 4)
        self.rest = torch.optim.AdamW([part for part in weights if part.ndim < 4])

    def update(self, batch: Excerpt, rate: float) -> dict[str, float]:
        """Learn from a batch, and return its losses."""
        self.network.zero_grad()
        found = losses(self.network(batch.frames), batch)
        sum(LOSS_WEIGHTS[name] * loss for name, loss in found.items()).backward()
        for optimiser in (self.kernels, self.rest):
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        self.average.update_parameters(self.network)
        return {name: loss.item() for name, loss in found.items()}

    def save(self, checkpoint: Path, done: int) -> None:
        """Write a checkpoint, whole or not at all."""
        partial = checkpoint.with_suffix(".partial")
        torch.save({"done": done} | {k: v.state_dict() for k, v in vars(self).items()}, partial)
        partial.replace(checkpoint)

    def resume(self, checkpoint: Path) -> int:
        """Load a checkpoint, and return how many updates it has had."""
        saved = torch.load(checkpoint)
        for name, part in vars(self).items():
            part.load_state_dict(saved[name])
        return saved["done"]


@click.command()
@click.argument("bank", type=Path)
@click.argument("checkpoint", type=Path)
@click.option("--updates", type=int, required=True)
@click.option("--seed", default=0, show_default=True)
def main(bank: Path, checkpoint: Path, updates: int, seed: int) -> None:
    """Train on BANK until CHECKPOINT has had so many updates."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    trainer, history = Trainer(), []
    done = trainer.resume(checkpoint) if checkpoint.exists() else 0
    batches = Batches(bank, [seed, done], min(FIRST_SCENES, updates))
    loader = DataLoader(batches, batch_size=None, num_workers=1, prefetch_factor=8)
    for update, batch in zip(range(done + 1, updates + 1), loader, strict=False):
        schedule = min(update / WARM_UP, 1, 1.5 * (1.01 - update / updates))
        history.append(trainer.update(batch, LEARNING_RATE * schedule))
        if update % CHECKPOINT_EVERY == 0 or update == updates:
            means = (f"{name} {np.mean([h[name] for h in history]):.4f}" for name in LOSS_WEIGHTS)
            print(update, *means, sep="\t", flush=True)
            history.clear()
            trainer.save(checkpoint, update)


if __name__ == "__main__":
    main()
