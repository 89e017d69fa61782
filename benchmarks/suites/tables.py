"""Uploads and exports over HTTP, to `dendrum serve` on SQLite. The memory is the client's"""

import atexit
import http.client
import io
import json
import os
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from benchmarks import tables
from benchmarks.harness import Case
from benchmarks.suites.jobs import until_idle
from tests.support.stacks import Embedded

_ROWS, _COLUMNS = 1_000_000, 16
_RESOURCES = ExitStack()
atexit.register(_RESOURCES.close)


@cache
def _folder() -> Path:
    return Path(_RESOURCES.enter_context(TemporaryDirectory()))


@cache
def _stack() -> Embedded:
    return _RESOURCES.enter_context(Embedded(_folder()))


@cache
def _file(decimals: int | None) -> Path:
    path = _folder() / f"table-{decimals}.csv"
    points = tables.blobs(_ROWS, _COLUMNS)
    pl.DataFrame(points).write_csv(path, float_precision=decimals)
    # Neither side may be timed cold, or while the worker loads its kernels or the file is written out.
    _upload(path)
    os.sync()
    until_idle(_stack())
    return path


def _request(method: str, path: str, body: Path | None = None) -> io.BytesIO:
    """With the standard library's client, which takes little of the two cores that it shares with the server."""
    connection = http.client.HTTPConnection("127.0.0.1", _stack().client.base_url.port)
    connection.putrequest(method, path)
    connection.putheader("Content-Length", str(body.stat().st_size if body else 0))
    connection.endheaders()
    if body:
        with body.open("rb") as file:
            connection.sock.sendfile(file)
    answer, content = connection.getresponse(), io.BytesIO()
    while piece := answer.read(1 << 20):
        content.write(piece)
    connection.close()
    assert answer.status < 300, content.getvalue()
    return content


def _upload(path: Path) -> dict[str, Any]:
    return json.loads(_request("POST", "/v1/datasets", path).getvalue())


def _has_the_means(dataset: dict[str, Any], frame: pl.DataFrame) -> bool:
    means = [column["mean"] for column in dataset["columns"]]
    return dataset["rows"] == frame.height and all(
        abs(a - b) < 1e-9 for a, b in zip(means, frame.mean().row(0), strict=True)
    )


@cache
def _labelled(decimals: int | None) -> tuple[str, pl.DataFrame]:
    """The route to a clustering's rows, and those rows for the peer to write."""
    spec = {"algorithm": {"name": "kmeans", "restarts": 1}, "k": 10, "indices": []}
    route = f"/v1/clusterings/{_stack().cluster(_upload(_file(decimals)), **spec)['id']}/rows"
    return route, pl.read_parquet(_request("GET", f"{route}?format=parquet").getvalue())


def _export(format: str, labelled: tuple[str, pl.DataFrame]) -> io.BytesIO:
    return _request("GET", f"{labelled[0]}?format={format}")


def _write(format: str, labelled: tuple[str, pl.DataFrame]) -> io.BytesIO:
    getattr(labelled[1], f"write_{format}")(file := io.BytesIO())
    return file


def _are_one_table(format: str, ours: io.BytesIO, theirs: io.BytesIO) -> bool:
    if format == "json":
        return ours.getvalue() == b'{"rows":' + theirs.getvalue() + b"}\n"
    read = getattr(pl, f"read_{format}")
    return read(ours.getvalue()).equals(read(theirs.getvalue()))


def cases() -> list[Case]:
    spellings = {None: f"{_ROWS:,} x {_COLUMNS}", 6: f"{_ROWS:,} x {_COLUMNS}, six decimals"}
    uploads = [
        Case(
            "Upload of a CSV",
            table,
            partial(_file, decimals),
            _upload,
            "polars.read_csv",
            pl.read_csv,
            _has_the_means,
            1 / 3,
        )
        for decimals, table in spellings.items()
    ]
    exports = [
        Case(
            f"Export as {format}",
            spellings[decimals],
            partial(_labelled, decimals),
            partial(_export, format),
            f"polars write_{format}",
            partial(_write, format),
            partial(_are_one_table, format),
            goal=1 / 3,
        )
        for format, decimals in [("csv", None), ("csv", 6), ("json", 6), ("parquet", 6)]
    ]
    return uploads + exports
