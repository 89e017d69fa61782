"""Calls in a process of their own, which is replaced when one dies or does not end."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from typing import Any

PATIENCE_SECONDS = 60


class Isolated:
    def __init__(self, prepare: Callable[[], object] = os.getpid) -> None:
        """Each new process first calls `prepare`."""
        self._prepare = prepare
        self._pool: ProcessPoolExecutor | None = None

    def __call__(self, function: Callable[..., Any], *arguments: Any, seconds: float = PATIENCE_SECONDS) -> Any:
        try:
            if self._pool is None:
                # In a group of its own, so that an R that it started ends with it.
                self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), os.setpgrp)
                self._group = self._pool.submit(os.getpid).result()
                self._pool.submit(self._prepare).result()
            return self._pool.submit(function, *arguments).result(seconds)
        except (TimeoutError, BrokenExecutor):
            self.close()
            raise

    def close(self) -> None:
        if self._pool:
            with suppress(ProcessLookupError):
                os.killpg(self._group, signal.SIGKILL)
            self._pool.shutdown()
            self._pool = None
