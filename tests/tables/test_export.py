import csv
import io
import json
import zipfile

import numpy as np
import polars as pl
import pytest

from dendrum.arrays import NOISE, SKIPPED
from dendrum.errors import InputError
from dendrum.tables.export import encode, labelled_rows
from dendrum.tables.features import resolve_features
from tests.support.tables import uploaded

TABLE = "code,size,*\n007,1.50,a\n012,-2,b\n007,,a\n003,1e3,a\n"
LABELS = np.array([0, 1, SKIPPED, NOISE], dtype=np.int32)
SILHOUETTES = np.array([0.5, -0.25, np.nan, np.nan])
NAMES = {0: "Small", 1: "Large"}
RECORDS = [
    {"code": "007", "size": 1.5, "*": "a", "cluster": 0, "cluster_name": "Small", "silhouette": 0.5},
    {"code": "012", "size": -2, "*": "b", "cluster": 1, "cluster_name": "Large", "silhouette": -0.25},
    {"code": "007", "size": None, "*": "a", "cluster": None, "cluster_name": None, "silhouette": None},
    {"code": "003", "size": 1000, "*": "a", "cluster": -1, "cluster_name": None, "silhouette": None},
]


@pytest.fixture(params=[1, 1000])
def source(request, block_size):
    with block_size(request.param):
        return uploaded(TABLE)


def exported(source, format, **options):
    frames = labelled_rows(source, LABELS, NAMES, SILHOUETTES, spelled=format == "csv", **options)
    return b"".join(encode(frames, format))


def test_json_and_parquet_hold_the_same_records(source):
    assert json.loads(exported(source, "json")) == RECORDS
    assert pl.read_parquet(exported(source, "parquet")).to_dicts() == RECORDS


def test_csv_keeps_each_spelling(source):
    assert exported(source, "csv").decode().splitlines() == [
        "code,size,*,cluster,cluster_name,silhouette",
        "007,1.50,a,0,Small,0.5",
        "012,-2,b,1,Large,-0.25",
        "007,,a,,,",
        "003,1e3,a,-1,,",
    ]


def test_one_cluster_and_some_columns(source):
    assert json.loads(exported(source, "json", cluster=1, columns=["size"])) == [
        {"size": -2, "cluster": 1, "cluster_name": "Large", "silhouette": -0.25}
    ]
    with pytest.raises(InputError, match="no column 'weight'"):
        labelled_rows(source, LABELS, NAMES, columns=["weight"])


def test_no_rows_is_still_a_file(source):
    assert exported(source, "json", cluster=9) == b"[]"
    assert exported(source, "csv", cluster=9).count(b"\n") == 1
    assert pl.read_parquet(exported(source, "parquet", cluster=9)).shape == (0, 6)


def test_an_export_can_be_clustered_and_exported_again(source):
    again = uploaded(exported(source, "csv"))
    third = uploaded(exported(again, "csv"))
    assert third.summary.names[6:] == ["dendrum_cluster", "dendrum_cluster_name", "dendrum_silhouette"]
    assert resolve_features(third.summary, {}).names == ["code", "size", "*"]


def test_formulas_stay_text_and_signed_numbers_stay_numbers():
    frame = pl.DataFrame({"=head": ["=1+1", "@a", "-b", "+c", "\t=d", "-1.5", "+2", "e=f"]})
    rows = csv.reader(io.StringIO(b"".join(encode([frame], "csv")).decode()))
    assert [row[0] for row in rows] == ["'=head", "'=1+1", "'@a", "'-b", "'+c", "'\t=d", "-1.5", "+2", "e=f"]
    assert frame["=head"][0] == "=1+1"


def test_json_has_null_for_what_is_not_finite():
    frames = uploaded("a\ninf\nnan\n1\n").originals()
    assert json.loads(b"".join(encode(frames, "json"))) == [{"a": None}, {"a": None}, {"a": 1}]


@pytest.mark.parametrize("format", ["json", "csv", "parquet"])
def test_bytes_come_before_the_last_frame_is_read(format):
    frames = iter([pl.DataFrame({"a": [1.5, 2.5]})] * 5)
    pieces = encode(frames, format)
    assert len(next(pieces) + next(pieces)) > 1
    assert len(list(frames)) >= 3


def test_a_workbook_holds_the_same_records_and_no_formula(source):
    assert pl.read_excel(exported(source, "xlsx")).to_dicts() == RECORDS
    frame = pl.DataFrame({"=head": ["=1+1", "<r>&</r>", "{=A1}"], "n": [-1, 2, 3], "long": [2**62] * 3})
    body = b"".join(encode([frame], "xlsx"))
    assert b"</f>" not in zipfile.ZipFile(io.BytesIO(body)).read("xl/worksheets/sheet1.xml")
    assert pl.read_excel(body).equals(frame.cast({"long": pl.String}))


def test_a_cell_too_long_for_a_sheet_is_named_before_any_byte():
    frame = pl.DataFrame({"a": ["x", "y"], "b": ["&" * 32_767, "é" * 32_768]})
    with pytest.raises(InputError, match="Row 2 has a cell of over 32,767"):
        next(encode([frame[:1], frame], "xlsx"))


def test_negative_numbers_in_any_style_stay_as_they_are():
    frames = uploaded("a;b\n-1,5;-$3\n2,25;$4\n").originals(spelled=True)
    assert b"".join(encode(frames, "csv")) == b'a,b\n"-1,5",-$3\n"2,25",$4\n'


def test_row_values_follow_and_are_null_for_a_skipped_row(source):
    rows = json.loads(exported(source, "json", row_values={"role": pl.Series(["core", "core", "nan", "noise"])}))
    assert [row["role"] for row in rows] == ["core", "core", None, "noise"]


def test_a_long_frame_is_one_json_list_in_several_pieces():
    frame = pl.DataFrame(np.arange(300_000).reshape(-1, 100))
    pieces = list(encode([frame.clear(), frame, frame.clear()], "json"))
    assert len(pieces) > 3
    assert json.loads(b"".join(pieces)) == frame.to_dicts()
