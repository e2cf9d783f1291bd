"""Making a model of one tier, or adding or refining one tier of a base model."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from smseg.errors import OptionError, SmsegError
from smseg.features.memory import Features
from smseg.features.signature import Signature
from smseg.labels.segments import BUILT_IN, DEFAULT_TIER, Segment, classes_of
from smseg.models.extractors import extractor_of
from smseg.models.model import Model
from smseg.models.tier import GAP, Replay, Tier
from smseg.models.training.fitting import fit_tier
from smseg.models.training.labelling import labelled_steps, tier_labels
from smseg.models.training.options import TrainOptions
from smseg.models.training.spelling import check_spelling


def refined_tier(base: Model | None, options: TrainOptions) -> Tier | None:
    """Return the tier of `base` that training takes up, or None if it makes a new one."""
    wanted = options.tier or (base.default_tier if base else DEFAULT_TIER)
    names = [name for name in (base.tiers if base else ()) if name.casefold() == wanted.casefold()]
    return base.tier(names[0]) if base and names else None


def _starting_model(signature: Signature, base: Model | None, paths: Sequence[str]) -> Model:
    if not base:
        return Model(extractor_of(signature, paths), ())
    if model := base.taking(signature):
        return model
    raise SmsegError(f"the features are {signature}, but {base.mismatch()}")


def _names(labels: Sequence[str]) -> set[str]:
    return {name for label in labels for name in classes_of(label)}


def _in_place_of(old: Tier, new: Tier, tiers: Sequence[Tier]) -> list[Tier]:
    """The tiers that lay within the old one still do, so that their output doesn't change."""
    forgotten = Replay(old.replay.rows[:0], old.replay.labels[:0])
    kept = replace(old, name=f"{old.name} (base)", hidden=True, replay=forgotten)
    result = []
    for tier in tiers:
        if tier is old:
            has_inner = any(own.within and own.within.tier == old.name for own in tiers)
            result += [new, kept] if has_inner else [new]
        elif tier.within and tier.within.tier == old.name:
            result.append(replace(tier, within=tier.within._replace(tier=kept.name)))
        else:
            result.append(tier)
    return result


class Trainer:
    """Trains one tier on features of one `signature`."""

    def __init__(self, signature: Signature, base: Model | None, options: TrainOptions) -> None:
        self._options = options
        self._model = _starting_model(signature, base, options.extractors)
        self._old = old = refined_tier(base and self._model, options)
        self._classifier, self.settings = options.classifier_for(old)
        self.tier = old.name if old else options.tier or DEFAULT_TIER
        if options.unlabelled:
            self.gaps = options.unlabelled == "gap"
        elif old:
            self.gaps = GAP in old.classes and old.classes.index(GAP) in old.replay.labels
        else:
            self.gaps = self.tier != DEFAULT_TIER
        if self.gaps and self.tier == DEFAULT_TIER:
            raise OptionError("the class tier has no gaps; name a tier of your own in --tier")

    def segments(self, recordings: Sequence[Features]) -> list[list[Segment]]:
        """Return each recording's labels for the tier."""
        return tier_labels(recordings, self.tier, self.gaps)

    def _overruled(self, labels: Sequence[str], warn: Callable[[str], None]) -> set[str]:
        """The other tiers that have one of these labels, since a label belongs to one tier."""
        overruled = set()
        for name, own in self._model.tiers.items():
            if name != self.tier and (shared := _names(own) & _names(labels)):
                clash = f"the label {min(shared)} belongs to the tier {name}"
                if self._options.tier:
                    raise SmsegError(f"{clash}; rename it, or train that tier")
                warn(f"{clash}, which is left out of the model; --tier {name} would refine it")
                overruled.add(name)
        return overruled

    def fit(self, recordings: Sequence[Features], warn: Callable[[str], None]) -> Model:
        """Return the model with the tier fitted to these recordings."""
        model, old = self._model, self._old
        data = labelled_steps(
            recordings,
            self.segments(recordings),
            old.classes if old else (),
            old.parts if old else 1,
            self.gaps,
        )
        if len(data.classes) < 2:
            mend = "add features of another class"
            if self.gaps or not model.tiers:
                mend += ", or of unlabelled audio" if self.gaps else ", or use --base"
            raise SmsegError(f"every label is {data.classes[0] or 'a gap'}; {mend}")
        labels = [name for name in data.classes if name != GAP]
        overruled = self._overruled(labels, warn)
        if not self._options.allow_similar:
            known = [label for own in model.tiers.values() for label in own]
            check_spelling(labels, [*known, *BUILT_IN], "class")
            check_spelling([self.tier], list(model.tiers), "tier")
        step = model.extractor.step
        tier = fit_tier(self.tier, data, step, self._classifier, self.settings, old)
        if self._options.min_duration is not None:
            tier = replace(tier, min_duration=float(self._options.min_duration))
        tiers = _in_place_of(old, tier, model.all_tiers) if old else [*model.all_tiers, tier]
        joined = Model(model.extractor, tuple(tiers))
        return Model(model.extractor, tuple(joined.needed_for(set(joined.tiers) - overruled)))
