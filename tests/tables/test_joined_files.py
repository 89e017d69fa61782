import numpy as np
import pandas as pd
import polars as pl
import pytest

from dendrum.tables.export import encode
from tests.support.tables import types_of, uploaded, values_of


@pytest.mark.parametrize("block", [16, 1 << 20])
@pytest.mark.parametrize(
    ("header", "row", "joint"),
    [
        ("size,kind\n", "{0}.{0}1,a\n", ""),
        ("size,kind\n", "{0}.{0}1,a\n", "\n"),
        ('"size","kind"\n', '{0}.{0}1,"a"\n', "\ufeff"),
        ("name;size\n;(kg)\n", "n{0};{0},5\n", ""),
        ("town,2019,2020\n", "t{0},{0}.25,{0}.75\n", ""),
        ("0,1,2\n", "{0}.5,0.{0},1.25\n", ""),
        (",0,1,2\n", "{0},{0},7,1{0}\n", ""),
        ("2019,2020,2021\n", "{0},7,1{0}\n", ""),
        ("Sales\nname,size,age\n,(kg),(years)\n", "n{0},{0}.5,3{0}\n", ""),
        ("size,age\n-,-\n", "{0}.5,3{0}\n", ""),
        ("size\n", "{0}.5\n", ""),
        ('"x" "y"\n', '"r{0}" {0}.5 2{0}\n', ""),
    ],
)
def test_joined_files_give_the_table_of_one(block_size, block, header, row, joint):
    parts = ["".join(map(row.format, numbers)) for numbers in ([3, 1], [8, 4, 9, 2, 12], [7, 5, 6, 21])]
    with block_size(block):
        joined, clean = uploaded(joint.join(header + part for part in parts)), uploaded(header + "".join(parts))
    assert values_of(joined.originals()) == values_of(clean.originals())
    assert [one.type for one in joined.summary.columns] == [one.type for one in clean.summary.columns]
    assert joined.summary.read_as["repeated_headers"] == 2 * header.count("\n")
    assert any("repeat the header" in warning for warning in joined.summary.warnings)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,b\n1,2\na,b\n", {"skip_rows": 0}),
        ("0,1\n5,2\n0,1\n", {"header": True}),
        ("a\nb\na\n", {"header": True}),
        ("a,b\n(m),(s),(t)\n1,2\n3,4\n", {}),
    ],
)
def test_a_row_like_the_header_stays_where_it_may_be_data(text, options):
    assert uploaded(text, **options).summary.rows == 2


def test_joined_sheets_and_large_files_lose_their_headers_too():
    rows = [["a", "b"], ["1.5", "x"], ["2.5", "y"]]
    sheet = b"".join(encode([pl.DataFrame((rows * 2)[1:], rows[0], orient="row")], "xlsx"))
    assert values_of(uploaded(sheet).batches()) == {"a": [1.5, 2.5] * 2, "b": ["x", "y"] * 2}
    text = pl.DataFrame(np.random.default_rng(0).normal(size=(20_000, 4))).write_csv(float_precision=6)
    source = uploaded(text * 2)
    assert b"".join(encode(source.originals(spelled=True), "csv")).decode() == text + text.partition("\n")[2]
    assert len(source.summary.warnings) == 1


@pytest.mark.parametrize("between", ["", "Rome,Italy\n" * 300], ids=["near", "far"])
def test_no_repeat_of_a_first_row_of_words_is_lost(between):
    body = f"Paris,France\nLyon,France\n{between}Paris,France\nRome,Italy\nParis,France\nMilan,Italy"
    source = uploaded(body)
    assert source.summary.rows == body.count("\n") + (not between)
    assert ("header=false" if between else "header=true") in source.summary.warnings[-1]


def test_a_stated_header_of_words_is_left_out_where_it_repeats():
    source = uploaded("city,land\nLyon,France\ncity,land\nRome,Italy\n", header=True)
    assert values_of(source.originals()) == {"city": ["Lyon", "Rome"], "land": ["France", "Italy"]}


def test_a_header_of_numbers_that_may_be_data_stays_and_is_named():
    source = uploaded("0,1,2\n5,3,1\n0,1,2\n4,4,9\n7,1,1\n")
    assert source.summary.rows == 4
    assert "like the header were kept: 1" in source.summary.warnings[-1]


def test_a_header_of_numbers_is_told_from_the_same_numbers_in_a_large_file(block_size):
    values = np.random.default_rng(0).normal(size=(600, 3)).round(4)
    values[500] = [0, 1, 2]
    with block_size(2000):
        source = uploaded(pd.DataFrame(values).to_csv(index=False, float_format="%.4f") * 2)
    assert np.array_equal(pl.concat(source.batches()).to_numpy(), np.tile(values, (2, 1)))


def test_titles_may_differ_and_a_row_like_the_units_is_data_under_no_header():
    part = "Sales in {}\nname,size\n,kg\nAnn,1.5\nBo,2.5\nCy,4\nDi,8\n"
    source = uploaded(part.format("May") + part.format("June") + ",kg\nEd,3\n")
    assert values_of(source.originals())["size"] == [*["1.5", "2.5", "4", "8"] * 2, "kg", "3"]


@pytest.mark.parametrize("kind", [None, "baskets"])
def test_joined_baskets_keep_their_header(kind):
    source = uploaded("order_id,product\nA1,milk\nA1,tea\norder_id,product\nB1,milk\nB1,jam", kind=kind)
    assert values_of(source.batches()) == {"order_id": ["A1", "B1"], "items": [["milk", "tea"], ["milk", "jam"]]}


@pytest.mark.parametrize("joint", ["", ",a,b\n"])
def test_row_numbers_that_start_again_are_no_measurement(joint):
    source = uploaded(f",a,b\n0,1.5,2\n1,2.5,3\n2,2,9\n{joint}0,3.5,1\n1,4.5,7\n2,4,4")
    assert types_of(source) == {"column_0": "identifier", "a": "numeric", "b": "numeric"}
    assert (source.summary.rows, source.summary.id_column) == (6, None)


@pytest.mark.parametrize(
    ("header", "row", "ids"),
    [
        ('"","X","a"', '"{0}",{0},{1}', 2),
        ('"","X.1","X","a"', '"{0}",{0},{0},{1}', 3),
        ('"","X","a"', '"{0}",{1},{1}', 1),
        ('"","X","Y"', '"{0}",{0},{1}', 1),
    ],
)
def test_the_row_numbers_of_each_trip_through_r_are_identifiers(header, row, ids):
    source = uploaded("\n".join([header, *(row.format(at, at * at % 7) for at in range(1, 9))]))
    assert list(types_of(source).values()) == ["identifier"] * ids + ["numeric"] * (header.count(",") + 1 - ids)


@pytest.mark.parametrize(
    ("first", "others", "expected"),
    [(0, 2, "identifier"), (1, 3, "identifier"), (1, 1, "numeric"), (7, 2, "numeric")],
)
def test_row_numbers_with_no_header_are_an_identifier_unless_they_may_be_an_axis(first, others, expected):
    values = np.random.default_rng(0).normal(size=(30, others)).round(3)
    source = uploaded("\n".join(",".join(map(str, [at, *row])) for at, row in enumerate(values, first)))
    assert list(types_of(source).values()) == [expected] + ["numeric"] * others
