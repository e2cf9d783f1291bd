"""The training audio on disk: for each source, its 16 kHz clips laid end to end."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from smseg.arrays import Floats, Integers

Random = np.random.Generator

# Whole sources that training never sees. They make the validation programmes.
HELD_OUT = {
    "speech": {"fleurs", "alffa", "emptyepsilon", "asterisk-core-sounds-fr-g722", "cremad"},
    "music": {"digabi", "hyperrogue-music", "extremetuxracer-data", "lincity-ng-data"},
    "song": {"librosa"},
    "singing": {"vocadito", "dagstuhl"},
    "effect": {"blanket", "max-audio", "openrct2", "caveexpress-data", "ambie"},
}
# Sources are drawn by the square root of their length; these deserve more or less than that.
EMPHASIS = {
    "commonvoice": 2.5,
    "librispeech_notext": 1.5,
    "ami": 3.0,
    "emodb": 1.5,
    "picovoice": 0.6,
    "asterisk": 0.35,
    "tuxpaint": 0.8,
    "fillets": 0.7,
    "vocoded-hesitant": 1.5,
    "vocoded": 0.9,
    "sung": 1.3,
    "accompaniments": 4.0,
    "tom-lehrer": 0.25,
    "procedural": 2.0,
    "antum-sounds": 2.5,
    "cdda": 1.5,
    "donateacry": 2.0,
    "scratch": 1.5,
    "ss14": 1.5,
}


class Source:
    def __init__(self, name: str, clips: list[Integers]) -> None:
        self.name, self.clips = name, clips
        self.ends = np.cumsum([len(clip) for clip in clips])

    def clip(self, index: int) -> Integers:
        return self.clips[index % len(self.clips)]

    def pick(self, random: Random) -> int:
        """A clip's index: half the time by length, so that short ones don't crowd out long ones."""
        if random.random() < 0.5:
            return int(random.integers(len(self.clips)))
        return int(np.searchsorted(self.ends, random.integers(self.ends[-1]), "right"))


def is_stored(folder: Path, kind: str, name: str) -> bool:
    return (folder / kind / f"{name}.edges").exists()


def store(folder: Path, kind: str, name: str, clips: Iterable[Floats]) -> None:
    scaled = [
        (clip * (32000 / np.abs(clip).max())).astype(np.int16) for clip in clips if clip.any()
    ]
    if scaled:
        (folder / kind).mkdir(parents=True, exist_ok=True)
        np.concatenate(scaled).tofile(folder / kind / f"{name}.samples")
        np.cumsum([0, *map(len, scaled)]).tofile(folder / kind / f"{name}.edges")
        print(kind, name, len(scaled), "clips", sum(map(len, scaled)) // 960000, "min", flush=True)


class Bank:
    def __init__(self, folder: Path, held_out: bool = False, skip: str = "") -> None:
        self.sources: dict[str, list[Source]] = {}
        for path in sorted(folder.glob("*/*.edges")):
            kind, name = path.parent.name, path.stem
            if (name in HELD_OUT.get(kind, ())) == held_out and name != skip:
                samples = np.asarray(np.memmap(path.with_suffix(".samples"), np.int16, "r"))
                edges, doubtful = np.fromfile(path, np.int64), path.with_suffix(".doubtful")
                left_out = set(np.fromfile(doubtful, np.int64)) if doubtful.exists() else set()
                clips = [
                    c for n, c in enumerate(np.split(samples, edges[1:-1])) if n not in left_out
                ]
                if clips:
                    self.sources.setdefault(kind, []).append(Source(name, clips))
        self.shares = {kind: _shares(sources) for kind, sources in self.sources.items()}

    def draw(self, kind: str, random: Random) -> Source:
        kind = kind if kind in self.sources else "music"  # Debian alone has no songs or singing
        return self.sources[kind][random.choice(len(self.sources[kind]), p=self.shares[kind])]


def _shares(sources: list[Source]) -> Floats:
    weights = np.sqrt([source.ends[-1] for source in sources])
    for index, source in enumerate(sources):
        weights[index] *= next((v for k, v in EMPHASIS.items() if source.name.startswith(k)), 1)
    shares: Floats = weights / weights.sum()
    return shares
