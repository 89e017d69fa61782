"""What the indices cost, and so how many rows an estimate can afford to score."""

from collections.abc import Collection

from dendrum.evaluation.names import EXACT_ROWS, EXTERNAL

#: Past so many clusters, a sample with rows of each would cost as much as the exact index.
MOST_CLUSTERS = 1000
DBCV_SAMPLES = 3

_SECONDS_FOR_AN_ESTIMATE = 0.6
_LEAST_SAMPLE, _MOST_SAMPLE = 200, 5000
_SAMPLE_WITH_INDEX = 20_000


def sample_size(rows: int, columns: int) -> int:
    """It follows from the table's shape and never from a clock, so that a seed always gives the same estimate."""
    affordable = int(_SECONDS_FOR_AN_ESTIMATE / (rows * _seconds_a_pair(columns)))
    return min(max(affordable, _LEAST_SAMPLE), _MOST_SAMPLE)


def connectivity_sample_size(rows: int, columns: int, has_index: bool) -> int:
    """A spatial index finds neighbours so cheaply that the sample can be larger, above all in few columns."""
    return max(_SAMPLE_WITH_INDEX // (columns // 8 + 1) * has_index, sample_size(rows, columns))


def dbcv_sample_size(columns: int) -> int:
    return 4000 if columns <= 32 else 1500


def seconds(
    names: Collection[str], rows: int, columns: int, clusters: int, always_exact: bool, seconds_a_search: float
) -> float:
    """`seconds_a_search` is for the neighbours of one row. A pass that several indices share counts once."""
    pair, reading = _seconds_a_pair(columns), rows * (columns + 8) * 4e-9
    if always_exact or rows <= EXACT_ROWS:
        # Each pair is met once, for both of its rows.
        all_pairs = reading + 0.35 * rows**2 * pair + clusters * 2e-4
        passes = {("silhouette", "dunn"): all_pairs, ("connectivity",): reading + rows * seconds_a_search}
        dbcv_rows, dbcv_runs = rows, 1
    else:
        scored = max(sample_size(rows, columns), 2 * clusters * (clusters <= MOST_CLUSTERS))
        searched = connectivity_sample_size(rows, columns, True)
        passes = {
            ("silhouette",): reading + 0.7 * scored * rows * pair,
            ("dunn",): 3 * reading + rows * min(0.2 * seconds_a_search, 1e-6),
            ("connectivity",): reading + searched * seconds_a_search,
        }
        dbcv_rows, dbcv_runs = dbcv_sample_size(columns), DBCV_SAMPLES
    within_clusters = 2.5 * dbcv_rows**2 / min(clusters, 20) * pair + dbcv_rows * 2e-6
    passes |= {
        ("dbcv",): reading + dbcv_runs * within_clusters,
        ("calinski_harabasz", "davies_bouldin"): reading / 2,
        EXTERNAL: rows * 1e-7,
    }
    return sum(cost for users, cost in passes.items() if any(name in names for name in users))


def _seconds_a_pair(columns: int) -> float:
    return (0.4 + 0.05 * columns) * 1e-9
