"""New rows, read as the clustered table's columns: by name, under its types and in its spellings.

Types are never inferred from the new rows. One row says too little, and a zip code must stay a category.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from dendrum.assignment.layout import Layout, check_present, matched_columns, matched_names
from dendrum.assignment.placement import Notes, note
from dendrum.errors import InputError
from dendrum.tables import cells, dates
from dendrum.tables.reading import Limits, ReadOptions
from dendrum.tables.reading.formats.python_rows import column_of
from dendrum.tables.source import as_source
from dendrum.tables.summary import ITEMS, Column
from dendrum.tables.words import MISSING_WORDS, fold

_LIMITS = Limits()
_LISTS = (list, tuple, set, frozenset)
_BLANKS = {"", *MISSING_WORDS}
_LARGEST = float(np.finfo(np.float64).max)


class NewRows:
    """Records, baskets, or anything that `dendrum.read` takes."""

    def __init__(self, layout: Layout, table: Any, notes: Notes) -> None:
        """What is strange about the rows goes into `notes` as they are read."""
        self._layout, self._notes = layout, notes
        self._frame = self._from_records([table] if _is_one_record(table, layout) else table)
        if self._frame is None:
            self._source = as_source(table, ReadOptions(kind=layout.summary.kind))
        self.count = self._source.summary.rows if self._frame is None else self._frame.height

    def frames(self) -> Iterator[pl.DataFrame]:
        """Typed, as the clustered table's batches are."""
        if self._frame is not None:
            yield self._frame
            return
        columns = self._layout.columns
        names = matched_columns(self._layout.summary, columns, self._source.summary)
        # A file has its own way with dates, which its upload has settled.
        orders = {name: self._source.summary.column(names[name]).dates for name in columns}
        columns = {name: replace(column, dates=orders[name]) for name, column in columns.items()}
        for stored in self._source.stored(list(names.values())):
            yield pl.DataFrame({name: self._typed(stored[names[name]], columns[name]) for name in columns})

    def _from_records(self, rows: Any) -> pl.DataFrame | None:
        """None if the rows come in another shape. Records are spared the inference that a source begins with."""
        if not isinstance(rows, list | tuple) or not rows:
            return None
        columns = self._layout.columns
        if self._layout.summary.kind == "baskets":
            return self._from_baskets(rows)
        if not all(isinstance(row, Mapping) for row in rows):
            return None
        spellings = {keys: matched_names(columns, keys) for keys in dict.fromkeys(map(tuple, rows))}
        check_present(columns, set().union(*spellings.values()), list(dict.fromkeys(chain(*spellings))))
        names = [spellings[tuple(row)] for row in rows]
        values = {name: [row.get(own.get(name)) for row, own in zip(rows, names, strict=True)] for name in columns}
        # Values that are already what their column holds skip the reading, which takes ten times as long as a search.
        plain = {name: values[name] for name, column in columns.items() if _are_plain_numbers(values[name], column)}
        others = [self._from_values(values[name], column) for name, column in columns.items() if name not in plain]
        if not plain:
            return pl.DataFrame(others)
        # By row, Polars makes all the columns in one call.
        numbers = [list(map(float, row)) for row in zip(*plain.values(), strict=True)]
        return pl.DataFrame(numbers, schema=list(plain), orient="row").hstack(others)

    def _from_baskets(self, rows: Sequence[Any]) -> pl.DataFrame | None:
        """Each is a list of items, or a record that has one, or has them in one cell as the clustered file did."""
        (column,) = self._layout.columns.values()
        if not all(isinstance(row, _LISTS) or (isinstance(row, Mapping) and column.name in row) for row in rows):
            return None
        separator = self._layout.summary.read_as.get("item_separator", ";")
        baskets = [_items(row[column.name] if isinstance(row, Mapping) else row, separator) for row in rows]
        # As any other text, items are refused if no database could keep them.
        column_of(list(chain(*baskets)), _LIMITS)
        return pl.DataFrame({column.name: self._as_levels(pl.Series(baskets, dtype=cells.BASKETS), column)})

    def _from_values(self, values: list[Any], column: Column) -> pl.Series:
        is_text = column.type == "categorical" and set(map(type, values)) == {str}
        if is_text and self._layout.vocabularies[column.name].levels >= {*values}:
            return pl.Series(column.name, values, pl.String)
        return self._typed(self._stored(values, column), column).alias(column.name)

    def _stored(self, values: list[Any], column: Column) -> pl.Series:
        stored = column_of(values, _LIMITS)
        if stored.dtype != pl.String or column.type not in ("numeric", "vector") or not stored.count():
            return stored
        # Numbers that came as text may be written as in a file: 1,5 or $1,200.
        usual = self._layout.summary.read_as.get("decimal", ".")
        is_in_doubt = stored.str.contains(r"\d,\d{3}\b").any()
        options = ReadOptions(kind="table", decimal=usual if is_in_doubt else None)
        return next(as_source({column.name: values}, options).stored([column.name])).to_series()

    def _typed(self, stored: pl.Series, column: Column) -> pl.Series:
        stored = stored.alias("")
        if column.name in self._layout.vocabularies:
            return self._as_levels(stored, column)
        if column.type == "date" and column.dates == dates.SERIAL and stored.dtype == pl.String:
            column = replace(column, dates=None)
        if column.type == "ordinal" and column.levels:
            column = replace(column, holds="floats" if stored.dtype.is_float() else "text")
        typed = cells.typed(stored, column)
        if gaps := typed.null_count():
            unread = stored.filter(typed.is_null())
            if column.missing_codes:
                unread = unread.filter(~cells.as_numbers(unread).is_in(column.missing_codes).fill_null(False))
            words = cells.as_text(unread).drop_nulls().unique().sort().head(100)
            if strange := {word for word in words if fold(word) not in _BLANKS}:
                note(self._notes.unreadable, column.name, strange)
                wanted = f"a list of {column.width} numbers" if column.type == "vector" else column.stated_type
                self._notes.wanted[column.name] = wanted
        if gaps < len(typed):
            self._notes.filled[column.name] = True
        return typed

    def _as_levels(self, stored: pl.Series, column: Column) -> pl.Series:
        vocabulary, is_baskets = self._layout.vocabularies[column.name], column.type == ITEMS
        words = stored if is_baskets else cells.as_text(stored)
        levels = {
            word: vocabulary.level_of(word)
            for word in (words.explode() if is_baskets else words).unique()
            if word is not None
        }
        unseen = (level for level in levels.values() if level is not None and level not in vocabulary.levels)
        note(self._notes.unseen, column.name, unseen)
        if not (respelled := {word: level for word, level in levels.items() if word != level}):
            return words
        if is_baskets:
            return words.list.eval(pl.element().replace(respelled)).list.drop_nulls().list.unique()
        return words.replace(respelled)


def _are_plain_numbers(values: list[Any], column: Column) -> bool:
    is_plain = column.type == "numeric" and not column.missing_codes
    return is_plain and all(type(value) in (int, float) and abs(value) <= _LARGEST for value in values)


def _is_one_record(table: Any, layout: Layout) -> bool:
    """A dict is a record unless it maps names to columns."""
    if not isinstance(table, Mapping):
        return False
    name, column = next(iter(layout.columns.items()))
    value = table.get(name, next(iter(table.values()), None))
    if column.type in ("vector", ITEMS) and hasattr(value, "__iter__") and not isinstance(value, str):
        value = next(iter(value), None)
    return isinstance(value, str) or not hasattr(value, "__len__")


def _items(cell: Any, separator: str) -> list[str]:
    items = cell.split(separator) if isinstance(cell, str) else cell if isinstance(cell, _LISTS) else [cell]
    if any(isinstance(item, (*_LISTS, Mapping)) for item in items):
        raise InputError("A basket is a list of items, each a word or a number.")
    return list({str(item) for item in items if item is not None})
