import numpy as np
import polars as pl
import pytest

import dendrum
from dendrum.tables.summary import TableSummary
from tests.support.tables import uploaded

ROWS = 30_000


def tables():
    random = np.random.default_rng(0)
    points = random.normal(size=(ROWS, 5)).round(6)
    half = np.where(random.random(ROWS) < 0.5, np.arange(ROWS), random.integers(300, size=ROWS))
    return {
        "all differ": pl.DataFrame(points),
        "few": pl.DataFrame(points[random.integers(50, size=ROWS)]),
        "tiled": pl.DataFrame(points[np.arange(ROWS) % 6000]),
        "half are copies": pl.DataFrame(points[half]),
        "grid": pl.DataFrame(random.integers(12, size=(ROWS, 4))),
        "words": pl.DataFrame({name: random.choice(list("pqrsuvw"), ROWS) for name in "abc"}),
        "vectors": pl.DataFrame({"v": points[random.integers(700, size=ROWS)]}),
        "wide integers": pl.DataFrame({"amount": random.integers(10**12, size=ROWS), "flag": half % 2}),
    }


@pytest.mark.parametrize(("name", "table"), tables().items(), ids=lambda one: one if isinstance(one, str) else "")
def test_the_estimate_is_near_the_count_and_ignores_ids_and_classes(block_size, name, table):
    with_ids = table.with_columns(
        id=np.arange(ROWS), name=pl.format("n{}", pl.int_range(ROWS)), Label=np.arange(ROWS) % 7
    )
    assert dendrum.read(with_ids).summary.distinct_rows == pytest.approx(table.n_unique(), rel=0.06)
    if name != "vectors":
        with block_size(200_000):
            assert uploaded(with_ids.write_csv()).summary.distinct_rows == pytest.approx(table.n_unique(), rel=0.06)


def test_a_summary_that_was_stored_without_it_opens():
    stored = dendrum.read([[1.5, 2], [3, 4]]).summary.to_json()
    del stored["distinct_rows"]
    assert TableSummary.from_json(stored).distinct_rows is None


def test_baskets_differ_by_their_items_in_any_order():
    items = np.random.default_rng(0).integers(12, size=(2000, 3))
    orders = np.arange(2000).repeat(3)
    pairs = pl.DataFrame({"order_id": orders, "product": [f"p{item}" for item in items.flat], "label": orders % 2})
    assert uploaded(pairs.write_json()).summary.distinct_rows == len(set(map(frozenset, items)))
