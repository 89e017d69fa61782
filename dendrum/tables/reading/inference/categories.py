"""The categories behind a column's spellings."""

from collections import Counter, defaultdict
from typing import NamedTuple

from dendrum.tables.reading.tallies.columns import KEPT_CHARACTERS
from dendrum.tables.words import fold, missing_among_categories


class Categories(NamedTuple):
    #: Each category, under its commonest spelling.
    counts: dict[str, int]
    #: The category of every other spelling, or None if it means "missing".
    aliases: dict[str, str | None]


def categories_of(spellings: Counter[str], *, match_case: bool) -> Categories:
    missing = missing_among_categories({fold(spelling) for spelling in spellings})
    aliases: dict[str, str | None] = {spelling: None for spelling in spellings if fold(spelling) in missing}
    groups = defaultdict(list)
    for spelling in sorted(spellings.keys() - aliases.keys(), key=lambda spelling: (-spellings[spelling], spelling)):
        key = spelling if len(spelling) == KEPT_CHARACTERS else fold(spelling, match_case=match_case)
        groups[key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key].append(spelling)
    for commonest, *others in groups.values():
        aliases |= dict.fromkeys(others, commonest)
    counts = {group[0]: sum(spellings[spelling] for spelling in group) for group in groups.values()}
    return Categories(counts, dict(sorted(aliases.items())))
