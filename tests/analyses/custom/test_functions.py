import functools
import os
import pickle
import subprocess
import sys
import threading

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import daskmux as dm
from daskmux.analyses.functions import UserFunction, is_reference, naming_point

NOTEBOOK = """
import dataclasses, enum, functools, re, typing
import numpy as np, pandas as pd, networkx as nx, scipy.sparse, scipy.stats, xarray as xr
import daskmux as dm

SCALE = 2
NAMES = {"a", "b", "c", "d"}
GRAPH = nx.path_graph(4)
OTHERS = [
    pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}), xr.DataArray([1.0], dims="x"), re.compile("a"),
    scipy.sparse.eye_array(3).tocsr(), scipy.stats.poisson(1), np.add, np.float32(3),
    dm.Multiplex.from_matrices([1 - np.eye(3)]), np.array(["a"], object), len, nx.density,
]

@dataclasses.dataclass
class Weight:
    value: float = 1.0
    def twice(self):
        return 2 * self.value

class Pair(typing.NamedTuple):
    first: int

class Kind(enum.Enum):
    ONE = 1

@functools.cache
def helper(x):
    return x if x < 2 else helper(x - 1)

def measure(net, power=1):
    kept = [name for name in NAMES if name in {"a", "b", "z"}], OTHERS, Pair(1), Kind.ONE
    return SCALE * helper(3) ** power * Weight().twice() * len(GRAPH.edges) + len(kept[0])
"""


def defined(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace["measure"]


def reference(function):
    return UserFunction.of(function, "measure").reference


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("SCALE *", "SCALE +"),
        ("power=1", "power=2"),
        ("SCALE = 2", "SCALE = 2.0"),
        ("x < 2", "x < 3"),
        ("2 * self", "3 * self"),
        ('"d"}', '"e"}'),
        ("path_graph", "cycle_graph"),
        ('"x": [1, 2]', '"x": [1, 3]'),
        ("poisson(1)", "poisson(2)"),
        ("np.eye(3)]", "np.eye(4)]"),
        ("nx.density", "nx.diameter"),
    ],
)
def test_changed_code_defaults_or_captured_values_are_another_function(old, new):
    assert reference(defined(NOTEBOOK.replace(old, new))) != reference(defined(NOTEBOOK))


def test_moving_or_calling_a_function_does_not_change_it():
    function = defined(NOTEBOOK)
    before = reference(function)
    assert function(None) == UserFunction.of(function, "measure")(None) == 14
    assert reference(function) == before == reference(defined("\n\n# a comment" + NOTEBOOK))
    assert is_reference(before) and not is_reference("degree")


@pytest.mark.slow
def test_a_function_is_the_same_in_every_process():
    show = "from daskmux.analyses.functions import *; print(UserFunction.of(measure, '').reference)"
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", NOTEBOOK + show], env=environment)
    assert printed.decode().strip() == reference(defined(NOTEBOOK))


DEFERRED = """
import dataclasses, functools, typing
lazy import wsgiref.util
lazy from statistics import fmean
if typing.TYPE_CHECKING:
    from daskmux import Multiplex

WEIGHTS = frozendict(a=2)
MISSING = sentinel("MISSING")
type Power = int | list[Power]

@dataclasses.dataclass
class Options:
    nets: list[Multiplex] | None = None
    power: Power = 3

def depth[T](net: Multiplex, steps: T) -> T:
    return steps and 1 + depth(net, steps - 1)

def measure(net: Multiplex, *, scale=MISSING) -> dict[str, Multiplex]:
    scale = WEIGHTS["a"] if scale is MISSING else scale
    is_hop = wsgiref.util.is_hop_by_hop("connection")
    return {"x": scale * fmean([1, 3]) ** Options().power + is_hop + depth(net, 4)}
"""


def test_lazy_imports_and_names_that_only_annotate_travel_to_a_new_process():
    show = "from daskmux.analyses.functions import *; import pickle, sys\n"
    show += "pickle.dump(UserFunction.of(measure, ''), sys.stdout.buffer)"
    sent = subprocess.check_output([sys.executable, "-c", DEFERRED + show])
    call = "import pickle, sys; print(pickle.load(sys.stdin.buffer)(None)['x'])"
    assert subprocess.check_output([sys.executable, "-c", call], input=sent).strip() == b"21.0"


def test_a_lazy_import_counts_as_what_it_loads():
    eager = DEFERRED.replace("lazy ", "")
    assert reference(defined(DEFERRED)) == reference(defined(eager))
    assert reference(defined(DEFERRED)) != reference(
        defined(DEFERRED.replace("import fmean", "import median as fmean"))
    )


def test_a_module_with_lazy_imports_travels_whole(tmp_path, monkeypatch):
    (tmp_path / "own_helpers.py").write_text(
        "lazy from tabnanny import check\ndef one(): return 1\ndef name(): return check.__name__"
    )
    monkeypatch.syspath_prepend(tmp_path)
    source = "import own_helpers\nfrom own_helpers import one\n"
    source += "def measure(net): return one(), own_helpers.name()"
    function = UserFunction.of(defined(source), "measure")
    del sys.modules["own_helpers"]
    (tmp_path / "own_helpers.py").unlink()
    assert function(None) == (1, "check")


def test_an_ensemble_takes_a_function_with_names_that_only_annotate():
    nets = {"one": dm.planted_multiplex(30)}
    result = dm.ensemble(defined(DEFERRED), nets)
    assert result.x.item() == 21


def test_closures_partials_and_objects_count_with_their_values():
    def scaled(by):
        return lambda net: by

    class Scaled:
        def __init__(self, by):
            self.by = by

        def __call__(self, net):
            return self.by

    for make in (scaled, Scaled, lambda by: functools.partial(scaled, by)):
        values = [1, 2, np.ones(2), np.ones(3), pd.Series([1]), nx.path_graph(2)]
        assert len({reference(make(value)) for value in values * 2}) == len(values)


def test_the_copy_keeps_the_values_of_its_time_and_leaves_the_original_alone():
    seen = [1]
    copy = UserFunction.of(lambda: seen.append(2) or seen, "measure")
    seen.append(3)
    assert pickle.loads(pickle.dumps(copy))() == [1, 2]
    assert seen == [1, 3]


def test_what_cannot_travel_is_refused():
    lock = threading.Lock()
    with pytest.raises(dm.InputError, match=r"cannot be sent to a worker.*lock"):
        UserFunction.of(lambda net: lock, "measure")
    rng = np.random.default_rng(0)
    with pytest.raises(dm.InputError, match="random generator from outside"):
        UserFunction.of(lambda net: rng.random(), "measure")
    with pytest.raises(dm.InputError, match="measure must be a function; got int"):
        UserFunction.of(3, "measure")


def test_an_error_has_its_traceback_and_point():
    def divide(by):
        return 1 / by

    with pytest.raises(dm.JobError) as caught, naming_point("k=4, run 2"):
        UserFunction.of(divide, "measure")(0)
    assert str(caught.value).startswith("At k=4, run 2: Your function divide raised ZeroDivision")
    assert "return 1 / by" in str(caught.value)
