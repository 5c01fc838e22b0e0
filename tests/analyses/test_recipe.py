"""A recipe is tested by running it."""

import json
import shlex

import numpy as np
import pytest

import daskmux as dm
from daskmux.analyses.summary import Summary, Table

LAYERS = ["it's, $(here)", '-"x"', "7", "plain"]


@pytest.fixture
def path(tmp_path):
    rng = np.random.default_rng(0)
    stack = rng.integers(1, 9, (4, 30, 30)) * (rng.random((4, 30, 30)) < 0.2)
    path = tmp_path / "my $HOME's `net`.csv"
    dm.write(dm.Multiplex.from_matrices(list(stack), layers=LAYERS, directed=True), path)
    return path


def run_python(recipe, **variables):
    exec(repr(recipe), variables)
    return variables["result"]


def assert_same(again, result):
    assert again.attrs["job"] == result.attrs["job"]
    assert again.equals(result)


@pytest.mark.parametrize(
    ("analysis", "options"),
    [
        ("entropy", {"method": "estimate", "probes": 16, "seed": 3}),
        ("entropy", {"supra": True}),
        ("reduce", {"weighted": False, "linkage": "average"}),
    ],
)
def test_python_and_the_shell_make_the_result_again(analysis, options, path, cli):
    net = dm.read(path, directed=True, negative="abs").select(LAYERS[:3], "shared")
    net = net.threshold(weight=2).threshold(density=0.1)
    result = getattr(dm, analysis)(net.couple(0.5) if "supra" in options else net, **options)
    recipe = dm.recipe(result)
    assert_same(run_python(recipe), result)
    assert cli(*shlex.split(recipe.shell)[1:], "-o", "again.zarr").exit_code == 0
    assert_same(dm.open("again.zarr"), result)
    assert_same(run_python(dm.recipe("again.zarr")), result)
    assert cli("recipe", "again.zarr").output.strip() == repr(dm.recipe("again.zarr"))


@pytest.mark.parametrize(
    "change",
    [
        lambda net: net.threshold(density=0.1).select(layers=LAYERS[1:]),
        lambda net: net.select(nodes=net.nodes[:20]),
        lambda net: net.binarize().aggregate({layer: len(layer) % 2 for layer in LAYERS}),
        lambda net: net.couple().aggregate(list("aabb"), interlayer="inside").without_loops(),
    ],
)
def test_steps_that_no_command_has_are_given_in_python(change, path):
    result = dm.entropy(change(dm.read(path, directed=True)))
    assert dm.recipe(result).shell is None
    assert_same(run_python(dm.recipe(result)), result)


def test_a_generated_network():
    for net in (dm.planted_multiplex(40, seed=2), dm.GeometricModel(n=50, g=0.5).sample(seed=3)):
        assert_same(run_python(dm.recipe(dm.entropy(net))), dm.entropy(net))


def test_a_network_from_memory_is_asked_for_or_taken_from_the_store(tmp_path):
    net = dm.Multiplex.from_matrices([np.arange(16).reshape(4, 4)])
    result = dm.entropy(net.threshold(weight=4), store=tmp_path / "s.zarr")
    assert "# Define `net` first" in dm.recipe(result).python
    assert_same(run_python(dm.recipe(result), net=net), result)
    assert_same(run_python(dm.recipe(tmp_path / "s.zarr")), result)


def test_the_method_names_the_history_and_no_secret_appears(path):
    url = "https://me:secret@example.org/a.csv?key=secret"
    net = dm.read(path).with_origin("read", source=url, dropped={"edges between layers": 3444})
    result = dm.entropy(net.threshold(weight=5))
    summary = dm.summarize(result)
    assert summary.method.startswith(
        "The network was read from https://example.org/a.csv, which left out 3,444 of its edges "
        "between layers; then thresholded (weight=5.0), which left out "
    )
    assert summary.input.startswith("A network of 4 layers, 30 nodes and ")
    assert "secret" not in f"{result.attrs} {dm.recipe(result)} {summary._repr_html_()}"


def test_a_name_in_a_history_never_becomes_code():
    result = dm.entropy(dm.Multiplex.from_matrices([np.ones((3, 3))]))
    for step in ({"step": "x(); print", "options": {}}, {"step": "select", "options": {"a=1)": 1}}):
        with pytest.raises(dm.InputError, match="cannot be the name"):
            dm.recipe(result.assign_attrs(history=json.dumps([step])))


def test_a_summary_is_text_in_html_and_short_in_a_terminal():
    text, labels = "<b>&", [f"layer {k}" for k in range(30)]
    summary = Summary(text, [text], [Table(text, [text], [[text], [labels]])], method=text)
    assert summary._repr_html_().count("&lt;b&gt;&amp;") == 6
    assert "layer 29" in summary._repr_html_()
    assert "layer 6 and 23 more" in repr(summary)


MODEL = dm.GeometricModel(n=60, g=0.5, mean_degree=8)
CALLS = {
    "exhaustive": lambda net: dm.exhaustive(net, landscape=True, top=3),
    "stability": lambda net: dm.stability(net, runs=3, null_runs=0, seed=2),
    "robustness": lambda net: dm.robustness(net, runs=2, cascade="mutual", p=[1, 0.5]),
    "model": lambda net: dm.robustness(MODEL, runs=2, sweep={"v": [0, 0.5]}),
    "reshuffled": lambda net: dm.robustness(dm.Reshuffled(net), runs=2),
    "reshuffle_test": lambda net: dm.reshuffle_test(net, runs=20),
    "embed": lambda net: dm.embed(net.select(layers=["plain"]), sweeps=10, chains=2),
    "describe": lambda net: dm.describe(net),
    "similarity": lambda net: dm.similarity(net),
    "redundancy": lambda net: dm.redundancy(net, threshold=0.4),
    "explain": lambda net: dm.explain(net, "plain", LAYERS[:2]),
    "critical_nodes": lambda net: dm.critical_nodes(net),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CALLS)
def test_the_recipe_of_each_analysis(name, path, cli):
    result = CALLS[name](dm.read(path, directed=True))
    recipe = dm.recipe(result)
    assert_same(run_python(recipe), result)
    if recipe.shell:
        assert cli(*shlex.split(recipe.shell)[1:], "-o", "again.zarr").exit_code == 0
        assert_same(dm.open("again.zarr"), result)
