"""A profile for each cluster, in the user's own units, from the table's batches."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from dendrum.arrays import NOISE, Floats
from dendrum.interpretation import typical
from dendrum.interpretation.effects import Contrast, NumericEffects, numeric_effects, rank_contrasts
from dendrum.interpretation.gathering import AMOUNT_TYPES, Gathered, gather
from dendrum.interpretation.moments import GroupMoments
from dendrum.interpretation.names import name_clusters
from dendrum.interpretation.rules import find_rules
from dendrum.interpretation.traits import MOST_TRAITS, CategoryWords, Trait, numeric_traits
from dendrum.interpretation.variables import variables_of
from dendrum.interpretation.wording import shortened, wordings_of
from dendrum.runtime import progress
from dendrum.tables.features import Prepared
from dendrum.tables.summary import ITEMS, Column
from dendrum.trees import Partition

Profile: TypeAlias = dict[str, Any]

_MOST_DISTINGUISHING = 10
#: Cohen's small effect.
_LEAST_DISTINGUISHING = 0.2
_MOST_TRIED_FOR_A_RULE = 30


def describe_clusters(
    prepared: Prepared, partition: Partition, details: Mapping[int, Profile], silhouettes: Floats | None = None
) -> list[Profile]:
    """One profile for each cluster in order, and then one for the noise if there is any.

    `details` has more fields by cluster. A `label` among them that is a word starts the cluster's name.
    """
    k, noise, used = partition.k, partition.labels == NOISE, prepared.features.columns
    sizes = [*partition.sizes, int(noise.sum())] if noise.any() else partition.sizes
    groups = np.where(noise, np.int32(k), partition.labels)
    beside = prepared.features.beside(prepared.source.summary)
    bent = {encoder.name: encoder.unscaled() for encoder in prepared.transform.encoders if encoder.bends}
    with progress.part(0.0, 0.5):
        gathered = gather(prepared, [*used, *beside], bent, groups, len(sizes))

    # Names and rules speak only of what made the clusters. The columns of the distance come first among the amounts.
    wordings = wordings_of([column for column in used if column.type in AMOUNT_TYPES], bent)
    telling = GroupMoments(*(part[:, : len(wordings)] for part in gathered.telling))
    types = {column.name: column.type for column in used}
    categories = {name: gathered.shares[name] for name in types if types[name] not in (*AMOUNT_TYPES, "vector")}
    in_words = CategoryWords(categories, types, sizes)
    traits = [
        sorted(of_amounts + of_categories, key=lambda trait: -trait.effect)[:MOST_TRAITS]
        for of_amounts, of_categories in zip(numeric_traits(wordings, telling), in_words.traits(), strict=True)
    ]
    with progress.part(0.5, 0.8):
        rules = find_rules(prepared, gathered, groups, _contrasts(used, gathered, _MOST_TRIED_FOR_A_RULE)[:k])
    central = typical.centrality(prepared, gathered, groups, sizes)
    fields = typical.with_telling_rows(prepared.source, central, groups, sizes, silhouettes)
    for mine, own_fields, size in zip(traits[:k] if central.of_all_rows else (), fields, sizes, strict=False):
        first = typical.typical_trait(own_fields["typical_rows"], size, mine[0].effect if mine else 1.0)
        mine[:] = [first, *mine[: MOST_TRAITS - 1]]

    names = [*name_clusters(traits[:k], wordings, telling, in_words), "Noise"]
    for cluster, given in details.items():
        if isinstance(label := given.get("label"), str):
            names[cluster] = f"{shortened(label)}: {names[cluster]}"
    by_column = variables_of([*used, *beside], gathered, sizes) | central.variables
    for variable in (variable for column in beside for variable in by_column[column.name]):
        variable["in_distance"] = False
    order, rows = [column.name for column in (*used, *beside)], sum(sizes)
    contrasts = _contrasts([*used, *beside], gathered, _MOST_DISTINGUISHING)
    estimated = _estimated(gathered, central, sizes, groups, silhouettes)
    return [
        {
            "cluster": group if group < k else NOISE,
            "name": names[group],
            "description": _description(size, size / rows, traits[group]),
            "size": size,
            "share": size / rows,
            "rule": rules[group],
            "distinguishing": _distinguishing(contrasts[group], types),
            **fields[group],
            "estimated": estimated[group],
            **details.get(group, {}),
            "variables": {name: by_column[name][group] for name in order},
        }
        for group, size in enumerate(sizes)
    ]


def _contrasts(columns: Sequence[Column], gathered: Gathered, most: int) -> list[list[Contrast]]:
    """`columns` are the first of those that were gathered."""
    amounts = [column.name for column in columns if column.type in AMOUNT_TYPES]
    numeric = NumericEffects(*(part[:, : len(amounts)] for part in numeric_effects(gathered.telling)))
    categories = {one.name: gathered.shares[one.name] for one in columns if one.type not in (*AMOUNT_TYPES, "vector")}
    return rank_contrasts(amounts, numeric, categories, [one.name for one in columns if one.type == ITEMS], most)


def _distinguishing(contrasts: list[Contrast], used: Mapping[str, str]) -> list[dict[str, Any]]:
    return [
        {"variable": one.variable, "effect": one.effect, "in_distance": one.variable in used}
        | ({} if one.category is None else {"category": one.category})
        for one in sorted(contrasts, key=lambda one: -abs(one.effect))
        if abs(one.effect) >= _LEAST_DISTINGUISHING
    ]


def _estimated(
    gathered: Gathered, central: typical.Centrality, sizes: list[int], groups: np.ndarray, silhouettes: Floats | None
) -> list[list[str]]:
    """The fields of each profile that come from a sample."""

    def lacks_rows(seen: np.ndarray) -> np.ndarray:
        return np.bincount(seen[seen >= 0], minlength=len(sizes)) < sizes

    sampled = lacks_rows(gathered.sample.groups) & bool(gathered.moments.counts.size)
    by_field = {
        "quartiles": sampled,
        "overall.quartiles": np.full(len(sizes), sampled.any()),
        "typical_rows": lacks_rows(groups[~np.isnan(central.remoteness)]),
    }
    if silhouettes is not None:
        scored = groups[~np.isnan(silhouettes)]
        by_field["doubtful_rows"] = lacks_rows(scored) & (np.bincount(scored[scored >= 0], minlength=len(sizes)) > 0)
    return [[name for name, flags in by_field.items() if flags[group]] for group in range(len(sizes))]


def _description(size: int, share: float, traits: list[Trait]) -> str:
    rows = f"{size:,} {'row' if size == 1 else 'rows'} ({share:.1%})"
    return f"{rows}: {'; '.join(trait.evidence for trait in traits)}." if traits else f"{rows}."
