"""Label transcribed English speech with its phones, by pocketsphinx's forced alignment."""

import csv
from pathlib import Path

import click
import soundfile
from pocketsphinx import Decoder

FRAME_SECONDS = 0.01


def phones(decoder: Decoder, samples: bytes, text: str) -> list[tuple[float, float, str]]:
    """The first pass places the words, and the second their phones."""
    decoder.set_align_text(text)
    for is_first in (True, False):
        decoder.start_utt()
        decoder.process_raw(samples, full_utt=True)
        decoder.end_utt()
        if is_first:
            decoder.set_alignment()
    return [
        (phone.start * FRAME_SECONDS, (phone.start + phone.duration) * FRAME_SECONDS, phone.name)
        for word in decoder.get_alignment()
        for phone in word
    ]


@click.command()
@click.argument("corpus", type=Path)
@click.argument("folder", type=Path)
def main(corpus: Path, folder: Path) -> None:
    """Fill FOLDER with a link to each utterance and its labels."""
    decoder = Decoder(lm=None, bestpath=False, loglevel="FATAL")
    folder.mkdir(parents=True, exist_ok=True)
    lines = (corpus / "transcripts.tsv").read_text("utf-8").splitlines()
    for row in csv.DictReader(lines, delimiter="\t"):
        audio, text = corpus / row["file"], row["text"].lower()
        link = folder / audio.name
        if link.exists() or not all(map(decoder.lookup_word, text.split())):
            continue
        try:
            found = phones(decoder, soundfile.read(audio, dtype="int16")[0].tobytes(), text)
        except RuntimeError:
            print("could not align", audio.name)
            continue
        # Noise fillers, such as +SPN+, are no phones.
        rows = [
            f"{start:.3f}\t{end:.3f}\t{name}\n" for start, end, name in found if "+" not in name
        ]
        link.with_suffix(".tsv").write_text("".join(rows))
        link.symlink_to(audio.resolve())


if __name__ == "__main__":
    main()
