"""What a clustering keeps for new rows. A job stores nothing large for this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from dendrum.algorithms.landmarks import Landmarks
from dendrum.arrays import SKIPPED, Flags, Labels
from dendrum.assignment import cost
from dendrum.tables.features import Transform
from dendrum.tables.source import Source


@dataclass(frozen=True, eq=False)
class Basis:
    source: Source
    spec: dict[str, Any]
    transform: Transform
    labels: Labels
    landmarks: Landmarks | None
    #: The table's rows that stand for the clusters, or none.
    medoids: list[int]
    #: The core rows, under a method that has them.
    cores: Flags | None

    @classmethod
    def of(
        cls,
        source: Source,
        spec: dict[str, Any],
        details: Mapping[str, Any],
        transform: Transform,
        landmarks: Landmarks | None,
        row_array: Callable[[str], Any],
    ) -> Self:
        """`row_array` gives one of `Clustering.row_arrays` by its name, or None."""
        # A number that no cluster has is null among the medoids.
        medoids, roles = [row for row in details.get("medoids", ()) if row is not None], row_array("role")
        cores = None if roles is None else roles == "core"
        return cls(source, spec, transform, row_array("labels"), landmarks, medoids, cores)

    @property
    def radius(self) -> float | None:
        """How near a core row must be, where that is the method's rule."""
        return None if self.cores is None else self.spec["algorithm"].get("eps")

    @property
    def held_rows(self) -> int:
        """How many rows a model compares new ones with."""
        rows = int(np.count_nonzero(self.labels != SKIPPED))
        return cost.held_rows(
            rows, self.transform.width, has_landmarks=bool(self.landmarks and self.landmarks.points.size)
        )

    @property
    def model_bytes(self) -> int:
        cores = 0 if self.cores is None or self.radius is None else int(self.cores.sum())
        return cost.model_bytes(self.held_rows + cores, self.transform)
