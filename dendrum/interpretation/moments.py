"""Each group's count, mean, spread and range in many numeric columns, gathered in one pass over batches of rows."""

from typing import NamedTuple

import numpy as np

from dendrum.arrays import Floats, Labels
from dendrum.runtime.kernels import kernel

_COUNT, _ANCHOR, _SUM, _SQUARES, _LEAST, _GREATEST = range(6)


class GroupMoments(NamedTuple):
    """Arrays of groups by columns. Where a count is 0, the mean and the range are NaN."""

    counts: Floats
    means: Floats
    #: The root of the mean squared deviation.
    spreads: Floats
    #: The sample standard deviation, and 0 for one value.
    stds: Floats
    least: Floats
    greatest: Floats

    @np.errstate(all="ignore")
    def pooled(self) -> "GroupMoments":
        """Those of all the groups as one."""
        least, greatest = np.fmin.reduce(self.least), np.fmax.reduce(self.greatest)
        counts = self.counts.sum(axis=0)
        # In units of half the range, around its middle, no square overflows or cancels.
        middle, unit = least / 2 + greatest / 2, np.where(greatest > least, greatest / 2 - least / 2, 1)
        shares, means = self.counts / counts, (self.means - middle) / unit
        mean = np.nansum(shares * means, axis=0)
        spread = unit * np.sqrt(np.nansum(shares * ((self.spreads / unit) ** 2 + (means - mean) ** 2), axis=0))
        std = np.where(counts > 0, spread * np.sqrt(counts / np.maximum(counts - 1, 1)), np.nan)
        return GroupMoments(
            *(part[np.newaxis] for part in (counts, middle + unit * mean, spread, std, least, greatest))
        )


class MomentSums:
    """The sums run in row order, so they do not depend on where a batch ends."""

    def __init__(self, groups: int, magnitudes: Floats) -> None:
        """`magnitudes` has each column's greatest absolute value, roughly."""
        # Dividing by a power of two is exact, and keeps the squares of 1e200 and of 1e-200 in range.
        self._units = np.ldexp(1.0, np.clip(np.frexp(magnitudes)[1], -1000, 1000))
        self._sums = np.zeros((len(magnitudes), groups, 6))

    def add(self, column: int, values: Floats, groups: Labels) -> None:
        """NaN is missing, and a row with a negative group is passed over."""
        # Polars lends its columns read-only, and the kernel is compiled for one kind of array.
        lent = np.ascontiguousarray(values).view()
        lent.flags.writeable = False
        _add(lent, groups, 1 / self._units[column], self._sums[column])

    def moments(self) -> GroupMoments:
        counts, anchors, sums, squares, least, greatest = self._sums.transpose(2, 1, 0)
        present = np.where(counts > 0, counts, np.nan)
        shifts = sums / present
        scatter = np.maximum(squares - sums * shifts, 0)
        spreads, stds = np.sqrt(scatter / present), np.sqrt(scatter / np.maximum(counts - 1, 1))
        least, greatest = np.where(counts > 0, [least, greatest], np.nan)
        with np.errstate(over="ignore"):
            return GroupMoments(
                counts, *(part * self._units for part in (anchors + shifts, spreads, stds, least, greatest))
            )


@kernel
def _add(values: Floats, groups: Labels, scale: float, of_group: Floats) -> None:
    for row in range(len(values)):
        group, value = groups[row], values[row] * scale
        if group < 0 or not np.isfinite(value):
            continue
        # Deviations are taken from the group's first value, so no offset of the data can cancel them.
        if of_group[group, _COUNT] == 0:
            of_group[group, _ANCHOR] = of_group[group, _LEAST] = of_group[group, _GREATEST] = value
        deviation = value - of_group[group, _ANCHOR]
        of_group[group, _COUNT] += 1
        of_group[group, _SUM] += deviation
        of_group[group, _SQUARES] += deviation * deviation
        of_group[group, _LEAST] = min(of_group[group, _LEAST], value)
        of_group[group, _GREATEST] = max(of_group[group, _GREATEST], value)
