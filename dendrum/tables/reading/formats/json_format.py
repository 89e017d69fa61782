"""JSON as a list of records or of lists, as {"columns": [...], "rows": [[...]]} or column by column; JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

from dendrum.errors import InputError
from dendrum.tables.reading.format import Batch, Format
from dendrum.tables.reading.formats import json_objects, json_scanner
from dendrum.tables.reading.formats.python_rows import RowCollector
from dendrum.tables.reading.formats.text import Text
from dendrum.tables.reading.options import ReadOptions
from dendrum.tables.summary import listed

_SHAPES = 'Send a list of records, a list of lists, {"columns": [...], "rows": [[...]]}, or a record on each line.'
_ROWS_KEYS = ("rows", "data", "records", "results", "items", "values")
#: A list beside the rows, such as one of fields or of errors, is no longer than this.
_MOST_REMARKS = 500


class JsonFormat(Format):
    def __init__(self, text: Text, options: ReadOptions, *, is_lines: bool) -> None:
        is_lines = is_lines or (options.format is None and _looks_like_lines(text))
        super().__init__(options, format="jsonl" if is_lines else "json", encoding=text.encoding)
        self._scanner = json_scanner.Scanner(text)
        self._rows = RowCollector(self)
        self._limits = options.limits

    def batches(self) -> Iterator[Batch]:
        scanner = self._scanner
        if not scanner.peek():
            raise InputError("The file is empty.")
        if self.read_as["format"] == "jsonl":
            yield from self._batched(iter(scanner.peek, ""), is_lines=True)
        elif scanner.peek() == "{":
            yield from self._read_object()
        elif scanner.peek() == "[":
            yield from self._batched(scanner.members("[", "]"))
        else:
            raise scanner.fault(f"it must start with [ or {{, and have no comment or code fence. {_SHAPES[:-1]}")
        if scanner.peek():
            raise scanner.fault("more text follows the table")
        self.names = self._rows.names

    def _read_object(self) -> Iterator[Batch]:
        scanner = self._scanner
        rows_key = None
        members: dict[str, Any] = {}
        held = 0
        for _ in scanner.members("{", "}"):
            key = str(scanner.value())
            scanner.expect(":")
            is_named = key in _ROWS_KEYS
            # After a long list of plain values, a list of records is one more column.
            if (
                rows_key is None
                and (is_named or not _has_a_column(members))
                and scanner.is_at_long_table(is_named=is_named)
            ):
                self._name_columns(members)
                rows_key = key
                yield from self._batched(scanner.members("[", "]"))
            else:
                members[key] = value = scanner.value()
                held += 1 + (len(value) if isinstance(value, list | dict) else 0)
                self._limits.check_held(held)
        if rows_key is None:
            if (rows_key := _key_of_rows(members)) is None:
                yield self._from_members(members)
                return
            self._name_columns(members)
            yield self._columns(members.pop(rows_key))
        self._name_columns(members)
        if unread := [key[:80] for key in members if key != "columns"]:
            self.warnings.append(f"The table was read from the key {rows_key!r}, without {listed(unread)}.")

    def _from_members(self, members: dict[str, Any]) -> Batch:
        """A list for each column, or an object for each column or row."""
        parts = list(members.values()) if members.keys() != {"columns"} else []
        if parts and all(isinstance(part, list) for part in parts):
            if len({len(part) for part in parts}) > 1:
                raise InputError(f"The JSON object has no 'rows', and its lists differ in length. {_SHAPES}")
            header, rows = list(members), list(map(list, zip(*parts, strict=True)))
        elif any(parts) and all(isinstance(part, dict) for part in parts):
            header, rows = json_objects.table_of(members, self)
        else:
            raise InputError(f"The JSON object has no 'rows'. {_SHAPES}")
        self._rows.name_columns(header)
        return self._columns(rows)

    def _name_columns(self, members: dict[str, Any]) -> None:
        if "columns" in members:
            self._rows.name_columns(members["columns"])

    def _batched(self, stops: Iterator[Any], *, is_lines: bool = False) -> Iterator[Batch]:
        """`stops` stops the scanner before each row."""
        scanner = self._scanner
        rows: list[Any] = []
        batch_end = scanner.offset + json_scanner.BLOCK_CHARACTERS
        for _ in stops:
            rows += scanner.values(is_lines=is_lines)
            # It takes the rows below to tell a header.
            if scanner.offset >= batch_end and len(rows) > 2:
                yield self._columns(rows)
                rows, batch_end = [], scanner.offset + json_scanner.BLOCK_CHARACTERS
        yield self._columns(rows)

    def _columns(self, rows: list[Any]) -> Batch:
        columns = self._rows.columns(rows)
        self.names = self._rows.names
        return columns


def _has_a_column(members: dict[str, Any]) -> bool:
    return any(
        isinstance(part, list) and len(part) > _MOST_REMARKS for key, part in members.items() if key != "columns"
    )


def _key_of_rows(members: dict[str, Any]) -> str | None:
    """None if there is none, or if `data` or the like is just one of several columns."""
    key = next((key for key in members if key in _ROWS_KEYS and isinstance(members[key], list)), None)
    if key is None:
        tables = [key for key, part in members.items() if isinstance(part, list) and part and isinstance(part[0], dict)]
        lengths = [len(part) for part in members.values() if isinstance(part, list)]
        return tables[0] if len(tables) == 1 and lengths.count(len(members[tables[0]])) == 1 else None
    first: Any = next(iter(members[key]), {})
    are_even = all(isinstance(part, list) and len(part) == len(members[key]) for part in members.values())
    has_header = "columns" in members and (isinstance(first, list) or len(members[key]) == 1)
    is_alone = len(members) == 1 and isinstance(first, list)
    return None if are_even and not (has_header or is_alone or isinstance(first, dict)) else key


def _looks_like_lines(text: Text) -> bool:
    """Whether the first line is a row by itself."""
    text.unread(head := text.readline(json_scanner.BLOCK_CHARACTERS + 4096) + text.read(4096))
    first, _, rest = head.lstrip().partition("\n")
    try:
        row = json.loads(first)
    except (ValueError, RecursionError):
        return False
    if rest.strip():
        return rest.lstrip()[0] == first[0]
    return isinstance(row, dict) and bool(row) and not any(isinstance(value, list | dict) for value in row.values())
