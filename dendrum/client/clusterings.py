"""Results on the server: clusterings, the trees that they are cuts of, and sweeps of them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import IO, Any, Literal

import numpy as np

from dendrum.arrays import SKIPPED, Floats, Labels
from dendrum.client.connection import route
from dendrum.client.datasets import Dataset
from dendrum.client.frames import Frame, Series
from dendrum.client.jobs import Job, Progress
from dendrum.client.resource import Resource


class Clustering(Resource):
    _collection = "clusterings"
    _shown = ("k", "sizes")

    name: str | None
    tags: list[str]
    dataset_id: str
    job_id: str
    tree_id: str | None
    created_at: str
    #: With the values that were used.
    spec: dict[str, Any]
    k: int
    sizes: list[int]
    noise_rows: int
    skipped_rows: int
    indices: dict[str, dict[str, Any]]
    details: dict[str, Any]
    warnings: list[str]

    @cached_property
    def tree(self) -> "Tree | None":
        return Tree.load(self._connection, self._frames, self.tree_id) if self.tree_id else None

    def labels(self) -> Series:
        """Each row's cluster. Noise is -1, and a row that was skipped is null."""
        return self._frame(self._route("labels"))["cluster"]

    def rows(
        self, *, cluster: int | None = None, columns: Sequence[str] | None = None, limit: int | None = None
    ) -> Frame:
        """The dataset's rows, with `cluster`, `cluster_name` and `silhouette`."""
        places: Any = slice(None)
        if cluster is not None and self._frames.index is not None:
            places = (self.labels() == cluster).to_numpy(bool, na_value=False)
        return self._frame(self._route("rows"), places, cluster=cluster, columns=columns, limit=limit)

    def download(self, file: IO[bytes], format: Literal["csv", "parquet", "xlsx", "json"] = "csv") -> None:
        """Stream those rows into a new file, however many they are."""
        self._download("rows", file, format=format)

    def profiles(self) -> list[dict[str, Any]]:
        """Each cluster's `name`, `description`, `size` and `variables`, by number, with any noise last."""
        return list(self._connection.items(self._route("clusters")))

    def names(self) -> dict[int, str]:
        return {profile["cluster"]: profile["name"] for profile in self.profiles()}

    def rename(self, cluster: int, name: str | None, **more: str | None) -> dict[str, Any]:
        """Set a cluster's name, and perhaps its `description`. None brings back the generated text."""
        return self._connection.call("PATCH", self._route("clusters", cluster), body={"name": name, **more})

    def assign(self, table: Any, *, progress: Progress = True, **options: Any) -> Frame:
        """The `cluster`, `cluster_name`, `distance` and `unusual` of each row of a new table or `Dataset`.

        A table is uploaded with the `options`, and deleted afterwards.
        """
        is_kept = isinstance(table, Dataset)
        dataset = table if is_kept else Dataset.upload(self._connection, self._frames, table, options)
        try:
            placed = self._start("assign", {"dataset_id": dataset.id}).wait(progress=progress)
            return dataset._frame(route("assignments", placed["assignment_id"]))
        finally:
            if not is_kept:
                dataset.delete(cascade=True)

    def assign_records(self, rows: Sequence[Mapping[str, Any] | Sequence[str]]) -> dict[str, Any]:
        """The `labels`, `names`, `distances` and `unusual` of a few records or baskets, at once and with no job."""
        return self._connection.call("POST", self._route("assign"), body={"rows": rows})

    def stability(self, *, progress: Progress = True, **options: int) -> dict[str, Any]:
        """Each cluster's mean Jaccard overlap across resamples. The keywords are `resamples` and `seed`."""
        return self._start("stability", options).wait(progress=progress)

    def compare(self, other: "Clustering | str") -> dict[str, Any]:
        """The contingency table, the matched clusters and the adjusted Rand index."""
        return self._connection.call("GET", self._route("compare", other if isinstance(other, str) else other.id))

    def project(
        self, method: Literal["pca", "tsne", "factor"] = "pca", *, progress: Progress = True, **options: Any
    ) -> dict[str, Any]:
        """Make and store a projection, with its `axes`, `loadings` and `points`."""
        self._start("projections", {"method": method, **options}).wait(progress=progress)
        return self._connection.call("GET", self._route("projections", method))

    def projected_rows(self, method: Literal["pca", "tsne", "factor"] = "pca") -> Frame:
        """The points of a stored projection: each sampled `row`, its `cluster`, and a column for each axis."""
        return self._frame(self._route("projections", method), "row")

    def plot_kinds(self) -> list[str]:
        return [plot["kind"] for plot in self._connection.items(self._route("plots"))]

    def plot(
        self,
        kind: str,
        format: Literal["png", "svg", "json"] = "png",
        *,
        width: int | None = None,
        variables: Sequence[str] | None = None,
    ) -> bytes:
        """The content of a file. JSON is a Vega-Lite spec."""
        query = {"format": format, "width": width, "variable": variables}
        return self._connection.read("GET", self._route("plots", kind), query=query)

    def report(self) -> str:
        """One self-contained HTML page."""
        return self._connection.read("GET", self._route("report")).decode()

    def delete(self) -> None:
        self._connection.call("DELETE", self._route())

    def _start(self, step: str, body: dict[str, Any]) -> Job:
        return Job.start(self._connection, self._frames, self._route(step), body)


class Tree(Resource):
    _collection = "trees"
    _shown = ("leaves", "rows")

    dataset_id: str
    created_at: str
    leaves: int
    rows: int
    min_k: int
    max_k: int
    min_cluster_size: int
    forest_merges: int
    height_kind: Literal["distance", "rank"]
    monotonic: bool
    coefficient: float | None
    suggested_k: list[dict[str, Any]]

    @cached_property
    def linkage(self) -> Floats:
        """The matrix that SciPy's `dendrogram` and `fcluster` take."""
        import polars as pl

        content = self._connection.read("GET", self._route("linkage"), query={"format": "parquet"})
        return pl.read_parquet(content).cast(pl.Float64).to_numpy(order="c", writable=True)

    @cached_property
    def leaf_of_row(self) -> Labels:
        """Each row's leaf. As in the library, noise has -1 and a skipped row has -2."""
        leaves = self._connection.call("GET", self._route("linkage")).get("leaf_of_row", range(self.leaves))
        return np.array([SKIPPED if leaf is None else leaf for leaf in leaves], dtype=np.int32)

    def outliers(self, limit: int | None = None, max_size: int | None = None) -> list[dict[str, Any]]:
        """The rows that join late and alone, the most unusual first: each `row`, `height`, `size` and `score`."""
        query = {"limit": limit, "max_size": max_size}
        return self._connection.call("GET", self._route("outliers"), query=query)["items"]

    def newick(self) -> str:
        return self._connection.read("GET", self._route("linkage"), query={"format": "newick"}).decode()

    def cut(self, k: int | Literal["auto"] | None = None, height: float | None = None) -> Series:
        """Each row's cluster under another cut, at once. Nothing is stored."""
        return self._frame(self._route("cut"), k=k, height=height)["cluster"]

    def keep_cut(
        self, k: int | Literal["auto"] | None = None, height: float | None = None, *, progress: Progress = True
    ) -> Clustering:
        """Store a cut as a clustering, with indices and profiles, without clustering again."""
        job = Job.start(self._connection, self._frames, self._route("cuts"), {"k": k, "height": height})
        return job.clustering(progress=progress)


class Sweep(Resource):
    _collection = "sweeps"
    _shown = ("explanation",)

    dataset_id: str
    job_id: str
    created_at: str
    ranking: dict[str, Any]
    explanation: str
    warnings: list[str]
    #: Best first. Each has a `clustering_id`, `algorithm`, `k`, `indices`, `rank`, `score` and `reason`.
    items: list[dict[str, Any]]

    @cached_property
    def best(self) -> Clustering | None:
        """None once it has been deleted."""
        best = self.json["best"]
        return Clustering.load(self._connection, self._frames, best) if best else None
