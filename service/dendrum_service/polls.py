"""A shortcut past Flask for plain polls of a job, which outnumber all other requests.

Flask's contexts, routing and hooks are two thirds of such a request's work. The shortcut calls what the hooks and the
view call, and gives only their 200. All else is the app's to answer, as is any error that the shortcut meets.
"""

import re
import time
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, request

from dendrum.store.columns import ID_PATTERN
from dendrum_service import monitoring
from dendrum_service.access.guard import Guard
from dendrum_service.admission import headers_for
from dendrum_service.api.jobs import JOB
from dendrum_service.conventions.etags import CACHE_CONTROL, etag_of
from dendrum_service.conventions.json import json_line

_ROUTE = "/v1/jobs/<job_id>"
_PATH = re.compile(_ROUTE.replace("<job_id>", f"({ID_PATTERN})"))
_NEED_THE_APP = frozenset(("HTTP_IF_NONE_MATCH", "HTTP_ORIGIN"))
_ERROR = "dendrum.error"


def shorten_polls(app: Flask, guard: Guard, always: dict[str, str]) -> None:
    """Call it before the guard's hook is added. `always` are the headers of every answer."""
    long_way = app.wsgi_app
    fixed = [("Content-Type", "application/json"), CACHE_CONTROL, *always.items()]

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not (_is_plain(environ) and (path := _PATH.fullmatch(environ["PATH_INFO"]))):
            return long_way(environ, start_response)
        began, request_id = time.perf_counter(), monitoring.name_request(environ)
        try:
            job = guard.admit_caller(environ).store.jobs.poll(path[1])
            content = json_line(JOB.dump(job))
        except Exception as error:
            environ[_ERROR] = error
            return long_way(environ, start_response)
        own = {"Content-Length": str(len(content)), "ETag": f'"{etag_of(content)}"', monitoring.HEADER: request_id}
        start_response("200 OK", [*fixed, *own.items(), *headers_for(job).items()])
        monitoring.record(environ, "GET", _ROUTE, 200, time.perf_counter() - began)
        return [content]

    app.wsgi_app = serve  # type: ignore[method-assign]
    app.before_request(_raise_error_of_shortcut)


def _is_plain(environ: WSGIEnvironment) -> bool:
    return (
        environ["REQUEST_METHOD"] == "GET"
        and not environ.get("QUERY_STRING")
        and environ.keys().isdisjoint(_NEED_THE_APP)
    )


def _raise_error_of_shortcut() -> None:
    """Trying again would count the request twice, and wait twice for a database that is away."""
    if _ERROR in request.environ:
        raise request.environ.pop(_ERROR)
