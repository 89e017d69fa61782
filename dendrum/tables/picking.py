"""Some rows of a table that streams, by their numbers."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from dendrum.arrays import Ints

if TYPE_CHECKING:
    from dendrum.tables.source import Source


def rows_in(frame: pl.DataFrame, start: int, rows: Ints) -> pl.DataFrame:
    """Those of the rising `rows` that are in a frame which begins at row `start`."""
    first, last = np.searchsorted(rows, [start, start + frame.height])
    return frame if last - first == frame.height else frame[rows[first:last] - start]


def frames_at(frames: Iterable[pl.DataFrame], rows: Ints) -> Iterator[pl.DataFrame]:
    """`rows` rise, and count through all the frames."""
    start = 0
    for frame in frames:
        yield rows_in(frame, start, rows)
        start += frame.height


def rows_at(frames: Iterable[pl.DataFrame], rows: Ints) -> pl.DataFrame:
    pieces = list(frames_at(frames, rows))
    if len({tuple(piece.dtypes) for piece in pieces}) > 1:
        # Cells as they were spelled are numbers in one frame and text in another.
        pieces = [piece.cast(pl.String) for piece in pieces]
    return pl.concat(pieces)


def ids_at(source: "Source", rows: Ints) -> list[Any] | None:
    """The user's own ids of these rows, in any order, if the table has ids."""
    if source.summary.id_column is None:
        return None
    wanted, order = np.unique(rows, return_inverse=True)
    return rows_at(source.originals([source.summary.id_column]), wanted).to_series().gather(order).to_list()
