"""What the label commands say about inputs that would otherwise be miscounted or misread."""

import json
import wave
from pathlib import Path

import pytest
from in_process import call, refusal, save

ROWS = [(0, 6, "speech"), (6, 10, "music")]
TOTALS = "speech\t6.000\t00:00:06.000\t60.0%\nmusic\t4.000\t00:00:04.000\t40.0%\n"
CHANGES = [("0.000", "speech"), ("6.000", "music")]


@pytest.mark.parametrize("twin", ["a.csv", "a.TextGrid", "a.rttm"])
def test_a_folder_with_one_recording_twice_is_refused(twin):
    call("labels", save("logs/a.tsv", ROWS), "-o", f"logs/{twin}")
    assert "labels the same recording as logs/a." in refusal("labels", "logs", "--totals")


@pytest.mark.parametrize("options", [(), ("--per", "1h"), ("-H",)])
@pytest.mark.parametrize("report", ["logs/report.csv", "logs/report.tsv", "logs/report.jsonl"])
def test_totals_are_not_labels(report, options):
    save("logs/a.tsv", ROWS)
    call("labels", "logs", "--totals", *options, "-o", report)
    assert call("labels", "logs", "--totals").stdout == TOTALS
    assert "is a table of totals" in refusal("labels", report)


def test_a_last_label_without_an_end_is_named():
    save("logs/a.changes", CHANGES)
    for command in ("labels", "logs", "--totals"), ("evaluate", "logs", "logs"):
        assert "music at 6.000 s, has no end" in call(*command).stderr
    done = call("labels", save("b.changes", [*CHANGES, ("10.000", "none")]), "--totals")
    assert (done.stdout, done.stderr) == (TOTALS, "")
    save("logs/a.tsv", ROWS)
    assert call("labels", "logs", "--totals").stdout == TOTALS


def seconds(path):
    with wave.open(str(path)) as file:
        return file.getnframes() / file.getframerate()


def test_cut_lets_the_last_label_run_to_the_end():
    with wave.open("a.wav", "w") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(2 * 8000 * 10))
    cut = "cut", "a.wav", "-l", save("a.txt", [("0:00", "speech"), ("0:06", "music")])
    cut += "--columns", "start,label"
    call(*cut, "--keep", "music", "-o", "kept.wav")
    call(*cut, "--drop", "music", "-o", "rest.wav")
    call(*cut, "--keep", "music", "-d", "clips")
    found = [seconds(path) for path in ("kept.wav", "rest.wav", *Path("clips").rglob("*.wav"))]
    assert found == pytest.approx([4, 6, 4], abs=0.05)


def test_tiers_that_only_the_rows_name_are_listed():
    save("elan.txt", [("words", "", 0.0, 1.5, "so"), ("sound", "", 1.0, 2.0, "music")])
    assert call("labels", "elan.txt").stdout.startswith("# tiers: words sound\n")


def test_another_tier_in_inas_table_is_no_class():
    save("a.csv", [("labels", "start", "stop"), ("utterance", 0, 1)])
    assert call("labels", "a.csv", "-t", "all").stdout == "0.000\t1.000\tutterance\n"


def test_empty_files_have_nothing_to_score():
    done = call("evaluate", save("a.tsv", []), "a.tsv")
    assert done.stdout == "nothing to score: the reference labels no time\n"


def test_a_start_needs_an_offset_where_the_rows_change_theirs():
    save("a.tsv", [("2026-10-25T02:59:58+02:00", "2026-10-25T02:00:04+01:00", "speech")])
    read = "labels", "a.tsv", "--recorded-at"
    assert "--recorded-at needs its own" in refusal(*read, "2026-10-25T02:59:50")
    assert call(*read, "2026-10-25T02:59:50+02:00").stdout == "8.000\t14.000\tspeech\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--recorded-at foo", "'foo' isn't a date and time such as"),
        ("--clock foo", "'foo' isn't a date and time such as"),
        ("--time-zone tokyo", "write it like Asia/Tokyo"),
        ("-t class,voice", "-t class -t voice"),
    ],
)
def test_a_mistake_is_told_with_its_remedy(options, cause):
    assert cause in refusal("labels", save("a.tsv", ROWS), *options.split())


def test_pieces_of_overlapping_rows_come_in_order():
    save("a.tsv", [(0, 90, "music"), (10, 20, "speech"), (40, 50, "speech")])
    lines = call("labels", "a.tsv", "--max-duration", 30).stdout.splitlines()
    assert [float(line.split()[0]) for line in lines] == [0, 10, 30, 40, 60]


def test_one_channels_labels_dont_replace_anothers():
    save("a.tsv", [("call.wav#channel=1", 0, 1, "speech")])
    call("labels", "a.tsv", "-d", "out")
    save("a.tsv", [("call.wav#channel=2", 0, 1, "music")])
    assert "another input" in call("labels", "a.tsv", "-d", "out", status=1).stderr
    assert "speech" in Path("out/call.tsv").read_text()


def test_channels_are_scored_against_their_own():
    rows = [("call.wav#channel=1", 0, 1, "speech"), ("call.wav#channel=2", 0, 1, "music")]
    scores = call("evaluate", save("a.tsv", rows), save("b.tsv", rows[::-1]), "--json").stdout
    assert json.loads(scores)["accuracy"] == 1
    refused = refusal("evaluate", save("a.tsv", rows[:1]), save("b.tsv", rows[1:]))
    assert "labels call.wav#channel=2, not call.wav#channel=1" in refused


def test_a_dot_in_a_name_is_no_suffix():
    for name in ("ref/talk.part2.tsv", "est/talk.tsv"):
        save(name, [(0, 1, "speech")])
    assert "talk.part2: has no labels" in refusal("evaluate", "ref", "est")


def test_one_change_finds_only_one():
    save("a.tsv", [(0, 10, "speech"), (10, 10.6, "effect"), (10.6, 60, "music")])
    save("b.tsv", [(0, 10.3, "speech"), (10.3, 40, "music"), (40, 60, "speech")])
    scores = json.loads(call("evaluate", "a.tsv", "b.tsv", "--json").stdout)
    assert scores["summary"]["change_f"] == 0.5
