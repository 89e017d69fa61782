"""Numbers such as -999, which stand for "no value"."""

import numpy as np
import polars as pl
import pytest

import dendrum
from dendrum.tables.features import resolve_features
from tests.support import generated
from tests.support.tables import uploaded, values_of

ROWS = 600
_RANDOM = np.random.default_rng(0)
HEIGHTS = _RANDOM.normal(170, 9, ROWS).round(1)
ANSWERS = _RANDOM.integers(1, 6, ROWS).astype(float)
SPEND = _RANDOM.lognormal(5, 1.5, ROWS).round(2)


def as_csv(values, codes, name="c"):
    cells = pl.Series(name, values)
    for place, code in enumerate(codes):
        cells.scatter(range(place, ROWS, 10), code)
    return cells.to_frame().with_columns(other=pl.lit("a")).write_csv()


@pytest.mark.parametrize("block", [500, 1 << 20])
@pytest.mark.parametrize(
    ("values", "codes"),
    [(HEIGHTS, [-999]), (HEIGHTS, [-999.25, 9999]), (ANSWERS, [77, 98, 99]), (ANSWERS, [-99, -9]), (SPEND, [-999])],
)
def test_a_code_is_read_as_an_empty_cell_is_and_handed_back(block_size, block, values, codes):
    with block_size(block):
        coded, clean = uploaded(as_csv(values, codes)), uploaded(as_csv(values, [None] * len(codes)))
    found = coded.summary.column("c").to_json()
    assert found.pop("missing_codes") == coded.summary.read_as["missing"]["c"] == codes
    assert found == pytest.approx(clean.summary.column("c").to_json())
    assert values_of(coded.batches()) == values_of(clean.batches())
    assert values_of(coded.originals())["c"][0] == codes[0]
    assert [f"counts as missing: {60 * len(codes)}." in warning for warning in coded.summary.warnings] == [True]


@pytest.mark.parametrize(
    ("body", "options"),
    [
        (as_csv(HEIGHTS / 2, [99]), {}),
        (as_csv(HEIGHTS * 20 - 3400, [-999]), {}),
        (as_csv(ANSWERS * 10 - 1, [999]), {}),
        (as_csv(ANSWERS, [99], "price"), {}),
        (as_csv(ANSWERS, [999] * 6), {}),
        (as_csv(np.where(ANSWERS > 3, 25, 10), [99]), {}),
        (as_csv((HEIGHTS / 3 - 40).round(), [77]), {}),
        (as_csv(SPEND, [-99], "amount"), {}),
        (as_csv(HEIGHTS, [-999]), {"types": {"c": "numeric"}}),
    ],
    ids=["within reach", "among losses", "prices", "named a price", "most rows", "tiers", "ages", "a refund", "stated"],
)
def test_a_measurement_that_looks_like_a_code_stays(body, options):
    source = uploaded(body, **options)
    column, values = source.summary.columns[0], source.load().to_series()
    assert (column.missing, column.mean, column.std) == pytest.approx((0, values.mean(), values.std()))
    assert not values.null_count()


def test_a_common_code_makes_no_cluster_and_is_missing_in_new_rows_too():
    table = generated.measurements(0)
    coded = table.with_columns(table["height"].scatter(range(0, 1000, 12), -999))
    result = dendrum.cluster(coded, k=3, truth="label", missing="impute", indices=["adjusted_rand"])
    assert result.indices["adjusted_rand"]["value"] > 0.9
    assert result.assign(coded.head(1)).labels.tolist() == result.labels[:1].tolist()
    assert not result.assign(coded.head(1)).unusual.any()


def test_999_in_a_matrix_is_a_distance():
    places = np.arange(60) / 7
    matrix = np.abs(places - places[:, np.newaxis])
    matrix[0, 5:9] = matrix[5:9, 0] = 999
    np.testing.assert_array_equal(dendrum.read(matrix).distances(), matrix)


def test_a_spec_that_states_the_type_is_told_how_to_keep_the_code():
    summary = uploaded(as_csv(HEIGHTS, [-999])).summary
    advice = "upload the table again with types=c:numeric."
    assert resolve_features(summary, {"types": {"c": "numeric"}}).warnings[-1].endswith(advice)
    assert advice not in str(resolve_features(summary, {}).warnings)
