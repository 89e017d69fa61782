import numpy as np
import pandas as pd
import pytest

import dendrum
from dendrum.interpretation.conditions import roundest
from tests.support.tables import uploaded

SIZES = ["S", "M", "L", "XL"]


def rules(table, **spec):
    result = dendrum.cluster(table, {"name": "given", "column": "label"}, indices=[], **spec)
    return result.labels, [one["rule"] for one in result.profiles]


def meets(table, condition):
    cells, ends = table[condition["variable"]], {end: condition[end] for end in ("min", "max") if end in condition}
    if condition["variable"] == "size":
        cells, ends = cells.map(SIZES.index), {end: SIZES.index(word) for end, word in ends.items()}
    met = cells.notna() & ~cells.isin(condition.get("not_in", []))
    met &= cells.isin(condition["in"]) if "in" in condition else True
    return met & (cells >= ends["min"] if "min" in ends else True) & (cells <= ends["max"] if "max" in ends else True)


def check_counts(table, labels, found):
    for cluster, rule in enumerate(found):
        met = np.all([meets(table, condition) for condition in rule["conditions"]], axis=0) & (labels != -2)
        assert rule["precision"] == pytest.approx((labels[met] == cluster).mean())
        assert rule["coverage"] == pytest.approx(met[labels == cluster].mean())


@pytest.mark.parametrize("rows", [300, 30_000])
def test_precision_and_coverage_are_true_of_the_users_rows(rows):
    random = np.random.default_rng(rows)
    label = random.integers(0, 6, rows)
    table = pd.DataFrame(
        {
            "spend": np.where(random.random(rows) < 0.05, np.nan, random.lognormal(2 * (label == 0), 1)),
            "joined": pd.to_datetime(random.normal(18_000 + 300 * (label == 1), 100).round(), unit="D"),
            "size": np.array(SIZES)[np.where(label == 2, random.integers(2, 4, rows), random.integers(0, 3, rows))],
            "town": np.array(list("pqrstuv"))[random.integers(0, 3, rows) + 4 * (label == 3)],
            "member": (label == 4) ^ (random.random(rows) < 0.1),
            "label": label,
        }
    )
    labels, found = rules(table, types={"size": "<".join(SIZES)})
    assert {condition["variable"] for rule in found for condition in rule["conditions"]} == set(table) - {"label"}
    check_counts(table, labels, found)


def test_the_counts_are_exact_for_more_rules_than_a_word_has_bits():
    random = np.random.default_rng(2)
    label = random.integers(0, 130, 5000)
    points = np.column_stack([label // 13, label % 13]) + random.normal(0, 0.25, (len(label), 2))
    table = pd.DataFrame(points, columns=["x", "y"]).assign(label=label)
    labels, found = rules(table)
    assert len(found) == 130
    check_counts(table, labels, found)


def test_the_cells_of_a_grid_get_their_own_bounds():
    x, y = np.random.default_rng(0).uniform(0, 30, (2, 3000))
    _, found = rules({"x": x, "y": y, "label": 3 * (x // 10) + y // 10})
    assert {"10 ≤ x ≤ 20 and 10 ≤ y ≤ 20", "10 ≤ y ≤ 20 and 10 ≤ x ≤ 20"} & {rule["text"] for rule in found}
    assert {(rule["precision"], rule["coverage"]) for rule in found} == {(1, 1)}


def test_thinly_sampled_clusters_get_rules_that_cover_them():
    random = np.random.default_rng(0)
    label = random.integers(0, 343, 60_000)
    points = np.column_stack([label // 49, label // 7 % 7, label % 7]) + random.normal(0, 0.15, (len(label), 3))
    _, found = rules(pd.DataFrame(points, columns=list("abc")).assign(label=label))
    assert np.median([min(rule["precision"], rule["coverage"]) for rule in found]) > 0.85


def test_tiny_clusters_in_many_columns_get_the_conditions_that_they_need():
    random = np.random.default_rng(1)
    label = random.integers(0, 500, 30_000)
    points = random.uniform(-10, 10, (500, 8))[label] + random.normal(size=(len(label), 8))
    table = pd.DataFrame(points, columns=list("abcdefgh")).assign(label=label)
    labels, found = rules(table)
    assert np.median([min(rule["precision"], rule["coverage"]) for rule in found]) > 0.85
    for cluster, rule in list(enumerate(found))[::25]:
        met = np.all([meets(table, condition) for condition in rule["conditions"]], axis=0)
        assert rule["precision"] == pytest.approx((labels[met] == cluster).mean())


def test_the_sample_is_independent_of_a_table_made_with_a_common_seed():
    x = np.random.default_rng(0).random(60_000)
    assert min(rule["coverage"] for rule in rules({"x": x, "label": x // 0.25})[1]) > 0.99


def test_baskets_have_or_lack_items():
    source = uploaded("milk,bread\nmilk,eggs,bread\nmilk,bread\nbeer,crisps\nbeer,nuts\n", kind="baskets")
    first, _ = dendrum.cluster(source, k=2).profiles
    assert first["rule"]["text"] in ("has milk", "has bread")


def test_one_cluster_has_no_rule():
    assert rules({"x": [1.5, 2, 3], "label": [0, 0, 0]})[1] == [None]


@pytest.mark.parametrize(("outside", "inside", "bound"), [(4310, 4725, 4500), (0, 1, 1), (1, 0, 0), (-0.2, 0.31, 0)])
def test_bounds_are_round(outside, inside, bound):
    assert roundest(outside, inside) == bound
