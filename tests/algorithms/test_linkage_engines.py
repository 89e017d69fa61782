"""Every linkage engine, and every switch between two, against the definition."""

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, squareform

from dendrum.algorithms.hierarchical.linkage import (
    build_linkage,
    centroids,
    chains,
    few_centres,
    hulls,
    lance_williams,
    members,
    small,
)
from dendrum.algorithms.hierarchical.linkage_cost import most_small_rows
from dendrum.algorithms.hierarchical.merged_pairs import linkage_of
from dendrum.geometry import spanning_tree
from dendrum.geometry.space import Space
from dendrum.runtime import progress
from tests.support import spaces
from tests.support.naive_linkage import ANY_METRIC, LINKAGES, assert_merges_closest_pairs
from tests.support.routes import SEARCH_ROUTES, always_scan


def as_if_large(monkeypatch):
    monkeypatch.setattr(small, "is_small", lambda space, rule: len(space) == 1)


def stop_rounds_at(monkeypatch, clusters):
    as_if_large(monkeypatch)
    monkeypatch.setattr(chains, "_MARGIN", np.inf)
    for search in (members.MemberSearch, centroids.WardSearch):
        monkeypatch.setattr(search, "FEW_CLUSTERS", 1)
        monkeypatch.setattr(
            search,
            "pays",
            lambda self, last: (
                last.clusters_left > clusters and (self.walking or isinstance(self, centroids.WardSearch))
            ),
        )


@pytest.fixture(
    params=[
        "small",
        "no rounds",
        "walk",
        "packets",
        "quads",
        "walk then others",
        "walk then chains",
        "scan",
        "scan then cached rows",
    ]
)
def route(request, monkeypatch):
    if request.param == "small":
        return
    if request.param == "no rounds":
        as_if_large(monkeypatch)
        return
    SEARCH_ROUTES[request.param.split()[0]](monkeypatch)
    switching = "then" in request.param
    stop_rounds_at(monkeypatch, 40 if switching else 1)
    monkeypatch.setattr(spanning_tree, "_prim_is_cheaper", lambda *_: switching)
    monkeypatch.setattr(hulls, "_LEAST_MEAN_SIZE", 1)
    if request.param.endswith("chains"):
        stop_rounds_at(monkeypatch, 70)
        monkeypatch.setattr(members.MemberSearch, "FEW_CLUSTERS", 5)
        monkeypatch.setattr(chains, "_MARGIN", 1e-9)
    if request.param.endswith("cached rows"):
        monkeypatch.setattr(centroids.Centroids, "are_wide", property(lambda self: len(self.rows) < 70))
        monkeypatch.setattr("dendrum.algorithms.hierarchical.linkage.matrix_cells", lambda rows: 600)
        monkeypatch.setattr(lance_williams, "matrix_cells", lambda rows: 600)


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("shape", spaces.SHAPES)
def test_every_merge_is_a_closest_pair(shape, method, route):
    for rows, columns in [(2, 1), (9, 1), (90, 2), (60, 3), (75, 5), (30, 17)]:
        points = spaces.points(shape, rows, columns, seed=rows)
        assert_merges_closest_pairs(
            build_linkage(Space.coordinates(points), method), cdist(points, points), method, points
        )


@pytest.mark.parametrize("method", ANY_METRIC)
@pytest.mark.parametrize("kind", spaces.KINDS)
def test_every_metric(kind, method, route):
    space, distances = spaces.space_and_distances(kind, 80)
    assert_merges_closest_pairs(build_linkage(space, method), distances, method)


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize(("shape", "columns"), [("blobs", 2), ("blobs", 24), ("uniform", 16), ("heavy_tails", 48)])
def test_equals_scipy(shape, columns, method, monkeypatch):
    monkeypatch.setattr(lance_williams, "matrix_cells", lambda rows: 900**2)
    points = spaces.points(shape, 2100, columns)
    np.testing.assert_allclose(
        build_linkage(Space.coordinates(points), method), hierarchy.linkage(points, method), rtol=1e-9
    )


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("beyond", [0, 1])
def test_both_sides_of_the_switch_from_small_tables(beyond, method):
    rows = most_small_rows(2, method in ("complete", "average", "weighted")) + beyond
    points, tied = spaces.points("blobs", rows, 2), spaces.points("grid", rows, 2)
    np.testing.assert_allclose(
        build_linkage(Space.coordinates(points), method), hierarchy.linkage(points, method), rtol=1e-9
    )
    assert_merges_closest_pairs(
        build_linkage(Space.coordinates(tied), method), cdist(tied, tied), method, tied, every=rows // 8
    )


@pytest.mark.parametrize("method", ["complete", "average", "weighted", "ward", "centroid", "median"])
@pytest.mark.parametrize("shape", spaces.SHAPES)
def test_a_small_table_breaks_ties_as_the_matrix_engine_does(shape, method, monkeypatch):
    space = Space.coordinates(spaces.points(shape, 150, few_centres.MOST_COLUMNS + 1))
    in_one_kernel = build_linkage(space, method)
    as_if_large(monkeypatch)
    always_scan(monkeypatch)
    monkeypatch.setattr(centroids.Centroids, "are_wide", True)
    np.testing.assert_array_equal(in_one_kernel, build_linkage(space, method))


@pytest.mark.parametrize("method", ANY_METRIC)
def test_stored_copies_and_negative_zeros(method, route):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(50, 2))[rng.integers(50, size=90)]
    distances = cdist(points, points)
    signed = np.where((distances == 0) & (rng.random(distances.shape) < 0.5), -0.0, distances)
    space = Space.stored(signed)
    assert len(space.distinct.counts) == len(np.unique(points, axis=0))
    assert_merges_closest_pairs(build_linkage(space, method), distances, method)


def test_heights_that_differ_in_their_last_bits_are_sorted_and_ties_keep_their_order():
    heights = 1 + np.random.default_rng(0).integers(9, size=500) * 2.0**-52
    expected = np.argsort(heights, kind="stable")
    linkage = linkage_of(np.column_stack([np.zeros(500, int), np.arange(1, 501)]), heights, in_order_of_height=True)
    assert linkage[:, 2].tolist() == heights[expected].tolist()
    assert linkage[1:, 0].tolist() == (expected[1:] + 1).tolist()


@pytest.mark.parametrize("method", ["complete", "average", "weighted"])
def test_a_chain_equals_scipy_and_needs_no_large_matrix(method, monkeypatch):
    sizes, merge_all = [], lance_williams.merge_all
    monkeypatch.setattr(
        lance_williams, "merge_all", lambda *given: sizes.append(len(given[0].rows)) or merge_all(*given)
    )
    points = np.outer(np.cumsum(np.sort(np.random.default_rng(0).random(3000))), [1.0, 2.0])
    np.testing.assert_allclose(
        build_linkage(Space.coordinates(points), method), hierarchy.linkage(points, method), rtol=1e-8
    )
    assert sizes == [members.MemberSearch.FEW_CLUSTERS]


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev"])
@pytest.mark.parametrize("columns", [1, 2, 3])
def test_complete_linkage_on_hulls_equals_scipy(columns, metric, monkeypatch):
    stop_rounds_at(monkeypatch, 30)
    points = spaces.points("blobs", 2000, columns)
    ours = build_linkage(Space.coordinates(points, metric.replace("cityblock", "manhattan")), "complete")
    np.testing.assert_allclose(ours, hierarchy.linkage(points, "complete", metric), rtol=1e-9)


@pytest.mark.parametrize("metric", ["cosine", "haversine"])
def test_ward_runs_on_the_sphere(metric):
    space, distances = spaces.space_and_distances(metric, 100)
    radius = spaces.EARTH_RADIUS_KM
    chords = np.sqrt(2 * distances) if metric == "cosine" else 2 * radius * np.sin(distances / radius / 2)
    expected = hierarchy.linkage(squareform(chords, checks=False), "ward")
    np.testing.assert_allclose(build_linkage(space, "ward"), expected, rtol=1e-8)


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("shape", ["grid", "uniform"])
def test_threads_change_nothing(shape, method, monkeypatch):
    points = spaces.points(shape, 9000, 2) if shape == "grid" else spaces.points(shape, 2500, 20)
    trees = []
    for threads in ("1", "5"):
        monkeypatch.setenv("DENDRUM_THREADS", threads)
        trees.append(build_linkage(Space.coordinates(points), method))
    np.testing.assert_array_equal(*trees)


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize(("offset", "factor"), [(1.7e12, 1), (-1.7e12, 1), (0, 2.0**600), (0, 2.0**-600)])
def test_offsets_and_extreme_units_change_nothing(offset, factor, method):
    points = np.random.default_rng(0).integers(0, 2**12, (200, 2)).astype(float)
    points -= points.min(axis=0) if offset >= 0 else points.max(axis=0)
    expected = build_linkage(Space.coordinates(points), method) * [1, 1, factor, 1]
    np.testing.assert_array_equal(build_linkage(Space.coordinates(points * factor + offset), method), expected)


@pytest.mark.parametrize("method", LINKAGES)
def test_a_height_beyond_floating_point_shows(method):
    assert np.isinf(build_linkage(Space.coordinates([[-1.7e308], [-1.6e308], [1.7e308]]), method)[-1, 2])


@pytest.mark.parametrize("method", LINKAGES)
def test_one_row_and_equal_rows(method):
    assert build_linkage(Space.coordinates([[1.0]]), method).shape == (0, 4)
    assert build_linkage(Space.coordinates([[0.0], [-0.0], [0.0]]), method).tolist() == [[0, 1, 0, 2], [2, 3, 0, 3]]


@pytest.mark.parametrize("method", LINKAGES)
def test_progress_moves(method):
    fractions = set()
    with progress.watch(lambda phase, fraction: fractions.add(round(fraction, 2))):
        build_linkage(Space.coordinates(spaces.points("blobs", 20_000, 3)), method)
    assert len(fractions) > 5


@pytest.mark.parametrize("method", ["ward", "average", "centroid"])
def test_a_weight_counts_as_copies(method):
    points, weights = spaces.points("blobs", 60, 3), np.arange(60) % 4 + 1
    expected = hierarchy.linkage(points.repeat(weights, axis=0), method)[-59:, 2]
    np.testing.assert_allclose(build_linkage(Space.coordinates(points), method, weights)[:, 2], expected)
