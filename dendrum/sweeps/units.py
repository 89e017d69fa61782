"""Which candidates of a sweep run together, because they share work.

A *unit* is a list of places among the candidates. Units follow from the plans alone, and have nothing in common but
the table. So the library, one worker and many workers all do the same sums in the same order.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeAlias

from dendrum.evaluation.names import EXACT_ROWS, INTERNAL
from dendrum.pipeline import Plan

Unit: TypeAlias = list[int]

#: More neighbours than these in all are not kept for other candidates, for the memory that they would take.
_MOST_LISTED = 2**25


def shares_tree(planned: Plan) -> bool:
    """A method that streams labels its rows with one cut in mind, so its tree serves no other k as well."""
    return planned.algorithm.clusters_by == "tree" and not planned.algorithm.streams


def shares_pairs(planned: Plan) -> bool:
    """Whether its indices come from a pass over all pairs."""
    is_exact = planned.spec["exact_indices"] or planned.problem.summary.rows <= EXACT_ROWS
    return is_exact and bool(set(planned.spec["indices"]) & set(INTERNAL))


def tree_of(planned: Plan) -> str | None:
    """The same for all candidates that are cuts of one tree."""
    return repr(planned.spec["algorithm"]) if shares_tree(planned) else None


def neighbors_of(planned: Plan) -> int:
    """About how long a list of neighbours it needs for each row. 0 if it needs none, or one too long to share."""
    count = planned.algorithm.listed_neighbors(planned.problem, planned.parameters)
    return count if count * planned.problem.summary.rows <= _MOST_LISTED else 0


def seconds_to_cluster(plans: Sequence[Plan]) -> list[float]:
    """For each in turn. Only the first cut of a tree takes any."""
    trees = list(map(tree_of, plans))
    return [
        0.0 if tree and tree in trees[:place] else planned.seconds["cluster"]
        for place, (planned, tree) in enumerate(zip(plans, trees, strict=True))
    ]


def seconds_to_run(plans: Sequence[Plan]) -> float:
    return sum(seconds_to_cluster(plans)) + sum(one.seconds["evaluate"] + one.seconds["profile"] for one in plans)


def units_of(plans: Mapping[int, Plan]) -> list[Unit]:
    """A pass over all pairs serves any candidates. It is made again only for those that take much longer than it."""
    inseparable: dict[Hashable, Unit] = {}
    # Candidates with equal lists follow each other, since they share what is built on those too.
    for place, planned in sorted(plans.items(), key=lambda item: neighbors_of(item[1])):
        inseparable.setdefault("graph" if neighbors_of(planned) else tree_of(planned) or place, []).append(place)
    units: list[Unit] = []
    for group in inseparable.values():
        last = [plans[place] for place in units[-1]] if units else []
        if last and shares_pairs(last[0]) and sum(seconds_to_cluster(last)) < _seconds_worth_a_pass(last[0]):
            units[-1] += group
        else:
            units.append(group)
    return units


def _seconds_worth_a_pass(planned: Plan) -> float:
    return max(2 * planned.seconds["evaluate"], 0.5)
