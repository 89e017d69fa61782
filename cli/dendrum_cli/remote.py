"""The commands that talk to a server."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dendrum.client import ApiError, Client, Job, JobError, UnreachableError
from dendrum.runtime.progress_bar import progress_bar
from dendrum_cli.failures import FAILED, REFUSED, UNREACHABLE, Failure, refusal
from dendrum_cli.outputs import Outputs, replacing
from dendrum_cli.terminal import print_json, print_table, say

if TYPE_CHECKING:
    from dendrum_cli.options import Request


@contextmanager
def connected(url: str | None) -> Iterator[Client]:
    try:
        with Client(url) as client:
            yield client
    except UnreachableError as error:
        raise Failure(str(error), UNREACHABLE) from None
    except ApiError as error:
        if error.status in (413, 422):
            raise refusal(error.detail) from None
        if isinstance(error, JobError) or error.status == 500:
            raise Failure(error.detail, FAILED) from None
        raise Failure(
            error.detail, UNREACHABLE if error.status == 429 or (error.status or 0) > 500 else REFUSED
        ) from None


def submit(client: Client, file: Path, request: "Request", *, sweep: bool) -> Job:
    from dendrum_cli.options import split_lists

    with progress_bar() as bar:
        if bar:
            bar("upload", 0.0)
        dataset = client.upload(file, **request.reading)
    try:
        start = client.submit_sweep if sweep else client.submit
        return start(dataset, **split_lists(request.spec, [column["name"] for column in dataset.columns]))
    except ApiError:
        dataset.discard()
        raise


def wait_or_cancel(job: Job) -> None:
    """Ctrl-C stops the work, as it does with no server."""
    try:
        job.wait()
    except KeyboardInterrupt:
        say(f"Job {job.id}: {job.cancel().state}", err=True)
        raise
    except UnreachableError as error:
        raise UnreachableError(f"{error} The job is kept: `dendrum watch {job.id}` follows it.") from None


def fetch_result(client: Client, job: Job, outputs: Outputs) -> dict[str, Any] | None:
    """Wait for the job, and write the files of the clustering that it made. Of a sweep, that is the best one."""
    result = job.wait()
    sweep = client.get_sweep(result["sweep_id"]) if job.type == "sweep" else None
    if sweep:
        clustering = sweep.best
    else:
        clustering = client.get_clustering(result["clustering_id"]) if job.type in ("clustering", "cut") else None
    if clustering is None:
        if any(outputs):
            raise Failure(f"Job {job.id} has no clustering to write.", REFUSED)
        return None
    if outputs.rows:
        with replacing(outputs.rows) as written:
            clustering.download(written, outputs.format)  # type: ignore[arg-type]
    if outputs.report:
        with replacing(outputs.report) as written:
            written.write(clustering.report().encode())
    ranking = {"sweep": sweep.json} if sweep else {}
    return clustering.json | {"clusters": clustering.profiles(), **ranking}


def print_jobs(client: Client, limit: int, as_json: bool, **filters: str | None) -> None:
    jobs = list(islice(client.jobs(**filters), limit))
    if as_json:
        print_json([job.json for job in jobs])
    elif jobs:
        headings = ("Job", "State", "Created", "What")
        print_table(dict.fromkeys(headings, "left"), map(_row, jobs), "What")
    else:
        say("No jobs.", err=True)


def _row(job: Job) -> tuple[str, ...]:
    state = f"running {job.progress['fraction']:.0%}" if job.state == "running" else job.state
    what = job.spec["algorithm"]["name"] if job.type == "clustering" else job.type
    created = datetime.fromisoformat(job.created_at).astimezone()
    return job.id, state, f"{created:%b %d %H:%M}", f"{what}: {job.name}" if job.name else what
