"""Every distance formula, written once: from one or four rows to a block of eight.

A *block* holds eight rows column by column, so that one vector instruction serves all eight. `rows` is a tuple of
rows of `queries`, and the answer has one group of lanes for each. Four at a time keeps the arithmetic units full; one
at a time suits a walk down a tree.

Distances come from differences, never from the dot-product formula, which loses the small ones. They are the same in
both directions, to the last bit.
"""

import ctypes
import math
from functools import partial
from typing import TypeAlias

import numpy as np

from dendrum.arrays import Floats
from dendrum.geometry import metric as forms
from dendrum.geometry.metric import Metric
from dendrum.runtime import lanes
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH, Lanes
from dendrum.runtime.threads import LIGHT_BATCH, in_parallel

Rows: TypeAlias = tuple[int, ...]

#: The rows that a sweep takes at once.
QUAD = 4
#: Taylor's series of arcsin(x) / x in x squared, last term first. These are enough for all digits up to x = 1/2.
_ARCSINE_TERMS = np.array([math.comb(2 * n, n) / 4**n / (2 * n + 1) for n in range(23, -1, -1)])


def aligned_empty(*shape: int) -> Floats:
    """An array that starts on a cache line, so that no load of eight floats straddles two."""
    size = math.prod(shape)
    buffer = np.empty(size + WIDTH)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(buffer.data)) % 64 // 8
    return buffer[start : start + size].reshape(shape)


def pack(points: Floats) -> Floats:
    """The points as blocks, [block, column, lane]. The last point fills up the last block."""
    rows, columns = points.shape
    blocks = aligned_empty(-(-rows // WIDTH), columns, WIDTH)
    in_parallel(partial(pack_blocks, np.ascontiguousarray(points), blocks), len(blocks), LIGHT_BATCH // columns + 1)
    return blocks


@kernel
def pack_blocks(points: Floats, blocks: Floats, start: int, stop: int) -> None:
    for block in range(start, stop):
        for lane in range(WIDTH):
            row = np.uint64(min(block * WIDTH + lane, len(points) - 1))
            for column in range(points.shape[1]):
                blocks[np.uint64(block), column, lane] = points[row, column]


def finished(metric: Metric, reduced: Floats, unit: float) -> Floats:
    """Turn an array of reduced distances into distances, in place."""
    finish_all(metric.finish, reduced.reshape(-1), unit)
    return reduced


def rows_per_batch(rows: int, columns: int, blocks: int) -> int:
    """How many of `rows` a thread takes through `blocks` at once.

    Enough to use each block often while it is in the cache, few enough to stay in the second-level cache themselves
    and to leave work for other threads, and never so few that the call costs more than the distances.
    """
    worth_a_call = 2**18 // (blocks * (columns + 4))
    return -(-max(worth_a_call, min(256, max(16, 2**15 // columns), rows // 8), 1) // QUAD) * QUAD


@inlined
def blocks_per_stretch(blocks: Floats) -> int:
    """How many blocks a sweep takes before it moves to the next rows: as many as stay in the first-level cache."""
    return max(1, 256 // blocks.shape[1])


@inlined
def quad(rows: np.ndarray, start: int, stop: int) -> Rows:
    """Four entries of `rows` from `start`. The last before `stop` stands in for those past it."""
    last = stop - 1
    return rows[start], rows[min(start + 1, last)], rows[min(start + 2, last)], rows[min(start + 3, last)]


@inlined
def with_column(form: int, total: Lanes, gap: Lanes, cap: float) -> Lanes:
    if form == forms.SQUARES:
        return lanes.multiply_add(gap, gap, total)
    if form == forms.CAPPED_SUM:
        return total + lanes.minimum(lanes.absolute(gap), cap)
    return lanes.maximum(total, lanes.absolute(gap))


@inlined
def _over_columns(form: int, caps: Floats, queries: Floats, rows: Rows, blocks: Floats, block: int) -> Lanes:
    zero = lanes.filled(0.0, lanes.spread(queries, rows, 0))
    front, back = lanes.halves(zero)
    for column in range(queries.shape[1]):
        theirs, cap = lanes.load(blocks, (block, column)), caps[column]
        front = with_column(form, front, lanes.halves(lanes.spread(queries, rows, column))[0] - theirs, cap)
        if len(rows) > 1:
            # Left to itself, LLVM takes the gaps of a whole quad first, and AVX2 runs out of registers: twice as slow.
            later = lanes.after(column, front)
            back = with_column(form, back, lanes.halves(lanes.spread(queries, rows, later))[1] - theirs, cap)
    return lanes.rejoined(front, back, zero)


@inlined
def _gower_with_gaps(metric: Metric, queries: Floats, rows: Rows, blocks: Floats, block: int) -> Lanes:
    total = weight = shared = lanes.filled(0.0, lanes.spread(queries, rows, 0))
    for column in range(queries.shape[1]):
        ours, theirs, cap = (
            lanes.spread(queries, rows, column),
            lanes.load(blocks, (block, column)),
            metric.caps[column],
        )
        # A missing value makes the gap and the sum NaN, which fails every comparison.
        gap = lanes.absolute(ours - theirs)
        total = total + lanes.maximum(lanes.minimum(cap, gap), 0.0)
        weight = weight + lanes.where_less(metric.thresholds[column], ours + theirs, cap, 0.0)
        shared = lanes.where_equal(gap, gap, 1.0, shared)
    return lanes.where_less(0.0, weight, total / weight, 1.0 - shared)


@inlined
def _jaccard(queries: Floats, rows: Rows, blocks: Floats, block: int) -> Lanes:
    in_one = in_either = lanes.filled(0.0, lanes.spread(queries, rows, 0))
    for word in range(queries.shape[1]):
        ours, theirs = lanes.spread(queries, rows, word), lanes.load(blocks, (block, word))
        in_one = in_one + lanes.bits_in_one(ours, theirs)
        in_either = in_either + lanes.bits_in_either(ours, theirs)
    return in_one / lanes.maximum(in_either, 1.0)


@inlined
def to_points(metric: Metric, queries: Floats, rows: Rows, blocks: Floats, block: int) -> Lanes:
    """Reduced distances to a block, for the forms that have boxes."""
    # Naming the form gives it a loop of its own, with no branch inside.
    if metric.form == forms.SQUARES:
        return _over_columns(forms.SQUARES, metric.caps, queries, rows, blocks, block)
    if metric.form == forms.CAPPED_SUM:
        return _over_columns(forms.CAPPED_SUM, metric.caps, queries, rows, blocks, block)
    return _over_columns(forms.LARGEST_GAP, metric.caps, queries, rows, blocks, block)


@inlined
def to_block(metric: Metric, queries: Floats, rows: Rows, blocks: Floats, block: int) -> Lanes:
    """Reduced distances to a block, for every form."""
    if metric.form <= forms.LARGEST_GAP:
        return to_points(metric, queries, rows, blocks, block)
    if metric.form == forms.GOWER_WITH_GAPS:
        return _gower_with_gaps(metric, queries, rows, blocks, block)
    if metric.form == forms.JACCARD:
        return _jaccard(queries, rows, blocks, block)
    # Adding 0 turns a stored negative zero into 0.
    return lanes.gather(metric.matrix, lanes.spread(queries, rows, 0), lanes.load(blocks, block)) + 0.0


@inlined
def to_boxes(metric: Metric, queries: Floats, rows: Rows, boxes: Floats, node: int, farthest: bool) -> Lanes:
    """Reduced distances to the nearest, or the farthest, corner of eight boxes: [node, column, low or high, lane].

    Each step rounds as it does for a point in the box, so the bound holds to the last bit.
    """
    total = lanes.filled(0.0, lanes.spread(queries, rows, 0))
    for column in range(queries.shape[1]):
        value = lanes.spread(queries, rows, column)
        low, high = lanes.load(boxes, (node, column, 0)), lanes.load(boxes, (node, column, 1))
        gap = (
            lanes.maximum(value - low, high - value)
            if farthest
            else value - lanes.minimum(lanes.maximum(value, low), high)
        )
        total = with_column(metric.form, total, gap, metric.caps[column])
    return total


@inlined
def finish(metric: Metric, reduced: Lanes) -> Lanes:
    """The distances, apart from the space's unit."""
    return _finish(metric.finish, reduced)


@inlined
def _finish(kind: int, reduced: Lanes) -> Lanes:
    if kind == forms.ROOT:
        return lanes.square_root(reduced)
    if kind == forms.HALF:
        return reduced * 0.5
    if kind == forms.ARC:
        return _arcsine(lanes.minimum(lanes.square_root(reduced) * 0.5, 1.0)) * 2.0
    return reduced


@inlined
def _arcsine(sines: Lanes) -> Lanes:
    """From 0 to 1. The C library's takes one lane at a time. Above 1/2, it follows from half the angle's complement."""
    reduced = lanes.where_less(0.5, sines, lanes.square_root((1.0 - sines) * 0.5), sines)
    squares, series = reduced * reduced, lanes.filled(0.0, sines)
    for term in _ARCSINE_TERMS:
        series = lanes.multiply_add(series, squares, term)
    return lanes.where_less(0.5, sines, math.pi / 2 - 2.0 * reduced * series, reduced * series)


@kernel
def finish_all(kind: int, values: Floats, unit: float) -> None:
    whole = len(values) - len(values) % WIDTH
    for start in range(0, whole, WIDTH):
        lanes.store(values, start, _finish(kind, lanes.load(values, start)) * unit)
    for place in range(whole, len(values)):
        values[place] = lanes.least(_finish(kind, lanes.filled(values[place], 0.0))) * unit
