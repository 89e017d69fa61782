"""The commands that cluster and follow jobs. Each imports what it runs, so that `dendrum --help` answers at once."""

import atexit
import gc
from collections.abc import Callable
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dendrum_cli.failures import FAILED, Failure, exit_codes
from dendrum_cli.outputs import Outputs
from dendrum_cli.terminal import json_option, print_json, print_table, say

if TYPE_CHECKING:
    from dendrum_cli.options import Request

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_NEW_FILE = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)

_server = click.option("--url", help="The server. By default DENDRUM_URL, or else http://127.0.0.1:8000.")


def _files(command: Callable) -> Callable:
    output = click.option(
        "-o", "--output", type=_NEW_FILE, help="Write the rows with their clusters: .csv, .parquet, .xlsx or .json."
    )
    report = click.option("--report", type=_NEW_FILE, help="Write a report with plots, as one HTML file.")
    return output(report(command))


class _WithDerivedOptions(click.Command):
    """Loads the catalogue only when it is this command that runs."""

    @property
    def derived(self) -> Any:
        """The module that has its `sections`."""
        return import_module("dendrum_cli.sweep_options" if self.name == "sweep" else "dendrum_cli.options")

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Most of a small job's time goes to imports, whose objects all stay. Collecting among them is wasted.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *chain.from_iterable(self.derived.sections().values())]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        own = [option for option in super().get_params(ctx) if isinstance(option, click.Option)]
        for heading, options in {"Options": own, **self.derived.sections()}.items():
            with formatter.section(heading):
                formatter.write_dl([record for option in options if (record := option.get_help_record(ctx))], 26)


def _file_command(function: Callable) -> click.Command:
    decorators = (
        click.command(cls=_WithDerivedOptions),
        click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path)),
        _files,
        json_option,
        click.option(
            "--url", envvar="DENDRUM_URL", show_envvar=True, help="Run on this server, and not in this process."
        ),
        click.option("--detach", is_flag=True, help="With --url: print the job's id, and do not wait."),
        exit_codes(),
    )
    made: Any = function
    for decorate in reversed(decorators):
        made = decorate(made)
    return made


@_file_command
def cluster(**values: Any) -> None:
    """Cluster a file, here or on a server.

    \b
      dendrum cluster customers.csv
      dendrum cluster customers.csv -k 4 -o labelled.csv --report report.html
      dendrum cluster stops.xlsx -a hdbscan --min-cluster-size 20
    """
    from dendrum_cli.options import request_of

    _run(request_of(values), values, is_sweep=False)


@_file_command
def sweep(**values: Any) -> None:
    """Cluster a file in many ways, rank them, and show the best.

    With no -a, it tries a set of algorithms that suits the table.

    \b
      dendrum sweep customers.csv -o labelled.csv
      dendrum sweep customers.csv -a agnes,kmeans --linkage ward,average -k 2-8
    """
    from dendrum_cli.sweep_options import request_of

    _run(request_of(values), values, is_sweep=True)


def _run(request: "Request", values: dict[str, Any], *, is_sweep: bool) -> None:
    from dendrum_cli.summary import print_clustering

    file, url, detach, as_json = (values[name] for name in ("file", "url", "detach", "as_json"))
    outputs = Outputs(values["output"], values["report"])
    outputs.check(file)
    if detach and (not url or any(outputs)):
        raise click.UsageError("--detach needs --url, and leaves --output and --report to `dendrum watch`.")
    if not url:
        from dendrum_cli.local import cluster_here, sweep_here

        print_clustering((sweep_here if is_sweep else cluster_here)(file, request, outputs), outputs, as_json)
        return
    from dendrum_cli import remote

    with remote.connected(url) as client:
        job = remote.submit(client, file, request, sweep=is_sweep)
        if detach:
            print_json(job.json) if as_json else say(job.id)
            return
        remote.wait_or_cancel(job)
        result = remote.fetch_result(client, job, outputs)
    assert result is not None
    print_clustering(result, outputs, as_json)


@click.command()
def algorithms() -> None:
    """List the algorithms, and when to choose each."""
    from dendrum.algorithms.catalogue import ALGORITHMS

    rows = ((name, algorithm.use_when) for name, algorithm in ALGORITHMS.items())
    print_table({"Algorithm": "left", "Choose it for": "left"}, rows, "Choose it for")


@click.command()
@_server
@click.option("--state", type=click.Choice(["queued", "running", "succeeded", "failed", "cancelled"]))
@click.option("--tag", help="Only the jobs that have this tag.")
@click.option("--limit", default=20, type=click.IntRange(1, 10**9), metavar="N", help="The most jobs to list.")
@json_option
@exit_codes()
def jobs(url: str | None, state: str | None, tag: str | None, limit: int, as_json: bool) -> None:
    """List a server's jobs, newest first."""
    from dendrum_cli import remote

    with remote.connected(url) as client:
        remote.print_jobs(client, limit, as_json, state=state, tag=tag)


@click.command()
@click.argument("job_id", metavar="JOB")
@_server
@_files
@json_option
@exit_codes()
def watch(job_id: str, url: str | None, output: Path | None, report: Path | None, as_json: bool) -> None:
    """Follow a job to its end, and show its result.

    Ctrl-C leaves the job running.
    """
    from dendrum_cli import remote
    from dendrum_cli.summary import print_clustering

    outputs = Outputs(output, report)
    outputs.check()
    with remote.connected(url) as client:
        job = client.get_job(job_id)
        result = remote.fetch_result(client, job, outputs)
    if result is None:
        print_json(job.result)
    else:
        print_clustering(result, outputs, as_json)


@click.command()
@click.argument("job_id", metavar="JOB")
@_server
@exit_codes()
def cancel(job_id: str, url: str | None) -> None:
    """Cancel a job."""
    from dendrum_cli import remote

    with remote.connected(url) as client:
        job = client.get_job(job_id).cancel()
    if job.state in ("succeeded", "failed"):
        raise Failure(f"Job {job.id} has already {job.state}.", FAILED)
    say(f"Job {job.id}: {job.state}")


COMMANDS = (cluster, sweep, algorithms, jobs, watch, cancel)
