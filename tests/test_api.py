"""Python does what the commands do, and refuses what they refuse."""

import gc
import inspect
import io
import multiprocessing
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas
import pytest
import soundfile
from helpers import DEMO_LABELS, RATE, rows, run

import smseg

NAN = float("nan")
ROWS = [(0, 2.5, "speech"), (2.5, 4, "music")]


@pytest.mark.parametrize(
    "options",
    [
        {"online": True, "min_duration": 1}, {"smoothing": -1}, {"smoothing": NAN}, {"smoothing": "1"},
        {"min_duration": NAN}, {"min_duration": {"jazz": 1}}, {"max_duration": 0.01}, {"start": NAN},
        {"channel": 0}, {"jobs": 0}, {"tier": "mood"}, {"tier": 3}, {"silence_threshold": 10},
        {"raw": "fast"}, {"model": 5},
    ],
    ids=str,
)  # fmt: skip
def test_bad_options_are_refused_at_the_call(show, options):
    for function in (smseg.classify, smseg.classify_stream, smseg.classify_many):
        with pytest.raises(smseg.SmsegError):
            function(show, **options)


@pytest.mark.parametrize(
    "call",
    [
        lambda bands: smseg.train(bands, "gmm", components=0),
        lambda bands: smseg.train(bands, "dnn", layers=[]),
        lambda bands: smseg.train(bands, "forest"),
        lambda bands: smseg.train([]),
        lambda bands: smseg.train(None),
        lambda bands: smseg.classify(bands, model=smseg.train(bands), start=3),
        lambda _: smseg.classify(None),
        lambda _: smseg.classify("a\0b"),
        lambda _: smseg.evaluate(ROWS, ROWS, cell=0),
        lambda _: smseg.evaluate(ROWS, [(3, 1, "speech")]),
        lambda _: smseg.evaluate(ROWS, [(0, NAN, "speech")]),
        lambda _: smseg.evaluate(ROWS, [(0, 1)]),
        lambda _: smseg.extract(np.zeros(9), RATE, sets="nothing"),
        lambda _: smseg.write_labels(ROWS, "a.frames"),
        lambda _: smseg.read_labels(DEMO_LABELS, time_unit=3),
        lambda _: smseg.read_labels(DEMO_LABELS, tier=["class", "voice"]),
        lambda _: smseg.cut("a.wav", "b.wav", keep=3),
        lambda _: smseg.classify_stream("a.wav", changes=True, max_duration=3),
        lambda bands: smseg.train(bands, unlabelled="gap"),
    ],
)
def test_bad_input_raises_our_error(bands, call):
    with pytest.raises(smseg.SmsegError):
        call(bands)


def test_a_bare_stereo_array_is_one_recording(samples):
    stereo = np.column_stack([samples, samples])[: 5 * RATE]
    assert list(smseg.classify_stream(stereo, RATE)) == smseg.classify(stereo, RATE)
    assert smseg.classify(stereo, RATE)[-1].end == 5


def test_a_list_of_samples_is_one_recording(samples):
    sound = samples[:RATE] / 32768
    assert smseg.classify(sound.tolist(), RATE) == smseg.classify(sound, RATE)
    for call, field in ((smseg.probabilities, "values"), (smseg.extract, "rows")):
        found, wanted = (getattr(call(given, RATE), field) for given in (sound.tolist(), sound))
        np.testing.assert_array_equal(found, wanted)


def test_open_files_are_audio_and_stay_open(show, clean):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write(show, "show.wav")
    with zipfile.ZipFile("a.zip") as archive, archive.open("show.wav") as member:
        assert smseg.classify(member) == clean and not member.closed
    assert smseg.classify(io.BytesIO(show.read_bytes())) == clean


def test_tiers_and_probabilities_are_the_commands(show):
    tiers = smseg.classify(show, tier="all", end=12)
    assert (
        list(tiers) == list(smseg.load_model().tiers) == ["class", "activity", "voice", "singing"]
    )
    smseg.write_labels(tiers, "python.tsv")
    assert Path("python.tsv").read_text() == run("classify", show, "-t", "all", "--end", 12).out
    assert smseg.read_labels("python.tsv", tier="voice") == [
        s._replace(confidence=None) for s in tiers["voice"]
    ]
    values, classes, starts, ends = smseg.probabilities(show, end=12.05)
    printed = pandas.read_table(
        io.StringIO(run("classify", show, "-f", "frames", "--end", 12.05).out)
    )
    assert list(printed.columns) == ["start", "end", *classes]
    np.testing.assert_allclose(printed, np.column_stack([starts, ends, values]), atol=6e-4)


def test_folders_and_files_of_several_recordings(samples):
    Path("in").mkdir()
    for name, start in (("a", 0), ("b", 10)):
        soundfile.write(f"in/{name}.wav", samples[start * RATE :][: 4 * RATE], RATE)
    wanted = {f"in/{name}.wav": smseg.classify(f"in/{name}.wav") for name in "ab"}
    run("extract", "in", "-o", "both.npz")
    assert dict(smseg.classify_many("in")) == dict(smseg.classify_many("both.npz")) == wanted
    for loaded, made in zip(smseg.load_features("both.npz"), smseg.extract_many("in"), strict=True):
        np.testing.assert_array_equal(loaded.rows, made.rows)
        assert smseg.classify(loaded) == wanted[loaded.path]
    run("classify", "in", "-o", "both.csv")
    read = {path: [s[:3] for s in own] for path, own in smseg.read_labels_many("both.csv")}
    assert read == {path: [s[:3] for s in own] for path, own in wanted.items()}
    Path("in/0.wav").write_text("no audio")
    found = []
    with pytest.raises(smseg.SmsegError, match="in/0.wav"):
        found.extend(smseg.classify_many("in"))
    assert dict(found) == wanted


@pytest.mark.parametrize(
    "form",
    [
        lambda table: table,
        lambda table: table.rename(
            columns={"start": "onset", "end": "offset", "label": "event_label"}
        ),
        lambda table: table[["label", "end", "start"]],
        lambda table: pandas.DataFrame(table.values),
        lambda table: table.itertuples(),
        lambda table: table.itertuples(index=False, name=None),
        lambda table: table.to_dict("records"),
        lambda table: table.values,
    ],
)
def test_a_dataframes_rows_are_labels(form):
    smseg.write_labels(form(pandas.DataFrame(ROWS, columns=["start", "end", "label"])), "a.tsv")
    assert rows(Path("a.tsv").read_text()) == ROWS


def test_cut_is_the_commands(show):
    smseg.cut(show, "python.wav", labels=DEMO_LABELS, drop="music")
    run("cut", show, DEMO_LABELS, "--drop", "music", "-o", "command.wav")
    assert Path("python.wav").read_bytes() == Path("command.wav").read_bytes()
    shutil.copy(show, "a.wav")
    smseg.cut("a.wav", "rows.wav", labels=ROWS, keep="music")
    assert soundfile.info("rows.wav").duration == 1.5


def test_cut_keeps_a_tier_that_is_named_and_inas_voices(show):
    smseg.cut(show, "talk.wav", tier="activity")
    talk = sum(s.end - s.start for s in smseg.classify(show, tier="activity"))
    assert soundfile.info("talk.wav").duration == pytest.approx(talk, abs=0.001)
    Path("ina.csv").write_text("labels\tstart\tstop\nfemale\t0\t2\nmale\t2\t5\n")
    smseg.cut(show, "male.wav", labels="ina.csv", keep="male")
    assert soundfile.info("male.wav").duration == 3


def test_saving_never_replaces_a_recording(show, bands):
    shutil.copy(show, "a.wav")
    for save in (bands.save, smseg.load_model().save, lambda path: smseg.write_labels(ROWS, path)):
        with pytest.raises(smseg.SmsegError):
            save("a.wav")
    assert Path("a.wav").read_bytes() == show.read_bytes()


def _labels_of_many(folder):
    return [labels for _, labels in smseg.classify_many(folder, end=4)]


def test_a_batch_runs_within_a_worker_of_the_callers_pool(show):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(_labels_of_many, [show.parent]) == [smseg.classify(show, end=4)]


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_batch_that_is_dropped_as_garbage_ends_its_workers(samples):
    Path("audio").mkdir()
    for name in "abcdef":
        soundfile.write(f"audio/{name}.wav", samples[:RATE], RATE)
    cycle = [smseg.classify_many("audio", jobs=2)]
    gc.collect()
    gc.disable()
    next(cycle[0])
    cycle.append(cycle)
    del cycle
    gc.enable()
    gc.collect()
    assert not multiprocessing.active_children()


def test_the_signatures_of_public_functions_can_be_inspected():
    functions = filter(inspect.isfunction, (getattr(smseg, name) for name in smseg.__all__))
    signatures = {function.__name__: inspect.signature(function) for function in functions}
    assert "inputs" in signatures["cut_clips"].parameters
