"""Child processes that are restarted when they die or freeze, and that never outlive their parent.

Each child leads a process group of its own. Ctrl-C therefore reaches the parent alone, which stops the children in
order, and one signal to the group removes whatever a child has started in its turn.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

import click

from dendrum_worker.frozen import FreezeWatch

_LIFELINE = "DENDRUM_LIFELINE"
_GRACE_SECONDS = 5.0
# A child that dies this often, this soon after each start, is broken rather than unlucky.
_SHORT_LIFE_SECONDS = 10.0
_MOST_SHORT_LIVES = 5


class Child:
    """One `dendrum` command, run as a child of this process."""

    def __init__(
        self, arguments: Sequence[str], environment: Mapping[str, str], descriptors: Sequence[int] = ()
    ) -> None:
        self._arguments = arguments
        self._environment = environment
        self._descriptors = descriptors
        self._short_lives = 0
        self._start()

    def _start(self) -> None:
        self._started_at = time.monotonic()
        # -P: a file such as numpy.py in the user's working folder must not be imported.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "dendrum_cli", *self._arguments],
            env={**os.environ, **self._environment, _LIFELINE: "1"},
            stdin=subprocess.PIPE,
            pass_fds=self._descriptors,
            start_new_session=True,
        )
        self._frozen = FreezeWatch(self._process.pid)

    def is_alive(self, most_frozen_seconds: float) -> bool:
        return self._frozen.seconds() <= most_frozen_seconds and self._process.poll() is None

    def restart_if_dead(self, most_frozen_seconds: float) -> None:
        if self.is_alive(most_frozen_seconds):
            return
        self.kill()
        role, status = self._arguments[0], self._process.returncode
        short = time.monotonic() - self._started_at < _SHORT_LIFE_SECONDS
        self._short_lives = self._short_lives + 1 if short else 0
        if self._short_lives == _MOST_SHORT_LIVES:
            raise click.ClickException(f"The {role} process keeps dying. Its own messages, above, say why.")
        click.echo(f"The {role} process ended with status {status}; starting another.", err=True)
        self._start()

    def send(self, number: int) -> None:
        self._process.send_signal(number)

    def kill(self, after: float = 0.0) -> None:
        """Kill the child and all that it started, after giving it some seconds to end by itself."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(after)
        with suppress(ProcessLookupError, PermissionError):  # Either means that the group is empty, by platform.
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()


def stop_all(children: Mapping[Child, int]) -> None:
    """Send each its signal, and kill those that are slow to end."""
    for child, number in children.items():
        child.send(number)
    deadline = time.monotonic() + _GRACE_SECONDS
    for child in children:
        child.kill(after=max(0.0, deadline - time.monotonic()))


def die_with_parent() -> None:
    """In a `Child`, kill this process group as soon as the parent is gone. Elsewhere, do nothing.

    The parent holds the other end of standard input and never writes to it, so a read returns only when the parent
    has ended, even by SIGKILL.
    """
    if os.environ.pop(_LIFELINE, None) is None:
        return
    lifeline = os.dup(sys.stdin.fileno())

    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, name="lifeline", daemon=True).start()
