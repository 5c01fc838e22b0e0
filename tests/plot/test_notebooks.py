"""Runs each notebook as it comes, in an empty folder, and some of them on real data."""

import os
import sys
from pathlib import Path

import nbformat
import psutil
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted(Path(__file__).parents[2].glob("notebooks/*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@pytest.fixture
def outputs_of(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.delenv("MPLBACKEND", raising=False)

    def run(path, file=None):
        notebook = nbformat.read(path, 4)
        for cell in notebook.cells:
            cell.source = cell.source.replace("FILE = None", f"FILE = {file and str(file)!r}")
        NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
        return [output for cell in notebook.cells for output in cell.get("outputs", [])]

    return run


def printed(outputs):
    return "".join(output.get("text", "") for output in outputs)


def pictures(outputs):
    return sum("image/png" in output.get("data", {}) for output in outputs)


@each_notebook
def test_a_notebook_is_kept_without_outputs(path):
    assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells)


@pytest.mark.slow
@each_notebook
def test_a_notebook_runs_on_generated_data_and_says_so(path, outputs_of, tmp_path):
    outputs = outputs_of(path)
    assert "Generated data" in printed(outputs)
    assert "Warning" not in printed(outputs)
    assert pictures(outputs) >= 2
    assert [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(tmp_path)] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "file"),
    [
        (3, "fao/fao_trade_multiplex.edges"),
        (4, "lazega/Lazega-Law-Firm_multiplex.edges"),
        (6, "school/contacts.tsv.gz"),
    ],
)
def test_a_notebook_takes_real_data(data, outputs_of, number, file):
    outputs = outputs_of(NOTEBOOKS[number - 1], data / file)
    assert "Generated data" not in printed(outputs)
    assert pictures(outputs) >= 2
