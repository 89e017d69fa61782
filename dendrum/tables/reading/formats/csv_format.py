"""Delimited text, read in blocks that end where a row does.

polars parses the blocks. One that it fails on or may misread goes to the `csv` module, which is slow, takes more, and
knows the line of a fault.
"""

import csv
import io
import re
from collections.abc import Iterator
from itertools import zip_longest

import polars as pl

from dendrum.errors import InputError, TooLargeError
from dendrum.tables.ahead import ahead
from dendrum.tables.cells import stored_name, with_decimals
from dendrum.tables.reading.format import Batch, Format
from dendrum.tables.reading.formats.grid import HEAD_ROWS, TAIL_ROWS, Grid, without_empty_rows
from dendrum.tables.reading.formats.measurements import find_measurements, hides_codes
from dendrum.tables.reading.formats.separators import find_separator, split_rows
from dendrum.tables.reading.formats.text import MAX_ROW_CHARACTERS, Text
from dendrum.tables.reading.options import ReadOptions

BLOCK_CHARACTERS = 8 << 20
#: A shorter file keeps the text of every cell.
SPELLED_CHARACTERS = 1 << 20
#: Each column of a block has a fixed cost, so a block grows with the table's width.
BLOCK_CHARACTERS_PER_COLUMN = 4096
#: A file's last block is no shorter than this, so that it holds all of a footer.
LAST_BLOCK_CHARACTERS = 1 << 14
_HEAD_CHARACTERS = 1 << 20
#: Short rows are padded with empty cells, which in a table this wide may be many times the file.
_WIDE = 64


class CsvFormat(Format):
    is_all_text = True

    def __init__(self, text: Text, options: ReadOptions) -> None:
        super().__init__(options, format="csv", encoding=text.encoding)
        self._text = text
        self._separator = ","
        self._width = self._lines_read = self._empty_rows = 0
        self._has_short_rows = False
        #: The columns that are parsed straight to floats, each with its count of decimals if that is fixed.
        self._measurements: dict[int, int | None] = {}

    def batches(self) -> Iterator[Batch]:
        grid, rows = self._read_head()
        self._measurements = candidates = self._find_measurements(rows)
        for block, is_last in ahead(self._blocks()):
            frame = self._parse(self._without_footer(block.decode(), grid).encode() if is_last else block, grid)
            yield [self._stored(position, column) for position, column in enumerate(frame)]
            # A column that had to be read as text comes back once a block of it has been plain.
            back = self._measurements.keys() | self.plain_columns
            self._measurements = {at: decimals for at, decimals in candidates.items() if at in back}
        grid.report_left_out(self._empty_rows)
        if self._has_short_rows and not self.options.may_be_ragged:
            self.warnings.append(
                "Some rows have fewer fields than the header. Their last columns are missing. "
                "If each row is a basket of items, add kind=baskets."
            )

    def _read_head(self) -> tuple[Grid, list[list[str]]]:
        """Settle the separator and the header, and stop before the first rows of data, which are returned too."""
        options, stated = self.options, None
        if hint := re.match(r'"?sep=(.)"?[,;\t]*\n', self._text.peek(4096)):
            stated, self._lines_read = hint[1] if hint[1].isascii() and hint[1] != '"' else None, 1
            self._read_line()
        for _ in range(options.skip_rows or 0):
            self._lines_read += bool(self._read_line())
        lines: list[str] = []
        size = 0
        while len(lines) < HEAD_ROWS and (size < _HEAD_CHARACTERS or len(lines) < 12) and (line := self._read_line()):
            if lines or line.strip():
                lines.append(line)
                size += len(line)
            else:
                self._lines_read += 1
        if not lines:
            raise InputError("The file is empty.")
        options.limits.check_shape(0, max(lines[0].count(mark) for mark in ",;\t|"))
        self._separator = options.separator or stated or find_separator(lines, may_be_ragged=options.may_be_ragged)
        self.read_as["separator"] = self._separator
        self.may_use_decimal_comma = self._separator == ";"

        reader, rows, ends = split_rows(lines, self._separator), [], [0]
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
        grid = Grid(rows, self)
        if self.names:
            self._split_strictly(lines[ends[grid.top] : ends[grid.top + 1]], self._lines_read + ends[grid.top])
        body = [row for row in rows[grid.start :] if not (grid.joints and grid.joints.is_heading(row))]
        self._settle_width(body, is_quoted='"' in lines[min(ends[grid.top], len(lines) - 1)])
        self._lines_read += ends[grid.start]
        self._text.unread("".join(lines[ends[grid.start] :]))
        return grid, body

    def _settle_width(self, rows: list[list[str]], *, is_quoted: bool) -> None:
        rows = [row for row in rows if any(row)]
        if self.options.kind == "baskets" and len(self.names or ()) == 1 and any(len(row) > 1 for row in rows):
            self.names = None  # One heading stands over all the items.
        if self.names is None:
            self._width = max(map(len, rows if self.options.may_be_ragged else rows[:1]), default=1)
        else:
            # R's write.table has no heading over its row names.
            one_more = len(rows) > 1 and all(len(row) == len(self.names) + 1 and row[-1] for row in rows)
            if one_more and len({row[0] for row in rows}) == len(rows) and (is_quoted or self._separator != ","):
                self.names.insert(0, "")
            elif rows and all(len(row) == len(self.names) + 1 and not row[-1].strip() for row in rows):
                self.names.append("")
            self._width = len(self.names)
        self.options.limits.check_shape(0, self._width)

    def _read_line(self) -> str:
        line = self._text.readline(MAX_ROW_CHARACTERS)
        if len(line) == MAX_ROW_CHARACTERS:
            raise self._too_long()
        return line

    def _too_long(self) -> TooLargeError:
        return TooLargeError(
            f"A row after line {self._lines_read:,} is longer than {MAX_ROW_CHARACTERS >> 20} MB, "
            "or has a quote that is never closed."
        )

    def _blocks(self) -> Iterator[tuple[bytes, bool]]:
        """Each in UTF-8, as polars takes it, with whether it is the last."""
        size = max(BLOCK_CHARACTERS, BLOCK_CHARACTERS_PER_COLUMN * self._width)
        while block := self._read_block(size):
            is_last = len(self._text.peek(LAST_BLOCK_CHARACTERS)) < LAST_BLOCK_CHARACTERS
            yield block + self._text.read(LAST_BLOCK_CHARACTERS).encode() if is_last else block, is_last

    def _read_block(self, size: int) -> bytes:
        """`size` characters, and on to the first line end that is outside quotes."""
        # Bytes are joined without the GIL, and text is not.
        block = b"".join([*map(str.encode, self._text.pieces(size)), self._read_line().encode()])
        if b'"' not in block:
            return block
        separator = re.escape(self._separator)
        # Only a quote at the start of a field opens one: 5" disk is a value like any other.
        quoted, rest = '"(?:[^"]|"")*"', rf"[^{separator}\n]*"
        field = rf' *(?:{quoted}(?:[^"{separator}\n]{rest})?|[^" {separator}\n]{rest})?'
        whole_rows = rf"\A(?:{field}[{separator}\n])*\z"
        extra, start = 0, len(block)
        while not pl.Series([block.decode()]).str.contains(whole_rows).item():
            more = self._text.read(extra) + self._read_line()
            if not more:
                break
            block, extra = block + more.encode(), extra + len(more) if extra or len(more) > 1000 else 1
            if len(block) - start > MAX_ROW_CHARACTERS:
                raise self._too_long()
        return block

    def _without_footer(self, block: str, grid: Grid) -> str:
        lines = block.rstrip().rsplit("\n", TAIL_ROWS + (self.options.skip_footer or 0))
        tail = lines[-TAIL_ROWS:]
        # A quote that is open at a line's end means that lines are not rows.
        is_simple = not any(line.count('"') % 2 for line in tail[-2:])
        count = grid.count_footer([next(split_rows([line], self._separator), []) for line in tail] if is_simple else [])
        if not count:
            return block.rstrip("\n") + "\n"
        while lines and count:
            count -= bool(lines.pop().strip(f' "{self._separator}'))
        return "\n".join(lines).rstrip("\n") + "\n"

    def _parse(self, block: bytes, grid: Grid) -> pl.DataFrame:
        if self._width > _WIDE:
            self.options.limits.check_held(block.count(b"\n") * self._width - len(block))
        frame = self._parse_quickly(block)
        if self._measurements and (frame is None or (grid.joints and grid.joints.needs_text(frame))):
            self._measurements = {}
            frame = self._parse_quickly(block)
        if frame is None:
            frame = self._parse_slowly(block.decode())
        self._lines_read += block.count(b"\n") if b'"' in block else frame.height
        frame = grid.without_headings(frame)
        # In a table of one column, an empty line is the only way to write a missing value.
        if self._width == 1:
            return frame
        filled = without_empty_rows(frame)
        self._empty_rows += frame.height - filled.height
        if filled.to_series(self._width - 1).null_count() and self._separator != " ":
            self._has_short_rows |= block.count(self._separator.encode()) < filled.height * (self._width - 1)
        return filled

    def _parse_quickly(self, block: bytes) -> pl.DataFrame | None:
        has_quotes = b'"' in block
        if self._separator == " " or (has_quotes and f'{self._separator} "'.encode() in block):
            return None
        schema = {stored_name(at): pl.Float64 if at in self._measurements else pl.String for at in range(self._width)}
        # polars takes the width from the first line, and would unpack a block that starts like a compressed file.
        first = io.BytesIO(block).readline().decode()
        is_safe = (
            first[:1] in tuple("-0123456789") and not has_quotes and first.count(self._separator) == self._width - 1
        )
        header = b"" if is_safe else f"{self._separator.join(schema)}\n".encode()
        try:
            frame = pl.read_csv(header + block, schema=schema, separator=self._separator, has_header=not is_safe)
        except pl.exceptions.PolarsError:
            return None
        frame = frame.rechunk()
        if self._measurements and hides_codes(block, frame, self._measurements, self._separator):
            return None
        if not has_quotes:
            return frame
        # Two stray quotes, as in 5" disk, can make polars run rows or fields together without a word.
        texts = [column for column in frame if column.dtype == pl.String]
        if block.count(b"\n") != frame.height:
            within_cells = sum(int(column.str.count_matches("\n", literal=True).sum()) for column in texts)
            if block.count(b"\n") != frame.height + within_cells:
                return None
        if any(column.str.contains(f'"(?s:.)*[\n{re.escape(self._separator)}]').any() for column in texts):
            return None
        return frame.with_columns(column.replace("", None) for column in texts)

    def _parse_slowly(self, block: str) -> pl.DataFrame:
        self._measurements = {}
        rows = []
        for line, row in self._split_strictly(list(io.StringIO(block, newline="\n")), self._lines_read):
            if len(row) > self._width and self.options.may_be_ragged and not self.names:
                self._width = len(row)
            elif any(cell.strip() for cell in row[self._width :]):
                raise InputError(
                    f"Line {line:,} has {len(row)} fields, and the {'header' if self.names else 'first row'} has "
                    f"{self._width}. Put quotes around values that hold {self._separator!r}. If the file is laid out "
                    "otherwise, add separator, skip_rows, or kind for baskets or a triangle of distances."
                )
            rows.append(row[: self._width])
        self.options.limits.check_shape(0, self._width)
        self.options.limits.check_held(len(rows) * self._width - len(block))
        columns = zip_longest([""] * self._width, *rows)
        return pl.DataFrame(
            pl.Series(stored_name(at), cells[1:], dtype=pl.String).replace("", None) for at, cells in enumerate(columns)
        )

    def _split_strictly(self, lines: list[str], before: int) -> list[tuple[int, list[str]]]:
        """Each row, with the number of its first line."""
        field_start = f"(?:^|(?<=[\n{re.escape(self._separator)}]))"
        outside_quotes = re.sub(f'{field_start}"(?:[^"]|"")*+"', "", "".join(lines))
        padded = self._separator == " " or bool(re.search(f'{field_start} +"', outside_quotes))
        reader = split_rows(lines, self._separator, strict=True, padded=padded)
        rows, line = [], before + 1
        try:
            for row in reader:
                rows.append((line, row))
                line = before + reader.line_num + 1
        except csv.Error:
            raise InputError(
                f"Line {line:,} has a quote that is out of place or never closed. "
                'Put quotes around such a value, and double those inside it: "5"" disk".'
            ) from None
        return rows

    def _find_measurements(self, rows: list[list[str]]) -> dict[int, int | None]:
        if self.options.decimal == "," or len(self._text.peek(SPELLED_CHARACTERS)) < SPELLED_CHARACTERS:
            return {}
        stated = {*self.options.types, self.options.id_column}
        return {at: decimals for at, decimals in find_measurements(rows).items() if self.name_of(at) not in stated}

    def _stored(self, position: int, column: pl.Series) -> pl.Series:
        decimals = self._measurements.get(position)
        return column if column.dtype == pl.String or decimals is None else with_decimals(column, decimals)
