"""The record that every engine writes, and its translation into SciPy's linkage matrix."""

import numpy as np
from numpy.typing import NDArray

from dendrum.arrays import Floats, Ints
from dendrum.geometry.distinct import DistinctRows
from dendrum.geometry.union_find import find_root
from dendrum.runtime import lanes
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.threads import take_rows


class Merges:
    """Each merge names its two clusters by any one point of each."""

    def __init__(self, points: int) -> None:
        self.pairs = np.empty((points - 1, 2), np.int64)
        self.heights = np.empty(points - 1)
        self.count = 0

    def add(self, first: Ints, second: Ints, heights: Floats) -> None:
        new = slice(self.count, self.count + len(heights))
        self.pairs[new, 0], self.pairs[new, 1], self.heights[new] = first, second, heights
        self.count = new.stop

    @property
    def done(self) -> float:
        return self.count / len(self.heights)


def as_linkage(merges: Merges, distinct: DistinctRows, *, in_order_of_height: bool) -> Floats:
    """The matrix over all rows: first each copy joins its first row, and then come the merges of the distinct rows."""
    pairs, heights = merges.pairs, merges.heights
    if in_order_of_height:
        order, heights = _sorted(heights)
        pairs = take_rows(pairs, order)
    linkage = np.empty((len(distinct.of_row) - 1, 4))
    write_linkage(pairs, heights, distinct, np.empty((len(distinct.first_rows), 3), np.int32), linkage)
    return linkage


def _sorted(heights: Floats) -> tuple[Ints, Floats]:
    """Equal heights must keep their order, since one merge may build on another.

    NumPy's stable sort is slow unless little is out of place. Its fast one gets that far, on keys whose last bits are
    the merge's number.
    """
    numbers = (1 << len(heights).bit_length()) - 1
    order = heights.view(np.int64) & ~numbers
    order |= np.arange(len(order))
    order.sort()
    order &= numbers
    nearly = take_rows(heights, order)
    rest = nearly.argsort(kind="stable")
    return take_rows(order, rest), take_rows(nearly, rest)


@kernel
def write_linkage(
    pairs: Ints, heights: Floats, distinct: DistinctRows, forest: NDArray[np.int32], linkage: Floats
) -> None:
    """`forest` is room for each point's parent, and for the size and the number of the cluster at each root."""
    parents, sizes, numbers = forest[:, 0], forest[:, 1], forest[:, 2]
    rows, step = len(distinct.of_row), 0
    for row, point in enumerate(distinct.of_row):
        if distinct.first_rows[point] == row:
            parents[point], sizes[point], numbers[point] = point, 1, row
        else:
            sizes[point] += 1
            _write_merge(linkage, step, numbers[point], row, 0.0, sizes[point])
            numbers[point] = rows + step
            step += 1
    for merge in range(len(pairs)):
        # The merges jump about in memory, but they are known in advance.
        for side in range(2):
            lanes.prefetch(forest, pairs[np.uint64(min(merge + 24, len(pairs) - 1)), side])
            lanes.prefetch(forest, parents[np.uint64(pairs[np.uint64(min(merge + 8, len(pairs) - 1)), side])])
        one, other = np.uint64(find_root(parents, pairs[merge, 0])), np.uint64(find_root(parents, pairs[merge, 1]))
        size = sizes[one] + sizes[other]
        _write_merge(linkage, step, numbers[one], numbers[other], heights[merge], size)
        larger = other if sizes[one] < sizes[other] else one
        parents[one] = parents[other] = larger
        sizes[larger], numbers[larger] = size, rows + step
        step += 1


@inlined
def _write_merge(linkage: Floats, step: int, first: int, second: int, height: float, size: int) -> None:
    place = np.uint64(step)
    linkage[place, 0], linkage[place, 1] = min(first, second), max(first, second)
    linkage[place, 2], linkage[place, 3] = height, size
