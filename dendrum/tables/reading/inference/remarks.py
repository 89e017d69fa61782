"""Warnings about the cells that a column's type does not fit, or reads as other than they were written."""

import re

from dendrum.tables.dates import MONTH_AND_YEAR_OR_DAY
from dendrum.tables.reading.inference import headings
from dendrum.tables.reading.tallies.columns import Tally
from dendrum.tables.summary import FLAG_TYPES, NUMBER_TYPES, WORD_TYPES, Column, listed
from dendrum.tables.words import TOTAL_LABEL


def remarks_on(column: Column, tally: Tally, *, is_stated: bool) -> list[str]:
    usable, warnings = tally.rows - column.missing, []
    is_numbers = column.type in NUMBER_TYPES and not column.levels
    if is_numbers and tally.infinite:
        warnings.append(f"Column {column.name!r} has infinite values, which count as missing: {tally.infinite:,}.")
    coded = tally.numbers.count - usable if column.missing_codes else 0
    if column.missing_codes:
        codes = " and ".join(f"{code:.10g}" for code in column.missing_codes)
        warnings.append(
            f"Column {column.name!r} has {codes} far from its other values, which counts as missing: {coded:,}. "
            f"If it is a measurement, upload with types={column.name}:numeric."
        )
    is_dates = column.type == "date" and any(tally.dates.valid.values())
    stray = tally.dates.first_stray.get(column.dates or "") if is_dates else tally.first_word
    first = " The first is {1!r}, in row {0:,}.".format(*stray) if stray else ""
    strays = tally.numbers.count + tally.words + tally.lengths.total() - usable - coded
    what = "numbers" if is_numbers else {"date": "dates", "vector": f"lists of {column.width} numbers"}.get(column.type)
    if what and strays:
        where = "" if column.type == "vector" else first
        warnings.append(
            f"Column {column.name!r} has cells that are not {what}, which count as missing: {strays:,}.{where}"
        )
    elif not is_stated and 0 < tally.words < tally.numbers.count and column.type not in FLAG_TYPES:
        warnings.append(
            f"Column {column.name!r} is mostly numbers, but was read as {column.type} for its {tally.words:,} other "
            f"cells.{first} To count them as missing, add types={column.name}:numeric."
        )
    elif not is_stated and column.type in WORD_TYPES and _is_mostly_dates(column, tally):
        warnings.append(
            f"Column {column.name!r} is mostly dates, but was read as {column.type}, since no one order of day and "
            f"month fits nearly all its cells. To count the others as missing, add types={column.name}:date."
        )
    if is_dates and tally.spellings and all(re.fullmatch(MONTH_AND_YEAR_OR_DAY, word) for word in tally.spellings):
        warnings.append(
            f"Column {column.name!r} has dates such as {min(tally.spellings)!r}, which were read as a month and a "
            "year. If the number is a day, write the year too."
        )
    if sums := [word for word in tally.spellings or () if column.type in WORD_TYPES and re.search(TOTAL_LABEL, word)]:
        warnings.append(
            f"Column {column.name!r} has {listed(sums)}. If those rows add up others, take them out of the file: "
            "they are clustered like any other."
        )
    aliases = column.aliases or {}
    if merged := [f"{other!r} as {category!r}" for other, category in aliases.items() if category is not None]:
        warnings.append(
            f"Column {column.name!r} spells some categories in several ways. It was read with {', '.join(merged[:5])}"
            f"{' and more' if len(merged) > 5 else ''}. If letter case matters, add match_case=true."
        )
    return warnings


def _is_mostly_dates(column: Column, tally: Tally) -> bool:
    is_code = headings.suggests(column.name, headings.CODE)
    return 2 * max(tally.dates.valid.values()) > tally.words + tally.numbers.count and not is_code
