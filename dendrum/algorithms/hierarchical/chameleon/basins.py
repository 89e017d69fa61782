"""The parts of the `auto` variant: the basins of the rows' density, and the seams between them.

Each row follows its nearest denser neighbour, as in quick shift. A part thus ends where the density is lowest, and
never has a foot in two clusters, as a balanced cut through a stretch of noise does.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dendrum.arrays import Floats, Ints
from dendrum.geometry.neighbors import Neighbors
from dendrum.runtime import progress
from dendrum.runtime.threads import in_parallel

#: A row's radius is its mean distance to this share of its neighbours. It follows one of the nearest third or so.
_RADIUS_SHARE = 0.85
_FOLLOWED_SHARE = 0.35
#: A row follows no neighbour that is farther than this many of that neighbour's radii: there the density steps.
_LONGEST_STEP = 1.4
#: An edge's length is judged by its ends' radii, with this weight on the smaller.
_DENSER_END = 0.75
#: An edge that only one end lists counts for this much.
_ONE_WAY = 0.17
_BATCH_EDGES = 1 << 16


class Density(NamedTuple):
    radii: Floats
    #: The logarithm of the spacing of rows, with copies counted. It is low where rows are dense.
    levels: Floats


class Seams(NamedTuple):
    """The edges between each pair of clusters, taken together."""

    first: Ints
    second: Ints
    weights: Floats
    #: The sum of each edge's weight times the mean level of its ends.
    weighted_levels: Floats

    def summed(self, clusters: int) -> "Seams":
        """One entry for each pair."""
        keys = np.minimum(self.first, self.second) * clusters + np.maximum(self.first, self.second)
        pairs, places = np.unique(keys, return_inverse=True)
        sums = (np.bincount(places, values).astype(np.float64) for values in (self.weights, self.weighted_levels))
        return Seams(pairs // clusters, pairs % clusters, *sums)

    def take(self, chosen: np.ndarray) -> "Seams":
        return Seams._make(column[chosen] for column in self)


def estimate_density(neighbors: Neighbors, copies: Ints) -> Density:
    near = slice(max(2, int(_RADIUS_SHARE * neighbors.rows.shape[1])))
    radii = neighbors.distances[:, near].mean(axis=1)
    # Under some metrics, rows that differ are at distance 0.
    radii = np.maximum(radii, radii[radii > 0].min(initial=radii.max()) or 1.0)
    levels = np.log(radii / np.median(radii))
    if copies.max() > 1:
        levels -= np.log((copies + copies[neighbors.rows[:, near]].mean(axis=1)) / 2) / 2
    # Rounding keeps equal densities equal in any unit.
    return Density(radii, levels.round(9))


def find_basins(neighbors: Neighbors, density: Density, least: int) -> Ints:
    """Each row's part. Where there are under `least` basins, the rows with the longest steps start their own."""
    size, (radii, levels) = len(density.radii), density
    followed = int(np.ceil(_FOLLOWED_SHARE * neighbors.rows.shape[1]))
    leaders, steps = np.empty(size, np.int64), np.empty(size)

    def follow(start: int, stop: int) -> None:
        rows, others = np.arange(start, stop)[:, None], neighbors.rows[start:stop, :followed]
        lengths, rises = neighbors.distances[start:stop, :followed] / radii[others], levels[rows] - levels[others]
        allowed = ((rises > 0) | ((rises == 0) & (others < rows))) & (lengths <= _LONGEST_STEP)
        nearest = np.arange(stop - start), allowed.argmax(axis=1)
        leaders[start:stop], steps[start:stop] = others[nearest], np.where(allowed[nearest], lengths[nearest], np.inf)

    in_parallel(follow, size, max(1, _BATCH_EDGES // followed))
    followers = np.flatnonzero(steps < np.inf)
    if size - len(followers) < least:
        followers = np.argsort(steps, kind="stable")[: size - least]
    links = coo_array((np.ones(len(followers)), (followers, leaders[followers])), shape=(size, size))
    return connected_components(links, directed=False)[1].astype(np.int64)


def find_seams(neighbors: Neighbors, density: Density, parts: Ints) -> tuple[Seams, Floats]:
    """The seams between the parts, and the weight of the edges inside each part."""
    (size, listed), count = neighbors.rows.shape, int(parts.max()) + 1
    log_radii, farthest = np.log(density.radii), neighbors.distances[:, -1].copy()
    batch = max(1, _BATCH_EDGES // listed)
    # With the rows of a part together, each batch already sums most of its edges.
    by_part, inside, found = np.argsort(parts, kind="stable"), np.empty(size), {}

    def weigh(start: int, stop: int) -> None:
        rows = by_part[start:stop]
        others, lengths = neighbors.rows[rows], neighbors.distances[rows]
        ours, theirs = log_radii[rows, None], log_radii[others]
        scales = np.exp(np.maximum(ours, theirs) - _DENSER_END * np.abs(ours - theirs))
        weights = _affinity(lengths / scales) * np.where(lengths <= farthest[others], 1.0, _ONE_WAY)
        their_parts = parts[others]
        crossing = their_parts != parts[rows, None]
        inside[rows] = np.where(crossing, 0.0, weights).sum(axis=1)
        sources, weights = np.repeat(rows, crossing.sum(axis=1)), weights[crossing]
        levels = (density.levels[sources] + density.levels[others[crossing]]) / 2
        found[start] = Seams(parts[sources], their_parts[crossing], weights, weights * levels).summed(count)

    with progress.part(0.0, 0.9):
        in_parallel(weigh, size, batch, report=True)
    columns = zip(*(found[start] for start in sorted(found)), strict=True)
    return Seams._make(map(np.concatenate, columns)).summed(count), np.bincount(parts, inside).astype(np.float64)


def _affinity(lengths: Floats) -> Floats:
    """Like a Gaussian near 0. The tail is heavy and ends level, so that a far stray does not outrank every cluster."""
    return np.square(np.square(1 / (1 + np.square(np.minimum(lengths, 20.0) / 2))))
