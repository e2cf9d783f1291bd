from pathlib import Path

import click
import numpy as np
import pytest
import soundfile
from cutting import smseg
from helpers import RATE, rows
from praatio import textgrid


@pytest.fixture
def tones():
    for name, hertz in {"speech": 500, "music": 2000, "effect": 5000}.items():
        soundfile.write(
            f"{name}.wav", np.sin(2 * np.pi * hertz * np.arange(7 * RATE) / RATE) / 2, RATE
        )
    return "speech=speech.wav music=music.wav effect=effect.wav"


def test_mix_alternates_every_15_seconds(tones):
    smseg("mix speech=speech.wav music=music.wav --length 50 -o a.wav -l a.tsv")
    assert rows(Path("a.tsv").read_text()) == [
        (0, 15, "speech"),
        (15, 30, "music"),
        (30, 45, "speech"),
        (45, 50, "music"),
    ]


def test_silence_keeps_its_level(tones):
    soundfile.write("room.wav", np.resize([-1e-3, 1e-3], RATE), RATE)
    smseg("mix speech=speech.wav silence=room.wav --length 4 --segment 2 -o a.wav -l a.tsv")
    sound = soundfile.read("a.wav")[0]
    levels = 20 * np.log10([sound[:RATE].std(), sound[-RATE:].std()])
    assert levels == pytest.approx([-23, -60], abs=0.3)


def test_a_random_mix_is_seeded_and_true_to_its_labels(tones):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        drawn = f"--length 90 --segment 2-6 --fade 0.5 --overlay 0.5 --seed {seed}"
        smseg(f"mix {tones} {drawn} -o {name}.flac -l {name}.tsv")
    assert Path("a.flac").read_bytes() == Path("b.flac").read_bytes() != Path("c.flac").read_bytes()
    sound, segments = soundfile.read("a.flac")[0], rows(Path("a.tsv").read_text())
    assert len(sound) == 90 * RATE and len({label for *_, label in segments}) == 4
    for start, end, label in segments:
        for at in (start + 0.25, end - 0.35):
            spectrum = np.abs(np.fft.rfft(sound[round(at * RATE) :][:1600]))
            heard = [
                name
                for name, line in {"speech": 50, "music": 200, "effect": 500}.items()
                if spectrum[line] > 2
            ]
            assert "+".join(heard) == label


def test_labels_take_the_format_of_their_suffix(tones):
    smseg(f"mix {tones} --length 20 -o a.wav -l a.TextGrid")
    (tier,) = textgrid.openTextgrid("a.TextGrid", False).tiers
    assert [tuple(entry) for entry in tier.entries] == [(0, 15, "speech"), (15, 20, "music")]


@pytest.mark.parametrize(
    "wrong",
    [
        "--overlay nan",
        "--segment 6-2",
        "--fade 8",
        "--length 0",
        "--rate 7",
        "-o a.txt",
        "-l a.frames",
        "-l a.wav",
    ],
)
def test_wrong_options_write_nothing(tones, wrong):
    with pytest.raises(click.UsageError):
        smseg(f"mix {tones} -o a.wav -l a.tsv {wrong}")
    assert not list(Path().glob("a.*"))
