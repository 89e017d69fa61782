"""A worker's slots, which share its memory and its threads."""

import threading
import time
from contextlib import suppress

from dendrum.runtime.allowance import default_threads
from dendrum.settings import Settings
from dendrum.store import Store, UnavailableError
from dendrum.store.ledger import Claim, QueueHead
from dendrum_worker.machine import MACHINE_BYTES, PROCESS_BYTES, machine_id, memory_for_jobs
from dendrum_worker.scheduling import Load, Scheduler
from dendrum_worker.slot import Slot


class Slots:
    """There is one slot more than long jobs may fill, so a short job never waits behind them."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self.memory_bytes = settings.worker_memory_bytes or memory_for_jobs(settings.worker_slots + 1)
        self.threads = default_threads()
        self._settings, self._ledger = settings, store.ledger
        self._scheduler = Scheduler(store.ledger, settings.worker_slots, self.memory_bytes)
        self._machine, self._born = machine_id(), time.monotonic()
        self._lock = threading.Lock()
        #: It is stopping, and starts only the short jobs that would otherwise wait for one of its long ones.
        self.draining = False
        self._closed = False
        self._slots: list[Slot] = []
        for _ in range(settings.worker_slots + 1):
            self._slots.append(Slot(settings, store, self, after=self._slots[-1] if self._slots else None))

    @property
    def warm(self) -> bool:
        return any(slot.warm for slot in self._slots)

    @property
    def running_jobs(self) -> int:
        return sum(slot.claim is not None for slot in self._slots)

    def fill(self) -> None:
        """Start queued jobs until no more fit. Any thread may call this at any time."""
        with self._lock, suppress(UnavailableError):
            while not self._closed and self._start_one():
                pass

    def threads_of(self, slot: Slot) -> int:
        """An even share, and at least one."""
        sharing = [other for other in self._slots if other.claim or other is slot]
        share, left_over = divmod(self.threads, len(sharing))
        return max(1, share + (sharing.index(slot) < left_over))

    def count_as_long(self, slot: Slot) -> bool:
        """Give a running short job one of the long jobs' places. False if they have no slot or no memory left.

        One that began during a drain gets none, or such jobs could keep the drain going for ever.
        """
        with self._lock:
            long = [load for one in self._slots if (one is slot or one.runs_long_job) and (load := one.load())]
            if not slot.began_in_drain and self._scheduler.leaves_short_lane_open(long):
                slot.lane = "long"
        return slot.lane == "long"

    def stop(self, seconds: float) -> None:
        """Hand the running jobs back."""
        self.draining = self._closed = True
        # A claim that is under way must reach its slot first, to be handed back with the rest.
        if self._lock.acquire(timeout=seconds / 2):
            self._lock.release()
        for slot in self._slots:
            slot.stop()
        deadline = time.monotonic() + seconds
        for slot in self._slots:
            slot.join(max(0.0, deadline - time.monotonic()))

    def _start_one(self) -> bool:
        draining = self.draining
        if draining and not any(slot.runs_long_job for slot in self._slots):
            return False
        idle = [slot for slot in self._slots if slot.claim is None]
        # A job that another worker has just claimed is gone at the second look. One that is locked is left for later.
        for _ in range(2 if idle else 0):
            running = [load for slot in self._slots if (load := slot.load())]
            chosen = self._scheduler.choose(
                running, self._left(), only_short=draining, age=time.monotonic() - self._born
            )
            # A drain may have begun during the look at the queue.
            if chosen is None or self.draining != draining:
                break
            if claim := self._claim(chosen, running):
                max(idle, key=lambda slot: slot.warm).take(claim, in_drain=draining)
                return True
        return False

    def _claim(self, job: QueueHead, running: list[Load]) -> Claim | None:
        """Another worker on this machine may have counted on the same memory, so it is counted again after the claim.

        At least one of the two then sees the other. A lock would do too, but a frozen worker could hold it.
        """
        claim = self._ledger.claim(self._settings.lease_seconds, job.id, self._machine)
        with suppress(UnavailableError):
            if claim and not self._scheduler.fits(job, running, self._left(job.id)):
                self._ledger.unclaim(claim.attempt, job)
                return None
        return claim

    def _left(self, *starting: str) -> int | None:
        """The machine's memory, less the jobs of its other workers. None if they run none."""
        own = {*starting, *(claim.job.id for slot in self._slots if (claim := slot.claim))}
        others = [needed for job_id, needed in self._ledger.running_on(self._machine).items() if job_id not in own]
        return MACHINE_BYTES - sum(others) - PROCESS_BYTES * (len(others) + len(self._slots)) if others else None
