import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import dendrum
from dendrum.errors import InputError, TooLargeError
from dendrum.tables.reading.formats import json_scanner
from tests.support.tables import types_of, uploaded, values_of

NAMES = ["Ann", "Bo", "Cy"]
MIXED = {"size": [1.5, None, 3.25], "kind": ["a", "b", "a"]}
NUMBERS = np.array([[1.5, 2], [3.5, 7], [0.5, 4]])


def assert_read_as_its_csv(frame, source):
    clean = uploaded(frame.to_csv(index=not frame.index.equals(pd.RangeIndex(len(frame)))), header=True)
    assert values_of(source.batches()) == values_of(clean.batches())
    assert (source.summary.kind, types_of(source)) == (clean.summary.kind, types_of(clean))


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "lists"])
def test_each_json_of_pandas_gives_the_same_table(orient):
    text = json.dumps(MIXED) if orient == "lists" else pd.DataFrame(MIXED).to_json(orient=orient)
    assert values_of(uploaded(text).batches()) == MIXED


@pytest.mark.parametrize(
    ("frame", "orient"),
    [
        (pd.DataFrame(MIXED, NAMES), "columns"),
        (pd.DataFrame(MIXED, NAMES), "index"),
        (pd.DataFrame(MIXED, [104, 17, 52]), "index"),
        (pd.DataFrame(NUMBERS, [104, 17, 52], ["a", "b"]), "columns"),
        (pd.DataFrame({"v": NUMBERS.tolist(), "n": [4, 1, 9]}, NAMES), "columns"),
        (pd.DataFrame([[0, 1.5, 2], [1.5, 0, 3], [2, 3, 0]], NAMES, NAMES), "columns"),
    ],
)
def test_the_values_or_the_keys_show_which_level_is_the_columns(frame, orient):
    source = uploaded(frame.to_json(orient=orient))
    assert_read_as_its_csv(frame, source)
    assert source.summary.read_as["orient"] == orient
    assert ("orient=columns" in str(source.summary.warnings)) == (orient == "index")


@pytest.mark.parametrize(
    ("frame", "orient"),
    [
        (pd.DataFrame(NUMBERS), "columns"),
        (pd.DataFrame(NUMBERS, NAMES), "columns"),
        (pd.DataFrame(NUMBERS, NAMES, [2019, 2020]), "columns"),
        (pd.DataFrame(NUMBERS, NAMES, [2019, 2020]), "index"),
        (pd.DataFrame(NUMBERS.T, ["Ann", "Bo"], list("abc")), "index"),
        (pd.DataFrame([[1, 2], ["n/a", "n/a"], [3, 4]], NAMES, ["a", "b"]), "index"),
        (pd.DataFrame([[1, 2], ["5", "6"], [3, 4]], NAMES, ["a", "b"]), "index"),
        (pd.DataFrame([[1, 2], ["tbd", "tbd"], [3, 4]], columns=["a", "b"]), "columns"),
        (pd.DataFrame({"a": [1, "n/a", 3]}, NAMES), "columns"),
    ],
)
def test_otherwise_orient_is_asked_for_and_settles_it(frame, orient):
    with pytest.raises(InputError, match=r"orient=columns.*orient=index"):
        uploaded(frame.to_json(orient=orient))
    assert_read_as_its_csv(frame, uploaded(frame.to_json(orient=orient), orient=orient))


def test_dates_as_keys_and_a_column_with_no_name_are_kept():
    frame = pd.DataFrame({"": [1.5, 2, 7], "kind": list("aba")}, pd.date_range("2026-03-01", periods=3))
    days, sizes, _ = values_of(uploaded(frame.to_json(date_format="iso")).originals()).values()
    assert ([day[:10] for day in days], sizes) == (["2026-03-01", "2026-03-02", "2026-03-03"], [1.5, 2, 7])


def test_a_column_that_is_too_long_is_asked_for_as_records(monkeypatch, block_size):
    monkeypatch.setattr(json_scanner, "MAX_ROW_CHARACTERS", 100)
    with block_size(50), pytest.raises(TooLargeError, match='orient="records"'):
        uploaded(pd.DataFrame({"a": range(5000)}).to_json())


@pytest.mark.parametrize("block", [4, 1 << 20])
@pytest.mark.parametrize("spell", [int, str])
def test_a_list_of_lists_may_start_with_a_header(block_size, block, spell):
    rows = [["a", "b"], *([spell(a), spell(b)] for a, b in [(1, 2), (3, 4), (5, 9)])]
    with block_size(block):
        sources = [uploaded(json.dumps(rows)), uploaded(json.dumps({"values": rows})), dendrum.read(rows)]
    for source in sources:
        assert values_of(source.batches()) == {"a": [1, 3, 5], "b": [2, 4, 9]}
        assert source.summary.read_as["header"]
    assert uploaded(json.dumps(rows), header=False).summary.rows == 4


def test_a_first_list_like_the_rest_is_the_header_only_if_stated():
    body = '[["city", "land"], ["Lyon", "France"], ["Rome", "Italy"]]'
    assert uploaded(body).summary.rows == 3
    assert "header=true" in uploaded(body).summary.warnings[0]
    assert uploaded(body, header=True).summary.names == ["city", "land"]


def test_no_row_is_lost_to_names_that_follow_a_long_list(block_size):
    body = json.dumps({"rows": [["x", "y"], *[[1, 2]] * 5000], "columns": ["a", "b"]})
    with block_size(1000):
        with pytest.raises(InputError, match="header=false"):
            uploaded(body)
        assert uploaded(body, header=False).summary.rows == 5001


@pytest.mark.parametrize("option", ["skip_rows", "skip_footer"])
def test_options_that_a_format_cannot_honour_are_refused(option):
    with pytest.raises(InputError, match=f"{option}: Only CSV and xlsx"):
        uploaded("[[1, 2], [3, 4]]", **{option: 1})
    with pytest.raises(InputError, match="header: Only"):
        dendrum.read(NUMBERS, header=True)
    assert dendrum.read(pl.DataFrame(NUMBERS), header=True, **{option: 0}).summary.rows == 3


@pytest.mark.parametrize(("first", "is_header"), [(["order_id", "product"], True), (["item 1", "item 2"], False)])
def test_a_first_basket_is_a_header_only_if_it_names_baskets_and_items(first, is_header):
    rows = [first, ["A1", "tea"], ["A1", "jam"], ["B1", "tea"]]
    assert dendrum.read(rows, kind="baskets").summary.read_as.get("header", False) == is_header
