"""Baskets in any layout, stored as one row each with a list of its items."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import polars as pl

from dendrum.errors import InputError
from dendrum.tables import cells
from dendrum.tables.reading.format import Batch, Format
from dendrum.tables.summary import listed
from dendrum.tables.words import ADDED_COLUMNS, CLASS_NAMES, fold

_ENDING = r"[ _.-]?(id|no|nr|number|name|code|description|list|\d+)?"
_BASKET_NAME = re.compile(rf"(?i)^(id|tid|(basket|transaction|order|invoice|receipt|bill|cart|session){_ENDING})$")
_ITEM_NAME = re.compile(rf"(?i)^(item|product|article|sku|good|stock)(s|\(s\))?{_ENDING}$")
_CLASS_NAMES = (*CLASS_NAMES, *ADDED_COLUMNS)
#: What R and pandas fill a short row with.
_PADDING = ("na", "nan", "null")
_JSON_LIST = r"""^\s*\[\s*(?:["'\d]|\])"""


def names_a_column(cell: str) -> bool:
    """Whether a cell of a file's first row is a heading. Otherwise it may be an item."""
    return bool(_BASKET_NAME.match(cell) or _ITEM_NAME.match(cell))


def names_baskets_and_items(row: list[str]) -> bool:
    """Surer than `names_a_column`, since a basket may hold `item 1` and `item 2`."""
    return any(map(_BASKET_NAME.match, row)) and any(map(_ITEM_NAME.match, row))


def with_baskets(batches: Iterator[Batch], format: Format) -> Iterator[Batch]:
    """The batches of the baskets if the table holds baskets, and else its own."""
    first = next(batches)
    batches = chain([first], batches)
    is_stated = format.options.kind == "baskets"
    may_be = format.options.kind is None and not format.options.types and any(map(_ITEM_NAME.match, format.names or ()))
    layout = _Baskets(format, first).layout(is_stated=is_stated) if is_stated or may_be else None
    if layout is None:
        yield from batches
        return
    filled = False
    for batch in layout(batches):
        filled = filled or any(column.dtype == cells.BASKETS and column.count() for column in batch)
        yield batch
    if not filled:
        raise InputError("No basket has an item.")
    format.kind = "baskets"


class _Baskets:
    def __init__(self, format: Format, first: Batch) -> None:
        self._format, self._first = format, first
        self._names = names = [format.name_of(position) for position in range(len(first))]
        stated = [at for at, name in enumerate(names) if name == format.options.id_column]
        self._ids = stated or [at for at, name in enumerate(names) if _BASKET_NAME.match(name)][:1]
        self._classes = [at for at, name in enumerate(names) if name.lower() in _CLASS_NAMES]
        if len(self._ids) + len(self._classes) == len(names):
            self._ids = []
        margins = [at for at, header in enumerate(format.names or ()) if not header and not first[at].count()]
        self._others = [at for at in range(len(names)) if at not in self._ids + self._classes + margins]
        self._named_items = [at for at in self._others if _ITEM_NAME.match(names[at])]
        #: Each item's first spelling, by what its spellings share.
        self._spellings: dict[str, str] = {}
        self._respelled: dict[str, str] = {}

    def layout(self, *, is_stated: bool) -> Callable[[Iterator[Batch]], Iterator[Batch]] | None:
        """Without `kind`, only headings such as basket and items tell baskets from a table."""
        if not self._others or not (is_stated or self._others == self._named_items == self._others[:1]):
            for position in self._named_items[:1]:
                if self._first[position].dtype == pl.String and (mark := self._separator(position, or_commas=False)):
                    if self._has_only_remarks_beside(position):
                        return partial(self._from_lists, position=position, separator=mark)
                    self._format.warnings.append(
                        f"Column {self._names[position]!r} holds lists of items. To cluster by them, add kind=baskets."
                    )
            return None
        has_many = sum(bool(re.search(r"\d$", self._names[at])) for at in self._others) > 1
        candidates = self._named_items or self._others[::-1]
        for position in candidates[:1] if has_many else candidates[:3]:
            if separator := self._separator(position, or_commas=not self._repeats(self._ids)):
                return partial(self._from_lists, position=position, separator=separator)
        if not is_stated:
            return self._from_pairs if self._repeats(self._ids) else None
        if self._format.names and all(_is_binary(self._first[at]) for at in self._others[1:] or self._others):
            return self._from_flags
        is_pairs = not has_many or (len(self._first) == 2 and not self._format.names and self._starts_with_ids())
        if is_pairs and len(self._first) > 1 and self._repeats(self._ids or [0]):
            return self._from_pairs
        return self._from_cells

    def _has_only_remarks_beside(self, items: int) -> bool:
        """Beside a column such as `basket` and one of lists, text is no reason to read the file as a table."""
        is_named = any(self._names[at].lower() != "id" for at in self._ids)
        return is_named and all(self._first[at].dtype == pl.String for at in self._others if at != items)

    def _repeats(self, positions: list[int]) -> bool:
        return any(cells.as_text(self._first[at]).drop_nulls().is_duplicated().any() for at in positions)

    def _starts_with_ids(self) -> bool:
        """In a file of pairs, nothing is both a basket and an item, and a basket's id has a digit."""
        baskets, items = map(cells.as_text, self._first)
        if items.null_count() or (self._first[0].dtype != pl.Int64 and baskets.is_in(items.implode()).any()):
            return False
        if self._ids or baskets.str.contains(r"\d").all():
            return True
        if self._repeats([0]):
            self._format.warnings.append(
                "Each row was read as a basket of two items. If the first column names the basket, "
                f"add id_column={self._names[0]}."
            )
        return False

    def _separator(self, position: int, *, or_commas: bool) -> str | None:
        text = cells.as_text(self._first[position]).drop_nulls()
        if stated := self._format.options.item_separator:
            return stated
        if len(text) and text.str.contains(_JSON_LIST).all():
            return "["
        counts = {mark: int(text.str.contains(mark, literal=True).sum()) for mark in ";|" + "," * or_commas}
        mark = max(counts, key=counts.__getitem__)
        return mark if counts[mark] > len(text) / 10 else None

    def _from_lists(self, batches: Iterator[Batch], position: int, separator: str) -> Iterator[Batch]:
        for batch in batches:
            if batch[position].dtype == cells.VECTORS:
                lists = batch[position].cast(cells.BASKETS).list.eval(pl.element().str.strip_suffix(".0"))
            elif separator == "[":
                quoted = cells.as_text(batch[position]).str.extract_all(r""""(?:[^"\\]|\\.)*"|'[^']*'|[^\[\],\s]+""")
                unquoted = pl.element().str.replace(r"""^["'](.*)["']$""", "$1").str.replace_all(r"\\(.)", "$1")
                lists = quoted.list.eval(unquoted)
            else:
                lists = cells.as_text(batch[position]).str.split(separator)
            yield [*batch[:position], self._tidied(lists), *batch[position + 1 :]]
        self._finish("lists", None, self._ids)
        if separator != "[":
            self._format.read_as["item_separator"] = separator

    def _from_cells(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """Each cell of a row is an item."""
        kept = self._ids + self._classes
        for batch in batches:
            items = {str(at): cells.as_text(column) for at, column in enumerate(batch) if at not in kept}
            lists = pl.DataFrame(items).select(pl.concat_list(pl.all())).to_series()
            yield [*(batch[at] for at in kept), self._tidied(lists)]
        self._finish("cells", kept, self._ids)

    def _from_flags(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """Each column is an item, which a basket has or has not."""
        ids = self._ids or [at for at in self._others[:1] if not _is_binary(self._first[at])]
        kept = ids + self._classes
        for batch in batches:
            flags = {str(at): cells.as_flags(column) for at, column in enumerate(batch) if at not in kept}
            for at in map(int, flags):
                if not _is_binary(batch[at]):
                    raise InputError(f"Column {self._format.name_of(at)!r} is an item, so it must hold yes or no.")
            items = [pl.when(pl.col(at)).then(pl.lit(self._format.name_of(int(at)))).alias(at) for at in flags]
            lists = pl.DataFrame(flags).select(pl.concat_list(items)).to_series()
            yield [*(batch[at] for at in kept), self._tidied(lists)]
        self._finish("flags", kept, ids)

    def _from_pairs(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """A basket's rows may lie anywhere in the file, so all the pairs are held."""
        (basket,) = self._ids or [0]
        item = next(at for at in (*self._named_items, *self._others, *self._classes) if at != basket)
        kept = [basket, *(at for at in self._classes if at != item)]
        parts, held = [], 0
        for batch in batches:
            held += len(batch[0]) * (len(kept) + 1)
            self._format.options.limits.check_held(held)
            parts.append(pl.DataFrame({str(at): cells.as_text(batch[at]).str.strip_chars() for at in (*kept, item)}))
        pairs = pl.concat(parts)
        for row in (pairs[str(basket)].fill_null("") == "").arg_true().head(1):
            raise InputError(f"Row {row:,} has an item, but no basket in column {self._names[basket]!r}.")
        firsts = [pl.col(str(at)).first() for at in kept[1:]]
        grouped = pairs.group_by(str(basket), maintain_order=True).agg(*firsts, str(item))
        for part in grouped.iter_slices(1 << 16):
            *columns, lists = part.get_columns()
            yield [*columns, self._tidied(lists)]
        if unused := [
            name for at, name in enumerate(self._names) if at != item and at in self._others and at != basket
        ]:
            self._format.warnings.append(f"Rows were gathered into baskets, without the columns {listed(unused)}.")
        self._format.read_as["pairs"] = pairs.height
        self._finish("pairs", kept, [basket])

    def _tidied(self, lists: pl.Series) -> pl.Series:
        """Each item once, in one spelling, and null for an empty basket."""
        lists, spelled = lists.alias(""), {}
        for item in lists.explode().drop_nulls().unique(maintain_order=True):
            key = fold(item, match_case=self._format.options.match_case)
            key = "" if fold(item) in _PADDING else key
            spelled[item] = self._spellings.setdefault(key, item.strip()) if key else None
            if key and spelled[item] != item.strip():
                self._respelled[item.strip()] = self._spellings[key]
        items = pl.element().replace(spelled) if spelled else pl.element()
        lists = lists.list.eval(items).list.drop_nulls().list.unique(maintain_order=True)
        return lists.zip_with((lists.list.len() > 0).fill_null(False), lists.clear(len(lists)))

    def _finish(self, layout: str, kept: list[int] | None, ids: list[int]) -> None:
        """Describe the new table: the `kept` columns and then the items, or with None, the columns that it had."""
        format = self._format
        if kept is not None:
            format.names = [*(self._names[at] for at in kept), "items"]
        format.declared_types = dict.fromkeys(ids if kept is None else map(kept.index, ids), "identifier")
        format.read_as["layout"] = layout
        for other, item in list(self._respelled.items())[:1]:
            format.warnings.append(
                f"Some items are spelled in several ways, and {other!r} was read as {item!r}. "
                "If letter case matters, add match_case=true."
            )


def _is_binary(column: pl.Series) -> bool:
    numbers, filled = cells.as_numbers(column), cells.as_text(column).str.strip_chars().replace("", None).count()
    return cells.as_flags(column).count() == filled and numbers.is_in([0.0, 1.0]).all()
