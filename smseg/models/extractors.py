"""Finding the trained parts of an extractor: in users' files, or among those that are shipped."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from smseg.arrays import Arrays
from smseg.errors import OptionError, SmsegError, blame, check_number
from smseg.features import FEATURE_SETS
from smseg.features.extractor import Extractor
from smseg.features.signature import Parameters, Signature, digest, signature_of
from smseg.io import archive
from smseg.io.source import Source
from smseg.models.model import DATA, RELEASED, extractor_kinds, located, model_in

# By kind, the newest first.
SHIPPED = {"network": RELEASED, "references": ("references.npz",), "phones": ("phones.npz",)}


class Offer(NamedTuple):
    """What a file can give an extractor."""

    trained: dict[str, Arrays]
    parameters: Parameters


def _offer(path: str) -> Offer:
    """From LSP references, a phone model, or the extractor of any model or feature file."""
    with blame(path), Source(located(path)) as source, archive.read(source) as stored:
        if stored.kind == "features":
            extractor = extractor_of(signature_of(stored))
            return Offer(extractor.trained, extractor.parameters)
        if stored.kind == "references":
            with archive.damage_reported():
                return Offer({"references": {"covariances": stored["covariances"]}}, {})
        model = model_in(stored, path)
    tier = model.tier(model.default_tier)
    if model.extractor.sets == ("mfcc24",) and tier.classifier in ("gmm", "hmm"):
        return Offer({"phones": tier.fitted[0] | {"mean": tier.mean, "scale": tier.scale}}, {})
    return Offer(model.extractor.trained, model.extractor.parameters)


def _given(sets: Sequence[str], paths: Sequence[str]) -> Offer:
    given = Offer({}, {})
    for path in paths:
        trained, parameters = _offer(path)
        if not set(trained) & set(extractor_kinds(sets)) and not set(parameters) & set(sets):
            raise SmsegError(f"{path}: holds no extractor that {','.join(sets)} can use")
        given = Offer(given.trained | trained, given.parameters | parameters)
    return given


def _shipped(kind: str) -> Iterator[Arrays]:
    return (_offer(os.path.join(DATA, name)).trained[kind] for name in SHIPPED[kind])


def load_extractor(
    sets: Sequence[str], paths: Sequence[str] = (), flux_delta: float | None = None
) -> Extractor:
    """Return an extractor with the parts and parameters that `paths` hold, or the defaults."""
    given = _given(sets, paths)
    if flux_delta is not None:
        check_number("flux-delta", flux_delta, 0, 1000)
        if "flux" not in sets:
            raise OptionError("--flux-delta needs the set flux")
        given.parameters["flux"] = {"delta": float(flux_delta)}
    trained = {k: given.trained.get(k) or next(_shipped(k)) for k in extractor_kinds(sets)}
    parameters = {
        name: given.parameters.get(name, dict(FEATURE_SETS[name].parameters))
        for name in sets
        if FEATURE_SETS[name].parameters
    }
    return Extractor(sets, trained, parameters)


def extractor_of(signature: Signature, paths: Sequence[str] = ()) -> Extractor:
    """Return the extractor that made some features, with parts from `paths` or from any release."""
    given, trained = _given(signature.sets, paths).trained, {}
    for kind in extractor_kinds(signature.sets):
        parts = [given[kind]] if kind in given else _shipped(kind)
        found = next((part for part in parts if digest(part) == signature.digests.get(kind)), None)
        if found is None:
            raise SmsegError(
                f"the features are {signature}; name the {kind} they were made with in --extractor"
            )
        trained[kind] = found
    return Extractor(signature.sets, trained, signature.parameters)
