import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from dendrum.geometry.space import Space
from dendrum.geometry.within import components_within, count_within, keeping, reduced_radius
from tests.support.density import same_partition
from tests.support.spaces import KINDS, SHAPES, points, space_and_distances


def check(space, distances, share):
    index, eps = space.index, np.quantile(distances, share) * (1 + 1e-7) + 1e-12
    near = (distances <= eps)[index.rows][:, index.rows]
    radius = reduced_radius(space, eps)
    weights = 1 + np.arange(len(near)) % 3
    assert np.array_equal(count_within(index, radius, 50, weights), np.minimum(near @ weights, 50))
    kept = np.random.default_rng(0).random(len(space)) < 0.7
    expected = connected_components(near & kept & kept[:, None])[1]
    assert same_partition(components_within(keeping(index, kept), radius), expected)


@pytest.mark.parametrize("share", [0.005, 0.02, 0.3])
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_space(kind, share):
    check(*space_and_distances(kind, 603), share)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (9, 2), (701, 2), (701, 20)])
def test_every_shape(shape, rows, columns):
    values = points(shape, rows, columns)
    check(Space.coordinates(values), cdist(values, values), 0.01)


def test_a_pair_on_the_rim_is_inside():
    ones = np.ones(2, np.int64)
    for gap in np.random.default_rng(0).random(50):
        space = Space.coordinates([[0.0, 0.0], [gap, 0.0]])
        assert count_within(space.index, reduced_radius(space, gap), 2, ones).tolist() == [2, 2]
        assert count_within(space.index, reduced_radius(space, np.nextafter(gap, 0)), 2, ones).tolist() == [1, 1]
