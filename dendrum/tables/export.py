"""Rows on their way out: frames to a stream of bytes."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dendrum.arrays import SKIPPED, Floats, Labels
from dendrum.tables.ahead import ahead
from dendrum.tables.numerals import is_numeral
from dendrum.tables.source import Source
from dendrum.tables.spreadsheet import workbook
from dendrum.tables.words import ADDED_COLUMNS, ADDED_PREFIX

MEDIA_TYPES = {
    "json": "application/json",
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

_FORMULA_START = r"^[-=+@\t\r]"
#: Every cell repeats its column's name, and a piece is copied once, so that of a whole table would be huge.
_JSON_PIECE_CELLS, _LEAST_PIECE_ROWS = 1 << 18, 256


def labelled_rows(
    source: Source,
    labels: Labels,
    names: Mapping[int, str],
    silhouettes: Floats | None = None,
    *,
    row_values: Mapping[str, pl.Series] | None = None,
    columns: Sequence[str] | None = None,
    cluster: int | None = None,
    spelled: bool = False,
) -> Iterator[pl.DataFrame]:
    """The user's rows in upload order, each with its cluster, that cluster's name and its silhouette.

    `row_values` is what else the algorithm knows of each row. Those columns come last.
    `spelled` is as in `Source.originals`: set it for CSV. An unknown column is refused before the first frame.
    """
    for name in columns or ():
        source.summary.position(name)
    taken = set(source.summary.names)
    row_values = row_values or {}
    added = [*ADDED_COLUMNS, *row_values]
    while not taken.isdisjoint(added):
        added = [ADDED_PREFIX + name for name in added]

    by_label = pl.Series([names.get(label) for label in range(SKIPPED, int(labels.max()) + 1)], dtype=pl.String)

    def frames() -> Iterator[pl.DataFrame]:
        stop = 0
        for frame in source.originals(columns or None, spelled=spelled):
            start, stop = stop, stop + frame.height
            numbers = label_series(labels[start:stop])
            named = by_label.gather(labels[start:stop] - SKIPPED)
            scores = np.full(frame.height, np.nan) if silhouettes is None else silhouettes[start:stop]
            extras = [numbers, named, pl.Series(scores, nan_to_null=True)]
            for values in row_values.values():
                extras.append(values[start:stop].zip_with(numbers.is_not_null(), values.clear(frame.height)))
            frame = frame.hstack([series.alias(name) for series, name in zip(extras, added, strict=True)])
            yield frame if cluster is None else frame.filter(numbers == cluster)

    return frames()


def shown_values(names: Iterable[str], read: Callable[[str], NDArray[Any]]) -> dict[str, pl.Series]:
    """What the algorithm knows of each row, with null for NaN and "". A name that starts with _ is its own."""
    arrays = {name: read(name) for name in names if not name.startswith("_")}
    return {
        name: pl.Series(array).replace("", None) if array.dtype.kind == "U" else pl.Series(array, nan_to_null=True)
        for name, array in arrays.items()
    }


def label_series(labels: Labels) -> pl.Series:
    """Labels as users see them: null for a row that was skipped."""
    series = pl.Series("cluster", labels)
    return series.set(series == SKIPPED, None) if SKIPPED in labels else series


def encode(frames: Iterable[pl.DataFrame], format: str) -> Iterator[bytes]:
    """One file from one or more frames of the same columns, a piece at a time. JSON is a list of records."""
    return {"json": _json, "csv": _csv, "parquet": _parquet, "xlsx": workbook}[format](frames)


def encode_rows(frames: Iterable[pl.DataFrame], format: str) -> Iterator[bytes]:
    """As `encode`, but JSON is an object with the records in `rows`. Reading, encoding and sending overlap."""
    pieces = encode(ahead(frames), format)
    return ahead(chain([b'{"rows":' + next(pieces)], pieces, [b"}\n"]) if format == "json" else pieces)


def _json(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    yield b"["
    separator = b""
    for frame in frames:
        for piece in frame.iter_slices(max(_JSON_PIECE_CELLS // frame.width, _LEAST_PIECE_ROWS)):
            buffer = io.BytesIO()
            piece.write_json(buffer)
            yield separator + buffer.getbuffer()[1:-1]
            separator = b","
    yield b"]"


def _csv(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    spout: Any = _Spout()
    for index, frame in enumerate(frames):
        if index == 0:
            header = _defused(pl.Series(frame.columns, dtype=pl.String))
            header.to_frame().transpose().write_csv(spout, include_header=False)
        safe = {str(at): _defused(series) if series.dtype == pl.String else series for at, series in enumerate(frame)}
        pl.DataFrame(safe).write_csv(spout, include_header=False)
        yield spout.drain()


def _defused(text: pl.Series) -> pl.Series:
    """Put an apostrophe before what a spreadsheet would run as a formula. Signed numbers stay numbers."""
    text = text.alias("")
    is_suspect = text.str.contains(_FORMULA_START)
    if not is_suspect.any():
        return text
    suspects = is_suspect.arg_true()
    cells = text.gather(suspects)
    is_number = cells.cast(pl.Float64, strict=False).is_not_null() | is_numeral(cells)
    formulas = suspects.filter(~is_number & (cells != "-"))
    return text.clone().scatter(formulas, "'" + text.gather(formulas)) if len(formulas) else text


class _Spout(io.RawIOBase):
    """A file whose bytes can be taken away as they are written."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._pieces.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _parquet(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    # polars cannot hand out a file's row groups one by one. pyarrow is slow to import, so only those who ask pay.
    from pyarrow.parquet import ParquetWriter

    spout, writer = _Spout(), None
    for frame in frames:
        table = frame.to_arrow()
        if writer is None:
            text_columns = [name for name, dtype in frame.schema.items() if dtype == pl.String]
            writer = ParquetWriter(spout, table.schema, use_dictionary=text_columns)
        if frame.height:
            writer.write_table(table)
            yield spout.drain()
    if writer is not None:
        writer.close()
    yield spout.drain()
