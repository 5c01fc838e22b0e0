"""Prints results to standard output, as text or as JSON."""

import json
import math
from collections.abc import Mapping
from typing import Any

import click

lazy from daskmux.analyses.summary import Summary

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")


def show(summary: Summary, as_json: bool, **extra: Any) -> None:
    """Print a summary. `extra` values join the JSON."""
    if not as_json:
        click.echo(summary)
        return
    tables = {
        table.title: [dict(zip(table.header, row, strict=True)) for row in table.rows]
        for table in summary.tables
    }
    words = {"headline": summary.headline, "findings": summary.findings, "tables": tables}
    show_json({**summary.values, **extra, **words})


def show_json(values: Mapping[str, Any]) -> None:
    click.echo(json.dumps(_plain(values), indent=2, allow_nan=False))


def _plain(value: Any) -> Any:
    """Strict JSON has no NaN, and the standard encoder knows no NumPy."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
