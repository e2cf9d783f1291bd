"""How well users can teach it their own classes: ten kinds of effect, from five clips each."""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np
import soundfile
from collect import table

import smseg

RATE, CLIP_SECONDS, CLIPS, DRAWS = 16000, 5, 5, 10
# The corpus's kinds that make up each class.
KINDS = {
    "rain": ["rain", "rain-heavy", "rain-medium", "heavyrain", "drizzle", "night-rain"],
    "thunder": ["thunder", "thunder-far", "thunder-near"],
    "wind": ["wind"],
    "water": ["water", "waves"],
    "animals": ["animal", "dog"],
    "birds": ["birds"],
    "insects": ["insects", "cicada", "cricket"],
    "baby": ["baby-cry"],
    "footsteps": ["footsteps"],
    "machine": ["machine", "engine", "compressor-motor", "engine-working-internal"],
}


def recordings(corpus: Path) -> dict[str, list[np.ndarray]]:
    found = defaultdict(list)
    for row in table(corpus / "manifest.tsv"):
        for name, kinds in KINDS.items():
            if row["kind"] in kinds and float(row["seconds"]) >= 2:
                found[name].append(soundfile.read(corpus / row["path"], dtype="float32")[0])
    return found


def accuracy(sounds: dict[str, list[np.ndarray]], sets: str, seed: int) -> float:
    """The mean over classes of the share of time that is right, on the recordings not drawn."""
    random, taught, unseen = np.random.default_rng(seed), [], {}
    for name, group in sounds.items():
        order = random.permutation(len(group))
        unseen[name] = [group[index] for index in order[CLIPS:]]
        for sound in (group[index] for index in order[:CLIPS]):
            start = random.integers(max(len(sound) - CLIP_SECONDS * RATE, 1))
            taught.append(
                smseg.extract(sound[start:][: CLIP_SECONDS * RATE], RATE, sets=sets, label=name)
            )
    model = smseg.train(taught)
    shares = defaultdict(list)
    for name, group in unseen.items():
        for sound in group:
            found = smseg.classify(sound, RATE, model=model, jobs=1)
            shares[name].append(
                sum(s.end - s.start for s in found if s.label == name) / found[-1].end
            )
    return float(np.mean([np.mean(values) for values in shares.values()]))


@click.command()
@click.argument("corpus", type=Path)
def main(corpus: Path) -> None:
    sounds = recordings(corpus)
    print(*(f"{name} {len(group)}" for name, group in sounds.items()), sep=", ")
    for sets in ("embedding", "mfcc26", "embedding,mfcc26"):
        results = [accuracy(sounds, sets, seed) for seed in range(DRAWS)]
        print(f"{sets:18}{np.mean(results):.1%} ± {np.std(results):.1%}")


if __name__ == "__main__":
    main()
