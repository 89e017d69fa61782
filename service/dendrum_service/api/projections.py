from typing import Any

import polars as pl
from flask import Response, url_for
from marshmallow import fields
from werkzeug.exceptions import NotFound

from dendrum.algorithms.algorithm import Cost
from dendrum.fields import about
from dendrum.interpretation.projections.options import ProjectionSchema, forecast, load_options
from dendrum.store import NewJob
from dendrum.tables.export import encode
from dendrum_service.admission import JobAnswer, admit, start_job
from dendrum_service.api.jobs import JobSchema, WaitQuery
from dendrum_service.context import store
from dendrum_service.conventions import bulk
from dendrum_service.conventions.arguments import Blueprint
from dendrum_service.conventions.json import to_json
from dendrum_service.conventions.schemas import OpenSchema

blueprint = Blueprint(
    "projections",
    __name__,
    url_prefix="/v1/clusterings/<clustering_id>/projections",
    description="A clustering's rows on a few axes: PCA, t-SNE and factor analysis.",
)


class ProjectionListSchema(OpenSchema):
    items = fields.List(fields.Dict(), required=True, metadata=about("Each has its `method`, `job_id` and `url`."))
    next = fields.String(required=True, allow_none=True)


class PointsSchema(OpenSchema):
    rows = fields.List(fields.Integer(), required=True)
    ids = fields.List(fields.Raw(allow_none=True), metadata=about("If the dataset has an `id_column`."))
    clusters = fields.List(fields.Integer(), required=True)
    coordinates = fields.List(fields.List(fields.Float()), required=True, metadata=about("By point, then by axis."))


class ProjectedSchema(OpenSchema):
    method = fields.String(required=True)
    options = fields.Dict(required=True, metadata=about("With the values that were used."))
    exact = fields.Boolean(required=True, metadata=about("False if all of this comes from a sample."))
    rows = fields.Integer(required=True)
    sampled_rows = fields.Integer(required=True)
    warnings = fields.List(fields.String(), required=True)
    axes = fields.List(fields.String(), required=True)
    explained_variance = fields.List(fields.Float(), allow_none=True, metadata=about("Each axis's share."))
    variables = fields.List(fields.String(), required=True)
    loadings = fields.List(fields.List(fields.Float()), allow_none=True, metadata=about("By variable, then by axis."))
    uniquenesses = fields.List(fields.Float(), allow_none=True)
    clusters = fields.List(fields.Dict(), required=True, metadata=about("Each `cluster`'s mean `scores`, by axis."))
    points = fields.Nested(PointsSchema, required=True)


@blueprint.post("")
@blueprint.query(WaitQuery)
@blueprint.arguments(ProjectionSchema, example={"method": "pca"})
@blueprint.response(202, JobSchema)
def create_projection(options: dict[str, Any], clustering_id: str, wait: float) -> JobAnswer:
    """Project the rows. The result replaces any earlier one by that method"""

    def describe() -> NewJob:
        dataset_id = store.clusterings.get(clustering_id).dataset_id
        transform = store.clusterings.transform(clustering_id)
        checked = load_options(options, transform)
        cost = Cost(*forecast(store.datasets.get(dataset_id).summary.rows, transform, checked))
        return admit(cost, {"clustering_id": clustering_id, **checked}, type="projection", dataset_id=dataset_id)

    return start_job(describe, wait)


@blueprint.get("")
@blueprint.response(200, ProjectionListSchema)
def list_projections(clustering_id: str) -> dict[str, Any]:
    """List the projections that have been made"""
    store.clusterings.get(clustering_id)
    items = [
        {"method": method, "job_id": job, "url": url_for(".get_projection", clustering_id=clustering_id, method=method)}
        for method, job in store.projections.methods(clustering_id).items()
    ]
    return {"items": items, "next": None}


@blueprint.get("/<method>")
@blueprint.query(bulk.FormatQuery)
@bulk.bulk_response(blueprint, ProjectedSchema)
def get_projection(clustering_id: str, method: str, format: str) -> Response:
    """Get a projection. As a file, it has only the points"""
    store.clusterings.get(clustering_id)
    absent = NotFound("This clustering has no projection by that method. POST to its /projections to make one.")
    if not (job_id := store.projections.methods(clustering_id).get(method)):
        raise absent

    def body() -> bulk.Body:
        if not (found := store.projections.find(clustering_id, method)):
            raise absent
        return [to_json(found)] if format == "json" else encode([_points(found)], format)

    return bulk.streamed(f"{clustering_id}-{method}", format, body, changing=job_id)


def _points(projection: dict[str, Any]) -> pl.DataFrame:
    points = projection["points"]
    keys = {name[:-1]: points[name] for name in ("rows", "ids", "clusters") if name in points}
    return pl.DataFrame(keys).hstack(pl.DataFrame(points["coordinates"], projection["axes"], orient="row"))
