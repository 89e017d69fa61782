"""Numbers as people write them: 1.234,5 and $1,200, (3.50) and 12 %, 5 kg."""

import polars as pl

_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|Rs\.?|kr\.?)"
#: Any word after a space may be a unit. Without the space it must be one of these, since 12A and 3rd are no numbers.
_UNIT = rf"(?:\s*(?:{_CURRENCY}|%|‰|°[CF]?|[kmµ]?g|[kcmµ]?m|m?[lL]|lbs?|oz|ft|m?s|min|h)|\s+[\pL/²³]{{1,8}})"
_MINUS = "\\-\N{MINUS SIGN}\N{EN DASH}"
_SIGN = rf"[+({_MINUS}]?"
_APOSTROPHES = "'\N{RIGHT SINGLE QUOTATION MARK}"
_EXPONENT = r"[eE][-+]?\d+"
_AMOUNT = r"^(\s*[-+]?\p{Sc}\s*[0-9.,]*[0-9])\s?"
#: Ways with money, and the same in plain digits: an accountant's `$ -`, the round price `53,-`, and `$1.2M`.
_SHORTHANDS = {
    r"^\s*(?:(\p{Sc})\s*-|-\s*(\p{Sc}))\s*$": "${1}0${2}",
    rf"([0-9][.,])[{_MINUS}](\s*\p{{Sc}}?\s*)$": "${1}00${2}",
    **{rf"{_AMOUNT}(?:{factor})\s*$": f"${{1}}e{power}" for factor, power in (("[kK]", 3), ("M", 6), ("B|bn", 9))},
}
#: A duration or a time of day.
CLOCK = r"^\s*[0-9]{1,4}(?::[0-5][0-9]){1,2}(?:\.[0-9]+)?\s*$"
CLOCK_UNIT = ":"


def _digits(decimal: str) -> str:
    groups = r"(?:(?:,\d\d)*,\d{3})+" if decimal == "." else r"(?:\.\d{3})+"
    whole = rf"[1-9]\d{{0,2}}(?:{groups}|(?:[\p{{Zs}}{_APOSTROPHES}]\d{{3}})+)|\d+"
    return rf"(?:(?:{whole})(?:[{decimal}]\d+)?|[{decimal}]\d+)(?:{_EXPONENT})?"


def _numeral(digits: str) -> str:
    return rf"^\s*{_SIGN}(?:{_CURRENCY}\s*{_SIGN})?(?:{digits})[-)]?{_UNIT}?\)?\s*$"


_NUMERAL = {mark: _numeral(_digits(mark)) for mark in ".,"}
_ANY_NUMERAL = _numeral(f"{_digits('.')}|{_digits(',')}") + f"|{CLOCK}"


def is_numeral(text: pl.Series) -> pl.Series:
    return _narrowed(text).str.contains(_ANY_NUMERAL)


def _narrowed(text: pl.Series) -> pl.Series:
    """With plain digits and marks in place of full-width ones, and of shorthands."""
    if text.str.contains("|".join(_SHORTHANDS)).any():
        for short, full in _SHORTHANDS.items():
            text = text.str.replace(short, full)
    return text.str.normalize("NFKC") if text.str.contains("[\uff10-\uff19]").any() else text


def decimal_evidence(text: pl.Series) -> tuple[int, int, str | None]:
    """How many cells are numbers only with a decimal point, how many only with a comma, and one that is both ways."""
    marked = _narrowed(text.filter(text.str.contains(rf"[.,][\d{_MINUS}]")))
    point, comma = marked.str.contains(_NUMERAL["."]), marked.str.contains(_NUMERAL[","])
    return int((point & ~comma).sum()), int((comma & ~point).sum()), next(iter(marked.filter(point & comma)), None)


def read_bare(text: pl.Series, decimal: str) -> pl.Series:
    """The numbers that have no more than padding and the decimal mark. This is many times as fast as `read`."""
    bare = text.str.strip_chars()
    if decimal == ",":
        bare = bare.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
    return bare.cast(pl.Float64, strict=False)


def read(text: pl.Series, decimal: str) -> tuple[pl.Series, pl.Series]:
    """Each cell's number, or null, and its unit, which may be empty."""
    if (is_clock := text.str.contains(CLOCK).fill_null(False)).any():
        numbers, units = read(text.set(is_clock, None), decimal)
        return _in_sixties(text).zip_with(is_clock, numbers), units.set(is_clock, CLOCK_UNIT)
    text = _narrowed(text)
    text = text.zip_with(text.str.contains(_NUMERAL[decimal]).fill_null(False), text.clear(len(text)))
    digits = text.str.extract(rf"(?:[A-Za-z]\.)?([.,]?\d(?:[\d.,\s{_APOSTROPHES}]*\d)?(?:{_EXPONENT})?)")
    digits = digits.str.replace_all(rf"[^\deE+{decimal}-]", "").str.replace(",", ".", literal=True)
    numbers = digits.cast(pl.Float64, strict=False)
    is_negative = text.str.contains(rf"^\D*[{_MINUS}]|\d-|\(.*\)").fill_null(False)
    units = text.str.replace_all(rf"{_EXPONENT}|[\d\s.,()+{_APOSTROPHES}{_MINUS}]", "")
    # One year and two years have one unit.
    return (-numbers).zip_with(is_negative, numbers), units.str.replace(r"^(\pL{2,})s$", "$1")


def _in_sixties(clocks: pl.Series) -> pl.Series:
    """Counted in the last field's unit: 1:02:03 is 3723, and 8:10 is 490."""
    fields = clocks.str.strip_chars().str.split(":")
    last, middle, first = (fields.list.get(-at, null_on_oob=True).cast(pl.Float64, strict=False) for at in (1, 2, 3))
    return last + 60 * (middle + 60 * first.fill_null(0))
