"""Jarvis-Patrick, SNN, DBSCAN, OPTICS, HDBSCAN and DENCLUE"""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from benchmarks import peers, tables
from benchmarks.harness import Case
from benchmarks.r import in_r
from dendrum.algorithms.algorithm import Outcome, Task
from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.arrays import Floats, Ints
from dendrum.geometry.space import Space


def _ours(name: str, **parameters: float) -> Callable[[Floats], Outcome]:
    # These methods read nothing of a task but its space and its seed.
    return lambda points: ALGORITHMS[name].run(
        cast(Task, SimpleNamespace(space=Space.coordinates(points), seed=0)), parameters
    )


def _same_clusters(found: Outcome, labels: Any) -> bool:
    """The same noise and the same clusters of core rows. Each side has its own rule for a border row between two."""
    assert found.labels is not None
    core = found.row_values["role"] == "core" if "role" in found.row_values else slice(None)
    ours, theirs = found.labels[core].astype(np.int64), labels[core].astype(np.int64)
    pairs = len(np.unique(ours * len(labels) + theirs))
    return np.array_equal(found.labels < 0, labels < 0) and pairs == len(np.unique(ours)) == len(np.unique(theirs))


def _nearly_the_same(found: Outcome, labels: Ints) -> bool:
    """Edges tie under mutual reachability, and the peer works in single precision."""
    from sklearn.metrics import adjusted_rand_score

    return bool(adjusted_rand_score(found.labels, labels) > 0.98)


def _same_cores(found: Outcome, core_distances: Floats) -> bool:
    """R's default radius is the greatest core distance, so its order breaks off where ours goes on."""
    return np.allclose(found.row_values["core_distance"], core_distances)


def _equals_scikit_learn(rows: int, columns: int, eps: float, found: Outcome, _: Ints) -> bool:
    """In 8 columns the C++ peer disagrees with scikit-learn on 1,364 core rows, so it cannot judge."""
    return _same_clusters(found, peers.dbscan_by_scikit_learn(tables.blobs(rows, columns), eps, 10))


def _case(work: str, rows: int, columns: int, *sides: Any, goal: float) -> Case:
    return Case(work, f"{rows:,} x {columns}", partial(tables.blobs, rows, columns), *sides, goal=goal)


def _beside_r(work: str, ours: Any, call: str, agree: Any, *sizes: tuple[int, int, float]) -> list[Case]:
    peer = "R dbscan", partial(in_r, "dbscan", call)
    return [_case(work, rows, columns, ours, *peer, agree, goal=goal) for rows, columns, goal in sizes]


def _dbscan_and_denclue(rows: int, columns: int, eps: float) -> list[Case]:
    dbscan = _ours("dbscan", eps=eps, min_points=10)
    name, call = (
        ("scikit-learn", peers.dbscan_by_scikit_learn) if columns > 8 else ("dbscan (C++)", peers.dbscan_in_cpp)
    )
    peer = name, partial(call, eps=eps, min_points=10)
    agree = partial(_equals_scikit_learn, rows, columns, eps) if columns == 8 else _same_clusters
    return [
        _case("DBSCAN", rows, columns, dbscan, *peer, agree, goal=2),
        _case("DENCLUE", rows, columns, _ours("denclue"), "our DBSCAN", dbscan, goal=0.33),
    ]


def cases() -> list[Case]:
    """The peer of each row is the fastest that is installed, for that many columns."""
    jarvis_patrick = _ours("jarvis_patrick", neighbors=20, min_shared=7)
    snn = _ours("snn", neighbors=20, min_shared=7, min_points=8)
    optics, hdbscan = _ours("optics", min_points=10, xi=0.05), _ours("hdbscan", min_cluster_size=15)
    sizes = (100_000, 8, 10), (30_000, 16, 2), (5_000, 384, 2)
    optics_sizes = (20_000, 2, 5), (20_000, 16, 2), (5_000, 384, 2)
    fast_hdbscan = "fast_hdbscan", partial(peers.fast_hdbscan, min_cluster_size=15, min_points=15)
    by_scikit_learn = "scikit-learn", partial(peers.hdbscan_by_scikit_learn, min_cluster_size=15, algorithm="brute")
    return [
        *_beside_r("Jarvis-Patrick", jarvis_patrick, "jpclust(x, 20, 7)$cluster", _same_clusters, *sizes),
        *_beside_r("SNN", snn, "sNNclust(x, 20, 7, 8)$cluster - 1", _same_clusters, *sizes),
        *_beside_r("OPTICS", optics, "optics(x, minPts = 10)$coredist", _same_cores, *optics_sizes),
        _case("HDBSCAN", 1_000_000, 2, hdbscan, *fast_hdbscan, _nearly_the_same, goal=3),
        _case("HDBSCAN", 100_000, 8, hdbscan, *fast_hdbscan, _nearly_the_same, goal=3),
        _case("HDBSCAN", 30_000, 16, hdbscan, *fast_hdbscan, _nearly_the_same, goal=2),
        _case("HDBSCAN", 10_000, 384, hdbscan, *by_scikit_learn, _nearly_the_same, goal=2),
        *_dbscan_and_denclue(1_000_000, 2, 0.03),
        *_dbscan_and_denclue(100_000, 8, 1.8),
        *_dbscan_and_denclue(50_000, 16, 3.6),
        *_dbscan_and_denclue(20_000, 384, 26.0),
    ]
