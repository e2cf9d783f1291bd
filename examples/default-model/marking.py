"""When a lone voice is heard, marked before any room or noise is added to it."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from bank import MALE, SINGING, TALK, Clip, unmarked
from scipy.ndimage import maximum_filter1d
from scipy.signal import lfilter

from smseg.arrays import Floats
from smseg.features.network.frontend import HOP, RATE

if TYPE_CHECKING:
    from silero_vad.sequence_vad import SileroVADSequence

# In dB. Talk is within DEPTH of the loud frames, and CLEARANCE over the clip's own noise.
DEPTH, CLEARANCE, LEAST_DEPTH = 36, 8, 15
SINGING_DEPTH = 28
SILERO_FRAME, SILERO_THRESHOLD = 512, 0.35
SILERO_LATENESS = 5  # frames by which it may miss an onset


@cache
def _silero() -> SileroVADSequence:
    from silero_vad import load_silero_vad

    return load_silero_vad(onnx=True, sequence=True)


def _decibels(samples: Floats) -> Floats:
    """Per frame, with the bass turned down so that rumble is no talk and an S is."""
    bright = lfilter([1, -0.85], [1], samples)
    return 10 * np.log10(np.square(bright).reshape(-1, HOP).mean(1) + 1e-20)


def _heard_by_silero(samples: Floats) -> Floats:
    lead = RATE // 4
    scaled = np.pad(samples * (0.5 / (np.abs(samples).max() + 1e-20)), lead)
    probabilities = _silero().audio_forward(scaled.astype(np.float32))
    centres = lead + np.arange(HOP // 2, len(samples), HOP)
    heard = probabilities[centres // SILERO_FRAME] > SILERO_THRESHOLD
    size = SILERO_LATENESS + 1
    return maximum_filter1d(heard, size, origin=-(size // 2))


def talk_clip(samples: Floats, male: float = np.nan) -> Clip:
    """Return talk with its marks: energy gives the edges, and Silero VAD rules out breaths."""
    clip = unmarked(samples)
    decibels, heard = _decibels(clip.samples), _heard_by_silero(clip.samples)
    noise, loud = np.quantile(decibels, [0.05, 0.95])
    audible = decibels > max(loud - DEPTH, min(noise + CLEARANCE, loud - LEAST_DEPTH))
    clip.marks[:, TALK] = audible & heard
    # Loud and yet unheard: a grunt, a door, or a word that Silero missed.
    disputed = maximum_filter1d((decibels > loud - CLEARANCE) & ~heard, 2 * SILERO_LATENESS + 1)
    clip.marks[disputed & audible & ~heard, TALK] = np.nan
    clip.marks[:, MALE] = male
    return clip


def singing_clip(samples: Floats) -> Clip:
    """Return unaccompanied singing with its marks, which follow its energy."""
    clip = unmarked(samples)
    decibels = _decibels(clip.samples)
    clip.marks[:, SINGING] = decibels > np.quantile(decibels, 0.95) - SINGING_DEPTH
    return clip
