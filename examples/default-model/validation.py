"""Labelled recordings for each tier, made from the audio that training never hears."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bank import MALE, SINGING, TALK, Bank, Clip, Source
from damage import levelled
from layers import FRAMES, mixed
from scenes import BOTH, CLASSES, EFFECT, MUSIC, SPEECH, Scene, Studio, labelled

import smseg
from smseg.arrays import Floats, Integers
from smseg.features.network.frontend import HOP, RATE
from smseg.labels.evaluation import score_pairs

SHARES = {SPEECH: 0.36, MUSIC: 0.36, BOTH: 0.1, EFFECT: 0.18}
EXCERPTS, FILES = 1600, 300
LEVEL = -23  # dBFS
CHOIR = "dagstuhl"
FRAME_SECONDS = HOP / RATE


class Case(NamedTuple):
    """A recording's samples at RATE, and its right labels in one tier. Gaps are `none`."""

    samples: Floats
    reference: list[smseg.Segment]


def held_out_studio(bank: Path, seed: int = 0) -> Studio:
    """Return a studio of the held-out sources."""
    return Studio(Bank(bank, held_out=True), np.random.default_rng(seed))


def as_segments(indices: Integers, names: tuple[str, ...]) -> list[smseg.Segment]:
    """Return the runs of each frame's index in `names`."""
    edges = np.flatnonzero(np.diff(indices, prepend=-1, append=-1))
    return [
        smseg.Segment(first * FRAME_SECONDS, stop * FRAME_SECONDS, names[indices[first]])
        for first, stop in pairwise(edges.tolist())
    ]


def plain(studio: Studio, label: int) -> Floats:
    """Return ten seconds of recordings as they are, with no room, noise or processing added."""
    if label == BOTH:
        return plain(studio, SPEECH) + levelled(plain(studio, MUSIC), studio.between(-20, -5))
    kinds = {SPEECH: ["speech"], MUSIC: ["music"] * 3 + ["song", "singing"], EFFECT: ["effect"]}
    return studio.take(studio.random.choice(kinds[label]), gap=0.5).samples


def rough(studio: Studio, label: int) -> Floats:
    """Return ten seconds with rooms, noise and processing, as in training."""
    while (scene := studio.steady(label)).classes.std():
        pass
    return scene.samples


def programme(studio: Studio, make: Callable[[Studio, int], Floats]) -> Case:
    """Return hard cuts between excerpts of 3.5 to 10 s, each of another class than the last."""
    sounds, labels, label = [], [], -1
    while len(sounds) < EXCERPTS:
        drawn = studio.random.choice(list(SHARES), p=list(SHARES.values()))
        if drawn != label:
            label, frames = drawn, studio.random.integers(175, FRAMES)
            sounds.append(levelled(make(studio, label)[: frames * HOP], studio.between(-26, -20)))
            labels.append(np.full(frames, label))
    return Case(np.concatenate(sounds), as_segments(np.concatenate(labels), CLASSES))


def _marked(scene: Scene, column: int, label: str, frames: int = FRAMES) -> Case:
    indices = (scene.marks[:frames, column] != 0).astype(int)
    samples = levelled(scene.samples[: frames * HOP], LEVEL)
    return Case(samples, as_segments(indices, ("none", label)))


def talk_files(studio: Studio, noisy: bool) -> Iterator[Case]:
    """Yield 3 to 10 s of talk in rooms and down lines; if `noisy`, over sound 3 to 12 dB down."""
    for index in range(FILES):
        clip = studio.surrounded(studio.talk(), 0, 0, -15)
        if noisy:
            behind = studio.music() if index % 2 else studio.effect()
            clip = mixed(clip, behind, studio.between(-12, -3))
        frames = studio.random.integers(150, FRAMES)
        yield _marked(labelled(clip, SPEECH), TALK, "utterance", frames)


def word_files(studio: Studio) -> Iterator[Case]:
    """Yield lone words, in noise, among effects or over music."""
    return (_marked(studio.lone_words(), TALK, "utterance") for _ in range(FILES))


def files_without_talk(studio: Studio) -> Iterator[Case]:
    """Yield songs, solo singing and effects."""
    for index in range(FILES):
        clip = studio.produced(studio.take(("song", "singing", "effect")[index % 3], 1.2), 0.3, 0.3)
        yield _marked(labelled(clip, MUSIC), TALK, "utterance")


def solo_voices(studio: Studio) -> Iterator[Case]:
    """Yield 3.5 to 10 s of a singer or a speaker alone, in turn, recorded alike."""
    singers = [source for source in studio.bank.sources.get("singing", []) if source.name != CHOIR]
    for source in singers:
        for label in (MUSIC, SPEECH) * FILES:
            dry = studio.track(source, 1.3) if label == MUSIC else studio.take("speech", 1.2, 0.5)
            frames = studio.random.integers(175, FRAMES)
            samples = studio.surrounded(studio.recorded(dry), 0, 0, -15).samples[: frames * HOP]
            yield Case(levelled(samples, LEVEL), as_segments(np.full(frames, label), CLASSES))


def _turn(studio: Studio, source: Source, male: bool) -> Clip:
    clips = [clip for clip in source.clips if clip.marks[0, MALE] == male]
    speaker = Source(source.name, [clips[studio.random.integers(len(clips))]])
    clip = studio.recorded(studio.track(speaker, gap=0.3))
    if studio.chance(0.4):
        clip = studio.over_music(clip, studio.between(-15, -5))
    return clip.frames(slice(studio.random.integers(100, 400)))


def turns(studio: Studio) -> Iterator[Case]:
    """Yield turns of 2 to 8 s by speakers whose sex is stated: a recording for each source."""
    for source in studio.bank.sources["speech"]:
        if {0, 1} <= {float(clip.marks[0, MALE]) for clip in source.clips}:
            sexes = studio.random.integers(2, size=FILES)
            parts = [_turn(studio, source, male) for male in sexes]
            samples = np.concatenate([levelled(part.samples, LEVEL) for part in parts])
            indices = np.repeat(sexes, [len(part.marks) for part in parts])
            yield Case(samples, as_segments(indices, ("female", "male")))


def songs(studio: Studio) -> Iterator[Case]:
    """Yield the songs whose singing is timed."""
    for source in studio.bank.sources.get("song", []):
        for samples, marks in source.clips:
            if not np.isnan(marks[:, SINGING]).any():
                scene = Scene(samples.astype(np.float32), marks, np.full(len(marks), MUSIC))
                yield _marked(scene, SINGING, "singing", len(marks))


def singers_over_bands(studio: Studio) -> Iterator[Case]:
    """Yield solo singers and choirs over bands, and bands alone."""
    for index in range(FILES // 3):
        clip = studio.instrumental()
        if index % 3:
            clip = mixed(clip, studio.singer(), studio.between(-5, 5))
        if not np.isnan(clip.marks[:, SINGING]).any():
            yield _marked(labelled(clip, MUSIC), SINGING, "singing")


def validation_sets(bank: Path) -> dict[str, tuple[str, list[Case]]]:
    """Return each set's tier and cases, by its name."""
    studio = held_out_studio(bank)
    return {
        "plain programme": ("class", [programme(studio, plain)]),
        "rough programme": ("class", [programme(studio, rough)]),
        "talk": ("activity", list(talk_files(studio, noisy=False))),
        "talk in noise": ("activity", list(talk_files(studio, noisy=True))),
        "lone words": ("activity", list(word_files(studio))),
        "no talk": ("activity", list(files_without_talk(studio))),
        "turns": ("voice", list(turns(studio))),
        "songs": ("singing", list(songs(studio))),
        "singers over bands": ("singing", list(singers_over_bands(studio))),
        "solo voices": ("class", list(solo_voices(studio))),
    }


def summary(cases: list[Case], estimates: list[list[smseg.Segment]]) -> dict[str, float | None]:
    """Return what `smseg evaluate` sums the cases up with, such as `error`, as ratios."""
    pairs = zip((case.reference for case in cases), estimates, strict=True)
    return dict(score_pairs(pairs)["summary"])
