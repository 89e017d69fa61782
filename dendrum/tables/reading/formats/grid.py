"""Where the table lies in a grid of cells that a person made: below titles, under a header or none, above totals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import polars as pl

from dendrum.tables.dates import has_date_shape
from dendrum.tables.numerals import CLOCK, is_numeral
from dendrum.tables.reading.format import FIRST_ROW_IS_DATA, Format
from dendrum.tables.reading.formats.joined_files import COLUMNS_SEEN, Joints, bare
from dendrum.tables.reading.layouts.baskets import names_a_column, names_baskets_and_items
from dendrum.tables.words import LAST_ROW_LABEL, says_nothing

Row: TypeAlias = Sequence[str]

#: The rows that are looked at from the top, and from the bottom.
HEAD_ROWS = 200
TAIL_ROWS = 10
_MOST_TITLE_ROWS = 50
_YEAR = re.compile(r"(18|19|20)\d\d")
_NOTE = re.compile(r"(?i)^(```|#|\*|©|\(?\d+ rows|(sources?|notes?)\s*:|\x1a)")


@dataclass(frozen=True)
class _Shape:
    """What a row's cells are, by position."""

    cells: list[str]
    values: set[int]
    words: set[int]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def repeats(self, other: "_Shape") -> bool:
        return bare(self.cells) == bare(other.cells)


def _shapes(rows: Sequence[Row]) -> list[_Shape]:
    trimmed = [[cell.strip() for cell in row[:COLUMNS_SEEN]] for row in rows]
    text = pl.Series(list({cell for row in trimmed for cell in row}), dtype=pl.String)
    is_number = is_numeral(text) | text.cast(pl.Float64, strict=False).is_not_nan().fill_null(False)
    dates = set(text.filter(has_date_shape(text) & ~is_number))
    values = set(text.filter(is_number | text.str.contains(r"^(?i:true|false|\[[-\d.].*)$"))) | dates
    not_words = values | set(text.filter(says_nothing(text)))
    shapes = [
        _Shape(
            row,
            {at for at, cell in enumerate(row) if cell in values},
            {at for at, cell in enumerate(row) if cell not in not_words},
        )
        for row in trimmed
    ]
    moments = dates | set(text.filter(text.str.contains(CLOCK)))
    for at in range(COLUMNS_SEEN if moments else 0):
        # A date or a time of day over a column of numbers is its heading.
        column = [shape for shape in shapes if at in shape.values]
        if len(column) > 1 and [shape for shape in column if shape.cells[at] in moments] == column[:1]:
            column[0].values.remove(at)
            column[0].words.add(at)
    return shapes


class Grid:
    """Reads the head of a grid into the format's names, `read_as` and warnings."""

    def __init__(self, head: Sequence[Row], format: Format) -> None:
        self._format, self._options = format, format.options
        self._rows = rows = _shapes(head)
        filled = [at for at, row in enumerate(rows) if row.filled]
        self._body = body = [rows[at] for at in filled[len(filled) // 3 :][len(filled) == 2 :]]
        #: The columns that hold numbers or dates, where a word is a heading.
        self._valued = {
            at
            for at in {at for row in body for at in row.values}
            if sum(at in row.values for row in body) >= sum(at in row.words for row in body)
        }
        #: None where there is no header to look for again.
        self.joints: Joints | None = None
        #: The table's first row, and its first row of data.
        self.top = self.start = filled[0] if filled else len(rows)
        if not filled:
            return
        if self._options.skip_rows is None:
            self.top = self.start = self._find_top(filled)
            if self.top > filled[0]:
                format.warnings.append(
                    f"The lines above the table were left out, starting with {_quoted(rows[filled[0]])}. "
                    "If they belong to it, add skip_rows=0."
                )
        has_header = self._has_header() if self._options.header is None else self._options.header
        format.read_as |= {"header": has_header, "skip_rows": self.top + (self._options.skip_rows or 0)}
        if has_header:
            format.names = [" ".join(name.split()) for name in head[self.top]]
            format.names[0] = format.names[0].removeprefix("# ")
            self.start += 1
            if self._options.header is None and self.start < len(rows) - 1 and self._is_units(rows[self.start]):
                format.warnings.append(
                    f"The row of units under the header was left out: {_quoted(rows[self.start])}. "
                    "If it is data, add header=true."
                )
                self.start += 1
            if self._options.skip_rows != 0:
                above_data = {at - self.top: rows[at].cells for at in filled if at < self.start}
                self.joints = Joints(above_data, is_header_unlike_data=self._is_unlike_data(rows[self.top]))

    def _is_unlike_data(self, header: _Shape) -> bool:
        """Whether no row of data can be spelled like the header. Among nothing but words, any may."""
        others = [row for row in self._rows[self.start :] if row.filled and not row.repeats(header)]
        if (self._options.header and header.words and len(header.filled) > 1) or names_baskets_and_items(header.filled):
            return True
        if not others:
            return False
        if not header.words and not header.cells[0] and all(row.cells[0] for row in others):
            return True
        for at in self._valued & header.values:
            heading, cells = header.cells[at], [row.cells[at] for row in others if at in row.values]
            if heading.isdigit() and all("." in cell or "," in cell for cell in cells):
                return True
            if _YEAR.fullmatch(heading) and not any(map(_YEAR.fullmatch, cells)):
                return True
        return bool(self._valued & header.words)

    def _find_top(self, filled: list[int]) -> int:
        top, rows_of_data = filled[0], 0
        for place, at in enumerate(filled[: min(_MOST_TITLE_ROWS, len(filled) - 1)]):
            is_repeat = self._rows[at].repeats(self._rows[top])
            if place and not is_repeat and all(self._is_title(above, at) for above in filled[:place]):
                top = at
            rows_of_data += bool(self._valued) and self._valued <= self._rows[at].values
            if rows_of_data > 3:
                break
        return top

    def _is_title(self, above: int, at: int) -> bool:
        """Whether one row is a title, a remark or a row of group names over another that starts the table."""
        title, row = self._rows[above], self._rows[at]
        is_apart = any(not between.filled for between in self._rows[above:at])
        is_heading = bool(self._valued) and len(self._valued & row.words) > len(self._valued) / 2
        if title.filled[0].startswith(("```", "#")) and len(title.filled) < max(2, len(row.filled)):
            return title.filled[0].startswith("```") or len(row.filled) > 1 or is_heading
        if title.cells.index(title.filled[0]) in title.values:
            return False
        if self._options.may_be_ragged:
            return len(title.filled) == 1 < len(row.filled) and (is_apart or is_heading) and len(row.words) > 1
        if len(title.filled) == 1 < len(row.filled):
            is_row_names_header = title.cells[0] == "" and len(row.filled) == 2 and not (is_heading or is_apart)
            return not is_row_names_header
        if is_heading:
            names, others = len(set(row.filled)), len(set(title.filled))
            is_groups = others < names and (others < len(title.filled) or 2 * others <= names + 1)
            return is_groups or (is_apart and others <= names and not _is_bracketed(row))
        return 2 * len(title.filled) <= len(row.filled) and (is_apart or len(title.cells) < len(row.cells))

    def _has_header(self) -> bool:
        row = self._rows[self.top]
        below = [other for other in self._rows[self.top + 1 :] if other.filled]
        if names_baskets_and_items(row.filled):
            below = [other for other in below if not other.repeats(row)]
        if self._options.kind == "baskets":
            is_even = len({len(other.filled) for other in [row, *below]}) == 1
            has_flags = len(row.words) > 1 and bool(self._valued & row.words)
            items = {cell for other in below for cell in other.filled}
            is_short = any(1 < len(row.cells) < len(other.filled) for other in below)
            if has_flags or (any(map(names_a_column, row.filled)) and items.isdisjoint(row.filled) and not is_short):
                return True
            if not is_even or len(row.filled) == 1 or not items.isdisjoint(row.filled):
                return False
        elif self._options.may_be_ragged and len(row.filled) == 1 < len(below):
            return False
        if self._valued & row.words or not below:
            return bool(row.words) or not row.values
        if self._valued & row.values:
            if self._are_numbers_headings(row, below):
                if row.filled[0] != "0":
                    self._format.warnings.append(
                        "The first row was read as the header. If it is data, add header=false."
                    )
                return True
        else:
            again = sum(any(other.cells[at : at + 1] == [row.cells[at]] for other in below) for at in row.words)
            if again <= len(row.filled) / 2:
                return True
        self._format.warnings.append(FIRST_ROW_IS_DATA)
        return False

    def _are_numbers_headings(self, row: _Shape, below: list[_Shape]) -> bool:
        """Years, wavelengths, or the 0, 1, 2 that pandas writes."""
        if not row.cells[0] and len(row.filled) == len(row.cells) - 1 and all(other.cells[0] for other in below):
            first_cells = [other.cells[0] for other in below]
            if 0 not in self._valued or first_cells[:3] in (["0", "1", "2"], ["1", "2", "3"], row.filled[:3]):
                return True
        numbers = pl.Series([row.cells[at] for at in sorted(row.values)]).cast(pl.Float64, strict=False).to_list()
        if None in numbers:
            return False
        second = pl.Series(below[0].cells).cast(pl.Float64, strict=False).drop_nulls().to_list()
        if not _rise_evenly(numbers):
            # A series may lack some years.
            return len(numbers) > 4 and _are_years(numbers) and not any(1800 < one < 2100 for one in second[-3:])
        are_whole = all(cell.isdigit() for at, cell in enumerate(row.cells) if at in row.values)
        over_fractions = are_whole and all(
            "." in other.cells[at] or "," in other.cells[at] for other in below for at in other.values
        )
        if are_whole and numbers == list(range(len(numbers))):
            return over_fractions or len(below) + 1 != len(numbers) > 2
        are_years = are_whole and _are_years(numbers) and numbers[1] - numbers[0] in (1, 5, 10)
        return (are_years or len(numbers) > 4 - 2 * over_fractions) and not (len(second) > 2 and _rise_evenly(second))

    def _is_units(self, row: _Shape) -> bool:
        if row.filled and all(cell == "-" for cell in row.filled) and len(self._rows[self.top].filled) > 1:
            return True
        if row.values or not self._valued & row.words or any(len(cell) > 16 for cell in row.cells):
            return False
        only_over_values = row.words <= self._valued and len(self._rows[self.top].filled) > 1
        return _is_bracketed(row) or only_over_values or len(self._valued & row.words) > max(1, len(self._valued) / 2)

    def count_footer(self, tail: Sequence[Row]) -> int:
        """How many of the grid's last filled rows are totals or notes."""
        rows = [row for row in _shapes(tail) if row.filled]
        count = self._options.skip_footer
        if count is None:
            count = 0
            while count < len(rows) - 1 and self._is_footer(rows[-1 - count], rows[: -1 - count]):
                count += 1
            if count:
                self._format.warnings.append(
                    f"The rows of totals or notes below the table were left out: {count}, starting with "
                    f"{_quoted(rows[-count])}. If they are data, add skip_footer=0."
                )
        if count:
            self._format.read_as["skip_footer"] = count
        return count

    def without_headings(self, frame: pl.DataFrame) -> pl.DataFrame:
        return self.joints.taken_from(frame) if self.joints else frame

    def report_left_out(self, empty_rows: int) -> None:
        if empty_rows:
            self._format.read_as["empty_rows"] = empty_rows
            self._format.warnings.append(f"Rows with nothing in them were left out: {empty_rows:,}.")
        if self.joints:
            self.joints.report(self._format)

    def _is_footer(self, row: _Shape, above: list[_Shape]) -> bool:
        first = row.filled[0]
        at, is_wide = row.cells.index(first), max(len(other.filled) for other in self._body) > 1
        if self._options.may_be_ragged or any(
            other.cells[at : at + 1] == [first] for other in above + self._body[:-TAIL_ROWS]
        ):
            return first == "```"
        if len(row.filled) == 1 and (row.words or _NOTE.match(first)):
            return first == "```" or (is_wide and (bool(_NOTE.match(first)) or (at in self._valued and " " in first)))
        is_total = bool(re.match(LAST_ROW_LABEL, first) and row.values and len(row.words) == 1)
        return is_total and not self._options.keep_totals


def _rise_evenly(numbers: list[float]) -> bool:
    steps = [after - before for before, after in pairwise(numbers)]
    return all(step > 0 and abs(step - steps[0]) < 1e-6 * step for step in steps)


def _are_years(numbers: list[float]) -> bool:
    steps = list(pairwise(numbers))
    return bool(steps) and all(1800 < before < after < 2100 and after.is_integer() for before, after in steps)


def _is_bracketed(row: _Shape) -> bool:
    return all(cell[0] in "([" for cell in row.filled)


def _quoted(row: _Shape) -> str:
    return repr(", ".join(row.filled)[:60])


def without_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    def is_filled(name: str) -> pl.Expr:
        column = pl.col(name)
        return (
            (column.str.strip_chars() != "").fill_null(False)
            if frame.schema[name] == pl.String
            else column.is_not_null()
        )

    if (first := frame.to_series()).dtype != pl.String and not first.has_nulls():
        return frame
    if frame.select(is_filled(frame.columns[0]) & is_filled(frame.columns[-1])).to_series().all():
        return frame
    return frame.filter(pl.any_horizontal(map(is_filled, frame.columns)))
