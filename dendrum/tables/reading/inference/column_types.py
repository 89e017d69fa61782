"""A column's type, decided from its name and the tally of all its cells."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from dendrum.errors import InputError
from dendrum.tables import dates
from dendrum.tables.cells import BASKETS, VECTORS
from dendrum.tables.reading.inference import headings
from dendrum.tables.reading.inference.categories import Categories, categories_of
from dendrum.tables.reading.inference.identifiers import LEAST_EVIDENCE, WholeNumbers
from dendrum.tables.reading.inference.remarks import remarks_on
from dendrum.tables.reading.options import ReadOptions
from dendrum.tables.reading.tallies.columns import Tally
from dendrum.tables.summary import FLAG_TYPES, ITEMS, MAX_CATEGORIES, NUMBER_TYPES, WORD_TYPES, Column, Holds, listed
from dendrum.tables.words import FLAG_WORDS, MISSING_WORDS, TICKS, fold, in_order

#: A column is numbers, dates or vectors with stray cells when at least this share of its cells are.
_LEAST_SHARE = 0.9


@dataclass
class Inference:
    name: str
    #: The name as it was sent, if the table has names.
    header: str | None
    tally: Tally
    options: ReadOptions
    #: The column's place among several. Row numbers and row names stand first. None if it is the only column.
    place: int | None
    #: The order of day and month that the table's columns show, if they agree on one.
    date_order: str | None
    #: False in a matrix, where 999 is a distance like any other.
    may_have_codes: bool
    #: Whether it stands where R and pandas write the numbers of their rows.
    may_number_rows: bool

    def column(self, declared_type: str | None) -> tuple[Column, list[str]]:
        """The column, and warnings about its cells. The user's type is binding, and the format's is not."""
        column = self._described
        if self._stated_type:
            column = column.as_type(self._stated_type)
        else:
            column = column.as_type(self._inferred_type())
            with suppress(InputError):
                column = column.as_type(declared_type) if declared_type else column
        is_unstated_amount = column.type == "numeric" and not self._stated_type
        if is_unstated_amount and self.may_have_codes and (codes := self._missing_codes()):
            column = self._with_statistics(column, codes)
        if column.type == "date" and self._date_doubt:
            raise InputError(
                f"Column {self.name!r} has dates such as {self._date_doubt.strip()!r}, where the day or the month may "
                "come first. Add dates=day_first or dates=month_first."
            )
        if column.type in WORD_TYPES and column.holds in ("integers", "floats") and self.tally.has_spelled_numbers:
            # As codes, 1.10 is not 1.1, and 12E3 is not 12000.
            column = replace(column, holds="text")
        if column.holds == "text" and self._categories and (column.levels or column.type in WORD_TYPES):
            # Two ids that differ in letter case are two ids.
            merges = column.type in ("categorical", "ordinal")
            aliases = {word: to for word, to in self._categories.aliases.items() if merges or to is None}
            column = replace(column, aliases=aliases or None)
        usable, distinct = self._count_values(column)
        column = replace(column, missing=self.tally.rows - usable, distinct=distinct)
        return column, remarks_on(column, self.tally, is_stated=bool(self._stated_type))

    @property
    def has_id_name(self) -> bool:
        return self._is_named(headings.ID)

    def _is_named(self, pattern: re.Pattern[str]) -> bool:
        return headings.suggests(self.header, pattern)

    @property
    def _stated_type(self) -> str | None:
        return "identifier" if self.name == self.options.id_column else self.options.types.get(self.name)

    @cached_property
    def _categories(self) -> Categories | None:
        spellings = self.tally.spellings
        return None if spellings is None else categories_of(spellings, match_case=self.options.match_case)

    @cached_property
    def _flags(self) -> set[bool] | None:
        """The answers that the words give, if all are yes or no."""
        if self.tally.spellings is None:
            return None
        words = {fold(word) for word in self.tally.spellings}.difference(MISSING_WORDS)
        return {FLAG_WORDS[word] for word in words} if words <= FLAG_WORDS.keys() else None

    @property
    def _is_ticked(self) -> bool:
        tally = self.tally
        if not tally.spellings or tally.numbers.count or tally.lengths or not 0 < tally.words < tally.rows:
            return False
        return all(fold(word) in TICKS for word in tally.spellings)

    @cached_property
    def _described(self) -> Column:
        """All that holds of the column under any type."""
        tally, numbers = self.tally, self.tally.numbers
        zeros_and_ones = numbers.distinct is not None and numbers.distinct <= {0.0, 1.0}
        binary = zeros_and_ones and self._flags is not None and numbers.count + tally.words > 0
        column = Column(self.name, "text", holds=self._holds(), binary=binary, first_row=tally.first_row)
        if BASKETS in tally.dtypes:
            mean = sum(length * count for length, count in tally.lengths.items()) / max(tally.lengths.total(), 1)
            return replace(column, type=ITEMS, width=len(tally.items), mean=mean)
        column = replace(
            column, dates=self._dates(), width=max(tally.lengths, key=tally.lengths.__getitem__, default=None)
        )
        if self._is_ticked:
            return replace(column, binary=True, ticked=True)
        if not numbers.count:
            return replace(column, levels=self._categories and in_order(self._categories.counts))
        return self._with_statistics(column, [])

    def _with_statistics(self, column: Column, codes: list[float]) -> Column:
        numbers = self.tally.numbers
        moments = numbers.moments(without=codes)
        return replace(
            column,
            min=moments.min,
            max=moments.max,
            mean=moments.mean,
            std=moments.std,
            heavy_tailed=numbers.is_heavy_tailed(without=codes),
            missing_codes=codes or None,
        )

    def _missing_codes(self) -> list[float]:
        codes = self.tally.numbers.missing_codes()
        if codes and self._is_named(headings.TRADE_OR_PLACE):
            return [code for code in codes if code <= -999 or code > 9999]
        return codes

    def _holds(self) -> Holds:
        tally = self.tally
        if tally.dtypes == {pl.Boolean()}:
            return "booleans"
        if tally.dtypes in ({VECTORS}, {BASKETS}):
            return "lists"
        if not tally.dtypes or tally.has_leading_zeros or tally.floats_lose_digits:
            return "text"
        if tally.dtypes == {pl.Int64()}:
            return "integers"
        return "floats" if tally.dtypes <= {pl.Int64(), pl.Float64()} else "text"

    def _dates(self) -> str | None:
        """How the column would be read as dates."""
        tally, numbers = self.tally, self.tally.numbers
        if any(tally.dates.valid.values()):
            return self.options.dates or shown_date_order(tally) or self.date_order or dates.DAY_FIRST
        is_stated = self._stated_type == "date"
        if numbers.count and (is_stated or self._is_named(headings.DATE)):
            if numbers.all_whole and 1900_01_01 <= numbers.min <= numbers.max <= 2199_12_31:
                return dates.DAY_FIRST
            # From 1927 to 2119: a smaller number may be a year or a day of the month.
            if (0 if is_stated else 10_000) <= numbers.min <= numbers.max <= 80_000:
                return dates.SERIAL
        # From 1990 to 2039. Hardly an amount stays within these.
        if numbers.count and 32_874 <= numbers.min <= numbers.max <= 51_135 and self._is_named(headings.EVENT):
            return dates.SERIAL
        return None

    @property
    def _date_doubt(self) -> str | None:
        doubt = self.tally.dates.doubt
        is_settled = self.options.dates or shown_date_order(self.tally) or self.date_order
        # No country writes the month first between points.
        return None if is_settled or not doubt or re.match(r"\s*\d+\.", doubt) else doubt

    def _inferred_type(self) -> str:
        tally, column, numbers = self.tally, self._described, self.tally.numbers
        filled = numbers.count + tally.words + tally.lengths.total()
        if column.type == ITEMS:
            return ITEMS
        if column.ticked:
            return "boolean"
        if column.width:
            return "vector" if tally.lengths[column.width] >= _LEAST_SHARE * filled else "text"
        # A lone F is more likely female than false, and NO beside NA is Norway.
        words = list(self._categories.counts) if self._categories else []
        if column.binary and self._flags and (len(self._flags) > 1 or len(words) == 1 < len(words[0])):
            return "boolean"
        dated = max(tally.dates.valid.values()) or numbers.count
        if column.dates and _nearly_all(dated, filled) and not self._is_named(headings.CODE):
            return "date"
        if self._is_numbers(filled):
            whole = WholeNumbers(self.header, tally, self.place)
            if numbers.all_whole and (self.may_number_rows or whole.are_ids):
                return "identifier"
            if not (numbers.all_whole and whole.are_codes):
                return "numeric"
        # R and pandas write their row names first, under no name.
        are_row_names = self.header == "" and self.place == 0 and tally.tells_rows_apart
        is_named_id = self.has_id_name or are_row_names
        if column.levels and len(column.levels) > 2 and not is_named_id:
            return "ordinal"
        cells, distinct = self._count_categories()
        repeats = distinct is not None and (distinct <= cells / 2 or distinct < min(cells, LEAST_EVIDENCE) or cells < 3)
        if repeats and not is_named_id:
            return "categorical"
        return "text" if tally.spaces > 2 * tally.words and not is_named_id else "identifier"

    def _is_numbers(self, filled: int) -> bool:
        """Measurements stay measurements among more stray words than a few codes such as 1, 2, 3+ do."""
        numbers = self.tally.numbers
        are_measurements = not numbers.all_whole or numbers.distinct is None or len(numbers.distinct) > LEAST_EVIDENCE
        few_words = self.tally.spellings is not None and len(self.tally.spellings) <= 5
        return _nearly_all(numbers.count, filled) or (are_measurements and few_words and numbers.count > filled / 2)

    def _count_categories(self) -> tuple[int, int | None]:
        """How many cells have a category, and how many categories there are."""
        tally = self.tally
        cells = tally.numbers.count + tally.infinite + tally.lengths.total()
        if self._categories is None:
            return cells + tally.words + tally.missing_words, None
        cells += sum(self._categories.counts.values())
        if tally.numbers.distinct is None or tally.lengths:
            return cells, None
        distinct = len(tally.numbers.distinct) + len(self._categories.counts)
        return cells, distinct if distinct <= MAX_CATEGORIES else None

    def _count_values(self, column: Column) -> tuple[int, int | None]:
        """How many cells are usable under the column's type, and how many of them differ."""
        tally, numbers = self.tally, self.tally.numbers
        if column.type in (ITEMS, "vector"):
            return tally.lengths.total() if column.type == ITEMS else tally.lengths[column.width or 0], None
        if column.type in FLAG_TYPES and column.ticked:
            return tally.rows, 2
        if column.type in FLAG_TYPES or column.holds == "booleans":
            return numbers.count + tally.words, len({*map(float, self._flags or ()), *(numbers.distinct or ())})
        if column.type == "ordinal" and column.levels:
            return self._count_levels(column.levels)
        if column.type == "date" and (valid := tally.dates.valid.get(column.dates or "")):
            return valid, self._count_categories()[1]
        if column.type in (*NUMBER_TYPES, "date") or column.holds in ("integers", "floats"):
            codes = column.missing_codes or ()
            distinct = None if numbers.distinct is None else len(numbers.distinct) - len(codes)
            return numbers.moments(without=codes).count, distinct
        return self._count_categories()

    def _count_levels(self, levels: list[str]) -> tuple[int, int | None]:
        known, numbers = set(map(fold, levels)), self.tally.numbers.distinct
        cells, distinct = self._count_categories()
        if self._categories is None or numbers is None:
            raise InputError(f"Column {self.name!r} has too many different values for the levels of an ordinal.")
        found = [*self._categories.counts, *(f"{number:g}" for number in sorted(numbers))]
        if others := [value for value in found if fold(value) not in known]:
            raise InputError(f"Column {self.name!r} also has {listed(others)}. Give each value its place in `types`.")
        return cells, distinct


def _nearly_all(count: int, filled: int) -> bool:
    """One stray cell is forgiven even in a short column."""
    return count > 0 and (count >= _LEAST_SHARE * filled or count == filled - 1 > 1)


def shown_date_order(tally: Tally) -> str | None:
    """The order of day and month under which more of the column's cells are dates."""
    day_first, month_first = tally.dates.valid.values()
    return None if day_first == month_first else dates.DAY_FIRST if day_first > month_first else dates.MONTH_FIRST
