"""The three ways to the same work. Each takes a table's name, its rows and the work, and gives a `Timing`."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

import dendrum
from benchmarks.harness import measure_once
from benchmarks.wide.works import ALL_TABLES, Work, source_of
from dendrum.pipeline import Clustering, plan
from dendrum.plots.gallery import KINDS
from dendrum.tables import export
from dendrum.warmup import warm_up
from tests.support.stacks import DENDRUM, PENGUINS, Stack, clean_environment


class Timing(NamedTuple):
    seconds: float | None = None
    #: Of the library's jobs only: the peak, the phases, and what `dry_run` would have said.
    megabytes: float | None = None
    phases: dict[str, float] | None = None
    forecast_seconds: float | None = None
    forecast_megabytes: float | None = None
    peer: str = ""
    peer_seconds: float | None = None
    #: Why a time is missing.
    remark: str = ""


def forecast(table: str, rows: int, work: Work) -> Timing:
    cost = plan(source_of(table, rows).summary, work.spec_for(table, rows)).cost
    return Timing(forecast_seconds=cost.seconds, forecast_megabytes=cost.memory_bytes / 1e6)


def _timed(action: Callable[[], Any]) -> Timing:
    start = time.perf_counter()
    action()
    return Timing(time.perf_counter() - start)


@lru_cache(maxsize=9)
def _clustered(table: str, rows: int, spec: str) -> Clustering:
    return dendrum.cluster(source_of(table, rows), **json.loads(spec))


def clustered(table: str, rows: int, work: Work) -> Clustering:
    return _clustered(table, rows, json.dumps(work.spec_for(table, rows)))


def exported_rows(result: Clustering) -> Iterator[pl.DataFrame]:
    return export.labelled_rows(result.source, result.labels, result.names_by_number, result.silhouettes)


def warm_library() -> None:
    warm_up()
    dendrum.cluster(PENGUINS).plot("tsne").to_png()


def through_library(table: str, rows: int, work: Work) -> Timing:
    if work.fetch is None:
        job = measure_once(partial(dendrum.cluster, **work.spec_for(table, rows)), source_of(table, rows))
        return forecast(table, rows, work)._replace(
            seconds=job.seconds, megabytes=job.megabytes, phases=job.answer.timings
        )
    result, (what, _, which) = clustered(table, rows, work), work.fetch.partition("/")
    if what == "rows":
        return _timed(lambda: sum(map(len, export.encode_rows(exported_rows(result), which))))
    return _timed(result.report if what == "report" else lambda: result.plot(which).to_png())


class Served:
    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self._dataset = cache(lambda table, rows: stack.upload(ALL_TABLES[table].frame(rows).write_csv().encode()))
        self._clustering = cache(
            lambda table, rows, spec: stack.cluster(self._dataset(table, rows), **json.loads(spec))
        )

    def __call__(self, table: str, rows: int, work: Work) -> Timing:
        dataset, spec = self._dataset(table, rows), work.spec_for(table, rows)
        if work.fetch is None:
            return _timed(lambda: self._stack.cluster(dataset, wait=60, **spec))
        path = f"/v1/clusterings/{self._clustering(table, rows, json.dumps(spec))['id']}"
        return _timed(lambda: self._fetch(path, work.fetch))

    def _fetch(self, path: str, fetch: str) -> None:
        client, (what, _, which) = self._stack.client, fetch.partition("/")
        route = {"report": "report", "rows": f"rows?format={which}", "plots": f"plots/{which}?format=png"}[what]
        answer = client.get(f"{path}/{route}")
        if "needs a job first" in answer.text[:200]:
            self._stack.finish(client.post(f"{path}/projections", json={"method": KINDS[which].projection}).json())
            answer = client.get(f"{path}/{route}")
        if answer.status_code == 422:
            raise dendrum.InputError(answer.json()["detail"])
        answer.raise_for_status()


def through_command(folder: Path, table: str, rows: int, work: Work) -> Timing:
    """The whole command: its start, reading the file, the job and writing what was asked for."""
    what, _, which = (work.fetch or "").partition("/")
    if not (file := folder / f"{table} {rows}.csv").exists():
        ALL_TABLES[table].frame(rows).write_csv(file)
    spec = work.spec_for(table, rows)
    fields = {"algorithm": spec["algorithm"]["name"]} | {**spec.pop("algorithm"), **spec}
    fields |= {"rows": {"output": folder / f"out.{which}"}, "report": {"report": folder / "out.html"}, "": {}}[what]
    options = [
        f"-k{value}" if name == "k" else f"--{name}={','.join(value) if isinstance(value, list) else value}"
        for name, value in fields.items()
        if name != "name"
    ]
    command = [*DENDRUM, "cluster", file, *options]
    return _timed(lambda: subprocess.run(command, env=clean_environment(), check=True, capture_output=True))
