"""Rows as points: the scatter plot, and the matrix of them."""

import numpy as np

from dendrum.arrays import NOISE, Ints, Labels
from dendrum.plots import parts
from dendrum.plots.axes import Axis, axis_of, chosen_variables
from dendrum.plots.parts import Spec
from dendrum.plots.subject import Subject, View

_MATRIX_POINTS, _FADED_POINTS, _LIT_POINTS = 1000, 600, 250
#: Past so many clusters, colours are too alike to tell which is which.
_MOST_UNNUMBERED = 8
_FADED = "#dfe2e7"


def scatter(subject: Subject, view: View) -> Spec:
    sketch = subject.sketch
    x, y = _plane(subject, view)
    notes = [
        parts.on_variables(view, 2, len(sketch.variables)),
        "Categories are spread out a little." if x.parameters or y.parameters else "",
    ]
    return cloud(subject, view, "Scatter plot", notes, sketch.rows, sketch.labels, x, y)


def spotlight(subject: Subject, view: View, cluster: int) -> Spec:
    """One cluster among the others, for its part of the report."""
    x, y = _plane(subject, view)
    own = subject.sketch.labels == cluster
    order = np.append(np.flatnonzero(~own)[:_FADED_POINTS], np.flatnonzero(own)[:_LIT_POINTS])
    color = {"condition": {"test": "datum.own", "value": subject.color(cluster)}, "value": _FADED}
    body = {
        "height": _height(view),
        "data": parts.records(x=x.positions[order], y=y.positions[order], own=own[order]),
        "mark": _dots(len(order) * 3),
        "encoding": {"x": x.encoding, "y": y.encoding, "color": color},
    }
    notes = ["A sample of the rows." if len(order) < subject.rows else ""]
    return parts.framed(body, view, "Among the other rows", notes, **x.parameters, **y.parameters)


def cloud(
    subject: Subject, view: View, title: str, notes: list[str], rows: Ints, labels: Labels, x: Axis, y: Axis
) -> Spec:
    drawn = np.flatnonzero(~np.isnan(x.positions) & ~np.isnan(y.positions))
    drawn = drawn[_noise_first(labels[drawn])]
    place = {"x": x.encoding, "y": y.encoding}
    tips = [
        {"field": field, "type": axis.encoding["type"]} for field, axis in (("x", x), ("y", y)) if not axis.parameters
    ]
    layers: list[Spec] = [
        {
            "data": parts.records(row=rows[drawn], cluster=labels[drawn], x=x.positions[drawn], y=y.positions[drawn]),
            "transform": [parts.NAMING],
            "mark": _dots(len(drawn)),
            "encoding": place
            | {
                "color": parts.by_cluster(subject, view),
                "tooltip": [parts.NAME_TIP, parts.amount("row", "Row"), *tips],
            },
        }
    ]
    if subject.result.k > _MOST_UNNUMBERED:
        numbers = {"data": _numbers(subject, view, labels[drawn], x, y, drawn)}
        mark = {"type": "text", "fontWeight": "bold", "fontSize": 11}
        layers += parts.with_halo(numbers | {"encoding": place | {"text": {"field": "cluster"}}}, mark)
    if gaps := len(rows) - len(drawn):
        notes = [*notes, f"Not drawn, for a missing value: {gaps:,}."]
    return parts.framed(
        {"height": _height(view), "layer": layers},
        view,
        title,
        [*notes, parts.on_rows(subject, len(rows))],
        names=parts.legend_names(subject, view),
        **x.parameters,
        **y.parameters,
    )


def scatter_matrix(subject: Subject, view: View) -> Spec:
    """Each pair once: a triangle."""
    sketch, places = subject.sketch, chosen_variables(subject, view, 2, 4 if view.width >= 480 else 3, 6)
    order = _noise_first(sketch.labels[:_MATRIX_POINTS])
    side = (view.width - 2 * parts.PADDING - 80) // (len(places) - 1) - 10
    axes = [
        axis_of(sketch.variables[place], sketch.values[order, place], f"v{number}", side, number)
        for number, place in enumerate(places)
    ]

    def panel(column: int, line: int) -> Spec:
        x, y = _bare(axes[column].encoding, line < len(axes) - 1), _bare(axes[line].encoding, column > 0)
        return {
            "width": side,
            "height": int(0.85 * side),
            "view": {"stroke": "#d5d9df"},
            "mark": _dots(len(order) * 4),
            "encoding": {"x": x, "y": y, "color": parts.by_cluster(subject, view), "tooltip": [parts.NAME_TIP]},
        }

    columns = {axis.encoding["field"]: axis.positions for axis in axes}
    lines = [[panel(column, line) for column in range(line)] for line in range(1, len(axes))]
    body = {
        "data": parts.records(cluster=sketch.labels[order], **columns),
        "transform": [parts.NAMING],
        "vconcat": [{"hconcat": panels, "spacing": 10} for panels in lines],
        "spacing": 10,
    }
    notes = [parts.on_variables(view, len(places), len(sketch.variables)), parts.on_rows(subject, len(order))]
    words = {name: value for axis in axes for name, value in axis.parameters.items()}
    return parts.framed(body, view, "Scatter matrix", notes, names=parts.legend_names(subject, view), **words)


def _plane(subject: Subject, view: View) -> tuple[Axis, Axis]:
    sketch, places = subject.sketch, chosen_variables(subject, view, 2, 2, 2)
    if not view.variables and sketch.variables[places[0]].name.casefold() in ("y", "lat", "latitude"):
        places.reverse()
    x = axis_of(sketch.variables[places[0]], sketch.values[:, places[0]], "x", view.width - 80)
    if len(places) == 1:
        return x, Axis(np.random.default_rng(0).random(len(sketch.rows)).round(3), parts.amount("y", axis=None), {})
    return x, axis_of(sketch.variables[places[1]], sketch.values[:, places[1]], "y", _height(view), 1)


def _numbers(subject: Subject, view: View, labels: Labels, x: Axis, y: Axis, drawn: Ints) -> Spec:
    """Each cluster's number on the point nearest to its median, unless it would cover that of a larger cluster."""
    points = np.column_stack([x.positions[drawn], y.positions[drawn]])
    pixels = np.column_stack([x.stretched()[drawn] * (view.width - 80), y.stretched()[drawn] * _height(view)])
    taken, kept = np.empty((0, 2)), {}
    for cluster in sorted(set(labels.tolist()) & set(subject.sketch.clusters), key=lambda one: -subject.sizes[one]):
        own = np.flatnonzero(labels == cluster)
        # The median itself can lie in another cluster, if this one is curved or in pieces.
        middle = own[np.abs(pixels[own] - np.median(pixels[own], axis=0)).sum(axis=1).argmin()]
        if (np.abs(taken - pixels[middle]) > (17, 11)).any(axis=1).all():
            taken, kept[cluster] = np.vstack([taken, pixels[middle]]), points[middle].tolist()
    return {"values": [{"cluster": cluster, "x": across, "y": up} for cluster, (across, up) in kept.items()]}


def _height(view: View) -> int:
    return int(np.clip(0.6 * view.width, 220, 700))


def _noise_first(labels: Labels) -> Ints:
    return np.argsort(labels != NOISE, kind="stable")


def _dots(count: int) -> Spec:
    # A PNG takes a layer of its own for each mark that has an `opacity`, and none for a `fillOpacity`.
    size = int(np.clip(900 / max(count, 1) ** 0.5, 14, 70))
    return {"type": "circle", "size": size, "opacity": 1, "fillOpacity": 0.75}


def _bare(encoding: Spec, is_inner: bool) -> Spec:
    hidden = {"labels": False, "ticks": False, "title": None} if is_inner else {}
    return encoding | {"axis": encoding["axis"] | {"domain": False} | hidden}
