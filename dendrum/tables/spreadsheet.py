"""Frames to an xlsx workbook, in which every text is text, whatever it starts with."""

from collections.abc import Iterable, Iterator
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from dendrum.errors import InputError
from dendrum.tables.cells import EXACT_INTEGERS, as_text

# Excel's own limits. The header takes a row.
_MOST_ROWS = 2**20 - 1
_MOST_COLUMNS = 2**14
_MOST_CHARACTERS = 32_767


def check_fit(rows: int, columns: int = 0) -> None:
    if rows > _MOST_ROWS or columns > _MOST_COLUMNS:
        raise InputError(
            f"A sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns, and this answer has more. "
            "Ask for csv or parquet, or for a part of it."
        )


def workbook(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    """The rows pass through a temporary file, so the first bytes come only after the last frame."""
    import xlsxwriter

    with TemporaryDirectory() as folder:
        path = Path(folder, "rows.xlsx")
        with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book:
            sheet, row = book.add_worksheet("rows"), 0
            sheet.freeze_panes(1, 0)
            for frame in frames:
                check_fit(max(row - 1, 0) + frame.height, frame.width)
                flat = [as_text(column.alias("")) if column.dtype.is_nested() else column for column in frame]
                for cells in [*([] if row else [frame.columns]), *zip(*(one.to_list() for one in flat), strict=True)]:
                    for position, cell in enumerate(cells):
                        _write(sheet, row, position, cell)
                    row += 1
        with path.open("rb") as file:
            yield from iter(lambda: file.read(1 << 20), b"")


def _write(sheet: Any, row: int, position: int, cell: Any) -> None:
    if (type(cell) is float and isfinite(cell)) or (type(cell) is int and abs(cell) < EXACT_INTEGERS):
        sheet.write_number(row, position, cell)
    elif type(cell) is bool:
        sheet.write_boolean(row, position, cell)
    elif cell is not None and cell == cell:
        text = str(cell)
        if len(text) > _MOST_CHARACTERS:
            raise InputError(
                f"Row {row - 1:,} has a cell of over {_MOST_CHARACTERS:,} characters, which a sheet cannot hold. "
                "Ask for csv or parquet, or for other columns."
            )
        if text.startswith("<r>"):
            # XlsxWriter would take it for markup of its own, and write it unescaped.
            sheet.write_rich_string(row, position, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(row, position, text)
