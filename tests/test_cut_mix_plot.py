import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import av
import numpy as np
import pytest
import soundfile
from helpers import DEMO_LABELS, RATE, encode, refused, rows, run
from matplotlib import image

from smseg.audio.options import TYPES
from smseg.plots.overview import MOST_COLUMNS, Pool

LABELS = "0\t1\tspeech\n1\t2\tspeech+music\n2\t3\tmusic\n3.5\t4\teffect\n"


def noise_file(name, subtype, rate=44100):
    soundfile.write(
        name, np.random.default_rng(0).uniform(-0.9, 0.9, (4 * rate + 7, 2)), rate, subtype
    )
    Path("labels.txt").write_text(LABELS)
    return soundfile.read(name)[0]


@pytest.mark.parametrize(
    ("name", "subtype"),
    [
        ("a.wav", "PCM_16"),
        ("a.wav", "PCM_24"),
        ("a.wav", "PCM_32"),
        ("a.wav", "FLOAT"),
        ("a.wav", "ULAW"),
        ("a.flac", "PCM_16"),
        ("a.flac", "PCM_24"),
        ("a.aiff", "PCM_24"),
    ],
)
def test_cuts_are_sample_exact_apart_from_the_fades(name, subtype):
    source = noise_file(name, subtype)
    run("cut", name, "labels.txt", "--drop", "music", "-o", f"cut-{name}")
    found, rate = soundfile.read(f"cut-{name}")
    wanted, join = np.delete(source, slice(88200, 132300), 0), slice(88200 - 221, 88200 + 221)
    assert (rate, soundfile.info(f"cut-{name}").subtype) == (44100, subtype)
    np.testing.assert_array_equal(np.delete(found, join, 0), np.delete(wanted, join, 0))
    assert np.abs(found[88199:88201]).max() < 0.01


def test_clips_and_their_manifest():
    source = noise_file("a.wav", "PCM_16")
    manifest = run("cut", "a.wav", "labels.txt", "--keep", "speech", "-d", "clips").out
    assert (
        manifest
        == "clips/a-00000000-speech.wav\t0.000\t1.000\tspeech\nclips/a-00001000-speech+music.wav\t1.000\t2.000\tspeech+music\n"
    )
    np.testing.assert_array_equal(
        soundfile.read("clips/a-00001000-speech+music.wav")[0], source[44100:88200]
    )
    (row,) = run(
        "cut",
        "a.wav",
        "labels.txt",
        "--keep",
        "speech",
        "--exact",
        "--rate",
        16000,
        "--mono",
        "-d",
        "corpus",
    ).out.splitlines()
    assert soundfile.read(row.split("\t")[0])[0].shape == (16000,)


def test_a_label_stays_text_in_a_file_name():
    noise_file("a.wav", "PCM_16")
    Path("labels.txt").write_text("0\t1\t../../up\n")
    run("cut", "a.wav", "labels.txt", "--keep", "../../up", "-d", "clips")
    assert [path.name for path in Path("clips").iterdir()] == ["a-00000000-______up.wav"]


@pytest.mark.parametrize("kind", TYPES)
def test_every_type_can_be_written(kind, show):
    run("cut", show, DEMO_LABELS, "--keep", "speech", "-o", f"talk.{kind}")
    done = run("classify", f"talk.{kind}")
    assert rows(done.out)[-1][1] == pytest.approx(16, abs=0.15) and not done.err


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp3", "libmp3lame"), ("a.flac", "flac"), ("a.m4a", "aac"), ("a.opus", "libopus")],
)
def test_cutting_on_its_own_keeps_rate_channels_and_tags(name, codec, samples):
    encode(name, codec, samples, rate=48000, layout="stereo", tags={"title": "뉴스"})
    run("cut", name, "--drop", "music", "-o", f"cut-{name}")
    with av.open(f"cut-{name}") as container:
        (stream,) = container.streams
        assert (
            stream.codec_context.rate,
            stream.codec_context.channels,
            (container.metadata | stream.metadata)["title"],
        ) == (
            48000,
            2,
            "뉴스",
        )
        assert container.duration / 1e6 == pytest.approx(32, abs=1)


@pytest.mark.parametrize("kind", ["mp3", "flac", "m4a"])
def test_a_cover_is_kept(kind, samples):
    image.imsave("cover.png", np.eye(8))
    cover = Path("cover.png").read_bytes()
    frame = b"\0image/png\0\3\0" + cover
    tag = b"APIC" + len(frame).to_bytes(4) + b"\0\0" + frame
    audio = encode(
        "bare.mp3", "libmp3lame", samples, container_options={"id3v2_version": "0"}
    ).read_bytes()
    Path("a.mp3").write_bytes(b"ID3\3\0\0\0\0" + bytes(divmod(len(tag), 128)) + tag + audio)
    run("cut", "a.mp3", "--keep", "speech", "-o", f"cut.{kind}")
    with av.open(f"cut.{kind}") as container:
        assert bytes(next(container.demux(video=0))) == cover


def test_cutting_through_pipes(show):
    talk = run("cut", "-", "--keep", "speech", "--exact", stdin=show.read_bytes()).stdout
    assert [row[2] for row in rows(run("classify", stdin=talk).out)] == ["speech"]


def test_cuts_that_cant_be_right_write_nothing(show):
    Path("long.tsv").write_text("0\t500\tspeech\n")
    assert "labels run to" in refused("cut", show, "long.tsv", "--keep", "speech", "-o", "a.wav")
    assert "nothing to keep" in refused("cut", show, "--keep", "silence", "-o", "a.wav")
    assert "no label musik" in refused("cut", show, "--drop", "musik", "-o", "a.wav")
    assert [path.name for path in Path().iterdir()] == ["long.tsv"]


@pytest.fixture
def tones():
    for name, hertz in {"speech": 500, "music": 2000, "effect": 5000}.items():
        soundfile.write(
            f"{name}.wav", np.sin(2 * np.pi * hertz * np.arange(7 * RATE) / RATE) / 2, RATE
        )
    return [f"{name}={name}.wav" for name in ("speech", "music", "effect")]


def test_mix_alternates_every_15_seconds(tones):
    run("mix", *tones[:2], "--length", 50, "-o", "a.wav", "-l", "a.tsv")
    assert rows(Path("a.tsv").read_text()) == [
        (0, 15, "speech"),
        (15, 30, "music"),
        (30, 45, "speech"),
        (45, 50, "music"),
    ]


def test_a_random_mix_is_seeded_and_true_to_its_labels(tones):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        run(
            "mix",
            *tones,
            "--length",
            90,
            "--segment",
            "2-6",
            "--fade",
            0.5,
            "--overlay",
            0.5,
            "--seed",
            seed,
            "-o",
            f"{name}.flac",
            "-l",
            f"{name}.tsv",
        )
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


def test_a_plot_shows_names_as_text(show):
    Path("$x_1$.tsv").write_text("0\t20\t<b>$\\bad{$\n20\t48\t박수\n")
    assert not run("plot", show, "$x_1$.tsv", "-o", "a.svg").err
    texts = {element.text for element in ElementTree.parse("a.svg").iter()}
    assert {"$x_1$.tsv", "<b>$\\bad{$", "박수", "speech+music", "00:40"} <= texts


def test_a_plots_band_has_the_classes_in_order(show):
    run("plot", show, "-o", "a.png")
    pixels = (image.imread("a.png")[..., :3] * 255).round()
    middles = [
        np.median(np.nonzero((pixels == colour).all(2))[1])
        for colour in [(0, 114, 178), (204, 121, 167)]
    ]
    assert (middles[1] - middles[0]) / pixels.shape[1] == pytest.approx(0.47, abs=0.05)


def test_pooling_keeps_true_means():
    pool = Pool(1)
    for part in np.array_split(np.arange(20001.0)[:, None], 17):
        pool.add(part)
    edges, means = pool.means()
    assert MOST_COLUMNS / 2 <= len(means) <= MOST_COLUMNS
    np.testing.assert_allclose(means[:, 0], (edges[:-1] + edges[1:] - 1) / 2)


@pytest.mark.parametrize(
    ("module", "extra", "arguments"),
    [
        ("matplotlib", "plot", ["plot", "-o", "a.png"]),
        ("distributed", "cluster", ["classify", "-d", "out", "--cluster", "127.0.0.1:1"]),
    ],
)
def test_a_missing_extra_is_named(show, module, extra, arguments):
    program = f"import sys; sys.modules[{module!r}] = None; from smseg.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments, show], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (
        1,
        f"smseg: this needs the {extra} extra: pip install 'smseg[{extra}]'\n",
    )
