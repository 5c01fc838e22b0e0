"""An analysis gets its command, store, summary, export and report from its record."""

import inspect
from pathlib import Path

import pandas as pd
import pytest

import daskmux as dm
from daskmux.analyses import registry


def test_one_module_and_one_line_make_a_whole_analysis(cli, monkeypatch):
    monkeypatch.setattr(registry, "TABLE", [*registry.TABLE, "tests.analyses.strength"])
    Path("net.csv").write_text("layer,source,target,weight\na,x,y,2\na,y,z,3\nb,x,z,4\nc,x,y,1\n")
    assert "Add up the weights" in cli("--help").stdout
    assert "[default: 1.0]" in cli("strength", "--help").stdout

    ran = cli("strength", "net.csv", "--power", 2, "--out", "s.zarr")
    assert "The weights add up to 30." in ran.stdout
    assert dm.open("s.zarr").total.values.tolist() == [13, 16, 1]
    assert dm.summarize("s.zarr").headline == "The weights add up to 30."
    assert "The weights add up to 30." in cli("resume", "s.zarr").stdout

    cli("export", "s.zarr", "tables")
    assert pd.read_csv("tables/total.csv").total.tolist() == [13, 16, 1]
    cli("report", "s.zarr")
    assert "The weights add up to 30." in Path("s.html").read_text()


@pytest.mark.parametrize("name", registry.all_analyses())
def test_a_record_agrees_with_its_function(name):
    analysis = registry.analysis_named(name)
    assert analysis.function is getattr(dm, name)
    signature = inspect.signature(analysis.function).parameters
    for parameter in analysis.parameters:
        assert signature[parameter.name].default == parameter.default


def test_whatever_takes_a_result_takes_its_store(tmp_path):
    net, store = dm.planted_multiplex(30), tmp_path / "r.zarr"
    result = dm.reduce(net, store=store)
    assert repr(dm.summarize(store)) == repr(dm.summarize(result))
    assert dm.plot.figures(store).keys() == dm.plot.figures(result).keys()
    from_store = dm.export(store, tmp_path / "a")
    from_result = dm.export(result, tmp_path / "b", net=net)
    assert [Path(name).read_bytes() for name in from_store] == [
        Path(name).read_bytes() for name in from_result
    ]
