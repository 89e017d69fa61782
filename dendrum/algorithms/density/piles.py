"""Equal rows as one *pile*, which counts for as many rows as it holds, so that nothing can part them."""

from typing import NamedTuple

from dendrum.algorithms.density.sharing import once
from dendrum.arrays import Ints
from dendrum.geometry.space import Space


class Piles(NamedTuple):
    space: Space
    counts: Ints
    of_row: Ints


def piles_of(space: Space) -> Piles:
    return once("piles", space, None, lambda: _piles(space))


def is_a_handful_of_piles(space: Space) -> bool:
    """Then each pile is a cluster, whatever the distances between them."""
    return len(space.distinct.counts) <= min(5, len(space) // 2)


def _piles(space: Space) -> Piles:
    first_rows, of_row, counts = space.distinct
    return Piles(space if len(counts) == len(space) else space.take(first_rows), counts, of_row)
