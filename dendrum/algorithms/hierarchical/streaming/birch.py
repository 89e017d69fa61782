"""BIRCH: sum the rows up in a tree of subclusters, cluster those, and label the rows in another pass.

Zhang, Ramakrishnan and Livny, "BIRCH: an efficient data clustering method for very large databases" (1996). The time
is linear in the rows. Where this departs from the paper, docs/algorithms/streaming.md says how and why.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from marshmallow import Schema, validate

from dendrum.algorithms.algorithm import METRICS_WITH_MEANS, Algorithm, Cost, Outcome, Parameters, Problem, Task
from dendrum.algorithms.hierarchical import linkage_cost
from dendrum.algorithms.hierarchical.agnes import LINKAGES
from dendrum.algorithms.hierarchical.streaming import limits
from dendrum.algorithms.landmarks import Landmarks, some_rows_of_unions
from dendrum.algorithms.search_cost import Breadth
from dendrum.arrays import Floats, Labels
from dendrum.fields import Choice, Number, Whole
from dendrum.runtime import progress
from dendrum.trees import Tree
from dendrum.trees.partition import check_k

if TYPE_CHECKING:
    from dendrum.algorithms.hierarchical.streaming.labelling import Stream
    from dendrum.algorithms.hierarchical.streaming.moments import Moments
    from dendrum.geometry.space import Space

_SUBCLUSTERS, _SUBCLUSTERS_A_CLUSTER = 1000, 30
#: The room that a threshold of the user's own gets before it has to grow.
_SUBCLUSTERS_WITH_A_THRESHOLD = 20_000
_MOST_SUBCLUSTERS = 1_000_000


class BirchParameters(Schema):
    threshold = Number(
        validate=validate.Range(0, 1e150),
        metadata={"description": "A subcluster's greatest diameter. It starts here, by default at 0, and may grow."},
    )
    branching_factor = Whole(3, 1000, metadata={"description": "The most entries in a node of the CF tree."})
    max_subclusters = Whole(
        2, _MOST_SUBCLUSTERS, metadata={"description": "With more subclusters than this, the threshold grows."}
    )
    linkage = Choice(
        LINKAGES,
        metadata={"description": "How the subclusters are clustered. By default ward."},
    )
    refine_passes = Whole(
        0,
        100,
        metadata={"description": "Passes that move each row to the nearest cluster mean. By default 1 for ward."},
    )


def settle(problem: Problem, parameters: Parameters) -> Parameters:
    linkage = parameters.get("linkage", "ward")
    room = _SUBCLUSTERS_WITH_A_THRESHOLD if parameters.get("threshold") else _SUBCLUSTERS
    settled = {
        "threshold": 0.0,
        "branching_factor": limits.BRANCHING_FACTOR,
        "max_subclusters": min(max(room, _SUBCLUSTERS_A_CLUSTER * (problem.k or 1)), _MOST_SUBCLUSTERS),
        "linkage": linkage,
        # Nearest means would undo the shapes that other linkages find, and the promise of a height.
        "refine_passes": int(linkage == "ward" and problem.height is None),
    } | parameters
    limits.check_room_for_k(problem, "max_subclusters", settled["max_subclusters"])
    return settled


def estimate(problem: Problem, parameters: Parameters) -> Cost:
    rows, width = problem.summary.rows, problem.features.width
    subclusters = min(rows, parameters["max_subclusters"])
    seconds, memory = linkage_cost.estimate(subclusters, Breadth.of(problem.features), parameters["linkage"])
    building = limits.cf_tree_cost(rows, width, subclusters, parameters["branching_factor"])
    looked_at = min(subclusters, 200 * width, (problem.k or 5) + subclusters / (problem.k or 5))
    one_pass = rows * (width * limits.SECONDS_TO_READ_A_CELL + looked_at * (width + 4) * 4e-11)
    return Cost(
        building.seconds + seconds + max(parameters["refine_passes"], 1) * one_pass, building.memory_bytes + memory
    )


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.hierarchical.linkage import build_linkage
    from dendrum.algorithms.hierarchical.streaming import labelling, subcluster_trees
    from dendrum.algorithms.hierarchical.streaming.cf_tree import CFTree
    from dendrum.algorithms.hierarchical.streaming.forms import as_chord, as_distance, at

    form = task.prepared.transform.space(next(task.prepared.batches(1024)))
    stream = labelling.Stream(len(task.prepared.rows), partial(task.prepared.batches_like, form))
    linkage, passes = parameters["linkage"], parameters["refine_passes"]
    stage = 1 / (2 + max(passes, 1))

    with progress.part(0.0, 1.8 * stage):
        most = min(parameters["max_subclusters"], stream.rows)
        first_threshold = as_chord(form, parameters["threshold"])
        cf_tree = CFTree(form.values.shape[1], first_threshold, parameters["branching_factor"], most)
        for _, batch in stream.batches():
            cf_tree.add(batch.values)

    with progress.part(1.8 * stage, 2 * stage):
        subclusters = cf_tree.subclusters
        leaves = at(form, subclusters.means)
        distinct = len(leaves.distinct.counts)
        check_k(task.k or 1, distinct, "subcluster" if cf_tree.threshold else "distinct row")
        merges = build_linkage(leaves, linkage, subclusters.counts)
        weighted = subcluster_trees.weighted_tree(
            merges, subclusters.counts, max_k=distinct, size_weighted=linkage == "ward"
        )

    with progress.part(2 * stage, 1.0 - stage):
        choose, points, point_of_leaf = (
            labelling.nearest_of(leaves),
            leaves.values,
            np.arange(len(leaves), dtype=np.int32),
        )
        if passes:
            points, point_of_leaf = _refined(task, stream, weighted, subclusters, leaves, passes)
            choose = labelling.nearest_within(leaves, point_of_leaf, labelling.nearest_of(at(leaves, points)))
    with progress.part(1.0 - stage, 1.0):
        leaf_of_row, moments = labelling.label_and_measure(stream, choose, subclusters.means)

    # Before `with_rows`, which renumbers the leaves in place.
    landmarks = Landmarks.at(form, points, some_rows_of_unions(leaf_of_row, point_of_leaf))
    tree = subcluster_trees.with_rows(weighted, leaf_of_row, moments.counts > 0)
    threshold = as_distance(form, cf_tree.threshold) if cf_tree.rebuilds else parameters["threshold"]
    outgrown = f"The threshold grew to {threshold:.4g}, to stay within `max_subclusters`. Raise that to keep yours."
    return Outcome(
        tree=tree,
        labels=subcluster_trees.labels_at_pinned_k(weighted, tree) if passes and task.k_is_auto else None,
        details={"threshold": threshold, "subclusters": tree.leaves, "rebuilds": cf_tree.rebuilds},
        cut_details=partial(_clustering_features, form, moments.take(np.flatnonzero(moments.counts))),
        landmarks=landmarks,
        warnings=[outgrown] if parameters["threshold"] and cf_tree.rebuilds else [],
    )


def _refined(
    task: Task, stream: Stream, weighted: Tree, subclusters: Moments, leaves: Space, passes: int
) -> tuple[Floats, Labels]:
    """The means that rows go to, and each leaf's cluster. All passes but the last move the means to their rows."""
    from dendrum.algorithms.hierarchical.streaming.forms import at
    from dendrum.algorithms.hierarchical.streaming.labelling import label_and_measure, nearest_of

    clusters = weighted.cut(weighted.suggestions[0].k if task.k_is_auto else task.k, task.height).labels
    means = subclusters.pooled(clusters).means
    for done in range(passes - 1):
        with progress.part(done / (passes - 1), (done + 1) / (passes - 1)):
            means = label_and_measure(stream, nearest_of(at(leaves, means)), means)[1].means
    return means, clusters


def _clustering_features(form: Space, leaves: Moments, cluster_of_leaf: Labels) -> dict[str, Any]:
    """Each cluster's count, linear sum and sum of squares, by column after scaling."""
    counts, means, deviations = leaves.pooled(cluster_of_leaf)
    unit = form.unit if form.metric == "euclidean" else 1.0
    with np.errstate(over="ignore", invalid="ignore"):
        means = means * unit + form.offsets
        sums, squares = counts[:, None] * means, deviations * unit * unit + counts[:, None] * means**2
    linear, squared = (np.where(np.isfinite(part), part, None).tolist() for part in (sums, squares))  # type: ignore[call-overload]
    return {
        "clustering_features": [
            {"cluster": cluster, "n": int(count), "ls": linear[cluster], "ss": squared[cluster]}
            for cluster, count in enumerate(counts)
        ]
    }


BIRCH = Algorithm(
    name="birch",
    title="BIRCH",
    use_when=(
        "Compact groups in a table of any length: it reads the rows twice, and keeps only a summary. "
        "The tree is over subclusters, so it is an approximation of AGNES's."
    ),
    parameters=BirchParameters,
    clusters_by="tree",
    data=("table",),
    metrics=METRICS_WITH_MEANS,
    distance_parameters=("threshold",),
    streams=True,
    settle=settle,
    estimate=estimate,
    run=run,
)
