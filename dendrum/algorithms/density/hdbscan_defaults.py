"""What HDBSCAN takes from the rows: its two sizes, and whether they are one cloud."""

import math
from collections.abc import Callable

import numpy as np

from dendrum.algorithms.algorithm import Parameters
from dendrum.algorithms.density.curves import PAST_THE_RIM
from dendrum.algorithms.density.modes import Modes
from dendrum.algorithms.density.parameters import MOST_MIN_POINTS, min_points_for, typical_copies
from dendrum.arrays import NOISE, Floats, Ints
from dendrum.geometry.space import Space

#: Clusters that leave more of the rows as noise may be chance ripples on one cloud.
_MOST_NOISE_UNCHECKED = 0.2
#: The default least size is at most this share of the smallest mode, whose rows include its thin outskirts.
_SHARE_OF_SMALLEST_MODE = 0.5


def sizes(space: Space, parameters: Parameters, modes: Callable[[], Modes | None]) -> tuple[int, int]:
    """`min_points` and `min_cluster_size`."""
    if "min_cluster_size" in parameters:
        least = parameters["min_cluster_size"]
        return min_points_for(space, {"min_points": min(least, len(space), MOST_MIN_POINTS)} | parameters), least
    min_points, copies = min_points_for(space, parameters), typical_copies(space)
    # One row that makes up most of the table must not set the size of the others' clusters.
    rows = min(len(space), 2 * copies * len(space.distinct.counts))
    usual = math.isqrt(rows)
    if found := modes():
        usual = min(usual, int(_SHARE_OF_SMALLEST_MODE * rows * np.bincount(found.groups).min() / len(found.piles)))
    # The copies of one rounded value must not be enough for a cluster.
    return min_points, max(2, min(max(usual, 5, 3 * copies), len(space) // 3), min_points)


def is_one_cloud(labels: Ints, modes: Callable[[], Modes | None]) -> bool:
    noise_share = np.mean(labels == NOISE)
    return bool(noise_share == 1 or (noise_share > _MOST_NOISE_UNCHECKED and not modes()))


def without_strays(radii: Floats) -> Ints:
    """One cluster of all but the rows that join it at a far greater radius than is usual."""
    median, high = np.quantile(radii, [0.5, 0.9])
    return np.where(radii <= (high + 3 * (high - median)) * PAST_THE_RIM, 0, NOISE)
