"""One score for any clustering of a table, whatever its k, its shapes and its noise.

    score = clustered share x (1 - slicing) x (compactness, if it is positive, + 1.5 x separation) - noise share

*Compactness* is the silhouette less that of as many clusters in a table with no groups. *Separation* is the density
silhouette of `valleys`, and *slicing* is that of `borders`. The score favours the coarsest grouping, so a clustering
that only divides another's clusters into groups that are clearly apart scores just above that one.
"""

import itertools
import math
from collections.abc import Container, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dendrum.algorithms.choosing.borders import Borders
from dendrum.algorithms.choosing.null_tables import without_groups
from dendrum.algorithms.choosing.samples import embedded, smoothed, stepped_columns, without_idle_steps
from dendrum.algorithms.choosing.splits import are_clearly_apart
from dendrum.algorithms.choosing.valleys import Valleys
from dendrum.algorithms.hierarchical.linkage import build_linkage
from dendrum.arrays import NOISE, Floats, Labels
from dendrum.evaluation.contingency import Contingency
from dendrum.evaluation.internal import silhouettes
from dendrum.evaluation.sampling import sample_of
from dendrum.geometry.metric import SQUARES, STORED
from dendrum.geometry.partitions import cluster_distances_of_each
from dendrum.geometry.space import Space
from dendrum.trees import Tree
from dendrum.trees.partition import look_up, numbered
from dendrum.trees.suggestions import LEAST_SHARE, MOST_PILES

SEPARATION_WEIGHT = 1.5
#: The ks at which the table with no groups is scored. Others are interpolated.
_NULL_KS = (2, 3, 4, 6, 9, 14, 24, 45, 90)
#: The share of the rows that may cross the borders of a coarser clustering, in one that refines it.
_CROSSING = 0.03
_MOST_NEW_CLUSTERS = 4
#: A cluster with a greater density silhouette stands apart, whatever its columns are.
_THIN_GROUND = 0.12
_STEP_AHEAD = 0.01
_ALL_SLICES = 0.8


class Merit(NamedTuple):
    score: float
    compactness: float
    separation: float
    slicing: float
    #: With the rows of clusters that are too small to count.
    noise_share: float


class Verdict(NamedTuple):
    merit: Merit
    #: The sample's clusters that count, and the mean density silhouette of each.
    labels: Labels
    separations: Floats


class Judge:
    def __init__(self, sample: Space, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._rows = sample = embedded(sample) if sample.formula.form == STORED else without_idle_steps(sample)
        self._smooth = smoothed(sample, self._rng)
        # In a table of nothing but categories and ratings, the piles are all that there is to find.
        self._space = sample if len(sample) < 2 or stepped_columns(sample.values).all() else self._smooth

    def verdicts(self, partitions: Sequence[Labels]) -> list[Verdict]:
        """Each has a label for each row of the sample. One cluster scores 0."""
        counted = [_without_specks(labels) for labels in partitions]
        divided = [labels for labels in counted if labels.max() > 0]
        plain = iter(_mean_silhouettes(self._space, divided))
        verdicts = []
        for labels in counted:
            noise, by_cluster = float(np.mean(labels < 0)), np.zeros(1)
            compactness = separation = slicing = 0.0
            if labels.max() > 0:
                compactness = next(plain) - self._by_chance(labels.max() + 1)
                separation, by_cluster = self._valleys.separation(labels)
                slicing = self._borders.slicing(labels) if self._borders else 0.0
            score = max(compactness, 0.0) + SEPARATION_WEIGHT * separation
            score = _net_of_noise(min(score, (1 - slicing) * score), noise)
            verdicts.append(Verdict(Merit(score, compactness, separation, slicing, noise), labels, by_cluster))
        return verdicts

    def structure(self, known: Sequence[Verdict]) -> dict[str, Any]:
        """Whether any clustering beats the table with no groups. `known` ones may spare the search."""
        rows, piles = len(self._space), len(self._rows.distinct.counts)
        found = 1 < piles <= min(MOST_PILES, rows // 2) or any(map(self._is_compact, known))
        return {"found": bool(found or (piles > 2 and self._search_for_groups())), "judged_rows": rows}

    def _is_compact(self, verdict: Verdict) -> bool:
        merit, margin = verdict.merit, 0.04 + 0.9 / math.sqrt(len(self._space))
        # The sectors of heavy tails are compact too. A few groups that overlap can look sliced, but not many.
        if merit.slicing > _ALL_SLICES and verdict.labels.max() > 2:
            return False
        # What the tip of a long tail scores is mostly luck.
        return _net_of_noise(merit.compactness, merit.noise_share) > margin and float(np.mean(verdict.labels > 0)) > 0.1

    def _search_for_groups(self) -> bool:
        tree = plain_tree(self._space)
        whole, *cuts = self.verdicts([tree.cut(1).labels, tree.cut(2).labels, *_suggested(tree)])
        if any(self._is_compact(cut) or self.refines(cut, whole) for cut in cuts):
            return True
        by_chance = max(_deepest(Valleys(smoothed(null, self._rng))) for null in self._nulls)
        return _deepest(self._valleys) > by_chance + 0.1 + 2 / math.sqrt(len(self._space))

    def refines(self, fine: Verdict, coarse: Verdict, *, is_backed: bool = False) -> bool:
        """Whether the one only divides clusters of the other, and into groups that are clearly apart.

        Less proof is asked of one that `is_backed` by other evidence.
        """
        labels, parents = fine.labels, coarse.labels
        if not 0 < labels.max() - parents.max() <= _MOST_NEW_CLUSTERS or fine.merit.compactness < -0.02:
            return False
        table = Contingency.of(labels, parents)
        in_order = np.argsort(table.counts, kind="stable")
        parent_of = np.zeros(len(table.first_sizes), dtype=np.int64)
        parent_of[table.first[in_order]] = table.second[in_order]
        parent_of[0] = 0
        if table.counts[parent_of[table.first] != table.second].sum() > _CROSSING * table.rows:
            return False
        # Along a single column, chance alone leaves gaps that look like thin ground.
        on_a_line = self._rows.has_coordinates and self._rows.values.shape[1] == 1
        may_go_by_density = not on_a_line and fine.merit.compactness > coarse.merit.compactness > 0
        for parent in np.flatnonzero(np.bincount(parent_of[1:]) > 1):
            children = np.flatnonzero(parent_of[1:] == parent)
            groups = [self._rows.values[labels == child] for child in children]
            if may_go_by_density and fine.separations[children].min() > _THIN_GROUND:
                continue
            pairs = itertools.combinations(groups, 2)
            if not self._rows.has_coordinates or not all(are_clearly_apart(*pair, is_backed) for pair in pairs):
                return False
        return True

    def _by_chance(self, k: int) -> float:
        return float(np.interp(math.log(k), np.log(_NULL_KS), self._null_silhouettes))

    @cached_property
    def _null_silhouettes(self) -> Floats:
        draws = []
        for space in self._nulls:
            tree = plain_tree(space)
            if tree.max_k > 1:
                cuts = sorted(tree.candidates)
                cuts = [next((cut for cut in cuts if cut.clusters >= k), cuts[-1]) for k in _NULL_KS]
                draws.append(_mean_silhouettes(space, [tree.cut_rows(cut, slice(None)) for cut in cuts]))
        return np.mean(draws, axis=0) if draws else np.zeros(len(_NULL_KS))

    @cached_property
    def _nulls(self) -> list[Space]:
        # In many columns a cloud's silhouettes are near 0 at any size, and each row costs more.
        rows, draws = (400, 1) if self._space.values.shape[1] > 64 else (1000, 2 if len(self._space) > 300 else 4)
        model = self._space.take(sample_of(len(self._space), rows, self._rng))
        return [without_groups(model, self._rng) for _ in range(draws)]

    @cached_property
    def _borders(self) -> Borders | None:
        """A border that follows a category or a count meets no row, so there this would only favour such borders."""
        values = self._rows.values
        is_measured = self._rows.has_boxes and not (stepped_columns(values) & (np.ptp(values, axis=0) > 0)).any()
        return Borders(self._rows) if is_measured else None

    @cached_property
    def _valleys(self) -> Valleys:
        return Valleys(self._smooth)


def with_refinements(
    judge: Judge, verdicts: Sequence[Verdict], scores: Sequence[float], backed: Container[int] = ()
) -> tuple[list[float], dict[int, int]]:
    """The scores, with those raised that refine the leader in turn; and the place of what each refines."""
    raised, coarser = list(scores), {}
    by_score = sorted(range(len(scores)), key=lambda place: -scores[place])
    leader: int | None = by_score[0]
    while leader is not None:
        coarse = verdicts[leader]
        finer = next((at for at in by_score if judge.refines(verdicts[at], coarse, is_backed=at in backed)), None)
        if finer is not None:
            raised[finer], coarser[finer] = raised[leader] + _STEP_AHEAD, leader
        leader = finer
    return raised, coarser


def _mean_silhouettes(space: Space, partitions: Sequence[Labels]) -> list[float]:
    terms = zip(partitions, cluster_distances_of_each(space, partitions), strict=True)
    return [float(silhouettes(own, other, labels[labels >= 0]).mean()) for labels, (own, other, _, _) in terms]


def _net_of_noise(score: float, noise_share: float) -> float:
    return (1 - noise_share) * score - noise_share


def _suggested(tree: Tree) -> list[Labels]:
    return [tree.cut_rows(cut, slice(None)) for cut in tree.suggestions]


def _deepest(valleys: Valleys) -> float:
    """The best separation among the cuts that follow the thinnest ground."""
    cuts = [labels for labels in _suggested(valleys.tree) if labels.max() > 0]
    return max((valleys.separation(labels)[0] * float(np.mean(labels >= 0)) for labels in cuts), default=0.0)


def plain_tree(space: Space) -> Tree:
    """Ward's where there are means, and else average linkage's."""
    has_means = space.formula.form == SQUARES
    linkage = build_linkage(space, "ward" if has_means else "average")
    return Tree.build(linkage, max_k=len(space.distinct.counts), size_weighted=has_means)


def _without_specks(labels: Labels) -> Labels:
    """Clusters numbered from 0. Those far smaller than the rest, and rows that were skipped, become noise."""
    labels, sizes = numbered(np.maximum(labels, NOISE))
    least = len(labels) * min(LEAST_SHARE, 0.25 / max(len(sizes), 1))
    return look_up(np.where(np.array(sizes) >= least, np.arange(len(sizes)), NOISE).astype(np.int32), labels)
