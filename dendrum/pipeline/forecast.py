"""A job's time and memory: the algorithm's own forecast, and that of the phases around it."""

from dendrum.algorithms.algorithm import Cost, Problem
from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.algorithms.search_cost import Breadth, search_seconds
from dendrum.evaluation import cost as index_cost
from dendrum.evaluation.names import CONNECTIVITY_NEIGHBORS, EXACT_ROWS, INTERNAL
from dendrum.spec import Spec

_SECONDS_TO_LOAD_A_CELL = 2e-8
#: All cells are summed. Those of a sample are also sorted, for quartiles and rules.
_SECONDS_TO_PROFILE_A_CELL, _SECONDS_A_SAMPLED_CELL = 1e-8, 1e-7
_SAMPLED_ROWS, _SAMPLED_CELLS = 20_000, 4e6
_SECONDS_A_PROFILE_ENTRY = 2e-5
_USUAL_CLUSTERS = 10
#: With gaps, Gower's distance takes about so many times as long for each column.
_COST_OF_GAPS = 4

#: The typed columns, the encoded rows, the space, and the sorted copy that the indices sweep.
_BYTES_A_CELL = 4 * 8
_BYTES_A_ROW = 200
#: Where nothing holds the rows: their numbers, their labels, and the temporaries of a cut.
_BYTES_A_STREAMED_ROW = 48
_BYTES_A_CLASS = 32
#: What even the smallest job takes.
_LEAST_BYTES = 24 * 2**20
_BYTES_FOR_BATCHES = 128 * 2**20
#: One variable of one profile, as Python objects and then as JSON.
_BYTES_A_PROFILE_ENTRY = 1600

#: A method that streams holds no larger table for its indices. It is fixed, so that no result depends on the machine.
_MOST_HELD_BYTES = 800 * 10**6
#: Up to so many columns, a search in every batch is cheap enough for the larger sample of `connectivity`.
STREAMED_SEARCH_COLUMNS = 4
#: The indices' own row numbers, labels, silhouettes and distances to means, and the temporaries of their samples.
_BYTES_A_JUDGED_ROW = 64
#: Three copies of the sums from the scored rows to a cluster.
_BYTES_A_JUDGED_CLUSTER = 3 * 8 * 500
#: They make nine passes, each a part of the work of loading.
_LOADS_FOR_STREAMED_INDICES = 2.7


def streams_indices(spec: Spec, problem: Problem) -> bool:
    """Whether the internal indices come from passes over the table, which is never held."""
    rows = problem.summary.rows
    return (
        ALGORITHMS[spec["algorithm"]["name"]].streams
        and not spec["exact_indices"]
        and any(name in INTERNAL for name in spec["indices"])
        and rows > EXACT_ROWS
        and rows * _bytes_a_held_row(problem.features.width) > _MOST_HELD_BYTES
    )


def streamed_batch_rows(width: int) -> int:
    """Each batch is searched on its own, so they are as long as fits in `_BYTES_FOR_BATCHES`."""
    return max(_BYTES_FOR_BATCHES // _bytes_a_held_row(width), 1)


def seconds_by_phase(spec: Spec, problem: Problem, clustering: Cost) -> dict[str, float]:
    features, rows, profiled = problem.features, problem.summary.rows, _profiled_columns(problem)
    clusters, breadth = problem.k or _USUAL_CLUSTERS, Breadth.of(features)
    columns = breadth.columns * (_COST_OF_GAPS if features.metric == "gower" and breadth.dimensions is None else 1)
    search = search_seconds(rows, breadth._replace(columns=columns), CONNECTIVITY_NEIGHBORS) / rows
    load = rows * features.width * _SECONDS_TO_LOAD_A_CELL
    evaluate = index_cost.seconds(spec["indices"], rows, columns, clusters, spec["exact_indices"], search)
    evaluate += _LOADS_FOR_STREAMED_INDICES * load * streams_indices(spec, problem)
    return {
        "load": load,
        "cluster": clustering.seconds,
        "evaluate": evaluate,
        "profile": rows * profiled * _SECONDS_TO_PROFILE_A_CELL
        + min(min(rows, _SAMPLED_ROWS) * profiled, _SAMPLED_CELLS) * _SECONDS_A_SAMPLED_CELL
        + clusters * (profiled + 40) * _SECONDS_A_PROFILE_ENTRY,
    }


def memory_bytes(spec: Spec, problem: Problem, clustering: Cost, streams: bool) -> int:
    features, rows = problem.features, problem.summary.rows
    by_cluster = _profiled_columns(problem) * _BYTES_A_PROFILE_ENTRY
    if streams_indices(spec, problem):
        by_row = _BYTES_A_STREAMED_ROW + _BYTES_A_JUDGED_ROW
        by_cluster += _BYTES_A_JUDGED_CLUSTER
    elif streams and not any(name in INTERNAL for name in spec["indices"]):
        by_row = _BYTES_A_STREAMED_ROW
    else:
        by_row = _bytes_a_held_row(problem.features.width)
    by_row += _BYTES_A_CLASS * ("truth" in spec)
    batches = min(rows * features.width * _BYTES_A_CELL, _BYTES_FOR_BATCHES)
    clusters = (problem.k or 1) * by_cluster
    return _LEAST_BYTES + clustering.memory_bytes + features.held_bytes + batches + rows * by_row + clusters


def _bytes_a_held_row(width: int) -> int:
    return width * _BYTES_A_CELL + _BYTES_A_ROW


def _profiled_columns(problem: Problem) -> int:
    return len(problem.features.columns) + len(problem.features.beside(problem.summary))
