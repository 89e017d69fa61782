"""Partitioning, from the coordinates to the labels, with an objective that is no worse than the peer's"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import dendrum
from benchmarks import peers, tables
from benchmarks.harness import Case, OwnTime
from benchmarks.r import in_r
from dendrum.arrays import Floats

K = 20


def _ours(algorithm: dict[str, Any], objective: str) -> Callable[[Floats], OwnTime]:
    """The cluster phase of a job, which includes encoding the rows."""

    def run(points: Floats) -> OwnTime:
        result = dendrum.cluster(points, algorithm, k=K, scale="none", indices=[])
        return OwnTime(result.details[objective], result.timings["cluster"])

    return run


def _kmeans_by_scikit_learn(points: Floats) -> float:
    return peers.kmeans_by_scikit_learn(points, K)[1]


def _clara_by_r(points: Floats) -> OwnTime:
    return in_r("cluster", f"clara(x, {K}, samples = 50)$objective", points)


def _no_worse(ours: float, theirs: float, by: float = 1e-6) -> bool:
    return bool(np.all(ours <= theirs * (1 + by)))


def _cases(work: str, sizes: list[tuple[int, int]], *sides: Any, goal: float = 2) -> list[Case]:
    return [
        Case(f"{work}, k = {K}", f"{rows:,} x {columns}", partial(tables.blobs, rows, columns), *sides, goal=goal)
        for rows, columns in sizes
    ]


def cases() -> list[Case]:
    kmeans, bfr = _ours({"name": "kmeans", "restarts": 10}, "inertia"), _ours({"name": "bfr"}, "inertia")
    pam, clarans = _ours({"name": "pam"}, "objective"), _ours({"name": "clarans"}, "objective")
    clara = _ours({"name": "clara", "samples": 50}, "objective")
    for_means, for_pam = [(1_000_000, 16), (50_000, 384)], [(10_000, 8), (10_000, 16), (10_000, 384)]
    for_samples = [(100_000, 8), (100_000, 16), (20_000, 384)]
    nearly_as_good = partial(_no_worse, by=0.05)
    return [
        *_cases("k-means, 10 starts", for_means, kmeans, "scikit-learn", _kmeans_by_scikit_learn, _no_worse),
        *_cases("PAM", for_pam, pam, "kmedoids", partial(peers.pam_by_kmedoids, k=K), _no_worse),
        *_cases("CLARA, 50 samples", for_samples, clara, "R cluster", _clara_by_r, _no_worse),
        # These two have no fast public peer. They may take three times as long as a baseline, and come within 5% of it.
        *_cases("CLARANS", for_samples, clarans, "our CLARA", clara, nearly_as_good, goal=0.33),
        *_cases("BFR", for_means, bfr, "our k-means", kmeans, nearly_as_good, goal=0.33),
    ]
