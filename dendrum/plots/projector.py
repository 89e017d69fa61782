"""The projections that are quick enough to make of a sketch's sample while someone waits."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from dendrum.arrays import Floats, Ints, Labels
from dendrum.interpretation.projections.design import design_of
from dendrum.interpretation.projections.options import LEAST_FOR_FACTORS, MOST_FOR_FACTORS
from dendrum.tables.features import Transform

_MOST_FOR_QUICK_FACTORS = 256


@dataclass(frozen=True, eq=False)
class Projector:
    frame: pl.DataFrame
    transform: Transform
    rows: Ints
    labels: Labels
    weights: Floats
    _made: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def has_factors(self) -> bool:
        return LEAST_FOR_FACTORS <= self._factor_variables <= MOST_FOR_FACTORS

    def is_quick(self, method: str) -> bool:
        if method == "factor":
            return self._factor_variables <= _MOST_FOR_QUICK_FACTORS
        return method == "pca" and bool(self.transform.encoders)

    def project(self, method: str) -> dict[str, Any]:
        """What plots read of a projection, in the form that its job would give."""
        if method not in self._made:
            design = design_of(self.frame, self.transform, as_compared=method == "pca")
            weights = self.weights / self.weights.sum()
            # Each is slow to import, for its part of SciPy.
            if method == "pca":
                from dendrum.interpretation.projections.pca import principal_components

                layout = principal_components(design, weights, 2)
            else:
                from dendrum.interpretation.projections.factors import factor_analysis

                layout = factor_analysis(design, weights, None)
            points = {"rows": self.rows, "clusters": self.labels, "coordinates": layout.coordinates}
            self._made[method] = layout._asdict() | {"points": points, "sampled_rows": len(self.rows)}
        return self._made[method]

    @cached_property
    def _factor_variables(self) -> int:
        if not self.transform.encoders:
            return 0
        return int(design_of(self.frame, self.transform, as_compared=False).suits_factors.sum())
