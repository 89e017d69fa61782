"""What signals ask of a worker, and of `dendrum serve`: first to finish the running jobs, and then to stop at once."""

import signal
import time
from collections.abc import Collection

#: A supervisor may signal a process and then its whole group. Signals this close together are one request.
_ECHO_SECONDS = 0.3


class StopSignals:
    def __init__(self, at_once: Collection[int] = (signal.SIGQUIT,)) -> None:
        """Make it in the main thread. The signals in `at_once` need no second one."""
        self.asked = self.at_once = False
        self._urgent, self._asked_at = at_once, 0.0
        for number in (signal.SIGTERM, signal.SIGINT, *at_once):
            signal.signal(number, self._note)

    def _note(self, number: int, _: object) -> None:
        # A handler interrupts the main thread anywhere, so it takes no lock.
        if not self.asked:
            self.asked, self._asked_at = True, time.monotonic()
        if number in self._urgent or time.monotonic() - self._asked_at > _ECHO_SECONDS:
            self.at_once = True
