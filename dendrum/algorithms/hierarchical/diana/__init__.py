"""DIANA: start with all rows together, and split each cluster by letting a splinter group break away.

Kaufman and Rousseeuw, Finding Groups in Data (1990), chapter 6, as R's `cluster::diana` runs it. A split's height is
the diameter of the cluster. Equal rows move together, where R moves them one at a time. Time is quadratic in the
distinct rows, and memory is linear. The engine is in `splinters`.
"""

from marshmallow import Schema

from dendrum.algorithms.algorithm import Algorithm, Cost, Outcome, Parameters, Problem, Task
from dendrum.trees import Tree
from dendrum.trees.partition import check_k

_SECONDS_A_PAIR = 3e-10
_SECONDS_A_PAIR_AND_COLUMN = 6e-11
#: Each move reads the whole cluster, so one that is too large for the processor's cache waits for memory.
_CACHED_CELLS, _SLOWDOWN_PAST_THE_CACHE = 2**21, 3
#: The points of all rows, and of the clusters that are being split, both as rows and as blocks.
_BYTES_A_CELL = 4 * 8
_BYTES_A_ROW = 400


class DianaParameters(Schema):
    """There are none."""


def estimate(problem: Problem, parameters: Parameters) -> Cost:
    rows, width = problem.summary.rows, problem.features.width
    distinct = problem.likely_distinct_rows
    slowdown = min(max(1, distinct * width / _CACHED_CELLS), _SLOWDOWN_PAST_THE_CACHE)
    seconds = rows * 2e-6 + distinct**2 * (_SECONDS_A_PAIR + slowdown * width * _SECONDS_A_PAIR_AND_COLUMN)
    return Cost(seconds, rows * (width * _BYTES_A_CELL + _BYTES_A_ROW))


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.hierarchical.diana.splinters import divide

    _, _, copies = task.space.distinct
    check_k(task.k or 1, len(copies))
    tree = Tree.build(divide(task.space), max_k=len(copies))
    return Outcome(tree=tree, details={"divisive_coefficient": tree.coefficient})


DIANA = Algorithm(
    name="diana",
    title="Divisive analysis",
    use_when=(
        "When the few large groups matter most: it builds its tree from the top, so the first splits see all rows. "
        "It takes any distance. Its time grows with the square of the rows."
    ),
    parameters=DianaParameters,
    clusters_by="tree",
    estimate=estimate,
    run=run,
)
