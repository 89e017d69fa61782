"""What a user can say about how a file is to be read, and the limits that an operator sets."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import orjson
from marshmallow import Schema, ValidationError, fields, validate

from dendrum.errors import InputError, TooLargeError
from dendrum.fields import about
from dendrum.settings import Settings
from dendrum.tables.dates import ORDERS
from dendrum.tables.summary import COLUMN_TYPES, KINDS, is_column_type

FORMATS = ("csv", "json", "jsonl", "parquet", "arrow", "xlsx")
MARKS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " ", "point": "."}
#: Any file may unpack to this much, however small it is.
_ALWAYS_UNPACKED_BYTES = 64 << 20


@dataclass(frozen=True)
class Limits:
    """The settings that bound an upload."""

    #: A server's own. The library goes by its environment.
    given: Settings | None = None

    @cached_property
    def settings(self) -> Settings:
        return self.given or Settings.from_environment()

    def check(self, setting: str, amount: float, what: str) -> None:
        """Refuse an amount over a setting. `what` is a sentence, with {} for the limit."""
        if amount > (most := getattr(self.settings, setting)):
            fault = what.replace("{}", f"{most:,}", 1)
            raise TooLargeError(f"{fault}. DENDRUM_{setting.upper()} sets this limit where the table is read.")

    def check_shape(self, rows: int, columns: int) -> None:
        self.check("max_rows", rows, "The table has more than {} rows")
        self.check("max_columns", columns, "The table has more than {} columns")

    def check_unpacked(self, size: int) -> None:
        self.check("max_unpacked_bytes", size, "The file unpacks to more than {} bytes")

    def check_ratio(self, unpacked: int, packed: int) -> None:
        if unpacked > _ALWAYS_UNPACKED_BYTES:
            self.check("max_unpack_ratio", unpacked / packed, "The file unpacks to more than {} times its size")

    def check_held(self, cells: int) -> None:
        self.check("max_held_cells", cells, "Reading the file would hold more than {} cells at once, empty ones too")


@dataclass(frozen=True)
class ReadOptions:
    """`ReadOptionsSchema` describes these. None leaves the decision to the reader."""

    kind: str | None = None
    id_column: str | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    format: str | None = None
    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    dates: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    skip_footer: int | None = None
    keep_totals: bool = False
    sheet: str | None = None
    orient: str | None = None
    item_separator: str | None = None
    match_case: bool = False
    limits: Limits = field(default_factory=Limits)

    @property
    def may_be_ragged(self) -> bool:
        """Baskets and triangles have rows of different lengths."""
        return self.kind not in (None, "table")


class _Types(fields.String):
    """`zip:categorical,grade:ordinal`, or a JSON object for names that have commas."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(value, Mapping):
            types = dict(value)
        elif (text := super()._deserialize(value, *args, **kwargs).strip()).startswith("{"):
            try:
                types = orjson.loads(text)
            except orjson.JSONDecodeError as error:
                raise ValidationError(f"Not a JSON object: {error}.") from error
        else:
            pairs = (pair.rpartition(":") for pair in text.split(",") if pair)
            types = {name.strip(): type.strip() for name, _, type in pairs}
        if not all(name and is_column_type(type) and "\0" not in type for name, type in types.items()):
            raise ValidationError(f"Write column:type, with a type among {', '.join(COLUMN_TYPES)}, or S<M<L.")
        return types


class _Mark(fields.String):
    """One character, or its name, which is easier to put in a URL."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        text = super()._deserialize(value, *args, **kwargs)
        mark = (MARKS | {"\\t": "\t", "dot": "."}).get(text.lower(), text)
        if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n':
            raise ValidationError(f"Give one punctuation mark, or one of {', '.join(MARKS)}.")
        return mark


def _check_encoding(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValidationError(f"{name[:40]!r} is no known encoding. Try utf-8, cp1252 or utf-16.") from None


class ReadOptionsSchema(Schema):
    """The query string of an upload. It loads the keyword arguments of `ReadOptions`."""

    kind = fields.String(validate=validate.OneOf(KINDS), metadata=about("What the file holds."))
    id_column = fields.String(metadata=about("The column that names the rows. It enters no distance."))
    types = _Types(metadata=about("Types to use in place of the inferred ones: `zip:categorical,size:S<M<L`."))
    format = fields.String(validate=validate.OneOf(FORMATS), metadata=about("By default, the content decides."))
    encoding = fields.String(validate=_check_encoding, metadata=about("By default the request's charset, or UTF-8."))
    separator = _Mark(metadata=about("Between a CSV's fields: `comma`, `semicolon`, `tab`, `pipe`, `space` or a mark."))
    decimal = _Mark(validate=validate.OneOf(list(".,")), metadata=about("Before the decimals: `point` or `comma`."))
    dates = fields.String(validate=validate.OneOf(ORDERS), metadata=about("How to read 03/04/2026."))
    header = fields.Boolean(metadata=about("Whether the table's first row names the columns."))
    skip_rows = fields.Integer(validate=validate.Range(0, 10_000), metadata=about("The lines above the table."))
    skip_footer = fields.Integer(validate=validate.Range(0, 100), metadata=about("The filled lines below the table."))
    keep_totals = fields.Boolean(metadata=about("Keep the rows that are totals or subtotals of others."))
    sheet = fields.String(metadata=about("A workbook's sheet: its name, or its number from 0."))
    orient = fields.String(
        validate=validate.OneOf(("columns", "index")),
        metadata=about("What the outer keys of JSON objects within an object name: the columns, or the rows."),
    )
    item_separator = _Mark(metadata=about("Between the items of a basket that is one cell."))
    match_case = fields.Boolean(metadata=about("Keep categories apart that differ only in letter case."))


def load_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """Checked keyword arguments for `ReadOptions`."""
    try:
        return ReadOptionsSchema().load(given)
    except ValidationError as error:
        name, messages = next(iter(error.messages_dict.items()))
        raise InputError(f"{name}: {messages[0]}") from None
