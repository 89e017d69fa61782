"""The header, with its titles and units, where it comes again because files were joined."""

from collections.abc import Sequence

import polars as pl

from dendrum.tables.reading.format import Format

#: A joined file may start with a byte order mark, behind which a quote is read as part of the cell.
_PADDING = ' \t\xa0\ufeff"'
#: The columns by which a row is judged.
COLUMNS_SEEN = 200


def bare(row: Sequence[str]) -> list[str]:
    """What a row shares with one that repeats it."""
    cells = [cell.strip(_PADDING) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


class Joints:
    """Sees all of a table's rows of data, in order."""

    def __init__(self, above_data: dict[int, list[str]], *, is_header_unlike_data: bool) -> None:
        """`above_data` has the header under 0, and each other row under how far below the header it is."""
        self._headings = {offset: bare(row) for offset, row in above_data.items()}
        self._is_sure = is_header_unlike_data
        self._count = 0
        #: Whether the last frame ended in a header, so that the next may start with its units.
        self._was_cut = False

    def is_heading(self, row: Sequence[str]) -> bool:
        return bare(row[:COLUMNS_SEEN]) in self._headings.values()

    def needs_text(self, frame: pl.DataFrame) -> bool:
        """Whether a row has the header's numbers. Only their spelling tells 0,1 from 0.0,1.0."""
        return not _rows_like(self._headings[0], frame).is_empty()

    def taken_from(self, frame: pl.DataFrame) -> pl.DataFrame:
        headers = _rows_like(self._headings[0], frame)
        if not self._is_sure:
            self._count += len(headers)
            return frame
        found = [headers]
        for offset, heading in self._headings.items():
            if offset < 0:
                # The next frame may start with the header. Right above one, a title may be worded anew.
                last = pl.int_range(frame.height + offset, frame.height, eager=True)
                is_lone = sum(map(bool, heading)) == 1 < frame.width
                found += [_rows_like(heading, frame, last), _rows_like(heading, frame, headers + offset, is_lone)]
            elif offset > 0:
                found.append(
                    _rows_like(heading, frame, pl.concat([headers + 1, pl.Series([0] * self._was_cut, dtype=pl.Int64)]))
                )
        self._was_cut = headers.max() == frame.height - 1
        rows = pl.concat(found).unique()
        self._count += len(rows)
        return frame.filter(~pl.int_range(pl.len()).is_in(rows.implode())) if len(rows) else frame

    def report(self, format: Format) -> None:
        if self._count and self._is_sure:
            format.read_as["repeated_headers"] = self._count
            format.warnings.append(
                f"Rows that repeat the header, as where files were joined, were left out: {self._count:,}. "
                "If they are data, add skip_rows=0."
            )
        elif self._count:
            format.warnings.append(
                f"Rows that are like the header were kept: {self._count:,}. If files were joined, take those rows "
                "out. If the first row is data too, add header=false."
            )


def _rows_like(
    heading: list[str], frame: pl.DataFrame, among: pl.Series | None = None, in_any_words: bool = False
) -> pl.Series:
    """The rows whose `bare` form is the heading."""
    rows = None if among is None else among.filter(among.is_between(0, frame.height - 1))
    names = [*heading, *[""] * (min(frame.width, COLUMNS_SEEN) - len(heading))]
    columns = [frame.to_series(at).alias("") for at in range(min(frame.width, COLUMNS_SEEN))]
    none = pl.Series(dtype=pl.Int64)
    # Columns that were parsed as numbers come first: they are quick to compare, and have no word in them.
    for name, cells in sorted(zip(names, columns, strict=False), key=lambda pair: pair[1].dtype == pl.String):
        cells = cells if rows is None else cells.gather(rows)
        if cells.dtype == pl.String:
            text = cells.fill_null("").str.strip_chars(_PADDING)
            is_like = text != "" if name and in_any_words else text == name
        elif not name:
            is_like = cells.is_null()
        elif (number := pl.Series([name]).cast(cells.dtype, strict=False).item()) is not None:
            is_like = cells == number
        else:
            return none
        rows = is_like.arg_true().cast(pl.Int64) if rows is None else rows.filter(is_like)
        if rows.is_empty():
            break
    return none if rows is None or len(heading) > frame.width else rows
