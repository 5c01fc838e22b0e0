"""Every public name is documented in full, with an example that runs."""

import doctest
import inspect
from functools import cached_property

import pytest
from matplotlib import pyplot

import daskmux as dm

NAMES = [name for name in dm.__all__ if name != "plot"]
NAMES += [f"plot.{name}" for name in dm.plot.__all__]
RUN_OPTIONS = ["store", "client", "progress", "overwrite"]


def public(name):
    module, _, member = name.rpartition(".")
    return getattr(dm.plot if module else dm, member)


@pytest.mark.parametrize("name", NAMES)
def test_a_docstring_has_its_sections(name):
    member = public(name)
    text = inspect.getdoc(member)
    assert "Examples\n--------" in text
    if inspect.isclass(member):
        for key, value in vars(member).items():
            if not key.startswith("_") and (
                callable(value) or isinstance(value, property | cached_property | classmethod)
            ):
                assert inspect.getdoc(getattr(member, key)), key
        return
    signature = inspect.signature(member)
    documented = {
        word.strip("*") for line in text.splitlines() for word in line.split(" : ")[0].split(", ")
    }
    for parameter in signature.parameters.values():
        is_run = parameter.name == "run" and parameter.kind is parameter.VAR_KEYWORD
        assert set(RUN_OPTIONS if is_run else [parameter.name]) <= documented
    assert signature.return_annotation is None or "Returns\n-------" in text


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for test in doctest.DocTestFinder().find(public(name), name, globs={}):
        runner.run(test)
    pyplot.close("all")
    assert runner.tries
    assert not runner.failures
