import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from dendrum.geometry import neighbors
from dendrum.geometry.neighbors import nearest_among, nearest_neighbors, tree_prunes
from dendrum.geometry.space import Space
from tests.support import spaces
from tests.support.routes import SEARCH_ROUTES


@pytest.fixture(params=SEARCH_ROUTES)
def route(request, monkeypatch):
    SEARCH_ROUTES[request.param](monkeypatch)


def naive_neighbors(distances, count):
    others = distances + np.diag(np.full(len(distances), np.inf))
    rows = np.argsort(others, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(distances, rows, axis=1), rows


@pytest.mark.parametrize("count", [1, 10, 45])
@pytest.mark.parametrize("shape", ["blobs", "heavy_tails", "chain", "grid", "copies"])
def test_ties_go_to_the_lower_row_and_never_to_the_row_itself(shape, count, route, monkeypatch):
    monkeypatch.setattr(neighbors, "_QUERIES_A_RUN", 256)
    points = spaces.points(shape, 625, 2)
    distances, rows = naive_neighbors(cdist(points, points), count)
    for space in (Space.coordinates(points), Space.stored(cdist(points, points))):
        found = nearest_neighbors(space, count)
        np.testing.assert_array_equal(found.rows, rows)
        np.testing.assert_allclose(found.distances, distances, rtol=1e-12)


@pytest.mark.parametrize("kind", spaces.KINDS)
def test_every_metric(kind, route):
    space, distances = spaces.space_and_distances(kind, 333)
    found = nearest_neighbors(space, 7)
    np.testing.assert_allclose(found.distances, naive_neighbors(distances, 7)[0], rtol=1e-9, atol=1e-13)
    np.testing.assert_allclose(
        np.take_along_axis(distances, found.rows, axis=1), found.distances, rtol=1e-9, atol=1e-13
    )


def test_some_rows_get_the_neighbours_that_they_have_among_all(route):
    space, rows = Space.coordinates(spaces.points("blobs", 200, 3)), np.array([150, 3, 77, 3])
    np.testing.assert_array_equal(nearest_neighbors(space, 5, rows).rows, nearest_neighbors(space, 5).rows[rows])


@pytest.mark.parametrize("rows", [2, 8, 9, 64, 65, 513])
def test_all_other_rows_at_sizes_where_the_tree_gains_a_level(rows, route):
    points = spaces.points("uniform", rows, 2)
    found = nearest_neighbors(Space.coordinates(points), rows - 1)
    np.testing.assert_array_equal(found.rows, naive_neighbors(cdist(points, points), rows - 1)[1])


@pytest.mark.parametrize("columns", [1, 3, 12])
def test_equals_scipy_on_a_large_table(columns):
    points = spaces.points("blobs", 20_000, columns)
    np.testing.assert_array_equal(
        nearest_neighbors(Space.coordinates(points), 6).rows, cKDTree(points).query(points, 7)[1][:, 1:]
    )


def test_the_route_follows_the_dimension_of_the_data_and_not_of_the_table():
    rng = np.random.default_rng(0)
    assert tree_prunes(Space.coordinates(rng.random((10_000, 2)) @ rng.normal(size=(2, 40))))
    assert not tree_prunes(Space.coordinates(rng.random((10_000, 40))))


@pytest.mark.parametrize("metric", ["euclidean", "chebyshev", "cosine"])
def test_outsiders_find_their_nearest_rows(metric, route):
    points, others = (spaces.points("blobs", rows, 3, seed=rows) + 100 for rows in (300, 41))
    others[0] = points[0]
    space = Space.coordinates(points, metric)
    found, distances = nearest_among(space, space.like(others), 3), cdist(others, points, metric)
    np.testing.assert_array_equal(found.rows, distances.argsort(axis=1)[:, :3])
    np.testing.assert_allclose(found.distances, np.sort(distances)[:, :3], rtol=1e-6, atol=1e-15)
