"""CHAMELEON: cut the graph of nearest neighbours into small parts, and merge the parts that resemble their insides.

Karypis, Han and Kumar, "Chameleon: hierarchical clustering using dynamic modeling" (1999). `classic` is that method.
`auto` asks the same two questions of a merge, about parts that follow the density. Both cost one neighbour search and
about n log n beyond it. `phases` runs them.
"""

from marshmallow import Schema, validate

from dendrum.algorithms.algorithm import Algorithm, Cost, Outcome, Parameters, Problem, Task
from dendrum.algorithms.hierarchical.chameleon import sizing
from dendrum.algorithms.search_cost import Breadth, search_seconds
from dendrum.errors import InputError
from dendrum.fields import Choice, Number, Whole

_THRESHOLDS = ("min_interconnectivity", "min_closeness")


class ChameleonParameters(Schema):
    variant = Choice(
        ("auto", "classic"),
        metadata={"description": "auto, the default, is faster and finds more shapes. classic is the 1999 method."},
    )
    neighbors = Whole(1, 1000, metadata={"description": "The nearest rows that each row is linked to."})
    partitions = Whole(1, metadata={"description": "The least number of parts. No cut of the tree divides a part."})
    alpha = Number(
        validate=validate.Range(0, 10),
        metadata={"description": "How much closeness counts against interconnectivity. By default 2."},
    )
    min_interconnectivity = Number(
        validate=validate.Range(min=0),
        metadata={"description": "For classic: merge only pairs with this relative interconnectivity or more."},
    )
    min_closeness = Number(
        validate=validate.Range(min=0),
        metadata={"description": "For classic: merge only pairs with this relative closeness or more."},
    )


def settle(problem: Problem, parameters: Parameters) -> Parameters:
    thresholds = [name for name in _THRESHOLDS if name in parameters]
    settled = {"variant": "classic" if thresholds else "auto", "alpha": 2.0, **parameters}
    if thresholds and settled["variant"] == "auto":
        raise InputError(
            f'`{thresholds[0]}` belongs to the classic variant. Set `variant` to "classic", or leave it out.',
            f"/algorithm/{thresholds[0]}",
        )
    return settled


def estimate(problem: Problem, parameters: Parameters) -> Cost:
    rows, features, variant = problem.summary.rows, problem.features, parameters["variant"]
    neighbors = min(parameters.get("neighbors") or sizing.default_neighbors(rows, variant), rows)
    partitions = min(parameters.get("partitions") or sizing.default_partitions(rows, problem.k, variant), rows)
    return Cost(
        search_seconds(problem.likely_distinct_rows, Breadth.of(features), neighbors)
        + rows * features.width * 2e-8
        + sizing.graph_seconds(problem.likely_distinct_rows, neighbors, partitions, variant),
        sizing.memory_bytes(rows, features.width, neighbors, partitions, variant),
    )


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.hierarchical.chameleon.phases import find_clusters

    return find_clusters(task.space, task.k, parameters, task.seed)


CHAMELEON = Algorithm(
    name="chameleon",
    title="CHAMELEON",
    use_when=(
        "For groups of any shape, size and density, also where they touch or lie in noise. It takes any distance, "
        "puts every row in a cluster, and gives a tree that can be cut again."
    ),
    parameters=ChameleonParameters,
    clusters_by="tree",
    settle=settle,
    estimate=estimate,
    run=run,
)
