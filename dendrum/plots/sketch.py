"""What plots need of a clustering's rows and tree, in a size that does not grow with the table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import orjson
import polars as pl
from numpy.typing import NDArray

from dendrum.arrays import Floats, Ints, Labels
from dendrum.plots.crown import crown_of
from dendrum.plots.projector import Projector
from dendrum.plots.sampling import Groups
from dendrum.plots.variables import Variable, by_telling, is_drawable, read_variable
from dendrum.tables.features import Transform
from dendrum.tables.source import Source
from dendrum.tables.summary import TableSummary
from dendrum.trees import Tree

if TYPE_CHECKING:
    from dendrum.plots.subject import Result

MOST_POINTS = 4000
_MOST_CELLS, _LEAST_POINTS = 500_000, 500
_SILHOUETTE_STEPS = 60
_MOST_NAMED_ROWS = 200
_ARRAYS = ("rows", "labels", "weights")


@dataclass(frozen=True, eq=False)
class Sketch:
    #: The numbers of the clusters that are drawn each by itself.
    clusters: list[int]
    #: A sample, of which any head is thinned by cluster too.
    rows: Ints
    labels: Labels
    #: How many rows each stands for.
    weights: Floats
    #: The sample's cells in the columns of the distance.
    frame: pl.DataFrame
    transform: Transform
    #: For each cluster that has any, its number and its rows' silhouettes at even steps, falling.
    silhouettes: list[tuple[int, list[float]]]
    crown: dict[str, Any] | None
    #: The cluster of each bar of the reachability plot.
    bar_labels: list[int]

    @classmethod
    def of(
        cls, result: "Result", source: Source, transform: Transform, tree: Tree | None, row_array: Callable[[str], Any]
    ) -> Self:
        """`row_array` gives one of `Clustering.row_arrays` by its name, or None."""
        groups, silhouettes = Groups(row_array("labels"), result.sizes), row_array("silhouettes")
        source, width = source.with_types(transform.types), sum(one.width for one in transform.encoders)
        rows = groups.sample(min(MOST_POINTS, max(_LEAST_POINTS, _MOST_CELLS // (width or 1))), result.spec["seed"])
        labels = groups.numbers[groups.places[rows]]
        numbers, places, counts = np.unique(labels, return_inverse=True, return_counts=True)
        names = source.row_names() if tree and source.summary.rows <= _MOST_NAMED_ROWS else None
        return cls(
            clusters=groups.clusters,
            rows=rows,
            labels=labels,
            weights=([len(groups.rows[number]) for number in numbers] / counts)[places],
            frame=source.take(rows, list(transform.types)) if width else pl.DataFrame(),
            transform=transform,
            silhouettes=[] if silhouettes is None else _silhouette_steps(silhouettes, groups),
            crown=crown_of(tree, result.spec, groups, names) if tree and tree.leaves > 1 else None,
            bar_labels=_bar_labels(row_array("position"), result.details, groups),
        )

    @property
    def variables(self) -> list[Variable]:
        """In the order of how well they tell the clusters apart."""
        return self._ranked[0]

    @property
    def values(self) -> Floats:
        """By sampled row, then by variable, in the user's units."""
        return self._ranked[1]

    @cached_property
    def _ranked(self) -> tuple[list[Variable], Floats]:
        read = [read_variable(one, self.frame[one.name]) for one in self.transform.encoders if is_drawable(one)]
        values = np.array([column for _, column in read]).reshape(len(read), len(self.rows)).T
        order = by_telling([variable for variable, _ in read], values, self.labels)
        return [read[place][0] for place in order], values[:, order]

    @cached_property
    def projector(self) -> Projector:
        return Projector(self.frame, self.transform, self.rows, self.labels, self.weights)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        facts = orjson.dumps({name: getattr(self, name) for name in ("clusters", "silhouettes", "crown", "bar_labels")})
        packed = {"facts": facts, "frame": self.frame.write_ipc(None).getvalue()}
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        return arrays | {name: np.frombuffer(content, dtype=np.uint8) for name, content in packed.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], transform: Transform) -> Self:
        fields = orjson.loads(arrays["facts"].tobytes()) | {name: arrays[name] for name in _ARRAYS}
        return cls(**fields, frame=pl.read_ipc(arrays["frame"].tobytes()), transform=transform)


def is_worth_storing(table: TableSummary) -> bool:
    """A smaller table is sketched when it is first drawn, so its job pays nothing for plots."""
    return table.rows > 20_000 or table.rows * sum(column.width or 1 for column in table.columns) > 2 * _MOST_CELLS


def _silhouette_steps(silhouettes: Floats, groups: Groups) -> list[tuple[int, list[float]]]:
    steps = []
    for cluster in groups.clusters:
        scores = silhouettes[groups.rows[cluster]]
        falling = np.sort(scores[~np.isnan(scores)])[::-1]
        if count := min(len(falling), _SILHOUETTE_STEPS):
            middles = ((np.arange(count) + 0.5) * len(falling) / count).astype(np.int64)
            steps.append((cluster, falling[middles].round(4).tolist()))
    return steps


def _bar_labels(positions: Ints | None, details: Mapping[str, Any], groups: Groups) -> list[int]:
    """`positions` has each row's place in OPTICS's order."""
    if positions is None or "reachability_plot" not in details:
        return []
    in_order = np.empty(len(positions), dtype=np.uint8)
    for rows in groups.rows.values():
        in_order[positions[rows]] = groups.places[rows]
    return groups.numbers[in_order[details["reachability_plot"]["position"]]].tolist()
