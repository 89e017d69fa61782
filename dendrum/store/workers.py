"""Which workers are there to take a job, and which were there lately."""

from typing import NamedTuple

from sqlalchemy import case, delete, func, insert, select, update

from dendrum.store.columns import Now
from dendrum.store.database import Database
from dendrum.store.models import workers

#: The row of a worker that has left is removed after this long.
_MEMORY_SECONDS = 7 * 86400.0
#: A moment ago, because SQLite's clock counts in milliseconds.
JUST_LEFT = -0.001


class Worker(NamedTuple):
    id: str
    host: str
    #: What its running jobs may need together.
    memory_bytes: int


class Workers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def present(self) -> list[Worker]:
        query = select(workers.c.id, workers.c.host, workers.c.memory_bytes).where(workers.c.present_until > Now())
        return [Worker._make(row) for row in self._database.rows(query.order_by(workers.c.id))]

    def largest(self, absence_seconds: float) -> int | None:
        """The most memory that a worker offers, or None if there has never been one.

        One that left at most `absence_seconds` ago may be restarting, and counts. If all have left, the last ones do.
        """
        latest = func.max(workers.c.present_until)
        last_seen = select(case((latest < Now(), latest), else_=Now())).correlate(None).scalar_subquery()
        counts = workers.c.present_until >= last_seen - absence_seconds
        return self._database.rows(select(func.max(workers.c.memory_bytes)).where(counts))[0][0]

    def announce(self, worker_id: str, memory_bytes: int, seconds: float, host: str = "") -> None:
        """Count the worker as present for the next `seconds`. With `JUST_LEFT`, it counts only for `largest`."""
        values = {"host": host, "memory_bytes": memory_bytes, "present_until": Now() + seconds}
        with self._database.writing() as connection:
            if not connection.execute(update(workers).where(workers.c.id == worker_id).values(values)).rowcount:
                connection.execute(delete(workers).where(workers.c.present_until < Now() - _MEMORY_SECONDS))
                connection.execute(insert(workers).values(id=worker_id, **values))

    def leave(self, worker_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute(update(workers).where(workers.c.id == worker_id).values(present_until=Now() + JUST_LEFT))

    def forget_all(self) -> None:
        """For a stack that is starting, whose earlier workers may have been killed. A live one soon comes back."""
        with self._database.writing() as connection:
            connection.execute(delete(workers))
