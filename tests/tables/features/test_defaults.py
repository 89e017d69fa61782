from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.preprocessing import StandardScaler

import dendrum
from tests.support import generated
from tests.support.features import distances, prepared, resolved

PENGUINS = Path(__file__).parents[3] / "examples" / "penguins.csv"


def agreement(table, k, **spec):
    result = dendrum.cluster(table, k=k, truth="label", indices=["adjusted_rand"], **spec)
    return result.indices["adjusted_rand"]["value"]


@pytest.mark.parametrize("algorithm", ["agnes", "kmeans"])
@pytest.mark.parametrize("kind", generated.KINDS, ids=lambda kind: kind.__name__)
def test_the_default_spec_finds_the_groups(kind, algorithm):
    tables = [kind(seed, rows) for seed, rows in enumerate([300, 600, 1200])]
    assert np.mean([agreement(table, table["label"].n_unique(), algorithm=algorithm) for table in tables]) > 0.9


@pytest.mark.parametrize(("algorithm", "least"), [("agnes", 0.95), ("kmeans", 0.9)])
def test_the_default_spec_finds_the_penguin_species(algorithm, least):
    assert agreement(PENGUINS, 3, algorithm=algorithm) > least


@pytest.mark.parametrize("rows", [300, 9000])
def test_a_thing_measured_twice_counts_once_beside_categories(rows):
    random = np.random.default_rng(0)
    mass, noise, age = random.normal(size=(3, rows))
    table = pl.DataFrame(
        {"kg": mass, "height": mass + 0.6 * noise, "age": age, "site": random.choice(list("abc"), rows)}
    )
    weight = pytest.approx(1 / (1 + spearmanr(table["kg"], table["height"]).statistic ** 2), abs=0.015)
    assert resolved(table).weights == {"kg": weight, "height": weight}
    np.testing.assert_array_equal(distances(table[:99], **resolved(table[:99]).to_spec()), distances(table[:99]))
    assert resolved(table, weights={"kg": 1, "height": 1}).weights == resolved(table, scale="standard").weights == {}
    assert resolved(table, exclude=["site"]).weights == resolved(table, exclude=["kg"]).weights == {}
    with_third = table.with_columns(girth=mass + 0.1 * age)
    assert resolved(with_third).weights == {}
    assert resolved(with_third, truth="girth").weights == resolved(table).weights


def test_components_are_not_scaled_again():
    assert resolved({"PC1": [1.5, 9, -7], "PC2": [0.1, 0.3, -0.2]}).scale == "none"


def test_the_years_of_a_survey_make_no_clusters():
    penguins = pl.read_csv(PENGUINS)
    assert np.mean([agreement(penguins.sample(280, seed=seed), 3) for seed in range(5)]) > 0.93
    assert resolved(penguins).transforms == {"year": "range"}


@pytest.mark.parametrize("metric", ["auto", "manhattan"])
def test_a_flag_counts_the_same_however_it_is_written(metric):
    table, flag = generated.measurements(0, 50), np.arange(50) % 3 == 0
    expected = distances(table.with_columns(sex=flag), metric=metric)
    for cells in (flag.astype(int), flag + 1, np.where(flag, "female", "male")):
        spelled = table.with_columns(sex=cells)
        np.testing.assert_allclose(distances(spelled, metric=metric), expected)
        np.testing.assert_allclose(distances(spelled, **resolved(spelled, metric=metric).to_spec()), expected)


def test_what_an_export_added_is_left_out_and_a_column_of_the_same_name_is_not():
    names = ["density", "dendrum_cluster", "dendrum_cluster_name", "dendrum_silhouette", "dendrum_density", "age"]
    assert resolved(dict.fromkeys(names, (1.5, 2, 7))).names == ["density", "age"]


@pytest.mark.parametrize("kind", generated.KINDS, ids=lambda kind: kind.__name__)
def test_units_change_no_default_and_the_resolved_spec_repeats_it(kind):
    table = kind(0, 200)
    first = distances(table)
    np.testing.assert_array_equal(distances(table, **resolved(table).to_spec()), first)
    numeric = [column.name for column in resolved(table).columns if column.type == "numeric"]
    for unit in (1e-3, 1e3):
        np.testing.assert_allclose(distances(table.with_columns(pl.col(numeric) * unit)), first, atol=1e-8)


def test_plain_measurements_are_only_standardised():
    table = generated.measurements(0, 20_000)
    assert resolved(table).transforms == {}


def test_a_wild_value_stays_the_farthest_and_is_reported():
    table = generated.one_wild_value(0)
    table = table.with_columns(table["age"].scatter(8, 9_999))
    result = prepared(table)
    ages = result.space.values[:, 0]
    assert ages.argsort()[-2:].tolist() == [8, 7]
    assert 4 < ages[7] < 8
    assert "2 in 'age'" in result.warnings[0]


def test_a_named_scale_is_the_textbook_one_whatever_the_values():
    table = generated.one_wild_value(0, 100).drop("label").with_columns(flag=np.arange(100) % 2)
    np.testing.assert_allclose(distances(table, scale="standard"), pdist(StandardScaler().fit_transform(table)))


@pytest.mark.parametrize(
    ("kind", "column", "reason"),
    [(generated.embeddings, "year", "beside an embedding"), (generated.many_categories, "town", "100 categories")],
)
def test_what_would_only_blur_is_left_out_unless_it_has_a_weight(kind, column, reason):
    assert reason in resolved(kind(0)).left_out[column]
    assert column in resolved(kind(0), weights={column: 1}).names


def test_ids_and_codes_are_no_measurements():
    assert [c.name for c in resolved(generated.codes(0)).columns if c.type == "numeric"] == ["age", "height", "income"]
