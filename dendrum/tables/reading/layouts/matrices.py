"""Distance and similarity matrices: told from tables, checked cell by cell, and stored as a full square with names.

A matrix is symmetric or not only once all of it is seen, so one that may be waits in a temporary file.
"""

from collections.abc import Iterator
from itertools import chain
from tempfile import TemporaryFile
from typing import IO

import polars as pl

from dendrum.errors import InputError
from dendrum.tables import cells
from dendrum.tables.reading.format import Batch, Format
from dendrum.tables.reading.layouts.matrix_cells import DIAGONALS, ROUNDING, Matrix
from dendrum.tables.summary import MATRIX_KINDS, listed

_LENGTH_BYTES = 8


def with_matrix(batches: Iterator[Batch], format: Format) -> Iterator[Batch]:
    """The batches of the matrix if the table is one, and else its own."""
    first, is_stated = next(batches), format.options.kind in MATRIX_KINDS
    batches = chain([first], batches)
    is_open = format.options.kind is None and not format.options.types
    has_names = is_open and _names_its_columns(first, format.names)
    if not (is_stated or has_names or (is_open and _has_even_diagonal(first))):
        yield from batches
        return
    with TemporaryFile() as spool, TemporaryFile() as scratch:
        rows = width = 0
        for batch in batches:
            _spool(batch, spool)
            rows, width = rows + len(batch[0]), len(batch)
            if rows > width + 1 and (not is_stated or format.names):
                break
        matrix, headers = None, format.names
        order = _order_by_names(_replayed(spool), headers) if headers and rows < width else None
        try:
            matrix = Matrix(format, rows, len(order) if order else width, scratch)
            if order and headers:
                matrix.fill(([batch[at] for at in order] for batch in _replayed(spool)), [headers[at] for at in order])
            else:
                matrix.fill(_replayed(spool), headers)
            matrix.check()
        except InputError as error:
            if is_stated:
                raise
            if matrix and matrix.has_matching_names and matrix.has_diagonal:
                raise InputError(f"{error.detail} If this is no matrix, add kind=table.") from None
            if (has_names and any(cells.as_numbers(column).count() for column in first)) or (
                matrix and matrix.is_square
            ):
                format.warnings.append(f"The table looks like a matrix, but was read as rows. {error.detail}")
        else:
            if is_stated or matrix.is_telling:
                if order and (others := [name for at, name in enumerate(headers or ()) if name and at not in order]):
                    format.warnings.append(f"Columns that name no row of the matrix were left out: {listed(others)}.")
                yield from matrix.batches()
                return
        yield from _replayed(spool)
    yield from batches


def _spool(batch: Batch, spool: IO[bytes]) -> None:
    """Each batch is Arrow IPC by itself, after its length, since the dtypes may differ."""
    packed = pl.DataFrame({cells.stored_name(at): column for at, column in enumerate(batch)}).write_ipc_stream(None)
    spool.write(packed.getbuffer().nbytes.to_bytes(_LENGTH_BYTES))
    spool.write(packed.getbuffer())


def _replayed(spool: IO[bytes]) -> Iterator[Batch]:
    spool.seek(0)
    while length := int.from_bytes(spool.read(_LENGTH_BYTES)):
        yield pl.read_ipc_stream(spool.read(length)).get_columns()


def _order_by_names(batches: Iterator[Batch], headers: list[str]) -> list[int] | None:
    """The position of the column of names, and then that of each row's own column, if no other column has numbers."""
    numeric: set[int] = set()
    ends: dict[int, list[str]] = {0: [], len(headers) - 1: []}
    for batch in batches:
        if len(batch) != len(headers):
            return None
        numeric |= {at for at, column in enumerate(batch) if column.dtype != pl.String}
        for at, names in ends.items():
            names += cells.as_text(batch[at]).str.strip_chars().fill_null("").to_list()
    for at, names in ends.items():
        positions = {header: position for position, header in enumerate(headers) if position != at}
        order = [positions[name] for name in dict.fromkeys(names) if name and name in positions]
        if len(order) == len(names) >= len(headers) - 3 and numeric <= {at, *order}:
            return [at, *order]
    return None


def _names_its_columns(batch: Batch, headers: list[str] | None) -> bool:
    """Whether the first or the last column starts with the names of other columns."""
    if not headers or len(batch[0]) > len(batch) + 1:
        return False
    for column in (batch[0], batch[-1]):
        names = set(column.head(16).drop_nulls()) if column.dtype == pl.String else set()
        if len(names.intersection(headers)) > max(1, len(names) / 2):
            return True
    return False


def _has_even_diagonal(batch: Batch) -> bool:
    """Whether the diagonal starts with zeros or with ones, with or without a column of names before it."""
    if len(batch[0]) > len(batch):
        return False
    for start in (0, 1):
        steps = range(min(len(batch[0]), len(batch) - start, 16))
        diagonal = [cells.as_numbers(batch[start + step].slice(step, 1))[0] for step in steps]
        for value in DIAGONALS.values():
            if diagonal and all(cell is not None and abs(cell - value) <= ROUNDING for cell in diagonal):
                return True
    return False
