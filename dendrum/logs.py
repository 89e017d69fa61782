"""The log of every server process: one record a line, as JSON, or as text on a terminal.

A log holds ids and never users' data. The message of an exception or a warning can quote a cell or a column's name, so
only its type and its place in the code are written.
"""

import json
import logging
import os
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from datetime import UTC, datetime
from types import MappingProxyType
from typing import Any

from dendrum.errors import InputError

#: Fields for every record that this thread writes, such as the id of its request.
log_context: ContextVar[Mapping[str, str]] = ContextVar("log_context", default=MappingProxyType({}))

_STANDARD_ATTRIBUTES = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_PACKAGES = ("dendrum", "dendrum_service", "dendrum_worker")


def configure_logging() -> None:
    """Follow DENDRUM_LOG_FORMAT and DENDRUM_LOG_LEVEL. Other libraries log their warnings only."""
    form = _choice("DENDRUM_LOG_FORMAT", ("json", "text"), "text" if sys.stderr.isatty() else "json")
    level = _choice("DENDRUM_LOG_LEVEL", ("debug", "info", "warning", "error"), "info")
    handler = logging.StreamHandler()
    handler.setFormatter(_JSONFormatter() if form == "json" else _TextFormatter())
    logging.basicConfig(handlers=[handler], force=True)
    warnings.showwarning = _log_warning
    for package in _PACKAGES:
        logging.getLogger(package).setLevel(level.upper())
    threading.excepthook = lambda death: logging.getLogger(__name__).error("A thread died.", exc_info=death.exc_value)


def log_crashes() -> None:
    """For a server's subprocess. Python itself would print the message of the exception that ends it."""
    configure_logging()
    sys.excepthook = lambda _, error, __: logging.getLogger(__name__).error("A subprocess crashed.", exc_info=error)


def _log_warning(
    message: Warning | str, category: type[Warning], filename: str, lineno: int, file: Any = None, line: Any = None
) -> None:
    logging.getLogger("py.warnings").warning("%s at %s:%d", category.__name__, filename, lineno)


def _choice(variable: str, choices: Sequence[str], default: str) -> str:
    value = os.environ.get(variable, "").strip().lower() or default
    if value not in choices:
        raise InputError(f"{variable} must be one of {', '.join(choices)}, not {value!r}.")
    return value


class _JSONFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        head = {"time": _time(record), "level": record.levelname.lower(), "logger": record.name}
        failure = {"exception": "".join(_frames(record))} if record.exc_info else {}
        return json.dumps(head | {"message": record.getMessage()} | _fields(record) | failure, default=str)


class _TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = "".join(f" {name}={value}" for name, value in _fields(record).items())
        line = f"{_time(record)} {record.levelname} {record.getMessage()}{fields}\n"
        return "".join([line, *_frames(record)]).rstrip()


def _time(record: logging.LogRecord) -> str:
    return datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    """The thread's context and the call's `extra`. Another library's `extra` may hold anything, and is left out."""
    ours = record.name.partition(".")[0] in _PACKAGES
    extra = {name: value for name, value in vars(record).items() if ours and name not in _STANDARD_ATTRIBUTES}
    return {name: value for name, value in {**log_context.get(), **extra}.items() if value is not None}


def _frames(record: logging.LogRecord) -> Iterator[str]:
    """The type and frames of the record's exception, and then of its causes."""
    error = record.exc_info[1] if record.exc_info else None
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        yield f"{'Caused by' if seen else 'Traceback of'} {type(error).__qualname__}\n"
        yield from traceback.format_tb(error.__traceback__)
        seen.add(id(error))
        error = error.__cause__ or error.__context__
