"""What a column's cells have been so far."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import polars as pl

from dendrum.tables import cells, dates
from dendrum.tables.reading.tallies.numbers import NumberTally
from dendrum.tables.summary import MAX_CATEGORIES
from dendrum.tables.words import MISSING_WORDS

#: The head of a long text tells it from others well enough, and bounds what is kept.
KEPT_CHARACTERS = 1000
#: A category may be spelled in several ways.
_MOST_SPELLINGS = 4 * MAX_CATEGORIES
_LEADING_ZERO = r"^\s*[+-]?0\d[^:]*$"
_BARE_NUMBER = r"^\s*-?\d+(\.0+|\.\d*[1-9])?\s*$"
#: An integer, or an amount with its cents, that has more digits than a float.
_LONG_NUMBER = r"^\s*[+-]?(\d{16,}|\d{14,}\.\d{0,3}[1-9]0*)\s*$"


class DateTally:
    def __init__(self) -> None:
        #: How many cells are dates in each order of day and month.
        self.valid = dict.fromkeys(dates.ORDERS, 0)
        #: A cell that is a different date in each order.
        self.doubt: str | None = None
        #: The first word that is no date in each order, with its row.
        self.first_stray: dict[str, tuple[int, str]] = {}

    def add(self, words: pl.Series, counts: pl.Series, first_of: Callable[[pl.Series], tuple[int, str]]) -> None:
        shaped = dates.has_date_shape(words)
        if not shaped.any():
            return
        others, words, counts = words.filter(~shaped), words.filter(shaped), counts.filter(shaped)
        day_first, month_first = dates.as_days_in(words, dates.ORDERS)
        self.doubt = self.doubt or next(iter(words.filter(day_first != month_first).sort()), None)
        for order, days in zip(dates.ORDERS, (day_first, month_first), strict=True):
            self.valid[order] += int(counts.filter(days.is_not_null()).sum())
            if order not in self.first_stray and len(strays := pl.concat([others, words.filter(days.is_null())])):
                self.first_stray[order] = first_of(strays)


class Tally:
    def __init__(self, first_row: int = 0) -> None:
        self.first_row = first_row
        self.rows = first_row
        self.numbers = NumberTally()
        self.infinite = 0
        self.missing_words = 0
        #: Cells that are none of the above, nor empty, nor lists. The first is kept with its row, to name it.
        self.words = 0
        self.first_word: tuple[int, str] | None = None
        #: Words that an earlier cell of their batch had too.
        self.repeated_words = 0
        self.spaces = 0
        self.dates = DateTally()
        #: The trimmed cells that are no numbers. None once there are too many different ones for categories.
        self.spellings: Counter[str] | None = Counter()
        #: How many lists have each length, and the items of those that are baskets.
        self.lengths: Counter[int] = Counter()
        self.items: set[str] = set()
        self.has_leading_zeros = self.has_plus_signs = False
        #: Whether some number is written with more than its digits, as 1.10, 12E3, +44 and $5 are.
        self.has_spelled_numbers = False
        #: The dtypes of the stored chunks. String counts only where it held something of value.
        self.dtypes: set[pl.DataType] = set()
        self._has_long_numbers = False

    @property
    def floats_lose_digits(self) -> bool:
        return self._has_long_numbers and pl.Float64() in self.dtypes

    @property
    def is_empty(self) -> bool:
        return not (self.numbers.count or self.infinite or self.missing_words or self.words or self.lengths)

    @property
    def tells_rows_apart(self) -> bool:
        """Nearly: two customers may share a name."""
        is_filled = self.numbers.count + self.words >= 0.9 * self.rows
        repeated = self.repeated_words if self.spellings is None else self.words - len(self.spellings)
        return is_filled and not self.numbers.repeats and 10 * repeated <= self.rows

    @property
    def _is_huge(self) -> bool:
        return max(-self.numbers.min, self.numbers.max) >= 1e13

    def add(self, stored: pl.Series) -> None:
        values, decimals, text = cells.parts(stored)
        if stored.dtype == pl.Boolean:
            self._add_words(stored.cast(pl.String), stored.dtype)
        elif values is not None and values.dtype == pl.List:
            self._add_lists(values)
            if text is not None:
                self._add_words(text)
        elif text is not None:
            self._add_text(stored, values, text)
        elif values is not None:
            self._add_numbers(values, decimals)
        self.rows += len(stored)

    def _add_lists(self, lists: pl.Series) -> None:
        self.dtypes.add(lists.dtype)
        self.lengths.update(dict(lists.list.len().drop_nulls().alias("length").value_counts().iter_rows()))
        if lists.dtype == cells.BASKETS:
            self.items.update(lists.explode().drop_nulls().unique())

    def _add_numbers(self, series: pl.Series, decimals: int | None = None) -> None:
        dtype = series.dtype if decimals is None else pl.Float64()
        self.dtypes.add(dtype)
        numbers = cells.as_array(series, decimals)
        finite = np.isfinite(numbers)
        if not finite.all():
            self.infinite += int(np.isinf(numbers).sum())
            numbers = numbers[finite]
        self.numbers.add(numbers)
        if dtype == pl.Int64 and self._is_huge:
            self._has_long_numbers |= bool((np.abs(numbers) >= cells.EXACT_INTEGERS).any())

    def _add_text(self, stored: pl.Series, values: pl.Series | None, text: pl.Series) -> None:
        numbers = cells.as_numbers(stored).fill_nan(None)
        if numbers.count():
            is_number = numbers.is_not_null()
            # Numbers that only their text holds can only be handed back as text.
            only_in_text = values is None or (is_number & values.is_null()).any()
            self._add_numbers(numbers if values is None or only_in_text else values)
            self._note_spellings(text.filter(is_number).drop_nulls())
            if only_in_text:
                self.dtypes.add(pl.String())
            if not numbers.null_count():
                return
            text = text.set(is_number, None)
        self._add_words(text)

    def _note_spellings(self, spelled: pl.Series) -> None:
        self.has_leading_zeros = self.has_leading_zeros or spelled.str.contains(_LEADING_ZERO).any()
        if spelled.str.contains(":", literal=True).any():
            self.dtypes.add(pl.String())  # 8:10 is not handed back as 490.
        self.has_plus_signs = self.has_plus_signs or spelled.str.starts_with("+").any()
        self.has_spelled_numbers = self.has_spelled_numbers or not spelled.str.contains(_BARE_NUMBER).all()
        if self._is_huge:
            self._has_long_numbers |= spelled.str.contains(_LONG_NUMBER).any()

    def _add_words(self, text: pl.Series, dtype: pl.DataType | None = None) -> None:
        """Sort the cells that are no numbers, looking at each different one once."""
        if not text.count():
            return
        spellings, counts = text.drop_nulls().alias("cell").value_counts().get_columns()
        trimmed, counts = spellings.str.strip_chars(), counts.cast(pl.Int64)
        is_missing, is_blank = trimmed.str.to_lowercase().is_in(MISSING_WORDS), trimmed == ""
        self._add_spellings(trimmed.filter(~is_blank), counts.filter(~is_blank))
        self.missing_words += int(counts.filter(is_missing).sum())
        is_word = ~(is_missing | is_blank)
        if not is_word.any():
            return
        self.dtypes.add(dtype or pl.String())
        words, counts = spellings.filter(is_word), counts.filter(is_word)
        self.words += int(counts.sum())
        self.repeated_words += int(counts.sum()) - len(words)
        self.spaces += int((counts * trimmed.filter(is_word).str.count_matches(" ", literal=True)).sum())

        def first_of(some: pl.Series) -> tuple[int, str]:
            row = text.is_in(some.implode()).arg_true()[0]
            return self.rows + row, text[row][:80]

        self.dates.add(words, counts, first_of)
        self.first_word = self.first_word or first_of(words)

    def _add_spellings(self, spellings: pl.Series, counts: pl.Series) -> None:
        if self.spellings is not None and len(spellings) <= _MOST_SPELLINGS:
            for spelling, count in zip(spellings.str.head(KEPT_CHARACTERS), counts, strict=True):
                self.spellings[spelling] += count
        if self.spellings is not None and max(len(spellings), len(self.spellings)) > _MOST_SPELLINGS:
            self.spellings = None
