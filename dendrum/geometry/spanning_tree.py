"""The exact minimum spanning tree of a space, in linear memory.

Boruvka's method: in each round every component takes its shortest edge to another. A few neighbours of each point are
listed first. While one of them lies in another component it is that point's best edge, and afterwards the last one's
distance is a lower bound that spares most points a new search. Where searches prune too little, Prim's method joins
the remaining components in one pass over their pairs.
"""

from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dendrum.arrays import Floats, Ints
from dendrum.geometry.index import EVERYWHERE, Index, build_index, common_below
from dendrum.geometry.search import Found, make_rules, nothing_found, scan, search, walks_pay
from dendrum.geometry.union_find import unite
from dendrum.runtime import progress
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH
from dendrum.runtime.threads import LIGHT_BATCH, in_parallel, take_rows, thread_count

#: One in so many waiting points searches first. Their edges limit the others' searches, and show what those will cost.
_SCOUT_STEP = 32
#: A step of Prim's method costs about as much as scanning so many blocks, and one more for each point outside the tree.
_PRIM_STEP_COST = 20_000
_COMPONENTS_A_RUN = 2**15
#: The fate of a component's edge is 1 if it joins two trees, 0 if it closes a cycle, and until that is known this.
_LEAVES_ITS_RUN = -1

#: Every round passes over these, so they are kept narrow.
Slots: TypeAlias = NDArray[np.int32]


class Edges(NamedTuple):
    sources: Ints
    targets: Ints
    #: Reduced distances.
    lengths: Floats


class _Forest(NamedTuple):
    #: By slot: its component, numbered from 0.
    components: Slots
    #: By slot: the nearest point of another component, if it is known, or else -1; and its distance or a lower bound.
    partners: Slots
    bounds: Floats
    #: By slot: how many of its listed neighbours have been its partner.
    ranks: NDArray[np.int8]
    #: By component: its shortest known edge, and the slot that it starts from.
    shortest: Floats
    sources: Slots


def spanning_tree(index: Index, floors: Floats | None = None, neighbors: Found | None = None) -> Edges:
    """The edges between the index's rows, in no particular order.

    With `floors`, which are reduced distances by row, no edge is shorter than the floor at either of its ends.
    Whoever took the floors from each slot's nearest `neighbors` passes those too, which saves the longest search.
    They are overwritten.
    """
    floors = None if floors is None else floors[index.rows]
    size = len(index.rows)
    edges = Edges(np.empty(size - 1, np.int64), np.empty(size - 1, np.int64), np.empty(size - 1))
    # Searching past the edge that a point must beat gives it a bound that lasts. In few columns that is cheapest.
    listed, reach = (6, 3.0) if index.points.shape[1] <= 3 else (8, 1.25)
    listed = min(listed, size - 1)
    walking, rules = walks_pay(index, listed), make_rules(index, floors=floors)
    components, count = np.arange(size, dtype=np.int32), size
    if neighbors is None:
        neighbors = nothing_found(size, listed)
        with progress.part(0.0, 0.5):
            search(index, rules, np.arange(size), neighbors, walking=walking, report=True)
    elif floors is not None:
        in_parallel(partial(_raise_to_floors, neighbors, floors), size, LIGHT_BATCH)

    # At first each point is its own partner, so that the first round moves on to its list.
    partners, bounds, ranks = components.copy(), np.empty(size), np.zeros(size, np.int8)
    # The rounds share their room, since fresh memory costs as much as a pass over it.
    waiting, asked = np.empty(size, np.int64), Found(np.empty((size, 1)), np.empty((size, 1), np.int64))
    shortest, sources, all_numbers = np.empty(size), np.empty(size, np.int32), np.empty(size, np.int32)
    groups, fates = None, np.empty(size, np.int8)
    while count > 1:
        progress.report(1 - 0.5 * np.log(count) / np.log(size))
        forest = _Forest(components, partners, bounds, ranks, shortest[:count], sources[:count])
        in_parallel(partial(_pass_inner_neighbors, forest, neighbors), size, LIGHT_BATCH)
        # Each batch reads all slots for its own components, so there is one for each thread.
        in_parallel(partial(_take_known_edges, forest), count, max(LIGHT_BATCH // 4, -(-count // thread_count())))
        queries = waiting[: _list_hopeful(forest, waiting)]
        if len(queries):
            groups = common_below(index, components, groups)
            rules = rules._replace(groups=groups)
            for step in (_SCOUT_STEP, 1):
                slots = queries if step == 1 else queries[::step].copy()
                posed = _pose_queries(forest, slots, reach, asked)
                slots, found = slots[:posed], Found(asked.costs[:posed], asked.slots[:posed])
                work = search(index, rules, slots, found, walking=walking)
                _take_found_edges(forest, slots, found)
                if step > 1 and _prim_is_cheaper(components, count, work * step):
                    with progress.part(0.5, 1.0):
                        _join_by_prim(index, floors, components, count, edges)
                    count = 1
                    break
        if count > 1:
            numbers = all_numbers[:count]
            in_parallel(partial(_unite_within, forest, numbers, fates), count, _COMPONENTS_A_RUN)
            count = _join(forest, edges, numbers, fates)
            in_parallel(partial(_renumber, components, numbers), size, LIGHT_BATCH)
    return Edges(take_rows(index.rows, edges.sources), take_rows(index.rows, edges.targets), edges.lengths)


def _prim_is_cheaper(components: Slots, count: int, round_cost: float) -> bool:
    size = len(components)
    steps_cost = count * (_PRIM_STEP_COST + size)
    # Each round at least halves the components; where searches are dear, about three more rounds are to come.
    if 3 * round_cost < steps_cost:
        return False
    pairs_across = (size**2 - np.square(np.bincount(components), dtype=np.float64).sum()) / 2
    return bool(pairs_across / WIDTH + steps_cost < 3 * round_cost)


def _join_by_prim(index: Index, floors: Floats | None, components: Slots, count: int, edges: Edges) -> None:
    """Grow one tree a component at a time. Each point outside it keeps its nearest point inside."""
    index = build_index(index.points, index.metric, np.argsort(components, kind="stable"))
    components = components[index.rows]
    starts = np.searchsorted(components, np.arange(count + 1))
    rules = make_rules(index, groups=np.zeros_like(index.rows), floors=None if floors is None else floors[index.rows])
    outside, found = np.arange(len(components)), nothing_found(len(components), 1)
    joining = 0
    for edge in range(len(components) - count, len(components) - 1):
        start, stop = starts[joining], starts[joining + 1]
        rules.groups[start:stop] = 1.0
        leaving = np.searchsorted(outside, start) + np.arange(stop - start)
        outside = np.delete(outside, leaving)
        found = Found(np.delete(found.costs, leaving, axis=0), np.delete(found.slots, leaving, axis=0))
        scan(index, rules, outside, found, range(start // WIDTH, -(-stop // WIDTH)))
        nearest = found.costs.argmin()
        edges.sources[edge], edges.targets[edge] = index.rows[[outside[nearest], found.slots[nearest, 0]]]
        edges.lengths[edge] = found.costs[nearest, 0]
        joining = components[outside[nearest]]
        progress.report(1 - (len(outside) / len(components)) ** 2)


@kernel
def _raise_to_floors(neighbors: Found, floors: Floats, start: int, stop: int) -> None:
    """Keep the neighbours that no unlisted point can beat, in their new order. The other places hold that bound."""
    costs, slots = neighbors
    for slot in range(start, stop):
        bound, kept = max(costs[slot, costs.shape[1] - 1], floors[slot]), 0
        for rank in range(costs.shape[1]):
            neighbor = slots[slot, rank]
            cost = max(costs[slot, rank], floors[slot], floors[np.uint64(neighbor)])
            if cost <= bound:
                place, kept = kept, kept + 1
                while place > 0 and costs[slot, place - 1] > cost:
                    costs[slot, place], slots[slot, place] = costs[slot, place - 1], slots[slot, place - 1]
                    place -= 1
                costs[slot, place], slots[slot, place] = cost, neighbor
        for rank in range(kept, costs.shape[1]):
            costs[slot, rank], slots[slot, rank] = bound, -1


@inlined
def _offer_edge(forest: _Forest, slot: int | np.uint64) -> None:
    component = np.uint64(forest.components[slot])
    if forest.bounds[slot] < forest.shortest[component]:
        forest.shortest[component], forest.sources[component] = forest.bounds[slot], slot


@kernel
def _pass_inner_neighbors(forest: _Forest, neighbors: Found, start: int, stop: int) -> None:
    """Replace each partner that has joined its point's component with the next listed neighbour that has not."""
    for slot in range(np.uint64(start), np.uint64(stop)):
        partner = forest.partners[slot]
        while partner >= 0 and forest.components[np.uint64(partner)] == forest.components[slot]:
            rank = np.uint64(forest.ranks[slot])
            partner = -1
            if rank < neighbors.slots.shape[1]:
                partner, forest.bounds[slot] = neighbors.slots[slot, rank], neighbors.costs[slot, rank]
                forest.ranks[slot] += 1
            forest.partners[slot] = partner


@kernel
def _take_known_edges(forest: _Forest, start: int, stop: int) -> None:
    """Offer the known edges of some components. Their points lie close together, so the others are passed quickly."""
    forest.shortest[start:stop] = EVERYWHERE
    for slot in range(np.uint64(len(forest.components))):
        if start <= forest.components[slot] < stop and forest.partners[slot] >= 0:
            _offer_edge(forest, slot)


@kernel
def _list_hopeful(forest: _Forest, waiting: Ints) -> int:
    """The points that have no known edge, and may have a better one than their component's. Returns their count."""
    count = np.uint64(0)
    for slot in range(np.uint64(len(forest.components))):
        waiting[count] = slot
        count += np.uint64(_is_hopeful(forest, slot))
    return np.int64(count)  # type: ignore[return-value]


@inlined
def _is_hopeful(forest: _Forest, slot: int | np.uint64) -> bool:
    """Whether a search from this point may beat its component's edge."""
    return forest.bounds[slot] < forest.shortest[np.uint64(forest.components[slot])]


@kernel
def _pose_queries(forest: _Forest, slots: Ints, reach: float, found: Found) -> int:
    """Move the points that are still hopeful to the front, and give them their radii. Returns their count."""
    count = np.uint64(0)
    for slot in slots:
        slots[count], found.slots[count, 0] = slot, -1
        found.costs[count, 0] = min(forest.shortest[np.uint64(forest.components[np.uint64(slot)])], 1e300) * reach
        count += np.uint64(_is_hopeful(forest, np.uint64(slot)))
    return np.int64(count)  # type: ignore[return-value]


@kernel
def _take_found_edges(forest: _Forest, slots: Ints, found: Found) -> None:
    """A search that found nothing leaves its radius as the cost, which is the point's new lower bound."""
    for query, slot in enumerate(slots):
        forest.partners[slot], forest.bounds[slot] = found.slots[query, 0], found.costs[query, 0]
        if found.slots[query, 0] >= 0:
            _offer_edge(forest, np.uint64(slot))


@inlined
def _target(forest: _Forest, component: int) -> int:
    return forest.components[np.uint64(forest.partners[np.uint64(forest.sources[np.uint64(component)])])]


@kernel
def _unite_within(forest: _Forest, parents: Slots, fates: NDArray[np.int8], start: int, stop: int) -> None:
    """Follow the edges that stay within a run of components, as most do. Threads thus share no parent."""
    for component in range(start, stop):
        parents[np.uint64(component)] = component
    for component in range(start, stop):
        target = _target(forest, component)
        fates[np.uint64(component)] = unite(parents, component, target) if start <= target < stop else _LEAVES_ITS_RUN


@kernel
def _join(forest: _Forest, edges: Edges, parents: Slots, fates: NDArray[np.int8]) -> int:
    """Add each component's edge, unless it closes a cycle of equal edges. Returns the components left.

    `parents` goes out with the new number of each component.
    """
    edge = len(forest.components) - len(parents)
    for component in range(len(parents)):
        if fates[component] == _LEAVES_ITS_RUN:
            fates[component] = unite(parents, component, _target(forest, component))
        # An edge that closes a cycle is written too, and then overwritten: that is cheaper than a branch.
        if edge < len(edges.lengths):
            source, place = np.uint64(forest.sources[component]), np.uint64(edge)
            edges.sources[place], edges.targets[place] = source, forest.partners[source]
            edges.lengths[place] = forest.bounds[source]
        edge += fates[component]
    count = 0
    for component, parent in enumerate(parents):
        # A parent has the lower number, so its own new number is known by now.
        parents[component] = count
        parents[component] = parents[np.uint64(parent)]
        count += parent == component
    return count


@kernel
def _renumber(components: Slots, numbers: Slots, start: int, stop: int) -> None:
    for slot in range(np.uint64(start), np.uint64(stop)):
        components[slot] = numbers[np.uint64(components[slot])]
