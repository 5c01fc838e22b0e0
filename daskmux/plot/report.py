"""The interactive page of a result, in a file or in a notebook."""

import html
import os
from dataclasses import dataclass

from daskmux.analyses.results import ResultOrStore
from daskmux.errors import whole_number
from daskmux.io.outputs import new_file
from daskmux.plot.page.document import document


def report(result: ResultOrStore, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write a result as one interactive HTML page, which needs no network and no server.

    It holds the findings, figures and tables to explore and download, the methods with their
    citations, and the call that made the result.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of any analysis, or its store.
    path : str or path
        A file name or an fsspec URL.
    overwrite : bool, default False
        Whether to replace a file that exists.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.report(dm.reduce(dm.planted_multiplex()), "planted.html")
    """
    with new_file(path, overwrite) as draft:
        draft.write_text(document(result, draft.stem), encoding="utf-8")


@dataclass(frozen=True, repr=False)
class Explorer:
    """A page that shows itself in a notebook."""

    page: str
    height: int

    def __repr__(self) -> str:
        return "An interactive page for a notebook. Elsewhere, dm.report writes it to a file."

    def _repr_html_(self) -> str:
        # In a frame, the page's scripts and styles cannot touch the notebook.
        return (
            '<iframe title="daskmux result" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: {self.height}px; border: 1px solid #ddd" '
            f'srcdoc="{html.escape(self.page)}"></iframe>'
        )


def explore(result: ResultOrStore, *, height: int = 800) -> Explorer:
    """Show the page of `report` in a notebook.

    The page lies in the cell's output, so it needs no port, works on a remote Jupyter, and stays
    in the saved notebook, to which it adds 2 MB or more.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of any analysis, or its store.
    height : int, default 800
        Of the frame, in pixels.

    Returns
    -------
    Explorer
        It shows itself as the last line of a cell, or with ``display``.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.explore(dm.reduce(dm.planted_multiplex()))
    An interactive page for a notebook. Elsewhere, dm.report writes it to a file.
    """
    height = whole_number("height", height, 100)
    return Explorer(document(result, "result", in_notebook=True), height)
