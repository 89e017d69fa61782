"""Conditional GETs."""

import hashlib

from flask import Response, request

CACHE_CONTROL = ("Cache-Control", "private, no-cache")


def tag_and_compare(response: Response) -> Response:
    """Give a GET's answer an ETag, and make it a 304 if the client holds that version. Streams bring their own."""
    if request.method not in ("GET", "HEAD") or response.status_code != 200:
        return response
    if "ETag" not in response.headers and response.is_sequence:
        response.set_etag(etag_of(response.get_data()))
    response.headers.setdefault(*CACHE_CONTROL)
    # Werkzeug's make_conditional would read a stream to its end to measure it.
    if (etag := response.get_etag()[0]) and request.if_none_match.contains_weak(etag):
        response.status_code = 304
    return response


def etag_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
