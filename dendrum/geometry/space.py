"""Rows with a distance. Engines take a `Space`, and so run on coordinates, mixed columns, sets and matrices alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from dendrum.arrays import Floats
from dendrum.geometry import metric as forms
from dendrum.geometry.metric import Metric, make_metric

if TYPE_CHECKING:
    from dendrum.geometry.distinct import DistinctRows
    from dendrum.geometry.index import Index

#: The mean radius, as the International Union of Geodesy and Geophysics gives it.
EARTH_RADIUS_KM = 6371.0088
#: Coordinates up to this size, and down to its inverse, need no unit of their own.
MOST_PLAIN_SIZE = 1e30

#: By metric of coordinates: its form and its finish.
FORMS = {
    "euclidean": (forms.SQUARES, forms.ROOT),
    "manhattan": (forms.CAPPED_SUM, forms.AS_IT_IS),
    "chebyshev": (forms.LARGEST_GAP, forms.AS_IT_IS),
    # Between unit vectors, 1 - cosine is half the squared distance, and the great circle follows from the chord.
    "cosine": (forms.SQUARES, forms.HALF),
    "correlation": (forms.SQUARES, forms.HALF),
    "haversine": (forms.SQUARES, forms.ARC),
}
#: These compare rows by their directions alone, which a row may lack.
ANGULAR_METRICS = ("cosine", "correlation")


@dataclass(frozen=True, eq=False)
class Space:
    #: The metric's name, as in a spec, or "stored".
    metric: str
    #: One row a row, in the form that `formula` reads. Coordinates may be shifted, and divided by `unit`.
    values: Floats
    formula: Metric
    #: What kernels compute, times this, is the distance.
    unit: float = 1.0
    #: What was taken off each column of coordinates, before the division by `unit`.
    offsets: Floats | float = 0.0

    @classmethod
    def coordinates(cls, values: ArrayLike, metric: str = "euclidean") -> Space:
        """Finite values. Cosine takes no zero row, correlation no constant row, and haversine (lat, lon) degrees."""
        points = np.asarray(values, dtype=np.float64)
        if metric == "haversine":
            points, offsets, unit = _canonical(_on_the_globe(points)), np.zeros(1), EARTH_RADIUS_KM
        elif metric in ANGULAR_METRICS:
            from dendrum.geometry.directions import directions_of

            points, offsets, unit = directions_of(points, centred=metric == "correlation"), np.zeros(1), 1.0
        else:
            offsets, unit = _conditioning(points)
            points = _canonical(_conditioned(points, offsets, unit))
        return cls(metric, points, _formula(metric, points.shape[1]), unit, offsets)

    @classmethod
    def gower(cls, values: ArrayLike, kinds: Sequence[str], weights: ArrayLike | None = None) -> Space:
        """Mixed columns: "numeric" (divided by its range), "nominal" (whole codes) or "asymmetric" (0 or 1).

        NaN is missing. Rows with no column present in both are at distance 1. Rows that share only the zeros of
        asymmetric columns are at distance 0.
        """
        caps = np.ones(len(kinds)) if weights is None else np.array(weights, dtype=np.float64)
        # Codes end up twice the weight apart, so that a mismatch reaches its cap whatever the rounding.
        points = np.asarray(values, dtype=np.float64) * np.where(np.equal(kinds, "nominal"), 2 * caps, caps)
        asymmetric, missing = np.equal(kinds, "asymmetric"), np.isnan(points)
        if not asymmetric.any() and not missing.any():
            return cls("gower", _canonical(points), make_metric(forms.CAPPED_SUM, caps=caps), 1 / caps.sum())
        points[missing] = np.nan
        formula = make_metric(forms.GOWER_WITH_GAPS, caps=caps, thresholds=np.where(asymmetric, 0.0, -np.inf))
        return cls("gower", _canonical(points), formula)

    @classmethod
    def sets(cls, members: ArrayLike) -> Space:
        """Jaccard's distance between the rows of a boolean matrix. Two empty sets are at distance 0."""
        packed = np.packbits(np.asarray(members, dtype=bool), axis=1)
        words = np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))).view(np.float64)
        return cls("jaccard", words, make_metric(forms.JACCARD))

    @classmethod
    def stored(cls, matrix: ArrayLike) -> Space:
        """A square, symmetric matrix of distances. It is not copied, so it must not change meanwhile."""
        distances = np.require(matrix, np.float64, ["C", "W", "E"])
        places = np.arange(len(distances), dtype=np.float64).reshape(-1, 1)
        return cls("stored", places, make_metric(forms.STORED, matrix=distances))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def has_coordinates(self) -> bool:
        """Whether `values` are points whose mean is a point too."""
        return self.metric in FORMS

    @property
    def has_boxes(self) -> bool:
        """Whether a spatial index applies."""
        return self.formula.form <= forms.LARGEST_GAP

    def take(self, rows: ArrayLike) -> Space:
        """The rows with these numbers, or those that this mask marks."""
        chosen = np.asarray(rows)
        return replace(
            self, values=self.values.take(np.flatnonzero(chosen) if chosen.dtype == bool else chosen, axis=0)
        )

    def like(self, values: ArrayLike) -> Space:
        """Other coordinates in this space's form, so that distances between the two can be taken."""
        if self.formula.form == forms.SQUARES and self.metric != "euclidean":
            return Space.coordinates(values, self.metric)
        return replace(self, values=_canonical(_conditioned(np.asarray(values, np.float64), self.offsets, self.unit)))

    def with_chords(self) -> Space:
        """The same points under the straight-line distance, for the methods that take means."""
        if self.formula.form != forms.SQUARES:
            raise ValueError(f"The {self.metric} distance is not a function of the Euclidean one.")
        return replace(self, metric="euclidean", formula=self.formula._replace(finish=forms.ROOT))

    @cached_property
    def distinct(self) -> DistinctRows:
        from dendrum.geometry import distinct

        if self.formula.form == forms.STORED:
            return distinct.distinct_stored_rows(self.formula.matrix, self.values[:, 0].astype(np.int64))
        return distinct.distinct_rows(self.values)

    @cached_property
    def index(self) -> Index:
        """The rows, arranged for searching. It is shared, so nobody may change it."""
        from dendrum.geometry.index import build_index

        return build_index(self.values, self.formula)


def _canonical(values: Floats) -> Floats:
    """A copy in C order with no negative zero, so that equal rows have equal bits."""
    return np.add(values, 0.0, order="C")


@lru_cache(64)
def _formula(metric: str, columns: int) -> Metric:
    return make_metric(*FORMS[metric], caps=np.full(columns, np.inf))


def exact_offset(low: Any, high: Any) -> Any:
    """What to take off a column with these extremes, or off many. Numbers within a factor of two subtract exactly."""
    return low * (high * 0.5 <= low) + high * (low * 0.5 >= high)


def _conditioning(points: Floats) -> tuple[Floats, float]:
    """The offsets and unit that bring coordinates near 0 and 1, so that means keep their digits and squares are finite.

    Both steps are exact: the unit is a power of two.
    """
    if not points.size:
        return np.zeros(1), 1.0
    extremes = _column_extremes(points)
    offsets = exact_offset(*extremes)
    size = np.maximum.reduce(np.abs(extremes - offsets), None)
    if size == 0 or 1 / MOST_PLAIN_SIZE < size < MOST_PLAIN_SIZE:
        return offsets, 1.0
    return offsets, float(np.ldexp(1.0, np.frexp(size)[1] - 1))


def _conditioned(points: Floats, offsets: Floats | float, unit: float) -> Floats:
    return (points - offsets) / unit if np.count_nonzero(offsets) or unit != 1 else points


def _column_extremes(points: Floats) -> Floats:
    """[least or greatest, column]"""
    # NumPy reduces a narrow table down its rows ten times slower than along them.
    columns = points.T.copy() if points.shape[1] <= 16 else points.T
    return np.array([np.minimum.reduce(columns, 1), np.maximum.reduce(columns, 1)])


def _on_the_globe(degrees: Floats) -> Floats:
    latitude, longitude = np.radians(degrees[:, 0]), np.radians(degrees[:, 1] % 360)
    ring = np.where(np.abs(degrees[:, 0]) == 90, 0.0, np.cos(latitude))
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])
