"""A tier of the user's own, in an archive where only some recordings have its label."""

import shutil
from pathlib import Path

import pytest
import soundfile
from helpers import RATE, refused, run

import smseg

ADVERT = "8.000\t16.000\tadvert\n"


@pytest.fixture
def archive(samples):
    """Of its two recordings, only `with` has an advert, which is the demo's music."""
    for folder in ("audio", "marks"):
        Path(folder).mkdir()
    soundfile.write("audio/with.wav", samples[: 16 * RATE], RATE)
    soundfile.write("audio/plain.wav", samples[: 7 * RATE], RATE)
    Path("marks/with.txt").write_text(ADVERT)
    Path("marks/plain.txt").touch()


@pytest.fixture
def model(archive):
    features = smseg.extract_many("audio", labels="marks")
    smseg.train(features, base="default", tier="adverts").save("mine.npz")
    return "mine.npz"


def seconds(path):
    return soundfile.info(path).duration


def test_cut_takes_a_models_label_that_the_recording_lacks(model):
    run("cut", "audio/plain.wav", "-m", model, "--drop", "advert", "-o", "out.wav")
    assert seconds("out.wav") == 7
    run("cut", "audio", "-m", model, "--keep", "advert", "-d", "clips")
    assert {path.name.split("-")[0] for path in Path("clips").glob("*.wav")} == {"with"}
    assert "no label advrt" in refused("cut", "audio/plain.wav", "-m", model, "--drop", "advrt")


@pytest.mark.parametrize("plain", ["", "0\t1\tjingle\n"])
def test_cut_takes_a_label_that_another_recording_has(archive, plain):
    Path("marks/plain.txt").write_text(plain)
    run("cut", "audio", "-l", "marks", "--keep", "advert", "-d", "clips")
    (clip,) = Path("clips").glob("*.wav")
    assert (clip.name, seconds(clip)) == ("with-00008000-advert.wav", 8)


def test_an_empty_tier_may_lack_any_label_but_a_typo(archive):
    run("cut", "audio/plain.wav", "marks/plain.txt", "--drop", "advert", "-o", "out.wav")
    assert seconds("out.wav") == 7
    text = "# tiers: class adverts\n0.000\t7.000\tspeech\tclass\n"
    Path("log.tsv").write_text(text)
    assert run("labels", "log.tsv", "--drop", "advert").out == text
    assert "no label musci" in refused("labels", "log.tsv", "--drop", "musci")
    assert "no label advert" in refused("labels", "log.tsv", "-t", "class", "--drop", "advert")


@pytest.mark.parametrize("form", ["csv", "jsonl", "srt"])
def test_a_tier_that_one_log_has_is_empty_in_the_others(archive, form):
    Path("logs").mkdir()
    talk = {"class": [(0, 7, "speech")], "activity": [(0, 7, "utterance")]}
    smseg.write_labels(talk | {"adverts": []}, f"logs/plain.{form}")
    smseg.write_labels(talk | {"adverts": [(8, 16, "advert")]}, f"logs/with.{form}")
    assert run("labels", "logs", "-t", "adverts").out == f"logs/with.{form}\t{ADVERT}"
    assert [len(rows) for _, rows in smseg.read_labels_many("logs", tier="adverts")] == [0, 1]
    assert smseg.evaluate("marks", "logs", tier="adverts")["summary"]["error"] == 0
    assert "no tier advert," in refused("labels", "logs", "-t", "advert")
    shutil.copy(f"logs/plain.{form}", f"logs/with.{form}")
    assert "no tier adverts" in refused("labels", "logs", "-t", "adverts")
