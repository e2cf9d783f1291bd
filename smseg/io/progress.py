"""Progress bars, shown only on a terminal, and cleared when done."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager

DELAY_SECONDS = 1.0  # shorter work shows no bar


@contextmanager
def progress_bar(total: float | None, unit: str) -> Iterator[Callable[[float], object]]:
    """Yield a function to call with how many units are done so far."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda done: None
        return
    from tqdm import tqdm

    whole = None if total is None else round(total)
    with tqdm(total=whole, unit=unit, leave=False, miniters=1, delay=DELAY_SECONDS) as bar:
        yield lambda done: bar.update(round(done) - bar.n)


def progress[Item](items: Iterable[Item], unit: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, and count them on a bar."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    with progress_bar(total, unit) as advance_to:
        for done, item in enumerate(items, 1):
            yield item
            advance_to(done)
