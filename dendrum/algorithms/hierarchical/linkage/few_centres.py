"""Merging the closest pair of centres as `closest_first` does, by scans in place of an index.

In a few columns a cost is computed again faster than a matrix keeps it. The living clusters fill the first slots, so
each merge shortens all later scans.
"""

from typing import NamedTuple

import numpy as np

from dendrum.algorithms.hierarchical.linkage.candidates import TIE, Candidates, Log, is_stale
from dendrum.algorithms.hierarchical.linkage.rules import Rule, merged_mass
from dendrum.arrays import Floats, Ints
from dendrum.geometry.query import ward_factors
from dendrum.runtime import lanes
from dendrum.runtime.kernels import inlined
from dendrum.runtime.lanes import WIDTH, Lanes
from dendrum.runtime.least import first_place, least_of, nothing_seen, with_group

MOST_COLUMNS = 16


class Centres(NamedTuple):
    #: [column, slot]. The first column of a vacant slot is infinity, and so are all its costs.
    points: Floats
    #: By slot: the mass and the number of its cluster.
    masses: Floats
    clusters: Ints
    #: By cluster.
    slots: Ints


@inlined
def merge_centres(rule: Rule, centres: Centres, candidates: Candidates, log: Log, count: int) -> None:
    """Make all merges. The candidates' costs are by slot here."""
    # One end of each pair is enough to cover it.
    for slot in range(count):
        _search(rule, centres, candidates, slot, slot + 1, 0)
    now = 0
    while now < count - 1:
        slot = first_place(least_of(candidates.costs, count - now))
        if is_stale(candidates, centres.clusters[slot]):
            bound = candidates.costs[slot]
            _search(rule, centres, candidates, slot, count - now, now)
            if candidates.costs[slot] > bound * TIE:
                continue
        slot = _merge(rule, centres, candidates, log, slot, count - now - 1, now)
        now += 1
        _search(rule, centres, candidates, slot, count - now, now)


@inlined
def squares_to_group(centres: Centres, slot: int, start: int) -> Lanes:
    squares = lanes.filled(0.0, 0.0)
    for column in range(len(centres.points)):
        gap = lanes.load(centres.points, (column, start)) - centres.points[column, np.uint64(slot)]
        squares = lanes.multiply_add(gap, gap, squares)
    return squares


@inlined
def move_slot(centres: Centres, source: int, target: int) -> None:
    for column in range(len(centres.points)):
        centres.points[column, np.uint64(target)] = centres.points[column, np.uint64(source)]
    centres.clusters[np.uint64(target)] = centres.clusters[np.uint64(source)]


@inlined
def _search(rule: Rule, centres: Centres, candidates: Candidates, slot: int, stop: int, now: int) -> None:
    least, places = nothing_seen(), lanes.lane_numbers()
    own, mass = np.uint64(slot), centres.masses[np.uint64(slot)]
    for start in range(0, stop, WIDTH):
        costs = lanes.where_equal(places, slot, np.inf, squares_to_group(centres, slot, start))
        if rule.by_mass:
            costs = costs * ward_factors(mass, lanes.load(centres.masses, start))
        least, places = with_group(least, costs, places), places + WIDTH
    cluster = np.uint64(centres.clusters[own])
    candidates.partners[cluster], candidates.searched[cluster] = centres.clusters[np.uint64(first_place(least))], now
    candidates.costs[own] = lanes.least(least.values)


@inlined
def _merge(rule: Rule, centres: Centres, candidates: Candidates, log: Log, slot: int, last: int, now: int) -> int:
    """Merge a slot's cluster with its partner, into the earlier slot, which it returns. The `last` fills the other."""
    points, masses, clusters, slots = centres
    log.costs[now], other = candidates.costs[slot], slots[candidates.partners[clusters[slot]]]
    kept, gone = np.uint64(min(slot, other)), np.uint64(max(slot, other))
    log.kept[now], log.gone[now] = clusters[kept], clusters[gone]
    candidates.changed[clusters[kept]] = candidates.changed[clusters[gone]] = now + 1
    share = masses[gone] / (masses[kept] + masses[gone])
    for column in range(len(points)):
        points[column, kept] += share * (points[column, gone] - points[column, kept])
    masses[kept] = merged_mass(rule, masses[kept], masses[gone])
    move_slot(centres, last, max(slot, other))
    masses[gone], candidates.costs[gone], slots[clusters[gone]] = masses[last], candidates.costs[last], gone
    points[0, last] = candidates.costs[last] = np.inf
    return min(slot, other)
