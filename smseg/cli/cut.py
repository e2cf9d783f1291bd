import os
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

import click

from smseg.audio.options import TYPES, Reading
from smseg.cli import options, report
from smseg.cli.audio_files import audio_type, rate_option, rereadable
from smseg.errors import Fault, blame, display_name
from smseg.labels.editing import Choice, check_known
from smseg.labels.escapes import to_line
from smseg.labels.segments import Segment
from smseg.output import opened, protect, replacing, write_text
from smseg.paths import name_recordings, suffix

if TYPE_CHECKING:
    from smseg.audio.origin import Origin
    from smseg.audio.sound import Sound


def _clip_name(recording: str, segment: Segment, kind: str) -> str:
    """Named by its start in milliseconds. Nothing in a label can lead out of the folder."""
    label = re.sub(r"[^\w+-]", "_", segment.label)[:24]
    shortened = os.fsdecode(os.fsencode(recording)[:150])
    return f"{shortened}-{round(segment.start * 1000):08}-{label}.{kind}"


def _clips(
    pieces: Iterable[tuple[int, "Sound"]],
    spans: list[Segment],
    paths: list[str],
    kind: str,
    origin: "Origin",
    rate: int | None,
    start: float,
) -> Iterator[str]:
    """Write each clip, and give its row of the manifest."""
    from smseg.audio.writer import writing

    for index, group in groupby(pieces, lambda piece: piece[0]):
        begins = ends = max(spans[index].start, start)
        with (
            replacing(paths[index], make_folders=True) as file,
            writing(file, kind, origin, rate) as writer,
        ):
            for _, sound in group:
                writer.write(sound)
                ends += len(sound.samples) / sound.rate
        yield f"{to_line(paths[index])}\t{begins:.3f}\t{ends:.3f}\t{spans[index].label}\n"


@click.command()
@click.argument("audio", type=options.PATH)
@click.argument("labels", type=options.PATH, required=False)
@options.choice
@options.output
@options.directory("a clip of each segment, and print a manifest,")
@options.model
@click.option(
    "--type",
    "kind",
    type=click.Choice(list(TYPES), case_sensitive=False),
    metavar="TYPE",
    help=f"By default the suffix of -o, or else the source's, or wav: {', '.join(TYPES)}.",
)
@rate_option
@click.option("--mono", is_flag=True, help="Mix down to one channel.")
@click.option(
    "--fade",
    type=options.TIME,
    default="0.005",
    show_default=True,
    help="The fade on each side of a join. Clips have none.",
)
@options.tier
@options.reading_options
def cut(
    audio: str,
    labels: str | None,
    keep: list[str],
    drop: list[str],
    exact: bool,
    output: str | None,
    directory: str | None,
    model: str,
    kind: str | None,
    rate: int | None,
    mono: bool,
    fade: float,
    tier: str | None,
    reading: Reading,
) -> None:
    """Keep or drop classes of sound.

    Without a LABELS file, the audio is classified first.
    """
    from smseg import cutting, pipeline
    from smseg.audio.origin import probe
    from smseg.audio.reader import read_file
    from smseg.audio.writer import writing
    from smseg.decoding import Decoding
    from smseg.labels.reading import LabelSet
    from smseg.model import load_model

    options.exclusive(output=output, directory=directory)
    if bool(keep) == bool(drop):
        raise click.UsageError("give either --keep or --drop")
    kind = audio_type(
        kind, output, suffix(audio)[1:] if directory and suffix(audio)[1:] in TYPES else "wav"
    )
    protect([audio, labels, model], [] if directory else [output])
    with rereadable(audio) as path:
        if labels:
            segments = LabelSet(labels, tier).of(audio)
            check_known(keep or drop, (segment.label for segment in segments))
        else:
            loaded = load_model(model)
            check_known(keep or drop, loaded.classes)
            with pipeline.recordings_in(
                path, loaded, model, reading, lambda _: None, pipeline.usable_cores()
            ) as found:
                segments = list(pipeline.segments_of(found[0], loaded, Decoding()))
        spans = cutting.chosen(segments, Choice(keep or drop, bool(keep), exact))
        spans = spans if directory else cutting.joined(spans)
        origin = probe(path, reading)
        sounds = read_file(
            path, reading, lambda message: report(message.replace(path, display_name(audio), 1))
        )

        def pieces() -> Iterator[tuple[int, "Sound"]]:
            with blame(audio):
                must_fit = segments if reading.end is None else []
                found = cutting.excerpts(
                    cutting.downmixed(sounds) if mono else sounds,
                    spans,
                    reading.start,
                    0 if directory else fade,
                    must_fit,
                )
                if not (first := next(found, None)):
                    raise Fault("has nothing to keep")
                yield first
                yield from found

        if directory:
            (name,) = name_recordings([audio])
            paths = [os.path.join(directory, _clip_name(name, span, kind)) for span in spans]
            protect([audio, labels], paths)
            with opened(None) as manifest:
                write_text(
                    manifest,
                    _clips(pieces(), spans, paths, kind, origin, rate, reading.start),
                    live=True,
                )
        else:
            with opened(output, binary=True) as file, writing(file, kind, origin, rate) as writer:
                for _, sound in pieces():
                    writer.write(sound)
