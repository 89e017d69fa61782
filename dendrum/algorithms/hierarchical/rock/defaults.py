"""ROCK's `theta`, `min_cluster_size` and k, chosen from the sample."""

import math
from dataclasses import replace

import numpy as np

from dendrum.algorithms.hierarchical.rock import MOST_THETA
from dendrum.algorithms.hierarchical.rock.links import LinkMerges
from dendrum.geometry.neighbors import nearest_neighbors
from dendrum.geometry.pairs import distance_matrix
from dendrum.geometry.space import Space
from dendrum.trees import Tree
from dendrum.trees.suggestions import LEAST_SHARE, MOST_PILES

#: The rows whose neighbours choose theta.
_PROBES, _GAP_PROBES = 1000, 500
#: This many sampled rows with no link to any other are a group, however small their share.
_ROWS_OF_A_GROUP = 10
#: These two are in the units of `LinkMerges.cohesion`.
_CLEAR_GAIN = 0.03
_CLEAR_COHESION = 0.9
#: A lower modularity can come from cutting through one group.
_WEAK_MODULARITY = 0.25


def choose_theta(sample: Space, k: int | None, rng: np.random.Generator) -> float:
    """In hundredths, just under the similarity at which nine rows in ten have enough neighbours."""
    if len(sample) < 3:
        return 0.5
    enough = max(2, round(min(2 * math.log(len(sample)), math.sqrt(len(sample)) / 2)))
    probes = rng.permutation(len(sample))[:_PROBES]
    reach = np.quantile(nearest_neighbors(sample, enough, probes).distances[:, -1], 0.9, method="lower")
    # Where copies alone are enough, no two kinds of row would be linked. That suits only a few piles of copies.
    kinds = sample.distinct
    if len(kinds.counts) > (k or MOST_PILES):
        to_other_kind = nearest_neighbors(sample.take(kinds.first_rows), 1, kinds.of_row[probes]).distances
        reach = max(reach, np.quantile(to_other_kind, 0.5, method="lower"))
    # Few columns allow few similarities. Any theta down to the next of them gives the same neighbours, and the highest
    # would expect too few links in a cluster, so that the large ones merge too early.
    distances = distance_matrix(sample.take(probes[:_GAP_PROBES]))
    reach = (reach + distances[distances > reach + 1e-9].min(initial=1.0)) / 2
    return min(max(math.floor(100 * (1 - reach) + 1e-9) / 100, 0.01), MOST_THETA)


def choose_least_size(tree: Tree, merges: LinkMerges, k: int | None, table_rows: int) -> int:
    """A small share of the rows, halved for as long as no cut has k clusters of that size."""
    least = max(math.ceil(LEAST_SHARE * table_rows), min(5, math.ceil(table_rows / 10)))
    # A small group that stands wholly apart is kept, unless it would take the place of one of k larger ones.
    if k is None or k < tree.with_least_size(least).min_k:
        groups = [size for size in tree.cut(1).sizes if size >= _ROWS_OF_A_GROUP]
        least = min([least, *(size * table_rows // tree.rows for size in groups)])
    while least > 1 and tree.with_least_size(least).max_k < (k or 1):
        least //= 2
    return least if k is None else _raised_for_cohesion(tree, merges, k, least)


def _raised_for_cohesion(tree: Tree, merges: LinkMerges, k: int, least: int) -> int:
    """Where groups overlap, the large ones merge before the small ones on their fringe have joined them.

    The cut at k is then one giant and some scraps, most of whose links lead into the giant. A greater least size
    passes over the scraps, and is taken if that gives clearly more cohesive clusters.
    """
    chosen, to_beat = least, -math.inf
    while (ruled := tree.with_least_size(least)).min_k <= k <= ruled.max_k:
        labels = ruled.cut(k).labels
        if 2 * np.count_nonzero(labels >= 0) < len(labels):
            break
        cohesion = merges.cohesion(labels).mean()
        if cohesion >= to_beat:
            chosen, to_beat = least, cohesion + _CLEAR_GAIN
        least = math.ceil(1.25 * least)
    return chosen


def favour_clear_cut(tree: Tree, merges: LinkMerges) -> Tree:
    """Modularity would sooner halve a dominant group than part small ones from it, however cleanly they come off.

    Where it is weak everywhere, the finest cut whose clusters all hold together is therefore scored above it.
    """
    best = tree.suggestions[0]
    if tree.scores is None or best.score >= _WEAK_MODULARITY:
        return tree
    for k in range(min(best.k, tree.max_k), max(tree.min_k, 2) - 1, -1):
        if merges.cohesion(tree.cut(k).labels).min() >= _CLEAR_COHESION:
            scores = tree.scores.copy()
            scores[-tree.splits_at(k)] = _WEAK_MODULARITY
            return replace(tree, scores=scores)
    return tree
