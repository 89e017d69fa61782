from typing import Any

from marshmallow import fields

from dendrum.errors import InputError
from dendrum.evaluation.comparison import MOST_CELLS, compare
from dendrum.fields import about
from dendrum.store import NewJob
from dendrum.sweeps.stability import StabilitySchema, plan_stability
from dendrum_service.admission import JobAnswer, admit, start_job
from dendrum_service.api.clusterings import IndexSchema
from dendrum_service.api.jobs import JobSchema, WaitQuery
from dendrum_service.context import context, store
from dendrum_service.conventions.arguments import Blueprint
from dendrum_service.conventions.schemas import OpenSchema

blueprint = Blueprint(
    "checks", __name__, url_prefix="/v1/clusterings", description="How far a clustering can be trusted."
)


class ContingencySchema(OpenSchema):
    clusters = fields.List(fields.Integer(), required=True, metadata=about("One for each row of `counts`."))
    other_clusters = fields.List(fields.Integer(), required=True, metadata=about("One for each column."))
    counts = fields.List(
        fields.List(fields.Integer()),
        required=True,
        allow_none=True,
        metadata=about(f"Null past {MOST_CELLS:,} cells. `cells` then lists [cluster, other cluster, rows]."),
    )


class MatchSchema(OpenSchema):
    cluster = fields.Integer(required=True)
    other_cluster = fields.Integer(required=True)
    rows = fields.Integer(required=True, metadata=about("The rows in both."))
    jaccard = fields.Float(required=True)


class ComparisonSchema(OpenSchema):
    rows = fields.Integer(required=True, metadata=about("The rows that neither clustering skipped."))
    adjusted_rand = fields.Float(required=True, allow_none=True)
    indices = fields.Dict(fields.String(), fields.Nested(IndexSchema), required=True)
    contingency = fields.Nested(ContingencySchema, required=True)
    matches = fields.List(fields.Nested(MatchSchema), required=True)
    unmatched = fields.List(fields.Integer(), required=True)
    other_unmatched = fields.List(fields.Integer(), required=True)


@blueprint.post("/<clustering_id>/stability")
@blueprint.query(WaitQuery)
@blueprint.arguments(StabilitySchema, required=False, example={"resamples": 100})
@blueprint.response(202, JobSchema)
def create_stability(options: dict[str, Any], clustering_id: str, wait: float) -> JobAnswer:
    """Test each cluster's stability across resamples

    The job's `result.clusters` has each cluster's mean Jaccard overlap.
    """

    def describe() -> NewJob:
        clustering = store.clusterings.get(clustering_id)
        plan = plan_stability(store.datasets.get(clustering.dataset_id).summary, clustering.spec, options)
        spec = {"clustering_id": clustering_id, **plan.options}
        return admit(plan.cost, spec, type="stability", dataset_id=clustering.dataset_id)

    return start_job(describe, wait)


@blueprint.get("/<clustering_id>/compare/<other_id>")
@blueprint.response(200, ComparisonSchema)
def compare_clusterings(clustering_id: str, other_id: str) -> dict[str, Any]:
    """Compare two clusterings of one dataset"""
    if store.clusterings.get(clustering_id).dataset_id != store.clusterings.get(other_id).dataset_id:
        raise InputError("These clusterings are of different datasets, so they have no rows in common.")
    with context.turn("computations"):
        compared = compare(store.clusterings.labels(clustering_id), store.clusterings.labels(other_id))
    return {"clustering_id": clustering_id, "other_id": other_id, **compared}
