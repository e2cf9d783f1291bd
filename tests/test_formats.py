"""What each label format writes, in the hands of independent readers, and what they write."""

import csv
import io
import json
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import av
import mir_eval
import pysubs2
import pytest
import webvtt
from label_files import (
    AWKWARD,
    PLAIN,
    TIERS,
    read,
    recordings,
    refusal,
    saved,
    tiers_in,
    written,
)
from praatio import textgrid
from pyannote.database.util import load_rttm

import smseg
from smseg.errors import OptionError
from smseg.labels.formats import FORMATS, Labelling, Style, format_for
from smseg.labels.reading import read_tiers
from smseg.labels.segments import Frame, Row, Segment

INA = "labels\tstart\tstop\nmale\t0.0\t1.0\nfemale\t1.0\t2.0\nnoise\t2.0\t3.0\nnoEnergy\t3.0\t4.0\n"


def test_suffixes_choose_formats():
    names = [None, "a.TSV", "a.csv", "a.json", "a.textgrid", "a.srt", "a.other"]
    assert list(map(format_for, names)) == ["tsv", "tsv", "csv", "jsonl", "textgrid", "srt", "tsv"]


def test_tsv_in_mir_eval():
    intervals, labels = mir_eval.io.load_labeled_intervals(saved(written("tsv", AWKWARD)), "\t")
    assert [(*times, label) for times, label in zip(intervals, labels, strict=True)] == AWKWARD


def test_tsv_names_tiers_only_if_there_are_several():
    assert written("tsv", {"voice": [(0, 2, "male", 0.5)]}) == "0.000\t2.000\tmale\n"
    assert (
        written("tsv", {"voice": [(0, 2, "male", 0.5)], "my ads": []}, with_confidence=True)
        == "# tiers: voice my%20ads\n0.000\t2.000\tmale\tvoice\t0.500\n"
    )


def test_csv_keeps_formulas_as_text():
    text = written("csv", {"+a": AWKWARD, "b": []}, path="@x.wav", with_file=True)
    found = list(csv.DictReader(io.StringIO(text)))
    assert [row["label"] for row in found] == ["'=SUM(A1)", AWKWARD[1][2], "박수 é"]
    assert (found[0]["file"], found[0]["tier"]) == ("'@x.wav", "'+a")


def test_jsonl_in_json():
    assert json.loads(written("jsonl", [(0, 1.5, "é", 0.1234)])) == {
        "start": 0,
        "end": 1.5,
        "label": "é",
        "confidence": 0.123,
    }
    assert json.loads(written("jsonl", TIERS).splitlines()[0])["tier"] == "activity"


def test_json_as_jq_prints_it():
    objects = [json.loads(line) for line in written("jsonl", PLAIN).splitlines()]
    assert read("\n".join(json.dumps(found, indent=2) for found in objects)) == PLAIN
    assert read(json.dumps(objects, indent=2)) == read(json.dumps(objects)) == PLAIN
    assert refusal('{"start": 0, "end": 1, "label": "a"}\n{"start": 1,\n').startswith("in.txt:2: ")
    assert "a start, an end" in refusal('{"text": "a"}\n')


@pytest.mark.parametrize("tiers", [{"": PLAIN}, TIERS])
def test_rttm_in_pyannote(tiers):
    tracks = load_rttm(saved(written("rttm", tiers)))["show.wav"].itertracks(yield_label=True)
    found = sorted((span.start, span.end, label) for span, _, label in tracks)
    assert found == sorted(segment for segments in tiers.values() for segment in segments)


def test_rttm_of_every_type():
    text = (
        ";; a comment\n"
        "SPKR-INFO talk.en 1 <NA> <NA> <NA> adult_male A <NA> <NA>\n"
        "SEGMENT talk.en 1 0.0 9.0 <NA> eval <NA> <NA> <NA>\n"
        "SPEAKER talk.en 1 0.0 5.0 <NA> <NA> A 0.75 <NA>\n"
        "LEXEME talk.en 1 0.1 0.3 hello lex A <NA> <NA>\n"
        "NON-SPEECH talk.en 1 5.0 4.0 <NA> music <NA> <NA> <NA>\n"
    )
    ((recording, tiers),) = read_tiers(saved(text)).items()
    assert recording.name == "talk.en"
    assert tiers == {"": [(0, 5, "A", 0.75), (5, 9, "music", None)]}
    assert refusal(text + "SPEAKR talk.en 1 9 1 <NA> <NA> A <NA> <NA>\n").startswith("in.txt:7: ")
    assert refusal(text + "SPEAKER talk.en 1 9 -1 <NA> <NA> A <NA> <NA>\n").startswith("in.txt:7: ")


def test_textgrid_in_praatio():
    (tier,) = textgrid.openTextgrid(saved(written("textgrid", AWKWARD)), True).tiers
    assert tier.name == "smseg"
    assert list(map(tuple, tier.entries)) == [*AWKWARD[:2], (2.001, 5, ""), AWKWARD[2]]


def test_every_tier_spans_the_textgrid():
    grid = textgrid.openTextgrid(saved(written("textgrid", TIERS | {"singing": []})), True)
    assert grid.tierNames == ("class", "activity", "voice", "singing")
    assert tuple(grid.getTier("voice").entries[-1]) == (8, 9, "")
    assert list(map(tuple, grid.getTier("singing").entries)) == [(0, 9, "")]


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_textgrids_from_praatio(form, encoding):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("sounds", AWKWARD, 0, 90001))
    grid.addTier(textgrid.IntervalTier("spare", [], 0, 90001))
    grid.addTier(textgrid.PointTier("marks", [(1, "x")], 0, 90001))
    grid.save("one", form, includeBlankSpaces=True)
    assert read(Path("one").read_text().encode(encoding)) == AWKWARD
    grid.addTier(textgrid.IntervalTier("phones", [(0, 1, "S"), (1, 2, "s")], 0, 90001))
    grid.save("two", form, includeBlankSpaces=True)
    assert read(Path("two").read_text(), tiers=("phones",)) == [(0, 1, "S"), (1, 2, "s")]
    assert list(tiers_in(Path("two").read_text())) == ["sounds", "spare", "phones"]


def short_textgrid(name, *intervals):
    rows = "".join(f'{start}\n{end}\n"{text}"\n' for start, end, text in intervals)
    span = f"{intervals[0][0]}\n{intervals[-1][1]}"
    top = f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n{span}\n<exists>\n1\n'
    return f'{top}"IntervalTier"\n"{name}"\n{span}\n{len(intervals)}\n{rows}'


def test_textgrids_that_start_before_zero():
    assert read(short_textgrid("s", (-1, 2, ""), (2, 9, "a"))) == [(2, 9, "a")]
    assert read(short_textgrid("s", (-1, 2, "a"))) == [(0, 2, "a")]
    assert written("tsv", read(short_textgrid("s", ("-0", 2, "a")))) == "0.000\t2.000\ta\n"
    assert "before time 0" in refusal(short_textgrid("s", (-2, -1, "a"), (-1, 2, "b")))


def test_a_chronological_textgrid():
    text = (
        '"Praat chronological TextGrid text file"\n0 3   ! Time domain.\n2   ! Number of tiers.\n'
        '"IntervalTier" "a" 0 3\n"IntervalTier" "a" 0 3\n'
        '\n! a:\n1 0 3\n  "x"\n\n! a:\n2 0 1\n  ""\n\n! a:\n2 1 3\n  "y"\n'
    )
    assert tiers_in(text) == {"a": [(0, 3, "x")], "a 2": [(1, 3, "y")]}


def test_vtt_in_webvtt():
    cues = webvtt.read(saved(written("vtt", AWKWARD)))
    assert (cues[2].start, cues[2].end) == ("00:00:05.000", "25:00:00.500")
    assert cues[1].raw_text == '"b"; &lt;c&gt; &amp; #d\\'


@pytest.mark.parametrize("name", ["srt", "vtt"])
def test_subtitles_in_pysubs2(name):
    cues = pysubs2.load(saved(written(name, PLAIN), f"a.{name}"))
    assert [(cue.start / 1000, cue.end / 1000, cue.plaintext) for cue in cues] == PLAIN
    cues = pysubs2.load(saved(written(name, TIERS), f"a.{name}"))
    assert [cue.start for cue in cues] == [0, 0, 500, 2000, 2000, 4000, 6000, 6000, 6000]
    assert tiers_in(cues.to_string(name)) == TIERS


def test_a_label_is_no_markup_in_srt():
    label = "<i>a</i> <b> --> b\\Nc"
    (cue,) = pysubs2.SSAFile.from_string(written("srt", [(0, 1, label)]))
    assert cue.plaintext.replace("\u2060", "") == label


def test_subtitles_as_editors_save_them():
    srt = "1\r\n00:00:00,000 --> 00:00:01,500 X1:4\r\n{\\an8}<i>Two</i>\r\nlines\r\n\r\n\r\n2\r\n00:00:02,000 --> 00:00:03,000\r\n\r\n"
    vtt = "WEBVTT - mine\nKind: captions\n\nSTYLE\n::cue {}\n\nintro\n00:00.000 --> 00:01.500 line:0\n<v Bo>Two\nlines</v>\n\nNOTE a\nb\n"
    assert read(srt) == read(vtt) == [(0, 1.5, "Two lines")]
    assert refusal(srt + "3\r\n00:00:04,000 -> 00:00:05,000\r\na").startswith("in.txt:11: ")
    assert "blank line" in refusal(
        "WEBVTT\n\n00:00.000 --> 00:01.000\na\n00:01.000 --> 00:02.000\nb"
    )


def test_chapters_in_ffmpeg():
    with av.open(saved(written("chapters", {"a": AWKWARD, "b": []}), "a.ffmeta")) as container:
        found = [
            (chapter["start"] * float(chapter["time_base"]), chapter["metadata"]["title"].strip())
            for chapter in container.chapters()
        ]
    assert found == [(start, label) for start, _, label in AWKWARD]


def test_chapters_as_ffmpeg_writes_them():
    text = (
        ";FFMETADATA1\ntitle=The show\n[STREAM]\ntitle=Sound\n"
        "[CHAPTER]\nTIMEBASE=1/44100\nSTART=0\nEND=66150\ntitle=Two\\\nlines\n"
        "[CHAPTER]\nSTART=1500000000\nEND=2000000000\nTITLE=a\\=b\n"
    )
    assert read(text) == [(0, 1.5, "Two lines"), (1.5, 2, "a=b")]
    assert "no title" in refusal(text + "[CHAPTER]\nSTART=5\nEND=6\n")


def test_ina_joins_talk_with_talk_over_music():
    ours = [(0, 1, "speech"), (1, 2, "speech+music"), (2, 3, "effect"), (3, 4, "silence")]
    assert written("ina", ours).splitlines() == [
        "labels\tstart\tstop",
        "speech\t0.000\t2.000",
        "noise\t2.000\t3.000",
        "noEnergy\t3.000\t4.000",
    ]


@pytest.mark.parametrize("order", ["class voice", "voice class"])
def test_ina_puts_voices_in_the_place_of_talk(order):
    form, style = FORMATS["ina"], Style(tiers=("voice",))
    assert form.needs(style.tiers) == ("class", "voice")
    rows = [Row(tier, Segment(*found)) for tier in order.split() for found in TIERS[tier]]
    text = form.heading(style) + "".join(form.lines(Labelling("", "", rows), style))
    assert text.splitlines()[1:] == [
        "female\t0.000\t2.000",
        "male\t2.000\t4.000",
        "music\t4.000\t6.000",
        "male\t6.000\t8.000",
        "speech\t8.000\t9.000",
    ]
    assert read(text, tiers=("voice",)) == TIERS["voice"]


@pytest.mark.parametrize("order", [1, -1])
def test_inas_rows_never_overlap_where_the_tiers_disagree(order):
    tiers = [
        ("class", [(0, 2, "jingle"), (2, 4, "speech"), (4, 5, "music"), (5, 8, "speech")]),
        ("voice", [(0, 6, "female"), (6, 8, "male")]),
    ]
    smseg.write_labels(dict(tiers[::order]), "a.csv", "ina", tier="voice")
    assert Path("a.csv").read_text().splitlines() == [
        "labels\tstart\tstop",
        "jingle\t0.000\t2.000",
        "female\t2.000\t4.000",
        "music\t4.000\t5.000",
        "female\t5.000\t6.000",
        "male\t6.000\t8.000",
    ]


def test_inas_table_and_textgrid_agree():
    intervals = [(0, 1, "male"), (1, 2, "female"), (2, 3, "noise"), (3, 4, "noEnergy")]
    classes = [(0, 1, "speech"), (1, 2, "speech"), (2, 3, "effect"), (3, 4, "silence")]
    for text in (INA, "A title\n" + INA, short_textgrid("inaSpeechSegmenter", *intervals)):
        assert read(text) == read(text, tiers=("inaSpeechSegmenter",)) == classes
        assert read(text, tiers=("voice",)) == intervals[:2]
        assert tiers_in(text, tiers=("all",)) == {"class": classes, "voice": intervals[:2]}
    assert "no voice tier" in refusal(written("ina", PLAIN), tiers=("voice",))


def frames_text(classes, *probabilities, **style):
    form, style = FORMATS["frames"], Style(classes=classes, **style)
    steps = [Frame(n / 2, (n + 1) / 2, list(step)) for n, step in enumerate(probabilities)]
    return form.heading(style) + "".join(form.lines(Labelling("a.wav", "a", (), steps), style))


def test_frames_are_read_as_their_likeliest_labels():
    text = frames_text(("speech", "music"), (0.9, 0.1), (0.7, 0.3), (0.2, 0.8), with_file=True)
    assert text.splitlines()[:2] == [
        "file\tstart\tend\tspeech\tmusic",
        "a.wav\t0.000\t0.500\t0.900\t0.100",
    ]
    ((recording, tiers),) = read_tiers(saved(text)).items()
    assert recording.path == "a.wav"
    assert tiers == {"": [(0, 1, "speech", pytest.approx(0.8)), (1, 1.5, "music", 0.8)]}
    assert read(frames_text(("utterance",), [0.4], [0.6], [0.1])) == [(0.5, 1, "utterance")]
    text = frames_text(("class:speech", "voice:male", "ads:ad"), (1, 0.1, 0), (1, 0.9, 0))
    assert tiers_in(text) == {"class": [(0, 1, "speech")], "voice": [(0.5, 1, "male")], "ads": []}


def test_frames_need_a_model():
    with pytest.raises(OptionError, match="only classify"):
        written("frames", PLAIN)


def test_the_clock_follows_summer_time():
    berlin = ZoneInfo("Europe/Berlin")
    spring = Style(clock=datetime(2027, 3, 28, 1, 30, tzinfo=berlin))
    assert spring.time(3600) == "2027-03-28T03:30:00.000+02:00"
    autumn = Style(clock=datetime(2027, 10, 31, 2, 30, tzinfo=berlin))
    assert autumn.time(3600) == "2027-10-31T02:30:00.000+01:00"
    assert Style(clock=datetime(2027, 1, 4, 23, 59, 59)).time(1.5) == "2027-01-05T00:00:00.500"


@pytest.mark.parametrize("name", ["tsv", "csv", "jsonl"])
def test_times_of_day_are_read_back(name):
    clock = datetime(2027, 10, 31, 2, 30, tzinfo=ZoneInfo("Europe/Berlin"))
    text = written(name, PLAIN[1:], clock=clock, with_file=True)
    assert recordings(text, recorded_at=clock) == {"show.wav": {"": PLAIN[1:]}}
    ((recording, tiers),) = read_tiers(saved(text)).items()
    assert recording.clock.isoformat() == "2027-10-31T02:30:01.500000+02:00"
    assert [segment[:2] for segment in tiers[""]] == [(0, 60.75), (60.75, 3722)]
    assert "--recorded-at" in refusal(text, recorded_at=datetime(2027, 11, 1))
    assert tiers_in(written(name, TIERS, clock=clock))["voice"][0] == (9000, 9002, "female")


@pytest.mark.parametrize("name", ["tsv", "csv", "jsonl", "ina", "rttm", "kaldi", "vtt", "srt"])
def test_rows_are_written_as_they_come(name):
    def rows():
        yield Row("class", Segment(0, 1, "music"))
        raise AssertionError("the writer waited for another row")

    tiers = ("class",) if name in ("vtt", "srt") else ("class", "voice")
    assert "music" in next(FORMATS[name].lines(Labelling("a", "a", rows()), Style(tiers=tiers)))
