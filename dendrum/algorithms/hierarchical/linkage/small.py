"""The whole tree of a small table in one kernel: on its full matrix of costs, or on `few_centres`.

On a few hundred rows, an index, its trial searches and the calls between rounds cost more than the distances do.
"""

import numpy as np

from dendrum.algorithms.hierarchical.linkage.candidates import Candidates, Log
from dendrum.algorithms.hierarchical.linkage.cost_matrix import Matrix, adopt_rows, merge_closest
from dendrum.algorithms.hierarchical.linkage.few_centres import MOST_COLUMNS, Centres, merge_centres
from dendrum.algorithms.hierarchical.linkage.merges import write_linkage
from dendrum.algorithms.hierarchical.linkage.prim import span_centres, span_matrix
from dendrum.algorithms.hierarchical.linkage.rules import Rule, finish_of_costs
from dendrum.algorithms.hierarchical.linkage_cost import most_small_rows
from dendrum.arrays import Floats, Ints
from dendrum.geometry.distances import aligned_empty, finish_all
from dendrum.geometry.distinct import DistinctRows
from dendrum.geometry.group_distances import LEAST, all_point_distances
from dendrum.geometry.metric import SQUARES, STORED
from dendrum.geometry.space import Space
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH
from dendrum.runtime.least import first_least

# `build_tree` works in one array, since each further one would cost a call. These are its rows.
_ROW_OF, _KNOWN, _MASSES, _VACANT, _COSTS, _PARTNERS, _SEARCHED, _CHANGED = range(8)
_KEPT, _GONE, _MERGE_COSTS, _KEPT_MASSES, _GONE_MASSES, _SHARES, _NEAREST, _HEIGHTS = range(8, 16)
# The pairs and the forest take two rows each, and the centres one for each column.
_PAIRS, _FOREST, _CENTRES = 16, 18, 20
ROOM_ROWS = _CENTRES + MOST_COLUMNS


def is_small(space: Space, rule: Rule) -> bool:
    columns = space.values.shape[1]
    most_rows = most_small_rows(columns, space.has_boxes and not scans_centres(rule, space.formula.form, columns))
    return len(space) <= most_rows or _reads_in_place(space, rule)


def scans_centres(rule: Rule, form: int, columns: int) -> bool:
    return (rule.on_centroids or rule.summary == LEAST) and form == SQUARES and columns <= MOST_COLUMNS


def summary_of_cells(rule: Rule) -> int:
    """The least of one pair is its reduced distance, which for centres is the square."""
    return LEAST if rule.on_centroids else rule.summary


def _reads_in_place(space: Space, rule: Rule) -> bool:
    """Prim's method reads each row once and writes none, so at any size nothing beats it on stored distances."""
    return rule.summary == LEAST and space.formula.form == STORED


def small_linkage(points: Space, masses: Floats, rule: Rule, distinct: DistinctRows) -> Floats:
    """SciPy's matrix over all rows, from the distinct ones."""
    values, places, padding = points.values, np.empty(0), -len(masses) % WIDTH
    if _reads_in_place(points, rule):
        cells, places = points.formula.matrix, np.concatenate([values[:, 0], np.zeros(padding)])
    elif scans_centres(rule, points.formula.form, values.shape[1]):
        cells = np.empty((0, 0))
    else:
        cells = all_point_distances(points.formula, values, summary_of_cells(rule))
    room, linkage = aligned_empty(ROOM_ROWS, len(masses) + padding), np.empty((len(distinct.of_row) - 1, 4))
    to_heights = finish_of_costs(rule, points.formula.finish), points.unit
    build_tree(rule, to_heights, values, (cells, places), masses, distinct, room, linkage)
    return linkage


@kernel
def build_tree(
    rule: Rule,
    to_heights: tuple[int, float],
    points: Floats,
    distances: tuple[Floats, Floats],
    masses: Floats,
    distinct: DistinctRows,
    room: Floats,
    linkage: Floats,
) -> None:
    """`distances` is a matrix, empty if the centres are scanned; and if it is a stored one, each point's place in it.

    The places and `room` have a column for each point, in whole blocks.
    """
    (cells, places), (count, columns), width, ints = distances, points.shape, room.shape[1], room.view(np.int64)
    matrix = Matrix(cells, ints[_ROW_OF], ints[_KNOWN], room[_MASSES], room[_VACANT])
    candidates = Candidates(room[_COSTS], ints[_PARTNERS], ints[_SEARCHED], ints[_CHANGED])
    log = Log(ints[_KEPT], ints[_GONE], room[_MERGE_COSTS], room[_KEPT_MASSES], room[_GONE_MASSES], room[_SHARES])
    for point in range(width):
        matrix.row_of[point], candidates.costs[point], log.costs[point] = point, np.inf, np.inf
        matrix.known[point] = candidates.changed[point] = room[_NEAREST, point] = 0
        matrix.masses[point], matrix.vacant[point] = (masses[point], 0.0) if point < count else (1.0, np.inf)
    if len(cells) == 0:
        centres = Centres(room[_CENTRES : _CENTRES + columns], matrix.masses, matrix.row_of, matrix.known)
        for point in range(width):
            centres.slots[point] = point
            for column in range(columns):
                centres.points[column, point] = points[point, column] if point < count else np.inf
        if rule.summary == LEAST:
            span_centres(centres, candidates.costs, room[_NEAREST], log, count)
        else:
            merge_centres(rule, centres, candidates, log, count)
    elif rule.summary == LEAST:
        span_matrix(matrix, places, candidates.costs, room[_NEAREST], log, count)
    else:
        adopt_rows(rule, matrix, candidates, matrix.row_of[:count], 0)
        merge_closest(rule, matrix, candidates, log, 0, count - 1)
    finish_all(to_heights[0], log.costs[: count - 1], to_heights[1])
    pairs, heights = ints[_PAIRS:_FOREST].reshape(width, 2)[: count - 1], room[_HEIGHTS][: count - 1]
    _list_merges(rule, log, matrix.vacant, pairs, heights)
    write_linkage(pairs, heights, distinct, room[_FOREST:_CENTRES].view(np.int32).reshape(width, 4), linkage)


@inlined
def _list_merges(rule: Rule, log: Log, taken: Floats, pairs: Ints, heights: Floats) -> None:
    """A reducible linkage's merges go by height. Any that are out of order are sorted by selection, as they are few."""
    falls = 0
    for merge in range(1, len(heights)):
        falls += log.costs[merge] < log.costs[merge - 1]
    taken[:] = 0.0
    for place in range(len(heights)):
        merge = first_least(log.costs, taken) if rule.reducible and falls else place
        pairs[place, 0], pairs[place, 1] = log.kept[merge], log.gone[merge]
        # Once only heights that overflowed are left, a taken merge comes up again, and must not hide them.
        heights[place], taken[merge] = log.costs[merge] + taken[merge], np.inf
