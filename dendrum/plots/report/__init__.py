"""One HTML file that explains a clustering to someone who was not there. It has no script, and fetches nothing."""

import base64
from collections.abc import Iterator
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2
import numpy as np

from dendrum.arrays import NOISE
from dendrum.plots.gallery import MEDIA_TYPES, Plot, Plots
from dendrum.plots.kinds.points import spotlight
from dendrum.plots.report import prose
from dendrum.plots.subject import Subject, View
from dendrum.plots.text import counted, figure

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"

_WIDTH, _SPOTLIGHT_WIDTH = 860, 400
_MOST_SPOTLIGHTS, _MOST_COLUMNS, _MOST_TRAITS = 12, 40, 6
#: These are PNG, which takes twice as long to draw. As SVG, their thousands of marks would slow the reader's browser.
_DENSE = ("scatter", "pca", "reachability")
_SECTIONS = {
    "overview": ("scatter", "pca", "profile_heatmap"),
    "method": ("dendrogram", "reachability", "k_distance", "index_by_k"),
    "quality": ("silhouette",),
    "clusters": ("error_bars", "parallel_coordinates"),
}


class _Image(NamedTuple):
    address: str
    text: str
    width: int


def write_report(plots: Plots, title: str | None = None, dataset_name: str | None = None) -> str:
    subject = plots.subject
    kinds = [kind for kind in plots.kinds if plots.is_ready(kind)]
    if "scatter" in kinds and len(subject.sketch.variables) == len(subject.sketch.transform.encoders) <= 2:
        kinds = [kind for kind in kinds if kind not in ("pca", "parallel_coordinates")]
    images = {
        section: [_image(plots.draw(kind, width=_WIDTH), kind in _DENSE) for kind in wanted if kind in kinds]
        for section, wanted in _SECTIONS.items()
    }
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"figure": figure, "counted": counted}
    folder = files(__name__)
    return environment.from_string((folder / "report.html").read_text("utf-8")).render(
        policy=POLICY,
        style=(folder / "report.css").read_text("utf-8"),
        title=title or (f"Clusters in {dataset_name}" if dataset_name else "Clustering report"),
        result=subject.result,
        summary=prose.summary(subject, dataset_name),
        data=prose.data(subject),
        columns=prose.columns(subject)[:_MOST_COLUMNS],
        more_columns=max(0, len(subject.sketch.transform.encoders) - _MOST_COLUMNS),
        method=prose.method(subject),
        quality=prose.quality(subject),
        indices=list(prose.indices(subject)),
        clusters=list(_clusters(plots)),
        more_clusters=subject.result.k - len(subject.sketch.clusters),
        most_spotlights=_MOST_SPOTLIGHTS if subject.sketch.variables and subject.result.k > _MOST_SPOTLIGHTS else 0,
        images=images,
    )


def _image(plot: Plot, is_dense: bool = False, width: int = _WIDTH) -> _Image:
    format = "png" if is_dense else "svg"
    address = f"data:{MEDIA_TYPES[format]};base64,{base64.b64encode(plot.encoded(format)).decode()}"
    return _Image(address, plot.spec["description"], width)


def _clusters(plots: Plots) -> Iterator[dict[str, Any]]:
    subject = plots.subject
    in_spotlight = subject.largest(_MOST_SPOTLIGHTS) if subject.sketch.variables and len(subject.sizes) > 1 else []
    for place, (number, profile) in enumerate(subject.profiles.items()):
        spec = spotlight(subject, View(_SPOTLIGHT_WIDTH), number) if number in in_spotlight else None
        yield {
            "number": None if number == NOISE else number,
            "color": subject.color(number),
            "profile": profile,
            "share": profile["size"] / subject.rows,
            "traits": _traits(subject, place),
            "image": spec and _image(Plot(spec, plots.render), width=_SPOTLIGHT_WIDTH),
        }


def _traits(subject: Subject, place: int) -> list[dict[str, Any]]:
    """Where the cluster is farthest from the whole table. A bar that is 2.5 standard deviations long fills its side."""
    known = [contrast for contrast in subject.contrasts if np.isfinite(contrast.gaps[place])]
    return [
        {
            "title": contrast.title,
            "here": contrast.said(contrast.means[place]),
            "overall": contrast.said(contrast.overall),
            "bar": round(float(np.clip(20 * contrast.gaps[place], -50, 50)), 1),
        }
        for contrast in sorted(known, key=lambda contrast: -abs(contrast.gaps[place]))[:_MOST_TRAITS]
    ]
