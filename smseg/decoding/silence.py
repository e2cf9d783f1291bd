"""Silence by level. The network is deaf to level, so it can't tell hiss from loud noise."""

import numpy as np

from smseg.arrays import Floats, Integers, log_softmax, windows
from smseg.labels.segments import SILENCE
from smseg.models.tier import DeadAir, Tier

# The programme's level is the mean amplitude of its latest steps, once there are enough.
PROGRAMME_SECONDS, LEAST_PROGRAMME_SECONDS = 30, 1
USUAL_LEVEL = 10 ** (-26 / 20)
SURE_OF_PROGRAMME = 0.9
# Amplitudes are summed as integers, so that the order of summing doesn't matter.
AMPLITUDE_SCALE = 1 << 24
# A step is steady unless it rises so far above the median of the last seconds.
STEADY_SECONDS, STEADY_RISE = 2, 10 ** (8 / 20)
NO_SIGNAL = 10 ** (-80 / 20)  # hiss that follows this is no rise
# The log odds of silence against noise at a faint step, if that is steady and if it isn't.
STEADY_ODDS, UNSTEADY_ODDS = 3.0, -8.0
# With a fixed threshold, silence begins after this long under it, and wins by these log odds.
FIXED_SECONDS, FIXED_ODDS = 2, 80.0


class RelativeSilence:
    """Finds dead air: steady noise far under the programme. It looks only at the past."""

    def __init__(self, tier: Tier, rule: DeadAir, step: float) -> None:
        self._noise, self._silence = tier.columns((rule.noise, SILENCE))
        self._programme_columns = tier.columns(rule.programme)
        self._ratio = 10 ** (-rule.margin / 20)
        self._span, self._least = round(PROGRAMME_SECONDS / step), LEAST_PROGRAMME_SECONDS / step
        self._programme: Integers = np.zeros(0, np.int64)
        self._recent: Floats = np.full(max(round(STEADY_SECONDS / step), 1) - 1, np.inf, np.float32)

    def _programme_levels(self, scores: Floats, levels: Floats) -> Floats:
        is_programme = np.exp(scores[:, self._programme_columns]).sum(1) > SURE_OF_PROGRAMME
        fresh = np.rint(levels[is_programme].astype(float) * AMPLITUDE_SCALE).astype(np.int64)
        heard = np.concatenate([self._programme, fresh])
        totals = np.concatenate([[0], np.cumsum(heard)])
        stops = len(self._programme) + np.cumsum(is_programme)
        counts = np.minimum(stops, self._span)
        self._programme = heard[-self._span :]
        means = (totals[stops] - totals[stops - counts]) / np.maximum(counts, 1) / AMPLITUDE_SCALE
        return np.where(counts < self._least, USUAL_LEVEL, means)

    def push(self, scores: Floats, levels: Floats, _: bool) -> Floats:
        """Return the log probabilities, (steps, classes), with faint noise moved to silence."""
        faint = np.flatnonzero(levels < self._programme_levels(scores, levels) * self._ratio)
        recent = np.concatenate([self._recent, np.where(levels > NO_SIGNAL, levels, np.inf)])
        if len(faint):
            size = len(self._recent) + 1
            medians = np.sort(windows(recent, size)[faint])[:, size // 2]
            odds = np.where(levels[faint] <= medians * STEADY_RISE, STEADY_ODDS, UNSTEADY_ODDS)
            noise = scores[faint, self._noise] - np.logaddexp(0, odds)
            scores[faint, self._noise] = noise
            scores[faint, self._silence] = np.logaddexp(scores[faint, self._silence], noise + odds)
        self._recent = recent[len(levels) :]
        return scores


class FixedSilence:
    """Silence is wherever, and only where, the level stays under a threshold for long enough."""

    def __init__(self, tier: Tier, decibels: float, step: float) -> None:
        (self._silence,) = tier.columns((SILENCE,))
        self._threshold, self._least = 10 ** (decibels / 20), round(FIXED_SECONDS / step)
        self._scores: Floats = np.zeros((0, len(tier.classes)), np.float32)
        self._quiet_steps = 0  # how many of the latest steps were under the threshold
        self._is_first = True

    def push(self, scores: Floats, levels: Floats, last: bool) -> Floats:
        """Return log probabilities, (steps, classes). A quiet stretch waits until it is long."""
        waiting = len(self._scores)
        scores = np.concatenate([self._scores, scores])
        is_quiet = np.concatenate([np.full(waiting, True), levels < self._threshold])
        earlier = self._quiet_steps - waiting  # quiet steps already given out as silence
        edges = np.flatnonzero(np.diff(is_quiet, prepend=False, append=False)).reshape(-1, 2)
        is_silent, ready = np.full(len(scores), False), len(scores)
        if len(scores):
            self._quiet_steps = 0
        for first, stop in edges.tolist():
            length = stop - first + (earlier if first == 0 else 0)
            is_whole_recording = last and self._is_first and length == len(scores)
            is_silent[first:stop] = length >= self._least or is_whole_recording
            if stop == len(scores):
                self._quiet_steps = length
                ready = stop if last or is_silent[first] else first
        self._scores, self._is_first = scores[ready:], self._is_first and not ready
        others = np.delete(scores[:ready], self._silence, 1).max(1)
        scores[:ready, self._silence] = others + np.where(
            is_silent[:ready], FIXED_ODDS, -FIXED_ODDS
        )
        return log_softmax(scores[:ready])
