"""The options by which `labels` and `cut` choose and edit segments."""

from dataclasses import fields
from functools import wraps
from typing import Any

import click

from smseg.cli.options import TIME, Command, Decorator, Time, checked, label_list, stacked
from smseg.labels.filters import Filters


def _labels_option(name: str, help: str) -> Decorator:
    return click.option(
        name, metavar="LABEL[,LABEL]...", multiple=True, callback=checked(label_list), help=help
    )


_choice = stacked(
    _labels_option(
        "--keep",
        help="Keep these, wherever they are heard: speech keeps speech+music too.",
    ),
    _labels_option(
        "--drop",
        help="Drop these, where nothing else is heard: music leaves speech+music.",
    ),
    click.option("--exact", is_flag=True, help="Make --keep and --drop match whole labels only."),
)

_confidence = stacked(
    click.option(
        "--min-confidence",
        type=float,
        metavar="RATIO",
        default=0.0,
        help="Drop segments with less confidence, from 0 to 1.",
    ),
    click.option(
        "--max-confidence",
        type=float,
        metavar="RATIO",
        default=1.0,
        help="Drop segments with more confidence, which leaves the doubtful ones.",
    ),
)
_within = _labels_option(
    "--within",
    help="Take only time that has one of these whole labels, in any tier: speech is talk with no"
    " music under it. Bridging and padding go beyond it only into silence.",
)
_time_range = stacked(
    click.option("--start", type=TIME, default="0", help="Cut off what lies before this time."),
    click.option("--end", type=TIME, help="Cut off what lies after this time."),
)
_shaping = stacked(
    click.option(
        "--bridge",
        type=TIME,
        default="0",
        help="Join segments across pauses up to this long: silence or gaps, never other sound.",
    ),
    click.option(
        "--pad",
        type=Time(signed=True),
        default="0",
        help="Grow segments at both ends, into the gaps between them. Negative shrinks them.",
    ),
    click.option(
        "--min-duration",
        type=TIME,
        default="0",
        help="Drop segments that are shorter than this, once bridged and padded.",
    ),
    click.option(
        "--max-duration",
        type=TIME,
        help="Split segments that would be longer than this, at a pause where there is one.",
    ),
)


def filter_options(time_range: bool) -> Decorator:
    """Return a decorator whose options reach the command as one `filters`.

    A command whose reading options already have --start and --end leaves `time_range` out.
    """
    ranged = [_time_range] if time_range else []
    names = [f.name for f in fields(Filters) if time_range or f.name not in ("start", "end")]

    def decorate(command: Command) -> Command:
        @stacked(_confidence, _choice, _within, *ranged, _shaping)
        @wraps(command)
        def with_filters(**given: Any) -> None:
            filters = Filters(**{name: given.pop(name) for name in names})
            command(filters=filters, **given)

        return with_filters

    return decorate
