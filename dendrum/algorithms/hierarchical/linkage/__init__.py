"""The exact merge tree of a space, for all seven linkages, with SciPy's heights and in linear memory.

| Linkage | First | Then |
|---|---|---|
| single | Boruvka's spanning tree | Prim's, where searches prune too little |
| ward | `rounds` on `centroids`, if they are many | as for centroid linkage, if rounds stop paying |
| centroid, median | `closest_first` | `lance_williams`, on wide tables where the index does not prune |
| complete, average, weighted | `rounds` on `members` | `chains` once rounds stop paying, and last `lance_williams` |

A `small` table takes none of these: one kernel makes its whole tree, with no index.

Every choice between engines rests on counts of work, never on the clock or the machine, so that tied data gives one
tree everywhere.
"""

import numpy as np

from dendrum.algorithms.hierarchical.linkage import chains, closest_first, lance_williams, rounds, small
from dendrum.algorithms.hierarchical.linkage.centroids import Centroids, WardSearch
from dendrum.algorithms.hierarchical.linkage.hulls import without_inner_members
from dendrum.algorithms.hierarchical.linkage.members import Members, MemberSearch
from dendrum.algorithms.hierarchical.linkage.merges import Merges, as_linkage
from dendrum.algorithms.hierarchical.linkage.rules import RULES, Rule, finish_of_costs
from dendrum.algorithms.hierarchical.linkage_cost import matrix_cells
from dendrum.arrays import Floats
from dendrum.geometry import group_distances
from dendrum.geometry.distances import finish_all
from dendrum.geometry.neighbors import tree_prunes
from dendrum.geometry.space import Space
from dendrum.geometry.spanning_tree import spanning_tree
from dendrum.runtime import progress


def build_linkage(space: Space, linkage: str, weights: Floats | None = None) -> Floats:
    """SciPy's linkage matrix over all rows. Equal rows merge first, at height 0.

    A row counts in the heights as if it were there `weights` times, which must be 1 or more.
    """
    rule, distinct = RULES[linkage], space.distinct
    # Copies would merge one pair a round, so the engines see each distinct row once, with its count as its mass.
    points = space if len(distinct.counts) == len(space) else space.take(distinct.first_rows)
    if rule.halves:
        masses = np.ones(len(points))
    else:
        masses = (distinct.counts if weights is None else np.bincount(distinct.of_row, weights)).astype(np.float64)
    if small.is_small(points, rule):
        return small.small_linkage(points, masses, rule, distinct)
    merges = Merges(len(points))
    with progress.part(0.0, 0.95):
        _merge_all(points, masses, rule, merges)
    finish_all(finish_of_costs(rule, space.formula.finish), merges.heights, space.unit)
    return as_linkage(merges, distinct, in_order_of_height=rule.reducible)


def _merge_all(space: Space, masses: Floats, rule: Rule, merges: Merges) -> None:
    if rule.summary == group_distances.LEAST:
        merges.add(*spanning_tree(space.index))
    elif rule.on_centroids:
        _merge_centroids(space, masses, rule, merges)
    else:
        _merge_members(space, masses, rule, merges)


def _merge_centroids(space: Space, masses: Floats, rule: Rule, merges: Merges) -> None:
    centroids = Centroids(rule, space.with_chords().formula, space.values, masses, np.arange(len(space)))
    if not centroids.are_wide or tree_prunes(space):
        if rule.reducible and len(space) > WardSearch.FEW_CLUSTERS:
            search = WardSearch(centroids, space.index)
            rounds.merge_mutual_pairs(search, merges)
            centroids = search.remaining()
        centroids = closest_first.merge_while_searches_pay(centroids, merges)
    with progress.part(merges.done, 1.0):
        lance_williams.merge_all(centroids, merges)


def _merge_members(space: Space, masses: Floats, rule: Rule, merges: Merges) -> None:
    fits = len(space) ** 2 <= matrix_cells(len(space))
    if len(space) <= MemberSearch.FEW_CLUSTERS or (fits and not tree_prunes(space)):
        lance_williams.merge_all(
            Members.alone(rule, space.formula, space.values, masses, np.arange(len(space))), merges
        )
        return
    search = MemberSearch(rule, space.index, masses)
    with progress.part(0.0, 0.3):
        nearest = rounds.merge_mutual_pairs(search, merges)
        if search.may_go_on:
            nearest = chains.merge_while_searches_pay(search, merges, nearest)
    with progress.part(0.3, 1.0):
        lance_williams.merge_all(without_inner_members(search.remaining()), merges, nearest)
