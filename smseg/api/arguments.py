"""From what Python programs pass to the types that the jobs take."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import IO, Any, NamedTuple, TypedDict, TypeGuard

from smseg.audio.options import Raw, ReadOptions
from smseg.decoding.options import DecodeOptions
from smseg.errors import OptionError, SmsegError
from smseg.io.source import PathOrFile
from smseg.jobs.batch.options import BatchOptions
from smseg.labels.segments import ALL_TIERS, Segment, Tiers, tidy
from smseg.models.model import Model, load_model

Path = str | os.PathLike[str]
File = Path | IO[bytes]
# One tier's name, or several: a list of names, or "all".
TierNames = str | Iterable[str] | None


class Options(TypedDict, total=False):
    """Named as the options of `smseg classify` are."""

    channel: int
    track: int
    start: float
    end: float
    raw: str
    strict: bool
    jobs: int
    min_duration: float | Mapping[str | None, float]
    max_duration: float
    smoothing: float
    online: bool
    silence_threshold: float


class Settled(NamedTuple):
    """Options, checked."""

    reading: ReadOptions
    decoding: DecodeOptions
    cores: int


def taken[Kind](kind: type[Kind], given: dict[str, Any]) -> Kind:
    """Return the dataclass `kind`, made of the keywords that it knows. They leave `given`."""
    values = {entry.name: given.pop(entry.name, None) for entry in fields(kind)}  # type: ignore[arg-type]
    return kind(**{name: value for name, value in values.items() if value is not None})


def check_all_taken(given: Mapping[str, Any]) -> None:
    """Raise TypeError if any keyword is left, as Python does for one that is unknown."""
    if given:
        raise TypeError(f"unexpected keyword argument {min(given)!r}")


def read_options(given: dict[str, Any]) -> ReadOptions:
    """Return the keywords for reading audio, which leave `given`."""
    if isinstance(given.get("raw"), str):
        given["raw"] = Raw.parse(given["raw"])
    return taken(ReadOptions, given)


def settled(options: Options) -> Settled:
    """Return the keywords of `classify` and `extract`, checked."""
    given: dict[str, Any] = dict(options)
    if (shortest := given.get("min_duration")) is not None:
        by_label = shortest if isinstance(shortest, Mapping) else {None: shortest}
        given["min_duration"] = {name and tidy(str(name)): time for name, time in by_label.items()}
    cores = BatchOptions(jobs=given.pop("jobs", None)).cores
    result = Settled(read_options(given), taken(DecodeOptions, given), cores)
    check_all_taken(given)
    return result


def is_file(value: object) -> TypeGuard[File]:
    """Return whether `value` is a path or an open file."""
    return isinstance(value, str | os.PathLike) or hasattr(value, "read")


def as_path(value: object) -> str:
    """Return a path as a string."""
    if not isinstance(value, str | os.PathLike) or "\0" in os.fsdecode(value):
        raise SmsegError(f"{value!r:.60} isn't a path")
    return os.fsdecode(value)


def as_file(value: File) -> PathOrFile:
    """Return an open file as it is, and a path as a string."""
    return value if hasattr(value, "read") else as_path(value)  # type: ignore[return-value]


def listed(items: Any) -> list[Any]:
    """Return one input, or an iterable of them, as a list."""
    return [items] if is_file(items) or not isinstance(items, Iterable) else list(items)


def as_model(model: Model | File) -> Model:
    """Return a model, loading it if need be."""
    return model if isinstance(model, Model) else load_model(as_file(model))


def tier_names(tier: TierNames) -> tuple[str, ...]:
    """Return the names, as repeated -t options would give them."""
    names = () if tier is None else tuple(listed(tier))
    if not all(isinstance(name, str) for name in names):
        raise OptionError(f"tier must be a name or a list of names, not {tier!r}")
    return names


def is_several(tier: TierNames) -> bool:
    """Return whether the result is to be by tier: it is for a list of names, or for all."""
    return tier is not None and (not isinstance(tier, str) or tier.casefold() == ALL_TIERS)


def shaped(tiers: Tiers, tier: TierNames) -> list[Segment] | Tiers:
    """Return the tiers, or the only one's segments, as `tier` asked."""
    return tiers if is_several(tier) else next(iter(tiers.values()))
