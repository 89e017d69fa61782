from typing import Any

from flask import Response
from marshmallow import Schema, fields, validate

from dendrum import pipeline
from dendrum.algorithms.algorithm import Cost
from dendrum.arrays import NOISE
from dendrum.errors import InputError
from dendrum.fields import Text, about
from dendrum.pipeline.following import way_to_compare
from dendrum.spec import Spec, SpecSchema
from dendrum.store import NotFoundError, Page
from dendrum.store.clusterings import StoredClustering
from dendrum.store.datasets import Dataset
from dendrum.tables.export import labelled_rows
from dendrum.tables.summary import TableSummary, listed
from dendrum_service.admission import JobAnswer, admit
from dendrum_service.api.jobs import JobSchema
from dendrum_service.api.specs import Planned, PlanSchema, SubmitQuery, start_or_forecast
from dendrum_service.context import store
from dendrum_service.conventions import bulk
from dendrum_service.conventions.arguments import Blueprint
from dendrum_service.conventions.pages import PageQuery, page_of
from dendrum_service.conventions.schemas import Moment, OpenSchema, SpecUsed

blueprint = Blueprint("clusterings", __name__, url_prefix="/v1/clusterings", description="Specs in, results out.")

_EXAMPLE = {"dataset_id": "ds_...", "algorithm": {"name": "agnes", "linkage": "ward"}, "k": 3}


class ClusteringSpecSchema(SpecSchema):
    dataset_id = Text(required=True)


class ClusteringsQuery(PageQuery):
    dataset_id = fields.String()
    tag = fields.String()


class LabelledRowsQuery(bulk.RowsQuery):
    cluster = fields.Integer(validate=validate.Range(NOISE, 2**31 - 1), metadata=about("Only this cluster's rows."))


class IndexSchema(OpenSchema):
    value = fields.Float(required=True, allow_none=True)
    exact = fields.Boolean()
    standard_error = fields.Float(allow_none=True, metadata=about("Of an estimate."))
    better = fields.String(metadata=about("`higher` or `lower`."))
    reason = fields.String(metadata=about("Why the value is null."))


class ClusteringSchema(Schema):
    id = fields.String(required=True)
    dataset_id = fields.String(required=True)
    job_id = fields.String(required=True)
    tree_id = fields.String(required=True, allow_none=True)
    name = fields.String(required=True, allow_none=True)
    tags = fields.List(fields.String(), required=True)
    created_at = Moment(required=True)
    spec = SpecUsed(required=True, metadata=about("With the values that were used."))
    k = fields.Integer(required=True)
    sizes = fields.List(
        fields.Integer(), required=True, metadata=about("By number, with 0 where `follows` left a gap.")
    )
    noise_rows = fields.Integer(required=True)
    skipped_rows = fields.Integer(required=True)
    indices = fields.Dict(fields.String(), fields.Nested(IndexSchema), required=True)
    details = fields.Dict(required=True)
    warnings = fields.List(fields.String(), required=True)


@blueprint.post("")
@blueprint.query(SubmitQuery)
@blueprint.arguments(ClusteringSpecSchema, example=_EXAMPLE)
@blueprint.response(202, JobSchema)
@blueprint.alt_response(200, schema=PlanSchema, description="A dry run", success=True)
def create_clustering(spec: Spec, wait: float, dry_run: bool) -> JobAnswer | Response:
    """Start a clustering"""
    return start_or_forecast(_plan, spec, wait, dry_run)


def _plan(dataset: Dataset, spec: Spec) -> Planned:
    plan = pipeline.plan(dataset.summary, spec)
    cost = plan.cost if "follows" not in spec else _cost_of_following(plan, spec["follows"], dataset.summary)
    job = admit(cost, spec, plan=plan, type="clustering", dataset_id=dataset.id)
    return Planned(job, plan.spec, cost, plan.warnings)


def _cost_of_following(plan: pipeline.Plan, earlier_id: str, summary: TableSummary) -> Cost:
    """Of the whole job. Raises InputError if the two cannot be compared."""
    try:
        earlier = store.datasets.get(store.clusterings.get(earlier_id).dataset_id).summary
    except NotFoundError as error:
        raise InputError(f"{error} GET /v1/clusterings lists them.", "/follows") from None
    if way_to_compare(earlier, store.clusterings.transform(earlier_id).spans, summary) != "values":
        return plan.cost
    seconds, memory = store.assignments.forecast(earlier_id, min(summary.rows, 20_000)).cost
    return Cost(plan.cost.seconds + seconds, plan.cost.memory_bytes + memory)


@blueprint.get("")
@blueprint.query(ClusteringsQuery)
@blueprint.response(200, page_of(ClusteringSchema))
def list_clusterings(**query: Any) -> Page[StoredClustering]:
    """List clusterings, newest first"""
    return store.clusterings.page(**query)


@blueprint.get("/<clustering_id>")
@blueprint.response(200, ClusteringSchema)
def get_clustering(clustering_id: str) -> StoredClustering:
    """Get a clustering's sizes and indices"""
    return store.clusterings.get(clustering_id)


@blueprint.delete("/<clustering_id>")
@blueprint.response(204)
def delete_clustering(clustering_id: str) -> None:
    """Delete a clustering

    Its tree goes too, unless another cut shares it. Its job stays.
    """
    store.clusterings.delete(clustering_id)


@blueprint.get("/<clustering_id>/labels")
@blueprint.query(bulk.FormatQuery)
@bulk.bulk_response(blueprint, bulk.LabelsSchema)
def get_labels(clustering_id: str, format: str) -> Response:
    """Download each row's cluster"""
    dataset_id = store.clusterings.get(clustering_id).dataset_id

    def body() -> bulk.Body:
        return bulk.labels_body(store.clusterings.labels(clustering_id), store.datasets.source(dataset_id), format)

    return bulk.streamed(f"{clustering_id}-labels", format, body)


@blueprint.get("/<clustering_id>/rows")
@blueprint.query(LabelledRowsQuery)
@bulk.bulk_response(blueprint, bulk.RowsSchema)
def get_labelled_rows(
    clustering_id: str,
    format: str,
    cluster: int | None = None,
    columns: list[str] | None = None,
    limit: int | None = None,
) -> Response:
    """Download the rows, with `cluster`, `cluster_name` and `silhouette`

    After these comes whatever else the algorithm knows of each row, such as its `role` or `density`.
    """
    source = store.datasets.source(store.clusterings.get(clustering_id).dataset_id)
    names = store.clusterings.names(clustering_id)
    if cluster not in (None, NOISE, *names):
        raise InputError(f"There is no cluster {cluster}. The numbers are {listed(list(names))}.", "/cluster")

    def body() -> bulk.Body:
        labels, silhouettes = store.clusterings.labels(clustering_id), store.clusterings.silhouettes(clustering_id)
        bulk.check_fit(format, len(labels) if cluster is None else int((labels == cluster).sum()), limit)
        frames = labelled_rows(
            source,
            labels,
            names,
            silhouettes,
            row_values=store.clusterings.shown_row_values(clustering_id),
            columns=bulk.chosen_columns(source, columns),
            cluster=cluster,
            spelled=format == "csv",
        )
        return bulk.rows_body(frames, format, limit)

    return bulk.streamed(f"{clustering_id}-rows", format, body, changing=names, limit=limit)
