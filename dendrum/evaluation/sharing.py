"""What the indices of several clusterings of the same rows have in common, so that it is computed once."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from dendrum.arrays import Ints, Labels
from dendrum.evaluation.names import CONNECTIVITY_NEIGHBORS
from dendrum.geometry.neighbors import nearest_neighbors
from dendrum.geometry.pairs import ClusterDistances
from dendrum.geometry.partitions import cluster_distances_of_each
from dendrum.geometry.space import Space


class SharedPasses:
    """Each pass is made when an index first asks for it."""

    def __init__(self, space: Space, partitions: Sequence[Labels] = ()) -> None:
        self._space = space
        self._partitions = {_fingerprint(labels): labels for labels in partitions if labels.max() > 0}

    def distances(self, labels: Labels) -> ClusterDistances | None:
        """Over the clustered rows. None for a partition that was not announced."""
        return self._distances.get(_fingerprint(labels))

    @cached_property
    def neighbors(self) -> Ints:
        return nearest_neighbors(self._space, min(CONNECTIVITY_NEIGHBORS, len(self._space) - 1)).rows

    @cached_property
    def _distances(self) -> dict[bytes, ClusterDistances]:
        found = cluster_distances_of_each(self._space, list(self._partitions.values()))
        return dict(zip(self._partitions, found, strict=True))


def _fingerprint(labels: Labels) -> bytes:
    return hashlib.blake2b(np.ascontiguousarray(labels, dtype=np.int32).data).digest()
