import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score

import dendrum
from dendrum.client import ApiError, Client, JobError
from tests.support.stacks import PENGUINS


@pytest.fixture(scope="module")
def result(client, penguins):
    return client.cluster(penguins, k=np.int64(3), truth="label", tags={"birds"})


def test_pandas_answers_line_up_with_the_frame(result, penguins):
    labels = result.labels()
    assert labels.index.equals(penguins.index)
    assert labels.fillna(-2).tolist() == dendrum.cluster(penguins, k=3).labels.tolist()
    pd.testing.assert_frame_equal(result.rows()[penguins.columns], penguins)
    part = result.rows(cluster=1, columns=["body_mass"], limit=7)
    pd.testing.assert_series_equal(part["body_mass"], penguins["body_mass"][labels.eq(1).fillna(False)].head(7))


def test_pairs_that_became_baskets_go_by_their_ids_and_not_by_the_frame_s_index(client):
    products = ["tea", "milk"] * 10 + ["beer", "nuts"] * 10
    pairs = pd.DataFrame({"order_id": np.repeat(range(20), 2), "product": products})
    result = client.cluster(pairs, k=2)
    labels = result.labels()
    by_product = pairs["order_id"].astype(str).map(labels).groupby(pairs["product"]).agg(set)
    assert by_product["tea"] == by_product["milk"] != by_product["beer"] == by_product["nuts"]
    assert pairs.assign(cluster=labels)["cluster"].isna().all()
    assert result.rows(cluster=1, limit=3).index.equals(labels.index[labels == 1][:3])
    assert result.assign(pairs.tail(4))["cluster"].to_dict() == labels.tail(2).to_dict()


def test_every_field_of_an_answer_is_an_attribute(client, result):
    dataset = client.get_dataset(result.dataset_id)
    for one in (dataset, result, result.tree, client.get_job(result.job_id), client.sweep(dataset, ["agnes"], k=[2])):
        assert not [name for name in one.json if not hasattr(one, name)]


def test_polars_in_is_polars_out_and_files_follow_the_setting(url, penguins):
    with Client(url, frames="pandas") as client:
        assert client.upload(pl.from_pandas(penguins)).frame().equals(pl.from_pandas(penguins))
        assert isinstance(client.upload(PENGUINS).frame(limit=1), pd.DataFrame)


_GRADES = pd.Categorical(["low", "high", "mid"], ["low", "mid", "high"], ordered=True)
TABLES = {
    "array": np.array([[0.5, 1.5], [2.5, 3.5], [4.5, 9.5]]),
    "square array": np.array([[0, 1, 2.5], [1, 0, 3], [2.5, 3, 0]]),
    "records": [{"a": 1.5, "b": "x"}, {"a": float("nan"), "b": "y"}],
    "dtypes": pd.DataFrame({7: _GRADES, "zip, code": pd.Categorical([1, 2, 2]), "mixed": [1, "a", None]}),
    "matrix": pd.DataFrame([[0, 1, 2.0], [1, 0, 3], [2, 3, 0]], index=[*"abc"], columns=[*"abc"]),
    "named rows": pd.DataFrame({"size": [1.5, 2.5, 4.0]}, index=pd.Index([*"abc"], name="city")),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_read_as_the_library_reads_it(client, name):
    there, here = client.upload(TABLES[name]).json, dendrum.read(TABLES[name]).summary.to_json()
    for field in ("kind", "rows", "id_column", "columns"):
        assert there.get(field) == json.loads(json.dumps(here.get(field)))


def test_a_refusal_has_the_detail_and_leaves_no_upload(client, penguins):
    before = len(list(client.datasets()))
    with pytest.raises(ApiError, match="beak") as raised:
        client.cluster(penguins, columns=["beak"])
    assert raised.value.status == 422
    assert raised.value.errors[0]["pointer"].startswith("/columns")
    assert len(list(client.datasets())) == before
    with pytest.raises(ApiError) as raised:
        client.get_job("a/b?c")
    assert raised.value.status == 404


def test_a_failed_job_raises_its_problem(client):
    job = client.submit(np.array([[0.5, 1.5], [2.5, 0.1]] * 5), k=3)
    with pytest.raises(JobError, match="only 2 distinct rows"):
        job.wait()


def test_waiting_reports_progress_and_can_time_out(client, slow):
    job, seen = client.submit(slow[0], **slow[1]), []
    with pytest.raises(TimeoutError):
        job.wait(progress=lambda *report: seen.append(report), timeout=0.6)
    assert 2 <= len(seen) <= 6
    assert job.cancel().state == "cancelled"
    with pytest.raises(JobError, match="cancelled"):
        job.wait()


def test_a_key_of_ones_own_gives_the_same_job(client, penguins):
    first, second = (client.submit(penguins, idempotency_key="nightly") for _ in range(2))
    assert (first.id, first.dataset_id) == (second.id, second.dataset_id)


def test_lists_follow_their_pages(client, result):
    in_pairs = client._connection.items("/v1/algorithms", limit=2)
    assert list(in_pairs) == client.algorithms()
    assert [found.id for found in client.clusterings(tag="birds", dataset_id=result.dataset_id)][-1] == result.id
    assert result.job_id in [job.id for job in client.jobs(tag="birds")]


def test_the_tree_goes_into_scipy_and_is_cut_again(result, penguins):
    tree, labels = result.tree, result.labels()
    assert len(hierarchy.dendrogram(tree.linkage, no_plot=True)["leaves"]) == 342
    assert (tree.leaf_of_row < 0).tolist() == labels.isna().tolist()
    assert adjusted_rand_score(hierarchy.fcluster(tree.linkage, 5, "maxclust"), tree.cut(k=5).dropna()) == 1
    kept = tree.keep_cut(k=5)
    assert kept.labels().equals(tree.cut(k=5))
    assert result.compare(kept)["adjusted_rand"] == pytest.approx(
        adjusted_rand_score(labels.dropna(), kept.labels().dropna())
    )
    assert tree.newick().count(",") == 341
    kept.delete()


def test_new_rows_are_assigned_under_the_present_names(client, result, penguins):
    result.rename(1, "Gentoo")
    gentoo = penguins[penguins["label"] == "Gentoo"].head(5)
    before = len(list(client.datasets()))
    placed = result.assign(gentoo)
    assert placed["cluster_name"].to_dict() == dict.fromkeys(gentoo.index, "Gentoo")
    assert len(list(client.datasets())) == before
    assert result.assign_records(gentoo.to_dict("records"))["labels"] == [1] * 5
    assert client.cluster(penguins.head(300), k=3, follows=result).names()[1] == "Gentoo"
    assert result.rename(1, None)["name"] != "Gentoo"


def test_sweeps_plans_and_stability(client, result):
    dataset = client.get_dataset(result.dataset_id)
    assert client.plan(dataset)["spec"]["algorithm"]["linkage"] == "ward"
    sweep = client.sweep(dataset, ["agnes"], k=range(2, 5))
    assert sorted(item["k"] for item in sweep.items) == [2, 3, 4]
    assert sweep.best.k == sweep.items[0]["k"]
    assert result.stability(resamples=5)["clusters"][1]["jaccard"] > 0.9


def test_projections_and_outliers(result):
    assert result.project("pca")["axes"][:2] == ["PC1", "PC2"]
    points = result.projected_rows("pca")
    assert points["cluster"].sort_index().to_dict() == result.labels().dropna().to_dict()
    scores = [outlier["score"] for outlier in result.tree.outliers(3)]
    assert len(scores) == 3
    assert scores == sorted(scores, reverse=True)


def test_plots_and_downloads(result):
    assert "sizes" in result.plot_kinds()
    assert b"body_mass" in result.plot("scatter", "json", variables=["body_mass", "year"])
    result.download(file := io.BytesIO())
    assert pl.read_csv(file.getvalue())["cluster"].null_count() == 2


def test_the_client_loads_no_numba(url):
    code = (
        "import sys, dendrum.client; assert not {'polars', 'pandas', 'scipy'} & set(sys.modules);"
        f"dendrum.client.Client({url!r}).upload({{'a': [1.5, 2.5]}}).frame(); assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
