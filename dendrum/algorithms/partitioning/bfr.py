"""BFR: k-means in a stream. Rows that clearly belong to a cluster are summed up and forgotten.

Bradley, Fayyad and Reina, Scaling clustering algorithms to large databases (1998). The sets are in `bfr_sets`. Beyond
the labels, memory does not grow with the table. It is read three times: for a sample to start from, since its first
rows may all be of one kind; to fill the sets; and to label each row by its nearest centre.
"""

from collections.abc import Iterator

import numpy as np
from marshmallow import Schema, validate

from dendrum.algorithms.algorithm import METRICS_WITH_MEANS, Algorithm, Cost, Outcome, Parameters, Problem, Task
from dendrum.algorithms.landmarks import Landmarks, some_rows
from dendrum.algorithms.partitioning import cost, sample_sizes
from dendrum.algorithms.partitioning.centres import described, inertia_of
from dendrum.evaluation.sampling import sample_of
from dendrum.fields import Number
from dendrum.runtime import progress


class BfrParameters(Schema):
    confidence = Number(
        validate=validate.Range(0, 1, min_inclusive=False, max_inclusive=False),
        metadata={"description": "The share of a Gaussian cluster whose rows are summed up and forgotten: 0.99."},
    )


def settle(problem: Problem, parameters: Parameters) -> Parameters:
    return {"confidence": 0.99} | parameters


def estimate(problem: Problem, parameters: Parameters) -> Cost:
    rows, columns, k = problem.summary.rows, problem.features.width, cost.forecast_k(problem)
    held = min(rows, sample_sizes.tree_rows(columns, k))
    # Among many centres, bounds skip most distances.
    pairs = 3 * rows * (k + 4) + 300 * held * (min(k, 150) + 4)
    seconds = rows * columns * 1e-8 + cost.sweep_seconds(pairs, columns) + 0.05 + k * 5e-4
    return cost.with_choice_of_k(problem, seconds, 16 * rows + min(rows, 100_000 + 50 * k) * (48 * columns + 200))


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.partitioning.bfr_sets import Sets
    from dendrum.algorithms.partitioning.choice_of_k import partitioned
    from dendrum.algorithms.partitioning.nearest import Points, nearest_centres

    rows, size = len(task.prepared.rows), sample_sizes.tree_rows(task.features.width, task.k or 1)
    with progress.part(0.0, 0.2):
        sample = task.prepared.sample(sample_of(rows, size, task.seed))

    def stream() -> Iterator[Points]:
        done = 0
        for batch in task.prepared.batches_like(sample):
            yield Points.squared(batch)
            done += len(batch)
            progress.report(done / rows)

    def fit(k: int) -> Outcome:
        with progress.part(0.0, 0.1):
            sets = Sets(sample, k, parameters["confidence"], task.seed)
        with progress.part(0.1, 0.6):
            for points in stream():
                sets.take_in(points)
        with progress.part(0.6, 0.7):
            centres = sets.final_centres()
        labels, squares = [], 0.0
        with progress.part(0.7, 1.0):
            for points in stream():
                nearest = nearest_centres(points, centres)
                labels.append(nearest.centres[: points.size].astype(np.int32))
                squares += points.total(nearest.first)
        centre_of_row = np.concatenate(labels)
        return Outcome(
            labels=centre_of_row,
            landmarks=Landmarks.at(sample, centres, some_rows(centre_of_row, len(centres))),
            details={"inertia": inertia_of(squares, sample), **sets.counts()},
            cluster_details=described(centres, sample, task.prepared.transform),
        )

    with progress.part(0.2, 1.0):
        return partitioned(sample, task.k, task.seed, fit, "centre")


BFR = Algorithm(
    name="bfr",
    title="Bradley-Fayyad-Reina",
    use_when="Compact, roughly Gaussian groups in a table that is too large for memory. It approximates k-means.",
    parameters=BfrParameters,
    clusters_by="k",
    data=("table",),
    metrics=METRICS_WITH_MEANS,
    streams=True,
    settle=settle,
    estimate=estimate,
    run=run,
)
