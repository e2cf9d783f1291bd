"""From stored samples to blocks of one channel at one rate."""

from collections.abc import Iterable, Iterator

import numpy as np

from smseg.arrays import Floats
from smseg.audio.sound import PIECE, Sound, as_floats
from smseg.stream import Block, Blocks

SLICES_PER_SECOND = 5
MEMORY = 0.9  # of the channels' covariance, from slice to slice
SAMPLED_EVERY = 16
BASS_WEIGHT = 0.05
LONGEST_BLOCK = 30  # seconds
NOTHING = np.zeros(0, np.float32)


def channel_weights(covariances: Floats, bass_channel: int | None) -> Floats:
    """Per slice, the mean of the live channels, less those that would cancel the lead channel."""
    slices, channels = np.arange(len(covariances)), np.arange(covariances.shape[1])
    prior = np.where(channels == bass_channel, BASS_WEIGHT, 1)
    amplitudes = np.sqrt(covariances[:, channels, channels].clip(0)) + 1e-12
    heard = amplitudes * prior
    lead = (heard >= 0.5 * heard.max(1, keepdims=True)).argmax(1)
    correlations = covariances[slices, lead] / (amplitudes * amplitudes[slices, lead, None])
    weights = prior * (2 + 4 * correlations).clip(0, 1)
    live = (10 * amplitudes / amplitudes[slices, lead, None]).clip(0, 1)
    normalised: Floats = weights / (weights * live).sum(1, keepdims=True)
    return normalised.astype(np.float32)


class Downmix:
    def __init__(self, first: Sound) -> None:
        self.form = first.rate, first.samples.shape[1]
        self._bass_channel = first.bass_channel
        self._slice = first.rate // SLICES_PER_SECOND
        self._held = np.zeros((0, self.form[1]), np.float32)
        self._covariance: Floats | float = 0.0

    def push(self, sound: Sound) -> Floats:
        if self.form[1] == 1:
            return as_floats(sound.samples[:, 0])
        samples = np.concatenate([self._held, as_floats(sound.samples)])
        whole = len(samples) - len(samples) % self._slice
        self._held = samples[whole:]
        return self._mix(samples[:whole].reshape(-1, self._slice, self.form[1]))

    def finish(self) -> Floats:
        return self._mix(self._held[None])

    def _mix(self, slices: Floats) -> Floats:
        if not slices.size:
            return NOTHING
        sampled = slices[:, ::SAMPLED_EVERY].transpose(0, 2, 1).astype(np.float64, order="C")
        sampled -= sampled.mean(2, keepdims=True)
        covariances = sampled @ sampled.transpose(0, 2, 1)
        for covariance in covariances:
            covariance += MEMORY * self._covariance
            self._covariance = covariance
        weights = channel_weights(covariances, self._bass_channel)
        mixed = slices[..., 0] * weights[:, :1]
        for channel in range(1, self.form[1]):
            mixed += slices[..., channel] * weights[:, channel, None]
        return mixed.ravel()


def _mixed(sounds: Iterable[Sound]) -> Iterator[tuple[Floats, int, bool]]:
    downmix = None
    for sound in sounds:
        if downmix and downmix.form != (sound.rate, sound.samples.shape[1]):
            yield downmix.finish(), downmix.form[0], False
            downmix = None
        downmix = downmix or Downmix(sound)
        yield downmix.push(sound), sound.rate, sound.waiting
    if downmix:
        yield downmix.finish(), downmix.form[0], False


def mono_blocks(sounds: Iterable[Sound], start: float = 0) -> Blocks:
    """Blocks at the stored rate, large unless live input pauses."""
    held: list[Floats] = []
    count = sent = rate = 0

    def block(last: bool = False, waiting: bool = False) -> Block:
        nonlocal sent
        samples = held.pop() if len(held) == 1 else np.concatenate([NOTHING, *held])
        held.clear()
        sent = count
        return Block(samples, start + count / rate, last, waiting, rate)

    for samples, new_rate, waiting in _mixed(sounds):
        if rate and new_rate != rate:
            yield block()
            start, count, sent = start + count / rate, 0, 0
        rate = new_rate
        held.append(samples)
        count += len(samples)
        if waiting or count - sent >= min(PIECE, LONGEST_BLOCK * rate):
            yield block(waiting=waiting)
    yield block(last=True)


def resample(blocks: Blocks, rate: int) -> Blocks:
    stored_rate, converter = rate, None
    for block in blocks:
        parts = []
        if block.rate != stored_rate:
            import soxr

            if converter:
                parts.append(converter.resample_chunk(NOTHING, last=True))
            stored_rate = block.rate
            converter = soxr.ResampleStream(stored_rate, rate, 1) if stored_rate != rate else None
        parts.append(converter.resample_chunk(block.rows, block.last) if converter else block.rows)
        samples = np.concatenate(parts) if len(parts) > 1 else parts[0]
        yield block._replace(rows=samples, rate=rate)
