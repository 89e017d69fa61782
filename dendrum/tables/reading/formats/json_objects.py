"""JSON objects within an object, as pandas' `to_json` writes. One level of keys names the columns, and one the rows."""

from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any

from dendrum.errors import InputError
from dendrum.tables.reading.format import Format
from dendrum.tables.reading.formats.python_rows import kind_of
from dendrum.tables.summary import listed


def table_of(members: dict[str, dict[str, Any]], format: Format) -> tuple[list[str], list[list[Any]]]:
    """The header and the rows."""
    outer, inner = list(members), list(dict.fromkeys(chain.from_iterable(members.values())))
    format.options.limits.check_held(len(outer) * len(inner))
    by_outer = [[part.get(key) for key in inner] for part in members.values()]
    by_inner = list(zip(*by_outer, strict=True))
    orient = format.options.orient or _orient(members, inner, by_outer, by_inner)
    format.read_as["orient"] = orient
    if orient == "index" and not format.options.orient:
        format.warnings.append(
            f"The JSON's inner keys were read as columns: {_some(inner)}. If they name the rows, add orient=columns."
        )
    header, keys, rows = (inner, outer, by_outer) if orient == "index" else (outer, inner, by_inner)
    if keys == list(map(str, range(len(keys)))):
        return header, list(map(list, rows))
    # As in the CSV that pandas writes, the rows' names are a first column that has none.
    return ["", *header], [[key, *row] for key, row in zip(keys, rows, strict=True)]


def _orient(
    members: dict[str, dict[str, Any]], inner: list[str], by_outer: list[list[Any]], by_inner: list[tuple[Any, ...]]
) -> str:
    """The one reading that the values or the keys speak for."""
    shown = set()
    # Objects that share no key are the parts of a document, and a single one is of one kind whatever it holds.
    if len(members) > 1 < len(inner) and set(inner).intersection(*members.values()):
        uniform = [orient for orient, level in (("columns", by_outer), ("index", by_inner)) if _are_uniform(level)]
        shown = set(uniform) if len(uniform) == 1 else set()
    is_even = all(len(part) == len(inner) for part in members.values())
    if is_even and (set(inner) == members.keys() or (_number_rows(inner) and not all(map(str.isdecimal, members)))):
        shown.add("columns")
    if len(shown) != 1:
        raise InputError(
            "The JSON does not show which objects are rows and which are columns. If the outer keys "
            f"({_some(members)}) name the columns, as pandas writes by default, add orient=columns. "
            "If they name the rows, add orient=index."
        )
    return shown.pop()


def _are_uniform(columns: Iterable[Iterable[Any]]) -> bool:
    return all(len(set(map(kind_of, column)) - {None}) < 2 for column in columns)


def _number_rows(keys: list[str]) -> bool:
    """Years head columns as often as rows."""
    return all(map(str.isdecimal, keys)) and not all(len(key) == 4 and "1800" < key < "2100" for key in keys)


def _some(keys: Collection[str]) -> str:
    return listed([key[:80] for key in keys], 3)
