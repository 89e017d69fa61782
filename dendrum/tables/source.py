"""A table that can be read again and again in batches, from memory or from the store."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from dendrum.arrays import Floats, Ints
from dendrum.tables import cells
from dendrum.tables.picking import frames_at
from dendrum.tables.reading import Reading, ReadOptions, read_table
from dendrum.tables.reading.formats.in_memory import InMemory
from dendrum.tables.summary import Column, TableSummary

#: Yields the stored chunks in order, with at least the named columns; with None, whole.
ReadChunks: TypeAlias = Callable[[list[str] | None], Iterable[pl.DataFrame]]


class Source:
    """Frames come under the user's column names. Take a column by `frame[name]`: `pl.col` reads `*` as a pattern."""

    def __init__(self, summary: TableSummary, read_chunks: ReadChunks) -> None:
        self.summary = summary
        self._read_chunks = read_chunks

    def with_types(self, types: Mapping[str, str] | None) -> "Source":
        return Source(self.summary.with_types(types, "/types"), self._read_chunks)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        """Columns by their types, with null for every kind of missing value.

        Numbers are finite Float64, and so are ordinal words (their place in `Column.levels`) and dates (days since
        1970). Flags are Boolean, a vector is an Array of Float64, a basket a List of String, and all else String.
        """
        return self._read(columns, cells.typed)

    def load(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        """All the batches as one frame."""
        return pl.concat(self.batches(columns), rechunk=False)

    def take(self, rows: Ints, columns: Sequence[str]) -> pl.DataFrame:
        """As `load`, for some rows in any order. The others are not converted."""
        rising, order = np.unique(rows, return_inverse=True)

        def read_chunks(names: list[str] | None) -> Iterator[pl.DataFrame]:
            chunks = (chunk if names is None else chunk.select(names) for chunk in self._read_chunks(names))
            return (picked for picked in frames_at(chunks, rising) if picked.height)

        return Source(self.summary, read_chunks).load(columns)[order]

    def originals(self, columns: Sequence[str] | None = None, *, spelled: bool = False) -> Iterator[pl.DataFrame]:
        """What the user sent, for handing back.

        Numbers are numbers, unless that would lose something (007). With `spelled`, for writing as text, 1.50 stays
        1.50 too, and the frames may differ in their dtypes.
        """
        if spelled:
            return self._read(columns, lambda stored, _: cells.as_spelled(stored))
        return self._read(columns, cells.original)

    def stored(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The cells as they are stored, for `cells.typed` to read as another table's columns."""
        return self._read(columns, lambda stored, _: stored)

    def distances(self) -> Floats:
        """The square matrix of a dataset of distances. Similarities come as 1 - s."""
        size = self.summary.rows
        matrix, start = np.empty((size, size)), 0
        for frame in self.batches(self.summary.names[-size:]):
            matrix[start : start + frame.height] = frame.to_numpy()
            start += frame.height
        if self.summary.kind == "similarities":
            np.subtract(1, matrix, out=matrix)
        # A matrix is accepted with errors of rounding, and algorithms count on exact symmetry.
        for row in range(size):
            matrix[row, :row] = matrix[:row, row]
            matrix[row, row] = 0
        return np.maximum(matrix, 0, out=matrix)

    def row_names(self) -> list[str] | None:
        """What the id column calls each row, for showing."""
        if self.summary.id_column is None:
            return None
        frames = self.originals([self.summary.id_column], spelled=True)
        return [name for frame in frames for name in frame.to_series().cast(pl.String).fill_null("")]

    def _read(
        self, names: Sequence[str] | None, convert: Callable[[pl.Series, Column], pl.Series]
    ) -> Iterator[pl.DataFrame]:
        positions = range(len(self.summary.columns)) if names is None else map(self.summary.position, names)
        columns = self.summary.columns
        wanted = {cells.stored_name(at + columns[at].shift): columns[at] for at in positions}
        in_every_chunk = wanted and not any(column.first_row for column in wanted.values())
        for chunk in self._read_chunks(list(wanted) if in_every_chunk else None):
            present = set(chunk.columns)
            absent = pl.Series(dtype=pl.String).clear(chunk.height)
            yield pl.DataFrame(
                {
                    column.name: convert(chunk[stored] if stored in present else absent, column)
                    for stored, column in wanted.items()
                }
            )


def as_source(table: Any, options: ReadOptions | None = None) -> Source:
    """Take a NumPy array, a pandas or polars frame, a list of rows, a dict of columns or the path of a file."""
    if isinstance(table, Source):
        return table
    if isinstance(table, str | os.PathLike):
        with Path(table).open("rb") as stream:
            reading = read_table(stream, options, filename=Path(table).name)
            chunks = list(reading.chunks())
    else:
        reading = Reading(InMemory(table, options or ReadOptions()))
        chunks = list(reading.batches())
    return Source(reading.summary, partial(_whole, chunks))


def _whole(chunks: list[pl.DataFrame], columns: list[str] | None) -> list[pl.DataFrame]:
    """No lambda, so that a result that holds its source can be pickled."""
    return chunks
