"""The density silhouette, which asks whether clusters are parted by thin ground, and not whether they are round.

It is the silhouette under another distance: the longest step on the easiest way from one row to the other, where a
step is no shorter than the distance from either end to its few nearest rows. Along a ring that distance stays small.
It is the height at which single linkage joins the two rows, so a partition into k clusters is scored in O(n k).
"""

import numpy as np
from scipy import sparse

from dendrum.algorithms.hierarchical.merged_pairs import linkage_of_edges
from dendrum.arrays import Floats, Labels
from dendrum.evaluation.internal import silhouettes
from dendrum.geometry.distances import finished
from dendrum.geometry.search import make_rules, nothing_found, search, walks_pay
from dendrum.geometry.space import Space
from dendrum.geometry.spanning_tree import spanning_tree
from dendrum.trees import Tree
from dendrum.trees.layout import side_sizes


class Valleys:
    def __init__(self, space: Space) -> None:
        """For two rows or more."""
        self.tree = tree = Tree.build(_reachability_linkage(space))
        seams, sides, heights = tree.layout.seams, side_sizes(tree.linkage), tree.heights
        starts, stops = seams - sides[:, 0], seams + sides[:, 1]
        # A merge adds its height to each row on one side, once for each row on the other. In the dendrogram's order
        # both sides are runs, so the sums change only at their ends, by differences of running counts.
        changes = [
            (starts, stops, heights),
            (starts, seams, -heights),
            (seams, seams, 2 * heights),
            (seams, starts, -heights),
            (seams, stops, -heights),
            (stops, seams, -heights),
            (stops, starts, heights),
        ]
        at, counted_to, weights = map(np.concatenate, zip(*changes, strict=True))
        self._changes = sparse.csr_array((weights, (at, counted_to)), (len(space) + 1,) * 2)

    def separation(self, labels: Labels) -> tuple[float, Floats]:
        """The mean over the clustered rows, and over each cluster's, for two clusters or more."""
        clustered = labels[labels >= 0]
        sizes = np.bincount(clustered)
        by_cluster = np.bincount(clustered, silhouettes(*self.terms(labels), clustered)) / sizes
        # A dense core seems far from its own thin tail. A valley has two sides, so no cluster counts for more than
        # the runner-up, nor the largest for more than the rest together.
        counted, others = np.minimum(by_cluster, np.sort(by_cluster)[-2]), np.arange(len(sizes)) != sizes.argmax()
        counted[~others] = np.minimum(counted[~others], np.average(counted[others], weights=sizes[others]))
        return float(np.average(counted, weights=sizes)), by_cluster

    def terms(self, labels: Labels) -> tuple[Floats, Floats]:
        """Each clustered row's mean distance to its own cluster, and the least to another."""
        places, own = self.tree.layout.places[labels >= 0], labels[labels >= 0]
        sizes = np.bincount(own)
        counts = np.zeros((len(labels) + 1, len(sizes)))
        counts[places + 1, own] = 1.0
        sums = np.maximum(np.cumsum(self._changes @ np.cumsum(counts, axis=0), axis=0)[places], 0.0)
        rows = np.arange(len(own))
        to_own = sums[rows, own] / np.maximum(sizes[own] - 1, 1)
        sums[rows, own] = np.inf
        return to_own, (sums / sizes).min(axis=1)


def _reachability_linkage(space: Space) -> Floats:
    rows, index = len(space), space.index
    count = min(int(np.clip(rows // 200, 3, 15)), (rows - 1) // 4 + 1)
    found, floors = nothing_found(rows, count), np.empty(rows)
    search(index, make_rules(index), np.arange(rows), found, walking=walks_pay(index, count))
    floors[index.rows] = found.costs[:, -1]
    edges = spanning_tree(index, floors)
    return linkage_of_edges(edges._replace(lengths=finished(space.formula, edges.lengths, 1.0)))
