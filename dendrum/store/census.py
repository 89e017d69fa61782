"""The state of the whole service in a few numbers, for its operator."""

from typing import NamedTuple

from sqlalchemy import func, select

from dendrum.store.columns import Now
from dendrum.store.database import Database
from dendrum.store.jobs import STATES, shown_state
from dendrum.store.models import UNFINISHED, jobs


class Backlog(NamedTuple):
    """The unfinished jobs of one lane in one state, children included."""

    lane: str
    state: str
    jobs: int
    oldest_seconds: float
    memory_bytes: int
    #: Those that have lost an attempt.
    retried: int


def jobs_by_state(database: Database) -> dict[str, int]:
    """The jobs that users submitted, in each of the states that they see."""
    query = select(jobs.c.state, func.count().label("jobs")).where(jobs.c.parent_id.is_(None)).group_by(jobs.c.state)
    counts = dict.fromkeys(STATES, 0)
    for row in database.rows(query):
        counts[shown_state(row.state)] += row.jobs
    return counts


def backlogs(database: Database) -> list[Backlog]:
    # A running job's own attempt is counted already.
    retried = ((jobs.c.state == "queued") & (jobs.c.attempt > 0)) | (jobs.c.attempt > 1)
    figures = (
        func.count(),
        Now() - func.min(jobs.c.created_at),
        func.sum(jobs.c.memory_bytes * 1.0),
        func.count().filter(retried),
    )
    query = select(jobs.c.lane, jobs.c.state, *figures).where(jobs.c.state.in_(UNFINISHED))
    return [Backlog._make(row) for row in database.rows(query.group_by(jobs.c.lane, jobs.c.state))]
