"""What the routes that take a whole spec share: it becomes a job or, in a dry run, a forecast."""

from collections.abc import Callable
from typing import NamedTuple

from flask import Response, jsonify
from marshmallow import Schema, fields

from dendrum.algorithms.algorithm import Cost
from dendrum.errors import InputError
from dendrum.fields import about
from dendrum.spec import Spec
from dendrum.store import NewJob, NotFoundError
from dendrum.store.datasets import Dataset
from dendrum_service.admission import JobAnswer, start_job
from dendrum_service.api.jobs import WaitQuery
from dendrum_service.context import store


class SubmitQuery(WaitQuery):
    dry_run = fields.Boolean(load_default=False, metadata=about("Check the spec and forecast its cost; run nothing."))


class CostSchema(Schema):
    seconds = fields.Float(required=True)
    memory_bytes = fields.Integer(required=True)


class PlanSchema(Schema):
    spec = fields.Dict(required=True, metadata=about("With the defaults that the dataset's summary can settle."))
    cost = fields.Nested(CostSchema, required=True, metadata=about("A forecast, good to within a small factor."))
    lane = fields.String(
        required=True,
        metadata=about(
            "A `short` job has a slot that `long` ones leave free. It waits for them only if it needs more memory "
            "than they leave."
        ),
    )
    warnings = fields.List(fields.String(), required=True)


class Planned(NamedTuple):
    job: NewJob
    #: With the defaults that the dataset's summary settles.
    spec: Spec
    cost: Cost
    warnings: list[str]


def start_or_forecast(
    planner: Callable[[Dataset, Spec], Planned], spec: Spec, wait: float, dry_run: bool
) -> JobAnswer | Response:
    """The answer to a POST of a spec with its `dataset_id`."""
    dataset_id = spec.pop("dataset_id")

    def plan() -> Planned:
        try:
            dataset = store.datasets.get(dataset_id)
        except NotFoundError as error:
            raise InputError(f"{error} GET /v1/datasets lists them.", "/dataset_id") from None
        return planner(dataset, spec)

    if not dry_run:
        return start_job(lambda: plan().job, wait)
    job, resolved, cost, warnings = plan()
    return jsonify(spec={"dataset_id": dataset_id, **resolved}, cost=cost._asdict(), lane=job.lane, warnings=warnings)
