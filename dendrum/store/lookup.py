"""Reading a row by its id, for polls, which outnumber all other queries.

Threads that ask while a query is under way share the next one. That query starts after each of them asked, so no answer
is stale. It goes straight to the driver, since SQLAlchemy's layers would cost several times what the database does.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from sqlalchemy import Column, bindparam, select

from dendrum.store.columns import Document, read_document
from dendrum.store.database import Database
from dendrum.store.workspaces import WorkspaceDatabase, confine

#: A query that takes longer than this holds up the next one no further.
_PATIENCE_SECONDS = 0.25


class Lookup:
    def __init__(self, database: Database, columns: Sequence[Column[Any]]) -> None:
        """The first column is the id."""
        self._database, self._columns = database, columns
        self._statements: dict[int, _Statement] = {}
        self._asked: set[str] = set()
        self._answer: Future[dict[str, dict[str, Any]]] = Future()
        self._lock, self._turn = threading.Lock(), threading.Lock()

    def find(self, row_id: str) -> dict[str, Any] | None:
        """The row's values by column. Other threads may hold the same ones, so leave them as they are."""
        with self._lock:
            leads, answer = not self._asked, self._answer
            self._asked.add(row_id)
        if leads:
            has_turn = self._turn.acquire(timeout=_PATIENCE_SECONDS)
            try:
                with self._lock:
                    asked, self._asked, self._answer = self._asked, set(), Future()
                answer.set_result(self._read(list(asked)))
            except BaseException as error:
                answer.set_exception(error)
            finally:
                if has_turn:
                    self._turn.release()
        return answer.result().get(row_id)

    def _read(self, ids: list[str]) -> dict[str, dict[str, Any]]:
        places = 1 << (len(ids) - 1).bit_length()  # So that a few statements serve all counts.
        if places not in self._statements:
            self._statements[places] = _Statement(self._database, self._columns, places)
        statement = self._statements[places]
        rows = self._database.direct_rows(statement.sql, statement.parameters_for(ids + ids[: places - len(ids)]))
        return {row[0]: statement.values_of(row) for row in rows}


class _Statement:
    def __init__(self, database: Database, columns: Sequence[Column[Any]], places: int) -> None:
        self._places = [f"id_{place}" for place in range(places)]
        query = select(*columns).where(columns[0].in_([bindparam(place, "") for place in self._places]))
        if isinstance(database, WorkspaceDatabase):
            query = confine(query, database.workspace)
        compiled = query.compile(dialect=database.dialect)
        self.sql, self._parameters, self._order = compiled.string, compiled.params, compiled.positiontup
        self._bind: Callable[[str], Any] = columns[0].type.bind_processor(database.dialect) or str
        self._names = [column.name for column in columns]
        self._documents = [column.name for column in columns if isinstance(column.type, Document)]

    def parameters_for(self, ids: list[str]) -> Any:
        named = self._parameters | dict(zip(self._places, map(self._bind, ids), strict=True))
        return [named[name] for name in self._order] if self._order else named

    def values_of(self, row: Sequence[Any]) -> dict[str, Any]:
        values = dict(zip(self._names, row, strict=True))
        for name in self._documents:
            values[name] = read_document(values[name])
        return values
