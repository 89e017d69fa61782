"""CURE: merge clusters by a few scattered points of each, shrunk toward its mean, on a sample; then label every row.

Guha, Rastogi and Shim, "CURE: an efficient clustering algorithm for large databases" (1998). In few dimensions the
sample takes s log s time, and the rows linear time. Where this departs from the paper, docs/algorithms/streaming.md
says how and why.
"""

from __future__ import annotations

import math
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from marshmallow import Schema, validate

from dendrum.algorithms.algorithm import METRICS_WITH_MEANS, Algorithm, Cost, Outcome, Parameters, Problem, Task
from dendrum.algorithms.hierarchical.streaming import limits
from dendrum.algorithms.landmarks import Landmarks, some_rows
from dendrum.arrays import Ints, Labels
from dendrum.errors import InputError
from dendrum.fields import Flag, Number, Whole
from dendrum.runtime import progress
from dendrum.trees.partition import check_k

if TYPE_CHECKING:
    from dendrum.algorithms.hierarchical.streaming.representatives import Clusters, Leaves, Log

_SAMPLE, _SAMPLE_OF_WIDE_ROWS, _SAMPLE_A_CLUSTER = 10_000, 2500, 100
_MOST_NARROW_COLUMNS = 8
#: A smaller sample cannot tell an outlier from a small cluster, and is clustered in one go.
_LEAST_SAMPLE_IN_PHASES = 100
_MOST_ROWS_OF_A_SLOW_GROWER, _NEIGHBORS = 2, 20
#: Near the end, a cluster with less than this share of the mean size is a clump of outliers.
_TINY_SHARE = 0.2


class CureParameters(Schema):
    representatives = Whole(1, 1000, metadata={"description": "The points that stand for a cluster. By default 10."})
    shrink = Number(
        validate=validate.Range(0, 1),
        metadata={"description": "How far they move toward the cluster's mean, from 0 to 1. By default 0.3."},
    )
    sample_size = Whole(2, metadata={"description": "The rows that are clustered. It may be the whole table."})
    partitions = Whole(1, 1000, metadata={"description": "Parts of the sample that are clustered apart at first."})
    remove_outliers = Flag(
        metadata={"description": "Whether clusters that grow slowly are dropped from the sample. By default true."}
    )


def settle(problem: Problem, parameters: Parameters) -> Parameters:
    sample = _SAMPLE if problem.features.width <= _MOST_NARROW_COLUMNS else _SAMPLE_OF_WIDE_ROWS
    sample = max(min(max(sample, _SAMPLE_A_CLUSTER * (problem.k or 1)), problem.summary.rows), 2)
    defaults = {"representatives": 10, "shrink": 0.3, "sample_size": sample, "partitions": 1, "remove_outliers": True}
    settled: Parameters = defaults | parameters
    limits.check_room_for_k(problem, "sample_size", settled["sample_size"])
    return settled


def estimate(problem: Problem, parameters: Parameters) -> Cost:
    rows, width = problem.summary.rows, problem.features.width
    sample = min(rows, parameters["sample_size"])
    one_search = 5e-8 + min(sample / max(12, (problem.k or 1) / 4), 30 * 1.6 ** min(width, 40)) * (width + 6) * 6e-11
    searches = 6 * sample * min(parameters["representatives"], 30) + rows * (sample < rows)
    reading = 2 * rows * width * limits.SECONDS_TO_READ_A_CELL
    return Cost(searches * one_search + reading, sample * (120 * width + 500) + rows * limits.BYTES_A_LABEL)


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.hierarchical.merged_pairs import linkage_of
    from dendrum.algorithms.hierarchical.streaming import labelling, subcluster_trees
    from dendrum.algorithms.hierarchical.streaming.forms import at
    from dendrum.algorithms.hierarchical.streaming.representatives import Clusters
    from dendrum.geometry.distances import finished

    rows, random = len(task.prepared.rows), np.random.default_rng(task.seed)
    size, k = min(parameters["sample_size"], rows), task.k or 1
    # The share of the time that goes to the two passes over all rows.
    reading = rows / (20 * size + rows)
    with progress.part(0.0, 0.2 * reading):
        sample = task.prepared.sample(np.sort(random.choice(rows, size, replace=False)))
        first_rows, _, copies = sample.distinct
        if size < rows and k > len(copies):
            raise InputError(
                f"k is {k:,}, but the sample has only {len(copies):,} distinct rows. Lower k, or raise `sample_size`.",
                "/k",
            )
        check_k(k, len(copies))
        clusters = Clusters.alone(sample.take(first_rows), copies, parameters["representatives"], parameters["shrink"])

    with progress.part(0.2 * reading, 1 - 0.8 * reading):
        in_phases = len(copies) >= _LEAST_SAMPLE_IN_PHASES
        removes = in_phases and parameters["remove_outliers"]
        with progress.part(0.0, 0.5):
            living, below_leaves = np.arange(len(copies)), None
            if removes or (in_phases and parameters["partitions"] > 1):
                living, below_leaves = _cluster_partitions(clusters, parameters["partitions"], k, random)
            if removes:
                living = _without_slow_growers(clusters, living, k)
        # In many dimensions a group grows as one cluster, and all else is dropped. A tree of those few clusters alone
        # would allow no finer cut, and show no gap under the right one.
        if len(living) ** 2 >= len(copies):
            below_leaves = None
        leaves = clusters.as_points(living) if below_leaves else clusters.as_leaves(living)
        with progress.part(0.5, 1.0):
            last, log = _cluster_the_rest(clusters, living, k, removes)
        pairs, costs = below_leaves.then(log) if below_leaves else log
        leaves, kept = leaves.only(clusters.cluster_of[leaves.names] == last), clusters.cluster_of[pairs[:, 0]] == last
        heights = finished(sample.formula, costs[kept], sample.unit)
        linkage = linkage_of(np.searchsorted(leaves.names, pairs[kept]), heights)
        weighted = subcluster_trees.weighted_tree(linkage, leaves.moments.counts)

    with progress.part(1 - 0.8 * reading, 1.0):
        nearest = labelling.nearest_of(at(sample, leaves.places))
        stream = labelling.Stream(rows, partial(task.prepared.batches_like, sample))
        leaf_of_row = labelling.label(stream, lambda batch: leaves.leaf_of_point[nearest(batch)])

    # Before `with_rows`, which renumbers the leaves in place.
    landmarks = Landmarks.at(sample, leaves.places, some_rows(leaf_of_row, weighted.leaves)[leaves.leaf_of_point])
    used = np.bincount(leaf_of_row, minlength=weighted.leaves) > 0
    return Outcome(
        tree=subcluster_trees.with_rows(weighted, leaf_of_row, used),
        details={"sampled_rows": size, "outliers_in_sample": size - int(leaves.moments.counts.sum())},
        landmarks=landmarks,
        cut_details=partial(_representatives, task, clusters, leaves.only(used)),
    )


def _representatives(task: Task, clusters: Clusters, leaves: Leaves, cluster_of_leaf: Labels) -> dict[str, Any]:
    places, counts = clusters.representatives_at_cut(leaves, cluster_of_leaf)
    # Decoding costs by the call and the column, so all clusters share one.
    records = iter(task.prepared.transform.decode(places, clusters.sample))
    return {
        "representatives": [
            {"cluster": cluster, "points": list(islice(records, count))} for cluster, count in enumerate(counts)
        ]
    }


def _cluster_partitions(clusters: Clusters, partitions: int, k: int, random: np.random.Generator) -> tuple[Ints, Log]:
    """Cluster each random part of the sample by itself, down to a third."""
    count = len(clusters.sample)
    parts = np.array_split(random.permutation(count), min(partitions, count))
    results = []
    for done, part in enumerate(parts):
        with progress.part(done / len(parts), (done + 1) / len(parts)):
            results.append(clusters.merge_down(np.sort(part), math.ceil(len(part) * max(1 / 3, k / count))))
    left, logs = zip(*results, strict=True)
    return np.sort(np.concatenate(left)), logs[0].then(*logs[1:])


def _without_slow_growers(clusters: Clusters, living: Ints, k: int) -> Ints:
    """Drop the clusters of a row or two that lie among larger ones, unless fewer than k would be left."""
    from dendrum.geometry.neighbors import nearest_neighbors

    is_slow = clusters.masses[clusters.cluster_of] <= _MOST_ROWS_OF_A_SLOW_GROWER
    slow = living[is_slow[living]]
    if len(slow) == 0:
        return living
    # A sparse cluster grows slowly all over, and has to stay.
    neighbors = nearest_neighbors(clusters.sample, _NEIGHBORS, slow).rows
    grown = np.setdiff1d(living, slow[is_slow[neighbors].mean(axis=1) <= 0.5])
    return grown if len(grown) >= k else living


def _cluster_the_rest(clusters: Clusters, living: Ints, k: int, removes: bool) -> tuple[int, Log]:
    """Merge to the end, dropping tiny clusters on the way. Returns the last cluster, and all merges."""
    with progress.part(0.0, 0.9):
        living, early = clusters.merge_down(living, math.ceil(math.sqrt(len(clusters.sample))))
    large = living[clusters.masses[living] >= _TINY_SHARE * clusters.masses[living].mean()]
    (last,), late = clusters.merge_down(large if removes and len(large) >= k else living, 1)
    return last, early.then(late)


CURE = Algorithm(
    name="cure",
    title="CURE",
    use_when=(
        "Groups that are long or differ in size, among outliers, in a table of any length. "
        "It clusters a sample, and gives every row to the nearest representative."
    ),
    parameters=CureParameters,
    clusters_by="tree",
    data=("table",),
    metrics=METRICS_WITH_MEANS,
    streams=True,
    settle=settle,
    estimate=estimate,
    run=run,
    assigns_by="representative",
)
