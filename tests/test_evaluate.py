import json
from pathlib import Path

import mir_eval
import numpy as np
import pytest
from helpers import refused, run
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

import smseg


def test_paper_2s_best_system():
    names, counts = ("speech", "music", "effect"), [[187, 1, 4], [4, 182, 6], [3, 6, 183]]
    pairs = [(names[r], names[e]) for r in range(3) for e in range(3) for _ in range(counts[r][e])]
    for side, name in enumerate(("reference.tsv", "estimate.tsv")):
        Path(name).write_text(
            "".join(f"{n}\t{n + 1}\t{pair[side]}\n" for n, pair in enumerate(pairs))
        )
    lines = [
        line.split() for line in run("evaluate", "reference.tsv", "estimate.tsv").out.splitlines()
    ]
    assert lines[0][:2] == ["accuracy", "95.83%"]
    assert ["speech", "97.40", "0.52", "2.08"] in lines
    assert ["precision", "96.39", "96.30", "94.82"] in lines


def test_overlaps_gaps_and_mixed_labels():
    reference = [(0, 6, "speech"), (4, 8, "music")]
    report = smseg.evaluate(reference, [(0, 5, "speech"), (5, 7, "speech+music"), (7, 10, "music")])
    assert (report["seconds"], report["accuracy"]) == (8, 6 / 8)
    speech, music = report["classes"]["speech"], report["classes"]["music"]
    assert (speech["precision"], speech["recall"], speech["event_f"], speech["onset_f"]) == (
        6 / 7,
        1,
        0,
        1,
    )
    assert (music["precision"], music["recall"]) == (3 / 5, 3 / 4)


def test_empty_and_perfect_estimates():
    reference = [(0, 1, "a"), (1, 2, "b")]
    assert smseg.evaluate(reference, reference)["classes"]["a"]["event_f"] == 1
    missed = smseg.evaluate(reference, [])
    assert (missed["accuracy"], missed["classes"]["a"]["precision"]) == (0, None)
    assert smseg.evaluate([], [])["accuracy"] is None


@given(st.integers(0, 10**6))
def test_agrees_with_mir_eval_and_scikit_learn(seed):
    random = np.random.default_rng(seed)
    sides = [np.cumsum(random.integers(1, 90, 40)).reshape(-1, 2) for _ in range(2)]
    found = smseg.evaluate(*([(a / 100, b / 100, "x") for a, b in side] for side in sides))[
        "classes"
    ]["x"]
    cells = [np.searchsorted(side.ravel(), np.arange(4000), "right") % 2 for side in sides]
    wanted = precision_recall_fscore_support(*cells, average="binary")[:3]
    assert (found["precision"], found["recall"], found["f"]) == pytest.approx(wanted)
    notes = [part for side in sides for part in (side / 100, np.full(20, 440.0))]
    events = mir_eval.transcription.precision_recall_f1_overlap(
        *notes, onset_tolerance=0.5, offset_ratio=1e-9, offset_min_tolerance=0.5
    )
    onsets = mir_eval.transcription.onset_precision_recall_f1(*notes[::2], onset_tolerance=0.5)
    assert (found["event_f"], found["onset_f"]) == pytest.approx((events[2], onsets[2]))


def test_folders_are_paired_by_name_and_pooled():
    for name, text in {
        "ref/a/x.txt": "0\t3\tspeech\n",
        "ref/b/x.csv": "start,end,label\n0,1,music\n",
        "est/a/x.tsv": "0\t3\tspeech\n",
        "est/b/x.tsv": "0\t1\tspeech\n",
        "table.tsv": "in/b/x.wav\t0\t1\tspeech\nin/a/x.wav\t0\t3\tspeech\n",
    }.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    for estimate in ("est", "table.tsv"):
        report = json.loads(run("evaluate", "ref", estimate, "--json", "--plot", "matrix.png").out)
        assert (report["recordings"], report["accuracy"]) == (2, 0.75)
    assert Path("matrix.png").read_bytes().startswith(b"\x89PNG")
    Path("est/b/x.tsv").unlink()
    assert "b/x: has no labels in est" in refused("evaluate", "ref", "est")
