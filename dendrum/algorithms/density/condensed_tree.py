"""HDBSCAN's condensed tree and its choice of clusters, in one pass up the spanning tree's edges.

A *level* is one over a distance. Going up, a component becomes a cluster when it reaches the least size, and two
clusters that meet end there and start their parent. A cluster's stability is the sum, over its rows, of the level at
which the row joined it less the level at which it ends.
"""

from typing import NamedTuple

import numpy as np

from dendrum.arrays import NOISE, Flags, Floats, Ints, Labels
from dendrum.geometry.spanning_tree import Edges
from dendrum.geometry.union_find import find_root
from dendrum.runtime.kernels import inlined, kernel

#: A cluster with a smaller share of a mode's rows is only a ripple on its slope.
_SHARE_OF_A_MODE = 0.2


class Clusters(NamedTuple):
    """Children come before their parents, and the last cluster is the root."""

    parents: Ints
    stabilities: Floats
    #: The highest level at which a row or a child joined.
    peaks: Floats


class _Components(NamedTuple):
    parents: Ints
    #: By root: its rows, and its cluster or -1.
    sizes: Ints
    clusters: Ints
    #: The piles of a component that is no cluster yet form a ring.
    next_piles: Ints


class Condensed(NamedTuple):
    clusters: Clusters
    #: By pile: the first cluster that it joined, and the level at which it did.
    homes: Ints
    levels: Floats


def condense(edges: Edges, counts: Ints, core_levels: Floats, least_size: int) -> Condensed:
    """`edges` come shortest first, with levels in place of their lengths."""
    size = len(counts)
    most = 2 * min(size, int(counts.sum()) // least_size) + 1
    tree = Condensed(Clusters(np.full(most, -1), np.zeros(most), np.zeros(most)), np.full(size, -1), np.zeros(size))
    components = _Components(np.arange(size), counts.copy(), np.full(size, -1), np.arange(size))
    count = _condense(edges, core_levels, least_size, components, tree)
    parents, stabilities, peaks = tree.clusters
    return tree._replace(clusters=Clusters(parents[:count], stabilities[:count], peaks[:count]))


def across_valleys(clusters: Clusters, homes: Ints, modes: Labels) -> Flags:
    """The clusters within which two modes meet. Each of some rows has its first cluster in `homes`, and its mode."""
    held = np.zeros((len(clusters.parents), modes.max() + 1), np.int32)
    np.add.at(held, (homes, modes), 1)
    least, across = _SHARE_OF_A_MODE * held.sum(axis=0), np.zeros(len(held), np.bool_)
    mode_of_a_child: dict[int, int] = {}
    for cluster, parent in enumerate(clusters.parents[:-1].tolist()):
        held[parent] += held[cluster]
        across[parent] |= across[cluster]
        mode = int(held[cluster].argmax())
        if held[cluster, mode] >= least[mode]:
            across[parent] |= mode_of_a_child.setdefault(parent, mode) != mode
    return across


def most_stable(clusters: Clusters, barred: Flags | None = None) -> Ints:
    """For each cluster, the chosen one that it lies in, or NOISE. The root and the `barred` are never chosen."""
    chosen = np.full(len(clusters.parents), NOISE)
    if barred is not None:
        clusters = clusters._replace(stabilities=np.where(barred, -np.inf, clusters.stabilities))
    _choose(clusters, np.zeros(len(chosen)), chosen)
    return chosen


@inlined
def _enter(components: _Components, root: int, cluster: int, level: float, tree: Condensed) -> None:
    """Put a whole component into a cluster."""
    tree.clusters.stabilities[cluster] += components.sizes[root] * level
    tree.clusters.peaks[cluster] = max(tree.clusters.peaks[cluster], level)
    child = components.clusters[root]
    if child >= 0:
        tree.clusters.parents[child] = cluster
        tree.clusters.stabilities[child] -= components.sizes[root] * level
    else:
        pile = root
        while tree.homes[pile] < 0:
            tree.homes[pile], tree.levels[pile] = cluster, level
            pile = components.next_piles[pile]


@kernel
def _condense(edges: Edges, core_levels: Floats, least_size: int, components: _Components, tree: Condensed) -> int:
    count = 0
    sizes, clusters, ring = components.sizes, components.clusters, components.next_piles
    for pile in range(len(sizes)):
        if sizes[pile] >= least_size:
            _enter(components, pile, count, core_levels[pile], tree)
            clusters[pile] = count
            count += 1
    for edge, level in enumerate(edges.lengths):
        large = find_root(components.parents, edges.sources[edge])
        small = find_root(components.parents, edges.targets[edge])
        if sizes[large] < sizes[small]:
            large, small = small, large
        if sizes[large] + sizes[small] < least_size:
            ring[large], ring[small] = ring[small], ring[large]
        else:
            if sizes[large] < least_size or sizes[small] >= least_size:
                _enter(components, large, count, level, tree)
                clusters[large] = count
                count += 1
            _enter(components, small, clusters[large], level, tree)
        components.parents[small] = large
        sizes[large] += sizes[small]
    return count


@kernel
def _choose(clusters: Clusters, best_below: Floats, chosen: Ints) -> None:
    """Excess of mass: a cluster is chosen unless the best choice among its descendants is more stable."""
    root = len(chosen) - 1
    for cluster in range(root):
        best_below[clusters.parents[cluster]] += max(clusters.stabilities[cluster], best_below[cluster])
    for cluster in range(root - 1, -1, -1):
        chosen[cluster] = chosen[clusters.parents[cluster]]
        if chosen[cluster] == NOISE and clusters.stabilities[cluster] >= best_below[cluster]:
            chosen[cluster] = cluster
