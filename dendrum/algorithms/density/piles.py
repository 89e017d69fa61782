"""Equal rows as one *pile*, which counts for as many rows as it holds, so that nothing can part them."""

from typing import NamedTuple

import numpy as np

from dendrum.algorithms.density.sharing import once
from dendrum.arrays import Floats, Ints
from dendrum.geometry.space import Space


class Piles(NamedTuple):
    space: Space
    counts: Ints
    of_row: Ints


def piles_of(space: Space) -> Piles:
    return once("piles", space, None, lambda: _piles(space))


def piles_needed(counts: Ints, rows: int) -> int:
    """How many other piles hold so many rows, even if they are the smallest."""
    most = min(rows, len(counts) - 1)
    return int(np.count_nonzero(np.append(0, np.sort(np.partition(counts, most)[:most])).cumsum()[:-1] < rows))


def filling_distances(distances: Floats, counts: Ints, wanted: Ints) -> Floats:
    """The distance at which each list of piles, with these `counts`, has brought `wanted` rows."""
    ranks = (counts.cumsum(axis=1) < wanted[:, None]).sum(axis=1)
    return np.where(wanted > 0, distances[np.arange(len(ranks)), ranks], 0.0)


def is_a_handful_of_piles(space: Space) -> bool:
    """Then each pile is a cluster, whatever the distances between them."""
    return len(space.distinct.counts) <= min(5, len(space) // 2)


def _piles(space: Space) -> Piles:
    first_rows, of_row, counts = space.distinct
    return Piles(space if len(counts) == len(space) else space.take(first_rows), counts, of_row)
