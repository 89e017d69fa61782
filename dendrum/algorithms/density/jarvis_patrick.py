"""Jarvis-Patrick: join two rows that list each other as neighbours and share enough of their lists.

Jarvis and Patrick, Clustering Using a Similarity Measure Based on Shared Near Neighbors (1973), as in R's `jpclust`.
There is no noise: a row that nothing joins is a cluster. It runs on the distinct rows, and costs one neighbour search.
"""

import numpy as np

from dendrum.algorithms.algorithm import Algorithm, Outcome, Parameters, Task
from dendrum.algorithms.density import cost
from dendrum.algorithms.density.parameters import NeighborParameters, neighbors_for, settle_neighbors
from dendrum.algorithms.density.piles import piles_of
from dendrum.algorithms.density.roles import renumbered
from dendrum.runtime import progress


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.density import thresholds
    from dendrum.algorithms.density.shared_neighbors import linked_clusters, shared_neighbors, strong_neighbors

    piles, neighbors = piles_of(task.space), neighbors_for(task.space, parameters)
    with progress.part(0.0, 0.8):
        graph, neighbors = shared_neighbors(piles, neighbors, may_lengthen="neighbors" not in parameters)
    everyone = np.ones(len(piles.counts), np.bool_)
    min_shared, details = parameters.get("min_shared"), {}
    if min_shared is None:
        with progress.part(0.8, 1.0):
            candidates = thresholds.thresholds_to_try(graph, neighbors)
            trials = thresholds.try_thresholds(graph, candidates, lambda _: [(1, everyone)])
        min_shared = thresholds.best_trial(trials).min_shared
        details["thresholds"] = thresholds.as_curve(trials, "min_shared", "clusters", "score")
    return Outcome(
        labels=renumbered(linked_clusters(graph, min_shared, everyone))[piles.of_row],
        parameters={"neighbors": neighbors, "min_shared": min_shared},
        row_values={"density": (strong_neighbors(graph, min_shared) + piles.counts)[piles.of_row]},
        details=details,
    )


JARVIS_PATRICK = Algorithm(
    name="jarvis_patrick",
    title="Jarvis-Patrick",
    use_when=(
        "Tight groups of different densities, in many dimensions or under any distance, such as chemical "
        "fingerprints. It has no noise, and one bridge of rows joins two groups: for noisy data take snn."
    ),
    parameters=NeighborParameters,
    clusters_by="own",
    settle=settle_neighbors,
    estimate=cost.shared_neighbors,
    listed_neighbors=cost.listed_for_sharing,
    run=run,
)
