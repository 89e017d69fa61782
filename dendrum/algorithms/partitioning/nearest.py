"""The sweep that all partitioning methods share: from every row to a few centres, under any metric."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from dendrum.arrays import Floats, Ints
from dendrum.geometry import metric as forms
from dendrum.geometry.distances import QUAD, aligned_empty, finish, pack, quad, to_block
from dendrum.geometry.metric import Metric
from dendrum.geometry.space import Space
from dendrum.runtime import lanes
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH, Lanes
from dendrum.runtime.threads import in_parallel

#: Costs that differ by a smaller share are equal, so that rounding, and with it the data's unit, decides nothing.
ROUNDING = 1e-10


class Points(NamedTuple):
    """Weighted rows. A row's *cost* is its distance to its centre by `metric`, apart from the space's unit."""

    metric: Metric
    values: Floats
    blocks: Floats
    #: Filled up to whole blocks with zeros.
    padded_weights: Floats

    @classmethod
    def of(cls, metric: Metric, values: Floats, weights: Floats | Ints | float = 1.0) -> Points:
        blocks = pack(values)
        padded_weights = np.zeros(len(blocks) * WIDTH)
        padded_weights[: len(values)] = weights
        return cls(metric, values, blocks, padded_weights)

    @classmethod
    def squared(cls, space: Space, weights: Floats | float = 1.0) -> Points:
        """With the squared straight-line distance as the cost, which is what means minimise."""
        return cls.of(space.with_chords().formula._replace(finish=forms.AS_IT_IS), space.values, weights)

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def weights(self) -> Floats:
        return self.padded_weights[: self.size]

    def take(self, rows: Ints, weights: Floats | Ints | float) -> Points:
        return Points.of(self.metric, self.values.take(rows, axis=0), weights)

    def total(self, costs: Floats) -> float:
        # Not a dot product: BLAS would round it by the number of its threads.
        return float((costs[: self.size] * self.weights).sum())

    def blocks_per_batch(self, centres: int) -> int:
        """Enough that a call costs little beside its distances to so many centres."""
        return max(1, 2**19 // (centres * (self.values.shape[1] + 4)))


class Nearest(NamedTuple):
    """For each row, and for the rest of the last block: its centre, its cost, and its cost without that centre."""

    #: Whole numbers, held as floats so that they fit in lanes. A tie goes to the lower centre.
    centres: Floats
    first: Floats
    second: Floats


def nearest_centres(points: Points, centres: Floats) -> Nearest:
    nearest = Nearest(*aligned_empty(3, len(points.padded_weights)))
    everyone = np.arange(len(centres))
    in_parallel(
        lambda start, stop: assign_blocks(points, centres, everyone, nearest, start, stop),
        len(points.blocks),
        points.blocks_per_batch(len(centres)),
    )
    return nearest


def costs_at(points: Points, centres: Floats, labels: Ints) -> Floats:
    """`Nearest.first`, up to rounding, of squared points whose nearest centres are known."""
    costs = np.zeros(len(points.padded_weights))
    work = partial(_square_gaps, points.values, centres, labels, costs)
    in_parallel(work, points.size, WIDTH * points.blocks_per_batch(WIDTH))
    return costs


def labels_of(points: Points, nearest: Nearest) -> Ints:
    return nearest.centres[: points.size].astype(np.int64)


@inlined
def with_centre(number: int, costs: Lanes, centres: Lanes, first: Lanes, second: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The nearest centres and the two least costs, once one more centre has been seen."""
    return (
        lanes.where_less(costs, first, number, centres),
        lanes.minimum(costs, first),
        lanes.minimum(lanes.maximum(costs, first), second),
    )


@kernel
def _square_gaps(values: Floats, centres: Floats, labels: Ints, costs: Floats, start: int, stop: int) -> None:
    whole = values.shape[1] // WIDTH * WIDTH
    for row in range(start, stop):
        point, centre, squares = values[row], centres[labels[row]], lanes.filled(0.0, 0.0)
        for column in range(0, whole, WIDTH):
            gaps = lanes.load(point, column) - lanes.load(centre, column)
            squares = lanes.multiply_add(gaps, gaps, squares)
        cost = lanes.total(squares)
        for column in range(whole, len(point)):
            cost += (point[column] - centre[column]) ** 2
        costs[row] = cost


@kernel
def assign_blocks(points: Points, candidates: Floats, chosen: Ints, nearest: Nearest, start: int, stop: int) -> None:
    """Fill some blocks of `nearest`. The centres are the rows `chosen` of `candidates`."""
    for block in range(start, stop):
        centres = lanes.filled(0.0, 0.0)
        first = second = lanes.filled(np.inf, 0.0)
        for number in range(0, len(chosen), QUAD):
            rows = quad(chosen, number, len(chosen))
            reduced = lanes.groups_of(to_block(points.metric, candidates, rows, points.blocks, block))
            for one in range(QUAD):
                if number + one < len(chosen):
                    centres, first, second = with_centre(number + one, reduced[one], centres, first, second)
        lanes.store(nearest.centres, block * WIDTH, centres)
        lanes.store(nearest.first, block * WIDTH, finish(points.metric, first))
        # The arc of an infinite chord would be finite.
        second = finish(points.metric, second) if len(chosen) > 1 else second
        lanes.store(nearest.second, block * WIDTH, second)
