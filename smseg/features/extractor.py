"""From mono samples to feature rows, for any choice of sets."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib import import_module
from itertools import chain
from typing import NamedTuple

import numpy as np

from smseg.arrays import Arrays, Floats
from smseg.audio.mono import resample
from smseg.features import FEATURE_SETS
from smseg.features.signature import Parameters, Signature, digest
from smseg.features.spectra import energies
from smseg.io.threads import Threads
from smseg.stream import Blocks, Stage, aligned, branch, chunked

BLOCKS_AT_ONCE = 6
LEVEL_CHUNK = 1 << 16  # samples


class Steps(NamedTuple):
    """A block of feature rows. The last three fields are those of a stream's Block."""

    values: Floats  # (steps, width): the sets side by side
    levels: Floats  # (steps,): the samples' RMS, with a full scale of 1
    seconds: float
    last: bool = False
    waiting: bool = False


def gathered(blocks: Iterator[Steps]) -> Iterator[Steps]:
    """Yield larger blocks, unless live input pauses. Decoding pays for each, and holds the GIL."""
    held: list[Steps] = []
    for block in blocks:
        held.append(block)
        if block.last or block.waiting or len(held) == BLOCKS_AT_ONCE:
            values = np.concatenate([own.values for own in held])
            yield block._replace(values=values, levels=np.concatenate([own.levels for own in held]))
            held.clear()


class Extractor:
    """Some feature sets, with their trained parts by kind and their parameters."""

    def __init__(
        self, sets: Sequence[str], trained: dict[str, Arrays], parameters: Parameters
    ) -> None:
        self.sets, self.trained, self.parameters = tuple(sets), trained, parameters
        self._entries = [FEATURE_SETS[name] for name in self.sets]
        self.step = Signature(self.sets, {}, parameters).step

    def __reduce__(self) -> tuple[object, ...]:
        return Extractor, (self.sets, self.trained, self.parameters)

    @cached_property
    def signature(self) -> Signature:
        """What its features are known by."""
        digests = {kind: digest(part) for kind, part in self.trained.items()}
        return Signature(self.sets, digests, self.parameters)

    @cached_property
    def _stages(self) -> list[list[Stage]]:
        stages = []
        for name, entry in zip(self.sets, self._entries, strict=True):
            module, builder = entry.builder.rsplit(".", 1)
            build = getattr(import_module(f"smseg.features.{module}"), builder)
            trained = [self.trained[entry.extractor]] if entry.extractor else []
            stages.append(build(*trained, **self.parameters.get(name, {})))
        return stages

    def _levels(self, samples: Blocks, rate: int) -> Blocks:
        stride = round(rate * self.step)

        def compute(rows: Floats) -> Floats:
            return np.sqrt(energies(rows.reshape(-1, 1, stride)))

        return chunked(samples, compute, LEVEL_CHUNK // stride, stride)

    def _first_stages(self, samples: Blocks) -> list[Blocks]:
        """Each set's first stage, and then the levels."""
        wanted = [*(entry.rate for entry in self._entries), self._entries[0].rate]
        rates = list(dict.fromkeys(wanted))
        resampled = list(map(resample, branch(samples, len(rates)), rates, strict=True))
        copies = {
            rate: branch(stream, wanted.count(rate))
            for stream, rate in zip(resampled, rates, strict=True)
        }
        *inputs, for_levels = (copies[rate].pop() for rate in wanted)
        streams = [stages[0](copy) for stages, copy in zip(self._stages, inputs, strict=True)]
        return [*streams, self._levels(for_levels, wanted[-1])]

    def steps(self, samples: Blocks, threads: Threads) -> Iterator[Steps]:
        """Yield a block of features for each of mono `samples`. First stages run ahead."""
        first = next(samples)
        streams = self._first_stages(chain([first], samples))
        if not first.last:
            streams = threads.all_ahead(streams)
        for index, stages in enumerate(self._stages):
            for stage in stages[1:]:
                streams[index] = stage(streams[index])
        grids = [*(entry.step for entry in self._entries), self.step]
        for block, (*sets, levels) in aligned(streams, grids):
            values = sets[0] if len(sets) == 1 else np.hstack(sets)
            yield Steps(values, levels[:, 0], block.seconds, block.last, block.waiting)
