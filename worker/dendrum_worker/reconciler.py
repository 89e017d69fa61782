"""Puts right what a dead process left behind.

Every worker runs one, and each step is safe to repeat. It is a thread and no Celery task, which would die with Redis.
"""

import logging
import socket
import time

from dendrum.settings import Settings
from dendrum.store import Store
from dendrum.store.columns import new_id
from dendrum.store.lanes import room_for_long_jobs, too_large
from dendrum.store.problems import problem
from dendrum.store.workers import JUST_LEFT

log = logging.getLogger(__name__)

TICK_SECONDS = 0.5


class Reconciler:
    def __init__(self, settings: Settings, store: Store, memory_bytes: int) -> None:
        self.worker_id = new_id("worker")
        self._settings, self._store, self._memory_bytes = settings, store, memory_bytes
        self._announced_at = self._last_tick_at = self._in_touch_since = 0.0
        self._announced_draining = False

    def tick(self, *, draining: bool) -> None:
        # The wall clock, because the monotonic one stands still while a laptop sleeps.
        now, lease = time.time(), self._settings.lease_seconds
        announcing = abs(now - self._announced_at) >= lease / 5 or draining != self._announced_draining
        if announcing:
            # A draining worker is not present. But it may be restarting, so jobs that only it can hold must not fail.
            seconds = JUST_LEFT if draining else lease
            self._store.workers.announce(self.worker_id, self._memory_bytes, seconds, socket.gethostname())
            self._announced_at, self._announced_draining = now, draining
        self._store.ledger.resume_parents()

        # After a start or an outage, other workers may be silent through no fault of theirs. They get time to speak.
        if abs(time.time() - self._last_tick_at) > TICK_SECONDS + lease / 3:
            self._in_touch_since = time.time()
        self._last_tick_at = time.time()
        if now - self._in_touch_since >= lease / 2:
            self._expire_leases()
        if announcing and now - self._in_touch_since >= self._settings.worker_absence_seconds:
            self._fail_what_cannot_fit()

    def _expire_leases(self) -> None:
        for job_id, state in self._store.ledger.expire_leases(self._settings.max_attempts).items():
            fate = "is queued again" if state == "queued" else "has failed"
            log.warning("A job lost its worker, and %s.", fate, extra={"job_id": job_id})

    def _fail_what_cannot_fit(self) -> None:
        """Such a job came before any worker did, or has outlived the only one that was large enough."""
        largest = self._store.workers.largest(self._settings.worker_absence_seconds) or self._memory_bytes
        for job_id, needed in self._store.ledger.queued_above(room_for_long_jobs(largest)).items():
            error = problem(507, "No worker is large enough", too_large(needed, largest))
            if self._store.ledger.fail_queued(job_id, error):
                log.warning("A job failed.", extra={"job_id": job_id, "reason": error["title"]})
