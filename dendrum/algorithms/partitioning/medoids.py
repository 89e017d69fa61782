"""What PAM, CLARA and CLARANS share: they differ only in how they search for the k medoids.

A medoid is a row that stands for its cluster. The objective is the mean distance from the rows to their medoids.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from dendrum.algorithms.algorithm import Outcome, Task
from dendrum.algorithms.partitioning import cost, sample_sizes, swaps
from dendrum.algorithms.partitioning.choice_of_k import partitioned
from dendrum.algorithms.partitioning.nearest import Points, labels_of, nearest_centres
from dendrum.algorithms.partitioning.seeding import drawn
from dendrum.algorithms.partitioning.swaps import Medoids
from dendrum.arrays import Ints
from dendrum.geometry.group_distances import MEAN, Groups, all_group_distances
from dendrum.geometry.metric import STORED, make_metric
from dendrum.runtime import progress
from dendrum.trees.partition import check_k

#: Finds k medoids among distinct, weighted points.
Search: TypeAlias = Callable[[Points, int, np.random.Generator], Ints]

_STARTING_SAMPLES = 10


def around_medoids(task: Task, search: Search) -> Outcome:
    space, distinct = task.space, task.space.distinct
    points = Points.of(space.formula, space.values.take(distinct.first_rows, axis=0), distinct.counts)

    def fit(k: int) -> Outcome:
        check_k(k, points.size)
        medoids = np.sort(search(points, k, np.random.default_rng(task.seed)))
        nearest = nearest_centres(points, points.values[medoids])
        labels = labels_of(points, nearest).astype(np.int32)
        # Two medoids can be at distance 0 without being equal rows.
        labels[medoids] = np.arange(k)
        total = points.total(nearest.first) * space.unit
        table_rows = task.prepared.rows[distinct.first_rows[medoids]].tolist()
        return Outcome(
            labels=labels[distinct.of_row],
            details={"objective": total / len(space), "total_distance": total},
            cluster_details={cluster: {"medoid": row} for cluster, row in enumerate(table_rows)},
        )

    return partitioned(space, task.k, task.seed, fit, "medoid")


def pam(points: Points, k: int, rng: np.random.Generator, restarts: int, table_rows: int) -> Ints:
    points = _looked_up(points, k, table_rows)
    builds = cost.builds(points.size, points.values.shape[1], k)
    with progress.part(0.0, 0.5 if builds else 1.0):
        best, is_proven = _best_descent(points, k, rng, restarts, seek_proof=builds)
    if builds and not is_proven:
        with progress.part(0.5, 1.0):
            best = swaps.priced(points, swaps.build_and_swap(points, k)).or_better(best)
    return best.rows


def clara(points: Points, k: int, rng: np.random.Generator, samples: int, sample_size: int) -> Ints:
    sample_sizes.check_sample_size(sample_size, k)
    if sample_size >= points.size:
        return _best_descent(_looked_up(points, k, sample_size), k, rng, samples, seek_proof=True)[0].rows
    best = swaps.priced(points, swaps.seeded(points, k, rng))
    running_weights = points.weights.cumsum()
    for number in range(samples):
        rows, times = np.unique(np.append(drawn(running_weights, sample_size - k, rng), best.rows), return_counts=True)
        with progress.part(number / samples, (number + 1) / samples):
            found = swaps.eager_swaps(
                _looked_up(points.take(rows, times), k, sample_size), rows.searchsorted(best.rows), rng
            )
        best = best.or_better(swaps.priced(points, rows[found]))
    return best.rows


def clarans(points: Points, k: int, rng: np.random.Generator, restarts: int, max_neighbors: int) -> Ints:
    return _best_descent(points, k, rng, restarts, max_neighbors)[0].rows


def _best_descent(
    points: Points,
    k: int,
    rng: np.random.Generator,
    restarts: int,
    patience: int | None = None,
    *,
    seek_proof: bool = False,
) -> tuple[Medoids, bool]:
    """With `seek_proof`, no start follows medoids that are proven to be the best. Says whether these are."""
    best = Medoids(np.arange(k), np.inf)
    for restart in range(restarts):
        with progress.part(restart / restarts, (restart + 1) / restarts):
            with progress.part(0.0, 0.05):
                start = _start(points, k, rng)
            with progress.part(0.05, 1.0):
                found = swaps.priced(points, swaps.eager_swaps(points, start, rng, patience))
                best = best.or_better(found)
                if seek_proof and best is found and swaps.are_optimal(points, best.rows):
                    return best, True
    return best, False


def _start(points: Points, k: int, rng: np.random.Generator) -> Ints:
    """On a large table, the first swaps are made far more cheaply in a sample."""
    size = sample_sizes.clara_rows(k)
    return clara(points, k, rng, _STARTING_SAMPLES, size) if points.size > 8 * size else swaps.seeded(points, k, rng)


def _screening_will_pay(points: Points, k: int) -> bool:
    """Then most of a matrix would never be read. A small one costs too little to ask."""
    return points.size > 3000 and swaps.screening_pays(points, swaps.seeded(points, k, np.random.default_rng(0)))


def _looked_up(points: Points, k: int, most_rows: int) -> Points:
    """With a matrix of their distances, where that is faster and the forecast for `most_rows` has room for it."""
    if points.size > cost.matrix_rows(most_rows, points.values.shape[1]) or _screening_will_pay(points, k):
        return points
    rows = np.arange(points.size)
    with progress.part(0.0, 0.0):
        matrix = all_group_distances(
            Groups(points.metric, points.values, np.ones(points.size), rows, MEAN), points.size
        )
    return Points.of(make_metric(STORED, matrix=matrix), rows.astype(np.float64).reshape(-1, 1), points.weights)
