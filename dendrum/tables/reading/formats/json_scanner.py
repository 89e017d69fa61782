"""A JSON document that is read a block at a time."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson
import polars as pl

from dendrum.errors import InputError, TooLargeError
from dendrum.tables.reading.formats.text import MAX_ROW_CHARACTERS, Text

BLOCK_CHARACTERS = 2 << 20
_SPACE = re.compile(r"[ \t\r\n]*")
_RECORDS_START = re.compile(r"\[\s*\{")
_TABLE_START = re.compile(r"\[\s*[\[{]")
#: A value that ends or fails this near the end of the buffer may only have been cut short, as in 1e or -Infinit.
_LOOKAHEAD = 16
#: orjson rounds an integer beyond 64 bits to a float.
_LONG_INTEGER = r"[^.0-9][0-9]{19}"


class Scanner:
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
            raise TooLargeError(
                f"The row or column at character {self.offset + 1:,} is over {MAX_ROW_CHARACTERS >> 20} MB long. "
                'Send long columns as a list of records, as pandas\' to_json(orient="records") does.'
            )
        more = self._stream.read(max(BLOCK_CHARACTERS, len(self._text) - self._at))
        if more:
            self._dropped += self._at
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
