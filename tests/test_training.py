"""Classifiers, models and the files between the stages."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import DEMO_LABELS, RATE, agreement, refused, rows, run
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.neural_network import MLPClassifier

import smseg
from smseg.arrays import log_softmax
from smseg.models.classifiers import dnn, gmm, knn, linear
from smseg.models.classifiers.base import Examples

SMALL = {
    "linear": [],
    "knn": ["--codebook", 4],
    "gmm": ["--components", 2],
    "hmm": ["--components", 2],
    "dnn": ["--iterations", 60],
}


def blobs(count):
    labels = np.repeat(np.arange(count), 150)
    points = np.random.default_rng(0).normal(labels[:, None] * [1, -0.5, 0], 1).astype(np.float32)
    return Examples(points, labels, tuple("abc"[:count]), 1, np.array([len(labels)]))


def probabilities(module, examples, **settings):
    return np.exp(
        log_softmax(
            module.scorer(module.fit(examples, module.Settings(**settings)).arrays)(examples.rows)
        )
    )


def test_linear_agrees_with_scikit_learn():
    data = blobs(3)
    theirs = LogisticRegression(alpha=linear.PRIOR_STRENGTH * len(data.rows), tol=1e-8).fit(
        data.rows, data.labels
    )
    np.testing.assert_allclose(
        probabilities(linear, data), theirs.predict_proba(data.rows), atol=5e-3
    )


def test_gmm_scores_are_scikit_learns_likelihoods():
    data = blobs(2)
    theirs = GaussianMixture(
        3, covariance_type="diag", reg_covar=gmm.VARIANCE_FLOOR, random_state=0
    ).fit(data.rows[150:].astype(float))
    ours = gmm.scorer(gmm.fit(data, gmm.Settings(components=3)).arrays)(data.rows)
    np.testing.assert_allclose(ours[:, 1], theirs.score_samples(data.rows), atol=1e-3)


@pytest.mark.parametrize("count", [2, 3])
def test_dnn_scores_are_scikit_learns_probabilities(count):
    data = blobs(count)
    theirs = MLPClassifier(
        (120, 45, 30), solver="sgd", learning_rate_init=0.07, random_state=np.random.RandomState(0)
    )
    for _ in range(8):
        theirs.partial_fit(data.rows, data.labels, classes=range(count))
    np.testing.assert_allclose(
        probabilities(dnn, data, iterations=8), theirs.predict_proba(data.rows), atol=1e-4
    )


def test_knn_takes_the_mean_of_the_two_nearest_distances():
    data = blobs(2)
    fitted = knn.fit(data, knn.Settings(codebook=6)).arrays
    assert fitted["codebooks"].shape == (2, 6, 3)
    wanted = [np.sort(cdist(data.rows, book))[:, :2].mean(1) for book in fitted["codebooks"]]
    np.testing.assert_allclose(-knn.scorer(fitted)(data.rows).T, wanted, atol=1e-5)


def test_binary_splitting_finds_four_clusters():
    points = np.array([0, 2, 10, 12, 100, 102, 110, 112.0])[:, None]
    np.testing.assert_allclose(np.sort(knn.binary_split(points, 4)[0].ravel()), [1, 11, 101, 111])


def test_hmm_transitions_are_counts_plus_the_prior(bands):
    def transitions(*recordings):
        parts = [
            replace(bands, tiers={"": [smseg.Segment(*row) for row in labels]})
            for labels in recordings
        ]
        return np.exp(smseg.train(parts, "hmm", components=1).tier("class").transitions)

    # The prior is 14 stays and 1 switch.
    np.testing.assert_allclose(
        transitions([(0, 10, "a"), (10, 16, "b")]), [[23 / 25, 2 / 25], [1 / 20, 19 / 20]]
    )
    np.testing.assert_allclose(
        transitions([(0, 10, "a")], [(10, 16, "b")]), [[23 / 24, 1 / 24], [1 / 20, 19 / 20]]
    )


@pytest.mark.parametrize("classifier", SMALL)
def test_every_classifier_through_pipes_and_the_same_for_a_seed(classifier, show):
    features = run("extract", "-s", "mfcc26,lster", "-l", DEMO_LABELS, show).stdout
    first, second = (
        run("train", "-k", classifier, *SMALL[classifier], "--seed", 3, stdin=features)
        for _ in range(2)
    )
    assert first.stdout == second.stdout and not first.err
    Path("m").write_bytes(first.stdout)
    assert (
        agreement(rows(DEMO_LABELS.read_text()), rows(run("classify", "-m", "m", show).out)) > 0.9
    )
    assert f"classifier\t{classifier}\n" in run("info", "m").out


def test_own_classes_from_folders(samples, show):
    for name, seconds in [("말/a", 0), ("말/b", 4), ("rain/a", 16)]:
        Path(name).parent.mkdir(exist_ok=True)
        soundfile.write(f"{name}.flac", samples[seconds * RATE : (seconds + 4) * RATE], RATE)
    run("extract", "-c", "말", "말", "-o", "talk.npz")
    run("extract", "-c", "rain", "rain", "-d", "features")
    assert "recordings\t2\nseconds\t8.000\nclass\t말\t8.000\n" in run("info", "talk.npz").out
    run("train", "talk.npz", "features", "-o", "model")
    found = rows(run("classify", "-m", "model", show).out)
    assert (found[0][2], found[-1][2]) == ("말", "rain")
    assert (
        run("classify", "talk.npz").out
        == "말/a.flac\t0.000\t4.000\tspeech\n말/b.flac\t0.000\t4.000\tspeech\n"
    )


def test_a_new_class_joins_the_shipped_model(samples, show, clean):
    rain = smseg.extract(samples[16 * RATE : 24 * RATE], RATE, label="rain")
    model = smseg.train([rain], base="default")
    assert model.classes == (*smseg.load_model().classes, "rain")
    assert [s.label for s in smseg.classify(show, model=model)] == [
        s.label.replace("effect", "rain") for s in clean
    ]
    assert smseg.classify(np.zeros(3 * RATE), RATE, model=model)[0].label == "silence"


@pytest.mark.parametrize(
    ("classifier", "settings"),
    [
        ("gmm", {"components": 2}),
        ("hmm", {"components": 1}),
        ("knn", {"codebook": 4, "neighbours": 1}),
    ],
)
def test_any_model_can_be_adapted(bands, classifier, settings):
    base = smseg.train([replace(bands, tiers={"": bands.labels[:2]})], classifier, **settings)
    model = smseg.train([replace(bands, tiers={"": bands.labels[2:3]})], base=base)
    assert (model.tier("class").classifier, model.classes) == (
        classifier,
        ("music", "speech", "effect"),
    )
    assert agreement(bands.labels[:3], smseg.classify(bands, model=model)) > 0.9


@pytest.mark.parametrize(
    ("name", "fit"),
    [
        ("lsp-distance", (["-s", "lsp"], ["-k", "lsp-references"])),
        ("entropy", (["-s", "mfcc24", "-l", DEMO_LABELS], ["-k", "gmm", "--components", 8])),
    ],
)
def test_own_extractors_travel_inside_the_model(show, name, fit):
    run("train", *fit[1], "-o", "own.npz", stdin=run("extract", show, *fit[0]).stdout)
    run("extract", show, "-s", name, "--extractor", "own.npz", "-l", DEMO_LABELS, "-o", "f.npz")
    assert "--extractor" in refused("train", "f.npz")
    run("train", "f.npz", "--extractor", "own.npz", "-o", "m.npz")
    Path("own.npz").unlink()
    assert run("classify", "-m", "m.npz", show).out == run("classify", "-m", "m.npz", "f.npz").out
    shipped = run("extract", show, "-s", name).stdout
    assert f"smseg extract -s {name} --extractor m.npz" in refused(
        "classify", "-m", "m.npz", stdin=shipped
    )


def test_training_errors_say_what_to_do(show, bands):
    bands.save("labelled.npz")
    run("extract", show, "-s", "flux", "-o", "bare.npz")
    run("extract", show, "-s", "flux", "-c", "Speech", "-o", "one.npz")
    assert "-l or -c" in refused("train", "bare.npz")
    assert "every label is speech" in refused("train", "one.npz")
    assert "with -s bands46\n" in refused("train", "labelled.npz", "one.npz")
    assert "lower --components" in refused("train", "-k", "gmm", "labelled.npz")
    assert "has no --components" in refused("train", "--components", 4, "labelled.npz", status=2)
    assert "smseg extract -s embedding" in refused("train", "--base", "default", "one.npz")
    assert "several .npz files" in refused("train", stdin=Path("one.npz").read_bytes() * 2)
    Path("long.tsv").write_text("0\t500\tspeech\n")
    assert "labels run to 500" in refused("extract", show, "-l", "long.tsv")


@pytest.fixture(scope="module")
def embedding(show):
    return smseg.extract(show)


def labelled(features, **tiers):
    return replace(
        features, tiers={k: [smseg.Segment(*row) for row in v] for k, v in tiers.items()}
    )


def test_a_new_tier_has_unlabelled_time_as_its_gap(embedding):
    before = smseg.classify(embedding, tier="all")
    smseg.train(labelled(embedding, ads=[(16, 24, "advert")]), base="default", tier="ads").save("m")
    after = smseg.classify(embedding, model="m", tier="all")
    assert agreement([(16, 24, "advert")], after["ads"]) > 0.95
    assert sum(s.end - s.start for s in after.pop("ads")) < 9
    assert after == before


def test_folds_score_a_tiers_gaps_to_each_recordings_end(bands):
    with_adverts = [replace(labelled(bands, ads=[(16, 24, "advert")]), path=n) for n in "abc"]
    recordings = [*with_adverts, replace(bands, tiers={}, path="d")]
    assert smseg.cross_validate(recordings, folds=2, tier="ads")["seconds"] == 4 * 48


def test_unlabelled_time_can_be_skipped(embedding):
    features = labelled(embedding, who=[(0, 8, "Ann"), (16, 24, "Bob")])
    model = smseg.train(features, tier="who", unlabelled="skip")
    found = smseg.classify(embedding, model=model)
    assert model.tiers == {"who": ("Ann", "Bob")}
    assert sum(s.end - s.start for s in found) == pytest.approx(48)


@pytest.mark.parametrize(
    ("tier", "rows"),
    [
        ("class", [(0, 8, "music")]),
        ("activity", [(0, 4.02, "utterance")]),
        ("voice", [(0, 8, "child")]),
        ("singing", [(9, 16, "singing")]),
    ],
)
def test_refining_a_tier_leaves_the_others_as_they_were(embedding, tier, rows):
    before = smseg.classify(embedding, tier="all", min_duration=0.3)
    features, model = labelled(embedding, **{tier: rows}), "default"
    for _ in range(2):
        smseg.train(features, base=model, tier=tier).save(model := "m.npz")
    after = smseg.classify(embedding, model=model, tier="all", min_duration=0.3)
    assert after[tier] != before.pop(tier)
    assert agreement(rows, after.pop(tier)) > 0.85
    assert after == before


def test_a_label_belongs_to_one_tier(embedding):
    features = labelled(embedding, x=[(9, 16, "singing")])
    with pytest.raises(smseg.SmsegError, match="belongs to the tier singing"):
        smseg.train(features, base="default", tier="mine")
    with pytest.warns(UserWarning, match="--tier singing would refine it"):
        model = smseg.train(features, base="default")
    assert list(model.tiers) == ["class", "activity", "voice"] and "singing" in model.classes


@pytest.mark.parametrize(
    ("names", "is_typo"),
    [
        ("Speach rain", True), ("musik rain", True), ("effects rain", True), ("applause applasue", True),
        ("Applause applause", True), ("Male male", True), ("rain train", False), ("male female", False), ("S s", False),
        ("speaker1 speaker2", False), ("room_a room_b", False), ("takeA takeB", False), ("cat car", False),
    ],
)  # fmt: skip
def test_a_class_that_looks_like_a_typo_is_refused(bands, names, is_typo):
    one, other = names.split()
    features = labelled(bands, x=[(0, 8, one), (9, 16, other)])
    if is_typo:
        with pytest.raises(smseg.SmsegError, match="looks like a typo"):
            smseg.train(features)
    assert set(smseg.train(features, allow_similar=is_typo).classes) == {one, other}


def test_folds_score_each_recording_with_a_model_that_never_saw_it(bands):
    def recording(name, value, label):
        rows = np.random.default_rng(len(name)).normal(value, 0.1, (10, 46))
        features = replace(bands, rows=rows, levels=np.ones(10), end=10, path=name)
        labelled(features, x=[(0, 10, label)]).save(f"{name}.npz")

    for name, value, label in [
        ("a", 0, "low"),
        ("bb", 0, "low"),
        ("ccc", 5, "high"),
        ("dddd", 5, "high"),
    ]:
        recording(name, value, label)
    assert run("train", ".", "--folds", 2).out.startswith(
        "accuracy 100.00% of 40.0 s in 4 recordings"
    )
    # One that is like no other of its class can be right only if it was trained on.
    recording("eeeee", 9, "low")
    report = json.loads(run("train", ".", "--folds", 5, "--json").out)
    assert report["confusion"]["low"]["high"] >= 10 and report == smseg.cross_validate(".", folds=5)
    assert "need as many recordings" in refused("train", ".", "--folds", 6)
    assert "folds must be" in refused("train", ".", "--folds", 1, status=2)


def test_a_model_can_be_adapted_twice_without_being_saved(show):
    features, model = smseg.extract(show, end=24), "default"
    for start, label in ((16, "applause"), (8, "jingle")):
        features.labels = [smseg.Segment(start, start + 8, label)]
        model = smseg.train(features, base=model)
    found, wanted = (smseg.classify(features, model=m, tier="all") for m in (model, "default"))
    assert found["activity"] == wanted["activity"] and found["voice"] == wanted["voice"]
    assert "jingle" in {segment.label for segment in found["class"]}


def test_the_last_label_of_a_track_list_is_trained_to_the_end(show):
    Path("a.changes").write_text("0.000\tspeech\n8.000\tmusic\n")
    features = smseg.extract(show, sets="mfcc10", labels="a.changes", end=16)
    assert [row[:3] for row in features.labels] == [(0, 8, "speech"), (8, 16, "music")]
