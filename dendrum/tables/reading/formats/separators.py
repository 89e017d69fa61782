"""Which mark parts a file's fields, judged from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

#: In the order that settles a tie: a comma inside a field is far more common than a tab.
_CANDIDATES = "\t;|,"
_LONE_NUMBER = re.compile(r"\s*[-+]?(\d+|\d{1,3}([. ]\d{3})+)(,\d+)?\s*$")

# The module's own limit is below that of a cell, which the reader checks itself.
csv.field_size_limit(2**31 - 1)


def split_rows(lines: Iterable[str], separator: str, *, strict: bool = False, padded: bool = True) -> Any:
    """A `csv.reader`. Spaces may align the fields, so a run of them is one separator.

    With `padded`, a field loses the spaces before it, and may have a quote after those.
    """
    if separator == " ":
        lines = (line.strip(" \n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=strict)


def find_separator(lines: list[str], *, may_be_ragged: bool) -> str:
    lines = [line for line in lines if line.strip()]
    # Under a heading of one field, 1,5 is one number.
    if len(lines) > 1 and not re.search(r"[,;\t|]|^[\d\s.+-]*$", lines[0]) and all(map(_LONE_NUMBER.match, lines[1:])):
        return ";" if any("," in line for line in lines) else ","
    # R's write.table quotes each heading, and has none over its row names.
    if re.fullmatch(r'("[^"]*" )+"[^"]*"\s*', "".join(lines[:1])):
        return " "
    agreements = {mark: _agreement(lines, mark) for mark in _CANDIDATES}
    best = max(agreements, key=agreements.__getitem__)
    if agreements[best] > (0.9 if may_be_ragged else 0.3):
        return best
    text = "".join(lines)
    present = [mark for mark in _CANDIDATES if mark in (text if may_be_ragged else "".join(lines[:1]))]
    if present:
        return max(present, key=lambda mark: sum(mark in line for line in lines))
    fields = "".join(lines[1:]).split()
    numbers = sum(bool(re.match(r"[-+.]?\d[\d.,eE+-]*$", field)) and field.count("-") < 2 for field in fields)
    is_even = _agreement(lines, " ") == 1 and numbers > len(fields) / 2
    return " " if is_even or (may_be_ragged and numbers > 0.6 * len(fields)) else ","


def _agreement(lines: list[str], mark: str) -> float:
    """The share of the rows that have the commonest number of fields, counting only those with several."""
    if not any(mark in line for line in lines):
        return 0
    rows = list(split_rows(lines, mark))
    # Quotes that end inside a field show that the fields were parted in the wrong places.
    widths = Counter(len(row) for row in rows if len(row) > 1)
    misplaced = sum(any(cell.endswith('"') and not cell.startswith('"') for cell in row) for row in rows)
    return (max(widths.values(), default=0) - misplaced / 10) / len(rows)
