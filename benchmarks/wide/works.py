"""What is timed, and on which tables."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import polars as pl

import dendrum
from benchmarks import tables
from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.evaluation.names import EXTERNAL, INTERNAL
from dendrum.plots.gallery import KINDS
from dendrum.tables.source import Source


class Table(NamedTuple):
    make: Callable[[int], Any]
    usual_rows: int = 10_000
    #: What a user who knows this table adds to the spec, at a number of rows.
    k: Callable[[int], int] | None = None

    @property
    def sizes(self) -> tuple[int, int, int]:
        return 200, self.usual_rows, 10 * self.usual_rows

    def frame(self, rows: int) -> pl.DataFrame:
        """With a column `label`, which only the external indices and `given` use."""
        labels = np.random.default_rng(2).integers(5, size=rows)
        return pl.DataFrame(self.make(rows)).with_columns(label=labels)


def _categories(rows: int, columns: int, levels: int) -> pl.DataFrame:
    """Six groups, each with a favourite level in each column, which four rows in five have."""
    rng = np.random.default_rng(3)
    favourites = rng.integers(levels, size=(6, columns))[rng.integers(6, size=rows)]
    codes = np.where(rng.random((rows, columns)) < 0.8, favourites, rng.integers(levels, size=(rows, columns)))
    return pl.DataFrame({f"choice_{place}": np.array(list("abcdefgh"))[codes[:, place]] for place in range(columns)})


def _mixed(rows: int) -> pl.DataFrame:
    numbers = tables.blobs(rows, 4)
    numbers[np.random.default_rng(4).random(numbers.shape) < 0.02] = np.nan
    spend = np.random.default_rng(5).lognormal(4, 1.5, rows)
    return pl.DataFrame(numbers, nan_to_null=True).with_columns(_categories(rows, 3, 5), spend=spend)


def _places(rows: int) -> pl.DataFrame:
    return pl.DataFrame(tables.blobs(rows, 2) * [4, 10], schema=["latitude", "longitude"])


TABLES = {
    "uniform": Table(lambda rows: tables.noise(rows, 8)),
    "heavy-tailed": Table(lambda rows: tables.heavy_tails(rows, 8)),
    "curved": Table(lambda rows: tables.curved(rows, 3)),
    "duplicates": Table(lambda rows: tables.copies(rows, 6)),
    "grid": Table(lambda rows: tables.grid(rows, 3)),
    "sorted": Table(lambda rows: tables.in_order(rows, 5)),
    "one giant": Table(lambda rows: tables.one_giant(rows, 6)),
    "1,000 clusters": Table(
        lambda rows: tables.labelled_blobs(rows, 10, min(1000, rows // 10))[0], k=lambda rows: min(1000, rows // 10)
    ),
    "384 columns": Table(lambda rows: tables.blobs(rows, 384), usual_rows=2000),
    "mixed": Table(_mixed),
}
#: For the methods and metrics that take none of those.
SPECIAL_TABLES = {
    "categories": Table(lambda rows: _categories(rows, 12, 4)),
    "yes and no": Table(lambda rows: _categories(rows, 30, 2).select(pl.all() == "a")),
    "places": Table(_places),
}
ALL_TABLES = TABLES | SPECIAL_TABLES


@lru_cache(maxsize=3)
def source_of(table: str, rows: int) -> Source:
    return dendrum.read(ALL_TABLES[table].frame(rows))


@dataclass(frozen=True)
class Work:
    name: str
    spec: dict[str, Any] = field(compare=False)
    tables: tuple[str, ...] = tuple(TABLES)
    #: Time this in place of the job: "plots/KIND", "rows/FORMAT" or "report".
    fetch: str | None = None

    def spec_for(self, table: str, rows: int) -> dict[str, Any]:
        k = ALL_TABLES[table].k
        return self.spec | ({"k": k(rows)} if k and self.takes_k else {})

    @property
    def takes_k(self) -> bool:
        return ALGORITHMS[self.spec["algorithm"]["name"]].clusters_by != "own"


def _of(name: str, **parameters: Any) -> dict[str, Any]:
    return {"algorithm": {"name": name, **parameters}}


def works() -> Iterator[Work]:
    for name in ALGORITHMS:
        spec = _of(name, column="label") if name == "given" else _of(name)
        yield Work(f"algorithm {name}", spec, ("categories", "yes and no") if name == "rock" else tuple(TABLES))
    for linkage in ("single", "complete", "average", "weighted", "centroid", "median"):
        yield Work(f"linkage {linkage}", _of("agnes", linkage=linkage))

    numeric = ("uniform", "heavy-tailed", "duplicates", "384 columns")
    suited = {"haversine": ("places",), "hamming": ("categories", "grid"), "jaccard": ("yes and no",)}
    suited["gower"] = ("mixed", "categories", "uniform")
    for metric in ("manhattan", "chebyshev", "cosine", "correlation", *suited):
        yield Work(f"metric {metric}", _of("hdbscan") | {"metric": metric}, suited.get(metric, numeric))

    # What follows depends less on the table, so each work takes the hardest tables and some of the others in turn.
    hard, cheap = ("1,000 clusters", "384 columns", "mixed"), _of("birch") | {"k": 8}
    hard_in_turn, others = cycle(hard), cycle(name for name in TABLES if name not in hard)
    for index in (*INTERNAL, *EXTERNAL):
        yield Work(f"index {index}", cheap | {"indices": [index], "truth": "label"}, (*hard, next(others)))
    bare = cheap | {"indices": []}
    drawn_from = {"index_by_k": _of("birch"), "silhouette": cheap | {"indices": ["silhouette"]}}
    drawn_from |= dict.fromkeys(("reachability", "k_distance"), _of("optics") | {"indices": []})
    for kind in KINDS:
        # Scores by k need `k: auto`, which the table of 1,000 clusters does not get.
        on = ("mixed" if kind == "index_by_k" else next(hard_in_turn), next(others))
        yield Work(f"plot {kind}", drawn_from.get(kind, bare), on, f"plots/{kind}")
    yield Work("report", _of("birch"), hard, "report")
    for format in ("csv", "json", "parquet"):
        yield Work(f"export {format}", bare, (*hard, next(others)), f"rows/{format}")
    yield Work("export xlsx", bare, ("mixed",), "rows/xlsx")
