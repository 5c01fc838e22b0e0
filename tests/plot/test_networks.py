import numpy as np
import pytest
import xarray as xr

import daskmux as dm
from daskmux.plot.chart import Dots, Segments
from daskmux.plot.networks import network
from tests.network.systems import random_system

NET = random_system(0).with_node_data({"x": np.linspace(0, 2, 8)})


def places_in(chart):
    dots = [mark for mark in chart.marks if isinstance(mark, Dots) and mark.details]
    return {
        (name, layer): (x, y)
        for mark in dots
        for name, layer, x, y in zip(mark.names, mark.details["layer"], mark.x, mark.y, strict=True)
    }


@pytest.mark.parametrize("layout", ["side", "stacked", "overlaid"])
def test_edges_between_layers_join_their_replicas(layout):
    chart = network.chart(NET, layout=layout, color="kind/of")
    places = places_in(chart)
    (drawn,) = [m for m in chart.marks if isinstance(m, Segments) and m.label == "between layers"]
    expected = [[places[a, b], places[c, d]] for a, b, c, d, _ in NET.interlayer.values]
    assert np.allclose(np.stack([drawn.x, drawn.y], axis=-1), expected)
    assert {"hub", "=leaf", "not given"} <= {mark.label for mark in chart.marks}


def test_nodes_stand_at_their_coordinates_or_are_counted():
    for (node, _), place in places_in(network.chart(NET, layout="overlaid")).items():
        given = NET.node_data[["x", "y"]]
        assert np.allclose(place, (given.loc[node] - given.min()) / 2)
    assert "coordinates: 1 node" in network.chart(random_system(0)).title


@pytest.mark.parametrize("n_nodes", [20, 600])
def test_without_coordinates_neighbours_stand_near(n_nodes):
    ring = np.roll(np.eye(n_nodes), 1, axis=1)
    places = np.array([*places_in(network.chart(dm.Multiplex.from_matrices([ring]))).values()])
    assert np.linalg.norm(np.diff(places, axis=0), axis=1).mean() < 0.25


def test_colours_are_matched_by_label():
    values = xr.DataArray(
        np.arange(14.0).reshape(7, 2), {"node": list(NET.nodes[:0:-1]), "layer": ["z", "x"]}
    )
    dots = network.chart(NET, color=values).marks[-1]
    expected = values.to_series()
    for node, layer, value in zip(dots.names, dots.details["layer"], dots.values, strict=True):
        assert np.array_equal(value, expected.get((node, layer), np.nan), equal_nan=True)
    with pytest.raises(dm.InputError, match="no column 'age'"):
        network.chart(NET, color="age")


def test_the_command(cli, tmp_path):
    dm.write(NET.layers_only(), "net.csv")
    assert cli("draw", "net.csv", "net.png", "--layout", "stacked").output.strip() == "net.png"
    assert (tmp_path / "net.png").read_bytes().startswith(b"\x89PNG")
    assert "exists" in cli("draw", "net.csv", "net.png").output
    assert "must end in" in cli("draw", "net.csv", "net.txt").output


def test_a_replay_is_a_map_of_failures():
    net = NET.layers_only()
    replay = dm.replay(net, cascade="union", connectivity="weak")
    states = replay.at(0.75).set_index(["node", "layer"])["state"]
    dots = [mark for mark in network.chart(replay, p=0.75).marks if getattr(mark, "details", None)]
    assert "attacked" in [mark.label for mark in dots]
    for mark in dots:
        assert set(states[list(zip(mark.names, mark.details["layer"], strict=True))]) == {
            mark.label
        }
    assert np.nanmax(network.chart(replay).marks[-1].values) == replay.failures["p"].max()
