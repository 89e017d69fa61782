"""Whether a column of whole numbers names things or measures them. Where its name leaves doubt, its values decide."""

import math
import re
from dataclasses import dataclass

import polars as pl

from dendrum.tables.reading.inference import headings
from dendrum.tables.reading.tallies.columns import Tally
from dendrum.tables.summary import MAX_CATEGORIES

#: Fewer rows than this may count up, or be nearly all different, by chance.
LEAST_EVIDENCE = 20
#: A count that starts elsewhere than at 0 or 1 takes more rows to believe.
_LEAST_SERIAL_ROWS = 200
#: No ordinary measurement is a whole number of 16 digits in every row, and no telephone number has under 7.
_LEAST_LONG_ID = 1e15
_LEAST_PHONE = 1e6
#: What R's read.csv calls a column that has no name.
_NAMED_BY_R = re.compile(r"X(\.\d+)?")


def count_row_numbers(headers: list[str | None], tallies: list[Tally], *, is_text_file: bool) -> int:
    """How many of the first columns are row numbers that R or pandas wrote. Those of joined tables repeat."""
    # Beside one other column, or in an array, such a count is as likely an axis.
    if headers[0] is None and is_text_file and len(headers) > 2:
        numbers, rows = tallies[0].numbers, tallies[0].rows
        return int(numbers.counts_up and numbers.min in (0, 1) and numbers.count == rows >= LEAST_EVIDENCE)
    if headers[0] != "" or not any(headers) or not tallies[0].numbers.count:
        return 0
    count = 1
    # Each time that R reads a file and writes it again, it puts new numbers before the old. A lone X and Y are axes.
    while count + 1 < len(headers) and _NAMED_BY_R.fullmatch(headers[count] or "") and headers[count:] != ["X", "Y"]:
        numbers = tallies[count].numbers
        if not (numbers.counts_up and numbers.min == 1 and numbers.count == tallies[count].rows):
            break
        count += 1
    return count


@dataclass(frozen=True)
class WholeNumbers:
    #: The name as it was sent, if the table has names.
    header: str | None
    tally: Tally
    #: The column's place among several. None if it is the only one.
    place: int | None

    @property
    def are_ids(self) -> bool:
        numbers = self.tally.numbers
        if self._is_named(headings.AMOUNT):
            return False
        # Of two values, `patient` is a flag.
        if self._is_named(headings.NUMBER_OF_THING) or (self._is_named(headings.PERSON) and numbers.max > 2):
            are_many = numbers.distinct is None or len(numbers.distinct) >= 100
            # Over 1,000 values are hardly counts of orders, even if a few lie far out.
            are_spread = numbers.distinct is None or (are_many and self._are_spread)
            are_unique = not numbers.repeats and numbers.count >= _LEAST_SERIAL_ROWS
            return self._look_issued or self._lie_evenly or are_spread or are_unique or self._number_rows
        if self._is_named(headings.ID) or self._number_rows:
            return True
        if self._are_few or numbers.min < 0 or self._is_named(headings.MEASURE):
            return False
        if self._is_named(headings.GLUED_ID):
            return self._look_issued or self._are_spread
        return self._is_named(headings.NUMBER_OF_ANYTHING) and self._avoid_repeats

    @property
    def are_codes(self) -> bool:
        """Such as postcodes, which may repeat, and are then categories."""
        tally, least = self.tally, self.tally.numbers.min
        is_phone = least >= _LEAST_PHONE and (tally.has_plus_signs or self._is_named(headings.PHONE))
        is_long = least >= _LEAST_LONG_ID and (pl.Float64() not in tally.dtypes or tally.floats_lose_digits)
        is_long = is_long and bool(self.header) and not self._is_named(headings.TIME)
        return tally.has_leading_zeros or is_phone or is_long or self._are_named_codes

    def _is_named(self, pattern: re.Pattern[str]) -> bool:
        return headings.suggests(self.header, pattern)

    @property
    def _are_named_codes(self) -> bool:
        if self._is_named(headings.AMOUNT):
            return False
        if self._is_named(headings.KNOWN_CODE) and not self._is_named(headings.MEASURE):
            return True
        if not (self._is_named(headings.CODE) or self._is_named(headings.GLUED_ID)):
            return False
        return not self._are_small_counts if self._are_few else self._look_issued

    @property
    def _span(self) -> float:
        return self.tally.numbers.max - self.tally.numbers.min

    @property
    def _are_few(self) -> bool:
        numbers = self.tally.numbers
        return numbers.distinct is not None and len(numbers.distinct) <= min(LEAST_EVIDENCE, numbers.count / 2)

    @property
    def _are_small_counts(self) -> bool:
        """They leave few gaps, and thin out toward the largest."""
        distinct = len(self.tally.numbers.distinct or ())
        return distinct > max(5, 0.6 * self._span) and not self._lie_evenly and self._centre < 0.5

    @property
    def _look_issued(self) -> bool:
        return not self._span or self._avoid_repeats or self._have_one_length

    @property
    def _avoid_repeats(self) -> bool:
        """None comes twice, though they lie so close that chance would have made five pairs."""
        numbers = self.tally.numbers
        seen = min(numbers.count, MAX_CATEGORIES)
        return not numbers.repeats and seen >= LEAST_EVIDENCE and seen**2 / 2 > 5 * self._span

    @property
    def _have_one_length(self) -> bool:
        """Many an amount has three digits in every row, or four under a bell curve."""
        low, high = (len(f"{number:.0f}") for number in (self.tally.numbers.min, self.tally.numbers.max))
        return self.tally.numbers.min > 0 and low == high >= 4 and (low > 4 or self._are_spread)

    @property
    def _lie_evenly(self) -> bool:
        # The margin is three standard errors of the mean, and some.
        margin = 0.06 + 0.87 / math.sqrt(self.tally.numbers.count)
        return abs(self._centre - 0.5) < margin and self._are_spread

    @property
    def _are_spread(self) -> bool:
        """Amounts bunch up, at their low end or in the middle. An even spread has a deviation of 0.29 of its range."""
        return (self.tally.numbers.moments().std or 0) > self._span / 4

    @property
    def _centre(self) -> float:
        """Where the mean lies in the range, from 0 to 1."""
        return (self.tally.numbers.moments().mean - self.tally.numbers.min) / (self._span or 1)

    @property
    def _number_rows(self) -> bool:
        numbers, rows = self.tally.numbers, self.tally.rows
        if self._is_named(headings.SERIAL) and not numbers.repeats and numbers.min >= 0:
            stands_first = self.place == 0 or not self._is_named(headings.SCORE)
            return stands_first or self._span < 2 * numbers.count or rows >= _LEAST_SERIAL_ROWS
        if not numbers.counts_up or numbers.count < rows or self.place is None or self.header in (None, "0", "x", "X"):
            return False
        if self._is_named(headings.MEASURE):
            return False
        is_axis = self._is_named(headings.AXIS)
        if numbers.min in (0, 1):
            return rows >= LEAST_EVIDENCE and (self.place == 0 or not is_axis)
        return rows >= _LEAST_SERIAL_ROWS and numbers.min > 0 and not is_axis
