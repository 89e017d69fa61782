"""`dendrum keys`, the client and the commands, beside a running service."""

import json

import pytest
from click.testing import CliRunner

from dendrum.client import ApiError, Client
from dendrum.errors import InputError
from dendrum_cli.main import main
from tests.support.keys import create_keys
from tests.support.stacks import PENGUINS, Embedded


def dendrum(*arguments, **environment):
    unset = dict.fromkeys(("DENDRUM_URL", "DENDRUM_API_KEY", "DENDRUM_DATABASE_URL"))
    return CliRunner().invoke(main, list(map(str, arguments)), env=unset | environment, catch_exceptions=False)


def test_the_life_of_a_key(stack, tmp_path):
    def keys(*arguments):
        if isinstance(stack, Embedded):
            return dendrum("keys", *arguments, "--data-dir", stack.folder / "data")
        return dendrum("keys", *arguments, DENDRUM_DATABASE_URL=stack.database_url)

    url = str(stack.client.base_url)
    key = keys("create", "--workspace", "Team-A", "--name", "night\x1b[2Jly").stdout.strip()
    without = dendrum("jobs", "--url", url)
    assert without.exit_code == 2 and "DENDRUM_API_KEY" in without.stderr
    rows = tmp_path / "rows.csv"
    assert dendrum("cluster", PENGUINS, "-k", 3, "-o", rows, "--url", url, DENDRUM_API_KEY=key).exit_code == 0
    assert len(rows.read_text().splitlines()) == 345

    listed = keys("list").stdout
    assert "team-a" in listed and key[8:] not in listed and "\x1b" not in listed
    assert keys("revoke", json.loads(keys("list", "--json").stdout)[-1]["id"]).exit_code == 0
    after = dendrum("jobs", "--url", url, DENDRUM_API_KEY=key)
    assert after.exit_code == 2 and "revoked" in after.stderr and key not in after.stderr
    mistyped = keys("revoke", key[:-1])
    assert mistyped.exit_code == 2 and key[:-1] not in mistyped.stderr
    misnamed = keys("create", "--workspace", "a b")
    assert misnamed.exit_code == 2 and "workspace's name" in misnamed.stderr


def test_a_restore_lists_the_keys_that_work_again(tmp_path):
    old, new = ("--data-dir", tmp_path / "old"), ("--data-dir", tmp_path / "new")
    before, after = (json.loads(dendrum("keys", "create", "--json", *old).stdout)["id"] for _ in range(2))
    dendrum("keys", "revoke", before, *old)
    dendrum("backup", tmp_path / "backup", *old)
    dendrum("keys", "revoke", after, *old)
    said = dendrum("restore", tmp_path / "backup", *new).stdout
    assert after in said and before not in said


def test_the_client_sends_its_key(stack, monkeypatch):
    (key,) = create_keys(stack.database_url, "default", read_only=True)
    monkeypatch.setenv("DENDRUM_API_KEY", f"{key}\n")
    with Client(str(stack.client.base_url)) as client:
        assert client.access()["read_only"]
        assert len(client.get_clustering(stack.early["clustering_id"]).labels()) == 60
        with pytest.raises(ApiError, match="read-only"):
            client.upload(PENGUINS)
    with pytest.raises(InputError) as refusal:
        Client(api_key=f"{key}\n{key}")
    assert key not in str(refusal.value)


def test_a_mistyped_folder_is_not_taken_for_one_without_keys(tmp_path):
    assert dendrum("keys", "list", "--data-dir", tmp_path / "absent").exit_code == 1


def test_a_key_made_in_another_directory_does_not_seem_to_close_the_service(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    refused = dendrum("keys", "create")
    assert refused.exit_code == 1 and "--data-dir" in refused.stderr
    assert not refused.stdout and not list(tmp_path.iterdir())
    assert dendrum("keys", "create", "--data-dir", "dendrum-data").exit_code == 0
    assert dendrum("keys", "create").exit_code == 0
