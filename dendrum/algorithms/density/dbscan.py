"""DBSCAN: a row with `min_points` rows within `eps` is core, and core rows within `eps` of each other are one cluster.

Ester, Kriegel, Sander and Xu, A Density-Based Algorithm for Discovering Clusters in Large Spatial Databases with Noise
(1996). Here a border row joins its nearest core row, not the first that reaches it, so that row order does not matter.
No neighbourhood is stored: memory is linear at any `eps`.
"""

from dendrum.algorithms.algorithm import Algorithm, Outcome, Parameters, Task
from dendrum.algorithms.density import cost
from dendrum.algorithms.density.parameters import MinPointsParameters, distance_field, min_points_for, settle_min_points
from dendrum.algorithms.density.roles import roles
from dendrum.algorithms.density.tabulating import piles_for_many_searches
from dendrum.runtime import progress


class DbscanParameters(MinPointsParameters):
    eps = distance_field(
        "The radius of a neighbourhood. By default the knee of the k-distance curve, or less if that joins groups."
    )


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.density.choice_of_eps import cut_at_eps
    from dendrum.algorithms.density.regions import MOST_COUNTED

    min_points = min_points_for(task.space, parameters)
    with progress.part(0.0, 0.0):
        piles = piles_for_many_searches(task.space)
    eps, regions, details = cut_at_eps(piles, parameters.get("eps"), min_points, task.seed)
    labels, core, density = regions.by_row(piles)
    return Outcome(
        labels=labels,
        parameters={"eps": eps, "min_points": min_points},
        row_values={"role": roles(labels, core), "density": density},
        details=details | {"density_counted_up_to": max(min_points, MOST_COUNTED)},
    )


DBSCAN = Algorithm(
    name="dbscan",
    title="DBSCAN",
    use_when=(
        "Clusters of any shape and about the same density, with noise between them. The fastest of the density "
        "methods, and the one to take when a radius has a meaning, such as 500 metres."
    ),
    parameters=DbscanParameters,
    clusters_by="own",
    distance_parameters=("eps",),
    settle=settle_min_points,
    estimate=cost.dbscan,
    run=run,
)
