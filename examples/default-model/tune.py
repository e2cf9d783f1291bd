"""Print the held-out errors around each of ship.py's decoding constants, to choose them by."""

from pathlib import Path

import click
from ship import Decoding, Shipper, sample
from torch_network import load_average
from validation import summary, validation_sets

import smseg
from smseg.features.network.frontend import RATE

# For each constant: the values to try, and the tiers whose errors it may change.
TRIALS = {
    "class_switch": ((8, 12, 16, 24), ("class", "activity")),
    "change_gain": ((5, 7, 10, 14), ("class", "activity")),
    "speech_offset": ((-2, -1.5, -1, -0.5, 0), ("class", "activity")),
    "bed_offset": ((-0.5, 0, 0.5, 1), ("class",)),
    "talk_threshold": ((0, 1, 1.5, 2.5), ("class", "activity")),
    "talk_gain": ((0, 5, 10, 20), ("class", "activity")),
    "activity_switch": ((1, 3, 6, 10), ("activity",)),
    "activity_offset": ((-1, -0.5, 0, 0.5), ("activity",)),
    "voice_switch": ((4, 8, 16, 32), ("voice",)),
    "male_offset": ((-0.5, 0, 0.5, 1), ("voice",)),
    "singing_switch": ((2, 4, 8, 16), ("singing",)),
    "singing_offset": ((-0.5, 0, 0.5, 1), ("singing",)),
}
REPLAY_SCENES = 60


@click.command()
@click.argument("bank", type=Path)
@click.argument("checkpoint", type=Path)
@click.argument("constants", nargs=-1, type=click.Choice(list(TRIALS)))
def main(bank: Path, checkpoint: Path, constants: tuple[str, ...]) -> None:
    """Try other values of the CONSTANTS, by default of all."""
    network, sets = load_average(checkpoint), validation_sets(bank)
    shipper = Shipper(network, sample(network, bank, REPLAY_SCENES))
    saved = checkpoint.with_suffix(".tuned.npz")
    shipper.model(Decoding()).save(saved)
    features = {
        name: [smseg.extract(case.samples, RATE, extractors=[saved], jobs=1) for case in cases]
        for name, (_, cases) in sets.items()
    }
    for constant in constants or TRIALS:
        values, tiers = TRIALS[constant]
        for value in values:
            model, figures = shipper.model(Decoding()._replace(**{constant: value})), []
            for name, (tier, cases) in sets.items():
                if tier in tiers:
                    found = [smseg.classify(own, model=model, tier=tier) for own in features[name]]
                    figures.append(f"{name} {shown(summary(cases, found))}")
            print(f"{constant} {value}", *figures, sep="; ", flush=True)


def shown(figures: dict[str, float | None]) -> str:
    """Return the error in percent, with any music F, which shows false beds, and change F."""
    values = (figures.get(name) for name in ("error", "music_f", "change_f"))
    return "/".join(f"{100 * value:.2f}" for value in values if value is not None)


if __name__ == "__main__":
    main()
