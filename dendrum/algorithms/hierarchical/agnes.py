"""AGNES: start with every row alone, and merge the two closest clusters until one is left.

Kaufman and Rousseeuw, Finding Groups in Data (1990), chapter 5. The tree is exact at every size and has SciPy's
heights. The engines are in `linkage`, and their costs in `linkage_cost`.
"""

import numpy as np
from marshmallow import Schema

from dendrum.algorithms.algorithm import METRICS_WITH_MEANS, Algorithm, Cost, Outcome, Parameters, Problem, Task
from dendrum.algorithms.search_cost import Breadth
from dendrum.errors import InputError
from dendrum.fields import Choice
from dendrum.geometry.space import Space
from dendrum.trees import Tree
from dendrum.trees.partition import check_k

_PAIRWISE_LINKAGES = ("single", "complete", "average", "weighted")
#: These are defined by the means of clusters, so the rows must be points of a Euclidean space or of a sphere in one.
_MEAN_LINKAGES = ("ward", "centroid", "median")
LINKAGES = _MEAN_LINKAGES + _PAIRWISE_LINKAGES
#: Pairs of baskets times items: about a minute of Ward's linkage, which reads a number for each item and not a bit.
_MOST_BASKET_WORK = 10**12
_ON_UNIT_VECTORS = (
    "Ward's linkage took each basket as a unit vector of its items, and the tree's heights are their distances. "
    "The indices use Jaccard's distance. For a tree of Jaccard distances, choose average linkage."
)


class AgnesParameters(Schema):
    linkage = Choice(
        LINKAGES,
        metadata={"description": "The distance between two clusters. By default ward where it applies, else average."},
    )


def settle(problem: Problem, parameters: Parameters) -> Parameters:
    metric = problem.features.metric
    has_means = metric in METRICS_WITH_MEANS
    of_baskets = problem.summary.kind == "baskets"
    # Most baskets share no item, so the pairwise linkages only peel rare ones off one giant cluster.
    suits_ward = has_means or (of_baskets and problem.summary.rows**2 * problem.features.width <= _MOST_BASKET_WORK)
    linkage = parameters.get("linkage", "ward" if suits_ward else "average")
    if linkage in _MEAN_LINKAGES and not has_means and not (of_baskets and linkage == "ward"):
        raise InputError(
            f"{linkage} linkage needs the means of clusters, which {metric} distances do not have. "
            f"The linkages that fit are {', '.join(_PAIRWISE_LINKAGES)}.",
            "/algorithm/linkage",
        )
    return {"linkage": linkage}


def estimate(problem: Problem, parameters: Parameters) -> Cost:
    from dendrum.algorithms.hierarchical import linkage_cost

    features, linkage = problem.features, parameters["linkage"]
    seconds, _ = linkage_cost.estimate(problem.likely_distinct_rows, Breadth.of(features), linkage)
    _, memory = linkage_cost.estimate(problem.summary.rows, Breadth(features.width, None), linkage)
    return Cost(seconds + problem.summary.rows * 1e-7, memory)


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.hierarchical.linkage import build_linkage

    _, _, copies = task.space.distinct
    check_k(task.k or 1, len(copies))
    linkage = parameters["linkage"]
    space = _unit_vectors(task.space) if _takes_unit_vectors(task, parameters) else task.space
    tree = Tree.build(build_linkage(space, linkage), max_k=len(copies), size_weighted=linkage == "ward")
    return Outcome(tree=tree, details={"agglomerative_coefficient": tree.coefficient})


def _takes_unit_vectors(problem: Problem, parameters: Parameters) -> bool:
    return parameters["linkage"] == "ward" and problem.summary.kind == "baskets"


def _unit_vectors(baskets: Space) -> Space:
    items = np.unpackbits(baskets.values.view(np.uint8), axis=1)
    items = items[:, items.any(axis=0) | (np.arange(items.shape[1]) == 0)]
    return Space.coordinates(items / np.sqrt(np.maximum(items.sum(axis=1, keepdims=True), 1)))


AGNES = Algorithm(
    name="agnes",
    title="Agglomerative nesting",
    use_when=(
        "The first thing to try: an exact tree that can be cut again at any k. Ward linkage finds compact groups, "
        "single linkage follows chains and shapes, and average linkage takes any distance."
    ),
    parameters=AgnesParameters,
    clusters_by="tree",
    settle=settle,
    estimate=estimate,
    run=run,
    caveats=lambda problem, parameters: [_ON_UNIT_VECTORS] * _takes_unit_vectors(problem, parameters),
)
