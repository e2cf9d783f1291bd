"""Cutting audio and video from Python. The encoders load only when they are used."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from smseg.api.arguments import (
    File,
    Path,
    as_file,
    as_model,
    as_path,
    check_all_taken,
    is_file,
    listed,
    read_options,
    taken,
)
from smseg.api.labels import Labels, label_options, tiers_for
from smseg.api.running import one_blas_thread, warn_of_damage
from smseg.errors import SmsegError
from smseg.io.output import protect
from smseg.io.source import name_of
from smseg.jobs.batch.options import BatchOptions
from smseg.jobs.cut.options import CutOptions
from smseg.labels.filters import Filters
from smseg.labels.options import LabelOptions
from smseg.labels.reading import LabelSet
from smseg.labels.segments import Tiers
from smseg.models.model import DEFAULT, Model

if TYPE_CHECKING:
    from smseg.jobs.cut.manifests import Clip

BATCH_KEYWORDS = ("jobs", "update", "force", "cluster")


def _cut_options(given: dict[str, Any]) -> tuple[CutOptions, LabelOptions]:
    reading_labels = label_options(given.pop("tier", None), given)
    given["tiers"] = reading_labels.tiers
    given["reading"] = read_options(given)  # first, as it takes the time range
    given["filters"] = taken(Filters, given)
    given["kind"] = given.pop("type", None)
    options = taken(CutOptions, given)
    check_all_taken(given)
    return options, reading_labels.for_labels(options.filters.labels)


def cut(
    audio: File,
    output: File,
    *,
    labels: Labels | None = None,
    model: Model | File = DEFAULT,
    jobs: int | None = None,
    **options: Any,
) -> None:
    """Write what `smseg cut -o` would. `options` are named as its own are, such as `drop`."""
    from smseg.jobs.cut.joined import cut_joined

    (chosen, reading), cores = _cut_options(options), BatchOptions(jobs=jobs).cores
    source, target = as_file(audio), as_file(output)
    protect([name_of(as_file(own)) for own in (labels, model) if is_file(own)], [name_of(target)])
    tiers = None if labels is None else tiers_for(labels, name_of(source), reading)
    with one_blas_thread():
        cut_joined(
            source,
            cast("str | BinaryIO", target),
            chosen,
            tiers,
            as_model(model),
            warn_of_damage,
            cores,
        )


def cut_clips(
    inputs: Path | Iterable[Path],
    directory: Path,
    *,
    labels: Labels | None = None,
    model: Model | File = DEFAULT,
    **options: Any,
) -> "list[Clip]":  # noqa: UP037, as inspect.signature would look Clip up
    """Write what `smseg cut -d` would, and return the clips. Failures are raised at the end."""
    from smseg.jobs.cut import clips as job

    paths = tuple(map(as_path, listed(inputs)))
    named = {name: options.pop(name) for name in BATCH_KEYWORDS if name in options}
    batch = BatchOptions(paths, directory=as_path(directory), **named)
    chosen, reading = _cut_options(options)
    given: LabelSet | Tiers | None = None
    if isinstance(labels, str | os.PathLike):
        given = LabelSet(as_path(labels), reading)
    elif labels is not None:
        given = tiers_for(labels, "", reading)
    messages: list[str] = []
    if not paths:
        return []
    with one_blas_thread():
        clips, failures = job.cut_clips(batch, chosen, given, as_model(model), messages.append)
    if failures:
        raise SmsegError("\n".join(messages))
    for message in messages:
        warn_of_damage(message)
    return clips
