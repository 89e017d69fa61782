"""Sweeps, stability and comparisons, over HTTP."""

import pytest

from tests.support.stacks import PENGUINS, succeeded


def run(stack, path, **body):
    return succeeded(stack.client, stack.client.post(path, json=body or None).raise_for_status().json())


@pytest.fixture(scope="module")
def sweep(stack, penguins):
    job = run(stack, "/v1/sweeps", dataset_id=penguins["id"], algorithms=["agnes"], k=[2, 3, 4, 999])
    return stack.get(f"/v1/sweeps/{job['result']['sweep_id']}")


def test_candidates_are_stored_clusterings_of_one_tree(stack, sweep):
    *worked, failed = sweep["items"]
    stored = [stack.get(f"/v1/clusterings/{item['clustering_id']}") for item in worked]
    assert (sweep["best"], stored[0]["k"]) == (stored[0]["id"], 3)
    assert [one["indices"] for one in stored] == [item["indices"] for item in worked]
    assert len({one["tree_id"] for one in stored}) == 1
    assert (failed["k"], failed["clustering_id"], failed["rank"]) == (999, None, None)


def test_stability_and_comparison(stack, sweep):
    by_k = {item["k"]: item["clustering_id"] for item in sweep["items"]}
    job = run(stack, f"/v1/clusterings/{by_k[3]}/stability")
    assert job["result"]["resamples"] == 100
    assert all(cluster["jaccard"] > 0.75 for cluster in job["result"]["clusters"])
    compared = stack.get(f"/v1/clusterings/{by_k[3]}/compare/{by_k[2]}")
    assert sum(map(sum, compared["contingency"]["counts"])) == compared["rows"] == 342
    assert compared["matches"][1] == {"cluster": 1, "other_cluster": 1, "rows": 123, "jaccard": 1}
    assert compared["unmatched"] == [2]


def test_deleting_candidates_and_the_dataset(stack, sweep):
    dataset = stack.upload(PENGUINS.read_bytes())
    job = run(stack, "/v1/sweeps", dataset_id=dataset["id"], algorithms=["agnes"], k=[2, 3])
    path = f"/v1/sweeps/{job['result']['sweep_id']}"
    first, second = (item["clustering_id"] for item in stack.get(path)["items"])
    assert stack.client.get(f"/v1/clusterings/{first}/compare/{sweep['best']}").status_code == 422
    stack.client.delete(f"/v1/clusterings/{first}").raise_for_status()
    assert (stack.get(path)["best"], stack.get(path)["items"][0]["clustering_id"]) == (second, None)
    stack.client.delete(f"/v1/datasets/{dataset['id']}?cascade=true").raise_for_status()
    assert stack.client.get(path).status_code == 404


def test_every_result_says_once_how_its_table_was_read(stack):
    dataset = stack.upload(b"a,b\n1,2\n2,3\n11,14\n13,12\n30,31\ninf,62\n")
    (warning,) = dataset["warnings"]
    clustering = stack.cluster(dataset, k=2)
    cut = run(stack, f"/v1/trees/{clustering['tree_id']}/cuts", k=3)["result"]
    swept = run(stack, "/v1/sweeps", dataset_id=dataset["id"], algorithms=["agnes"], k=[2, 3])["result"]
    paths = f"/v1/clusterings/{cut['clustering_id']}", f"/v1/sweeps/{swept['sweep_id']}"
    for result in (clustering, *map(stack.get, paths)):
        assert result["warnings"].count(warning) == 1
