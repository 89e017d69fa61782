"""BIRCH, Two-Step and CURE, from the encoded rows to the labels"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

from benchmarks import peers, tables
from benchmarks.harness import Case
from dendrum.algorithms.algorithm import Task
from dendrum.arrays import Floats, Ints, Labels
from dendrum.pipeline import plan
from dendrum.tables.features import Prepared, prepare
from dendrum.tables.features.frames import batch_rows
from dendrum.tables.source import as_source

_CLUSTERS = 20


@dataclass(frozen=True, eq=False)
class _Encoded(Prepared):
    """Rows that are one array already, as the peers get them."""

    values: Floats

    def batches(self, size: int | None = None) -> Iterator[Floats]:
        size = size or batch_rows(self.values.shape[1])
        return (self.values[start : start + size] for start in range(0, len(self.values), size))


@dataclass(frozen=True)
class _Table:
    prepared: _Encoded
    truth: Ints


def _table(rows: int, columns: int) -> _Table:
    points, truth = tables.labelled_blobs(rows, columns)
    source = as_source(points)
    prepared = prepare(source, plan(source.summary, {"algorithm": "birch", "scale": "none"}).problem.features)
    return _Table(_Encoded(*(getattr(prepared, field.name) for field in fields(prepared)), points), truth)


def _ours(algorithm: str | dict[str, Any], table: _Table) -> tuple[Labels, Ints]:
    source = table.prepared.source
    planned = plan(source.summary, {"algorithm": algorithm, "k": _CLUSTERS, "scale": "none"})
    task = Task(**vars(planned.problem), source=source, prepared=table.prepared)
    tree = planned.algorithm.run(task, planned.parameters).tree
    assert tree is not None
    return tree.cut(_CLUSTERS).labels, table.truth


def _birch_by_betula(table: _Table) -> Ints:
    return peers.birch_by_betula(table.prepared.values, _CLUSTERS)


def _cure_by_pyclustering(table: _Table) -> Ints:
    return peers.cure_by_pyclustering(table.prepared.values, _CLUSTERS, number_represent_points=10, compression=0.3)


def _as_good(ours: tuple[Labels, Ints], theirs: Ints) -> bool:
    """Neither side is exact, so each is held against the blobs that the rows were drawn from."""
    from sklearn.metrics import adjusted_rand_score

    labels, truth = ours
    return bool(adjusted_rand_score(truth, labels) >= adjusted_rand_score(truth, theirs) - 0.001)


def cases() -> list[Case]:
    long_table = partial(_table, 1_000_000, 8)
    birch = partial(_ours, "birch")
    return [
        Case("BIRCH", "1,000,000 x 8", long_table, birch, "betula-cluster", _birch_by_betula, _as_good, goal=2),
        Case(
            "Two-Step",
            "1,000,000 x 8",
            long_table,
            partial(_ours, "two_step"),
            "our BIRCH",
            lambda table: birch(table)[0],
            _as_good,
            goal=0.34,
        ),
        Case(
            "CURE, no sampling",
            "10,000 x 2",
            partial(_table, 10_000, 2),
            partial(_ours, {"name": "cure", "sample_size": 10_000}),
            "pyclustering",
            _cure_by_pyclustering,
            _as_good,
            goal=20,
        ),
        Case("CURE", "1,000,000 x 2", partial(_table, 1_000_000, 2), partial(_ours, "cure")),
    ]
