"""Each work beside another library's, on the same encoded rows and with the parameters that our job settled on.

Only the step that both take is timed: an index, a projection, an export, or an algorithm's phase `cluster`, which for
us also encodes the rows.
"""

import io
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

import dendrum
from benchmarks import peers
from benchmarks.harness import measure_once
from benchmarks.linkage_cases import SPANNING_TREE, faster_function, heights_by_peer
from benchmarks.r import in_r
from benchmarks.wide.interfaces import clustered, exported_rows, through_library
from benchmarks.wide.works import Work, source_of
from dendrum.arrays import Floats
from dendrum.evaluation.indices import external_indices, internal_indices
from dendrum.evaluation.names import INTERNAL
from dendrum.geometry.space import Space
from dendrum.pipeline import Clustering, plan
from dendrum.tables.features import prepare

_USUAL_K = 20
_MOST_COLUMNS_FOR_TREES = 64


class Given(NamedTuple):
    """What a peer starts from."""

    points: Floats
    k: int
    #: Of our algorithm.
    parameters: dict[str, Any]
    labels: np.ndarray
    truth: np.ndarray
    exported: pl.DataFrame | None


class Peer(NamedTuple):
    name: str
    #: At which it takes under a second. A table of 384 columns gets a fifth as many.
    rows: int
    call: Callable[[Given], Any]
    #: If it cannot finish with more clusters.
    most_k: int | None = None


def _linkage(linkage: str, rows: int) -> Peer:
    def call(given: Given) -> Floats:
        function = SPANNING_TREE if linkage == "single" else faster_function(linkage, given.points.shape[1])
        return heights_by_peer(function, linkage, given.points)

    return Peer(SPANNING_TREE if linkage == "single" else "fastcluster", rows, call)


def _in_r(package: str, rows: int, call: str) -> Peer:
    return Peer(f"R {package}", rows, lambda g: in_r(package, call.format(k=g.k, **g.parameters), g.points))


def _index_in_r(call: str) -> Peer:
    setup = "y <- x[, ncol(x)] + 1; x <- x[, -ncol(x)]"
    return Peer("R clValid", 2000, lambda g: in_r("clValid", call, np.column_stack([g.points, g.labels]), setup))


def _index_by_scikit_learn(name: str, rows: int, first: str = "points") -> Peer:
    def call(given: Given) -> float:
        from sklearn import metrics

        return getattr(metrics, f"{name}_score")(getattr(given, first), given.labels)

    return Peer("scikit-learn", rows, call)


def _hdbscan_under(metric: str) -> Peer:
    def call(given: Given) -> Any:
        points = {"haversine": np.radians, "jaccard": np.bool_}.get(metric, np.asarray)(given.points)
        size, points_needed = given.parameters["min_cluster_size"], given.parameters["min_points"]
        search = "brute" if points.shape[1] > _MOST_COLUMNS_FOR_TREES else "auto"
        return peers.hdbscan_by_scikit_learn(points, size, min_samples=points_needed, metric=metric, algorithm=search)

    return Peer("scikit-learn", 3000, call)


def _hdbscan(given: Given) -> Any:
    if given.points.shape[1] > _MOST_COLUMNS_FOR_TREES:
        return _hdbscan_under("euclidean").call(given)
    return peers.fast_hdbscan(given.points, given.parameters["min_cluster_size"], given.parameters["min_points"])


def _dbscan(given: Given) -> Any:
    function = peers.dbscan_in_cpp if given.points.shape[1] <= 8 else peers.dbscan_by_scikit_learn
    return function(given.points, given.parameters["eps"], given.parameters["min_points"])


def _tsne(given: Given) -> Any:
    from openTSNE import TSNE

    return TSNE(n_jobs=-1).fit(given.points)


def _writer(method: str, rows: int) -> Peer:
    return Peer(f"polars {method}", rows, lambda given: getattr(given.exported, method)(io.BytesIO()))


PEERS = {
    "algorithm agnes": _linkage("ward", 10_000),
    "linkage single": _linkage("single", 30_000),
    **{f"linkage {name}": _linkage(name, 5000) for name in ("complete", "average", "weighted")},
    **{f"linkage {name}": _linkage(name, 10_000) for name in ("centroid", "median")},
    "algorithm diana": _in_r("cluster", 600, "diana(x)$height"),
    "algorithm birch": Peer("betula-cluster", 100_000, lambda g: peers.birch_by_betula(g.points, g.k)),
    "algorithm cure": Peer("pyclustering", 1500, lambda g: peers.cure_by_pyclustering(g.points, g.k)),
    "algorithm chameleon": Peer("chameleon-cluster", 1500, lambda g: peers.chameleon_cluster(g.points, g.k)),
    "algorithm rock": _in_r("cba", 1000, "capture.output(y <- rockCluster(x == 1, {k}, theta = {theta})); y$cl"),
    "algorithm jarvis_patrick": _in_r("dbscan", 3000, "jpclust(x, {neighbors}, {min_shared})$cluster"),
    "algorithm snn": _in_r("dbscan", 3000, "sNNclust(x, {neighbors}, {min_shared}, {min_points})$cluster"),
    "algorithm dbscan": Peer("dbscan (C++), or scikit-learn past 8 columns", 10_000, _dbscan),
    "algorithm optics": _in_r("dbscan", 3000, "optics(x, minPts = {min_points})$coredist"),
    "algorithm hdbscan": Peer("fast_hdbscan, or scikit-learn past 64 columns", 10_000, _hdbscan),
    "algorithm kmeans": Peer("scikit-learn", 10_000, lambda g: peers.kmeans_by_scikit_learn(g.points, g.k), 100),
    "algorithm pam": Peer("kmedoids", 4000, lambda g: peers.pam_by_kmedoids(g.points, g.k)),
    "algorithm clara": _in_r(
        "cluster", 10_000, "clara(x, {k}, samples = {samples}, sampsize = {sample_size})$objective"
    )._replace(most_k=100),
    **{
        f"metric {metric}": _hdbscan_under(metric)
        for metric in ("manhattan", "chebyshev", "cosine", "correlation", "haversine", "hamming", "jaccard")
    },
    "index silhouette": _index_by_scikit_learn("silhouette", 10_000),
    "index dunn": _index_in_r("dunn(dist(x), y)"),
    "index connectivity": _index_in_r("connectivity(dist(x), y)"),
    **{f"index {name}": _index_by_scikit_learn(name, 100_000) for name in ("calinski_harabasz", "davies_bouldin")},
    **{f"index {name}": _index_by_scikit_learn(name, 100_000, "truth") for name in ("rand", "adjusted_rand")},
    "index adjusted_mutual_information": _index_by_scikit_learn("adjusted_mutual_info", 100_000, "truth"),
    "plot tsne": Peer("openTSNE", 1000, _tsne),
    **{f"export {format}": _writer(f"write_{format}", 100_000) for format in ("csv", "json", "parquet")},
    "export xlsx": _writer("write_excel", 10_000),
}


@lru_cache(1)
def _settled(table: str, rows: int, work: Work) -> Clustering:
    if work.fetch:
        return clustered(table, rows, work)
    # No peer chooses k, or takes mixed columns as they are.
    spec = {"metric": "jaccard" if work.name == "algorithm rock" else "euclidean", "indices": []}
    spec |= work.spec_for(table, rows)
    if work.takes_k and not work.name.startswith("index"):
        spec["k"] = min(spec.get("k", _USUAL_K), PEERS[work.name].most_k or rows)
    return dendrum.cluster(source_of(table, rows), **spec)


@lru_cache(1)
def _given(table: str, rows: int, work: Work) -> Given:
    result = _settled(table, rows, work)
    prepared = prepare(result.source, plan(result.source.summary, result.spec).problem.features)
    return Given(
        prepared.values_at(np.arange(len(prepared.rows))),
        result.k,
        result.spec["algorithm"],
        result.labels[prepared.rows],
        result.source.load(["label"])["label"].to_numpy()[prepared.rows].astype(np.int32),
        pl.concat(exported_rows(result)) if work.name.startswith("export") else None,
    )


def _index(name: str, given: Given) -> Any:
    if name in INTERNAL:
        return internal_indices(Space.coordinates(given.points), given.labels, [name])
    return external_indices(given.truth, given.labels, [name])


def our_seconds(table: str, rows: int, work: Work) -> float:
    result, (kind, _, name) = _settled(table, rows, work), work.name.partition(" ")
    if kind == "plot":
        result.project(name, sample_size=100)
        return measure_once(result.project, name).seconds
    if kind == "export":
        return min(through_library(table, rows, work).seconds for _ in range(2))
    if kind == "index":
        return measure_once(partial(_index, name), _given(table, rows, work)).seconds
    # The first run also chose the parameters.
    return dendrum.cluster(result.source, **result.spec).timings["cluster"]


def peer_seconds(table: str, rows: int, work: Work) -> float:
    return measure_once(PEERS[work.name].call, _given(table, rows, work)).seconds


@cache
def warm(work: Work) -> None:
    """Let both sides import and compile. R starts afresh each time, and its start is not timed."""
    table = work.tables[-1]
    _settled(table, 200, work)
    if not PEERS[work.name].name.startswith("R "):
        peer_seconds(table, 200, work)
