"""From a plan to a job: whether any worker could run it, and in which lane."""

from typing import Any

from dendrum.algorithms.algorithm import Cost
from dendrum.errors import InputError
from dendrum.pipeline import Plan
from dendrum.pipeline.advice import lighter_parameters
from dendrum.spec import Spec
from dendrum.store import NewJob
from dendrum.store.lanes import room_for_long_jobs, too_large
from dendrum_service.context import context, store


def admit(cost: Cost, spec: Spec, *, plan: Plan | None = None, **job: Any) -> NewJob:
    """The job that runs `spec`. With the `plan` of a clustering, a refusal names the parameter to lower.

    Before the first worker has come, only the setting can tell a worker's size. Without it the job is let in, and the
    workers fail it if it fits none of them.
    """
    settings, needed = context.settings, cost.memory_bytes
    largest = store.workers.largest(settings.worker_absence_seconds) or settings.worker_memory_bytes
    if largest and (excess := needed - room_for_long_jobs(largest)) > 0:
        advice = lighter_parameters(plan, plan.memory_bytes - excess) if plan else ""
        raise InputError(too_large(needed, largest) + advice, "/algorithm")
    short = cost.seconds <= settings.short_job_seconds
    return NewJob(
        spec=spec,
        lane="short" if short else "long",
        memory_bytes=needed,
        name=spec.get("name"),
        tags=spec.get("tags", ()),
        **job,
    )
