"""From each tier's scores to the class of each step, such that the tiers agree."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from smseg.arrays import Floats, Integers
from smseg.decoding.options import DecodeOptions
from smseg.decoding.probabilities import regridded
from smseg.decoding.scores import ScoredBlock, Scores, no_scores
from smseg.decoding.viterbi import LOWEST_SCORE, NO_STATES, Viterbi
from smseg.labels.segments import classes_of
from smseg.models.tier import GAP, Tier
from smseg.stream import ROUNDING

# Where a minimum duration rules out the right label, a gap beats any less likely than this.
UNLIKELY = math.log(0.05)


class Decided(NamedTuple):
    """Steps of one tier whose classes no later audio can change."""

    states: Integers  # indices into the tier's classes
    scores: Scores


class DecidedBlock(NamedTuple):
    """Each tier's newly decided steps and, with the last block, the recording's end in seconds."""

    tiers: dict[str, Decided]
    end: float | None


def _least_seconds(label: str, tier: Tier, options: DecodeOptions) -> float:
    """A class's minimum also holds where it sounds with another, which would else stand in."""
    asked = options.min_duration
    usual = asked.get(None, tier.min_duration)
    return asked.get(label, max(asked.get(name, usual) for name in classes_of(label)))


def shortest_runs(tier: Tier, options: DecodeOptions, step: float) -> list[int]:
    """Return each class's least length in the tier's steps; features are `step` seconds apart."""
    if options.online:
        return [1] * len(tier.classes)
    seconds = [
        tier.shortest_gap if name == GAP else _least_seconds(name, tier, options)
        for name in tier.classes
    ]
    return [max(math.ceil(length / step * tier.parts - ROUNDING), 1) for length in seconds]


class TierDecoder:
    """Decides one tier's steps, after those of the tier that it lies within."""

    def __init__(self, tier: Tier, outer: Tier | None, options: DecodeOptions, step: float) -> None:
        self._tier, self._outer, self._smoothing = tier, outer, options.smoothing
        shortest, transitions = shortest_runs(tier, options, step), tier.transitions
        is_smoothed = not options.online and options.smoothing > 0 and transitions.any()
        self._viterbi = None
        if is_smoothed or max(shortest) > 1:
            self._viterbi = Viterbi(options.smoothing * transitions, shortest)
        self._waiting = self._undecided = no_scores(tier)
        self._outer_states = NO_STATES
        self._only_gap = np.where(np.array(tier.classes) == GAP, 0, LOWEST_SCORE)
        # Gaps at the recording's ends aren't pauses: steps of gap beyond them let them be short.
        self._margin = shortest[tier.classes.index(GAP)] if tier.shortest_gap else 0
        self._floors = np.full(len(shortest), LOWEST_SCORE)
        if GAP in tier.classes and any(shortest[n] > 1 for n in tier.columns(tier.labels)):
            self._floors[tier.classes.index(GAP)] = UNLIKELY
        self._lead_to_add = self._lead_to_drop = self._margin

    def _confined(self, scores: Scores, outer_states: Integers) -> tuple[Scores, Floats]:
        """The steps that the outer tier has decided, and what each class may score there."""
        if not (self._outer and self._tier.within):
            return scores, scores.log_probabilities
        states = np.concatenate([self._outer_states, outer_states])
        whole = len(states) - len(states) % self._outer.parts
        self._outer_states = states[whole:]
        is_container = np.array([name in self._tier.within.labels for name in self._outer.classes])
        is_inside = regridded(is_container[states[:whole]], self._outer, self._tier)
        ready, self._waiting = self._waiting.then(scores).split(len(is_inside))
        return ready, np.where(is_inside[:, None], ready.log_probabilities, self._only_gap)

    def _smoothed(
        self, viterbi: Viterbi, allowed: Floats, switches: Floats, block: ScoredBlock
    ) -> Integers:
        before, after = self._lead_to_add, self._margin if block.last else 0
        if before or after:
            lead, tail = (np.tile(self._only_gap, (count, 1)) for count in (before, after))
            allowed, switches = np.vstack([lead, allowed, tail]), np.pad(switches, (before, after))
        states = viterbi.push(allowed, self._smoothing * switches, block.last, block.waiting)
        dropped = min(self._lead_to_drop, len(states))
        self._lead_to_add, self._lead_to_drop = 0, self._lead_to_drop - dropped
        return states[dropped : len(states) - after]

    def push(self, block: ScoredBlock, outer_states: Integers) -> Decided:
        """Return the steps that are now decided."""
        scores, allowed = self._confined(block.tiers[self._tier.name], outer_states)
        if self._viterbi:
            allowed = np.maximum(allowed, self._floors)
            states = self._smoothed(self._viterbi, allowed, scores.switch_log_prob, block)
        else:
            states = allowed.argmax(1)
        decided, self._undecided = self._undecided.then(scores).split(len(states))
        return Decided(states, decided)


def decide(
    tiers: Sequence[Tier], blocks: Iterable[ScoredBlock], options: DecodeOptions, step: float
) -> Iterator[DecidedBlock]:
    """Yield a block for each block of scores. `tiers` include all that they lie within."""
    by_name = {tier.name: tier for tier in tiers}
    decoders = [
        TierDecoder(tier, tier.within and by_name[tier.within.tier], options, step)
        for tier in tiers
    ]
    for block in blocks:
        decided: dict[str, Decided] = {}
        for tier, decoder in zip(tiers, decoders, strict=True):
            outer_states = decided[tier.within.tier].states if tier.within else NO_STATES
            decided[tier.name] = decoder.push(block, outer_states)
        yield DecidedBlock(decided, block.seconds if block.last else None)
