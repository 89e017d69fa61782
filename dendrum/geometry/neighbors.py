"""The nearest neighbours of a space's rows."""

from functools import partial
from typing import NamedTuple

import numpy as np

from dendrum.arrays import Floats, Ints
from dendrum.geometry.distances import finished
from dendrum.geometry.index import EVERYWHERE, slots_of_rows
from dendrum.geometry.search import Found, Rules, make_rules, nothing_found, rules_for_outsiders, search, walks_pay
from dendrum.geometry.space import Space
from dendrum.runtime import progress
from dendrum.runtime.kernels import kernel
from dendrum.runtime.threads import in_parallel

#: The lists are found in the index's order, in room that is used again: fresh memory costs as much as a search.
_QUERIES_A_RUN = 2**16


class Neighbors(NamedTuple):
    distances: Floats
    rows: Ints


def tree_prunes(space: Space) -> bool:
    """Whether a search costs much less than a look at every row."""
    return space.has_boxes and walks_pay(space.index)


def nearest_neighbors(space: Space, count: int, rows: Ints | None = None) -> Neighbors:
    """The `count` nearest other rows of every row, or of `rows`, nearest first. Exact; a tie goes to the lower row."""
    if not 0 < count < len(space):
        raise ValueError(f"{len(space)} rows do not have {count} neighbours each.")
    index = space.index
    if rows is None:
        queries, places = np.arange(len(space)), index.rows
    else:
        slots = slots_of_rows(index)[rows]
        # Queries in the tree's order find the blocks that they need in the cache.
        places = np.argsort(slots)
        queries = slots[places]
    return _neighbors(space, make_rules(index), queries, places, count)


def nearest_among(space: Space, others: Space, count: int = 1) -> Neighbors:
    """For each row of `others`, its `count` nearest rows of `space`.

    Both must hold their values in the same form: take them from one space, or make one with `Space.like`.
    """
    if not 0 < count <= len(space):
        raise ValueError(f"{len(space)} rows are not {count} neighbours.")
    queries = np.arange(len(others))
    return _neighbors(space, rules_for_outsiders(space.index, others.values), queries, queries, count)


def _neighbors(space: Space, rules: Rules, queries: Ints, places: Ints, count: int) -> Neighbors:
    """The neighbours of each query, in the row of the answer that `places` gives."""
    index, walking = space.index, walks_pay(space.index, count)
    neighbors = Neighbors(np.empty((len(queries), count)), np.empty((len(queries), count), np.int64))
    room = nothing_found(min(len(queries), _QUERIES_A_RUN), count)

    def put_in_order(places: Ints, start: int, stop: int) -> None:
        finished(space.formula, room.costs[start:stop], space.unit)
        _scatter(room, index.rows, places, neighbors, start, stop)

    for start in range(0, len(queries), _QUERIES_A_RUN):
        run = slice(start, min(start + _QUERIES_A_RUN, len(queries)))
        size = run.stop - start
        with progress.part(start / len(queries), run.stop / len(queries)):
            search(
                index, rules, queries[run], Found(room.costs[:size], room.slots[:size]), walking=walking, report=True
            )
        in_parallel(partial(put_in_order, places[run]), size, 4096)
    return neighbors


@kernel
def _scatter(found: Found, row_of_slot: Ints, places: Ints, neighbors: Neighbors, start: int, stop: int) -> None:
    """Leaves nothing found, for the next run."""
    for query in range(start, stop):
        for rank in range(found.slots.shape[1]):
            neighbors.distances[places[query], rank] = found.costs[query, rank]
            neighbors.rows[places[query], rank] = row_of_slot[found.slots[query, rank]]
            found.costs[query, rank], found.slots[query, rank] = EVERYWHERE, -1
