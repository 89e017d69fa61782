"""Connections and transactions, on either database. What is particular to each is in `sqlite` and `postgresql`."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Executable, Row, exc, make_url

from dendrum.errors import InputError
from dendrum.store import postgresql, sqlite
from dendrum.store.errors import UnavailableError

# Parameters are users' data, which must stay out of error messages and so out of logs.
_ENGINE_OPTIONS: dict[str, Any] = {"pool_size": 8, "max_overflow": 8, "pool_timeout": 10, "hide_parameters": True}
#: How often a database that answers may refuse one piece of work, as it does when its disk is full.
_MOST_REFUSALS = 5
_FULL = "The database's disk is full. Delete data, or give it more room."
_FAILURES = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError)

Result = TypeVar("Result")


class Database:
    def __init__(self, url: str, *, patient: bool = False) -> None:
        """With `patient`, a query waits out an outage: a job reads its table until its last stage."""
        address, self._patient = _parse(url), patient
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self._engine = (sqlite if self.is_sqlite else postgresql).engine(address, _ENGINE_OPTIONS)
        self.dialect = self._engine.dialect
        self._file = Path(address.database or "")
        #: The connection that `direct_rows` keeps out of the pool.
        self._at_hand: deque[Connection] = deque()
        self._writers = sqlite.Writers(self._file)

    def rows(self, query: Executable, **parameters: Any) -> list[Row[Any]]:
        """One query, outside any transaction."""

        def read() -> list[Row[Any]]:
            with self.reading() as connection:
                return list(connection.execute(query, parameters))

        return self.patiently(read) if self._patient else read()

    def direct_rows(self, sql: str, parameters: Any) -> list[Any]:
        """One quick query in the driver's own terms, which sees all workspaces unless `sql` says otherwise.

        The pool and its ping cost more than such a query, so its connection is kept for the next. If that one has
        gone stale, the query runs again on one that the pool has checked.
        """
        with self._unavailable_on_failure():
            with suppress(IndexError, self.dialect.loaded_dbapi.Error):
                return self._run_directly(self._at_hand.pop(), sql, parameters)
            return self._run_directly(self._engine.connect(), sql, parameters)

    def patiently(self, work: Callable[[], Result]) -> Result:
        """Try `work` again for as long as the database is away."""
        refusals = 0
        while True:
            try:
                return work()
            except UnavailableError:
                refusals += self.answers()
                if refusals == _MOST_REFUSALS:
                    raise
                time.sleep(1)

    def answers(self) -> bool:
        try:
            with self.reading():
                return True
        except UnavailableError:
            return False

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A connection on which each statement stands alone."""
        with self._unavailable_on_failure(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self, *, slow: bool = False, durable: bool = True) -> Iterator[Connection]:
        """A transaction. Keep it short: in SQLite it holds up every other writer, heartbeats included.

        PostgreSQL takes a client that pauses in one for frozen, unless it is `slow`. One that is not `durable` may be
        lost in a power cut, until a durable one has followed it.
        """
        with self._turn_to_write(), self.reading() as connection, ExitStack() as options:
            if self.is_sqlite and not durable:
                options.enter_context(sqlite.syncing_later(connection.connection.driver_connection))
            # The drivers are left in autocommit, which spares each read a BEGIN and a ROLLBACK.
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
            try:
                if slow:
                    self._allow_pauses(connection)
                yield connection
            except BaseException:
                connection.rollback()
                raise
            connection.commit()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection that sees one moment for as long as it likes, and holds up no writer."""
        with self.reading() as connection:
            connection.exec_driver_sql("BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            try:
                self._allow_pauses(connection)
                yield connection
            finally:
                connection.rollback()

    def require_room(self) -> None:
        """Call this before storing chunks. PostgreSQL does not tell how much room it has."""
        if self.is_sqlite and not sqlite.has_room(self._file):
            raise UnavailableError(_FULL)

    def release_space(self) -> None:
        """Give the pages of deleted chunks back to the file system. PostgreSQL's autovacuum does so by itself."""
        if self.is_sqlite:
            with self._turn_to_write(), self.reading() as connection:
                # The pragma frees one page a step, and only a script runs it to its end.
                connection.connection.cursor().executescript("PRAGMA incremental_vacuum")
                if not sqlite.has_room(self._file):
                    # The files shrink only at a checkpoint, and the next might be far off.
                    connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()

    def end_frozen_transactions(self) -> None:
        """Free the rows that a frozen process has locked. In SQLite only the process's end can do that."""
        if not self.is_sqlite:
            self.rows(postgresql.END_FROZEN_TRANSACTIONS)

    def create_file(self) -> None:
        """Give a new SQLite file the settings that stay with it. An old one is left as it is."""
        if self.is_sqlite:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._turn_to_write(), self.reading() as connection:
                connection.exec_driver_sql("PRAGMA page_size = 16384")
                connection.exec_driver_sql("PRAGMA auto_vacuum = INCREMENTAL")
                connection.exec_driver_sql("PRAGMA journal_mode = WAL").all()

    def close(self) -> None:
        while self._at_hand:
            self._at_hand.pop().close()
        self._engine.dispose()

    @contextmanager
    def _unavailable_on_failure(self) -> Iterator[None]:
        # SQLAlchemy wraps the driver's errors, except in `direct_rows`.
        driver = self.dialect.loaded_dbapi
        try:
            yield
        except (*_FAILURES, driver.OperationalError, driver.InterfaceError, driver.InternalError) as error:
            cause = getattr(error, "orig", error)
            if sqlite.is_full(cause) or postgresql.is_full(cause):
                raise UnavailableError(_FULL) from error
            raise UnavailableError("The database is not available. Try again shortly.") from error

    def _run_directly(self, connection: Connection, sql: str, parameters: Any) -> list[Any]:
        driver: Any = connection.connection.driver_connection
        try:
            if self.is_sqlite:
                rows = driver.execute(sql, parameters).fetchall()
            else:
                rows = postgresql.rows_in_time(driver, sql, parameters)
        except BaseException:
            connection.invalidate()
            connection.close()
            raise
        connection.close() if self._at_hand else self._at_hand.append(connection)
        return rows

    def _allow_pauses(self, connection: Connection) -> None:
        if not self.is_sqlite:
            connection.execute(postgresql.ALLOW_PAUSES)

    def _turn_to_write(self) -> AbstractContextManager[None]:
        return self._writers.turn() if self.is_sqlite else nullcontext()


def _parse(url: str) -> URL:
    advice = "Set DENDRUM_DATABASE_URL to postgresql://USER:PASSWORD@HOST/NAME or sqlite:///PATH."
    try:
        address = make_url(url)
    except (exc.ArgumentError, ValueError):
        raise InputError(advice) from None
    if address.get_backend_name() in ("postgres", "postgresql"):
        return address.set(drivername="postgresql+psycopg")
    if address.get_backend_name() == "sqlite" and address.database not in (None, "", ":memory:"):
        return address
    raise InputError(advice)
