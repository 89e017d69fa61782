"""Running a worker, from its start to a graceful end."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from dendrum.settings import Settings
from dendrum.store import SchemaError, Store, UnavailableError
from dendrum.store.errors import reason_to_log
from dendrum.store.expiry import expire
from dendrum.store.orphans import collect_orphans
from dendrum_worker.queue import wake_up_consumer, wake_up_sender
from dendrum_worker.reconciler import TICK_SECONDS, Reconciler
from dendrum_worker.slots import Slots
from dendrum_worker.stopping import StopSignals
from dendrum_worker.subprocesses import start_subprocess, stop_subprocess

log = logging.getLogger(__name__)

_LEASES_BETWEEN_COLLECTIONS = 4
_EXPIRY_SECONDS = 300.0
_STOP_SECONDS = 2.0


def run_worker(settings: Settings) -> None:
    """Work until a signal comes. Call it from the main thread.

    Running jobs then get `drain_seconds` to end, or until a second signal, and the rest are handed back.
    """
    signals = StopSignals()
    worker = _Worker(settings)
    try:
        while not signals.asked:
            worker.start_when_possible()
            time.sleep(0.05)
        worker.drain(until=lambda: signals.at_once)
    finally:
        worker.stop()


class _Worker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._store = Store(settings.database_url)
        self._consume = wake_up_consumer(settings.broker_url, self._on_wake_up)
        self._pass_on: Callable[[int], None] | None = None
        self._slots = Slots(settings, self._store)
        self._reconciler = Reconciler(settings, self._store, self._slots.memory_bytes)
        self._stopping = threading.Event()
        self._reconciling: threading.Thread | None = None
        self._warming: Callable[[], None] | None = None
        self._complain_at = time.monotonic() + 3

    def start_when_possible(self) -> None:
        """Start on jobs once the database is migrated, and on the other kernels once the default path is loaded."""
        settings, database = self._settings, self._store.database
        if self._reconciling is None and self._database_is_ready():
            self._reconciling = self._repeat("reconciler", self._reconcile, TICK_SECONDS)
            self._repeat("Celery consumer", self._consume, 1.0)
            # This stands in for any wake-up that was lost or never sent.
            self._repeat("poller", self._slots.fill, settings.poll_seconds)
            collect_seconds = _LEASES_BETWEEN_COLLECTIONS * settings.lease_seconds
            self._repeat("orphan collector", partial(collect_orphans, database), collect_seconds)
            self._repeat("expiry", partial(expire, database, settings.expire_after_days), _EXPIRY_SECONDS)
            offer = {"memory_bytes": self._slots.memory_bytes, "threads": self._slots.threads}
            log.info("The worker starts.", extra={"worker_id": self._reconciler.worker_id, **offer})
        if self._warming is None and self._slots.warm:
            self._warming = partial(stop_subprocess, start_subprocess("warm", settings))

    def drain(self, until: Callable[[], bool]) -> None:
        self._slots.draining = True
        if (running := self._slots.running_jobs) and not until():
            log.warning(
                "The worker takes no more long jobs, and stops when the running ones have ended. Another Ctrl-C or "
                "signal stops it now, and they then start again from their beginning.",
                extra={"running_jobs": running},
            )
        deadline = time.monotonic() + self._settings.drain_seconds
        while self._slots.running_jobs and time.monotonic() < deadline and not until():
            time.sleep(0.05)

    def stop(self) -> None:
        self._stopping.set()
        if self._warming is not None:
            self._warming()
        self._slots.stop(_STOP_SECONDS)
        # In a thread, so that a database that does not answer cannot hold up the end.
        leaving = threading.Thread(target=self._leave, name="leave", daemon=True)
        leaving.start()
        leaving.join(_STOP_SECONDS)
        log.info("The worker has stopped.")

    def _reconcile(self) -> None:
        self._reconciler.tick(draining=self._slots.draining)

    def _leave(self) -> None:
        if self._reconciling is not None:
            self._reconciling.join()
            with suppress(UnavailableError):
                self._store.workers.leave(self._reconciler.worker_id)
        self._store.close()

    def _database_is_ready(self) -> bool:
        try:
            self._store.schema.check()
        except (SchemaError, UnavailableError) as error:
            if time.monotonic() >= self._complain_at:
                log.warning("The worker is waiting. %s", reason_to_log(error))
                self._complain_at = time.monotonic() + 30
            return False
        return True

    def _on_wake_up(self, passes: int | None) -> None:
        """A worker that leaves jobs queued passes the wake-up on, once for each other worker at most."""
        with suppress(UnavailableError):
            self._slots.fill()
            if not self._store.ledger.has_queued():
                return
            if passes is None:
                passes = sum(one.id != self._reconciler.worker_id for one in self._store.workers.present())
            if passes > 0:
                self._pass_on = self._pass_on or wake_up_sender(self._settings.broker_url)
                self._pass_on(passes - 1)

    def _repeat(self, name: str, step: Callable[[], None], seconds: float) -> threading.Thread:
        def repeat() -> None:
            in_outage = False
            while not self._stopping.is_set():
                try:
                    step()
                    in_outage = False
                except UnavailableError as error:
                    if not in_outage:
                        log.warning("The %s cannot use the database: %s", name, reason_to_log(error))
                    in_outage = True
                except Exception:
                    log.exception("The %s failed, and will run again.", name)
                self._stopping.wait(seconds)

        thread = threading.Thread(target=repeat, name=name, daemon=True)
        thread.start()
        return thread
