"""A tier as the arrays of a model file."""

import json
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from smseg.arrays import Arrays
from smseg.errors import Fault, check_number
from smseg.io.archive import group, nested
from smseg.labels.segments import SILENCE
from smseg.models.classifiers import CLASSIFIERS, implementation
from smseg.models.tier import (
    GAP,
    ChangeDetector,
    DeadAir,
    Replay,
    TalkDetector,
    Tier,
    Within,
)

PLAIN_FIELDS = ("name", "classes", "classifier", "min_duration", "shortest_gap", "hidden")
ARRAY_FIELDS = ("mean", "scale", "transitions")
# The fields that are records of their own, stored as FIELD.NAME, or not at all if they are None.
RECORDS: dict[str, Any] = {
    "replay": Replay,
    "change": ChangeDetector,
    "talk": TalkDetector,
    "dead_air": DeadAir,
    "within": Within,
}


def tier_arrays(tier: Tier) -> Arrays:
    """Return the arrays that store a tier."""
    arrays = {name: getattr(tier, name) for name in PLAIN_FIELDS + ARRAY_FIELDS}
    arrays["settings"] = json.dumps(asdict(tier.settings), default=np.generic.item)
    for part, fitted in enumerate(tier.fitted):
        arrays |= nested(f"fitted{part}", fitted)
    for name in RECORDS:
        if record := getattr(tier, name):
            arrays |= nested(name, record._asdict())
    return {name: np.asarray(value) for name, value in arrays.items()}


def _value(array: Any) -> Any:
    """Scalars and lists of names as Python has them; other arrays as they are."""
    if not array.ndim:
        return array.item()
    return tuple(array.tolist()) if array.dtype.kind == "U" else array


def tier_from(arrays: Arrays) -> Tier:
    """Return the tier that `arrays` store. Call it within `archive.damage_reported`."""
    values = {name: _value(arrays[name]) for name in PLAIN_FIELDS + ARRAY_FIELDS}
    if values["classifier"] not in CLASSIFIERS:
        raise Fault(
            f"has the classifier {values['classifier']}, which this smseg lacks; upgrade it"
        )
    for name, record in RECORDS.items():
        if (stored := group(name, arrays)) or record is Replay:
            values[name] = record(*(_value(stored[field]) for field in record._fields))
    fitted: list[Arrays] = []
    while part := group(f"fitted{len(fitted)}", arrays):
        fitted.append(part)
    settings = implementation(values["classifier"]).Settings(**json.loads(str(arrays["settings"])))
    tier = Tier(**values, settings=settings, fitted=tuple(fitted))
    _check(tier)
    return tier


def _check(tier: Tier) -> None:
    """Refuse now what would otherwise fail in the middle of a recording."""
    count, (width,) = len(tier.classes), tier.mean.shape
    with np.errstate(all="ignore"):
        row = tier.standardise(tier.mean[None])
        scores = np.array([implementation(tier.classifier).scorer(f)(row) for f in tier.fitted])
    shapes = [
        (scores, (max(tier.parts, 1), 1, count)),
        (tier.transitions, (count, count)),
        (tier.replay.rows, (len(tier.replay.labels), width)),
        (tier.replay.labels, (len(tier.replay.rows), tier.parts)),
        *((detector.weights, (width,)) for detector in (tier.change, tier.talk) if detector),
    ]
    if any(array.shape != shape or not np.isfinite(array).all() for array, shape in shapes):
        raise ValueError(f"the arrays of its tier {tier.name} don't fit each other")
    if not np.isin(tier.replay.labels, np.arange(count)).all():
        raise ValueError(f"the replay labels of its tier {tier.name} aren't its classes")
    check_number("its minimum duration", tier.min_duration, 0)
    check_number("its shortest gap", tier.shortest_gap, 0)
    tier.columns(tier.talk.against if tier.talk else ())
    tier.columns((SILENCE, tier.dead_air.noise, *tier.dead_air.programme) if tier.dead_air else ())
    tier.columns((GAP,) if tier.within or tier.shortest_gap else ())


def from_version_1(arrays: Arrays) -> Arrays:
    """Return the arrays of the one tier that a model file of format version 1 holds."""
    classifier, fitted = str(arrays["classifier"]), group("fitted", arrays)
    settings = json.loads(str(arrays["settings"]))
    own = {field.name for field in fields(implementation(classifier).Settings)}
    count = len(arrays["classes"])
    smoothed = classifier in ("linear", "hmm")
    tier = {
        **{name: arrays[name] for name in ("classes", "classifier", "mean", "scale")},
        "name": "class",
        "settings": json.dumps({name: settings[name] for name in own if settings[name]}),
        "min_duration": settings["min_duration"],
        "shortest_gap": 0.0,
        "hidden": False,
        "transitions": fitted.pop("transitions") if smoothed else np.zeros((count, count)),
        "replay.rows": arrays["memory"],
        "replay.labels": arrays["memory_labels"][:, None],
    }
    for name in ChangeDetector._fields:
        if f"change_{name}" in fitted:
            tier[f"change.{name}"] = fitted.pop(f"change_{name}")
    return {name: np.asarray(value) for name, value in (tier | nested("fitted0", fitted)).items()}
