"""Every error as an RFC 9457 problem."""

import logging
from collections.abc import Iterator, Sequence
from http import HTTPStatus
from typing import Any

from flask import Flask, Response, current_app, request
from marshmallow import Schema, fields
from werkzeug.exceptions import (
    ClientDisconnected,
    HTTPException,
    InternalServerError,
    MethodNotAllowed,
    NotFound,
    RequestEntityTooLarge,
)

from dendrum.errors import InputError, TooLargeError
from dendrum.fields import about, faults, pointer_to
from dendrum.store import (
    ConflictError,
    NotFoundError,
    QuotaError,
    ReadOnlyError,
    SchemaError,
    UnavailableError,
    problems,
)
from dendrum.store.errors import reason_to_log

logger = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
_MOST_ERRORS = 50
_STATUS_OF = {ReadOnlyError: 403, NotFoundError: 404, ConflictError: 409, SchemaError: 503, UnavailableError: 503}


class FaultSchema(Schema):
    pointer = fields.String(metadata=about("A JSON pointer to the field of the body."))
    parameter = fields.String(metadata=about("The name of the query parameter."))
    detail = fields.String(required=True)


class ProblemSchema(Schema):
    type = fields.String()
    title = fields.String(required=True)
    status = fields.Integer(required=True)
    detail = fields.String(required=True, metadata=about("What is wrong, and what to do."))
    errors = fields.List(fields.Nested(FaultSchema))


class InvalidFields(Exception):
    """Faults in a body's fields or in query parameters, in the form of `FaultSchema`."""

    def __init__(self, errors: Sequence[dict[str, str]]) -> None:
        self.errors = errors[:_MOST_ERRORS]


def field_errors(messages: Any, in_body: bool) -> Iterator[dict[str, str]]:
    for path, detail in faults(messages):
        yield ({"pointer": pointer_to(path)} if in_body else {"parameter": "".join(path[:1])}) | {"detail": detail}


def problem(status: int, detail: str, errors: Sequence[dict[str, str]] = ()) -> Response:
    body = problems.problem(status, HTTPStatus(status).phrase, detail)
    response = Response(current_app.json.dumps(body | {"errors": errors} if errors else body), status)
    response.content_type = MEDIA_TYPE
    if status == 503:
        response.headers["Retry-After"] = "1"
    return response


def answer_errors_with_problems(app: Flask) -> None:
    app.register_error_handler(HTTPException, _http_problem)
    app.register_error_handler(InvalidFields, _fields_problem)
    app.register_error_handler(InputError, _input_problem)
    app.register_error_handler(QuotaError, _quota_problem)
    for kind in _STATUS_OF:
        app.register_error_handler(kind, _store_problem)


def _fields_problem(error: InvalidFields) -> Response:
    places = (fault.get("parameter") or fault.get("pointer", "")[1:] for fault in error.errors)
    details = (
        f"{place}: {fault['detail']}".removeprefix(": ") for place, fault in zip(places, error.errors, strict=True)
    )
    return problem(422, " ".join(details), error.errors)


def _input_problem(error: InputError) -> Response:
    status = 413 if isinstance(error, TooLargeError) and error.pointer is None else 422
    if error.pointer is None:
        return problem(status, error.detail)
    # The library points into a spec. A request with no JSON body has that field in its query string.
    in_body = "json_body" in vars(request)
    place = {"pointer": error.pointer} if in_body else {"parameter": error.pointer[1:]}
    return problem(status, error.detail, [place | {"detail": error.detail}])


def _store_problem(error: Exception) -> Response:
    if isinstance(error, UnavailableError):
        logger.warning("The database is not available: %s", reason_to_log(error))
    return problem(_STATUS_OF[type(error)], str(error))


def _quota_problem(error: QuotaError) -> Response:
    response = problem(429, str(error))
    response.headers["Retry-After"] = str(error.retry_seconds)
    return response


def _http_problem(error: HTTPException) -> Response:
    response = problem(error.code or 500, _explain(error))
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _explain(error: HTTPException) -> str:
    """Werkzeug's stock descriptions speak of browsers, and do not say what to do."""
    if error.description != type(error).description:
        return str(error.description)
    match error:
        case NotFound():
            return "There is no such route. /docs lists them."
        case MethodNotAllowed():
            return f"This route takes {', '.join(sorted(error.valid_methods or ()))}, not {request.method}."
        case ClientDisconnected():
            return "The body was cut off, so nothing was stored. Send it again."
        case RequestEntityTooLarge():
            return f"A file may have {request.max_content_length:,} bytes. DENDRUM_MAX_UPLOAD_BYTES sets the limit."
        case InternalServerError():
            return "Dendrum failed. The fault is not in your request; the API's log has the cause."
    return str(error.description)
