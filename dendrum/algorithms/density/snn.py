"""SNN: DBSCAN on the strong pairs of the shared-neighbour graph, which adapts to each region's own density.

Ertoz, Steinbach and Kumar, Finding Clusters of Different Sizes, Shapes, and Densities in Noisy, High Dimensional Data
(2003), as in R's `sNNclust`, except that a border row joins the core row that it shares most with. It runs on the
distinct rows, where a row's copies add to its density, and costs one neighbour search.
"""

import numpy as np

from dendrum.algorithms.algorithm import Algorithm, Outcome, Parameters, Task
from dendrum.algorithms.density import cost
from dendrum.algorithms.density.parameters import NeighborParameters, neighbors_for, settle_neighbors
from dendrum.algorithms.density.piles import piles_of
from dendrum.algorithms.density.roles import renumbered, roles
from dendrum.arrays import Flags
from dendrum.fields import Whole
from dendrum.runtime import progress

#: The shares of the rows that trials of `min_points` keep from being core.
_SHARES_NOT_CORE = (0.0, 0.15, 0.3)


class SnnParameters(NeighborParameters):
    min_points = Whole(
        1,
        metadata={
            "description": "A row is core when its strong pairs, plus itself, come to this. "
            "By default the value that divides the rows best."
        },
    )


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.density import thresholds
    from dendrum.algorithms.density.shared_neighbors import linked_clusters, shared_neighbors, strong_neighbors

    piles, neighbors = piles_of(task.space), neighbors_for(task.space, parameters)
    with progress.part(0.0, 0.7):
        graph, neighbors = shared_neighbors(piles, neighbors, may_lengthen="neighbors" not in parameters)

    def core_choices(min_shared: int) -> list[tuple[int, Flags]]:
        density = strong_neighbors(graph, min_shared) + piles.counts
        usual = np.quantile(density, _SHARES_NOT_CORE, method="lower").clip(min(2, len(task.space)), neighbors + 1)
        choices = [parameters["min_points"]] if "min_points" in parameters else usual.tolist()
        return [(min_points, density >= min_points) for min_points in choices]

    min_shared, min_points, details = parameters.get("min_shared"), parameters.get("min_points"), {}
    if min_shared is None or min_points is None:
        with progress.part(0.7, 1.0):
            candidates = [min_shared] if min_shared else thresholds.thresholds_to_try(graph, neighbors)
            trials = thresholds.try_thresholds(graph, candidates, core_choices)
        min_shared, min_points, *_ = thresholds.best_trial(trials)
        details["thresholds"] = thresholds.as_curve(trials, *thresholds.Trial._fields)

    density = strong_neighbors(graph, min_shared) + piles.counts
    labels = renumbered(linked_clusters(graph, min_shared, density >= min_points))[piles.of_row]
    density = density[piles.of_row]
    return Outcome(
        labels=labels,
        parameters={"neighbors": neighbors, "min_shared": min_shared, "min_points": min_points},
        row_values={"role": roles(labels, density >= min_points), "density": density},
        details=details,
    )


SNN = Algorithm(
    name="snn",
    title="Shared nearest neighbours",
    use_when=(
        "Clusters of different shapes and densities in noisy data with many dimensions. It suits spatio-temporal "
        "data: time series under the correlation metric, and positions under haversine."
    ),
    parameters=SnnParameters,
    clusters_by="own",
    settle=settle_neighbors,
    estimate=cost.shared_neighbors,
    listed_neighbors=cost.listed_for_sharing,
    run=run,
)
