"""Filling a new row's gaps, where the metric needs a number in every column."""

import numpy as np

from dendrum.arrays import Floats
from dendrum.assignment.finders.indexed import IndexedFinder
from dendrum.geometry import metric as forms
from dendrum.geometry.space import Space

MOST_DONORS = 4096
_DONORS_A_ROW = 5
#: Gower's formula passes over gaps. With caps that no difference reaches, it is the mean difference.
_NO_CAP = 1e100


class Donors:
    """Clustered rows that lend their values. A column's median would pull every such row toward the middle cluster."""

    def __init__(self, values: Floats) -> None:
        self._values = values
        width = values.shape[1]
        self._formula = forms.make_metric(
            forms.GOWER_WITH_GAPS, caps=np.full(width, _NO_CAP), thresholds=np.full(width, -np.inf)
        )
        self._finder = IndexedFinder(Space("gower", values, self._formula))

    def fill(self, values: Floats) -> None:
        """Each gap gets the mean of the donors that are nearest in the other columns."""
        gappy = np.flatnonzero(np.isnan(values).any(axis=1))
        rows, count = values[gappy], min(_DONORS_A_ROW, len(self._values))
        if len(rows):
            nearest = self._finder.neighbors(Space("gower", rows, self._formula), count).rows
            means = sum(self._values[donors] / count for donors in nearest.T)
            values[gappy] = np.where(np.isnan(rows), means, rows)
