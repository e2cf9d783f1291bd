"""Streams of blocks, and the ways to transform them.

A stage yields exactly one block for each block it takes, so branches of a stream stay in step.
Its rows never depend on how the input was cut into blocks.
"""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from typing import NamedTuple, TypeVar

import numpy as np

from smseg.arrays import Floats

Item = TypeVar("Item")

# Once glibc has freed this much at once, it reuses smaller blocks instead of mapping them anew.
np.empty(8 << 20, np.uint8)


class Block(NamedTuple):
    rows: Floats
    seconds: float  # how far the recording has been read
    last: bool = False
    waiting: bool = False  # live input has paused: hand on every row that is known
    rate: int = 0  # of the rows, while they are samples


Blocks = Iterator[Block]
Stage = Callable[[Blocks], Blocks]


def chunked(
    blocks: Blocks,
    compute: Callable[[Floats], Floats],
    chunk: int,
    stride: int = 1,
    context: tuple[int, int] = (0, 0),
) -> Blocks:
    """One row for every whole `stride` of input rows, and at least one, made `chunk` at a time.

    `compute` always gets the same shape, since float32 products round differently in others:
    `chunk * stride` rows with `context` before and after, zero beyond the recording's ends.
    """
    before, after = context
    span = before + chunk * stride + after
    held: Floats | None = None
    nothing = np.zeros(0, np.float32)
    done = sent = 0  # rows of finished chunks; rows already sent from the unfinished one
    for block in blocks:
        if held is None:
            held = np.zeros((before, *block.rows.shape[1:]), block.rows.dtype)
        held = np.concatenate([held, block.rows])
        known = (len(held) - before - (0 if block.last else after)) // stride
        if block.last and not done:
            known = max(known, 1)
        if not (block.last or block.waiting):
            known -= known % chunk
        made = []
        while known > sent:
            made.append(compute(_padded(held, span))[sent:known])
            if known < chunk:
                sent = known
            else:
                held, known, done, sent = held[chunk * stride :], known - chunk, done + chunk, 0
        if made:
            nothing = made[0][:0]
        elif nothing.ndim == 1:
            nothing = compute(_padded(held, span))[:0]
        yield block._replace(rows=np.concatenate([nothing, *made]))


def _padded(rows: Floats, length: int) -> Floats:
    if len(rows) >= length:
        return rows[:length]
    padded = np.zeros((length, *rows.shape[1:]), rows.dtype)
    padded[: len(rows)] = rows
    return padded


def branch(blocks: Iterator[Item], count: int) -> list[Iterator[Item]]:
    """Copies of a stream, to be read in step. itertools.tee would keep dozens of old blocks."""

    def copy(boxes: Iterator[list[Item]]) -> Iterator[Item]:
        return (box.pop() for box in boxes)

    return [copy(boxes) for boxes in tee(([block] * count for block in blocks), count)]


def join(streams: Sequence[Blocks], steps: Sequence[float] = ()) -> Blocks:
    """Put branches side by side. A finer one gives its row at the centre of each coarse step."""
    ratios = [max(steps) / step for step in steps] or [1.0] * len(streams)
    held: list[Floats] = []
    dropped = [0] * len(streams)
    done = 0
    for blocks in zip(*streams, strict=True):
        fresh = [block.rows for block in blocks]
        held = [np.concatenate(pair) for pair in zip(held, fresh, strict=True)] if held else fresh
        ready = min(
            int((d + len(h)) / r + 1e-6) for d, h, r in zip(dropped, held, ratios, strict=True)
        )
        if blocks[0].last:
            ready = max(ready, 1)
        columns = []
        for index, (rows, ratio) in enumerate(zip(held, ratios, strict=True)):
            centres = (np.arange(done, ready) + 0.5) * ratio + 1e-6
            columns.append(rows.take(centres.astype(int) - dropped[index], 0, mode="clip"))
            used = int(ready * ratio + 1e-6)
            held[index], dropped[index] = rows[used - dropped[index] :], used
        done = ready
        yield blocks[0]._replace(rows=np.hstack(columns))


def ahead(items: Iterable[Item]) -> Iterator[Item]:
    """Run an iterator in a thread of its own, a little ahead of its reader."""
    ready: queue.Queue[list[Item] | BaseException] = queue.Queue(2)
    abandoned = threading.Event()

    def fill() -> None:
        try:
            for item in items:
                ready.put([item])
                if abandoned.is_set():
                    return
            ready.put([])
        except BaseException as error:
            ready.put(error)

    threading.Thread(target=fill, daemon=True).start()
    try:
        while entry := ready.get():
            if isinstance(entry, BaseException):
                raise entry
            yield entry[0]
    finally:
        abandoned.set()
        while not ready.empty():
            ready.get()
