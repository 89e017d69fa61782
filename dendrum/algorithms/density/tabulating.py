"""When the density methods search a matrix of distances, and not the rows."""

from dendrum.algorithms.density.piles import Piles, piles_of
from dendrum.algorithms.density.sharing import once
from dendrum.geometry.space import Space

#: With fewer columns, as measured, a distance is computed again about as fast as it is read.
MOST_TABULATED, _LEAST_TABULATED_COLUMNS = 2048, 64


def piles_for_many_searches(space: Space) -> Piles:
    """Only their distances count, so these may come from a matrix."""
    piles = piles_of(space)
    return once("tabulated", piles, None, lambda: piles._replace(space=for_many_searches(piles.space)))


def for_many_searches(space: Space) -> Space:
    """Lists, a spanning tree and trial radii meet most pairs, and many again. So a few wide rows get a matrix."""
    from dendrum.geometry.pairs import tabulated

    return tabulated(space) if is_worth_tabulating(*space.values.shape) else space


def is_worth_tabulating(rows: int, columns: int) -> bool:
    return rows <= MOST_TABULATED and columns >= _LEAST_TABULATED_COLUMNS
