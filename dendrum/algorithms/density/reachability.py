"""Core distances and the spanning tree under mutual reachability, on which HDBSCAN and OPTICS both stand.

All distances here are reduced.
"""

from typing import NamedTuple

import numpy as np

from dendrum.algorithms.density.neighbor_lists import NEIGHBORS_FOR_A_TREE, lists_of_slots
from dendrum.algorithms.density.piles import Piles, filling_distances, piles_needed
from dendrum.algorithms.density.sharing import once
from dendrum.arrays import Floats
from dendrum.geometry.query import Found, nothing_found
from dendrum.geometry.spanning_tree import Edges, spanning_tree
from dendrum.runtime import progress

#: The neighbours that are held at once when their lists are not kept.
_CELLS_A_BATCH = 2**21


class Reachability(NamedTuple):
    #: By pile: the distance to the `min_points`-th nearest row, itself included.
    core_distances: Floats
    tree: Edges
    #: By slot of the piles' index: the piles that hold those rows, and perhaps a few more. Empty unless asked for.
    neighbors: Found


def mutual_reachability(piles: Piles, min_points: int, *, keep_neighbors: bool = False) -> Reachability:
    index, size = piles.space.index, len(piles.space)
    needed, for_tree = piles_needed(piles.counts, min_points - 1), min(NEIGHBORS_FOR_A_TREE, size - 1)
    listed = max(needed, for_tree)
    core_distances, found, nearest = np.zeros(size), nothing_found(size, 0), nothing_found(size, for_tree)
    if listed:
        counts = piles.counts[index.rows]
        batch = size if keep_neighbors else max(1, _CELLS_A_BATCH // listed)
        for start in range(0, size, batch):
            slots = slice(start, min(start + batch, size))
            with progress.part(0.7 * start / size, 0.7 * slots.stop / size):
                found = lists_of_slots(piles.space, listed, slots)
            nearest.costs[slots], nearest.slots[slots] = found.costs[:, :for_tree], found.slots[:, :for_tree]
            if size < len(piles.of_row):
                wanted = min_points - counts[slots]
                core_distances[index.rows[slots]] = filling_distances(found.costs, counts[found.slots], wanted)
            elif needed:
                core_distances[index.rows[slots]] = found.costs[:, needed - 1]
    with progress.part(0.7, 1.0):
        no_edges = Edges(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
        tree = once(
            "tree", piles, min_points, lambda: spanning_tree(index, core_distances, nearest) if size > 1 else no_edges
        )
    # Callers turn the lengths into distances in place.
    tree = tree._replace(lengths=tree.lengths.copy())
    return Reachability(core_distances, tree, found if keep_neighbors else nothing_found(0, 0))
