"""What each type of file keeps of its source: sound, bit rate, channels, tags and chapters."""

import io
import os
import struct
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
from cutting import likeness, noise, read_sound, smseg, write_audio, write_labels

from smseg.audio.sound import Sound
from smseg.audio.writing.origin import Origin
from smseg.audio.writing.types import TYPES
from smseg.audio.writing.writer import writing

# These have no way to say how much of their first and last frames is padding.
PADDED = {"aac": 1024, "mp2": 481}


class Pipe(io.BytesIO):
    def seekable(self):
        return False

    seek = tell = None


def bit_rate(path):
    with av.open(path) as container:
        packets = [packet for packet in container.demux(audio=0) if packet.size]
        return (
            8
            * sum(p.size for p in packets)
            / float(sum(p.duration for p in packets) * packets[0].time_base)
        )


def tags_of(path):
    with av.open(path) as container:
        tags = container.streams.audio[0].metadata | container.metadata
    return {key.lower(): value for key, value in tags.items()}


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize(
    ("rate", "channels"), [(8000, 1), (22050, 1), (44100, 2), (48000, 2), (96000, 2)]
)
def test_every_type_holds_the_usual_rates(kind, rate, channels):
    soundfile.write("a.wav", noise(1.5, rate, channels), rate)
    smseg(f"cut a.wav -o b.{kind}")
    found, found_rate, _ = read_sound(f"b.{kind}")
    if TYPES[kind].encoder == "libopus":
        assert found_rate == 48000
    elif kind in ("mp2", "mp3"):
        assert found_rate == min(max(rate, 16000 if kind == "mp2" else 0), 48000)
    else:
        assert found_rate == rate
    source = soundfile.read("a.wav", always_2d=True)[0]
    found = found[PADDED.get(kind, 0) :]
    slack = 1152 if kind == "mp2" or TYPES[kind].encoder == "aac" else 3
    assert -1 <= len(found) - found_rate * 1.5 <= slack
    at = np.arange(len(source) - 4) * found_rate / rate
    heard = np.stack([np.interp(at, np.arange(len(found)), one) for one in found.T], 1)
    assert likeness(heard, source[:-4]) > 0.9


@pytest.mark.parametrize("kind", TYPES)
def test_what_goes_to_a_pipe_opens(kind):
    pipe, samples = Pipe(), noise(0.5, 48000)
    with writing(pipe, kind, Origin()) as writer:
        writer.write(Sound(samples, 48000))
    Path(f"a.{kind}").write_bytes(pipe.getvalue())
    assert likeness(read_sound(f"a.{kind}")[0][PADDED.get(kind, 0) :][:24000], samples) > 0.9
    if kind in ("wav", "w64", "aiff", "au", "caf", "flac", "mp3", "ogg", "opus"):
        assert len(soundfile.read(f"a.{kind}")[0]) == 24000


def test_a_file_opened_for_appending_gets_a_whole_header():
    with (
        open(os.open("a.flac", os.O_WRONLY | os.O_CREAT | os.O_APPEND), "wb") as file,
        writing(file, "flac", Origin()) as writer,
    ):
        writer.write(Sound(noise(1, 8000), 8000))
    assert soundfile.info("a.flac").frames == 8000


@pytest.mark.parametrize(
    ("name", "codec", "rate", "channels", "kilobits"),
    [
        *(
            ("a.mp3", "libmp3lame", 44100, 2, kilobits)
            for kilobits in (64, 96, 128, 160, 192, 256, 320)
        ),
        *(("a.mp3", "libmp3lame", 48000, 2, kilobits) for kilobits in (128, 320)),
        *(("a.mp3", "libmp3lame", 44100, 1, kilobits) for kilobits in (64, 128, 320)),
        ("a.mp3", "libmp3lame", 22050, 1, 32),
        *(("a.m4a", "aac", 44100, 2, kilobits) for kilobits in (64, 128, 256)),
        *(("a.opus", "libopus", 48000, 2, kilobits) for kilobits in (24, 64, 160)),
        *(("a.mp2", "mp2", 48000, 2, kilobits) for kilobits in (192, 384)),
    ],
)
def test_the_bit_rate_is_kept(name, codec, rate, channels, kilobits):
    write_audio(name, codec, noise(2, rate, channels), rate, bit_rate=1000 * kilobits)
    smseg(f"cut {name} --end 1.8 -o cut-{name}")
    assert bit_rate(f"cut-{name}") == pytest.approx(
        bit_rate(name), rel=0.01 if "mp" in name else 0.25
    )
    if codec == "libmp3lame":
        found = soundfile.read(f"cut-{name}")[0]
        assert likeness(found, soundfile.read(name)[0][: round(1.8 * rate)]) > 0.95


@pytest.mark.parametrize("level", [0.1, 0.7, 1])
def test_vorbis_keeps_its_quality(level):
    soundfile.write("a.ogg", noise(1, 44100), 44100, compression_level=level)
    smseg("cut a.ogg -o b.ogg")
    with av.open("a.ogg") as source, av.open("b.ogg") as cut:
        assert (
            cut.streams.audio[0].codec_context.bit_rate
            == source.streams.audio[0].codec_context.bit_rate
        )
    assert soundfile.info("b.ogg").frames == 44100


@pytest.mark.parametrize(
    ("kind", "layout"),
    [
        *(
            (kind, layout)
            for kind in ("ogg", "opus", "flac")
            for layout in ("3.0", "quad", "5.0", "6.1")
        ),
        *(
            (kind, layout)
            for kind in ("ogg", "opus", "flac", "m4a", "wav")
            for layout in ("5.1", "5.1(side)", "7.1")
        ),
    ],
)
def test_surround_channels_keep_their_places(kind, layout):
    hertz = 40 + 10 * np.arange(av.AudioLayout(layout).nb_channels)
    tones = np.sin(2 * np.pi * np.arange(24000)[:, None] * hertz / 48000).astype(np.float32) / 4
    write_audio("a.wav", "pcm_s16le", tones, 48000, layout=layout)
    smseg(f"cut a.wav -o b.{kind}")
    found = read_sound(f"b.{kind}")[0][:24000]
    assert list(2 * np.abs(np.fft.rfft(found, axis=0)).argmax(0)) == list(hertz)


@pytest.mark.parametrize("kind", ["ogg", "opus", "m4a", "flac"])
@pytest.mark.parametrize("channels", [3, 4])
def test_channels_without_a_layout_stay_apart(kind, channels):
    hertz = 400 + 100 * np.arange(channels)
    soundfile.write(
        "a.wav", np.sin(2 * np.pi * np.arange(24000)[:, None] * hertz / 48000) / 4, 48000
    )
    smseg(f"cut a.wav -o b.{kind}")
    spectra = np.abs(np.fft.rfft(read_sound(f"b.{kind}")[0], 24000, axis=0))[hertz // 2]
    np.testing.assert_allclose(spectra / 3000, np.eye(channels), atol=0.2)


@pytest.mark.parametrize("kind", ["mp3", "m4a", "ogg", "opus", "flac", "wav", "aiff", "mov"])
@pytest.mark.parametrize("channels", [6, 7, 8])
def test_a_recorders_fourth_track_isnt_taken_for_bass(kind, channels):
    tracks = np.zeros((24000, channels))
    tracks[:, 3] = np.sin(2 * np.pi * np.arange(24000) / 48) / 2
    soundfile.write("a.wav", tracks, 48000)
    smseg(f"cut a.wav -o b.{kind}")
    found = read_sound(f"b.{kind}")[0]
    assert np.abs(np.fft.rfft(found, 24000, axis=0))[500].max() / 12000 > 0.07
    if kind == "wav":
        with av.open("b.wav") as container:
            assert container.streams.audio[0].codec_context.layout.name == f"{channels} channels"


def test_a_silent_start_doesnt_lower_the_bit_rate():
    sound = np.vstack([np.zeros((2 * 44100, 2), np.float32), noise(8, 44100)])
    write_audio("a.aac", "aac", sound, 44100, bit_rate=192_000)
    smseg("cut a.aac --start 3 -o b.m4a")
    assert bit_rate("b.m4a") > 120_000


@pytest.mark.parametrize("kind", ["mov", "mkv"])
@pytest.mark.parametrize("codec", ["pcm_s16be", "pcm_s24be", "pcm_s32le", "pcm_f32be"])
def test_a_cameras_samples_stay_lossless(kind, codec):
    write_audio("a.mov", codec, noise(0.5, 48000), 48000)
    smseg(f"cut a.mov -o b.{kind}")
    np.testing.assert_array_equal(read_sound(f"b.{kind}")[0], read_sound("a.mov")[0])


def test_vorbis_is_resampled_above_its_highest_rate():
    soundfile.write("a.wav", noise(0.1, 384000), 384000)
    smseg("cut a.wav -o b.ogg")
    assert soundfile.info("b.ogg").samplerate == 192000


@pytest.mark.parametrize("rate", [16000, 44100])
@pytest.mark.parametrize("length", [1, 47, 48, 1152, 1199, 1200, 5000])
@pytest.mark.parametrize("kind", ["mp3", "ogg"])
def test_a_lossy_file_is_as_long_as_its_sound(kind, rate, length):
    with open(f"a.{kind}", "wb") as file, writing(file, kind, Origin()) as writer:
        writer.write(Sound(noise(length / rate, rate), rate))
    assert soundfile.info(f"a.{kind}").frames == length


def test_surround_aac_keeps_its_bit_rate():
    write_audio("a.m4a", "aac", noise(1, 48000, 6), 48000, bit_rate=320_000)
    smseg("cut a.m4a -o b.m4a")
    assert bit_rate("b.m4a") == pytest.approx(bit_rate("a.m4a"), rel=0.15)


@pytest.mark.parametrize(
    ("kind", "codec"), [("m4b", "aac"), ("oga", "flac"), ("webm", "libopus"), ("mp4", "aac")]
)
def test_sound_alone_keeps_its_type(kind, codec):
    write_audio(f"a.{kind}", codec, noise(0.5, 48000), 48000)
    clip = smseg(f"cut a.{kind} -d clips").split("\t")[0]
    assert clip.endswith(f".{kind}")
    with av.open(f"a.{kind}") as source, av.open(clip) as cut:
        assert cut.format.name == source.format.name
        assert cut.streams[0].codec_context.name == source.streams[0].codec_context.name


def test_a_broadcast_wavs_time_reference_moves_with_the_start():
    soundfile.write("plain.wav", noise(2, 48000), 48000)
    fields = struct.Struct("<256s32s32s10s8sQ256x")
    said = b"News", b"Recorder", b"ref", b"2020-01-01", b"01:00:00"
    bext = b"bext" + struct.pack("<I", fields.size) + fields.pack(*said, 3600 * 48000)
    body = b"WAVE" + bext + Path("plain.wav").read_bytes()[12:]
    Path("a.wav").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    smseg("cut a.wav --start 1.5 --rate 16000 -o b.wav")
    *found, reference = fields.unpack_from(Path("b.wav").read_bytes().partition(b"bext")[2], 4)
    assert reference == 3601.5 * 16000
    assert tuple(field.rstrip(b"\0") for field in found) == said
    smseg("cut plain.wav -o c.wav")
    assert b"bext" not in Path("c.wav").read_bytes()[:100]


def test_surround_is_mixed_down_for_mp3():
    write_audio("a.wav", "pcm_s16le", noise(0.5, 48000, 6), 48000)
    smseg("cut a.wav -o b.mp3")
    assert soundfile.read("b.mp3")[0].shape == (24000, 2)


@pytest.mark.parametrize("kind", ["mp3", "flac", "m4a", "ogg", "opus", "mka", "aiff", "wv"])
def test_tags_are_kept(kind):
    tags = {"title": "뉴스", "composer": "Bach", "album_artist": "Ça", "comment": "two\nlines"}
    write_audio("a.flac", "flac", noise(0.2, 48000), 48000, tags)
    smseg(f"cut a.flac -o b.{kind}")
    assert tags.items() <= tags_of(f"b.{kind}").items()


@pytest.mark.parametrize("kind", ["ogg", "mp3"])
@pytest.mark.parametrize(
    ("encoding", "title", "artist"),
    [
        ("cp1252", "Le café du matin à Genève", "Hélène"),
        ("cp1251", "Утренние новости", "Радио России"),
    ],
)
def test_tags_in_old_encodings_stay_readable(kind, encoding, title, artist):
    stored = [text.encode(encoding).decode(errors="surrogateescape") for text in (title, artist)]
    write_audio(
        "a.wav", "pcm_s16le", noise(0.2, 8000), 8000, {"title": stored[0], "artist": stored[1]}
    )
    assert title.encode(encoding) in Path("a.wav").read_bytes()
    smseg(f"cut a.wav -o b.{kind}")
    assert {"title": title, "artist": artist}.items() <= tags_of(f"b.{kind}").items()


@pytest.mark.parametrize("kind", ["mp3", "flac", "m4a", "ogg", "opus", "mka"])
@pytest.mark.parametrize(("number", "role"), [(3, "Cover (front)"), (4, "Cover (back)")])
def test_a_cover_is_kept_with_its_type(kind, number, role):
    png = av.CodecContext.create("png", "w")
    png.width, png.height, png.pix_fmt = 8, 8, "rgb24"
    cover = bytes(png.encode(av.VideoFrame.from_ndarray(np.zeros((8, 8, 3), np.uint8)))[0])
    frame = b"\0image/png\0%c\0" % number + cover
    tag = b"APIC" + struct.pack(">Ixx", len(frame)) + frame
    soundfile.write("bare.mp3", noise(0.5, 48000), 48000)
    header = b"ID3\3\0\0\0\0" + bytes(divmod(len(tag), 128))
    Path("a.mp3").write_bytes(header + tag + Path("bare.mp3").read_bytes())
    smseg(f"cut a.mp3 -o b.{kind}")
    smseg(f"cut b.{kind} -o c.mp3")
    for path in (f"b.{kind}", "c.mp3"):
        with av.open(path) as container:
            assert bytes(next(container.demux(video=0))) == cover
            if kind not in ("m4a", "mka"):  # which have no types of cover
                assert container.streams.video[0].metadata["comment"] == role


@pytest.mark.parametrize("kind", ["mp3", "flac", "m4a", "ogg", "opus", "mka", "mp4", "wav"])
def test_chapters_move_to_their_new_times(kind):
    chapters = [(0, 2, "Intro"), (2, 3, "Song"), (3, 5, "Über"), (5, 7, "Outro")]
    write_audio("a.mka", "flac", noise(7, 8000, 1), 8000, chapters=chapters)
    write_labels([(1.25, 3.5, "music"), (5.5, 6, "music")])
    smseg(f"cut a.mka a.tsv --drop music -o b.{kind}")
    with av.open(f"b.{kind}") as container:
        found = [
            (float(c["start"] * c["time_base"]), c["metadata"]["title"])
            for c in container.chapters()
        ]
    assert found == [(0, "Intro"), (1.25, "Über"), (2.75, "Outro")]
