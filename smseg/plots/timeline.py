"""A recording's spectrogram, class probabilities and bands of labels, on one time axis."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from smseg.arrays import Floats
from smseg.io.times import clock_time
from smseg.labels.segments import Segment, flatten
from smseg.plots import printable
from smseg.plots.overview import BANDS, HIGH, LOW, Overview

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's palette for colour-blind readers, and then Tol's.
COLOURS = {
    "speech": "#0072B2",
    "music": "#E69F00",
    "speech+music": "#CC79A7",
    "effect": "#009E73",
    "silence": "#D9D9D9",
    "utterance": "#56B4E9",
    "female": "#882255",
    "male": "#332288",
    "singing": "#D55E00",
}
SPARE_COLOURS = ("#F0E442", "#000000", "#999933", "#44AA99")
# Seconds between the ticks of the time axis.
TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800)
TICKS_IN_HOURS = (1, 2, 4, 12, 24)
MOST_TICKS = 13
HOUR = 3600
BAND_COLUMNS, BAND_ROWS = 1500, 24
SHOWN_DECIBELS, LEAST_SHOWN_DECIBELS, SOFTEST_PEAK = 65, 20, -70
MOST_IN_LEGEND, LEGEND_COLUMNS, LONGEST_NAME = 24, 9, 28
WIDTH = 13  # inches

Band = tuple[str, Sequence[Segment]]


def _band(
    segments: Sequence[Segment], colours: Mapping[str, str], start: float, end: float
) -> Floats:
    """An image. Where labels change within a column, they share it, so none is lost."""
    from matplotlib.colors import to_rgb

    flat, cells = flatten(segments), BAND_COLUMNS * BAND_ROWS
    times = start + (np.arange(cells) + 0.5) / cells * (end - start)
    at = np.searchsorted([segment.end for segment in flat], times)
    names = {name: index for index, name in enumerate(colours)}
    indices = np.array([*(names[segment.label] for segment in flat), len(names)])[at]
    indices[np.array([*(segment.start for segment in flat), 0])[at] > times] = len(names)
    palette = np.array([*map(to_rgb, colours.values()), (1, 1, 1)])
    image: Floats = palette[np.sort(indices.reshape(BAND_COLUMNS, BAND_ROWS)).T]
    return image


def _tick_label(seconds: float, with_hours: bool, with_tenths: bool) -> str:
    whole, fraction = clock_time(seconds).split(".")
    text = whole if with_hours else whole.partition(":")[2]
    return f"{text}.{fraction[0]}" if with_tenths else text


def _time_axis(axes: Axes, start: float, end: float) -> None:
    spacings = (*TICKS, *(hours * HOUR for hours in TICKS_IN_HOURS))
    spacing = next((s for s in spacings if (end - start) / s <= MOST_TICKS), (end - start) // 10)
    ticks = np.arange(np.ceil(start / spacing), end / spacing + 1e-9) * spacing
    axes.set_xticks(ticks, [_tick_label(tick, end >= HOUR, spacing < 1) for tick in ticks])
    axes.set(xlim=(start, end), xlabel="h:mm:ss" if end >= HOUR else "mm:ss")


def _spectrogram(axes: Axes, overview: Overview) -> None:
    decibels = 20 * np.log10(overview.bands.T + 1e-9)
    loudest = max(np.quantile(decibels, 0.999), SOFTEST_PEAK)
    softest = np.clip(
        np.quantile(decibels, 0.02), loudest - SHOWN_DECIBELS, loudest - LEAST_SHOWN_DECIBELS
    )
    extent = overview.start, overview.end, 0.5, BANDS + 0.5
    axes.imshow(
        decibels, "magma", origin="lower", aspect="auto", extent=extent, vmin=softest, vmax=loudest
    )
    hertz = np.array([250, 500, 1000, 2000, 4000, 7000])
    shares = np.log((700 + hertz) / (700 + LOW)) / np.log((700 + HIGH) / (700 + LOW))  # mel scale
    axes.set_yticks((BANDS + 1) * shares, [f"{value / 1000:g}" for value in hertz])
    axes.set(ylabel="kHz")


def _probabilities(axes: Axes, overview: Overview, colours: Mapping[str, str]) -> None:
    stacked = np.vstack([overview.probabilities, overview.probabilities[-1:]]).T
    fills = [colours[name] for name in overview.labels]
    axes.stackplot(overview.edges, stacked, colors=fills, step="post", linewidth=0, rasterized=True)
    axes.set(
        ylim=(0, 1),
        ylabel=f"P({printable(next(iter(overview.tiers)))[:LONGEST_NAME]})",
        yticks=[0, 0.5, 1],
    )


def _colours(labels: Sequence[str]) -> dict[str, str]:
    """Built-in labels keep their colours. Others take what is left over."""
    unused = [colour for name, colour in COLOURS.items() if name not in labels]
    spare = cycle([*SPARE_COLOURS, *reversed(unused)])
    return {label: COLOURS.get(label) or next(spare) for label in dict.fromkeys(labels)}


def draw_timeline(figure: Figure, title: str, overview: Overview, bands: Sequence[Band]) -> None:
    """Draw the overview, with a named strip for each of `bands`."""
    from matplotlib.patches import Patch

    start, end = overview.start, overview.end
    colours = _colours([*overview.labels, *(s.label for _, own in bands for s in flatten(own))])
    figure.set_size_inches(WIDTH, 4.6 + 0.42 * len(bands))
    ratios = [2.4, 1.2, *[0.36] * len(bands)]
    top, middle, *strips = figure.subplots(len(ratios), sharex=True, height_ratios=ratios)
    top.set(title=printable(title))
    _spectrogram(top, overview)
    _probabilities(middle, overview, colours)
    for axes, (name, segments) in zip(strips, bands, strict=True):
        image, extent = _band(segments, colours, start, end), (start, end, 0, 1)
        axes.imshow(image, origin="lower", aspect="auto", interpolation="nearest", extent=extent)
        axes.set_yticks([0.5], [printable(name)[-LONGEST_NAME:]])
        axes.tick_params("y", length=0)
    _time_axis(strips[-1], start, end)
    shown = list(colours)[:MOST_IN_LEGEND]
    figure.legend(
        [Patch(color=colours[label]) for label in shown],
        [printable(label)[:LONGEST_NAME] for label in shown],
        loc="outside lower center",
        ncols=min(len(shown), LEGEND_COLUMNS),
        frameon=False,
    )
