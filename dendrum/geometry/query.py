"""What a search for neighbours asks, and where its answer goes."""

from typing import NamedTuple

import numpy as np

from dendrum.arrays import Floats, Ints
from dendrum.geometry.index import EVERYWHERE, Index, common_below, least_below
from dendrum.runtime import lanes
from dendrum.runtime.kernels import inlined
from dendrum.runtime.lanes import WIDTH, Lanes
from dendrum.runtime.threads import LIGHT_BATCH, in_parallel


class Rules(NamedTuple):
    """What "nearest" means. The arrays go by entry, and an empty one does not apply."""

    #: The least row, which settles ties.
    rows: Floats
    #: Points of the same group are not neighbours.
    groups: Floats
    #: The cost of a pair is its squared distance times the `ward_factors` of these.
    sizes: Floats
    #: No pair costs less than the floor of either point, as under mutual reachability.
    floors: Floats
    #: The points that queries refer to: those of the index, or outsiders, to which only the rule on ties applies.
    askers: Floats
    outsiders: bool


class Found(NamedTuple):
    """For each query, the costs of its neighbours, rising, and their slots. A slot of -1 means that there is none."""

    costs: Floats
    slots: Ints


def make_rules(
    index: Index, *, groups: Ints | None = None, sizes: Floats | None = None, floors: Floats | None = None
) -> Rules:
    """Rules from arrays that go by slot."""
    return Rules(
        least_below(index, index.rows),
        np.empty(0) if groups is None else common_below(index, groups),
        np.empty(0) if sizes is None else least_below(index, sizes),
        np.empty(0) if floors is None else least_below(index, floors),
        index.points,
        False,
    )


def rules_for_outsiders(index: Index, points: Floats) -> Rules:
    """Queries then number the rows of `points`."""
    return make_rules(index)._replace(askers=np.ascontiguousarray(points), outsiders=True)


def nothing_found(queries: int, count: int, radius: float | Floats = EVERYWHERE) -> Found:
    """Room for `count` neighbours of each query, which must cost no more than its `radius`."""
    found = Found(np.empty((queries, count)), np.empty((queries, count), np.int64))

    def clear(start: int, stop: int) -> None:
        found.costs[start:stop] = radius[start:stop, None] if isinstance(radius, np.ndarray) else radius
        found.slots[start:stop] = -1

    in_parallel(clear, queries, LIGHT_BATCH)
    return found


@inlined
def ward_factors(size: float, sizes: Lanes) -> Lanes:
    return 2.0 * size * sizes / (size + sizes)


@inlined
def costs_under(index: Index, rules: Rules, entry: int, number: int, distances: Lanes) -> Lanes:
    """The costs from an entry to the children of a block or node. Where either side is a subtree, they are bounds."""
    if len(rules.sizes):
        distances = distances * ward_factors(rules.sizes[np.uint64(entry)], lanes.load(rules.sizes, number * WIDTH))
    if len(rules.floors):
        floors = lanes.maximum(lanes.load(rules.floors, number * WIDTH), rules.floors[np.uint64(entry)])
        distances = lanes.maximum(distances, floors)
    if len(rules.groups):
        groups = lanes.load(rules.groups, number * WIDTH)
        distances = lanes.where_equal(groups, rules.groups[np.uint64(entry)], np.inf, distances)
    return lanes.maximum(distances, lanes.load(index.vacant, number * WIDTH))


@inlined
def beats(index: Index, found: Found, query: np.uint64, place: np.uint64, cost: float, row: float) -> bool:
    """Whether a candidate comes before the neighbour at `place`."""
    if cost != found.costs[query, place]:
        return cost < found.costs[query, place]
    return found.slots[query, place] < 0 or row < index.rows[found.slots[query, place]]


@inlined
def offer_block(index: Index, found: Found, query: np.uint64, slot: int, block: int, costs: Lanes) -> float:
    """Insert the points of a block that are near enough, but not `slot`. Returns the cost of the last neighbour."""
    one, eight = np.uint64(1), np.uint64(WIDTH)
    last = np.uint64(found.costs.shape[1]) - one
    near = lanes.at_most(costs, found.costs[query, last])
    if slot >> 3 == block:
        near &= ~(1 << (slot & 7))
    while near:
        lane = lanes.first_lane(near)
        near &= near - 1
        cost, candidate = lanes.in_lane(costs, lane), block * WIDTH + lane
        row = index.rows[np.uint64(candidate)]
        if beats(index, found, query, last, cost, row):
            place = last
            # In a long list, eight neighbours make way at once.
            while place >= eight and cost < found.costs[query, place - eight]:
                place -= eight
                lanes.store(found.costs, (query, place + one), lanes.load(found.costs, (query, place)))
                lanes.store(found.slots, (query, place + one), lanes.load(found.slots, (query, place)))
            while place > 0 and beats(index, found, query, place - one, cost, row):
                found.costs[query, place] = found.costs[query, place - one]
                found.slots[query, place] = found.slots[query, place - one]
                place -= one
            found.costs[query, place], found.slots[query, place] = cost, candidate
    return found.costs[query, last]
