"""The parameters that several methods share: their fields, their checks, and their defaults."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from marshmallow import Schema, validate

from dendrum.algorithms.algorithm import Parameters, Problem
from dendrum.algorithms.density import curves
from dendrum.algorithms.density.piles import Piles, is_a_handful_of_piles
from dendrum.errors import InputError
from dendrum.fields import Number, Whole
from dendrum.trees.suggestions import MOST_PILES

if TYPE_CHECKING:
    from dendrum.geometry.space import Space

MOST_MIN_POINTS = 10_000
MOST_USUAL_NEIGHBORS = 40


def distance_field(description: str) -> Number:
    return Number(validate=validate.Range(min=0), metadata={"description": description})


class MinPointsParameters(Schema):
    min_points = Whole(
        1,
        MOST_MIN_POINTS,
        metadata={"description": "The rows that make a neighbourhood dense, its own row included. By default 5 to 20."},
    )


class NeighborParameters(Schema):
    neighbors = Whole(
        1, 1000, metadata={"description": "The length of each row's list of nearest neighbours. By default 15 to 40."}
    )
    min_shared = Whole(
        1,
        1000,
        metadata={
            "description": "Two rows that list each other are a strong pair when the neighbours that they share, plus "
            "one, come to this. By default the value that divides the rows best."
        },
    )


def typical_copies(space: Space) -> int:
    """Rounded values repeat. Default sizes grow by this factor, so that a neighbourhood spans several values."""
    counts = space.distinct.counts
    return int(np.median(counts)) if MOST_PILES < len(counts) < len(space) else 1


def spacing_of_copies(piles: Piles, seed: int) -> float:
    """Where rows repeat, the radius that takes most values to the next two. Under it, a density only counts copies."""
    counts = piles.counts
    if len(counts) <= MOST_PILES or counts.max() < usual_min_points(len(counts)):
        return 0.0
    return curves.knee(curves.k_distances(piles.space, 3, np.arange(len(counts)), seed)) * curves.PAST_THE_RIM


def usual_min_points(rows: int) -> int:
    """More rows can afford a smoother density. A small table must leave room for three clusters."""
    return min(max(5, round(math.sqrt(rows) / 9)), 20, max(2, rows // 3), rows)


def min_points_for(space: Space, parameters: Parameters) -> int:
    if "min_points" not in parameters:
        copies = typical_copies(space)
        return min(usual_min_points(len(space) // copies) * copies, MOST_MIN_POINTS, len(space))
    check_at_most("min_points", parameters, len(space), len(space))
    return int(parameters["min_points"])


def usual_neighbors(rows: int) -> int:
    return max(2, min(max(15, round(0.6 * math.sqrt(rows))), MOST_USUAL_NEIGHBORS, rows // 3))


def neighbors_for(space: Space, parameters: Parameters) -> int:
    _check_list_sizes(parameters, len(space))
    distinct = len(space.distinct.counts)
    # Lists that hold all the other rows join none.
    usual = max(2, distinct) if is_a_handful_of_piles(space) else usual_neighbors(distinct)
    return int(parameters.get("neighbors") or max(usual, parameters.get("min_shared", 1)))


def check_at_most(name: str, parameters: Parameters, most: int, rows: int) -> None:
    if parameters.get(name, 0) > most:
        raise InputError(
            f"`{name}` is {parameters[name]:,}, but with {rows:,} {'row' if rows == 1 else 'rows'} to cluster it can "
            f"be {most:,} at most.",
            f"/algorithm/{name}",
        )


def _check_list_sizes(parameters: Parameters, rows: int) -> None:
    for name in ("neighbors", "min_shared"):
        check_at_most(name, parameters, max(2, rows - 1), rows)


def settle_min_points(problem: Problem, parameters: Parameters) -> Parameters:
    check_at_most("min_points", parameters, problem.summary.rows, problem.summary.rows)
    return parameters


def settle_neighbors(problem: Problem, parameters: Parameters) -> Parameters:
    _check_list_sizes(parameters, problem.summary.rows)
    if parameters.get("min_shared", 0) > parameters.get("neighbors", math.inf):
        raise InputError("`min_shared` cannot be more than `neighbors`.", "/algorithm/min_shared")
    return parameters
