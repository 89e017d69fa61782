import csv
import io
import json
import random

import numpy as np
import polars as pl
import pytest
from marshmallow import ValidationError
from polars.testing import assert_frame_equal
from scipy import stats

from dendrum.errors import InputError, TooLargeError
from dendrum.tables.reading import ReadOptionsSchema, read_table
from dendrum.tables.reading.formats import csv_format
from tests.support.tables import types_of, uploaded, values_of


def any_float(rng):
    return rng.choice([-1, 1]) * rng.choice([0.0, 0.5, rng.random()]) * 10.0 ** rng.choice([0, 0, 3, 15, 300, -300])


def any_word(rng, letters):
    return "".join(rng.choices(letters, k=rng.randint(0, 4)))


CELLS = [
    lambda rng: str(rng.randint(-5, 5)),
    lambda rng: str(rng.randint(-1, 1) * rng.getrandbits(rng.choice([16, 54, 64, 100]))),
    lambda rng: repr(any_float(rng)),
    lambda rng: rng.choice(["1.50", "007", "+3", "1e3", " 4", "NA", "", "inf", "nan", "-0", "2.0"]),
    lambda rng: rng.choice(["true", "false", "TRUE", ""]),
    lambda rng: any_word(rng, 'ab ,"\né'),
]


def text_table(rng):
    rows = rng.randint(1, 12)
    columns = [rng.sample(CELLS, rng.randint(1, 2)) for _ in range(rng.randint(1, 3))]
    table = {f"c{at}": [rng.choice(kinds)(rng) for _ in range(rows)] for at, kinds in enumerate(columns)}
    return {**table, "last": ["z"] * rows}


def any_record(rng):
    optional = {
        "size": rng.choice([None, rng.randint(-99, 99), any_float(rng)]),
        "flag": rng.random() < 0.5,
        "word": any_word(rng, '1a]},"\\é'),
    }
    count = rng.choice([rng.randint(-9, 9), rng.randint(-(2**63), 2**63 - 1)])
    return {"count": count} | {name: value for name, value in optional.items() if rng.random() < 0.6}


def as_csv(table):
    text = io.StringIO()
    csv.writer(text).writerows([list(table), *zip(*table.values(), strict=True)])
    return text.getvalue()


def outline(source):
    return [(c.name, c.type, c.missing, c.distinct, c.min, c.max, c.binary) for c in source.summary.columns]


@pytest.mark.parametrize("seed", [*range(150), 150, 192, 582, 830])
def test_any_csv_comes_back_as_spelled_and_reads_the_same_in_any_blocks(block_size, seed):
    rng = random.Random(seed)
    table, size = text_table(rng), rng.randint(1, 60)
    options = {"header": True, "skip_rows": 0, "skip_footer": 0, "kind": "table"}
    whole = uploaded(as_csv(table), **options)
    with block_size(size):
        pieces = uploaded(as_csv(table), **options)
    spelled = values_of(frame.cast(pl.String).fill_null("") for frame in pieces.originals(spelled=True))
    assert spelled == table
    assert outline(pieces) == outline(whole)
    assert pieces.summary.warnings == whole.summary.warnings
    assert pieces.load().equals(whole.load())
    assert_frame_equal(pl.concat(pieces.originals()), pl.concat(whole.originals()))


@pytest.mark.parametrize("seed", range(60))
def test_any_records_come_back_whatever_the_blocks(block_size, seed):
    rng = random.Random(seed)
    records, size = [any_record(rng) for _ in range(rng.randint(1, 8))], rng.randint(1, 80)
    with block_size(size):
        source = uploaded(json.dumps(records))
    names = source.summary.names
    assert pl.concat(source.originals()).to_dicts() == [{name: row.get(name) for name in names} for row in records]
    assert values_of(source.batches(names[-1:])) == values_of(uploaded(json.dumps(records)).batches(names[-1:]))


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ('[{"a": 1, "b": "w"}, {"b": null, "a": 2.5}]', ["a", "b"]),
        ('[[1, "w"], [2.5, null]]', ["column_0", "column_1"]),
        ('{"columns": ["a", "b"], "rows": [[1, "w"], [2.5, null]]}', ["a", "b"]),
        ('\ufeff {\n"rows": [[1, "w"], [2.5, null]], "columns": ["a", "b"]}\n', ["a", "b"]),
        ("\ufeffa,b\r\n1,w\r\n2.5,\r\n", ["a", "b"]),
    ],
)
def test_every_shape_gives_the_same_table(body, names):
    assert values_of(uploaded(body).batches()) == dict(zip(names, [[1.0, 2.5], ["w", None]], strict=True))


def test_types_are_inferred():
    rows = range(40)
    source = uploaded(
        as_csv(
            {
                "n": [row + 1 for row in rows],
                "customer_id": [row * 7 for row in rows],
                "paid": [row * 3 for row in rows],
                "email": [f"user{row}@example.org" for row in rows],
                "note": [f"this is the note of row {row}" for row in rows],
                "zip": [f"0{row % 3}134" for row in rows],
                "active": [row % 2 == 0 for row in rows],
                "country": ["NA" if row % 2 else "NO" for row in rows],
                "day": [f"2024-01-0{row % 5 + 1}" for row in rows],
                "age": ["NA" if row == 3 else row for row in rows],
            }
        )
    )
    assert list(types_of(source).values()) == [
        *("identifier", "identifier", "numeric", "identifier", "text"),
        *("categorical", "boolean", "categorical", "date", "numeric"),
    ]
    assert [column.missing for column in source.summary.columns] == [0] * 9 + [1]
    assert source.summary.warnings == ()
    assert values_of(source.originals(["zip"]))["zip"][0] == "00134"


def test_a_late_fraction_is_kept_and_a_stray_word_is_named(block_size):
    with block_size(50):
        source = uploaded("a,b\n" + "1,2\n" * 100 + "1.5,oops\n")
    assert types_of(source) == {"a": "numeric", "b": "numeric"}
    assert source.load().row(100) == (1.5, None)
    assert "'oops', in row 100" in source.summary.warnings[0]
    assert values_of(source.originals())["b"][99:] == ["2", "oops"]


@pytest.mark.parametrize("body", ["a\n1\ninf\n1e999\n2\n", '[{"a": 1}, {"a": -Infinity}, {"a": 1e999}, {"a": 2}]'])
def test_infinite_values_are_missing_with_a_warning(body):
    source = uploaded(body)
    assert values_of(source.batches()) == {"a": [1.0, None, None, 2.0]}
    assert source.summary.column("a").missing == 2
    assert "'a' has infinite values" in source.summary.warnings[0]


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1, 1.7e12), (1e200, 0), (1e-200, 0)])
@pytest.mark.parametrize("sigma", [0.1, 1.0])
def test_statistics_equal_numpy_in_any_unit(block_size, unit, offset, sigma):
    base = np.sort(np.random.default_rng(1).lognormal(0, sigma, 20_000))
    values = base * unit + offset
    with block_size(30_000):
        column = uploaded(pl.DataFrame({"v": values}).write_csv()).summary.column("v")
    assert (column.min, column.max) == (values.min(), values.max())
    assert column.mean == pytest.approx(values.mean(), rel=1e-12, abs=0)
    assert column.std == pytest.approx(base.std(ddof=1) * unit, rel=1e-3 if offset else 1e-12, abs=0)
    low, high = np.percentile(values, [1, 99])
    assert column.heavy_tailed == (stats.skew(base) > 1 and high > 10 * low)


def test_odd_names_are_names():
    source = uploaded("*,^a$,a,a,\n1,2,3,4,5\n")
    assert source.summary.names == ["*", "^a$", "a", "a_3", "column_4"]
    assert values_of(source.batches(["^a$", "*"])) == {"^a$": [2.0], "*": [1.0]}
    assert "'a' is repeated" in source.summary.warnings[0]


def test_empty_rows_short_rows_and_a_missing_header_are_reported():
    summary = uploaded("5.1,3.5\n1,2\n\n3\n\n").summary
    assert summary.rows == 3
    assert ["header" in summary.warnings[0], "left out: 1" in summary.warnings[1], "fewer" in summary.warnings[2]] == [
        True
    ] * 3


def test_options_override_the_inference():
    options = ReadOptionsSchema().load({"id_column": "a", "types": "b:categorical, c:boolean"})
    source = uploaded("a,b,c\n5,1,0\n7,2.5,1\n", **options)
    assert values_of(source.batches()) == {"a": ["5", "7"], "b": ["1", "2.5"], "c": [False, True]}
    assert ReadOptionsSchema().load({"types": '{"a,b": "text"}'}) == {"types": {"a,b": "text"}}
    for bad in ["a", "a:number", "{", '{"a": []}']:
        with pytest.raises(ValidationError):
            ReadOptionsSchema().load({"types": bad})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"id_column": "Name"}, "Did you mean 'name'"),
        ({"types": {"zzz": "text"}}, "no column 'zzz'"),
        ({"types": {"name": "numeric"}}, "holds no numbers"),
        ({"types": {"size": "boolean"}}, "other than true and false"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        uploaded("name,size\nx,3\n", **options)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "empty"),
        ("\n\n", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,4,5\n", "Line 3 has 3 fields"),
        ("a,b\n1,2,3\n", "Line 2 has 3 fields"),
        ('a,b\n1,2\n3,"x\n4,y\n', "Line 3 has a quote"),
        ('"a,b\n1,2\n', "Line 1 has a quote"),
        ("a,b\n1,2\n3,é\n".encode("latin-1"), "not utf-8 text, near .*3,"),
        ("a,b\n1,2\n".encode("utf-16"), "UTF-8"),
        ("a,b\n1,\0\n", "NUL"),
        ("[]", "empty"),
        ("[[]]", "empty"),
        ("[{}]", "no fields"),
        ("[[1, 2], [3]]", "Row 1 is a list of 1"),
        ('[{"a": 1}, [3]]', "row 0 is a record"),
        ('[{"a": 1}', "ends too soon"),
        ('[{"a": 1},]', "character 11"),
        ('[{"a": 1}] x', "more text"),
        ('{"a": [1], "b": [2, 3]}', "differ in length"),
        ('{"a": {"x": 1}, "b": {"x": 2}}', "which objects are rows"),
        ('{"table": {"x": [1, 2], "y": [3, 4]}}', "which objects are rows"),
        ('{"columns": ["a"]}', "no 'rows'"),
        ('{"columns": ["a"], "rows": []}', "no rows"),
        ('{"columns": "a", "rows": [[1]]}', "list of names"),
        ('{"columns": ["a"], "rows": [[1, 2]]}', "1 names, and each row has 2"),
        ('[["\\ud83d"]]', "surrogate"),
        ('[{"a\\u0000": 1}]', "NUL"),
        pytest.param("[" * 100_000, "nested", id="deep"),
        pytest.param("[[" + "9" * 5000 + "]]", "digits", id="long number"),
    ],
)
def test_bad_input_names_its_cause(body, cause):
    with pytest.raises(InputError, match=cause):
        uploaded(body)


@pytest.mark.parametrize("size", [1, 1000])
def test_stray_quotes_never_run_rows_together(block_size, size):
    with block_size(size):
        source = uploaded('a,b\n1,5" disk\n2,x\n3,8" disk\n4,3"\n')
    assert values_of(source.originals())["b"] == ['5" disk', "x", '8" disk', '3"']


def test_an_unclosed_quote_does_not_swallow_the_file(block_size, monkeypatch):
    monkeypatch.setattr(csv_format, "MAX_ROW_CHARACTERS", 1000)
    with block_size(10), pytest.raises(TooLargeError, match="never closed"):
        uploaded('a,b\n1,"x\n' + "1,2\n" * 1000)


@pytest.mark.parametrize(
    "body", [b"a,b\n" + b"1,2\n" * 100_000, json.dumps([[1, 2]] * 50_000).encode()], ids=["csv", "json"]
)
def test_chunks_come_before_the_file_is_read(block_size, body):
    stream = io.BytesIO(body)
    with block_size(1000):
        next(read_table(stream).chunks())
    assert stream.tell() < len(body) / 10


def test_padding_is_kept_beside_a_cell_that_needs_the_slow_parser():
    assert values_of(uploaded('a,b\n1, x\n2,""","\n').originals())["b"] == [" x", '",']


@pytest.mark.parametrize("block", [16, 1 << 20])
@pytest.mark.parametrize("name", ["data", "values", "items", "rows"])
def test_a_json_column_may_have_the_name_of_the_rows(block_size, block, name):
    for table in ({name: [1.5, 2, 7], "b": ["p", "q", "r"]}, {"b": [4, 5, 9], name: [1, 2, 7]}, {name: [1, 2, 7]}):
        with block_size(block):
            assert values_of(uploaded(json.dumps(table)).originals()) == table


def test_a_json_column_of_vectors_may_be_named_data():
    table = {"data": [[1.5, 2], [3, 4], [5, 6]], "name": ["p", "q", "r"]}
    assert values_of(uploaded(json.dumps(table)).originals()) == table


def test_years_with_a_gap_are_a_header():
    body = "1990,1991,1992,1994,1995\n" + "".join(f"{at},7,3,{at * at},5\n" for at in range(9))
    assert uploaded(body).summary.names == ["1990", "1991", "1992", "1994", "1995"]


@pytest.mark.parametrize("block", [60, 1 << 20])
@pytest.mark.parametrize("before", [{}, {"count": 30}])
def test_json_records_may_stand_under_any_key(block_size, block, before):
    records = [{"a": at * 1.5, "b": at % 4} for at in range(30)]
    with block_size(block):
        for body in (before | {"customers": records}, {"fields": [{"id": "a"}], "data": records}):
            assert pl.concat(uploaded(json.dumps(body)).originals()).to_dicts() == records


def test_commas_within_the_quotes_of_write_table_part_nothing():
    source = uploaded('"name" "x"\n"1" "Smith, J" 3\n"2" "Lee, K" 4')
    assert values_of(source.originals()) == {"column_0": [1, 2], "name": ["Smith, J", "Lee, K"], "x": [3, 4]}
