"""Distances between groups of points: the weighted mean, the greatest or the least over all their pairs."""

from functools import partial
from typing import NamedTuple

import numpy as np

from dendrum.arrays import Floats, Ints
from dendrum.geometry.distances import (
    QUAD,
    aligned_empty,
    blocks_per_stretch,
    finish,
    pack,
    quad,
    rows_per_batch,
    to_block,
)
from dendrum.geometry.metric import STORED, Metric
from dendrum.runtime import lanes
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH, Lanes
from dendrum.runtime.threads import in_parallel

MEAN, GREATEST, LEAST = 0, 1, 2
#: A matrix of so many cheap cells takes longer to pass from one core's cache to another's than to fill.
CELLS_FOR_ONE_THREAD, _MOST_CHEAP_COLUMNS = 2**20, 16


class Groups(NamedTuple):
    metric: Metric
    points: Floats
    #: Each point's share of its group, which only the mean uses.
    shares: Floats
    of_point: Ints
    #: How the distances of the pairs become one. The greatest and the least stay reduced.
    summary: int


class _Queries(NamedTuple):
    #: The members of the groups that were asked for, group by group, and the place of each one's group among those.
    points: Ints
    owners: Ints
    #: For each group, where its members start, and its row in the answer.
    starts: Ints
    targets: Ints


def all_group_distances(groups: Groups, count: int) -> Floats:
    """The symmetric matrix of all `count` groups. Its rows are filled up to whole blocks with infinity."""
    order = np.argsort(groups.of_point, kind="stable")
    if len(order) == count:
        return all_point_distances(groups.metric, groups.points.take(order, axis=0), groups.summary)[:count]
    groups = groups._replace(
        points=groups.points.take(order, axis=0), shares=groups.shares[order], of_point=groups.of_point[order]
    )
    matrix = aligned_empty(count, -(-count // WIDTH) * WIDTH)
    everyone = np.arange(count)
    fill_rows(groups, pack(groups.points), everyone, matrix, everyone, upper_only=True)
    in_parallel(lambda start, stop: _mirror(matrix, start, stop), count, 64)
    return matrix


def all_point_distances(metric: Metric, points: Floats, summary: int) -> Floats:
    """As `all_group_distances` for groups of one point, with spare rows that make the matrix square."""
    blocks = pack(points)
    matrix = aligned_empty(len(blocks) * WIDTH, len(blocks) * WIDTH)
    batch = -(-rows_per_batch(len(points), points.shape[1], len(blocks)) // WIDTH)
    if matrix.size <= CELLS_FOR_ONE_THREAD and points.shape[1] <= _MOST_CHEAP_COLUMNS:
        batch = len(blocks)
    in_parallel(partial(fill_from_points, metric, points, blocks, summary, matrix), len(blocks), batch, report=True)
    return matrix


def fill_rows(
    groups: Groups, blocks: Floats, wanted: Ints, matrix: Floats, targets: Ints, *, upper_only: bool = False
) -> None:
    """Write the distances from the groups `wanted`, which must rise, to all groups into the rows `targets`.

    `blocks` are the packed points. A column with no points is left undefined. With `upper_only`, so are the columns
    below the group itself, and the points must be sorted by group.
    """
    place = np.full(matrix.shape[1], -1)
    place[wanted] = np.arange(len(wanted))
    owners = place[groups.of_point]
    members = np.flatnonzero(owners >= 0)
    members = members[np.argsort(owners[members], kind="stable")]
    starts = np.searchsorted(owners[members], np.arange(len(wanted) + 1))
    queries = _Queries(members, owners[members], starts, targets)
    # A batch holds whole groups.
    batch_points = rows_per_batch(len(members), groups.points.shape[1], len(blocks))
    cuts = np.unique(np.append(np.searchsorted(starts, np.arange(0, len(members), batch_points)), len(wanted)))

    def work(batch: int, _: int) -> None:
        first, last = cuts[batch], cuts[batch + 1]
        first_block = starts[first] // WIDTH if upper_only else 0
        _fill(groups, blocks, first_block, queries, first, last, aligned_empty(last - first, 256), matrix)

    in_parallel(work, len(cuts) - 1, 1, report=upper_only)


@inlined
def neutral(summary: int) -> float:
    """The summary of no distances."""
    return np.inf if summary == LEAST else 0.0


@inlined
def summable(metric: Metric, summary: int, reduced: Lanes) -> Lanes:
    return finish(metric, reduced) if summary == MEAN else reduced


@inlined
def with_lanes(summary: int, so_far: Lanes, distances: Lanes, share: float) -> Lanes:
    if summary == MEAN:
        return lanes.multiply_add(distances, share, so_far)
    return lanes.maximum(so_far, distances) if summary == GREATEST else lanes.minimum(so_far, distances)


@inlined
def with_number(summary: int, so_far: float, distance: float, share: float) -> float:
    if summary == MEAN:
        return so_far + distance * share
    return max(so_far, distance) if summary == GREATEST else min(so_far, distance)


@kernel
def fill_from_points(
    metric: Metric, points: Floats, blocks: Floats, summary: int, matrix: Floats, start: int, stop: int
) -> None:
    """The distances from some blocks to themselves and to all later ones, written on both sides of the diagonal."""
    # Stored distances are read again faster than they are turned.
    last, turning = len(points) - 1, metric.form != STORED
    stretch = min(blocks_per_stretch(blocks), 16) if turning else len(blocks)
    for first_block in range(start if turning else 0, len(blocks), stretch):
        end_block = min(first_block + stretch, len(blocks))
        for row in range(start * WIDTH, min(stop, end_block) * WIDTH, QUAD):
            rows = min(row, last), min(row + 1, last), min(row + 2, last), min(row + 3, last)
            for block in range(max(first_block, row // WIDTH) if turning else 0, end_block):
                distances = summable(metric, summary, to_block(metric, points, rows, blocks, block))
                groups = lanes.groups_of(distances)
                for one in range(QUAD):
                    lanes.store(matrix, (row + one, block * WIDTH), groups[one])
                if turning:
                    lanes.store_turned(matrix, block * WIDTH, row, distances)
    for row in range(start * WIDTH, min(stop * WIDTH, len(points))):
        for column in range(len(points), len(matrix)):
            matrix[row, column] = np.inf


@kernel
def _fill(
    groups: Groups,
    blocks: Floats,
    start: int,
    queries: _Queries,
    first: int,
    last: int,
    by_point: Floats,
    matrix: Floats,
) -> None:
    """For each stretch of points: summarise over the queries' members into `by_point`, then over the points."""
    empty = lanes.filled(neutral(groups.summary), 0.0)
    for owner in range(first, last):
        for column in range(groups.of_point[start * WIDTH] & ~7 if start else 0, matrix.shape[1], WIDTH):
            lanes.store(matrix, (queries.targets[owner], column), empty)
    stretch, stop = min(blocks_per_stretch(blocks), by_point.shape[1] // WIDTH), queries.starts[last]
    for first_block in range(start, len(blocks), stretch):
        block_count = min(stretch, len(blocks) - first_block)
        for owner in range(last - first):
            for block in range(block_count):
                lanes.store(by_point, (owner, block * WIDTH), empty)
        for member in range(queries.starts[first], stop, QUAD):
            rows, owners = quad(queries.points, member, stop), quad(queries.owners, member, stop)
            for block in range(block_count):
                reduced = to_block(groups.metric, groups.points, rows, blocks, first_block + block)
                distances = lanes.groups_of(summable(groups.metric, groups.summary, reduced))
                for one in range(QUAD):
                    at = (owners[one] - first, block * WIDTH)
                    share = groups.shares[np.uint64(rows[one])] if member + one < stop else 0.0
                    lanes.store(
                        by_point, at, with_lanes(groups.summary, lanes.load(by_point, at), distances[one], share)
                    )
        first_point = np.uint64(first_block * WIDTH)
        point_count = np.uint64(min(block_count * WIDTH, len(groups.of_point) - first_block * WIDTH))
        for owner in range(first, last):
            row, values = matrix[queries.targets[owner]], by_point[owner - first]
            for point in range(point_count):
                group = np.uint64(groups.of_point[first_point + point])
                row[group] = with_number(groups.summary, row[group], values[point], groups.shares[first_point + point])


@kernel
def _mirror(matrix: Floats, start: int, stop: int) -> None:
    """Complete some rows from the upper triangle, a tile at a time."""
    for first in range(0, stop, WIDTH):
        for row in range(start, stop):
            for column in range(first, min(first + WIDTH, row)):
                matrix[row, column] = matrix[column, row]
    for row in range(start, stop):
        for column in range(len(matrix), matrix.shape[1]):
            matrix[row, column] = np.inf
