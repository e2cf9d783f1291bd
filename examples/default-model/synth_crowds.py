"""Laughter and audiences, which open collections lack, from the vowels of analysed talk."""

from collections.abc import Iterator

import numpy as np
import pyworld
import soxr
from bank import Random
from damage import levelled, reverberate
from synth_effects import LENGTH, applause
from synth_voices import Voices, wander
from vocoders import FRAME_RATE, Voice

from smseg.arrays import Floats
from smseg.features.network.frontend import RATE

OPEN_VOWEL_BINS = slice(40, 90)  # 600 to 1400 Hz
POOL = 120


def _open_vowel(voice: Voice, random: Random) -> int:
    spectra = voice.envelope[voice.syllables]
    openness = spectra[:, OPEN_VOWEL_BINS].sum(1) / spectra.sum(1)
    return int(random.choice(voice.syllables[np.argsort(openness)[-3:]]))


def _held(voice: Voice, pitch: Floats, loudness: Floats, breath: Floats, random: Random) -> Floats:
    """One vowel, with a pitch in Hz, an amplitude and a share of breath for each frame."""
    drift = _open_vowel(voice, random) + wander(len(pitch), 20, random)
    at = drift.round().astype(int).clip(0, len(voice.pitch) - 1)
    brightness = np.linspace(1, 12, voice.envelope.shape[1]).clip(1, 6) ** random.uniform(0, 1.4)
    envelope = voice.envelope[at] * brightness * (loudness[:, None] ** 2 + 1e-8)
    noisiness = np.maximum(voice.breath[at], breath[:, None].clip(0, 0.999))
    pitch = np.where(breath < 0.9, pitch.clip(60, 1100), 0)
    return pyworld.synthesize(pitch, envelope, noisiness, RATE, 1e3 / FRAME_RATE)


def laugh(voice: Voice, random: Random) -> Floats:
    """Return bouts of four to six breathy calls a second, each sinking and fading."""
    pitch, loudness, breath = [], [], []
    period, voiced = random.uniform(15, 26), random.uniform(0.25, 0.65)
    huskiness = random.choice([0.1, 0.3, 0.6, 0.95], p=[0.35, 0.3, 0.2, 0.15])
    while sum(map(len, pitch)) < 4 * FRAME_RATE:
        top, sink = voice.usual_pitch * random.uniform(1.3, 2.7), random.uniform(0.9, 1.0)
        for call in range(random.integers(3, 12)):
            time = np.linspace(0, 1, int(period * random.lognormal(0.02 * call, 0.13)))
            vowel = np.sin(np.pi * ((time - 0.2) / voiced).clip(0, 1) ** 0.7).clip(0)
            arch = random.uniform(0.05, 0.35) * (vowel - time)
            pitch.append(top * sink**call * np.exp(arch + random.normal(0, 0.06, 1)))
            loudness.append((vowel + random.uniform(0.03, 0.25)) * 0.9**call)
            breath.append(np.where(vowel > 0.15, huskiness, 1))
        gasp = np.hanning(random.integers(20, 80))
        pitch.append(top * (1 + 0.5 * gasp))
        loudness.append(gasp**3 * random.uniform(0, 0.35))
        breath.append(np.full(len(gasp), random.choice([0.6, 1, 1])))
    return _held(voice, *map(np.concatenate, (pitch, loudness, breath)), random)


def cheer(voice: Voice, random: Random) -> Floats:
    """Return one shout that rises, holds roughly and falls away."""
    time = np.linspace(0, 1, random.integers(50, 300))
    arch = np.sin(np.pi * time ** random.uniform(0.35, 0.9)).clip(0)
    roughness = random.uniform(0.005, 0.03) * wander(len(time), 2, random)
    pitch = voice.usual_pitch * random.uniform(1.2, 2.6) * np.exp(0.4 * arch**0.6 + roughness)
    return _held(voice, pitch, arch**0.5, np.full(len(time), random.uniform(0.1, 0.6)), random)


def laughs(count: int, voices: Voices, random: Random) -> Iterator[Floats]:
    """Yield lone people's laughter."""
    for _ in range(count):
        yield laugh(voices.draw(random), random)


def audiences(count: int, voices: Voices, random: Random) -> Iterator[Floats]:
    """Yield halls of people who laugh or cheer, and may clap."""
    pools = [[make(voices.draw(random), random) for _ in range(POOL)] for make in (laugh, cheer)]
    for index in range(count):
        pool, sound = pools[index % 2], np.zeros(LENGTH)
        for _ in range(int(np.exp(random.uniform(np.log(6), np.log(70))))):
            person = soxr.resample(pool[random.integers(POOL)], random.uniform(0.9, 1.15), 1, "LQ")
            at = (random.integers(LENGTH) + np.arange(len(person))) % LENGTH
            sound[at] += levelled(person, random.normal(0, 4))
        sound = levelled(sound)
        if random.random() < (0.3, 0.75)[index % 2]:
            sound += levelled(applause(random), random.uniform(-14, 6))
        yield reverberate(sound.astype(np.float32), random, random.uniform(-6, 10))
