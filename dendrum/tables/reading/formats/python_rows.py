"""Rows of Python values, from JSON or from a caller's lists, turned into columns."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from dendrum.errors import InputError
from dendrum.tables.cells import VECTORS, with_text
from dendrum.tables.reading.format import FIRST_ROW_IS_DATA, Format
from dendrum.tables.reading.layouts.baskets import names_baskets_and_items
from dendrum.tables.reading.options import Limits
from dendrum.tables.reading.packing import as_vectors
from dendrum.tables.words import MISSING_WORDS

_LISTS = (list, tuple, set, frozenset, np.ndarray)
_DTYPES = {int: pl.Int64, float: pl.Float64, bool: pl.Boolean, str: pl.String}
_BLANKS = frozenset(("", *MISSING_WORDS))
_NUMBER = re.compile(r"[-+]?\.?\d[\d.,]*(e[-+]?\d+)?")
#: The rows that show whether the one above them is a header.
_ROWS_SEEN = 200


class RowCollector:
    """Holds all the batches of a table to the shape of its first row: a record, a list, or a lone value."""

    def __init__(self, format: Format) -> None:
        self._format, self._options = format, format.options
        self.names: list[str] | None = None
        self._keys: dict[Any, None] = {}
        self._shape: str | None = None
        self._rows = 0
        self._width = 0

    def columns(self, rows: Sequence[Any]) -> list[pl.Series]:
        if not rows:
            return []
        is_first = self._shape is None and self.names is None
        self._check_shapes(rows)
        if is_first and isinstance(rows[0], list | tuple) and self._starts_with_header(rows):
            self._format.read_as["header"] = True
            self.names = checked_names(["" if name is None else name for name in rows[0]])
            self._width = len(self.names)
            return self.columns(rows[1:])
        limits = self._options.limits
        columns: Any
        if isinstance(rows[0], dict):
            columns = self._from_records(rows)
        elif not isinstance(rows[0], _LISTS):
            columns = [rows]
        else:
            width = max(self._width, max(map(len, rows)))
            limits.check_shape(0, width)
            limits.check_held(width * len(rows) - sum(map(len, rows)))
            columns = (cells[1:] for cells in zip_longest(range(width), *rows))
        stored = [column_of(values, limits) for values in columns]
        if not stored:
            stored = [pl.Series(dtype=pl.String).clear(len(rows))] if self._options.may_be_ragged else []
        if self._format.read_as.get("header") and self.names:
            self.names += [""] * (len(stored) - len(self.names))
        self._rows += len(rows)
        self._width = len(stored)
        return stored

    def _starts_with_header(self, rows: Sequence[Any]) -> bool:
        """Whether the first list has only words, one of them over a column of something else."""
        if self._options.header is not None:
            return self._options.header
        if set(map(kind_of, rows[0])) - {None} != {"text"} or len(rows) < 2:
            return False
        if names_baskets_and_items(list(map(str, rows[0]))):
            return True
        if self._options.kind == "baskets":
            return False
        for name, *below in zip_longest(*rows[:_ROWS_SEEN]):
            kinds = list(filter(None, map(kind_of, below)))
            if kind_of(name) and kinds.count("text") < len(kinds) / 2:
                return True
        self._format.warnings.append(FIRST_ROW_IS_DATA)
        return False

    def _from_records(self, rows: Sequence[dict[Any, Any]]) -> Iterable[Sequence[Any]]:
        self._keys.update(dict.fromkeys(rows[0]))
        is_even = set(map(len, rows)) == {len(self._keys)} and len(self._keys) > 1
        self.names = checked_names(list(self._keys))
        if is_even:
            with suppress(KeyError):
                return zip(*list(map(itemgetter(*self._keys), rows)), strict=True)
        self._keys.update(dict.fromkeys(chain.from_iterable(rows)))
        if not self._keys:
            raise InputError("The records have no fields.")
        self._options.limits.check_shape(0, len(self._keys))
        self._options.limits.check_held(len(self._keys) * len(rows) - sum(map(len, rows)))
        self.names = checked_names(list(self._keys))
        return ([row.get(key) for row in rows] for key in self._keys)

    def name_columns(self, header: Any) -> None:
        if not isinstance(header, list) or not all(isinstance(name, str | int) for name in header):
            raise InputError("'columns' must be a list of names.")
        if self._format.read_as.get("header"):
            raise InputError("The first row was read as the header, and 'columns' follows. Add header=false.")
        if self._keys:
            raise InputError("With 'columns', each row must be a list. Send records as a plain list.")
        if self._rows and len(header) != self._width:
            raise InputError(f"'columns' has {len(header)} names, and each row has {self._width} values.")
        self.names = checked_names(header)

    def _check_shapes(self, rows: Sequence[Any]) -> None:
        self._shape = self._shape or self._shape_of(rows[0])
        kinds = set(map(type, rows))
        alike = kinds == {dict} or (kinds == {list} and len(set(map(len, rows))) == 1)
        for number, row in enumerate(rows[:1] if alike else rows, self._rows):
            if (shape := self._shape_of(row)) != self._shape:
                raise InputError(
                    f"Row {number:,} is {shape}, and row 0 is {self._shape}. "
                    "Make all rows alike, or add kind for baskets or a triangle of distances."
                )

    def _shape_of(self, row: Any) -> str:
        if not isinstance(row, _LISTS):
            return "a record" if isinstance(row, dict) else "a lone value"
        return "a list" if self._options.may_be_ragged else f"a list of {len(row)}"


def kind_of(value: Any) -> str | None:
    """What the values of one column have in common. A missing one has no kind."""
    if isinstance(value, str):
        word = value.strip().lower()
        return None if word in _BLANKS else "number" if _NUMBER.fullmatch(word) else "text"
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    return "number" if type(value) in (int, float) else type(value).__name__


def checked_names(names: list[Any]) -> list[str]:
    return _text_series([str(name).strip() for name in names]).to_list()


def column_of(values: Sequence[Any], limits: Limits) -> pl.Series:
    """The stored form of a column of Python values. Mixed and nested values become their JSON text."""
    kinds = set(map(type, values)) - {type(None)}
    if any(issubclass(kind, np.generic) for kind in kinds):
        values = [value.item() if isinstance(value, np.generic) else value for value in values]
        kinds = set(map(type, values)) - {type(None)}
    try:
        if kinds == {int, float}:
            whole = [str(value) if type(value) is int else None for value in values]
            return with_text(pl.Series(values, dtype=pl.Float64), pl.Series(whole, dtype=pl.String))
        if kinds in ({int}, {float}, {bool}):
            return pl.Series(values, dtype=_DTYPES[kinds.pop()])
    except (OverflowError, TypeError):
        pass  # An integer beyond 64 bits survives as text.
    if any(issubclass(kind, (*_LISTS, dict)) for kind in kinds):
        if (vectors := _vectors(values)) is not None:
            return vectors
        limits.check("max_json_depth", _depth(values), "A value is nested more than {} levels deep")
    return _text_series(values if kinds <= {str} else [_spelled(value) for value in values])


def _vectors(values: Sequence[Any]) -> pl.Series | None:
    lists = [value.tolist() if isinstance(value, np.ndarray) else value for value in values]
    if not set(map(type, lists)) <= {list, tuple, type(None)}:
        return None
    if not set(map(type, chain.from_iterable(filter(None, lists)))) <= {int, float}:
        return None
    try:
        if None not in lists and len(set(map(len, lists))) == 1 and lists[0]:
            series = pl.Series(np.array(lists, np.float64)).cast(VECTORS)
        else:
            series = pl.Series([one and list(map(float, one)) for one in lists], dtype=VECTORS)
    except OverflowError:
        return None
    vectors = as_vectors(series)
    return vectors if vectors is not None and vectors.null_count() == series.null_count() else None


def _depth(values: Sequence[Any]) -> int:
    depth = 0
    while depth < 1000 and (nested := [value for value in values if isinstance(value, list | dict)]):
        values = [item for value in nested for item in (value.values() if isinstance(value, dict) else value)]
        depth += 1
    return depth


def _spelled(value: Any) -> str | None:
    if value is None or (isinstance(value, float) and np.isnan(value)):
        return None
    if isinstance(value, tuple | set | frozenset | np.ndarray):
        value = value.tolist() if isinstance(value, np.ndarray) else list(value)
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _text_series(values: Sequence[str | None]) -> pl.Series:
    try:
        text = pl.Series(values, dtype=pl.String)
    except (UnicodeError, TypeError) as error:
        raise InputError("Some text has half of a surrogate pair, such as \\ud83d, which is no character.") from error
    return checked_text(text)


def checked_text(text: pl.Series) -> pl.Series:
    text = text.alias("")
    if text.str.contains("\0", literal=True).any():
        raise InputError("Some text has a NUL character (\\u0000), which databases cannot keep. Remove it.")
    return text
