import numpy as np
import pytest

import daskmux as dm
from daskmux.plot.chart import Dots
from daskmux.plot.correlations import of_correlations
from daskmux.plot.validation import predicted_links, validation
from tests.analyses.geometry.networks import with_truth


def test_the_disc_has_nodes_and_edges_at_their_coordinates_and_names_the_hubs():
    net, truth = with_truth(60, 0, True)
    truth = truth.assign(r_in=truth.r_in - 6)
    layer = truth.isel(layer=0)
    edges, _, dots = dm.plot.disc.chart(truth, side="in", net=net, hubs=2).marks
    np.testing.assert_array_equal(
        [dots.x, dots.y], [layer.theta_in[dots.names], layer.r_in[dots.names]]
    )
    np.testing.assert_array_equal(dots.values, layer.theta_out[dots.names])
    assert dots.names[dots.written].tolist() == np.argsort(-layer.kappa_in.values)[:2].tolist()
    np.testing.assert_array_equal(edges.y.T, [layer.r_out[net.source], layer.r_in[net.target]])


def test_the_disc_is_coloured_by_node_data():
    net, truth = with_truth(60, 0, False)
    net = net.with_node_data({"team": ["odd" if node % 2 else "even" for node in range(60)]})
    chart = dm.plot.disc.chart(truth, net=net, color="team")
    parities = {dots.label: set(dots.names % 2) for dots in chart.marks if isinstance(dots, Dots)}
    assert (chart.legend, parities) == ("team", {"odd": {1}, "even": {0}})
    (dots,) = dm.plot.disc.chart(truth, color=truth.kappa_out[0]).marks
    np.testing.assert_array_equal(dots.values, truth.kappa_out[0, dots.names])
    for color, message in (("team", "give net="), ({"nobody": 1}, "none of the nodes")):
        with pytest.raises(dm.InputError, match=message):
            dm.plot.disc(truth, color=color)


def test_two_layers_are_drawn_against_each_other():
    truth = with_truth(60, 0, False, layers=2)[1]
    first, _ = of_correlations(dm.correlation(truth, permutations=1))
    (dots,) = first.content.marks
    np.testing.assert_array_equal([dots.y, dots.x], truth.theta_out)
    assert dots.names.tolist() == list(range(60))


def test_the_validation_page_and_the_links_show_the_stored_values():
    net, truth = with_truth(60, 0, False)
    result = dm.validate(truth, net, sweeps=4, replicas=3).isel(layer=0)
    scores, connection, _, clustering = validation.chart(result).charts
    assert scores.marks[0].x[0] == result.routing_success
    observed = connection.marks[1]
    np.testing.assert_array_equal(observed.y, result.observed_probability.sel(chi=observed.x))
    np.testing.assert_allclose(
        clustering.marks[0].high, result.replica_clustering_by_degree.max("replica")
    )
    links = dm.predict_links(truth, net, top=3)
    (dots,) = predicted_links.chart(links).marks
    assert dots.names[0] == f"{links.source_index[0, 0].item()} – {links.target_index[0, 0].item()}"
