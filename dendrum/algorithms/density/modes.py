"""The groups that valleys of the density part beyond chance. Defaults are checked against them.

The density is that of a sample of the distinct rows, smoothed over more neighbours than DBSCAN's. Each merge of its
hierarchy crosses a pass. Within the radius of that pass, a row on the pass has just the smoothing's count of rows, and
the pass is a valley if the rows on both sides have clearly more. Counts, unlike radii, mean the same in any dimension.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dendrum.algorithms.density.curves import PAST_THE_RIM
from dendrum.algorithms.density.piles import Piles
from dendrum.algorithms.density.tabulating import MOST_TABULATED, for_many_searches
from dendrum.algorithms.hierarchical.merged_pairs import linkage_of_edges
from dendrum.arrays import NOISE, Floats, Ints, Labels
from dendrum.evaluation.sampling import sample_of
from dendrum.geometry.metric import AS_IT_IS
from dendrum.geometry.neighbors import nearest_among, nearest_neighbors
from dendrum.geometry.spanning_tree import spanning_tree
from dendrum.runtime import progress
from dendrum.trees.layout import lay_out, side_sizes

_LEAST_SMOOTHING = 6
#: A count goes up to this many times the smoothing's.
_COUNTED = 4
#: By the inverse of the rows' own dimension, the depth that chance reaches, as measured on clouds, strips and rings.
#: Along a line any gap is a valley, while in a plane there are ways around it.
_INVERSE_DIMENSIONS, _CHANCE_DEPTHS = (0.4, 0.53, 0.58, 1.0), (0.6, 0.9, 1.7, 2.7)


class Modes(NamedTuple):
    piles: Ints
    #: The group of each of `piles`, from 0. There are two or more.
    groups: Labels


def find_modes(piles: Piles, seed: int) -> Modes | None:
    """None if no valley parts the rows."""
    space, sampled = piles.space, sample_of(len(piles.space), MOST_TABULATED, seed)
    smoothing = max(_LEAST_SMOOTHING, math.isqrt(len(sampled)) // 2)
    if len(sampled) <= 2 * smoothing:
        return None
    # Distances stay reduced, which is what the spanning tree takes.
    sample = replace(space.take(sampled), formula=space.formula._replace(finish=AS_IT_IS), unit=1.0)
    with progress.part(0.0, 0.2):
        sample = for_many_searches(sample)
    with progress.part(0.2, 0.4):
        distances = nearest_neighbors(sample, min(_COUNTED * smoothing, len(sampled) - 1)).distances
    with progress.part(0.4, 0.9):
        linkage = linkage_of_edges(spanning_tree(sample.index, distances[:, smoothing - 1]))
    if space.formula.finish != AS_IT_IS:
        # The reduced distances are squares.
        distances, linkage[:, 2] = np.sqrt(distances), np.sqrt(linkage[:, 2])
    groups = _innermost_sides(linkage, distances, smoothing)
    if (inside := groups != NOISE).any():
        nearest = nearest_among(sample.take(inside), sample).rows[:, 0]
        return Modes(sampled, groups[inside][nearest])
    return None


def _innermost_sides(linkage: Floats, distances: Floats, smoothing: int) -> Labels:
    """For each row, the side of a valley that it lies on and that no other valley parts, or NOISE."""
    (places, seams), sizes = lay_out(linkage), side_sizes(linkage)
    in_order = distances[np.argsort(places)]
    groups, count = np.full(len(places), NOISE, np.int32), 0
    for merge in np.flatnonzero(2 * sizes.min(axis=1) >= smoothing):
        seam, (left, right), radius = seams[merge], sizes[merge], linkage[merge, 2]
        sides = slice(seam - left, seam), slice(seam, seam + right)
        chance = _chance_depth(in_order[seam - left : seam + right], smoothing)
        if all(_depth(in_order[side], radius, smoothing) > chance for side in sides):
            for side in sides:
                if (groups[side] == NOISE).all():
                    groups[side], count = count, count + 1
    return groups[places]


def _depth(distances: Floats, radius: float, smoothing: int) -> float:
    """In standard errors of the logarithm of a count."""
    # On a grid, so many rows tie right at the radius that a side no denser than its pass would seem to be.
    if 2 * np.count_nonzero(distances[:, smoothing - 1] < radius / PAST_THE_RIM) < len(distances):
        return 0.0
    counts = np.count_nonzero(distances <= radius * PAST_THE_RIM, axis=1)
    return float(np.log(counts / smoothing).mean() * math.sqrt(smoothing))


def _chance_depth(distances: Floats, smoothing: int) -> float:
    """The rows' dimension shows in how much farther the whole of their lists reach."""
    near, far = distances[:, smoothing - 1], distances[:, -1]
    growth = np.median(np.divide(far, near, out=np.full(len(far), np.inf), where=near > 0))
    return float(np.interp(math.log(growth, distances.shape[1] / smoothing), _INVERSE_DIMENSIONS, _CHANCE_DEPTHS))
