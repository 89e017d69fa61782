"""HDBSCAN: DBSCAN at every radius at once, keeping the clusters that last longest.

Campello, Moulavi and Sander, Density-Based Clustering Based on Hierarchical Density Estimates (2013), with
scikit-learn's conventions: a row counts among its own `min_points`, and the whole table does not compete with the
clusters in it. By default the choice also respects the valleys that `modes` finds. It costs a neighbour search and a
spanning tree, in linear memory.
"""

from functools import cache, partial

import numpy as np

from dendrum.algorithms.algorithm import Algorithm, Outcome, Parameters, Problem, Task
from dendrum.algorithms.density import cost, curves
from dendrum.algorithms.density.parameters import (
    MinPointsParameters,
    check_at_most,
    distance_field,
    settle_min_points,
    spacing_of_copies,
)
from dendrum.algorithms.density.roles import roles
from dendrum.algorithms.density.tabulating import piles_for_many_searches
from dendrum.arrays import NOISE, Floats
from dendrum.fields import Flag, Whole
from dendrum.runtime import progress

#: Stands in for a distance of 0, as a share of the longest edge, so that stabilities stay finite.
_LEAST_SHARE = 1e-100


class HdbscanParameters(MinPointsParameters):
    min_cluster_size = Whole(
        2,
        metadata={
            "description": "The fewest rows of a cluster. By default the square root of the number of rows, "
            "or less if a smaller group stands apart. If only this is given, it is `min_points` too."
        },
    )
    min_eps = distance_field(
        "Shorter distances count as this one. By default the spacing of values that repeat, "
        "unless `min_cluster_size` is given."
    )
    allow_single_cluster = Flag(
        metadata={
            "description": "Whether a table with no groups in it is one cluster, and not noise. "
            "By default true, unless `min_cluster_size` is given."
        }
    )
    keep_modes_apart = Flag(
        metadata={
            "description": "Whether groups that a clear valley parts stay apart, even if their union lasts longer. "
            "By default true, unless `min_cluster_size` is given."
        }
    )


def settle(problem: Problem, parameters: Parameters) -> Parameters:
    check_at_most("min_cluster_size", parameters, max(2, problem.summary.rows), problem.summary.rows)
    return settle_min_points(problem, parameters)


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.density import hdbscan_defaults as defaults
    from dendrum.algorithms.density.condensed_tree import across_valleys, condense, most_stable
    from dendrum.algorithms.density.modes import find_modes
    from dendrum.algorithms.density.reachability import mutual_reachability
    from dendrum.geometry.distances import finished
    from dendrum.geometry.spanning_tree import Edges

    space, by_default = task.space, "min_cluster_size" not in parameters
    with progress.part(0.0, 0.0):
        piles = piles_for_many_searches(space)
    modes = cache(partial(find_modes, piles, task.seed))
    with progress.part(0.0, 0.02):
        min_points, least_size = defaults.sizes(space, parameters, modes)
        flags = dict.fromkeys(("allow_single_cluster", "keep_modes_apart"), by_default)
        chosen = {"min_points": min_points, "min_cluster_size": least_size} | flags | parameters
        if by_default and "min_eps" not in chosen and (spacing := spacing_of_copies(piles, task.seed)):
            chosen["min_eps"] = spacing
    with progress.part(0.02, 0.9):
        cores, tree, _ = mutual_reachability(piles, min_points)
    cores, lengths = (finished(space.formula, reduced, space.unit) for reduced in (cores, tree.lengths))
    longest = lengths.max(initial=0.0) or 1.0

    def levels(distances: Floats) -> Floats:
        return 1 / np.maximum(distances.clip(min(chosen.get("min_eps", 0.0), longest)) / longest, _LEAST_SHARE)

    order = np.argsort(lengths, kind="stable")
    edges = Edges(tree.sources[order], tree.targets[order], levels(lengths[order]))
    labels, membership = np.full(len(cores), NOISE), np.zeros(len(cores))
    if len(cores) == 1:
        labels[:], membership[:] = 0, 1.0
    elif least_size <= len(space):
        condensed = condense(edges, piles.counts, levels(cores), least_size)
        barred = None
        with progress.part(0.9, 0.9):
            if chosen["keep_modes_apart"] and (found := modes()):
                barred = across_valleys(condensed.clusters, condensed.homes[found.piles], found.groups)
        labels = most_stable(condensed.clusters, barred)[condensed.homes]
        if chosen.get("min_eps", 0.0) >= longest:
            # No radius that counts parts the rows.
            labels[:] = 0
        peaks = condensed.clusters.peaks[labels]
        with progress.part(0.9, 1.0):
            if chosen["allow_single_cluster"] and defaults.is_one_cloud(labels, modes):
                labels, peaks = defaults.without_strays(1 / condensed.levels), condensed.levels.max()
        membership = np.minimum(condensed.levels / peaks, 1.0) * (labels != NOISE)

    labels, cores = labels.astype(np.int32)[piles.of_row], cores[piles.of_row]
    return Outcome(
        labels=labels,
        parameters=chosen,
        row_values={
            "role": roles(labels, labels != NOISE),
            "core_distance": cores,
            "membership": membership[piles.of_row],
        },
        details={"k_distances": curves.rising_curve(np.sort(cores), "distance", len(space))},
    )


HDBSCAN = Algorithm(
    name="hdbscan",
    title="HDBSCAN",
    use_when=(
        "The first density method to try: clusters of any shape and of different densities, with noise, and no "
        "radius to choose."
    ),
    parameters=HdbscanParameters,
    clusters_by="own",
    distance_parameters=("min_eps",),
    settle=settle,
    estimate=cost.hdbscan,
    listed_neighbors=cost.listed_for_core_distances,
    run=run,
)
