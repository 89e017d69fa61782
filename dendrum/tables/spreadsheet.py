"""Frames to an xlsx workbook, in which every text is text, whatever it starts with.

XlsxWriter makes the workbook around the cells. It would take those one at a time, so polars spells them in bulk.
"""

import io
import re
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import numpy as np
import polars as pl

from dendrum.errors import InputError
from dendrum.tables.cells import EXACT_INTEGERS, as_text, stored_name

# Excel's own limits. The header takes a row.
_MOST_ROWS = 2**20 - 1
_MOST_COLUMNS = 2**14
_MOST_CHARACTERS = 32_767

_SHEET = "xl/worksheets/sheet1.xml"
_BATCH_CELLS = 1 << 18
#: XML cannot hold these, so a sheet spells them as _x001B_. A text that looks like such a spelling has its _ spelled.
_CONTROLS = "\x00-\x08\x0b-\x1f\ufffe\uffff"
_TO_SPELL = re.compile(f"[{_CONTROLS}]|_(?=x[0-9A-Fa-f]{{4}}[_{_CONTROLS}])")


def check_fit(rows: int, columns: int = 0) -> None:
    if rows > _MOST_ROWS or columns > _MOST_COLUMNS:
        raise InputError(
            f"A sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns, and this answer has more. "
            "Ask for csv or parquet, or for a part of it."
        )


def workbook(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    """The rows pass through a temporary file, so the first bytes come only after the last frame."""
    with TemporaryDirectory() as folder, Path(folder, "xml").open("w+b") as cells:
        corner = _write_rows(frames, cells)
        with Path(folder, "xlsx").open("w+b") as file:
            _pack(cells, corner, file)
            file.seek(0)
            yield from iter(lambda: file.read(1 << 20), b"")


def _write_rows(frames: Iterable[pl.DataFrame], file: IO[bytes]) -> str:
    """Returns the place of the last cell, as in C7."""
    from xlsxwriter.utility import xl_col_to_name

    rows, letters = 0, pl.Series()
    for frame in frames:
        check_fit(rows + frame.height, frame.width)
        if letters.is_empty():
            letters = pl.Series(map(xl_col_to_name, range(frame.width)))
            file.write(_as_xml(pl.Series(frame.columns).to_frame().transpose(), letters, -1))
        for batch in frame.iter_slices(_BATCH_CELLS // frame.width):
            file.write(_as_xml(batch, letters, rows))
            rows += batch.height
    return f"{letters[-1]}{rows + 1}"


def _as_xml(frame: pl.DataFrame, letters: pl.Series, first_row: int) -> bytes:
    """The header is row -1 of the table, and row 1 of the sheet."""
    rows, columns = np.arange(frame.height), frame.get_columns()
    numbers = pl.Series(rows + first_row + 2).cast(pl.String)
    by_dtype = defaultdict(list)
    for position, column in enumerate(columns):
        by_dtype[column.dtype].append(position)
    # Columns of one dtype are spelled as one, or a wide table would take far longer than its cells need.
    for positions in by_dtype.values():
        places = letters.gather(np.repeat(positions, len(rows))) + numbers.gather(np.tile(rows, len(positions)))
        cells = _cells(pl.concat([columns[position] for position in positions]).alias(""), places, first_row, len(rows))
        for start, position in zip(range(0, len(cells), len(rows)), positions, strict=True):
            columns[position] = cells.slice(start, len(rows)).alias(stored_name(position))
    row = pl.concat_str('<row r="' + numbers + '">', pl.all(), pl.lit("</row>"), ignore_nulls=True)
    return str(pl.DataFrame(columns).select(row.str.join()).item()).encode()


def _cells(values: pl.Series, places: pl.Series, first_row: int, height: int) -> pl.Series:
    """Null for an empty cell. None is written as a formula."""

    def spelled(rest: str, content: pl.Series) -> pl.Series:
        return pl.select(pl.format('<c r="{}"' + rest + "</c>", places, content)).to_series()

    as_words = partial(spelled, ' t="inlineStr"><is><t xml:space="preserve">{}</t></is>')
    if values.dtype == pl.Boolean:
        return spelled(' t="b"><v>{}</v>', values.cast(pl.UInt8))
    if values.dtype.is_float() or values.dtype.is_integer():
        values = values.fill_nan(None) if values.dtype.is_float() else values
        fits = values.cast(pl.Float64).abs() < (np.inf if values.dtype.is_float() else EXACT_INTEGERS)
        numbers = spelled("><v>{}</v>", values)
        return numbers if fits.all() else numbers.zip_with(fits, as_words(values))
    text = as_text(values)
    if len(too_long := (text.str.len_chars() > _MOST_CHARACTERS).arg_true()):
        raise InputError(
            f"Row {first_row + too_long[0] % height:,} has a cell of over {_MOST_CHARACTERS:,} characters, which a "
            "sheet cannot hold. Ask for csv or parquet, or for other columns."
        )
    return as_words(_escaped(text))


def _escaped(text: pl.Series) -> pl.Series:
    suspects = text.filter(text.str.contains(f"[&<>{_CONTROLS}]|_x")).unique()
    escaped = {cell: _TO_SPELL.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(cell, False)) for cell in suspects}
    return text.replace(escaped) if escaped else text


def _pack(cells: IO[bytes], corner: str, file: IO[bytes]) -> None:
    """Zip the cells into the sheet of an empty workbook."""
    import xlsxwriter

    with xlsxwriter.Workbook(empty := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet("rows").freeze_panes(1, 0)
    with zipfile.ZipFile(empty) as parts, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name in parts.namelist():
            if name != _SHEET:
                packed.writestr(name, parts.read(name))
        head, tail = parts.read(_SHEET).split(b"<sheetData/>")
        # Some readers cannot open zip64, so only a sheet that needs it gets it.
        with packed.open(_SHEET, "w", force_zip64=1.05 * cells.tell() > zipfile.ZIP64_LIMIT) as sheet:
            sheet.write(head.replace(b'<dimension ref="A1"', f'<dimension ref="A1:{corner}"'.encode()) + b"<sheetData>")
            cells.seek(0)
            shutil.copyfileobj(cells, sheet)
            sheet.write(b"</sheetData>" + tail)
