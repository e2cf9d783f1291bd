"""Training batches: scenes are kept as band frames, and spliced anew for every batch."""

from collections import deque
from typing import NamedTuple

import numpy as np
from bank import Random, plain_marks
from scenes import Scene, Studio

from smseg.arrays import Floats, Integers
from smseg.features.network import frontend
from smseg.features.network.frontend import BANDS, FRAMES_PER_STEP, STEADY_BANDS
from smseg.features.network.layers import LOWER_CONTEXT, UPPER_REACH, stem_input

STEPS_PER_BATCH = 1920
# How often a batch is of programmes of each length, in steps. Short ones stand for short files.
LENGTHS = {240: 0.55, 120: 0.22, 60: 0.17, 24: 0.06}
KEPT_SCENES = 3000


class Excerpt(NamedTuple):
    """Band frames, with their marks and classes. In a batch, the first are the network's input."""

    frames: Floats
    marks: Floats
    classes: Integers


def analysed(scene: Scene) -> Excerpt:
    """Return a scene with band frames in place of its samples."""
    padded = np.pad(scene.samples.astype(np.float32, copy=False), frontend.SAMPLE_CONTEXT)
    return Excerpt(frontend.band_frames(padded), scene.marks.astype(np.float16), scene.classes)


def recolour(frames: Floats, random: Random) -> Floats:
    """Return `frames`, changed in place to another level, equaliser and bandwidth."""
    bands = np.arange(BANDS)
    knots = random.integers(3, 14)
    decibels = np.interp(
        bands, np.linspace(0, BANDS, knots), random.normal(0, 7 * random.random(), knots)
    )
    if random.random() < 0.25:
        decibels -= ((bands - random.uniform(44, BANDS)) * random.uniform(2, 25)).clip(0, 80)
    if random.random() < 0.2:
        decibels -= ((random.uniform(0, 11) - bands) * random.uniform(2, 7)).clip(0)
    frames[:, :BANDS] *= (10 ** (decibels / 10)).astype(np.float32)
    frames[:, :BANDS] *= 10 ** (random.normal(-20, 4) / 10) / (frames[:, :BANDS].mean() + 1e-9)
    frames[:, BANDS:] *= random.uniform(0.75, 1.05)
    return frames


def hush(excerpt: Excerpt, random: Random) -> None:
    """Put in a lead-in, a tail or a break, too short to be silence and so of the class around."""
    frames = excerpt.frames
    length = min(random.integers(14, 90), len(frames) // 3)
    start = random.choice([0, len(frames) - length, random.integers(len(frames) - length)])
    slope = np.geomspace(1, 10 ** random.uniform(-2.5, 0.5), BANDS)
    floor, quiet = slope * 10 ** random.uniform(-11, -4.5), slice(start, start + length)
    frames[quiet, :BANDS] = floor * random.gamma(4, 0.25, (length, BANDS))
    frames[quiet, BANDS:] = random.normal(0, 0.4 if floor[0] > 1e-9 else 0, (length, STEADY_BANDS))
    excerpt.marks[quiet] = plain_marks(length)


def network_input(frames: Floats) -> Floats:
    """Return (frames and context, BANDS, 3) for a whole recording's band frames."""
    context = np.add(LOWER_CONTEXT, UPPER_REACH * FRAMES_PER_STEP)
    return stem_input(np.pad(frames, (context, (0, 0))))


class Programmes:
    """Splices recent scenes."""

    def __init__(self, studio: Studio) -> None:
        self.studio, self.random = studio, studio.random
        self.scenes: deque[Excerpt] = deque(maxlen=KEPT_SCENES)

    def refresh(self, count: int) -> None:
        """Mix so many new scenes, in place of the oldest."""
        self.scenes.extend(analysed(self.studio.scene()) for _ in range(count))

    def excerpt(self) -> Excerpt:
        """Return part of a random scene, recoloured and perhaps at another tempo."""
        scene = self.scenes[self.random.integers(len(self.scenes))]
        tempo = 1 if self.random.random() < 0.5 else self.random.uniform(0.85, 1.25)
        at = np.arange(0, len(scene.frames) - 1, tempo).round().astype(int)
        length = self.random.integers(70 if self.random.random() < 0.35 else 170, len(at))
        at = at[self.random.integers(len(at) - length) :][:length]
        excerpt = Excerpt(*(part[at] for part in scene))
        recolour(excerpt.frames, self.random)
        if self.random.random() < 0.12:
            hush(excerpt, self.random)
        return excerpt

    def programme(self, steps: int) -> Excerpt:
        """Return excerpts end to end, with the network's input in place of band frames."""
        excerpts, count = [self.excerpt()], steps * FRAMES_PER_STEP
        while sum(len(excerpt.frames) for excerpt in excerpts) < count:
            excerpts.append(self.excerpt())
        frames, *targets = (np.concatenate(part)[:count] for part in zip(*excerpts, strict=True))
        return Excerpt(network_input(frames), *targets)

    def batch(self) -> Excerpt:
        """Return programmes of one length, stacked."""
        steps = self.random.choice(list(LENGTHS), p=list(LENGTHS.values()))
        programmes = [self.programme(steps) for _ in range(STEPS_PER_BATCH // steps)]
        return Excerpt(*map(np.stack, zip(*programmes, strict=True)))
