"""The search for the k means of least inertia: several starts, relocation of centres, and a last iteration on all rows.

Relocation follows Fritzke, Breathing k-means (2020). On a large table the search runs on a coreset, drawn as in
Bachem, Lucic and Krause, Practical coreset constructions for machine learning (2017).
"""

import numpy as np
from scipy.sparse import csr_array

from dendrum.algorithms.partitioning.lloyd import Means, lloyd
from dendrum.algorithms.partitioning.nearest import ROUNDING, Points, costs_at, labels_of, nearest_centres
from dendrum.algorithms.partitioning.sample_sizes import coreset_rows, seeding_rows
from dendrum.algorithms.partitioning.seeding import drawn, more_seeds, seeds
from dendrum.algorithms.partitioning.transfers import with_transfers
from dendrum.arrays import Floats, Ints, Labels
from dendrum.geometry.distinct import distinct_rows
from dendrum.runtime import progress

#: The shares of the inertia under which a gain ends a trial, a trial on a small table, and the last iteration.
_TRIAL_TOLERANCE, _SMALL_TRIAL_TOLERANCE, _LAST_TOLERANCE = 3e-5, 1e-6, 1e-7
#: When so many starts end at the best centres, no relocation is tried.
_STARTS_THAT_SETTLE_IT = 7
_MOST_RELOCATED = 5
#: A relocation that gains a smaller share of the inertia counts as a failure.
_WORTH_RELOCATING = 1e-4
#: On a small table local optima differ more and a single row counts, so it gets more relocations, and transfers.
#: At 10,000 rows, those took three times as long for about 0.1% of the inertia.
_SMALL_ROWS = 2000
#: Transfers are tried on centres whose inertia is within this share of the best.
_GAIN_OF_TRANSFERS = 0.02
_MOST_TRANSFER_ROUNDS = 10
#: More cells do not stay in the processor's cache, and each of a seeding's k sweeps waits for memory.
_CACHED_CELLS = 2**21


def seeded(points: Points, k: int, rng: np.random.Generator) -> Floats:
    return points.values[seeds(points, k, rng)]


def group_means(values: Floats, groups: Labels | Ints, weights: Floats) -> Floats:
    """The weighted mean of each group. The groups are numbered from 0, and none is empty."""
    shares = csr_array((weights / np.bincount(groups, weights)[groups], (groups, np.arange(len(groups)))))
    return shares @ values


def best_means(
    points: Points, k: int, restarts: int, most_iterations: int, seed: int, first_start: Floats | None = None
) -> Means:
    """`first_start` has up to k centres. The other starts are by k-means++."""
    rng = np.random.default_rng(seed)
    is_large = points.size > 2 * coreset_rows(k)
    search = _Search(_coreset(points, k, coreset_rows(k), rng) if is_large else points, k, most_iterations, rng)
    with progress.part(0.2 * is_large, 0.7 if is_large else 0.95):
        inertias, pool = [], search.points
        if restarts > 2 and pool.values.size > _CACHED_CELLS and pool.size > 2 * seeding_rows(k):
            pool = _coreset(pool, k, seeding_rows(k), rng)
        for restart in range(restarts):
            progress.report(0.5 * restart / restarts)
            start = seeded(pool, k, rng) if restart or first_start is None else first_start
            # Repeating centres that are too few gives empty clusters, which Lloyd's iteration fills or refuses.
            inertias.append(search.try_from(np.resize(start, (k, start.shape[1]))))
        if np.count_nonzero(np.array(inertias) <= search.inertia * (1 + ROUNDING)) < _STARTS_THAT_SETTLE_IT:
            with progress.part(0.5, 1.0):
                search.relocate()
    with progress.part(0.7, 1.0):
        return lloyd(points, search.centres, rng, most_iterations, _LAST_TOLERANCE, report=True)


class _Search:
    """Keeps the best centres that were tried."""

    def __init__(self, points: Points, k: int, most_iterations: int, rng: np.random.Generator) -> None:
        self.points, self._k, self._most_iterations, self._rng = points, k, most_iterations, rng
        self.centres, self.inertia, self._costs = np.empty(0), np.inf, np.empty(0)
        self._is_small = points.size <= _SMALL_ROWS

    def try_from(self, start: Floats) -> float:
        """Returns the inertia that the start leads to."""
        centres, converged, costs = self._settled(start)
        for _ in range(_MOST_TRANSFER_ROUNDS if self._is_small and self._k > 1 else 0):
            is_promising = converged and self.points.total(costs) < self.inertia * (1 + _GAIN_OF_TRANSFERS)
            if not is_promising or (moved := with_transfers(self.points, centres)) is None:
                break
            centres, converged, costs = self._settled(moved)
        inertia = self.points.total(costs)
        if inertia < self.inertia * (1 - ROUNDING):
            self.centres, self.inertia, self._costs = centres, inertia, costs
        return inertia

    def relocate(self) -> None:
        """Add centres where the cost is high, and drop as many where they are least missed, while that helps.

        Lloyd's iteration cannot carry a centre to another group, and with many groups no start is right in all.
        """
        most = min(_MOST_RELOCATED, self._k - 1, len(distinct_rows(self.points.values).counts) - self._k)
        tries, failures = _MOST_RELOCATED * (4 if self._is_small else 1) * (most > 0), 0
        while failures < tries:
            progress.report(failures / tries)
            added = more_seeds(self.points, self._costs, most - failures % most, self._rng)
            if not len(added):
                return
            centres = self._iterated(np.concatenate([self.centres, self.points.values[added]])).centres
            worthwhile = self.inertia * (1 - _WORTH_RELOCATING)
            failures += self.try_from(self._without_least_missed(centres)) >= worthwhile

    def _iterated(self, start: Floats) -> Means:
        tolerance = _SMALL_TRIAL_TOLERANCE if self._is_small else _TRIAL_TOLERANCE
        return lloyd(self.points, start, self._rng, self._most_iterations, tolerance)

    def _settled(self, start: Floats) -> tuple[Floats, bool, Floats]:
        means = self._iterated(start)
        return means.centres, means.converged, costs_at(self.points, means.centres, means.labels)

    def _without_least_missed(self, centres: Floats) -> Floats:
        """Drop one centre after another, down to k."""
        points, size = self.points, self.points.size
        labels, first, second = nearest = np.array(nearest_centres(points, centres))[:, :size]
        while True:
            losses = np.bincount(labels.astype(np.int64), (second - first) * points.weights, len(centres))
            gone = int((losses <= losses.min() * (1 + ROUNDING)).argmax())
            dropped, centres = centres[[gone]], np.delete(centres, gone, axis=0)
            if len(centres) == self._k:
                return centres
            # Only the rows that had it among their nearest two are measured again.
            touched = np.flatnonzero(nearest_centres(points, dropped).first[:size] <= second)
            labels -= labels > gone
            nearest[:, touched] = np.array(nearest_centres(points.take(touched, 1.0), centres))[:, : len(touched)]


def _coreset(points: Points, k: int, draws: int, rng: np.random.Generator) -> Points:
    """A weighted sample on which any centres cost about what they cost on all rows.

    Far rows and those of small groups are drawn more often and weigh less, so that none is missed.
    """
    rough = seeds(points, k, rng)
    nearest = nearest_centres(points, points.values[rough])
    labels, weights = labels_of(points, nearest), points.weights
    chances = weights * (1 / (len(rough) * np.bincount(labels, weights)) + 1 / weights.sum())[labels]
    if (inertia := points.total(nearest.first)) > 0:
        chances += weights * nearest.first[: points.size] / inertia
    # With the rough centres in it, the sample has k distinct rows if the table has.
    rows, times = np.unique(np.append(drawn(chances.cumsum(), draws, rng), rough), return_counts=True)
    return points.take(rows, times * weights[rows] * (chances.sum() / draws) / chances[rows])
