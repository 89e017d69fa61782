"""CURE's merging: the two clusters with the closest representatives merge, and new representatives are chosen.

The distance is not reducible, so pairs merge one at a time, with the books and the heap of `closest_first`. The
representatives lie in the spatial index. As in the paper's faster merge, a union's are chosen among those of its two
parts, so each keeps the slot of the point that it stands for, and only moves or falls vacant.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dendrum.algorithms.hierarchical.linkage.candidates import Candidates, is_stale, new_candidates
from dendrum.algorithms.hierarchical.streaming.moments import Moments
from dendrum.arrays import Flags, Floats, Ints, Labels
from dendrum.geometry.index import (
    EVERYWHERE,
    Index,
    Walk,
    build_index,
    cheapest,
    least_below,
    new_walk,
    refit_above,
    remove,
    set_cost,
)
from dendrum.geometry.search import Found, Rules, make_rules, nothing_found, search, walk_to_nearest, walks_pay
from dendrum.geometry.space import Space
from dendrum.geometry.union_find import find_root
from dendrum.runtime import progress
from dendrum.runtime.kernels import inlined, kernel

_MERGES_A_CALL = 512


class _Slots(NamedTuple):
    """By slot. A cluster is known by the slot of one of its representatives, which may have fallen vacant since."""

    tree: Index
    #: Its groups are the clusters.
    rules: Rules
    #: The point before it was shrunk, and the next representative of the same cluster, or -1.
    points: Floats
    following: Ints
    #: Of the cluster that is known by this slot.
    first: Ints
    means: Floats
    masses: Floats
    #: See `Clusters`.
    outgrown_at: Floats


class _Scratch(NamedTuple):
    found: Found
    walk: Walk
    #: The representatives of a union's two parts, and the squared distance of each to the nearest that is chosen.
    slots: Ints
    gaps: Floats


class Log(NamedTuple):
    #: By merge: the cluster that lives on and the other, and their squared distance.
    pairs: Ints
    costs: Floats

    def then(self, *later: "Log") -> "Log":
        return Log._make(map(np.concatenate, zip(self, *later, strict=True)))


class Leaves(NamedTuple):
    """Clusters as they once were."""

    #: The point that each was known by, rising.
    names: Ints
    moments: Moments
    #: Their representatives: the point, its place once shrunk, and its leaf.
    points: Ints
    places: Floats
    leaf_of_point: Ints

    def only(self, kept: Flags) -> "Leaves":
        held = kept[self.leaf_of_point]
        leaf_of_point = (np.cumsum(kept) - 1)[self.leaf_of_point[held]]
        moments = self.moments.take(np.flatnonzero(kept))
        return Leaves(self.names[kept], moments, self.points[held], self.places[held], leaf_of_point)


@dataclass
class Clusters:
    """Clusters of a sample's points. Each is known by one of them, and the arrays go by point."""

    sample: Space
    most_representatives: int
    shrink: float
    cluster_of: Ints
    #: The mass of the first cluster that the point did not represent, or infinity while it represents its own.
    outgrown_at: Floats
    means: Floats
    masses: Floats

    @classmethod
    def alone(cls, sample: Space, masses: Ints, most_representatives: int, shrink: float) -> "Clusters":
        count = len(sample)
        arrays = np.arange(count), np.full(count, np.inf), sample.values.copy(), masses.astype(np.float64)
        return cls(sample, most_representatives, shrink, *arrays)

    def representatives(self, clusters: Ints) -> tuple[Ints, Floats]:
        """The points that represent these clusters, and where they lie once shrunk toward their means."""
        points = np.flatnonzero(np.isinf(self.outgrown_at) & np.isin(self.cluster_of, clusters))
        places = self.sample.values[points]
        return points, places + self.shrink * (self.means[self.cluster_of[points]] - places)

    def as_leaves(self, clusters: Ints) -> Leaves:
        points, places = self.representatives(clusters)
        means = self.means[clusters]
        moments = Moments(self.masses[clusters], means, np.zeros_like(means))
        return Leaves(clusters, moments, points, places, np.searchsorted(clusters, self.cluster_of[points]))

    def as_points(self, clusters: Ints) -> Leaves:
        """Every point of these clusters as a leaf. The representatives share the mass, and the rest are empty."""
        whole, names = self.as_leaves(clusters), np.flatnonzero(np.isin(self.cluster_of, clusters))
        owners, leaf_of_point = whole.leaf_of_point, np.searchsorted(names, whole.points)
        shares, remainders = np.divmod(whole.moments.counts, np.bincount(owners))
        masses, means = np.zeros(len(names)), self.means[self.cluster_of[names]]
        masses[leaf_of_point] = shares[owners]
        masses[leaf_of_point[np.unique(owners, return_index=True)[1]]] += remainders
        return Leaves(names, Moments(masses, means, np.zeros_like(means)), whole.points, whole.places, leaf_of_point)

    def representatives_at_cut(self, leaves: Leaves, cluster_of_leaf: Labels) -> tuple[Floats, Ints]:
        """The representatives that these unions of leaves had when they were formed, in order, and each one's count."""
        masses, means, _ = leaves.moments.pooled(cluster_of_leaf)
        owners = cluster_of_leaf[leaves.leaf_of_point]
        chosen = np.flatnonzero((owners >= 0) & (self.outgrown_at[leaves.points] > masses[owners]))
        chosen = chosen[np.argsort(owners[chosen], kind="stable")]
        places = self.sample.values[leaves.points[chosen]]
        places += self.shrink * (means[owners[chosen]] - places)
        return places, np.bincount(owners[chosen], minlength=len(masses))

    def merge_down(self, clusters: Ints, target: int) -> tuple[Ints, Log]:
        """Merge these clusters until `target` are left, and return those."""
        log = Log(np.empty((max(len(clusters) - target, 0), 2), np.int64), np.empty(max(len(clusters) - target, 0)))
        done = 0
        while done < len(log.costs):
            # The index is built anew as its points move and thin out.
            merges = min(len(log.costs) - done, max(2 * len(clusters) // 3, 256))
            with progress.part(done / len(log.costs), (done + merges) / len(log.costs)):
                self._merge_on_one_index(
                    clusters, Log(log.pairs[done : done + merges], log.costs[done : done + merges])
                )
            clusters = clusters[self.cluster_of[clusters] == clusters]
            done += merges
        return clusters, log

    def _merge_on_one_index(self, clusters: Ints, log: Log) -> None:
        points, places = self.representatives(clusters)
        index = build_index(places, self.sample.formula)
        points = points[index.rows]
        owners = self.cluster_of[points]
        order = np.argsort(owners, kind="stable")
        is_first = np.append(True, owners[order][1:] != owners[order][:-1])
        groups, following = np.empty_like(order), np.empty_like(order)
        groups[order] = order[is_first][np.cumsum(is_first) - 1]
        following[order] = np.append(np.where(is_first[1:], -1, order[1:]), -1)

        rules, found = make_rules(index, groups=groups), nothing_found(len(points), 1)
        search(index, rules, np.arange(len(points)), found, walking=walks_pay(index))
        # Merges would outdate what whole subtrees have in common, so only the slots keep their groups.
        rules.groups[len(points) :] = np.nan
        closest = np.lexsort((found.costs[:, 0], owners))[is_first]
        costs, partners = np.full(len(points), np.inf), np.zeros_like(order)
        costs[groups[closest]], partners[groups[closest]] = found.costs[closest, 0], groups[found.slots[closest, 0]]
        candidates = new_candidates(least_below(index, costs), partners)

        arrays = self.sample.values[points], following, np.arange(len(points)), self.means[owners], self.masses[owners]
        slots = _Slots(index, rules, *arrays, self.outgrown_at[points])
        room = 2 * self.most_representatives
        scratch = _Scratch(nothing_found(1, 1), new_walk(), np.empty(room, np.int64), np.empty(room))
        for start in range(0, len(log.costs), _MERGES_A_CALL):
            _merge(slots, candidates, scratch, self.shrink, log, start, min(start + _MERGES_A_CALL, len(log.costs)))
            progress.report(start / len(log.costs))

        kept = log.pairs[:, 0]
        self.means[owners[kept]], self.masses[owners[kept]] = slots.means[kept], slots.masses[kept]
        self.outgrown_at[points] = slots.outgrown_at
        log.pairs[:] = owners[log.pairs]
        self.cluster_of[log.pairs[:, 1]] = log.pairs[:, 0]
        _point_at_roots(self.cluster_of)


@kernel
def _point_at_roots(parents: Ints) -> None:
    for point in range(len(parents)):
        parents[point] = find_root(parents, point)


@kernel
def _merge(
    slots: _Slots, candidates: Candidates, scratch: _Scratch, shrink: float, log: Log, start: int, stop: int
) -> None:
    index, found = slots.tree, scratch.found
    merge = start
    while merge < stop:
        cluster = cheapest(index, candidates.costs)
        if not is_stale(candidates, cluster):
            gone = candidates.partners[cluster]
            log.pairs[merge, 0], log.pairs[merge, 1], log.costs[merge] = cluster, gone, candidates.costs[cluster]
            merge += 1
            candidates.changed[cluster] = candidates.changed[gone] = merge
            set_cost(index, candidates.costs, gone, np.inf)
            _unite(slots, scratch, shrink, cluster, gone)
        # Each representative searches only as far as the best of those before it.
        found.costs[0, 0], found.slots[0, 0] = EVERYWHERE, -1
        slot = slots.first[cluster]
        while slot >= 0:
            walk_to_nearest(index, slots.rules, slot, found, 0, scratch.walk)
            slot = slots.following[slot]
        candidates.partners[cluster] = int(slots.rules.groups[max(found.slots[0, 0], 0)])
        candidates.searched[cluster] = merge
        set_cost(index, candidates.costs, cluster, found.costs[0, 0])


@inlined
def _squared_distance(points: Floats, point: int, others: Floats, other: int) -> float:
    total = 0.0
    for column in range(points.shape[1]):
        total += (points[point, column] - others[other, column]) ** 2
    return total


@inlined
def _unite(slots: _Slots, scratch: _Scratch, shrink: float, kept: int, gone: int) -> None:
    index, members, gaps = slots.tree, scratch.slots, scratch.gaps
    slots.masses[kept] += slots.masses[gone]
    share = slots.masses[gone] / slots.masses[kept]
    for column in range(slots.means.shape[1]):
        slots.means[kept, column] += share * (slots.means[gone, column] - slots.means[kept, column])
    count = 0
    for part in (kept, gone):
        slot = slots.first[part]
        while slot >= 0:
            members[count], slot = slot, slots.following[slot]
            count += 1

    # Farthest first: from the mean, and then from those that are chosen, which gather at the front.
    chosen = min(count, len(members) // 2)
    for place in range(chosen if count > chosen else 0):
        farthest = place
        for other in range(place, count):
            if place == 0:
                gaps[other] = _squared_distance(slots.points, members[other], slots.means, kept)
            else:
                gap = _squared_distance(slots.points, members[other], slots.points, members[place - 1])
                gaps[other] = gap if place == 1 else min(gap, gaps[other])
            if gaps[other] > gaps[farthest]:
                farthest = other
        members[place], members[farthest] = members[farthest], members[place]
        gaps[farthest] = gaps[place]

    slots.first[kept] = members[0]
    for place in range(count):
        slot = members[place]
        if place < chosen:
            slots.following[slot] = members[place + 1] if place + 1 < chosen else -1
            slots.rules.groups[slot] = kept
            for column in range(slots.means.shape[1]):
                value = slots.points[slot, column] + shrink * (slots.means[kept, column] - slots.points[slot, column])
                index.points[slot, column] = index.blocks[slot >> 3, column, slot & 7] = value
        else:
            remove(index, slot)
            slots.outgrown_at[slot] = slots.masses[kept]
        refit_above(index, slot)
