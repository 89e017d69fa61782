"""The separation of workspaces, all in one place.

A request's store stands on a `WorkspaceDatabase`, which adds the workspace to the conditions of every statement. So
no query can forget it, and another workspace's row takes the very path of a row that does not exist.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import (
    Alias,
    ColumnElement,
    Connection,
    Delete,
    FromClause,
    Join,
    Select,
    Table,
    Update,
    event,
    exists,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from dendrum.store.database import Database
from dendrum.store.errors import ReadOnlyError
from dendrum.store.models import DEFAULT_WORKSPACE, clusterings

_owner = clusterings.alias("owner")


class _Likely(FunctionElement[bool]):
    """SQLite keeps no statistics. Without this hint it may take the workspace's index over a far narrower one."""

    inherit_cache = True


@compiles(_Likely)
def _write_likely(element: _Likely, compiler: Any, **options: Any) -> str:
    condition = compiler.process(element.clauses, **options)
    return f"likely({condition})" if compiler.dialect.name == "sqlite" else condition


def _has_it(table: FromClause, workspace: str) -> ColumnElement[bool]:
    return table.c.workspace == workspace


def _its_clustering_has_it(table: FromClause, workspace: str) -> ColumnElement[bool]:
    return exists().where(_owner.c.id == table.c.clustering_id, _owner.c.workspace == workspace)


#: What makes a row a workspace's own. A request cannot use a table that has neither a line here nor a `workspace`.
_RULES: dict[str, Callable[[FromClause, str], ColumnElement[bool]] | None] = {
    "clusters": _its_clustering_has_it,
    "projections": _its_clustering_has_it,
    # Read only through their bundle, and only to choose among jobs.
    "chunks": None,
    "job_tags": None,
    # The workspace is hashed into each key.
    "idempotency_keys": None,
    # They serve all workspaces.
    "workers": None,
}


class WorkspaceDatabase(Database):
    def __init__(self, whole: Database, workspace: str, *, read_only: bool) -> None:
        vars(self).update(vars(whole))
        self.workspace, self._read_only = workspace, read_only
        # It shares the whole's pool of connections, and has listeners of its own.
        self._engine = whole._engine.execution_options(workspace=workspace)
        self._confined: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()
        event.listen(self._engine, "before_execute", self._before_execute, retval=True)

    def writing(self, **options: bool) -> AbstractContextManager[Connection]:  # type: ignore[override]
        if self._read_only:
            raise ReadOnlyError
        return super().writing(**options)

    def _before_execute(self, _: Connection, statement: Any, many: Any, one: Any, __: Any) -> tuple[Any, Any, Any]:
        if isinstance(statement, Select | Update | Delete):
            # A statement that is built once is confined once.
            if (confined := self._confined.get(statement)) is None:
                confined = self._confined[statement] = confine(statement, self.workspace)
            statement = confined
        return statement, many, one


def workspace_of(connection: Connection) -> str:
    return connection.get_execution_options().get("workspace", DEFAULT_WORKSPACE)


def confine(statement: Select[Any] | Update | Delete, workspace: str) -> Any:
    """The statement, for the workspace's rows only. Its option `narrow` says that its own conditions match few rows."""
    # The tables that values come from. Only a bare count names none, and needs the slow search of its clauses.
    is_select = isinstance(statement, Select)
    sources = (statement.columns_clause_froms or statement.get_final_froms()) if is_select else [statement.table]  # type: ignore[union-attr]
    rules = ((table, _rule_for(table)) for source in sources for table in _joined(source))
    conditions = [rule(table, workspace) for table, rule in rules if rule]
    return statement.where(
        *(map(_Likely, conditions) if statement.get_execution_options().get("narrow") else conditions)
    )


def _joined(source: Any) -> Iterator[FromClause]:
    if isinstance(source, Join):
        yield from _joined(source.left)
        yield from _joined(source.right)
    else:
        yield source


def _rule_for(source: FromClause) -> Callable[[FromClause, str], ColumnElement[bool]] | None:
    table = source.element if isinstance(source, Alias) else source
    if "workspace" in source.c:
        return _has_it
    if isinstance(table, Table) and table.name in _RULES:
        return _RULES[table.name]
    raise TypeError(f"No rule says which rows of {source.description} a workspace may see.")
