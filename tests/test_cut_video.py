"""Cutting video, and edit lists."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import opentimelineio as otio
import pytest
from cutting import likeness, noise, read_picture, read_sound, smseg, write_labels, write_video
from hypothesis import given
from hypothesis import strategies as st

from smseg.jobs.cut.edl import Clock

RATE = 8000
NTSC = Fraction(30000, 1001)


def counting(seconds):
    """Return stereo samples that each hold their own number."""
    return np.stack(divmod(np.arange(round(seconds * RATE)), 1 << 15), 1).astype(np.int16)


def source_times(path, times):
    """Return the time in a `counting` source of what is heard at each of these times."""
    samples, _, start = read_sound(path)
    at = np.clip(((times - start) * RATE).round().astype(int), 0, len(samples) - 1)
    return (samples[at] * 32768) @ [1 << 15, 1] / RATE


def many_joins(count):
    edges = np.random.default_rng(1).uniform(0.05, 0.11, 2 * count + 2).cumsum()
    write_labels([(start, end, "speech") for start, end in edges.reshape(-1, 2)])
    return edges[-1] + 0.1


@pytest.mark.parametrize(("fps", "name"), [(25, "a.mov"), (NTSC, "a.mkv")])
def test_sound_and_picture_agree_after_500_joins(fps, name):
    seconds = many_joins(500)
    write_video(name, np.arange(int(seconds * fps)) / float(fps), fps, counting(seconds), RATE)
    smseg(f"cut {name} a.tsv --keep speech --fade 0 -o b.mov")
    times, numbers = read_picture("b.mov")
    assert (np.diff(numbers) > 1).sum() == 500
    np.testing.assert_allclose(times, np.arange(len(times)) / float(fps), atol=1e-4)
    middle = 0.5 / float(fps)
    np.testing.assert_allclose(
        source_times("b.mov", times + middle), numbers / float(fps) + middle, atol=0.001
    )
    assert len(read_sound("b.mov")[0]) / RATE == pytest.approx(len(times) / fps, abs=0.001)


def test_a_variable_frame_rate_keeps_its_timing_after_500_joins():
    seconds = many_joins(500)
    steps = np.random.default_rng(2).choice([1, 1, 1, 1, 1, 1, 2, 3, 20], 2000) / 30
    shown = np.append(0, steps.cumsum() + np.random.default_rng(3).uniform(-0.003, 0.003, 2000))
    shown = shown[shown < seconds]
    write_video("a.mov", shown, 30, counting(seconds), RATE)
    smseg("cut a.mov a.tsv --keep speech --fade 0 -o b.mov")
    times, numbers = read_picture("b.mov")
    moments = np.arange(0.017, len(read_sound("b.mov")[0]) / RATE - 0.01, 1 / 30)
    seen = numbers[np.searchsorted(times, moments, "right") - 1]
    heard = source_times("b.mov", moments)
    lasts_until = np.append(shown[1:], np.inf)
    assert ((shown[seen] - 1 / 30 < heard) & (heard < lasts_until[seen] + 1 / 30)).all()


@pytest.mark.parametrize("kind", ["mp4", "mkv", "webm"])
@pytest.mark.parametrize("late", [0, 1])
def test_compressed_sound_lies_under_its_frames(kind, late):
    sound = noise(8 - late, 48000)
    write_video("a.mp4", np.arange(200) / 25, 25, sound, 48000, "aac", late)
    write_labels([(1.99, 6.41, "music")])
    smseg(f"cut a.mp4 a.tsv --drop music -o b.{kind}")
    times, numbers = read_picture(f"b.{kind}")
    assert list(numbers) == [*range(50), *range(160, 200)]
    found, _, start = read_sound(f"b.{kind}")
    at, wanted = round((times[60] - start) * 48000), sound[round((6.8 - late) * 48000) :][:9600]
    assert max(likeness(found[at + lag :][:9600], wanted) for lag in range(-96, 97, 4)) > 0.9


def test_picture_and_sound_stay_together_across_splices_of_a_broadcast():
    sound = noise(4.6, 48000)
    write_video("part.ts", np.arange(100) / 25 + 1, 25, sound, 48000, "mp2", late=1)
    Path("a.ts").write_bytes(Path("part.ts").read_bytes() * 3)
    smseg("cut a.ts --start 10 -o b.mov")
    times, numbers = read_picture("b.mov")
    (time,) = times[numbers == 50]
    found, wanted = read_sound("b.mov")[0][round(time * 48000) - 960 :], sound[96000:105600]
    assert max(likeness(found[lag:][:9600], wanted) for lag in range(0, 1920, 4)) > 0.9


def test_no_sliver_is_left_of_a_dropped_chapter():
    def add_chapters(video):
        edges = {"one": (0, 1), "dropped": (1, 2), "two": (2, 3)}
        video.container.set_chapters(
            [
                {"id": a, "start": a, "end": b, "time_base": Fraction(1), "metadata": {"title": t}}
                for t, (a, b) in edges.items()
            ]
        )

    write_video("a.mkv", np.arange(90) / float(NTSC), NTSC, counting(3), RATE, prepare=add_chapters)
    write_labels([(1, 2, "music")])
    smseg("cut a.mkv a.tsv --drop music -o b.mkv")
    with av.open("b.mkv") as cut:
        found = [(c["metadata"]["title"], c["start"] * c["time_base"]) for c in cut.chapters()]
    assert found == [("one", 0), ("two", Fraction(1001, 1000))]


def test_a_slow_picture_is_cut_between_its_frames():
    write_video("a.mov", np.arange(6), 1, counting(6), RATE)
    write_labels([(1.25, 2.5, "speech"), (4.75, 5.5, "speech")])
    smseg("cut a.mov a.tsv --keep speech -o b.mov")
    times, numbers = read_picture("b.mov")
    assert times * 12 == pytest.approx([0, 9, 14, 15, 18, 23])
    assert list(numbers) == [1, 2, 2, 4, 5, 5]
    with av.open("b.mov") as container:
        assert container.duration / av.time_base == pytest.approx(2, abs=0.01)
    assert len(read_sound("b.mov")[0]) == 2 * RATE


@pytest.mark.parametrize("kind", ["mp4", "mkv"])
def test_rotation_aspect_and_colours_are_kept(kind):
    def prepare(video):
        context = video.codec_context
        video.set_display_rotation(90)
        context.sample_aspect_ratio = Fraction(4, 3)
        context.colorspace, context.color_primaries, context.color_trc = 9, 9, 18
        context.color_range = 2

    write_video("a.mov", np.arange(25) / 25, 25, counting(1), RATE, prepare=prepare)
    smseg(f"cut a.mov --start 0.2 --end 0.6 -o b.{kind}")
    assert list(read_picture(f"b.{kind}")[1]) == list(range(5, 15))
    with av.open(f"b.{kind}") as container:
        frame = next(container.decode(video=0))
        assert container.streams.video[0].sample_aspect_ratio == Fraction(4, 3)
        assert (
            frame.rotation,
            frame.colorspace,
            frame.color_primaries,
            frame.color_trc,
            frame.color_range,
        ) == (90, 9, 9, 18, 2)


def test_clips_keep_the_picture_only_if_asked():
    write_video("a.mov", np.arange(100) / 25, 25, counting(4), RATE)
    write_labels([(0.4, 1, "speech"), (1, 1.2, "speech+music"), (3, 3.2, "speech")])
    assert ".wav" in smseg("cut a.mov a.tsv --keep speech -d sound -j 1")
    paths = [
        row.split("\t")[0]
        for row in smseg("cut a.mov a.tsv --keep speech --type mp4 -d both -j 1").splitlines()
    ]
    assert [list(read_picture(path)[1]) for path in paths] == [
        [*range(10, 25)],
        [*range(25, 30)],
        [*range(75, 80)],
    ]


@pytest.mark.parametrize(
    ("fps", "timecode", "first"),
    [(25, "", 0), (25, "10:00:00:05", 900005), (NTSC, "00:00:59;00", 1770), (NTSC, "", 0)],
)
def test_an_edit_list_has_the_videos_cuts(fps, timecode, first):
    def prepare(video):
        video.metadata.update({"timecode": timecode} if timecode else {})

    write_video(
        "a.mov", np.arange(120) / float(fps), fps, counting(120 / fps), RATE, prepare=prepare
    )
    write_labels([(0.51, 1.29, "music"), (2.05, 3.33, "music")])
    smseg("cut a.mov a.tsv --drop music -o b.mov")
    smseg("cut a.mov a.tsv --drop music -o cuts.edl")
    timeline = otio.adapters.read_from_file("cuts.edl", rate=float(fps))
    assert [track.kind for track in timeline.tracks] == ["Video", "Audio", "Audio"]
    frames = []
    for clip in timeline.tracks[0]:
        assert clip.name == "a.mov"
        start, length = clip.source_range.start_time.value - first, clip.source_range.duration.value
        frames += range(int(start), int(start + length))
    assert frames == list(read_picture("b.mov")[1])


def test_an_edit_list_keeps_sound_that_outlasts_the_picture():
    write_video("a.mov", np.arange(50) / 25, 25, counting(6), RATE)
    write_labels([(1, 1.6, "speech"), (4, 5, "speech")])
    assert "00:00:04:00 00:00:05:00" in smseg("cut a.mov a.tsv --keep speech --type edl")


def test_an_edit_list_of_sound_alone(show):
    write_labels([(8, 16.52, "music")])
    smseg(f"cut {show} a.tsv --drop music -o cuts.edl")
    assert Path("cuts.edl").read_text().splitlines()[3::3] == [
        "001  AX       AA    C        00:00:00:00 00:00:08:00 00:00:00:00 00:00:08:00",
        "002  AX       AA    C        00:00:16:13 00:00:48:00 00:00:08:00 00:00:39:12",
    ]


@given(
    st.integers(0, 2_500_000) | st.sampled_from([1799, 1800, 17981, 17982, 17984]),
    st.sampled_from([30, 60]),
)
def test_drop_frame_timecode_is_opentimelineios(frames, per_second):
    clock, rate = Clock(per_second, per_second // 15), per_second * 1000 / 1001
    timecode = clock.timecode(frames)
    assert timecode == otio.opentime.to_timecode(
        otio.opentime.RationalTime(frames, rate), rate, True
    )
    assert clock.frames(*map(int, timecode.replace(";", ":").split(":"))) == frames
