"""`dendrum cluster` and `dendrum sweep` in this process, with no server."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

import dendrum
from dendrum.pipeline import Clustering
from dendrum.runtime.progress import watch
from dendrum.runtime.progress_bar import progress_bar
from dendrum.tables import export, spreadsheet
from dendrum_cli.options import Request, split_lists
from dendrum_cli.outputs import Outputs, replacing


def sweep_here(file: Path, request: Request, outputs: Outputs) -> dict[str, Any]:
    """The best clustering, with the ranking in `sweep`."""
    ranking: dict[str, Any] = {}

    def run(source: Any, **spec: Any) -> Clustering:
        found = dendrum.sweep(source, **spec)
        items = [candidate.to_json() for candidate in found.items]
        ranking.update(explanation=found.explanation, warnings=found.warnings, ranking=found.ranking, items=items)
        return found.best

    return cluster_here(file, request, outputs, run) | {"sweep": ranking}


def cluster_here(
    file: Path, request: Request, outputs: Outputs, run: Callable[..., Clustering] = dendrum.cluster
) -> dict[str, Any]:
    if "follows" in request.spec:
        raise click.UsageError("--follows names a stored clustering, so it needs --url.")
    with progress_bar() as bar, watch(bar) if bar else nullcontext():
        show = bar or (lambda phase, fraction: None)
        show("read", 0.0)
        source = dendrum.read(file, **request.reading)
        if outputs.format == "xlsx":
            spreadsheet.check_fit(source.summary.rows)
        result = run(source, **split_lists(request.spec, source.summary.names))
        show("write", 0.99)
        if outputs.rows:
            with replacing(outputs.rows) as written:
                written.writelines(_rows(result, outputs.format))
        if outputs.report:
            with replacing(outputs.report) as written:
                written.write(result.report(request.spec.get("name") or file.name).encode())
    return result.summary | {"clusters": result.profiles}


def _rows(result: Clustering, format: str) -> Iterator[bytes]:
    """The same file as a server's."""
    assert result.source is not None
    frames = export.labelled_rows(
        result.source,
        result.labels,
        result.names_by_number,
        result.silhouettes,
        row_values=export.shown_values(result.row_values, result.row_values.__getitem__),
        spelled=format == "csv",
    )
    return export.encode_rows(frames, format)
