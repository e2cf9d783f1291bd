"""A model's chosen tiers, from feature rows to rows of labels."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from smseg.decoding.options import DecodeOptions
from smseg.decoding.probabilities import Probabilities, column_names, probabilities
from smseg.decoding.scores import ScoredBlock, score
from smseg.decoding.segments import ChangeFinder, RunJoiner, Segmenter, longest_run
from smseg.decoding.states import decide
from smseg.errors import OptionError
from smseg.features.extractor import Steps
from smseg.labels.segments import SILENCE, Row
from smseg.models.model import Model


class _Waiting(NamedTuple):
    """A row that waits for the other tiers. These sort by end, and then by tier."""

    end: float
    rank: int
    row: Row


class Decoder:
    """Decodes the tiers that -t NAMES would. `start` is where a recording begins."""

    def __init__(self, model: Model, names: Iterable[str], options: DecodeOptions) -> None:
        self.names, self._options, self._step = model.chosen(names), options, model.extractor.step
        self._shown = [model.tier(name) for name in self.names]
        self._needed = model.needed_for(self.names)
        self.columns = column_names(self._shown)
        labels = [label for own in model.tiers.values() for label in own]
        if unknown := [name for name in options.min_duration if name not in (None, *labels)]:
            raise OptionError(f"the model has no class {unknown[0]}, only {', '.join(labels)}")
        if options.silence_threshold is not None and SILENCE not in labels:
            raise OptionError(f"--silence-threshold needs a model with the class {SILENCE}")
        for tier in self._shown:
            longest_run(tier, options, self._step)

    def scores(self, features: Iterable[Steps]) -> Iterator[ScoredBlock]:
        """Return the stream that the other methods take."""
        return score(self._needed, features, self._step, self._options.silence_threshold)

    def probabilities(self, scores: Iterable[ScoredBlock], start: float) -> Iterator[Probabilities]:
        """Yield the probabilities of `columns`, block by block."""
        return probabilities(self._needed, self._shown, scores, start, self._step)

    def rows(self, scores: Iterable[ScoredBlock], start: float) -> Iterator[Row]:
        """Yield the tiers' segments in the order of their ends, each as soon as that is final.

        With the option `changes`, they have no length, and mark where each label or GAP begins.
        """
        kind = Segmenter if self._options.online else RunJoiner
        if self._options.changes:
            kind = ChangeFinder
        segmenters = [kind(tier, self._options, start, self._step) for tier in self._shown]
        waiting: list[_Waiting] = []
        for decided, end in decide(self._needed, scores, self._options, self._step):
            for rank, (name, segmenter) in enumerate(zip(self.names, segmenters, strict=True)):
                found = segmenter.push(decided[name], end)
                waiting += [_Waiting(s.end, rank, Row(name, s)) for s in found]
            is_free = end is not None or len(segmenters) == 1
            settled = math.inf if is_free else min(own.settled for own in segmenters)
            waiting.sort(key=lambda entry: entry[:2])
            yield from (entry.row for entry in waiting if entry.end < settled)
            waiting = [entry for entry in waiting if entry.end >= settled]
