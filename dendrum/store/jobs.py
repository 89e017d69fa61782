"""Jobs as clients see them: submit, poll, list and cancel. The workers' side is in `ledger`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from sqlalchemy import Connection, Row, bindparam, insert, select, update

from dendrum.store.columns import Now, as_datetime, digest, new_id
from dendrum.store.database import Database
from dendrum.store.errors import NotFoundError
from dendrum.store.filters import of_dataset, with_tag
from dendrum.store.idempotency import IdempotencyKey, ReplayedError, bind_idempotency_key
from dendrum.store.lanes import Lane
from dendrum.store.locks import lock_dataset
from dendrum.store.lookup import Lookup
from dendrum.store.models import UNFINISHED, job_tags, jobs, trees
from dendrum.store.pages import Page, newest_first
from dendrum.store.quotas import check_queue, lock_workspace

#: As clients see them.
STATES = ("queued", "running", "succeeded", "failed", "cancelled")

_GREATEST_BIG_INTEGER = 2**63 - 1
_BY_ID = select(jobs).where(jobs.c.id == bindparam("id"))
_UNFINISHED_AMONG = select(jobs.c.id).where(jobs.c.id.in_(bindparam("ids")), jobs.c.state.in_(UNFINISHED))


@dataclass(frozen=True, kw_only=True)
class NewJob:
    #: One of the worker's `job_types`.
    type: str
    dataset_id: str
    #: What that type is given. For a cut: the tree's spec, with the new `k` or `height` in place of the old.
    spec: dict[str, Any]
    lane: Lane
    memory_bytes: int
    name: str | None = None
    tags: Sequence[str] = ()
    #: The tree that a cut reads.
    tree_id: str | None = None


@dataclass(frozen=True)
class Job:
    id: str
    type: str
    name: str | None
    tags: list[str]
    dataset_id: str
    tree_id: str | None
    parent_id: str | None
    #: As submitted until the job succeeds, and then with the values that were used.
    spec: dict[str, Any]
    lane: Lane
    memory_bytes: int
    state: str
    #: The attempt that is running, ran last or, for a queued job, comes next. It starts at 1.
    attempt: int
    phase: str
    fraction: float
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    timings: dict[str, float]
    result: dict[str, Any] | None
    #: A problem: title, status, detail, and `errors` where a field is at fault.
    error: dict[str, Any] | None

    @property
    def ended(self) -> bool:
        return self.state not in UNFINISHED

    @classmethod
    def from_row(cls, row: Row[Any]) -> Self:
        return cls.from_columns({name: row._mapping[name] for name in cls.__dataclass_fields__})

    @classmethod
    def from_columns(cls, values: dict[str, Any]) -> Self:
        state, attempt, created, started = (values[name] for name in ("state", "attempt", "created_at", "started_at"))
        queued = {} if started is None else {"queued": max(0.0, round(started - created, 4))}
        shown = {
            "created_at": as_datetime(created),
            "started_at": started and as_datetime(started),
            "finished_at": values["finished_at"] and as_datetime(values["finished_at"]),
            "timings": queued | (values["timings"] or {}),
            "attempt": attempt + 1 if state == "queued" else max(attempt, 1),
            "state": shown_state(state),
        }
        return cls(**values | shown)


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lookup = Lookup(database, [jobs.c[name] for name in Job.__dataclass_fields__])

    def submit(self, job: NewJob, key: IdempotencyKey | None = None, most_unfinished: int | None = None) -> Job:
        """Queue the job, or return the one that this key already made. Send the wake-up afterwards."""
        try:
            with self._database.writing() as connection:
                lock_workspace(connection)
                queued = insert_job(connection, job)
                bind_idempotency_key(connection, key, job_id=queued.id)
                if most_unfinished is not None:
                    check_queue(connection, most_unfinished)
        except ReplayedError as replayed:
            return self.get(replayed.resource_id)
        return queued

    def get(self, job_id: str) -> Job:
        for row in self._database.rows(_BY_ID, id=job_id):
            return Job.from_row(row)
        raise NotFoundError("job", job_id)

    def poll(self, job_id: str) -> Job:
        """As `get`, for many threads at once. It never waits out an outage."""
        if values := self._lookup.find(job_id):
            return Job.from_columns(values)
        raise NotFoundError("job", job_id)

    def ended_among(self, job_ids: Collection[str]) -> set[str]:
        """Those that have ended or are gone, in one query."""
        return set(job_ids) - {row.id for row in self._database.rows(_UNFINISHED_AMONG, ids=list(job_ids))}

    def page(
        self,
        *,
        ids: Collection[str] | None = None,
        tag: str | None = None,
        state: str | None = None,
        dataset_id: str | None = None,
        parent_id: str | None = None,
        cursor: str | None = None,
        limit: int = 100,
    ) -> Page[Job]:
        """Newest first. Children are listed only by `parent_id` or `ids`."""
        query = select(jobs)
        if ids is not None:
            query = query.where(jobs.c.id.in_(ids))
        if tag is not None:
            query = with_tag(self._database, query, jobs.c.id, tag)
        if ids is not None or parent_id is not None or state == "running":
            query = query.execution_options(narrow=True)
        if state is not None:
            query = query.where(jobs.c.state.in_(["running", "waiting"] if state == "running" else [state]))
        if dataset_id is not None:
            query = of_dataset(self._database, query, jobs.c.dataset_id, dataset_id)
        if parent_id is not None:
            query = query.where(jobs.c.parent_id == parent_id)
        elif ids is None:
            query = query.where(jobs.c.parent_id.is_(None))
        return newest_first(self._database, jobs, query, Job.from_row, cursor=cursor, limit=limit)

    def cancel(self, job_id: str, key: IdempotencyKey | None = None) -> Job:
        """End the job and its children at once; their workers notice at the next heartbeat.

        A job that has already ended stays as it is.
        """
        job = self.get(job_id)
        cancel = update(jobs).where(jobs.c.state.in_(UNFINISHED)).values(state="cancelled", finished_at=Now())
        try:
            with self._database.writing() as connection:
                if not lock_dataset(connection, job.dataset_id):
                    raise NotFoundError("job", job_id)
                bind_idempotency_key(connection, key, job_id=job_id)
                ids = connection.scalars(cancel.where(jobs.c.id == job_id).returning(jobs.c.id)).all()
                while ids:
                    ids = connection.scalars(cancel.where(jobs.c.parent_id.in_(ids)).returning(jobs.c.id)).all()
        except ReplayedError:
            pass
        return self.get(job_id)


def shown_state(state: str) -> str:
    return "running" if state == "waiting" else state


def insert_job(connection: Connection, job: NewJob, parent_id: str | None = None) -> Job:
    if not lock_dataset(connection, job.dataset_id):
        raise NotFoundError("dataset", job.dataset_id)
    if job.tree_id is not None and connection.scalar(select(trees.c.id).where(trees.c.id == job.tree_id)) is None:
        raise NotFoundError("tree", job.tree_id)
    values = vars(job) | {
        "id": new_id("job"),
        "parent_id": parent_id,
        "tags": list(job.tags),
        "memory_bytes": int(min(job.memory_bytes, _GREATEST_BIG_INTEGER)),
    }
    row = connection.execute(insert(jobs).returning(jobs), values).one()
    if job.tags:
        connection.execute(insert(job_tags), [{"digest": digest(tag), "job_id": row.id} for tag in set(job.tags)])
    return Job.from_row(row)
