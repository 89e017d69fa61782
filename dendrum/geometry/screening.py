"""A scan of wide Euclidean rows that first rules out most blocks by rows rounded to 16 bits.

The dot products of the rounded rows give each block a lower bound. Blocks are then measured from exact differences,
the most hopeful first, until no bound is within the query's radius. So rounding decides no neighbour and no distance.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dendrum.arrays import Floats, Ints
from dendrum.geometry.distances import QUAD, aligned_empty, to_points
from dendrum.geometry.index import Index
from dendrum.geometry.query import Found, Rules, costs_under, offer_block
from dendrum.runtime import lanes, shorts
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH, Lanes
from dendrum.runtime.least import first_place, least_of

#: Every row is rounded at this length, so that a value fits in 16 bits, and a dot product in 32.
_LENGTH = 32_000.0
#: The blocks whose bounds are held at once.
_BLOCKS_A_STRETCH = 1024


class Rounded(NamedTuple):
    """Rows less a centre. Each is about its step times its codes."""

    #: [tile, pair of columns, row]: two 16-bit codes each. A tile is a quad of queries, or two blocks of the index.
    pairs: NDArray[np.int32]
    #: [row, 0]. The squared lengths are lowered by the most that rounding can add to twice a dot product.
    steps: Floats
    squares: Floats


def _rounded(points: Floats, rows: Ints, centre: Floats, rows_a_tile: int) -> Rounded:
    pairs = np.zeros((len(rows) // rows_a_tile, (len(centre) + 1) // 2, rows_a_tile), np.int32)
    rounded, room = Rounded(pairs, np.empty((len(rows), 1)), np.empty((len(rows), 1))), -(-len(centre) // WIDTH) * WIDTH
    _round(points, rows, centre, rounded, np.zeros(room), np.zeros(room, np.int16))
    return rounded


class Screen:
    """Some blocks of an index, rounded."""

    def __init__(self, index: Index, blocks: range) -> None:
        slots = np.arange(blocks.start * WIDTH, (blocks.stop + len(blocks) % 2) * WIDTH).clip(max=len(index.rows) - 1)
        self._index, self._blocks = index, blocks
        self._centre = np.median(index.points[slots[:: len(slots) // 15 + 1]], axis=0)
        self._points = _rounded(index.points, slots, self._centre, 2 * WIDTH)
        self._points.squares[index.vacant[slots] > 0] = np.inf

    def scan(self, rules: Rules, queries: Ints, found: Found) -> int:
        """Improve `found`. Returns how many times a query had to measure a block."""
        askers = _rounded(rules.askers, np.pad(queries, (0, -len(queries) % QUAD), "edge"), self._centre, QUAD)
        bounds = aligned_empty(len(askers.steps), -(-min(len(self._blocks), _BLOCKS_A_STRETCH) // WIDTH) * WIDTH)
        blocks = self._blocks.start, self._blocks.stop
        return _scan(self._index, rules, queries, found, _Screening(askers, self._points, bounds), blocks)


class _Screening(NamedTuple):
    askers: Rounded
    points: Rounded
    #: [query, block of the stretch]: the least that a point of the block can cost.
    bounds: Floats


@kernel
def _round(
    points: Floats, rows: Ints, centre: Floats, rounded: Rounded, gaps: Floats, codes: NDArray[np.int16]
) -> None:
    """`gaps` and `codes` are room for one row, filled up to whole lanes with zeros."""
    rows_a_tile, pairs = rounded.pairs.shape[2], codes.view(np.int32)
    # Rounding moves a row by this share of its length at most. So x . y changes by (2 + share) share |x| |y| at most,
    # and 2 |x| |y| is at most the sum of the two squares.
    share = math.sqrt(len(centre)) / 2 / _LENGTH
    for place, row in enumerate(rows):
        point, squares = points[row], lanes.filled(0.0, 0.0)
        for column in range(len(centre)):
            gaps[column] = point[column] - centre[column]
        for column in range(0, len(gaps), WIDTH):
            squares = lanes.multiply_add(lanes.load(gaps, column), lanes.load(gaps, column), squares)
        square = lanes.total(squares)
        # A row whose square is out of range gets no bound, and so is always measured.
        rounded.steps[place, 0], rounded.squares[place, 0] = 0.0, -np.inf
        if 1e-200 < square < 1e200:
            step, tile, lane = math.sqrt(square) / _LENGTH, rounded.pairs[place // rows_a_tile], place % rows_a_tile
            rounded.steps[place, 0], rounded.squares[place, 0] = step, square * (1 - (2.01 + share) * share)
            for column in range(len(gaps)):
                codes[column] = np.int32(np.rint(gaps[column] * (1 / step)))
            for pair in range(len(tile)):
                tile[pair, np.uint64(lane)] = pairs[pair]


@inlined
def _least_squares(screening: _Screening, four: tuple[int, ...], block: int, products: Lanes) -> Lanes:
    """Lower bounds of the squared distances, as |x|^2 + |y|^2 - 2 x . y."""
    askers, points, _ = screening
    steps = lanes.spread(askers.steps, four, 0) * (lanes.load(points.steps, block * WIDTH) * 2.0)
    squares = lanes.spread(askers.squares, four, 0) + lanes.load(points.squares, block * WIDTH)
    return lanes.maximum(squares - shorts.times(products, steps), 0.0)


@inlined
def _bound_two_blocks(
    index: Index, rules: Rules, queries: Ints, screening: _Screening, first: int, block: int, offset: int
) -> None:
    """From four queries to a rounded block and the next. In the index, their numbers are greater by `offset`."""
    askers, points, bounds = screening
    four = (first, first + 1, first + 2, first + 3)
    front = back = shorts.zeros(shorts.spread(askers.pairs, (0, 0), (0, 1, 2, 3)))
    for pair in range(askers.pairs.shape[1]):
        ours = shorts.spread(askers.pairs, (first >> 2, pair), (0, 1, 2, 3))
        front = shorts.multiply_add(ours, shorts.load(points.pairs, (block >> 1, pair), 0), front)
        back = shorts.multiply_add(ours, shorts.load(points.pairs, (block >> 1, pair), 1), back)
    has_rules = len(rules.sizes) + len(rules.floors) + len(rules.groups) > 0
    for one in range(block, block + 2):
        squares = lanes.groups_of(_least_squares(screening, four, one, front if one == block else back))
        for member in range(QUAD):
            costs = squares[member]
            if has_rules:
                costs = costs_under(index, rules, queries[min(first + member, len(queries) - 1)], one + offset, costs)
            bounds[np.uint64(first + member), np.uint64(one % _BLOCKS_A_STRETCH)] = lanes.least(costs)


@inlined
def _most_hopeful(bounds: Floats, radius: float) -> int:
    """The block with the least bound, or -1 if that is not within the radius."""
    least = least_of(bounds, len(bounds))
    best = lanes.least(least.values)
    return first_place(least) if best <= radius and best < np.inf else -1


@kernel
def _scan(
    index: Index, rules: Rules, queries: Ints, found: Found, screening: _Screening, blocks: tuple[int, int]
) -> int:
    offset, count, measured = blocks[0], blocks[1] - blocks[0], 0
    for start in range(0, count, _BLOCKS_A_STRETCH):
        stop = min(start + _BLOCKS_A_STRETCH, count)
        for block in range(start, stop, 2):
            for first in range(0, len(queries), QUAD):
                _bound_two_blocks(index, rules, queries, screening, first, block, offset)
        for query, slot in enumerate(queries):
            bounds, radius = screening.bounds[query], found.costs[query, found.costs.shape[1] - 1]
            for place in range(stop - start, len(bounds)):
                bounds[place] = np.inf
            while True:
                hopeful = _most_hopeful(bounds, radius)
                if hopeful < 0:
                    break
                block, bounds[hopeful], measured = offset + start + hopeful, np.inf, measured + 1
                distances = to_points(index.metric, rules.askers, (slot,), index.blocks, block)
                costs = costs_under(index, rules, slot, block, distances)
                radius = offer_block(index, found, np.uint64(query), -1 if rules.outsiders else slot, block, costs)
    return measured
