"""Statistics of a column of numbers that is seen a piece at a time."""

import math
from collections import Counter
from collections.abc import Collection
from copy import copy
from functools import cache

import numpy as np

from dendrum.arrays import Floats, Ints
from dendrum.tables.reading.tallies.moments import MomentTally
from dendrum.tables.summary import MAX_CATEGORIES

#: 99, 98, 97, 88 and 77, and the same with more digits.
_LARGE_CODES = [
    code
    for nines in (10.0**digits - 1 for digits in range(2, 11))
    for code in (nines, nines - 1, nines - 2, nines / 9 * 8, nines / 9 * 7)
] + [999.9, 9999.9]
#: What surveys, sensors and well logs write for "no value".
_CODES = frozenset([*_LARGE_CODES, *(-code for code in [*_LARGE_CODES, 9.0, 99.9, 99.99, 999.25])])
_LEAST_BESIDE_CODES = 20
#: Of a rating scale, or of a list of prices.
_MOST_LEVELS = 12
_SAMPLE_SIZE = 4096
#: Moments are taken this many values at a time, which stays within the processor's cache.
_PIECE = 1 << 15


class NumberTally:
    def __init__(self) -> None:
        self.count = 0
        self.min = math.inf
        self.max = -math.inf
        #: None once there are more than MAX_CATEGORIES.
        self.distinct: set[float] | None = set()
        self.all_whole = True
        #: Whether a value came twice before `distinct` was given up.
        self.repeats = False
        #: Whether each value is the one before plus 1.
        self.counts_up = True
        #: The values that may be codes for missing are counted apart from the moments of the others.
        self._codes: Counter[float] = Counter()
        self._others = MomentTally()
        self._positives = 0
        self._sample = np.empty(0)

    def add(self, values: Floats) -> None:
        """Take the next values, which are finite."""
        for start in range(0, len(values), _PIECE):
            piece = values[start : start + _PIECE]
            low, high = float(piece.min()), float(piece.max())
            self.all_whole = self.all_whole and high.is_integer() and bool((piece == np.rint(piece)).all())
            if self.counts_up:
                follows = not self.count or low == self.max + 1
                self.counts_up = follows and high - low == len(piece) - 1 and bool((np.diff(piece) == 1).all())
            self.min, self.max = min(self.min, low), max(self.max, high)
            self._add_distinct(piece)
            self.count += len(piece)
            self._add_moments(piece, low, high)
            if self._others.min >= 0:
                self._add_positives(piece if low > 0 else piece[piece > 0])

    def missing_codes(self) -> list[float]:
        """The codes that no measurement comes near, such as -999 among heights or 99 among answers from 1 to 5."""
        others = self._others
        if not self._codes or others.count < max(_LEAST_BESIDE_CODES, self.count / 2) or others.min == others.max:
            return []
        span = others.max - others.min
        levels = math.inf if self.distinct is None else len(self.distinct) - len(self._codes)
        is_scale = self.all_whole and span < min(2 * levels, _MOST_LEVELS)
        # One 999 may be a true outlier, and beside 19 and 49 it is one more tier. Only beside a scale is 77 no value.
        least_code = 0 if is_scale else 100 if levels > _MOST_LEVELS else math.inf
        return sorted(
            code
            for code, count in self._codes.items()
            if (code - others.max > span and count > 1 and code > least_code)
            or (others.min - code > span and code < 0)
            or (code <= -99 and others.min >= 0)
        )

    def moments(self, without: Collection[float] = ()) -> MomentTally:
        """`without` are some of the `missing_codes`."""
        moments = copy(self._others)
        for code, count in sorted(self._codes.items()):
            if code not in without:
                moments.add_copies(code, count)
        return moments

    def is_heavy_tailed(self, without: Collection[float] = ()) -> bool:
        """Not negative, skewed to the right, and with positive values that span more than a factor of ten."""
        moments = self.moments(without)
        if moments.min < 0 or not moments.is_skewed_right:
            return False
        sample = self._sample[self._sample <= moments.max]
        low, high = np.percentile(sample, [1, 99]) if len(sample) else (1, 1)
        # The margin keeps a ratio of exactly ten on one side in any unit.
        return bool(high / 10 > low * (1 + 1e-9))

    def _add_distinct(self, values: Floats) -> None:
        # Measurements pass the limit within the head, and then the rest is never sorted.
        for part in (values[: MAX_CATEGORIES + 100], values[MAX_CATEGORIES + 100 :]):
            if self.distinct is not None and len(part):
                found = np.unique(part)
                self.repeats = self.repeats or len(found) < len(part) or not self.distinct.isdisjoint(found.tolist())
                if len(found) <= MAX_CATEGORIES:
                    self.distinct.update(found.tolist())
                if max(len(found), len(self.distinct)) > MAX_CATEGORIES:
                    self.distinct = None

    def _add_moments(self, values: Floats, low: float, high: float) -> None:
        # A code with an ordinary value beyond it is an ordinary value too, so only the ends are looked at.
        while low in _CODES or high in _CODES:
            code = low if low in _CODES else high
            others = values[values != code]
            self._codes[code] += len(values) - len(others)
            if not len(others):
                return
            values, low, high = others, float(others.min()), float(others.max())
        self._others.add(values, low, high)

    def _add_positives(self, values: Floats) -> None:
        """Keep a reservoir sample."""
        start, self._positives = self._positives, self._positives + len(values)
        if start < _SAMPLE_SIZE:
            self._sample = np.concatenate([self._sample, values[: _SAMPLE_SIZE - start]])
        if self._positives > _SAMPLE_SIZE:
            positions, slots = _reservoir_draws()
            first, last = np.searchsorted(positions, [start, self._positives])
            self._sample[slots[first:last]] = values[positions[first:last] - start]


@cache
def _reservoir_draws() -> tuple[Ints, Ints]:
    """Which values enter the sample, and where. Drawn once, so that the sample does not depend on where pieces end.

    Value i enters with probability size / i, so the positions are a Poisson process in the logarithm of i.
    """
    random = np.random.default_rng(0)
    steps = random.exponential(1 / _SAMPLE_SIZE, 16 * _SAMPLE_SIZE)
    positions = np.unique((_SAMPLE_SIZE * np.exp(steps.cumsum())).astype(np.int64))
    return positions, random.integers(_SAMPLE_SIZE, size=len(positions))
