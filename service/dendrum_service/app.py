"""The app factory."""

from collections.abc import Callable

from flask import Flask, Response

from dendrum.settings import Settings
from dendrum_service import dashboard
from dendrum_service.access.origins import allow_origins
from dendrum_service.context import Context
from dendrum_service.conventions.arguments import Request, ShortInteger
from dendrum_service.conventions.etags import tag_and_compare
from dendrum_service.conventions.json import FastJSONProvider
from dendrum_service.conventions.problems import answer_errors_with_problems
from dendrum_service.monitoring import monitor
from dendrum_service.openapi import register_api
from dendrum_service.polls import shorten_polls

#: Answers hold users' text, which a browser must never take for a page or a script.
_ALWAYS = {"X-Content-Type-Options": "nosniff"}


def create_app(settings: Settings, wake_up: Callable[[], None], *, loopback: bool = True) -> Flask:
    """`wake_up` tells the workers of a new job. `loopback` says that only this machine can reach the app."""
    app = Flask(__name__, static_folder=None)
    app.request_class = Request
    app.json = FastJSONProvider(app)
    app.url_map.strict_slashes = False
    app.url_map.converters["int"] = ShortInteger
    app.config["MAX_CONTENT_LENGTH"] = settings.max_upload_bytes
    context = app.extensions["dendrum"] = Context(settings, wake_up, loopback=loopback)

    monitor(app)
    shorten_polls(app, context.guard, _ALWAYS)
    app.before_request(context.guard.admit)
    allow_origins(app, settings.origins)
    app.after_request(tag_and_compare)
    app.after_request(_add_headers)

    register_api(app)
    app.register_blueprint(dashboard.blueprint)
    answer_errors_with_problems(app)
    return app


def _add_headers(response: Response) -> Response:
    response.headers.update(_ALWAYS)
    return response
