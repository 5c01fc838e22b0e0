"""A result as one HTML document that needs nothing but itself."""

import base64
import gzip
import hashlib
import json
import re
from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

import jinja2
import xarray as xr

from daskmux.analyses.results import ResultOrStore, analysis_of, as_result
from daskmux.errors import printable
from daskmux.plot.gallery import drawings
from daskmux.plot.page.figures import figure_data
from daskmux.plot.page.tables import settings_tables, table_data
from daskmux.version import VERSION
lazy from daskmux.cli.recipe import recipe

SCRIPTS = ("basics", "table", "readings", "traces", "layout", "tree", "finder", "figure", "main")


def document(given: ResultOrStore, name: str, in_notebook: bool = False) -> str:
    """The page of a result. `name` stands in its title, and starts the names of its downloads."""
    result: xr.Dataset = as_result(given)
    analysis = analysis_of(result)
    summary = analysis.summarize(result)
    figures = drawings(result)
    tables = [table_data(table) for table in (*summary.tables, *analysis.tables(result))]
    script = "\n".join(_asset(f"scripts/{part}.js") for part in SCRIPTS)
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["printable"] = printable
    return environment.from_string(_asset("report.html")).render(
        name=name,
        analysis=analysis.name.replace("_", " "),
        in_notebook=in_notebook,
        summary=summary,
        glossary=Glossary(summary.terms),
        figures=[(one, _packed(json.dumps(figure_data(one.content)))) for one in figures],
        tables=tables,
        recipe=recipe(given),
        settings=settings_tables(result),
        made_with=json.loads(result.attrs.get("versions", "{}")).get("daskmux", VERSION),
        version=VERSION,
        style=_asset("report.css"),
        script=script,
        library=_packed_plotly(),
        script_hash=_hash(script),
    )


class Glossary:
    """Gives out each term's explanation once, where the term first stands."""

    def __init__(self, terms: Mapping[str, str]) -> None:
        self.unexplained = dict(terms)

    def new_in(self, text: str) -> dict[str, str]:
        found = [
            term
            for term in self.unexplained
            if re.search(rf"(?<![\w-]){re.escape(term)}s?(?![\w-])", text, re.IGNORECASE)
        ]
        return {term: self.unexplained.pop(term) for term in found}


@cache
def _packed_plotly() -> str:
    """The library's JavaScript. Its Python package is slow to import, and not needed."""
    path = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return _packed(Path(str(path)).read_text(encoding="utf-8"))


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def _packed(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=5, mtime=0)).decode()


def _hash(script: str) -> str:
    """The page's security policy lets no script in the page run but the one with this hash."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
