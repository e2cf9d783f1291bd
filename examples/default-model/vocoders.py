"""A voice taken apart, to be played again at another pace and pitch.

There are two ways to play it, so that the sound of neither becomes the cue for what is played.
"""

from dataclasses import dataclass

import numpy as np
import pyworld
from bank import Random
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from smseg.arrays import Floats, Integers
from smseg.features.network.frontend import RATE

FRAME_RATE = 100
FRAME = RATE // FRAME_RATE
LOWEST_PITCH, HIGHEST_PITCH = 55, 1100
LONGEST_PERIOD = RATE // LOWEST_PITCH + 1
UNVOICED_PERIOD = 80


@dataclass
class Voice:
    """Some samples, WORLD's analysis of them at FRAME_RATE, and the frames of syllables' peaks."""

    samples: Floats
    pitch: Floats
    envelope: Floats
    breath: Floats
    syllables: Integers
    male: float

    @property
    def usual_pitch(self) -> float:
        """The median, in Hz."""
        return float(np.median(self.pitch[self.pitch > 0]))

    @property
    def voiced_share(self) -> float:
        """The share of its power under 2 kHz in which a pitch was found."""
        powers = self.envelope[:, : self.envelope.shape[1] // 4].sum(1)
        return float(powers[self.pitch > 0].sum() / powers.sum())

    def render(self, frames: Floats, pitch: Floats, effort: float, random: Random) -> Floats:
        """Return the analysis `frames` played at `pitch`, brighter by `effort`, from 0 to 1.6."""
        at = frames.round().astype(int).clip(0, len(self.pitch) - 1)
        pitch = np.where(self.pitch[at] > 0, pitch.clip(LOWEST_PITCH, HIGHEST_PITCH), 0)
        if random.random() < 0.4:
            return self._vocoded(at, pitch, effort, random)
        bins = np.fft.rfft(self._spliced(frames.clip(0, len(self.pitch) - 1), pitch, random))
        return np.fft.irfft(bins * _brightness(len(bins)) ** (effort / 2))

    def _vocoded(self, at: Integers, pitch: Floats, effort: float, random: Random) -> Floats:
        """By WORLD, which can also raise the first formant, as an open jaw does."""
        bins, jaw = np.arange(self.envelope.shape[1]), random.uniform(0, 0.2) * max(effort, 0)
        shifted = (bins / (1 + jaw * np.exp(-((bins / 70) ** 2)))).round().astype(int)
        envelope = self.envelope[at][:, shifted] * _brightness(len(bins)) ** effort
        breath = self.breath[at].astype(float)
        sound: Floats = pyworld.synthesize(
            pitch, np.ascontiguousarray(envelope), breath, RATE, 1e3 / FRAME_RATE
        )
        return sound

    def _period(self, frame: int) -> float:
        pitch = self.pitch[min(frame, len(self.pitch) - 1)]
        return RATE / pitch if pitch else UNVOICED_PERIOD

    def _pulses(self) -> Integers:
        """The sample at which each period peaks."""
        smooth = gaussian_filter1d(self.samples, 3) * np.sign(np.mean(self.samples**3))
        pulses = [0]
        while pulses[-1] < len(smooth) - 2 * LONGEST_PERIOD:
            period = self._period(pulses[-1] // FRAME)
            first, stop = pulses[-1] + int(0.8 * period), pulses[-1] + int(1.2 * period) + 1
            pulses.append(first + int(smooth[first:stop].argmax()))
        return np.array(pulses)

    def _spliced(self, frames: Floats, pitch: Floats, random: Random) -> Floats:
        """By overlapping the voice's own periods (PSOLA), which keeps its grain."""
        pulses, padded = self._pulses(), np.pad(self.samples, LONGEST_PERIOD)
        sound, time = np.zeros(len(frames) * FRAME + 2 * LONGEST_PERIOD), 0.0
        jitter, places = random.uniform(0, 0.012), np.arange(len(frames))
        while time < (len(frames) - 1) * FRAME:
            source = np.interp(time / FRAME, places, frames) * FRAME
            wanted = pitch[round(time / FRAME)]
            # A period that is merely repeated buzzes, so its neighbours take turns.
            reach = self._period(round(source / FRAME))
            pulse = pulses[np.abs(pulses - source - random.normal(0, reach / 2)).argmin()]
            step = RATE / wanted * random.normal(1, jitter) if wanted else UNVOICED_PERIOD
            reach = int(min(reach, 1.3 * step))
            grain = padded[LONGEST_PERIOD + pulse - reach :][: 2 * reach] * np.hanning(2 * reach)
            sound[LONGEST_PERIOD + round(time) - reach :][: 2 * reach] += grain
            time += step
        return sound[LONGEST_PERIOD:-LONGEST_PERIOD]


def _brightness(bins: int) -> Floats:
    return 1 + np.linspace(0, 16, bins).clip(0, 7)


def analysed(samples: Floats, male: float) -> Voice:
    """Return the analysis of a clean voice."""
    pitch, times = pyworld.dio(
        samples, RATE, f0_floor=60, frame_period=1e3 / FRAME_RATE, speed=4, allowed_range=0.2
    )
    envelope = pyworld.cheaptrick(samples, pitch, times, RATE)
    loudness = gaussian_filter1d(np.sqrt(envelope[:, 15:160].sum(1)) * (pitch > 0), 2)
    syllables, _ = find_peaks(loudness, distance=12, prominence=loudness.max() / 10)
    syllables = syllables[(pitch[syllables] > 0) & (syllables > 4) & (syllables < len(pitch) - 5)]
    breath = pyworld.d4c(samples, pitch, times, RATE).astype(np.float32)
    return Voice(samples, pitch, envelope.astype(np.float32), breath, syllables, male)
