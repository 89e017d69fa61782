"""The first place of the least of many values, which are seen eight at a time and without a branch."""

from typing import NamedTuple

import numpy as np

from dendrum.arrays import Floats
from dendrum.runtime import lanes
from dendrum.runtime.kernels import inlined
from dendrum.runtime.lanes import WIDTH, Lanes


class Least(NamedTuple):
    #: By lane: its least value so far, and the place of that.
    values: Lanes
    places: Lanes


@inlined
def nothing_seen() -> Least:
    return Least(lanes.filled(np.inf, 0.0), lanes.lane_numbers())


@inlined
def with_group(least: Least, values: Lanes, places: Lanes) -> Least:
    return Least(lanes.minimum(values, least.values), lanes.where_less(values, least.values, places, least.places))


@inlined
def first_place(least: Least) -> int:
    return int(lanes.least(lanes.where_equal(least.values, lanes.least(least.values), least.places, np.inf)))


@inlined
def least_of(values: Floats, count: int) -> Least:
    """Of the first `count` values, and of any others in their last group."""
    least, places = nothing_seen(), lanes.lane_numbers()
    for start in range(0, count, WIDTH):
        least, places = with_group(least, lanes.load(values, start), places), places + WIDTH
    return least


@inlined
def first_least(values: Floats, vacant: Floats) -> int:
    """Among the places where `vacant` is 0 and not infinity. A vacant value may be anything, even NaN."""
    least, places = nothing_seen(), lanes.lane_numbers()
    for start in range(0, len(values), WIDTH):
        least = with_group(least, lanes.maximum(lanes.load(values, start), lanes.load(vacant, start)), places)
        places = places + WIDTH
    return first_place(least)
