import gzip
import json
import stat
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import pytest

from tests.operations import tour
from tests.support.databases import STACKS, fresh_urls
from tests.support.keys import bearer
from tests.support.quick_set import of_which
from tests.support.stacks import PENGUINS, Embedded, Production

VERSIONS = sorted(file.name.removesuffix(".db.gz") for file in tour.STORES.glob("*.db.gz"))


def stored(name, ending):
    return gzip.decompress((tour.STORES / f"{name}.{ending}.gz").read_bytes())


def assert_whole(stack, record):
    stack.client.headers.update(bearer(record["key"]))
    tour.assert_holds(tour.answers(stack, record["reads"]), record["answers"])
    for clustering in stack.get("/v1/clusterings", limit=6)["items"]:
        assert stack.get(f"/v1/clusterings/{clustering['id']}/plots/pca")["title"]
    # It also takes new work, under numbers that no restored row has.
    penguins = next(one for one in stack.get("/v1/datasets")["items"] if one["name"] == "pingüinos")
    newest = stack.cluster(penguins, k=3)
    assert stack.get("/v1/clusterings")["items"][0]["id"] == newest["id"]


def test_this_version_has_left_a_store():
    assert version("dendrum") in VERSIONS, "Run `python -m tests.operations.tour`."


@pytest.mark.parametrize("name", VERSIONS)
def test_the_store_of_each_version_opens_whole(name, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "dendrum.db").write_bytes(stored(name, "db"))
    with Embedded(tmp_path) as stack:
        assert_whole(stack, json.loads(stored(name, "json")))


@pytest.mark.parametrize("name", VERSIONS)
def test_backups_carry_a_store_to_postgresql_and_back(name, tmp_path, command):
    (tmp_path / "old.backup").write_bytes(stored(name, "db"))
    record = json.loads(stored(name, "json"))
    with fresh_urls("production", tmp_path) as urls:
        stack = Production(tmp_path, **urls)
        command("migrate", **stack.environment)
        command("restore", tmp_path / "old.backup", **stack.environment)
        with stack:
            command("backup", tmp_path / "new.backup", **stack.environment)
            assert_whole(stack, record)
            assert "holds data" in command("restore", tmp_path / "old.backup", status=2, **stack.environment)
    assert stat.S_IMODE((tmp_path / "new.backup").stat().st_mode) == 0o600
    command("restore", tmp_path / "new.backup", "--data-dir", tmp_path / "data")
    with Embedded(tmp_path) as stack:
        assert_whole(stack, record)


@pytest.mark.parametrize("kind", of_which(STACKS, quick=["embedded"]))
def test_a_backup_of_a_busy_service_is_of_one_moment(kind, tmp_path, command, monkeypatch):
    # The jobs that were running start again when their leases end.
    monkeypatch.setenv("DENDRUM_LEASE_SECONDS", "5")
    with (
        fresh_urls(kind, tmp_path / "data") as urls,
        Embedded(tmp_path) if kind == "embedded" else Production(tmp_path, **urls) as stack,
        ThreadPoolExecutor(1) as thread,
    ):
        dataset = stack.upload(PENGUINS.read_bytes())
        labels = stack.get(f"/v1/clusterings/{stack.cluster(dataset, k=3)['id']}/labels")["labels"]
        backing_up = thread.submit(command, "backup", tmp_path / "backup", DENDRUM_DATABASE_URL=urls["database_url"])
        while not backing_up.done():
            stack.submit(dataset, k=3)
            stack.cluster(dataset, k=3)
        backing_up.result()

    folder = tmp_path / "restored"
    command("restore", tmp_path / "backup", "--data-dir", folder / "data")
    with Embedded(folder) as stack:
        jobs = stack.get("/v1/jobs", limit=1000)["items"]
        for job in jobs:
            assert stack.get(f"/v1/clusterings/{stack.finish(job)['id']}/labels")["labels"] == labels
        assert len(stack.get("/v1/clusterings", limit=1000)["items"]) == len(jobs) > 1


def test_a_file_that_is_no_whole_backup_restores_nothing(tmp_path, command):
    whole = stored(VERSIONS[0], "db")
    for content in (b"", b"id,name\n" * 500, whole[: len(whole) // 2]):
        (tmp_path / "backup").write_bytes(content)
        assert "not a whole backup" in command(
            "restore", tmp_path / "backup", "--data-dir", tmp_path / "data", status=2
        )
        assert not (tmp_path / "data").exists()
    assert "does not exist yet" in command("backup", tmp_path / "backup", status=2)
