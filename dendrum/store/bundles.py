"""The life of a resource's chunks: written as a draft, kept in the transaction that publishes, and at last discarded.

Large bundles are written and deleted a chunk at a time, so that no transaction holds up a heartbeat.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from types import TracebackType
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, and_, bindparam, delete, exists, insert, or_, select, update

from dendrum.store.columns import Now
from dendrum.store.database import Database
from dendrum.store.errors import NotFoundError, SchemaError, UnavailableError
from dendrum.store.ledger import Attempt, guard
from dendrum.store.models import bundles, chunks, jobs
from dendrum.tables.chunks import CHUNK_BYTES

#: The version of the chunks' encoding and of the manifest.
FORMAT = 1
#: An upload that has written nothing for this long is taken to be dead.
UPLOAD_PATIENCE_SECONDS = 3600.0

_CHUNK = (
    select(chunks.c.data)
    .where(chunks.c.bundle_id == bindparam("bundle_id"), chunks.c.position == bindparam("position"))
    .execution_options(binary_results=True)
)


class Draft:
    """Chunks that no reader sees yet. Leaving the `with` block by an error removes them.

    Less than a chunk's worth waits in memory for `keep`, so a small resource costs one commit in all.
    """

    def __init__(self, database: Database, bundle_id: str, attempt: Attempt | None = None) -> None:
        self.id = bundle_id
        #: The position that the next chunk gets.
        self.length = 0
        self._database = database
        self._attempt = attempt
        self._waiting: list[dict[str, Any]] = []
        self._bytes = 0
        self._in_database = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None) -> None:
        if kind is not None and self._in_database:
            # Only a draft is discarded: a commit that seemed to fail may have kept it. `collect` makes up for a miss.
            with suppress(UnavailableError), self._database.writing() as connection:
                _discard(connection, self._is_draft())
            purge(self._database, [self.id])

    def add(self, data: bytes) -> None:
        self._waiting.append({"bundle_id": self.id, "position": self.length, "data": data})
        self.length += 1
        self._bytes += len(data)
        if sum(len(chunk["data"]) for chunk in self._waiting) >= CHUNK_BYTES:
            with self._database.writing(durable=False) as connection:
                if self._attempt is not None:
                    guard(connection, self._attempt)
                self._write(connection, state="draft")
            self._in_database = True

    def keep(self, connection: Connection, manifest: dict[str, Any]) -> None:
        """Call this in the transaction that inserts the resource."""
        self._write(connection, state="kept", manifest=manifest)

    def _write(self, connection: Connection, **values: Any) -> None:
        self._database.require_room()
        values["bytes"] = self._bytes
        if not self._in_database:
            writer = {} if self._attempt is None else self._attempt._asdict()
            connection.execute(insert(bundles), {"id": self.id, "format": FORMAT, **writer, **values})
        elif not connection.execute(
            update(bundles).where(self._is_draft()).values(written_at=Now(), **values)
        ).rowcount:
            raise UnavailableError("The upload stood still for so long that it was given up. Send it again.")
        for chunk in self._waiting:
            connection.execute(insert(chunks), chunk)
        self._waiting = []

    def _is_draft(self) -> ColumnElement[bool]:
        return and_(bundles.c.id == self.id, bundles.c.state == "draft")


class Bundle:
    """A kept bundle, for reading. If it is deleted meanwhile, reading raises NotFoundError: it never ends early."""

    def __init__(self, database: Database, kind: str, bundle_id: str) -> None:
        self._database, self._kind, self._id = database, kind, bundle_id
        query = select(bundles.c.format, bundles.c.manifest).where(bundles.c.id == bundle_id, bundles.c.state == "kept")
        rows = database.rows(query)
        if not rows or rows[0].manifest["kind"] != kind:
            raise NotFoundError(kind, bundle_id)
        if rows[0].format > FORMAT:
            raise SchemaError(f"This {kind} was stored by a newer version of Dendrum. Upgrade Dendrum.")
        self.manifest: dict[str, Any] = rows[0].manifest

    def read(self, positions: Iterable[int]) -> Iterator[bytes]:
        for position in positions:
            rows = self._database.rows(_CHUNK, bundle_id=self._id, position=position)
            if not rows:
                raise NotFoundError(self._kind, self._id)
            yield rows[0].data


def discard(connection: Connection, bundle_ids: Iterable[str]) -> None:
    """Call this in the transaction that deletes the resources, and `purge` after it."""
    for bundle_id in bundle_ids:
        _discard(connection, bundles.c.id == bundle_id)


def purge(database: Database, bundle_ids: Collection[str]) -> None:
    """Delete those of the bundles that are discarded. What the database will not take now is left to `collect`."""
    with suppress(UnavailableError):
        for bundle_id in bundle_ids:
            _purge(database, bundle_id)


def _purge(database: Database, bundle_id: str) -> None:
    is_discarded = and_(bundles.c.id == bundle_id, bundles.c.state == "discarded")
    for (position,) in database.rows(select(chunks.c.position).join(bundles).where(is_discarded)):
        with database.writing() as connection:
            connection.execute(delete(chunks).where(chunks.c.bundle_id == bundle_id, chunks.c.position == position))
        database.release_space()
    with database.writing() as connection:
        connection.execute(delete(bundles).where(is_discarded))


def collect(database: Database) -> None:
    """Remove the drafts of dead attempts and uploads, and finish the deletes that were cut short."""
    running = exists().where(jobs.c.id == bundles.c.job_id, jobs.c.fence == bundles.c.fence, jobs.c.state == "running")
    dead_attempt = and_(bundles.c.job_id.is_not(None), ~running)
    dead_upload = and_(bundles.c.job_id.is_(None), bundles.c.written_at < Now() - UPLOAD_PATIENCE_SECONDS)
    dead = and_(bundles.c.state == "draft", or_(dead_attempt, dead_upload))
    # One at a time, since a frozen writer may hold a draft's row, and its siblings in another order.
    for row in database.rows(select(bundles.c.id).where(dead)):
        with database.writing() as connection:
            _discard(connection, and_(bundles.c.id == row.id, dead))
    purge(database, [row.id for row in database.rows(select(bundles.c.id).where(bundles.c.state == "discarded"))])


def _discard(connection: Connection, which: ColumnElement[bool]) -> None:
    connection.execute(update(bundles).where(which).values(state="discarded"))
