"""What is particular to PostgreSQL. Most of it bounds the wait for a server or a client that has gone silent."""

import selectors
import threading
from functools import partial
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, exc, text

#: A client that says nothing inside a transaction for this long is frozen, and must not keep its rows locked.
_FROZEN_SECONDS = 15
_PING_SECONDS, _POLL_SECONDS = 2.0, 5.0
_DISK_FULL = "53100"

_CONNECTION = {
    "application_name": "dendrum",
    "connect_timeout": 3,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
}

ALLOW_PAUSES = text("SET LOCAL idle_in_transaction_session_timeout = 0")
#: The server's own timeout misses a client that froze halfway through sending a statement.
END_FROZEN_TRANSACTIONS = text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
    "WHERE datname = current_database() AND usename = current_user AND application_name = 'dendrum' "
    "AND backend_xid IS NOT NULL AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite') "
    f"AND state_change < clock_timestamp() - interval '{_FROZEN_SECONDS} s'"
)


def engine(address: URL, options: dict[str, Any]) -> Engine:
    given = {name: value for name, value in _CONNECTION.items() if name not in address.query}
    made = create_engine(address, connect_args=given, isolation_level="AUTOCOMMIT", pool_pre_ping=True, **options)
    made.dialect.do_ping = _ping  # type: ignore[method-assign]
    event.listen(made, "do_connect", _Connector().connect)

    @event.listens_for(made, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.execute(f"SET idle_in_transaction_session_timeout = '{_FROZEN_SECONDS}s'")

    @event.listens_for(made, "before_cursor_execute")
    def choose_format(_: Any, cursor: Any, __: Any, ___: Any, context: Any, ____: Any) -> None:
        # As text, a chunk travels in hexadecimal, at a third of the speed.
        if context.execution_options.get("binary_results"):
            cursor.format = 1

    return made


def is_full(error: BaseException | None) -> bool:
    return getattr(error, "sqlstate", None) == _DISK_FULL


def rows_in_time(driver: Any, sql: str, parameters: Any) -> list[Any]:
    """Raises TimeoutError where psycopg would wait for ever: a frozen server's host still acknowledges every packet.

    The connection is then of no more use.
    """
    from psycopg.errors import _WaitTimeout

    driver.wait = partial(driver.wait, timeout=_POLL_SECONDS)
    try:
        return driver.execute(sql, parameters).fetchall()
    except _WaitTimeout:
        raise exc.TimeoutError("the server does not answer") from None
    finally:
        del driver.wait


def _ping(dbapi_connection: Any) -> bool:
    """SQLAlchemy's own ping would wait for ever too."""
    from psycopg import OperationalError, pq

    link = dbapi_connection.pgconn
    try:
        link.send_query(b"")
        with selectors.PollSelector() as selector:
            selector.register(link.socket, selectors.EVENT_READ)
            while True:
                while link.is_busy():
                    if not selector.select(_PING_SECONDS):
                        return False
                    link.consume_input()
                if (result := link.get_result()) is None:
                    return True
                if result.status != pq.ExecStatus.EMPTY_QUERY:
                    return False
    except OperationalError:
        return False


class _Connector:
    """After a connection has timed out, one thread tries again and the others fail at once, until it gets through."""

    def __init__(self) -> None:
        self._timed_out = False
        self._trying = threading.Lock()

    def connect(self, dialect: Any, _: Any, arguments: Any, parameters: Any) -> Any:
        from psycopg.errors import ConnectionTimeout

        alone = self._timed_out
        if alone and not self._trying.acquire(blocking=False):
            raise ConnectionTimeout("the server does not answer")
        try:
            connection = dialect.connect(*arguments, **parameters)
        except Exception as error:
            self._timed_out = isinstance(error, ConnectionTimeout)
            raise
        finally:
            if alone:
                self._trying.release()
        self._timed_out = False
        return connection
