"""Dates as people write them, as days since 1970 in UTC. A time with no zone is taken as UTC."""

from collections.abc import Sequence

import polars as pl

DAY_FIRST, MONTH_FIRST = ORDERS = ("day_first", "month_first")
#: Days as a spreadsheet counts them.
SERIAL = "serial"
SERIAL_OF_1970 = 25569

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
_TIME = (
    r"(?:(?:t|,? +)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d+)?))? ?(?<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?<east>[+-])(?<zone_hours>\d\d):?(?<zone_minutes>\d\d)?)?)?"
)
_DATE = (
    rf"(?i)^\s*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?<first>\d{{4}}|\d\d?|{_MONTH})(?:st|nd|rd|th)?[-/. ]+"
    rf"(?<middle>\d\d?|{_MONTH})(?:st|nd|rd|th)?[-/., ]+(?<last>\d{{4}}|\d\d?){_TIME}\s*$"
)
_ISO = r"^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?)?$"
#: Version numbers such as 1.2.10, and lists such as 3 4 12, have the shape of a date with a short year.
_LOOKALIKE = r"^\s*(?:\d\.\d+\.\d\d?|\d+\.\d\.\d\d?|\d+ +\d+ +\d+)\s*$"
_YEAR = r"((?:19|20)\d\d)"
_MONTH_NAME = (
    "(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?)"
)
#: The months in German, French, Spanish, Italian, Dutch and Portuguese, where they start otherwise than in English.
_FOREIGN_MONTHS = {
    "jan": "jän(?:ner)?|ene(?:ro)?|gen(?:naio)?",
    "feb": "f[ée]v(?:r|rier|ereiro)?",
    "mar": "märz?|mrz|maart|mrt|março",
    "apr": "avr(?:il)?|abr(?:il)?",
    "may": "maio?|mag(?:gio)?|mei",
    "jun": "juin|giu(?:gno)?",
    "jul": "juil(?:let)?|lug(?:lio)?",
    "aug": "ao[ûu]t|ago(?:sto)?",
    "sep": "set(?:tembre|embro|iembre)?",
    "oct": "okt(?:ober)?|ott(?:obre)?|out(?:ubro)?",
    "dec": "dez(?:ember|embro)?|déc(?:embre)?|dic(?:i?embre)?",
}
_TRANSLATIONS = {rf"(?i)(?-u:\b)(?:{names})(?-u:\b)": month for month, names in _FOREIGN_MONTHS.items()} | {
    r"(?i) de ": " "
}
#: Spreadsheets write January 2024 so, but a person may mean the 24th of January.
MONTH_AND_YEAR_OR_DAY = rf"(?i){_MONTH_NAME}-(?:[0-2]\d|3[01])"
#: Short forms, and the same in full. A month or a quarter is its first day.
_SHORT_FORMS = {
    rf"{_YEAR}[-/m](0[1-9]|1[0-2])": "${1}-${2}-01",
    rf"(0?[1-9]|1[0-2])/{_YEAR}": "${2}-${1}-01",
    rf"{_MONTH_NAME}[-/., ]*{_YEAR}": "1 ${1} ${2}",
    rf"{_YEAR}[-/ ]{_MONTH_NAME}": "1 ${2} ${1}",
    rf"{_MONTH_NAME}-(\d\d)": "1 ${1} ${2}",
    rf"{_YEAR} ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일] ?(\d.*)?": "${1}-${2}-${3} ${4}",
    rf"[a-z]{{3}} {_MONTH_NAME} +(\d\d?) ([\d:]+(?: utc| gmt| [+-]\d{{4}})?) {_YEAR}": "${2} ${1} ${4} ${3}",
    rf"(\d\d?){_MONTH_NAME}(\d{{4}}|\d\d)(?:[: ](\d.*))?": "${1} ${2} ${3} ${4}",
    **{rf"{_YEAR}[- ]?q{at + 1}|q{at + 1}[-/ ]{_YEAR}": f"${{1}}${{2}}-{3 * at + 1}-01" for at in range(4)},
}


def _whole(pattern: str) -> str:
    return rf"(?i)^\s*(?:{pattern})\s*$"


def _in_full(text: pl.Series) -> pl.Series:
    """With English months, and with the day."""
    if text.str.contains(rf"(?i)(?:^|[-/. ])(?:{'|'.join(_FOREIGN_MONTHS.values())}|de)[-/., ]+[0-9]").any():
        for foreign, english in _TRANSLATIONS.items():
            text = text.str.replace_all(foreign, english)
    if text.str.contains(_whole("|".join(_SHORT_FORMS))).any():
        for short, full in _SHORT_FORMS.items():
            text = text.str.replace(_whole(short), full)
    return text


def has_date_shape(text: pl.Series) -> pl.Series:
    # Most columns of words have no digit, and are spared the long patterns.
    if not (has_digits := text.str.contains("[0-9]")).any():
        return has_digits
    return _in_full(text).str.contains(_DATE) & ~text.str.contains(_LOOKALIKE)


def as_days(text: pl.Series, order: str | None) -> pl.Series:
    """Null for what is no date. `order` settles only the dates that start with two numbers, such as 03/04/2026."""
    return as_days_in(text, [order])[0]


def as_days_in(text: pl.Series, orders: Sequence[str | None]) -> list[pl.Series]:
    """`as_days` for each order. The text is taken apart once, which is most of the work."""
    text = text.alias("text")
    if text.null_count() == len(text):
        return [text.cast(pl.Float64)] * len(orders)
    if text.str.contains(_ISO).all():
        first = text.drop_nulls()[0]
        format = "%Y-%m-%d" if len(first) == len("2026-01-31") else f"%Y-%m-%d{first[10]}%H:%M:%S%.f"
        moments = text.str.to_datetime(format, time_unit="us", strict=False)
        if moments.null_count() == text.null_count():
            return [moments.dt.epoch("us") / 86_400e6] * len(orders)
    text = _in_full(text).str.replace(r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3")
    parts = text.str.to_lowercase().str.extract_groups(_DATE).struct.unnest()
    time = parts.select(_seconds() / 86_400).to_series()
    return [parts.select(_day(order)).to_series() + time for order in orders]


def _day(order: str | None) -> pl.Expr:
    first, middle, last = pl.col("first"), pl.col("middle"), pl.col("last")
    year_first = first.str.contains(r"^\d{4}$")
    month_first = first.str.contains("^[a-z]") | (pl.lit(order == MONTH_FIRST) & middle.str.contains(r"^\d"))
    month_first &= ~year_first
    year = pl.when(year_first).then(first).otherwise(last)
    century = pl.when(year.str.len_bytes() != 2).then(pl.lit("")).when(year < "69").then(pl.lit("20"))
    month = pl.when(month_first).then(first).otherwise(middle).str.head(3)
    month = month.replace({name: str(number) for number, name in enumerate(_MONTHS, 1)})
    day = pl.when(year_first).then(last).when(month_first).then(middle).otherwise(first)
    spelled = century.otherwise(pl.lit("19")) + year + "-" + month + "-" + day
    return pl.when(year.str.len_bytes() > 1).then(spelled.str.to_date("%Y-%m-%d", strict=False).cast(pl.Int32))


def _seconds() -> pl.Expr:
    hour, minute, second, zone_hours, zone_minutes = (
        pl.col(name).cast(pl.Float64, strict=False).fill_null(0)
        for name in ("hour", "minute", "second", "zone_hours", "zone_minutes")
    )
    half = pl.col("half")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    zone = (60 * zone_hours + zone_minutes) * pl.when(pl.col("east") == "-").then(-1).otherwise(1)
    return 60 * (60 * hour + minute - zone) + second
