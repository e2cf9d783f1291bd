"""`smseg labels` as a filter: its edits, tiers, live streams and folders."""

import json
import subprocess
from pathlib import Path

import pytest
from helpers import SMSEG, rows, run
from hypothesis import given
from hypothesis import strategies as st
from in_process import call, refusal, save

from smseg.jobs.labels.options import LabelsOptions
from smseg.jobs.labels.read import read_edited
from smseg.labels.editing import Edits, edited
from smseg.labels.filters import Filters
from smseg.labels.options import LabelOptions
from smseg.labels.segments import Row, Segment

EDITABLE = [
    (0, 4, "speech"),
    (4, 6, "speech+music"),
    (6, 7, "music"),
    (7, 9, "speech"),
    (9, 10, "speech"),
]
TIERED = [
    (0, 6, "speech", "class"),
    (1, 2, "utterance", "activity"),
    (2.5, 8, "utterance", "activity"),
    (6, 9, "speech+music", "class"),
    (1, 8, "male", "voice"),
]
TIERS = ("class", "activity", "voice")


def labels(*arguments):
    return call("labels", *arguments).stdout


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ("--fold speech+music=speech", [(0, 6, "speech"), *EDITABLE[2:]]),
        ("--fold Speech,speech+music=talk --keep talk --end 8", [(0, 6, "talk"), (7, 8, "talk")]),
        ("--keep Music", EDITABLE[1:3]),
        ("--keep music --exact", EDITABLE[2:3]),
        ("--drop speech", EDITABLE[1:3]),
        ("--drop speech,music", []),
        ("--drop speech,music --exact", EDITABLE[1:2]),
        (
            "--keep speech --pad 0.75",
            [EDITABLE[0], (4, 6.5, "speech+music"), (6.5, 9, "speech"), EDITABLE[4]],
        ),
        ("--keep music --shift -5", [(0, 1, "speech+music"), (1, 2, "music")]),
        ("--pad -0.5", [(0.5, 3.5, "speech"), (4.5, 5.5, "speech+music"), (7.5, 8.5, "speech")]),
        ("--keep speech --bridge 5", [*EDITABLE[:2], (7, 10, "speech")]),
        ("--min-duration 2 --start 3", [EDITABLE[1], EDITABLE[3]]),
        ("--end 4 --max-duration 3", [(0, 2, "speech"), (2, 4, "speech")]),
        ("--within speech --pad 1", [EDITABLE[0], *EDITABLE[3:]]),
    ],
)
def test_edits(options, wanted):
    for order in (EDITABLE, EDITABLE[::-1]):
        assert rows(labels(save("a.tsv", order), *options.split())) == wanted


def test_confidence():
    save("a.tsv", [(0, 1, "a", 0.7), (1, 4, "b", 0.9), (4, 5, "a", 0.5)])
    assert rows(labels("a.tsv", "--min-confidence", 0.8)) == [(1, 4, "b")]
    assert rows(labels("a.tsv", "--max-confidence", 0.7, "--bridge", 9)) == [
        (0, 1, "a"),
        (4, 5, "a"),
    ]
    assert labels("a.tsv", "--fold", "a=b", "--confidence") == "0.000\t5.000\tb\t0.780\n"
    save("b.tsv", EDITABLE)
    assert "b.tsv: has rows without a conf" in refusal("labels", "b.tsv", "--min-confidence", 0.8)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--keep speach", "no label speach, only music, speech"),
        ("--fold speach=x", "no label speach"),
        ("--fold speech=", "none may be empty"),
        ("--keep utterance", "read the labels with -t activity, or classify"),
        ("--min-confidence nan", "--min-confidence must be a number"),
        ("--per 1h", "--per needs --totals"),
        ("-o a.tsv", "is also an input"),
        ("-d .", "is also an input"),
        ("--clock 2027-01-04 -f vtt", "can't hold times of day"),
    ],
)
def test_refusals(options, cause):
    assert cause in refusal("labels", save("a.tsv", EDITABLE), *options.split())


def test_tiers_are_filtered_apart_or_by_each_other():
    save("a.tsv", TIERED, TIERS)
    found = map(
        json.loads, labels("a.tsv", "--drop", "utterance,speech", "-f", "jsonl").splitlines()
    )
    assert [(row["tier"], row["label"]) for row in found] == [
        ("class", "speech+music"),
        ("voice", "male"),
    ]
    clean = labels("a.tsv", "-t", "activity", "--within", "speech", "--bridge", 1, "--pad", 0.5)
    assert rows(clean) == [(0.5, 6, "utterance")]
    split = labels("a.tsv", "-t", "voice", "--max-duration", 6)
    assert rows(split) == [(1, 2.25, "male"), (2.25, 8, "male")]
    assert "no label speech" in refusal("labels", "a.tsv", "-t", "voice", "--keep", "speech")


def test_segments_in_memory():
    tiers = {name: [Segment(*row[:3]) for row in TIERED if row[3] == name] for name in TIERS}
    options = LabelsOptions(LabelOptions(("voice",)), Edits(Filters(within="speech"), shift=1))
    assert read_edited([tiers], options) == {"labels": {"voice": [Segment(2, 7, "male")]}}


def test_a_recordings_name_is_kept():
    save("one.tsv", [("in/show.wav", 0, 1, "speech")])
    assert labels("one.tsv") == "in/show.wav\t0.000\t1.000\tspeech\n"
    save("folder/show.tsv", EDITABLE[:1])
    assert labels("folder") == "folder/show.tsv\t0.000\t4.000\tspeech\n"


def test_a_long_table_whose_recordings_are_mixed():
    table = [(f"{n % 2}.wav", n, n + 1, "speech") for n in range(10_000)]
    save("all.tsv", table[5000:] + table[:5000])
    labels("all.tsv", "-d", "out")
    assert rows(Path("out/1.tsv").read_text()) == [row[1:] for row in table[1::2]]


def test_a_folder_keeps_what_people_made():
    for name in "abc":
        save(f"in/{name}.tsv", EDITABLE)
    labels("in", "-d", "out")
    Path("out/b.tsv").write_text("mine")
    done = call("labels", "in", "-d", "out", "--keep", "music", status=1)
    assert "out/b.tsv" in done.stderr and Path("out/b.tsv").read_text() == "mine"
    assert rows(Path("out/c.tsv").read_text()) == EDITABLE[1:3]
    labels("in", "-d", "out", "--force")
    assert rows(Path("out/b.tsv").read_text()) == EDITABLE


def test_an_id_stays_in_the_folder():
    Path("a.rttm").write_text("SPEAKER ../show.2024 1 0 1 <NA> <NA> x <NA> <NA>\n")
    labels("a.rttm", "-d", "out")
    assert rows(Path("out/..%2Fshow.2024.tsv").read_text()) == [(0, 1, "x")]


@given(
    st.lists(
        st.tuples(st.integers(0, 9), st.integers(1, 20), st.sampled_from(["a", "b", "silence"]))
    ),
    st.sampled_from([0, 0.5, 3]),
    st.sampled_from([-0.25, 0, 0.25, 2]),
    st.sampled_from([{}, {"b": "a"}]),
)
def test_row_by_row_is_the_same_as_all_at_once(steps, bridge, pad, fold):
    time, given_rows = 0, []
    for gap, length, label in steps:
        start = time + max(gap - 5, 0) / 4
        time = start + length / 4
        given_rows.append(Row("", Segment(start, time, label)))
    filters = Filters(drop="silence", start=1, end=20, bridge=bridge, pad=pad, max_duration=4)
    edits = Edits(filters, fold)
    assert not edits.needs_whole([""]) and edits.needs_whole(None)
    assert list(edited(given_rows, edits, [""], live=True)) == list(edited(given_rows, edits, None))


def live(*options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([*SMSEG, "labels", *options], text=True, bufsize=1, **pipes)


def test_a_live_stream_is_filtered_row_by_row():
    with live("--keep", "speech", "--exact", "--pad", "0.5") as process:
        process.stdin.write("1\t4\tspeech\n4\t6\tmusic\n6\t7\teffect\n")
        assert process.stdout.readline() == "0.500\t4.500\tspeech\n"
        process.stdin.write("7\t9\tspeech\n9\t20\tspeech\n")
        assert process.stdout.readline() == "6.500\t9.000\tspeech\n"
        _, error = process.communicate("0\t1\tspeech\n")
    assert process.returncode == 1 and "standard input: goes back to 0.000 s" in error


def test_a_short_pipe_is_sorted():
    assert rows(run("labels", stdin=b"5\t6\ta\n0\t1\ta\n").out) == [(0, 1, "a"), (5, 6, "a")]
