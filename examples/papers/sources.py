"""Sort the corpus and Debian's music into folders of links, one for each role in the studies."""

import csv
import os
from collections import defaultdict
from pathlib import Path

import click
import numpy as np
import soundfile

PAPER_2_MINUTES = 32
# The corpus marks these as instrumental and not classical. No artist is on both sides.
GENRES = {"holizna", "navy-band"}
OPEN_MUSIC = {"digabi", "redeclipse", "ss14", "librosa", "max-audio", "gcompris"}
DEBIAN = {
    "wesnoth-1.16-music": "train-music",
    "drascula-music": "genres",
    "nexuiz-music": "open-music",
    "fretsonfire-songs-sectoid": "open-music",
}
SMALLEST_TRACK = 500_000


def link(target: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{target.parent.name}-{target.name}"
    path.unlink(missing_ok=True)
    path.symlink_to(target.resolve())


def excerpt(track: Path, package: str, folder: Path) -> None:
    """A minute from the middle, as in the corpus, so that long tracks don't crowd out the rest."""
    with soundfile.SoundFile(track) as sound:
        sound.seek(max(sound.frames // 2 - 30 * sound.samplerate, 0))
        folder.mkdir(parents=True, exist_ok=True)
        soundfile.write(
            folder / f"{package}-{track.parent.name}-{track.stem}.wav",
            sound.read(60 * sound.samplerate).clip(-1, 1),
            sound.samplerate,
        )


def paper_1_role(row: dict[str, str]) -> str | None:
    source = row["path"].split("/")[1]
    if row["kind"].startswith("instrumental") and "classical" not in row["kind"]:
        return "genres" if source in GENRES else "open-music" if source in OPEN_MUSIC else None
    return {"librispeech": "train-speech", "librispeech_notext": "open-speech"}.get(source)


@click.command()
@click.argument("corpus", type=Path)
@click.argument("debian", type=Path)
@click.argument("folder", type=Path)
def main(corpus: Path, debian: Path, folder: Path) -> None:
    rows = list(
        csv.DictReader((corpus / "manifest.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    )
    for row in rows:
        if role := paper_1_role(row):
            link(corpus / row["path"], folder / role)
    for package, role in DEBIAN.items():
        for path in sorted((debian / package).rglob("*.ogg")):
            if (
                not path.is_symlink()
                and os.path.getsize(path) > SMALLEST_TRACK
                and path.stem != "guitar"
            ):
                excerpt(path, package, folder / role)
    # Paper 2: files drawn at random, each in a folder for its speaker, artist or recording.
    seconds: defaultdict[str, float] = defaultdict(float)
    for index in np.random.default_rng(0).permutation(len(rows)):
        row = rows[index]
        if seconds[row["class"]] < 60 * PAPER_2_MINUTES:
            seconds[row["class"]] += int(float(row["seconds"]))
            link(
                corpus / row["path"],
                folder / "three" / row["class"] / row["group"].replace("/", "-"),
            )


if __name__ == "__main__":
    main()
