"""CLARA, clustering large applications: run PAM on samples, and keep the medoids that do best on all rows.

Kaufman and Rousseeuw, Finding Groups in Data (1990), chapter 3, with the swaps of FasterPAM (see `swaps`). Each sample
holds the best medoids so far and starts from them. A sample of s rows takes O(s^2 + n k) distances.
"""

from functools import partial

from marshmallow import Schema

from dendrum.algorithms.algorithm import Algorithm, Cost, Outcome, Parameters, Problem, Task
from dendrum.algorithms.partitioning import cost, sample_sizes
from dendrum.fields import Whole


class ClaraParameters(Schema):
    samples = Whole(1, 10_000, metadata={"description": "The samples to draw: 30."})
    sample_size = Whole(2, metadata={"description": "The rows in a sample: 500, or 80 + 4 k if that is more."})


def settle(problem: Problem, parameters: Parameters) -> Parameters:
    settled = {"samples": 30, "sample_size": sample_sizes.clara_rows(problem.k or 1)} | parameters
    sample_sizes.check_sample_size(settled["sample_size"], problem.k or 1)
    return settled


def estimate(problem: Problem, parameters: Parameters) -> Cost:
    rows, columns, k = problem.summary.rows, cost.columns_of(problem), cost.forecast_k(problem)
    samples, size = parameters["samples"], min(rows, parameters["sample_size"])
    seconds = cost.sweep_seconds((samples + 8) * problem.likely_distinct_rows * (k + 4), columns)
    seconds += samples * (cost.swap_seconds(4, size, columns, k, cost.matrix_rows(size, columns)) + 1e-3)
    return cost.with_choice_of_k(problem, seconds + rows * columns * 1e-8, cost.medoid_bytes(rows, columns, size))


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.partitioning import medoids

    return medoids.around_medoids(task, partial(medoids.clara, **parameters))


CLARA = Algorithm(
    name="clara",
    title="Clustering large applications",
    use_when="Medoids under any distance, for tables too large for PAM, which it approximates from samples.",
    parameters=ClaraParameters,
    clusters_by="k",
    settle=settle,
    estimate=estimate,
    run=run,
)
