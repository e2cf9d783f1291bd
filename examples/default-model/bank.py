"""The training audio on disk: for each source, its 16 kHz clips and their marks, end to end."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from held_out import is_held_source

from smseg.arrays import Floats, Integers
from smseg.features.network.frontend import HOP, RATE

Random = np.random.Generator

# The columns of marks, which say what is known of each 20 ms frame. NaN is unknown.
TALK, SINGING, MALE = range(3)
TEACHER_WIDTH = 40
TEACHER = slice(3, 3 + TEACHER_WIDTH)
PEAK = 32000
# Sources are drawn by the square root of their length; these deserve more or less than that.
EMPHASIS = {
    "commonvoice": 3.0,
    "librispeech_notext": 1.5,
    "ami": 3.0,
    "emodb": 2.0,
    "apollo": 1.3,
    "living-dead": 2.0,
    "super-dialogue": 1.5,
    "picovoice": 0.6,
    "asterisk": 0.35,
    "tuxpaint": 0.7,
    "ktuberling": 0.6,
    "fillets": 0.7,
    "vocoded-hesitant": 0.8,
    "vocoded": 1.5,
    "sung": 1.1,
    "pjs": 1.5,
    "accompaniments": 4.0,
    "jamendo": 2.0,
    "tom-lehrer": 0.25,
    "procedural": 1.6,
    "people": 3.5,
    "laughs": 1.0,
    "audiences": 1.2,
    "berklee": 2.0,
    "antum-sounds": 2.5,
    "cdda": 1.5,
    "donateacry": 1.5,
    "soundfxlibrary": 1.5,
    "vibe-coffee": 1.5,
    "scratch": 1.5,
    "ss14": 1.5,
}


class Clip(NamedTuple):
    """Samples, (frames * HOP,), and their marks, (frames, TEACHER.stop)."""

    samples: Floats | Integers
    marks: Floats

    def frames(self, chosen: slice | Integers) -> Clip:
        """Return a clip of the chosen frames."""
        return Clip(self.samples.reshape(-1, HOP)[chosen].reshape(-1), self.marks[chosen])


def plain_marks(count: int) -> Floats:
    """Return marks for `count` frames without talk or singing, of which no more is known."""
    marks = np.full((count, TEACHER.stop), np.nan, np.float32)
    marks[:, [TALK, SINGING]] = 0
    return marks


def unmarked(samples: Floats) -> Clip:
    """Return the whole frames of `samples`, with plain marks."""
    count = len(samples) // HOP
    return Clip(samples[: count * HOP], plain_marks(count))


class Source:
    """The clips of one origin."""

    def __init__(self, name: str, clips: list[Clip]) -> None:
        self.name, self.clips = name, clips
        self.ends = np.cumsum([len(clip.samples) for clip in clips])

    def clip(self, index: int) -> Clip:
        """Return a clip, going round after the last."""
        return self.clips[index % len(self.clips)]

    def pick(self, random: Random) -> int:
        """Return a clip's index: half the time by length, lest short ones crowd out long ones."""
        if random.random() < 0.5:
            return int(random.integers(len(self.clips)))
        return int(np.searchsorted(self.ends, random.integers(self.ends[-1]), "right"))


def is_stored(folder: Path, kind: str, name: str) -> bool:
    """Return whether the bank in `folder` has all of a source."""
    return (folder / kind / f"{name}.edges").exists()


def store(folder: Path, kind: str, name: str, clips: Iterable[Clip]) -> None:
    """Add a source to the bank. Its edges are written last, and so show that it is whole."""
    scaled = [
        Clip((samples * (PEAK / np.abs(samples).max())).astype(np.int16), marks.astype(np.float16))
        for samples, marks in clips
        if samples.any()
    ]
    if scaled:
        samples, marks = map(np.concatenate, zip(*scaled, strict=True))
        (folder / kind).mkdir(parents=True, exist_ok=True)
        samples.tofile(folder / kind / f"{name}.samples")
        marks.tofile(folder / kind / f"{name}.marks")
        np.cumsum([0, *(len(clip.marks) for clip in scaled)]).tofile(
            folder / kind / f"{name}.edges"
        )
        print(kind, name, len(scaled), "clips", len(samples) // (60 * RATE), "min", flush=True)


def stored_clips(edges_path: Path, writable: bool = False) -> list[Clip]:
    """Return all clips of a source, as views of its files."""
    samples = np.memmap(edges_path.with_suffix(".samples"), np.int16, "r")
    marks = np.memmap(edges_path.with_suffix(".marks"), np.float16, "r+" if writable else "r")
    whole = Clip(np.asarray(samples), np.asarray(marks).reshape(-1, TEACHER.stop))
    edges = np.fromfile(edges_path, np.int64)
    return [whole.frames(slice(a, b)) for a, b in zip(edges, edges[1:], strict=False)]


class Bank:
    """The sources for training, or else the held-out ones, by kind."""

    def __init__(self, folder: Path, held_out: bool = False) -> None:
        self.sources: dict[str, list[Source]] = {}
        for path in sorted(folder.glob("*/*.edges")):
            kind, name, doubtful = path.parent.name, path.stem, path.with_suffix(".doubtful")
            if is_held_source(kind, name) == held_out:
                left_out = set(np.fromfile(doubtful, np.int64)) if doubtful.exists() else set()
                clips = [clip for n, clip in enumerate(stored_clips(path)) if n not in left_out]
                if clips:
                    self.sources.setdefault(kind, []).append(Source(name, clips))
        self.shares = {kind: _shares(sources) for kind, sources in self.sources.items()}

    def draw(self, kind: str, random: Random) -> Source:
        """Return a random source of `kind`."""
        kind = kind if kind in self.sources else "music"  # Debian alone has no songs
        return self.sources[kind][random.choice(len(self.sources[kind]), p=self.shares[kind])]


def _shares(sources: list[Source]) -> Floats:
    weights = np.sqrt([source.ends[-1] for source in sources])
    for index, source in enumerate(sources):
        weights[index] *= next((v for k, v in EMPHASIS.items() if source.name.startswith(k)), 1)
    shares: Floats = weights / weights.sum()
    return shares
