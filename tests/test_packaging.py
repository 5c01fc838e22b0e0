"""The package as users install it: outside the checkout, and perhaps read-only."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


def test_help_imports_nothing_heavy():
    script = "import sys, daskmux.cli; print(*sys.modules)"
    assert not {"numpy", "dask", "xarray", "numba"} & set(run(sys.executable, "-c", script).split())


def test_a_job_without_a_cluster_loads_no_library_for_clusters_or_figures():
    script = "import sys, daskmux as dm; dm.reduce(dm.planted_multiplex(30)); print(*sys.modules)"
    loaded = set(run(sys.executable, "-c", script).split())
    assert not {"distributed", "matplotlib", "plotly"} & loaded


def test_kernels_run_with_no_folder_to_cache_in(tmp_path):
    (tmp_path / "uncached.py").write_text(
        "from daskmux.kernels.jit import kernel\n"
        "@kernel\ndef twice(x): return 2 * x\nprint(twice(2))"
    )
    # A file in place of each folder blocks root too, which no permission would.
    (tmp_path / "__pycache__").touch()
    blocked = str(tmp_path / "__pycache__/cache")
    env = {**os.environ, "XDG_CACHE_HOME": blocked, "HOME": blocked, "NUMBA_CACHE_DIR": blocked}
    assert run(sys.executable, "uncached.py", cwd=tmp_path, env=env) == "4\n"


def test_a_changed_callee_is_compiled_again(tmp_path):
    kernels = tmp_path / "daskmux/kernels"
    kernels.mkdir(parents=True)
    (tmp_path / "daskmux/__init__.py").touch()
    shutil.copy(ROOT / "daskmux/kernels/jit.py", kernels)
    header = "from .jit import kernel\n"
    (kernels / "caller.py").write_text(
        f"{header}from .callee import inner\n@kernel\ndef outer(): return inner()"
    )
    script = "from daskmux.kernels.caller import *; print(outer(), len(outer.stats.cache_hits))"
    for value, is_cached in [(1, 0), (1, 1), (22, 0)]:
        if not is_cached:
            (kernels / "callee.py").write_text(f"{header}@kernel\ndef inner(): return {value}")
        assert run(sys.executable, "-c", script, cwd=tmp_path) == f"{value} {is_cached}\n"


@pytest.mark.slow
def test_many_processes_can_fill_one_cache_at_once(tmp_path):
    env = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    script = "import daskmux as dm; print(dm.entropy(dm.planted_multiplex(30)).entropy.values)"
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: run(sys.executable, "-c", script, env=env), range(12)))
    assert set(answers) == {run(sys.executable, "-c", script)}


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_from_a_plain_install(tmp_path, source):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    run(sys.executable, "-m", "venv", tmp_path / "env")
    pip = [tmp_path / "env/bin/python", "-m", "pip", "--quiet"]
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    requirement = next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}")
    run(*pip, "install", "--no-compile", requirement)
    assert "planted" in run(tmp_path / "env/bin/daskmux", "demo", cwd=tmp_path).lower()
    assert list(tmp_path.glob("env/lib/*/site-packages/daskmux/py.typed"))
