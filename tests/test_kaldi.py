"""A Kaldi data folder: in order, playing the samples that were labelled, and loaded by lhotse."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import ENVIRONMENT, RATE, run
from label_files import TIERS, interleaved, read, recordings

from smseg.errors import SmsegError
from smseg.labels.formats import FORMATS, Labelling, Style

KALDI = FORMATS["kaldi"]


def folder_of(*paths):
    style = Style(tiers=tuple(TIERS))
    labellings = [Labelling(path, path.removesuffix(".wav"), interleaved(TIERS)) for path in paths]
    lines = [line for labelling in labellings for line in KALDI.lines(labelling, style)]
    return KALDI.folder(labellings, lines)


def test_every_file_is_in_c_order_and_each_id_is_unique():
    files = folder_of("b.wav", "B-1.wav", "B.wav", "é x.wav", "caf\udce9.wav")
    for lines in files.values():
        ids = [line.split()[0].encode() for line in lines]
        assert ids == sorted(set(ids))
    assert len(files["segments"]) == len(files["text"]) == 5 * 9
    assert recordings("".join(files["segments"]))["é x"] == TIERS


@pytest.mark.parametrize("name", ["it's $(a) `b`.wav", "two\nlines %s.wav", "caf\udce9.wav"])
def test_a_name_stays_a_name_in_the_shell(name):
    (line,) = folder_of(name)["wav.scp"]
    command = line.split(" ", 1)[1].removesuffix("|\n")
    script = 'smseg() { printf %s "$2"; }; ' + command
    printed = subprocess.run(["sh", "-c", script.encode()], capture_output=True, check=True).stdout
    assert os.fsdecode(printed) == os.path.abspath(name)


@pytest.mark.parametrize("path", ["-", "show.tsv", "talk.en", "/dev/stdin"])
def test_wav_scp_needs_audio_files(path):
    with pytest.raises(SmsegError, match="can't stand in wav.scp"):
        folder_of(path)


def test_segments_from_elsewhere_are_utterances():
    assert read("sw02-A_0098-1156 sw02-A 0.98 11.56\n") == [(0.98, 11.56, "utterance")]


def test_lhotse_loads_the_labelled_channel(samples, monkeypatch):
    from lhotse.kaldi import load_kaldi_data_dir

    talk = samples[: 6 * RATE]
    soundfile.write("a call.wav", np.stack([samples[32 * RATE : 38 * RATE], talk], 1), RATE)
    run("classify", "a call.wav", "--channel", 2, "-f", "kaldi", "-d", "direct")
    rows = run("classify", "a call.wav", "--channel", 2, "-H").stdout
    assert rows.startswith(b"a call.wav#channel=2\t")
    run("labels", "-f", "kaldi", "-d", "piped", stdin=rows)
    for name in ("segments", "wav.scp", "utt2spk", "spk2utt", "text"):
        assert Path("direct", name).read_text() == Path("piped", name).read_text()
    monkeypatch.setenv("PATH", ENVIRONMENT["PATH"])
    (recording,), supervisions, _ = load_kaldi_data_dir("piped", RATE)
    assert np.array_equal(recording.load_audio()[0] * 32768, talk)
    assert [(found.start, found.end) for found in supervisions] == [row[:2] for row in read(rows)]


def test_an_earlier_input_that_was_only_touched_stays_listed(samples):
    for name in "ab":
        soundfile.write(f"{name}.wav", samples[: 2 * 16000 + ord(name)], 16000)
    run("classify", "a.wav", "-f", "kaldi", "-d", "data")
    os.utime("a.wav", (0, 0))
    run("classify", "b.wav", "-f", "kaldi", "-d", "data")
    assert [line.split()[0] for line in Path("data/wav.scp").read_text().splitlines()] == ["a", "b"]
