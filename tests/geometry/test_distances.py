import numpy as np
import pytest

from dendrum.geometry.distances import finished
from dendrum.geometry.pairs import distance_matrix, tabulated
from dendrum.geometry.space import Space
from tests.support import spaces


@pytest.mark.parametrize("rows", [1, 8, 61, 600])
@pytest.mark.parametrize("kind", spaces.KINDS)
def test_distances_follow_their_definitions(kind, rows):
    space, expected = spaces.space_and_distances(kind, rows)
    matrix = distance_matrix(space)
    np.testing.assert_allclose(matrix, expected, rtol=1e-9, atol=1e-13)
    np.testing.assert_array_equal(matrix, matrix.T)


@pytest.mark.parametrize("kind", spaces.KINDS)
def test_taken_rows_keep_their_distances(kind):
    space, distances = spaces.space_and_distances(kind, 30)
    rows = [29, 3, 4, 17, 3]
    taken = space.take(rows)
    np.testing.assert_allclose(distance_matrix(taken), distances[np.ix_(rows, rows)], atol=1e-13)
    assert taken.distinct.of_row.tolist() == [0, 1, 2, 3, 1]


def test_small_distances_survive_beside_large_values():
    assert distance_matrix(Space.coordinates([[0.0], [1e9], [1e9 + 2**-20]]))[1, 2] == 2**-20


def test_gower_with_nothing_in_common():
    values = [[0.5, np.nan], [np.nan, 0], [np.nan, 0], [np.nan, 1]]
    matrix = distance_matrix(Space.gower(values, ["numeric", "asymmetric"]))
    assert matrix.tolist() == [[0, 1, 1, 1], [1, 0, 0, 1], [1, 0, 0, 1], [1, 1, 1, 0]]


def test_one_place_under_two_names_is_one_row():
    space = Space.coordinates([[10, 190], [10, -170], [90, 0], [90, 45]], "haversine")
    assert space.distinct.of_row.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("seed", range(5))
def test_distinct_rows_equal_numpys(seed):
    values = np.random.default_rng(seed).integers(-3, 4, (3000, seed + 1)) * 0.5
    distinct = Space.coordinates(values).distinct
    _, first_rows, counts = np.unique(values, axis=0, return_index=True, return_counts=True)
    np.testing.assert_array_equal(distinct.first_rows, np.sort(first_rows))
    np.testing.assert_array_equal(distinct.counts, counts[np.argsort(first_rows)])
    np.testing.assert_array_equal(values[distinct.first_rows[distinct.of_row]], values)


def test_great_circles_have_all_their_digits():
    sines = np.concatenate([np.linspace(0, 1, 4001), np.geomspace(1e-100, 1, 400), np.nextafter([0.5, 0.5], [0, 1])])
    formula = Space.coordinates([[0, 0]], "haversine").formula
    np.testing.assert_allclose(finished(formula, (2 * sines) ** 2, 1.0), 2 * np.arcsin(sines), rtol=1e-15)


@pytest.mark.parametrize("kind", spaces.KINDS)
def test_tabulating_changes_no_bit(kind):
    space, _ = spaces.space_and_distances(kind, 37)
    np.testing.assert_array_equal(distance_matrix(tabulated(space)), distance_matrix(space))


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_parallel_rows_of_any_size_are_one_row(metric):
    rows = np.outer([1, 3, 2.0**-1000, 2.0**1000], [1.0, -0.0, 2.0, 5.0])
    assert len(Space.coordinates(rows, metric).distinct.counts) == 1
