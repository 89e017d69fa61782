"""The clusters' means, and the spread of their rows around them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from dendrum.arrays import Flags, Floats, Labels
from dendrum.runtime.kernels import kernel


class Scatter(NamedTuple):
    #: One of the rows. The means are measured from it, so that no offset of the data costs them digits.
    origin: Floats
    means: Floats
    #: Each row's distance to its cluster's mean, and each cluster's mean of those.
    lengths: Floats
    radii: Floats
    #: The sums of squares between the means, and within the clusters.
    between: float
    within: float

    def rivals(self, points: Floats, labels: Labels) -> Flags:
        """[cluster, point]: its own cluster, and those to whose rows its mean distance may be the least.

        That is at least its distance to the cluster's mean, and at most that plus the radius.
        """
        from scipy.spatial.distance import cdist

        gaps, own = cdist(self.means, points - self.origin), (labels, np.arange(len(points)))
        gaps[own] = np.inf
        rivals = gaps <= (gaps + self.radii[:, None]).min(axis=0) * (1 + 1e-9)
        rivals[own] = True
        return np.asarray(rivals)

    def clearances(self, labels: Labels) -> Floats:
        """Squared. Two rows of different clusters are no nearer than the clearance of the longer one.

        They are at least as far apart as their means, less both their lengths.
        """
        from scipy.spatial.distance import cdist

        gaps = cdist(self.means, self.means)
        np.fill_diagonal(gaps, np.inf)
        # The means lose digits where they lie far from the origin.
        nearest = gaps.min(axis=1) - 1e-9 * np.linalg.norm(self.means, axis=1)
        return np.asarray(np.maximum(nearest[labels] * (1 - 1e-9) - 2 * self.lengths, 0.0) ** 2)

    def outer_rows(self, points: Floats, labels: Labels) -> Flags:
        """Those that may be an end of the greatest distance within a cluster.

        No two rows are further apart than their lengths together, and the longest row gives a distance to beat.
        """
        from scipy.spatial.distance import cdist

        longest = self.lengths.argmax()
        to_beat = cdist(points[[longest]], points[labels == labels[longest]]).max()
        reaches = np.zeros(len(self.means))
        np.maximum.at(reaches, labels, self.lengths)
        return np.asarray(self.lengths + reaches[labels] >= to_beat * (1 - 1e-9))


def scatter_of(batches: Callable[[], Iterable[tuple[slice, Floats]]], labels: Labels, columns: int) -> Scatter:
    """For clusters 0 to k - 1, from two passes over the `batches`: some rows, and their points."""
    sizes = np.bincount(labels)
    # Deviations are taken from a cluster's first row, so equal rows have a spread of exactly 0.
    firsts = np.empty(len(sizes), dtype=np.int64)
    firsts[labels[::-1]] = np.arange(len(labels))[::-1]
    anchors, shifts = np.zeros((2, len(sizes), columns))
    lengths, squares = np.empty(len(labels)), np.zeros(len(sizes))
    for rows, points in batches():
        starting = (rows.start <= firsts) & (firsts < rows.stop)
        anchors[starting] = points[firsts[starting] - rows.start]
        _add_deviations(points, labels[rows], anchors, shifts)
    shifts /= sizes[:, None]
    for rows, points in batches():
        _add_lengths(points, labels[rows], anchors, shifts, lengths[rows], squares)
    means = anchors - anchors[0] + shifts
    centre = np.average(means, axis=0, weights=sizes)
    between = (sizes[:, None] * (means - centre) ** 2).sum()
    return Scatter(
        anchors[0], means, lengths, np.bincount(labels, lengths) / sizes, float(between), float(squares.sum())
    )


@kernel
def _add_deviations(points: Floats, labels: Labels, anchors: Floats, sums: Floats) -> None:
    for row in range(len(points)):
        cluster = labels[row]
        for column in range(points.shape[1]):
            sums[cluster, column] += points[row, column] - anchors[cluster, column]


@kernel
def _add_lengths(
    points: Floats, labels: Labels, anchors: Floats, shifts: Floats, lengths: Floats, squares: Floats
) -> None:
    for row in range(len(points)):
        cluster, square = labels[row], 0.0
        for column in range(points.shape[1]):
            square += (points[row, column] - anchors[cluster, column] - shifts[cluster, column]) ** 2
        lengths[row] = np.sqrt(square)
        squares[cluster] += square
