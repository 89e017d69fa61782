"""Deleting the datasets that have lain unused for as long as the operator allows."""

import threading
import time
from collections.abc import Mapping
from typing import Any

from sqlalchemy import and_, exists, or_, select, update

from dendrum.store.bundles import purge
from dendrum.store.columns import Now
from dendrum.store.database import Database
from dendrum.store.deleting import delete_dataset
from dendrum.store.errors import UnavailableError
from dendrum.store.locks import lock_dataset
from dendrum.store.models import UNFINISHED, clusterings, datasets, jobs

#: So that one call ends soon, whatever has piled up.
_MOST_AT_A_TIME = 1000
#: Expiry counts in days, so a clustering in constant use costs one write in this time.
_NOTE_SECONDS = 600.0


class Uses:
    """Notes that a clustering is still in use, which keeps its dataset from expiring."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._noted: set[str] = set()
        self._forget_at = 0.0

    def note(self, clustering_id: str) -> None:
        """It neither delays nor fails a request. A note that the database refuses is left to the next use."""
        if time.monotonic() >= self._forget_at:
            self._noted, self._forget_at = set(), time.monotonic() + _NOTE_SECONDS
        if clustering_id not in self._noted:
            self._noted.add(clustering_id)
            threading.Thread(target=self._write, args=[clustering_id], name="note of use", daemon=True).start()

    def _write(self, clustering_id: str) -> None:
        try:
            _note_use(self._database, clustering_id)
        except UnavailableError:
            self._noted.discard(clustering_id)


def clustering_used_by(spec: Mapping[str, Any]) -> str | None:
    """The stored clustering that a job reads, which may be of another dataset."""
    return spec.get("follows") or spec.get("clustering_id")


def expire(database: Database, days: float) -> None:
    """Delete each dataset that is older than this and has had no job and no use since. 0 stands for never."""
    if not days:
        return
    unfinished = select(jobs.c.spec).where(jobs.c.state.in_(UNFINISHED), jobs.c.parent_id.is_(None))
    for clustering_id in {used for job in database.rows(unfinished) if (used := clustering_used_by(job.spec))}:
        _note_use(database, clustering_id)
    limit = Now() - days * 86400
    recent_job = or_(jobs.c.state.in_(UNFINISHED), jobs.c.finished_at >= limit)
    unused = and_(
        datasets.c.created_at < limit,
        ~exists().where(jobs.c.dataset_id == datasets.c.id, recent_job),
        ~exists().where(clusterings.c.dataset_id == datasets.c.id, clusterings.c.used_at >= limit),
    )
    expired = select(datasets.c.id).where(unused)
    for (dataset_id,) in database.rows(expired.limit(_MOST_AT_A_TIME)):
        with database.writing() as connection:
            lock_dataset(connection, dataset_id, to_delete=True)
            # A job may have come while this waited for the lock.
            still_unused = connection.scalar(expired.where(datasets.c.id == dataset_id))
            deleted = delete_dataset(connection, dataset_id) if still_unused else []
        purge(database, deleted)


def _note_use(database: Database, clustering_id: str) -> None:
    with database.writing() as connection:
        connection.execute(update(clusterings).where(clusterings.c.id == clustering_id).values(used_at=Now()))
