"""The time of a search for every row's neighbours. The API reads this too, so it loads no kernels."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from dendrum.tables.features import Features

#: The index prunes by a category as by a fraction of a number, however many columns it takes.
_DIMENSIONS_OF_A_CATEGORY = 0.75


class Breadth(NamedTuple):
    """What a search pays for."""

    #: The numbers that a distance reads.
    columns: int
    #: The directions in which rows vary, or None where no index applies.
    dimensions: float | None

    @classmethod
    def of(cls, features: Features) -> Breadth:
        if features.metric == "jaccard":
            return cls(features.width if features.kind == "baskets" else -(-features.width // 64), None)
        types = [column.type for column in features.columns]
        has_gaps = any(column.missing for column in features.columns) or "asymmetric" in types
        if not features.has_coordinates and (has_gaps or not types):
            return cls(features.width, None)
        amounts = sum(column.width or 1 if column.type == "vector" else 1 for column in features.columns)
        return cls(features.width, amounts - (1 - _DIMENSIONS_OF_A_CATEGORY) * types.count("categorical"))

    @property
    def spanning_factor(self) -> float:
        """Categories part rows by wide gaps that the index cannot see, so the way to another group is longer."""
        return min(3.0, self.columns / self.dimensions) if self.dimensions else 1.0

    def seconds_to_look(self, rows: int, least: float, growth: float) -> float:
        """For one row, on data that forms clusters. It looks at `least` others, times `growth` for each dimension."""
        looked_at: float = rows
        if self.dimensions is not None:
            looked_at = min(rows, least * growth ** min(self.dimensions, 40), 2000 + rows / 8)
        return looked_at * (self.columns + 6) / 2e10 + math.log2(rows + 1) * 1e-8


def search_seconds(rows: int, breadth: Breadth, neighbors: int) -> float:
    listing = neighbors * (1 + neighbors / 40) * 1.5e-8
    return rows * (breadth.seconds_to_look(rows, 20 + 2 * neighbors, 1.75) + listing)
