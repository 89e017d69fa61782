from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import polars as pl
from flask import Response, jsonify
from marshmallow import Schema, ValidationError, fields, validates_schema

from dendrum.arrays import SKIPPED
from dendrum.assignment.layout import check_takes_rows, matched_columns
from dendrum.assignment.placement import Assignment
from dendrum.errors import InputError, TooLargeError
from dendrum.fields import Text, about
from dendrum.store import NewJob, NotFoundError
from dendrum.tables.export import label_series
from dendrum_service.admission import JobAnswer, admit, start_job
from dendrum_service.api.jobs import JobSchema, WaitQuery
from dendrum_service.context import context, store
from dendrum_service.conventions import bulk
from dendrum_service.conventions.arguments import Blueprint

blueprint = Blueprint("assignments", __name__, url_prefix="/v1", description="Where new rows belong.")

MOST_ROWS = 10_000
#: So many are answered without waiting for a turn.
_FEW_ROWS = 100
#: What the searches of one request may read: a few seconds' worth.
_MOST_CELLS = 2**35
_EXAMPLE = {"rows": [{"island": "Biscoe", "bill_len": 47.5, "body_mass": None}]}


class _Rows(fields.Field[list[Any]]):
    """Marshmallow's own list would copy and check every cell."""

    def __init__(self, description: str) -> None:
        row = {"oneOf": [{"type": "object"}, {"type": "array", "items": {}}]}
        shape = {"type": "array", "items": row, "minItems": 1, "maxItems": MOST_ROWS}
        super().__init__(metadata={**shape, "description": description})

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> list[Any]:
        if not isinstance(value, list) or not value or not all(isinstance(row, dict | list) for row in value):
            raise ValidationError('Must be a list of one or more records, such as [{"age": 41}], or of baskets.')
        return value


class NewRowsSchema(Schema):
    rows = _Rows("Records with the clustered columns, or lists of items. They are answered at once.")
    dataset_id = Text(metadata=about("Instead of `rows`: a whole dataset, as a job."))

    @validates_schema
    def _check_one(self, body: dict[str, Any], **kwargs: Any) -> None:
        if len(body) != 1:
            raise ValidationError("Give either rows or dataset_id.", "rows")


class AssignmentSchema(bulk.LabelsSchema):
    names = fields.List(fields.String(allow_none=True), required=True, metadata=about("Of each row's cluster."))
    distances = fields.List(fields.Float(allow_none=True), required=True, metadata=about("To what `rule` names."))
    unusual = fields.List(
        fields.Boolean(), required=True, metadata=about("Whether a row is unlike all clustered ones.")
    )
    rule = fields.String(
        required=True,
        metadata=about(
            "`centre`, `likelihood`, `representative`, `medoid`, `core_row`, `neighbors`, `attractor` or `row`."
        ),
    )
    warnings = fields.List(fields.String(), required=True)


class StoredAssignmentSchema(AssignmentSchema):
    dataset_id = fields.String(required=True)
    clustering_id = fields.String(required=True)


@blueprint.post("/clusterings/<clustering_id>/assign")
@blueprint.query(WaitQuery)
@blueprint.arguments(NewRowsSchema, example=_EXAMPLE)
@blueprint.response(202, JobSchema)
@blueprint.alt_response(200, schema=AssignmentSchema, description="For `rows`", success=True)
def assign(body: dict[str, Any], clustering_id: str, wait: float) -> JobAnswer | Response:
    """Find the clusters of new rows"""
    if "dataset_id" in body:
        return start_job(lambda: _job(clustering_id, body["dataset_id"]), wait)
    rows, names = body["rows"], store.clusterings.names(clustering_id)
    model = context.model(clustering_id)
    context.uses.note(clustering_id)
    if len(rows) > (most := max(min(MOST_ROWS, _MOST_CELLS // model.cells_read), 1)):
        raise TooLargeError(
            f"This clustering takes {most:,} rows in a request. Upload more, and send their dataset_id."
        )
    try:
        with context.turn("computations") if len(rows) > _FEW_ROWS else nullcontext():
            placed = replace(model.assign(rows), cluster_names=names)
    except InputError as refusal:
        refusal.pointer = "/rows"
        raise
    lists = {"names": placed.names, "distances": placed.distances, "unusual": placed.unusual}
    labels = [None if label == SKIPPED else label for label in placed.labels.tolist()]
    return jsonify(labels=labels, **lists, rule=placed.rule, warnings=placed.warnings)


def _job(clustering_id: str, dataset_id: str) -> NewJob:
    clustered = store.datasets.get(store.clusterings.get(clustering_id).dataset_id).summary
    check_takes_rows(clustered)
    transform = store.clusterings.transform(clustering_id)
    try:
        new = store.datasets.get(dataset_id).summary
        matched_columns(clustered, transform.spans, new)
    except (NotFoundError, InputError) as refusal:
        raise InputError(str(refusal), "/dataset_id") from None
    forecast = store.assignments.forecast(clustering_id, new.rows)
    return admit(forecast.cost, {"clustering_id": clustering_id}, type="assignment", dataset_id=dataset_id)


@blueprint.get("/assignments/<assignment_id>")
@blueprint.query(bulk.FormatQuery)
@bulk.bulk_response(blueprint, StoredAssignmentSchema)
def get_assignment(assignment_id: str, format: str) -> Response:
    """Download the clusters of a dataset's rows"""
    stored = store.assignments.get(assignment_id)

    def body() -> bulk.Body:
        placed, source = store.assignments.load(assignment_id), store.datasets.source(stored.dataset_id)
        facts = {name: getattr(stored, name) for name in ("dataset_id", "clustering_id", "rule", "warnings")}
        return bulk.labels_body(placed.labels, source, format, facts, _columns(placed, format))

    return bulk.streamed(assignment_id, format, body)


def _columns(placed: Assignment, format: str) -> list[pl.Series]:
    names = label_series(placed.labels).replace_strict(placed.names_by_label, default=None, return_dtype=pl.String)
    columns = names, pl.Series(placed.distances, nan_to_null=True), pl.Series(placed.unusual)
    headings = ("names", "distances", "unusual") if format == "json" else ("cluster_name", "distance", "unusual")
    return [column.alias(heading) for column, heading in zip(columns, headings, strict=True)]


@blueprint.delete("/assignments/<assignment_id>")
@blueprint.response(204)
def delete_assignment(assignment_id: str) -> None:
    """Delete an assignment. Its job stays"""
    store.assignments.delete(assignment_id)
