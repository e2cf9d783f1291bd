"""Ten seconds of one sound, such as a voice or a band, with its marks: the parts of a scene."""

import numpy as np
import soxr
from bank import MALE, SINGING, TALK, TEACHER, Bank, Clip, Random, Source, plain_marks
from channels import transmit
from damage import compress, distort, double, echo, levelled, loudness_gap, reverberate, tilt

from smseg.arrays import Floats
from smseg.features.network.frontend import HOP, RATE

FRAMES = 512
LENGTH = FRAMES * HOP
# Past these changes of speed a voice may seem of the other sex, and Whisper hears another sound.
SAME_SEX, SAME_SOUND = 1.07, 1.16
# A sound this many dB under another leaves the other's TEACHER marks true enough.
NEGLIGIBLE = -10
MUSIC_SHARES = {
    "music": 0.32,
    "song": 0.3,
    "singing": 0.05,
    "band": 0.2,
    "rap": 0.04,
    "rapper": 0.09,
}
# Faint rap or a faint lone singer would teach that any voice in the background is a bed.
BED_SHARES = {"music": 0.55, "song": 0.33, "band": 0.12}


def mixed(lead: Clip, other: Clip, decibels: float) -> Clip:
    """Return the sum of two layers, of which `other` is `decibels` over `lead`."""
    marks = lead.marks.copy()
    for column in (TALK, SINGING):
        both = lead.marks[:, column], other.marks[:, column]
        marks[:, column] = np.where(np.fmax(*both) == 1, 1, np.maximum(*both))
    marks[other.marks[:, TALK] == 1, MALE] = np.nan
    if decibels > NEGLIGIBLE:
        marks[:, TEACHER] = np.nan
    return Clip(levelled(levelled(lead.samples) + levelled(other.samples, decibels)), marks)


def silent(frames: int) -> Clip:
    """Return so many frames of digital silence."""
    return Clip(np.zeros(frames * HOP, np.float32), plain_marks(frames))


def joined(clips: list[Clip], frames: int = FRAMES) -> Clip:
    """Return the clips end to end, cut or filled with silence to so many frames."""
    missing = max(frames - sum(len(clip.marks) for clip in clips), 0)
    parts = zip(*clips, silent(missing), strict=True)
    return Clip(*map(np.concatenate, parts)).frames(slice(frames))


def at_speed(clip: Clip, speed: float) -> Clip:
    """Return FRAMES of `clip` played faster, without the marks that this makes untrue."""
    marks = clip.marks[((np.arange(FRAMES) + 0.5) * speed).astype(int)]
    if not 1 / SAME_SEX < speed < SAME_SEX:
        marks[marks[:, MALE] == (speed > 1), MALE] = np.nan
    if not 1 / SAME_SOUND < speed < SAME_SOUND:
        marks[:, TEACHER] = np.nan
    samples = clip.samples
    if speed != 1:
        samples = soxr.resample(samples, round(RATE * speed), RATE, "LQ")
    return Clip(samples[:LENGTH], marks)


class Performers:
    """Draws layers from a bank. Each method returns a Clip of FRAMES."""

    def __init__(self, bank: Bank, random: Random) -> None:
        self.bank, self.random = bank, random

    def chance(self, probability: float) -> bool:
        """Return true that often."""
        return bool(self.random.random() < probability)

    def between(self, low: float, high: float) -> float:
        """Return a uniform draw."""
        return float(self.random.uniform(low, high))

    def _speed(self, widest: float) -> float:
        reach = np.log(self.random.choice([1, min(SAME_SEX, widest), widest], p=[0.15, 0.4, 0.45]))
        return float(np.exp(self.between(-reach, reach)))

    def track(self, source: Source, widest: float = 1, gap: float = 0, stride: int = 1) -> Clip:
        """Return clips of one source, `stride` apart in its order.

        They have pauses of up to `gap` seconds, and play up to `widest` times as fast or as slow.
        """
        speed = self._speed(widest)
        left = needed = int(FRAMES * speed) + 2
        index, parts = source.pick(self.random), []
        while left > 0:
            clip = source.clip(index)
            start = self.random.integers(max(len(clip.marks) - needed, 0) + 1)
            samples, marks = clip.frames(slice(start, start + left))
            pause = silent(int(gap * RATE / HOP * self.random.random() ** 2))
            parts += [Clip(levelled(samples.astype(np.float32), self.between(-4, 4)), marks), pause]
            left -= len(marks) + len(pause.marks)
            index += stride
        samples, marks = at_speed(joined(parts, needed), speed)
        return Clip(levelled(tilt(samples, self.random) if self.chance(0.4) else samples), marks)

    def take(self, kind: str, widest: float = 1, gap: float = 0, stride: int = 1) -> Clip:
        """Return a track of a random source of `kind`."""
        return self.track(self.bank.draw(kind, self.random), widest, gap, stride)

    def produced(self, clip: Clip, room: float, compressor: float, wettest: float = 3) -> Clip:
        """Return `clip` with those chances of a room and of a compressor."""
        sound = clip.samples
        if self.chance(room):
            sound = reverberate(sound, self.random, self.between(-18, wettest))
        if self.chance(compressor):
            sound = compress(sound, self.random)
        sound = distort(sound, self.random) if self.chance(0.1) else levelled(sound)
        return Clip(sound, clip.marks)

    def _energy(self, clip: Clip, frames: int) -> Floats:
        return np.convolve(clip.samples.reshape(-1, HOP).var(1), np.ones(frames), "same")

    def hurried(self, clip: Clip) -> Clip:
        """Return talk with its pauses squeezed out, as presenters and editors leave it."""
        energy = self._energy(clip, 3)
        kept = np.flatnonzero(energy >= np.quantile(energy, self.between(0.15, 0.4)))
        return clip.frames(np.resize(kept, FRAMES))

    def halting(self, clip: Clip) -> Clip:
        """Return talk with pauses opened where it is softest, as in drama and lectures."""
        energy, longest = self._energy(clip, 5), self.random.choice([30, 45, 70, 140])
        parts, start = [], 0
        while start < FRAMES - 90:
            earliest = start + self.random.integers(20, 80)
            stop = earliest + int(energy[earliest : earliest + 70].argmin())
            parts += [clip.frames(slice(start, stop)), silent(self.random.integers(10, longest))]
            start = stop
        return joined(parts)

    def entering(self, clip: Clip) -> Clip:
        """Return talk that starts late and ends early, so that its background is heard alone."""
        lead, tail = self.random.integers(10, 170, 2)
        return joined([silent(lead), clip.frames(slice(FRAMES - lead - tail))])

    def words(self, clip: Clip) -> Clip:
        """Return a word or a short phrase of some talk, here and there."""
        parts = [silent(self.random.integers(20, 250))]
        onsets = np.flatnonzero(np.diff(clip.marks[:, TALK] == 1, prepend=False))[::2]
        for onset in self.random.permutation(onsets)[:3]:
            start = max(onset - self.random.integers(-2, 4), 0)
            length = self.random.integers(14, 32 if self.chance(0.6) else 70)
            samples, marks = clip.frames(slice(start, start + length))
            ends = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1])
            fade = (ends / self.between(80, 500)).clip(0, 1).astype(np.float32)
            parts += [Clip(samples * fade, marks), silent(self.random.integers(80, 350))]
        return joined(parts)

    def recorded(self, clip: Clip) -> Clip:
        """Return a dry voice as it might reach a studio."""
        samples, marks = self.produced(clip, room=0.4, compressor=0.4, wettest=8)
        return Clip(transmit(samples, self.random, 0.12), marks)

    def talk(self, pausing: float = 0.4) -> Clip:
        """Return one voice or several in turn, and now and then two at once."""
        clip = self.take("speech", 1.2, gap=0.7)
        if self.chance(pausing):
            clip = self.halting(clip)
        elif self.chance(0.35):
            clip = self.hurried(clip)
        if self.chance(pausing / 2):
            clip = self.entering(clip)
        if self.chance(0.08):
            clip = mixed(clip, self.take("speech", 1.2, gap=5), self.between(-12, -2))
        return self.recorded(clip)

    def instrumental(self, drums: float = 0.1) -> Clip:
        """Return music without a voice, with that chance of a drum loop on top."""
        clip = self.take("music", 1.3)
        if self.chance(drums) and "beat" in self.bank.sources:
            clip = mixed(clip, self.take("beat", 1.3, stride=0), self.between(-6, 10))
        return clip

    def singer(self) -> Clip:
        """Return a solo voice, treated as in a studio, that rests now and then."""
        clip = self.take("singing", 1.3, gap=2.5)
        if self.chance(0.5):
            clip = self.halting(clip)
        samples = double(clip.samples, self.random) if self.chance(0.3) else clip.samples
        samples = echo(samples, self.random) if self.chance(0.25) else samples
        return self.produced(Clip(samples, clip.marks), room=0.7, compressor=0.7, wettest=0)

    def amateur(self) -> Clip:
        """Return a solo singer, recorded as talk is, lest a poor recording be a cue for talk."""
        return self.recorded(self.take("singing", 1.25, gap=0.7))

    def rapper(self) -> Clip:
        """Return breathless talk within a beat that is at least as loud, as no bed would be."""
        samples = compress(self.hurried(self.take("speech", 1.25)).samples, self.random)
        samples = double(samples, self.random) if self.chance(0.35) else samples
        marks = plain_marks(FRAMES)
        marks[:, SINGING] = 1
        voice = self.produced(Clip(samples, marks), room=0.3, compressor=0.3, wettest=-6)
        band = self.instrumental(drums=1)
        clip = mixed(voice, band, self.between(-2, 5) + loudness_gap(voice.samples, band.samples))
        return clip._replace(marks=marks)

    def music(self, shares: dict[str, float] = MUSIC_SHARES) -> Clip:
        """Return music, of each kind as often as `shares` says."""
        kind = self.random.choice(list(shares), p=list(shares.values()))
        if kind == "rapper":
            clip = self.rapper()
        elif kind == "band":
            clip = mixed(self.instrumental(), self.singer(), self.between(-7, 7))
        elif kind == "music" or kind not in self.bank.sources:
            clip = self.instrumental()
        else:
            clip = self.take(kind, 1.28, gap=0.3)
            if kind == "rap" or (kind == "song" and self.chance(0.3)):
                clip = mixed(clip, self.instrumental(), self.between(-14, -1))
        return self.produced(clip, room=0.25, compressor=0.3)

    def babble(self) -> Clip:
        """Return so many voices that none can be followed."""
        voices = [self.take("speech", 1.25).samples for _ in range(3)]
        shifts = self.random.integers(LENGTH, size=self.random.integers(9, 24))
        sound = np.sum([np.roll(voices[n % 3], shift) for n, shift in enumerate(shifts)], axis=0)
        sound = reverberate(sound, self.random, self.between(0, 10))
        return Clip(levelled(sound), plain_marks(FRAMES))

    def effect(self, babble: float = 0.03) -> Clip:
        """Return a sound that is neither talk nor music, with that chance of babble."""
        if self.chance(babble):
            return self.babble()
        gap, stride = self.random.choice([0, 0.3, 1.5, 4]), self.random.choice([0, 0, 1])
        clip = self.take("effect", 1.45, gap, stride)
        if self.chance(0.25):
            clip = mixed(clip, self.take("effect", 1.55, 1), self.between(-25, 0))
        return self.produced(clip, room=0.3, compressor=0.15)
