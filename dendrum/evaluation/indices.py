"""The indices that a spec asks for, with the rules on noise and on rows of unknown class."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dendrum.arrays import NOISE, Floats, Labels
from dendrum.evaluation.contingency import Contingency
from dendrum.evaluation.external import external_scores
from dendrum.evaluation.internal import InternalIndices
from dendrum.evaluation.score import Score, undefined, with_direction
from dendrum.evaluation.sharing import SharedPasses
from dendrum.geometry.space import Space
from dendrum.runtime import progress


class InternalScores(NamedTuple):
    indices: dict[str, Score]
    #: One for each label, NaN where the row was not scored. None if no row was.
    silhouettes: Floats | None


def internal_indices(
    space: Space,
    labels: Labels,
    names: Sequence[str],
    always_exact: bool = False,
    seed: int = 0,
    shared: SharedPasses | None = None,
) -> InternalScores:
    return scores_by(InternalIndices(space, labels, always_exact, seed, shared), labels, names)


def scores_by(judge: InternalIndices, labels: Labels, names: Sequence[str]) -> InternalScores:
    """Noise is left out, and its share stands beside each score, since leaving rows out flatters the rest."""
    noise_rows = int(np.count_nonzero(labels == NOISE))
    indices = {}
    for done, name in enumerate(names):
        with progress.part(done / len(names), (done + 1) / len(names)), np.errstate(over="ignore", invalid="ignore"):
            score = getattr(judge, name)()
        if not math.isfinite(score["value"] or 0):
            score = undefined("It passes the range of floating point.")
        if noise_rows:
            score["noise_share"] = noise_rows / (noise_rows + len(judge.clustered))
        indices[name] = with_direction(name, score)
    if "silhouette" not in names or judge.row_silhouettes is None:
        return InternalScores(indices, None)
    silhouettes = np.full(len(labels), np.nan)
    silhouettes[judge.clustered] = judge.row_silhouettes
    return InternalScores(indices, silhouettes)


def external_indices(truth: Labels, labels: Labels, names: Sequence[str]) -> dict[str, Score]:
    """Noise counts as one more cluster. A row that is SKIPPED on either side is left out."""
    return external_scores(Contingency.of(truth, labels), names)
