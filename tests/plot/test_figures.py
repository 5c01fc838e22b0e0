"""Figures show the numbers of their result, where users asked for them."""

import numpy as np
import pytest
import xarray as xr
from matplotlib import pyplot
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

import daskmux as dm
from daskmux.plot.gallery import drawings
from tests.plot.results import AWKWARD, MODEL, attacked, planted, result


def texts(labels):
    return [label.get_text() for label in labels]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cut", "reduction silhouette entropy"),
        ("states", "reduction timeline distances silhouette entropy"),
        ("compare", "comparison"),
        ("exhaustive", "best_partition landscape optimum reduction entropy"),
        ("stability", "stability reduction silhouette entropy"),
        ("no second", "collapse susceptibility threshold"),
        ("reshuffle", "collapse second susceptibility reshuffle"),
        ("embed", "disc angles radii"),
        ("embed undirected", "disc"),
        ("correlation", "correlation cross_angles cross_radii"),
    ],
)
def test_figures_suit_the_result_and_leave_pyplot_alone(name, expected):
    figures = dm.plot.figures(result(name))
    assert list(figures) == expected.split()
    assert all(type(figure) is Figure for figure in figures.values())
    assert pyplot.get_fignums() == []


def test_figures_go_where_they_are_told_or_else_to_pyplot():
    left, right = Figure().subfigures(1, 2)
    ax = left.add_subplot()
    assert dm.plot.quality(result("reduce"), ax=ax) is ax
    assert dm.plot.reduction(result("reduce"), fig=right) is right
    assert pyplot.get_fignums() == []
    assert dm.plot.quality(result("reduce")).figure is pyplot.gcf()


def test_each_cell_is_the_distance_between_its_labels():
    found = result("reduce")
    ax = dm.plot.distances(found)
    names = texts(ax.get_yticklabels())
    expected = found.distance.sel(layer=names, other_layer=names).where(lambda d: d > 0)
    np.testing.assert_array_equal(ax.images[0].get_array().filled(np.nan), expected)
    assert ax.images[0].get_clim() == (expected.min(), expected.max())


def test_frames_hold_the_merged_groups():
    found = dm.cut(result("reduce"), n_groups=3)
    ax = dm.plot.distances(found)
    names = texts(ax.get_yticklabels())
    spans = [box.get_extents().intervaly + 0.5 for box in ax.collections[0].get_paths()]
    framed = [names[round(first) : round(last)] for first, last in spans]
    groups = [set(found.layer.values[found.group == k]) for k in range(3)]
    assert sorted(map(sorted, framed)) == sorted(sorted(one) for one in groups if len(one) > 1)


def test_the_tree_is_scipys_and_its_line_gives_the_cut():
    labels = AWKWARD[::2] + AWKWARD[1::2]
    found = dm.cut(dm.reduce(planted(AWKWARD).select(layers=labels)), n_groups=3)
    ax = dm.plot.dendrogram(found)
    drawn = hierarchy.dendrogram(found.linkage.values, no_plot=True, labels=labels)
    assert texts(ax.get_yticklabels()) == drawn["ivl"]
    forks = np.stack([drawn["dcoord"], (np.array(drawn["icoord"]) - 5) / 10], axis=-1)
    ours = np.array([fork for lines in ax.collections[:2] for fork in lines.get_segments()])
    np.testing.assert_allclose(sorted(ours.tolist()), sorted(forks.tolist()))
    assert (
        hierarchy.fcluster(found.linkage.values, ax.lines[0].get_xdata()[0], "distance").max() == 3
    )


def test_an_estimate_says_so_and_has_error_bars():
    found = result("estimate")
    bars = np.array(dm.plot.quality(found).collections[0].get_segments())
    np.testing.assert_allclose(bars[:, 1, 1], found.q + 2 * found.q_error)
    np.testing.assert_array_equal(bars[:, 0, 0], 6 - found.step)
    for figure in dm.plot.figures(found).values():
        words = [ax.get_title() + ax.get_ylabel() for ax in figure.axes]
        assert "estimated" in " ".join(words).lower()


def test_the_landscape_holds_every_partition_and_marks_the_greedy_cut():
    found = result("exhaustive")
    ax = dm.plot.landscape(found)
    # Stirling numbers of the second kind, for six layers.
    assert ax.collections[0].get_array().sum(axis=0).tolist() == [1, 31, 90, 65, 15, 1]
    (mark,) = (dots for dots in ax.collections if dots.get_label().startswith("greedy cut"))
    greedy = result("reduce")
    np.testing.assert_allclose(mark.get_offsets(), [[greedy.n_groups, greedy.q_max]])


def test_curves_are_the_means_of_the_runs_they_are_named_after():
    found = result("sweep")
    ax = dm.plot.collapse(found)
    assert [line.get_label() for line in ax.lines] == ["0", "0.5", "1"]
    for line, band in zip(ax.lines, ax.collections, strict=True):
        point = found.sel(g=float(line.get_label()), p=line.get_xdata())
        np.testing.assert_allclose(line.get_ydata(), point.largest.mean("run"))
        assert band.get_paths()[0].vertices[:, 1].max() == point.largest_high.max()


def test_several_results_share_a_figure_with_a_legend(tmp_path):
    results = {
        "_degree": result("one run"),
        "$random": attacked(attack="random", store=tmp_path / "a"),
    }
    together = dm.plot.collapse({**results, "$random": tmp_path / "a"})
    in_turn = Figure().add_subplot()
    for label, found in results.items():
        dm.plot.collapse(found, label=label, ax=in_turn)
    for ax in (together, in_turn):
        assert [text.strip() for text in texts(ax.get_legend().texts)] == list(results)
        assert len({(line.get_color()) for line in ax.lines}) == 2
        for line, found in zip(ax.lines, results.values(), strict=True):
            np.testing.assert_allclose(line.get_ydata(), found.largest_mean.sortby("p"))


@pytest.mark.parametrize(
    ("rule", "title"),
    [
        ({"by": "q"}, "Cut where q is largest"),
        ({"by": "silhouette"}, "Cut where the silhouette is largest: 2 groups"),
        ({"n_groups": 4}, "Cut at the number asked for: 4 groups"),
        ({"distance": 0.3}, "Cut at the height asked for, 0.3: 2 groups"),
    ],
)
def test_a_figure_names_the_rule_of_its_cut(rule, title):
    found = dm.cut(result("reduce"), **rule)
    for figure in (dm.plot.reduction, dm.plot.distances, dm.plot.dendrogram, dm.plot.quality):
        assert figure.chart(found).title.startswith(title)


def test_a_search_says_which_partition_each_figure_shows():
    found = result("exhaustive")
    charts = {drawing.name: drawing.content for drawing in drawings(found)}
    for chart, title, group in (
        (charts["best_partition"], charts["best_partition"].title, found.group),
        (charts["reduction"].matrix, charts["reduction"].title, found.greedy_group),
    ):
        framed = [sorted(chart.y.names[int(a + 0.5) : int(b + 0.5)]) for a, b in chart.marks[1].x]
        groups = [sorted(one.layer.values) for _, one in group.groupby(group) if one.size > 1]
        assert sorted(framed) == sorted(groups)
        assert title.startswith("The best partition" if group.name == "group" else "The greedy cut")
    assert not found.group.equals(found.greedy_group)


def test_states_lie_at_their_times_and_an_empty_window_is_a_gap():
    found = result("states")
    (boxes,) = dm.plot.timeline.chart(found).marks
    hours = (boxes.x - np.datetime64("2020-01-02")) / np.timedelta64(1, "h")
    assert hours.tolist() == [[8, 10], [10, 12], [13, 14], [14, 15]]
    assert boxes.y.mean(axis=1).round().tolist() == [0, 1, 1, 0]
    (line,) = dm.plot.entropy.chart(found, order="own").marks
    np.testing.assert_array_equal(line.y, np.insert(found.entropy.values, 4, np.nan))
    (cells,) = dm.plot.distances.chart(found, order="own").marks
    assert cells.x[5] == np.datetime64("2020-01-02T13")
    assert cells.values[0, 5] == found.distance[0, 4]


def test_a_tree_marks_the_redundant_layers_whatever_its_cut():
    marks = dm.plot.dendrogram.chart(result("cut")).marks
    marked = [sorted(mark.names) for mark in marks if hasattr(mark, "names")]
    assert marked == [sorted(AWKWARD[:3]), sorted(AWKWARD[3:])]


def test_stability_shows_the_network_among_its_null_models():
    found = result("stability")
    chart = dm.plot.stability.chart(found).below[0]
    dots, line = chart.marks
    assert line.x == found.nearest_share
    assert chart.y.names[1].startswith("layers")
    np.testing.assert_array_equal(dots.x[dots.y == 1], found.null_nearest_share.sel(null="layers"))


def test_a_figure_takes_a_store(tmp_path):
    found = dm.reduce(planted(), store=tmp_path / "a.zarr")
    np.testing.assert_array_equal(
        dm.plot.quality(tmp_path / "a.zarr").lines[0].get_ydata(), found.q
    )
    assert dm.plot.reduction(result=str(tmp_path / "a.zarr")).axes


def test_close_values_get_different_names():
    ax = dm.plot.collapse(dm.robustness(MODEL, runs=1, sweep={"beta": [2.0001, 2.0002]}))
    assert texts(ax.get_legend().texts) == ["2.0001", "2.0002"]


def test_each_cell_of_a_map_lies_at_its_parameters():
    found = result("map")
    ax = dm.plot.threshold(found)
    assert texts(ax.get_xticklabels()) == ["0", "0.5", "1"]
    assert texts(ax.get_yticklabels()) == ["0", "1"]
    expected = found.pc.mean("run").sel(g=[0, 0.5, 1]).transpose("coupling", "g")
    np.testing.assert_allclose(ax.images[0].get_array(), expected)


@pytest.mark.parametrize("measure", ["pc", "area"])
@pytest.mark.parametrize("n", [7, 71, 150])
def test_a_histogram_counts_every_run(measure, n):
    net = dm.GeometricModel(n=n, mean_degree=4).sample()
    ax = dm.plot.threshold(dm.robustness(net, attack="random", runs=50), measure=measure)
    assert sum(bar.get_height() for bar in ax.patches) == 50


def test_the_original_stands_among_its_reshuffles():
    found = result("reshuffle")
    ax = dm.plot.reshuffle(found)
    bars = ax.containers[0]
    counts = bars.datavalues
    edges = [*(bar.get_x() for bar in bars), bars[-1].get_x() + bars[-1].get_width()]
    assert counts.tolist() == np.histogram(found.pc.sel(network="reshuffled"), edges)[0].tolist()
    assert counts.sum() == 9
    assert ax.lines[0].get_xdata()[0] == pytest.approx(found.pc.sel(network="original").mean())


def test_panels_name_their_values_and_say_what_they_leave_out():
    figure = dm.plot.panels(dm.plot.collapse, result("map"), "g", most_panels=2)
    assert [ax.get_title() for ax in figure.axes] == ["g = 1", "g = 0.5"]
    assert "2 of 3 panels" in figure.get_suptitle()


def test_angles_of_a_models_truth():
    truth = MODEL.coordinates()
    dots = dm.plot.angles(truth, 1).collections[0].get_offsets()
    np.testing.assert_array_equal(dots.T, [truth.theta_in[1], truth.theta_out[1]])


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: dm.plot.figures("fao.zarr"), "no daskmux store"),
        (lambda: dm.plot.figures(xr.Dataset()), "result of an analysis"),
        (lambda: dm.plot.reduction(result("sweep")), "needs a result of reduce.*of robustness"),
        (lambda: dm.plot.reduction(result("reduce").isel(layer=[0, 1])), "sliced or reordered"),
        (lambda: dm.plot.reduction(result("reduce").sortby("layer")), "sliced or reordered"),
        (lambda: dm.plot.reduction(result("reduce"), most_labels=0), "most_labels"),
        (lambda: dm.plot.landscape(result("reduce")), "landscape=True"),
        (lambda: dm.plot.collapse(result("map")), r"by=\['coupling'\]"),
        (lambda: dm.plot.reduction(result("segments")), "without ordered=True"),
        (lambda: dm.plot.collapse({}), "mapping is empty"),
        (lambda: dm.plot.threshold({"a": result("map")}), "map cannot share"),
        (lambda: dm.plot.threshold({1: result("sweep"), 2: result("one run")}), "cannot share"),
        (
            lambda: dm.plot.threshold(result("map"), measure="q"),
            "pc, pc_peak, pc_jump, jump, delta_n, area",
        ),
        (lambda: dm.plot.disc(result("embed"), "absent"), "absent"),
        (lambda: dm.plot.angles(result("embed undirected")), "undirected"),
        (lambda: dm.plot.panels(dm.plot.collapse, result("map"), "v"), "by must be one of"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_the_reason(draw, message):
    with pytest.raises(dm.InputError, match=message):
        draw()
    assert pyplot.get_fignums() == []
