"""One sheet of an xlsx workbook. Its reader holds the sheet whole, so the sheet is measured first."""

import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import polars as pl

from dendrum.errors import InputError
from dendrum.tables.cells import stored_name
from dendrum.tables.reading.format import Batch, Format
from dendrum.tables.reading.formats import workbook_xml
from dendrum.tables.reading.formats.columnar import spooled
from dendrum.tables.reading.formats.grid import HEAD_ROWS, TAIL_ROWS, Grid, without_empty_rows
from dendrum.tables.reading.formats.python_rows import checked_text
from dendrum.tables.reading.options import ReadOptions
from dendrum.tables.summary import listed

_BATCH_CELLS = 1 << 20


class WorkbookFormat(Format):
    is_all_text = True

    def __init__(self, stream: IO[bytes], options: ReadOptions) -> None:
        super().__init__(options, format="xlsx")
        self._stream = stream

    def batches(self) -> Iterator[Batch]:
        # fastexcel is slow to import, so only those who send a workbook pay.
        import fastexcel

        try:
            with spooled(self._stream) as file:
                archive = zipfile.ZipFile(file)
                if place := workbook_xml.measure(archive, self.options.limits):
                    self.warnings.append(
                        f"The workbook has errors such as #DIV/0!, which count as missing. One is in {place}."
                    )
                file.seek(0)
                sheet = self._with_zeros(self._cells(fastexcel.read_excel(file.read())), archive)
        except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
            cause = str(error).partition("\n")[0][:200].rstrip(".")
            raise InputError(f"The workbook is damaged, or cannot be read: {cause}.") from error
        sheet = sheet.slice(self.options.skip_rows or 0)
        grid = Grid(sheet.head(HEAD_ROWS).fill_null("").rows(), self)
        body = grid.without_headings(sheet.slice(grid.start))
        body, height = without_empty_rows(body) if body.width > 1 else body, body.height
        grid.report_left_out(height - body.height)
        body = body.head(max(0, body.height - grid.count_footer(body.tail(TAIL_ROWS).fill_null("").rows())))
        for part in body.iter_slices(max(256, _BATCH_CELLS // max(body.width, 1))):
            yield part.get_columns()

    def _cells(self, workbook: Any) -> pl.DataFrame:
        """The chosen sheet as text, from its first row."""
        names = workbook.sheet_names
        load = partial(workbook.load_sheet, header_row=None, skip_rows=0)
        sheet = self._choose(load(name, dtypes="string") for name in self._candidates(names))
        name = sheet.name
        self.read_as |= {"sheet": name, "sheets": names}
        if self.options.sheet is None and len(names) > 1:
            self.warnings.append(f"The sheet {name!r} was read. The workbook has {listed(names)}: choose with sheet.")
        if not sheet.width or not sheet.height:
            raise InputError(f"The sheet {name!r} is empty.")
        # As text, a number is cut to nine decimals.
        pairs = zip(pl.DataFrame(sheet), pl.DataFrame(load(name, dtypes="float")), strict=True)
        frame = pl.DataFrame({stored_name(at): _exact(text, values) for at, (text, values) in enumerate(pairs)})
        self.own_numbers = set(range(frame.width))
        if self.options.decimal or any(column.str.contains(r"\d,\d").any() for column in frame):
            # As booleans, the cells that were typed as text are null.
            typed = pl.DataFrame(load(name, dtypes="boolean"))
            # Whole numbers read the same under either mark.
            own = (frame.to_series(at).filter(column.is_not_null()) for at, column in enumerate(typed))
            self.own_numbers = {at for at, numbers in enumerate(own) if numbers.str.contains(".", literal=True).any()}
        return frame

    def _with_zeros(self, sheet: pl.DataFrame, archive: zipfile.ZipFile) -> pl.DataFrame:
        """A postcode is often the number 1234 under a format that shows it as 01234."""
        found = workbook_xml.padded_cells(archive, self.read_as["sheet"])
        if found is None:
            return sheet
        found = found.filter(pl.col("row").is_between(0, sheet.height - 1), pl.col("column") < sheet.width)
        columns = sheet.get_columns()
        for (at, format), cells in found.group_by("column", "format"):
            columns[at].scatter(cells["row"], workbook_xml.padded(columns[at].gather(cells["row"]), format))
        return pl.DataFrame(columns)

    def _choose(self, sheets: Iterator[Any]) -> Any:
        """The first visible sheet that is more than a cover, or else the longest."""
        passed = []
        for sheet in sheets:
            if self.options.sheet is not None or (sheet.visible == "visible" and sheet.width > 1 and sheet.height > 3):
                return sheet
            passed.append(sheet)
        return max(passed, key=lambda sheet: (sheet.visible == "visible", sheet.height))

    def _candidates(self, names: list[str]) -> list[str]:
        asked = self.options.sheet
        if not names:
            raise InputError("The workbook has no sheet.")
        if asked is None:
            return names
        alike = [name for name in names if name.strip().casefold() == asked.strip().casefold()]
        numbered = [name for number, name in enumerate(names) if str(number) == asked]
        if not alike + numbered:
            raise InputError(f"The workbook has no sheet {asked!r}. It has {listed(names)}.")
        return alike + numbered


def _exact(text: pl.Series, values: pl.Series) -> pl.Series:
    text = checked_text(text.cast(pl.String)).str.strip_suffix(" 00:00:00").replace("", None)
    is_cut = (text.cast(pl.Float64, strict=False) != values) & values.is_not_nan()
    return values.cast(pl.String).zip_with(is_cut.fill_null(False), text)
