import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import daskmux as dm

TRIANGLE_AND_TAIL = "layer,source,target\n" + "".join(
    f"x,{source},{target}\n"
    for source, target in ["ab", "bc", "ca", ("c", "São Tomé"), ("São Tomé", '"Korea, Rep."')]
)


def test_generate_writes_the_sample_and_its_coordinates(cli):
    options = ["--n", 200, "--layers", 3, "--g", "0,0.5,1", "--seed", 2]
    done = cli("generate", "net.edges", *options, "--coordinates", "truth.nc", "--json")
    model = dm.GeometricModel(n=200, layers=3, g=[0, 0.5, 1])
    assert dm.read("net.edges", directed=True) == model.sample(seed=2)
    xr.testing.assert_equal(xr.load_dataset("truth.nc"), truth := model.coordinates(seed=2))
    assert json.loads(done.stdout)["pearson_correlation"] == list(truth.pearson_correlation)

    assert cli("generate", "net.edges", "--n", 50).exit_code == 2
    assert cli("generate", "new.edges", "--n", 50, "--coordinates", "truth.nc").exit_code == 2
    cli("generate", "net.edges", *options, "--coordinates", "truth.csv", "--overwrite")
    np.testing.assert_allclose(pd.read_csv("truth.csv").r_in, truth.r_in.values.ravel())


def test_a_sweep_is_the_same_job_from_options_from_a_file_and_from_python(cli):
    sweep = {"mean_degree": [3, 4], "coupling": [0, 0.5, 1]}
    model = dm.GeometricModel(n=60, layers=3)
    expected = dm.robustness(model, p=[1, 0.9, 0.8, 0.7], sweep=sweep, runs=3)
    sweeping = ["--sweep", "mean-degree=3,4", "--sweep", "coupling=0:1:3", "--p", "1:0.7:4"]
    done = cli("robustness", "--n", 60, "--layers", 3, *sweeping, "--runs", 3, "-o", "a.zarr")
    assert "6 points of 3 runs" in done.stdout
    Path("a.toml").write_text(
        'n = 60\nlayers = 3\nruns = 9\np = "1:0.7:4"\n'
        '[sweep]\nmean_degree = [3, 4]\ncoupling = "0:1:3"\ng = [0, 1]\n',
        encoding="utf-8-sig",
        newline="\r\n",
    )
    done = cli("robustness", "--config", "a.toml", "--runs", 3, "--g", 0, "-o", "b.zarr", "--json")
    points = json.loads(done.stdout)["points"]
    assert [point["area_mean"] for point in points] == list(expected.area_mean.values.ravel())
    for store in ("a.zarr", "b.zarr"):
        assert dm.open(store).attrs["job"] == expected.attrs["job"]

    listed = cli("replay", "a.zarr", "--run", 1, "--at", "mean_degree=4", "--at", "coupling=0.5")
    drawn = dm.replay(dm.GeometricModel(n=60, layers=3, mean_degree=4), 1, coupling=0.5)
    rows = [f"{node}\t{'yes' if node in drawn.coupled else 'no'}" for node in drawn.order]
    assert listed.stdout.splitlines()[1:] == rows


def test_an_order_file_names_nodes_by_label(cli):
    Path("net.csv").write_text(TRIANGLE_AND_TAIL, encoding="utf-8")
    Path("order.txt").write_text('"Korea, Rep."\r\nSão Tomé \r\n\r\na', encoding="utf-8-sig")
    options = ["--undirected", "--order", "order.txt", "--p", "1:0.4:4", "--runs", 1]
    assert cli("robustness", "net.csv", *options, "-o", "a.zarr").exit_code == 0
    np.testing.assert_allclose(dm.open("a.zarr").largest_mean, [1, 0.8, 0.6, 0.4])
    order = json.loads(cli("replay", "a.zarr", "--json").stdout)["order"]
    assert order[:3] == ["Korea, Rep.", "São Tomé", "a"]


def test_reshuffle_gives_a_p_value_for_each_connectivity(cli):
    dm.write(net := dm.GeometricModel(n=80, g=1).sample(), "net.edges")
    options = ["--directed", "--reshuffle", "--runs", 9, "--sweep", "connectivity=strong,weak"]
    tests = json.loads(cli("robustness", "net.edges", *options, "--json").stdout)["tests"]
    expected = dm.reshuffle_test(net, runs=9, connectivity="weak")
    assert tests[1] == {
        "connectivity": "weak",
        "pc_original": expected.pc_mean[0],
        "pc_reshuffled": expected.pc_mean[1],
        "p_value": expected.p_value,
    }
    assert "no p-value can be below 0.2" in cli("robustness", "net.edges", *options).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--beta 1", "beta must be above 1"),
        ("--g high", "g must be a finite number"),
        ("--p 1:0", "FIRST:LAST:COUNT"),
        ("--p 0:2:3", "p must be from 0 to 1"),
        ("--sweep g", "NAME=VALUE"),
        ("--sweep g=0,1 --g 1", "both set and swept"),
        ("--sweep g=0 --sweep g=1", "twice"),
        ("--reshuffle", "needs an input FILE"),
        ("--config net.csv", "not valid TOML"),
        ("--config none.toml", "no such file"),
        ("--config typo.toml", "sets run, which is none of"),
        ("net.csv --directed --n 100", "belongs to the model"),
        ("net.csv --directed --order typo.toml", "no node 'run = 5'"),
        ("net.csv --undirected --reshuffle", "needs directed layers"),
    ],
)
def test_bad_options_exit_with_one_plain_message(cli, arguments, message):
    Path("net.csv").write_text(TRIANGLE_AND_TAIL, encoding="utf-8")
    Path("typo.toml").write_text("run = 5")
    done = cli("robustness", *arguments.split())
    assert done.exit_code == 2
    assert message in done.stderr
    assert not list(Path().glob("*.zarr"))


def test_one_command_gives_the_curve_and_the_map_of_an_interdependent_system(cli, data):
    italy = data / "italy"
    rule = ["--cascade", "giant", "--dependencies", italy / "dependencies.csv"]
    options = ["--attacked-layers", "power", "--runs", 2, "--figures", "it.png", "-o", "a.zarr"]
    done = cli("robustness", italy / "edges.csv", "--undirected", *rule, *options)
    assert done.exit_code == 0, done.stderr
    assert sorted(file.name for file in Path().glob("*.png")) == ["it_curve.png", "it_map.png"]
    failures = pd.DataFrame(json.loads(cli("replay", "a.zarr", "--failures", "--json").stdout))
    causes = failures.groupby("layer").cause.agg(set)
    assert causes["data"] == {"dependency", "disconnected"} and "attacked" in causes["power"]
    assert len(cli("replay", "a.zarr", "--p", 0.9).stdout.splitlines()) == 1 + 824 + 48
