"""A result as one HTML page that needs nothing but itself."""

import base64
import hashlib
import io
import os
from dataclasses import replace
from importlib.resources import files
from typing import Any

import jinja2
import xarray as xr
from matplotlib import rc_context
from matplotlib.figure import Figure

import daskmux
from daskmux.analyses.results import ResultOrStore, analysis_of, as_result
from daskmux.errors import printable
from daskmux.io.outputs import new_file
from daskmux.plot.gallery import captions, figures
from daskmux.plot.report_tables import settings_tables

MOST_ROWS = 5_000
PIXELS_PER_INCH = 110
RASTER_DPI = 160
LARGEST_SVG = 1_500_000
"""In bytes. Thousands of dots take less room as pixels."""


def report(result: ResultOrStore, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write a page with a result's findings, figures, tables, method, parameters and versions.

    `path` is a file name or a URL. A file that exists is replaced only with `overwrite`.
    """
    with new_file(path, overwrite) as draft:
        draft.write_text(_page(as_result(result), draft.stem), encoding="utf-8")


def _page(result: xr.Dataset, name: str) -> str:
    analysis = analysis_of(result)
    summary = analysis.summarize(result)
    script = _asset("search.js")
    environment = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["printable"] = printable
    said = captions(result)
    tables = [*analysis.tables(result), *summary.tables]
    return environment.from_string(_asset("report.html")).render(
        name=name,
        analysis=analysis.name.replace("_", " "),
        summary=summary,
        figures=[_figure(name, figure, said[name]) for name, figure in figures(result).items()],
        tables=[(replace(table, rows=table.rows[:MOST_ROWS]), len(table.rows)) for table in tables],
        settings=settings_tables(result),
        version=daskmux.__version__,
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return (files(__package__) / "page" / name).read_text(encoding="utf-8")


def _figure(name: str, figure: Figure, caption: str) -> dict[str, Any]:
    kind, picture = "svg+xml", io.BytesIO()
    # Whatever the user's settings, the picture must hold its own letters and images.
    with rc_context({"svg.fonttype": "path", "svg.image_inline": True, "svg.hashsalt": name}):
        figure.savefig(picture, format="svg", dpi=RASTER_DPI, metadata={"Date": None})
    if picture.tell() > LARGEST_SVG:
        kind, picture = "png", io.BytesIO()
        figure.savefig(picture, format="png", dpi=RASTER_DPI)
    return {
        "name": name,
        "caption": caption,
        "width": round(figure.get_figwidth() * PIXELS_PER_INCH),
        "source": f"data:image/{kind};base64,{base64.b64encode(picture.getvalue()).decode()}",
    }
