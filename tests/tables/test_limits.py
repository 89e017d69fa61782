import gzip
import io
import json

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow.parquet import write_table

import dendrum
from dendrum.errors import InputError, TooLargeError
from dendrum.settings import Settings
from dendrum.tables.reading import Limits, options
from dendrum.tables.reading.formats import columnar
from tests.support.tables import uploaded


def parquet(rows):
    file = io.BytesIO()
    pl.DataFrame({"a": [1] * rows}).write_parquet(file)
    return file.getvalue()


def workbook(row, column):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "a")
        sheet.write(row, column, 1)
    return file.getvalue()


@pytest.mark.parametrize(
    ("setting", "most", "body"),
    [
        ("max_rows", 2, "a\n1\n2\n3\n"),
        ("max_rows", 2, parquet(3)),
        ("max_columns", 2, "a,b,c\n1,2,3\n"),
        ("max_columns", 2, '[{"a": 1}, {"b": 1}, {"c": 1}]'),
        ("max_cell_bytes", 5, "a\nlonger\n"),
        ("max_json_depth", 2, '[{"a": [[[1]]]}]'),
        ("max_unpacked_bytes", 1000, gzip.compress(b"a\n" + b"1\n" * 1000)),
        ("max_unpacked_bytes", 1000, parquet(1000)),
        ("max_unpack_ratio", 100, gzip.compress(b"a\n" + b"1\n" * 100_000)),
        ("max_workbook_bytes", 1000, workbook(1, 0)),
        ("max_held_cells", Settings.max_held_cells, workbook(1_000_000, 16_000)),
        ("max_held_cells", 1000, json.dumps([{f"key {n}": 1} for n in range(100)])),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("max") else "",
)
def test_a_refusal_names_the_limit_and_its_setting(monkeypatch, setting, most, body):
    monkeypatch.setattr(options, "_ALWAYS_UNPACKED_BYTES", 0)
    with pytest.raises(TooLargeError, match=f"more than {most:,} .*DENDRUM_{setting.upper()}"):
        uploaded(body, limits=Limits(Settings(**{setting: most})))


def arrow(column, layout, compression):
    table, file = pa.table({"a": column}), io.BytesIO()
    with layout(file, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
        writer.write_table(table)
    return file.getvalue()


@pytest.mark.parametrize("layout", [pa.ipc.new_file, pa.ipc.new_stream])
@pytest.mark.parametrize("compression", ["zstd", "lz4"])
@pytest.mark.parametrize("column", [pa.array([0] * 100_000), pa.array(["x" * 800_000]).dictionary_encode()], ids=len)
@pytest.mark.parametrize(("setting", "most"), [("max_unpacked_bytes", 700_000), ("max_unpack_ratio", 50)])
def test_an_arrow_batch_is_measured_before_it_is_unpacked(monkeypatch, layout, compression, column, setting, most):
    body = arrow(column, layout, compression)
    assert uploaded(body).summary.rows == len(column)
    monkeypatch.setattr(options, "_ALWAYS_UNPACKED_BYTES", 0)
    monkeypatch.setattr(columnar, "_gathered", lambda _: pytest.fail("A batch was asked for."))
    with pytest.raises(TooLargeError, match=setting.upper()):
        uploaded(body, limits=Limits(Settings(**{setting: most})))


@pytest.mark.parametrize("layout", [pa.ipc.new_file, pa.ipc.new_stream])
def test_an_arrow_file_that_is_cut_short_is_refused(layout):
    body = arrow(pa.array(range(1000)), layout, "zstd")
    for length in range(8, len(body) - 16, 37):
        with pytest.raises(InputError):
            uploaded(body[:length])


def test_a_long_text_that_parquet_holds_once_is_unpacked_a_batch_at_a_time():
    column, file = pa.DictionaryArray.from_arrays(np.zeros(3000, np.int32), ["x" * 100_000]), io.BytesIO()
    write_table(pa.table({"a": column}), file, store_schema=False)
    file.seek(0)
    (first,) = next(columnar.ParquetFormat(file, options.ReadOptions()).batches())
    assert first.dtype == pl.String
    assert first.str.len_bytes().sum() < 20_000_000


def test_the_library_takes_its_limits_from_the_environment(monkeypatch):
    table = {"text": ["x" * (Settings.max_cell_bytes + 1), "y"]}
    with pytest.raises(TooLargeError, match="DENDRUM_MAX_CELL_BYTES"):
        dendrum.read(table)
    monkeypatch.setenv("DENDRUM_MAX_CELL_BYTES", str(2 * Settings.max_cell_bytes))
    assert dendrum.read(table).summary.rows == 2
