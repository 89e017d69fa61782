"""Sharing a job out among child jobs. A parent runs twice: to queue its children, and to join what they left."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from dendrum.settings import Settings
from dendrum.store import Job, NewJob, Store
from dendrum.store.parts import Part
from dendrum.store.problems import problem

Share: TypeAlias = Mapping[str, Any]

MOST_CHILDREN = 64
#: A child works at least this many times as long as it takes to begin. On a lone worker, children save no time, and
#: only keep what is done from being lost with the worker.
_TIMES_ITS_START, _TIMES_ITS_START_ALONE = 3, 30


@dataclass(frozen=True)
class Children:
    """What a job's `run` gives in place of a result, to be run again when these have ended."""

    jobs: list[NewJob]

    @classmethod
    def of(cls, parent: Job, shares: Sequence[Share], memory_for: Callable[[Share], int]) -> "Children":
        """Each has the parent's spec and lane, and its own `share` of the work."""
        child = partial(NewJob, type=f"{parent.type}_part", dataset_id=parent.dataset_id, lane=parent.lane)
        # Never more than the parent, which some worker is known to hold.
        needs = [min(memory_for(share), parent.memory_bytes) for share in shares]
        pairs = zip(shares, needs, strict=True)
        return cls([child(spec=parent.spec | {"share": share}, memory_bytes=needed) for share, needed in pairs])


class ChildFailedError(Exception):
    """The parent fails as its child did."""

    def __init__(self, child: Job) -> None:
        self.problem = problem_of(child)


def problem_of(child: Job) -> dict[str, Any]:
    return child.error or problem(409, "A child job was cancelled", f"Its child job {child.id} was cancelled.")


def parts_of(store: Store, children: Sequence[Job]) -> list[Part]:
    """For a job that needs them all."""
    for child in children:
        if child.state != "succeeded":
            raise ChildFailedError(child)
    return list(map(store.parts.load, children))


def without_share(child: Job) -> dict[str, Any]:
    return {field: value for field, value in child.spec.items() if field != "share"}


def children_worth_having(store: Store, settings: Settings, seconds: float, seconds_to_begin: float) -> int:
    """For work that is forecast to take `seconds`. With 1, the job does best to work by itself."""
    workers, least = max(len(store.workers.present()), 1), settings.child_job_seconds
    # The setting scales both bounds, so that it alone says how finely work is shared out.
    times = (_TIMES_ITS_START if workers > 1 else _TIMES_ITS_START_ALONE) * least / Settings.child_job_seconds
    count = min(int(seconds / max(least, times * seconds_to_begin)), MOST_CHILDREN)
    # Equal shares end together only if every worker gets as many.
    return max(count - count % workers if count > workers else count, 1)


def even_shares(length: int, count: int) -> list[dict[str, int]]:
    edges = sorted({length * place // count for place in range(count + 1)})
    return [{"start": start, "stop": stop} for start, stop in itertools.pairwise(edges)]
