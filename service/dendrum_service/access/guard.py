"""The check before every request. A route needs a key unless it is marked open, and gets its store only from here."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import TypeVar
from urllib.parse import parse_qsl
from wsgiref.types import WSGIEnvironment

from flask import Flask, Request, current_app, request
from marshmallow.fields import Boolean
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from dendrum.settings import Settings
from dendrum.store import ReadOnlyError
from dendrum_service.access import origins
from dendrum_service.access.keyring import Caller, Keyring
from dendrum_service.access.rates import Rate

View = TypeVar("View", bound=Callable)

#: Where a request's environment holds its `Caller`.
CALLER = "dendrum.caller"
_COUNTED_AS_WRITE = "dendrum.write"
#: These hold no user's data, and a probe or a browser's address bar can send no key.
_OPEN_BLUEPRINTS = ("health", "dashboard", "swagger_ui")
#: POSTs that may only read, besides dry runs. One that starts a job asks for `admit_write` then.
_MAY_ONLY_READ = ("assignments.assign",)


def open_route(view: View) -> View:
    """Let anyone call the view. It has no `store`."""
    view.is_open = True  # type: ignore[attr-defined]
    return view


def is_open(app: Flask, endpoint: str) -> bool:
    return endpoint.partition(".")[0] in _OPEN_BLUEPRINTS or hasattr(app.view_functions[endpoint], "is_open")


class Guard:
    def __init__(self, keyring: Keyring, settings: Settings) -> None:
        self._keyring, self._origins = keyring, settings.origins
        self._is_open = cache(lambda endpoint: is_open(current_app, endpoint))
        self._requests = Rate(
            settings.requests_per_minute,
            "A key may make {:,} requests a minute, as DENDRUM_REQUESTS_PER_MINUTE sets. To poll less, use ?wait=.",
        )
        self._writes = Rate(
            settings.writes_per_minute, "A key may make {:,} changes a minute, as DENDRUM_WRITES_PER_MINUTE sets."
        )
        self._wrong_keys = Rate(
            settings.wrong_keys_per_minute,
            "An address may send {:,} wrong keys a minute, as DENDRUM_WRONG_KEYS_PER_MINUTE sets. Check the key.",
        )

    def admit(self) -> None:
        asked: Request = request._get_current_object()  # type: ignore[attr-defined]
        if asked.url_rule is None or asked.method == "OPTIONS" or self._is_open(asked.url_rule.endpoint):
            # With no query, where it can be helped: these answer while the database is away.
            if self._keyring.keyless and origins.why_foreign(asked.environ, self._origins):
                self._keyring.refresh()
                self._refuse_foreign(asked.environ)
            return
        self.admit_caller(asked.environ)
        if not _may_only_read(asked):
            self.admit_write(asked.environ)

    def admit_write(self, environ: WSGIEnvironment) -> None:
        """The rest of the check, for a request that turns out to write. It counts once, however often it is asked."""
        caller = environ[CALLER]
        if caller.read_only:
            raise ReadOnlyError
        if _COUNTED_AS_WRITE not in environ:
            self._writes.spend(caller.key_id or "")
            environ[_COUNTED_AS_WRITE] = True

    def admit_caller(self, environ: WSGIEnvironment) -> Caller:
        """All of the check that a request which only reads needs."""
        caller = environ[CALLER] = self.identify(environ)
        self._requests.spend(caller.key_id or "")
        return caller

    def identify(self, environ: Mapping[str, str]) -> Caller:
        self._keyring.refresh()
        self._refuse_foreign(environ)
        scheme, _, secret = environ.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            if keyless := self._keyring.keyless:
                return keyless
            raise _challenge(
                "This service needs a key, sent as `Authorization: Bearer KEY`. Its operator makes one with "
                "`dendrum keys create`."
            )
        # The key is looked at before the address is, so a neighbour's wrong keys lock nobody out.
        if caller := self._keyring.find(secret.strip()):
            return caller
        self._wrong_keys.spend(environ.get("REMOTE_ADDR", ""))
        raise _challenge("This service does not know the key, or it was revoked.", error="invalid_token")

    def _refuse_foreign(self, environ: Mapping[str, str]) -> None:
        if self._keyring.keyless and (reason := origins.why_foreign(environ, self._origins)):
            raise Forbidden(f"{reason} `dendrum keys create` makes a key.")


def _may_only_read(asked: Request) -> bool:
    if asked.method in ("GET", "HEAD"):
        return True
    if asked.method != "POST":
        return False
    query = dict(parse_qsl(asked.query_string.decode("latin-1")))
    return asked.endpoint in _MAY_ONLY_READ or query.get("dry_run") in Boolean.truthy


def _challenge(detail: str, **parameters: str) -> Unauthorized:
    return Unauthorized(detail, www_authenticate=WWWAuthenticate("Bearer", {"realm": "Dendrum", **parameters}))
