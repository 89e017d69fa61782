"""Columns of text to their stored form (see `cells`): the numbers and vectors in them, with their spellings."""

import polars as pl

from dendrum.errors import InputError
from dendrum.tables import dates, numerals
from dendrum.tables.cells import EXACT_INTEGERS, VECTORS, with_text
from dendrum.tables.reading.format import Batch, Format
from dendrum.tables.summary import WORD_TYPES
from dendrum.tables.words import says_nothing

#: Enough cells to tell which cast is worth trying on a whole chunk.
_PROBE = 64
_VECTOR = r"^\s*\[\s*[-+.\d][-+.\deE,;\s]*\]\s*$"


class Packer:
    """Each column keeps the decimal mark and the unit that its first such cells showed."""

    def __init__(self, format: Format) -> None:
        self._format = format
        self._marks: dict[int, str] = {}
        self._units: dict[int, str] = {}
        self._mixed_units: set[int] = set()
        self._clock_fields: dict[int, set[int]] = {}
        #: The mark that the file's columns point to so far.
        self._votes = {".": 0, ",": 0}

    def pack(self, batch: Batch) -> Batch:
        texts = {position: column.alias("") for position, column in enumerate(batch) if column.dtype == pl.String}
        plain = {position: _plain_values(text) for position, text in texts.items()}
        styled = {
            position for position, text in texts.items() if self._has_styled_numbers(position, text, plain[position])
        }
        if styled or self._format.may_use_decimal_comma or self._format.options.decimal:
            # Measurements that the format has already parsed had points.
            self._votes["."] += self._format.is_all_text and len(texts) < len(batch)
            has_floats = {position for position, values in plain.items() if values.dtype == pl.Float64}
            self._settle_marks({position: texts[position] for position in sorted(styled | has_floats)}, plain)
        packed = list(batch)
        for position, text in texts.items():
            values = plain[position]
            if position in styled or self._marks.get(position) == ",":
                values = self._styled_values(position, text, values)
            is_plain = values is plain[position] and values.null_count() == text.null_count()
            (self._format.plain_columns.add if is_plain else self._format.plain_columns.discard)(position)
            packed[position] = _stored(text, values)
        return packed

    def report(self) -> None:
        format = self._format
        commas = [format.name_of(position) for position, mark in self._marks.items() if mark == ","]
        if commas or format.is_all_text:
            format.read_as["decimal"] = "," if commas else "."
        if commas and len(commas) < len(self._marks):
            format.read_as["decimal_comma_in"] = commas
        if self._units:
            format.read_as["units"] = {format.name_of(position): unit for position, unit in self._units.items()}

    def _has_styled_numbers(self, position: int, text: pl.Series, values: pl.Series) -> bool:
        """Whether the column is mostly numbers, and some are more than Python would read."""
        if values.null_count() == text.null_count():
            return False
        if self._format.options.types.get(self._format.name_of(position)) in (*WORD_TYPES, "date"):
            return False
        rest = text.filter(values.is_null()).drop_nulls()
        if dates.has_date_shape(rest.head(_PROBE)).all():
            return False  # 2026 Apr is no number with a unit.
        styled = int(numerals.is_numeral(rest).sum())
        if not styled or position in self._marks or position in self._units:
            return bool(styled)
        blanks = int(says_nothing(rest).sum())
        return values.count() + styled >= len(rest) - styled - blanks

    def _settle_marks(self, texts: dict[int, pl.Series], plain: dict[int, pl.Series]) -> None:
        format, doubts = self._format, {}
        for position, text in texts.items():
            if position in self._marks:
                continue
            points, commas, doubt = numerals.decimal_evidence(text)
            if position in format.own_numbers and plain[position].null_count() == text.null_count():
                continue
            if format.options.decimal and (points or commas or doubt):
                self._marks[position] = format.options.decimal
            elif points or commas:
                self._marks[position] = mark = "," if commas > points else "."
                self._votes[mark] += 1
            elif doubt:
                doubts[position] = doubt
        for position, doubt in doubts.items():
            if bool(self._votes["."]) != bool(self._votes[","]):
                self._marks[position] = "." if self._votes["."] else ","
            elif "," not in doubt and not format.may_use_decimal_comma:
                self._marks[position] = "."
            else:
                raise InputError(
                    f"Column {format.name_of(position)!r} has numbers such as {doubt.strip()!r}, whose mark may part "
                    "thousands or start decimals. Say which mark starts decimals: add decimal=point or decimal=comma."
                )

    def _styled_values(self, position: int, text: pl.Series, plain: pl.Series) -> pl.Series:
        mark = self._marks.get(position, ".")
        numbers = numerals.read_bare(text, mark).fill_nan(None)
        rest = (numbers.is_null() & text.is_not_null()).arg_true()
        if len(rest):
            numbers.scatter(rest, self._in_one_unit(position, *numerals.read(text.gather(rest), mark), numbers.count()))
        if self._units.get(position) == numerals.CLOCK_UNIT:
            self._check_clocks(position, text, numbers)
        if plain.dtype != pl.Float64 and position not in self._marks:
            styled = numbers.filter(plain.is_null())
            if ((styled == styled.floor()) & (styled.abs() < EXACT_INTEGERS)).all():
                return plain.cast(pl.Int64).fill_null(numbers.cast(pl.Int64, strict=False))
        if not plain.dtype.is_numeric():
            return numbers
        plain = plain.cast(pl.Float64)
        return plain.fill_null(numbers) if position in self._format.own_numbers else numbers.fill_null(plain)

    def _check_clocks(self, position: int, text: pl.Series, numbers: pl.Series) -> None:
        name, is_clock = self._format.name_of(position), text.str.contains(numerals.CLOCK)
        if len(bare := text.filter(~is_clock & (numbers != 0))):
            raise InputError(
                f"Column {name!r} has {bare[0].strip()!r} among clocks, where it may be hours, minutes or seconds. "
                f"Write it as a clock, or add types={name}:text."
            )
        seen = self._clock_fields.setdefault(position, set())
        was_mixed = len(seen) > 1
        seen.update(text.filter(is_clock).str.count_matches(":").unique())
        if len(seen) > 1 and not was_mixed:
            self._format.warnings.append(
                f"Column {name!r} has clocks of two fields and of three. The short ones were "
                "read as minutes and seconds. If they are hours and minutes, add :00 to them."
            )

    def _in_one_unit(self, position: int, numbers: pl.Series, units: pl.Series, bare: int) -> pl.Series:
        """5 kg and 300 g are not 5 and 300, so a cell in another unit is no number of this column."""
        named = units.filter(units != "")
        if not len(named):
            return numbers
        commonest = named.mode().sort()[0]
        # A word after a few numbers may be a factor, as in 5 million, and a clock counts in other units than they do.
        is_symbol = not commonest.isalpha() and commonest != numerals.CLOCK_UNIT
        if position not in self._units and (is_symbol or len(named) >= bare):
            self._units[position] = commonest
        if position not in self._mixed_units and len(kinds := named.unique().sort()) > 1:
            self._mixed_units.add(position)
            self._format.warnings.append(
                f"Column {self._format.name_of(position)!r} mixes units, such as {kinds[0]!r} and {kinds[1]!r}, "
                "which are not converted."
            )
        return numbers.set(~units.is_in(["", self._units.get(position, "")]).fill_null(False), None)


def _plain_values(text: pl.Series) -> pl.Series:
    """The cells that a cast can read. All null if the first ones are words."""
    probe = text.drop_nulls().head(_PROBE)
    numbers = _floats(probe).count()
    if not numbers:
        if len(probe) and probe[0] in ("true", "false") and text.is_in(["true", "false"]).all():
            return text == "true"
        return _vectors(text) if probe.str.contains(_VECTOR).any() else text.clear(len(text))
    if probe.cast(pl.Int64, strict=False).count() == numbers:
        integers = text.cast(pl.Int64, strict=False)
        is_whole = integers.null_count() == text.null_count()
        if is_whole or not _floats(text.filter(integers.is_null())).count():
            return integers
    return _floats(text)


def _floats(text: pl.Series) -> pl.Series:
    """`nan` is one more word for missing, and makes no floats of the integers around it."""
    return text.cast(pl.Float64, strict=False).fill_nan(None)


def _vectors(text: pl.Series) -> pl.Series:
    """Lists as JSON, Python and NumPy print them."""
    nothing = text.clear(len(text))
    lists = text.zip_with(text.str.contains(_VECTOR).fill_null(False), nothing).str.extract_all(r"[^\[\],;\s]+")
    vectors = as_vectors(lists.cast(VECTORS, strict=False))
    return nothing if vectors is None else vectors


def as_vectors(lists: pl.Series) -> pl.Series | None:
    """Lists of floats, with null for one that has a gap. None unless nearly all have one length."""
    lists = lists.alias("")
    lengths = lists.list.len().drop_nulls()
    if len(lengths) and ((lengths == (width := lengths.mode().max())).sum() < 0.9 * len(lengths) or width in (0, 1)):
        return None
    numbers = lists.explode().abs()
    if (numbers >= EXACT_INTEGERS).any() and (numbers == numbers.floor()).all():
        return None  # These are long ids, whose last digits a float would change.
    whole = lists.list.eval(pl.element().is_finite().fill_null(False)).list.all().fill_null(True)
    return lists if whole.all() else lists.zip_with(whole, lists.clear(len(lists)))


def _stored(text: pl.Series, values: pl.Series) -> pl.Series:
    if not values.count():
        return text
    if values.dtype in (pl.Boolean, VECTORS):
        respelled = values.is_null() & text.is_not_null()
    else:
        respelled = values.cast(pl.String).ne_missing(text)
    if not respelled.any():
        return values
    # Through a list of indices, so that the kept text does not hold on to the buffers of all the rest.
    kept = respelled.arg_true()
    return with_text(values, text.clear(len(text)).scatter(kept, text.gather(kept)))
