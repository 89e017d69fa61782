"""The methods whose clusters are compared: ours through `dendrum.cluster`, and the peers that are installed."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, TypeAlias

import polars as pl

import dendrum
from benchmarks import peers
from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.arrays import Floats, Labels

#: Given the points and the true k. A method that finds its own k ignores it.
Method: TypeAlias = Callable[[Floats, int], Labels]


def our_labels(table: Any, name: str, k: int | str = "auto", **parameters: Any) -> Labels:
    count = {} if ALGORITHMS[name].clusters_by == "own" else {"k": k}
    return dendrum.cluster(table, {"name": name, **parameters}, indices=[], **count).labels


def ours(name: str, *, knows_k: bool = True, **parameters: Any) -> Method:
    def method(points: Floats, k: int) -> Labels:
        # Under these names, columns are coordinates and stay unscaled.
        names = list("xyz")[: points.shape[1]] if points.shape[1] <= 3 else None
        return our_labels(pl.DataFrame(points, names, orient="row"), name, k if knows_k else "auto", **parameters)

    return method


def our_methods() -> dict[str, Method]:
    """Every algorithm of the catalogue that takes coordinates, with its defaults, and a few variants."""
    methods = {
        name + (" (own k)" if algorithm.clusters_by == "own" else ""): ours(name)
        for name, algorithm in ALGORITHMS.items()
        if "euclidean" in algorithm.metrics and name != "given"
    }
    return methods | {
        "chameleon (own k)": ours("chameleon", knows_k=False),
        "chameleon, classic": ours("chameleon", variant="classic"),
        "agnes, single": ours("agnes", linkage="single"),
        "agnes, average": ours("agnes", linkage="average"),
    }


def _genie(points: Floats, k: int) -> Labels:
    from genieclust import Genie

    return Genie(n_clusters=k).fit_predict(points)


def installed_peers() -> dict[str, Method]:
    known: list[tuple[str, str, Method]] = [
        ("pychameleon", "chameleon-cluster", peers.chameleon_cluster),
        ("pyclustering", "pyclustering's CURE", peers.cure_by_pyclustering),
        (
            "sklearn",
            "scikit-learn's HDBSCAN, size 15 (own k)",
            lambda points, _: peers.hdbscan_by_scikit_learn(points, 15),
        ),
        ("sklearn", "scikit-learn's k-means", lambda points, k: peers.kmeans_by_scikit_learn(points, k)[0]),
        ("genieclust", "genieclust", _genie),
    ]
    for package, name, _ in known:
        if not find_spec(package):
            print(f"{name} is not installed.")
    return {name: method for package, name, method in known if find_spec(package)}
