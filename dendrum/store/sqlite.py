"""What is particular to SQLite."""

import fcntl
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from sqlalchemy import URL, Engine, create_engine, event

from dendrum.store.errors import UnavailableError

#: Transactions take milliseconds. A writer that keeps its turn for this long is frozen.
_PATIENCE_SECONDS = 5.0
#: Tables and results leave this much of the disk free, since a heartbeat or a delete needs room too.
RESERVE_BYTES = 64 * 2**20
_USUAL = "PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 1000"
#: Pages have 16 kB. What a checkpoint then adds to the file still fits the reserve.
_UNHURRIED = "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 3000"
_BUSY = "The database is busy with a write that does not end. Try again shortly."


def engine(address: URL, options: dict[str, Any]) -> Engine:
    made = create_engine(address, connect_args={"timeout": _PATIENCE_SECONDS}, isolation_level="AUTOCOMMIT", **options)

    @event.listens_for(made, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.executescript(_USUAL)
        # Some builds overwrite each freed page, which is wasted on pages that are then cut off the file.
        connection.execute("PRAGMA secure_delete = FAST")
        connection.execute(f"PRAGMA journal_size_limit = {64 << 20}")

    return made


@contextmanager
def syncing_later(driver: Any) -> Iterator[None]:
    """Leave the sync and the checkpoint to the next usual commit, whose readers do not wait for that checkpoint."""
    driver.executescript(_UNHURRIED)
    try:
        yield
    finally:
        driver.executescript(_USUAL)


def is_full(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL


def has_room(database_file: Path) -> bool:
    return shutil.disk_usage(database_file.parent).free >= RESERVE_BYTES


class Writers:
    """Before 3.51.3, SQLite can corrupt a WAL file that two connections write or checkpoint at once.

    Checkpoints run inside commits, so one lock covers both. It also spares writers SQLite's sleeping retries.
    """

    def __init__(self, database_file: Path) -> None:
        self._lock_file = Path(f"{database_file}-lock")
        # One thread of a process waits for the file at a time, so that a long freeze does not pile them up.
        self._in_process = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        if not self._in_process.acquire(timeout=_PATIENCE_SECONDS):
            raise UnavailableError(_BUSY)
        with ExitStack() as held:
            held.callback(self._in_process.release)
            try:
                file = held.enter_context(self._lock_file.open("a"))
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                _wait_for(file, held)
            except OSError as error:
                raise UnavailableError("The database's folder cannot be written to.") from error
            yield


def _wait_for(file: IO[str], held: ExitStack) -> None:
    """flock has no time limit, so another thread waits in it. If that is too late, it gives up what is `held`."""
    locked: Future[None] = Future()

    def lock() -> None:
        fcntl.flock(file, fcntl.LOCK_EX)
        locked.set_result(None)

    threading.Thread(target=lock, name="turn to write", daemon=True).start()
    if not wait([locked], _PATIENCE_SECONDS).done:
        abandoned = held.pop_all()
        locked.add_done_callback(lambda _: abandoned.close())
        raise UnavailableError(_BUSY)
