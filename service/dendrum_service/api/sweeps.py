from typing import Any

from flask import Response
from marshmallow import fields

from dendrum.fields import Text, about
from dendrum.spec import Spec
from dendrum.store.datasets import Dataset
from dendrum.sweeps import plan_sweep
from dendrum.sweeps.spec import SweepSchema
from dendrum_service.admission import JobAnswer, admit
from dendrum_service.api.clusterings import IndexSchema
from dendrum_service.api.jobs import JobSchema
from dendrum_service.api.specs import Planned, PlanSchema, SubmitQuery, start_or_forecast
from dendrum_service.context import store
from dendrum_service.conventions.arguments import Blueprint
from dendrum_service.conventions.schemas import Moment, OpenSchema

blueprint = Blueprint("sweeps", __name__, url_prefix="/v1/sweeps", description="Many clusterings of a dataset, ranked.")

_EXAMPLE = {"dataset_id": "ds_...", "algorithms": [{"name": "agnes", "linkage": ["ward", "average"]}], "k": [2, 3, 4]}


class SweepSpecSchema(SweepSchema):
    dataset_id = Text(required=True)


class CandidateSchema(OpenSchema):
    clustering_id = fields.String(required=True, allow_none=True, metadata=about("Null if it failed or was deleted."))
    algorithm = fields.Dict(required=True, metadata=about("With the values that were used."))
    k = fields.Raw(required=True, allow_none=True, metadata=about("As found; or as asked for, if it failed."))
    indices = fields.Dict(fields.String(), fields.Nested(IndexSchema), required=True)
    rank = fields.Integer(required=True, allow_none=True, metadata=about("From 1. Null if it failed."))
    score = fields.Float(required=True, allow_none=True, metadata=about("Higher is better."))
    parts = fields.Dict(fields.String(), fields.Float(), required=True, metadata=about("What the score is made of."))
    reason = fields.String(required=True, allow_none=True, metadata=about("Why it has that rank."))
    error = fields.String(required=True, allow_none=True)


class SweepResultSchema(OpenSchema):
    id = fields.String(required=True)
    dataset_id = fields.String(required=True)
    job_id = fields.String(required=True)
    created_at = Moment(required=True)
    best = fields.String(required=True, allow_none=True, metadata=about("The id of the best clustering."))
    explanation = fields.String(required=True)
    warnings = fields.List(fields.String(), required=True)
    ranking = fields.Dict(required=True, metadata=about("The method, scaling and metric of the scores."))
    items = fields.List(fields.Nested(CandidateSchema), required=True, metadata=about("Best first."))


@blueprint.post("")
@blueprint.query(SubmitQuery)
@blueprint.arguments(SweepSpecSchema, example=_EXAMPLE)
@blueprint.response(202, JobSchema)
@blueprint.alt_response(200, schema=PlanSchema, description="A dry run", success=True)
def create_sweep(spec: Spec, wait: float, dry_run: bool) -> JobAnswer | Response:
    """Start a sweep

    With only `dataset_id`, it tries a set of algorithms that suits the data.
    """
    return start_or_forecast(_plan, spec, wait, dry_run)


def _plan(dataset: Dataset, spec: Spec) -> Planned:
    plan = plan_sweep(dataset.summary, spec)
    job = admit(plan.cost, spec, type="sweep", dataset_id=dataset.id)
    return Planned(job, plan.spec, plan.cost, plan.warnings)


@blueprint.get("/<sweep_id>")
@blueprint.response(200, SweepResultSchema)
def get_sweep(sweep_id: str) -> dict[str, Any]:
    """Get a sweep's ranking"""
    return store.sweeps.get(sweep_id)
