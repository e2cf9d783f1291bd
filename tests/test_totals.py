"""Airtime totals, times of day, and periods of the clock."""

import csv
import io
import json
import tracemalloc
from collections import Counter
from datetime import datetime
from itertools import islice, pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from in_process import call, refusal, save

from smseg.jobs.labels.options import LabelsOptions, TotalsOptions
from smseg.jobs.labels.totals import total_labels
from smseg.labels.clock import ClockOptions, Clocks, Log
from smseg.labels.periods import Calendar
from smseg.labels.segments import Segment

HOUR = [(0, 1200, "speech"), (1200, 3600, "music")]
FROM_NAME = ("--clock-from-name", "%Y%m%d-%H%M")
PARIS = ("--time-zone", "Europe/Paris")


def by_period(*options, per="1h"):
    done = call("labels", "logs", *FROM_NAME, "--totals", "--per", per, "-f", "csv", *options)
    return list(csv.DictReader(io.StringIO(done.stdout))), done.stderr


def columns(found, *names):
    return [tuple(row[name].removesuffix(".000") for name in names) for row in found]


def test_plain_totals():
    save("a.tsv", [(0, 6, "speech"), (4, 7, "music"), (7, 10, "speech")])
    assert call("labels", "a.tsv", "--totals").stdout == (
        "speech\t7.000\t00:00:07.000\t70.0%\n"
        "speech+music\t2.000\t00:00:02.000\t20.0%\n"
        "music\t1.000\t00:00:01.000\t10.0%\n"
    )
    save("=b.tsv", [(0, 30, "=x")])
    assert "speech\t7.000\t00:00:07.000\t17.5%" in call("labels", ".", "--totals").stdout
    assert call("labels", "=b.tsv", "--totals", "-H", "-f", "csv").stdout == (
        "file,label,seconds,time,percent\n'=b.tsv,'=x,30.000,00:00:30.000,100.0\n"
    )


def test_each_tier_is_totalled_apart():
    voices = [(0, 2, "female", "voice"), (2, 8, "male", "voice")]
    save("a.tsv", [(0, 10, "speech", "class"), *voices], ("class", "voice"))
    found = map(json.loads, call("labels", "a.tsv", "--totals", "-f", "jsonl").stdout.splitlines())
    assert [(row["tier"], row["label"], row["percent"]) for row in found] == [
        ("class", "speech", 100),
        ("voice", "male", 75),
        ("voice", "female", 25),
    ]


def test_rows_by_the_clock():
    save("logs/a.tsv", [(6, 7, "music")])
    assert call("labels", "logs/a.tsv", "--clock", "2027-01-04T23:59:53+09:00").stdout == (
        "2027-01-04T23:59:59.000+09:00\t2027-01-05T00:00:00.000+09:00\tmusic\n"
    )
    assert call("labels", "logs/a.tsv", "--clock", "2027-03-28T01:59:53", *PARIS).stdout == (
        "2027-03-28T01:59:59.000+01:00\t2027-03-28T03:00:00.000+02:00\tmusic\n"
    )
    save("logs/b.tsv", HOUR)
    assert "use --clock-from-name" in refusal("labels", "logs", "--clock", "2027-01-04T06:00")


def test_hours_are_split_and_show_what_is_missing():
    save("logs/fm_20270104-0530.tsv", HOUR)
    save("logs/am_20270104-0800.tsv", HOUR[:1])
    found, said = by_period()
    assert not said
    assert columns(found, "start", "label", "seconds", "percent", "covered", "missing") == [
        ("2027-01-04T05:00:00", "speech", "1200", "66.7", "1800", "1800"),
        ("2027-01-04T05:00:00", "music", "600", "33.3", "1800", "1800"),
        ("2027-01-04T06:00:00", "music", "1800", "100.0", "1800", "1800"),
        ("2027-01-04T07:00:00", "", "0", "0.0", "0", "3600"),
        ("2027-01-04T08:00:00", "speech", "1200", "100.0", "1200", "2400"),
    ]
    assert columns(by_period("--keep", "music", "--end", "45:00")[0], "seconds", "covered") == [
        ("600", "1800"),
        ("900", "900"),
        ("0", "0"),
        ("0", "1200"),
    ]


def test_overlapping_logs_count_once():
    save("logs/20270104-0600.tsv", [(0, 600, "speech"), (1200, 2400, "speech")])
    save("logs/20270104-0605.tsv", [(0, 3300, "music")])
    found, said = by_period()
    assert sorted(columns(found, "label", "seconds", "missing")) == [
        ("music", "1800", "0"),
        ("speech", "1800", "0"),
    ]
    assert "overlap for 00:25:00.000, first at logs/20270104-0605.tsv" in said
    apart, said = by_period("-H")
    assert (columns(apart, "seconds"), said) == ([("1800",), ("3300",)], "")


def test_a_tier_with_gaps_takes_its_coverage_from_the_classes():
    rows = [(0, 3600, "speech", "class"), (10, 70, "female", "voice")]
    save("logs/20270104-0600.tsv", rows, ("class", "voice"))
    save("logs/20270104-0700.tsv", rows[:1], ("class", "voice"))
    save("logs/20270104-0800.tsv", [(0, 30, "male")])
    assert columns(by_period("-t", "voice")[0], "label", "seconds", "covered") == [
        ("female", "60", "3600"),
        ("", "0", "3600"),
        ("male", "30", "unknown"),
    ]


def test_an_earlier_logs_gap_is_not_filled_by_a_later_log():
    save("logs/20270104-0600.tsv", [(0, 1800, "music", "class")], ("class", "voice"))
    later = [(0, 2400, "speech", "class"), (0, 2400, "male", "voice")]
    save("logs/20270104-0620.tsv", later, ("class", "voice"))
    assert columns(by_period("-t", "voice")[0], "seconds", "missing") == [("1800", "0")]


def test_logs_of_two_tiers_do_not_overlap():
    save("logs/class/20270104-0600.tsv", HOUR)
    save("logs/voice/20270104-0600.tsv", [(0, 1200, "male")])
    found, said = by_period()
    assert (columns(found, "tier", "seconds"), said) == (
        [("class", "2400"), ("class", "1200"), ("voice", "1200")],
        "",
    )


def test_summer_time():
    for name in ("0328-0100", "0328-0300", "1031-0100", "1031-0200", "1031-0300"):
        save(f"logs/2027{name}.tsv", [(0, 3600, "speech")])
    save("logs/20271031-0200-2.tsv", [(0, 3600, "music")])
    found, said = by_period(*PARIS)
    assert columns([row for row in found if row["label"]], "start", "label", "missing") == [
        ("2027-03-28T01:00:00+01:00", "speech", "0"),
        ("2027-03-28T03:00:00+02:00", "speech", "0"),
        ("2027-10-31T01:00:00+02:00", "speech", "0"),
        ("2027-10-31T02:00:00+02:00", "speech", "0"),
        ("2027-10-31T02:00:00+01:00", "music", "0"),
        ("2027-10-31T03:00:00+01:00", "speech", "0"),
    ]
    assert "0200-2.tsv: clocks showed 02:00 twice" in said and "overlap" not in said
    days = columns(by_period(*PARIS, per="1d")[0], "covered", "missing")
    assert (days[0], days[-1]) == (("7200", str(21 * 3600)), ("14400", str(21 * 3600)))
    assert len(by_period(*PARIS, per="1mo")[0]) == 9
    save("logs/20270328-0200.tsv", HOUR)
    assert "Europe/Paris skipped" in refusal("labels", "logs", *FROM_NAME, *PARIS)
    assert by_period(*PARIS, "--names-in-utc")[0][0]["start"] == "2027-03-28T03:00:00+02:00"


@pytest.mark.parametrize("zone", ["America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"])
@pytest.mark.parametrize("per", [900, 3600, 7200, 86400])
def test_a_years_periods_follow_the_wall_clock(zone, per):
    zone = ZoneInfo(zone)
    start = int(datetime(2027, 3, 25, tzinfo=zone).timestamp())
    edges = list(islice(Calendar(per, zone).edges(start * 1000 + 1), 200 * 86400 // per))
    assert edges[0] == start * 1000
    assert all(0 < b - a <= (per + 3600) * 1000 for a, b in pairwise(edges))
    walls = [datetime.fromtimestamp(edge / 1000, zone) for edge in edges]
    # Only the edge that the clocks skipped is off the grid.
    assert sum((wall.hour * 3600 + wall.minute * 60) % per > 0 for wall in walls) <= 1


@pytest.mark.parametrize(
    ("path", "form", "wanted"),
    [
        ("x/r4_20270104-0600.mp3", "%Y%m%d-%H%M", "2027-01-04T06:00:00"),
        ("2027/01/04/0615.tsv", "%Y/%m/%d/%H%M", "2027-01-04T06:15:00"),
        ("show 4.1.27 6PM.wav", "%d.%m.%y %I%p", "2027-01-04T18:00:00"),
        ("20270104T060000+0530.flac", "%Y%m%dT%H%M%S%z", "2027-01-04T06:00:00+05:30"),
        ("log-1799042400.ts", "%s", "2027-01-04T06:00:00+00:00"),
        ("20270104-0600_20270104-0700.mp3", "%Y%m%d-%H%M_", "2027-01-04T06:00:00"),
    ],
)
def test_times_in_names(path, form, wanted):
    start = Clocks(ClockOptions(clock_from_name=form), pytest.fail).start_of(Log(path, 0, None))
    assert start.isoformat() == wanted


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("notes", "", "logs/notes.tsv: has no time like"),
        ("20270104-060000", "", "for seconds, add %S"),
        ("20271304-0600", "", "has no time like"),
        ("20270104-0600_20270104-0700", "", "has several times"),
        ("20270104-0600", "--clock-from-name %H%M", "needs a year"),
        ("20270104-0600", "--clock-from-name %Y%m%d%q", "%q is unknown"),
        ("20270104-0600", "--time-zone Paris", "no zone Paris"),
        ("20270104-0600", "--per 7m", "divide a day"),
        ("20270104-0600", "--per 0", "isn't a period from 1s up"),
        ("20270104-0600", "--per soon", "isn't a period"),
        ("20270104-0600", "-f rttm", "only as tsv, csv, jsonl"),
    ],
)
def test_refusals(name, options, cause):
    save(f"logs/{name}.tsv", HOUR)
    assert cause in refusal("labels", "logs", *FROM_NAME, "--totals", *options.split())


@given(
    st.dictionaries(
        st.integers(0, 59),
        st.lists(st.tuples(st.integers(1, 400), st.sampled_from(["speech", "music"])), min_size=1),
        min_size=1,
        max_size=4,
    )
)
def test_agrees_with_counting_second_by_second(logs):
    heard, table = {}, []
    for minute in sorted(logs):
        time = 0
        for length, label in logs[minute]:
            table.append((f"20270104-00{minute:02}.mp3", time, time + length, label))
            for second in range(60 * minute + time, 60 * minute + time + length):
                heard.setdefault(second, label)
            time += length
    options = LabelsOptions(clock=ClockOptions(clock_from_name=FROM_NAME[1]))
    found = total_labels([save("all.tsv", table[::-1])], options, TotalsOptions("10m"), len)
    periods = [(total.start.hour * 6 + total.start.minute // 10, total) for total in found]
    assert {(n, total.label): total.seconds for n, total in periods if total.label} == Counter(
        (second // 600, label) for second, label in heard.items()
    )
    covered = Counter(second // 600 for second in heard)
    assert all(total.covered == covered[n] for n, total in periods)


def test_periods_without_a_clock():
    found = total_labels(
        [{"": [Segment(*row) for row in HOUR]}], LabelsOptions(), TotalsOptions(2400), pytest.fail
    )
    assert [(total.start, total.label, total.seconds, total.missing) for total in found] == [
        (0, "speech", 1200, 0),
        (0, "music", 1200, 0),
        (2400, "music", 1200, 1200),
    ]


def test_memory_does_not_grow_with_the_rows(monkeypatch):
    for buffer in ("labels.spool.IN_MEMORY_BYTES", "io.text.BLOCK_BYTES"):
        monkeypatch.setattr(f"smseg.{buffer}", 4096)

    def peak(count):
        save("a.tsv", [(n, n + 1, ("speech", "music")[n % 2]) for n in range(count)])
        tracemalloc.start()
        call("labels", "a.tsv", "--clock", "2027-01-04", "--totals", "--per", "1h", "-o", "out.csv")
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(16_000) < 1.2 * peak(5000)


def test_logs_of_several_tiers_begin_at_their_first_rows():
    rows = [(0.5, 10, "utterance", "activity"), (0, 10, "female", "voice")]
    save("a.tsv", rows, ["activity", "voice"])
    Path("logs").mkdir()
    for name, clock in (("a", "09:00"), ("b", "18:00"), ("c", "23:59:59.9")):
        call("labels", "a.tsv", "--clock", f"2027-01-04T{clock}", "-o", f"logs/{name}.tsv")
    done = call("labels", "logs", "--totals", "-t", "voice")
    assert "female\t30.000" in done.stdout and not done.stderr


def test_a_gap_that_is_spelt_out_has_no_share_and_is_bridged():
    save("a.tsv", [(0, 10, "female"), (10, 30, "none"), (30, 40, "female"), (40, 60, "male")])
    save("b.tsv", [(0, 10, "female"), (30, 40, "female"), (40, 60, "male")])
    for options in (["--totals"], ["--keep", "female", "--bridge", 20]):
        assert call("labels", "a.tsv", *options).stdout == call("labels", "b.tsv", *options).stdout
