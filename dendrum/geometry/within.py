"""Searches within a fixed radius, which never store a neighbourhood.

The eight points of a block walk the index together, led by their box, and meet each block that they reach in one
sweep. A space without boxes has bounds of 0, so there the same walk visits every block.
"""

from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from dendrum.arrays import Flags, Floats, Ints
from dendrum.geometry.distances import QUAD, aligned_empty, finished, to_block
from dendrum.geometry.index import (
    EVERYWHERE,
    Index,
    Walk,
    advance,
    common_below,
    descend,
    from_box,
    least_below,
    new_walk,
    refit,
    root,
)
from dendrum.geometry.space import Space
from dendrum.geometry.union_find import find_root, unite
from dendrum.runtime import lanes, progress
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH, Lanes
from dendrum.runtime.threads import in_parallel, thread_count

#: How many blocks each block may meet in each round. What the early rounds join, the later ones skip by whole subtrees.
_ROUND_BUDGETS = (16, 64, 512, 2**62)
#: Each thread joins points in a forest of its own, so this bounds the memory.
_MOST_FORESTS = 8


class _Round(NamedTuple):
    radius: float
    budget: int
    #: By entry: the root that all points below shared when the round began, or NaN; and the first slot below.
    common: Floats
    first_slots: Floats
    #: By block: whether it still has earlier blocks to meet.
    pending: Flags


def reduced_radius(space: Space, distance: float) -> float:
    """The greatest reduced distance that comes to `distance` or less, so that a pair right on the rim is inside."""
    # Floats that are not negative rise with their bits, so the search is over those.
    low, high = 0, int(np.float64(EVERYWHERE).view(np.int64))
    while low < high:
        middle = (low + high + 1) // 2
        inside = finished(space.formula, np.array([middle]).view(np.float64), space.unit)[0] <= distance
        low, high = (middle, high) if inside else (low, middle - 1)
    return float(np.int64(low).view(np.float64))


def keeping(index: Index, kept: Flags) -> Index:
    """A copy of the index in which searches find only the slots that `kept` marks.

    The others no longer lie in its boxes, so they can search it only as outsiders.
    """
    vacant, boxes = aligned_empty(len(index.vacant)), aligned_empty(*index.boxes.shape)
    vacant[:], boxes[:] = index.vacant, index.boxes
    np.putmask(vacant[: len(kept)], ~kept, np.inf)
    thinned = index._replace(vacant=vacant, boxes=boxes)
    refit(thinned)
    return thinned


def count_within(index: Index, radius: float, most: int, weights: Ints) -> Floats:
    """By slot: the `weights` of the points within a reduced `radius`, itself included, counted up to `most`."""
    counts, padded = aligned_empty(len(index.blocks) * WIDTH), np.zeros((len(index.blocks) * WIDTH, 1))
    padded[: len(index.rows), 0] = weights

    def work(start: int, stop: int) -> None:
        _count(index, padded, radius, float(most), counts, (start, stop), new_walk())

    in_parallel(work, len(index.blocks), _blocks_a_batch(index), report=True)
    return counts[: len(index.rows)]


def components_within(index: Index, radius: float) -> Ints:
    """By slot: the lowest slot that steps within a reduced `radius` lead to. A vacant slot stays alone."""
    size, blocks = len(index.rows), len(index.blocks)
    roots = np.arange(size)
    first_slots = least_below(index, roots)
    pending = index.vacant[index.entry[:blocks]] == 0
    for number, budget in enumerate(_ROUND_BUDGETS):
        if pending.any():
            common = common_below(index, roots + index.vacant[:size])
            with progress.part(0.1 * number, 0.1 * (number + 1) if budget < blocks else 1.0):
                _run_round(index, _Round(radius, budget, common, first_slots, pending), roots)
    return roots


def _blocks_a_batch(index: Index) -> int:
    columns = index.points.shape[1]
    return max(8, min(max(len(index.blocks) // 64, 256 // columns), 4096 // columns))


def _run_round(index: Index, this_round: _Round, roots: Ints) -> None:
    forests = [roots.copy() for _ in range(min(thread_count(), _MOST_FORESTS))]
    idle: SimpleQueue[Ints] = SimpleQueue()
    for forest in forests:
        idle.put(forest)

    def work(start: int, stop: int) -> None:
        parents = idle.get()
        try:
            _join_blocks(index, this_round, parents, start, stop, new_walk())
        finally:
            idle.put(parents)

    in_parallel(work, len(index.blocks), _blocks_a_batch(index), report=True)
    for forest in forests:
        _absorb(roots, forest)


@kernel
def _absorb(roots: Ints, parents: Ints) -> None:
    """Add another forest's unions, and point every slot at its root."""
    for slot in range(len(roots)):
        if parents[slot] != slot and parents[slot] != roots[slot]:
            unite(roots, slot, parents[slot])
    for slot in range(len(roots)):
        roots[slot] = roots[np.uint64(roots[slot])]


@inlined
def _to_child_boxes(index: Index, block: int, number: int) -> Lanes:
    """The least reduced distances from a block's box to the boxes of a node's children."""
    return lanes.maximum(from_box(index, index.entry[block], number), lanes.load(index.vacant, number * WIDTH))


@inlined
def _next_in_reach(index: Index, walk: Walk, depth: int, radius: float, block: int, asking: int) -> tuple[int, int]:
    """As `advance`, but past what none of the lanes `asking` reaches. One stray point makes a block's box huge."""
    while True:
        depth, number, _ = advance(index, walk, depth, radius)
        # In few columns the test costs more than it saves.
        if number < 0 or index.boxes.shape[1] <= 3:
            return depth, number
        if asking & lanes.at_most(from_box(index, index.entry[np.uint64(number)], block), radius):
            return depth, number


@inlined
def _from_quad(index: Index, first: int, block: int) -> Lanes:
    """Reduced distances from four slots in a row to a block. The last slot stands in for those past the end."""
    last = len(index.rows) - 1
    slots = (min(first, last), min(first + 1, last), min(first + 2, last), min(first + 3, last))
    return to_block(index.metric, index.points, slots, index.blocks, block)


@kernel
def _count(
    index: Index, weights: Floats, radius: float, most: float, counts: Floats, blocks: tuple[int, int], walk: Walk
) -> None:
    """`weights` is [slot, 0], filled up to whole blocks with 0."""
    for block in range(blocks[0], blocks[1]):
        found = lanes.filled(0.0, 0.0)
        depth, number = -1, root(index)
        while number >= 0:
            if number >= len(index.blocks):
                depth = descend(walk, depth, number, _to_child_boxes(index, block, number))
            else:
                # Distances are symmetric, so the other block's points ask, and the lanes are ours.
                for first in range(number * WIDTH, (number + 1) * WIDTH, QUAD):
                    theirs = lanes.spread(weights, (first, first + 1, first + 2, first + 3), 0)
                    inside = lanes.groups_of(lanes.where_less(radius, _from_quad(index, first, block), 0.0, theirs))
                    found = found + ((inside[0] + inside[1]) + (inside[2] + inside[3]))
            asking = lanes.at_most(found, most - 1.0)
            if not asking:
                break
            depth, number = _next_in_reach(index, walk, depth, radius, block, asking)
        lanes.store(counts, block * WIDTH, lanes.minimum(found, most))


@inlined
def _known_to_be_joined(parents: Ints, ours: float, theirs: float) -> bool:
    if np.isnan(ours) or np.isnan(theirs):
        return False
    return ours == theirs or find_root(parents, int(ours)) == find_root(parents, int(theirs))


@inlined
def _join_pairs(index: Index, radius: float, parents: Ints, block: int, other: int) -> None:
    vacant = lanes.load(index.vacant, other * WIDTH)
    for first in range(block * WIDTH, (block + 1) * WIDTH, QUAD):
        near = lanes.at_most(_from_quad(index, first, other) + vacant, radius)
        slot = first
        while near:
            mine = near & 0xFF if index.vacant[np.uint64(slot)] == 0 else 0
            while mine:
                partner = other * WIDTH + lanes.first_lane(mine)
                mine &= mine - 1
                if parents[np.uint64(slot)] != parents[np.uint64(partner)]:
                    unite(parents, slot, partner)
            near >>= WIDTH
            slot += 1


@kernel
def _join_blocks(index: Index, this_round: _Round, parents: Ints, start: int, stop: int, walk: Walk) -> None:
    """Each block meets itself and the blocks before it, until its budget is spent."""
    for block in range(start, stop):
        if not this_round.pending[block]:
            continue
        ours = this_round.common[index.entry[block]]
        depth, number, met = -1, root(index), 0
        while number >= 0 and met < this_round.budget:
            if depth < 0 or not _known_to_be_joined(parents, ours, this_round.common[index.entry[number]]):
                if number >= len(index.blocks):
                    firsts = lanes.load(this_round.first_slots, number * WIDTH)
                    bounds = lanes.where_less(block * WIDTH, firsts, np.inf, _to_child_boxes(index, block, number))
                    depth = descend(walk, depth, number, bounds)
                else:
                    _join_pairs(index, this_round.radius, parents, block, number)
                    met += 1
            depth, number, _ = advance(index, walk, depth, this_round.radius)
        this_round.pending[block] = number >= 0
