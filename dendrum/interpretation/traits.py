"""What sets each cluster apart from the other rows, ranked by effect size, and in words."""

from collections import Counter, defaultdict
from itertools import chain
from typing import NamedTuple

import numpy as np

from dendrum.arrays import Flags, Floats
from dendrum.interpretation.effects import numeric_effects, share_effects
from dendrum.interpretation.moments import GroupMoments
from dendrum.interpretation.shares import Shares
from dendrum.interpretation.wording import Wording, denial, shortened
from dendrum.tables.summary import ITEMS

#: No name or description uses more traits than these.
MOST_TRAITS = 3
#: Under this effect size, a difference is not worth a word. Cohen calls 0.2 small and 0.5 medium.
_LEAST_EFFECT = 0.3
#: Categories that say nothing without their column's name.
_ANSWERS = {"yes", "no", "true", "false", "none", "other", "unknown", "low", "medium", "high", "small", "large"}
#: Among so few categorical columns, a reader can tell which one a bare word is from.
_FEW_COLUMNS = 4
#: No item is in most baskets of a shop, so a rarer one may name a cluster.
_LEAST_ITEM_SHARE = 0.1
#: A share must be so much higher in a cluster than in its namesakes to tell it from them.
_LEAST_LEAD = 0.25


class Trait(NamedTuple):
    effect: float
    column: str
    #: For a name, such as "high body_mass".
    phrase: str
    #: Whether the phrase starts with a word of ours, which may be capitalised. The user's own words stay as they are.
    ours: bool
    #: For a description, such as "body_mass averages 5,076, against 3,711 in the other rows".
    evidence: str


def numeric_traits(wordings: list[Wording], moments: GroupMoments) -> list[list[Trait]]:
    """Each group's strongest numeric columns, by Cohen's d against all other rows."""
    if not wordings:
        return [[] for _ in moments.counts]
    effects, middling, other_means = numeric_effects(moments)
    strongest = np.argsort(-np.maximum(np.abs(effects), middling), axis=1, kind="stable")[:, :MOST_TRAITS]
    traits: list[list[Trait]] = []
    outdone = _outdone(moments, effects, other_means)
    for group, columns in enumerate(strongest.tolist()):
        traits.append([])
        for column in columns:
            effect, middle, wording = effects[group, column], middling[group, column], wordings[column]
            if max(abs(effect), middle) < _LEAST_EFFECT:
                break
            level = wording.high if effect > 0 else wording.low
            level = wording.middle if middle > abs(effect) or outdone[group, column] else level
            mean, other = moments.means[group, column], other_means[group, column]
            step = max(abs(mean / 2 - other / 2), moments.spreads[group, column]) / 10
            name, here, elsewhere = shortened(wording.column), wording.figure(mean, step), wording.figure(other, step)
            evidence = f"{name} {wording.verb} {here}, against {elsewhere} in the other rows"
            phrase = level.format(name)
            traits[-1].append(Trait(max(abs(effect), middle), wording.column, phrase, level != "{}", evidence))
    return traits


@np.errstate(all="ignore")
def _outdone(moments: GroupMoments, effects: Floats, other_means: Floats) -> Flags:
    """Where a group is a little above the other rows and some sizeable group is far above it, it is not "high"."""
    sizeable = np.where(moments.counts >= 0.05 * moments.counts.sum(axis=0), moments.means, np.nan)
    beyond = np.where(effects > 0, np.fmax.reduce(sizeable) - moments.means, moments.means - np.fmin.reduce(sizeable))
    return np.asarray(beyond > np.maximum(1.5 * np.abs(moments.means - other_means), 2 * moments.spreads))


class CategoryWords:
    """The traits that categories, flags and items give. Only one that most of a group's rows have can be a trait."""

    def __init__(self, columns: dict[str, Shares], types: dict[str, str], sizes: list[int]) -> None:
        self._columns, self._types, self._sizes = columns, types, sizes
        self._columns_with = Counter(category for shares in columns.values() for category in set(shares.categories))
        self.baskets = {column for column in columns if types[column] == ITEMS}
        self._is_common = {column: self._common(column) for column in columns}

    def traits(self) -> list[list[Trait]]:
        """Each group's strongest, by Cohen's h."""
        found: list[list[tuple[float, str, int]]] = [[] for _ in self._sizes]
        for column, shares in self._columns.items():
            effects = share_effects(shares)
            entries = np.flatnonzero(self._is_common[column] & (effects >= _LEAST_EFFECT))
            for entry, after in zip(entries.tolist(), np.searchsorted(shares.starts, entries, "right"), strict=True):
                found[after - 1].append((effects[entry], column, entry))
        return [[self._worded(*one) for one in sorted(mine, key=lambda one: -one[0])[:MOST_TRAITS]] for mine in found]

    def among(self, groups: list[int]) -> list[list[Trait]]:
        """For each of a few groups that are alike, the one trait, if any, that best tells it from the rest of them."""
        found: list[list[tuple[float, str, int]]] = [[] for _ in groups]
        for column, shares in self._columns.items():
            entries = [range(shares.starts[group], shares.starts[group + 1]) for group in groups]
            sums: defaultdict[str, float] = defaultdict(float)
            for entry in chain(*entries):
                sums[shares.categories[entry]] += shares.in_group[entry]
            for mine, own in zip(found, entries, strict=True):
                for entry in (entry for entry in own if self._is_common[column][entry]):
                    here = shares.in_group[entry]
                    mine.append((here - (sums[shares.categories[entry]] - here) / (len(groups) - 1), column, entry))
        return [[self._worded(*max(mine))] if mine and max(mine)[0] >= _LEAST_LEAD else [] for mine in found]

    def _common(self, column: str) -> Flags:
        shares, type = self._columns[column], self._types[column]
        # What the few rows that have a value share is no trait of the many that have none.
        filled = np.repeat(np.divide(shares.present, self._sizes), np.diff(shares.starts))
        is_common = shares.in_group * filled > (_LEAST_ITEM_SHARE if type == ITEMS else 0.5)
        # Rows that only lack the same thing are not alike for that.
        return is_common & (np.array(shares.categories) == "true") if type == "asymmetric" else is_common

    def _worded(self, effect: float, column: str, entry: int) -> Trait:
        shares = self._columns[column]
        category, here, elsewhere = shares.categories[entry], shares.in_group[entry], shares.elsewhere[entry]
        if self._types[column] == ITEMS:
            evidence = f"{shortened(category)} is in {here:.0%}, against {elsewhere:.0%} of the other baskets"
            return Trait(effect, column, shortened(category), False, evidence)
        evidence = f"{shortened(column)} is {shortened(category)} in {here:.0%}, against {elsewhere:.0%}"
        return Trait(effect, column, *self._phrase(column, category), f"{evidence} of the other rows")

    def _phrase(self, column: str, category: str) -> tuple[str, bool]:
        """As in "Biscoe", "foul odor", "no odor" or "grade = A"; and whether its first word is ours."""
        name, word, folded = shortened(column), shortened(category), category.casefold()
        if folded in ("true", "yes", column.casefold()):
            return name, False
        if folded in ("false", "no", "none"):
            return ("no {}" if folded == "none" else denial(column)).format(name), True
        is_plain = len(self._columns) <= _FEW_COLUMNS or category[:1].isupper()
        if is_plain and self._columns_with[category] == 1 and _is_word(category):
            return word, False
        is_adjective = len(category) > 2 and category.isalpha() and category.islower()
        return f"{word} {name}" if is_adjective else f"{name} = {word}", False


def _is_word(category: str) -> bool:
    return len(category) > 3 and category[0].isalpha() and category.casefold() not in _ANSWERS
