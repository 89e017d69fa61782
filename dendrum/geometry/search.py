"""The one nearest-neighbour search, by a walk down the index or, where that prunes too little, by a scan.

A scan of wide rows is screened. All routes are exact and give the same answer. A tie goes to the lower row, and no
point is its own neighbour.
"""

import numpy as np

from dendrum.arrays import Ints
from dendrum.geometry.distances import (
    QUAD,
    Rows,
    blocks_per_stretch,
    quad,
    rows_per_batch,
    to_block,
    to_boxes,
    to_points,
)
from dendrum.geometry.index import Index, Walk, advance, descend, new_walk, root
from dendrum.geometry.metric import SQUARES
from dendrum.geometry.packets import MOST_POINTS, new_packet, walk_in_packets
from dendrum.geometry.query import (
    Found,
    Rules,
    beats,
    costs_under,
    make_rules,
    nothing_found,
    offer_block,
    rules_for_outsiders,
)
from dendrum.geometry.screening import Screen
from dendrum.runtime import lanes
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH
from dendrum.runtime.threads import in_parallel

__all__ = [
    "Found",
    "Rules",
    "make_rules",
    "nothing_found",
    "rules_for_outsiders",
    "scan",
    "scan_blocks",
    "search",
    "walk_to_nearest",
    "walks_pay",
]

#: A step of a walk costs about as much as this many blocks of a scan.
STEP_COST = 5
_BLOCKS_ALWAYS_WALKED = 128
_PROBES, _WIDE_PROBES = 64, 8
#: Past these, measured, a packet is no faster than its queries one by one.
_MOST_COLUMNS_FOR_PACKETS, _MOST_NEIGHBORS_FOR_PACKETS = 3, 10
#: From here on, measured, four near queries walk faster together. A step of theirs costs about two of one alone.
_LEAST_COLUMNS_FOR_QUADS, _QUAD_STEP = 8, 2
_QUERIES_WORTH_A_CALL, _PACKED_QUERIES_WORTH_A_CALL = 128, 2048
#: With less, measured, rounding the rows costs more than screening by them saves.
_LEAST_SCREENED_COLUMNS, _LEAST_SCREENED_QUERIES, _LEAST_SCREENED_BLOCKS = 96, 128, 16
_SCREENED_AT_ONCE = 128
#: So many blocks are screened in the time that a scan takes for one.
_SCREENING_GAIN = 2


def walks_pay(index: Index, count: int = 1) -> bool:
    """Whether the tree prunes enough to beat a scan. That depends on the data's own dimension, so it is tried."""
    if index.boxes.shape[1] == 0:
        return False
    # A wasted walk of a small index costs less than the trial would, unless its rows are wide.
    if len(index.blocks) * max(1, index.points.shape[1] // 16) <= _BLOCKS_ALWAYS_WALKED:
        return True
    probes = np.linspace(0, len(index.rows) - 1, _PROBES).astype(np.int64)
    steps = _walk_all(index, make_rules(index), probes, nothing_found(_PROBES, count), 0, _PROBES, new_walk())
    return steps * STEP_COST < _PROBES * len(index.blocks)


def _can_screen(index: Index, queries: int, blocks: int, count: int) -> bool:
    return (
        index.metric.form == SQUARES
        and index.points.shape[1] >= _LEAST_SCREENED_COLUMNS
        and queries >= _LEAST_SCREENED_QUERIES
        and blocks >= _LEAST_SCREENED_BLOCKS * count
    )


def search(index: Index, rules: Rules, queries: Ints, found: Found, *, walking: bool, report: bool = False) -> int:
    """Fill `found` with the neighbours of the slots `queries`. Returns the work done, in blocks scanned."""
    if not walking or _scan_beats_walks(index, rules, queries, found):
        scan(index, rules, queries, found, range(len(index.blocks)), report=report)
        return len(queries) * len(index.blocks)
    in_packets = found.costs.shape[1] <= _MOST_NEIGHBORS_FOR_PACKETS and _packets_pay(index, rules, queries)
    in_quads, steps = _quads_pay(index, rules, queries), []

    def work(start: int, stop: int) -> None:
        # A packet is bounded by its block's box, and a vacant slot may lie outside that.
        if in_packets and not index.vacant[queries[start:stop]].any():
            steps.append(walk_in_packets(index, rules, queries, found, start, stop, new_packet(found.costs.shape[1])))
            return
        walk = new_walk()
        rest = stop - (stop - start) % QUAD if in_quads else start
        if start < rest:
            steps.append(_QUAD_STEP * _walk_in_quads(index, rules, queries, found, start, rest, walk))
        if rest < stop:
            steps.append(_walk_all(index, rules, queries, found, rest, stop, walk))

    worth_a_call = _PACKED_QUERIES_WORTH_A_CALL if in_packets else _QUERIES_WORTH_A_CALL
    in_parallel(work, len(queries), min(8192, max(worth_a_call, len(queries) // 16)), report=report)
    return sum(steps) * STEP_COST


def _scan_beats_walks(index: Index, rules: Rules, queries: Ints, found: Found) -> bool:
    """A tree that leads to a wide row's neighbours may yet prune nothing on the way to another group."""
    if index.points.shape[1] < _LEAST_SCREENED_COLUMNS or len(queries) < 4 * _WIDE_PROBES:
        return False
    gain = _SCREENING_GAIN if _can_screen(index, len(queries), len(index.blocks), found.costs.shape[1]) else 1
    probes = np.linspace(0, len(queries) - 1, _WIDE_PROBES).astype(np.int64)
    trial = Found(found.costs[probes], found.slots[probes])
    steps = _walk_all(index, rules, queries[probes], trial, 0, len(probes), new_walk())
    return steps * STEP_COST * gain > len(probes) * len(index.blocks)


def _packets_pay(index: Index, rules: Rules, queries: Ints) -> bool:
    """Only in few columns are the walks of a whole block alike."""
    if rules.outsiders or index.points.shape[1] > _MOST_COLUMNS_FOR_PACKETS:
        return False
    return _BLOCKS_ALWAYS_WALKED < len(index.blocks) < MOST_POINTS // WIDTH and _mostly_in_runs(queries)


def _quads_pay(index: Index, rules: Rules, queries: Ints) -> bool:
    return not rules.outsiders and index.points.shape[1] >= _LEAST_COLUMNS_FOR_QUADS and _mostly_in_runs(queries)


def _mostly_in_runs(queries: Ints) -> bool:
    """Whether most queries follow another of their block."""
    step = max(16, len(queries) // 1024 | 1)
    return bool(2 * np.count_nonzero(queries[1::step] >> 3 == queries[:-1:step] >> 3) > len(queries) / step)


def scan(index: Index, rules: Rules, queries: Ints, found: Found, blocks: range, *, report: bool = False) -> None:
    """Improve `found` with the points of some blocks."""
    screen = Screen(index, blocks) if _can_screen(index, len(queries), len(blocks), found.costs.shape[1]) else None
    # Among many ties a screen passes too much. It is dropped once it has lost time, which changes no answer.
    blocks_saved = 0

    def work(start: int, stop: int) -> None:
        nonlocal blocks_saved
        if screen and blocks_saved >= 0:
            measured = screen.scan(rules, queries[start:stop], Found(found.costs[start:stop], found.slots[start:stop]))
            blocks_saved += (stop - start) * len(blocks) - STEP_COST * measured
        else:
            scan_blocks(index, rules, queries, found, (start, stop), (blocks.start, blocks.stop))

    batch = _SCREENED_AT_ONCE if screen else rows_per_batch(len(queries), index.points.shape[1], len(blocks))
    in_parallel(work, len(queries), batch, report=report)


@inlined
def walk_to_nearest(index: Index, rules: Rules, slot: int, found: Found, query: int, walk: Walk) -> int:
    """Fill row `query` of `found` with the neighbours of one slot. Returns the steps taken."""
    return _walk_together(index, rules, (slot,), found, query, walk)


@inlined
def _walk_together(index: Index, rules: Rules, slots: Rows, found: Found, first: int, walk: Walk) -> int:
    """The slots' rows of `found` run from `first`. All enter each subtree in which one of them may gain."""
    last = np.uint64(found.costs.shape[1] - 1)
    radius = found.costs[np.uint64(first), last]
    for member in range(1, len(slots)):
        radius = max(radius, found.costs[np.uint64(first + member), last])
    depth, number, bound, steps = -1, root(index), 0.0, 0
    while number >= 0:
        may_gain = bound < radius or depth < 0
        for member in range(len(slots)):
            # Among many equal points, only a subtree with a lower row can change the answer.
            query = np.uint64(first + member)
            may_gain = may_gain or beats(index, found, query, last, bound, rules.rows[index.entry[number]])
        steps += may_gain
        if may_gain and number < len(index.blocks):
            distances, radius = lanes.groups_of(to_points(index.metric, rules.askers, slots, index.blocks, number)), 0.0
            for member, slot in enumerate(slots):
                costs, own = costs_under(index, rules, slot, number, distances[member]), -1 if rules.outsiders else slot
                radius = max(radius, offer_block(index, found, np.uint64(first + member), own, number, costs))
        elif may_gain:
            node, bounds = number - len(index.blocks), lanes.filled(np.inf, 0.0)
            distances = lanes.groups_of(to_boxes(index.metric, rules.askers, slots, index.boxes, node, False))
            for member, slot in enumerate(slots):
                costs = costs_under(index, rules, slot, number, distances[member])
                if len(slots) > 1:
                    costs = lanes.where_less(found.costs[np.uint64(first + member), last], costs, np.inf, costs)
                bounds = lanes.minimum(bounds, costs) if member else costs
            depth = descend(walk, depth, number, bounds)
        depth, number, bound = advance(index, walk, depth, radius)
    return steps


@kernel
def _walk_all(index: Index, rules: Rules, queries: Ints, found: Found, start: int, stop: int, walk: Walk) -> int:
    steps = 0
    for query in range(start, stop):
        steps += walk_to_nearest(index, rules, queries[query], found, query, walk)
    return steps


@kernel
def _walk_in_quads(index: Index, rules: Rules, queries: Ints, found: Found, start: int, stop: int, walk: Walk) -> int:
    """Whole quads. One sum over many columns waits for each addition, so four take little longer."""
    steps = 0
    for first in range(start, stop, QUAD):
        steps += _walk_together(index, rules, quad(queries, first, stop), found, first, walk)
    return steps


@kernel
def scan_blocks(
    index: Index, rules: Rules, queries: Ints, found: Found, batch: tuple[int, int], blocks: tuple[int, int]
) -> None:
    start, stop = batch
    stretch, last = blocks_per_stretch(index.blocks), found.costs.shape[1] - 1
    for first_block in range(blocks[0], blocks[1], stretch):
        for first in range(start, stop, QUAD):
            slots = quad(queries, first, stop)
            places = (first, min(first + 1, stop - 1), min(first + 2, stop - 1), min(first + 3, stop - 1))
            for block in range(first_block, min(first_block + stretch, blocks[1])):
                distances = to_block(index.metric, rules.askers, slots, index.blocks, block)
                # No rule lowers a cost (sizes are 1 or more), so the distances alone rule out nearly every block.
                if lanes.at_most(distances, lanes.spread(found.costs, places, last)):
                    groups = lanes.groups_of(distances)
                    for member in range(min(QUAD, stop - first)):
                        costs = costs_under(index, rules, slots[member], block, groups[member])
                        offer_block(
                            index,
                            found,
                            np.uint64(first + member),
                            -1 if rules.outsiders else slots[member],
                            block,
                            costs,
                        )
