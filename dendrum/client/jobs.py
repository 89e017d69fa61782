"""Work on the server, and waiting for it."""

import math
import time
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

from dendrum.client.connection import Connection
from dendrum.client.errors import JobError
from dendrum.client.frames import Frames
from dendrum.client.resource import Resource
from dendrum.runtime.progress import Listener

if TYPE_CHECKING:
    from dendrum.client.clusterings import Clustering

#: True for a bar on a terminal, or a function that is called with the phase and the fraction that is done.
Progress: TypeAlias = bool | Listener

#: The server holds each poll until the job ends, so these set only how fresh the progress is.
_WATCHED_SECONDS = 0.25
_UNWATCHED_SECONDS = 20.0


class Job(Resource):
    _collection = "jobs"
    _shown = ("type", "state")

    type: str
    name: str | None
    tags: list[str]
    dataset_id: str
    parent_id: str | None
    spec: dict[str, Any]
    state: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    attempt: int
    #: The `phase`, and the `fraction` of the whole job that is done.
    progress: dict[str, Any]
    created_at: str
    started_at: str | None
    finished_at: str | None
    timings: dict[str, float]
    result: dict[str, Any] | None
    error: dict[str, Any] | None

    @classmethod
    def start(
        cls, connection: Connection, frames: Frames, path: str, body: dict[str, Any], idempotency_key: str | None = None
    ) -> Self:
        return cls(connection, frames, connection.call("POST", path, body=body, idempotency_key=idempotency_key))

    @property
    def ended(self) -> bool:
        return self.state not in ("queued", "running")

    def refresh(self, wait: float = 0) -> Self:
        """Fetch the present state. With `wait`, the answer is held until the job ends, for at most so many seconds."""
        self._take(self._connection.call("GET", self._route(), query={"wait": wait}))
        return self

    def cancel(self) -> Self:
        """A job that has already ended stays as it is: read `state`."""
        self._take(self._connection.call("POST", self._route("cancel")))
        return self

    def wait(self, *, progress: Progress = True, timeout: float | None = None) -> dict[str, Any]:
        """The job's `result`, or a JobError. After a TimeoutError the job goes on, and can be waited for again."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        with _listener(progress) as listener:
            while not self.ended:
                if listener:
                    listener("queued" if self.state == "queued" else self.progress["phase"], self.progress["fraction"])
                if (left := deadline - time.monotonic()) <= 0:
                    raise TimeoutError(f"Job {self.id} is still {self.state}.")
                next_poll = time.monotonic() + min(left, _WATCHED_SECONDS)
                if not self.refresh(min(left, _WATCHED_SECONDS if listener else _UNWATCHED_SECONDS)).ended:
                    # A server that already holds many requests answers at once.
                    time.sleep(max(0.0, next_poll - time.monotonic()))
            if self.state != "succeeded":
                cancelled = {"detail": f"Job {self.id} was cancelled."}
                raise JobError(self.error if self.state == "failed" and self.error else cancelled)
            if listener:
                listener("done", 1.0)
        return self.result or {}

    def clustering(self, *, progress: Progress = True, timeout: float | None = None) -> "Clustering":
        """Wait for a job that clusters or cuts, and fetch what it made."""
        from dendrum.client.clusterings import Clustering

        result = self.wait(progress=progress, timeout=timeout)
        return Clustering.load(self._connection, self._frames, result["clustering_id"])


def _listener(progress: Progress) -> AbstractContextManager[Listener | None]:
    if progress is True:
        from dendrum.runtime.progress_bar import progress_bar

        return progress_bar()
    return nullcontext(progress or None)
