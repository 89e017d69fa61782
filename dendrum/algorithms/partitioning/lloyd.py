"""Lloyd's iteration: give each row to its nearest centre, move each centre to the mean of its rows, and repeat.

Most distances are skipped, after Hamerly, Making k-means even faster (2010). A row keeps its *slack*: how much nearer
its centre is than any other, at the least. Moves of the centres use it up, and only then is the row measured again.
"""

from typing import NamedTuple

import numpy as np

from dendrum.algorithms.partitioning.nearest import Points, nearest_centres, with_centre
from dendrum.algorithms.partitioning.seeding import more_seeds
from dendrum.arrays import Floats, Ints
from dendrum.geometry.distances import QUAD, aligned_empty, to_points
from dendrum.runtime import lanes, progress
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH
from dendrum.runtime.threads import in_parallel
from dendrum.trees.partition import check_k

_MOST_BATCHES = 16


class Means(NamedTuple):
    centres: Floats
    #: Each row's nearest centre. Every centre has a row.
    labels: Ints
    converged: bool


class _Rows(NamedTuple):
    #: k, before a row's first assignment.
    labels: Ints
    slack: Floats


def lloyd(
    points: Points, centres: Floats, rng: np.random.Generator, most: int, tolerance: float, *, report: bool = False
) -> Means:
    """Iterate `most` times, or until a move gains less than `tolerance` of the starting cost.

    Raises InputError if there are more centres than distinct rows.
    """
    assignment = _Assignment(points, len(centres))
    least_gain = tolerance * assignment.follow(centres)
    assignment.fill_empty_clusters(rng)
    iterations, converged = 0, False
    while iterations < most and not converged:
        iterations += 1
        masses = assignment.sums[:, -2]
        means = assignment.sums[:, :-2] / masses[:, None]
        gain = (np.square(means - assignment.centres).sum(axis=1) * masses).sum()
        assignment.follow(means)
        converged = not assignment.fill_empty_clusters(rng) and (gain <= least_gain or not assignment.changed)
        if report:
            progress.report(iterations / (iterations + 20))
    return Means(assignment.centres, assignment.rows.labels, bool(converged))


class _Assignment:
    def __init__(self, points: Points, k: int) -> None:
        self.points, self.changed = points, True
        columns = points.values.shape[1]
        self.centres = np.zeros((k, columns))
        self.rows = _Rows(np.full(points.size, k), np.zeros(points.size))
        #: By cluster: the weighted sum of its rows, their weight and their number.
        self.sums = np.zeros((k, columns + 2))
        self._batch = max(WIDTH * points.blocks_per_batch(k) * 4, -(-points.size // _MOST_BATCHES))
        self._batches = -(-points.size // self._batch)
        self._scratch = aligned_empty(self._batches, 1, columns + 2, WIDTH)

    def follow(self, centres: Floats) -> float:
        """Give the rows to these centres. Returns the cost of the rows that had to be measured."""
        shifts = np.sqrt(np.square(centres - self.centres).sum(axis=1))
        farthest = shifts.argmax()
        lost = np.append(shifts + shifts[farthest], 0.0)
        shifts[farthest], greatest = 0.0, shifts[farthest]
        lost[farthest] = greatest + shifts.max()
        # Each batch has sums of its own, so that they are added in one order with any number of threads.
        changes, costs = np.zeros((self._batches, len(lost), self.sums.shape[1])), np.zeros(self._batches)

        def work(start: int, stop: int) -> None:
            batch = start // self._batch
            costs[batch] = _reassign(
                self.points, centres, lost, self.rows, self._scratch[batch], changes[batch], start, stop
            )

        in_parallel(work, self.points.size, self._batch)
        self.sums += changes.sum(axis=0)[:-1]
        self.centres, self.changed = centres, bool(changes.any())
        return float(costs.sum())

    def fill_empty_clusters(self, rng: np.random.Generator) -> bool:
        """Move centres that have no row to costly rows. Returns whether there were any."""
        were_any = False
        while not self.sums[:, -1].all():
            empty = np.flatnonzero(self.sums[:, -1] == 0)
            rows = more_seeds(self.points, nearest_centres(self.points, self.centres).first, len(empty), rng)
            if len(rows) == 0:
                check_k(len(self.centres), len(self.centres) - len(empty))
            centres = self.centres.copy()
            centres[empty[: len(rows)]] = self.points.values[rows]
            self.sums[empty] = 0.0
            self.follow(centres)
            were_any = True
        return were_any


@kernel
def _reassign(
    points: Points, centres: Floats, lost: Floats, rows: _Rows, scratch: Floats, changes: Floats, start: int, stop: int
) -> float:
    """Rows whose slack is used up are gathered into the block `scratch`, and measured eight at a time."""
    columns, last = centres.shape[1], len(centres) - 1
    waiting = scratch[0, columns]
    cost, row = 0.0, start
    while row < stop:
        count = 0
        while count < WIDTH and row < stop:
            slack = rows.slack[np.uint64(row)] - lost[np.uint64(rows.labels[np.uint64(row)])]
            rows.slack[np.uint64(row)], waiting[np.uint64(count)] = slack, row
            count += slack <= 0
            row += 1
        for lane in range(count):
            values = points.values[np.uint64(waiting[lane])]
            for column in range(columns):
                scratch[0, column, lane] = values[column]
        nearest = lanes.filled(0.0, 0.0)
        first = second = lanes.filled(np.inf, 0.0)
        for number in range(0, last + 1, QUAD):
            four = number, min(number + 1, last), min(number + 2, last), min(number + 3, last)
            squares = lanes.groups_of(to_points(points.metric, centres, four, scratch, 0))
            for one in range(QUAD):
                if number + one <= last:
                    nearest, first, second = with_centre(number + one, squares[one], nearest, first, second)
        slacks = lanes.square_root(second) - lanes.square_root(first)
        for lane in range(count):
            measured = np.int64(waiting[lane])
            rows.slack[measured] = lanes.in_lane(slacks, lane)
            cost += lanes.in_lane(first, lane) * points.padded_weights[measured]
            _move(points, rows.labels, changes, measured, np.int64(lanes.in_lane(nearest, lane)))
    return cost


@inlined
def _move(points: Points, labels: Ints, changes: Floats, row: np.int64, cluster: np.int64) -> None:
    if labels[row] != cluster:
        _add(points, changes[labels[row]], row, -1.0)
        _add(points, changes[cluster], row, 1.0)
        labels[row] = cluster


@inlined
def _add(points: Points, sums: Floats, row: np.int64, sign: float) -> None:
    values, weight = points.values[row], sign * points.padded_weights[row]
    for column in range(len(values)):
        sums[column] += weight * values[column]
    sums[len(values)] += weight
    sums[len(values) + 1] += sign
