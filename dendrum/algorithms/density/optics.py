"""OPTICS: put the rows in an order in which clusters of every density show as valleys of the reachability plot.

Ankerst, Breunig, Kriegel and Sander, OPTICS: Ordering Points To Identify the Clustering Structure (1999). The order is
exact, has R's rule for ties, and costs little more than HDBSCAN at any `max_eps`: see `ordering`. A cut at `eps` gives
DBSCAN's clusters, with the border rows that the plot alone would miss.
"""

from typing import Any

import numpy as np
from marshmallow import validate

from dendrum.algorithms.algorithm import Algorithm, Outcome, Parameters, Problem, Task
from dendrum.algorithms.density import cost
from dendrum.algorithms.density.parameters import MinPointsParameters, distance_field, min_points_for, settle_min_points
from dendrum.algorithms.density.roles import roles
from dendrum.algorithms.density.tabulating import piles_for_many_searches
from dendrum.arrays import Floats, Ints
from dendrum.errors import InputError
from dendrum.fields import Number
from dendrum.runtime import progress

_MOST_BARS = 1000


class OpticsParameters(MinPointsParameters):
    max_eps = distance_field("Rows farther apart than this do not reach each other. By default there is no limit.")
    eps = distance_field("Cut the plot at this height. Without `xi`, by default DBSCAN's `eps`.")
    xi = Number(
        validate=validate.Range(0, 1, min_inclusive=False, max_inclusive=False),
        metadata={"description": "In place of a cut, take the innermost valleys whose sides change by this share."},
    )


def settle(problem: Problem, parameters: Parameters) -> Parameters:
    if "xi" in parameters and "eps" in parameters:
        raise InputError("`xi` and `eps` are two ways to take clusters from the plot. Give one.", "/algorithm/xi")
    if parameters.get("eps", 0) > parameters.get("max_eps", np.inf):
        raise InputError("`eps` cannot be more than `max_eps`.", "/algorithm/eps")
    return settle_min_points(problem, parameters)


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.density.choice_of_eps import cut_at_eps
    from dendrum.algorithms.density.ordering import order_rows
    from dendrum.algorithms.density.reachability import mutual_reachability
    from dendrum.algorithms.density.xi import innermost_valleys
    from dendrum.geometry.distances import finished
    from dendrum.geometry.within import reduced_radius

    with progress.part(0.0, 0.0):
        space, piles = task.space, piles_for_many_searches(task.space)
    min_points, max_eps = min_points_for(space, parameters), parameters.get("max_eps", np.inf)
    with progress.part(0.0, 0.7):
        reach = mutual_reachability(piles, min_points, keep_neighbors=True)
    order, reachability, predecessors = order_rows(piles, reach, reduced_radius(space, max_eps))
    reachability = np.where(np.isinf(reachability), np.inf, finished(space.formula, reachability.copy(), space.unit))
    cores = finished(space.formula, reach.core_distances, space.unit)[piles.of_row]
    positions = np.empty_like(order)
    positions[order] = np.arange(len(order))

    chosen: Parameters = {"min_points": min_points}
    details: dict[str, Any] = {}
    if "xi" in parameters:
        came_from = np.where(predecessors < 0, -1, positions[predecessors])[order]
        valleys = innermost_valleys(reachability[order], came_from, parameters["xi"], min_points)
        # A valley's rim may fall among the copies of a row. They all go with the last, which lies lowest.
        last_copies = positions[space.distinct.first_rows] + piles.counts - 1
        labels, core = valleys[last_copies[piles.of_row]], cores <= max_eps
    else:
        with progress.part(0.75, 1.0):
            cut = cut_at_eps(piles, parameters.get("eps"), min_points, task.seed, max_eps)
        chosen["eps"], details = cut.eps, cut.details
        labels, core, _ = cut.regions.by_row(piles)
    return Outcome(
        labels=labels,
        parameters=chosen,
        row_values={
            "role": roles(labels, core),
            "position": positions,
            "reachability": np.where(np.isinf(reachability), np.nan, reachability),
            "core_distance": np.where(cores <= max_eps, cores, np.nan),
        },
        details={"reachability_plot": _thinned_plot(reachability, order), **details},
    )


def _thinned_plot(reachability: Floats, order: Ints) -> dict[str, Any]:
    """The highest bar of each stretch, since the peaks are what parts the clusters."""
    heights, width = reachability[order], -(-len(order) // _MOST_BARS)
    stretches = np.pad(heights, (0, -len(order) % width), constant_values=-1).reshape(-1, width)
    positions = stretches.argmax(axis=1) + width * np.arange(len(stretches))
    return {
        "position": positions.tolist(),
        "reachability": [None if height == np.inf else height for height in heights[positions].tolist()],
        "exact": width == 1,
    }


OPTICS = Algorithm(
    name="optics",
    title="OPTICS",
    use_when=(
        "To see the density structure before choosing a radius: the reachability plot shows clusters of every "
        "density, and those within others, as valleys."
    ),
    parameters=OpticsParameters,
    clusters_by="own",
    distance_parameters=("max_eps", "eps"),
    settle=settle,
    estimate=cost.optics,
    listed_neighbors=cost.listed_for_core_distances,
    run=run,
)
