"""Web pages of other origins: keeping them from a service that has no keys, and letting in those that are named.

Loopback stops other machines, but not a page in the user's own browser. Such a page can send a request straight to
127.0.0.1, which shows in `Origin` or `Sec-Fetch-Site`, or point a name of its own at 127.0.0.1, which shows in `Host`.
Once keys are required none of this matters, since a browser adds no key by itself.
"""

import ipaddress
import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from urllib.parse import urlsplit

from flask import Flask

from dendrum.settings import ANY_ORIGIN

_PROXY_HEADERS = frozenset(
    ["HTTP_FORWARDED", "HTTP_VIA", "HTTP_X_REAL_IP"]
    + [f"HTTP_X_FORWARDED_{part}" for part in ("FOR", "HOST", "PORT", "PROTO")]
)
_EXPOSED_HEADERS = ["Content-Disposition", "ETag", "Location", "Retry-After", "X-Request-ID"]


def allow_origins(app: Flask, origins: Collection[str]) -> None:
    if origins:
        from flask_cors import CORS

        # As patterns, since the library would take the brackets of [::1] for one.
        patterns = [origin if origin == ANY_ORIGIN else re.compile(re.escape(origin) + r"\Z") for origin in origins]
        CORS(app, origins=patterns, expose_headers=_EXPOSED_HEADERS, max_age=600, always_send=False)


def why_foreign(environ: Mapping[str, str], allowed: Collection[str]) -> str | None:
    """None for a request from a program on this machine, or from a page of its own origin or an allowed one."""
    host, origin = environ.get("HTTP_HOST", "localhost"), environ.get("HTTP_ORIGIN")
    if not _names_loopback(host):
        return "Without keys, this service answers only to localhost, 127.0.0.1 or [::1]."
    if not _PROXY_HEADERS.isdisjoint(environ):
        return "Without keys, this service answers no request that came through a proxy."
    # With a bare `proxy_pass`, nginx names loopback as the host and adds no header. Only its protocol gives it away.
    if environ.get("SERVER_PROTOCOL") == "HTTP/1.0":
        return "Without keys, this service takes HTTP/1.0 for the sign of a proxy, and does not answer it."
    if origin is not None:
        foreign = origin not in allowed and origin.partition("://")[2].lower() != host.lower()
    else:
        # An image or a script tag sends no Origin. A link that the user follows is welcome.
        foreign = (
            environ.get("HTTP_SEC_FETCH_SITE") in ("cross-site", "same-site")
            and environ.get("HTTP_SEC_FETCH_DEST") != "document"
        )
    return "Without keys, requests from a web page of another origin are refused." if foreign else None


@lru_cache(maxsize=64)
def _names_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return "@" not in host and (name == "localhost" or ipaddress.ip_address(name).is_loopback)
    except ValueError:
        return False
