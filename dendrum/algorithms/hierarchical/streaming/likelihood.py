"""Two-Step's log-likelihood distance: between clusters, to merge them, and from a row to a cluster, to label it.

A cluster's *cost* is minus its xi, less what its rows would cost alone: n / 2 times the sum of ln(1 + variance) over
the numeric columns, which are standardised, plus n times the entropy of each category. A distance is the cost that a
merge adds.
"""

import math
from typing import NamedTuple

import numpy as np

from dendrum.algorithms.hierarchical.merged_pairs import linkage_of
from dendrum.algorithms.hierarchical.streaming.labelling import ROWS_A_CALL, Chooser
from dendrum.algorithms.hierarchical.streaming.moments import Moments
from dendrum.arrays import Floats, Ints
from dendrum.geometry.distances import pack
from dendrum.geometry.space import Space
from dendrum.runtime import lanes, progress
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH
from dendrum.runtime.threads import in_parallel

#: One logarithm of a product stands for many. It is taken before the product can overflow.
_LARGE_PRODUCT = 1e100
_MERGES_A_CALL = 64


class Layout(NamedTuple):
    """What the columns of a batch are. That of a level holds `level_value` for the rows that have it, and else 0."""

    numeric: Ints
    #: The columns of the categories' levels, and the category of each.
    levels: Ints
    category_of_level: Ints
    #: A flag is a category of two levels in one column.
    flags: Ints
    level_value: float


class Clusters(NamedTuple):
    counts: Floats
    means: Floats
    deviations: Floats
    #: The rows with each level, and then those with any level of each category. A missing value is in neither.
    tallies: Floats
    #: For each tally t, the sign of its t ln t in the cost.
    signs: Floats
    costs: Floats


class _Merging(NamedTuple):
    #: Between clusters; infinite on the diagonal, and stale for those that are gone.
    distances: Floats
    #: By cluster: its group. A distance between groups is raised by `barrier`, which is more than any.
    groups: Ints
    barrier: float
    #: By cluster: its nearest and the distance to that, which is infinite once the cluster is gone.
    partners: Ints
    least: Floats
    pairs: Ints
    heights: Floats


def build_linkage(subclusters: Moments, layout: Layout, groups: Ints) -> Floats:
    """Merge the closest pair until one cluster is left, but all within `groups` first. Heights can fall."""
    clusters, count = as_clusters(subclusters, layout), len(subclusters.counts)
    distances = np.empty((count, count))
    with progress.part(0.0, 0.3):
        in_parallel(lambda start, stop: _measure_all(clusters, distances, start, stop), count, 32, report=True)
    barrier = 1 + 2 * total_cost(subclusters.pooled(np.zeros(count, np.int32)), layout)
    if groups.any():
        np.add(distances, barrier, out=distances, where=groups[:, None] != groups)
    partners, pairs = distances.argmin(axis=1), np.empty((count - 1, 2), np.int64)
    least = distances[np.arange(count), partners]
    merging = _Merging(distances, groups, barrier, partners, least, pairs, np.empty(count - 1))
    for start in range(0, count - 1, _MERGES_A_CALL):
        _merge(clusters, merging, start, min(start + _MERGES_A_CALL, count - 1))
        progress.report(0.3 + 0.7 * start / count)
    return linkage_of(merging.pairs, merging.heights)


def total_cost(clusters: Moments, layout: Layout) -> float:
    return float(as_clusters(clusters, layout).costs.sum())


def as_clusters(moments: Moments, layout: Layout) -> Clusters:
    counts = moments.counts[:, None]
    # A missing flag counts half for each of its levels.
    levels, flags = (
        np.rint(2 * counts * moments.means[:, columns] / layout.level_value) / 2
        for columns in (layout.levels, layout.flags)
    )
    present = np.zeros((len(counts), layout.category_of_level.max(initial=-1) + 1))
    np.add.at(present.T, layout.category_of_level, levels.T)
    by_level = np.hstack([levels, flags, counts - flags])
    tallies = np.ascontiguousarray(np.hstack([by_level, present, counts]))
    signs = np.concatenate([np.full(by_level.shape[1], -1.0), np.ones(present.shape[1]), [len(layout.flags)]])
    means, deviations = (np.ascontiguousarray(part[:, layout.numeric]) for part in moments[1:])
    costs = moments.counts / 2 * np.log1p(deviations / counts).sum(axis=1) + (t_log_t(tallies) * signs).sum(axis=1)
    return Clusters(moments.counts.copy(), means, deviations, tallies, signs, costs)


def t_log_t(tallies: Floats) -> Floats:
    return tallies * np.log(np.where(tallies > 0, tallies, 1.0))


@inlined
def _distance(clusters: Clusters, first: int, second: int) -> float:
    count = clusters.counts[first] + clusters.counts[second]
    factor = clusters.counts[first] * clusters.counts[second] / count
    logs, product, per_row = 0.0, 1.0, 1 / count
    for column in range(clusters.means.shape[1]):
        gap = clusters.means[first, column] - clusters.means[second, column]
        product *= (
            1 + (clusters.deviations[first, column] + clusters.deviations[second, column] + factor * gap**2) * per_row
        )
        if product > _LARGE_PRODUCT:
            logs, product = logs + math.log(product), 1.0
    cost = count / 2 * (logs + math.log(product))
    for place in range(len(clusters.signs)):
        tally = clusters.tallies[first, place] + clusters.tallies[second, place]
        if tally > 0 and tally != 1 and clusters.signs[place]:
            cost += clusters.signs[place] * tally * math.log(tally)
    return max(cost - (clusters.costs[first] + clusters.costs[second]), 0.0)


@kernel
def _measure_all(clusters: Clusters, distances: Floats, start: int, stop: int) -> None:
    for second in range(stop):
        for first in range(max(start, second), stop):
            distance = _distance(clusters, first, second) if first != second else np.inf
            distances[first, second] = distances[second, first] = distance


@kernel
def _merge(clusters: Clusters, merging: _Merging, start: int, stop: int) -> None:
    distances, partners, least, counts = merging.distances, merging.partners, merging.least, clusters.counts
    for merge in range(start, stop):
        kept = 0
        for cluster in range(len(counts)):
            if least[cluster] < least[kept]:
                kept = cluster
        gone = partners[kept]
        merging.pairs[merge, 0], merging.pairs[merge, 1], merging.heights[merge] = (
            kept,
            gone,
            _distance(clusters, kept, gone),
        )
        clusters.costs[kept] += clusters.costs[gone] + merging.heights[merge]
        share = counts[gone] / (counts[kept] + counts[gone])
        for column in range(clusters.means.shape[1]):
            gap = clusters.means[gone, column] - clusters.means[kept, column]
            clusters.means[kept, column] += share * gap
            clusters.deviations[kept, column] += clusters.deviations[gone, column] + counts[kept] * share * gap**2
        for place in range(len(clusters.signs)):
            clusters.tallies[kept, place] += clusters.tallies[gone, place]
        counts[kept], counts[gone], least[gone] = counts[kept] + counts[gone], 0.0, np.inf

        for other in range(len(counts)):
            if counts[other] and other != kept:
                apart = merging.barrier if merging.groups[kept] != merging.groups[other] else 0.0
                distances[kept, other] = distances[other, kept] = _distance(clusters, kept, other) + apart
        for other in range(len(counts)):
            if not counts[other]:
                continue
            if other == kept or partners[other] == kept or partners[other] == gone:
                least[other] = distances[kept, other] if partners[other] == kept else np.inf
                for candidate in range(len(counts)):
                    if distances[other, candidate] < least[other] and counts[candidate]:
                        partners[other], least[other] = candidate, distances[other, candidate]
            elif distances[kept, other] < least[other]:
                partners[other], least[other] = kept, distances[kept, other]


class _Targets(NamedTuple):
    """A row's distance to a cluster is base + the sum of slope x + half the sum of ln(1 + scale (x - mean)^2).

    The first sum is over the columns of levels, and the second over the numeric ones.
    """

    numeric: Ints
    levels: Ints
    #: Of clusters. Their columns are the base, the half, the slopes, the means and the scales.
    blocks: Floats


def closest_of(moments: Moments, layout: Layout) -> Chooser:
    """Gives each row the cluster that it would add the least cost to."""
    clusters = as_clusters(moments, layout)
    counts, grown = clusters.counts[:, None], clusters.counts[:, None] + 1
    steps = t_log_t(clusters.tallies + 1) - t_log_t(clusters.tallies)
    edges = np.cumsum([len(layout.levels), len(layout.flags), len(layout.flags)])
    of_level, of_true, of_false, of_any = np.split(steps, edges, axis=1)
    logs = grown * np.log1p(clusters.deviations / grown) - counts * np.log1p(clusters.deviations / counts)
    bases = logs.sum(axis=1) / 2 + (of_any[:, -1:] - of_false).sum(axis=1)
    slopes = np.hstack([of_any[:, layout.category_of_level] - of_level, of_false - of_true]) / layout.level_value
    scales = counts / grown / (grown + clusters.deviations)
    # The last cluster fills up the last block, and never beats itself.
    blocks = pack(np.hstack([bases[:, None], grown / 2, slopes, clusters.means, scales]))
    targets = _Targets(layout.numeric, np.append(layout.levels, layout.flags), blocks)

    def choose(batch: Space) -> Ints:
        chosen = np.empty(len(batch), np.int64)
        in_parallel(lambda start, stop: _choose(targets, batch.values, chosen, start, stop), len(batch), ROWS_A_CALL)
        return np.minimum(chosen, len(counts) - 1)

    return choose


@kernel
def _choose(targets: _Targets, rows: Floats, chosen: Ints, start: int, stop: int) -> None:
    blocks, means = targets.blocks, 2 + len(targets.levels)
    scales = means + len(targets.numeric)
    for row in range(start, stop):
        least, chosen[row] = np.inf, 0
        for block in range(len(blocks)):
            linear, terms = lanes.load(blocks, block), lanes.filled(0.0, 0.0)
            for place in range(len(targets.levels)):
                value = rows[row, np.uint64(targets.levels[place])]
                linear = lanes.multiply_add(lanes.load(blocks, (block, 2 + place)), value, linear)
            for place in range(len(targets.numeric)):
                gaps = lanes.load(blocks, (block, means + place)) - rows[row, np.uint64(targets.numeric[place])]
                terms = lanes.multiply_add(gaps * gaps, lanes.load(blocks, (block, scales + place)), terms)
            # With s the sum of the terms t, the sum of ln(1 + t) is at least s / (1 + s), so few need a logarithm.
            bounds = linear + lanes.load(blocks, (block, 1)) * terms / (terms + 1.0)
            while lanes.at_most(bounds, min(least, 1e300)):
                lane = lanes.first_lane(lanes.at_most(bounds, lanes.least(bounds)))
                bounds = lanes.where_equal(lanes.lane_numbers(), lane, np.inf, bounds)
                logs, product = 0.0, 1.0
                for place in range(len(targets.numeric)):
                    gap = blocks[block, means + place, lane] - rows[row, np.uint64(targets.numeric[place])]
                    product *= 1 + gap * gap * blocks[block, scales + place, lane]
                    if product > _LARGE_PRODUCT:
                        logs, product = logs + math.log(product), 1.0
                distance = lanes.in_lane(linear, lane) + blocks[block, 1, lane] * (logs + math.log(product))
                if distance < least:
                    least, chosen[row] = distance, block * WIDTH + lane
