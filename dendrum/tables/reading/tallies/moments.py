"""The count, range and central moments of numbers that are seen a piece at a time."""

import math
from dataclasses import dataclass

import numpy as np

from dendrum.arrays import Floats


@dataclass
class MomentTally:
    count: int = 0
    min: float = math.inf
    max: float = -math.inf
    # These are of the values over `_unit`, so that the cubes of 1e200 and of 1e-200 are still numbers.
    _unit: float = 0.0
    _mean: float = 0.0
    _squares: float = 0.0
    _cubes: float = 0.0

    @property
    def mean(self) -> float:
        return self._mean * self._unit

    @property
    def std(self) -> float | None:
        std = math.sqrt(self._squares / (self.count - 1)) * self._unit if self.count > 1 else math.nan
        return std if math.isfinite(std) else None

    @property
    def is_skewed_right(self) -> bool:
        """Whether the skewness is over 1."""
        return self.min < self.max and self._cubes * math.sqrt(self.count) > self._squares**1.5

    def add(self, values: Floats, low: float, high: float) -> None:
        """`low` and `high` are their least and greatest."""
        self._widen(low, high)
        deviations = values * (1 / self._unit)
        mean = float(deviations.sum()) / len(values)
        deviations -= mean
        squares = deviations * deviations
        self._merge(len(values), mean, float(squares.sum()), float(np.einsum("i,i", squares, deviations)))

    def add_copies(self, value: float, count: int) -> None:
        self._widen(value, value)
        self._merge(count, value / self._unit, 0.0, 0.0)

    def _widen(self, low: float, high: float) -> None:
        self.min, self.max = min(self.min, low), max(self.max, high)
        unit = math.ldexp(0.5, math.frexp(max(-self.min, self.max, 1e-300))[1])
        shrink, self._unit = self._unit / unit, unit
        self._mean *= shrink
        self._squares *= shrink**2
        self._cubes *= shrink**3

    def _merge(self, new: int, mean: float, squares: float, cubes: float) -> None:
        """By the pairwise formulas, which a large offset does not harm."""
        old, gap = self.count, mean - self._mean
        self.count = total = old + new
        self._cubes += cubes + gap**3 * old * new * (old - new) / total**2
        self._cubes += 3 * gap * (old * squares - new * self._squares) / total
        self._squares += squares + gap**2 * old * new / total
        self._mean += gap * (new / total)
