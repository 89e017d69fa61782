"""k-means: the k centres that minimise the *inertia*, the sum of the squared distances from rows to their centres.

Lloyd, Least squares quantization in PCM (1982). An iteration takes O(n k d) time at most. `seeding` makes the starts,
`lloyd` iterates, and `means` searches among the local optima.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from marshmallow import Schema

from dendrum.algorithms.algorithm import METRICS_WITH_MEANS, Algorithm, Cost, Outcome, Parameters, Problem, Task
from dendrum.algorithms.landmarks import Landmarks, some_rows
from dendrum.algorithms.partitioning import cost, sample_sizes
from dendrum.algorithms.partitioning.centres import described, inertia_of
from dendrum.arrays import Floats
from dendrum.evaluation.sampling import sample_of
from dendrum.fields import Choice, Whole
from dendrum.runtime import progress

if TYPE_CHECKING:
    from dendrum.geometry.space import Space


class KMeansParameters(Schema):
    init = Choice(
        ("kmeans++", "hierarchical"),
        metadata={"description": "The first start: greedy k-means++ (the default), or Ward's clusters of a sample."},
    )
    restarts = Whole(1, 10_000, metadata={"description": "The starts to try: 10. All but the first are by k-means++."})
    max_iterations = Whole(1, 100_000, metadata={"description": "The most iterations from one start: 300."})


def settle(problem: Problem, parameters: Parameters) -> Parameters:
    return {"init": "kmeans++", "restarts": 10, "max_iterations": 300} | parameters


def estimate(problem: Problem, parameters: Parameters) -> Cost:
    rows, columns, k = problem.summary.rows, problem.features.width, cost.forecast_k(problem)
    # Relocation takes about as long as 10 starts, and each is worth 5 sweeps.
    starts, searched = parameters["restarts"] + 10, min(rows, 2 * sample_sizes.coreset_rows(k))
    seconds = cost.sweep_seconds((5 * starts * searched + 12 * rows) * (k + 4), columns) + starts * (k + 50) * 2e-5
    memory = rows * (8 * columns + 160) + 3 * searched * (8 * columns + 80) + 200 * k * (columns + 2)
    if parameters["init"] == "hierarchical":
        tree = cost.tree_cost(problem)
        seconds, memory = seconds + tree.seconds, memory + tree.memory_bytes
    return cost.with_choice_of_k(problem, seconds, memory)


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.partitioning.choice_of_k import partitioned
    from dendrum.algorithms.partitioning.means import best_means
    from dendrum.algorithms.partitioning.nearest import Points, costs_at

    space = task.space
    points = Points.squared(space)

    def fit(k: int) -> Outcome:
        share = 0.2 * (parameters["init"] == "hierarchical")
        with progress.part(0.0, share):
            start = _ward_means(space, k, task.seed) if share else None
        with progress.part(share, 1.0):
            means = best_means(points, k, parameters["restarts"], parameters["max_iterations"], task.seed, start)
        inertia = inertia_of(points.total(costs_at(points, means.centres, means.labels)), space)
        return Outcome(
            labels=means.labels.astype(np.int32),
            details={"inertia": inertia, "converged": means.converged},
            landmarks=Landmarks.at(space, means.centres, some_rows(means.labels, len(means.centres))),
            cluster_details=described(means.centres, space, task.prepared.transform),
            warnings=[] if means.converged else ["The centres were still moving at `max_iterations`. Raise it."],
        )

    return partitioned(space, task.k, task.seed, fit, "centre")


def _ward_means(space: Space, k: int, seed: int) -> Floats:
    from dendrum.algorithms.choosing.judge import plain_tree
    from dendrum.algorithms.partitioning.means import group_means

    sample = space.take(
        sample_of(len(space), sample_sizes.tree_rows(space.values.shape[1], k), np.random.default_rng(seed))
    )
    tree = plain_tree(sample)
    return group_means(sample.values, tree.cut(min(k, tree.max_k)).labels, np.ones(len(sample)))


KMEANS = Algorithm(
    name="kmeans",
    title="k-means",
    use_when=(
        "Compact groups of similar spread, in tables of any size. It is the fastest way to k segments, and gives "
        "each one's centre."
    ),
    parameters=KMeansParameters,
    clusters_by="k",
    data=("table",),
    metrics=METRICS_WITH_MEANS,
    settle=settle,
    estimate=estimate,
    run=run,
)
