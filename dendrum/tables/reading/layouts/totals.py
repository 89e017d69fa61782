"""Rows that add up others, told by their arithmetic: subtotals at any depth, and a total under any label."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import chain

import numpy as np
import polars as pl

from dendrum.arrays import Flags, Floats
from dendrum.tables import cells
from dendrum.tables.reading.format import Batch, Format
from dendrum.tables.words import TOTAL_LABEL

_COLUMNS_SEEN = 50
#: Fewer numbers than this may add up to others by chance, so it takes a label to believe them.
_LEAST_TERMS = 8
#: Terms may have been rounded after they were added.
_ROUNDING, _ROUNDING_UNDER_LABEL = 1e-4, 5e-3
#: A table in which so many likely rows in a run are no totals has none.
_MOST_MISSES = 50
_MOST_RUNS = 200


def without_totals(batches: Iterator[Batch], format: Format) -> Iterator[Batch]:
    if not format.is_all_text or format.options.keep_totals or format.options.skip_footer == 0:
        yield from batches
        return
    search, count, example = _Search(), 0, ""
    batch = next(batches)
    for place, following in enumerate(chain(batches, [None])):
        if format.kind == "table" and format.options.kind in (None, "table"):
            is_last = following is None
            totals = search.totals(batch, is_last=is_last)
            if is_last and not place:
                # Totals may stand above their terms. That can be seen only in a table that is all at hand.
                rest = np.flatnonzero(~totals)[::-1]
                totals[rest] = _Search().totals([column[rest] for column in batch[:_COLUMNS_SEEN]], is_last=True)
            if totals.any():
                row = int(totals.argmax())
                spelled = (cells.as_text(column.slice(row, 1))[0] or "" for column in batch[:_COLUMNS_SEEN])
                count, example = count + int(totals.sum()), example or ", ".join(spelled)[:60]
                batch = [column.filter(~totals) for column in batch]
        if len(batch[0]):
            yield batch
        batch = following or []
    if count:
        format.read_as["totals"] = count
        format.warnings.append(
            f"Rows that are the sum of others were left out: {count:,}, starting with {example!r}. "
            "If they are data, add keep_totals=true."
        )


class _Numbers:
    """A batch's numbers, with 0 for all else. Each column is still to be divided by its scale, which spares a copy."""

    def __init__(self, batch: Batch) -> None:
        self.columns: list[np.ndarray] = []
        self.scales = np.ones(len(batch))
        for at, (values, decimals, _) in enumerate(map(cells.parts, batch)):
            if values is None or not values.dtype.is_numeric():
                self.columns.append(np.zeros(len(batch[at]), np.int8))
            else:
                self.columns.append((values.fill_null(0) if values.has_nulls() else values).to_numpy())
                self.scales[at] = 10.0 ** (decimals or 0)

    def row(self, at: int) -> Floats:
        return [column[at] for column in self.columns] / self.scales


class _Runs:
    """The runs of rows that a total may close: the one from the table's top, and one from each total that followed."""

    def __init__(self, width: int) -> None:
        #: By run and column: the sum, the largest term, and the count of terms other than 0.
        self._runs = np.zeros((1, 3, width))

    def add(self, numbers: _Numbers, rows: slice) -> None:
        if rows.start < rows.stop:
            parts = [column[rows] for column in numbers.columns]
            sums, largest, terms = self._runs.swapaxes(0, 1)
            sums += [part.sum(dtype=np.float64) for part in parts] / numbers.scales
            np.maximum(largest, [part.max() for part in parts] / numbers.scales, out=largest)
            terms += [np.count_nonzero(part != 0) for part in parts]

    def close(self, row: Floats, *, is_labelled: bool) -> int | None:
        """If the row is the sum of a run, start a new one, and return how many terms speak for that."""
        sums, largest, terms = self._runs.swapaxes(0, 1)
        rounding = _ROUNDING_UNDER_LABEL if is_labelled else _ROUNDING
        equal = (row != 0) & (np.abs(sums - row) <= rounding * np.abs(row)) & np.isfinite(row)
        # Some columns of a total may hold a mean or a share.
        fits = np.flatnonzero(3 * equal.sum(axis=1) >= max(np.count_nonzero(row), 1))
        if not len(fits):
            return None
        run = fits[-1]
        # A second copy of one large value is no evidence.
        evidence = int(terms[run, equal[run] & (row > 1.01 * largest[run])].sum())
        self._runs = self._runs[: run + 1]
        self.start()
        return evidence

    def start(self) -> None:
        self._runs = np.concatenate([self._runs[:1], self._runs[1:][-_MOST_RUNS:], np.zeros_like(self._runs[:1])])


class _Search:
    """A row is tried if it has a label such as "North Total", lacks a label that others have, or is the last."""

    def __init__(self) -> None:
        self._runs: _Runs | None = None
        self._misses = 0
        self._tries_blanks = True
        #: The terms that have added up to rows with no label.
        self._evidence = 0

    @np.errstate(over="ignore", invalid="ignore")
    def totals(self, batch: Batch, *, is_last: bool) -> Flags:
        numbers = _Numbers(batch[:_COLUMNS_SEEN])
        labelled, blank = _labels(batch) if self._misses < _MOST_MISSES else np.zeros((2, len(batch[0])), bool)
        tried = labelled | (blank & self._tries_blanks)
        before = deepcopy(self._runs), self._misses
        runs = self._runs = self._runs or _Runs(len(numbers.columns))
        totals, start, last = np.zeros_like(tried), 0, len(tried) - 1

        def close(row: int) -> int | None:
            runs.add(numbers, slice(start, row))
            return runs.close(numbers.row(row), is_labelled=labelled[row])

        for row in np.flatnonzero(tried).tolist():
            if self._misses >= _MOST_MISSES:
                break
            evidence = close(row)
            totals[row] = evidence is not None
            start, self._misses = (row + 1, 0) if totals[row] else (row, self._misses + 1)
            self._evidence += 0 if labelled[row] else evidence or 0
            if labelled[row] and not totals[row]:
                # One total that is out of date should not hide those after it.
                runs.add(numbers, slice(row, start := row + 1))
                runs.start()
        unlabelled = totals[tried & ~labelled]
        if len(unlabelled) and (self._evidence < _LEAST_TERMS or unlabelled.mean() < 0.5):
            # The blanks are gaps like any other.
            (self._runs, self._misses), self._tries_blanks = before, False
            return self.totals(batch, is_last=is_last)
        if is_last and start <= last:
            totals[last] = (close(last) or 0) >= _LEAST_TERMS
        else:
            runs.add(numbers, slice(start, last + 1))
        return totals


def _labels(batch: Batch) -> Flags:
    """Which rows are labelled as totals, and which have a blank, in the columns where labels stand."""
    labelled, blank = flags = np.zeros((2, len(batch[0])), bool)
    texts = [column for column in batch[2:_COLUMNS_SEEN] if column.dtype == pl.String]
    for place, column in enumerate([*batch[:2], *texts[:2]]):
        if (text := cells.parts(column)[2]) is not None:
            labelled |= text.str.contains(TOTAL_LABEL).fill_null(False).to_numpy()
        if 0 < column.null_count() < len(column) and (not place or column.dtype == pl.String):
            blank |= column.is_null().to_numpy()
    return flags
