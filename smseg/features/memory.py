"""A recording's features, held whole in memory."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from smseg.arrays import Floats
from smseg.features.extractor import Steps
from smseg.features.files import Recording, write_features
from smseg.features.signature import Signature
from smseg.io.output import replacing
from smseg.labels.segments import DEFAULT_TIER, Segment, Tiers


@dataclass(eq=False)
class Features:
    """One recording's features: row n describes the `step` seconds from `start + n * step`."""

    rows: Floats  # (steps, columns)
    levels: Floats  # (steps,)
    start: float
    end: float
    tiers: Tiers
    path: str
    signature: Signature
    selection: Mapping[str, str]

    @classmethod
    def of(cls, recording: Recording) -> Features:
        """Return all of a recording's features."""
        blocks = list(recording.blocks)
        rows = np.concatenate([block.values for block in blocks])
        levels, end = np.concatenate([block.levels for block in blocks]), blocks[-1].seconds
        path, start, signature, _, _, selection = recording
        return cls(rows, levels, start, end, recording.tiers_until(end), path, signature, selection)

    @property
    def step(self) -> float:
        """Seconds per row."""
        return self.signature.step

    @property
    def is_of_file(self) -> bool:
        """Whether `path` names a file, and not a pipe, an open file or an array."""
        return self.path != "-" and not self.path.startswith(("/dev/", "the "))

    @property
    def columns(self) -> tuple[str, ...]:
        """The name of each column of `rows`."""
        return self.signature.column_names(self.rows.shape[1])

    @property
    def labels(self) -> list[Segment]:
        """The segments of its class tier, or else of its first."""
        return self.tiers.get(DEFAULT_TIER) or next(iter(self.tiers.values()), [])

    @labels.setter
    def labels(self, segments: list[Segment]) -> None:
        self.tiers = {"": segments}

    def recording(self) -> Recording:
        """Return the features as a stream."""
        values, levels = np.asarray(self.rows, np.float32), np.asarray(self.levels, np.float32)
        blocks = iter([Steps(values, levels, self.end, last=True)])
        return Recording(self.path, self.start, self.signature, blocks, self.tiers, self.selection)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a feature file."""
        with replacing(os.fspath(path)) as file:
            write_features(file, [self.recording()])
