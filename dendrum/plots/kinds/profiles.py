"""A line for each cluster, from all its rows: its size, its means and their spread."""

import numpy as np

from dendrum.plots import parts
from dendrum.plots.axes import DAY_MILLISECONDS, check_variables, date_axis, linear_axis
from dendrum.plots.contrasts import Contrast
from dendrum.plots.parts import Spec
from dendrum.plots.subject import Subject, View
from dendrum.plots.text import counted, short_name

_MOST_WITH_BARS = 30
#: A longer heatmap is read by its shades, and measuring its figures would take most of the time to draw it.
_MOST_WITH_FIGURES = 50
_LEAST_CELL, _LEAST_PANEL = 46, 130


def sizes(subject: Subject, view: View) -> Spec:
    groups, counts = list(subject.sizes), list(subject.sizes.values())
    texts = [f"{count:,} ({count / subject.rows:.1%})" for count in counts]
    guide = {"tickCount": view.width // 150, "tickMinStep": 1, "labelOverlap": "greedy", "format": ",d"}
    y = parts.cluster_axis(groups)
    y["axis"]["labelPadding"] = 8
    body = {
        "height": {"step": _line_height(len(groups))},
        "data": parts.records(cluster=groups, rows=counts, text=texts),
        "encoding": {"y": y, "x": parts.amount("rows", "Rows", axis=guide, scale={"nice": False})},
        "layer": [
            {
                "mark": {"type": "bar", "cornerRadiusEnd": 2, "height": {"band": 0.75}},
                "encoding": {"color": parts.by_cluster(subject)},
            },
            {"mark": {"type": "text", "align": "left", "dx": 5}, "encoding": {"text": {"field": "text"}}},
        ],
    }
    skipped = subject.result.skipped_rows
    notes = [
        f"{counted(sum(subject.result.sizes), 'row')} in {counted(subject.result.k, 'cluster')}.",
        f"Skipped for missing values: {skipped:,}." if skipped else "",
    ]
    return parts.framed(body, view, "Cluster sizes", notes, names=parts.side_names(subject, view))


def amounts(subject: Subject) -> list[Contrast]:
    return [contrast for contrast in subject.contrasts if contrast.form != "share"]


def error_bars(subject: Subject, view: View) -> Spec:
    groups, names = subject.largest(_MOST_WITH_BARS), parts.side_names(subject, view)
    at = [list(subject.profiles).index(group) for group in groups]
    room = _room_beside(names, view)
    across = max(1, min(3, room // _LEAST_PANEL))
    shown = _chosen(amounts(subject), view, 6 if len(groups) <= 12 else 3, 24)
    across = 2 if (len(shown), across) == (4, 3) else min(across, len(shown))
    width = room // across - 18

    def panel(contrast: Contrast, labelled: bool) -> Spec:
        unit, title = DAY_MILLISECONDS if contrast.form == "date" else 1, short_name(contrast.title, width // 7)
        means, stds = contrast.means[at] * unit, np.nan_to_num(contrast.stds[at]) * unit
        ticks = max(2, width // 60)
        x = date_axis("mean", title, ticks) if unit > 1 else linear_axis("mean", title, np.nan_to_num(means), ticks)
        y, color = parts.cluster_axis(groups, labelled=labelled), parts.by_cluster(subject)
        if labelled:
            y["axis"]["labelPadding"] = 8
        texts = map(contrast.said, contrast.means[at])
        tips = [parts.NAME_TIP, {"field": "text", "title": "Mean"}]
        bar = {"x": x | {"field": "low"}, "x2": {"field": "high"}, "y": y, "color": color}
        dot = {"x": x, "y": y, "color": color, "tooltip": tips}
        return {
            "width": width,
            "height": {"step": _line_height(len(groups))},
            "view": {"fill": "#f8f9fb"},
            "data": parts.records(cluster=groups, mean=means, low=means - stds, high=means + stds, text=texts),
            "transform": [parts.NAMING],
            "layer": [
                {"mark": {"type": "rule", "strokeWidth": 2}, "encoding": bar},
                {"mark": {"type": "circle", "size": 70, "opacity": 1}, "encoding": dot},
            ],
        }

    panels = [panel(contrast, place % across == 0) for place, contrast in enumerate(shown)]
    notes = [
        "Each cluster's mean, and one standard deviation to either side, over all its rows.",
        parts.on_variables(view, len(shown), len(amounts(subject)), "amounts"),
        parts.on_clusters(subject, groups),
    ]
    lines = [{"hconcat": panels[start : start + across], "spacing": 16} for start in range(0, len(panels), across)]
    return parts.framed({"vconcat": lines, "spacing": 18}, view, "Means and spread", notes, names=names)


def profile_heatmap(subject: Subject, view: View) -> Spec:
    groups, names = list(subject.profiles), parts.side_names(subject, view)
    room = _room_beside(names, view) - 30
    shown = _chosen(subject.contrasts, view, max(2, room // _LEAST_CELL), 40)
    cells = [
        {"cluster": group, "column": column, "gap": round(gap, 3), "text": contrast.said(mean)}
        for column, contrast in enumerate(shown)
        for group, mean, gap in zip(groups, contrast.means.tolist(), contrast.gaps.tolist(), strict=True)
        if not np.isnan(mean)
    ]
    cell_width = room / len(shown)
    is_level = all(len(contrast.title) * parts.CHARACTER < cell_width - 4 for contrast in shown)
    guide = {"labelExpr": "titles[datum.value]", "orient": "top", "ticks": False, "domain": False, "labelPadding": 6}
    guide |= {"labelAngle": 0} if is_level else {"labelAngle": -45, "labelAlign": "left", "labelBaseline": "middle"}
    y = parts.cluster_axis(groups)
    place = {"x": {"field": "column", "type": "ordinal", "title": None, "axis": guide}, "y": y}
    legend = {
        "title": ["Standard deviations", "from the overall mean"],
        "gradientLength": min(220, room),
        "tickCount": 5,
    }
    tips = [parts.NAME_TIP, {"field": "text", "title": "Mean"}]
    # A figure too long for its cell is left to the tooltip.
    fits = {"filter": f"length(datum.text) <= {int(cell_width / 5.2)}"}
    figures = {
        "transform": [fits],
        "mark": {"type": "text", "fontSize": 10},
        "encoding": place | {"text": {"field": "text"}},
    }
    has_figures = subject.result.k <= _MOST_WITH_FIGURES
    layers = [
        {
            "transform": [parts.NAMING],
            "mark": parts.CELL,
            "encoding": place | {"fill": parts.amount("gap", scale=parts.shades(2), legend=legend), "tooltip": tips},
        },
        *[figures] * has_figures,
        parts.cluster_dots(subject, groups, y),
    ]
    notes = [
        "Each cluster's mean or share, over all its rows.",
        "" if has_figures else "The figures are in the clusters' profiles.",
        parts.on_variables(view, len(shown), len(subject.contrasts), "measures"),
        parts.on_clusters(subject, groups),
    ]
    body = {"height": {"step": _line_height(len(groups)) + 2}, "data": {"values": cells}, "layer": layers}
    titles = [short_name(contrast.title, 40 if is_level else 24) for contrast in shown]
    return parts.framed(body, view, "Cluster profiles", notes, names=names, titles=titles)


def _chosen(contrasts: list[Contrast], view: View, usual: int, most: int) -> list[Contrast]:
    if not view.variables:
        return contrasts[:usual]
    check_variables(view, list(dict.fromkeys(contrast.variable for contrast in contrasts)), 1, most)
    return [contrast for name in view.variables for contrast in contrasts if contrast.variable == name][:most]


def _room_beside(names: dict[str, str], view: View) -> int:
    return int(view.width - 2 * parts.PADDING - parts.CHARACTER * max(map(len, names.values())) - 10)


def _line_height(lines: int) -> int:
    return 28 if lines <= 10 else 20 if lines <= 30 else 14
