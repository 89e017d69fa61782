"""Indices that judge clusters by the distances alone."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from dendrum.arrays import NOISE, Flags, Floats, Ints, Labels
from dendrum.evaluation import dbcv
from dendrum.evaluation.cost import DBCV_SAMPLES, MOST_CLUSTERS, connectivity_sample_size, dbcv_sample_size, sample_size
from dendrum.evaluation.names import CONNECTIVITY_NEIGHBORS, EXACT_ROWS
from dendrum.evaluation.sampling import GroupSample, sample_as_one_group, sample_groups
from dendrum.evaluation.scatter import Scatter, scatter_of
from dendrum.evaluation.score import Score, estimated, exact, undefined
from dendrum.evaluation.sharing import SharedPasses
from dendrum.geometry import extremes, neighbors, pairs
from dendrum.geometry.metric import JACCARD, SQUARES, STORED
from dendrum.geometry.space import Space
from dendrum.runtime import progress

_ONE_CLUSTER = "It needs at least two clusters."
_NO_SPREAD = "The rows within each cluster are all equal, so it would divide by zero."
_TOO_MANY_CLUSTERS = f"It is slow with over {MOST_CLUSTERS:,} clusters. Set exact_indices to compute it."
#: A variance needs so many sampled rows of each cluster.
_LEAST_A_CLUSTER = 2


def silhouettes(own: Floats, other: Floats, labels: Labels, rows: slice | Ints = slice(None)) -> Floats:
    """From the mean distances of `rows` to their own cluster and to the nearest other. A row that is alone scores 0."""
    greater = np.maximum(own, other)
    defined = (greater > 0) & (np.bincount(labels)[labels[rows]] > 1)
    return np.divide(other - own, greater, out=np.zeros(len(own)), where=defined)


class InternalIndices:
    """One method an index, over the rows that are in clusters 0 to k - 1. They share one pass over all pairs."""

    def __init__(
        self, space: Space, labels: Labels, always_exact: bool, seed: int, shared: SharedPasses | None = None
    ) -> None:
        self.clustered = np.flatnonzero(labels >= 0)
        self._whole = len(self.clustered) in (0, len(labels))
        self._space = space if self._whole else space.take(self.clustered)
        self._labels, self._all_labels = labels[self.clustered], labels
        self._seed, self._shared = seed, shared
        self._sizes = np.bincount(self._labels)
        self._exact = always_exact or len(self._labels) <= EXACT_ROWS
        self._too_many_clusters = len(self._sizes) > MOST_CLUSTERS and not always_exact

    def silhouette(self) -> Score:
        """Rousseeuw (1987): the mean over rows of (other - own) / the greater of the two."""
        if self.row_silhouettes is None:
            return undefined(_ONE_CLUSTER)
        scored = self._scored_rows
        values, labels, k = self.row_silhouettes[scored], self._labels[scored], len(self._sizes)
        sums, counts = np.bincount(labels, values, k).tolist(), np.bincount(labels, minlength=k).tolist()
        by_cluster = [total / count if count else None for total, count in zip(sums, counts, strict=True)]
        score = exact(values.mean()) if self._sample is None else estimated(*self._sample.mean(values), len(values))
        return score | {"by_cluster": by_cluster}

    @cached_property
    def row_silhouettes(self) -> Floats | None:
        """NaN for a row outside the sample."""
        if len(self._sizes) < 2:
            return None
        rows = self._scored_rows
        values = np.full(len(self._labels), np.nan)
        values[rows] = silhouettes(self._distances.own, self._distances.other, self._labels, rows)
        return values

    def dunn(self) -> Score:
        """Dunn (1974): the least distance between clusters over the greatest distance within one."""
        if len(self._sizes) < 2:
            return undefined(_ONE_CLUSTER)
        if self._exact:
            between, within = self._distances.least_between, self._distances.greatest_within
        elif pruned := self._pruned_extremes():
            between, within = pruned
        else:
            return undefined(
                "It is made of extremes, which a sample misses, and on this table it needs every pair of rows. "
                "Set exact_indices to compute it."
            )
        return exact(between / within) if within > 0 else undefined(_NO_SPREAD)

    def calinski_harabasz(self) -> Score:
        """Calinski and Harabasz (1974): the variance between clusters over the variance within them."""
        rows, k = len(self._labels), len(self._sizes)
        if self._space.formula.form != SQUARES:
            return undefined(f"It is defined by squared Euclidean distances, and these are {self._space.metric}.")
        if k < 2:
            return undefined(_ONE_CLUSTER)
        between, within = self._scatter.between, self._scatter.within
        return exact(between / (k - 1) / (within / (rows - k))) if within > 0 else undefined(_NO_SPREAD)

    def davies_bouldin(self) -> Score:
        """Davies and Bouldin (1979): the mean over clusters of the worst (two radii / the means' distance)."""
        if self._space.formula.form != SQUARES:
            return undefined(f"It is defined by Euclidean distances to means, and these are {self._space.metric}.")
        if len(self._sizes) < 2:
            return undefined(_ONE_CLUSTER)
        if self._too_many_clusters:
            return undefined(_TOO_MANY_CLUSTERS)
        means, radii = self._scatter.means, self._scatter.radii
        worst = []
        for cluster, mean in enumerate(means):
            gaps = np.linalg.norm(means - mean, axis=1)
            gaps[cluster] = np.inf
            if not gaps.all():
                return undefined("Two clusters have the same mean, so it would divide by zero.")
            worst.append(((radii[cluster] + radii) / gaps).max())
        return exact(np.mean(worst))

    def dbcv(self) -> Score:
        """See the module of that name. As in its paper, noise counts as rows that score 0."""
        if self._space.formula.form in (JACCARD, STORED):
            return undefined("Its densities need a number of dimensions, which sets and matrices do not have.")
        if len(self._sizes) < 2:
            return undefined(_ONE_CLUSTER)
        if self._too_many_clusters:
            return undefined(_TOO_MANY_CLUSTERS)
        shares = self._sizes / np.count_nonzero(self._all_labels >= NOISE)
        if self._exact:
            return exact(float(shares @ dbcv.validities(self._space, self._labels)))
        size, values = dbcv_sample_size(self._space.values.shape[1]), []
        for draw in range(DBCV_SAMPLES):
            rows = sample_groups(self._labels, size, _LEAST_A_CLUSTER, self._seed + draw).rows
            with progress.part(draw / DBCV_SAMPLES, (draw + 1) / DBCV_SAMPLES):
                values.append(shares @ dbcv.validities(self._space.take(rows), self._labels[rows]))
        return estimated(float(np.mean(values)), np.std(values, ddof=1) / np.sqrt(DBCV_SAMPLES), len(rows)) | {
            "note": f"The mean of {DBCV_SAMPLES} samples' own values. DBCV is made of extremes, so that of all rows "
            "can lie further off than the standard error says."
        }

    def connectivity(self) -> Score:
        """Handl and Knowles's, as in R's clValid: a row's j-th neighbour adds 1 / j if it is in another cluster."""
        rows = len(self._labels)
        if len(self._sizes) < 2:
            return exact(0.0) if rows else undefined("No row is in a cluster.")
        count = min(CONNECTIVITY_NEIGHBORS, rows - 1)
        penalties = 1 / np.arange(1, count + 1)
        if self._exact:
            nearest = (self._shared if self._shared and self._whole else SharedPasses(self._space)).neighbors
            return exact(np.sum((self._labels[nearest] != self._labels[:, None]).sum(axis=0) * penalties))
        size = connectivity_sample_size(rows, self._space.values.shape[1], self._tree_prunes)
        sample = sample_as_one_group(rows, size, self._seed)
        nearest = self._neighbors_of(sample.rows, count)
        mean, error = sample.mean(((self._labels[nearest] != self._labels[sample.rows, None]) * penalties).sum(axis=1))
        # Rows on a border are rare. A sample that met none is not certain: it is one row away from another answer.
        return estimated(rows * mean, rows * max(error, 1 / len(sample.rows)), len(sample.rows))

    def _neighbors_of(self, rows: Ints, count: int) -> Ints:
        return neighbors.nearest_neighbors(self._space, count, rows).rows

    def _batches_of_points(self) -> Iterator[tuple[slice, Floats]]:
        yield slice(0, len(self._labels)), self._space.values

    @cached_property
    def _scatter(self) -> Scatter:
        # Its passes are a small part of whichever index asks first.
        with progress.part(0.0, 0.0):
            return scatter_of(self._batches_of_points, self._labels, self._space.values.shape[1])

    @cached_property
    def _tree_prunes(self) -> bool:
        return neighbors.tree_prunes(self._space)

    def _pruned_extremes(self) -> tuple[float, float] | None:
        if not self._tree_prunes:
            return None
        space, labels, clearances = self._space, self._labels, None
        if space.formula.form == SQUARES:
            clearances = self._scatter.clearances(labels) if len(self._sizes) <= MOST_CLUSTERS else None
            outer = self._scatter.outer_rows(space.values, labels)
            space, labels = space.take(outer), labels[outer]
        within = extremes.greatest_within(space, labels, extremes.BRIEF)
        if within is None:
            return None
        between = extremes.least_between(self._space, self._labels, extremes.BRIEF, clearances)
        return None if between is None else (between, within)

    @cached_property
    def _sample(self) -> GroupSample | None:
        if self._exact:
            return None
        size = sample_size(len(self._labels), self._space.values.shape[1])
        if self._too_many_clusters:
            return sample_as_one_group(len(self._labels), size, self._seed)
        return sample_groups(self._labels, size, _LEAST_A_CLUSTER, self._seed)

    @property
    def _scored_rows(self) -> slice | Ints:
        return slice(None) if self._sample is None else self._sample.rows

    @cached_property
    def _distances(self) -> pairs.ClusterDistances:
        if self._exact and self._shared and (known := self._shared.distances(self._all_labels)):
            return known
        if self._sample is None:
            return pairs.cluster_distances(self._space, self._labels)
        return pairs.cluster_distances(self._space, self._labels, self._sample.rows, self._rivals(self._sample.rows))

    def _rivals(self, rows: Ints) -> Flags | None:
        """None where the means rule out too few clusters to pay for meeting them one by one."""
        if self._space.metric != "euclidean" or self._too_many_clusters:
            return None
        rivals = self._scatter.rivals(self._space.values[rows], self._labels[rows])
        return rivals if rivals.mean(axis=1) @ self._sizes < len(self._labels) / 2 else None
