"""A Gaussian kernel density over weighted points, and the climb to its peaks. Sums leave out what the tree rules out.

The density at a place is a number of rows: one that lies right there counts 1, and one a bandwidth away 0.61.
"""

from typing import NamedTuple

import numpy as np

from dendrum.arrays import Floats, Ints
from dendrum.geometry.distances import aligned_empty, to_points
from dendrum.geometry.index import Index, Walk, advance, descend, new_walk, root, to_children
from dendrum.geometry.space import Space
from dendrum.runtime import lanes
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH, Lanes
from dendrum.runtime.threads import in_parallel

#: In bandwidths. A row farther off would add less than four millionths.
_REACH = 5.0
#: A climb ends with a step shorter than this, in bandwidths.
_LEAST_STEP = 0.01
_MOST_STEPS = 100


class Landscape(NamedTuple):
    points: Index
    #: By slot, filled up to whole blocks with 0.
    weights: Floats
    squared_bandwidth: float


class Climbs(NamedTuple):
    places: Floats
    #: The density where each climb began, and where it ended.
    first_densities: Floats
    last_densities: Floats


def landscape_of(space: Space, weights: Ints, squared_bandwidth: float) -> Landscape:
    index = space.index
    by_slot = np.pad(weights[index.rows].astype(np.float64), (0, -len(space) % WIDTH))
    return Landscape(index, by_slot, squared_bandwidth)


def densities_at(landscape: Landscape, places: Floats) -> Floats:
    return climb(landscape, places, 0).first_densities


def climb(landscape: Landscape, starts: Floats, most_steps: int = _MOST_STEPS) -> Climbs:
    """Each step goes to the mean of the points under the kernel, which never lowers the density."""
    climbs = Climbs(starts.copy(), np.empty(len(starts)), np.empty(len(starts)))

    def work(start: int, stop: int) -> None:
        _climb(landscape, climbs, most_steps, (start, stop), aligned_empty(starts.shape[1], WIDTH), new_walk())

    in_parallel(work, len(starts), 128, report=True)
    return climbs


@inlined
def _decay(exponents: Lanes) -> Lanes:
    """exp(-x) within the kernel's reach, to seven digits: the series for x / 64, squared six times."""
    small = exponents * (-1 / 64)
    power = lanes.filled(1 / 720, small)
    for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        power = lanes.multiply_add(power, small, coefficient)
    for _ in range(6):
        power = power * power
    return power


@inlined
def _weigh(landscape: Landscape, places: Floats, row: int, sums: Floats, walk: Walk) -> float:
    """The density at one place. `sums` gets the points, each times its part of that density, lane by lane."""
    index, radius = landscape.points, _REACH**2 * landscape.squared_bandwidth
    rate, density = 0.5 / landscape.squared_bandwidth, lanes.filled(0.0, 0.0)
    for column in range(len(sums)):
        lanes.store(sums, column, density)
    depth, number = -1, root(index)
    while number >= 0:
        bounds = to_children(index, places, row, number, False) + lanes.load(index.vacant, number * WIDTH)
        if index.first_child[number] >= len(index.blocks):
            depth = descend(walk, depth, number, bounds)
        else:
            # A sum needs its blocks in no order, and without a choice between them their arithmetic overlaps.
            near = lanes.at_most(bounds, radius)
            while near:
                block = index.first_child[number] + lanes.first_lane(near)
                near &= near - 1
                squares = to_points(index.metric, places, (row,), index.blocks, block)
                parts = _decay(squares * rate) * lanes.load(landscape.weights, block * WIDTH)
                parts = lanes.where_less(radius, squares, 0.0, parts)
                density = density + parts
                for column in range(len(sums)):
                    values = lanes.load(index.blocks, (block, column))
                    lanes.store(sums, column, lanes.multiply_add(parts, values, lanes.load(sums, column)))
        depth, number, _ = advance(index, walk, depth, radius)
    return lanes.total(density)


@kernel
def _climb(
    landscape: Landscape, climbs: Climbs, most_steps: int, batch: tuple[int, int], sums: Floats, walk: Walk
) -> None:
    for row in range(batch[0], batch[1]):
        for step in range(most_steps + 1):
            density = climbs.last_densities[row] = _weigh(landscape, climbs.places, row, sums, walk)
            if step == 0:
                climbs.first_densities[row] = density
            if step == most_steps or density == 0:
                break
            moved = 0.0
            for column in range(len(sums)):
                mean = lanes.total(lanes.load(sums, column)) / density
                moved += (mean - climbs.places[row, column]) ** 2
                climbs.places[row, column] = mean
            if moved < _LEAST_STEP**2 * landscape.squared_bandwidth:
                break
