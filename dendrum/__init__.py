"""Dendrum: clustering, with trees, indices and named profiles. Importing it loads nothing heavy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from dendrum.errors import InputError

if TYPE_CHECKING:
    from dendrum.pipeline import Clustering
    from dendrum.sweeps import Sweep
    from dendrum.tables.source import Source

__all__ = ["InputError", "cluster", "compare", "read", "stability", "sweep"]


def read(table: Any, /, **options: Any) -> Source:
    """Read a table with the options of an upload, to look at its `summary` or to hand it to `cluster`.

    table = dendrum.read("sales.xlsx", sheet="2025", dates="day_first")
    """
    from dendrum.tables.reading import ReadOptions, load_options
    from dendrum.tables.source import as_source

    return as_source(table, ReadOptions(**load_options(options)))


def cluster(
    table: Any, /, algorithm: str | dict[str, Any] = "agnes", *, follows: Clustering | None = None, **spec: Any
) -> Clustering:
    """Cluster a NumPy array, a pandas or polars frame, a list of rows or a file, with the stages that serve jobs.

    The keywords are the fields of a spec:

        result = dendrum.cluster(frame, algorithm={"name": "agnes", "linkage": "average"}, k=3)
        result.labels, result.names, result.indices["silhouette"], result.tree.cut(k=5)

    `follows` is an earlier result, whose numbers and names the matching clusters keep.
    A table or a spec that cannot be used raises `InputError`.
    """
    from dendrum.pipeline import run
    from dendrum.pipeline.following import Earlier, run_following
    from dendrum.spec import load_spec
    from dendrum.tables.source import as_source

    checked = load_spec({"algorithm": algorithm, **spec})
    source = as_source(table)
    return run(source, checked) if follows is None else run_following(source, checked, Earlier.of(follows))


def sweep(table: Any, /, algorithms: list[str | dict[str, Any]] | None = None, **spec: Any) -> Sweep[Clustering]:
    """Cluster a table in many ways, and rank them. `k` and any parameter may be a list.

        found = dendrum.sweep(frame, [{"name": "agnes", "linkage": ["ward", "average"]}, "hdbscan"], k=range(2, 9))
        found.best, found.explanation, found.items

    With only a table, it tries a set of algorithms that suits it.
    """
    from dendrum.sweeps import run_sweep
    from dendrum.tables.source import as_source

    return run_sweep(as_source(table), {"algorithms": algorithms, **spec})


def stability(table: Any, clustering: Clustering, /, **options: Any) -> dict[str, Any]:
    """Each cluster's mean Jaccard overlap across resamples of the table. The keywords are `resamples` and `seed`."""
    from dendrum.sweeps.stability import run_stability
    from dendrum.tables.source import as_source

    return run_stability(as_source(table), clustering.spec, clustering.labels, options)


def compare(clustering: Clustering, other: Clustering, /) -> dict[str, Any]:
    """The contingency table, the matched clusters and the adjusted Rand index of two clusterings of one table."""
    from dendrum.evaluation import comparison

    return comparison.compare(clustering.labels, other.labels)
