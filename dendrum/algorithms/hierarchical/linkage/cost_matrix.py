"""The matrix of costs between clusters, and the kernels that merge its closest pairs.

The row of a merged cluster follows from the rows of its parts (Lance and Williams, 1967). The other rows are not
touched, since writing a column misses the cache at every cell: each catches up with the log when it is next read. The
search for the closest pair is that of `closest_first`.
"""

from typing import NamedTuple

import numpy as np

from dendrum.algorithms.hierarchical.linkage.candidates import TIE, Candidates, Log, is_stale, record
from dendrum.algorithms.hierarchical.linkage.rules import Rule
from dendrum.arrays import Floats, Ints
from dendrum.geometry.group_distances import GREATEST
from dendrum.geometry.query import ward_factors
from dendrum.runtime import lanes
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH
from dendrum.runtime.least import first_least

#: A matrix that is no wider stays in the processor's cache.
_CACHED_COLUMNS = 1000


class Matrix(NamedTuple):
    cells: Floats
    #: By cluster: its row of `cells`, or -1; and how many merges that row reflects.
    row_of: Ints
    known: Ints
    #: By column: the cluster's mass, and 0 or, if there is no such cluster, infinity.
    masses: Floats
    vacant: Floats


@inlined
def _cost_to_union(rule: Rule, to_kept: float, to_gone: float, mass: float, log: Log, merge: int) -> float:
    """The cost from a cluster of `mass` to the cluster that a merge made, from its costs to the two parts."""
    if rule.summary == GREATEST:
        return max(to_kept, to_gone)
    kept, gone, between = log.kept_masses[merge], log.gone_masses[merge], log.costs[merge]
    if rule.by_mass:
        return to_kept + ((gone + mass) * (to_gone - between) + gone * (between - to_kept)) / (kept + gone + mass)
    share = log.shares[merge]
    mean = to_kept + share * (to_gone - to_kept)
    return mean - share * (1 - share) * between if rule.on_centroids else mean


@inlined
def _catch_up(rule: Rule, matrix: Matrix, log: Log, cluster: int, now: int) -> None:
    row, mass = matrix.cells[matrix.row_of[cluster]], matrix.masses[cluster]
    # The merges name their columns in no order, and a row that has lain for long is in no cache.
    if (now - matrix.known[cluster]) * 64 > len(row) > _CACHED_COLUMNS:
        for start in range(0, len(row), WIDTH):
            lanes.prefetch(row, start)
    for merge in range(np.uint64(matrix.known[cluster]), np.uint64(now)):
        kept, gone = np.uint64(log.kept[merge]), np.uint64(log.gone[merge])
        row[kept] = _cost_to_union(rule, row[kept], row[gone], mass, log, merge)
    matrix.known[cluster] = now


@inlined
def _search(matrix: Matrix, candidates: Candidates, row: Floats, cluster: int, now: int) -> None:
    row[cluster] = np.inf
    partner = first_least(row, matrix.vacant)
    candidates.partners[cluster], candidates.searched[cluster] = partner, now
    candidates.costs[cluster] = max(row[partner], 0.0)


@kernel
def adopt_rows(rule: Rule, matrix: Matrix, candidates: Candidates, clusters: Ints, now: int) -> None:
    """Turn new rows of distances into costs, and search them."""
    for cluster in clusters:
        row, mass = matrix.cells[matrix.row_of[cluster]], matrix.masses[cluster]
        if rule.by_mass:
            for start in range(0, len(row), WIDTH):
                lanes.store(row, start, lanes.load(row, start) * ward_factors(mass, lanes.load(matrix.masses, start)))
        _search(matrix, candidates, row, cluster, now)


@kernel
def merge_closest(rule: Rule, matrix: Matrix, candidates: Candidates, log: Log, start: int, stop: int) -> int:
    """Merge until `stop` or until a row is missing. Returns the merges made by then."""
    now = start
    while now < stop:
        kept = first_least(candidates.costs, matrix.vacant)
        if matrix.row_of[kept] < 0:
            break
        _catch_up(rule, matrix, log, kept, now)
        row, bound = matrix.cells[matrix.row_of[kept]], candidates.costs[kept]
        if is_stale(candidates, kept):
            _search(matrix, candidates, row, kept, now)
            if candidates.costs[kept] > bound * TIE:
                continue
        gone = candidates.partners[kept]
        if matrix.row_of[gone] < 0:
            # The caller fetches for the least costs, and a tie may just have lifted this one above others.
            candidates.costs[kept], candidates.searched[kept] = bound, -1
            break
        _catch_up(rule, matrix, log, gone, now)
        other_row = matrix.cells[matrix.row_of[gone]]
        record(rule, candidates, matrix.masses, log, now, kept)
        for column in range(np.uint64(len(row))):
            row[column] = _cost_to_union(rule, row[column], other_row[column], matrix.masses[column], log, now)
        now += 1
        matrix.known[kept], matrix.row_of[gone], matrix.vacant[gone] = now, -1, np.inf
        _search(matrix, candidates, row, kept, now)
    return now
