"""The columns, metric and scale of a distance, and what follows from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from dendrum.tables.features.frames import HELD_CELLS, cells_a_row
from dendrum.tables.features.metrics import CODED_METRICS, COORDINATE_METRICS, SCALED_METRICS, STORED
from dendrum.tables.features.selection import CHOSEN_REASONS
from dendrum.tables.summary import ITEMS, Column, TableSummary, listed


@dataclass(frozen=True)
class Features:
    kind: str
    rows: int
    #: The columns of the distance, each under the type that it is used as. A matrix of distances has none.
    columns: tuple[Column, ...]
    metric: str
    scale: str = "none"
    #: By column, for those that have one.
    transforms: dict[str, str] = field(default_factory=dict)
    #: The spec's own, over those that "auto" gave.
    stated_weights: dict[str, float] = field(default_factory=dict)
    missing: str = "skip"
    #: The reason for each column that is not used.
    left_out: dict[str, str] = field(default_factory=dict)
    #: Whether an "auto" changed the units, so that a distance in the spec is ambiguous.
    auto_rescales: bool = False
    #: The columns with gaps, and those under another type than the one that the summary counted their gaps in.
    may_have_gaps: tuple[str, ...] = ()
    #: The columns that the spec states to be numbers, though the upload took some of those for missing codes.
    still_coded: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def weights(self) -> dict[str, float]:
        """Those that change a distance."""
        return effective_weights(self.stated_weights)

    @property
    def has_coordinates(self) -> bool:
        return self.metric in COORDINATE_METRICS

    @property
    def width(self) -> int:
        """How many numbers a row becomes."""
        return sum(map(self._width, self.columns)) or 1

    def _width(self, column: Column) -> int:
        if column.type == ITEMS:
            return -(-(column.width or 1) // 64)
        if column.type == "categorical" and self.metric not in CODED_METRICS:
            return column.distinct or 1
        return cells_a_row(column)

    @property
    def held_bytes(self) -> int:
        """The most that `prepare` holds besides the encoded rows: a few columns, or two copies of a matrix."""
        if self.metric == STORED:
            return 2 * 8 * self.rows**2
        cells = [cells_a_row(column) * self.rows for column in self.columns]
        return 2 * 8 * max(min(sum(cells), HELD_CELLS), max(cells))

    @property
    def distance_unit(self) -> str:
        if self.metric == STORED:
            return "original units" if self.kind == "distances" else "1 - similarity"
        if self.metric == "haversine":
            return "kilometres"
        if self.metric not in SCALED_METRICS:
            return f"{self.metric} distance"
        units = {"standard": "standard deviations", "minmax": "ranges", "robust": "interquartile ranges"}
        return units.get(self.scale, "log units" if "log" in self.transforms.values() else "original units")

    @property
    def warnings(self) -> list[str]:
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            if reason not in CHOSEN_REASONS:
                by_reason.setdefault(reason, []).append(name)
        return [f"Left out of the distance ({reason}): {listed(names)}." for reason, names in by_reason.items()] + [
            f"The numbers that the upload read as missing in column {name!r} are missing under a spec's types too. "
            f"To keep them, upload the table again with types={name}:numeric."
            for name in self.still_coded
        ]

    def beside(self, summary: TableSummary) -> list[Column]:
        """The columns outside the distance that a profile can still sum up."""
        used = set(self.names)
        return [
            column
            for column in (() if self.metric == STORED else summary.columns)
            if column.name not in used
            and column.type not in ("identifier", "text", "vector")
            and (column.distinct or (column.distinct is None and column.type != "categorical"))
        ]

    def to_spec(self) -> dict[str, Any]:
        """The spec's fields with the values used. Laid over the spec, they resolve to the same features."""
        if self.metric == STORED:
            return {"scale": "none", "transform": "none"}
        return {
            "columns": self.names,
            "metric": self.metric,
            "scale": self.scale,
            "transform": dict(self.transforms) or "none",
            "missing": self.missing,
        } | ({"weights": dict(self.stated_weights)} if self.stated_weights else {})


def effective_weights(weights: Mapping[str, float]) -> dict[str, float]:
    return {name: float(weight) for name, weight in weights.items() if weight not in (0, 1)}
