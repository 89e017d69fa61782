"""Codes, amounts and totals, as the tables of a shop or an office have them."""

import json

import numpy as np
import polars as pl
import pytest

import dendrum
from dendrum.tables.export import encode, labelled_rows
from tests.support.tables import types_of, uploaded, values_of

ROWS = 60
#: Among measurements, these lose nothing as numbers.
SAME_VALUE = {"+14155551234": 14155551234, "1E5": 100_000}


def beside_a_measurement(name, cells):
    measurement = np.random.default_rng(1).random(len(cells)).round(3)
    return pl.DataFrame({"m": measurement, name: [str(cell) for cell in cells]}).write_csv()


def between(low, high):
    return np.random.default_rng(0).integers(low, high, ROWS).tolist()


def skewed(usual):
    return np.random.default_rng(0).lognormal(np.log(usual), 1, ROWS).astype(int).tolist()


def bell(usual):
    return np.random.default_rng(0).normal(usual, usual / 8, ROWS).astype(int).tolist()


def small_counts():
    return np.random.default_rng(0).negative_binomial(3, 0.5, ROWS).tolist()


def issued():
    return np.random.default_rng(0).choice(200, ROWS, replace=False).tolist()


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        *((name, skewed(800), "numeric") for name in ("linesCode", "code", "dead_code", "customer_num", "index")),
        *((name, skewed(3), "numeric") for name in ("order_num", "item_no", "claim_number", "no_of_children")),
        *((name, between(1, 90), "numeric") for name in ("Count of Order ID", "n_user_id", "id_length", "lines_code")),
        *((name, range(1, 61), "numeric") for name in ("week", "age_years", "dose_mg")),
        *((name, range(1750, 2020), "numeric") for name in ("fiscal_year", "price", "wavelength_nm")),
        *((name, between(10, 9000), "numeric") for name in ("TaxCode", "code", "test_code", "income_zip", "sales_sku")),
        *((name, bell(500), "numeric") for name in ("TaxCode", "linesCode", "order_num", "mach_number", "triglycerid")),
        *((name, bell(5000), "numeric") for name in ("TaxCode", "SourceCode", "customer_num", "reynolds_no")),
        *((name, small_counts(), "numeric") for name in ("TaxCode", "dead_code", "case_number", "docno", "numbids")),
        *((name, between(1, 900), "numeric") for name in ("amount_paid", "uric_acid", "Liquid", "bid", "covid", "NO")),
        *((name, between(1, 900), "identifier") for name in ("townid", "schoolid", "idcase", "GEOID", "PID", "obsno")),
        *((name, issued(), "identifier") for name in ("TaxCode", "ticket_code", "house_number", "villnum", "Subj")),
        *((name, [1, 2, 3, 4] * 15, "categorical") for name in ("TaxCode", "statecode", "partyid", "race_code")),
        *((name, between(1, 30), "numeric") for name in ("Madrid", "Valladolid", "orchid")),
        ("David", [1, 2, 3, 4, 5] * 12, "numeric"),
        ("invoice_no", [*range(1001, 1500), 90001], "identifier"),
        ("has_id", [0, 1] * 30, "numeric"),
        ("Month", [f"{2000 + at // 3} {['Jan', 'Apr', 'Aug'][at % 3]}" for at in range(ROWS)], "date"),
        ("population", sorted(skewed(10**6)), "numeric"),
        ("customer_num", between(1, 9000), "identifier"),
        ("customer_no", [*range(1, 21)] * 3, "identifier"),
        ("Subject", [*range(1, 21)] * 3, "identifier"),
        ("patient", [0, 1] * 30, "numeric"),
        ("customer_id", skewed(800), "identifier"),
        ("index", np.random.default_rng(0).permutation(ROWS), "identifier"),
        ("country_code", skewed(80), "identifier"),
        ("exit_code", [0, 0, 0, 1, 2, 137] * 10, "categorical"),
        ("tariff_code", between(1000, 9999), "identifier"),
        ("last_login", between(45_000, 46_000), "date"),
        ("salary", between(45_000, 46_000), "numeric"),
        ("shipped", between(20_000, 46_000), "numeric"),
        ("season", [f"{year}-{year % 100 + 1}" for year in range(2012, 2022)] * 6, "categorical"),
        ("PostalCode", [10001, 94105] * 30, "categorical"),
        ("ZIP5", [10001, 94105] * 30, "categorical"),
        ("phoneNumber", between(4150000000, 4159999999), "identifier"),
        ("mobile", between(4150000000, 4159999999), "identifier"),
        ("contact", [f"+1{n}" for n in between(4150000000, 4159999999)], "identifier"),
        ("policy_number", between(50_000, 90_000), "identifier"),
        ("barcode", between(10**12, 10**13), "identifier"),
        ("tweet", between(10**17, 10**18), "identifier"),
        ("parcel", [f"{n}123" for n in between(10**17, 10**18)], "identifier"),
        ("seq", range(1001, 1001 + ROWS), "identifier"),
        ("line", range(1, 1 + ROWS), "identifier"),
        ("sort_code", ["20-04-15", "11-12-13"] * 30, "categorical"),
        ("created_at", between(45_000, 46_000), "date"),
        ("time", range(ROWS), "numeric"),
        ("timestamp_ns", between(10**18, 2 * 10**18), "numeric"),
        ("mass", [f"{n}e24" for n in between(1, 900)], "numeric"),
        ("change", [f"{n:+}" for n in between(-(10**8), 10**8)], "numeric"),
        ("mobile", between(0, 500), "numeric"),
        ("lines_of_code", between(10, 9000), "numeric"),
        ("LinesOfCode", between(10, 9000), "numeric"),
        ("id_count", between(1, 500), "numeric"),
        ("sales_to_date", between(10_000, 70_000), "numeric"),
        ("created_tickets", between(10_000, 70_000), "numeric"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_codes_are_told_from_amounts(name, cells, expected):
    assert types_of(uploaded(beside_a_measurement(name, cells)))[name] == expected


@pytest.mark.parametrize("type", ["identifier", "categorical", "text"])
@pytest.mark.parametrize("cells", [["1.1", "1.10", "1.2"], ["1E5", "12E3", "7"], ["+4915112345", "+4412345678", "9"]])
def test_a_code_that_spells_a_number_is_handed_back_as_it_came(cells, type):
    assert values_of(uploaded(beside_a_measurement("c", cells), types={"c": type}).originals())["c"] == cells


@pytest.mark.parametrize("other", ['"b, c"', "0012"])
@pytest.mark.parametrize("spelling", ["{:.2f}", "{}"])
@pytest.mark.parametrize(
    "late", ["007", "-007", "12345678901234567891", "9007199254740993", "1234567890123456.78", "+14155551234", "1E5"]
)
def test_a_late_code_among_measurements_keeps_its_spelling(block_size, late, spelling, other):
    lines = [f"{other},{spelling.format(round(value, 2))}\n" for value in np.random.default_rng(0).random(1500) * 99]
    lines[1200] = f"{other},{late}\n"
    with block_size(3000):
        source = uploaded("name,value\n" + "".join(lines))
    assert values_of(source.originals())["value"][1200] == SAME_VALUE.get(late, late)
    assert b"".join(encode(source.originals(spelled=True), "csv")).decode() == "name,value\n" + "".join(lines)


@pytest.mark.parametrize(("others", "missing"), [(["EMEA", "APAC"], 0), (["MALE", "FEMALE"], 20)])
def test_na_among_sales_regions_is_north_america(others, missing):
    assert uploaded(beside_a_measurement("c", ["NA", *others] * 20)).summary.column("c").missing == missing


def test_the_dash_of_the_accounting_format_is_zero():
    source = uploaded(beside_a_measurement("paid", [" $ 1,200.00 ", " $ (45.00)", " $ -   "]))
    assert values_of(source.originals())["paid"] == [1200, -45, 0]


@pytest.mark.parametrize("block", [100, 1 << 20])
@pytest.mark.parametrize("label", ["", "All", "TOTAL (all regions)", "Gesamtergebnis", "合計"])
def test_a_last_row_of_sums_is_left_out_whatever_its_label(block_size, label, block):
    units, prices = between(1, 50), between(100, 900)
    body = "region,units,price\n" + "".join(f"r{u % 3},{u},{p}\n" for u, p in zip(units, prices, strict=True))
    body += f"{label},{sum(units)},{np.mean(prices):.1f}\n"
    with block_size(block):
        source = uploaded(body)
    assert values_of(source.originals())["units"] == units
    assert source.summary.column("units").max == max(units)
    assert "left out: 1" in source.summary.warnings[0]
    assert uploaded(body, skip_footer=0).summary.rows == ROWS + 1


@pytest.mark.parametrize(
    "cells", [[1, 2, 3, 6], [10**9, *range(1, 20), 10**9], [*range(-9, 10), 0], [0] * 20 + [1, 1, 2]]
)
def test_a_last_row_that_is_a_sum_by_chance_stays(cells):
    assert uploaded(beside_a_measurement("c", cells)).summary.rows == len(cells)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["North", "North", "North Total", "South", "South"], "'North Total'. If those rows add up others"),
        (["2026-01-02"] * 30 + ["tbd"], "The first is 'tbd', in row 30."),
        (["13/01/2026"] * 30 + ["01/14/2026"], "The first is '01/14/2026', in row 30."),
        (["13/01/2026", "01/14/2026", "03/04/2026"] * 9, "mostly dates"),
    ],
)
def test_what_may_mislead_is_named(cells, words):
    assert words in " ".join(uploaded(beside_a_measurement("c", cells)).summary.warnings)


@pytest.mark.parametrize("body", ['[{"c": [1152921504606846977, 2]}]', 'c\n"[1152921504606846977, 2]"\n'])
def test_a_list_of_long_ids_is_no_vector(body):
    assert values_of(uploaded(body).originals())["c"] == ["[1152921504606846977, 2]"]


@pytest.mark.parametrize("format", ["csv", "json", "parquet", "xlsx"])
def test_exported_baskets_are_baskets_again(format):
    source = uploaded("milk,bread\nbeer\nmilk,bread,jam\nbeer,chips\n", kind="baskets")
    rows = labelled_rows(source, np.array([0, 1, 0, 1]), {0: "a", 1: "b"}, spelled=format == "csv")
    again = uploaded(b"".join(encode(rows, format)))
    assert values_of(again.originals())["items"] == values_of(source.originals())["items"]


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["1. März 2026", "13. Okt. 2026", "5. Mai 2026"], ["2026-03-01", "2026-10-13", "2026-05-05"]),
        (["3 de enero de 2026", "4 dic 2025", "9 de marzo de 2026"], ["2026-01-03", "2025-12-04", "2026-03-09"]),
        (["2 août 2026", "3 févr. 2026", "14-déc-2025"], ["2026-08-02", "2026-02-03", "2025-12-14"]),
        (["Jan-24", "Dez-24", "May-25"], ["2024-01-01", "2024-12-01", "2025-05-01"]),
        (["2026年3月4日", "2026年12月31日 12:00", "2026년 1월 2일"], ["2026-03-04", "2026-12-31T12", "2026-01-02"]),
        (["Wed Mar  4 06:00:00 2026", "Thu Mar 12 00:00:00 +0000 2026"], ["2026-03-04T06", "2026-03-12"]),
    ],
)
def test_dates_of_other_locales_and_programs(cells, days):
    expected = np.array(days, "datetime64[h]").astype(int) / 24
    assert values_of(uploaded(beside_a_measurement("c", cells)).batches())["c"] == expected.tolist()


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1.2M", "$350K", "$2bn", "$900"], [1.2e6, 350e3, 2e9, 900]),
        (["53.-", "12.50", "7.-"], [53, 12.5, 7]),
        (["53,- €", "12,50 €", "7,- €"], [53, 12.5, 7]),
        (["950,-", "1.250,-", "7,-"], [950, 1250, 7]),
        (["1:02:03", "59:10", "0:07.5"], [3723, 3550, 7.5]),
        (["08:10", "09:00", "17:45"], [490, 540, 1065]),
    ],
)
def test_amounts_in_shorthand_are_measurements(cells, numbers):
    source = uploaded(beside_a_measurement("c", cells))
    assert values_of(source.batches())["c"] == numbers
    assert values_of(source.originals())["c"] == (cells if ":" in cells[0] else numbers)


@pytest.mark.parametrize(
    ("cells", "numbers", "message"),
    [
        (["7.5", "7:30"] + ["8"] * 10, [7.5, None] + [8] * 10, "The first is '7:30'"),
        (["08:10", "08:10:30", "09:00:00"], [490, 29_430, 32_400], "read as minutes and seconds"),
        (["Jan-30", "Jan-31", "Feb-01"], [21_915, 22_280, 11_354], "read as a month and a year"),
    ],
)
def test_cells_that_may_be_on_another_scale_are_named(cells, numbers, message):
    source = uploaded(beside_a_measurement("c", cells))
    assert values_of(source.batches())["c"] == numbers
    assert [message in warning for warning in source.summary.warnings] == [True]


def test_a_bare_number_among_clocks_is_refused_unless_it_is_zero():
    with pytest.raises(dendrum.InputError, match="'8' among clocks"):
        uploaded(body := beside_a_measurement("c", ["7:30", "8", "6:45"]))
    assert types_of(uploaded(body, types={"c": "text"}))["c"] == "text"
    assert values_of(uploaded(beside_a_measurement("c", ["7:30", "0", "6:45"])).batches())["c"] == [450, 0, 405]


def test_times_of_day_over_numbers_are_headings():
    source = uploaded("household,00:00,00:30,01:00\n" + "".join(f"H{n},0.{n},1.{n},2.{n}\n" for n in range(1, 9)))
    assert (list(types_of(source)), source.summary.rows) == (["household", "00:00", "00:30", "01:00"], 8)


def test_a_long_json_column_of_records_is_one_more_column():
    rows = 60_000
    body = json.dumps({"x": [n % 7 / 2 for n in range(rows)], "address": [{"street": "A Street " * 5}] * rows})
    assert len(types_of(uploaded(body))) == 2


def test_a_count_of_rows_below_the_table_is_a_note():
    assert uploaded(beside_a_measurement("c", between(1, 90)) + f"({ROWS} rows)\n").summary.rows == ROWS


def test_ticks_among_blanks_are_yes_and_no():
    source = uploaded(beside_a_measurement("member", ["x", "", "X", "", ""]))
    assert values_of(source.batches())["member"] == [True, False, True, False, False]
    assert values_of(source.originals())["member"] == ["x", None, "X", None, None]
    result = dendrum.cluster(source, k=2, columns=["member"])
    assert result.labels.tolist() == [1, 0, 1, 0, 0]
    assert result.assign([{"member": "x"}, {"member": None}, {"member": True}]).labels.tolist() == [1, 0, 1]
