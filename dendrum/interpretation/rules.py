"""A short rule for each cluster. It is found on a sample, and its precision and coverage are counted on all rows."""

from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from dendrum.arrays import Labels
from dendrum.interpretation.conditions import Axis
from dendrum.interpretation.effects import Contrast
from dendrum.interpretation.gathering import Gathered
from dendrum.interpretation.rule_counting import count_matches
from dendrum.interpretation.rule_search import RuleSearch
from dendrum.runtime import progress
from dendrum.tables.features import Prepared
from dendrum.tables.features.frames import batch_rows, of_height
from dendrum.tables.summary import FLAG_TYPES, ITEMS

#: Each rule costs a search, so only the largest clusters get one.
MOST_RULES = 1000
#: The variables that are tried, over all clusters, and the fewest for one.
_ALL_TRIED, _LEAST_TRIED = 2000, 8


def find_rules(
    prepared: Prepared, gathered: Gathered, groups: Labels, contrasts: list[list[Contrast]]
) -> list[dict[str, Any] | None]:
    """`contrasts` has each cluster's most telling variables of the distance, and no entry for the noise."""
    columns = {column.name: column for column in prepared.features.columns}

    @cache
    def axis_of(name: str, item: str | None) -> Axis:
        column = columns[name]
        if column.type in (*FLAG_TYPES, ITEMS):
            return Axis(column, ["false", "true"], item)
        return Axis(column, sorted(set(gathered.shares[name].categories)) if column.type == "categorical" else None)

    def axes_of(telling: list[Contrast]) -> list[Axis]:
        axes = [axis_of(one.variable, one.category if columns[one.variable].type == ITEMS else None) for one in telling]
        return list(dict.fromkeys(axes))[: max(_ALL_TRIED // len(contrasts), _LEAST_TRIED)]

    tried, rules = list(map(axes_of, contrasts[:MOST_RULES])), []
    search = RuleSearch(gathered.frame, gathered.sample, list(dict.fromkeys(chain(*tried))))
    for members, axes in zip(gathered.sample.members(), tried, strict=False):
        rules.append(search.find(members, axes))
        progress.report(0.5 * len(rules) / len(tried))

    frames, counted = iter([gathered.frame]), gathered.sample.groups
    if len(counted) < np.count_nonzero(groups >= 0):
        names = list({condition.axis.column.name: None for rule in rules for condition in rule})
        frames, counted = of_height(prepared.source.batches(names), 2 * batch_rows(len(names))), groups
    with progress.part(0.5, 1.0):
        matched, hits = (counts.tolist() for counts in count_matches(rules, frames, counted))
    sizes = np.bincount(groups[groups >= 0]).tolist()
    found = [
        {
            "text": " and ".join(map(str, rule)),
            "conditions": [condition.to_json() for condition in rule],
            "precision": hits[cluster] / matched[cluster],
            "coverage": hits[cluster] / sizes[cluster],
        }
        if hits[cluster]
        else None
        for cluster, rule in enumerate(rules)
    ]
    return found + [None] * (len(sizes) - len(found))
