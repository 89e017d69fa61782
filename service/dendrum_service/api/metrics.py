"""Prometheus's view. What concerns jobs and workers is read from the database, so any API process tells it all."""

import os
from collections.abc import Iterator

from flask import Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from werkzeug.exceptions import Forbidden

from dendrum.store import Store, census
from dendrum.store.lanes import LANES
from dendrum.store.models import DEFAULT_WORKSPACE
from dendrum.store.quotas import Usage
from dendrum_service.context import caller, context
from dendrum_service.conventions.arguments import Blueprint
from dendrum_service.monitoring import REQUESTS

blueprint = Blueprint("metrics", __name__, description="For Prometheus.")


@blueprint.get("/metrics")
@blueprint.doc(responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}})
@blueprint.response(200)
def get_metrics() -> Response:
    """Get the metrics of the whole service"""
    if caller.workspace != DEFAULT_WORKSPACE:
        raise Forbidden(f"The metrics count all workspaces, so they take a key of the workspace {DEFAULT_WORKSPACE}.")
    registry = CollectorRegistry()
    # The folder is there under gunicorn, where each process counts its own requests.
    MultiProcessCollector(registry) if "PROMETHEUS_MULTIPROC_DIR" in os.environ else registry.register(REQUESTS)
    registry.register(_Census(context.store))
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Census:
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[Metric]:
        database, workers = self._store.database, self._store.workers.present()
        yield GaugeMetricFamily("dendrum_workers", "Workers that are present.", len(workers))
        offered = sum(worker.memory_bytes for worker in workers)
        yield GaugeMetricFamily("dendrum_worker_memory_bytes", "The memory that workers offer to jobs.", offered)
        yield GaugeMetricFamily("dendrum_stored_bytes", "Stored tables and results.", Usage(database).stored_bytes())
        yield _by("state", "dendrum_jobs", "Jobs that users submitted.", census.jobs_by_state(database))

        backlogs = census.backlogs(database)
        retried = sum(backlog.retried for backlog in backlogs)
        yield GaugeMetricFamily("dendrum_retried_jobs", "Unfinished jobs that have lost an attempt.", retried)
        for name, meaning, state, figure in (
            ("dendrum_queued_jobs", "Jobs that wait for a slot, children included.", "queued", "jobs"),
            ("dendrum_oldest_queued_job_seconds", "The age of the oldest queued job.", "queued", "oldest_seconds"),
            ("dendrum_running_jobs", "Jobs that hold a slot, children included.", "running", "jobs"),
            ("dendrum_running_memory_bytes", "The memory forecasts of running jobs.", "running", "memory_bytes"),
        ):
            found = {backlog.lane: getattr(backlog, figure) for backlog in backlogs if backlog.state == state}
            yield _by("lane", name, meaning, {lane: found.get(lane, 0) for lane in LANES})


def _by(label: str, name: str, meaning: str, values: dict[str, int]) -> Metric:
    gauge = GaugeMetricFamily(name, meaning, labels=[label])
    for value, number in values.items():
        gauge.add_metric([value], number)
    return gauge
