"""t-SNE's gradient by the method of Barnes and Hut, as in van der Maaten, Accelerating t-SNE (2014).

Neighbours attract each other, and all points repel each other. A far cell of points repels as one heavy point. The
cells here are the runs of 8, 64, 512, ... points in the order of a k-d tree, and eight points walk them together.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from dendrum.arrays import Floats, Ints
from dendrum.geometry.distances import pack
from dendrum.geometry.kd_order import kd_order
from dendrum.runtime import lanes
from dendrum.runtime.kernels import kernel
from dendrum.runtime.lanes import WIDTH
from dendrum.runtime.threads import in_parallel

#: A cell is far when it is further off than so many times its longer side.
_SIDES_AWAY = 2.0
_POINTS_A_BATCH = 1024
_X, _Y, _COUNT, _NEAR = range(4)


class _Cells(NamedTuple):
    #: For each cell: its mean, its points, and the squared distance within which it is not far.
    figures: Floats
    #: Where each level's cells start. Level 0 has the points themselves, and the last level one cell.
    starts: Ints


class _Neighbors(NamedTuple):
    starts: NDArray[np.int32]
    points: NDArray[np.int32]
    affinities: Floats


def gradient(points: Floats, affinities: csr_matrix) -> Floats:
    """Of the Kullback-Leibler divergence on a plane, without its constant factor of 4."""
    order, pulls = kd_order(points), np.empty_like(points)
    ordered = points.take(order, axis=0)
    blocks = pack(ordered)
    pushes = np.empty((len(blocks), 3, WIDTH))
    neighbors = _Neighbors(affinities.indptr, affinities.indices, affinities.data)
    in_parallel(partial(_attract, points, neighbors, pulls), len(points), _POINTS_A_BATCH)
    in_parallel(partial(_repel, blocks, _cells_of(ordered), pushes), len(blocks), _POINTS_A_BATCH // WIDTH)
    by_point = np.empty((len(points), 3))
    by_point[order] = pushes.transpose(0, 2, 1).reshape(-1, 3)[: len(points)]
    # Each point has also met itself, with a similarity of 1.
    return np.asarray(pulls - by_point[:, :2] / (by_point[:, 2].sum() - len(points)))


def _cells_of(points: Floats) -> _Cells:
    sums, lows, highs, counts = points.T, points.T, points.T, np.ones(len(points))
    levels = [np.vstack([sums, counts, 0 * counts])]
    while len(counts) > 1:
        firsts = np.arange(0, len(counts), WIDTH)
        sums, counts = np.add.reduceat(sums, firsts, axis=1), np.add.reduceat(counts, firsts)
        lows, highs = np.minimum.reduceat(lows, firsts, axis=1), np.maximum.reduceat(highs, firsts, axis=1)
        levels.append(np.vstack([sums / counts, counts, (_SIDES_AWAY * (highs - lows).max(axis=0)) ** 2]))
    return _Cells(np.hstack(levels).T.copy(), np.cumsum([0, *(level.shape[1] for level in levels[:-1])]))


@kernel
def _attract(points: Floats, neighbors: _Neighbors, pulls: Floats, start: int, stop: int) -> None:
    for point in range(start, stop):
        x, y, along_x, along_y = points[point, 0], points[point, 1], 0.0, 0.0
        for entry in range(np.uint64(neighbors.starts[point]), np.uint64(neighbors.starts[point + 1])):
            other = np.uint32(neighbors.points[entry])
            gap_x, gap_y = x - points[other, 0], y - points[other, 1]
            pull = neighbors.affinities[entry] / (1 + gap_x * gap_x + gap_y * gap_y)
            along_x, along_y = along_x + pull * gap_x, along_y + pull * gap_y
        pulls[point, 0], pulls[point, 1] = along_x, along_y


@kernel
def _repel(blocks: Floats, cells: _Cells, pushes: Floats, start: int, stop: int) -> None:
    """For each point, the push along x and y, and the sum of its similarities."""
    figures, count = cells.figures, cells.starts[1]
    for block in range(start, stop):
        x, y = lanes.load(blocks, (block, 0)), lanes.load(blocks, (block, 1))
        along_x = along_y = total = lanes.filled(0.0, x)
        # The walk is at the cell of this level that begins with this point.
        first, level = 0, len(cells.starts) - 1
        while first < count:
            cell = np.uint64(cells.starts[np.uint64(level)] + (first >> 3 * level))
            gap_x, gap_y = x - figures[cell, _X], y - figures[cell, _Y]
            square = lanes.multiply_add(gap_x, gap_x, gap_y * gap_y)
            if level and lanes.at_most(square, figures[cell, _NEAR]):
                level -= 1
                continue
            similarity = 1.0 / (1.0 + square)
            weight = similarity * figures[cell, _COUNT]
            push, total = weight * similarity, total + weight
            along_x, along_y = lanes.multiply_add(push, gap_x, along_x), lanes.multiply_add(push, gap_y, along_y)
            first += 1 << 3 * level
            # The largest cell that begins there has a level for every three zero bits at the end.
            level = lanes.first_lane(first) // 3
        lanes.store(pushes, (block, 0), along_x)
        lanes.store(pushes, (block, 1), along_y)
        lanes.store(pushes, (block, 2), total)
