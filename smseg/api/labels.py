"""Reading, writing and scoring labels from Python."""

import io
import math
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import Any, BinaryIO, cast

from smseg.api.arguments import (
    File,
    Path,
    TierNames,
    as_file,
    as_path,
    check_all_taken,
    is_file,
    is_several,
    listed,
    taken,
    tier_names,
)
from smseg.errors import Fault, OptionError, SmsegError, blame
from smseg.io.output import replacing, write_text
from smseg.io.source import PathOrFile, name_of
from smseg.jobs import evaluate as job
from smseg.labels.evaluation import ScoreOptions
from smseg.labels.filters import tier_of
from smseg.labels.formats import FORMATS, Labelling, Style, format_for
from smseg.labels.formats.base import Recording
from smseg.labels.options import LabelOptions
from smseg.labels.reading import LabelSet, read_tiers, read_together
from smseg.labels.report import as_object
from smseg.labels.segments import ALL_TIERS, DEFAULT_TIER, Row, Segment, Tiers, tidy
from smseg.labels.spool import chosen_tiers, label_files
from smseg.labels.tier_choice import one_tier

# A file; rows of start, end and label; a dict of such rows by tier; or a DataFrame.
Labels = File | Iterable[Any] | Mapping[str, Iterable[Any]]


def _row(row: Any) -> Row:
    """From a Row, a tuple, a dict, or a named tuple such as a DataFrame's `itertuples` gives."""
    if isinstance(row, Row):
        return Row(row.tier, _row(row.segment).segment)
    named = row._asdict() if hasattr(row, "_asdict") else row
    try:
        if hasattr(named, "keys") and "start" in named.keys():  # noqa: SIM118
            start, end, label = named["start"], named["end"], named["label"]
            tier, confidence = named.get("tier") or "", named.get("confidence")
        else:
            start, end, label, *rest = row
            tier, confidence = "", rest[0] if rest and isinstance(rest[0], float) else None
        times = float(start), float(end)
    except TypeError, ValueError, KeyError:
        raise SmsegError(f"the row {row!r:.80} isn't a start, an end and a label") from None
    if not (isinstance(label, str) and tidy(label) and 0 <= times[0] <= times[1] < math.inf):
        raise SmsegError(f"the row {row!r:.80} needs a label, and times in order from 0 s up")
    is_known = isinstance(confidence, Real) and 0 <= float(confidence) <= 1
    return Row(str(tier), Segment(*times, tidy(label), float(confidence) if is_known else None))


def _as_csv(table: Any) -> PathOrFile:
    """A DataFrame goes through the table reader, which knows what its columns may be called."""
    has_names = all(isinstance(name, str) for name in table.columns)
    file = io.BytesIO(table.to_csv(index=False, header=has_names).encode())
    file.name = "the table"
    return file


def _lone_recording(file: PathOrFile, options: LabelOptions | None) -> Tiers:
    if isinstance(file, io.TextIOBase):
        file = io.BytesIO(file.read().encode(errors="surrogateescape"))
    first, *others = read_tiers(file, options).values()
    if others:
        with blame(name_of(file)):
            raise Fault("holds several recordings; use read_labels_many, or select one")
    return first


def as_tiers(labels: Labels) -> Tiers:
    """Return one recording's labels, in whatever form they were given."""
    if is_file(labels):
        return _lone_recording(as_file(labels), None)
    if hasattr(labels, "to_csv"):
        return _lone_recording(_as_csv(labels), None)
    if not isinstance(labels, Iterable):
        raise SmsegError(f"{labels!r:.60} is neither a label file nor rows of labels")
    tiers: Tiers = {}
    for name, rows in labels.items() if isinstance(labels, Mapping) else [("", labels)]:
        found = [_row(row) for row in rows] if isinstance(rows, Iterable) else [_row(rows)]
        for tier, segment in found:
            tiers.setdefault(name or tier, []).append(segment)
        if not found:
            tiers[name] = []
    return {name: sorted(rows, key=lambda s: s[:3]) for name, rows in tiers.items()} or {"": []}


def tiers_for(labels: Labels, recording: str, options: LabelOptions) -> Tiers:
    """Return the labels of a recording, which a file or folder of many holds under its name."""
    if is_file(labels) and isinstance(file := as_file(labels), str):
        return LabelSet(file, options).tiers_of(recording)
    return chosen_tiers(as_tiers(labels), options.tiers)


def label_options(tier: TierNames, given: dict[str, Any]) -> LabelOptions:
    """Return the keywords for reading labels, which leave `given`."""
    if (columns := given.get("columns")) is not None:
        given["columns"] = tuple(
            columns.split(",") if isinstance(columns, str) else listed(columns)
        )
    given["tiers"] = tier_names(tier)
    return taken(LabelOptions, given)


def _as_asked(tiers: Tiers, tier: TierNames, name: str) -> list[Segment] | Tiers:
    with blame(name):
        if not is_several(tier):
            return one_tier(tiers)
        if missing := [own for own in tier_names(tier) if own not in (*tiers, ALL_TIERS)]:
            raise Fault(f"has no tier {missing[0]}")
    if set(tiers) != {""}:
        return tiers
    owners = {tier_of(segment.label) for segment in tiers[""]}
    return {owners.pop() if len(owners) == 1 else DEFAULT_TIER: tiers[""]}


def read_labels(file: File, *, tier: TierNames = None, **options: Any) -> Any:
    """Return the segments in a label file; for a list of tiers, or "all", a dict of them by tier.

    `options` are `columns`, `time_unit`, `encoding` and `recorded_at`, as in `smseg labels`.
    """
    chosen, source = label_options(tier, options), as_file(file)
    check_all_taken(options)
    return _as_asked(_lone_recording(source, chosen), tier, name_of(source))


def read_labels_many(
    inputs: Path | Iterable[Path], *, tier: TierNames = None, **options: Any
) -> Iterator[tuple[str, Any]]:
    """Yield a name and what `read_labels` would return, for each recording in files and folders.

    The name is the recording's path if the labels give one, and else the label file's.
    """
    chosen = label_options(tier, options)
    check_all_taken(options)
    paths = [file.path for file in label_files(list(map(as_path, listed(inputs))))]
    chosen = read_together(paths, chosen)
    for path in paths:
        for recording, tiers in read_tiers(path, chosen).items():
            yield recording.file or path, _as_asked(tiers, tier, path)


def write_labels(
    labels: Labels,
    file: File,
    format: str | None = None,
    *,
    tier: TierNames = None,
    confidence: bool = False,
    recording: Path | None = None,
) -> None:
    """Write one recording's labels. The format is by default that of the file's suffix.

    `tier` chooses among them, as -t does. `recording` is the audio's path, for a file column or
    an id.
    """
    target, tiers = as_file(file), as_tiers(labels)
    if (name := format or format_for(name_of(target))) not in FORMATS:
        raise OptionError(f"no format {format!r}; choose from {', '.join(FORMATS)}")
    path = as_path(recording) if recording is not None else ""
    form, asked = FORMATS[name], tier_names(tier)
    names = tuple(chosen_tiers(tiers, asked) if asked else tiers)
    tiers = chosen_tiers(tiers, asked, form.needs(asked)) if asked else tiers
    rows = sorted(
        (Row(name, segment) for name, own in tiers.items() for segment in own),
        key=lambda row: row.segment.end if len(tiers) > 1 else 0,
    )
    labelling = Labelling(path, Recording(path or name_of(target)).name, rows)
    style = Style(with_file=bool(path), with_confidence=confidence, tiers=names)
    lines = [form.heading(style), *form.merge(form.lines(labelling, style))]
    with blame(name_of(target)):
        if isinstance(target, str):
            with replacing(target) as output:
                write_text(output, lines)
        elif isinstance(target, io.TextIOBase):
            target.writelines(lines)
        else:
            write_text(cast("BinaryIO", target), lines)


def evaluate(
    reference: Labels, estimate: Labels, *, tier: TierNames = None, **options: Any
) -> Mapping[str, Any]:
    """Return what `smseg evaluate --json` prints, for label files, folders or segments.

    `options` are `cell`, `collar`, `gaps`, and those of `read_labels`.
    """
    reading, scoring = label_options(tier, options), taken(ScoreOptions, options)
    check_all_taken(options)
    one, other = (
        as_path(side) if isinstance(side, str | os.PathLike) else as_tiers(side)
        for side in (reference, estimate)
    )
    return as_object(job.evaluate(one, other, reading, scoring, warnings.warn))
