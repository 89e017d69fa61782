import itertools

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import dendrum
from dendrum.algorithms.hierarchical.streaming import criterion, two_step
from tests.support.shared import data_file


def mixed_table(rows, seed, places=2, kinds=2, categories=4, purity=0.95):
    """A group for each place in the numbers and each kind in the categories, so some differ only in categories."""
    random = np.random.default_rng(seed)
    place, kind = random.integers(places, size=rows), random.integers(kinds, size=rows)
    numbers = {
        f"amount{column}": (6.0 * ((place + column) % places) + random.normal(size=rows)) * 10**column
        for column in range(3)
    }
    levels = np.array(["ash", "beech", "cedar", "elm"])
    words = {
        f"tree{column}": levels[np.where(random.random(rows) < purity, kind, random.integers(4, size=rows))]
        for column in range(categories)
    }
    return pl.DataFrame(numbers | words), place * kinds + kind


def xi_of(table):
    """IBM's xi of a list of rows."""
    numbers = table.select(pl.selectors.numeric()).to_numpy()
    categories = [column.to_list() for column in table.select(~pl.selectors.numeric())]

    def xi(rows):
        total = len(rows) * np.log(numbers.var(axis=0) + numbers[rows].var(axis=0)).sum() / 2
        for column in categories:
            _, counts = np.unique([column[row] for row in rows if column[row] is not None], return_counts=True)
            total -= (counts * np.log(counts / counts.sum())).sum()
        return -total

    return xi


@pytest.fixture(scope="module")
def small():
    table, _ = mixed_table(28, 0, categories=2, purity=0.6)
    gappy = table["tree0"].scatter([3, 11], None)
    return table.with_columns(gappy, member=np.random.default_rng(0).random(28) < 0.4)


@pytest.mark.parametrize("scale", ["standard", "none"])
def test_before_regrouping_it_equals_its_naive_twin(small, scale, monkeypatch):
    monkeypatch.setattr(two_step, "_MOST_CLUSTERS_REGROUPED", 0)
    xi, clusters, heights, sums = xi_of(small), [[row] for row in range(len(small))], [], []
    while len(clusters) > 1:
        if len(clusters) == 3:
            at_k = clusters
        height, first, second = min((xi(a) + xi(b) - xi(a + b), a, b) for a, b in itertools.combinations(clusters, 2))
        clusters = [other for other in clusters if other not in (first, second)] + [first + second]
        heights.append(height)
        sums.insert(0, sum(map(xi, clusters)))

    result = dendrum.cluster(small, "two_step", k=3, scale=scale, indices=[])
    np.testing.assert_allclose(result.tree.heights, heights)
    # A row of its own has the same xi against every cluster.
    closest = [np.argmin([xi(rows) - xi([*rows, row]) for rows in at_k]) for row in range(len(small))]
    assert adjusted_rand_score(closest, result.labels) == 1

    free = 2 * 3 + sum(small[name].drop_nulls().n_unique() - 1 for name in ("tree0", "tree1", "member"))
    bic = -2 * np.array(sums[:15]) + free * np.arange(1, 16) * np.log(len(small))
    units = len(small) * np.log(small.select(pl.selectors.numeric()).to_numpy().var(axis=0)).sum()
    np.testing.assert_allclose([row["value"] for row in result.details["criterion_by_k"]], bic - units)


@pytest.mark.parametrize(
    ("distances", "k"),
    [
        ([1000, 900, 300, 200, 190, 100, 50, 30, 20], 3),
        # The jump at 2 is 3 and that at 4 is 2.8: too close to call, so the larger k wins.
        ([900, 300, 280, 100, 95, 50, 30, 20], 4),
        ([900, 300, 280, 120, 110, 60, 35, 20], 2),
        # The greatest jump is at 5, where the criterion has all but stopped falling.
        ([1000, 400, 100, 30, 1, 0.9], 3),
        ([4, 1, 0.5], 1),
    ],
)
def test_the_rule_that_picks_k(distances, k):
    scores = criterion.scores_of_cuts(criterion.criterion_by_k(np.array([*distances, 0.4, 0.3]), 5000.0, 10.0), 15)
    picked = 2 + scores.argmax() if np.isfinite(scores).any() else 1
    assert picked == k


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("rows", "places", "kinds"), [(600, 2, 2), (5000, 2, 2), (5000, 3, 2), (20_000, 2, 3)])
def test_it_finds_groups_in_numbers_and_categories(rows, places, kinds, seed):
    table, truth = mixed_table(rows, seed, places, kinds)
    result = dendrum.cluster(table, "two_step", indices=[])
    assert result.k == places * kinds
    assert adjusted_rand_score(truth, result.labels) >= 0.95
    np.testing.assert_array_equal(result.tree.cut(result.k).labels, result.labels)


def test_it_takes_categories_alone_and_refuses_weights():
    table, truth = mixed_table(2000, 0, places=1, kinds=3)
    words = table.select(pl.selectors.string())
    assert adjusted_rand_score(truth, dendrum.cluster(words, "two_step", indices=[]).labels) >= 0.95
    with pytest.raises(dendrum.InputError, match="takes no weights"):
        dendrum.cluster(table, "two_step", weights={"amount0": 2})


@pytest.mark.parametrize("shape", ["correlated", "skewed", "flat", "ratings"])
def test_a_group_is_not_split_for_its_shape(shape):
    random = np.random.default_rng(0)
    truth, noise = random.integers(2, size=4000), random.normal(size=(4000, 12))
    values = {
        "correlated": random.normal(size=(4000, 1)) + 0.3 * noise + np.outer(truth, [6, -6] * 6),
        "skewed": np.exp(0.6 * noise[:, :3]) + 8 * truth[:, None],
        "flat": random.random((4000, 2)) + 3 * truth[:, None],
        "ratings": random.integers(3, size=(4000, 4)) + 4.0 * truth[:, None],
    }[shape]
    result = dendrum.cluster(values, "two_step", indices=[])
    assert result.k == 2
    assert adjusted_rand_score(truth, result.labels) > 0.98


@pytest.mark.parametrize(("name", "k"), [("s1", 15), ("unbalance", 8), ("ruspini", 4)])
def test_it_counts_many_tight_groups(name, k):
    table = pl.read_csv(data_file(f"{name}.csv")).sample(fraction=1, shuffle=True, seed=0)
    assert dendrum.cluster(table.select("x", "y"), "two_step", indices=[]).k == k


def test_more_groups_than_the_usual_limit_are_found_and_a_given_limit_is_reported():
    rng = np.random.default_rng(0)
    truth = rng.integers(24, size=2000)
    values = rng.uniform(-20, 20, (24, 8))[truth] + rng.normal(size=(2000, 8))
    found = dendrum.cluster(values, "two_step", indices=[])
    assert adjusted_rand_score(truth, found.labels) == 1
    assert not found.warnings
    np.testing.assert_array_equal(dendrum.cluster(values, **found.spec).labels, found.labels)
    capped = dendrum.cluster(values, {"name": "two_step", "max_k": 15}, indices=[])
    assert capped.k == 15
    assert "stopped at `max_k`, 15" in capped.warnings[0]
