"""Lists by cursor. A cursor names the first row of the next page, so rows that come or go shift nothing."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import BigInteger, Column, Row, Select, Table, literal, select

from dendrum.errors import InputError
from dendrum.store.columns import ID_PATTERN
from dendrum.store.database import Database

Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: list[Item]
    #: The cursor of the next page. None on the last.
    next: str | None


def newest_first(
    database: Database,
    table: Table,
    query: Select[Any],
    build: Callable[[Row[Any]], Item],
    *,
    cursor: str | None,
    limit: int,
) -> Page[Item]:
    """A page of resources. Its cursor holds no serial number, which would tell how busy other workspaces are."""
    if cursor is not None:
        query = query.where(table.c.serial <= literal(_serial_at(database, table, cursor), BigInteger))
    rows = database.rows(query.order_by(table.c.serial.desc()).limit(limit + 1))
    following = f"{rows[limit].id}-{math.ceil(rows[limit].created_at * 1e6) + 1}" if len(rows) > limit else None
    return Page([build(row) for row in rows[:limit]], following)


def by_position(
    database: Database,
    position: Column[int],
    query: Select[Any],
    build: Callable[[Row[Any]], Item],
    *,
    cursor: str | None,
    limit: int,
) -> Page[Item]:
    """A page of the parts of one resource."""
    if cursor is not None:
        query = query.where(position >= literal(int(_parsed(r"[0-9]{1,18}", cursor)[0]), BigInteger))
    rows = database.rows(query.order_by(position).limit(limit + 1))
    following = str(rows[limit]._mapping[position]) if len(rows) > limit else None
    return Page([build(row) for row in rows[:limit]], following)


def _serial_at(database: Database, table: Table, cursor: str) -> int:
    """If the cursor's row has been deleted, its time stands in, rounded up so that no older row is missed."""
    row_id, microseconds = _parsed(rf"({ID_PATTERN})-([0-9]{{1,18}})", cursor).groups()
    for which in (table.c.id == row_id, table.c.created_at <= int(microseconds) / 1e6):
        for row in database.rows(select(table.c.serial).where(which).order_by(table.c.serial.desc()).limit(1)):
            return row.serial
    return 0


def _parsed(pattern: str, cursor: str) -> re.Match[str]:
    if found := re.fullmatch(pattern, cursor):
        return found
    raise InputError("cursor is not one that this list gave. Follow the list's `next` link.")
