"""Requests that take much memory or time wait for a turn, so that memory is bounded and threads are left for polls."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from dendrum.store import QuotaError
from dendrum_service.access.places import Places, places_for

#: Small uploads and previews have turns of their own, so that they do not wait behind slow transfers.
KINDS = ("uploads", "exports", "small transfers", "plots", "computations")
#: Of one kind, in one workspace: those that run and those that wait.
MOST_PRESENT = 48
#: The most threads of a process that such requests hold.
MOST_THREADS = len(KINDS) * places_for(MOST_PRESENT)
_PATIENCE_SECONDS = 50


class Turns:
    def __init__(self, kind: str, at_once: int) -> None:
        self._kind, self._at_once = kind, at_once
        self._running, self._present = Places(at_once), Places(MOST_PRESENT)
        self._change = threading.Condition()

    @contextmanager
    def take(self, workspace: str) -> Iterator[None]:
        """QuotaError if too many wait already, or no turn comes in time."""
        with self._change:
            if not (self._present.has_room(workspace) and self._wait(workspace)):
                raise QuotaError(
                    f"Too many {self._kind} are under way. {self._at_once} run at once, as DENDRUM_TRANSFERS_AT_ONCE "
                    "sets. Try again shortly.",
                    retry_seconds=2,
                )
            self._running.take(workspace)
            self._present.take(workspace)
        try:
            yield
        finally:
            with self._change:
                self._running.give_back(workspace)
                self._present.give_back(workspace)
                self._change.notify_all()

    def _wait(self, workspace: str) -> bool:
        self._present.take(workspace)
        try:
            return self._change.wait_for(lambda: self._running.has_room(workspace), _PATIENCE_SECONDS)
        finally:
            self._present.give_back(workspace)
