"""The nearest of many long vectors, where no tree prunes and a scan would be bound by the speed of memory.

The vectors are turned to their principal axes, sorted into blocks of near ones, and rounded to one byte a value. A
search reads a block's bytes a few axes at a time, the widest first, and leaves it as soon as all its rows are too far
even with the rounding allowed for. Only rows that pass the sieve are measured exactly.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dendrum.arrays import Floats, Ints
from dendrum.assignment.finders.finder import Doubt, Finder, Nearest, offer, searched
from dendrum.geometry.distances import finished
from dendrum.geometry.kd_order import kd_order
from dendrum.geometry.space import Space
from dendrum.runtime import lanes, shorts
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH
from dendrum.runtime.threads import in_parallel

_BLOCK = 128
#: The axes that are read between two tests, and the first so many that give each block a box.
_STAGE, _AXES = 16, 8
_ROWS_FOR_AXES = 8192
#: Covers the rounding of floats, as a share of the lengths that go into it.
_SLACK = 1e-6
#: A query's code is brought within this, so that a stage's sum fits in 32 bits. That brings it no further from a row.
_FARTHEST_CODE = 11_000.0
#: A turned value is brought within this, so that sums of squares are finite. That brings no two points further apart.
_FARTHEST = 1e15


class _Blocks(NamedTuple):
    #: As they were given, and the row in each slot. The last row fills up the last block.
    points: Floats
    rows: Ints
    #: [stage, block, the codes by group of slots, pair of axes and slot]. A turned value is about low + step x code.
    codes: NDArray[np.uint8]
    #: [block, axis] and [block, stage].
    lows: NDArray[np.float32]
    steps: Floats
    #: By block: how much rounding a row and a query can add to their distance.
    errors: Floats
    #: [axis, low or high, block], for the first axes.
    boxes: Floats
    #: The length that a turned unit stands for.
    scale: float


class SieveFinder(Finder):
    def __init__(self, space: Space) -> None:
        points, width = space.values, space.values.shape[1]
        sample = points[:: len(points) // _ROWS_FOR_AXES + 1]
        self._centre = np.median(sample, axis=0)
        variances, axes = np.linalg.eigh((sample - self._centre).T @ (sample - self._centre) / len(sample))
        scale = float(np.sqrt(variances[-1])) or 1.0
        self._axes = np.pad(axes[:, ::-1] / scale, ((0, 0), (0, -width % _STAGE)))
        leading = np.concatenate(
            [self._turned(part, _AXES) for part in np.array_split(points, len(points) // 4096 + 1)]
        )
        rows = np.pad(kd_order(leading), (0, -len(points) % _BLOCK), mode="edge")
        blocks, stages = len(rows) // _BLOCK, self._axes.shape[1] // _STAGE
        self._blocks = _Blocks(
            points,
            rows,
            np.empty((stages, blocks, _STAGE * _BLOCK), np.uint8),
            np.empty((blocks, stages * _STAGE), np.float32),
            np.empty((blocks, stages)),
            np.empty(blocks),
            np.empty((_AXES, 2, blocks)),
            scale,
        )
        in_parallel(self._round, blocks, 16)
        self.cells_read = points.size // 32

    def nearest(self, queries: Space, own_rows: Ints | None = None) -> Nearest:
        return self._searched(queries, own_rows, Doubt(0.0, 0.0))

    def near_enough(self, queries: Space, doubt: Doubt) -> Nearest:
        return self._searched(queries, None, doubt)

    def _searched(self, queries: Space, own_rows: Ints | None, doubt: Doubt) -> Nearest:
        blocks = self._blocks

        def search(nearest: Nearest, start: int, stop: int) -> None:
            scratch = _Scratch(np.empty(len(blocks.errors)), np.empty(_BLOCK), np.empty((1, _STAGE), np.int16))
            for query, turned in enumerate(self._turned(queries.values[start:stop]), start):
                slack = _SLACK * np.linalg.norm(turned)
                _search(blocks, _Query(query, queries.values[query], turned, slack, doubt), nearest, scratch)

        nearest = searched(queries, own_rows, search)
        finished(queries.formula, nearest.distances, queries.unit)
        return nearest

    def _turned(self, points: Floats, axes: int | None = None) -> Floats:
        return ((points - self._centre) @ self._axes[:, :axes]).clip(-_FARTHEST, _FARTHEST)

    def _round(self, start: int, stop: int) -> None:
        blocks = self._blocks
        turned = self._turned(blocks.points[blocks.rows[start * _BLOCK : stop * _BLOCK]]).reshape(
            stop - start, _BLOCK, -1
        )
        lows, highs = turned.min(axis=1), turned.max(axis=1)
        steps = np.maximum((highs - lows).reshape(stop - start, -1, _STAGE).max(axis=2) / 255, 1e-30)
        turned -= lows[:, None]
        turned /= steps.repeat(_STAGE, axis=1)[:, None]
        codes = (
            np.rint(turned)
            .astype(np.uint8)
            .view(np.uint16)
            .reshape(stop - start, -1, WIDTH, steps.shape[1], _STAGE // 2)
        )
        blocks.codes.view(np.uint16)[:, start:stop] = codes.transpose(3, 0, 1, 4, 2).reshape(*steps.T.shape, -1)
        blocks.lows[start:stop], blocks.steps[start:stop] = lows, steps
        lengths = np.linalg.norm(np.maximum(-lows, highs), axis=1)
        blocks.errors[start:stop] = np.linalg.norm(steps, axis=1) * np.sqrt(_STAGE) + _SLACK * lengths
        blocks.boxes[:, 0, start:stop], blocks.boxes[:, 1, start:stop] = lows[:, :_AXES].T, highs[:, :_AXES].T


class _Query(NamedTuple):
    number: int
    point: Floats
    turned: Floats
    slack: float
    doubt: Doubt


class _Scratch(NamedTuple):
    #: By block: the squared distance to its box, or -1 once it is sifted.
    bounds: Floats
    #: By slot of one block: the squared distance so far. And the query's codes for one stage.
    sums: Floats
    codes: NDArray[np.int16]


@inlined
def _reach(blocks: _Blocks, query: _Query, nearest: Nearest, block: int) -> float:
    """The greatest squared distance to a rounded row of the block at which the row itself may be the nearest."""
    best = nearest.distances[query.number]
    radius = np.sqrt(min(best, query.doubt.same) if best <= query.doubt.usual else best) / blocks.scale
    return (radius * (1 + _SLACK) + blocks.errors[block] + query.slack) ** 2


@inlined
def _add_stage(blocks: _Blocks, query: _Query, block: int, stage: int, scratch: _Scratch) -> float:
    """Add a stage's squares to the sums, and return the least sum."""
    step, least = blocks.steps[block, stage], lanes.filled(np.inf, 0.0)
    for place in range(_STAGE):
        axis = np.uint64(stage * _STAGE + place)
        code = (query.turned[axis] - blocks.lows[np.uint64(block), axis]) * (1 / step)
        scratch.codes[0, place] = np.int32(np.rint(min(max(code, -_FARTHEST_CODE), _FARTHEST_CODE)))
    for group in range(_BLOCK // WIDTH):
        squares = shorts.zeros(shorts.spread(scratch.codes, (0,), (0,)))
        for pair in range(_STAGE // 2):
            theirs = shorts.load(blocks.codes, (stage, block), group * (_STAGE // 2) + pair)
            gaps = shorts.subtract(shorts.spread(scratch.codes, (0,), (pair,)), theirs)
            squares = shorts.multiply_add(gaps, gaps, squares)
        sums = shorts.times(squares, lanes.filled(step * step, 0.0))
        if stage:
            sums = sums + lanes.load(scratch.sums, group * WIDTH)
        lanes.store(scratch.sums, group * WIDTH, sums)
        least = lanes.minimum(sums, least)
    return lanes.least(least)


@inlined
def _sift(blocks: _Blocks, query: _Query, nearest: Nearest, block: int, scratch: _Scratch) -> None:
    reach, sums = _reach(blocks, query, nearest, block), scratch.sums
    for stage in range(blocks.steps.shape[1]):
        if _add_stage(blocks, query, block, stage, scratch) > reach:
            return
    for slot in range(_BLOCK):
        if sums[slot] <= reach:
            row, total = blocks.rows[block * _BLOCK + slot], 0.0
            for column in range(len(query.point)):
                total += (query.point[column] - blocks.points[row, column]) ** 2
            offer(nearest, query.number, row, total)
            reach = _reach(blocks, query, nearest, block)


@kernel
def _search(blocks: _Blocks, query: _Query, nearest: Nearest, scratch: _Scratch) -> None:
    bounds = scratch.bounds
    for block in range(len(bounds)):
        bounds[block] = 0.0
    for axis in range(_AXES):
        value = query.turned[axis]
        for block in range(len(bounds)):
            bounds[block] += max(blocks.boxes[axis, 0, block] - value, value - blocks.boxes[axis, 1, block], 0.0) ** 2
    least = np.inf
    for block in range(len(bounds)):
        least = min(least, bounds[block])
    # Near blocks go first, so that the far ones meet a small radius.
    for share in (0.0, 1 / 64, 1 / 8, 1.0):
        for block in range(len(bounds)):
            reach = _reach(blocks, query, nearest, block) if share else 0.0
            if 0 <= bounds[block] <= (share * reach if share else least):
                _sift(blocks, query, nearest, block, scratch)
                bounds[block] = -1.0
