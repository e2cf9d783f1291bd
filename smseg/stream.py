"""Streams of blocks, and the ways to transform them.

A stage yields exactly one block for each block it takes, so branches of a stream stay in step.
Its rows never depend on how the input was cut into blocks.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import tee
from typing import NamedTuple

import numpy as np

from smseg.arrays import Floats

ROUNDING = 1e-6  # added to counts of rows that floats leave just short of a whole number

# Once glibc has freed this much at once, it reuses smaller blocks instead of mapping them anew.
np.empty(8 << 20, np.uint8)


class Block(NamedTuple):
    """Some rows of a stream, along the first axis."""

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
    is_padded: bool = False,
) -> Blocks:
    """Yield a row for every whole `stride` of input rows, and at least one, `chunk` at a time.

    `compute` always gets the same shape, since float32 products round differently in others:
    `chunk * stride` rows with `context` before and after, zero beyond the recording's ends.
    If the stream `is_padded`, it begins and ends with that context itself.
    """
    before, after = context
    span = before + chunk * stride + after
    held: Floats | None = None
    nothing = np.zeros(0, np.float32)
    done = sent = 0  # rows of finished chunks; rows already sent from the unfinished one
    for block in blocks:
        fresh = block.rows
        if held is None:
            held = np.zeros((0 if is_padded else before, *fresh.shape[1:]), fresh.dtype)
        reserved = after if is_padded or not block.last else 0
        known = (len(held) + len(fresh) - before - reserved) // stride
        if block.last and not done:
            known = max(known, 1)
        if not (block.last or block.waiting):
            known -= known % chunk
        made, at = [], 0
        while known > sent:
            made.append(compute(_padded(_stretch(held, fresh, at, at + span), span))[sent:known])
            if known < chunk:
                sent = known
            else:
                at, known, done, sent = at + chunk * stride, known - chunk, done + chunk, 0
        held = _stretch(held, fresh, at, len(held) + len(fresh)).copy()
        if made:
            nothing = made[0][:0]
        elif nothing.ndim == 1:
            nothing = compute(_padded(held, span))[:0]
        yield block._replace(rows=np.concatenate([nothing, *made]))


def _stretch(held: Floats, fresh: Floats, start: int, stop: int) -> Floats:
    """Part of the two end to end. What lies within `fresh` isn't copied."""
    if start >= len(held):
        return np.ascontiguousarray(fresh[start - len(held) : stop - len(held)])
    return np.concatenate([held[start:stop], fresh[: max(stop - len(held), 0)]])


def _padded(rows: Floats, length: int) -> Floats:
    if len(rows) >= length:
        return rows[:length]
    padded = np.zeros((length, *rows.shape[1:]), rows.dtype)
    padded[: len(rows)] = rows
    return padded


def with_zeros_around(blocks: Blocks, stride: int) -> Blocks:
    """Yield a stream between two `stride`s of zero rows. One shorter than that is filled up."""
    total = 0
    for index, block in enumerate(blocks):
        total += len(block.rows)
        before = 0 if index else stride
        after = stride + max(stride - total, 0) if block.last else 0
        if before or after:
            block = block._replace(rows=np.pad(block.rows, ((before, after), (0, 0))))
        yield block


def branch[Item](blocks: Iterator[Item], count: int) -> list[Iterator[Item]]:
    """Return copies of a stream, to be read in step. itertools.tee would keep many old blocks."""

    def copy(boxes: Iterator[list[Item]]) -> Iterator[Item]:
        return (box.pop() for box in boxes)

    return [copy(boxes) for boxes in tee(([block] * count for block in blocks), count)]


def aligned(
    streams: Sequence[Blocks], steps: Sequence[float] = ()
) -> Iterator[tuple[Block, list[Floats]]]:
    """Yield the first branch's block, with equally many rows of each branch.

    `steps` are their seconds per row. A finer one gives its row at the centre of each coarse step.
    """
    ratios = [max(steps) / step for step in steps] or [1.0] * len(streams)
    held: list[Floats] = []
    dropped = [0] * len(streams)
    done = 0
    for blocks in zip(*streams, strict=True):
        fresh = [block.rows for block in blocks]
        held = [np.concatenate(pair) for pair in zip(held, fresh, strict=True)] if held else fresh
        ready = min(
            int((count + len(rows)) / ratio + ROUNDING)
            for count, rows, ratio in zip(dropped, held, ratios, strict=True)
        )
        if blocks[0].last:
            ready = max(ready, 1)
        parts = []
        for index, (rows, ratio) in enumerate(zip(held, ratios, strict=True)):
            centres = (np.arange(done, ready) + 0.5) * ratio + ROUNDING
            parts.append(rows.take(centres.astype(int) - dropped[index], 0, mode="clip"))
            used = int(ready * ratio + ROUNDING)
            held[index], dropped[index] = rows[used - dropped[index] :], used
        done = ready
        yield blocks[0], parts


def row_by_row(compute: Callable[[Floats], Floats], rows: Floats, first: int, chunk: int) -> Floats:
    """Return `compute` of rows that need no context, the first of which is row `first` of a stream.

    As in `chunked`, a row is always computed in one shape and at the same place in it.
    """
    lead = first % chunk
    padded = np.zeros((max(-(-(lead + len(rows)) // chunk), 1), chunk, rows.shape[1]), rows.dtype)
    padded.reshape(-1, rows.shape[1])[lead : lead + len(rows)] = rows
    return np.concatenate([compute(part) for part in padded])[lead : lead + len(rows)]
