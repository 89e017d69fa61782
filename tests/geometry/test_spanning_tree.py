import numpy as np
import pytest
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist

from dendrum.algorithms.density.neighbor_lists import lists_of_slots
from dendrum.geometry import spanning_tree
from dendrum.geometry.space import Space
from tests.support import spaces
from tests.support.routes import SEARCH_ROUTES


@pytest.mark.parametrize("listed", [0, 1, 8, 30])
@pytest.mark.parametrize("by_prim", [False, True])
@pytest.mark.parametrize("route", SEARCH_ROUTES)
def test_floors_give_the_tree_of_mutual_reachability(route, by_prim, listed, monkeypatch):
    SEARCH_ROUTES[route](monkeypatch)
    monkeypatch.setattr(spanning_tree, "_prim_is_cheaper", lambda *_: by_prim)
    space, distances = spaces.space_and_distances("manhattan", 700)
    floors = np.sort(distances)[:, 12]
    reach = np.maximum(distances, np.maximum.outer(floors, floors))
    edges = spanning_tree.spanning_tree(space.index, floors, lists_of_slots(space, listed) if listed else None)
    np.testing.assert_allclose(edges.lengths, reach[edges.sources, edges.targets])
    np.testing.assert_allclose(np.sort(edges.lengths), np.sort(minimum_spanning_tree(np.triu(reach, 1)).data))


@pytest.mark.parametrize("shape", ["blobs", "heavy_tails", "grid"])
def test_threads_that_share_a_round_give_the_one_tree(shape, monkeypatch):
    monkeypatch.setattr(spanning_tree, "_COMPONENTS_A_RUN", 37)
    monkeypatch.setattr(spanning_tree, "LIGHT_BATCH", 64)
    points, trees = spaces.points(shape, 625, 2), []
    for threads in ("1", "3"):
        monkeypatch.setenv("DENDRUM_THREADS", threads)
        trees.append(spanning_tree.spanning_tree(Space.coordinates(points).index))
    np.testing.assert_array_equal(*trees)
    sources, targets, squares = trees[0]
    assert connected_components(coo_matrix((squares, (sources, targets)), (625, 625)))[0] == 1
    expected = minimum_spanning_tree(cdist(points, points)).data
    np.testing.assert_allclose(np.sort(np.sqrt(squares)), np.sort(expected))
