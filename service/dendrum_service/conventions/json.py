"""JSON by orjson, which writes NumPy arrays directly, times in RFC 3339, and null for a number that is not finite."""

from typing import Any

import orjson
from flask import Response
from flask.json.provider import JSONProvider

_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_UTC_Z | orjson.OPT_NON_STR_KEYS


def to_json(value: Any) -> bytes:
    return orjson.dumps(value, option=_OPTIONS)


def json_line(value: Any) -> bytes:
    """The newline keeps a terminal's prompt off the end of curl's output."""
    return to_json(value) + b"\n"


class FastJSONProvider(JSONProvider):
    def dumps(self, obj: Any, **kwargs: Any) -> str:
        return json_line(obj).decode()

    def response(self, *args: Any, **kwargs: Any) -> Response:
        return Response(json_line(self._prepare_response_obj(args, kwargs)), content_type="application/json")

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        return orjson.loads(s)
