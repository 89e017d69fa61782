"""Jobs as workers see them. Each change of state is one UPDATE, guarded by the state and fence that it expects.

queued ── claim ──▶ running ──▶ succeeded | failed | cancelled
   ▲                   │ └──▶ waiting, for its children
   └── died, lease expired, handed back, or the last child ended
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, and_, case, exists, func, select, union_all, update

from dendrum.store.columns import Now
from dendrum.store.database import Database
from dendrum.store.errors import LostLeaseError
from dendrum.store.jobs import Job, NewJob, insert_job
from dendrum.store.lanes import Lane
from dendrum.store.locks import lock_dataset
from dendrum.store.models import UNFINISHED, jobs
from dendrum.store.problems import problem

_QUEUED_AGAIN = {"state": "queued", "phase": "queued", "fraction": 0.0}
_HANDED_BACK = _QUEUED_AGAIN | {"attempt": jobs.c.attempt - 1}
_NEEDS = select(jobs.c.id, jobs.c.memory_bytes)
#: A running job that has missed this much of its heartbeats has probably lost its worker.
_SILENCE_SECONDS = 1.0
#: The share of a parent's progress that its children make.
_CHILDREN_SHARE = 0.9


class Attempt(NamedTuple):
    """The right to write for one job, which ends when the job leaves `running` or is claimed again."""

    job_id: str
    fence: int


@dataclass(frozen=True)
class Claim:
    attempt: Attempt
    job: Job


class QueueHead(NamedTuple):
    """What the choice of the next job needs to know of a queued one."""

    id: str
    #: Its serial, or for a child its parent's.
    place: int
    workspace: str
    lane: Lane
    memory_bytes: int
    phase: str
    started_at: float | None

    @property
    def has_run(self) -> bool:
        return self.started_at is not None

    @property
    def queue(self) -> tuple[str, str]:
        return self.workspace, self.lane


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database

    def queue_heads(self, most_bytes: int) -> list[QueueHead]:
        """Of the queued jobs that need no more memory than that, the oldest of each queue and of each parent."""
        parent, one = jobs.alias("parent"), jobs.alias("one")
        oldest = select(func.min(one.c.serial)).where(one.c.state == "queued", one.c.memory_bytes <= most_bytes)
        of_queues = oldest.group_by(one.c.workspace, one.c.lane)
        of_parent = oldest.where(one.c.parent_id == parent.c.id).scalar_subquery()
        heads = union_all(of_queues, select(of_parent).where(parent.c.state == "waiting"))
        inherited = select(parent.c.serial).where(parent.c.id == jobs.c.parent_id).scalar_subquery()
        place = func.coalesce(inherited, jobs.c.serial)
        facts = (jobs.c.id, place, *jobs.c["workspace", "lane", "memory_bytes", "phase", "started_at"])
        query = select(*facts).where(jobs.c.serial.in_(heads))
        return [QueueHead._make(row) for row in self._database.rows(query)]

    def silent_long_jobs(self, most_bytes: int, listened: float | None = None) -> int:
        """How many will be queued again, unless their workers speak up before their leases end.

        A worker that started only `listened` seconds ago may replace a dead one, so silence since then is enough.
        """
        seconds = _SILENCE_SECONDS if listened is None else min(listened, _SILENCE_SECONDS)
        silent = and_(jobs.c.state == "running", jobs.c.heard_at < Now() - seconds)
        query = select(func.count()).where(silent, jobs.c.lane == "long", jobs.c.memory_bytes <= most_bytes)
        return self._database.rows(query)[0][0]

    def running_on(self, machine: str) -> dict[str, int]:
        """The jobs that any worker runs there, and the memory that each needs."""
        there = and_(jobs.c.state == "running", jobs.c.machine == machine)
        return {job.id: job.memory_bytes for job in self._database.rows(_NEEDS.where(there))}

    def claim(self, lease_seconds: float, job_id: str, machine: str | None = None) -> Claim | None:
        """Start the job. None if it is not queued, or another is changing it."""
        queued = _unlocked(jobs.c.state == "queued", jobs.c.id == job_id)
        # A parent that goes on after its children is still the run that queued them.
        resumes = jobs.c.phase == "children"
        start = (
            update(jobs)
            .where(jobs.c.serial == queued.scalar_subquery())
            .values(state="running", phase="load", attempt=jobs.c.attempt + 1, fence=jobs.c.fence + 1, machine=machine)
            .values(started_at=case((resumes, jobs.c.started_at), else_=Now()), **_lease(lease_seconds))
        )
        with self._database.writing() as connection:
            row = connection.execute(start.returning(jobs)).first()
        return None if row is None else Claim(Attempt(row.id, row.fence), Job.from_row(row))

    def unclaim(self, attempt: Attempt, head: QueueHead) -> None:
        """Undo a claim on which no work began. Only the fence stays raised, since it must never repeat."""
        before = {"phase": head.phase, "started_at": head.started_at}
        self._change(_is_running(attempt), state="queued", attempt=jobs.c.attempt - 1, **before)

    def has_queued(self) -> bool:
        return bool(self._database.rows(select(jobs.c.serial).where(jobs.c.state == "queued").limit(1)))

    def any_ended_within(self, seconds: float) -> bool:
        return bool(self._database.rows(select(jobs.c.serial).where(jobs.c.finished_at >= Now() - seconds).limit(1)))

    def queued_above(self, memory_bytes: int) -> dict[str, int]:
        """The queued jobs that need more memory than that, and what each needs."""
        large = and_(jobs.c.state == "queued", jobs.c.memory_bytes > memory_bytes)
        return {job.id: job.memory_bytes for job in self._database.rows(_NEEDS.where(large))}

    def heartbeat(
        self, attempt: Attempt, lease_seconds: float, phase: str, fraction: float, *, stopping: bool = False
    ) -> bool:
        """Extend the lease and record the progress. False if the attempt is over."""
        furthest = case((jobs.c.fraction > fraction, jobs.c.fraction), else_=fraction)
        return self._change(_is_running(attempt), phase=phase, fraction=furthest, **_lease(lease_seconds, stopping))

    def fail(self, attempt: Attempt, error: dict[str, Any]) -> bool:
        """End the job with an error. Like the next three, it returns whether it changed the job."""
        return self._change(_is_running(attempt), **_failed(error))

    def fail_queued(self, job_id: str, error: dict[str, Any]) -> bool:
        return self._change(and_(jobs.c.id == job_id, jobs.c.state == "queued"), **_failed(error))

    def retry(self, attempt: Attempt, max_attempts: int) -> bool:
        """The attempt died. Queue the job again, unless that was its last attempt."""
        return self._change(and_(_is_running(attempt), jobs.c.attempt < max_attempts), **_QUEUED_AGAIN)

    def hand_back(self, attempt: Attempt, lane: Lane | None = None) -> bool:
        """Queue the job again, in its old place, as if this attempt had never been."""
        return self._change(_is_running(attempt), **_HANDED_BACK, lane=lane or jobs.c.lane)

    def state_after(self, attempt: Attempt) -> str:
        """The state in which the attempt left its job; or "deleted", or "claimed" if another attempt has followed."""
        query = select(jobs.c.state, jobs.c.phase, jobs.c.fence).where(jobs.c.id == attempt.job_id)
        for job in self._database.rows(query):
            if job.fence != attempt.fence:
                return "claimed"
            return "waiting" if (job.state, job.phase) == ("queued", "children") else job.state
        return "deleted"

    def has_delivered(self, attempt: Attempt) -> bool:
        """Whether the attempt ended by its own doing, with a result or with children."""
        return self.state_after(attempt) in ("succeeded", "waiting")

    def expire_leases(self, max_attempts: int) -> dict[str, str]:
        """Returns the new state of each job that has lost its worker."""
        expired = and_(jobs.c.state == "running", jobs.c.lease_until < Now())
        if not self._database.rows(select(jobs.c.serial).where(expired).limit(1)):
            return {}
        self._database.end_frozen_transactions()
        detail = "The job's worker stopped answering on its last attempt. It may have run out of memory."
        spent, lost = jobs.c.attempt >= max_attempts, _failed(problem(500, "The worker was lost", detail))
        stopped = jobs.c.worker_stopping.is_(True)
        states: dict[str, str] = {}
        with self._database.writing() as connection:
            for which, values in (
                (stopped, _HANDED_BACK),
                (spent & ~stopped, lost),
                (~spent & ~stopped, _QUEUED_AGAIN),
            ):
                change = update(jobs).where(jobs.c.serial.in_(_unlocked(expired, which))).values(values)
                states |= {row.id: row.state for row in connection.execute(change.returning(jobs.c.id, jobs.c.state))}
        return states

    def wait_for(self, attempt: Attempt, children: Sequence[NewJob]) -> list[Job]:
        """Queue the children and give up the slot. The job runs again, at no cost in attempts, when all have ended."""
        with self._database.writing() as connection:
            queued = [insert_job(connection, child, attempt.job_id) for child in children]
            guard(connection, attempt, state="waiting", phase="children")
        return queued

    def resume_parents(self) -> None:
        """Bring each parent's progress up to its children's, and queue those whose children have all ended."""
        child = jobs.alias("child")
        of_parent, unfinished = child.c.parent_id == jobs.c.id, child.c.state.in_(UNFINISHED)
        done = select(func.avg(case((unfinished, child.c.fraction), else_=1.0))).where(of_parent).scalar_subquery()
        fraction = _CHILDREN_SHARE * done
        for which, values in (
            (jobs.c.fraction + 0.001 < fraction, {"fraction": fraction}),
            (~exists().where(of_parent, unfinished), {"state": "queued", "attempt": jobs.c.attempt - 1}),
        ):
            due = and_(jobs.c.state == "waiting", which)
            if serials := [row.serial for row in self._database.rows(select(jobs.c.serial).where(due))]:
                self._change(and_(due, jobs.c.serial.in_(_unlocked(jobs.c.serial.in_(serials)))), **values)

    def _change(self, which: ColumnElement[bool], **values: Any) -> bool:
        with self._database.writing() as connection:
            return connection.execute(update(jobs).where(which).values(values)).rowcount > 0


def guard(connection: Connection, attempt: Attempt, **values: Any) -> None:
    """Change the job, and keep it from all others until the transaction ends. LostLeaseError if the attempt is over."""
    if not connection.execute(update(jobs).where(_is_running(attempt)).values(fence=attempt.fence, **values)).rowcount:
        raise LostLeaseError(f"The attempt at {attempt.job_id} with fence {attempt.fence} is over.")


def succeed(connection: Connection, attempt: Attempt, dataset_id: str, **outcome: Any) -> None:
    """Open the transaction that publishes a result: it commits only if this attempt still owns the job."""
    lock_dataset(connection, dataset_id)
    guard(connection, attempt, state="succeeded", phase="done", fraction=1.0, finished_at=Now(), **outcome)


def _unlocked(*conditions: ColumnElement[bool]) -> Select[Any]:
    """Lock those jobs that nobody else has locked, so that a frozen process holds up none but its own."""
    return select(jobs.c.serial).where(*conditions).with_for_update(skip_locked=True, key_share=True).correlate(None)


def _lease(seconds: float, stopping: bool = False) -> dict[str, Any]:
    return {"heard_at": Now(), "lease_until": Now() + seconds, "worker_stopping": stopping}


def _failed(error: dict[str, Any]) -> dict[str, Any]:
    return {"state": "failed", "error": error, "finished_at": Now()}


def _is_running(attempt: Attempt) -> ColumnElement[bool]:
    return and_(jobs.c.id == attempt.job_id, jobs.c.fence == attempt.fence, jobs.c.state == "running")
