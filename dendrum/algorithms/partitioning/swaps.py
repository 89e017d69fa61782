"""Improving medoids by swaps, as FasterPAM does, with no matrix of distances.

Schubert and Rousseeuw, Fast and eager k-medoids clustering (2021). One sweep over the rows prices a candidate against
all k medoids. Were the candidate to come in, a row at distance d from it would gain max(first - d, 0) whichever
medoid left, and would lose clamp(d, first, second) - first if the one to leave were its own.

Between wide rows, candidates are first screened without most distances: by the triangle inequality, d is at least the
candidate's distance to the row's medoid, less first. A candidate that fails with that bound for d fails with d too.
"""

from typing import NamedTuple

import numpy as np

from dendrum.algorithms.partitioning.nearest import ROUNDING, Nearest, Points, assign_blocks, labels_of, nearest_centres
from dendrum.algorithms.partitioning.seeding import seeds
from dendrum.arrays import Floats, Ints
from dendrum.geometry import metric as forms
from dendrum.geometry.distances import QUAD, Rows, aligned_empty, finish, pack, quad, to_block
from dendrum.geometry.group_distances import MEAN, all_point_distances
from dendrum.runtime import lanes, progress
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH
from dendrum.runtime.threads import in_parallel

#: With fewer columns a distance costs little more than its bound.
_LEAST_COLUMNS_TO_SCREEN = 32
_SCREENED_AT_ONCE = 1024
_FIRST_REPRICED = 64
_NO_BLOCKS = np.empty((0, 0, WIDTH))


class Medoids(NamedTuple):
    rows: Ints
    cost: float

    def or_better(self, other: "Medoids") -> "Medoids":
        return other if other.cost < self.cost * (1 - ROUNDING) else self


class _State(NamedTuple):
    #: Sorted by cluster, so that most blocks lie in one and their losses add up in lanes.
    points: Points
    nearest: Nearest
    #: The points in their first order, which is how medoids and candidates are numbered.
    values: Floats
    medoids: Ints
    #: What a swap must gain.
    least_gain: float


class _Offers(NamedTuple):
    """For each candidate: its gain if no medoid left, its gain in its best swap, and the medoid that leaves in that."""

    candidates: Ints
    added: Floats
    swapped: Floats
    leaving: Ints


class _Scratch(NamedTuple):
    #: [medoid, candidate of the quad, lane]
    losses: Floats
    #: The medoids as blocks, or none if prices must be exact; and room for [candidate of the quad, medoid].
    medoid_blocks: Floats
    to_medoids: Floats


def priced(points: Points, rows: Ints) -> Medoids:
    return Medoids(rows, points.total(nearest_centres(points, points.values[rows]).first))


def seeded(points: Points, k: int, rng: np.random.Generator) -> Ints:
    """k different rows. Distinct rows may be at distance 0, so any will do once no cost is left."""
    rows = seeds(points, k, rng)
    return np.append(rows, np.setdiff1d(np.arange(k), rows))[:k]


def screening_pays(points: Points, medoids: Ints) -> bool:
    """Whether these medoids lie so far apart that bounds stand in for three distances in four."""
    metric, k = points.metric, len(medoids)
    keeps_triangles = metric.form <= forms.LARGEST_GAP and metric.finish != forms.HALF
    if not keeps_triangles or points.values.shape[1] < _LEAST_COLUMNS_TO_SCREEN or not 4 <= k <= points.size / 32:
        return False
    nearest = nearest_centres(points, points.values[medoids])
    labels = labels_of(points, nearest)
    sizes = np.bincount(labels, minlength=k)
    radii = np.bincount(labels, nearest.first[: points.size], k) / np.maximum(sizes, 1)
    are_near = all_point_distances(metric, points.values[medoids], MEAN)[:k, :k] <= 4 * radii
    return bool(sizes @ are_near @ sizes < points.size**2 / 4)


def eager_swaps(points: Points, medoids: Ints, rng: np.random.Generator, patience: int | None = None) -> Ints:
    """Try the rows in a random order and make each swap that gains, until `patience` in a row, or all, have failed."""
    order, medoids = rng.permutation(points.size), medoids.copy()
    patience = min(patience or points.size, points.size)
    screening = patience > _SCREENED_AT_ONCE and screening_pays(points, medoids)
    window = _SCREENED_AT_ONCE if screening else 16 * _candidates_per_batch(points)
    tried = failures = swaps = 0
    state = _state(points, medoids)
    while failures < patience:
        count = min(window, patience - failures)
        made = _try(state, order.take(np.arange(tried, tried + count), mode="wrap"), screening)
        tried, failures, swaps = tried + count, 0 if made else failures + count, swaps + made
        # Late swaps are small steps that each open the next, and a round of all rows for each would be slow.
        while made and tried > points.size > window:
            state = _state(points, medoids)
            made = _try(state, _near_medoids(points, medoids), screening)
            progress.report(0.0)
        if swaps > len(medoids) // 2:
            state, swaps = _state(points, medoids), 0
        progress.report(tried / (tried + 2 * patience))
    return medoids


def _try(state: _State, candidates: Ints, screening: bool) -> int:
    """Make the swaps that gain among these candidates. Returns their number."""
    if len(candidates) > 2 * _candidates_per_batch(state.points):
        # Threads can price candidates side by side, but swaps come one at a time. Best first makes them fewer.
        gains = _hopes(state, candidates) if screening else _offers(state, candidates).swapped
        ranks = np.argsort(-np.round(gains / (state.least_gain or 1.0)), kind="stable")
        candidates = candidates[ranks[: np.count_nonzero(gains > state.least_gain)]]
    return _swap_eagerly(state, _no_offers(candidates), _scratch(state))


def _near_medoids(points: Points, medoids: Ints) -> Ints:
    """Each cluster's 1st, 2nd, 3rd, 4th, 6th, 8th, 11th, ... row by the distance to its medoid."""
    nearest = nearest_centres(points, points.values[medoids])
    labels = labels_of(points, nearest)
    order = np.lexsort((nearest.first[: points.size], labels))
    ranks = np.arange(points.size) - labels[order].searchsorted(labels[order])
    return order[np.isin(ranks, np.round(np.sqrt(2) ** np.arange(24)))]


def build_and_swap(points: Points, k: int) -> Ints:
    """The first PAM: add the row that gains most k times, then make the best of all swaps until none gains."""
    everyone = np.arange(points.size)
    medoids = np.zeros(1, dtype=np.int64)
    medoids[0] = _best(_offers(_state(points, medoids), everyone).swapped)
    gains = np.full(points.size, np.inf)
    while len(medoids) < k:
        progress.report(0.5 * len(medoids) / k)
        gains[medoids] = -np.inf
        _update_best_gains(_state(points, medoids), gains)
        medoids = np.append(medoids, _best(gains))
    while True:
        state = _state(points, medoids)
        offers = _offers(state, everyone)
        best = _best(offers.swapped)
        if offers.swapped[best] <= state.least_gain:
            return medoids
        medoids[offers.leaving[best]] = best
        progress.report(0.5)


def _update_best_gains(state: _State, gains: Floats) -> None:
    """A row's gain only falls as medoids are added, so it is priced again only if its last could still be the best."""
    stale, best, count = np.argsort(-gains, kind="stable"), 0.0, _FIRST_REPRICED
    while len(stale := stale[gains[stale] >= best * (1 - 2 * ROUNDING)]):
        fresh, stale, count = stale[:count], stale[count:], 4 * count
        gains[fresh] = _offers(state, fresh).added
        best = max(best, gains[fresh].max())


def are_optimal(points: Points, medoids: Ints) -> bool:
    """Whether one sweep proves that all other k medoids cost more, which it can where the clusters lie well apart.

    Let each cluster's rows share one bonus, and each row bid its cost and its share. A candidate collects what the bids
    exceed its distances by. Any k medoids cost at least all bids less what they collect. These collect the bonus each,
    so they are the best if all other rows collect less. It is the bound of the dual linear program.
    """
    state = _state(points, medoids)
    centres, first, second = state.nearest
    if not (second > 2 * first).all() or len(medoids) == 1:
        return False
    labels = centres.astype(np.int64)
    masses = np.bincount(labels, state.points.padded_weights)[labels]
    bonus = (masses * (second - first)).min() / 2
    bids = state._replace(nearest=Nearest(centres, first + bonus / masses, second))
    collected = _offers(bids, np.delete(np.arange(points.size), medoids)).added
    return bool((collected < bonus * (1 - ROUNDING) - state.least_gain).all())


def _best(gains: Floats) -> int:
    return int((gains >= gains.max() - ROUNDING * abs(gains.max())).argmax())


def _state(points: Points, medoids: Ints) -> _State:
    nearest = nearest_centres(points, points.values[medoids])
    order = np.argsort(labels_of(points, nearest).astype(np.min_scalar_type(len(medoids))), kind="stable")
    padded = np.append(order, np.full(len(nearest.first) - len(order), order[-1]))
    least_gain = ROUNDING * points.total(nearest.first)
    in_order = Nearest(*(values.take(padded) for values in nearest))
    return _State(points.take(order, points.weights[order]), in_order, points.values, medoids, least_gain)


def _candidates_per_batch(points: Points) -> int:
    return QUAD * max(1, 2 * points.blocks_per_batch(QUAD) // len(points.blocks))


def _no_offers(candidates: Ints) -> _Offers:
    return _Offers(candidates, np.empty(len(candidates)), np.empty(len(candidates)), np.empty_like(candidates))


def _scratch(state: _State, medoid_blocks: Floats = _NO_BLOCKS) -> _Scratch:
    losses = aligned_empty(len(state.medoids), QUAD, WIDTH)
    return _Scratch(losses, medoid_blocks, np.empty((QUAD, len(medoid_blocks) * WIDTH)))


def _offers(state: _State, candidates: Ints) -> _Offers:
    offers = _no_offers(candidates)
    in_parallel(
        lambda start, stop: _price(state, offers, _scratch(state), start, stop),
        len(candidates),
        _candidates_per_batch(state.points),
    )
    return offers


def _hopes(state: _State, candidates: Ints) -> Floats:
    """The most that each candidate's best swap can gain."""
    medoid_values = state.values[state.medoids]
    asked = Points.of(state.points.metric, state.values[candidates])
    # Candidates of one cluster need the same blocks, so they share a quad.
    order = np.argsort(labels_of(asked, nearest_centres(asked, medoid_values)), kind="stable")
    offers, blocks = _no_offers(candidates[order]), pack(medoid_values)
    in_parallel(lambda start, stop: _price(state, offers, _scratch(state, blocks), start, stop), len(order), 8 * QUAD)
    return offers.swapped[np.argsort(order)]


@inlined
def _distances_or_bounds(state: _State, scratch: _Scratch, rows: Rows, block: int) -> lanes.Lanes:
    points, nearest = state.points, state.nearest
    if len(scratch.medoid_blocks):
        centre, first = nearest.centres[block * WIDTH], lanes.load(nearest.first, block * WIDTH)
        bounds = lanes.spread(scratch.to_medoids, (0, 1, 2, 3), np.int64(centre)) - first
        bounds = lanes.where_equal(lanes.load(nearest.centres, block * WIDTH), centre, bounds, 0.0)
        # A bound just above `first` would hold too, but make the loss look so small that all candidates passed.
        if not lanes.at_most(bounds, first * 2.0):
            return bounds
    return finish(points.metric, to_block(points.metric, state.values, rows, points.blocks, block))


@kernel
def _price(state: _State, offers: _Offers, scratch: _Scratch, start: int, stop: int) -> None:
    """Fill some of the offers."""
    points, nearest, losses = state.points, state.nearest, scratch.losses
    for place in range(start, stop, QUAD):
        rows = quad(offers.candidates, place, stop)
        for medoid in range(len(losses)):
            for one in range(QUAD):
                lanes.store(losses, (medoid, one), lanes.filled(0.0, 0.0))
        for block in range(len(scratch.medoid_blocks)):
            reduced = to_block(points.metric, state.values, rows, scratch.medoid_blocks, block)
            to_medoids = lanes.groups_of(finish(points.metric, reduced))
            for one in range(QUAD):
                lanes.store(scratch.to_medoids, (one, block * WIDTH), to_medoids[one])
        gains = lanes.filled(0.0, lanes.spread(state.values, rows, 0))
        for block in range(len(points.blocks)):
            distances = _distances_or_bounds(state, scratch, rows, block)
            weights = lanes.load(points.padded_weights, block * WIDTH)
            first, second = lanes.load(nearest.first, block * WIDTH), lanes.load(nearest.second, block * WIDTH)
            change = (lanes.minimum(distances, second) - first) * weights
            gains = gains - lanes.minimum(change, 0.0)
            _add_losses(losses, lanes.load(nearest.centres, block * WIDTH), lanes.maximum(change, 0.0))
        gain_of = lanes.groups_of(gains)
        for one in range(min(QUAD, stop - place)):
            least, leaving = np.inf, 0
            for medoid in range(len(losses)):
                loss = lanes.total(lanes.load(losses, (medoid, one)))
                if loss < least - state.least_gain / 2:
                    least, leaving = loss, medoid
            gain = lanes.total(gain_of[one])
            offers.added[place + one], offers.swapped[place + one] = gain, gain - least
            offers.leaving[place + one] = leaving


@inlined
def _add_losses(losses: Floats, centres: lanes.Lanes, lost: lanes.Lanes) -> None:
    """One step for each cluster that the block's rows are in."""
    left = (1 << WIDTH) - 1
    while left:
        centre = lanes.in_lane(centres, lanes.first_lane(left))
        left &= ~(lanes.at_most(centres, centre) & lanes.at_most(centre, centres))
        groups = lanes.groups_of(lanes.where_equal(centres, centre, lost, 0.0))
        for one in range(QUAD):
            at = (np.int64(centre), one)
            lanes.store(losses, at, lanes.load(losses, at) + groups[one])


@kernel
def _swap_eagerly(state: _State, offers: _Offers, scratch: _Scratch) -> int:
    """Make the best swap of each four candidates for as long as one gains. Returns the number made."""
    made = 0
    for start in range(0, len(offers.candidates), QUAD):
        stop = min(start + QUAD, len(offers.candidates))
        while True:
            _price(state, offers, scratch, start, stop)
            best, bar = -1, state.least_gain
            for place in range(start, stop):
                if offers.swapped[place] > bar:
                    best, bar = place, offers.swapped[place] + state.least_gain
            if best < 0:
                break
            _swap(state, offers.candidates[best], offers.leaving[best])
            made += 1
    return made


@inlined
def _swap(state: _State, coming: int, leaving: int) -> None:
    points, both = state.points, (coming, state.medoids[leaving])
    state.medoids[leaving] = coming
    for block in range(len(points.blocks)):
        # A row is untouched unless one of the two is among its nearest two.
        distances = finish(points.metric, to_block(points.metric, state.values, both, points.blocks, block))
        if lanes.at_most(distances, lanes.load(state.nearest.second, block * WIDTH)):
            assign_blocks(points, state.values, state.medoids, state.nearest, block, block + 1)
