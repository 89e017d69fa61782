import json

import numpy as np
import polars as pl
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import make_circles

import dendrum
from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.algorithms.choosing.auto_k import NO_STRUCTURE
from dendrum.algorithms.choosing.valleys import Valleys
from dendrum.geometry.space import Space
from dendrum.trees import Tree
from tests.support import generated
from tests.support.shared import data_file
from tests.support.stacks import PENGUINS

TAKING_K = [name for name, algorithm in ALGORITHMS.items() if algorithm.clusters_by != "own" and name != "rock"]


def auto(table, algorithm="agnes", **spec):
    return dendrum.cluster(table, algorithm, indices=[], **spec)


@pytest.mark.parametrize(("name", "k"), [("s1", 15), ("unbalance", 8), ("ruspini", 4), ("wine", 3)])
def test_k_means_finds_the_published_k(name, k):
    assert auto(data_file(f"{name}.csv"), "kmeans").k == k


def test_a_clear_valley_inside_a_cluster_divides_it_and_the_stored_tree_agrees():
    result = auto(PENGUINS)
    scores = result.details["k_scores"]
    assert result.k == max(scores, key=lambda row: row["score"])["k"] == 3
    assert [row["k"] for row in scores][:19] == list(range(2, 21))
    arrays, metadata = result.tree.to_arrays()
    assert Tree.from_arrays(arrays, json.loads(json.dumps(metadata))).cut("auto").sizes == result.sizes


@pytest.mark.parametrize("algorithm", ["agnes", "kmeans", "birch"])
def test_a_category_that_says_nothing_makes_no_segments(algorithm):
    table = generated.customers(1, 3000)
    result = auto(table, algorithm)
    assert result.k == 4
    assert dendrum.cluster(table, **result.spec).labels.tolist() == result.labels.tolist()


@pytest.mark.parametrize("algorithm", TAKING_K)
def test_every_method_that_takes_k_shows_its_scores_and_warns_of_one_cloud(algorithm):
    result = auto(np.random.default_rng(0).normal(size=(400, 3)), algorithm)
    assert result.details["k_scores"]
    assert NO_STRUCTURE in result.warnings


def test_baskets_are_not_left_in_one_cluster():
    random = np.random.default_rng(3)
    aisles = random.integers(4, size=900)
    baskets = [[f"item {10 * aisle + item}" for item in random.choice(10, 3, replace=False)] for aisle in aisles]
    rare = [[f"rare {number}"] for number in range(8)]
    result = auto(dendrum.read(baskets + rare, kind="baskets"), k=4)
    assert result.sizes[0] < 270


def tables_without_groups():
    rng = np.random.default_rng(1)
    yield rng.random((500, 1))
    yield rng.random((500, 2))
    yield rng.normal(size=(500, 6)) @ rng.normal(size=(6, 6))
    yield rng.lognormal(size=(500, 3))
    yield pl.DataFrame(rng.choice(["a", "b", "c"], (500, 10)))
    yield squareform(pdist(rng.normal(size=(150, 4))))


def tables_with_groups():
    rng = np.random.default_rng(2)
    yield 6 * rng.integers(3, size=(500, 2)) + rng.normal(size=(500, 2))
    yield 6 * rng.integers(2, size=(200, 1)) + rng.normal(size=(200, 1))
    yield make_circles(800, noise=0.04, factor=0.5, random_state=0)[0]
    yield np.repeat([0.0, 5, 10], 50)
    yield squareform(pdist(rng.normal(size=(150, 4)) + 4 * rng.integers(2, size=(150, 1))))


def test_the_warning_is_for_tables_without_groups_alone():
    assert [NO_STRUCTURE in auto(table).warnings for table in tables_without_groups()] == [True] * 6
    assert [NO_STRUCTURE in auto(table).warnings for table in tables_with_groups()] == [False] * 5


def test_the_terms_of_the_density_silhouette_equal_the_definition():
    rng = np.random.default_rng(0)
    points, labels = rng.normal(size=(120, 2)), rng.integers(-1, 3, 120).astype(np.int32)
    distances = squareform(pdist(points))
    floors = np.sort(distances, axis=1)[:, 3]
    steps = squareform(np.maximum(distances, np.maximum.outer(floors, floors)), checks=False)
    paths = squareform(hierarchy.cophenet(hierarchy.linkage(steps, "single")))[labels >= 0]
    members = labels[:, None] == np.arange(3)
    is_own = members[labels >= 0]
    means = paths @ members / (members.sum(axis=0) - is_own)
    own, other = Valleys(Space.coordinates(points)).terms(labels)
    assert own == pytest.approx(means[is_own])
    assert other == pytest.approx(np.where(is_own, np.inf, means).min(axis=1))


def test_baskets_with_no_groups_are_not_left_as_one_giant():
    result = auto(dendrum.read(data_file("groceries.csv"), kind="baskets"))
    assert NO_STRUCTURE in result.warnings
    assert result.sizes[0] < 2 / 3 * sum(result.sizes)
