"""Starting and stopping a worker's subprocesses. Their own side is `subprocess_main.py`."""

import os
import subprocess
import sys
from contextlib import suppress
from typing import Literal

from dendrum.settings import Settings

#: BLAS's threads spin while they wait for each other. Beside another job, that makes its work up to 100 times slower.
_ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


def start_subprocess(role: Literal["compute", "warm"], settings: Settings) -> subprocess.Popen[bytes]:
    """The calling thread must outlive the subprocess, which on Linux dies when that thread ends."""
    return subprocess.Popen(
        # -P keeps the working folder, and whatever modules lie in it, off the import path.
        [sys.executable, "-P", "-m", "dendrum_worker.subprocess_main", role, str(os.getpid())],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE if role == "compute" else subprocess.DEVNULL,
        env=_ONE_BLAS_THREAD | os.environ | settings.to_environment(),
    )


def stop_subprocess(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    assert process.stdin is not None
    with suppress(BrokenPipeError):
        process.stdin.close()
