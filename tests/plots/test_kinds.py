import json
import re
from dataclasses import replace
from importlib.resources import files
from xml.etree import ElementTree

import jsonschema
import numpy as np
import polars as pl
import pytest
from scipy.cluster import hierarchy

import dendrum
from dendrum.plots.colors import NOISE_COLOR, color_of
from dendrum.plots.gallery import KINDS, Plots
from dendrum.plots.report import write_report
from dendrum.plots.sketch import MOST_POINTS, Sketch

OF_DENSITY = ["reachability", "k_distance"]
WITHOUT_CLUSTERS = ["factor_loadings", "index_by_k", "k_distance"]


@pytest.fixture(scope="module")
def schema():
    text = (files("altair") / "vegalite/v6/schema/vega-lite-schema.json").read_text("utf-8")
    return jsonschema.Draft7Validator(json.loads(text))


@pytest.fixture(scope="module")
def dense():
    random = np.random.default_rng(0)
    points = np.vstack([random.normal(0, 1, (60, 2)), random.normal(20, 1, (40, 2)), [[np.nan, 0], [90, 90]]])
    return dendrum.cluster(points, {"name": "optics", "eps": 3, "min_points": 4}, scale="none")


def texts(svg):
    return ["".join(node.itertext()) for node in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def rows_of(spec, layer=0):
    return pl.DataFrame(spec["layer"][layer]["data"]["values"])


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_valid_and_shows_names_and_colours(kind, awkward, dense, schema):
    result = dense if kind in OF_DENSITY else awkward
    name = "<i>\"a\"</i>.b['c']\\"
    renamed = replace(result, profiles=[result.profiles[0] | {"name": name}, *result.profiles[1:]])
    plot = renamed.plot(kind)
    schema.validate(json.loads(plot.encoded("json")))
    svg = plot.to_svg()
    assert KINDS[kind].title in texts(svg)
    assert not re.search("NaN|undefined", svg)
    if kind not in WITHOUT_CLUSTERS:
        assert f"0 · {name}" in texts(svg)
        assert all(color_of(cluster) in svg for cluster in range(result.k))


def test_columns_and_categories_show_as_typed(awkward):
    shown = texts(awkward.plot("scatter", variables=['say "€"\\', "it's"]).to_svg())
    assert {"it's", "<b>x</b>", "__proto__", "a&b"} <= set(shown)
    assert any(text.startswith('say "€"\\') for text in shown)
    assert awkward.plot("scatter", variables=["<script>a.b[0]", "^.*$"]).to_png().startswith(b"\x89PNG")


def test_points_are_thinned_by_cluster_and_keep_their_units(uneven):
    points, result = uneven
    spec = result.plot("scatter").spec
    drawn = rows_of(spec)
    assert MOST_POINTS - 2 <= drawn["row"].n_unique() == drawn.height <= MOST_POINTS
    assert (drawn["cluster"] == 1).sum() == 10
    np.testing.assert_array_equal(drawn.select("x", "y"), points[drawn["row"]])
    np.testing.assert_array_equal(drawn["cluster"], result.labels[drawn["row"]])
    assert f"{drawn.height:,} of 30,000 rows" in spec["description"]


def test_principal_components_weigh_the_sample_back(uneven):
    points, result = uneven
    variances = np.linalg.eigvalsh(np.cov(points.T))
    shares = result.plots.subject.projection("pca")["explained_variance"]
    np.testing.assert_allclose(shares, variances[::-1] / variances.sum(), atol=0.02)


def test_a_stored_sketch_draws_the_same(awkward):
    subject = awkward.plots.subject
    again = Plots(replace(subject, sketch=Sketch.from_arrays(subject.sketch.to_arrays(), subject.sketch.transform)))
    for kind in set(again.kinds) - {"tsne"}:
        assert again.draw(kind).encoded("json") == awkward.plot(kind).encoded("json")


def test_the_variables_that_part_the_clusters_are_chosen():
    random = np.random.default_rng(0)
    group = np.arange(300) % 3
    frame = pl.DataFrame(random.normal(size=(300, 30))).with_columns(
        first=20 * (group == 0) + random.normal(size=300), second=6 * (group == 1) + random.normal(size=300), g=group
    )
    frame = frame.with_columns(echo=pl.col("first") + random.normal(size=300))
    spec = dendrum.cluster(frame, {"name": "given", "column": "g"}, indices=[], transform="none").plot("scatter").spec
    assert {spec["layer"][0]["encoding"][axis]["title"] for axis in "xy"} == {"first", "second"}
    assert "The 2 of 33 variables" in spec["description"]


def test_a_small_dendrogram_is_scipys():
    points = np.random.default_rng(0).normal(size=(20, 2))
    spec = dendrum.cluster(points, k=3, scale="none").plot("dendrogram").spec
    theirs = hierarchy.dendrogram(hierarchy.ward(points), no_plot=True)
    bars = [one for layer in spec["layer"][:2] for one in layer["data"]["values"] if one["x"] != one["x2"]]
    ours = sorted((one["height"], 10 * one["x"] + 5, 10 * one["x2"] + 5) for one in bars)
    np.testing.assert_allclose(
        ours, sorted((y[1], x[0], x[3]) for x, y in zip(theirs["icoord"], theirs["dcoord"], strict=True))
    )


def test_each_resting_place_of_the_cut_gives_its_k(uneven):
    _, result = uneven
    plot = result.plot("dendrogram")
    assert rows_of(plot.spec, 2)["rows"].sum() == 30_000
    cuts = plot.spec["usermeta"]["cuts"]
    assert [result.tree.clusters_at(height=cut["height"]) for cut in cuts[:-1]] == [cut["k"] for cut in cuts[:-1]]
    assert "k = 2" in texts(plot.to_svg())


def test_the_silhouettes_are_the_results(awkward):
    spec = awkward.plot("silhouette").spec
    assert rows_of(spec, 2).item() == awkward.indices["silhouette"]["value"]
    drawn = rows_of(spec).filter(cluster=0)["silhouette"][:-1]
    np.testing.assert_allclose(drawn, np.sort(awkward.silhouettes[awkward.labels == 0])[::-1], atol=1e-4)


def test_reachability_bars_have_their_rows_clusters_and_noise_is_grey(dense):
    spec, held = dense.plot("reachability").spec, dense.labels != -2
    in_order = dense.labels[held][np.argsort(dense.row_values["position"][held])]
    assert rows_of(spec)["cluster"].to_list() == in_order.tolist()
    assert dense.plots.colors[-1] == NOISE_COLOR


def test_colours_differ():
    assert len({color_of(cluster) for cluster in range(-1, 100)}) == 101


def test_a_kind_that_does_not_apply_lists_those_that_do(awkward):
    for kind in ("reachability", "pie"):
        with pytest.raises(dendrum.InputError, match=", ".join(awkward.plots.kinds)):
            awkward.plot(kind)
    with pytest.raises(dendrum.InputError, match="cannot draw 'age'"):
        awkward.plot("scatter", variables=["age", "it's"])


def gaps():
    random = np.random.default_rng(0)
    first, second = (
        np.vstack([random.normal(20 * one, 1, (20, 2)) for one in ones]) for ones in ((0, 1, 2), (0, 2, 5))
    )
    return dendrum.cluster(second, k=3, follows=dendrum.cluster(first, k=3))


RANDOM = np.random.default_rng(0).normal(size=(300, 3))
EDGES = {
    "one row": lambda: dendrum.cluster([[1.0, 2.0]], columns=["column_0", "column_1"]),
    "equal rows": lambda: dendrum.cluster(np.ones((9, 2)), columns=["column_0", "column_1"]),
    "one column": lambda: dendrum.cluster(RANDOM[:30, :1], k=2),
    "huge": lambda: dendrum.cluster(RANDOM[:30] * 1e300, k=2),
    "all noise": lambda: dendrum.cluster(RANDOM[:30], {"name": "dbscan", "eps": 1e-6}, scale="none"),
    "250 clusters": lambda: dendrum.cluster(RANDOM, k=250),
    "gaps in the numbers": gaps,
    "gaps in the cells": lambda: dendrum.cluster(np.where(RANDOM > 1.2, np.nan, RANDOM), k=3, metric="gower"),
    "matrix": lambda: dendrum.cluster(np.abs(RANDOM[:20, :1] - RANDOM[:20, 0]), k=2),
    "vectors": lambda: dendrum.cluster({"embedding": RANDOM[:30].tolist()}, k=2),
    "baskets": lambda: dendrum.cluster(
        dendrum.read([["a", "b"], ["a", "b", "c"], ["x", "y"], ["x", "z"]] * 3, kind="baskets"), k=2
    ),
    "hdbscan": lambda: dendrum.cluster(RANDOM, "hdbscan"),
    "two_step": lambda: dendrum.cluster(RANDOM, "two_step"),
    "kmeans": lambda: dendrum.cluster(RANDOM, "kmeans"),
    "chameleon": lambda: dendrum.cluster(RANDOM, "chameleon", k=3),
}


@pytest.mark.parametrize("case", EDGES)
def test_every_listed_kind_and_the_report_can_be_made(case):
    plots = EDGES[case]().plots
    for kind in set(plots.kinds) - {"tsne"}:
        assert json.loads(plots.draw(kind, width=280).encoded("json"))["title"]["text"] == KINDS[kind].title
    page = write_report(Plots(plots.subject, render=lambda spec, format: b""))
    assert page.count("<article") == len(plots.subject.profiles)


@pytest.mark.parametrize(("k", "has_figures"), [(50, True), (51, False)])
def test_a_long_heatmap_says_where_its_figures_are(k, has_figures):
    spec = dendrum.cluster(RANDOM, k=k, indices=[]).plot("profile_heatmap").spec
    assert any(layer["mark"]["type"] == "text" for layer in spec["layer"]) == has_figures
    assert ("figures are in the clusters' profiles" in spec["description"]) != has_figures
