"""Backup and restore. A backup is one SQLite file with Dendrum's tables, whichever database it came from.

Tables are copied as the database describes them, not as the models do. So a new version can back up a database before
migrating it, and can restore an old backup, which it migrates on the way.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, LargeBinary, MetaData, Table, exc, func, insert, inspect, select, text, tuple_

from dendrum.errors import InputError
from dendrum.settings import sqlite_url
from dendrum.store.database import Database
from dendrum.store.models import metadata
from dendrum.store.schema import known_revision, upgrade

_ROWS_AT_ONCE = 1000
_CHUNKS_AT_ONCE = 4
# The first is Alembic's own, and the workers of a backed-up service do not serve the restored one.
_NOT_COPIED = ("alembic_version", "workers")


def back_up(database: Database, file: Path) -> None:
    """Write the database as it is at one moment, while the service runs. `file` appears only when it is whole."""
    # The folder is private, so the file is never open to others.
    with TemporaryDirectory(dir=file.parent, prefix=f".{file.name}-") as folder:
        partial = Path(folder) / "backup"
        partial.touch(0o600)
        with database.snapshot() as source, closing(Database(sqlite_url(partial))) as copy, copy.writing() as target:
            revision = known_revision(source)
            if revision is None:
                raise InputError("There is nothing to back up: Dendrum has never used this database.")
            upgrade(target, revision)
            _copy(source, target, inspect(target).get_table_names())
        partial.replace(file)
    _sync_folder(file.parent)


def restore(file: Path, database: Database) -> None:
    """Fill a database that holds no data, all or nothing."""
    with closing(Database(sqlite_url(file))) as backup:
        revision = _revision_of_backup(backup, file)
        database.create_file()
        with backup.reading() as source, database.writing(slow=True) as target:
            _drop_empty_tables(target)
            upgrade(target, revision)
            _copy(source, target, inspect(source).get_table_names())
            upgrade(target)


def _revision_of_backup(backup: Database, file: Path) -> str:
    try:
        with backup.reading() as source:
            revision = known_revision(source)
            whole = source.scalar(text("PRAGMA quick_check(1)")) == "ok"
    except exc.DatabaseError:
        revision, whole = None, False
    if revision is None or not whole:
        raise InputError(f"{file} is not a whole backup of Dendrum.")
    return revision


def _drop_empty_tables(target: Connection) -> None:
    """A database that was only migrated may be of another revision than the backup."""
    if known_revision(target) is None:
        return
    ours = _tables(target, {*metadata.tables, "alembic_version"} & {*inspect(target).get_table_names()})
    if any(target.execute(select(1).select_from(table).limit(1)).first() for table in _with_data(ours)):
        raise InputError("This database holds data, which a restore would replace. Restore into a new one.")
    ours.drop_all(target)


def _copy(source: Connection, target: Connection, names: Iterable[str]) -> None:
    originals = _tables(source, names).tables
    for table in _with_data(_tables(target, names)):
        for rows in _batches(source, originals[table.name]):
            target.execute(insert(table), rows)
        if "serial" in table.c and target.dialect.name == "postgresql":
            sequence = func.pg_get_serial_sequence(table.name, "serial")
            target.execute(select(func.setval(sequence, func.max(table.c.serial))))


def _tables(connection: Connection, names: Iterable[str]) -> MetaData:
    """By name, since an operator may keep other tables beside Dendrum's."""
    found = MetaData()
    found.reflect(connection, only=list(names))
    return found


def _with_data(tables: MetaData) -> list[Table]:
    """Each table after those that it refers to."""
    return [table for table in tables.sorted_tables if table.name not in _NOT_COPIED]


def _batches(source: Connection, table: Table) -> Iterator[list[dict]]:
    """In the order of the primary key, which puts a job before its children."""
    key = list(table.primary_key)
    has_chunks = any(isinstance(column.type, LargeBinary) for column in table.c)
    first = select(table).order_by(*key).limit(_CHUNKS_AT_ONCE if has_chunks else _ROWS_AT_ONCE)
    query = first = first.execution_options(binary_results=has_chunks)
    while rows := [dict(row) for row in source.execute(query).mappings()]:
        yield rows
        query = first.where(tuple_(*key) > tuple_(*(rows[-1][column.name] for column in key)))


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
