"""One module a job type. Each has a `run`, which writes nothing, and gives the result or `Children`."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from dendrum.settings import Settings
from dendrum.store import Attempt, Job, Store
from dendrum.store.database import Database
from dendrum.store.parts import publish_part
from dendrum.store.projections import publish_projection
from dendrum.store.publishing import publish_answer, publish_assignment, publish_clustering
from dendrum.store.sweeps import publish_sweep, publish_sweep_part
from dendrum_worker.job_types import assignment, clustering, cut, projection, stability, sweep


class JobType(NamedTuple):
    run: Callable[[Store, Job], Any]
    #: Ends the job with what `run` gave.
    publish: Callable[[Database, Attempt, Job, Any], None]


def job_types(settings: Settings) -> dict[str, JobType]:
    """Those that may have children need the settings."""
    return {
        "clustering": JobType(clustering.run, publish_clustering),
        "cut": JobType(cut.run, publish_clustering),
        "sweep": JobType(partial(sweep.run, settings), publish_sweep),
        "sweep_part": JobType(sweep.run_part, publish_sweep_part),
        "stability": JobType(partial(stability.run, settings), publish_answer),
        "stability_part": JobType(stability.run_part, publish_part),
        "assignment": JobType(partial(assignment.run, settings), publish_assignment),
        "assignment_part": JobType(assignment.run_part, publish_part),
        "projection": JobType(projection.run, publish_projection),
    }
