"""The seven linkages, as the few properties that engines tell them apart by."""

from typing import NamedTuple

from dendrum.geometry.group_distances import GREATEST, LEAST, MEAN
from dendrum.geometry.metric import AS_IT_IS, ROOT
from dendrum.runtime.kernels import inlined


class Rule(NamedTuple):
    #: How the distances between two clusters' members become one.
    summary: int = MEAN
    #: The cost is the squared distance of two centres, and the members do not matter.
    on_centroids: bool = False
    #: That cost is multiplied by 2ab / (a + b), for the masses a and b.
    by_mass: bool = False
    #: The two parts of a merge count alike, whatever their sizes: every mass stays 1.
    halves: bool = False
    #: A merge never brings a cluster nearer to a third than the nearer part was. Mutually nearest clusters may then
    #: merge in any order, and heights never fall.
    reducible: bool = True


RULES = {
    "single": Rule(LEAST),
    "complete": Rule(GREATEST),
    "average": Rule(),
    "weighted": Rule(halves=True),
    "ward": Rule(on_centroids=True, by_mass=True),
    "centroid": Rule(on_centroids=True, reducible=False),
    "median": Rule(on_centroids=True, halves=True, reducible=False),
}


def finish_of_costs(rule: Rule, finish: int) -> int:
    """How a cost becomes a height. Means are of finished distances, and centres are apart by a straight line."""
    if rule.on_centroids:
        return ROOT
    return AS_IT_IS if rule.summary == MEAN else finish


@inlined
def merged_mass(rule: Rule, first: float, second: float) -> float:
    return 1.0 if rule.halves else first + second
