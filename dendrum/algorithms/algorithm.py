"""What an algorithm is made of. Validation, the OpenAPI document and the list of algorithms all derive from this.

The API process imports every algorithm's module, so those import their kernels inside the function that runs them.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from marshmallow import Schema
from numpy.typing import NDArray

from dendrum.arrays import Floats, Ints, Labels
from dendrum.tables.summary import KINDS, TableSummary
from dendrum.trees import Tree

if TYPE_CHECKING:
    from dendrum.algorithms.landmarks import LabelledRows, Landmarks
    from dendrum.geometry.space import Space
    from dendrum.tables.features import Features, Prepared, Transform
    from dendrum.tables.source import Source

Parameters: TypeAlias = dict[str, Any]

METRICS = ("euclidean", "manhattan", "chebyshev", "cosine", "correlation", "haversine", "hamming", "jaccard", "gower")
#: Those under which the rows are points of a Euclidean space, or of a sphere in one, and so have means.
METRICS_WITH_MEANS = ("euclidean", "cosine", "correlation", "haversine")


class Cost(NamedTuple):
    """A forecast for two cores, good to within a small factor."""

    seconds: float
    memory_bytes: int


@dataclass(frozen=True)
class Problem:
    """What is known at submission, before any row is read."""

    summary: TableSummary
    features: Features
    #: None for "auto", and for a cut by height.
    k: int | None
    seed: int
    #: Where the tree is to be cut, if not by k.
    height: float | None = field(default=None, kw_only=True)

    @property
    def k_is_auto(self) -> bool:
        return self.k is None and self.height is None

    @property
    def most_distinct_rows(self) -> int:
        """As far as the numbers of the columns' values tell."""
        rows, columns = self.summary.rows, self.features.columns
        # Every column has two values or more, so 64 of them allow more combinations than any table has rows.
        if self.summary.kind != "table" or not 0 < len(columns) <= 64:
            return rows
        return min(rows, math.prod((column.distinct or rows) + (column.missing > 0) for column in columns))

    @property
    def likely_distinct_rows(self) -> int:
        """An estimate, and so only for forecasts of time. A method that merges equal rows works on so many."""
        return min(self.most_distinct_rows, self.summary.distinct_rows or self.summary.rows)


@dataclass(frozen=True)
class Task(Problem):
    """A problem with its rows. A method that streams reads `prepared.batches()`, and never asks for `space`."""

    source: Source
    prepared: Prepared

    @property
    def space(self) -> Space:
        return self.prepared.space


@dataclass(frozen=True)
class Outcome:
    """What an algorithm found, over the rows that take part (those of `Task.space`), in their order."""

    #: Any small numbers, or NOISE or SKIPPED; the pipeline renumbers them. If None, the pipeline cuts `tree`.
    labels: Labels | None = None
    tree: Tree | None = None
    #: The values that were chosen from the rows, for the stored spec.
    parameters: Parameters = field(default_factory=dict)
    #: Arrays with one entry a row, such as a density.
    row_values: dict[str, NDArray[Any]] = field(default_factory=dict)
    #: JSON-able facts about the whole run.
    details: dict[str, Any] = field(default_factory=dict)
    #: JSON-able facts by the numbers in `labels`, such as a medoid. Each goes into its cluster's profile.
    cluster_details: dict[int, dict[str, Any]] = field(default_factory=dict)
    #: More `details`, which depend on the cut of `tree`. It is given the final number of each leaf's cluster, or NOISE.
    cut_details: Callable[[Labels], dict[str, Any]] | None = None
    warnings: list[str] = field(default_factory=list)
    #: Where each row went to the nearest of some points, new rows do so too.
    landmarks: Landmarks | None = None


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    name: str
    title: str
    #: When to choose it, for users.
    use_when: str
    parameters: type[Schema]
    #: How the number of clusters is set: by `k` or `height` on its "tree", by "k" alone, or on its "own".
    clusters_by: Literal["tree", "k", "own"]
    data: tuple[str, ...] = KINDS
    metrics: tuple[str, ...] = METRICS
    #: The parameters that are distances after scaling, and so mean nothing until the scale is known.
    distance_parameters: tuple[str, ...] = ()
    #: Whether it reads the rows in batches, so that they are held only for the indices of a smaller table.
    streams: bool = False
    #: Fills in the defaults that the summary decides, and raises InputError for what cannot work.
    settle: Callable[[Problem, Parameters], Parameters] = lambda problem, parameters: parameters
    estimate: Callable[[Problem, Parameters], Cost]
    run: Callable[[Task, Parameters], Outcome]
    #: Warnings that follow from the spec, and so hold for every cut of its tree.
    caveats: Callable[[Problem, Parameters], list[str]] = lambda problem, parameters: []
    #: About how many nearest neighbours it lists for each row, where a sweep can share those lists.
    listed_neighbors: Callable[[Problem, Parameters], int] = lambda problem, parameters: 0
    #: What a new row goes by, as users are told, if the outcome has `landmarks`.
    assigns_by: str = "centre"
    #: Makes what picks a landmark for each encoded new row, if that is not the nearest.
    chooser: Callable[[Landmarks, Transform], Callable[[Floats], Ints]] | None = None
    #: Makes what labels new rows, for a method that goes by no single point.
    labeller: Callable[[LabelledRows], Callable[[Space], Labels]] | None = None

    def json_schema(self) -> dict[str, Any]:
        """The JSON Schema of a spec's `algorithm` object, with its name."""
        plugin = MarshmallowPlugin()
        APISpec(self.title, "", "3.1.0", plugins=[plugin])
        assert plugin.converter is not None
        schema = plugin.converter.schema2jsonschema(self.parameters)
        return {
            "title": self.title,
            "description": self.use_when,
            "type": "object",
            "properties": {"name": {"type": "string", "const": self.name}, **schema["properties"]},
            "required": ["name", *schema.get("required", [])],
            "additionalProperties": False,
        }

    def describe(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            "use_when": self.use_when,
            "clusters_by": self.clusters_by,
            "data": list(self.data),
            "metrics": list(self.metrics),
            "schema": self.json_schema(),
        }
