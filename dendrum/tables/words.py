"""The words that people write for missing, for yes and no, and for the steps of a scale, and those that we add."""

import unicodedata
from collections.abc import Collection

import polars as pl

#: The columns that an export adds. They take the prefix when the table has a column of one of these names.
ADDED_COLUMNS = ("cluster", "cluster_name", "silhouette")
ADDED_PREFIX = "dendrum_"
#: A column of one of these names holds classes, which are no feature.
CLASS_NAMES = ("label", "target", "cluster")

#: Among numbers, dates or booleans, all of these mean "missing".
MISSING_WORDS = (
    *("na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "nat", "null", "(null)", "\\n", "?", "-", "--", ".", ".."),
    *("\N{EN DASH}", "\N{EM DASH}", "none", "nil", "missing", "unknown"),
)
#: Among categories, these are answers like any other.
_ANSWERS = ("none", "nil", "missing", "unknown")
#: Beside these, NA is North America.
_REGIONS = frozenset(("emea", "apac", "apj", "latam", "anz", "mena", "eu"))

_TOTAL = (
    "(?:sub-?|sous-|grand |zwischen|gesamt|teil)?(?:totals?|totaal|totale|totalt|sum|summe|somme|suma|gesamt|ergebnis)"
    "|итого|всего"
)
#: The whole label of a last row, and the label of a total anywhere, such as "North Total" or "Total for 2025".
LAST_ROW_LABEL = rf"(?i)^(?:{_TOTAL}|average|mean)\s*:?$"
TOTAL_LABEL = rf"(?i)^\W*(?:{_TOTAL})(?:$|[ :(])|[ (](?:{_TOTAL})[ :)]*$|[合小总總][計计]"

_YES_AND_NO = (
    *(("true", "false"), ("yes", "no"), ("y", "n"), ("t", "f"), ("on", "off"), ("ja", "nein"), ("wahr", "falsch")),
    *(("oui", "non"), ("vrai", "faux"), ("sí", "no"), ("verdadero", "falso"), ("vero", "falso"), ("waar", "onwaar")),
)
FLAG_WORDS = {word: word == pair[0] for pair in _YES_AND_NO for word in pair}
#: A column of nothing but one of these and blanks says yes and no.
TICKS = ("x", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}")

_SCALES = (
    "none<very low<low<medium<moderate<high<very high<critical",
    "none<mild<moderate<severe",
    "very small<small<medium<large<very large<extra large",
    "xxs<xs<s<m<l<xl<xxl<xxxl",
    "very poor<very bad<poor<bad<fair<average<good<very good<excellent",
    "never<rarely<seldom<occasionally<sometimes<often<usually<very often<always",
    "strongly disagree<disagree<somewhat disagree<neutral<neither agree nor disagree"
    "<somewhat agree<agree<strongly agree",
    "very dissatisfied<dissatisfied<somewhat dissatisfied<neutral<somewhat satisfied<satisfied<very satisfied",
)


def fold(word: str, *, match_case: bool = False) -> str:
    """What two spellings of one category share."""
    plain = " ".join(unicodedata.normalize("NFKC", word).split())
    return plain if match_case else plain.casefold()


def says_nothing(text: pl.Series) -> pl.Series:
    """Which cells are blank, or a word for missing."""
    return text.str.strip_chars().str.to_lowercase().is_in(["", *MISSING_WORDS])


def missing_among_categories(folded: Collection[str]) -> set[str]:
    """Which of a column's folded categories say that there is no value."""
    others = [word for word in folded if word not in MISSING_WORDS]
    missing = {word for word in folded if word in MISSING_WORDS and word not in _ANSWERS}
    are_codes = all(len(word) <= 2 and word.isalpha() for word in others) and any(len(word) == 2 for word in others)
    if are_codes or (_REGIONS.intersection(others) and "north america" not in others):
        missing.discard("na")  # Namibia, North America or sodium.
    if any(not word.isalnum() and len(word) <= 2 for word in others):
        missing -= {"-", "--", ".", ".."}  # Signs among signs, such as + and -.
    return missing


def in_order(categories: Collection[str]) -> list[str] | None:
    """The categories from lowest to highest, if all are steps of one well-known scale."""
    for scale in _SCALES:
        steps = scale.split("<")
        if len(categories) > 1 and all(fold(category) in steps for category in categories):
            return sorted(categories, key=lambda category: steps.index(fold(category)))
    return None
