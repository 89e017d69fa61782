"""JSON as a list of records or of lists, as {"columns": [...], "rows": [[...]]} or column by column; JSON Lines."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson
import polars as pl

from dendrum.errors import InputError, TooLargeError
from dendrum.tables.reading.format import Batch, Format
from dendrum.tables.reading.formats.python_rows import RowCollector
from dendrum.tables.reading.formats.text import MAX_ROW_CHARACTERS, Text
from dendrum.tables.reading.options import ReadOptions
from dendrum.tables.summary import listed

BLOCK_CHARACTERS = 2 << 20

_SHAPES = 'Send a list of records, a list of lists, {"columns": [...], "rows": [[...]]}, or a record on each line.'
_ROWS_KEYS = ("rows", "data", "records", "results", "items", "values")
_SPACE = re.compile(r"[ \t\r\n]*")
_RECORDS_START = re.compile(r"\[\s*\{")
_TABLE_START = re.compile(r"\[\s*[\[{]")
#: A value that ends or fails this near the end of the buffer may only have been cut short, as in 1e or -Infinit.
_LOOKAHEAD = 16
#: orjson rounds an integer beyond 64 bits to a float.
_LONG_INTEGER = r"[^.0-9][0-9]{19}"


class JsonFormat(Format):
    def __init__(self, text: Text, options: ReadOptions, *, is_lines: bool) -> None:
        is_lines = is_lines or (options.format is None and _looks_like_lines(text))
        super().__init__(options, format="jsonl" if is_lines else "json", encoding=text.encoding)
        self._scanner = _Scanner(text)
        self._rows = RowCollector(options)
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
            if rows_key is None and scanner.is_at_long_table(is_named=key in _ROWS_KEYS):
                self._name_columns(members)
                rows_key = key
                yield from self._batched(scanner.members("[", "]"))
            else:
                members[key] = value = scanner.value()
                held += 1 + (len(value) if isinstance(value, list | dict) else 0)
                self._limits.check_held(held)
        if rows_key is None:
            if (rows_key := _key_of_rows(members)) is None:
                yield self._columns(_as_records(members))
                return
            self._name_columns(members)
            yield self._columns(members.pop(rows_key))
        self._name_columns(members)
        if unread := [key[:80] for key in members if key != "columns"]:
            self.warnings.append(f"The table was read from the key {rows_key!r}, without {listed(unread)}.")

    def _name_columns(self, members: dict[str, Any]) -> None:
        if "columns" in members:
            self._rows.name_columns(members["columns"])

    def _batched(self, stops: Iterator[Any], *, is_lines: bool = False) -> Iterator[Batch]:
        """`stops` stops the scanner before each row."""
        scanner = self._scanner
        rows: list[Any] = []
        batch_end = scanner.offset + BLOCK_CHARACTERS
        for _ in stops:
            rows += scanner.values(is_lines=is_lines)
            if scanner.offset >= batch_end:
                yield self._columns(rows)
                rows, batch_end = [], scanner.offset + BLOCK_CHARACTERS
        yield self._columns(rows)

    def _columns(self, rows: list[Any]) -> Batch:
        columns = self._rows.columns(rows)
        self.names = self._rows.names
        return columns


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


def _as_records(members: dict[str, Any]) -> list[dict[str, Any]]:
    """A list for each column, or pandas' objects within an object, where one level is keyed by row numbers."""
    parts = list(members.values()) if members.keys() != {"columns"} else []
    if parts and all(isinstance(part, list) for part in parts):
        if len({len(part) for part in parts}) > 1:
            raise InputError(f"The JSON object has no 'rows', and its lists differ in length. {_SHAPES}")
        return [dict(zip(members, row, strict=True)) for row in zip(*parts, strict=True)]
    if not parts or not all(isinstance(part, dict) for part in parts):
        raise InputError(f"The JSON object has no 'rows'. {_SHAPES}")
    rows_outside, rows_inside = (all(map(str.isdecimal, keys)) for keys in (members, parts[0]))
    if rows_outside == rows_inside or (rows_inside and any(part.keys() != parts[0].keys() for part in parts)):
        raise InputError(f"The JSON's keys do not show which objects are rows and which are columns. {_SHAPES}")
    return parts if rows_outside else [{name: part[row] for name, part in members.items()} for row in parts[0]]


def _looks_like_lines(text: Text) -> bool:
    """Whether the first line is a row by itself."""
    text.unread(head := text.readline(BLOCK_CHARACTERS + 4096) + text.read(4096))
    first, _, rest = head.lstrip().partition("\n")
    try:
        row = json.loads(first)
    except (ValueError, RecursionError):
        return False
    if rest.strip():
        return rest.lstrip()[0] == first[0]
    return isinstance(row, dict) and bool(row) and not any(isinstance(value, list | dict) for value in row.values())


class _Scanner:
    """Walks the outer brackets of a document, and leaves each value inside them to the standard decoder."""

    def __init__(self, stream: Text) -> None:
        self._stream = stream
        #: The offset up to which rows are decoded one by one.
        self._slow_until = 0
        self._decode = json.JSONDecoder().raw_decode
        self._text = ""
        self._at = 0
        self._dropped = 0

    @property
    def offset(self) -> int:
        return self._dropped + self._at

    def fault(self, cause: str) -> InputError:
        near = self._text[max(0, self._at - 20) : self._at + 10]
        return InputError(f"The JSON is not valid at character {self.offset + 1:,}, near {near!r}: {cause}.")

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._refill():
                return self._text[self._at : self._at + 1]

    def is_at_long_table(self, *, is_named: bool) -> bool:
        """Whether rows come next that are too many to hold. Under an unknown key, only records are rows."""
        if self.peek() != "[":
            return False
        if len(self._text) - self._at <= BLOCK_CHARACTERS:
            self._refill()
        start = _TABLE_START if is_named else _RECORDS_START
        if len(self._text) - self._at <= BLOCK_CHARACTERS or not start.match(self._text, self._at):
            return False
        # A short list before the rows, such as one of fields or of errors, ends within the buffer.
        with suppress(ValueError, RecursionError):
            return is_named or self._decode(self._text, self._at)[1] - self._at > BLOCK_CHARACTERS
        return True

    def expect(self, marks: str) -> str:
        mark = self.peek()
        if not mark or mark not in marks:
            raise self.fault(f"expected {' or '.join(map(repr, marks))}" if mark else "it ends too soon")
        self._at += 1
        return mark

    def members(self, opening: str, closing: str) -> Iterator[None]:
        """Stop before each member of a list or an object, for the caller to read it."""
        self.expect(opening)
        if self.peek() == closing:
            self._at += 1
            return
        yield
        while self.expect("," + closing) == ",":
            yield

    def values(self, *, is_lines: bool) -> list[Any]:
        """The next rows: all that are whole in the buffer, if they decode together, and else one."""
        closing = {"{": "}", "[": "]"}.get(self.peek())
        if closing and self.offset >= self._slow_until:
            # A cut inside a row or a string leaves text that is no JSON, so text that decodes was cut between rows.
            self._slow_until = self._dropped + len(self._text)
            end = self._text.rfind("\n") if is_lines else self._text.rfind(closing + ",") + 1
            text = self._text[self._at : max(end, 0)]
            if text and not pl.Series([text]).str.contains(_LONG_INTEGER).item():
                with suppress(orjson.JSONDecodeError):
                    rows = list(map(orjson.loads, text.split("\n"))) if is_lines else orjson.loads(f"[{text}]")
                    self._at = end
                    return rows
        return [self.value()]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut_short = error.pos + _LOOKAHEAD > len(self._text) or error.msg.startswith("Unterminated")
                if cut_short and self._refill():
                    continue
                self._at = error.pos
                raise self.fault(error.msg.lower().removesuffix(" at").removesuffix(" starting")) from error
            except RecursionError as error:
                raise self.fault("it is nested too deeply") from error
            except ValueError as error:
                raise self.fault("a number has too many digits") from error
            if end + _LOOKAHEAD <= len(self._text) or not self._refill():
                self._at = end
                return value

    def _refill(self) -> bool:
        if len(self._text) - self._at > MAX_ROW_CHARACTERS:
            raise TooLargeError(f"The row at character {self.offset + 1:,} is over {MAX_ROW_CHARACTERS >> 20} MB long.")
        more = self._stream.read(max(BLOCK_CHARACTERS, len(self._text) - self._at))
        if more:
            self._dropped += self._at
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
