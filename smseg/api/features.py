"""Making and loading features from Python."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Unpack

from smseg.api.arguments import (
    File,
    Options,
    Path,
    TierNames,
    as_file,
    as_path,
    listed,
    settled,
    tier_names,
)
from smseg.api.labels import Labels, tiers_for
from smseg.api.running import as_one_array, batch_results, features_of, one_blas_thread
from smseg.audio.memory import Samples
from smseg.errors import OptionError
from smseg.features import set_names
from smseg.features.extractor import Extractor
from smseg.features.files import read_features
from smseg.features.memory import Features
from smseg.io.paths import is_audio
from smseg.io.source import PathOrFile
from smseg.jobs.batch.options import BatchOptions
from smseg.jobs.extract import Extract, for_training, labelled_jobs, with_labels
from smseg.jobs.train import feature_files
from smseg.labels.options import LabelOptions
from smseg.labels.reading import LabelSet
from smseg.labels.segments import tidy
from smseg.models.extractors import load_extractor


def _extractor(
    sets: str | Sequence[str], extractors: Sequence[Path], flux_delta: float | None
) -> Extractor:
    paths = list(map(as_path, listed(extractors)))
    return load_extractor(
        set_names(listed(sets) if not isinstance(sets, str) else sets), paths, flux_delta
    )


def _label_options(tier: TierNames) -> LabelOptions:
    return for_training(LabelOptions(tier_names(tier)))


def _one_class(label: str | None, labels: object) -> str | None:
    if label is None:
        return None
    if labels is not None or not isinstance(label, str) or not tidy(label):
        raise OptionError("label must be the name of a class, and can't be used with labels")
    return tidy(label)


def extract(
    audio: File | Samples,
    rate: int | None = None,
    *,
    sets: str | Sequence[str] = "embedding",
    labels: Labels | None = None,
    label: str | None = None,
    tier: TierNames = None,
    extractors: Sequence[Path] = (),
    flux_delta: float | None = None,
    **options: Unpack[Options],
) -> Features:
    """Return features, with `labels` from a file or as rows, or one `label` for all the audio."""
    checked, one_class = settled(options), _one_class(label, labels)
    extractor = _extractor(sets, extractors, flux_delta)
    with one_blas_thread(), features_of(as_one_array(audio), rate, extractor, checked) as found:
        given = one_class if labels is None else tiers_for(labels, found.path, _label_options(tier))
        return Features.of(with_labels(found, given, checked.reading.end))


def _recordings_in(file: PathOrFile) -> Iterator[Features]:
    return map(Features.of, read_features(file))


def extract_many(
    inputs: Path | Iterable[Path],
    *,
    sets: str | Sequence[str] = "embedding",
    labels: Path | None = None,
    label: str | None = None,
    tier: TierNames = None,
    extractors: Sequence[Path] = (),
    flux_delta: float | None = None,
    **options: Unpack[Options],
) -> Iterator[Features]:
    """Yield the features of each recording in files and folders. `labels` is a file or a folder.

    The work is shared among processes. Bad inputs are raised together, after all the rest.
    """
    checked, one_class = settled(options), _one_class(label, labels)
    task = Extract(_extractor(sets, extractors, flux_delta), checked.reading)
    batch = BatchOptions(tuple(map(as_path, listed(inputs))))
    jobs = [job._replace(labels=one_class) for job in batch.find(is_audio)] if batch.inputs else []
    if labels is not None:
        jobs = labelled_jobs(jobs, LabelSet(as_path(labels), _label_options(tier)), batch.is_plural)
    return batch_results(task, jobs, checked, _recordings_in)


def feature_inputs(
    features: Features | File | Iterable[Features | File],
) -> Iterator[Features | PathOrFile]:
    """Yield Features, open files and paths, with each folder's feature files in its place."""
    for item in [features] if isinstance(features, Features) else listed(features):
        if isinstance(item, Features):
            yield item
        elif isinstance(file := as_file(item), str):
            yield from feature_files([file])
        else:
            yield file


def load_features(files: File | Iterable[File]) -> list[Features]:
    """Return each recording in feature files, or in folders of them."""
    found: list[Features] = []
    for item in feature_inputs(files):
        found += [item] if isinstance(item, Features) else _recordings_in(item)
    return found
