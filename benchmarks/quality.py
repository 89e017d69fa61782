"""python -m benchmarks.quality [goals] [shapes] [held-out] [twins] [--seeds N] [--only PATTERN]

How close the clusters come to known groups: the adjusted Rand index over the rows that are not noise in the truth.
"""

import argparse
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from statistics import mean

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

import dendrum
from benchmarks.harness import as_row
from benchmarks.quality_methods import Method, installed_peers, our_labels, our_methods, ours
from benchmarks.shapes import HELD_OUT, Labelled
from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.arrays import Labels
from tests.support import generated
from tests.support.shared import FOLDER

_KARYPIS = ["chameleon-t4", "chameleon-t5", "chameleon-t7", "chameleon-t8"]
_SHAPE_SETS = [
    *_KARYPIS,
    *("cure-t2", "aggregation", "compound", "jain", "spiral", "flame", "pathbased", "target", "lsun", "s1"),
    "unbalance",
]
_CURE_CHAIN = 5
_HELD_OUT_ROWS = (200, 2_000, 20_000, 200_000)
#: Wider tables are left out at that size, since an exact search for neighbours then looks at every pair.
_MOST_CELLS = 8_000_000


def _public(name: str, seed: int) -> pl.DataFrame:
    """The files are mostly sorted by class, so their rows are shuffled."""
    return pl.read_csv(FOLDER / "data" / f"{name}.csv").sample(fraction=1.0, shuffle=True, seed=seed)


def _points(name: str, seed: int) -> Labelled:
    table = _public(name, seed)
    return table.drop("label").to_numpy().astype(np.float64), table["label"].to_numpy()


def _on_points(method: Method, labelled: Labelled) -> float:
    points, truth = labelled
    labels = np.asarray(method(points, int(truth.max()) + 1))
    return adjusted_rand_score(truth[truth >= 0], labels[truth >= 0])


def _labels(name: str, table: pl.DataFrame, k: int | str | None = None) -> Labels:
    return our_labels(table.drop("label", strict=False), name, k or table["label"].n_unique())


def _on_table(name: str, table: pl.DataFrame, k: str | None = None) -> float:
    return adjusted_rand_score(table["label"], _labels(name, table, k))


def _mixed(seed: int, rows: int = 5000) -> pl.DataFrame:
    """Four groups. The numbers tell two pairs apart, and only the categories the groups of a pair."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(4, size=rows)
    numbers = {name: 5.0 * (groups // 2) + rng.normal(size=rows) for name in ("age", "income")}
    codes = np.where(rng.random((4, rows)) < 0.03, rng.integers(3, size=(4, rows)), groups % 2)
    categories = dict(zip(("plan", "channel", "device", "payment"), np.array(list("abc"))[codes], strict=True))
    return pl.DataFrame(numbers | categories | {"label": groups})


def _goals() -> Iterator[tuple[str, str, Callable[[int], float], Callable[[int], float] | float]]:
    """Each goal's algorithm, what is measured, the figure for a seed, and the least that meets the goal."""

    @cache
    def on_set(algorithm: str, name: str, seed: int) -> float:
        return _on_points(ours(algorithm), _points(name, seed))

    def without_chain(seed: int) -> float:
        points, truth = _points("cure-t2", seed)
        return _on_points(ours("cure"), (points, np.where(truth == _CURE_CHAIN, -1, truth)))

    def purity(seed: int) -> float:
        table = _public("mushroom", seed)
        labels = _labels("rock", table, "auto")
        return contingency_matrix(labels[labels >= 0], table["label"].filter(labels >= 0)).max(1).sum() / len(table)

    def finds_k(algorithm: str, make: Callable[[int], pl.DataFrame], k: int, seed: int) -> float:
        return float(_labels(algorithm, make(seed), "auto").max() + 1 == k)

    def on_made(algorithm: str, make: Callable[[int], pl.DataFrame], seed: int) -> float:
        return _on_table(algorithm, make(seed))

    yield "chameleon", "15 shape sets", lambda seed: mean(on_set("chameleon", one, seed) for one in _SHAPE_SETS), 0.95
    for name in _KARYPIS:
        yield "chameleon", name, partial(on_set, "chameleon", name), 0.95
    yield "cure", "cure-t2, k = 5, chain not scored", without_chain, 0.95
    yield "birch", "birch1, against exact Ward", partial(on_set, "birch", "birch1"), partial(on_set, "agnes", "birch1")
    yield "rock", "votes", partial(on_made, "rock", partial(_public, "votes")), 0.5
    yield "rock", "mushroom: purity, with noise as wrong", purity, 0.99
    yield "two_step", "generated mixed tables", partial(on_made, "two_step", _mixed), 0.95
    yield "two_step", "the same: share of runs with the true k", partial(finds_k, "two_step", _mixed, 4), 1.0
    for algorithm in ("agnes", "kmeans"):
        yield algorithm, "penguins", partial(on_made, algorithm, partial(_public, "penguins")), 0.9
        yield algorithm, "generated customers", partial(on_made, algorithm, generated.customers), 0.9
        yield algorithm, "generated embeddings", partial(on_made, algorithm, generated.embeddings), 0.9
        for name, k in (("s1", 15), ("unbalance", 8), ("ruspini", 4)):
            what = f"{name}: share of runs with the true k"
            yield algorithm, what, partial(finds_k, algorithm, partial(_public, name), k), 1.0


def _goal_rows(seeds: range, only: str) -> Iterator[list[str]]:
    yield ["Algorithm", "Data", "Result", "Goal", "Met"]
    for algorithm, what, measure, goal in _goals():
        if algorithm in ALGORITHMS and re.search(only, algorithm):
            result, least = mean(map(measure, seeds)), mean(map(goal, seeds)) if callable(goal) else goal
            yield [algorithm, what, f"{result:.3f}", f"{least:.3g}", "yes" if result >= least else "no"]


def _shape_rows(seeds: range, only: str) -> Iterator[list[str]]:
    yield ["Method", "Mean", *(name.removeprefix("chameleon-") for name in _SHAPE_SETS)]
    for title, method in (our_methods() | installed_peers()).items():
        if re.search(only, title):
            scores = [mean(_on_points(method, _points(name, seed)) for seed in seeds) for name in _SHAPE_SETS]
            yield [title, f"**{mean(scores):.2f}**", *(f"{score:z.2f}" for score in scores)]


def _held_out_rows(seeds: range, only: str) -> Iterator[list[str]]:
    rivals = {"own k": ours("chameleon", knows_k=False), "hdbscan": ours("hdbscan"), "agnes": ours("agnes")}
    columns = [(ours("chameleon"), rows) for rows in _HELD_OUT_ROWS] + [(rival, 2000) for rival in rivals.values()]
    yield ["Shape", *(f"{rows:,} rows" for rows in _HELD_OUT_ROWS), *(f"{name}, 2,000" for name in rivals)]
    for name, shape in HELD_OUT.items():
        if re.search(only, name):
            width = shape(np.random.default_rng(0), 100)[0].shape[1]
            cells = [name]
            for method, rows in columns:
                draws = (
                    shape(np.random.default_rng([rows, seed]), rows) for seed in seeds[: 1 if rows > 2000 else None]
                )
                fits = rows * width <= _MOST_CELLS
                cells.append(f"{mean(_on_points(method, draw) for draw in draws):z.2f}" if fits else "")
            yield cells


def _with_twins(seed: int, has_twin: bool, rows: int = 600) -> pl.DataFrame:
    """Groups at random places, with a category and a flag. A twin is one of the numbers again, with noise."""
    rng = np.random.default_rng([seed, 7])
    count, width = rng.integers(3, 6), rng.integers(3, 7)
    groups = rng.integers(count, size=rows)
    table = pl.DataFrame(rng.normal(0, 2, (count, width))[groups] + rng.normal(size=(rows, width)))
    sites = np.where(rng.random(rows) < 0.5, groups % 3, rng.integers(3, size=rows))
    twin = {"twin": table.to_series() + rng.normal(0, 0.5, rows)} if has_twin else {}
    return table.with_columns(site=np.array(list("pqr"))[sites], flag=rng.random(rows) < 0.5, label=groups, **twin)


def _twin_rows(seeds: range, only: str) -> Iterator[list[str]]:
    def score(table: pl.DataFrame, algorithm: str, **spec: str) -> float:
        result = dendrum.cluster(table, algorithm, k=table["label"].n_unique(), indices=[], **spec)
        return adjusted_rand_score(table["label"], result.labels)

    yield ["Tables", "Algorithm", "Default", "`scale: standard`"]
    for title, has_twin in (("One number comes twice", True), ("Only the groups make numbers correlate", False)):
        tables = [_with_twins(seed, has_twin) for seed in range(20 * len(seeds))]
        for algorithm in ("agnes", "kmeans") if re.search(only, title) else ():
            scores = (mean(score(table, algorithm, scale=scale) for table in tables) for scale in ("auto", "standard"))
            yield [title, algorithm, *(f"{one:.3f}" for one in scores)]


_TABLES = {"goals": _goal_rows, "shapes": _shape_rows, "held-out": _held_out_rows, "twins": _twin_rows}
_SEEDS = 3


def print_table(name: str, seeds: int = _SEEDS, only: str = "") -> list[str]:
    """Returns the rows that it printed."""
    if name in ("goals", "shapes") and not FOLDER.exists():
        print(f"No table of {name}: set DENDRUM_TEST_SHARED to the folder of public data.")
        return []
    rows = []
    for cells in _TABLES[name](range(seeds), only):
        print(as_row(cells) + ("\n" + "|---" * len(cells) + "|") * (not rows), flush=True)
        rows.append(as_row(cells))
    print()
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description="Score clusters against truth.")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"{', '.join(_TABLES)}; all by default")
    parser.add_argument("--seeds", type=int, default=_SEEDS, help="the shuffles or draws to average over")
    parser.add_argument("--only", default="", help="a regular expression on a row's first cell")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(_TABLES):
        parser.error(f"no such table: {', '.join(unknown)}")
    for name in arguments.tables or _TABLES:
        print_table(name, arguments.seeds, arguments.only)


if __name__ == "__main__":
    main()
