"""The database that an operator's command works on: that of a data folder, or the one at DENDRUM_DATABASE_URL."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dendrum.settings import DATABASE_FILE, embedded_urls

if TYPE_CHECKING:
    from dendrum.store import Store

USUAL_FOLDER = Path("dendrum-data")

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help=f"The folder of `dendrum serve`. By default DENDRUM_DATABASE_URL is used, or else {USUAL_FOLDER}.",
)


def folder_meant(data_dir: Path | None) -> Path | None:
    """None if the database is the one at DENDRUM_DATABASE_URL."""
    return data_dir or (None if os.environ.get("DENDRUM_DATABASE_URL", "").strip() else USUAL_FOLDER)


@contextmanager
def opened_store(data_dir: Path | None, *, create: bool = False) -> Iterator["Store"]:
    """With `create`, a folder or a database that is not set up yet is set up."""
    with store_as_it_is(data_dir, create=create) as store:
        # As `serve` does, a folder is brought up to date unasked.
        store.schema.migrate() if create or folder_meant(data_dir) else store.schema.check()
        yield store


def store_as_it_is(data_dir: Path | None, *, create: bool = False) -> AbstractContextManager["Store"]:
    folder = folder_meant(data_dir)
    if folder and not create and not (folder / DATABASE_FILE).exists():
        raise click.ClickException(f"{folder} holds no data of Dendrum. Give --data-dir, or set DENDRUM_DATABASE_URL.")
    return store_at(embedded_urls(folder)["database_url"] if folder else os.environ["DENDRUM_DATABASE_URL"].strip())


@contextmanager
def store_at(url: str) -> Iterator["Store"]:
    """What goes wrong with it in the block ends the command with one line."""
    from dendrum.store import SchemaError, Store, UnavailableError

    try:
        with closing(Store(url)) as store:
            yield store
    except SchemaError as error:
        raise click.ClickException(str(error)) from None
    except UnavailableError as error:
        cause = getattr(error.__cause__, "orig", error.__cause__)
        raise click.ClickException(f"Cannot use the database: {cause or error}") from None
    except PermissionError as error:
        raise click.ClickException(f"Cannot use the folder {error.filename}: {error.strerror}.") from None
