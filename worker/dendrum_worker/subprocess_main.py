"""Where a worker's subprocess begins: `python -m dendrum_worker.subprocess_main compute|warm PARENT_PID`.

It ties the process to its parent before anything slow is imported.
"""

import ctypes
import faulthandler
import io
import json
import os
import queue
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

from dendrum.logs import log_crashes
from dendrum.settings import Settings

_PR_SET_PDEATHSIG = 1


def _follow_parent(parent: int) -> "queue.SimpleQueue[bytes]":
    """Die with the parent, and only then. Returns the lines that it sends."""
    # Ctrl-C reaches the whole group. It is for the parent to act on, so that the job ends or is handed back.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGQUIT):
        signal.signal(number, signal.SIG_IGN)
    if sys.platform == "linux":
        # Unlike the thread below, this works while native code holds the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with suppress(OSError):
            # When memory runs out, the kernel should take the job, and not its supervisor or the database.
            Path("/proc/self/oom_score_adj").write_text("1000")
    if os.getppid() != parent:
        os._exit(1)
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        # Unbuffered, because Python aborts at exit while a thread holds a buffer's lock.
        for line in io.FileIO(0):
            lines.put(line)
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    return lines


def _attempts_among(lines: "queue.SimpleQueue[bytes]") -> "queue.SimpleQueue[bytes]":
    """The parent's other lines are {"threads": count}, and are obeyed here, whatever the job is doing."""
    from dendrum.runtime.threads import limit_threads

    attempts: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def sort(line: bytes) -> None:
        if isinstance(request := json.loads(line), dict):
            limit_threads(request["threads"])
        else:
            attempts.put(line)

    def keep_sorting() -> None:
        while True:
            sort(lines.get())

    # A job that is here already must be seen before the warm-up begins.
    while not lines.empty():
        sort(lines.get())
    threading.Thread(target=keep_sorting, daemon=True).start()
    return attempts


def _main(role: str, parent: str) -> None:
    if role == "warm":
        # Before any thread starts, because Linux keeps a priority for each thread.
        os.nice(19)
    lines = _follow_parent(int(parent))
    log_crashes()
    # A crash in native code then leaves the frames in the log.
    faulthandler.enable()
    if role == "warm":
        from dendrum.warmup import fill_cache

        fill_cache()
        return
    # Whatever a library prints must not be taken for a reply.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    from dendrum_worker.compute import serve

    serve(Settings.from_environment(), _attempts_among(lines), replies)


if __name__ == "__main__":
    _main(*sys.argv[1:])
