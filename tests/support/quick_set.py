"""CI must stay short, so it runs only a part of the slow cases. DENDRUM_TEST_ALL=1 runs all of them."""

import os

import pytest

beyond_the_quick_set = pytest.mark.skipif(
    not os.environ.get("DENDRUM_TEST_ALL"), reason="not in the quick set: set DENDRUM_TEST_ALL=1"
)


def of_which(cases, *, quick):
    return [pytest.param(case, marks=() if case in quick else beyond_the_quick_set) for case in cases]
