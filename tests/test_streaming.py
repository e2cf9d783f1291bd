"""The way that input arrives never changes the output."""

from itertools import product

import numpy as np
import pytest
from hmmlearn import _hmmc
from hypothesis import given, settings
from hypothesis import strategies as st

import smseg
from smseg.audio.mono import mono_blocks
from smseg.audio.sound import Sound
from smseg.decoding.viterbi import Viterbi
from smseg.features import FEATURE_SETS
from smseg.io.threads import Threads
from smseg.models.extractors import load_extractor

seeds = st.integers(0, 2**32 - 1)


def pieces(array, random, most=12):
    return np.split(array, np.sort(random.integers(0, len(array), random.integers(most))))


@settings(max_examples=12)
@pytest.mark.parametrize("sets", [["embedding"], ["entropy"], list(FEATURE_SETS)])
@given(
    seed=seeds,
    rate=st.sampled_from([8000, 16000, 44100]),
    channels=st.integers(1, 3),
    cores=st.integers(1, 3),
)
def test_features_are_the_same_bit_for_bit(samples, sets, seed, rate, channels, cores):
    random = np.random.default_rng(seed)
    count = random.integers(1, 250_000)
    sound = samples[: count * channels].reshape(channels, count).T
    extractor = load_extractor(sets)

    def rows(sounds, cores):
        blocks = list(extractor.steps(mono_blocks(sounds), Threads(cores)))
        assert blocks[-1].seconds == count / rate
        return np.concatenate([np.column_stack([b.values, b.levels]) for b in blocks])

    arriving = [Sound(part, rate, waiting=random.random() < 0.7) for part in pieces(sound, random)]
    np.testing.assert_array_equal(rows(arriving, cores), rows([Sound(sound, rate)], 1))


def test_the_streaming_api_gives_segments_before_the_input_ends(samples, clean):
    def endless():
        while True:
            yield from np.array_split(samples, 100)

    stream = smseg.classify_stream(endless(), 16000)
    assert [next(stream) for _ in range(3)] == clean[:3]
    assert list(smseg.classify_stream(np.array_split(samples, 77), 16000)) == clean


def decode(scores, switch_log_prob, transitions, shortest, random):
    viterbi = Viterbi(transitions, shortest)
    parts = pieces(np.column_stack([scores, switch_log_prob]), random, 30)
    states = [
        viterbi.push(p[:, :-1], p[:, -1], p is parts[-1], random.random() < 0.5) for p in parts
    ]
    return np.concatenate(states)


@given(seed=seeds, count=st.integers(2, 7), steps=st.integers(1, 900))
def test_viterbi_agrees_with_hmmlearn(seed, count, steps):
    random = np.random.default_rng(seed)
    transitions = random.dirichlet(np.ones(count), count) + np.eye(count) * random.uniform(0, 50)
    transitions /= transitions.sum(1, keepdims=True)
    scores = random.normal(0, 2, (steps, count))
    _, wanted = _hmmc.viterbi(np.full(count, 1 / count), transitions, scores)
    np.testing.assert_array_equal(
        decode(scores, np.zeros(steps), np.log(transitions), [1] * count, random), wanted
    )


@given(
    seed=seeds,
    shortest=st.lists(st.integers(1, 4), min_size=3, max_size=3),
    steps=st.integers(4, 8),
)
def test_minimum_durations_agree_with_trying_every_path(seed, shortest, steps):
    random = np.random.default_rng(seed)
    scores, switch_log_prob, transitions = (
        random.normal(0, 2, (steps, 3)),
        -random.random(steps),
        -random.random((3, 3)),
    )

    def worth(path):
        starts = [0, *(t for t in range(1, steps) if path[t] != path[t - 1])]
        if any(
            stop - start < shortest[path[start]]
            for start, stop in zip(starts, [*starts[1:], steps], strict=True)
        ):
            return -np.inf
        return (
            scores[range(steps), path].sum()
            + transitions[path[:-1], path[1:]].sum()
            + switch_log_prob[starts[1:]].sum()
        )

    wanted = max(product(range(3), repeat=steps), key=worth)
    assert tuple(decode(scores, switch_log_prob, transitions, shortest, random)) == wanted


@given(seed=seeds, shortest=st.lists(st.integers(1, 25), min_size=3, max_size=3))
def test_even_ties_dont_depend_on_arrival(seed, shortest):
    random = np.random.default_rng(seed)
    problem = -random.integers(0, 3, (400, 3)).astype(float), np.zeros(400), np.eye(3) - 1, shortest
    whole = Viterbi(*problem[2:]).push(*problem[:2], last=True)
    np.testing.assert_array_equal(decode(*problem, random), whole)
