"""Which of a model's tiers a cut needs, if any."""

from typing import TYPE_CHECKING

from smseg.errors import Fault, blame
from smseg.jobs.cut.options import CutOptions
from smseg.jobs.cut.pauses import show_pauses
from smseg.labels.filters import PAUSE_TIER, tiers_needed
from smseg.labels.segments import DEFAULT_TIER, Tiers

if TYPE_CHECKING:
    from smseg.jobs.classify import Labeller
    from smseg.models.model import Model

# A model, or its name or path, so that it is loaded only if it is needed.
type ModelSource = Model | str


def labeller_for(options: CutOptions, labels: Tiers | None, model: ModelSource) -> Labeller | None:
    """Return a labeller of the tiers that the options need and `labels` lack, or None."""
    needs_pauses = options.shorten_pauses and not show_pauses(labels or {})
    if not (needs_pauses or (labels is None and options.needs_labels)):
        return None
    from smseg.jobs.classify import Labeller
    from smseg.models.model import load_model

    loaded = load_model(model) if isinstance(model, str) else model
    with blame("the model"):
        needed = list(options.tiers) if labels is None else []
        if labels is None and (options.filters.labels or not needed):
            needed += tiers_needed(options.filters, loaded.tiers)
        if needs_pauses:
            if not {DEFAULT_TIER, PAUSE_TIER}.issubset(loaded.tiers):
                raise Fault(
                    f"lacks {DEFAULT_TIER} or {PAUSE_TIER}, the tiers that show pauses; "
                    "leave out -m, and give what that model classifies as LABELS"
                )
            needed += [DEFAULT_TIER, PAUSE_TIER]
    return Labeller(loaded, tuple(dict.fromkeys(needed)))
