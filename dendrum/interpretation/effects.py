"""How far each group is from all other rows in each variable: Cohen's d for amounts, and his h for shares."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from dendrum.arrays import Floats
from dendrum.interpretation.moments import GroupMoments
from dendrum.interpretation.shares import Shares


class NumericEffects(NamedTuple):
    """Arrays of groups by columns."""

    effects: Floats
    #: How much a group stands out by keeping to the middle.
    middling: Floats
    other_means: Floats


class Contrast(NamedTuple):
    strength: float
    variable: str
    effect: float
    category: str | None = None


@np.errstate(all="ignore")
def numeric_effects(moments: GroupMoments) -> NumericEffects:
    counts, total = moments.counts, moments.counts.sum(axis=0)
    # Everything is in units of half the column's range, around its middle, so that no square overflows or cancels.
    least, greatest = np.fmin.reduce(moments.least) / 2, np.fmax.reduce(moments.greatest) / 2
    middle, unit = least + greatest, greatest - least
    means, variances = np.nan_to_num((moments.means - middle) / unit), np.nan_to_num((moments.spreads / unit) ** 2)
    sums, squares = counts * means, counts * (variances + means**2)
    other_means = (sums.sum(axis=0) - sums) / (total - counts)
    other_variances = np.maximum((squares.sum(axis=0) - squares) / (total - counts) - other_means**2, 0)
    effects = (means - other_means) / np.sqrt((variances + other_variances) / 2 + 1e-12)
    # A tight group with other groups on each side of it has no large d, yet that is what marks it.
    between = (means > means.min(axis=0)) & (means < means.max(axis=0))
    middling = np.where(between & (other_variances > 0), 0.8 * (1 - 3 * variances / other_variances), 0)
    comparable = (counts > 0) & (counts < total) & (unit > 0)
    return NumericEffects(
        np.where(comparable, effects, 0), np.where(comparable, middling, 0), middle + unit * other_means
    )


def share_effects(shares: Shares) -> Floats:
    return np.nan_to_num(2 * (np.arcsin(np.sqrt(shares.in_group)) - np.arcsin(np.sqrt(shares.elsewhere))))


def rank_contrasts(
    amounts: list[str], numeric: NumericEffects, categories: dict[str, Shares], baskets: Collection[str], most: int
) -> list[list[Contrast]]:
    """Each group's strongest variables. A column of categories counts once, and baskets count once for each item."""
    strengths = np.maximum(np.abs(numeric.effects), numeric.middling)
    strongest = np.argsort(-strengths, axis=1, kind="stable")[:, :most]
    chosen = (np.take_along_axis(part, strongest, axis=1).tolist() for part in (strengths, numeric.effects))
    ranked = [
        [Contrast(strength, amounts[column], effect) for column, strength, effect in zip(*mine, strict=True)]
        for mine in zip(strongest.tolist(), *chosen, strict=True)
    ]
    for name, shares in categories.items():
        effects = share_effects(shares)
        for mine, start, stop in zip(ranked, shares.starts, shares.starts[1:], strict=False):
            # Of two categories, one is as rare as the other is common. The common one says more.
            order = np.argsort(-np.abs(effects[start:stop] + 1e-9), kind="stable")
            for entry in (start + order[: most if name in baskets else 1]).tolist():
                effect = float(effects[entry])
                mine.append(Contrast(abs(effect), name, effect, shares.categories[entry]))
    return [sorted(mine, key=lambda one: -one.strength)[:most] for mine in ranked]
