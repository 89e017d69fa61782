"""What the partitioning methods need in time and memory. The API reads this too, so no kernel is imported."""

from dendrum.algorithms.algorithm import Cost, Problem
from dendrum.algorithms.choosing.sizes import judged_rows, judging_cost
from dendrum.algorithms.hierarchical import linkage_cost
from dendrum.algorithms.partitioning.sample_sizes import EMBEDDED_ROWS, tree_rows
from dendrum.algorithms.search_cost import Breadth


def matrix_rows(rows: int, columns: int) -> int:
    """The most distinct rows whose distances are held. Between wide rows they are faster looked up than taken."""
    if columns >= 128 and rows <= 16_000:
        return rows
    return min(rows, 8000) if columns >= 48 else 0


def builds(rows: int, columns: int, k: int) -> bool:
    """Whether the first PAM, which takes up to 2 k sweeps over all pairs, is cheap enough to be run too."""
    return sweep_seconds(2 * k * rows * (rows + 2000), columns) <= 0.7


def sweep_seconds(pairs: float, columns: int) -> float:
    """The time that so many distances take."""
    return pairs * (columns + 12) * 3.5e-11


def swap_seconds(sweeps: float, rows: int, columns: int, k: int, held: int) -> float:
    """The time to price every row against k medoids so many times, from a matrix if `held` rows allow one."""
    pricing = sweep_seconds(sweeps * rows * 16 * k, 0)
    if rows > held:
        return pricing + sweep_seconds(sweeps * rows**2, columns)
    # A look-up takes longer the larger the matrix is.
    return pricing + sweep_seconds(rows**2 / 2, columns) + sweep_seconds(sweeps * rows**2, 1 + rows // 300)


def columns_of(problem: Problem) -> int:
    """The numbers that a distance reads."""
    if problem.summary.kind in ("distances", "similarities"):
        return 8
    return Breadth.of(problem.features).columns


def medoid_bytes(rows: int, columns: int, sampled: int) -> int:
    """The distinct rows, plain and in blocks, two sorted copies of both, a few numbers a row, and a sample."""
    sample = min(rows, 2000) * 48 * columns + 9 * matrix_rows(min(rows, sampled), columns) ** 2
    return rows * (48 * columns + 300) + sample


def forecast_k(problem: Problem) -> int:
    return problem.k or min(10, problem.summary.rows)


def tree_cost(problem: Problem) -> Cost:
    columns = problem.features.width
    if not problem.features.has_coordinates:
        rows = min(problem.summary.rows, EMBEDDED_ROWS)
        return Cost(3e-10 * rows**3, 100 * rows**2)
    rows = min(problem.summary.rows, tree_rows(columns, problem.k or 1))
    return Cost(*linkage_cost.estimate(rows, Breadth.of(problem.features), "ward"))


def with_choice_of_k(problem: Problem, seconds: float, memory_bytes: int) -> Cost:
    if problem.k:
        return Cost(seconds, memory_bytes)
    rows, features = problem.summary.rows, problem.features
    columns = features.width if features.has_coordinates else min(rows, EMBEDDED_ROWS) // 2
    tree, judging = tree_cost(problem), judging_cost(min(rows, judged_rows(columns, "euclidean")), columns, 25)
    return Cost(seconds + tree.seconds + judging.seconds, memory_bytes + tree.memory_bytes + judging.memory_bytes)
