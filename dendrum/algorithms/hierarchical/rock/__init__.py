"""ROCK: rows belong together when they share many neighbours, which one similarity alone cannot tell.

Guha, Rastogi and Shim, ROCK: A Robust Clustering Algorithm for Categorical Attributes (1999), with the conventions of
R's `cba`: a row is not its own neighbour. Rows are neighbours from a Jaccard similarity of theta, and the links of two
rows are their shared neighbours. Clusters of a and b rows merge in the order of links / ((a + b)^e - a^e - b^e), where
e = 1 + 2 f and f = (1 - theta) / (1 + theta). Memory is quadratic in the sample, and time cubic, 64 rows at a step.
"""

from collections.abc import Callable

from marshmallow import Schema, validate

from dendrum.algorithms.algorithm import Algorithm, Cost, Outcome, Parameters, Problem, Task
from dendrum.algorithms.landmarks import LabelledRows
from dendrum.arrays import Labels
from dendrum.errors import InputError
from dendrum.fields import Number, Whole
from dendrum.geometry.space import Space

_SAMPLE_SIZE = 5000
#: The links of so many rows take 12 GB.
_MOST_SAMPLED = 50_000
#: At 1 the goodness divides by zero.
MOST_THETA = 0.99

_SECONDS_A_WORD = 2e-10
_SECONDS_TO_MERGE_A_PAIR = 6e-9
_SECONDS_TO_COMPARE_A_PAIR = 2e-10
#: Half of a float for the links, and a few bits for the neighbours.
_BYTES_A_PAIR = 5
_BYTES_A_ROW = 150
_BYTES_OF_BATCHES = 64 * 2**20


class RockParameters(Schema):
    theta = Number(
        validate=validate.Range(0, MOST_THETA),
        metadata={
            "description": "The Jaccard similarity from which two rows are neighbours. By default one at "
            "which nine rows in ten have enough of them."
        },
    )
    sample_size = Whole(
        3,
        metadata={
            "description": f"The rows that are merged, {_SAMPLE_SIZE:,} by default. The others join the cluster in "
            "which they have the most neighbours for its size."
        },
    )
    min_cluster_size = Whole(
        1, metadata={"description": "Smaller clusters are noise, and do not count toward k. By default from the data."}
    )


def settle(problem: Problem, parameters: Parameters) -> Parameters:
    rows, least = problem.summary.rows, parameters.get("min_cluster_size", 1)
    sample_size = parameters.get("sample_size", _SAMPLE_SIZE)
    if min(sample_size, rows) > _MOST_SAMPLED:
        raise InputError(
            f"Memory grows as the square of `sample_size`, which can be {_MOST_SAMPLED:,} at most. The other rows are "
            "labelled from the sample.",
            "/algorithm/sample_size",
        )
    if (problem.k or 1) > sample_size:
        raise InputError(f"k is {problem.k:,}, but `sample_size` is only {sample_size:,}.", "/algorithm/sample_size")
    if (problem.k or 1) * least > rows and least > 1:
        raise InputError(
            f"{rows:,} rows are too few for {problem.k or 1:,} times {least:,}. Lower `min_cluster_size` or k.",
            "/algorithm/min_cluster_size",
        )
    return parameters | {"sample_size": sample_size}


def estimate(problem: Problem, parameters: Parameters) -> Cost:
    """For a neighbour graph in one piece. Many pieces take less."""
    rows, words = problem.summary.rows, problem.features.width // 64 + 1
    sample = min(rows, parameters["sample_size"])
    merging = sample**2 * (sample / 128 * _SECONDS_A_WORD + _SECONDS_TO_MERGE_A_PAIR)
    comparing = (problem.likely_distinct_rows + sample) * sample * (words + 1) * _SECONDS_TO_COMPARE_A_PAIR
    return Cost(merging + comparing, sample**2 * _BYTES_A_PAIR + rows * (_BYTES_A_ROW + 16 * words) + _BYTES_OF_BATCHES)


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.hierarchical.rock.phases import cluster

    return cluster(task.space, task.k, task.seed, **parameters)


def labeller(sample: LabelledRows) -> Callable[[Space], Labels]:
    from dendrum.algorithms.hierarchical.rock.labelling import Labeller

    return Labeller(sample.space, sample.labels, sample.parameters["theta"])


ROCK = Algorithm(
    name="rock",
    title="Robust clustering using links",
    use_when=(
        "For categories, yes-or-no answers and shopping baskets. Rows that share many neighbours end up together, "
        "and rows that are like no others are noise."
    ),
    parameters=RockParameters,
    clusters_by="tree",
    data=("table", "baskets"),
    metrics=("jaccard",),
    settle=settle,
    estimate=estimate,
    run=run,
    assigns_by="neighbors",
    labeller=labeller,
)
