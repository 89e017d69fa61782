"""How one chunk of a column is stored, and how it is read back under any type.

A chunk is stored before the rest of the file is seen, so it assumes nothing of the column's type. It takes one of four
forms, and the chunks of one column may differ:

- typed values: numbers, booleans, vectors (lists of floats) or baskets (lists of text);
- a struct of `value` and `text`, where `text` is null but for the cells spelled otherwise (1.50, 007, NA, $1,200);
- a struct of one field, whose name is the count of decimals that all the cells were written with. It holds their
  digits as the narrowest integers that fit, which are a half or a quarter of the size of floats;
- text.

Stored columns are named by position, because polars reads names such as `*` and `^a$` as patterns.
"""

import numpy as np
import polars as pl

from dendrum.arrays import Floats
from dendrum.tables import dates
from dendrum.tables.summary import FLAG_TYPES, ITEMS, NUMBER_TYPES, Column
from dendrum.tables.words import FLAG_WORDS, TICKS, fold

VECTORS = pl.List(pl.Float64)
BASKETS = pl.List(pl.String)
#: Integers below this have 15 digits, all of which a float or a spreadsheet keeps.
EXACT_INTEGERS = 10**15
_HOLDS = {"integers": pl.Int64, "floats": pl.Float64}


def stored_name(position: int) -> str:
    return str(position)


def with_text(values: pl.Series, text: pl.Series) -> pl.Series:
    return pl.DataFrame({"value": values, "text": text}).to_struct()


def with_decimals(values: pl.Series, decimals: int) -> pl.Series:
    """The floats as they are, unless that many decimals spell each of them exactly."""
    gaps = values.is_null() if values.null_count() else None
    numbers, scale = (values if gaps is None else values.fill_null(0)).to_numpy(), 10.0**decimals
    largest = float(max(-numbers.min(initial=0), numbers.max(initial=0))) * scale + 1
    if not largest < EXACT_INTEGERS:
        return values
    digits = numbers * scale
    np.rint(digits, out=digits)
    if not (digits / scale == numbers).all():
        return values
    narrow = pl.Series(digits.astype(np.int16 if largest < 2**15 else np.int32 if largest < 2**31 else np.int64))
    return (narrow if gaps is None else narrow.set(gaps, None)).to_frame(str(decimals)).to_struct()


def parts(stored: pl.Series) -> tuple[pl.Series | None, int | None, pl.Series | None]:
    """A chunk's values as they are stored, how many of their digits are decimals, and its text."""
    if not isinstance(dtype := stored.dtype, pl.Struct):
        return (None, None, stored) if dtype == pl.String else (stored, None, None)
    values, *text = stored.struct.unnest().get_columns()
    return (values, None, text[0]) if text else (values, int(values.name), None)


def unpack(stored: pl.Series) -> tuple[pl.Series | None, pl.Series | None]:
    """A chunk's typed values and its text. Either may be absent."""
    values, decimals, text = parts(stored)
    if values is None or decimals is None:
        return values, text
    return pl.Series(values.name, as_array(values, decimals), nan_to_null=values.has_nulls()), None


def as_array(values: pl.Series, decimals: int | None) -> Floats:
    """The numbers of `parts`, with NaN for null. It may be a view."""
    numbers = values.to_numpy().astype(np.float64, copy=False)
    # Not by polars, which would multiply by the reciprocal, and so be inexact.
    return numbers / 10.0**decimals if decimals else numbers


def as_spelled(stored: pl.Series) -> pl.Series:
    """The cells in whichever dtype is written out as they were spelled."""
    values, text = unpack(stored)
    if values is None:
        return stored
    if values.dtype == BASKETS:
        return values.list.join(";")
    if values.dtype == VECTORS:
        values = "[" + values.cast(BASKETS).list.join(",") + "]"
    if text is not None:
        return text.zip_with(text.is_not_null(), values.cast(pl.String))
    return values.cast(pl.Decimal(38, int(values.name))) if stored.dtype == pl.Struct else values


def as_text(stored: pl.Series) -> pl.Series:
    return as_spelled(stored).cast(pl.String)


def as_numbers(stored: pl.Series) -> pl.Series:
    """Each cell as a Float64, or null. Infinities and NaN are still there."""
    if stored.dtype == pl.Float64:
        return stored
    values, text = unpack(stored)
    if values is None or not values.dtype.is_numeric():
        return as_text(stored).str.strip_chars().cast(pl.Float64, strict=False)
    numbers = values.cast(pl.Float64)
    if text is None or not numbers.null_count():
        return numbers
    return numbers.zip_with(numbers.is_not_null(), as_numbers(text))


def as_flags(stored: pl.Series) -> pl.Series:
    if stored.dtype == pl.Boolean:
        return stored
    if stored.dtype.is_numeric():
        return _finite(as_numbers(stored)) != 0
    return _looked_up(as_text(stored), FLAG_WORDS, pl.Boolean).fill_null(_finite(as_numbers(stored)) != 0)


def _as_ticks(stored: pl.Series) -> pl.Series:
    """New rows may say true or false instead."""
    is_ticked = _looked_up(as_text(stored), dict.fromkeys(TICKS, True), pl.Boolean)
    return is_ticked.fill_null(as_flags(stored)).fill_null(False)


def _looked_up(text: pl.Series, by_folded: dict, dtype: type[pl.DataType]) -> pl.Series:
    meanings = {word: by_folded.get(fold(word)) for word in text.drop_nulls().unique()}
    return text.replace_strict(meanings, default=None, return_dtype=dtype).cast(dtype, strict=False)


def _finite(numbers: pl.Series) -> pl.Series:
    # NumPy sees a null as NaN. It answers sooner than polars plans a query, which counts in a wide table.
    finite = np.count_nonzero(np.isfinite(numbers.to_numpy()))
    return numbers if finite == numbers.count() else numbers.set(~numbers.is_finite(), None)


def _as_vectors(stored: pl.Series, width: int) -> pl.Series:
    values, _ = unpack(stored)
    if values is None or values.dtype != VECTORS:
        return pl.Series(dtype=pl.Array(pl.Float64, width)).clear(len(stored))
    fits = (values.list.len() == width).fill_null(False)
    return (values if fits.all() else values.zip_with(fits, values.clear(len(values)))).list.to_array(width)


def _as_categories(stored: pl.Series, column: Column) -> pl.Series:
    if column.holds == "floats":
        # As categories, 2 and 2.0 are one.
        return _finite(as_numbers(stored)).cast(pl.String).str.strip_suffix(".0")
    text = as_text(original(stored, column)).str.strip_chars()
    return text.replace({"": None, **(column.aliases or {})})


def typed(stored: pl.Series, column: Column) -> pl.Series:
    """The cells as the column's type understands them, with null for every kind of missing value."""
    if column.type == "ordinal" and column.levels:
        places = {fold(level): float(place) for place, level in enumerate(column.levels)}
        return _looked_up(_as_categories(stored, column), places, pl.Float64)
    if column.type in NUMBER_TYPES:
        numbers = _finite(as_numbers(stored))
        return numbers.set(numbers.is_in(column.missing_codes), None) if column.missing_codes else numbers
    if column.type in FLAG_TYPES:
        return _as_ticks(stored) if column.ticked else as_flags(stored)
    if column.type == "date":
        if column.dates == dates.SERIAL:
            return _finite(as_numbers(stored)) - dates.SERIAL_OF_1970
        return dates.as_days(as_text(stored), column.dates)
    if column.type == "vector":
        return _as_vectors(stored, column.width or 0)
    return stored if column.type == ITEMS else _as_categories(stored, column)


def original(stored: pl.Series, column: Column) -> pl.Series:
    """The cells in the one dtype that holds all of the column's chunks without loss."""
    if column.holds == "text":
        return as_text(stored)
    if column.holds == "booleans":
        return as_flags(stored)
    values, _ = unpack(stored)
    if column.holds == "lists":
        is_lists = values is not None and values.dtype == pl.List
        return values if values is not None and is_lists else pl.Series(dtype=VECTORS).clear(len(stored))
    # A chunk of text among numbers has nothing but words for missing.
    return (stored.clear(len(stored)) if values is None else values).cast(_HOLDS[column.holds], strict=False)
