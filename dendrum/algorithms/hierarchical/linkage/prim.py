"""Single linkage of a `small` table, by Prim's method. Each point outside the tree knows its nearest inside."""

import numpy as np

from dendrum.algorithms.hierarchical.linkage.candidates import Log
from dendrum.algorithms.hierarchical.linkage.cost_matrix import Matrix
from dendrum.algorithms.hierarchical.linkage.few_centres import Centres, move_slot, squares_to_group
from dendrum.arrays import Floats
from dendrum.runtime import lanes
from dendrum.runtime.kernels import inlined
from dendrum.runtime.lanes import WIDTH, Lanes
from dendrum.runtime.least import first_place, nothing_seen, with_group


@inlined
def span_matrix(matrix: Matrix, places: Floats, costs: Floats, nearest: Floats, log: Log, count: int) -> None:
    """`places` are the points' rows and columns in a stored matrix. With none, the matrix is the points' own."""
    joining = 0
    for merge in range(count - 1):
        least, points = nothing_seen(), lanes.lane_numbers()
        for start in range(0, len(costs), WIDTH):
            if len(places):
                new = lanes.gather(matrix.cells, lanes.filled(places[joining], 0.0), lanes.load(places, start))
            else:
                new = lanes.load(matrix.cells, (joining, start))
            vacant = lanes.where_equal(points, joining, np.inf, lanes.load(matrix.vacant, start))
            lanes.store(matrix.vacant, start, vacant)
            least = with_group(least, lanes.maximum(_lower(costs, nearest, start, new, joining), vacant), points)
            points = points + WIDTH
        joining = first_place(least)
        log.kept[merge], log.gone[merge], log.costs[merge] = nearest[joining], joining, costs[joining]


@inlined
def span_centres(centres: Centres, costs: Floats, nearest: Floats, log: Log, count: int) -> None:
    """The points outside the tree fill the first slots, and the one that has just joined comes right after them."""
    for outside in range(count - 1, 0, -1):
        least, slots, joined = nothing_seen(), lanes.lane_numbers(), centres.clusters[outside]
        for start in range(0, outside, WIDTH):
            lowered = _lower(costs, nearest, start, squares_to_group(centres, outside, start), joined)
            least, slots = with_group(least, lanes.where_less(slots, outside, lowered, np.inf), slots), slots + WIDTH
        slot, last, merge = first_place(least), outside - 1, count - 1 - outside
        log.kept[merge], log.gone[merge], log.costs[merge] = nearest[slot], centres.clusters[slot], costs[slot]
        for source, target in ((slot, outside), (last, slot), (outside, last)):
            move_slot(centres, source, target)
        costs[slot], nearest[slot] = costs[last], nearest[last]


@inlined
def _lower(costs: Floats, nearest: Floats, start: int, new: Lanes, joined: int) -> Lanes:
    """Bring eight points up to date with their `new` costs to one that has joined. Returns their costs."""
    held = lanes.load(costs, start)
    lanes.store(nearest, start, lanes.where_less(new, held, joined, lanes.load(nearest, start)))
    lanes.store(costs, start, lanes.minimum(new, held))
    return lanes.minimum(new, held)
