"""Files of every released format version keep opening, and damaged ones are refused."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import DEMO, ROOT, refused, run

import smseg
from smseg.io import archive

DATA = ROOT / "tests/data"


def found(*arguments, **options):
    return [(*s[:3], round(s.confidence, 3)) for s in smseg.classify(*arguments, **options)]


def test_version_1_features_and_models_open():
    assert (
        run("classify", "-m", DATA / "model-v1.npz", DATA / "features-v1.npz").out
        == "0.000\t8.000\tspeech\n8.000\t16.000\tmusic\n"
    )
    assert "class\tmusic\t8.000" in run("info", DATA / "features-v1.npz").out


def test_version_1_embeddings_get_the_labels_of_their_own_network():
    old = DATA / "embedding-v1.npz"
    assert found(old) == [(4, 8.88, "speech", 0.933), (8.88, 12, "music", 0.921)]
    with pytest.raises(smseg.SmsegError, match="extract it again"):
        smseg.classify(old, tier="voice")
    adapted = smseg.train(old, base="default")
    assert adapted.classes[-2:] == ("silence", "talk")
    assert smseg.classify(DEMO, model=adapted, start=4, end=12)[0].label == "talk"
    (features,) = smseg.load_features(old)
    features.labels = [smseg.Segment(4, 8.88, "one"), smseg.Segment(8.88, 12, "two")]
    fresh = smseg.train(features)
    assert [s.label for s in smseg.classify(DEMO, model=fresh, start=4, end=12)] == ["one", "two"]


def test_version_2_features_and_models_open_and_give_the_same_labels():
    old = DATA / "embedding-v2.npz"
    assert found(old) == [(4, 8.88, "speech", 0.838), (8.88, 12, "music", 0.87)]
    assert found(old, tier="activity") == [
        (4, 7.1, "utterance", 0.987),
        (7.36, 8, "utterance", 0.983),
    ]
    assert found(old, tier="voice") == [(4, 8.88, "female", 0.94)]
    adapted = smseg.train(old, base="default")
    assert smseg.classify(DEMO, model=adapted, start=4, end=12)[0].label == "talk"
    wanted = [(0, 8, "speech", 0.999), (8, 16, "music", 0.999)]
    assert found(DEMO, model=DATA / "model-v2.npz", end=16) == wanted


@pytest.mark.parametrize(
    ("name", "sets"),
    [("embedding-v1", "embedding"), ("embedding-v2", "embedding"), ("flux-v1", "flux")],
)
def test_new_features_can_be_made_to_match_old_ones(name, sets):
    old, extract = DATA / f"{name}.npz", ("extract", DEMO, "--end", 8, "-c", "more", "-s", sets)
    run(*extract, "-o", "new.npz")
    assert f"this one with -s {sets} --extractor {old}" in refused("train", old, "new.npz")
    run(*extract, "--extractor", old, "-o", "new.npz")
    assert "more" in smseg.train([old, "new.npz"], "linear").classes


def test_version_1_flux_keeps_its_delta():
    wanted, old = [(0, 8, "speech", 0.612), (8, 16, "music", 0.675)], DATA / "flux-model-v1.npz"
    smseg.load_model(old).save("again.npz")
    retrained = smseg.train(DATA / "flux-v1.npz", "hmm", components=1)
    for model in (old, "again.npz", retrained):
        assert (
            found(DEMO, model=model, end=16) == found(DATA / "flux-v1.npz", model=model) == wanted
        )
    with pytest.raises(smseg.SmsegError, match="flux delta 0.01.*--extractor"):
        smseg.classify(smseg.extract(DEMO, sets="flux", end=16), model=old)
    assert found(smseg.extract(DEMO, sets="flux", extractors=[old], end=16), model=old) == wanted


def test_files_that_are_not_ours_are_refused(show, bands):
    np.savez("other.npz", x=np.arange(3))
    np.savez("pickle.npz", kind=np.array([{}]), version=1)
    np.savez("future.npz", kind="model", version=99)
    np.savez("hollow.npz", kind="model", version=1)
    bands.save("features.npz")
    damaged = bytearray((ROOT / "smseg/data/default.npz").read_bytes())
    damaged[len(damaged) // 2] ^= 1
    Path("damaged.npz").write_bytes(damaged)
    for name in (*Path().glob("*.npz"), show):
        assert refused("classify", "-m", name, show).startswith(f"smseg: {name}: ")


@pytest.mark.parametrize(
    "name", ["smseg/data/default.npz", "smseg/data/default-1.npz", "tests/data/flux-model-v1.npz"]
)
def test_a_model_that_lacks_an_array_is_refused_on_loading(name):
    arrays = dict(np.load(ROOT / name))
    for missing in set(arrays) - {"step"}:
        np.savez("less.npz", **{key: value for key, value in arrays.items() if key != missing})
        with pytest.raises(smseg.SmsegError, match="^less.npz: "):
            smseg.load_model("less.npz")


def test_an_npz_that_unpacks_past_the_limit_is_refused():
    with zipfile.ZipFile("big.npz", "w") as file:
        file.writestr("kind.npy", b"")
        file.getinfo("kind.npy").file_size = archive.LARGEST_REST + 1
    assert "limit" in refused("info", "big.npz")


def test_a_model_can_be_written_to_the_null_device():
    model = smseg.load_model()
    model.save("/dev/null")
    model.save("m.npz")
    assert smseg.load_model("m.npz").fingerprint() == model.fingerprint()
