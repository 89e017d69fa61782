"""From a tiny table of coordinates to its tree in one call. At this size, making a `Space` takes longer than the tree.

The steps are those of a `small` table, but copies are merged as any other pair is.
"""

import numpy as np

from dendrum.algorithms.hierarchical.linkage.rules import RULES, finish_of_costs
from dendrum.algorithms.hierarchical.linkage.small import ROOM_ROWS, build_tree, scans_centres, summary_of_cells
from dendrum.arrays import Floats
from dendrum.geometry.directions import make_directions
from dendrum.geometry.distances import pack_blocks
from dendrum.geometry.distinct import DistinctRows
from dendrum.geometry.group_distances import fill_from_points
from dendrum.geometry.metric import Metric
from dendrum.geometry.space import ANGULAR_METRICS, FORMS, MOST_PLAIN_SIZE, exact_offset
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH

#: Beyond these, a second thread and an index gain more than the calls cost.
_MOST_ROWS, _MOST_CELLS = 400, 32_768
# Numba takes a microsecond to find the type of a named tuple, so a rule is passed by its number.
_RULES, _NUMBERS = tuple(RULES.values()), {name: number for number, name in enumerate(RULES)}

_exact_offset, _finish_of_costs = inlined(exact_offset), inlined(finish_of_costs)
_summary_of_cells = inlined(summary_of_cells)


def tiny_linkage(points: Floats, linkage: str, metric: str) -> Floats | None:
    """SciPy's matrix; or None if the table is not tiny, or if a row is extreme, not finite or lacks a direction."""
    rows, columns = points.shape
    if not (1 < rows <= _MOST_ROWS and 0 < rows * columns <= _MOST_CELLS):
        return None
    if metric in ANGULAR_METRICS:
        points = points.copy()
        make_directions(points, metric == "correlation", 0, rows)
    width, merges, (form, finish) = rows + -rows % WIDTH, np.empty((rows - 1, 4)), FORMS[metric]
    number = _NUMBERS[linkage]
    matrix_rows = 0 if scans_centres(_RULES[number], form, columns) else width
    room = np.empty((2 + ROOM_ROWS + 3 * columns + matrix_rows, width))
    return merges if _build(number, form, finish, points, room, merges) else None


@kernel
def _build(number: int, form: int, finish: int, given: Floats, room: Floats, linkage: Floats) -> bool:
    rule, (count, columns), width = _RULES[number], given.shape, room.shape[1]
    ones, rows, rest = room[0][:count], room[1].view(np.int64)[:count], room[2 + ROOM_ROWS :]
    points = rest[:columns].reshape(width, columns)[:count]
    blocks = rest[columns : 2 * columns].reshape(width // WIDTH, columns, WIDTH)
    caps, cells = rest[2 * columns : 3 * columns].reshape(-1)[:columns], rest[3 * columns :]
    if not 1 / MOST_PLAIN_SIZE < _shift(given, points) < MOST_PLAIN_SIZE:
        return False
    for point in range(count):
        ones[point], rows[point] = 1.0, point
    if len(cells):
        pack_blocks(points, blocks, 0, len(blocks))
        caps[:] = np.inf
        metric = Metric(form, finish, caps, caps[:0], cells[:0])
        fill_from_points(metric, points, blocks, _summary_of_cells(rule), cells, 0, len(blocks))
    to_heights, distinct = (_finish_of_costs(rule, finish), 1.0), DistinctRows(rows, rows, rows)
    build_tree(rule, to_heights, points, (cells, ones[:0]), ones, distinct, room[2 : 2 + ROOM_ROWS], linkage)
    return True


@inlined
def _shift(given: Floats, points: Floats) -> float:
    """Take each column's offset off. Returns the sum of all sizes, which one value that is not finite spoils."""
    size = 0.0
    for column in range(given.shape[1]):
        low = high = given[0, column]
        for row in range(len(given)):
            low, high = min(low, given[row, column]), max(high, given[row, column])
        offset = _exact_offset(low, high)
        for row in range(len(given)):
            points[row, column] = given[row, column] - offset
            size += abs(points[row, column])
    return size
