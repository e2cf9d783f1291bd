"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from smseg.audio.options import ENCODINGS, Raw, ReadOptions
from smseg.errors import SmsegError
from smseg.io.times import parse_time
from smseg.labels.segments import tidy

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

PATH = click.Path(allow_dash=True, readable=False)


class Time(click.ParamType[float]):
    """Seconds, from a time as people write it."""

    name = "time"

    def __init__(self, signed: bool = False) -> None:
        self._signed = signed

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        seconds = parse_time(str(value))
        if seconds is None or (seconds < 0 and not self._signed):
            self.fail(f"{value!r} isn't a time such as 90, 1:30 or 1m30s", param, ctx)
        return seconds


TIME = Time()


def checked(parse: Callable[[Any], Any]) -> Callable[[click.Context, click.Parameter, Any], Any]:
    """Return a callback that turns the parser's complaints into usage errors."""

    def callback(_: click.Context, __: click.Parameter, value: Any) -> Any:
        try:
            return None if value is None else parse(value)
        except (SmsegError, ValueError) as error:
            raise click.BadParameter(str(error)) from None

    return callback


def label(text: str) -> str:
    """Return a typed label in its one spelling."""
    if not tidy(text):
        raise ValueError("a label can't be empty")
    return tidy(text)


def label_list(texts: tuple[str, ...]) -> list[str]:
    """Return the labels of a repeated option, each of which may list several."""
    return [label(name) for text in texts for name in text.split(",")]


def stacked(*decorators: Decorator) -> Decorator:
    """Return one decorator that applies them all, the first outermost."""

    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def exclusive(**given: object) -> None:
    """Refuse more than one of these options."""
    names = [f"--{name.rstrip('_').replace('_', '-')}" for name, value in given.items() if value]
    if len(names) > 1:
        raise click.UsageError(f"{names[0]} and {names[1]} can't be used together")


def reading_options(command: Command) -> Command:
    """Return the command with options that reach it as one `reading`."""

    @stacked(
        click.option("--channel", type=int, metavar="N", help="Use only this channel; left is 1."),
        click.option(
            "--track", type=int, metavar="N", help="Use this audio track; the first is 1."
        ),
        click.option(
            "--start",
            type=TIME,
            default="0",
            help="Begin here. Times still count from the recording's start.",
        ),
        click.option("--end", type=TIME, help="Stop here."),
        click.option(
            "--raw",
            metavar="RATE,CHANNELS,ENCODING",
            callback=checked(Raw.parse),
            help=f"Read samples without a header. Encodings: {', '.join(ENCODINGS)}.",
        ),
        click.option("--strict", is_flag=True, help="Fail on damaged audio, instead of warning."),
    )
    @wraps(command)
    def with_reading(**options: Any) -> None:
        reading = ReadOptions(**{f.name: options.pop(f.name) for f in fields(ReadOptions)})
        command(reading=reading, **options)

    return with_reading


output = click.option(
    "-o", "--output", type=PATH, metavar="FILE", help="Write here, not to standard output."
)
model = click.option(
    "-m",
    "--model",
    type=PATH,
    metavar="MODEL",
    default="default",
    help="A model from smseg train, in place of the shipped one.",
)
extractors = click.option(
    "--extractor",
    "extractors",
    type=PATH,
    metavar="FILE",
    multiple=True,
    help="LSP references, a phone model, or a model or feature file whose extractor to use."
    " May be repeated.",
)
seed = click.option(
    "--seed",
    type=int,
    metavar="N",
    default=0,
    help="The same seed gives the same result.",
)


def directory(what: str) -> Decorator:
    """Return the -d option, whose help says `what` is written."""
    return click.option(
        "-d", "--directory", type=click.Path(), metavar="DIR", help=f"Write {what} in this folder."
    )
