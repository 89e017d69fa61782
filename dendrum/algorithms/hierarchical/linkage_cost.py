"""What the linkage engines need in time and memory. The API reads this too, so it loads no kernels."""

from dendrum.algorithms.search_cost import Breadth


def matrix_cells(rows: int) -> int:
    """The budget of the Lance-Williams matrix: 288 MB, or 4 kB a row if that is more.

    It does not follow the machine's memory, or tied rows could merge differently from one worker to the next.
    """
    return max(36_000_000, 512 * rows)


def most_small_rows(columns: int, has_boxes: bool) -> int:
    """Up to here the full matrix is the fastest way, as measured. The more columns, the later an index pays."""
    return min(max(1000, 400 + 60 * columns), 2000) if has_boxes else 2000


def estimate(rows: int, breadth: Breadth, linkage: str) -> tuple[float, int]:
    """Seconds on two cores, for data that forms clusters; and bytes, for any data."""
    columns = breadth.columns
    all_pairs = rows**2 / 2 * (columns + 10) / 4e10
    one_search_each = rows * breadth.seconds_to_look(rows, 30, 1.6)
    on_members = linkage in ("complete", "average", "weighted")
    searches = 3 * breadth.spanning_factor if linkage == "single" else 6
    seconds = searches * one_search_each + (all_pairs if on_members else 0)
    # Whether an index applies is known only from the rows.
    is_small = rows <= most_small_rows(columns, has_boxes=False)
    may_need_matrix = on_members or (linkage != "single" and columns > 3)
    matrix = 8 * min((rows + 8) ** 2, matrix_cells(rows)) if may_need_matrix or is_small else 0
    return seconds, rows * (56 * columns + 320) + matrix
