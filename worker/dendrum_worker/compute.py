"""Inside a compute subprocess: run one job after another, and publish each.

The supervisor sends a line of JSON for each attempt. The replies are lines of JSON too: {"warm": true} once,
{"phase", "fraction"} as work goes on, and one {"outcome", "error"} for each attempt.
"""

import gc
import json
import logging
import queue
import threading
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TextIO

from dendrum.errors import InputError
from dendrum.logs import log_context
from dendrum.runtime import progress
from dendrum.settings import Settings
from dendrum.store import Attempt, LostLeaseError, NotFoundError, Store, UnavailableError
from dendrum.store.problems import problem
from dendrum.warmup import warm_default_path
from dendrum_worker.job_types import JobType, job_types
from dendrum_worker.job_types.children import ChildFailedError, Children
from dendrum_worker.queue import wake_up_sender

log = logging.getLogger(__name__)

_REPORT_SECONDS = 0.1
#: The pipeline's share of a job's progress. The rest is storing.
_COMPUTING = 0.97


class _Replies:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._lock = threading.Lock()
        self._phase, self._reported_at = "", 0.0

    def send(self, **reply: Any) -> None:
        with self._lock:
            self._phase = reply.get("phase", "")
            self._stream.write(json.dumps(reply) + "\n")

    def report(self, phase: str, fraction: float) -> None:
        now = time.monotonic()
        if phase != self._phase or now - self._reported_at >= _REPORT_SECONDS:
            self._reported_at = now
            self.send(phase=phase, fraction=round(float(fraction), 4))


class _JobArrived(BaseException):
    """Breaks off the warm-up. It is no Exception, so nothing on the way takes it for a failure."""


def serve(settings: Settings, requests: "queue.SimpleQueue[bytes]", stream: TextIO) -> None:
    store, replies = Store(settings.database_url, patient=True), _Replies(stream)
    # The first connection is slow, so it is made before the first job.
    store.database.answers()
    # Few jobs have children, so Celery is loaded only for the first that does.
    sender = cache(partial(wake_up_sender, settings.broker_url))
    types, warm = job_types(settings), False
    while True:
        if not warm and requests.empty() and (warm := _warm_until_a_job_arrives(requests, replies)):
            # Or each full collection would go through all of Numba's objects, in the middle of a job.
            gc.collect()
            gc.freeze()
            replies.send(warm=True)
        attempt = Attempt(*json.loads(requests.get()))
        with progress.watch(replies.report):
            outcome, error = _try_job(store, types, attempt, lambda: sender()())
        replies.send(outcome=outcome, error=error)


def _warm_until_a_job_arrives(requests: "queue.SimpleQueue[bytes]", replies: _Replies) -> bool:
    def listen(phase: str, _: float) -> None:
        if not requests.empty():
            raise _JobArrived
        # A job that arrives during a compilation waits for its end, and should say why.
        replies.report("compile" if phase == "compile" else "load", 0.0)

    try:
        with progress.watch(listen):
            warm_default_path()
    except _JobArrived:
        return False
    except Exception:
        log.exception("The warm-up failed. Jobs will load their kernels as they need them.")
    replies.report("load", 0.0)
    return True


def _try_job(
    store: Store, types: dict[str, JobType], attempt: Attempt, wake_up: Callable[[], None]
) -> tuple[str, dict[str, Any] | None]:
    """The outcome is "over" (published, waiting for children, or no longer ours), "fail" or "retry"."""
    log_context.set({"job_id": attempt.job_id})
    try:
        _run_job(store, types, attempt, wake_up)
    except LostLeaseError:
        pass
    except ChildFailedError as error:
        return "fail", error.problem
    except NotFoundError as error:
        return "fail", problem(404, "Not Found", str(error))
    except InputError as error:
        return "fail", problem(422, "The job cannot run as given", error.detail, error.pointer)
    except MemoryError:
        detail = "The job ran out of memory. Use fewer rows or columns, or a worker with more memory."
        return "fail", problem(507, "Out of memory", detail)
    except UnavailableError:
        detail = "The database could not be read, or would not take the result. Its disk may be full."
        return "retry", problem(503, "The database failed", detail)
    except Exception as error:
        log.exception("The job failed.")
        detail = f"The job met a fault in Dendrum ({type(error).__name__}). The worker's log has the traceback."
        return "fail", problem(500, "Internal error", detail)
    return "over", None


def _run_job(store: Store, types: dict[str, JobType], attempt: Attempt, wake_up: Callable[[], None]) -> None:
    progress.report(0.0)
    job = store.jobs.get(attempt.job_id)
    with progress.part(0.0, _COMPUTING):
        result = types[job.type].run(store, job)
        # Inside the block, so that no heartbeat records the work as done.
        if isinstance(result, Children):
            store.database.patiently(lambda: store.ledger.wait_for(attempt, result.jobs))
            for _ in range(min(len(result.jobs), len(store.workers.present()) - 1)):
                wake_up()
            return
    progress.report(_COMPUTING, "store")
    store.database.patiently(lambda: types[job.type].publish(store.database, attempt, job, result))
