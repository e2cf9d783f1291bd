"""Singing, rap and raised voices, resynthesised from talk, and brisk singing from slow singing.

Talk is resynthesised as talk too, so that a vocoder's sound is no cue for singing.
"""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np
from bank import MALE, SINGING, Bank, Clip, Random, unmarked
from marking import singing_clip, talk_clip
from scipy.ndimage import gaussian_filter1d
from vocoders import FRAME_RATE, Voice, analysed

from smseg.arrays import Floats
from smseg.features.network.frontend import RATE

SCALES = ([0, 2, 4, 5, 7, 9, 11], [0, 2, 3, 5, 7, 8, 10], [0, 3, 5, 7, 10], [0, 2, 4, 7, 9])
ANALYSED_VOICES, ANALYSED_SECONDS = 1300, {"speech": 5, "singing": 8}
# Where the pitch was missed, talk would stay talk whatever tune it is given.
FEWEST_SYLLABLES, LEAST_VOICED = 6, 0.9
# A vocoder needs one clean voice, and must not be fed its own output.
UNFIT_SOURCES = ("ami", "apollo", "living-dead", "vocoded", "sung", "choral", "commons")

Style = Callable[[Voice, Random], Floats]


def random_voice(bank: Bank, kind: str, random: Random) -> Voice:
    """Return a voice of the bank's `speech` or `singing`, most often one whose sex is stated."""
    needs_sex, length = kind == "speech" and random.random() < 0.8, ANALYSED_SECONDS[kind] * RATE
    for attempt in count():
        source = bank.draw(kind, random)
        clip = source.clip(source.pick(random))
        male = float(clip.marks[0, MALE])
        if source.name.startswith(UNFIT_SOURCES) or len(clip.samples) < 3 * RATE:
            continue
        if needs_sex and np.isnan(male) and attempt < 50:
            continue
        start = random.integers(max(len(clip.samples) - length, 1))
        voice = analysed(clip.samples[start : start + length] / 32768, male)
        if len(voice.syllables) >= FEWEST_SYLLABLES and voice.voiced_share >= LEAST_VOICED:
            break
    return voice


def wander(count: int, smoothness: float, random: Random) -> Floats:
    """Return `count` values of smooth noise with a spread of 1."""
    noise: Floats = gaussian_filter1d(random.normal(size=count), smoothness)
    return noise / noise.std()


def _held_syllables(voice: Voice, lengths: Floats, random: Random) -> Iterator[Floats]:
    """The analysis frames of each syllable, with its vowel drawn out to make up its length."""
    borders = [0, *(voice.syllables[1:] + voice.syllables[:-1]) // 2, len(voice.pitch) - 1]
    widest = random.integers(3, 8)  # frames on each side of a peak that count as its vowel
    for start, peak, end, wanted in zip(
        borders, voice.syllables, borders[1:], lengths, strict=False
    ):
        first, last = max(peak - widest, start + 1), min(peak + widest, end - 1)
        onset, release = min(first - start, 12), min(end - last, 10)
        length = max(int(wanted), onset + last - first + release)
        knots = [0, onset, length - release, length]
        yield np.interp(np.arange(length), knots, [start, first, last, end])


def _melody(lengths: list[int], random: Random) -> Floats:
    """Semitones for each frame of syllables so long: a note for each, or more for a long one."""
    scale = np.add.outer([-12, 0, 12], SCALES[random.integers(len(SCALES))]).ravel()
    degree, notes, mistuning = len(scale) // 3 + 2, [], random.uniform(0, 0.35)
    for length in lengths:
        for part in np.array_split(np.arange(length), 1 + (length > 45) * random.integers(3)):
            leap = random.choice([-3, -2, -1, -1, 0, 0, 1, 1, 2, 3])
            degree = int(np.clip(degree + leap, len(scale) // 3 - 1, 2 * len(scale) // 3 + 1))
            notes.append(np.full(len(part), scale[degree] + random.normal(0, mistuning)))
    return gaussian_filter1d(np.concatenate(notes), random.uniform(1.5, 5))


def sing(voice: Voice, random: Random) -> Floats:
    """Return singing: each vowel held for a note of a random tune, with glides and vibrato."""
    # Untrained singers are brisk and unsteady, near their speaking pitch, with little vibrato.
    trained = random.random() < 0.25
    beat = random.uniform(16, 36) if trained else random.uniform(19, 36)
    beats = [1, 1, 1, 2, 2, 2, 3, 4, 6] if trained else [1, 1, 1, 1, 1, 1, 1, 2, 2, 3]
    lengths = beat * random.choice(beats, len(voice.syllables))
    syllables = list(_held_syllables(voice, lengths, random))
    age = np.concatenate([np.arange(len(frames)) for frames in syllables])
    tune = _melody(list(map(len, syllables)), random)
    cycles = np.cumsum(random.uniform(4.8, 6.8) + 0.3 * wander(len(age), 20, random)) / FRAME_RATE
    depth = random.choice([0, 0.2, 0.4, 0.7, 1.2] if trained else [0, 0, 0.2])
    tune += depth * (age / random.uniform(8, 45)).clip(0, 1) * np.sin(2 * np.pi * cycles)
    tune -= random.uniform(0, 2.5) * np.exp(-age / random.uniform(4, 10))  # scoops
    tune += random.uniform(0.05, 0.4) * wander(len(age), 8, random)
    tune += random.uniform(0.03, 0.2) * wander(len(age), 1.5, random)
    pitch = voice.usual_pitch * random.uniform(0.9, 1.7 if trained else 1.3) * 2 ** (tune / 12)
    effort = random.uniform(0, 1.3) if trained else random.uniform(-0.4, 0.5)
    return voice.render(np.concatenate(syllables), pitch, effort, random)


def hurry(voice: Voice, random: Random) -> Floats:
    """Return a singer's line as an amateur might sing it: faster, lower and less steady."""
    frames = np.arange(0, len(voice.pitch) - 1, random.uniform(1, 1.7))
    semitones = random.uniform(-7, 2) + random.uniform(0, 0.4) * wander(len(frames), 8, random)
    pitch = voice.pitch[frames.round().astype(int)] * 2 ** (semitones / 12)
    return voice.render(frames, pitch, random.uniform(-0.8, 0.2), random)


def declaim(voice: Voice, random: Random) -> Floats:
    """Return the same words, livelier: higher, brighter, with wider swings and an uneven pace."""
    pace = random.uniform(0.75, 1.3) * np.exp(0.2 * wander(2 * len(voice.pitch), 12, random))
    frames = np.cumsum(pace)
    frames = frames[frames < len(voice.pitch) - 1]
    effort, usual = random.random(), voice.usual_pitch
    swing = (voice.pitch[frames.round().astype(int)] / usual) ** random.uniform(0.6, 1.6)
    # Some voices drop instead, so that pitch alone never tells the sex.
    rise = 1.2 if usual < 170 else 0.75
    pitch = usual * swing * (random.uniform(0.72, 1) if effort < 0.2 else 1 + effort * rise)
    return voice.render(frames, pitch, 1.6 * effort, random)


def hesitate(voice: Voice, random: Random) -> Floats:
    """Return unscripted talk: a flatter tune, and now and then a vowel drawn out, as in "uhh"."""
    frames = np.arange(0, len(voice.pitch) - 1, random.uniform(0.85, 1.25))
    usual = voice.usual_pitch
    pitch = usual * (voice.pitch[frames.round().astype(int)] / usual) ** random.uniform(0.4, 1.1)
    for peak in random.choice(voice.syllables, random.integers(1, 4), replace=False):
        at, length = np.searchsorted(frames, peak), random.integers(20, 70)
        sag = np.linspace(0, random.uniform(0, 2), length) + 0.12 * wander(length, 2, random)
        held = usual * random.uniform(0.8, 1.05) * 2 ** (-sag / 12)
        pitch = np.insert(pitch, at, held)
        frames = np.insert(frames, at, np.linspace(peak - 2, peak + 2, length))
    return voice.render(frames, pitch, random.uniform(-0.3, 0.4), random)


def rap(voice: Voice, bank: Bank, random: Random) -> Floats:
    """Return syllables on the grid of a drum loop that is at least as loud as they are."""
    beats = bank.draw("beat", random)
    loop = beats.clip(beats.pick(random)).samples.astype(float)
    sixteenth = len(loop) / 2 ** round(np.log2(len(loop) / RATE / 0.15)) / RATE * FRAME_RATE
    places = np.cumsum((np.diff(voice.syllables, prepend=0) / 20).round().clip(1, 3)) * sixteenth
    frames = np.interp(np.arange(places[-1] + 2 * sixteenth), places + 4, voice.syllables)
    pitch = np.sqrt(voice.pitch[frames.round().astype(int)] * voice.usual_pitch)
    words = voice.render(frames, pitch * random.uniform(1, 1.4), random.uniform(0.3, 1.3), random)
    drums = np.resize(loop, len(words))
    mixed: Floats = words / words.std() + drums / drums.std() * random.uniform(0.9, 2)
    return mixed


class Voices:
    """Analysed talk, which every style shares: the same speaker both talks and sings."""

    def __init__(self, bank: Bank, random: Random) -> None:
        self._bank, self._seeds = bank, random.spawn(ANALYSED_VOICES)
        self._analysed: dict[int, Voice] = {}

    def draw(self, random: Random) -> Voice:
        """Return a random voice."""
        index = int(random.integers(ANALYSED_VOICES))
        if index not in self._analysed:
            self._analysed[index] = random_voice(self._bank, "speech", self._seeds[index])
        return self._analysed[index]

    def _talk(self, style: Style, clips: int, random: Random) -> Iterator[Clip]:
        for _ in range(clips):
            voice = self.draw(random)
            yield talk_clip(style(voice, random), voice.male)

    def declaimed(self, clips: int, random: Random) -> Iterator[Clip]:
        """Yield lively talk."""
        return self._talk(declaim, clips, random)

    def hesitant(self, clips: int, random: Random) -> Iterator[Clip]:
        """Yield unscripted talk."""
        return self._talk(hesitate, clips, random)

    def sung(self, clips: int, random: Random) -> Iterator[Clip]:
        """Yield solo singing."""
        for _ in range(clips):
            yield singing_clip(sing(self.draw(random), random))

    def hurried(self, clips: int, random: Random) -> Iterator[Clip]:
        """Yield brisk singing, if the bank has real singers."""
        sources = self._bank.sources.get("singing", [])
        if not all(source.name.startswith(UNFIT_SOURCES) for source in sources):
            for _ in range(clips):
                yield singing_clip(hurry(random_voice(self._bank, "singing", random), random))

    def rapped(self, clips: int, random: Random) -> Iterator[Clip]:
        """Yield rap over drums, which counts as singing."""
        for _ in range(clips):
            clip = unmarked(rap(self.draw(random), self._bank, random))
            clip.marks[:, SINGING] = 1
            yield clip
