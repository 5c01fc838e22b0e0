"""A result in plain words: one description for the terminal, `--json` and the report."""

import html
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from tabulate import tabulate

from daskmux.errors import printable


@dataclass(frozen=True)
class Table:
    """Rows of text, numbers and lists of labels. The terminal cuts it, so the first count most."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    @classmethod
    def of_columns(cls, title: str, columns: Mapping[str, Any]) -> Table:
        """A table of NumPy arrays of one length, by heading."""
        rows = zip(*(values.tolist() for values in columns.values()), strict=True)
        return cls(title, list(columns), list(rows))

    def cells(self, list_width: float = math.inf) -> list[list[str]]:
        """The rows as text. A list is shortened to about `list_width` letters."""
        return [[_cell_text(cell, list_width) for cell in row] for row in self.rows]

    def as_text(self, most_rows: int = 40) -> str:
        rows = [[printable(cell) for cell in row] for row in self.cells(70)[:most_rows]]
        header = [printable(name) for name in self.header]
        lines = [printable(self.title), tabulate(rows, header, disable_numparse=True)]
        if len(self.rows) > most_rows:
            lines.append(f"... and {len(self.rows) - most_rows:,} more rows; --json has them all.")
        return "\n".join(lines)

    def _repr_html_(self, most_rows: int = 40) -> str:
        header = f"<tr>{_tagged('th', self.header)}</tr>"
        rows = "".join(f"<tr>{_tagged('td', row)}</tr>" for row in self.cells()[:most_rows])
        table = f"<table>{_tagged('caption', [self.title])}{header}{rows}</table>"
        rest = len(self.rows) - most_rows
        return f"{table}<p>... and {rest:,} more rows.</p>" if rest > 0 else table


@dataclass(frozen=True)
class Summary:
    """What a result says. Printing it gives the text that the command line shows."""

    headline: str
    findings: Sequence[str] = ()
    """Whole sentences: what was found, and how far to trust it."""
    tables: Sequence[Table] = ()
    values: Mapping[str, Any] = field(default_factory=dict)
    """The same facts as data: the top level of `--json`. NumPy values and NaN are allowed."""
    method: str = ""
    """A paragraph on how the result was computed, fit for a paper's methods section."""
    citations: Sequence[str] = ()
    terms: Mapping[str, str] = field(default_factory=dict)
    """One plain sentence for each term of art in the headline, the findings and the tables."""
    input: str = ""
    """One sentence on the network: how large it is, and where it came from. Empty if unknown."""

    def __repr__(self) -> str:
        findings = "\n".join(printable(finding) for finding in self.findings)
        parts = [printable(self.headline), findings, *(table.as_text() for table in self.tables)]
        return "\n\n".join(part for part in parts if part)

    def _repr_html_(self) -> str:
        parts = [_tagged("h4", [self.headline]), _tagged("p", self.findings)]
        parts += [table._repr_html_() for table in self.tables]
        if self.method:
            method = _tagged("p", [self.method, *self.citations])
            parts.append(f"<details><summary>Method</summary>{method}</details>")
        # These classes keep a notebook from reading dollar signs in labels as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _tagged(tag: str, texts: Sequence[str]) -> str:
    return "".join(f"<{tag}>{html.escape(printable(text))}</{tag}>" for text in texts)


def _cell_text(cell: Any, list_width: float) -> str:
    if isinstance(cell, list | tuple):
        # Labels can hold commas, so semicolons part them.
        names = [str(label) for label in cell]
        widths = accumulate(len(name) + 2 for name in names)
        count = max(1, sum(width <= list_width for width in widths))
        rest = f" and {len(names) - count:,} more" if count < len(names) else ""
        return "; ".join(names[:count]) + rest
    if cell is None or cell != cell:
        return "-"
    return f"{cell:.6g}" if isinstance(cell, float) else str(cell)
