"""What all finders have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dendrum.arrays import Floats, Ints
from dendrum.geometry.space import Space
from dendrum.runtime.kernels import inlined
from dendrum.runtime.threads import in_parallel


class Nearest(NamedTuple):
    """One entry for each query. Inside a search, the distances are reduced ones."""

    distances: Floats
    rows: Ints
    #: The row that the query may not find, or -1.
    skipped: Ints


class Doubt(NamedTuple):
    """Two reduced distances, for an asker who only needs to know on which side of each the nearest row lies."""

    same: float
    usual: float


class Finder(ABC):
    #: Roughly, by one search.
    cells_read: int

    @abstractmethod
    def nearest(self, queries: Space, own_rows: Ints | None = None) -> Nearest:
        """Queries that are the finder's `own_rows` do not find themselves."""

    def near_enough(self, queries: Space, doubt: Doubt) -> Nearest:
        """As `nearest`, but where that is between the two distances, any row between them may be found."""
        return self.nearest(queries)


def searched(queries: Space, own_rows: Ints | None, search: Callable[[Nearest, int, int], object]) -> Nearest:
    """`search` fills in the entries from one query to another."""
    nobody = np.full(len(queries), -1)
    nearest = Nearest(np.full(len(queries), np.inf), nobody.copy(), nobody if own_rows is None else own_rows)
    in_parallel(lambda start, stop: search(nearest, start, stop), len(queries), 64)
    return nearest


@inlined
def offer(nearest: Nearest, query: int, row: int, distance: float) -> None:
    best = nearest.distances[query]
    if (distance < best or (distance == best and row < nearest.rows[query])) and row != nearest.skipped[query]:
        nearest.distances[query], nearest.rows[query] = distance, row
