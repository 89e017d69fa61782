"""How other libraries are called, each from the coordinates. One that is not installed raises ImportError."""

import time
from functools import partial

import numpy as np

from benchmarks.harness import OwnTime
from dendrum.arrays import Floats, Ints


def birch_by_betula(points: Floats, k: int) -> Ints:
    from betula_cluster import fit_predict

    return fit_predict(points, k, feature="spherical", method="ward")


def cure_by_pyclustering(points: Floats, k: int, **parameters: float) -> Ints:
    from pyclustering.cluster.cure import cure

    labels = np.empty(len(points), np.int64)
    for cluster, rows in enumerate(cure(points.tolist(), k, **parameters).process().get_clusters()):
        labels[rows] = cluster
    return labels


def chameleon_cluster(points: Floats, k: int) -> Ints:
    from pychameleon import Chameleon

    return Chameleon(n_clusters=k).fit_predict(points)


def dbscan_in_cpp(points: Floats, eps: float, min_points: int) -> Ints:
    from dbscan import DBSCAN

    return DBSCAN(points, eps=eps, min_samples=min_points)[0]


def dbscan_by_scikit_learn(points: Floats, eps: float, min_points: int) -> Ints:
    from sklearn.cluster import DBSCAN

    return DBSCAN(eps, min_samples=min_points, n_jobs=-1).fit_predict(points)


def hdbscan_by_scikit_learn(points: Floats, min_cluster_size: int, **parameters: object) -> Ints:
    from sklearn.cluster import HDBSCAN

    return HDBSCAN(min_cluster_size=min_cluster_size, copy=True, **parameters).fit_predict(points)


def fast_hdbscan(points: Floats, min_cluster_size: int, min_points: int) -> OwnTime:
    from fast_hdbscan import fast_hdbscan

    # Its count of points leaves out the row itself. Its first call compiles it, and is not timed.
    cluster = partial(fast_hdbscan, min_samples=min_points - 1, min_cluster_size=min_cluster_size)
    cluster(points[:2000])
    start = time.perf_counter()
    return OwnTime(cluster(points)[0], time.perf_counter() - start)


def kmeans_by_scikit_learn(points: Floats, k: int, restarts: int = 10) -> tuple[Ints, float]:
    """The labels and the inertia."""
    from sklearn.cluster import KMeans

    model = KMeans(k, n_init=restarts, random_state=0).fit(points)
    return model.labels_, float(model.inertia_)


def pam_by_kmedoids(points: Floats, k: int) -> float:
    """The mean distance to a medoid."""
    import kmedoids
    from sklearn.metrics import euclidean_distances

    return float(kmedoids.fasterpam(euclidean_distances(points), k, random_state=0).loss) / len(points)
