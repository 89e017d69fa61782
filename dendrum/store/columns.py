"""Column types that hold the same values in SQLite and PostgreSQL, whatever users send."""

import hashlib
import json
import re
import secrets
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Dialect, Double, String, Text, TypeDecorator
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

#: What `new_id` gives.
ID_PATTERN = r"[a-z]{1,16}_[0-9a-f]{20}"

_WORD = re.compile(r"[0-9a-z_-]{1,64}")
_DECODER = json.JSONDecoder()


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(10)}"


def digest(text: str) -> str:
    """Stands in for users' text in an index, which limits both its length and its characters."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def as_datetime(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


class Word(TypeDecorator[str]):
    """An id, a name or a state. Other text, such as a NUL from a URL, matches no row instead of being an error."""

    impl = String(64)
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value if value is None or _WORD.fullmatch(value) else ""


class Document(TypeDecorator[Any]):
    """JSON kept as ASCII text. Unlike PostgreSQL's own types, it holds NUL, lone surrogates, NaN and key order."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return read_document(value)


def read_document(text: str | None) -> Any:
    return None if text is None else _DECODER.raw_decode(text)[0]


class Now(FunctionElement[float]):
    """The database's clock in Unix seconds, which all hosts share. It moves on inside a transaction."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _now_in_sqlite(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Now, "postgresql")
def _now_in_postgresql(*_: Any, **__: Any) -> str:
    return "date_part('epoch', clock_timestamp())"
