"""DBCV: whether the thinnest place inside each cluster is still denser than the way to any other cluster.

Moulavi, Jaskowiak, Campello, Zimek and Sander, Density-Based Clustering Validation (2014). It takes one pass over the
pairs within each cluster, a spanning tree of each, and a neighbour search. Equal rows count once in the densities,
which would otherwise be infinite.
"""

import numpy as np

from dendrum.arrays import Flags, Floats, Ints, Labels
from dendrum.evaluation.within_clusters import Members, core_distances, spanning_trees
from dendrum.geometry import metric as forms
from dendrum.geometry.distances import finished
from dendrum.geometry.index import EVERYWHERE
from dendrum.geometry.metric import Metric
from dendrum.geometry.search import make_rules, nothing_found, search, walks_pay
from dendrum.geometry.space import Space
from dendrum.geometry.spanning_tree import Edges
from dendrum.runtime import progress


def validities(space: Space, labels: Labels) -> Floats:
    """Each cluster's score, from -1 to 1, for two clusters or more. One with a single row scores 0."""
    _, rows = np.unique(labels.astype(np.int64) * len(labels) + space.distinct.of_row, return_index=True)
    clusters = labels[rows].astype(np.int64)
    with progress.part(0.0, 0.5):
        floors = _reduced(space.formula, core_distances(space, Members.of(space, rows, clusters)))
    # Mutual reachability ties often. With the rows in order of density, the table's own order settles no tie.
    order = np.lexsort((floors, clusters))
    rows, floors = rows[order], floors[order]
    with progress.part(0.5, 0.9):
        inner, sparseness = _cores(spanning_trees(space, Members.of(space, rows, clusters), floors), clusters)
    separation = _separations(space.take(rows[inner]), clusters[inner], floors[inner])
    sparseness, separation = (finished(space.formula, reduced, 1.0) for reduced in (sparseness, separation))
    greater = np.maximum(separation, sparseness)
    is_defined = (greater > 0) & (np.bincount(labels) > 1)
    return np.divide(separation - sparseness, greater, out=np.zeros(len(greater)), where=is_defined)


def _cores(trees: Edges, clusters: Ints) -> tuple[Flags, Floats]:
    """The inner rows, which are no leaves of their trees, and each cluster's longest edge between two of them."""
    count = clusters[-1] + 1

    def or_else_all(chosen: Flags, of: Ints) -> Flags:
        """A pair has no inner row, and a star no inner edge. All of them count then."""
        return np.asarray(chosen | (np.bincount(of, chosen, count) == 0)[of])

    inner = np.bincount(np.concatenate([trees.sources, trees.targets]), minlength=len(clusters)) > 1
    counted = or_else_all(inner[trees.sources] & inner[trees.targets], clusters[trees.sources])
    sparseness = np.zeros(count)
    np.maximum.at(sparseness, clusters[trees.sources[counted]], trees.lengths[counted])
    return or_else_all(inner, clusters), sparseness


def _separations(cores: Space, clusters: Ints, floors: Floats) -> Floats:
    """The least mutual reachability from each cluster's inner rows to those of any other."""
    index, least = cores.index, np.full(clusters[-1] + 1, EVERYWHERE)
    clusters = clusters[index.rows]
    rules, walking = make_rules(index, groups=clusters, floors=floors[index.rows]), walks_pay(index)
    # A few rows go first, and their answers are the radius of the others' searches.
    for step in (32, 1):
        queries = np.arange(0, len(clusters), step)
        found = nothing_found(len(queries), 1, least[clusters[queries]])
        search(index, rules, queries, found, walking=walking)
        np.minimum.at(least, clusters[queries], found.costs[:, 0])
    return least


def _reduced(metric: Metric, distances: Floats) -> Floats:
    """The inverse of `finish`."""
    if metric.finish == forms.ARC:
        return (2 * np.sin(np.minimum(distances, np.pi) / 2)) ** 2
    return {forms.ROOT: distances**2, forms.HALF: 2 * distances}.get(metric.finish, distances)
