"""Decoding several tiers, on a hand-made model whose features are its scores."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import smseg
from smseg.decoding.decoder import Decoder
from smseg.decoding.options import DecodeOptions
from smseg.features.extractor import Extractor, Steps
from smseg.models.classifiers.linear import Settings
from smseg.models.tier import GAP, DeadAir, Replay, TalkDetector, Tier, Within

STEP = 0.08
# The columns of a row: three class scores, the log odds of talk in each quarter, and of a man.
SPEECH, MUSIC, EFFECT, TALK, MALE, WIDTH = 0, 1, 2, slice(3, 7), 7, 8
PICK = np.eye(WIDTH, dtype=np.float32)
NOTHING = np.zeros(WIDTH, np.float32)


def tier(name, classes, parts, cost, bias=0, **more):
    bias = np.zeros(len(classes), np.float32) + np.float32(bias)
    fitted = tuple({"weights": np.column_stack(columns), "bias": bias} for columns in parts)
    replay = Replay(np.zeros((0, WIDTH), np.float16), np.zeros((0, len(parts)), np.int16))
    transitions = (np.eye(len(classes)) - 1) * cost
    return Tier(
        name,
        classes,
        "linear",
        Settings(),
        NOTHING,
        NOTHING + 1,
        fitted,
        transitions,
        replay,
        **more,
    )


IN_SPEECH = Within("class", ("speech",))
MODEL = smseg.Model(
    Extractor(["embedding"], {"network": {"unused": np.zeros(1)}}, {}),
    (
        tier(
            "class", ("speech", "music", "effect", "silence"), [[*PICK[:3], NOTHING]], 10, [0, 0, 0, -40],
            talk=TalkDetector(PICK[TALK].mean(0), 0, 2, 10, ("effect", "silence")),
            dead_air=DeadAir("effect", ("speech", "music"), 16),
        ),
        tier("activity", (GAP, "utterance"), [[NOTHING, odds] for odds in PICK[TALK]], 1, shortest_gap=0.25, within=IN_SPEECH),
        tier("voice", (GAP, "female", "male"), [[NOTHING, NOTHING, PICK[MALE]]], 10, [-40, 0, 0], within=IN_SPEECH),
    ),
)  # fmt: skip


def features(*stretches):
    """Each stretch is seconds, its class and, optionally, its level in dB. Nobody talks."""
    rows, levels = [], []
    for seconds, column, *decibels in stretches:
        count = round(seconds / STEP)
        rows += [5 * PICK[column] - 5 * PICK[TALK].sum(0)] * count
        levels += [10 ** ((decibels or [-20])[0] / 20)] * count
    rows, signature = np.array(rows), MODEL.extractor.signature
    return smseg.Features(
        rows, np.array(levels), 0, round(len(rows) * STEP, 6), {}, "x", signature, {}
    )


def talking(found, *spans, odds=5):
    quarters = found.rows[:, TALK].flatten()
    for start, end in spans:
        quarters[round(start / 0.02) : round(end / 0.02)] = odds
    found.rows[:, TALK] = quarters.reshape(-1, 4)
    return found


def spans(found, name, **options):
    return [s[:3] for s in smseg.classify(found, model=MODEL, tier=name, **options)]


def test_activity_is_on_a_finer_grid_and_only_long_pauses_are_gaps():
    found = talking(features((8, SPEECH)), (0.1, 1.02), (1.1, 2.06), (2.32, 7.94))
    assert spans(found, "activity") == [(0.1, 2.06, "utterance"), (2.32, 7.94, "utterance")]


def test_utterances_and_voices_stay_within_speech():
    found = talking(features((4, SPEECH), (4, MUSIC)), (1, 6), odds=1)
    found.rows[:, MALE] = 3
    assert spans(found, "activity") == [(1, 4, "utterance")]
    assert spans(found, "voice") == [(0, 4, "male")]


@pytest.mark.parametrize(("odds", "heard"), [(5, True), (2.2, False)])
def test_a_clear_word_in_noise_makes_the_class_speech(odds, heard):
    found = talking(features((8, EFFECT)), (4, 4.4), odds=odds)
    assert ((4, 4.4, "speech") in spans(found, "class")) == heard
    assert spans(found, "activity") == ([(4, 4.4, "utterance")] if heard else [])


def test_a_voice_is_pooled_over_its_turn():
    found = features((8, SPEECH))
    found.rows[:, MALE] = np.repeat([1, -2, 1, -1], [20, 5, 25, 50])
    assert spans(found, "voice") == [(0, 4, "male"), (4, 8, "female")]


def test_a_turn_under_the_minimum_becomes_a_gap_and_not_the_other_voice():
    found = features((4, SPEECH), (4, MUSIC), (8, SPEECH))
    found.rows[:, MALE] = -5
    assert spans(found, "voice", min_duration={"female": 6}) == [(8, 16, "female")]


def test_a_minimum_for_a_class_holds_where_it_sounds_with_another():
    columns = [PICK[SPEECH], PICK[MUSIC], (PICK[SPEECH] + PICK[MUSIC]) * 0.6]
    classes = tier("class", ("speech", "music", "speech+music"), [columns], 1)
    model = replace(MODEL, all_tiers=(classes,))
    found = features((16, MUSIC), (0.8, SPEECH), (16, MUSIC))

    def labels(least):
        return [s.label for s in smseg.classify(found, model=model, min_duration=least)]

    assert labels({}) == ["music", "speech", "music"]
    assert labels({"speech": 5}) == ["music"]
    assert labels({"speech": 5, "speech+music": 0}) == ["music", "speech+music", "music"]


def test_smoothing_scales_the_cost_of_a_switch():
    # Six steps of music gain 30, and two switches cost 20 times the smoothing.
    found = features((4, SPEECH), (0.48, MUSIC), (4, SPEECH))
    assert [len(spans(found, "class", smoothing=s)) for s in (0, 1, 1.45, 1.55)] == [3, 3, 3, 1]
    # Ten quarters of talk gain 10 at odds of 1, and two switches cost twice the smoothing.
    found = talking(features((4, SPEECH)), (2, 2.2), odds=1)
    assert [len(spans(found, "activity", smoothing=s)) for s in (4.5, 5.5)] == [1, 0]


def test_a_long_utterance_splits_at_a_short_pause():
    found = talking(features((40, SPEECH)), (0, 17), (17.12, 40))
    first, second = spans(found, "activity", max_duration=30)
    assert 17 <= first[1] == second[0] <= 17.12


@pytest.mark.parametrize(
    ("talk", "noise", "label"),
    [(-20, -45, "silence"), (-20, -30, "effect"), (-45, -50, "effect"), (-45, -65, "silence"), (-8, -30, "silence")],
)  # fmt: skip
def test_dead_air_is_judged_against_the_programme(talk, noise, label):
    found = features((8, SPEECH, talk), (600, EFFECT, noise), (4, SPEECH, talk - 25))
    assert spans(found, "class") == [(0, 8, "speech"), (8, 608, label), (608, 612, "speech")]


def test_faint_sound_that_comes_and_goes_is_no_dead_air():
    chirps = [(0.32, EFFECT, -62), (0.24, EFFECT, -45)] * 20
    start, _, label = spans(features((8, SPEECH), *chirps), "class")[-1]
    assert label == "effect" and start <= 10


def test_a_fixed_threshold_alone_decides_what_is_silence():
    found = features(
        (4, SPEECH), (1.92, MUSIC, -55), (4, EFFECT, -45), (2, MUSIC, -55), (4, SPEECH)
    )
    labels = [label for *_, label in spans(found, "class", silence_threshold=-50)]
    assert labels == ["speech", "music", "effect", "silence", "speech"]
    assert spans(features((1, MUSIC, -55)), "class", silence_threshold=-50)[0][2] == "silence"


def test_a_recording_shorter_than_a_step_ends_where_it_ends():
    found = replace(talking(features((STEP, SPEECH)), (0, STEP)), end=0.03)
    assert spans(found, "activity") == [(0, 0.03, "utterance")]
    assert smseg.probabilities(found, model=MODEL, tier="activity").ends.tolist() == [0.02, 0.03]


def test_probabilities_of_several_tiers_share_the_finest_grid():
    found = talking(features((STEP, SPEECH)), (0.04, 0.08), odds=1)
    values, classes, starts, _ = smseg.probabilities(found, model=MODEL, tier=["activity", "voice"])
    speech = np.exp(5) / (np.exp(5) + 2)
    talk = speech / (1 + np.exp([5, 5, -1, -1]))
    assert classes == ("activity:utterance", "voice:female", "voice:male")
    np.testing.assert_allclose(starts, [0, 0.02, 0.04, 0.06])
    np.testing.assert_allclose(values, np.column_stack([talk, [[speech / 2] * 2] * 4]), rtol=1e-5)


def test_changes_name_gaps_too():
    found = talking(features((4, SPEECH), (4, MUSIC)), (1, 2))
    changes = smseg.classify_stream(found, model=MODEL, tier=["class", "activity"], changes=True)
    assert [(name, s.start, s.label) for name, s in changes] == [
        ("class", 0, "speech"), ("activity", 0, ""), ("activity", 1, "utterance"), ("activity", 2, ""), ("class", 4, "music"),
    ]  # fmt: skip


OPTIONS = [
    {},
    {"online": True},
    {"smoothing": 0},
    {"min_duration": {None: 0.9}},
    {"min_duration": {"utterance": 0.5}, "max_duration": 1.5},
    {"silence_threshold": -30},
]


@settings(max_examples=60)
@given(seed=st.integers(0, 2**32 - 1), options=st.sampled_from(OPTIONS))
def test_tiers_agree_and_are_the_same_alone_among_others_and_however_rows_arrive(seed, options):
    random = np.random.default_rng(seed)
    count = random.integers(1, 500)
    rows = (
        random.normal(0, 2, (count, WIDTH))
        + random.normal(0, 3, (count, WIDTH)).repeat(15, 0)[:count]
    )
    levels = 10 ** random.uniform(-3, -1, count).repeat(20)[:count]
    end = count * STEP + random.choice([0, 0.05])

    def decoded(names, cuts=(), **more):
        parts = zip(
            np.split(rows.astype("f4"), cuts), np.split(levels.astype("f4"), cuts), strict=True
        )
        blocks = [
            Steps(*part, end, n == len(cuts), random.random() < 0.5) for n, part in enumerate(parts)
        ]
        decoder = Decoder(MODEL, names, DecodeOptions(**options | more))
        return list(decoder.rows(decoder.scores(blocks), 0))

    cuts, whole = np.sort(random.integers(0, count + 1, 12)), decoded(["all"])
    assert decoded(["all"], cuts) == whole
    changes = {"changes": True, "max_duration": None}
    assert decoded(["all"], cuts, **changes) == decoded(["all"], **changes)
    tiers = {name: [s for own, s in whole if own == name] for name in MODEL.tiers}
    for name, segments in tiers.items():
        assert [s for _, s in decoded([name], cuts)] == segments
    assert (tiers["class"][0].start, tiers["class"][-1].end) == (0, pytest.approx(end))
    others = [s for s in tiers["class"] if s.label != "speech"]
    for inner in tiers["activity"] + tiers["voice"]:
        assert all(min(inner.end, s.end) - max(inner.start, s.start) < 1e-6 for s in others)
        assert inner.end - inner.start <= options.get("max_duration", 99) + 1e-6
        least = options.get("min_duration", {})
        assert inner.end - inner.start >= least.get(inner.label, least.get(None, 0)) - 1e-6
