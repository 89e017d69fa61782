"""The one shape of an error, for a failed job and for a refused request."""

from typing import Any


def problem(status: int, title: str, detail: str, pointer: str | None = None) -> dict[str, Any]:
    """A problem of RFC 9457."""
    fields = {} if pointer is None else {"errors": [{"pointer": pointer, "detail": detail}]}
    return {"type": "about:blank", "title": title, "status": status, "detail": detail, **fields}
