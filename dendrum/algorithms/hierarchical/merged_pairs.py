"""The tree of a method that merges leaves of its own making: subclusters, parts or sampled rows."""

import numpy as np

from dendrum.algorithms.hierarchical.linkage.merges import Merges, as_linkage
from dendrum.arrays import Floats, Ints
from dendrum.geometry.distinct import DistinctRows
from dendrum.geometry.spanning_tree import Edges


def linkage_of(pairs: Ints, heights: Floats, *, in_order_of_height: bool = False) -> Floats:
    """SciPy's matrix, from merges that name each side by any one of its leaves."""
    leaves = np.arange(len(pairs) + 1)
    merges = Merges(len(leaves))
    merges.add(pairs[:, 0], pairs[:, 1], heights)
    return as_linkage(merges, DistinctRows(leaves, leaves, np.ones_like(leaves)), in_order_of_height=in_order_of_height)


def linkage_of_edges(edges: Edges) -> Floats:
    """Single linkage, from a spanning tree."""
    return linkage_of(np.column_stack([edges.sources, edges.targets]), edges.lengths, in_order_of_height=True)


def ranked_linkage(pairs: list[tuple[int, int]]) -> Floats:
    """For merges that are made by no distance. The height of each is its rank."""
    return linkage_of(np.array(pairs, np.int64).reshape(-1, 2), np.arange(1.0, len(pairs) + 1))
