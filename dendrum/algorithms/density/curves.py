"""The curves that defaults come from, cut down to a size that a result can hold."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from dendrum.algorithms.density.piles import filling_distances, piles_needed
from dendrum.arrays import Floats, Ints
from dendrum.evaluation.sampling import sample_of

if TYPE_CHECKING:
    from dendrum.geometry.space import Space

_MOST_POINTS = 200
_MOST_ROWS_MEASURED = 4096
#: The share at the top of a curve that has no say in its knee: a few far outliers would drag it to the very end.
_TAIL = 0.01
#: At the mean slope itself, the thin edges of bell-shaped clusters would mostly be noise.
_KNEE_SLOPE = 1.5
#: A chosen radius is itself a distance between two rows. Just past it, rounding cannot put that pair outside.
PAST_THE_RIM = 1 + 1e-9


def k_distances(
    space: Space, min_points: int, rows: Ints, seed: int, most: int = _MOST_ROWS_MEASURED, counts: Ints | None = None
) -> Floats:
    """For `rows`, or a sample of them, the distance to the `min_points`-th nearest row, itself included. Rising.

    With `counts`, the space's rows are piles, and `rows` may name one several times.
    """
    from dendrum.geometry.neighbors import nearest_neighbors

    # A list of k neighbours can cost k squared to keep in order.
    rows = rows[sample_of(len(rows), max(64, min(most, 2**28 // min_points**2)), seed)]
    counts = np.ones(len(space), np.int64) if counts is None else counts
    if not (listed := piles_needed(counts, min_points - 1)):
        return np.zeros(len(rows))
    asked, times = np.unique(rows, return_counts=True)
    distances, others = nearest_neighbors(space, listed, asked)
    return np.sort(filling_distances(distances, counts[others], min_points - counts[asked]).repeat(times))


def knee(rising: Floats) -> float:
    """The value where a curve turns steep: where a line of `_KNEE_SLOPE` times its mean slope touches it."""
    body = rising[: len(rising) - int(_TAIL * len(rising))]
    below = np.linspace(0, _KNEE_SLOPE * (body[-1] - body[0]), len(body)) - body
    # Rounding must not decide, so the last of the points that tie is taken.
    return float(body[np.flatnonzero(below >= below.max() - 1e-9 * body[-1])[-1]])


def rising_curve(rising: Floats, name: str, rows: int) -> dict[str, Any]:
    """The values at even shares of the rows. It is exact if all `rows` were measured."""
    places = np.linspace(0, len(rising) - 1, min(len(rising), _MOST_POINTS)).round().astype(np.int64)
    return {"share": ((places + 1) / len(rising)).tolist(), name: rising[places].tolist(), "exact": len(rising) == rows}
