"""Giving each step of the training features its class."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from smseg.arrays import Floats, Integers
from smseg.errors import Fault, SmsegError, blame, display_name
from smseg.features.files import Recording
from smseg.features.memory import Features
from smseg.features.signature import Signature
from smseg.labels.segments import Segment, flatten, is_gap
from smseg.models.tier import GAP

MOST_CLASSES = 1000
SKIPPED = -1


class Labelled(NamedTuple):
    """The labelled steps of some recordings, end to end."""

    rows: Floats  # (steps, width)
    labels: Integers  # indices into classes, (steps, parts)
    classes: tuple[str, ...]
    runs: Integers  # the lengths of the unbroken stretches


def _how_to_match(signature: Signature, name: str) -> str:
    extractor = f" --extractor {name}" if signature.digests or signature.parameters else ""
    return f"extract both anew, or this one with -s {','.join(signature.sets)}{extractor}"


def gather(recordings: Iterable[tuple[str, Recording]]) -> list[Features]:
    """Return recordings, each given with its file's name, in memory. They must be of one kind."""
    gathered: list[Features] = []
    first_name = ""
    for name, recording in recordings:
        first_name = first_name or display_name(name)
        with blame(name):
            if gathered and recording.signature != gathered[0].signature:
                raise Fault(
                    f"holds {recording.signature}, but {first_name} holds {gathered[0].signature}; "
                    + _how_to_match(gathered[0].signature, first_name)
                )
            gathered.append(Features.of(recording))
    if not gathered:
        raise SmsegError("there are no features to train on")
    return gathered


def tier_labels(recordings: Sequence[Features], tier: str, gaps: bool) -> list[list[Segment]]:
    """Return each recording's segments for `tier`: those of that name, or else its only ones.

    With `gaps`, a recording may have none.
    """
    names = {name for features in recordings for name in features.tiers}
    found = []
    for features in recordings:
        tiers = features.tiers
        if tier in names or len(tiers) != 1:
            segments = tiers.get(tier, tiers.get("", []))
        else:
            (segments,) = tiers.values()
        with blame(features.path):
            if tier not in names and len(tiers) > 1:
                raise Fault(f"has the tiers {', '.join(tiers)}, and not {tier}; name one in --tier")
            if not segments and not gaps:
                raise Fault("has no labels; extract with -l or -c")
        found.append([s for s in flatten(segments) if not (gaps and is_gap(s.label))])
    if not names:
        raise SmsegError("no recording has a label; extract with -l or -c, or label more of them")
    return found


def _step_labels(
    features: Features, segments: Sequence[Segment], indices: dict[str, int], parts: int
) -> Integers:
    """A step takes the label at its centre; but the one step of a short recording takes any."""
    labels = np.full(len(features.rows) * parts, indices.get(GAP, SKIPPED))
    for start, end, label, _ in segments:
        first, stop = (
            max(round((time - features.start) / features.step * parts), 0) for time in (start, end)
        )
        labels[first : stop if len(labels) > 1 else 1] = indices[label]
    return labels.reshape(-1, parts)


def labelled_steps(
    recordings: Sequence[Features],
    segments: Sequence[Sequence[Segment]],
    old_classes: tuple[str, ...],
    parts: int,
    gaps: bool,
) -> Labelled:
    """Return the steps that have a class: one of `old_classes`, or a new one that follows them."""
    names = {segment.label for own in segments for segment in own} | ({GAP} if gaps else set())
    classes = [*old_classes, *sorted(names - set(old_classes))]
    if len(classes) > MOST_CLASSES:
        raise SmsegError(f"{len(classes)} classes is over the limit of {MOST_CLASSES}")
    indices = {name: index for index, name in enumerate(classes) if name in names}
    steps = [
        _step_labels(features, own, indices, parts)
        for features, own in zip(recordings, segments, strict=True)
    ]
    # A new class is too short to learn unless every part of some step has it.
    whole = np.concatenate([own[(own == own[:, :1]).all(1), 0] for own in steps])
    kept = np.union1d(np.arange(len(old_classes)), whole[whole != SKIPPED])
    usable = [np.isin(own, kept).all(1) for own in steps]
    edges = [np.flatnonzero(np.diff(mask, prepend=False, append=False)) for mask in usable]
    runs = np.concatenate([own[1::2] - own[::2] for own in edges])
    if not len(runs):
        raise SmsegError("no step is labelled; use longer labels, or features with a shorter step")
    rows = np.concatenate([f.rows[mask] for f, mask in zip(recordings, usable, strict=True)])
    labels = np.searchsorted(kept, np.concatenate(steps)[np.concatenate(usable)])
    return Labelled(rows, labels, tuple(classes[index] for index in kept), runs)
