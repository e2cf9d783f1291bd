"""Drawing a recording with the model's tiers, and with label files."""

import os
from collections.abc import Sequence
from dataclasses import replace

from smseg.audio.options import ReadOptions
from smseg.audio.reader import read_file
from smseg.audio.sound import WarnCallback
from smseg.errors import blame, display_name
from smseg.labels.options import LabelOptions
from smseg.labels.reading import LabelSet
from smseg.labels.segments import ALL_TIERS, DEFAULT_TIER, Tiers, check_fit
from smseg.labels.spans import ended
from smseg.labels.tier_choice import one_tier
from smseg.models.model import Model
from smseg.plots import picture
from smseg.plots.overview import survey
from smseg.plots.timeline import Band, draw_timeline


def _file_tiers(path: str, audio: str, options: LabelOptions) -> Tiers:
    """The tiers asked for, as far as the file has them. One without tiers is always drawn."""
    tiers = LabelSet(path, replace(options, tiers=())).tiers_of(audio)
    if len(tiers) == 1 or ALL_TIERS in options.tiers:
        return tiers
    asked = {name: tiers[name] for name in options.tiers or [DEFAULT_TIER] if name in tiers}
    with blame(path):
        return asked or {"": one_tier(tiers)}


def plot_recording(
    audio: str,
    reading: ReadOptions,
    model: Model,
    label_files: Sequence[str],
    options: LabelOptions,
    output: str | None,
    warn: WarnCallback,
) -> None:
    """Write a timeline. `options.tiers` may name the model's tiers and the label files'."""
    files = {path: _file_tiers(path, audio, options) for path in label_files}
    only_in_files = {name for tiers in files.values() for name in tiers} - set(model.tiers)
    names = model.chosen(name for name in options.tiers if name not in only_in_files)
    with picture(output) as figure:
        overview = survey(read_file(audio, reading, warn), model, names, reading.start)
        bands: list[Band] = list(overview.tiers.items())
        short_names = [os.path.basename(os.path.abspath(path)) for path in files]
        for (path, tiers), short in zip(files.items(), short_names, strict=True):
            name = short if short_names.count(short) == 1 else path
            for tier, segments in ended(tiers, overview.end).items():
                with blame(path):
                    check_fit(segments, overview.end, reading.end)
                bands.append((f"{name}: {tier}" if len(tiers) > 1 else name, segments))
        draw_timeline(figure, os.path.basename(display_name(audio)), overview, bands)
