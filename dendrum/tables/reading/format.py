"""What the reader needs from a file format."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, TypeAlias

import polars as pl

from dendrum.tables.reading.options import ReadOptions

#: A run of rows, as columns. A batch may have more columns than the one before.
Batch: TypeAlias = list[pl.Series]
FIRST_ROW_IS_DATA = "The first row looks like data, and was read so. If it is the header, add header=true."


class Format(ABC):
    """The attributes need be complete only when `batches` has ended."""

    #: Whether numbers come as text. Where they do not, a cell of text is handed back as text, whatever it spells.
    is_all_text = False
    #: Whether a point is no likelier than a comma to start decimals, as in a file with semicolons.
    may_use_decimal_comma = False

    def __init__(self, options: ReadOptions, **read_as: Any) -> None:
        self.options = options
        self.kind = "table"
        #: The header as it was sent, empty and repeated names included. None where the columns have no names.
        self.names: list[str] | None = None
        #: Types that the input itself states, by position.
        self.declared_types: dict[int, str] = {}
        #: The positions of the columns whose last batch of text held nothing but numbers as Python writes them.
        self.plain_columns: set[int] = set()
        #: The positions of the columns in which the format itself wrote numbers as text, with a decimal point.
        self.own_numbers: set[int] = set()
        self.read_as = read_as
        self.warnings: list[str] = []

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """The columns are text, or in a stored form (see `cells`)."""

    def name_of(self, position: int) -> str:
        """A column's name so far, for messages and options."""
        return (self.names and position < len(self.names) and self.names[position]) or f"column_{position}"
