"""PAM, partitioning around medoids: swap a medoid for another row for as long as that lowers the total distance.

Kaufman and Rousseeuw, Finding Groups in Data (1990), chapter 2, with the swaps of FasterPAM (see `swaps`). A start
takes a few sweeps over all pairs, and memory is linear. Small tables also get the book's own build and swap, so that
the result is never worse than that. Medoids that are proven to be the best end the search.
"""

from functools import partial

from marshmallow import Schema

from dendrum.algorithms.algorithm import Algorithm, Cost, Outcome, Parameters, Problem, Task
from dendrum.algorithms.partitioning import cost, sample_sizes
from dendrum.fields import Whole


class PamParameters(Schema):
    restarts = Whole(
        1, 10_000, metadata={"description": "The starts to try: 10 up to 1,000 rows, then fewer, and 1 past 20,000."}
    )


def settle(problem: Problem, parameters: Parameters) -> Parameters:
    rows = problem.summary.rows
    return {"restarts": 1 if rows > 20_000 else max(2, min(10, 10_000_000 // rows**2))} | parameters


def estimate(problem: Problem, parameters: Parameters) -> Cost:
    rows, columns, k = problem.summary.rows, cost.columns_of(problem), cost.forecast_k(problem)
    distinct, held = problem.likely_distinct_rows, cost.matrix_rows(rows, columns)
    swept = 1 if distinct <= held else columns
    # A start takes one to four sweeps, and between wide rows, bounds may skip most of each.
    sweeps = parameters["restarts"] * (2 if swept < 32 else 1) + (k + 4) * cost.builds(distinct, swept, k)
    seconds = cost.swap_seconds(sweeps, distinct, columns, k, held) + rows * columns * 1e-8
    memory = cost.medoid_bytes(rows, columns, sample_sizes.clara_rows(k))
    memory += 9 * min(held, problem.most_distinct_rows) ** 2
    return cost.with_choice_of_k(problem, seconds + parameters["restarts"] * (k + 10) * 1e-4, memory)


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.partitioning import medoids

    return medoids.around_medoids(task, partial(medoids.pam, table_rows=task.summary.rows, **parameters))


PAM = Algorithm(
    name="pam",
    title="Partitioning around medoids",
    use_when=(
        "Compact groups under any distance, each with a real row as its example. Outliers sway it less than k-means. "
        "For up to about 100,000 rows."
    ),
    parameters=PamParameters,
    clusters_by="k",
    settle=settle,
    estimate=estimate,
    run=run,
)
