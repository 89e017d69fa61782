"""ROCK's phases: draw a sample, merge it by links, and label the other rows."""

from dataclasses import replace

import numpy as np

from dendrum.algorithms.algorithm import Outcome
from dendrum.algorithms.hierarchical.merged_pairs import ranked_linkage
from dendrum.algorithms.hierarchical.rock.defaults import choose_least_size, choose_theta, favour_clear_cut
from dendrum.algorithms.hierarchical.rock.labelling import Labeller, neighbor_exponent, radius_of
from dendrum.algorithms.hierarchical.rock.links import LinkMerges, merge_by_links
from dendrum.algorithms.landmarks import Landmarks
from dendrum.arrays import NOISE, Ints, Labels
from dendrum.errors import InputError
from dendrum.geometry.distinct import DistinctRows
from dendrum.geometry.neighbors import nearest_among
from dendrum.geometry.space import Space
from dendrum.runtime import progress
from dendrum.trees import CutRule, Partition, Tree
from dendrum.trees.partition import check_k

_PAIRS_A_BATCH = 2**26


def cluster(
    space: Space,
    k: int | None,
    seed: int,
    sample_size: int,
    theta: float | None = None,
    min_cluster_size: int | None = None,
) -> Outcome:
    check_k(k or 1, len(space.distinct.counts))
    rng = np.random.default_rng(seed)
    rows = np.sort(rng.choice(len(space), min(sample_size, len(space)), replace=False))
    sample = space.take(rows)
    if theta is None:
        with progress.part(0.0, 0.0):
            theta = choose_theta(sample, k, rng)
    # Merging a sampled row takes about as long as labelling twenty others.
    merged = 20 * len(rows) / (19 * len(rows) + len(space))
    with progress.part(0.0, merged):
        merges = merge_by_links(sample, radius_of(theta), 1 + 2 * neighbor_exponent(theta))
    tree = _tree(merges, sample.distinct, len(space))
    tree = tree.with_least_size(min_cluster_size or choose_least_size(tree, merges, k, len(space)))
    _check_reachable(tree, k or 1)
    tree = favour_clear_cut(tree, merges)
    partition = tree.cut(k or "auto")
    if len(rows) < len(space):
        with progress.part(merged, 1.0):
            tree = replace(tree, leaf_of_row=_label(space, rows, tree.leaf_of_row, partition.labels, theta))
    return Outcome(
        tree=tree,
        parameters={"theta": theta, "min_cluster_size": tree.rule.least_size},
        details={"theta": theta, "sampled_rows": len(rows), **_link_counts(merges)},
        cut_details=lambda cut: {"links_within_clusters": int(merges.links_within(cut[sample.distinct.of_row]).sum())},
        warnings=_warnings(tree, k, partition, theta) if k else [],
        landmarks=Landmarks.of_rows(rows),
    )


def _tree(merges: LinkMerges, distinct: DistinctRows, table_rows: int) -> Tree:
    """The tree over the sample's distinct rows. A copy goes where the first of its kind goes."""
    leaves = len(distinct.counts)
    leaf_in = dict(zip(distinct.first_rows.tolist(), range(leaves), strict=True))
    pairs, kept = [], []
    for place, (first, second) in enumerate(zip(merges.first.tolist(), merges.second.tolist(), strict=True)):
        if second in leaf_in:
            leaf = leaf_in.pop(second)
            if leaf_in.setdefault(first, leaf) != leaf:
                pairs.append((leaf_in[first], leaf))
                kept.append(place)
    first_root, *other_roots = leaf_in.values()
    pairs += [(first_root, root) for root in other_roots]

    before = np.array(kept + [len(merges.links)] * len(other_roots), np.int64)
    return Tree.build(
        ranked_linkage(pairs),
        leaf_of_row=distinct.of_row.astype(np.int32),
        height_kind="rank",
        rule=CutRule(forest_merges=len(other_roots), keeps_forest_apart=True),
        counted_rows=distinct.counts.astype(np.float64) * (table_rows / len(distinct.of_row)),
        scores=merges.modularity[before],
    )


def _check_reachable(tree: Tree, k: int) -> None:
    if k > tree.leaves:
        raise InputError(f"k is {k:,}, but the sample has {tree.leaves:,} distinct rows. Raise `sample_size`.", "/k")
    if k > tree.max_k:
        raise InputError(
            f"No more than {tree.max_k:,} clusters ever have {tree.rule.least_size:,} rows or more. "
            "Lower `min_cluster_size`, `theta` or k.",
            "/algorithm/min_cluster_size",
        )


def _warnings(tree: Tree, k: int, partition: Partition, theta: float) -> list[str]:
    if partition.k > k:
        return [
            f"k is {k:,}, but {partition.k:,} clusters remain, because no links are left between them. "
            f"A `theta` below {theta:g} makes more rows neighbours."
        ]
    if k > 2 and tree.suggestions[0].k > 2 * k and 3 * partition.sizes[0] > 2 * sum(partition.sizes):
        return [
            f"The links show {tree.suggestions[0].k:,} groups, and at k = {k:,} most rows have merged into one. "
            "Raise k, or raise `min_cluster_size` to keep the largest groups apart and leave the others as noise."
        ]
    return []


def _link_counts(merges: LinkMerges) -> dict[str, int]:
    return {
        "neighbor_pairs": int(merges.neighbors.sum()) // 2,
        "rows_without_neighbors": int(np.count_nonzero(merges.neighbors == 0)),
        "links": int(merges.links.sum()),
    }


def _label(space: Space, rows: Ints, leaves: Labels, labels: Labels, theta: float) -> Labels:
    """Every row's leaf, given the leaves and labels of the sampled `rows`.

    Within the cluster that it joins, a row gets the leaf that is most like it.
    """
    distinct = space.distinct
    leaf_of_kind = np.full(len(distinct.counts), NOISE, np.int32)
    leaf_of_kind[distinct.of_row[rows]] = leaves
    unseen = np.flatnonzero(leaf_of_kind == NOISE)
    labeller = Labeller(space.take(rows), labels, theta)
    step = max(1, _PAIRS_A_BATCH // len(rows))
    for start in range(0, len(unseen), step):
        kinds = unseen[start : start + step]
        batch = space.take(distinct.first_rows[kinds])
        chosen = labeller(batch)
        with progress.part(start / len(unseen), start / len(unseen)):
            for label in np.unique(chosen[chosen >= 0]):
                nearest = nearest_among(labeller.members[label], batch.take(chosen == label)).rows[:, 0]
                leaf_of_kind[kinds[chosen == label]] = leaves[labels == label][nearest]
    return leaf_of_kind[distinct.of_row]
