"""Names that a person would write, distinct within a clustering: "High body_mass, long flipper_len, Biscoe"."""

from collections import defaultdict

import numpy as np

from dendrum.interpretation.moments import GroupMoments
from dendrum.interpretation.traits import MOST_TRAITS, CategoryWords, Trait
from dendrum.interpretation.wording import Wording, shortened

#: A trait with less than this part of the strongest one's effect would only pad the name.
_LEAST_PART = 0.3


def name_clusters(
    traits: list[list[Trait]], wordings: list[Wording], moments: GroupMoments, categories: CategoryWords
) -> list[str]:
    """Each cluster gets the plainest name that no other would get. Its traits come strongest first."""
    if len(traits) == 1:
        return ["All rows"]
    telling = [[trait for trait in mine if trait.effect >= _LEAST_PART * mine[0].effect] for mine in traits]
    names = [_joined(mine) for mine in telling]
    for clusters in _namesakes(names):
        for cluster in clusters:
            names[cluster] = _joined(traits[cluster])
    for clusters in _namesakes(names):
        by_figures = _figures(clusters, wordings, moments)
        for cluster, figures in zip(clusters, by_figures if by_figures[0] else categories.among(clusters), strict=True):
            replaced = {figure.column for figure in figures} - categories.baskets
            phrases = {figure.phrase for figure in figures}
            kept = [trait for trait in traits[cluster] if trait.column not in replaced and trait.phrase not in phrases]
            names[cluster] = _joined(kept[: MOST_TRAITS - len(figures)] + figures)
    while tied := _namesakes(names):
        for cluster in (cluster for clusters in tied for cluster in clusters):
            names[cluster] = f"{names[cluster]} (cluster {cluster})" if names[cluster] else f"Cluster {cluster}"
    return [name or "Near the average" for name in names] if wordings else [name or "Mixed" for name in names]


def _joined(traits: list[Trait]) -> str:
    name = ", ".join(trait.phrase for trait in traits)
    return name[0].upper() + name[1:] if traits and traits[0].ours else name


def _namesakes(names: list[str]) -> list[list[int]]:
    """The sets of clusters whose names differ at most in the order of their phrases."""
    by_name = defaultdict(list)
    for cluster, name in enumerate(names):
        by_name[frozenset(name.casefold().split(", "))].append(cluster)
    return [clusters for clusters in by_name.values() if len(clusters) > 1]


def _figures(clusters: list[int], wordings: list[Wording], moments: GroupMoments) -> list[list[Trait]]:
    """Phrases such as "age near 35", from the fewest columns and digits that tell these clusters apart."""
    means, figures = moments.means[clusters], [list[Trait]() for _ in clusters]
    with np.errstate(all="ignore"):
        ranges, spreads = np.ptp(means, axis=0), moments.spreads[clusters]
        separations = np.nan_to_num(ranges / (spreads.mean(axis=0) + ranges / 1000))
    for column in np.argsort(-separations, kind="stable")[:MOST_TRAITS].tolist():
        # Among many clusters, one figure may differ by luck where the clusters overlap. A second one makes sure.
        enough = len(figures[0]) >= min(len(clusters) - 1, 2) and not _namesakes([_joined(mine) for mine in figures])
        if enough or separations[column] < 0.5:
            break
        wording = wordings[column]
        for mine, mean, spread in zip(figures, means[:, column], spreads[:, column], strict=True):
            figure = wording.figure(mean, min(spread or np.inf, ranges[column] / len(clusters)) / 2)
            mine.append(Trait(0.0, wording.column, f"{shortened(wording.column)} near {figure}", False, ""))
    return figures
