"""Parallel coordinates: a line for each sampled row, and a bold one for each cluster's middle."""

import numpy as np

from dendrum.arrays import NOISE, Floats, Labels
from dendrum.plots import parts
from dendrum.plots.axes import chosen_variables
from dendrum.plots.parts import Spec
from dendrum.plots.subject import Subject, View
from dendrum.plots.text import clipped, figure, short_name
from dendrum.plots.variables import Variable, stretched
from dendrum.tables.features.days import as_date

_MOST_LINES = 400


def parallel_coordinates(subject: Subject, view: View) -> Spec:
    sketch, places = subject.sketch, chosen_variables(subject, view, 2, min(12, view.width // 90), 20)
    variables, values = [sketch.variables[place] for place in places], sketch.values[:, places]
    heights = np.column_stack([stretched(*pair) for pair in zip(variables, values.T, strict=True)]).round(4)
    clusters = [cluster for cluster in subject.largest(parts.MOST_IN_LEGEND) if cluster != NOISE]
    middles = np.array([[_middle(column) for column in heights[sketch.labels == cluster].T] for cluster in clusters])
    middles = middles.reshape(len(clusters), len(places))
    lines = np.flatnonzero(np.isin(sketch.labels, [*clusters, NOISE]))[:_MOST_LINES]
    count = len(places)

    guide = {"labelExpr": "titles[datum.value]", "labelAngle": 0, "labelFontWeight": "bold", "labelColor": parts.INK}
    guide |= {"ticks": False, "domain": False, "labelPadding": 10, "grid": True, "gridColor": "#9ca3af"}
    x = {"field": "axis", "type": "ordinal", "title": None, "scale": {"type": "point", "padding": 0.5}, "axis": guide}
    place = {"x": x, "y": parts.amount("height", axis=None, scale={"domain": [-0.03, 1.03], "nice": False})}

    color = parts.by_cluster(subject, view)
    color["legend"] |= {"symbolType": "stroke", "symbolStrokeWidth": 4}

    def paths(labels: Labels, heights: Floats, **mark: float) -> Spec:
        # Loose segments draw many times faster than as many lines.
        line, axis = np.nonzero(~np.isnan(heights[:, :-1] + heights[:, 1:]))
        ends = {"axis": axis, "height": heights[line, axis], "axis2": axis + 1, "height2": heights[line, axis + 1]}
        to = {"x2": {"field": "axis2"}, "y2": {"field": "height2"}}
        return {
            "data": parts.records(cluster=labels[line], **ends),
            "mark": {"type": "rule", "strokeCap": "round", **mark},
            "encoding": place | to | {"color": color},
        }

    ticks = [
        {"axis": axis, "height": height, "text": text}
        for axis, variable in enumerate(variables)
        for height, text in _ticks(variable, values[:, axis], heights[:, axis])
    ]
    labels = {"data": {"values": ticks}, "encoding": place | {"text": {"field": "text"}}}
    mark = {"type": "text", "align": "right", "dx": -4, "fontSize": 10}
    layers = [
        # In a PNG these are one pixel wide, and so drawn twice as fast.
        paths(sketch.labels[lines], heights[lines], strokeWidth=0.5, strokeOpacity=max(0.26, min(1, 16 / len(lines)))),
        paths(np.array(clusters), middles, strokeWidth=3 if len(clusters) <= 8 else 2),
        *parts.with_halo(labels, mark),
    ]
    notes = [
        "A thin line is a row, and a bold one a cluster's median.",
        "Long-tailed variables have log scales." if any(one.form == "long_tailed" for one in variables) else "",
        parts.on_variables(view, count, len(sketch.variables)),
        parts.on_clusters(subject, clusters),
        parts.on_rows(subject, len(lines)),
    ]
    titles = [short_name(variable.name, max(4, int(view.width / count / 7.4))) for variable in variables]
    names = parts.legend_names(subject, view)
    return parts.framed(
        {"height": 340, "layer": layers}, view, "Parallel coordinates", notes, names=names, titles=titles
    )


def _middle(column: Floats) -> float:
    """A value that some row has, so that it is a real category too."""
    present = np.sort(column[~np.isnan(column)])
    return float(present[len(present) // 2]) if len(present) else np.nan


def _ticks(variable: Variable, values: Floats, heights: Floats) -> list[tuple[float, str]]:
    """Rows' own values: every word, or those nearest to five even steps."""
    distinct, firsts = np.unique(values[~np.isnan(values)], return_index=True)
    heights = heights[~np.isnan(values)][firsts]
    if variable.form == "words" or not len(distinct):
        words = (clipped(variable.words[int(value)], 12) for value in distinct)
        return list(zip(heights.tolist(), words, strict=True))
    near = np.abs(heights[:, None] - np.linspace(0, 1, 5))
    steps = np.unique(near.argmin(axis=0)[near.min(axis=0) < 0.1]).tolist()
    if variable.form == "date":
        return [(float(heights[step]), as_date(distinct[step])[:10]) for step in steps]
    digits = next((n for n in range(3, 12) if len({figure(distinct[step], n) for step in steps}) == len(steps)), 12)
    return [(float(heights[step]), figure(distinct[step], digits)) for step in steps]
