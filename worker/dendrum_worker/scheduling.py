"""Which queued job a worker starts next.

Each workspace has a queue for each lane, and the queues take turns. A job that does not fit beside the running ones
keeps its turn, and the worker makes room for it.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from dendrum.store import Ledger
from dendrum.store.lanes import room_for_long_jobs
from dendrum.store.ledger import QueueHead


class Load(NamedTuple):
    """What one running job takes up."""

    lane: str
    memory_bytes: int


class Scheduler:
    def __init__(self, ledger: Ledger, long_slots: int, memory_bytes: int) -> None:
        self._ledger, self._long_slots, self._memory = ledger, long_slots, memory_bytes
        self._long_room = room_for_long_jobs(memory_bytes)
        self._turns = itertools.count(1)
        self._last_turn: dict[tuple[str, str], int] = {}

    def choose(
        self,
        running: Sequence[Load],
        left_by_others: int | None = None,
        *,
        only_short: bool = False,
        age: float | None = None,
    ) -> QueueHead | None:
        """The job for an idle slot. Choosing it spends its queue's turn.

        `left_by_others` is the memory that the jobs of other workers leave of this machine's, and `age` the seconds
        since this worker started.
        """
        long = [load for load in running if load.lane == "long"]
        free = self._free(running, left_by_others)
        heads = self._in_turn(self._ledger.queue_heads(self._long_room))
        open_slots = 0 if only_short else self._long_slots - len(long)
        if open_slots > 0 and any(head.lane == "long" for head in heads):
            # A dead worker's job will be back in seconds, and must not find every slot taken for an hour.
            open_slots -= self._ledger.silent_long_jobs(self._long_room, age)
        passed_over = False
        for head in heads:
            if head.lane == "long" and (open_slots <= 0 or passed_over):
                continue
            if not self.fits(head, long, left_by_others):
                # It waits for long jobs. No other long one starts meanwhile, but short ones cost it nothing.
                passed_over = True
            elif head.memory_bytes > free:
                # It waits only for short jobs, so nothing else starts.
                return None
            else:
                self._last_turn[head.queue] = next(self._turns)
                return head
        return self._short_job_within(min(free, self._long_room)) if passed_over else None

    def fits(self, job: QueueHead, running: Sequence[Load], left_by_others: int | None) -> bool:
        """Whether there is memory for the job beside those. Long jobs must also leave the short lane its share."""
        long = [load for load in running if load.lane == "long"]
        if job.lane == "long" and job.memory_bytes + self._memory - self._long_room > self._free(long, left_by_others):
            return False
        return job.memory_bytes <= self._free(running, left_by_others)

    def leaves_short_lane_open(self, long: Sequence[Load]) -> bool:
        """Whether all these may run as long jobs."""
        return len(long) <= self._long_slots and sum(load.memory_bytes for load in long) <= self._long_room

    def _free(self, running: Sequence[Load], left_by_others: int | None) -> int:
        memory = self._memory if left_by_others is None else min(self._memory, left_by_others)
        return memory - sum(load.memory_bytes for load in running)

    def _short_job_within(self, free: int) -> QueueHead | None:
        """One from further back. It spends no turn, which stays with the job at the head of its queue."""
        return next((head for head in self._in_turn(self._ledger.queue_heads(free)) if head.lane == "short"), None)

    def _in_turn(self, heads: list[QueueHead]) -> list[QueueHead]:
        """A job that has run before has had its wait. Then comes the queue that was served longest ago.

        Within a queue, a child has its parent's place, ahead of the jobs that came later.
        """
        return sorted(heads, key=lambda head: (not head.has_run, self._last_turn.get(head.queue, 0), head.place))
