"""From stored samples to blocks of one channel at one rate."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smseg.arrays import Floats
from smseg.audio.sound import Sound, as_floats, full_scale
from smseg.stream import Block, Blocks

# Channels are weighted anew for each slice of time, by their covariance.
SLICES_PER_SECOND = 5
COVARIANCE_DECAY = 0.9  # from slice to slice
SAMPLED_EVERY = 16  # frames
BASS_WEIGHT = 0.05
# The lead channel is the first with this share of the loudest one's amplitude.
LEAD_SHARE = 0.5
# A channel's weight falls from full to none between these correlations with the lead.
HARMLESS_CORRELATION, CANCELLING_CORRELATION = -0.25, -0.5
# A channel this many times quieter than the lead begins to count as dead.
DEAD_RATIO = 10
# A block is full at either. Every later stage pays for each block, so small ones are slow.
BLOCK_SECONDS, BLOCK_SAMPLES = 30, 1_000_000
NOTHING = np.zeros(0, np.float32)


def channel_weights(covariances: Floats, bass_channel: int | None) -> Floats:
    """Return weights, (slices, channels), from covariances, (slices, channels, channels).

    They give the mean of the live channels, less those that would cancel the lead channel.
    """
    slices, channels = np.arange(len(covariances)), np.arange(covariances.shape[1])
    prior = np.where(channels == bass_channel, BASS_WEIGHT, 1)
    amplitudes = np.sqrt(covariances[:, channels, channels].clip(0)) + 1e-12
    heard = amplitudes * prior
    lead = (heard >= LEAD_SHARE * heard.max(1, keepdims=True)).argmax(1)
    lead_amplitudes = amplitudes[slices, lead, None]
    correlations = covariances[slices, lead] / (amplitudes * lead_amplitudes)
    ramp = HARMLESS_CORRELATION - CANCELLING_CORRELATION
    weights = prior * ((correlations - CANCELLING_CORRELATION) / ramp).clip(0, 1)
    liveness = (DEAD_RATIO * amplitudes / lead_amplitudes).clip(0, 1)
    normalised: Floats = weights / (weights * liveness).sum(1, keepdims=True)
    return normalised.astype(np.float32)


def _covariances(slices: NDArray[Any]) -> Floats:
    """Return (slices, channels, channels), from (slices, frames, channels)."""
    sampled = slices[:, ::SAMPLED_EVERY].transpose(0, 2, 1).astype(np.float64, order="C")
    sums = np.einsum("scf->sc", sampled)
    products = np.vecdot(sampled[:, :, None], sampled[:, None])
    offsets = sums[:, :, None] * sums[:, None] / sampled.shape[2]
    covariances: Floats = (products - offsets) / full_scale(slices) ** 2
    return covariances


def _weighted_sum(slices: NDArray[Any], weights: Floats, mixed: Floats) -> None:
    """Fill `mixed`, (slices, frames). A matrix product would round by the samples' memory order."""
    if slices.shape[2] == 2 and (weights == 0.5).all():  # the usual case: the same bits, sooner
        np.add(slices[..., 0], slices[..., 1], mixed, dtype=np.float32)
        mixed *= 0.5 / full_scale(slices)
        return
    weights = weights / full_scale(slices)
    np.multiply(slices[..., 0], weights[:, :1], mixed, dtype=np.float32)
    for channel in range(1, slices.shape[2]):
        mixed += np.multiply(slices[..., channel], weights[:, channel, None], dtype=np.float32)


class Downmix:
    """Mixes sounds of one rate, channel count and sample type down to float32, (frames,)."""

    def __init__(self, first: Sound) -> None:
        self.rate, self.channels = first.rate, first.samples.shape[1]
        self._bass_channel = first.bass_channel
        self._slice = first.rate // SLICES_PER_SECOND
        self._held = first.samples[:0]  # less than a slice
        self._covariance: Floats | float = 0.0

    def takes(self, sound: Sound) -> bool:
        """Return whether `sound` has the form that this mixes."""
        form = (sound.rate, sound.samples.shape[1], sound.samples.dtype)
        return form == (self.rate, self.channels, self._held.dtype)

    def push(self, sound: Sound) -> Floats:
        """Return the mix of the slices that `sound` completes."""
        if self.channels == 1:
            return as_floats(sound.samples[:, 0])
        # Only the slice that straddles two sounds is copied.
        head, rest = np.split(sound.samples, [self._slice - len(self._held)])
        self._held = np.concatenate([self._held.T, head.T], 1).T  # each channel in one run
        if len(self._held) < self._slice:
            return NOTHING
        whole, tail = np.split(rest, [len(rest) - len(rest) % self._slice])
        mixed = self._mix(self._held[None], whole.reshape(-1, self._slice, self.channels))
        self._held = tail.copy("K")
        return mixed

    def finish(self) -> Floats:
        """Return the mix of the last, short slice."""
        return self._mix(self._held[None]) if len(self._held) else NOTHING

    def _mix(self, *runs: NDArray[Any]) -> Floats:
        """Return the mix of runs of slices, each (slices, frames, channels)."""
        covariances = np.concatenate([_covariances(slices) for slices in runs])
        for covariance in covariances:
            covariance += COVARIANCE_DECAY * self._covariance
            self._covariance = covariance
        weights = channel_weights(covariances, self._bass_channel)
        mixed, done = np.empty((len(weights), runs[0].shape[1]), np.float32), 0
        for slices in runs:
            part = slice(done, done + len(slices))
            _weighted_sum(slices, weights[part], mixed[part])
            done = part.stop
        return mixed.ravel()


def mixed_down(sounds: Iterable[Sound]) -> Iterator[Sound]:
    """Yield the sounds as one channel of float32. Mixing those down again changes nothing."""
    downmix = None
    for sound in sounds:
        if downmix and not downmix.takes(sound):
            yield Sound(downmix.finish()[:, None], downmix.rate)
            downmix = None
        downmix = downmix or Downmix(sound)
        yield Sound(downmix.push(sound)[:, None], sound.rate, waiting=sound.waiting)
    if downmix:
        yield Sound(downmix.finish()[:, None], downmix.rate)


def mono_blocks(sounds: Iterable[Sound], start: float = 0) -> Blocks:
    """Yield float32 samples at the stored rate, in blocks that are large unless live input pauses.

    `start` is the time of the first sample, in seconds.
    """
    held: list[Floats] = []
    count = sent = rate = 0

    def block(last: bool = False, waiting: bool = False) -> Block:
        nonlocal sent
        samples = held.pop() if len(held) == 1 else np.concatenate([NOTHING, *held])
        held.clear()
        sent = count
        return Block(samples, start + count / rate, last, waiting, rate)

    for sound in mixed_down(sounds):
        samples, new_rate, waiting = sound.samples[:, 0], sound.rate, sound.waiting
        if rate and new_rate != rate:
            yield block()
            start, count, sent = start + count / rate, 0, 0
        rate = new_rate
        held.append(samples)
        count += len(samples)
        if waiting or count - sent >= min(BLOCK_SAMPLES, BLOCK_SECONDS * rate):
            yield block(waiting=waiting)
    yield block(last=True)


def resample(blocks: Blocks, rate: int) -> Blocks:
    """Yield a block of mono samples at `rate` Hz for each of `blocks`."""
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
