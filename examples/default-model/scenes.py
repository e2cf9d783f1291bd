"""Ten-second scenes of one class, or of one transition, mixed as waveforms from layers."""

from typing import NamedTuple

import numpy as np
from bank import SINGING, TALK, TEACHER, Clip, plain_marks
from channels import transmit
from damage import interference, levelled, loudness_gap, noise
from layers import BED_SHARES, FRAMES, LENGTH, Performers, mixed
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from smseg.arrays import Floats, Integers
from smseg.features.network.frontend import HOP, RATE

CLASSES = ("speech", "music", "speech+music", "effect")
SPEECH, MUSIC, BOTH, EFFECT = range(4)
# In frames. Shorter gaps belong to the utterance, the sung line or the speech around them.
UTTERANCE_GAP, SINGING_GAP, SPEECH_GAP = 11, 25, 151
# Frames by which an utterance, and the class around it, reach beyond the voice.
UTTERANCE_MARGIN, SPEECH_MARGIN = 1, 8


class Scene(NamedTuple):
    """Samples, their marks, and each frame's index in CLASSES."""

    samples: Floats
    marks: Floats
    classes: Integers


def closed(marks: Floats, gap: int, margin: int = 0, edge: int = 0) -> Floats:
    """Return marks of 0 and 1 with gaps under `gap` filled, and grown by `margin` on each side.

    `edge` is what is taken to lie beyond the ends.
    """
    on = np.pad(np.pad(marks == 1, gap // 2), 1, constant_values=edge)
    on = minimum_filter1d(maximum_filter1d(on, gap), gap)[gap // 2 + 1 :][: len(marks)]
    return np.where(maximum_filter1d(on, 2 * margin + 1), 1, marks)


def labelled(clip: Clip, label: int) -> Scene:
    """Return the scene of a finished mix. Far from any talk, its class is the background's."""
    marks, classes = clip.marks.copy(), np.full(FRAMES, label)
    marks[:, TALK] = closed(marks[:, TALK], UTTERANCE_GAP, UTTERANCE_MARGIN)
    marks[:, SINGING] = closed(marks[:, SINGING], SINGING_GAP)
    if label in (SPEECH, BOTH):
        voiced = (marks[:, TALK] != 0).astype(float)
        talking = closed(voiced, SPEECH_GAP, SPEECH_MARGIN, edge=voiced.mean() > 0.3)
        classes[talking == 0] = EFFECT if label == SPEECH else MUSIC
    return Scene(levelled(clip.samples), marks, classes)


class Studio(Performers):
    """Mixes scenes."""

    def room_tone(self) -> Clip:
        """Return hiss, rumble or hum."""
        return Clip(noise(LENGTH, self.random), plain_marks(FRAMES))

    def surrounded(self, clip: Clip, chance: float, loudest: float, noisiest: float = 0) -> Clip:
        """Return `clip` with that chance of an effect behind it, and often noise or buzz; in dB."""
        if self.chance(chance):
            clip = mixed(clip, self.effect(babble=0.12), loudest - 28 * self.random.random() ** 1.5)
        if self.chance(0.55):
            decibels = self.between(-16, 0) if self.chance(0.35) else self.between(-45, -14)
            clip = mixed(clip, self.room_tone(), min(decibels, noisiest))
        if self.chance(0.25):
            buzz = Clip(interference(LENGTH, self.random), plain_marks(FRAMES))
            clip = mixed(clip, buzz, min(self.between(-38, -10), noisiest))
        return clip

    def over_music(self, voice: Clip, decibels: float) -> Clip:
        """Return `voice` over music that sounds `decibels` louder."""
        music = self.music(BED_SHARES)
        return mixed(voice, music, decibels + loudness_gap(voice.samples, music.samples))

    def drowned(self, clip: Clip) -> Clip:
        """Return talk amid sound as loud as it is, or louder."""
        around = self.effect()
        if self.chance(0.4):
            around = mixed(around, self.effect(), self.between(-8, 0))
        return self.surrounded(mixed(clip, around, self.between(-4, 8)), 0, 0, -8)

    def steady(self, label: int) -> Scene:
        """Return a scene of one class."""
        if label == SPEECH:
            voice = self.talk()
            clip = self.drowned(voice) if self.chance(0.22) else self.surrounded(voice, 0.4, 0)
        elif label == MUSIC and self.chance(0.2):
            clip = self.surrounded(self.amateur(), 0.1, -8, -6)
        elif label == MUSIC:
            clip = self.surrounded(self.music(), 0.12, -6, -4)
        elif label == EFFECT:
            clip = self.room_tone() if self.chance(0.06) else self.surrounded(self.effect(), 0, 0)
        else:
            bed = self.between(-22, -2) if self.chance(0.6) else self.between(-12, -1)
            voice = self.talk(0.3)
            if self.chance(0.2):  # a report from a noisy place, with a bed added
                voice, bed = self.drowned(voice), self.between(-9, -1)
            clip = self.surrounded(self.over_music(voice, bed), 0.1, bed - 3, bed - 4)
        return labelled(clip, label)

    def lone_words(self) -> Scene:
        """Return a few words far apart, in noise, among effects or over music."""
        voice = self.recorded(self.words(self.take("speech", 1.15, gap=0.5)))
        # The level of the words themselves, over that of the whole scene.
        excess = -10 * np.log10(max(np.mean(voice.marks[:, TALK] != 0), 0.02))
        if self.chance(0.15):
            return labelled(self.over_music(voice, excess + self.between(-22, -6)), BOTH)
        behind = self.room_tone() if self.chance(0.65) else self.effect()
        return labelled(mixed(voice, behind, excess + self.between(-40, -6)), SPEECH)

    def ramp(self, longest: float) -> Floats:
        """Return gains of 0 before a random moment and 1 after it, over up to `longest` seconds."""
        width = self.between(0.02, longest) * RATE
        time = np.arange(LENGTH, dtype=np.float32) - self.between(0.3, 0.7) * LENGTH
        rising: Floats = (time / width + 0.5).clip(0, 1)
        return rising

    def transition(self) -> Scene:
        """Return a cross-fade, or a bed under talk or talk over music that starts or stops."""
        style = self.random.choice(["cross-fade", "bed", "talk"])
        if style == "cross-fade":
            before, after = map(self.steady, self.random.permutation([SPEECH, MUSIC, EFFECT])[:2])
        elif style == "bed":
            voice = self.surrounded(self.talk(), 0.1, -22, -25)
            before = labelled(voice, SPEECH)
            after = labelled(self.over_music(voice, self.between(-20, -4)), BOTH)
        else:
            music, voice = self.music(BED_SHARES), self.hurried(self.talk(pausing=0))
            before = labelled(music, MUSIC)
            after = labelled(mixed(voice, music, self.between(-18, -2)), BOTH)
        ramp = self.ramp({"cross-fade": 3, "bed": 1, "talk": 0.1}[style])
        ramp = ramp[::-1] if self.chance(0.5) else ramp
        share = ramp[HOP // 2 :: HOP]
        marks = np.where(share[:, None] > 0.5, after.marks, before.marks)
        fading = (share > 0.1) & (share < 0.9)
        marks[fading, TEACHER] = np.nan
        for column in (TALK, SINGING):
            marks[fading & (after.marks[:, column] != before.marks[:, column]), column] = np.nan
        sound = before.samples * (1 - ramp) + after.samples * ramp
        return Scene(levelled(sound), marks, np.where(share > 0.5, after.classes, before.classes))

    def scene(self) -> Scene:
        """Return a random scene for training."""
        if self.chance(0.08):
            scene = self.transition()
        elif self.chance(0.06):
            scene = self.lone_words()
        else:
            scene = self.steady(self.random.choice(4, p=[0.3, 0.31, 0.14, 0.25]))
        return scene._replace(samples=transmit(scene.samples, self.random, 0.07))
