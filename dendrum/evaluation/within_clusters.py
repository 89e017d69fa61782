"""What DBCV needs of the pairs within each cluster. A call takes many clusters, so that small ones cost little."""

from typing import NamedTuple, Self

import numpy as np

from dendrum.arrays import Floats, Ints
from dendrum.geometry.distances import QUAD, aligned_empty, finish, pack, quad, to_block
from dendrum.geometry.metric import Metric
from dendrum.geometry.space import Space
from dendrum.geometry.spanning_tree import Edges, spanning_tree
from dendrum.runtime import lanes, progress
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH
from dendrum.runtime.threads import in_parallel

#: Up to this size, a look at all pairs of a cluster costs less than building its index.
_MOST_ROWS_FOR_PRIM = 1000


class Members(NamedTuple):
    """Rows in the order of their clusters. A row's position in that order is its *slot*."""

    metric: Metric
    #: All rows of the space, and the row in each slot.
    points: Floats
    rows: Ints
    blocks: Floats
    #: Where each cluster starts, and where the last one stops.
    starts: Ints

    @classmethod
    def of(cls, space: Space, rows: Ints, clusters: Ints) -> Self:
        starts = np.searchsorted(clusters, np.arange(clusters[-1] + 2))
        return cls(space.formula, space.values, rows, pack(space.values.take(rows, axis=0)), starts)


def core_distances(space: Space, members: Members) -> Floats:
    """By slot, (the mean over the cluster's others of 1 / distance^d)^(-1/d), where d is the number of dimensions."""
    columns, sizes = space.values.shape[1], np.diff(members.starts)
    dimensions = 2 if space.metric == "haversine" else columns
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    nearest, sums = np.empty(len(clusters)), np.empty(len(clusters))
    # Wide rows go many at a time, so that a block serves them all while it is in the cache.
    together, largest = QUAD * min(1 + columns // 16, 8), int(sizes.max())

    def work(start: int, stop: int) -> None:
        distances = aligned_empty(together, largest // WIDTH + 2, WIDTH)
        _sum_powers(members, clusters, dimensions, distances, nearest, sums, start, stop)

    in_parallel(work, len(clusters), together * (1 + 2**24 // (together * largest * (columns + 16))), report=True)
    return np.where(sums > 0, nearest, 0.0) * ((sizes[clusters] - 1) / np.maximum(sums, 1.0)) ** (1 / dimensions)


def spanning_trees(space: Space, members: Members, floors: Floats) -> Edges:
    """Each cluster's minimum spanning tree, between slots. No edge is shorter than the floor at either end."""
    slots, starts = len(floors), members.starts
    # Each slot but its cluster's first holds one edge.
    edges = Edges(np.arange(slots), np.full(slots, -1), np.full(slots, np.inf))
    is_small = np.diff(starts) <= _MOST_ROWS_FOR_PRIM
    small = np.flatnonzero(is_small)

    def grow_small(first: int, last: int) -> None:
        joined, distances = np.empty(_MOST_ROWS_FOR_PRIM, bool), np.empty(_MOST_ROWS_FOR_PRIM + 2 * WIDTH)
        _grow_by_prim(members, floors, small[first:last], joined, distances, edges)

    in_parallel(grow_small, len(small), 1 + len(small) // 16)
    for start, stop in zip(starts[:-1][~is_small], starts[1:][~is_small], strict=True):
        with progress.part(start / slots, stop / slots):
            tree = spanning_tree(space.take(members.rows[start:stop]).index, floors[start:stop])
        for whole, part in zip(edges, (start + tree.sources, start + tree.targets, tree.lengths), strict=True):
            whole[start + 1 : stop] = part
    return Edges._make(np.delete(part, starts[:-1]) for part in edges)


@inlined
def _take_distances(members: Members, first: int, last: int, start: int, stop: int, distances: Floats) -> None:
    """From the slots `first` to `last` to the blocks of a cluster. Infinite at 0, and for the slots of others."""
    for block in range(start // WIDTH, -(-stop // WIDTH)):
        slots = lanes.lane_numbers() + block * WIDTH
        for slot in range(first, last, QUAD):
            reduced = to_block(members.metric, members.points, quad(members.rows, slot, last), members.blocks, block)
            found = lanes.where_less(0.0, reduced, finish(members.metric, reduced), np.inf)
            groups = lanes.groups_of(
                lanes.where_less(slots, start, np.inf, lanes.where_less(slots, stop, found, np.inf))
            )
            for member in range(QUAD):
                lanes.store(distances, (slot - first + member, block - start // WIDTH), groups[member])


@kernel
def _sum_powers(
    members: Members,
    clusters: Ints,
    exponent: int,
    distances: Floats,
    nearest: Floats,
    sums: Floats,
    first: int,
    end: int,
) -> None:
    """For each slot, the sum of (nearest / distance)^exponent. In units of the nearest distance no power overflows."""
    while first < end:
        start, stop = members.starts[clusters[first]], members.starts[clusters[first] + 1]
        last, blocks = min(first + len(distances), stop, end), -(-stop // WIDTH) - start // WIDTH
        _take_distances(members, first, last, start, stop, distances)
        for slot in range(first, last):
            least, total = lanes.filled(np.inf, 0.0), lanes.filled(0.0, 0.0)
            for block in range(blocks):
                least = lanes.minimum(least, lanes.load(distances, (slot - first, block)))
            unit = nearest[slot] = lanes.least(least)
            for block in range(blocks):
                base, power, bits = (
                    unit / lanes.load(distances, (slot - first, block)),
                    lanes.filled(1.0, 0.0),
                    exponent,
                )
                while bits:
                    # What is too small to count becomes 0 before it can underflow, which is very slow. So does NaN.
                    base = lanes.where_less(1e-20, base, base, 0.0)
                    if bits & 1:
                        power = power * base
                    base, bits = base * base, bits >> 1
                total = total + power
            sums[slot] = lanes.total(total)
        first = last


@kernel
def _grow_by_prim(
    members: Members, floors: Floats, clusters: Ints, joined: np.ndarray, distances: Floats, edges: Edges
) -> None:
    """Each slot outside the tree holds its shortest edge into it. A tie goes to the lower slot."""
    for cluster in clusters:
        start, stop = members.starts[cluster], members.starts[cluster + 1]
        joining, skipped = start, start // WIDTH * WIDTH
        joined[: stop - start] = False
        while joining >= 0:
            joined[joining - start], row = True, (members.rows[joining],)
            for block in range(start // WIDTH, -(-stop // WIDTH)):
                reduced = to_block(members.metric, members.points, row, members.blocks, block)
                lanes.store(distances, block * WIDTH - skipped, reduced)
            nearest, least = -1, np.inf
            for slot in range(start, stop):
                if not joined[slot - start]:
                    length = max(distances[slot - skipped], floors[slot], floors[joining])
                    if (length, joining) < (edges.lengths[slot], edges.targets[slot]):
                        edges.lengths[slot], edges.targets[slot] = length, joining
                    if edges.lengths[slot] < least:
                        nearest, least = slot, edges.lengths[slot]
            joining = nearest
