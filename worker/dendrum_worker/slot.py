"""A slot runs one job at a time in its compute subprocess, and holds the job's lease meanwhile."""

import logging
import queue
import threading
import time
from collections import defaultdict
from contextlib import suppress
from typing import TYPE_CHECKING

from dendrum.settings import Settings
from dendrum.store import Store, UnavailableError
from dendrum.store.ledger import Claim
from dendrum.store.problems import problem
from dendrum_worker.compute_process import ComputeProcess, Ending
from dendrum_worker.scheduling import Load

if TYPE_CHECKING:
    from dendrum_worker.slots import Slots

log = logging.getLogger(__name__)

#: This bounds how stale a job's progress is, and how long a cancelled job goes on.
_HEARTBEAT_SECONDS = 0.4
#: Publishing ends the lease too, so a subprocess that has published gets a moment to say that it is done.
_LAST_WORD_SECONDS = 5.0
#: A subprocess that dies idle may be unable to start at all, and is not replaced in a tight loop.
_RESTART_SECONDS = 10.0
#: A short job leaves its lane once it has run for this many times the lane's greatest forecast.
_OVERRUN = 4
#: Time in these may be spent waiting for a new subprocess or for the database, and says nothing about a forecast.
_WAITING_PHASES = ("compile", "load", "store")


class Slot:
    def __init__(self, settings: Settings, store: Store, slots: "Slots", after: "Slot | None") -> None:
        """With `after`, the subprocess starts once that slot's is warm, or when a job needs it, to share the cores."""
        #: The running job. `take` sets it, and the slot clears it.
        self.claim: Claim | None = None
        #: The lane that the running job counts in.
        self.lane = "short"
        self.began_in_drain = False
        self._settings, self._ledger, self._slots, self._after = settings, store.ledger, slots, after
        self._process: ComputeProcess | None = None
        self._restart_at = 0.0
        self._claims: queue.SimpleQueue[Claim | None] = queue.SimpleQueue()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._work, name="slot", daemon=True)
        self._thread.start()

    @property
    def warm(self) -> bool:
        process = self._process
        return process is not None and process.warm and process.alive

    @property
    def runs_long_job(self) -> bool:
        return self.claim is not None and self.lane == "long"

    def load(self) -> Load | None:
        """A job that has outgrown its forecast counts with what it holds."""
        claim, process = self.claim, self._process
        if claim is None:
            return None
        return Load(self.lane, max(claim.job.memory_bytes, process.job_bytes if process else 0))

    def take(self, claim: Claim, *, in_drain: bool) -> None:
        self.lane, self.began_in_drain, self.claim = claim.job.lane, in_drain, claim
        self._claims.put(claim)

    def stop(self) -> None:
        """Kill the subprocess and hand its job back. `join` waits for that."""
        self._stopping.set()
        self._claims.put(None)

    def join(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _work(self) -> None:
        while not (self._stopping.is_set() and self.claim is None):
            try:
                self._keep_a_process_ready()
                with suppress(queue.Empty):
                    if claim := self._claims.get(timeout=0.25):
                        self._run(claim)
            except Exception:
                # A job that this leaves behind loses its lease, and is tried again.
                log.exception("A slot failed, and starts afresh.")
                self._drop_process()
                self.claim = None
                self._stopping.wait(1)
        self._drop_process()

    def _run(self, claim: Claim) -> None:
        job, began = claim.job, time.monotonic()
        about = {"job_id": job.id, "attempt": job.attempt}
        log.info("A job starts.", extra=about | {"type": job.type, "lane": job.lane, "parent_id": job.parent_id})
        ending = self._supervise(claim)
        about |= {"seconds": round(time.monotonic() - began, 3), "reason": ending.error and ending.error["title"]}
        while True:
            try:
                level, message = self._record(claim, ending)
                log.log(level, message, extra=about)
                break
            except UnavailableError:
                if self._stopping.wait(1):
                    break
        self.claim = None
        self._slots.fill()

    def _supervise(self, claim: Claim) -> Ending:
        process, lease = self._living_process(), self._settings.lease_seconds
        process.use_threads(self._slots.threads_of(self))
        process.begin(claim.attempt)
        seconds: defaultdict[str, float] = defaultdict(float)
        looked_at = time.monotonic()
        while (ending := process.wait(min(_HEARTBEAT_SECONDS, lease / 20))) is None:
            seconds[process.progress[0]] += time.monotonic() - looked_at
            looked_at = time.monotonic()
            process.use_threads(self._slots.threads_of(self))
            if ending := self._reason_to_stop(process, seconds):
                self._drop_process()
                return ending
            # While the database is away the job goes on: the fence stops it later if it has to.
            with suppress(UnavailableError):
                if self._ledger.heartbeat(claim.attempt, lease, *process.progress, stopping=self._slots.draining):
                    continue
                if self._ledger.has_delivered(claim.attempt) and (ending := process.wait(_LAST_WORD_SECONDS)):
                    break
                self._drop_process()
                return Ending("over", None)
        if not process.alive:
            self._drop_process()
        return ending

    def _reason_to_stop(self, process: ComputeProcess, seconds: dict[str, float]) -> Ending | None:
        """`seconds` are the attempt's so far, by phase."""
        settings = self._settings
        if self._stopping.is_set():
            return Ending("hand back", None)
        if sum(seconds.values()) > settings.job_time_limit_seconds:
            detail = (
                f"The job was stopped after {settings.job_time_limit_seconds:,g} seconds, which is the time limit. Use "
                "fewer rows or a faster algorithm (?dry_run=true gives the cost), or raise "
                "DENDRUM_JOB_TIME_LIMIT_SECONDS."
            )
            return Ending("fail", problem(504, "The job ran out of time", detail))
        if process.seconds_frozen() > settings.lease_seconds:
            detail = "The job's process was suspended from outside, and did not go on."
            return Ending("retry", problem(500, "The job was frozen", detail))
        worked = sum(spent for phase, spent in seconds.items() if phase not in _WAITING_PHASES)
        overran = self.lane == "short" and worked > _OVERRUN * settings.short_job_seconds
        return Ending("too long", None) if overran and not self._slots.count_as_long(self) else None

    def _record(self, claim: Claim, ending: Ending) -> tuple[int, str]:
        """Returns what to log. None of these changes a job that is no longer this attempt's."""
        ledger, attempt = self._ledger, claim.attempt
        if claim.job.parent_id is not None and ending.outcome == "over":
            ledger.resume_parents()
        # Whatever stops a worker may have killed its subprocess first.
        outcome = "hand back" if ending.outcome == "retry" and self._stopping.is_set() else ending.outcome
        if outcome == "hand back" and ledger.hand_back(attempt):
            return logging.INFO, "A job was handed back."
        if outcome == "too long" and ledger.hand_back(attempt, lane="long"):
            return logging.INFO, "A job outran the short lane, and is queued as a long one."
        if ending.error is not None:
            if outcome == "retry" and ledger.retry(attempt, self._settings.max_attempts):
                return logging.WARNING, "An attempt died, and its job is queued again."
            if ledger.fail(attempt, ending.error):
                return logging.WARNING if ending.error["status"] >= 500 else logging.INFO, "A job failed."
        match ledger.state_after(attempt):
            case "succeeded":
                return logging.INFO, "A job succeeded."
            case "waiting":
                return logging.INFO, "A job waits for its children."
            case "cancelled" | "deleted" as state:
                return logging.INFO, f"A job was {state}."
        return logging.WARNING, "A job is no longer this attempt's."

    def _keep_a_process_ready(self) -> None:
        if self._process is not None and self._process.seconds_frozen() > self._settings.lease_seconds:
            self._drop_process()
        wanted = self._after is None or self._after.warm or self._after.runs_long_job
        if wanted and time.monotonic() >= self._restart_at and not self._stopping.is_set():
            self._living_process()

    def _living_process(self) -> ComputeProcess:
        if self._process is None or not self._process.alive:
            self._drop_process()
            self._restart_at = time.monotonic() + _RESTART_SECONDS
            self._process = ComputeProcess(self._settings)
        return self._process

    def _drop_process(self) -> None:
        if self._process is not None:
            self._process.kill()
        self._process, self._restart_at = None, 0.0
