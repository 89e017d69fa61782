import numpy as np
import pytest

from dendrum.geometry import screening
from dendrum.geometry.query import make_rules, nothing_found
from dendrum.geometry.search import scan_blocks
from dendrum.geometry.space import Space

SPOILERS = {
    "plain": lambda values, rng: values,
    "ties": lambda values, rng: (values > 1).astype(float),
    "tight groups": lambda values, rng: (
        values * 1e-7 + rng.normal(size=(3, values.shape[1]))[np.arange(len(values)) % 3]
    ),
    "all sizes": lambda values, rng: values * 10.0 ** rng.integers(-170, 20, (len(values), 1)),
    "one long column": lambda values, rng: values * np.r_[1e5, np.ones(values.shape[1] - 1)],
}


def screened_and_scanned(values, count, rng=None):
    index, queries = Space.coordinates(values).index, np.arange(0, len(values), len(values) // 101)
    rules, blocks = make_rules(index), range(len(index.blocks))
    if rng:
        groups, sizes = rng.integers(3, size=len(values)), rng.uniform(1, 2, len(values))
        rules = make_rules(index, groups=groups, sizes=sizes, floors=rng.uniform(0, 250, len(values)))
        blocks = range(3, len(index.blocks) - 1)
    ours, theirs = nothing_found(len(queries), count), nothing_found(len(queries), count)
    measured = screening.Screen(index, blocks).scan(rules, queries, ours)
    scan_blocks(index, rules, queries, theirs, (0, len(queries)), (blocks.start, blocks.stop))
    np.testing.assert_array_equal(ours.costs, theirs.costs)
    np.testing.assert_array_equal(ours.slots, theirs.slots)
    return measured / len(queries)


@pytest.mark.parametrize("spoiler", SPOILERS)
@pytest.mark.parametrize("with_rules", [False, True])
def test_the_answer_is_that_of_a_plain_scan_to_the_last_bit(spoiler, with_rules):
    rng = np.random.default_rng(0)
    screened_and_scanned(SPOILERS[spoiler](rng.normal(size=(613, 101)), rng), 5, rng if with_rules else None)


def test_few_blocks_of_a_long_table_are_measured():
    assert screened_and_scanned(np.random.default_rng(0).normal(size=(9001, 100)), 5) < 10
