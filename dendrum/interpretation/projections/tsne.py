"""t-SNE by openTSNE, on exact neighbours under the clustering's own metric, and with a faster gradient."""

import itertools

import numpy as np
from openTSNE import TSNE
from openTSNE.affinity import PerplexityBasedNN
from openTSNE.nearest_neighbors import PrecomputedNeighbors
from scipy.sparse import csr_matrix

from dendrum.arrays import Floats
from dendrum.errors import InputError
from dendrum.geometry.neighbors import nearest_neighbors
from dendrum.geometry.space import Space
from dendrum.interpretation.projections.layout import Layout
from dendrum.interpretation.projections.tsne_gradient import gradient
from dendrum.runtime import progress

_EARLY_ROUNDS, _LATE_ROUNDS = 250, 500


def tsne(space: Space, start: Floats, perplexity: float, seed: int) -> Layout:
    """`start` has the rows' principal components, from which the clusters keep their rough places."""
    if len(space) < 4:
        raise InputError(f"t-SNE needs 4 rows or more, and this clustering has {len(space)}. Use pca.", "/method")
    perplexity = min(perplexity, (len(space) - 1) / 3)
    with progress.part(0.0, 0.1):
        distances, rows = nearest_neighbors(space, round(3 * perplexity))
    # The search for each row's bandwidth starts near 1.
    distances /= distances.mean() or 1.0
    affinities = PerplexityBasedNN(perplexity=perplexity, knn_index=PrecomputedNeighbors(rows, distances))
    start = start / (np.abs(start).max() or 1.0) + np.random.default_rng(seed).normal(0, 0.003, start.shape)
    rounds = itertools.count()

    def objective(points: Floats, joint: csr_matrix, **_: object) -> tuple[float, Floats]:
        progress.report(0.1 + 0.9 * next(rounds) / (_EARLY_ROUNDS + _LATE_ROUNDS))
        # openTSNE only logs the divergence itself.
        return np.nan, gradient(np.asarray(points), joint)

    method = TSNE(early_exaggeration_iter=_EARLY_ROUNDS, n_iter=_LATE_ROUNDS, negative_gradient_method=objective)
    embedding = method.fit(affinities=affinities, initialization=np.ascontiguousarray(3e-4 * start))
    return Layout(np.array(embedding), {"perplexity": perplexity})
