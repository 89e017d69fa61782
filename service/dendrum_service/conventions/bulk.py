"""Answers with a value for each row of a table. They stream, so the API holds one piece at a time."""

import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from typing import Any, TypeAlias

import polars as pl
from flask import Response, request
from marshmallow import Schema, fields, validate
from numpy.typing import NDArray

from dendrum.arrays import SKIPPED, Labels
from dendrum.fields import about
from dendrum.tables import spreadsheet
from dendrum.tables.export import MEDIA_TYPES, encode, encode_rows, label_series
from dendrum.tables.source import Source
from dendrum_service.context import context
from dendrum_service.conventions.arguments import Blueprint
from dendrum_service.conventions.etags import etag_of
from dendrum_service.conventions.json import to_json

Body: TypeAlias = Iterable[bytes]

#: Encoding holds the GIL, so a piece is small enough that other requests hardly notice it.
PIECE_ROWS = 32_768
_PREVIEW_ROWS = 1000
_MEDIA_TYPES = MEDIA_TYPES | {"newick": "text/x-nh"}


class FormatQuery(Schema):
    format = fields.String(load_default="json", validate=validate.OneOf(list(MEDIA_TYPES)))


class RowsQuery(FormatQuery):
    columns = fields.List(fields.String(), metadata=about("Only these columns: `a,b`, or repeat the parameter."))
    limit = fields.Integer(validate=validate.Range(1, 2**53), metadata=about("Only so many rows, from the first."))


class RowsSchema(Schema):
    rows = fields.List(fields.Dict(), required=True)


class LabelsSchema(Schema):
    labels = fields.List(
        fields.Integer(allow_none=True), required=True, metadata=about("By row. -1 is noise; null, a skipped row.")
    )
    ids = fields.List(fields.Raw(allow_none=True), metadata=about("By row, if the dataset has an `id_column`."))


def bulk_response(blueprint: Blueprint, schema: type[Schema], *more_formats: str) -> Callable:
    """Documents a view that returns `streamed(...)`."""
    files = {
        _MEDIA_TYPES[format]: {"schema": {"type": "string"}} for format in ("csv", "parquet", "xlsx", *more_formats)
    }
    return lambda view: blueprint.doc(responses={200: {"content": files}})(blueprint.response(200, schema)(view))


def streamed(
    name: str, format: str, make_body: Callable[[], Body], changing: Any = None, limit: int | None = None
) -> Response:
    """Answer with a file. Its URL fixes its content, but for `changing`, so a 304 costs no reading of rows."""
    etag = etag_of(to_json([request.full_path, changing]))
    with ExitStack() as held:
        body: Iterator[bytes] = iter(())
        if not request.if_none_match.contains_weak(etag):
            held.enter_context(context.turn("small transfers" if limit and limit <= _PREVIEW_ROWS else "exports"))
            body = iter(make_body())
        # Reading starts before the status is sent, so that an early fault can still be answered as one.
        response = Response(chain(list(islice(body, 2)), body), mimetype=_MEDIA_TYPES[format])
        # The turn lasts until the last byte is sent, or until the answer is dropped for an error.
        response.call_on_close(weakref.finalize(response, held.pop_all().close))
    response.set_etag(etag)
    if format != "json":
        response.headers.set("Content-Disposition", "attachment", filename=f"{name}.{format}")
    return response


def check_fit(format: str, rows: int, limit: int | None = None) -> None:
    """Refuse what a spreadsheet cannot hold before any of it is written."""
    if format == "xlsx":
        spreadsheet.check_fit(min(rows, limit or rows))


def chosen_columns(source: Source, given: list[str] | None) -> list[str] | None:
    """The columns of a `RowsQuery`. A comma parts names, unless the table has a column of that very name."""
    if given is None:
        return None
    known = set(source.summary.names)
    parts = [part for text in given for part in ([text] if text in known else text.split(","))]
    names = [part if part in known else part.strip() for part in parts]
    for name in names:
        source.summary.position(name, "/columns")
    return names


def rows_body(frames: Iterable[pl.DataFrame], format: str, limit: int | None) -> Body:
    return encode_rows(frames if limit is None else _head(frames, limit), format)


def _head(frames: Iterable[pl.DataFrame], rows: int) -> Iterator[pl.DataFrame]:
    for frame in frames:
        yield frame.head(rows)
        rows -= frame.height
        if rows <= 0:
            return


def labels_body(
    labels: Labels, source: Source, format: str, facts: Mapping[str, Any] | None = None, more: Sequence[pl.Series] = ()
) -> Body:
    """Labels with the user's ids, and any `more` values by row. JSON has `facts` before them."""
    check_fit(format, len(labels))
    id_column = source.summary.id_column
    ids = map(pl.DataFrame.to_series, source.originals([id_column], spelled=format == "csv")) if id_column else None
    if format != "json":
        return encode(_label_frames(pl.DataFrame([label_series(labels), *more]), ids), format)
    lists = {"labels": label_pieces(labels)}
    for series in more:
        lists[series.name] = (piece.to_series().to_list() for piece in series.to_frame().iter_slices(PIECE_ROWS))
    if ids:
        lists["ids"] = (piece.to_list() for piece in ids)
    return json_lists(lists, facts)


def _label_frames(clusters: pl.DataFrame, ids: Iterable[pl.Series] | None) -> Iterator[pl.DataFrame]:
    # The row's number keeps a skipped row from being an empty line of CSV, which readers drop.
    numbered = clusters.with_row_index("row")
    if ids is None:
        yield from numbered.iter_slices(8 * PIECE_ROWS)
        return
    start = 0
    for piece in ids:
        yield numbered.slice(start, len(piece)).insert_column(1, piece.alias("id"))
        start += len(piece)


def pieces(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return (array[start : start + PIECE_ROWS] for start in range(0, len(array), PIECE_ROWS))


def label_pieces(labels: Labels) -> Iterator[Any]:
    """Pieces for `json_lists`. One with no skipped row stays an array, which is encoded several times as fast."""
    return (label_series(piece).to_list() if SKIPPED in piece else piece for piece in pieces(labels))


def json_lists(lists: Mapping[str, Iterable[Any]], facts: Mapping[str, Any] | None = None) -> Body:
    """A JSON object of `facts` and of long lists, each of which comes in pieces that are not empty."""
    opening = to_json(facts)[:-1] + b"," if facts else b"{"
    for name, parts in lists.items():
        yield opening + to_json(name) + b":["
        for place, piece in enumerate(parts):
            yield (b"," if place else b"") + to_json(piece)[1:-1]
        opening = b"],"
    yield b"]}\n"
