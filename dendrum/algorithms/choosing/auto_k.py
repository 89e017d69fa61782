"""`k: auto`: the cut of a tree that its gaps and the judge together speak for, and whether there are groups at all."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from dendrum.algorithms.algorithm import Algorithm, Outcome, Parameters, Task
from dendrum.algorithms.choosing.judge import Judge, Merit, Verdict, with_refinements
from dendrum.algorithms.choosing.sizes import judged_rows
from dendrum.arrays import Ints
from dendrum.evaluation.sampling import sample_of
from dendrum.geometry.space import Space
from dendrum.runtime import progress
from dendrum.trees import Tree
from dendrum.trees.suggestions import Suggestion

NO_STRUCTURE = (
    "The data shows no cluster structure: no grouping that was tried is clearly better than those of a table with "
    "the same ranges and correlations, but no groups. These clusters are slices of one cloud."
)
#: Every k up to this is scored, and so are the few with the widest gaps.
_EVERY_K, _WIDEST_GAPS = 20, 5
#: What compactness and separation count for, beside the gap.
_COMPACTNESS_WEIGHT, _SEPARATION_WEIGHT = 4.0, 2.0
#: A gap that chance seldom leaves in the tree of one cloud.
_WIDE_GAP = 0.85
#: A cut that takes fewer rows off one cluster gets nothing for its gap, unless thin ground parts them.
_TRIMMED_SHARE = 0.1
#: The same where there are no groups. The gaps are then chance, and slices are of use only if none has most rows.
_TRIMMED_SHARE_OF_A_CLOUD = 1 / 3


class Choice(NamedTuple):
    #: Best first.
    suggestions: list[Suggestion]
    details: dict[str, Any]
    warnings: list[str]


def run_choosing_k(algorithm: Algorithm, task: Task, parameters: Parameters) -> Outcome:
    """Run a method that builds a tree, under `k: auto`."""
    with progress.part(0.0, 0.9):
        outcome = algorithm.run(task, parameters)
    assert outcome.tree is not None
    take = task.prepared.sample if algorithm.streams else task.space.take
    with progress.part(0.9, 1.0):
        choice = choose_k(outcome.tree, take, judged_rows(task.features.width, task.features.metric), task.seed)
        best = choice.suggestions[0]
        # A method that streams labels its rows with one cut in mind, so another cut takes another pass.
        if best.k != outcome.tree.suggestions[0].k and (algorithm.streams or outcome.labels is not None):
            outcome = algorithm.run(replace(task, k=best.k), parameters)
    assert outcome.tree is not None
    return replace(
        outcome,
        tree=replace(outcome.tree, weighed=tuple(choice.suggestions)),
        details=outcome.details | choice.details,
        warnings=outcome.warnings + choice.warnings,
    )


def choose_k(tree: Tree, take: Callable[[Ints], Space], sample_size: int, seed: int) -> Choice:
    """`take` gives some of the tree's rows. A method that scores its own cuts keeps its choice."""
    rows = sample_of(len(tree.leaf_of_row), sample_size, seed)
    by_gap = tree.candidates
    cuts = sorted(cut for place, cut in enumerate(by_gap) if place < _WIDEST_GAPS or cut.clusters <= _EVERY_K)
    judge = Judge(take(rows), seed)
    verdicts = judge.verdicts([tree.cut_rows(cut, rows) for cut in cuts])
    merits = [verdict.merit for verdict in verdicts]
    scores = [cut.score for cut in cuts]
    structure = judge.structure(verdicts)
    if tree.scores is None:
        trimmed = _TRIMMED_SHARE if structure["found"] else _TRIMMED_SHARE_OF_A_CLOUD
        scores = [_weighed(cut.score, verdict, trimmed) for cut, verdict in zip(cuts, verdicts, strict=True)]
        backed = [place for place, cut in enumerate(cuts) if cut.score >= _WIDE_GAP]
        scores, _ = with_refinements(judge, verdicts, scores, backed)
    ranked = sorted(zip(scores, cuts, strict=True), key=lambda pair: -pair[0])
    return Choice(
        [cut._replace(score=score) for score, cut in ranked],
        {"k_scores": [_row(*parts) for parts in zip(cuts, merits, scores, strict=True)], "structure": structure},
        [] if structure["found"] else [NO_STRUCTURE],
    )


def _weighed(gap: float, verdict: Verdict, trimmed_share: float) -> float:
    merit = verdict.merit
    only_trims = np.mean(verdict.labels > 0) < trimmed_share and merit.separation <= 0
    return (
        (0.0 if only_trims else gap) + _COMPACTNESS_WEIGHT * merit.compactness + _SEPARATION_WEIGHT * merit.separation
    )


def _row(cut: Suggestion, merit: Merit, score: float) -> dict[str, Any]:
    return {
        "k": cut.clusters,
        "score": score,
        "gap": cut.score,
        "compactness": merit.compactness,
        "separation": merit.separation,
    }
