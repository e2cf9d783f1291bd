"""Labelling audio from Python."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal, Unpack, overload

import numpy as np

from smseg.api.arguments import (
    File,
    Options,
    Path,
    Settled,
    TierNames,
    as_model,
    as_path,
    is_file,
    is_several,
    listed,
    settled,
    shaped,
    tier_names,
)
from smseg.api.running import (
    as_one_array,
    batch_results,
    each_on_one_blas_thread,
    features_of,
    one_blas_thread,
    one_file,
    warn_of_damage,
)
from smseg.audio.memory import Samples
from smseg.decoding.probabilities import Probabilities
from smseg.errors import Fault, blame
from smseg.features.files import Recording
from smseg.features.memory import Features
from smseg.io.paths import is_audio, is_features
from smseg.jobs.batch.options import BatchOptions
from smseg.jobs.classify import CollectTiers, Labeller
from smseg.jobs.recordings import check_unused, recordings_in
from smseg.labels.segments import Row, Segment, Tiers
from smseg.models.model import DEFAULT, Model

Audio = File | Features | Samples | Iterable[Samples]


def _prepared(
    model: Model | File, tier: TierNames, options: Options, changes: bool = False
) -> tuple[Labeller, Settled]:
    checked = settled(options)
    decoding = replace(checked.decoding, changes=changes)
    return Labeller(as_model(model), tier_names(tier), decoding), checked


@contextmanager
def _recording(
    audio: object, rate: int | None, labeller: Labeller, options: Settled
) -> Iterator[Recording]:
    extractor, (reading, _, cores) = labeller.model.extractor, options
    if isinstance(audio, Features):
        with blame(audio.path):
            check_unused(reading)
            yield audio.recording()
    elif is_file(audio):
        with recordings_in(one_file(audio), extractor, reading, warn_of_damage, cores) as found:
            if len(found) > 1:
                raise Fault("holds several recordings; use classify_many or load_features")
            yield found[0]
    else:
        with features_of(audio, rate, extractor, options) as recording:
            yield recording


@overload
def classify(  # type: ignore[overload-overlap]
    audio: Audio,
    rate: int | None = None,
    *,
    model: Model | File = DEFAULT,
    tier: Literal["all"] | list[str] | tuple[str, ...],
    **options: Unpack[Options],
) -> Tiers: ...
@overload
def classify(
    audio: Audio,
    rate: int | None = None,
    *,
    model: Model | File = DEFAULT,
    tier: str | None = None,
    **options: Unpack[Options],
) -> list[Segment]: ...
def classify(
    audio: Audio,
    rate: int | None = None,
    *,
    model: Model | File = DEFAULT,
    tier: TierNames = None,
    **options: Unpack[Options],
) -> list[Segment] | Tiers:
    """Return the segments of a file, of features, or of (samples,) or (samples, channels).

    For a list of tiers, or for "all", return a dict of them by tier.
    """
    labeller, checked = _prepared(model, tier, options)
    with one_blas_thread(), _recording(as_one_array(audio), rate, labeller, checked) as recording:
        return shaped(labeller.tiers_of(recording), tier)


def classify_stream(
    audio: Audio,
    rate: int | None = None,
    *,
    model: Model | File = DEFAULT,
    tier: TierNames = None,
    changes: bool = False,
    **options: Unpack[Options],
) -> Iterator[Any]:
    """Yield each Segment as soon as it is final, from a file, a FIFO or arrays that never end.

    For a list of tiers, or for "all", yield each as a Row with its tier. With `changes`, yield a
    segment of no length wherever a label begins, and one with an empty label where a gap does.
    """
    # One core, so that the caller's iterator is only ever run in the caller's thread.
    labeller, checked = _prepared(model, tier, {"jobs": 1, **options}, changes)

    def rows() -> Iterator[Row | Segment]:
        with _recording(audio, rate, labeller, checked) as recording:
            for row in labeller.rows(recording):
                yield row if is_several(tier) else row.segment

    return each_on_one_blas_thread(rows())


def classify_many(
    inputs: Path | Iterable[Path],
    *,
    model: Model | File = DEFAULT,
    tier: TierNames = None,
    **options: Unpack[Options],
) -> Iterator[tuple[str, Any]]:
    """Yield the path and what `classify` would return, for each recording in files and folders.

    The work is shared among processes. Bad inputs are raised together, after all the rest.
    """
    labeller, checked = _prepared(model, tier, options)
    paths = tuple(map(as_path, listed(inputs)))
    jobs = BatchOptions(paths).find(is_audio, is_features) if paths else []

    def read(path: str) -> Iterator[tuple[str, Any]]:
        with open(path, "rb") as file:  # written by our own worker, in a private folder
            return ((name, shaped(tiers, tier)) for name, tiers in pickle.load(file))

    return batch_results(CollectTiers(labeller, checked.reading), jobs, checked, read)


def probabilities(
    audio: Audio,
    rate: int | None = None,
    *,
    model: Model | File = DEFAULT,
    tier: TierNames = None,
    **options: Unpack[Options],
) -> Probabilities:
    """Return every label's probability at every step, as `smseg classify -f frames` prints it."""
    labeller, checked = _prepared(model, tier, options)
    with one_blas_thread(), _recording(as_one_array(audio), rate, labeller, checked) as recording:
        values, classes, starts, ends = zip(*labeller.probabilities(recording), strict=True)
    return Probabilities(np.vstack(values), classes[0], np.hstack(starts), np.hstack(ends))
