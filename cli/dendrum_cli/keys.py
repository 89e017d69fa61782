"""`dendrum keys`. It works on the database itself, so it needs no key, and the service may be running or not."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dendrum_cli.failures import REFUSED, Failure, exit_codes
from dendrum_cli.stores import data_dir_option, folder_meant, opened_store
from dendrum_cli.terminal import json_option, print_json, print_table, say

if TYPE_CHECKING:
    from dendrum.store.api_keys import ApiKey


@click.group()
def keys() -> None:
    """Create, list and revoke API keys.

    From the first key on, every request needs one. Revoking them all does not undo that.
    """


@keys.command()
@click.option("--workspace", default="default", help="The key sees only this. Data made without a key is in `default`.")
@click.option("--name", help="What the key is for.")
@click.option("--read-only", is_flag=True, help="The key can change nothing, and start no job.")
@data_dir_option
@json_option
def create(workspace: str, name: str | None, read_only: bool, data_dir: Path | None, as_json: bool) -> None:
    """Create a key, and print it. It cannot be shown again."""
    folder = folder_meant(data_dir)
    # A folder is made only if it is named. From another directory, the key would else leave the real service open.
    with opened_store(data_dir, create=folder == data_dir) as store, exit_codes():
        key, secret = store.api_keys.create(workspace, name=name, read_only=read_only)
    _let_servers_notice()
    print_json(_to_json(key) | {"key": secret}) if as_json else say(secret)
    place = folder.resolve() if folder else "the database at DENDRUM_DATABASE_URL"
    say(f"Created {key.id} ({_rights(key)}) for the workspace {key.workspace}, in {place}.", err=True)
    say("Keep it now: it cannot be shown again. The client and this command read it from DENDRUM_API_KEY.", err=True)


@keys.command("list")
@data_dir_option
@json_option
def list_keys(data_dir: Path | None, as_json: bool) -> None:
    """List the keys, revoked ones included."""
    with opened_store(data_dir) as store:
        found = store.api_keys.all()
    if as_json:
        print_json([_to_json(key) for key in found])
    elif found:
        print_keys(found)
    else:
        say("No keys.", err=True)


@keys.command()
@click.argument("which", metavar="ID")
@data_dir_option
def revoke(which: str, data_dir: Path | None) -> None:
    """Revoke a key, given its id or the key itself. Its workspace's data and jobs stay."""
    with opened_store(data_dir) as store:
        key = store.api_keys.revoke(which.strip())
    if key is None:
        raise Failure("There is no such key. `dendrum keys list` shows the ids.", REFUSED)
    _let_servers_notice()
    say(f"Revoked {key.id}, of the workspace {key.workspace}.")


def print_keys(found: list["ApiKey"]) -> None:
    headings = ("Id", "Workspace", "Rights", "Created", "Name")
    rows = (
        (key.id, key.workspace, _rights(key), f"{key.created_at.astimezone():%Y-%m-%d %H:%M}", key.name or "")
        for key in found
    )
    print_table(dict.fromkeys(headings, "left"), rows, "Name")


def _let_servers_notice() -> None:
    """So that the change holds in every API process by the time that the command returns."""
    from dendrum.store.api_keys import HELD_SECONDS

    time.sleep(HELD_SECONDS)


def _rights(key: "ApiKey") -> str:
    return "revoked" if key.revoked_at else "read-only" if key.read_only else "read and write"


def _to_json(key: "ApiKey") -> dict[str, Any]:
    times = {"created_at": key.created_at, "revoked_at": key.revoked_at}
    return vars(key) | {name: at and at.isoformat().replace("+00:00", "Z") for name, at in times.items()}
