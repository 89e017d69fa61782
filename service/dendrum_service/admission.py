"""From a plan to a queued job: whether any worker could run it, in which lane, and the answer to its request."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from flask import request, url_for

from dendrum.algorithms.algorithm import Cost
from dendrum.errors import InputError
from dendrum.pipeline import Plan
from dendrum.pipeline.advice import lighter_parameters
from dendrum.spec import Spec
from dendrum.store import Job, NewJob, NotFoundError, UnavailableError
from dendrum.store.expiry import clustering_used_by
from dendrum.store.lanes import room_for_long_jobs, too_large
from dendrum_service.context import caller, context, store
from dendrum_service.conventions.arguments import json_body
from dendrum_service.conventions.idempotency import idempotency_key_for

#: A job and the headers that go with it.
JobAnswer: TypeAlias = tuple[Job, dict[str, str]]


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


def start_job(describe: Callable[[], NewJob], wait: float) -> JobAnswer:
    """Queue the job that a POST asks for. A request that is being repeated gets its first job, unchecked."""
    context.guard.admit_write(request.environ)
    key = idempotency_key_for(json_body())
    if job_id := key and store.idempotency_keys.find(key):
        job = store.jobs.get(job_id)
    else:
        new_job = describe()
        caller.usage.check_room(1, context.settings.max_stored_bytes)
        job = store.jobs.submit(new_job, key, context.settings.max_unfinished_jobs)
        context.wake_up()
        if clustering_id := clustering_used_by(new_job.spec):
            context.uses.note(clustering_id)
    try:
        job, headers = after_waiting(job, wait)
    except UnavailableError:  # A 503 would ask for the request again, and so for a second job.
        job, headers = after_waiting(job, 0)
    return job, headers | {"Location": url_for("jobs.get_job", job_id=job.id)}


def headers_for(job: Job) -> dict[str, str]:
    return {} if job.ended else {"Retry-After": "1"}


def after_waiting(job: Job, seconds: float) -> JobAnswer:
    if seconds and not job.ended:
        context.watcher.wait(job.id, seconds, caller.workspace)
        context.guard.identify(request.environ)  # The key may have been revoked meanwhile.
        try:
            job = store.jobs.poll(job.id)
        except NotFoundError:  # Its dataset was deleted meanwhile, and took the job along.
            job = replace(job, state="cancelled")
    return job, headers_for(job)
