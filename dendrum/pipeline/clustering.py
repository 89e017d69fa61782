"""What a run gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from dendrum.algorithms.landmarks import Landmarks
from dendrum.arrays import NOISE, Floats, Labels
from dendrum.assignment.basis import Basis
from dendrum.assignment.placement import Assignment
from dendrum.errors import InputError
from dendrum.interpretation.outliers import list_outliers
from dendrum.interpretation.projections import project
from dendrum.interpretation.projections.options import METHODS
from dendrum.plots.sketch import Sketch
from dendrum.plots.subject import USUAL_WIDTH, Subject
from dendrum.tables.features import Transform
from dendrum.tables.source import Source
from dendrum.trees import Tree

if TYPE_CHECKING:
    from dendrum.assignment.model import Model
    from dendrum.plots.gallery import Plot, Plots


@dataclass(frozen=True, eq=False)
class Clustering:
    """Every array has one entry for each row of the table. All else but the tree is plain JSON, with no NaN."""

    k: int
    #: By cluster number. With `follows`, numbers can have gaps, where this has 0.
    sizes: list[int]
    noise_rows: int
    skipped_rows: int
    #: Each row's cluster, or NOISE or SKIPPED.
    labels: Labels = field(repr=False)
    #: NaN for a row that was not scored. None if no row was.
    silhouettes: Floats | None = field(repr=False)
    #: Whatever else the algorithm knows of each row, such as its density, by name.
    row_values: dict[str, NDArray[Any]] = field(repr=False)
    tree: Tree | None = field(repr=False)
    #: The spec with the values that were used. Running it again gives the same labels.
    spec: dict[str, Any] = field(repr=False)
    indices: dict[str, dict[str, Any]] = field(repr=False)
    #: `distance_unit`, the columns that were `left_out`, and what the algorithm knows.
    details: dict[str, Any] = field(repr=False)
    warnings: list[str]
    #: One for each cluster in order, then one for the noise (cluster -1) if there is any.
    profiles: list[dict[str, Any]] = field(repr=False)
    #: The fitted scaling and encoding.
    transform: dict[str, Any] = field(repr=False)
    #: Seconds in the phases load, cluster, evaluate and profile.
    timings: dict[str, float] = field(repr=False)
    #: The table that was clustered, and the points that its rows went to. `assign` compares new rows with both.
    source: Source | None = field(default=None, repr=False)
    landmarks: Landmarks | None = field(default=None, repr=False)

    @property
    def summary(self) -> dict[str, Any]:
        names = ("spec", "k", "sizes", "noise_rows", "skipped_rows", "indices", "details", "warnings")
        return {name: getattr(self, name) for name in names}

    @property
    def row_arrays(self) -> dict[str, NDArray[Any]]:
        """All that has an entry for each row, under the names by which it is stored."""
        scores = {} if self.silhouettes is None else {"silhouettes": self.silhouettes}
        return self.row_values | {"labels": self.labels} | scores

    @property
    def names(self) -> list[str]:
        """The clusters' names by number, with "" for a number that none has."""
        names = self.names_by_number
        return [names.get(number, "") for number in range(len(self.sizes))]

    @property
    def names_by_number(self) -> dict[int, str]:
        return {profile["cluster"]: profile["name"] for profile in self.profiles}

    def assign(self, table: Any) -> Assignment:
        """The clusters of new rows: a record, a list of records or baskets, or any table that has the same columns."""
        return replace(self._model.assign(table), cluster_names=self.names_by_number)

    def project(self, method: str = "pca", **options: Any) -> dict[str, Any]:
        """The rows on a few axes, by "pca", "tsne" or "factor". The keywords are those of a projection job."""
        assert self.source is not None
        return project(self.source, Transform.from_json(self.transform), self.labels, {"method": method, **options})

    def outliers(self, **options: Any) -> list[dict[str, Any]]:
        """The rows that join the tree late and alone, ranked. The keywords are `limit` and `max_size`."""
        assert self.source is not None
        if self.tree is None:
            raise InputError("Outliers come from a tree, and this algorithm makes none. Use agnes, say.", "/algorithm")
        return list_outliers(self.tree, self.source, options)["items"]

    def plot(self, kind: str, *, width: int = USUAL_WIDTH, variables: Sequence[str] | None = None) -> "Plot":
        """One of `plots.kinds`, as in `result.plot("scatter").save("scatter.png")`."""
        return self.plots.draw(kind, width=width, variables=variables)

    def report(self, title: str | None = None) -> str:
        """One self-contained HTML page: the data, the method, the quality, and each cluster."""
        from dendrum.plots.report import write_report

        return write_report(self.plots, title or self.spec.get("name"))

    @property
    def plots(self) -> "Plots":
        from dendrum.plots.gallery import Plots

        assert self.source is not None
        drawn = {*self.sketch.clusters, NOISE}
        profiles = {profile["cluster"]: profile for profile in self.profiles if profile["cluster"] in drawn}
        slow = [method for method in METHODS if not self.sketch.projector.is_quick(method)]
        projections = {method: partial(self._usual_projection, method) for method in slow}
        return Plots(Subject(self, self.source.summary, self.sketch, profiles, projections))

    def _usual_projection(self, method: str) -> dict[str, Any]:
        if method not in self._projections:
            self._projections[method] = self.project(method)
        return self._projections[method]

    @cached_property
    def _projections(self) -> dict[str, dict[str, Any]]:
        """Those that plots have asked for. A second look at a t-SNE map should not fit it again."""
        return {}

    @cached_property
    def sketch(self) -> Sketch:
        assert self.source is not None
        return Sketch.of(self, self.source, Transform.from_json(self.transform), self.tree, self.row_arrays.get)

    @property
    def basis(self) -> Basis:
        assert self.source is not None
        transform = Transform.from_json(self.transform)
        return Basis.of(self.source, self.spec, self.details, transform, self.landmarks, self.row_arrays.get)

    @cached_property
    def _model(self) -> "Model":
        from dendrum.assignment.model import Model

        return Model(self.basis)
