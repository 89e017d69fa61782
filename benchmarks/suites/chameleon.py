"""CHAMELEON, from the coordinates to the labels"""

from dataclasses import replace
from functools import partial

from sklearn.metrics import adjusted_rand_score

from benchmarks import tables
from benchmarks.harness import Case
from benchmarks.peers import chameleon_cluster
from dendrum.algorithms.hierarchical.chameleon.phases import find_clusters
from dendrum.arrays import Floats, Labels
from dendrum.geometry.space import Space

_K = 20


def _ours(variant: str, points: Floats) -> Labels:
    tree = find_clusters(Space.coordinates(points), _K, {"variant": variant, "alpha": 2.0}, seed=0).tree
    assert tree is not None
    return tree.cut(_K).labels


def _no_worse(rows: int, ours: Labels, theirs: Labels) -> bool:
    _, truth = tables.labelled_blobs(rows, 2)
    return bool(adjusted_rand_score(truth, ours) >= adjusted_rand_score(truth, theirs))


def _alone(variant: str, rows: int, columns: int) -> Case:
    make = partial(tables.blobs, rows, columns)
    return Case(f"CHAMELEON {variant}", f"{rows:,} x {columns}", make, partial(_ours, variant))


def cases() -> list[Case]:
    peer = partial(chameleon_cluster, k=_K)
    return [
        *(
            replace(
                _alone("auto", rows, 2),
                peer_name="chameleon-cluster",
                peer=peer,
                agree=partial(_no_worse, rows),
                goal=10,
            )
            for rows in (10_000, 100_000)
        ),
        _alone("auto", 1_000_000, 2),
        _alone("auto", 50_000, 16),
        _alone("classic", 100_000, 2),
    ]
