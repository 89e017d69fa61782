from typing import IO, Any

from flask import Response, request, url_for
from marshmallow import Schema, fields, validate
from werkzeug.http import parse_options_header

from dendrum.errors import InputError
from dendrum.fields import about
from dendrum.store import Page
from dendrum.store.datasets import Dataset
from dendrum.tables.export import MEDIA_TYPES
from dendrum.tables.reading import Limits, ReadOptions, ReadOptionsSchema, load_options, read_table
from dendrum_service.context import caller, context, store
from dendrum_service.conventions import bulk
from dendrum_service.conventions.arguments import Blueprint
from dendrum_service.conventions.idempotency import idempotency_key_for_file, is_repeated
from dendrum_service.conventions.pages import PageQuery, page_of
from dendrum_service.conventions.schemas import Moment, OpenSchema

blueprint = Blueprint("datasets", __name__, url_prefix="/v1/datasets", description="Tables. A dataset never changes.")

_MOST_NAME_LENGTH = 200
_SMALL_UPLOAD_BYTES = 2**20
_FILE = {"type": "string", "format": "binary"}
_FILE_TYPES = (
    *("text/csv", "text/tab-separated-values", "application/x-ndjson", "application/gzip"),
    *(MEDIA_TYPES["parquet"], "application/vnd.apache.arrow.file", MEDIA_TYPES["xlsx"]),
)
_UPLOAD = {
    "required": True,
    "content": {
        "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}},
        **{media_type: {"schema": _FILE} for media_type in _FILE_TYPES},
        "application/json": {
            "schema": {
                "type": ["array", "object"],
                "description": 'A list of records, a list of lists, or `{"columns": [...], "rows": [[...]]}`.',
            }
        },
    },
}


class UploadQuery(ReadOptionsSchema):
    name = fields.String(validate=validate.Length(max=_MOST_NAME_LENGTH), metadata=about("By default, the file's."))


class DeleteQuery(Schema):
    cascade = fields.Boolean(load_default=False, metadata=about("Also delete the jobs and results that use it."))


class ColumnSchema(OpenSchema):
    name = fields.String(required=True)
    type = fields.String(required=True)
    missing = fields.Integer(required=True)
    distinct = fields.Integer(allow_none=True, metadata=about("null when there are too many to count."))
    min = fields.Float(allow_none=True)
    max = fields.Float(allow_none=True)
    mean = fields.Float(allow_none=True)
    std = fields.Float(allow_none=True)
    levels = fields.List(fields.String(), metadata=about("The words of an ordinal column, lowest first."))
    width = fields.Integer(metadata=about("A vector's length, or the number of different items in the baskets."))
    aliases = fields.Dict(metadata=about("The category that each other spelling was read as. null is missing."))
    missing_codes = fields.List(fields.Float(), metadata=about("The numbers that were read as missing, such as -999."))


class DatasetSchema(OpenSchema):
    id = fields.String(required=True)
    name = fields.String(required=True, allow_none=True)
    created_at = Moment(required=True)
    kind = fields.String(required=True)
    rows = fields.Integer(required=True)
    distinct_rows = fields.Integer(
        allow_none=True, metadata=about("About how many rows differ, ids and classes aside. null under 1,000 rows.")
    )
    columns = fields.List(fields.Nested(ColumnSchema), required=True)
    id_column = fields.String(allow_none=True)
    read_as = fields.Dict(required=True, metadata=about("How the file was understood."))
    warnings = fields.List(fields.String(), required=True)

    def dump(self, obj: Dataset, *, many: bool | None = None) -> dict[str, Any]:
        return {"id": obj.id, "name": obj.name, "created_at": obj.created_at, **obj.summary.to_json()}


@blueprint.post("")
@blueprint.doc(requestBody=_UPLOAD)
@blueprint.query(UploadQuery)
@blueprint.response(201, DatasetSchema)
def create_dataset(name: str | None = None, **options: Any) -> tuple[Dataset, dict[str, str]]:
    """Upload a table

    The body is the file itself, under any media type, or a multipart form with the file in `file`.
    """
    # The body is left unread until its turn, so a refusal is quick and a waiting upload takes no memory.
    if not is_repeated():
        size = min(request.content_length or 0, context.settings.max_upload_bytes)
        caller.usage.check_room(size, context.settings.max_stored_bytes)
    is_small = request.content_length is not None and request.content_length <= _SMALL_UPLOAD_BYTES
    with context.turn("small transfers" if is_small else "uploads"):
        dataset = _store_upload(name, options)
    return dataset, {"Location": url_for(".get_dataset", dataset_id=dataset.id)}


def _store_upload(name: str | None, options: dict[str, Any]) -> Dataset:
    file, content_type, filename = _uploaded_file()
    media_type, parameters = parse_options_header(content_type)
    if "charset" in parameters and "encoding" not in options:
        options |= load_options({"encoding": parameters["charset"]})
    name = name or (filename and filename.replace("\0", "")[:_MOST_NAME_LENGTH])
    key, file = idempotency_key_for_file(file, [name, options])
    if key and is_repeated():
        return store.datasets.get(store.idempotency_keys.find(key) or "")
    reading = read_table(file, ReadOptions(**options, limits=Limits(context.settings)), media_type, filename)
    return store.datasets.create(reading, name, key, context.settings.max_stored_bytes)


def _uploaded_file() -> tuple[IO[bytes], str | None, str | None]:
    if request.mimetype != "multipart/form-data":
        return request.stream, request.content_type, None
    parts = [name for name, _ in (*request.files.items(multi=True), *request.form.items(multi=True))]
    if parts != ["file"] or request.form:
        raise InputError(
            "A multipart upload has one part, a file named `file`, as from `curl -F file=@table.csv`. "
            f"Options go in the query string. This one has: {', '.join(parts[:10]) or 'no part'}."
        )
    file = request.files["file"]
    return file.stream, file.content_type, file.filename or None


@blueprint.get("")
@blueprint.query(PageQuery)
@blueprint.response(200, page_of(DatasetSchema))
def list_datasets(**query: Any) -> Page[Dataset]:
    """List datasets, newest first"""
    return store.datasets.page(**query)


@blueprint.get("/<dataset_id>")
@blueprint.response(200, DatasetSchema)
def get_dataset(dataset_id: str) -> Dataset:
    """Get a dataset's summary"""
    return store.datasets.get(dataset_id)


@blueprint.get("/<dataset_id>/rows")
@blueprint.query(bulk.RowsQuery)
@bulk.bulk_response(blueprint, bulk.RowsSchema)
def get_dataset_rows(
    dataset_id: str, format: str, columns: list[str] | None = None, limit: int | None = None
) -> Response:
    """Download the rows as they were sent"""
    source = store.datasets.source(dataset_id)
    bulk.check_fit(format, source.summary.rows, limit)
    frames = source.originals(bulk.chosen_columns(source, columns), spelled=format == "csv")
    return bulk.streamed(dataset_id, format, lambda: bulk.rows_body(frames, format, limit), limit=limit)


@blueprint.delete("/<dataset_id>")
@blueprint.query(DeleteQuery)
@blueprint.response(204)
@blueprint.alt_response(409, "CONFLICT")
def delete_dataset(dataset_id: str, cascade: bool) -> None:
    """Delete a dataset"""
    store.datasets.delete(dataset_id, cascade=cascade)
