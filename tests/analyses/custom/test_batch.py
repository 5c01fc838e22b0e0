import numpy as np
import pytest
import xarray as xr

import daskmux as dm
from daskmux.analyses.custom import batch_plan
from daskmux.analyses.results import as_result


def stack(subjects, layers=4, nodes=12):
    weights = np.random.default_rng(0).random((subjects, layers, nodes, nodes))
    return weights + weights.swapaxes(2, 3)


def network(weights, **labels):
    return dm.Multiplex.from_matrices(weights, **labels)


UNLIKE = {
    "all": network(stack(1)[0], layers=list("abcd")),
    "other order": network(stack(1, 3, 7)[0], layers=list("dba"), nodes=list("tuvwxyz")),
    "one empty": network(stack(1, 3, 9)[0] * [[[1]], [[0]], [[1]]], layers=list("eac")),
}


def assert_members_are_as_alone(result, analysis, networks, **options):
    for label, net in networks.items():
        member = as_result(result.sel(network=label))
        xr.testing.assert_identical(member.load(), analysis(net, **options))


@pytest.mark.parametrize("slow_seconds", [0, 100], ids=["own tasks", "shared tasks"])
def test_networks_that_differ_keep_their_own_results(slow_seconds, monkeypatch, tmp_path):
    monkeypatch.setattr(batch_plan, "SLOW_NETWORK_SECONDS", slow_seconds)
    result = dm.batch(dm.reduce, UNLIKE, linkage="average", store=tmp_path / "s")
    assert_members_are_as_alone(result, dm.reduce, UNLIKE, linkage="average")
    assert result.layer.values.tolist() == list("abcde")
    assert result.layer_position.values.tolist() == [
        [0, 1, 2, 3, -1],
        [2, 1, -1, 0, -1],
        [-1, -1, 1, -1, 0],
    ]
    alone = dm.reduce(UNLIKE["other order"]).distance
    pair = {"layer": "a", "other_layer": "d"}
    assert result.distance.sel(network="other order", **pair) == alone.sel(pair)
    assert np.isnan(result.entropy.sel(network="one empty", layer="a"))


@pytest.mark.parametrize(
    ("name", "options"),
    [("entropy", {"weighted": False}), ("exhaustive", {}), ("robustness", {"runs": 3})],
)
def test_other_analyses(name, options):
    analysis = getattr(dm, name)
    networks = {label: UNLIKE[label] for label in ("all", "other order")}
    assert_members_are_as_alone(
        dm.batch(analysis, networks, **options), analysis, networks, **options
    )


def test_an_array_a_folder_and_a_generator_give_the_same(tmp_path):
    weights = stack(20)
    expected = [dm.entropy(network(one)).entropy.values for one in weights]
    (tmp_path / "subjects").mkdir()
    (tmp_path / "subjects" / "README.md").write_text("Twenty subjects.")
    for at, one in enumerate(weights):
        np.save(tmp_path / "subjects" / f"s{at}.npy", one)
    np.save(tmp_path / "all.npy", weights)
    names = [f"s{at}" for at in range(20)]
    labelled = xr.DataArray(weights, {"who": names}, ("who", "band", "row", "column"))
    for given, labels in [
        (weights, list(range(20))),
        (tmp_path / "all.npy", list(range(20))),
        (tmp_path / "subjects", names),
        (labelled, names),
        (zip(names, map(network, weights), strict=True), names),
    ]:
        result = dm.batch(dm.entropy, given, dim="subject")
        assert result.subject.values.tolist() == labels
        np.testing.assert_array_equal(result.entropy, expected)


def test_a_store_resumes_from_itself_and_refuses_other_networks(tmp_path):
    store = tmp_path / "s"
    expected = dm.batch(dm.entropy, stack(20), store=store).load()
    next(path for path in (store / "entropy" / "c").rglob("*") if path.is_file()).unlink()
    xr.testing.assert_identical(dm.Job(store).resume().result().load(), expected)
    with pytest.raises(dm.InputError, match="another job"):
        dm.batch(dm.entropy, stack(20)[::-1], store=store)


def test_the_summary_has_a_row_for_each_network():
    result = dm.batch(dm.reduce, UNLIKE)
    summary = dm.summarize(result)
    assert summary.headline == "reduce of 3 networks, by network"
    assert [row[0] for row in summary.tables[0].rows] == list(UNLIKE)
    assert "differ along layer" in repr(summary)


def test_networks_may_be_reordered_and_relabelled():
    result = dm.batch(dm.entropy, UNLIKE).isel(network=[2, 0]).assign_coords(network=["all", "x"])
    assert_members_are_as_alone(
        result, dm.entropy, {"all": UNLIKE["one empty"], "x": UNLIKE["all"]}
    )


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((len, UNLIKE), {}, "use dm.ensemble"),
        ((dm.reduce, {}), {}, "at least one network"),
        ((dm.reduce, UNLIKE["all"]), {}, "Give many networks"),
        ((dm.reduce, stack(1)[0]), {}, "four dimensions"),
        ((dm.reduce, UNLIKE), {"dim": "layer"}, "another use"),
        ((dm.reduce, UNLIKE), {"linkage": "best"}, "linkage must be one of"),
        ((dm.reduce, [("a", stack(1)[0])] * 2), {}, "'a' is named more than once"),
        ((dm.reduce, {"a": stack(1)[0], "b": stack(1, 1)[0]}), {}, "network 'b': .* two layers"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(dm.InputError, match=message):
        dm.batch(*arguments, **options)


def test_the_command_takes_files_or_their_folder(cli, tmp_path):
    (tmp_path / "subjects").mkdir()
    for label, weights in zip("ab", stack(2), strict=True):
        np.save(tmp_path / "subjects" / f"{label}.npy", weights)
    options = ["--dim", "subject", "--density", 0.5, "--unweighted"]
    printed = cli("batch", "reduce", "subjects/a.npy", "subjects/b.npy", *options)
    assert "reduce of 2 networks, by subject" in printed.stdout
    assert "already holds" in cli("batch", "reduce", "subjects", *options).stderr
    [store] = tmp_path.glob("subjects-reduce-batch-*.zarr")
    alone = dm.reduce(network(stack(2)[1]).threshold(density=0.5), weighted=False)
    np.testing.assert_array_equal(dm.open(store).q.sel(subject="b"), alone.q)
    assert "--linkage" in cli("batch", "reduce", "--help").stdout
    assert cli("batch", "reduce", "subjects/a.npy", "missing.npy").exit_code == 2
