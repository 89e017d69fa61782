"""The CF tree: a B-tree whose leaves hold subclusters, and whose other nodes hold the count and mean of each subtree.

A row goes down by the nearest means. It joins the subcluster that it reaches if the threshold allows, and else starts
one. A node with too many entries splits. With too many subclusters, the threshold grows, and they are all put into a
new tree as the rows were. Rows are taken one at a time, so the tree does not depend on where a batch ends.
"""

from typing import NamedTuple

import numpy as np

from dendrum.algorithms.hierarchical.streaming.moments import Moments
from dendrum.algorithms.hierarchical.streaming.scanning import nearest_slot
from dendrum.arrays import Floats, Ints
from dendrum.errors import InputError
from dendrum.geometry import metric as forms
from dendrum.geometry.distances import aligned_empty, to_points
from dendrum.geometry.metric import Metric, make_metric
from dendrum.geometry.neighbors import nearest_neighbors
from dendrum.geometry.space import Space
from dendrum.runtime import lanes
from dendrum.runtime.kernels import inlined, kernel
from dendrum.runtime.lanes import WIDTH

#: A new threshold lets this share of the subclusters join their nearest, and is at least this many times the old one.
_SHARE_TO_MERGE = 0.5
_LEAST_GROWTH = 1.02
#: A large tree's paths miss most rows' nearest subclusters, so that share would free little room at a high price.
_LARGE_TREE, _SHARE_IN_A_LARGE_TREE = 10_000, 0.8
_SUBCLUSTERS_ASKED = 128
_MOST_LEVELS = 64
#: The places of `_Nodes.state`.
_ROOT, _LEVELS, _NODES, _SUBCLUSTERS = range(4)


class _Nodes(NamedTuple):
    """A node is a run of `stride` slots: whole blocks, with room for the one entry too many that makes it split."""

    metric: Metric
    branching: int
    stride: int
    state: Ints
    #: By node: its number of entries.
    sizes: Ints
    #: By slot: the rows below it, their mean (as blocks), and its node or, in a leaf, its subcluster.
    counts: Floats
    means: Floats
    children: Ints
    #: Scratch: the slot taken at each level, one point, and a number for each entry of a node.
    path: Ints
    point: Floats
    keys: Floats


class CFTree:
    def __init__(self, columns: int, threshold: float, branching: int, most_subclusters: int) -> None:
        self.threshold, self.rebuilds = threshold, 0
        self._most = most_subclusters
        stride = (branching // WIDTH + 1) * WIDTH
        # Every node but the root has at least this many entries.
        nodes = most_subclusters // (max(2, (branching + 1) // 4) - 1) + _MOST_LEVELS
        self._nodes = _Nodes(
            make_metric(forms.SQUARES, caps=np.full(columns, np.inf)),
            branching,
            stride,
            np.zeros(4, np.int64),
            np.empty(nodes, np.int64),
            np.empty(nodes * stride),
            aligned_empty(nodes * stride // WIDTH, columns, WIDTH),
            np.empty(nodes * stride, np.int64),
            np.empty(_MOST_LEVELS, np.int64),
            np.empty((1, columns)),
            np.empty(2 * stride),
        )
        self._subclusters = Moments.zeros(most_subclusters + 1, columns)

    @property
    def subclusters(self) -> Moments:
        """A copy, in the order in which they were started."""
        return self._subclusters.take(np.arange(self._nodes.state[_SUBCLUSTERS]))

    def add(self, rows: Floats) -> None:
        single_rows, done = Moments(np.empty(0), rows, np.empty((0, 0))), 0
        while done < len(rows):
            done = _insert(self._nodes, self._subclusters, single_rows, done, self.threshold**2, len(rows))
            while self._nodes.state[_SUBCLUSTERS] > self._most:
                self._rebuild()

    def _rebuild(self) -> None:
        old = self.subclusters
        self.threshold = max(_threshold_that_merges(old), _LEAST_GROWTH * self.threshold)
        self.rebuilds += 1
        self._nodes.state[:] = 0
        # Where distances are all alike, as on a grid or in many dimensions, one step could merge nearly everything.
        _insert(self._nodes, self._subclusters, old, 0, self.threshold**2, len(old.counts) // 2)


def _threshold_that_merges(subclusters: Moments) -> float:
    if not max(np.abs(subclusters.means).max(), subclusters.deviations.max() ** 0.5) < 1e140:
        raise InputError('The distances pass the range of floating point. Set `scale` to "standard".', "/scale")
    means = Space.coordinates(subclusters.means)
    distinct = means.distinct.first_rows
    asked = np.arange(0, len(distinct), -(-len(distinct) // _SUBCLUSTERS_ASKED))
    neighbors = nearest_neighbors(means.take(distinct), 1, asked)
    gaps, nearest = neighbors.distances[:, 0], neighbors.rows[:, 0]
    counts, spreads = subclusters.counts[distinct], subclusters.deviations.sum(axis=1)[distinct]
    together = counts[asked] + counts[nearest]
    spread = spreads[asked] + spreads[nearest] + gaps**2 * counts[asked] * counts[nearest] / together
    needed = np.maximum(np.sqrt(2 * spread / (together - 1)), gaps)
    share = _SHARE_IN_A_LARGE_TREE if len(counts) > _LARGE_TREE else _SHARE_TO_MERGE
    # A hair more, so that rounding does not decide for the pair that gave the value.
    return float(np.sort(needed)[int(share * len(needed))]) * (1 + 1e-9)


@kernel
def _insert(nodes: _Nodes, subclusters: Moments, new: Moments, start: int, limit: float, most_merges: int) -> int:
    """Insert from `start` on, until there is one subcluster too many. Returns the place of the next to insert.

    `limit` is the squared threshold. If `new` has only means, they are single rows.
    """
    state, are_rows = nodes.state, len(new.counts) == 0
    if state[_NODES] == 0:
        state[_LEVELS] = 1
        _new_node(nodes)
    for item in range(start, len(new.means)):
        count = 1.0 if are_rows else new.counts[item]
        node, leaf_level = state[_ROOT], state[_LEVELS] - 1
        for level in range(leaf_level + 1):
            first = node * nodes.stride >> 3
            stop = first + (nodes.sizes[np.uint64(node)] + 7 >> 3)
            slot, distance = nearest_slot(nodes.metric, new.means, item, nodes.means, first, stop)
            if level < leaf_level:
                _draw_toward(nodes, slot, new.means, item, count)
                nodes.path[level], node = slot, nodes.children[np.uint64(slot)]
        # The diameter is a mean over pairs, so by it alone a large subcluster could swallow rows from far away.
        if distance <= limit and most_merges > 0 and state[_SUBCLUSTERS] > 0:
            subcluster = np.uint64(nodes.children[np.uint64(slot)])
            held = subclusters.counts[subcluster]
            factor = held * count / (held + count)
            spread = factor * distance
            for column in range(new.means.shape[1]):
                spread += subclusters.deviations[subcluster, column] + (0 if are_rows else new.deviations[item, column])
            if 2 * spread <= limit * (held + count - 1):
                _absorb(subclusters, subcluster, new, item, count)
                _draw_toward(nodes, slot, new.means, item, count)
                most_merges -= 1
                continue
        _start_subcluster(nodes, subclusters, node, new, item, count)
        if state[_SUBCLUSTERS] == len(subclusters.counts):
            return item + 1
    return len(new.means)


@inlined
def _draw_toward(nodes: _Nodes, slot: int, points: Floats, point: int, count: float) -> None:
    """Count `count` more rows at a point into a slot's mean."""
    nodes.counts[np.uint64(slot)] += count
    share = count / nodes.counts[np.uint64(slot)]
    block, lane, row = np.uint64(slot >> 3), np.uint64(slot & 7), np.uint64(point)
    for column in range(points.shape[1]):
        nodes.means[block, column, lane] += (points[row, column] - nodes.means[block, column, lane]) * share


@inlined
def _absorb(subclusters: Moments, subcluster: np.uint64, new: Moments, item: int, count: float) -> None:
    held = subclusters.counts[subcluster]
    share = count / (held + count)
    subclusters.counts[subcluster] = held + count
    for column in range(new.means.shape[1]):
        gap = new.means[np.uint64(item), column] - subclusters.means[subcluster, column]
        subclusters.means[subcluster, column] += gap * share
        own = new.deviations[item, column] if len(new.counts) else 0.0
        subclusters.deviations[subcluster, column] += own + held * share * gap * gap


@inlined
def _start_subcluster(nodes: _Nodes, subclusters: Moments, leaf: int, new: Moments, item: int, count: float) -> None:
    state = nodes.state
    subcluster, slot = state[_SUBCLUSTERS], _append(nodes, leaf)
    state[_SUBCLUSTERS] += 1
    nodes.children[slot] = subcluster
    nodes.counts[slot] = subclusters.counts[subcluster] = count
    for column in range(new.means.shape[1]):
        nodes.means[slot >> 3, column, slot & 7] = subclusters.means[subcluster, column] = new.means[item, column]
        subclusters.deviations[subcluster, column] = new.deviations[item, column] if len(new.counts) else 0.0

    node, level = leaf, state[_LEVELS] - 1
    while nodes.sizes[node] > nodes.branching:
        sibling = _split(nodes, node)
        if level == 0:
            state[_ROOT] = _new_node(nodes)
            state[_LEVELS] += 1
        slot = nodes.path[level - 1] if level else _append(nodes, state[_ROOT])
        parent = slot // nodes.stride
        for entry, child in ((slot, node), (_append(nodes, parent), sibling)):
            _summarise(nodes, entry, child)
        node, level = parent, level - 1


@inlined
def _append(nodes: _Nodes, node: int) -> int:
    nodes.sizes[node] += 1
    return node * nodes.stride + nodes.sizes[node] - 1


@inlined
def _new_node(nodes: _Nodes) -> int:
    node = nodes.state[_NODES]
    nodes.state[_NODES] += 1
    _truncate(nodes, node, 0)
    return node


@inlined
def _truncate(nodes: _Nodes, node: int, size: int) -> None:
    nodes.sizes[node] = size
    for slot in range(node * nodes.stride + size, (node + 1) * nodes.stride):
        for column in range(nodes.means.shape[1]):
            nodes.means[slot >> 3, column, slot & 7] = np.inf


@inlined
def _summarise(nodes: _Nodes, slot: int, child: int) -> None:
    """Make a slot the entry of a node."""
    first = child * nodes.stride
    nodes.children[slot], nodes.counts[slot] = child, 0.0
    for entry in range(first, first + nodes.sizes[child]):
        nodes.counts[slot] += nodes.counts[entry]
    for column in range(nodes.means.shape[1]):
        total = 0.0
        for entry in range(first, first + nodes.sizes[child]):
            total += nodes.counts[entry] * nodes.means[entry >> 3, column, entry & 7]
        nodes.means[slot >> 3, column, slot & 7] = total / nodes.counts[slot]


@inlined
def _measure_from(nodes: _Nodes, node: int, entry: int, place: int) -> None:
    """Put the squared distances from one entry of a node to all into `keys`, from `place` on."""
    first = node * nodes.stride >> 3
    for column in range(nodes.means.shape[1]):
        nodes.point[0, column] = nodes.means[first + (entry >> 3), column, entry & 7]
    for block in range(nodes.stride >> 3):
        distances = to_points(nodes.metric, nodes.point, (0,), nodes.means, first + block)
        lanes.store(nodes.keys, place + block * WIDTH, distances)


@inlined
def _split(nodes: _Nodes, node: int) -> int:
    """The two farthest entries part, and each other goes with the nearer, but neither side gets under a quarter."""
    size, keys = nodes.sizes[node], nodes.keys
    seeds, greatest = (0, 1), -1.0
    for entry in range(size):
        _measure_from(nodes, node, entry, 0)
        for other in range(entry + 1, size):
            if keys[other] > greatest:
                seeds, greatest = (entry, other), keys[other]
    for side in range(2):
        _measure_from(nodes, node, seeds[side], side * nodes.stride)
    staying = 0
    for entry in range(size):
        lead = keys[entry] - keys[nodes.stride + entry]
        keys[entry] = 0.0 if np.isnan(lead) else lead
        staying += keys[entry] <= 0
    fewest = max(2, size // 4)
    staying = min(max(staying, fewest), size - fewest)

    sibling = _new_node(nodes)
    nodes.sizes[node] = 0
    for entry in range(size):
        rank = 0
        for other in range(size):
            rank += (keys[other] < keys[entry]) | ((keys[other] == keys[entry]) & (other < entry))
        source, target = node * nodes.stride + entry, _append(nodes, node if rank < staying else sibling)
        nodes.counts[target], nodes.children[target] = nodes.counts[source], nodes.children[source]
        for column in range(nodes.means.shape[1]):
            nodes.means[target >> 3, column, target & 7] = nodes.means[source >> 3, column, source & 7]
    _truncate(nodes, node, staying)
    return sibling
