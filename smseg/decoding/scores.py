"""From feature rows to each tier's log probabilities."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from smseg.arrays import Floats
from smseg.decoding.silence import FixedSilence, RelativeSilence
from smseg.errors import Fault
from smseg.features.extractor import Steps
from smseg.labels.segments import SILENCE
from smseg.models.classifiers import implementation
from smseg.models.tier import Tier
from smseg.stream import row_by_row

CHUNK = 256


class Scores(NamedTuple):
    """Some steps of one tier, on its own grid."""

    log_probabilities: Floats  # (steps, classes)
    switch_log_prob: Floats  # added to a switch into each step, (steps,)
    levels: Floats  # RMS, (steps,)

    @property
    def steps(self) -> int:
        """How many there are."""
        return len(self.levels)

    def split(self, count: int) -> tuple[Scores, Scores]:
        """Return the first `count` steps, and the rest."""
        return Scores(*(part[:count] for part in self)), Scores(*(part[count:] for part in self))

    def then(self, later: Scores) -> Scores:
        """Return these steps followed by the later ones."""
        if not self.steps:
            return later
        return Scores(*map(np.concatenate, zip(self, later, strict=True)))


def no_scores(tier: Tier) -> Scores:
    """Return no steps of a tier."""
    nothing = np.zeros(0, np.float32)
    return Scores(nothing.reshape(0, len(tier.classes)), nothing, nothing)


class ScoredBlock(NamedTuple):
    """The same stretch of time in each tier. The last three fields are those of a Block."""

    tiers: dict[str, Scores]
    seconds: float
    last: bool
    waiting: bool


def _normalised(scores: Floats) -> Floats:
    """Log probabilities, column by column: that is quick, and rounds alike for any length."""
    shifted = scores - scores.max(1, keepdims=True)
    normalised: Floats = shifted - np.log(reduce(np.add, np.exp(shifted).T))[:, None]
    return normalised


class TierScorer:
    """Scores one tier, block by block."""

    def __init__(self, tier: Tier, step: float, silence_threshold: float | None) -> None:
        self._tier, self._done, self._held = tier, 0, no_scores(tier)
        self._scorers = [implementation(tier.classifier).scorer(part) for part in tier.fitted]
        self._silence: FixedSilence | RelativeSilence | None = None
        if silence_threshold is not None and SILENCE in tier.classes:
            self._silence = FixedSilence(tier, silence_threshold, step / tier.parts)
        elif tier.dead_air:
            self._silence = RelativeSilence(tier, tier.dead_air, step / tier.parts)

    def _raw_scores(self, rows: Floats) -> Floats:
        """(steps, parts, 1 + classes): the log odds of a change, and each class's score."""
        tier, standardised = self._tier, self._tier.standardise(rows)
        scores = [score(standardised) for score in self._scorers]
        raw = np.zeros((len(rows), tier.parts, 1 + len(tier.classes)), scores[0].dtype)
        for part, own in enumerate(scores):
            raw[:, part, 1:] = own
        if tier.change:
            raw[..., 0] = (standardised @ tier.change.weights + tier.change.bias)[:, None]
        if tier.talk:
            columns = [1 + column for column in tier.columns(tier.talk.against)]
            raw[..., columns] -= tier.talk.penalties(standardised)[:, None, None]
        return raw

    def push(self, block: Steps) -> Scores:
        """Return the scores that are now known."""
        tier, width = self._tier, block.values.shape[1]
        if width != len(tier.mean):
            raise Fault(f"has {width} values a step, and the model takes {len(tier.mean)}")
        raw = row_by_row(self._raw_scores, block.values, self._done, CHUNK)
        self._done += len(raw)
        by_column = np.asfortranarray(raw.reshape(-1, raw.shape[2]))
        switch_log_prob, class_scores = by_column[:, 0], by_column[:, 1:]
        if tier.change:
            switch_log_prob = -tier.change.gain * np.logaddexp(0, -switch_log_prob)
        scores = Scores(_normalised(class_scores), switch_log_prob, block.levels.repeat(tier.parts))
        if not self._silence:
            return scores
        ruled = self._silence.push(scores.log_probabilities, scores.levels, block.last)
        ready, self._held = self._held.then(scores).split(len(ruled))
        return ready._replace(log_probabilities=ruled)


def score(
    tiers: Sequence[Tier], blocks: Iterable[Steps], step: float, silence_threshold: float | None
) -> Iterator[ScoredBlock]:
    """Yield the tiers' scores, a block for each block of features that are `step` seconds apart."""
    scorers = [TierScorer(tier, step, silence_threshold) for tier in tiers]
    held = [no_scores(tier) for tier in tiers]
    for block in blocks:
        held = [own.then(scorer.push(block)) for own, scorer in zip(held, scorers, strict=True)]
        count = min(own.steps // tier.parts for own, tier in zip(held, tiers, strict=True))
        ready = {}
        for index, tier in enumerate(tiers):
            ready[tier.name], held[index] = held[index].split(count * tier.parts)
        yield ScoredBlock(ready, block.seconds, block.last, block.waiting)
