"""Rows as unit vectors, for the cosine and, once each row's mean is taken off, for the correlation."""

import math
from functools import partial

import numpy as np

from dendrum.arrays import Floats
from dendrum.runtime.kernels import kernel
from dendrum.runtime.threads import LIGHT_BATCH, in_parallel


def directions_of(points: Floats, *, centred: bool) -> Floats:
    directions = np.array(points, order="C")
    in_parallel(partial(make_directions, directions, centred), len(points), LIGHT_BATCH // (points.shape[1] + 1) + 1)
    return directions


@kernel
def make_directions(points: Floats, centred: bool, start: int, stop: int) -> None:
    """In place. A row with no direction, or with a value that is not finite, becomes NaN."""
    columns = np.uint64(points.shape[1])
    for row in points[start:stop]:
        first, mean, largest, square = row[0], 0.0, 0.0, 0.0
        if centred:
            # Differences of quarters cannot overflow, while those of tiny values must not underflow.
            factor = 1.0
            for column in range(columns):
                factor = 0.25 if abs(row[column]) > 1 else factor
            # Measured from its first value, a constant row is exactly 0, whatever the rounding of its mean.
            for column in range(columns):
                row[column] = factor * row[column] - factor * first
                mean += row[column] / columns
        for column in range(columns):
            row[column] -= mean
            largest = max(largest, abs(row[column]))
        # Dividing by the largest entry first keeps the squares finite, and makes parallel rows equal more often.
        for column in range(columns):
            row[column] /= largest
        for column in range(columns):
            square += row[column] * row[column]
        for column in range(columns):
            # Adding 0 leaves no negative zero, so that equal rows have equal bits.
            row[column] = row[column] / math.sqrt(square) + 0.0
