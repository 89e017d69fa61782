import json
import socket

import polars as pl
import pytest
from click.testing import CliRunner

from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.spec import SpecSchema
from dendrum.tables.reading import ReadOptionsSchema
from dendrum_cli.main import main
from dendrum_cli.outputs import replacing
from tests.support.stacks import PENGUINS


def dendrum(*arguments, code=0):
    ran = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, color=True)
    assert ran.exit_code == code, ran.output
    return ran


@pytest.fixture(params=["here", "on a server"])
def where(request, url):
    return [] if request.param == "here" else ["--url", url]


@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_server_changes_nothing_in_the_answer(url, tmp_path, format):
    options = [PENGUINS, "-k", 4, "--linkage", "AVERAGE", "--exclude", "year,sex", "--weights", "bill_len=2", "--json"]
    files = tmp_path / f"here.{format}", tmp_path / f"there.{format}"
    here = json.loads(dendrum("cluster", *options, "-o", files[0]).stdout)
    there = json.loads(dendrum("cluster", *options, "-o", files[1], "--url", url).stdout)
    assert files[0].read_bytes() == files[1].read_bytes()
    assert here["spec"]["algorithm"]["linkage"] == "average"
    assert here["spec"]["weights"]["bill_len"] == 2
    for field in ("sizes", "indices", "warnings", "clusters"):
        assert here[field] == there[field]


def test_every_field_is_an_option():
    schemas = [SpecSchema(), ReadOptionsSchema(), *(algorithm.parameters() for algorithm in ALGORITHMS.values())]
    words = dendrum("cluster", "--help").stdout.split()
    assert {"--" + name.replace("_", "-") for schema in schemas for name in schema.fields} <= set(words)


def test_an_ambiguous_file_names_the_option_that_settles_it(where, tmp_path):
    file = tmp_path / "prices.csv"
    file.write_text("price\tsize\n1,250\t1\n2,500\t3\n9,750\t40\n9,125\t42\n")
    assert "--decimal comma" in dendrum("cluster", file, *where, code=2).stderr
    found = json.loads(dendrum("cluster", file, *where, "--decimal", "comma", "-k", 1, "--json").stdout)
    assert found["clusters"][0]["variables"]["price"]["max"] == 9.75


def test_users_text_stays_text(where, tmp_path):
    name, file = "[red]a,[/b]:smile:\x1b[2J", tmp_path / "odd.parquet"
    pl.DataFrame({name: [0.5, 1.5, 0.7, 20.5, 21.5, 20.1], "b": [1.5] * 6}).write_parquet(file)
    shown = dendrum("cluster", file, *where, "-k", 2, "--columns", name).stdout
    refused = dendrum("cluster", file, *where, "--columns", "\x1b[2Jx", code=2).stderr
    assert r"[red]a,[/b]:smile:\x1b[2J" in shown
    assert "\x1b[2J" not in shown + refused


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--eps", "1"], "--eps is not for agnes, which takes --linkage"),
        (["-k", "0"], "--k: "),
        (["-k", "many"], "--k: "),
        (["--height", "nan"], "finite"),
        (["-a", "dbscan", "--eps", "1"], "--scale"),
        (["--weights", "year"], "COLUMN=VALUE"),
        (["-k", "343"], "343"),
        (["-o", "rows.txt"], ".csv"),
        (["-o", "absent/rows.csv"], "folder"),
    ],
)
def test_bad_options_end_with_2(where, options, message):
    assert message in dendrum("cluster", PENGUINS, *where, *options, code=2).stderr


@pytest.mark.parametrize("option", ["--output", "--report"])
def test_the_input_is_never_overwritten(tmp_path, option):
    file, link = tmp_path / "data.csv", tmp_path / "link.csv"
    file.write_bytes(PENGUINS.read_bytes())
    link.symlink_to(file)
    assert "being clustered" in dendrum("cluster", file, option, link, code=2).stderr
    assert file.read_bytes() == PENGUINS.read_bytes()


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    file = tmp_path / "rows.csv"
    file.write_text("old")
    file.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), replacing(file) as written:
        written.write(b"half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "old")
    with replacing(file) as written:
        written.write(b"new")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o600)


def test_jobs_are_listed_cancelled_and_watched(client, url, slow):
    job = client.submit(slow[0], **slow[1], name="[b]\x07", tags=["slow"])
    line = dendrum("jobs", "--url", url, "--tag", "slow").stdout.splitlines()[1]
    assert line.startswith(job.id)
    assert line.endswith(r"agnes: [b]\x07")
    assert "cancelled" in dendrum("cancel", job.id, "--url", url).stdout
    assert "cancelled" in dendrum("watch", job.id, "--url", url, code=1).stderr
    dendrum("watch", "job_absent", "--url", url, code=2)


def test_a_detached_job_is_picked_up_later(url, tmp_path):
    job = dendrum("cluster", PENGUINS, "-k", 2, "--url", url, "--detach").stdout.strip()
    assert "2 clusters" in dendrum("watch", job, "--url", url, "-o", tmp_path / "rows.parquet").stdout
    assert pl.read_parquet(tmp_path / "rows.parquet")["cluster"].max() == 1
    assert "already succeeded" in dendrum("cancel", job, "--url", url, code=1).stderr


def test_no_server_ends_with_3():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "dendrum serve" in dendrum("jobs", "--url", f"127.0.0.1:{closed.getsockname()[1]}", code=3).stderr


def test_a_sweep_ranks_every_combination_and_writes_the_best(where, tmp_path):
    choices = (
        "-a",
        "agnes,KMEANS",
        "--linkage",
        "ward",
        "--linkage",
        "average",
        "-k",
        "2-3",
        "--weights",
        "bill_len=2",
    )
    best = json.loads(dendrum("sweep", PENGUINS, *choices, "--json", "-o", tmp_path / "rows.csv", *where).stdout)
    items = best["sweep"]["items"]
    tried = {(item["algorithm"].get("linkage"), item["k"]) for item in items}
    assert tried == {(linkage, k) for linkage in ("ward", "average", None) for k in (2, 3)}
    assert (best["spec"]["algorithm"], best["sizes"]) == (items[0]["algorithm"], items[0]["sizes"])
    assert pl.read_csv(tmp_path / "rows.csv")["cluster"].max() == best["k"] - 1


def test_a_sweep_names_the_option_that_it_cannot_use():
    assert "Rank" in dendrum("sweep", PENGUINS, "-a", "agnes", "-k", "2,3").stdout
    assert "--eps is for none" in dendrum("sweep", PENGUINS, "-a", "agnes", "--eps", "1,2", code=2).stderr
    assert "upward" in dendrum("sweep", PENGUINS, "-k", "8-2", code=2).stderr
