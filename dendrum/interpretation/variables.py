"""A profile's `variables`: each column's figures in each group, as plain JSON in the user's own units."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from scipy.special import stdtrit

from dendrum.arrays import Floats
from dendrum.interpretation.gathering import AMOUNT_TYPES, Gathered
from dendrum.interpretation.moments import GroupMoments
from dendrum.interpretation.quartiles import quartiles_of
from dendrum.interpretation.shares import MOST_SHARES, Shares
from dendrum.tables.features.days import as_date
from dendrum.tables.summary import ITEMS, Column

Variable: TypeAlias = dict[str, Any]

#: The years 1 and 9999, in days since 1970.
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896


def variables_of(columns: Sequence[Column], gathered: Gathered, sizes: list[int]) -> dict[str, list[Variable]]:
    """By column, then by group. Vectors are not among them."""
    amounts = [column.name for column in columns if column.type in AMOUNT_TYPES]
    by_column = {}
    if amounts:
        values = np.array([gathered.frame[name].to_numpy() for name in amounts])
        figures = of_numbers(gathered.moments, quartiles_of(values, gathered.sample), sizes)
        by_column = dict(zip(amounts, figures, strict=True))
    for column in columns:
        name, shares = column.name, gathered.shares.get(column.name)
        if column.type == "date":
            by_column[name] = [_as_dates(one) | {"overall": _as_dates(one["overall"])} for one in by_column[name]]
        elif shares and column.type == "ordinal":
            by_column[name] = of_ordered_words(column.levels or [], shares, sizes)
        elif shares:
            by_column[name] = (of_baskets if column.type == ITEMS else of_categories)(shares, sizes)
    return by_column


def of_numbers(moments: GroupMoments, quartiles: Floats, sizes: list[int]) -> list[list[Variable]]:
    """By column, then by group. `quartiles` has one more group, for the whole table."""
    missing, whole = (np.array(sizes) - moments.counts.T).astype(np.int64).tolist(), moments.pooled()
    overall = zip(_plain(whole.means[0]), _plain(whole.stds[0]), _lists(quartiles[:, -1:]), strict=True)
    parts = [_plain(part.T) for part in (moments.means, moments.stds, moments.least, moments.greatest)]
    return [
        [
            {
                "mean": mean,
                "std": std,
                "min": least,
                "max": greatest,
                "quartiles": quarters,
                "confidence_interval": interval,
                "missing": gaps,
                "overall": of_table,
            }
            for mean, std, least, greatest, quarters, interval, gaps in zip(*column, strict=True)
        ]
        for of_table, *column in zip(
            ({"mean": mean, "std": std, "quartiles": quarters} for mean, std, (quarters,) in overall),
            *parts,
            _lists(quartiles[:, :-1]),
            _lists(_intervals(moments)),
            missing,
            strict=True,
        )
    ]


@np.errstate(all="ignore")
def _intervals(moments: GroupMoments) -> Floats:
    """Student's 95% interval of each mean."""
    counts, places = np.unique(moments.counts, return_inverse=True)
    reach = (stdtrit(counts - 1, 0.975) / np.sqrt(counts))[places] * moments.stds
    return np.stack([(moments.means - reach).T, (moments.means + reach).T], axis=-1)


def _as_dates(in_days: Variable) -> Variable:
    def dated(days: float) -> str:
        # The interval of a few dates can pass the ends of the calendar.
        return as_date(min(max(days, _FIRST_DAY), _LAST_DAY))

    single = {key: dated(in_days[key]) for key in ("mean", "min", "max") if in_days.get(key) is not None}
    lists = {key: list(map(dated, in_days[key])) for key in ("quartiles", "confidence_interval") if in_days.get(key)}
    return in_days | single | lists


def of_categories(shares: Shares, sizes: list[int]) -> list[Variable]:
    in_group, overall, variables = shares.in_group.tolist(), _overall_shares(shares), []
    commonest = {"shares": dict(sorted(overall.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_SHARES])}
    for group, size in enumerate(sizes):
        listed = _commonest(shares, group)
        by_category = dict(zip(shares.categories[listed], in_group[listed], strict=True))
        variables.append({"shares": by_category, "missing": size - shares.present[group], "overall": commonest})
    return variables


def of_ordered_words(words: list[str], shares: Shares, sizes: list[int]) -> list[Variable]:
    """The categories of `shares` are places among the words."""
    by_word = {words[int(place)]: share for place, share in _overall_shares(shares).items()}
    overall, variables = {"shares": {word: by_word[word] for word in words if word in by_word}}, []
    for group, size in enumerate(sizes):
        entries = range(shares.starts[group], shares.starts[group + 1])
        by_place = sorted((int(shares.categories[entry]), float(shares.in_group[entry])) for entry in entries)
        by_word = {words[place]: share for place, share in by_place}
        # The margin keeps exactly half, however the shares round.
        upper_half = (
            word for word, upto in zip(by_word, accumulate(by_word.values()), strict=True) if upto > 0.5 - 1e-12
        )
        variables.append(
            {
                "median": next(upper_half, None),
                "shares": by_word,
                "missing": size - shares.present[group],
                "overall": overall,
            }
        )
    return variables


def of_baskets(shares: Shares, sizes: list[int]) -> list[Variable]:
    in_group, lifts, variables = shares.in_group.tolist(), (shares.in_group / shares.overall).tolist(), []
    for group, size in enumerate(sizes):
        listed = _commonest(shares, group)
        items = zip(shares.categories[listed], in_group[listed], lifts[listed], strict=True)
        variables.append(
            {
                "items": [{"item": item, "share": share, "lift": lift} for item, share, lift in items],
                "mean_size": sum(in_group[shares.starts[group] : shares.starts[group + 1]]),
                "missing": size - shares.present[group],
            }
        )
    return variables


def _overall_shares(shares: Shares) -> dict[str, float]:
    return dict(zip(shares.categories, shares.overall.tolist(), strict=True))


def _commonest(shares: Shares, group: int) -> slice:
    return slice(shares.starts[group], min(shares.starts[group + 1], shares.starts[group] + MOST_SHARES))


def _plain(numbers: Floats) -> list[Any]:
    cells = numbers.astype(object)
    cells[~np.isfinite(numbers)] = None
    return cells.tolist()


def _lists(numbers: Floats) -> list[list[list[float] | None]]:
    """A list that is not all finite is None."""
    lists = numbers.tolist()
    for column, group in np.argwhere(~np.isfinite(numbers).all(axis=-1)).tolist():
        lists[column][group] = None
    return lists
