"""The sizes of samples. Both the forecasts and the runs use them, so no kernel is imported."""

from dendrum.errors import InputError

#: The rows that are placed by their distances alone, in order to choose k.
EMBEDDED_ROWS = 800


def coreset_rows(k: int) -> int:
    return max(2**15, 200 * k)


def seeding_rows(k: int) -> int:
    return max(4096, 50 * k)


def tree_rows(columns: int, k: int = 1) -> int:
    """The sample for Ward's tree."""
    return max(10_000 if columns <= 32 else 4000, 4 * k)


def clara_rows(k: int) -> int:
    return max(500, 80 + 4 * k)


def check_sample_size(sample_size: int, k: int) -> None:
    if sample_size <= k:
        raise InputError(f"sample_size must be more than k, which is {k:,}.", "/algorithm/sample_size")
