"""About how many of a table's rows differ, ids and classes aside. Methods that merge equal rows take less time.

Of n different hashes, the k-th smallest lies near k / n of their range (Bar-Yossef and others, 2002).
"""

import numpy as np
import polars as pl

from dendrum.tables import cells
from dendrum.tables.reading.format import Batch
from dendrum.tables.reading.tallies.columns import Tally
from dendrum.tables.words import CLASS_NAMES

#: It takes so many rows to see which columns repeat.
_LEAST_ROWS = 1000
#: The k above. The standard error is 1 over its root.
_KEPT = 4096
#: So many columns of over 1,000 values tell rows apart nearly as well as all of them.
_MOST_VARIED = 3
_ODD = 0x9E3779B97F4A7C15
_PIECE = 1 << 16


class DistinctRowTally:
    def __init__(self) -> None:
        self._hashed: list[int] | None = None
        #: The columns that looked like ids when the others were chosen.
        self._passed_over: set[int] = set()
        self._smallest = np.empty(0, np.uint64)

    def add(self, batch: Batch, tallies: list[Tally], names: list[str]) -> None:
        """Take a batch that the tallies have seen."""
        if tallies[0].rows < _LEAST_ROWS:
            return
        if self._hashed is None:
            self._hashed = self._choose(tallies, names)
        hashes = np.zeros(len(batch[0]), np.uint64)
        for position in self._hashed:
            hashes *= _ODD
            hashes += _hashes(batch[position])
        for start in range(0, len(hashes), _PIECE):
            piece = hashes[start : start + _PIECE]
            if len(self._smallest) == _KEPT:
                piece = piece[piece < self._smallest[-1]]
            merged = np.sort(np.concatenate([self._smallest, piece]))
            self._smallest = merged[np.append(True, merged[1:] != merged[:-1])][:_KEPT]

    def estimate(self, rows: int, unused: set[int]) -> int | None:
        """`unused` are the positions of ids and free text. None for a small table."""
        if self._hashed is None:
            return None
        if not self._hashed or not self._passed_over <= unused:
            return rows
        if len(self._smallest) < _KEPT:
            return len(self._smallest)
        return min(rows, round((_KEPT - 1) * 2.0**64 / float(self._smallest[-1])))

    def _choose(self, tallies: list[Tally], names: list[str]) -> list[int]:
        # Baskets differ by their items alone. The names are still those of the file's own columns.
        if items := [position for position, tally in enumerate(tallies) if cells.BASKETS in tally.dtypes]:
            return items
        varied: list[int] = []
        others: list[int] = []
        classes = {position for position, name in enumerate(names) if name.casefold() in CLASS_NAMES}
        for position, tally in enumerate(tallies):
            if tally.numbers.all_whole and tally.tells_rows_apart:
                self._passed_over.add(position)
            elif position not in classes:
                (varied if tally.numbers.distinct is None else others).append(position)
        return varied[:_MOST_VARIED] + others


def _hashes(stored: pl.Series) -> np.ndarray:
    """The same for a value in whichever form its chunk has."""
    if stored.dtype == cells.BASKETS:
        return stored.list.sort().list.join("\0").hash().to_numpy()
    values, decimals, _ = cells.parts(stored)
    if values is not None and values.dtype.is_numeric():
        values = pl.Series(cells.as_array(values, decimals))
    return (stored if values is None else values).hash().to_numpy()
