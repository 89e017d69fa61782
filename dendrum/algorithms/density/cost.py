"""What the density methods need in time and memory. The API reads this too, so it loads no kernels."""

from dendrum.algorithms.algorithm import Cost, Parameters, Problem
from dendrum.algorithms.density.parameters import MOST_USUAL_NEIGHBORS, usual_min_points, usual_neighbors
from dendrum.algorithms.density.tabulating import MOST_TABULATED, is_worth_tabulating
from dendrum.algorithms.search_cost import Breadth, search_seconds

#: The table's copy in the index, its blocks and boxes, and the same again for the distinct rows.
_BYTES_A_CELL = 56
_BYTES_A_PROFILE_ENTRY = 2000
#: Neighbour lists that are searched for a batch of rows at a time.
_BYTES_A_BATCH = 100_000_000


def _search_seconds(problem: Problem, neighbors: int) -> float:
    return search_seconds(problem.likely_distinct_rows, Breadth.of(problem.features), neighbors)


def _cost(problem: Problem, seconds: float, bytes_a_row: int, fixed_bytes: int = 0, *, smoothing: int) -> Cost:
    """A density that is smoothed over few rows gives many clusters, and each has a profile."""
    rows, columns = problem.summary.rows, problem.features.width
    profiles = problem.most_distinct_rows // smoothing**3 * columns * _BYTES_A_PROFILE_ENTRY
    memory = rows * (columns * _BYTES_A_CELL + bytes_a_row) + fixed_bytes + profiles
    return Cost(0.005 + seconds + rows * (columns + 10) * 1e-8, memory)


def _modes_seconds(problem: Problem) -> float:
    return min(problem.likely_distinct_rows, MOST_TABULATED) * 1e-5


def _reachability_seconds(problem: Problem, min_points: int) -> float:
    tree = 0.5 * Breadth.of(problem.features).spanning_factor ** 2 * _search_seconds(problem, 8)
    return _search_seconds(problem, min_points) + tree


def _matrix_bytes(problem: Problem) -> int:
    """Of the distinct rows, if they are few, or else of the sample that the modes are found in."""
    rows = min(problem.summary.rows, MOST_TABULATED)
    return 8 * (rows + 8) ** 2 * is_worth_tabulating(rows, problem.features.width)


def _min_points(problem: Problem, parameters: Parameters) -> int:
    rows = problem.summary.rows
    return min(rows, parameters.get("min_points") or parameters.get("min_cluster_size") or usual_min_points(rows))


def listed_for_core_distances(problem: Problem, parameters: Parameters) -> int:
    return _min_points(problem, parameters) - 1


def listed_for_sharing(problem: Problem, parameters: Parameters) -> int:
    return int(
        parameters.get("neighbors") or max(usual_neighbors(problem.summary.rows), parameters.get("min_shared", 1))
    )


def dbscan(problem: Problem, parameters: Parameters) -> Cost:
    min_points = _min_points(problem, parameters)
    curve_bytes = 48 * min_points * min(problem.summary.rows, 4096)
    # Choosing eps takes from one run to a dozen.
    one_run = _search_seconds(problem, min(min_points, 20))
    seconds = one_run if "eps" in parameters else 2 * one_run + _modes_seconds(problem)
    return _cost(problem, seconds, 400, curve_bytes + _matrix_bytes(problem), smoothing=min_points)


def hdbscan(problem: Problem, parameters: Parameters) -> Cost:
    min_points = _min_points(problem, parameters)
    seconds = _reachability_seconds(problem, min_points)
    seconds += 0.0 if "min_cluster_size" in parameters else _modes_seconds(problem)
    lists_bytes = min(_BYTES_A_BATCH, 48 * max(min_points, 8) * problem.summary.rows)
    return _cost(problem, seconds, 520, lists_bytes + _matrix_bytes(problem), smoothing=min_points)


def optics(problem: Problem, parameters: Parameters) -> Cost:
    min_points = _min_points(problem, parameters)
    seconds = _reachability_seconds(problem, min_points) + dbscan(problem, parameters).seconds
    return _cost(problem, seconds, 600 + 56 * max(min_points, 8), _matrix_bytes(problem), smoothing=min_points)


def shared_neighbors(problem: Problem, parameters: Parameters) -> Cost:
    neighbors = parameters.get("neighbors") or max(MOST_USUAL_NEIGHBORS, parameters.get("min_shared", 0))
    trials = 1 if "min_shared" in parameters else 30
    seconds = _search_seconds(problem, neighbors) + problem.likely_distinct_rows * neighbors * (
        neighbors * 4e-10 + trials * 2e-9
    )
    return _cost(problem, seconds, 320 + 40 * neighbors, smoothing=max(1, neighbors // 4))


def denclue(problem: Problem, parameters: Parameters) -> Cost:
    # A narrow bandwidth can make every row a point of the density, with the edges of its ridges.
    rows, columns = problem.summary.rows, problem.features.width
    distinct = problem.likely_distinct_rows
    # Past the exact size, points are added fastest in a middling number of columns: see `attractors`.
    points = min(distinct, 4096 * (distinct / 4096) ** (0.25 if 4 < columns <= 8 else 0.08))
    climbs = points**2 * (min(columns, 100) + 20) * 4e-10
    return _cost(problem, climbs + rows * (3e-7 + columns * 2e-8), 800 + 48 * columns, 40_000_000, smoothing=20)
