from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

from dendrum.store import LostLeaseError, NotFoundError
from dendrum.store.orphans import collect_orphans
from dendrum.store.publishing import publish_clustering
from tests.support.stores import AWKWARD_TEXT, claim_oldest, new_job, result, row_counts, run_to_the_end, upload


def test_a_result_comes_back_whole(store, dataset):
    rows = 1_200_000
    scores = np.random.default_rng(0).random(rows)
    scores[::7] = np.nan
    extras = {"grid": np.arange(6, dtype=np.uint64).reshape(2, 3).T, "core": scores > 0.5, "none": np.empty((0, 4))}
    made = result(rows, silhouettes=scores, row_values=extras, warnings=[AWKWARD_TEXT])
    ids = run_to_the_end(store, new_job(dataset, name="mine", tags=["a"]), made)

    stored = store.clusterings.get(ids["clustering_id"])
    assert (stored.name, stored.sizes, stored.warnings, stored.tree_id) == (
        "mine",
        [2, 1],
        made.warnings,
        ids["tree_id"],
    )
    assert store.clusterings.page(dataset_id=dataset.id, tag="a").items == [stored]
    np.testing.assert_array_equal(store.clusterings.labels(stored.id), made.labels, strict=True)
    np.testing.assert_array_equal(store.clusterings.silhouettes(stored.id), scores, strict=True)
    for name, values in extras.items():
        np.testing.assert_array_equal(store.clusterings.row_values(stored.id, name), values, strict=True)
    np.testing.assert_array_equal(store.trees.load(stored.tree_id).linkage, made.tree.linkage)
    job = store.jobs.get(stored.job_id)
    assert (job.state, job.fraction, job.spec) == ("succeeded", 1, {"k": 2})
    assert list(job.timings) == ["queued", "cluster", "store"]


def test_a_result_needs_no_tree(store, dataset):
    ids = run_to_the_end(store, new_job(dataset), result(tree=None))
    assert ids["tree_id"] is None
    assert store.clusterings.silhouettes(ids["clustering_id"]) is None


def test_clusters_are_paged_with_noise_last_and_can_be_renamed(store, dataset):
    clusterings, clustering_id = store.clusterings, run_to_the_end(store, new_job(dataset))["clustering_id"]
    renamed = clusterings.rename(clustering_id, 1, {"name": AWKWARD_TEXT})
    assert renamed == {"cluster": 1, "name": AWKWARD_TEXT, "description": "made"}
    first = clusterings.clusters(clustering_id, limit=2)
    assert first.items[1] == renamed
    assert [profile["cluster"] for profile in clusterings.clusters(clustering_id, cursor=first.next).items] == [-1]
    clusterings.rename(clustering_id, 1, {"name": None})
    assert clusterings.names(clustering_id) == {0: "low", 1: "high", -1: "noise"}
    for number in (2, 2**31, 10**30):
        with pytest.raises(NotFoundError, match="no cluster "):
            clusterings.rename(clustering_id, number, {"name": "x"})


def test_a_tree_lives_as_long_as_its_last_cut(store, dataset):
    before = row_counts(store)
    first = run_to_the_end(store, new_job(dataset))
    cut = run_to_the_end(store, new_job(dataset, type="cut", tree_id=first["tree_id"]))
    assert cut["tree_id"] == first["tree_id"]
    store.clusterings.delete(first["clustering_id"])
    assert store.trees.load(cut["tree_id"]).leaves == 3
    store.clusterings.delete(cut["clustering_id"])
    assert row_counts(store) == before | {"jobs": 2}


def test_a_queued_cut_holds_its_tree_until_it_ends(store, dataset):
    before = row_counts(store)
    first = run_to_the_end(store, new_job(dataset))
    cut = store.jobs.submit(new_job(dataset, type="cut", tree_id=first["tree_id"]))
    store.clusterings.delete(first["clustering_id"])
    collect_orphans(store.database)
    assert store.trees.load(first["tree_id"]).leaves == 3
    store.jobs.cancel(cut.id)
    collect_orphans(store.database)
    assert row_counts(store) == before | {"jobs": 2}


@pytest.mark.parametrize("rival", ["cancel", "delete"])
def test_publishing_in_a_race_gives_a_whole_result_or_none(store, rival):
    made = result()
    for _ in range(15):
        dataset = store.datasets.create(upload())
        store.jobs.submit(new_job(dataset))
        claim = claim_oldest(store)
        with ThreadPoolExecutor(1) as threads:
            publishing = threads.submit(publish_clustering, store.database, claim.attempt, claim.job, made)
            store.jobs.cancel(claim.job.id) if rival == "cancel" else store.datasets.delete(dataset.id, cascade=True)
            with suppress(LostLeaseError):
                publishing.result()
        if rival == "cancel":
            succeeded = store.jobs.get(claim.job.id).state == "succeeded"
            assert len(store.clusterings.page().items) == succeeded == (publishing.exception() is None)
            store.datasets.delete(dataset.id, cascade=True)
        assert row_counts(store) == {}
