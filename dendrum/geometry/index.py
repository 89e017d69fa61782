"""The spatial index: a k-d tree with eight children to a node, so that one vector instruction tests them all.

The rows lie in *slots*, in the tree's order. Eight slots make a block, eight blocks a node, and so on up to the root.
Blocks and nodes are numbered together, blocks first and the root last, and child i of number n has *entry* 8 n + i. A
slot's entry is thus the slot itself, and one array over the entries holds a value for each slot and a summary of it
for each subtree, such as its least.

A space without boxes gets the same structure in row order. Its searches scan the blocks and never walk the tree.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dendrum.arrays import Floats, Ints
from dendrum.geometry import metric as forms
from dendrum.geometry.distances import aligned_empty, pack, to_boxes, to_points, with_column
from dendrum.geometry.kd_order import kd_order
from dendrum.geometry.metric import Metric
from dendrum.runtime import lanes
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH, Lanes
from dendrum.runtime.threads import LIGHT_BATCH, in_parallel, take_rows

#: A radius that holds every distance, and still leaves out what is marked with infinity.
EVERYWHERE = float(np.finfo(np.float64).max)
_MOST_LEVELS = 16


class Index(NamedTuple):
    metric: Metric
    #: The row in each slot.
    rows: Ints
    #: The point in each slot, and the same points as blocks.
    points: Floats
    blocks: Floats
    #: The boxes of each node's children: [node - blocks, column, low or high, lane].
    boxes: Floats
    #: By number: a node's first child, and the entry that a block or node has in its parent.
    first_child: Ints
    entry: Ints
    #: By entry: 0, or infinity where no row is.
    vacant: Floats


class Walk(NamedTuple):
    """One thread's place in the tree: for each level, the bounds of the children that are still to visit."""

    bounds: Floats
    nodes: Ints


def build_index(points: Floats, metric: Metric, rows: Ints | None = None) -> Index:
    """Index the points in the order of a k-d tree, or in the order `rows`."""
    has_boxes = metric.form <= forms.LARGEST_GAP
    if rows is None:
        rows = kd_order(points) if has_boxes else np.arange(len(points))
    points = take_rows(points, rows)
    blocks = pack(points)
    first_child, entry = _family(len(blocks))
    boxes = aligned_empty(len(entry) - len(blocks), points.shape[1] if has_boxes else 0, 2, WIDTH)
    boxes[:, :, 0], boxes[:, :, 1] = np.inf, -np.inf
    vacant = aligned_empty(len(entry) * WIDTH)
    vacant[: len(points)], vacant[len(points) :] = 0.0, np.inf
    index = Index(metric, rows, points, blocks, boxes, first_child, entry, vacant)
    refit(index)
    return index


def _family(block_count: int) -> tuple[Ints, Ints]:
    first_child = [np.zeros(block_count, np.int64)]
    entry: list[Ints] = []
    start, count = 0, block_count
    while count > 1 or not entry:
        parents = -(-count // WIDTH)
        entry.append((start + count) * WIDTH + np.arange(count))
        first_child.append(start + WIDTH * np.arange(parents))
        start, count = start + count, parents
    return np.concatenate(first_child), np.concatenate([*entry, [-1]])


def least_below(index: Index, values: Floats | Ints) -> Floats:
    """By entry: each slot's value, and each subtree's least."""
    return _summary(index, values, aligned_empty(len(index.vacant)), only_if_common=False)


def common_below(index: Index, values: NDArray[np.number], earlier: Floats | None = None) -> Floats:
    """By entry: each slot's value, and the value that all the slots of a subtree share, or NaN.

    An `earlier` answer is overwritten, since fresh memory costs more than the summary.
    """
    room = aligned_empty(len(index.vacant)) if earlier is None else earlier
    return _summary(index, values, room, only_if_common=True)


def _summary(index: Index, values: NDArray[np.number], summary: Floats, *, only_if_common: bool) -> Floats:
    in_parallel(lambda start, stop: np.copyto(summary[start:stop], values[start:stop]), len(values), 2 * LIGHT_BATCH)
    summary[len(values) :] = np.inf
    _summarise(index, summary, only_if_common)
    return summary


def slots_of_rows(index: Index) -> Ints:
    slots = np.empty_like(index.rows)
    slots[index.rows] = np.arange(len(slots))
    return slots


def new_walk() -> Walk:
    return Walk(aligned_empty(_MOST_LEVELS, WIDTH), np.empty(_MOST_LEVELS, np.int64))


@kernel
def _summarise(index: Index, summary: Floats, only_if_common: bool) -> None:
    for number in range(len(index.entry) - 1):
        values = lanes.load(summary, number * WIDTH)
        least = lanes.least(values)
        present = lanes.at_most(lanes.load(index.vacant, number * WIDTH), 0.0)
        if only_if_common and present & ~lanes.at_most(values, least):
            least = np.nan
        summary[index.entry[number]] = least


# The index as a heap, over `costs` from `least_below`.


@inlined
def set_cost(index: Index, costs: Floats, slot: int, cost: float) -> None:
    entry = slot
    while entry >= 0:
        costs[entry] = cost
        cost = lanes.least(lanes.load(costs, entry & ~7))
        entry = index.entry[entry >> 3]


@inlined
def cheapest(index: Index, costs: Floats) -> int:
    """The first slot of least cost."""
    number = root(index)
    while True:
        children = lanes.load(costs, number * WIDTH)
        lane = lanes.first_lane(lanes.at_most(children, lanes.least(children)))
        if number < len(index.blocks):
            return number * WIDTH + lane
        number = index.first_child[number] + lane


# Moving and removing points. The tree keeps its shape, and its boxes follow.


@kernel
def refit(index: Index) -> None:
    """Bring all boxes up to date after `move` and `remove`."""
    for number in range(len(index.entry) - 1):
        _fit_box(index, number)


@inlined
def refit_above(index: Index, slot: int) -> None:
    """Bring the boxes over one slot up to date."""
    number = slot >> 3
    while number != root(index):
        _fit_box(index, number)
        number = index.entry[number] >> 3


@inlined
def _fit_box(index: Index, number: int) -> None:
    """Bring the box of one block or node up to date with its children."""
    entry = index.entry[number]
    parent, lane = (entry >> 3) - len(index.blocks), entry & 7
    vacant = lanes.load(index.vacant, number * WIDTH)
    index.vacant[entry] = lanes.least(vacant)
    for column in range(index.boxes.shape[1]):
        lows, highs = _extents(index, number, column)
        index.boxes[parent, column, 0, lane] = lanes.least(lows + vacant)
        index.boxes[parent, column, 1, lane] = lanes.greatest(highs - vacant)


@inlined
def _extents(index: Index, number: int, column: int) -> tuple[Lanes, Lanes]:
    """The least and the greatest value of each child in one column."""
    node = number - len(index.blocks)
    if node < 0:
        values = lanes.load(index.blocks, (number, column))
        return values, values
    return lanes.load(index.boxes, (node, column, 0)), lanes.load(index.boxes, (node, column, 1))


@inlined
def move(index: Index, slot: int, toward: int, share: float) -> None:
    """Move a point by `share` of the way to the point in another slot."""
    for column in range(index.points.shape[1]):
        index.points[slot, column] += share * (index.points[toward, column] - index.points[slot, column])
        index.blocks[slot >> 3, column, slot & 7] = index.points[slot, column]


@inlined
def remove(index: Index, slot: int) -> None:
    index.vacant[slot] = np.inf


# Walking. A search starts at `root(index)` with depth -1, calls `descend` on each node with its own bounds for the
# children, and asks `advance` where to go next.


@inlined
def root(index: Index) -> int:
    return len(index.entry) - 1


@inlined
def to_children(index: Index, queries: Floats, row: int, number: int, farthest: bool) -> Lanes:
    """The reduced distances to the points of a block, or their bounds for the children of a node."""
    if number < len(index.blocks):
        return to_points(index.metric, queries, (row,), index.blocks, number)
    return to_boxes(index.metric, queries, (row,), index.boxes, number - len(index.blocks), farthest)


@inlined
def from_box(index: Index, entry: int, number: int) -> Lanes:
    """The least reduced distances from the box of a subtree to the children of a block or node."""
    parent, lane = np.uint64((entry >> 3) - len(index.blocks)), np.uint64(entry & 7)
    total = lanes.filled(0.0, 0.0)
    for column in range(index.boxes.shape[1]):
        lows, highs = _extents(index, number, column)
        low, high = index.boxes[parent, column, 0, lane], index.boxes[parent, column, 1, lane]
        gap = lanes.maximum(lanes.maximum(lows - high, low - highs), 0.0)
        total = with_column(index.metric.form, total, gap, index.metric.caps[column])
    return total


@inlined
def descend(walk: Walk, depth: int, node: int, bounds: Lanes) -> int:
    lanes.store(walk.bounds, depth + 1, bounds)
    walk.nodes[np.uint64(depth + 1)] = node
    return depth + 1


@inlined
def advance(index: Index, walk: Walk, depth: int, radius: float) -> tuple[int, int, float]:
    """The depth, number and bound of the nearest child left whose bound is at most `radius`; number -1 at the end."""
    while depth >= 0:
        bounds = lanes.load(walk.bounds, depth)
        if lanes.at_most(bounds, radius):
            least = lanes.least(bounds)
            lane = lanes.first_lane(lanes.at_most(bounds, least))
            lanes.store(walk.bounds, depth, lanes.where_equal(lanes.lane_numbers(), lane, np.inf, bounds))
            return depth, index.first_child[np.uint64(walk.nodes[np.uint64(depth)])] + lane, least
        depth -= 1
    return depth, -1, np.inf
