"""Long polls. One thread asks the database about all awaited jobs at once, so a waiting request costs no query."""

import logging
import threading
import time
from collections.abc import Callable

from dendrum_service.access.places import Places

logger = logging.getLogger(__name__)

#: Of one workspace.
MOST_WAITERS = 200
# Most jobs that are waited for end within moments, so the watcher looks often at first and then slows down.
_SHORTEST_PAUSE = 0.005
_LONGEST_PAUSE = 0.1
_PAUSE_GROWTH = 1.1


class JobWatcher:
    def __init__(self, ended_among: Callable[[set[str]], set[str]], most_waiters: int = MOST_WAITERS) -> None:
        self._ended_among = ended_among
        self._places = Places(most_waiters)
        self._lock = threading.Lock()
        self._waiters: dict[threading.Event, str] = {}
        self._watching = False
        self._closed = False
        self._pause = _SHORTEST_PAUSE

    def wait(self, job_id: str, seconds: float, workspace: str) -> None:
        """Return when the job has ended or the time is up; or at once, if too many threads are waiting already."""
        ended = threading.Event()
        with self._lock:
            if self._closed or not self._places.has_room(workspace):
                return
            self._places.take(workspace)
            self._waiters[ended] = job_id
            self._pause = _SHORTEST_PAUSE
            if not self._watching:
                threading.Thread(target=self._watch, name="job-watcher", daemon=True).start()
                self._watching = True
        ended.wait(seconds)
        with self._lock:
            del self._waiters[ended]
            self._places.give_back(workspace)

    def close(self) -> None:
        """Let every waiter go, so that a server that is stopping can answer them."""
        with self._lock:
            self._closed = True
            for ended in self._waiters:
                ended.set()

    def _watch(self) -> None:
        while waiters := self._next_round():
            try:
                ended_jobs = self._ended_among(set(waiters.values()))
            except Exception:  # The waiters outlast a short outage of the database, and so must their watcher.
                logger.warning("Cannot look up the awaited jobs.", exc_info=True)
                time.sleep(1)
                continue
            for ended, job_id in waiters.items():
                if job_id in ended_jobs:
                    ended.set()

    def _next_round(self) -> dict[threading.Event, str]:
        time.sleep(self._pause)
        with self._lock:
            self._pause = min(self._pause * _PAUSE_GROWTH, _LONGEST_PAUSE)
            self._watching = bool(self._waiters)
            return dict(self._waiters)
