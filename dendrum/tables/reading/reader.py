"""One pass over a table: chunks for the store on the way, and the summary at the end."""

from collections.abc import Iterator
from contextlib import closing
from typing import IO

import polars as pl

from dendrum.errors import InputError
from dendrum.tables.ahead import ahead
from dendrum.tables.cells import stored_name
from dendrum.tables.chunks import CHUNK_BYTES
from dendrum.tables.reading.format import Batch, Format
from dendrum.tables.reading.formats import open_format
from dendrum.tables.reading.inference.summarising import summarise
from dendrum.tables.reading.layouts.baskets import with_baskets
from dendrum.tables.reading.layouts.matrices import with_matrix
from dendrum.tables.reading.layouts.totals import without_totals
from dendrum.tables.reading.options import ReadOptions
from dendrum.tables.reading.packing import Packer
from dendrum.tables.reading.tallies.table import TableTally
from dendrum.tables.summary import TableSummary

#: A chunk pays a fixed price for each column, so a very wide table gets larger chunks.
_LEAST_CHUNK_ROWS = 256


class Reading:
    """A table on its way in. `summary` is there once `chunks` or `batches` has been run to its end."""

    summary: TableSummary

    def __init__(self, format: Format) -> None:
        self._format = format
        #: The columns that came as text in a format that has numbers too.
        self._sent_as_text: set[int] = set()

    def chunks(self) -> Iterator[pl.DataFrame]:
        """Frames of about CHUNK_BYTES. Their dtypes may differ, so each has to be stored by itself."""
        for batch in self.batches():
            pieces = max(1, min(round(batch.estimated_size() / CHUNK_BYTES), batch.height // _LEAST_CHUNK_ROWS))
            yield from batch.iter_slices(-(-batch.height // pieces))

    def batches(self) -> Iterator[pl.DataFrame]:
        """The same rows as `chunks`, in whatever sizes the format finds cheapest."""
        tally = TableTally()
        with closing(ahead(self._packed())) as packed:
            batches: Iterator[Batch] = packed
            for stage in (with_matrix, with_baskets, without_totals):
                batches = stage(batches, self._format)
            for columns in batches:
                tally.add(columns, self._format.names or [])
                yield pl.DataFrame({stored_name(position): column for position, column in enumerate(columns)})
        if self._format.kind == "table":
            for position in self._sent_as_text:
                tally.columns[position].dtypes.add(pl.String())
        self.summary = summarise(self._format, tally)

    def _packed(self) -> Iterator[Batch]:
        """The format's batches in stored form, within the limits. There is at least one, and none is empty."""
        format, limits, packer = self._format, self._format.options.limits, Packer(self._format)
        rows = size = 0
        for name in ("skip_rows", "skip_footer"):
            if getattr(format.options, name) and not format.is_all_text:
                raise InputError(f"{name}: Only CSV and xlsx have lines to skip. Send this table without them.")
        for batch in format.batches():
            if not batch or not len(batch[0]):
                continue
            if format.options.header and format.names is None and not format.is_all_text:
                raise InputError("header: Only CSV, xlsx and a list of lists can have a header in their first row.")
            limits.check_shape(rows + len(batch[0]), len(batch))
            for position, column in enumerate(batch):
                size += int(column.estimated_size())
                if column.dtype == pl.String and column.null_count() < len(column):
                    lengths = column.alias("").str.len_bytes()
                    row = lengths.arg_max() or 0
                    where = f"row {rows + row:,} of column {format.name_of(position)[:80]!r}"
                    limits.check("max_cell_bytes", lengths[row], f"A cell has more than {{}} bytes, in {where}")
                    if not format.is_all_text:
                        self._sent_as_text.add(position)
            limits.check_unpacked(size)
            rows += len(batch[0])
            yield packer.pack(batch)
        if not rows:
            hint = " With curl, send it by --data-binary: -d takes out its line ends." * (
                format.read_as["format"] == "csv"
            )
            raise InputError(f"The table has no rows.{hint}" if format.names else "The table is empty.")
        longest = max(map(len, format.names or [""]))
        limits.check("max_cell_bytes", longest, "A column's name has more than {} bytes")
        packer.report()


def read_table(
    stream: IO[bytes], options: ReadOptions | None = None, media_type: str | None = None, filename: str | None = None
) -> Reading:
    """Start on a file. Its faults come as InputError, from here or from `chunks`."""
    return Reading(open_format(stream, options or ReadOptions(), media_type or "", filename or ""))
