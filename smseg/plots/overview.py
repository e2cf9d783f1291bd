"""A recording reduced to a picture's worth of columns, in flat memory."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from smseg.arrays import Floats, windows
from smseg.audio.mono import mono_blocks, resample
from smseg.audio.sound import Sound
from smseg.decoding.decoder import Decoder
from smseg.decoding.options import DecodeOptions
from smseg.decoding.probabilities import label_probabilities
from smseg.decoding.scores import ScoredBlock
from smseg.features.spectra import mel_filters, power, spectrum
from smseg.io.threads import Threads
from smseg.labels.segments import Tiers
from smseg.models.model import Model
from smseg.stream import branch, chunked

RATE, FRAME, HOP, BANDS = 16000, 512, 160, 96
LOW, HIGH = 60, 8000
MOST_COLUMNS = 3000
CHUNK = 256


class Pool:
    """Means of rows. Whenever there are too many, each comes to cover twice the time."""

    def __init__(self, step: float, width: int) -> None:
        self._step, self._size, self._count = step, 1, 0
        self._sums = np.zeros((MOST_COLUMNS, width))

    def add(self, rows: Floats) -> None:
        """Take the next rows, (steps, width)."""
        while self._count + len(rows) > MOST_COLUMNS * self._size:
            pairs = self._sums[::2] + self._sums[1::2]
            self._sums = np.vstack([pairs, np.zeros_like(pairs)])
            self._size *= 2
        columns, starts = np.unique(
            (self._count + np.arange(len(rows))) // self._size, return_index=True
        )
        if len(rows):
            self._sums[columns] += np.add.reduceat(rows, starts)
        self._count += len(rows)

    def means(self) -> tuple[Floats, Floats]:
        """Return the columns' edges in seconds, and their values, (columns, width)."""
        edges = np.append(np.arange(0, self._count, self._size), self._count)
        return edges * self._step, self._sums[: len(edges) - 1] / np.diff(edges)[:, None]


class Overview(NamedTuple):
    """What a timeline shows of a recording. Times are in seconds."""

    start: float
    end: float
    bands: Floats  # amplitudes, (columns, BANDS)
    edges: Floats  # of the columns of `probabilities`
    probabilities: Floats  # of the first tier's `labels`
    labels: tuple[str, ...]
    tiers: Tiers


def _bands(samples: Floats) -> Floats:
    powers = power(spectrum(windows(samples, FRAME, HOP)))
    return np.sqrt(powers @ mel_filters(RATE, FRAME, BANDS, LOW, HIGH))


def survey(sounds: Iterable[Sound], model: Model, names: Iterable[str], start: float) -> Overview:
    """Return the overview of sounds that begin at `start`, with the tiers that -t NAMES choose."""
    decoder = Decoder(model, names, DecodeOptions())
    first = model.tier(decoder.names[0])
    heard, seen = branch(mono_blocks(sounds, start), 2)
    context = (FRAME - HOP) // 2
    spectra = chunked(resample(seen, RATE), _bands, CHUNK, HOP, (context, context))
    bands = Pool(HOP / RATE, BANDS)
    probabilities = Pool(model.extractor.step / first.parts, len(first.labels))
    end, needed = start, model.needed_for([first.name])

    def pooled() -> Iterator[ScoredBlock]:
        nonlocal end
        for scored, frames in zip(
            decoder.scores(model.extractor.steps(heard, Threads(1))), spectra, strict=True
        ):
            probabilities.add(label_probabilities(needed, scored)[first.name])
            bands.add(frames.rows)
            end = scored.seconds
            yield scored

    tiers: Tiers = {name: [] for name in decoder.names}
    for tier, segment in decoder.rows(pooled(), start):
        tiers[tier].append(segment)
    edges, means = probabilities.means()
    edges = np.append(start + edges[:-1], end)
    return Overview(start, end, bands.means()[1], edges, means, first.labels, tiers)
