"""A model: an extractor and its tiers, in one self-contained file."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import IO

import numpy as np

from smseg.arrays import Arrays
from smseg.errors import OptionError, blame
from smseg.features import FEATURE_SETS
from smseg.features.extractor import Extractor
from smseg.features.signature import Signature, digest, signature_of
from smseg.io import archive
from smseg.io.archive import Archive, damage_reported, nested
from smseg.io.output import replacing
from smseg.io.source import PathOrFile, Source, name_of
from smseg.labels.segments import ALL_TIERS, DEFAULT_TIER
from smseg.models.tier import Tier
from smseg.models.tier_files import from_version_1, tier_arrays, tier_from

DATA = os.path.join(os.path.dirname(os.path.dirname(__file__)), "data")
# The name by which -m, --base and --extractor take the shipped model.
DEFAULT = "default"
# Every released model, the newest first. Feature files are of no use without their network.
RELEASED = ("default.npz", "default-2.npz", "default-1.npz")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An extractor, and the tiers that read its rows: each after any that it lies within."""

    extractor: Extractor
    all_tiers: tuple[Tier, ...]
    name: str = "given"  # what messages call it

    def __repr__(self) -> str:
        tiers = "; ".join(f"{name}: {', '.join(labels)}" for name, labels in self.tiers.items())
        return f"<Model on {self.extractor.signature}; {tiers}>"

    @property
    def tiers(self) -> dict[str, tuple[str, ...]]:
        """The labels of each tier."""
        return {tier.name: tier.labels for tier in self.all_tiers if not tier.hidden}

    @property
    def default_tier(self) -> str:
        """The name of the tier that is used when none is named."""
        return DEFAULT_TIER if DEFAULT_TIER in self.tiers else next(iter(self.tiers))

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels of the default tier."""
        return self.tiers[self.default_tier]

    def tier(self, name: str) -> Tier:
        """Return the tier of that name."""
        return next(tier for tier in self.all_tiers if tier.name == name)

    def chosen(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return the tiers that -t NAMES ask for, in the model's order."""
        spellings = {name.casefold(): name for name in (*self.tiers, ALL_TIERS)}
        asked = {
            name if name in self.tiers else spellings.get(name.casefold(), name) for name in names
        }
        if unknown := asked - {*self.tiers, ALL_TIERS}:
            raise OptionError(
                f"the model {self.name} has no tier {min(unknown)}, only {', '.join(self.tiers)}"
                + ("; repeat --tier for each" if "," in min(unknown) else "")
            )
        found = tuple(name for name in self.tiers if name in asked or ALL_TIERS in asked)
        return found or (self.default_tier,)

    def needed_for(self, names: Iterable[str]) -> list[Tier]:
        """Return these tiers and those that they lie within, in the model's order."""
        needed = set(names)
        for tier in reversed(self.all_tiers):
            if tier.name in needed and tier.within:
                needed.add(tier.within.tier)
        return [tier for tier in self.all_tiers if tier.name in needed]

    def arrays(self) -> Arrays:
        """Return the arrays of its file."""
        arrays = self.extractor.signature.arrays() | {"tiers": len(self.all_tiers)}
        for number, tier in enumerate(self.all_tiers):
            arrays |= nested(f"tier{number}", tier_arrays(tier))
        for kind, part in self.extractor.trained.items():
            arrays |= nested(f"extractor.{kind}", part)
        return {name: np.asarray(value) for name, value in arrays.items()}

    def fingerprint(self) -> str:
        """Return a digest of all that its file holds."""
        return digest(self.arrays())

    def write(self, file: IO[bytes]) -> None:
        """Write the model to an open file."""
        archive.write(file, "model", self.arrays())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file."""
        with replacing(os.fspath(path)) as file:
            self.write(file)

    def taking(self, signature: Signature) -> Model | None:
        """Return the model that takes these features, if any does.

        That is this one or, in place of the shipped one, the release whose network made them.
        """
        if signature == self.extractor.signature:
            return self
        releases = map(released_model, RELEASED if self.name == DEFAULT else ())
        return next((model for model in releases if model.extractor.signature == signature), None)

    def mismatch(self) -> str:
        """Return what to tell a user whose features the model doesn't take."""
        signature = self.extractor.signature
        command = f"smseg extract -s {','.join(signature.sets)}"
        if self.name != DEFAULT and (signature.digests or signature.parameters):
            command += f" --extractor {self.name}"
        return f"the model {self.name} takes {signature}; run {command}"


def extractor_kinds(sets: Iterable[str]) -> list[str]:
    """Return the kinds of trained extractor that the sets need."""
    return list(dict.fromkeys(kind for name in sets if (kind := FEATURE_SETS[name].extractor)))


def model_in(stored: Archive, name: str) -> Model:
    """Return the model in an open file."""
    stored.expect("model")
    signature = signature_of(stored)
    with damage_reported():
        if stored.version == 1:
            groups = [from_version_1({entry: stored[entry] for entry in stored.names})]
        else:
            groups = [stored.group(f"tier{number}") for number in range(int(stored["tiers"]))]
        trained = {k: stored.group(f"extractor.{k}") for k in extractor_kinds(signature.sets)}
        extractor = Extractor(signature.sets, trained, signature.parameters)
        if extractor.signature != signature:
            raise ValueError("its extractor is missing or changed")
        tiers: dict[str, Tier] = {}
        for tier in map(tier_from, groups):
            if tier.within:
                tiers[tier.within.tier].columns(tier.within.labels)
            tiers[tier.name] = tier
        if all(tier.hidden for tier in tiers.values()):
            raise ValueError("it has no tier")
    return Model(extractor, tuple(tiers.values()), name)


def located(path: str) -> str:
    """Return the file that a model's name stands for."""
    return os.path.join(DATA, RELEASED[0]) if path == DEFAULT else path


def _read_model(file: PathOrFile, name: str) -> Model:
    with blame(name), Source(file) as source, archive.read(source) as stored:
        return model_in(stored, name)


@cache
def released_model(file_name: str) -> Model:
    """Return one of RELEASED."""
    return _read_model(os.path.join(DATA, file_name), DEFAULT)


def load_model(path: PathOrFile = DEFAULT) -> Model:
    """Return the model in a file, or by default the shipped one."""
    name = name_of(path)
    return released_model(RELEASED[0]) if name == DEFAULT else _read_model(path, name)
