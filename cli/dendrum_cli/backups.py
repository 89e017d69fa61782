"""`dendrum backup` and `dendrum restore`."""

from pathlib import Path

import click

from dendrum_cli.failures import exit_codes
from dendrum_cli.keys import print_keys
from dendrum_cli.stores import data_dir_option, store_as_it_is


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_dir_option
def backup(file: Path, data_dir: Path | None) -> None:
    """Write all data to a new FILE, while the service runs."""
    from dendrum.store.backups import back_up

    if file.exists() or not file.parent.is_dir():
        raise click.BadParameter("Name a file that does not exist yet, in a folder that does.", param_hint="FILE")
    with store_as_it_is(data_dir) as store, exit_codes():
        back_up(store.database, file)
    click.echo(f"Wrote {file}, {file.stat().st_size:,} bytes.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_dir_option
def restore(file: Path, data_dir: Path | None) -> None:
    """Fill a new folder or database from a backup."""
    from dendrum.store import backups

    with store_as_it_is(data_dir, create=True) as store, exit_codes():
        backups.restore(file, store.database)
        valid = [key for key in store.api_keys.all() if not key.revoked_at]
    click.echo(f"Restored {file}.")
    if valid:
        click.echo("These keys work, even if they were revoked after the backup. `dendrum keys revoke ID` ends one.")
        print_keys(valid)
