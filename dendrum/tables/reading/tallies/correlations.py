"""Which numeric columns rise and fall together, from a sample of the rows."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from dendrum.arrays import Floats, Ints
from dendrum.tables import cells
from dendrum.tables.reading.format import Batch
from dendrum.tables.summary import Column

_LEAST_ROWS, _MOST_ROWS = 20, 4096
#: In a wider table, one column that is said twice hardly moves a distance.
_MOST_COLUMNS = 50
#: The share of each other's variance that two columns must explain.
_LEAST_SHARED = 0.5


class Correlations:
    """Keeps every n-th row, and doubles n as the table grows. So the sample does not depend on where batches end."""

    def __init__(self) -> None:
        self._rows, self._step = 0, 1
        #: The numbers of the rows that were kept, and their values by column.
        self._pieces: list[tuple[Ints, list[Floats]]] = []
        #: A small table with no use for the sample is spared its making.
        self._waiting: Batch = []
        self._is_too_wide = False

    def add(self, batch: Batch) -> None:
        self._is_too_wide |= len(batch) > _MOST_COLUMNS
        if not self._is_too_wide:
            self._take_waiting()
            self._waiting = batch

    def by_column(self, columns: Mapping[int, Column]) -> dict[str, dict[str, float]]:
        """Spearman's squared coefficient for the pairs in which it is high. `columns` go by stored position."""
        amounts = {at: one for at, one in columns.items() if one.type == "numeric" and one.distinct not in (0, 1, 2)}
        if self._is_too_wide or len(amounts) < 2:
            return {}
        self._take_waiting()
        shared = _shared_variance(np.array([self._centred_ranks(at, column) for at, column in amounts.items()]))
        names = [column.name for column in amounts.values()]
        found: dict[str, dict[str, float]] = {}
        for one, other in np.argwhere(shared >= _LEAST_SHARED).tolist():
            if one != other:
                found.setdefault(names[one], {})[names[other]] = round(float(shared[one, other]), 2)
        return found

    def _take_waiting(self) -> None:
        batch, self._waiting = self._waiting, []
        if not batch:
            return
        start, self._rows = self._rows, self._rows + len(batch[0])
        while self._rows > _MOST_ROWS * self._step:
            self._step *= 2
            self._pieces = [
                (rows[kept], [one[kept] for one in values])
                for rows, values in self._pieces
                if (kept := rows % self._step == 0).any()
            ]
        if len(rows := np.arange(start + -start % self._step, self._rows, self._step)):
            self._pieces.append((rows, [_numbers_at(column, rows - start) for column in batch]))

    def _centred_ranks(self, position: int, column: Column) -> Floats:
        # A JSON record may bring a new key at any time.
        parts = [one[position] if position < len(one) else np.full(len(rows), np.nan) for rows, one in self._pieces]
        values = np.concatenate(parts)
        values[np.isinf(values) | np.isin(values, column.missing_codes or ())] = np.nan
        ranks = pl.Series(values, nan_to_null=True).rank()
        return ranks.to_numpy() - (ranks.count() + 1) / 2


def _numbers_at(stored: pl.Series, rows: Ints) -> Floats:
    values, decimals, _ = cells.parts(stored)
    if values is None or not values.dtype.is_numeric():
        return np.full(len(rows), np.nan)
    return np.asarray(values.to_numpy()[rows] / 10.0 ** (decimals or 0))


def _shared_variance(centred: Floats) -> Floats:
    """For each pair of rows of `centred`, over the places where neither is NaN."""
    present, centred = np.isfinite(centred).astype(np.float64), np.nan_to_num(centred)
    squares = centred**2 @ present.T
    shared = (centred @ centred.T) ** 2 / np.maximum(squares * squares.T, 1)
    return np.asarray(shared * (present @ present.T >= _LEAST_ROWS))
