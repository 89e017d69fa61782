"""CLARANS: swap medoids for rows that are drawn at random, and stop when many in a row bring no gain.

Ng and Han, CLARANS: a method for clustering objects for spatial data mining (2002). As in FastCLARANS (see `swaps`), a
neighbour is a row, which is priced against all k medoids at once, in O(n) distances.
"""

from functools import partial

from marshmallow import Schema

from dendrum.algorithms.algorithm import Algorithm, Cost, Outcome, Parameters, Problem, Task
from dendrum.algorithms.partitioning import cost, sample_sizes
from dendrum.fields import Whole


class ClaransParameters(Schema):
    max_neighbors = Whole(1, metadata={"description": "A search ends when so many rows in a row bring no gain: 250."})
    restarts = Whole(1, 10_000, metadata={"description": "The searches to make: 1."})


def settle(problem: Problem, parameters: Parameters) -> Parameters:
    return {"max_neighbors": 250, "restarts": 1} | parameters


def estimate(problem: Problem, parameters: Parameters) -> Cost:
    rows, columns, k = problem.summary.rows, cost.columns_of(problem), cost.forecast_k(problem)
    candidates = min(4 * rows, parameters["max_neighbors"] * (k + 4) // (2 if columns > 32 else 4)) + 100 * k
    seconds = parameters["restarts"] * (
        cost.sweep_seconds(candidates * problem.likely_distinct_rows, columns) + (k + 10) * 1e-4
    )
    memory = cost.medoid_bytes(rows, columns, sample_sizes.clara_rows(k))
    return cost.with_choice_of_k(problem, seconds + rows * columns * 1e-8, memory)


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.partitioning import medoids

    return medoids.around_medoids(task, partial(medoids.clarans, **parameters))


CLARANS = Algorithm(
    name="clarans",
    title="Clustering by randomised search",
    use_when=(
        "Medoids under any distance, for tables too large for PAM. It judges swaps on all rows, and becomes PAM as "
        "`max_neighbors` grows."
    ),
    parameters=ClaransParameters,
    clusters_by="k",
    settle=settle,
    estimate=estimate,
    run=run,
)
