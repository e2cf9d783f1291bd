"""Mark the bank with what Whisper's encoder hears in it.

The principal components of its states are a target for the network, and make `embedding` tell
apart sounds that no class does. Small classifiers on the same states also fill in the sex of
voices and the times of singing, where the publishers give none: those marks are model-labelled.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import torch
from bank import MALE, SINGING, TEACHER, TEACHER_WIDTH, Clip, stored_clips
from held_out import is_held_source
from scipy.ndimage import uniform_filter1d
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch_network import fast_precision

from smseg.arrays import Floats
from smseg.features.network.frontend import HOP, RATE

WHISPER, LAYERS = "openai/whisper-base", (2, 4, 6)
# In frames of 20 ms, which are Whisper's too. A state is kept for each cell of frames.
PIECE, SHORTEST_PIECE, CELL = 480, 48, 12
MINUTES_PER_SOURCE = {"effect": 15, "speech": 7, "song": 60, "singing": 5, "music": 0.5}
MORE_MINUTES = {
    **dict.fromkeys(("berklee", "commonvoice"), 55),
    **dict.fromkeys(("yellowstone", "procedural"), 30),
    **dict.fromkeys(("cdda", "vocoded", "apollo"), 18),
    **dict.fromkeys(("librispeech_notext", "songs", "scratch", "gearhead"), 12),
}
# Children, and cartoon voices whose speed was changed, are left out of the voice tier.
SEXLESS_SOURCES = ("young", "hedgewars", "ktuberling", "tuxpaint")
# The log odds, and the cells that they are averaged over, which a guess needs.
GUESSES = {MALE: (3.0, 9), SINGING: (1.2, 3)}


class Heard(NamedTuple):
    """A piece of a clip: its marks, which can be written to, and (cells, values) of states."""

    kind: str
    source: str
    marks: Floats
    states: Floats

    def per_frame(self, cells: Floats) -> Floats:
        """Return a value for each cell as one for each frame."""
        return cells[np.minimum(np.arange(len(self.marks)) // CELL, len(cells) - 1)]


def pieces(edges_path: Path) -> Iterator[Clip]:
    """Yield the pieces of a source that Whisper hears: random ones, up to its share of time."""
    kind, name = edges_path.parent.name, edges_path.stem
    minutes = MORE_MINUTES.get(name, MINUTES_PER_SOURCE.get(kind, 0))
    clips = stored_clips(edges_path, writable=True)
    found = [
        clip.frames(slice(start, start + PIECE))
        for clip in clips
        for start in range(0, len(clip.marks) - CELL, PIECE)
    ]
    frames_left = minutes * 60 * RATE / HOP
    for index in np.random.default_rng(0).permutation(len(found)):
        if frames_left > 0:
            frames_left -= max(len(found[index].marks), SHORTEST_PIECE)
            yield found[index]


class Listener:
    """Whisper's encoder, on pieces shorter than its usual 30 s."""

    def __init__(self) -> None:
        from transformers import WhisperFeatureExtractor, WhisperModel

        self._mels = WhisperFeatureExtractor.from_pretrained(WHISPER)
        self._encoder = WhisperModel.from_pretrained(WHISPER).encoder.eval()

    @torch.no_grad()
    def states(self, piece: Clip) -> Floats:
        """Return the mean state of LAYERS in each cell, as (cells, values)."""
        samples = piece.samples.astype(np.float32)
        samples *= 0.05 / (samples.std() + 1)
        length = max(len(piece.marks), SHORTEST_PIECE) * HOP
        mels = self._mels(samples, sampling_rate=RATE, max_length=length, return_tensors="pt")
        encoder, gelu = self._encoder, torch.nn.functional.gelu
        kept = []
        with fast_precision():
            hidden = gelu(encoder.conv2(gelu(encoder.conv1(mels.input_features)))).transpose(1, 2)
            hidden = hidden + encoder.embed_positions.weight[: hidden.shape[1]]
            for number, layer in enumerate(encoder.layers, 1):
                hidden = layer(hidden, None)
                if number in LAYERS:
                    kept.append(torch.layer_norm(hidden[0], hidden.shape[-1:]).numpy())
        cells = len(piece.marks) // CELL
        return np.hstack(kept)[: cells * CELL].reshape(cells, CELL, -1).mean(1).astype(np.float16)


def training_sources(bank: Path) -> list[Path]:
    """Return the edges file of each source that training hears."""
    paths = sorted(bank.glob("*/*.edges"))
    return [path for path in paths if not is_held_source(path.parent.name, path.stem)]


@click.group()
def main() -> None:
    """Listen to the bank, and then mark it."""


@main.command()
@click.argument("bank", type=Path)
@click.option(
    "--share", type=(int, int), default=(0, 1), help="Take every Nth source, from the Ith: I N."
)
def listen(bank: Path, share: tuple[int, int]) -> None:
    """Store each source's states beside it."""
    listener = Listener()
    for path in training_sources(bank)[share[0] :: share[1]]:
        if not path.with_suffix(".states").exists():
            with path.with_suffix(".partial").open("wb") as file:
                for piece in pieces(path):
                    np.save(file, listener.states(piece))
            path.with_suffix(".partial").rename(path.with_suffix(".states"))
            print("heard", path.parent.name, path.stem, flush=True)


def stored_states(bank: Path) -> Iterator[Heard]:
    """Yield every piece that was heard, with its states averaged over three cells."""
    for path in training_sources(bank):
        with path.with_suffix(".states").open("rb") as file:
            for piece in pieces(path):
                states = uniform_filter1d(np.load(file).astype(np.float32), 3, axis=0)
                yield Heard(path.parent.name, path.stem, piece.marks, states)


def mark_components(heard: list[Heard]) -> None:
    """Set the TEACHER marks. The components are fitted mostly on effects."""
    sample = np.vstack([piece.states[:: 3 if piece.kind == "effect" else 24] for piece in heard])
    reducer = make_pipeline(StandardScaler(), PCA(TEACHER_WIDTH, random_state=0)).fit(sample)
    # Half whitened: the weak components count, but not as much as the strong ones.
    scale = reducer[-1].explained_variance_ ** 0.25
    scale *= np.sqrt(np.mean(scale**2))
    for piece in heard:
        piece.marks[:, TEACHER] = piece.per_frame(reducer.transform(piece.states) / scale)


def guess_unknown(heard: list[Heard], column: int) -> None:
    """Fill a column's unknown marks, where a classifier fitted to the known ones is sure."""
    known = [piece for piece in heard if not np.isnan(piece.marks[:, column]).any()]
    rows = np.vstack([piece.states for piece in known])
    labels = np.concatenate([p.marks[CELL // 2 :: CELL, column][: len(p.states)] for p in known])
    if len(set(labels)) < 2:
        return
    classifier = make_pipeline(
        StandardScaler(), LogisticRegression(alpha=500, class_weight="balanced", max_iter=200)
    ).fit(rows, labels.astype(int))
    least_odds, cells = GUESSES[column]
    for piece in heard:
        if np.isnan(piece.marks[:, column]).all():
            odds = uniform_filter1d(classifier.decision_function(piece.states), cells)
            piece.marks[:, column] = piece.per_frame(
                np.where(np.abs(odds) > least_odds, odds > 0, np.nan)
            )


@main.command()
@click.argument("bank", type=Path)
def mark(bank: Path) -> None:
    """Turn the stored states into marks."""
    heard = list(stored_states(bank))
    mark_components(heard)
    talk = [p for p in heard if p.kind == "speech" and not p.source.startswith(SEXLESS_SOURCES)]
    guess_unknown(talk, MALE)
    guess_unknown([piece for piece in heard if piece.kind in ("song", "music")], SINGING)


if __name__ == "__main__":
    main()
