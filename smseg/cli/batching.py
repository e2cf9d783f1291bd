"""The options of commands that work through many inputs."""

from dataclasses import fields
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from smseg.cli import options as shared
from smseg.jobs.batch.options import BatchOptions

if TYPE_CHECKING:
    from smseg.jobs.batch.run import BatchResult

force_option = click.option(
    "--force",
    is_flag=True,
    help="With -d, also replace files that were edited, or not made by smseg from the same input.",
)


def options(outputs: str) -> shared.Decorator:
    """Return a decorator that adds the options, and hands the command one `batch`.

    `outputs` says what -d writes. The command must have the argument `inputs`.
    """
    add_options = shared.stacked(
        shared.output,
        shared.directory(outputs),
        click.option(
            "--files-from",
            type=shared.PATH,
            metavar="LIST",
            help="Also read the inputs named here, one to a line or NUL-separated.",
        ),
        click.option(
            "-j", "--jobs", type=int, metavar="N", help="Use N cores in all, not every one."
        ),
        click.option(
            "--update",
            is_flag=True,
            help="With -d, skip outputs already made from the same input, model and options.",
        ),
        force_option,
        click.option(
            "--cluster", metavar="ADDRESS", help="With -d, run on this dask scheduler's workers."
        ),
    )

    def decorate(command: shared.Command) -> shared.Command:
        @wraps(command)
        def with_batch(**given: Any) -> None:
            batch = BatchOptions(**{f.name: given.pop(f.name) for f in fields(BatchOptions)})
            command(batch=batch, **given)

        return add_options(with_batch)

    return decorate


def finish(result: BatchResult) -> None:
    """End the command with status 1 if anything failed. Each failure has been reported."""
    if result.failures:
        raise click.exceptions.Exit(1)
