"""Each finder gives what a look at every row gives, ties included."""

import numpy as np
import pytest

from dendrum.assignment.finders import GapsFinder, IndexedFinder, SetsFinder, SieveFinder
from dendrum.assignment.finders.finder import Doubt
from dendrum.geometry.pairs import distance_matrix
from dendrum.geometry.space import Space

ROWS, NEW = 1100, 150


def mixed(random, gaps, kinds=("numeric", "numeric", "nominal", "asymmetric")):
    draws = {"numeric": 40, "nominal": 3, "asymmetric": 2}
    values = np.column_stack([random.integers(draws[kind], size=ROWS + NEW) for kind in kinds]).astype(float)
    values[:, np.equal(kinds, "numeric")] /= 39
    values[ROWS:, 0] += random.choice([0, -5, 5], NEW) * (kinds[0] == "numeric")
    values[random.random(values.shape) < gaps] = np.nan
    return Space.gower(values, kinds, random.uniform(0.5, 2, len(kinds)))


def sets(random, items, share):
    return Space.sets(
        random.random((ROWS + NEW, items)) < share * random.random(items) * random.random((ROWS + NEW, 1))
    )


def vectors(random, spoil=lambda values: values, metric="euclidean"):
    values = 3 * random.normal(size=(4, 30))[random.integers(4, size=ROWS + NEW)] + random.normal(size=(ROWS + NEW, 30))
    return Space.coordinates(spoil(values), metric)


def with_strays(values):
    values[::97] *= 1e20
    return values


CASES = {
    "few gaps": (GapsFinder, lambda random: mixed(random, 0.03)),
    "many gaps": (GapsFinder, lambda random: mixed(random, 0.5)),
    "flags alone": (GapsFinder, lambda random: mixed(random, 0.1, ("asymmetric",) * 6)),
    "small baskets": (SetsFinder, lambda random: sets(random, 70, 0.1)),
    "large baskets": (SetsFinder, lambda random: sets(random, 200, 0.9)),
    "vectors": (SieveFinder, vectors),
    "directions": (SieveFinder, lambda random: vectors(random, metric="cosine")),
    "ties": (SieveFinder, lambda random: vectors(random, lambda values: (values / 6).round())),
    "strays": (SieveFinder, lambda random: vectors(random, with_strays)),
    "far from 0": (SieveFinder, lambda random: vectors(random, lambda values: values * 1e-6 + np.arange(30))),
    "the index": (IndexedFinder, lambda random: mixed(random, 0.1)),
}


@pytest.mark.parametrize("case", CASES)
def test_equal_to_a_look_at_every_row(case):
    kind, make = CASES[case]
    space = make(np.random.default_rng(1))
    finder, distances = kind(space.take(np.arange(ROWS))), distance_matrix(space)[:, :ROWS]
    finder._walks_with_gaps = True
    np.fill_diagonal(distances, np.inf)
    own, new = np.arange(0, ROWS, 7), np.arange(ROWS, ROWS + NEW)
    for rows, found in ((new, finder.nearest(space.take(new))), (own, finder.nearest(space.take(own), own))):
        np.testing.assert_allclose(found.distances, distances[rows].min(axis=1), rtol=1e-12)
        # Among strays, squares that differ can have one root.
        if case != "strays":
            np.testing.assert_array_equal(found.rows, distances[rows].argmin(axis=1))


def test_a_sieve_that_may_stop_early_still_tells_known_usual_and_far_rows_apart():
    space = vectors(np.random.default_rng(2))
    finder, queries = SieveFinder(space.take(np.arange(ROWS))), space.take(np.arange(ROWS - 50, ROWS + NEW))
    exact = finder.nearest(queries)
    limit = np.quantile(exact.distances, 0.9)
    found, settled = (
        finder.near_enough(queries, Doubt(1e-18, limit**2)),
        (exact.distances == 0) | (exact.distances > limit),
    )
    np.testing.assert_array_equal(found.rows[settled], exact.rows[settled])
    np.testing.assert_array_equal(found.distances > limit, exact.distances > limit)
    assert (found.distances > exact.distances).any()


@pytest.mark.parametrize("limit", [0.75, 0.85, 1.2])
def test_sets_that_may_stop_early_still_tell_known_usual_far_and_foreign_rows_apart(limit):
    space = sets(np.random.default_rng(2), 300, 0.1)
    finder, queries = SetsFinder(space.take(np.arange(ROWS))), space.take(np.arange(ROWS - 50, ROWS + NEW))
    exact, found = finder.nearest(queries), finder.near_enough(queries, Doubt(1e-9, limit))
    settled = (exact.distances == 0) | (exact.distances > limit) | (exact.distances == 1)
    np.testing.assert_array_equal(found.rows[settled], exact.rows[settled])
    np.testing.assert_array_equal(found.distances > limit, exact.distances > limit)
    np.testing.assert_array_equal(found.distances == 1, exact.distances == 1)
    assert (found.distances > exact.distances).any()
