"""Tables that a caller of the library already holds: arrays, frames and lists."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from dendrum.errors import InputError
from dendrum.tables.reading.format import Format
from dendrum.tables.reading.formats.frames import declare_order, from_series
from dendrum.tables.reading.formats.python_rows import RowCollector, column_of
from dendrum.tables.reading.options import ReadOptions

#: Transposing this many cells at a time stays within the processor's cache.
_TRANSPOSE_CELLS = 1 << 15


class InMemory(Format):
    def __init__(self, table: Any, options: ReadOptions) -> None:
        super().__init__(options, format="memory")
        self._table = table

    def batches(self) -> Iterator[list[pl.Series]]:
        table = self._table
        # pandas is no dependency, and whoever holds one of its frames has imported it.
        pandas = sys.modules.get("pandas")
        if isinstance(table, pl.LazyFrame):
            table = table.collect()
        elif isinstance(table, pl.Series) or (pandas and isinstance(table, pandas.Series)):
            table = table.to_frame()

        if isinstance(table, pl.DataFrame):
            self.names = table.columns
            yield [from_series(self, position, series) for position, series in enumerate(table)]
        elif pandas and isinstance(table, pandas.DataFrame):
            if not pandas.api.types.is_numeric_dtype(table.index) and table.index.nlevels == 1:
                table = table.reset_index(names=table.index.name or "", allow_duplicates=True)
                self.declared_types[0] = "identifier"
            self.names = [str(name) for name in table.columns]
            yield [self._from_pandas(position, series) for position, (_, series) in enumerate(table.items())]
        elif isinstance(table, Mapping):
            self.names = [str(name) for name in table]
            yield self._from_mapping(table)
        elif isinstance(table, list | tuple | range):
            rows = RowCollector(self)
            columns = rows.columns(table)
            self.names = rows.names
            yield columns
        elif hasattr(table, "__array__"):
            yield self._from_array(table)
        else:
            raise InputError(
                f"A {type(table).__name__} is not a table. "
                "Pass a NumPy array, a pandas or polars frame, a list of rows or the path of a file."
            )

    def _from_mapping(self, table: Mapping[Any, Any]) -> list[pl.Series]:
        are_lists = all(
            hasattr(values, "__len__") and not isinstance(values, str | Mapping) for values in table.values()
        )
        if not are_lists or len(set(map(len, table.values()))) > 1:
            raise InputError("A dict must map each column's name to a list of values, all of one length.")
        return [
            self._from_vector(position, values)
            if isinstance(values, np.ndarray) and values.ndim == 1
            else column_of(list(values), self.options.limits)
            for position, values in enumerate(table.values())
        ]

    def _from_array(self, table: Any) -> list[pl.Series]:
        array = np.asarray(table)
        if array.ndim not in (1, 2):
            raise InputError(f"The array has {array.ndim} dimensions. Pass one of rows by columns.")
        if array.dtype.names and array.ndim == 1:
            self.names = list(array.dtype.names)
            return [self._from_vector(position, array[name]) for position, name in enumerate(self.names)]
        if np.ma.is_masked(table):
            array = array.astype(object)
            array[table.mask] = None
        columns = array[np.newaxis] if array.ndim == 1 else _transposed(array)
        return [self._from_vector(position, values) for position, values in enumerate(columns)]

    def _from_vector(self, position: int, values: np.ndarray) -> pl.Series:
        if values.dtype.kind == "c":
            raise InputError("Complex numbers have no place in a table. Pass their real and imaginary parts.")
        if values.dtype.kind not in "biuf":
            return column_of(values.tolist(), self.options.limits)
        native = np.float64 if values.dtype.kind == "f" else values.dtype.newbyteorder("=")
        return from_series(self, position, pl.Series(values.astype(native, copy=False)))

    def _from_pandas(self, position: int, series: Any) -> pl.Series:
        if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biufc":
            return self._from_vector(position, series.to_numpy())
        if series.dtype.name == "category":
            self.declared_types[position] = "categorical"
            if series.dtype.ordered:
                declare_order(self, position, list(series.dtype.categories))
        try:
            converted = pl.Series(series.rename(""))
        except (ValueError, TypeError, OverflowError, NotImplementedError):
            # Arrow takes no column of mixed Python objects.
            return column_of(series.astype(object).where(series.notna(), None).tolist(), self.options.limits)
        return from_series(self, position, converted)


def _transposed(array: np.ndarray) -> np.ndarray:
    """The array with each column in one run of memory."""
    if array.flags.f_contiguous:
        return array.T
    columns = np.empty(array.shape[::-1], array.dtype)
    step = max(64, _TRANSPOSE_CELLS // array.shape[1])
    for start in range(0, len(array), step):
        columns[:, start : start + step] = array[start : start + step].T
    return columns
