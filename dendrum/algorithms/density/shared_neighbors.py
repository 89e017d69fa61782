"""The shared-neighbour graph of Jarvis-Patrick and SNN, over the distinct rows.

Two rows that are in each other's list of neighbours have a *strength*: the rows that their lists share, plus one, as
in R's dbscan. Every other pair has none.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dendrum.algorithms.density.neighbor_lists import lists_of_slots
from dendrum.algorithms.density.parameters import MOST_USUAL_NEIGHBORS
from dendrum.algorithms.density.piles import Piles
from dendrum.algorithms.density.sharing import once
from dendrum.arrays import NOISE, Flags, Ints
from dendrum.geometry.space import Space
from dendrum.geometry.union_find import unite
from dendrum.runtime import progress
from dendrum.runtime.kernels import kernel
from dendrum.runtime.threads import in_parallel

#: In many dimensions a few central rows fill every list, and short lists leave the others without a mutual neighbour.
_ENOUGH_MUTUAL = 0.65


class SharedNeighbors(NamedTuple):
    #: [row, rank]: the neighbours, nearest first, and the strength of each pair.
    lists: NDArray[np.int32]
    strengths: NDArray[np.int16]


def shared_neighbors(piles: Piles, neighbors: int, *, may_lengthen: bool) -> tuple[SharedNeighbors, int]:
    """The graph, and the length of list that it was made with."""
    longer = min(2 * neighbors, MOST_USUAL_NEIGHBORS, len(piles.space) // 5) if may_lengthen else 0
    with progress.part(0.0, 0.5 if longer > neighbors else 1.0):
        graph = once("graph", piles, neighbors, lambda: _graph(piles, neighbors))
    if longer <= neighbors or np.mean(graph.strengths > 0) >= _ENOUGH_MUTUAL:
        return graph, neighbors
    with progress.part(0.5, 1.0):
        return once("longer graph", piles, longer, lambda: _graph(piles, longer)), longer


def _graph(piles: Piles, neighbors: int) -> SharedNeighbors:
    size = len(piles.space)
    with progress.part(0.0, 0.85):
        lists = _neighbor_lists(piles.space, min(neighbors, size - 1))
    graph = SharedNeighbors(lists, np.zeros(lists.shape, np.int16))
    # Rows in the index's order find their neighbours' lists in the cache.
    rows = piles.space.index.rows

    def work(start: int, stop: int) -> None:
        _count_shared(graph, rows[start:stop], np.zeros(size, np.int16))

    with progress.part(0.85, 1.0):
        in_parallel(work, size, max(256, size // 32), report=True)
    return graph


def _neighbor_lists(space: Space, count: int) -> NDArray[np.int32]:
    lists, rows = np.empty((len(space), count), np.int32), space.index.rows.astype(np.int32)
    if count:
        lists[rows] = rows.take(lists_of_slots(space, count).slots)
    return lists


def strong_neighbors(graph: SharedNeighbors, min_shared: int) -> Ints:
    return np.asarray(np.count_nonzero(graph.strengths >= min_shared, axis=1))


def linked_clusters(graph: SharedNeighbors, min_shared: int, core: Flags) -> Ints:
    """Strong pairs connect core rows into clusters. Another row joins its strongest core neighbour, or is noise."""
    labels = np.arange(len(core))
    _link(graph, min_shared, core, labels)
    return labels


@kernel
def _count_shared(graph: SharedNeighbors, rows: Ints, marks: NDArray[np.int16]) -> None:
    lists = graph.lists
    # The row's own mark outweighs all the others, so one sum tells both whether a pair is mutual and what it shares.
    own = lists.shape[1] + 1
    for row in rows:
        marks[row] = own
        for other in lists[row]:
            marks[np.uint32(other)] = 1
        for rank, other in enumerate(lists[row]):
            total = 0
            for place in range(lists.shape[1]):
                total += marks[np.uint32(lists[np.uint32(other), place])]
            graph.strengths[row, rank] = max(0, total - own + 1)
        marks[row] = 0
        for other in lists[row]:
            marks[np.uint32(other)] = 0


@kernel
def _link(graph: SharedNeighbors, min_shared: int, core: Flags, labels: Ints) -> None:
    for row in range(len(core)):
        if core[row]:
            for rank, other in enumerate(graph.lists[row]):
                if graph.strengths[row, rank] >= min_shared and other < row and core[other]:
                    unite(labels, row, np.int64(other))  # type: ignore[arg-type]
    for row in range(len(core)):
        labels[row] = labels[labels[row]]
    for row in range(len(core)):
        if not core[row]:
            labels[row], strongest = NOISE, min_shared - 1
            for rank, other in enumerate(graph.lists[row]):
                if graph.strengths[row, rank] > strongest and core[other]:
                    labels[row], strongest = labels[other], graph.strengths[row, rank]
