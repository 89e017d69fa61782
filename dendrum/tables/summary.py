"""What is known of a table without reading it again: enough to settle a spec's defaults and refusals."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

from dendrum.errors import InputError
from dendrum.tables.words import fold

#: How a column is understood. "asymmetric" is a yes/no column in which two noes say nothing of likeness.
COLUMN_TYPES = ("numeric", "ordinal", "boolean", "asymmetric", "categorical", "date", "vector", "identifier", "text")
NUMBER_TYPES = ("numeric", "ordinal")
WORD_TYPES = ("categorical", "identifier", "text")
FLAG_TYPES = ("boolean", "asymmetric")
#: The type of the one column that holds the baskets in a dataset of that kind. No other column can take it.
ITEMS = "items"

MATRIX_KINDS = ("distances", "similarities")
KINDS = ("table", *MATRIX_KINDS, "baskets")

#: Different values are counted up to this many, which is also the most categories that a column can have.
MAX_CATEGORIES = 1000

Holds: TypeAlias = Literal["integers", "floats", "booleans", "lists", "text"]


def is_column_type(text: object) -> bool:
    """Whether this is a type's name, or the levels of an ordinal column in order, as in "S<M<L"."""
    return isinstance(text, str) and (text in COLUMN_TYPES or "<" in text)


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    #: Rows with no usable value under `type`.
    missing: int = 0
    #: None when there are more than MAX_CATEGORIES.
    distinct: int | None = None
    #: The narrowest form in which every cell can be handed back, whatever `type` makes of it.
    holds: Holds = "text"
    # Statistics of the finite numbers, when the column can be read as numbers.
    min: float | None = None
    max: float | None = None
    mean: float | None = None
    std: float | None = None
    heavy_tailed: bool = False
    #: Whether every value is true or false, or every value is 0 or 1.
    binary: bool = False
    #: Whether yes is a tick, such as x, and no is a blank.
    ticked: bool = False
    #: The words of a column that can be ordinal, lowest first.
    levels: list[str] | None = field(default=None, hash=False)
    #: The length of a vector, or the number of different items in the baskets.
    width: int | None = None
    #: How a column that can be read as dates orders 03/04: "day_first" or "month_first".
    dates: str | None = None
    #: The category that each other spelling stands for. None for a spelling of "missing".
    aliases: dict[str, str | None] | None = field(default=None, hash=False)
    #: The numbers that stand for "missing", such as -999. The statistics leave them out.
    missing_codes: list[float] | None = field(default=None, hash=False)
    #: The numeric columns that share over half their variance with this one, each with that share.
    correlated: dict[str, float] | None = field(default=None, hash=False)
    #: Stored chunks before this row lack the column: a JSON record may bring a new key at any time.
    first_row: int = 0
    #: How many empty columns before this one were stored, but are no part of the table.
    shift: int = 0

    @property
    def stated_type(self) -> str:
        """What `as_type` takes to give this type again."""
        return "<".join(self.levels) if self.type == "ordinal" and self.levels else self.type

    @property
    def is_qualitative(self) -> bool:
        """Categories, or a flag however it is written."""
        return self.type in ("categorical", *FLAG_TYPES) or self.distinct == 2

    def as_type(self, type: str, pointer: str | None = None) -> Self:
        """The column understood as another type, if its values allow that."""
        if type == self.stated_type == ITEMS:
            return self
        if "<" in type:
            if self.levels and type == "<".join(self.levels):
                return self.with_levels(self.levels)
            levels = [level.strip() for level in type.split("<")]
            if all(levels) and len(set(map(fold, levels))) == len(levels):
                return self.with_levels(levels)
            fault = "each level must be named once"
        elif type not in COLUMN_TYPES:
            fault = f"the types are {', '.join(COLUMN_TYPES)}"
        elif type == "ordinal" and self.levels:
            return self.with_levels(self.levels)
        elif type == "ordinal" and self.min is None:
            fault = "the order of its words is not known. Give that order as the type, as in low<medium<high"
        elif type in NUMBER_TYPES and self.min is None:
            fault = "it holds no numbers"
        elif type in FLAG_TYPES and not self.binary:
            fault = "it holds values other than true and false, or 0 and 1"
        elif type == "date" and not self.dates:
            fault = "it holds no dates"
        elif type == "vector" and (not self.width or self.type == ITEMS):
            fault = "it holds no lists of numbers of one length"
        else:
            return replace(self, type=type)
        raise InputError(f"Column {self.name!r} cannot have the type {type!r}: {fault}.", pointer)

    def with_levels(self, levels: list[str]) -> Self:
        return replace(self, type="ordinal", levels=levels, min=0.0, max=len(levels) - 1.0, heavy_tailed=False)

    def to_json(self) -> dict[str, Any]:
        always = ("missing", "distinct", *(("min", "max", "mean", "std") if self.type in NUMBER_TYPES else ()))
        return {
            key: value
            for key, value in vars(self).items()
            if key in always or key in ("name", "type", "holds") or value != getattr(Column, key)
        }


@dataclass(frozen=True)
class TableSummary:
    kind: str
    rows: int
    columns: tuple[Column, ...]
    id_column: str | None = None
    read_as: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    #: About how many rows differ, ids, classes and free text aside, for forecasts. None if unknown or under 1,000.
    distinct_rows: int | None = field(default=None, compare=False)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def items_column(self) -> Column | None:
        return next((column for column in self.columns if column.type == ITEMS), None)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {column.name: position for position, column in enumerate(self.columns)}

    def position(self, name: str, pointer: str | None = None) -> int:
        """Where a column stands. `pointer` is the spec's field to blame if there is no such column."""
        if name in self._positions:
            return self._positions[name]
        by_folded = {known.casefold(): known for known in self.names}
        close = get_close_matches(name.casefold()[:200], by_folded, n=1)
        hint = f"Did you mean {by_folded[close[0]]!r}?" if close else f"It has {listed(self.names)}."
        raise InputError(f"The table has no column {name!r}. {hint}", pointer)

    def column(self, name: str, pointer: str | None = None) -> Column:
        return self.columns[self.position(name, pointer)]

    def with_types(self, types: Mapping[str, str] | None, pointer: str | None = None) -> Self:
        """The same table, with some columns understood as other types."""
        if not types:
            return self
        columns = list(self.columns)
        for name, type in types.items():
            position = self.position(name, pointer)
            columns[position] = columns[position].as_type(type, pointer)
        return replace(self, columns=tuple(columns))

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "rows": self.rows,
            "columns": [column.to_json() for column in self.columns],
            "id_column": self.id_column,
            "read_as": self.read_as,
            "warnings": list(self.warnings),
            "distinct_rows": self.distinct_rows,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        columns = tuple(Column(**column) for column in data["columns"])
        fields: dict[str, Any] = {**data, "columns": columns, "warnings": tuple(data["warnings"])}
        return cls(**fields)


def listed(items: list[str] | list[int], most: int = 10) -> str:
    """The first few names or row numbers, for a message."""
    shown = ", ".join(map(repr, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
