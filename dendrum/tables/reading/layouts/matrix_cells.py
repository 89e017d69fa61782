"""The cells of a matrix: the square is found among them, a triangle mirrored, and a cell at fault named."""

from collections.abc import Iterator
from typing import IO

import numpy as np
import polars as pl

from dendrum.arrays import Flags, Floats
from dendrum.errors import InputError
from dendrum.tables import cells
from dendrum.tables.reading.format import Batch, Format
from dendrum.tables.words import MISSING_WORDS, says_nothing

DIAGONALS = {"distances": 0.0, "similarities": 1.0}
#: Programs compute the two halves apart, some in single precision.
ROUNDING = 1e-6
_BLOCK_CELLS = 1 << 22


class Matrix:
    def __init__(self, format: Format, rows: int, width: int, scratch: IO[bytes]) -> None:
        self._format, self._kind = format, format.options.kind or "distances"
        self._is_stated = format.options.kind is not None
        if not -1 <= width - rows <= 3:
            count = f"{rows:,} rows or more" if rows > width else f"{rows:,} rows"
            raise InputError(f"A matrix is square, and this table has {count} and {width:,} columns.")
        # A margin all round leaves room for the row and the column that a triangle with no diagonal lacks.
        side = max(rows, width) + 2
        self._frame: Floats = np.memmap(scratch, np.float64, "w+", shape=(side, side)).view(np.ndarray)
        self._frame[:] = np.nan
        self._values = self._frame[1 : rows + 1, 1 : width + 1]
        self._row_names: list[str] | None = None
        self._column_names: list[str] | None = None
        self._name_header = "name"
        self.is_square = self.has_matching_names = self.has_diagonal = self.is_telling = False

    @property
    def _diagonal(self) -> float:
        return DIAGONALS[self._kind]

    def fill(self, batches: Iterator[Batch], headers: list[str] | None) -> None:
        """Take the cells, and find the square among them."""
        first_cells: list[str] = []
        stray = None
        start = 0
        for batch in batches:
            first_cells += cells.as_text(batch[0]).str.strip_chars().fill_null("").to_list()
            for position, column in enumerate(batch):
                numbers = cells.as_numbers(column)
                self._values[start : start + len(column), position] = numbers.to_numpy()
                if position and not stray and numbers.null_count() and (word := _first_word(column, numbers)):
                    name = "".join((headers or [])[position : position + 1]) or f"column_{position}"
                    stray = f"Row {start + word[0]:,}, column {name!r} has {word[1]!r}"
            start += len(batch[0])
        self._column_names = headers
        self._find_square(first_cells)
        if stray:
            raise InputError(f"{stray}, which is no number.")

    def _find_square(self, first_cells: list[str]) -> None:
        rows, width = self._values.shape
        headers, left = self._column_names, 1
        while width > 1 and not (headers and headers[width - 1]) and np.isnan(self._values[:, width - 1]).all():
            width -= 1
        words = sum(
            np.isnan(number) and cell.lower() not in ("", *MISSING_WORDS)
            for cell, number in zip(first_cells, self._values[:, 0], strict=True)
        )
        if words > rows / 2 or (width == rows + 1 and all(first_cells) and len(set(first_cells)) == rows):
            self._row_names, self._name_header = first_cells, (headers and headers[0]) or "name"
            self._frame[:, 1] = np.nan
            left, width = 2, width - 1
        headers = headers and headers[left - 1 : left - 1 + width]
        self.has_matching_names = bool(headers) and headers == self._row_names
        self.is_square = rows == width > 1
        values = self._frame[1 : rows + 1, left : left + width]
        top, size = 1, rows
        if np.isnan(values).all():
            raise InputError("The matrix holds no numbers.")
        if self._is_stated:
            _align_upper_triangle(values)
            top, left, size = self._place_triangle(values, left, headers)
        elif not self.is_square:
            raise InputError("The table is not square.")
        else:
            ones, zeros = ((np.abs(values.diagonal() - value) <= ROUNDING).sum() for value in (1, 0))
            self._kind = "similarities" if ones > zeros else "distances"
            self.has_diagonal = max(ones, zeros) > rows / 2
            if not self.has_diagonal:
                raise InputError("Its diagonal is neither 0 nor 1. If it is a matrix, add kind.")
        self._values = self._frame[top : top + size, left : left + size]
        self._column_names = headers if headers and len(headers) == size else None
        if self._row_names and self._column_names and self._row_names != self._column_names:
            self._column_names = None

    def _place_triangle(self, values: Floats, left: int, headers: list[str] | None) -> tuple[int, int, int]:
        """The square's top, left and size in the frame. A triangle may lack its diagonal."""
        rows, width = values.shape
        is_lower, is_upper = np.isnan(values[0, 1:]).all(), np.isnan(values[-1, : rows - 1]).all()
        diagonal = values.diagonal()
        has_diagonal = (np.isnan(diagonal) | (diagonal == self._diagonal)).mean() >= 0.5 or self.has_matching_names
        if width == rows and (has_diagonal or not (is_lower or is_upper)):
            return 1, left, rows
        if width == rows - 1 and np.isnan(values[0]).all():
            return 1, left, rows
        if width == rows + 1 and is_upper and np.isnan(values[:, 0]).all():
            left, width = left + 1, rows
        elif width == rows + 1 and is_lower and np.isnan(values[:, -1]).all():
            width = rows
        if width != rows:
            raise InputError(f"A matrix is square, and this one has {rows:,} rows of {width:,} numbers.")
        if self._row_names:
            lacking = headers[0 if is_lower else -1] if headers else ""
            self._row_names.insert(0 if is_lower else rows, lacking)
        return (0, left, rows + 1) if is_lower else (1, left - 1, rows + 1)

    def check(self) -> None:
        """Mirror a triangle, and name the first cell that a matrix of this kind cannot have."""
        values = self._values
        diagonal = values.diagonal()
        for row in np.flatnonzero(np.abs(diagonal - self._diagonal) > ROUNDING)[:1]:
            raise InputError(f"{self._cell(row, row)}, and the diagonal of {self._kind} is {self._diagonal:g}.")
        np.fill_diagonal(values, self._diagonal)
        is_triangle = np.isnan(values[0, 1:]).all() or np.isnan(values[-1, :-1]).all()
        self._format.read_as["layout"] = "triangle" if is_triangle else "square"
        try:
            for start, block in self._blocks():
                self._check_block(start, block, is_triangle=bool(is_triangle))
        except InputError:
            del self._format.read_as["layout"]
            raise

    def _check_block(self, start: int, block: Floats, *, is_triangle: bool) -> None:
        mirror = np.ascontiguousarray(self._values[:, start : start + len(block)].T)
        if is_triangle:
            np.copyto(block, mirror, where=np.isnan(block))
        if cell := _first(~np.isfinite(block), start):
            raise InputError(f"{self._cell(*cell)}. A matrix needs a finite number for every pair.")
        if cell := _first(block < -ROUNDING if self._kind == "distances" else block > 1 + ROUNDING, start):
            rule = "Distances cannot be negative" if self._kind == "distances" else "Similarities cannot be over 1"
            raise InputError(f"{self._cell(*cell)}. {rule}.")
        if cell := _first(np.abs(block - mirror) > ROUNDING * np.abs(block).max(axis=1, keepdims=True), start):
            other = self._cell(*cell[::-1])
            raise InputError(f"The matrix is not symmetric. {self._cell(*cell)}, and r{other[1:]}.")
        self.is_telling = self.is_telling or bool((block != self._diagonal).any())

    def _cell(self, row: int, column: int) -> str:
        names = self._row_names or self._column_names
        where = f"Row {names[row]!r}, column {names[column]!r}" if names else f"Row {row:,}, column {column:,}"
        value = self._values[row, column]
        return f"{where} is {'empty' if np.isnan(value) else f'{value:.10g}'}"

    def _blocks(self) -> Iterator[tuple[int, Floats]]:
        step = max(256, _BLOCK_CELLS // len(self._values))
        return ((start, self._values[start : start + step]) for start in range(0, len(self._values), step))

    def batches(self) -> Iterator[Batch]:
        format, names = self._format, self._row_names or self._column_names
        if names and not self._row_names and all(_is_default_name(name, at) for at, name in enumerate(names)):
            names = None
        for start, block in self._blocks():
            labels = [pl.Series(names[start : start + len(block)], dtype=pl.String)] if names else []
            yield labels + [pl.Series(column) for column in np.ascontiguousarray(block.T)]
        format.kind = self._kind
        format.names = names and [self._name_header, *(self._column_names or names)]
        format.declared_types = dict(enumerate(["identifier"] * bool(names) + ["numeric"] * len(self._values)))


def _is_default_name(name: str, position: int) -> bool:
    return name in (str(position), f"column_{position}", f"V{position + 1}")


def _first(faults: Flags, start: int) -> tuple[int, int] | None:
    row, column = divmod(int(faults.argmax()), faults.shape[1])
    return (start + row, column) if faults[row, column] else None


def _first_word(column: pl.Series, numbers: pl.Series) -> tuple[int, str] | None:
    text = cells.as_text(column)
    words = (numbers.is_null() & ~says_nothing(text)).arg_true()
    return (words[0], text[words[0]][:80]) if len(words) else None


def _align_upper_triangle(values: Floats) -> None:
    """Rows that grow shorter, with nothing to fill their left, belong against the right edge."""
    width = values.shape[1]
    if width > 1 and all(
        np.isnan(row).sum() == np.isnan(row[width - at :]).sum() == at for at, row in enumerate(values)
    ):
        for at, row in enumerate(values):
            row[:] = np.roll(row, at)
