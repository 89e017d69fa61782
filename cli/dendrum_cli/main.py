"""The entry point and the servers' commands. Each imports what it runs, so that `dendrum --help` answers at once."""

import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from dendrum.errors import InputError
from dendrum.logs import configure_logging
from dendrum.settings import Settings
from dendrum_cli.backups import backup, restore
from dendrum_cli.keys import keys
from dendrum_cli.processes import die_with_parent
from dendrum_cli.stores import USUAL_FOLDER, data_dir_option, opened_store, store_at
from dendrum_cli.work import COMMANDS


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(error.detail) from None


def _address_options(command: Callable) -> Callable:
    host = click.option(
        "--host",
        default="127.0.0.1",
        help="The address to listen on. Any but loopback requires keys: see `dendrum keys`.",
    )
    port = click.option("--port", default=8000, type=click.IntRange(0, 65535), help="0 picks a free port.")
    return host(port(command))


@click.group(
    cls=_Commands, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(package_name="dendrum")
def main() -> None:
    """Dendrum, a clustering service. Start with `dendrum cluster FILE`, or with `dendrum serve`.

    `api`, `worker` and `migrate` take one role each, on the PostgreSQL and Redis that DENDRUM_DATABASE_URL and
    DENDRUM_BROKER_URL name.
    """
    die_with_parent()
    configure_logging()


@main.command()
@_address_options
@click.option(
    "--data-dir",
    default=USUAL_FOLDER,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder that keeps everything.",
)
def serve(host: str, port: int, data_dir: Path) -> None:
    """Run the API and a worker, with no other server."""
    from dendrum_cli.embedded import run_embedded

    run_embedded(host, port, data_dir)


@main.command()
@_address_options
@click.option("--processes", default=1, type=click.IntRange(min=1), help="How many processes answer requests.")
@click.option("--socket", "descriptor", type=int, hidden=True, help="An open socket, handed down by `serve`.")
def api(host: str, port: int, processes: int, descriptor: int | None) -> None:
    """Run the HTTP API."""
    from dendrum_cli.roles import run_api

    run_api(host, port, processes, descriptor)


@main.command()
def worker() -> None:
    """Run a worker. Told to stop, it finishes its running jobs; told twice, it hands them back."""
    from dendrum_cli.roles import checked_settings
    from dendrum_worker.worker import run_worker

    run_worker(checked_settings())


@main.command()
@click.option("--here", is_flag=True, help="Only those of this host. With none, the exit status is 1.")
@data_dir_option
def workers(here: bool, data_dir: Path | None) -> None:
    """List the workers that are present."""
    with opened_store(data_dir) as store:
        present = [one for one in store.workers.present() if not here or one.host == socket.gethostname()]
    if not present:
        raise click.ClickException(f"No worker is present{' on this host' * here}.")
    for one in present:
        click.echo(f"{one.id}  {one.host}  {one.memory_bytes / 1e9:.1f} GB")


@main.command()
def migrate() -> None:
    """Create or upgrade the database's tables."""
    with store_at(Settings.from_environment().database_url) as store:
        store.schema.migrate()
    click.echo("The database is up to date.")


main.add_command(backup)
main.add_command(restore)
main.add_command(keys)


@main.command()
def openapi() -> None:
    """Print the API's OpenAPI document."""
    from dendrum_service.openapi import openapi_yaml

    click.echo(openapi_yaml(), nl=False)
