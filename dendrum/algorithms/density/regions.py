"""DBSCAN's clusters at one radius. No neighbourhood is stored, so memory is linear at any radius."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dendrum.algorithms.density.piles import Piles
from dendrum.algorithms.density.roles import renumbered
from dendrum.arrays import NOISE, Flags, Labels
from dendrum.geometry.query import nothing_found, rules_for_outsiders
from dendrum.geometry.search import search, walks_pay
from dendrum.geometry.within import components_within, count_within, keeping, reduced_radius
from dendrum.runtime import progress

#: Counting a row's neighbours stops here, or a wide `eps` would take quadratic time.
MOST_COUNTED = 1000


class DenseRegions(NamedTuple):
    """By pile."""

    labels: Labels
    core: Flags
    #: The rows within `eps`.
    density: NDArray[np.int32]

    def by_row(self, piles: Piles) -> "DenseRegions":
        return DenseRegions(self.labels[piles.of_row], self.core[piles.of_row], self.density[piles.of_row])


def dense_regions(piles: Piles, eps: float, min_points: int, most_counted: int = MOST_COUNTED) -> DenseRegions:
    """`most_counted`, which must be 2 or more, changes only the densities."""
    space = piles.space
    index, radius = space.index, reduced_radius(space, eps)
    with progress.part(0.0, 0.5):
        density = count_within(index, radius, max(min_points, most_counted), piles.counts[index.rows])
    core = density >= min_points
    cores = keeping(index, core)
    with progress.part(0.5, 0.85):
        groups = np.where(core, components_within(cores, radius), NOISE)
    outskirts = np.flatnonzero(~core & (density > 1))
    if len(outskirts) and core.any():
        nearest = nothing_found(len(outskirts), 1, radius)
        with progress.part(0.85, 1.0):
            search(
                cores,
                rules_for_outsiders(index, index.points),
                outskirts,
                nearest,
                walking=walks_pay(index),
                report=True,
            )
        groups[outskirts] = np.where(nearest.slots[:, 0] < 0, NOISE, groups[nearest.slots[:, 0]])
    labels, counts = np.empty(len(space), np.int32), np.empty(len(space), np.int32)
    labels[index.rows], counts[index.rows] = renumbered(groups), density.astype(np.int32)
    return DenseRegions(labels, counts >= min_points, counts)
