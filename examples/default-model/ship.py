"""Turn a checkpoint into a model file: the network, and a tier for each of its outputs."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import torch
from bank import MALE, SINGING, TALK, Bank
from programmes import Programmes, network_input, recolour
from scenes import CLASSES, EFFECT, Studio
from torch_network import Network, by_purpose, export, load_average

from smseg.arrays import Floats, Integers
from smseg.features.extractor import Extractor
from smseg.features.network import frontend
from smseg.features.network.frontend import FRAMES_PER_STEP
from smseg.labels.segments import SILENCE
from smseg.models.classifiers.linear import Settings
from smseg.models.model import Model
from smseg.models.tier import GAP, ChangeDetector, DeadAir, TalkDetector, Tier, Within
from smseg.models.training.fitting import sample_replay, standardiser


class Decoding(NamedTuple):
    """How outputs become labels, in log probability. tune.py chooses these on held-out audio."""

    class_switch: float = 12  # and change_gain times minus the log probability of a change
    change_gain: float = 10
    speech_offset: float = -1  # added to the scores of speech and speech+music
    bed_offset: float = 0.5  # and this to the second of them
    talk_threshold: float = 1
    talk_gain: float = 20
    activity_switch: float = 1
    activity_offset: float = 0
    voice_switch: float = 8
    male_offset: float = 0
    singing_switch: float = 4
    singing_offset: float = 0.5


SHORTEST_PAUSE = 0.25  # seconds
DEAD_AIR_MARGIN = 16  # dB under the programme's mean amplitude, which is about 3 dB under its RMS
# Log odds that no evidence overcomes.
CERTAIN_ODDS = 40.0
TALKING, PLAYING = ("speech", "speech+music"), ("music", "speech+music")
# The class tier remembers more, as it has the most to forget. All must fit in 3 MB.
REPLAYED_PER_CLASS = {"class": 750, "activity": 400, "voice": 300, "singing": 300}
QUIET_EVERY = 250  # of the steps of effects


class Sample(NamedTuple):
    """Embeddings of training scenes, with each step's class and its frames' marks."""

    rows: Floats
    classes: Integers
    marks: Floats  # (steps, FRAMES_PER_STEP, marks)


def sample(network: Network, bank: Path, scenes: int) -> Sample:
    """Return the steps of so many scenes, a few of them marked as silence.

    Each scene stands alone, as users' examples of a new class do. Were they spliced, adapting
    would learn that whatever is near a change belongs to an old class.
    """
    programmes, parts = Programmes(Studio(Bank(bank), np.random.default_rng(0))), []
    programmes.refresh(scenes)
    for frames, marks, classes in programmes.scenes:
        inputs = torch.from_numpy(network_input(recolour(frames, programmes.random)))
        with torch.no_grad():
            parts.append((network.embed(inputs[None])[0].numpy(), classes, marks[:, : MALE + 1]))
    rows, classes, marks = (np.concatenate(part) for part in zip(*parts, strict=True))
    classes, is_quiet = classes[::FRAMES_PER_STEP], np.full(len(rows), False)
    is_quiet[np.flatnonzero(classes == EFFECT)[::QUIET_EVERY]] = True
    classes = np.where(is_quiet, len(CLASSES), classes)
    marks = marks.reshape(len(rows), FRAMES_PER_STEP, -1)
    return Sample(np.column_stack([rows, is_quiet]).astype(np.float32), classes, marks)


class Shipper:
    """Makes models of one network."""

    def __init__(self, network: Network, examples: Sample) -> None:
        self._examples, self._extractor = (
            examples,
            Extractor(["embedding"], {"network": export(network)}, {}),
        )
        self._mean, self._scale = standardiser(examples.rows)
        self._mean[-1], self._scale[-1] = 0, 1  # the embedding's `quiet` column
        weights = np.pad(network.head.weight.detach().numpy(), ((0, 0), (0, 1)))
        bias = network.head.bias.detach().numpy() + weights @ self._mean
        # Each output's weights for standardised rows, and below them its bias.
        heads = by_purpose(torch.from_numpy(np.vstack([(weights * self._scale).T, bias])))
        self._heads = {name: head.numpy() for name, head in heads.items()}

    def _constant(self, value: float) -> Floats:
        return np.append(np.zeros_like(self._mean), np.float32(value))

    def _tier(
        self, name: str, classes: tuple[str, ...], heads: list[Floats], labels: Floats, cost: float
    ) -> Tier:
        """`heads` has (width + 1, classes) for each part; `labels` is (steps, parts), or NaN."""
        known = ~np.isnan(labels).any(1)
        rows = (self._examples.rows[known] - self._mean) / self._scale
        replay = sample_replay(rows, labels[known].astype(int), 0, 0, REPLAYED_PER_CLASS[name])
        fitted = tuple({"weights": head[:-1].copy(), "bias": head[-1].copy()} for head in heads)
        transitions = (np.eye(len(classes)) - 1) * cost
        return Tier(
            name,
            classes,
            "linear",
            Settings(),
            self._mean,
            self._scale,
            fitted,
            transitions,
            replay,
        )

    def _class_tier(self, decoding: Decoding) -> Tier:
        silence = self._constant(-CERTAIN_ODDS)
        silence[-2] = 2 * CERTAIN_ODDS  # the weight of `quiet`
        head = np.column_stack([self._heads["class"], silence])
        head[-1, [CLASSES.index(name) for name in TALKING]] += decoding.speech_offset
        head[-1, CLASSES.index("speech+music")] += decoding.bed_offset
        labels = self._examples.classes[:, None].astype(float)
        change, talk = self._heads["change"][:, 0], self._heads["activity"].mean(1)
        return replace(
            self._tier("class", (*CLASSES, SILENCE), [head], labels, decoding.class_switch),
            change=ChangeDetector(change[:-1].copy(), float(change[-1]), decoding.change_gain),
            talk=TalkDetector(
                talk[:-1],
                float(talk[-1]),
                decoding.talk_threshold,
                decoding.talk_gain,
                ("effect", SILENCE),
            ),
            dead_air=DeadAir("effect", ("speech", "music", "speech+music"), DEAD_AIR_MARGIN),
        )

    def _detector(self, name: str, label: str, marks: Floats, cost: float, offset: float) -> Tier:
        heads = [
            np.column_stack([self._constant(0), odds + self._constant(offset)])
            for odds in self._heads[name].T
        ]
        return self._tier(name, (GAP, label), heads, marks, cost)

    def _voice_tier(self, decoding: Decoding) -> Tier:
        """Its only gaps are outside speech, so a turn's evidence is pooled across its pauses."""
        male = self._heads["male"][:, 0] + self._constant(decoding.male_offset)
        head = np.column_stack([self._constant(-CERTAIN_ODDS), -male / 2, male / 2])
        labels = 1 + self._examples.marks[:, :1, MALE]
        tier = self._tier("voice", (GAP, "female", "male"), [head], labels, decoding.voice_switch)
        tier.transitions[0] /= 2
        tier.transitions[:, 0] /= 2
        return replace(tier, within=Within("class", TALKING))

    def model(self, decoding: Decoding) -> Model:
        """Return the model of all four tiers."""
        talk, sung = self._examples.marks[..., TALK], self._examples.marks[:, :1, SINGING]
        activity = self._detector(
            "activity", "utterance", talk, decoding.activity_switch, decoding.activity_offset
        )
        singing = self._detector(
            "singing", "singing", sung, decoding.singing_switch, decoding.singing_offset
        )
        tiers = (
            self._class_tier(decoding),
            replace(activity, shortest_gap=SHORTEST_PAUSE, within=Within("class", TALKING)),
            self._voice_tier(decoding),
            replace(singing, within=Within("class", PLAYING)),
        )
        return Model(self._extractor, tiers)


def save_probe(network: Network, path: Path) -> None:
    """Write torch's outputs for a chirp in bursts over noise, that spans several chunks."""
    time = np.arange(150 * frontend.STEP) / frontend.RATE
    sound = np.sin(2 * np.pi * 110 * time**2) * (time % 0.7 < 0.4) * 40
    samples = (sound + np.random.default_rng(0).normal(0, 1.5, len(time))).astype(np.int8)
    frames = frontend.band_frames(np.pad(samples / np.float32(128), frontend.SAMPLE_CONTEXT))
    with torch.no_grad():
        embedding = network.embed(torch.from_numpy(network_input(frames))[None])[0]
        male = by_purpose(network.head(embedding))["male"][:, 0]
    np.savez_compressed(path, samples=samples, embedding=embedding.numpy(), male=male.numpy())


@click.command()
@click.argument("bank", type=Path)
@click.argument("checkpoint", type=Path)
@click.argument("model", type=Path)
@click.option("--scenes", default=1500, help="How many scenes the replay rows are drawn from.")
@click.option(
    "--probe", type=Path, help="Also save torch's outputs, which a test holds numpy's to."
)
def main(bank: Path, checkpoint: Path, model: Path, scenes: int, probe: Path | None) -> None:
    """Write MODEL from CHECKPOINT."""
    network = load_average(checkpoint)
    if probe:
        save_probe(network, probe)
    Shipper(network, sample(network, bank, scenes)).model(Decoding()).save(model)


if __name__ == "__main__":
    main()
