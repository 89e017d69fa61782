"""`dendrum.hierarchy.linkage` in the place of SciPy's function."""

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist

from dendrum import InputError
from dendrum.hierarchy import linkage
from tests.support import spaces
from tests.support.naive_linkage import ANY_METRIC, LINKAGES, assert_merges_closest_pairs


@pytest.mark.parametrize("method", LINKAGES)
def test_equals_scipy_on_both_sides_of_each_limit(method):
    for rows, columns in [(2, 1), (7, 2), (8, 16), (9, 17), (400, 2), (401, 2), (64, 512), (65, 512)]:
        points = spaces.points("blobs", rows, columns)
        np.testing.assert_allclose(linkage(points, method), hierarchy.linkage(points, method), rtol=1e-9)


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("shape", spaces.SHAPES)
def test_every_merge_of_a_tiny_table_is_a_closest_pair(shape, method):
    for rows, columns in [(3, 1), (41, 2), (30, 17)]:
        points = spaces.points(shape, rows, columns, seed=rows)
        assert_merges_closest_pairs(linkage(points, method), cdist(points, points), method, points)


@pytest.mark.parametrize("method", ANY_METRIC)
@pytest.mark.parametrize("metric", ["cityblock", "chebyshev", "cosine", "correlation"])
def test_other_metrics(metric, method):
    for rows in (45, 450):
        points = np.random.default_rng(0).normal(size=(rows, 5))
        ours, theirs = linkage(points, method, metric), hierarchy.linkage(points, method, metric)
        np.testing.assert_allclose(hierarchy.cophenet(ours), hierarchy.cophenet(theirs), rtol=1e-8)


@pytest.mark.parametrize("size", [1.7e308, 1e-310])
@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_a_direction_does_not_depend_on_the_size_of_its_row(metric, size):
    points = np.array([[1.0, -1.0, -1.0], [1, 2, 3], [3, 1, 2], [0, 5, 1]])
    theirs = hierarchy.linkage(points, "average", metric)
    points[0] *= size
    np.testing.assert_allclose(linkage(points, "average", metric), theirs)


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize(("offset", "factor"), [(1.7e12, 1), (0, 2.0**600), (0, 2.0**-600)])
def test_offsets_and_extreme_units_change_nothing(offset, factor, method):
    points = np.random.default_rng(0).integers(0, 2**20, (30, 2)).astype(float)
    expected = hierarchy.linkage(points, method) * [1, 1, factor, 1]
    np.testing.assert_allclose(linkage(points * factor + offset, method), expected, rtol=1e-12)


def test_takes_any_array_and_leaves_it_alone():
    points = np.random.default_rng(0).integers(1000, 2000, (20, 3))
    frozen = points.astype(float)
    frozen.flags.writeable = False
    for given in (points, points.tolist(), np.asfortranarray(points, np.float32), frozen):
        np.testing.assert_allclose(linkage(given), hierarchy.linkage(points))
        np.testing.assert_array_equal(given, frozen)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([[0, 1], [np.nan, 2], [3, 4]],), "finite"),
        (([[np.inf], [np.inf]], "ward"), "finite"),
        ((np.empty((3, 0)),), "rows of coordinates"),
        (([1.0, 2.0, 1.0],), "dendrum.cluster"),
        (([[1, np.inf], [0, 1]], "single", "cosine"), "finite"),
        ((np.eye(3), "ward", "cosine"), "Euclidean"),
        ((np.eye(3), "nearest"), "one of single"),
        ((np.eye(3), "single", "canberra"), "one of cityblock"),
        (([[1, 2], [0, 0]], "single", "cosine"), "Row 1"),
        (([[3, 3], [1, 2]], "single", "correlation"), "Row 0"),
        (([[1, 2, 4], [0.1, 0.1, 0.1]], "single", "correlation"), "Row 1"),
    ],
)
def test_refusals_name_their_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        linkage(*arguments)
