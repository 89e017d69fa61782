from contextlib import contextmanager

import pytest

from dendrum.tables.reading.formats import csv_format, json_scanner


@pytest.fixture(scope="session")
def block_size():
    """Read files a few characters at a time, within a `with` block."""

    def patched(size):
        patch = pytest.MonkeyPatch()
        patch.setattr(csv_format, "BLOCK_CHARACTERS", size)
        patch.setattr(csv_format, "BLOCK_CHARACTERS_PER_COLUMN", 0)
        patch.setattr(csv_format, "LAST_BLOCK_CHARACTERS", 8)
        patch.setattr(csv_format, "SPELLED_CHARACTERS", 5000)
        patch.setattr(json_scanner, "BLOCK_CHARACTERS", size)
        try:
            yield
        finally:
            patch.undo()

    return contextmanager(patched)
