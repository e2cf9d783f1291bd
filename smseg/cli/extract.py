"""smseg extract."""

import click

from smseg.audio.options import ReadOptions
from smseg.cli import batching, options, report
from smseg.cli.label_options import label_options
from smseg.features import FEATURE_SETS, set_names
from smseg.io.paths import is_audio
from smseg.jobs.batch.options import BatchOptions
from smseg.labels.options import LabelOptions


@click.command()
@click.argument("inputs", nargs=-1, type=options.PATH, metavar="[AUDIO]...")
@click.option(
    "-s",
    "--set",
    "sets",
    metavar="SET[,SET]...",
    default="embedding",
    help=f"The feature sets: {', '.join(FEATURE_SETS)}. The first is the default.",
)
@options.extractors
@click.option(
    "--flux-delta",
    type=float,
    metavar="SHARE",
    help="What flux adds to magnitudes, as a share of the RMS; "
    f"{FEATURE_SETS['flux'].parameters['delta']:f} by default.",
)
@click.option(
    "-l",
    "--labels",
    type=options.PATH,
    metavar="LABELS",
    help="A label file, or a folder in which each recording finds its labels by name.",
)
@click.option(
    "-c",
    "--class",
    "class_",
    metavar="CLASS",
    callback=options.checked(options.label),
    help="Label all of the audio as this class.",
)
@label_options
@batching.options("a file for each input, mirroring any folder's layout,")
@options.reading_options
def extract(
    batch: BatchOptions,
    reading: ReadOptions,
    sets: str,
    extractors: tuple[str, ...],
    flux_delta: float | None,
    labels: str | None,
    class_: str | None,
    label_options: LabelOptions,
) -> None:
    """Turn audio into a feature file.

    AUDIO may be a folder. The default is standard input. Give -l or -c for features to train on.
    """
    from smseg.jobs.batch.run import run_batch
    from smseg.jobs.extract import Extract, for_training, labelled_jobs
    from smseg.labels.reading import LabelSet
    from smseg.models.extractors import load_extractor

    options.exclusive(labels=labels, class_=class_)
    if label_options != LabelOptions() and not labels:
        raise click.UsageError("-t and the options for reading labels need -l; train takes --tier")
    task = Extract(load_extractor(set_names(sets), extractors, flux_delta), reading)
    jobs, also_read = [job._replace(labels=class_) for job in batch.find(is_audio)], [*extractors]
    if labels:
        known = LabelSet(labels, for_training(label_options))
        jobs, also_read = labelled_jobs(jobs, known, batch.is_plural), also_read + known.files()
    batching.finish(run_batch(task, jobs, batch, report, also_read))
