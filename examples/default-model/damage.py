"""What rooms, microphones, studios and transmitters do to a waveform."""

import numpy as np
from bank import Random
from scipy import fft

from smseg.arrays import Floats
from smseg.features.network.frontend import RATE

ENVELOPE_HOP = 160


def gain(decibels: float) -> float:
    """Return the factor for amplitudes."""
    return float(10 ** (decibels / 20))


def levelled(sound: Floats, decibels: float = 0) -> Floats:
    """Return `sound` with an RMS of so many dB."""
    return sound * (gain(decibels) / (float(np.sqrt(sound @ sound / len(sound))) + 1e-9))


def loudness_gap(voice: Floats, sound: Floats) -> float:
    """Return by how many dB a voice seems louder than a sound of equal power: bass counts less."""

    def brightness(samples: Floats) -> float:
        bright = samples[1:] - 0.95 * samples[:-1]
        return float(bright @ bright + 1e-9) / float(samples @ samples + 1e-9)

    return float(5 * np.log10(brightness(voice) / brightness(sound)))


def noise(length: int, random: Random) -> Floats:
    """Return hiss, rumble or room tone, now and then with mains hum or a whine."""
    count = length // 2 + 1
    bins = random.standard_normal(2 * count, np.float32).view(np.complex64)
    knots = np.cumsum(random.normal(-0.25, random.uniform(0, 0.6), 12))
    coarse = np.exp(np.interp(np.log(np.linspace(1, 150, 512)), np.linspace(0, 5, 12), knots))
    bins *= np.repeat(coarse.astype(np.float32), count // 512 + 1)[:count]
    if random.random() < 0.4:
        partials = (
            np.arange(1, random.choice([2, 3, 4, 7, 14, 40]))
            * random.choice([50, 60])
            * length
            // RATE
        )
        bins[partials] = (
            np.linalg.norm(bins)
            * random.lognormal(-2, 1, len(partials))
            * np.exp(random.normal(0.5, 1.8))
        )
    if random.random() < 0.35:
        whines = random.integers(
            count // 80, count // random.choice([1, 3, 10]), random.integers(1, 6)
        )
        bins[whines] = np.linalg.norm(bins) * random.lognormal(-2, 1, len(whines))
    return levelled(fft.irfft(bins, length))


def interference(length: int, random: Random) -> Floats:
    """Return the buzz or the whines of a poor receiver or cable: a chord that never changes."""
    if random.random() < 0.5:
        pitch = random.choice([50, 60, 100, 120, np.exp(random.uniform(np.log(40), np.log(900)))])
        hertz = np.arange(pitch, random.uniform(1000, 7500), pitch * random.choice([1, 1, 2]))
        hertz *= random.uniform(0.995, 1.005)
    else:
        count = int(np.exp(random.uniform(0, np.log(40))))
        hertz = random.uniform(100, random.choice([1000, 2500, 4500, 7500]), count)
    strengths = random.lognormal(0, random.uniform(0.3, 1.3), len(hertz))
    strengths *= hertz ** random.uniform(-1, 0.3)
    # A line of several neighbouring bins wavers in level.
    width = random.choice([1, 1, 3, 12])
    lines = (hertz[:, None] * length / RATE).astype(int) + np.arange(width)
    bins = np.zeros(length // 2 + 1, np.complex64)
    bins[lines] = strengths[:, None] * np.exp(2j * np.pi * random.random(lines.shape))
    return levelled(fft.irfft(bins, length, norm="forward"))


def reverberate(sound: Floats, random: Random, wetness: float) -> Floats:
    """Return `sound` with a tail of noise that loses its highs first; `wetness` is in dB."""
    seconds = np.exp(random.uniform(np.log(0.15), np.log(2.0)))
    time = np.arange(int(seconds * RATE), dtype=np.float32) / RATE
    bright, dull = random.standard_normal((2, len(time)), np.float32)
    dull = np.convolve(dull, np.hanning(random.integers(4, 12)).astype(np.float32), "same")
    response = bright * np.exp(time * float(-12 / seconds)) + dull * np.exp(
        time * float(-7 / seconds)
    )
    response[: random.integers(30, 500)] = 0
    response[random.integers(20, 700, 6)] += random.normal(0, 6, 6)
    response *= gain(wetness) / np.linalg.norm(response)
    response[0] = 1
    wet: Floats = fft.irfft(fft.rfft(sound) * fft.rfft(response, len(sound)))
    return wet


def compress(sound: Floats, random: Random) -> Floats:
    """Return `sound` with its loud parts turned down."""
    envelope = np.sqrt(np.square(sound).reshape(-1, ENVELOPE_HOP).mean(1))
    release = np.exp(-np.arange(40) / random.uniform(1, 14))
    envelope = np.convolve(envelope, release / release.sum())[: len(envelope)]
    threshold = envelope.max() * gain(-random.uniform(12, 32)) + 1e-9
    gains = (np.maximum(envelope / threshold, 1) ** -random.uniform(0.4, 0.9)).astype(np.float32)
    ramp = np.linspace(0, 1, ENVELOPE_HOP, dtype=np.float32)
    smooth = gains[:, None] + np.diff(gains, append=gains[-1])[:, None] * ramp
    return levelled(sound * smooth.ravel())


def distort(sound: Floats, random: Random) -> Floats:
    """Return `sound` softly clipped."""
    return levelled(np.tanh(levelled(sound, random.uniform(-10, 4))))


def tilt(sound: Floats, random: Random) -> Floats:
    """Return one source brightened or dulled against the others in a mix."""
    tilted = sound.copy()
    tilted[1:] -= random.uniform(-0.6, 0.95) * sound[:-1]
    return tilted


def double(sound: Floats, random: Random) -> Floats:
    """Return a voice with a copy whose delay drifts, as if it had been sung twice."""
    drift = random.uniform(100, 500, random.integers(5, 20))
    at = np.arange(len(sound))
    delays = np.interp(at, np.linspace(0, len(sound), len(drift)), drift)
    return sound + np.interp(at - delays, at, sound).astype(np.float32) * random.uniform(0.4, 1)


def echo(sound: Floats, random: Random) -> Floats:
    """Return `sound` with two fading repeats."""
    delay, share = int(random.uniform(0.08, 0.4) * RATE), random.uniform(0.1, 0.4)
    return sound + share * np.roll(sound, delay) + share**2 * np.roll(sound, 2 * delay)
