"""`daskmux.export`: a result as tidy tables or NetCDF, with a reduction's tree and network."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import dask
import numpy as np
import xarray as xr

from daskmux.analyses.reduction.tree_check import check_tree
from daskmux.analyses.results import (
    ResultOrStore,
    analysis_of,
    as_result,
    parameters_of,
    stored_spec,
)
from daskmux.errors import InputError, one_of
from daskmux.io import table_writers as writers
from daskmux.io import writing
from daskmux.io.export import tidy
from daskmux.io.export.newick import newick
from daskmux.io.outputs import Location, joined, new_files, split
from daskmux.io.sources import shown
from daskmux.network import Multiplex, checked_network
from daskmux.network.groups import layer_groups
from daskmux.network.labels import listed

FIGURE_FORMATS = ("png", "svg", "pdf")
_SUFFIXES = {
    "csv": ".csv",
    "parquet": ".parquet",
    "excel": ".xlsx",
    "netcdf": ".nc",
    "newick": ".nwk",
}
_SUFFIXES |= {kind: f".{kind}" for kind in FIGURE_FORMATS}
_SMALLER_TABLES = ", or pick smaller tables with variables= (--variable)"

Files = dict[str | tuple[str, ...], Callable[..., object]]
"""The function that writes each file, by its name. One that writes several has a tuple of names,
and is called with a path for each."""


class Destination:
    """A folder, or a file name that its companions' names then begin with."""

    def __init__(self, path: Location, format: str | None) -> None:
        folder, name = split(os.fspath(path).rstrip("/") or "/")
        named = {suffix: kind for kind, suffix in _SUFFIXES.items()}.get(Path(name).suffix.lower())
        self.format = one_of("format", format or named or "csv", _SUFFIXES)
        if named not in (None, self.format):
            raise InputError(f"The name {shown(name)!r} does not suit the format {self.format}.")
        looks_like_file = Path(name).suffix[1:].isalpha() and not Path(path).is_dir()
        if looks_like_file and not (named or format):
            raise InputError(
                f"The name {shown(name)!r} does not tell a format. End it in "
                f"{', '.join(_SUFFIXES.values())}, or give a folder and format= (--to)."
            )
        self.folder = folder if named else joined(folder, name)
        self._file = name if named else ""

    def name(self, part: str, alone: bool = False, suffix: str = "") -> str:
        """The file for one part of the result. A part that is `alone` takes the name given."""
        if alone and self._file:
            return self._file
        prefix = f"{Path(self._file).stem}_" if self._file else ""
        return f"{prefix}{part}{suffix or _SUFFIXES[self.format]}"

    def write(self, files: Files, overwrite: bool) -> list[str]:
        own_names = [(key,) if isinstance(key, str) else key for key in files]
        all_names = [name for names in own_names for name in names]
        with new_files(self.folder, all_names, overwrite) as draft:
            for names, write in zip(own_names, files.values(), strict=True):
                write(*(draft / name for name in names))
        return [shown(joined(self.folder, name)) for name in all_names]


def export(
    result: ResultOrStore,
    path: Location,
    *,
    format: str | None = None,
    variables: Sequence[str] | None = None,
    net: Multiplex | None = None,
    overwrite: bool = False,
) -> list[str]:
    """Write a result as files for other programs.

    A result with groups of layers also gives the groups by name, its tree, and the reduced
    network. That is the network that was scored: after ``weighted=False``, the layers are
    binarized before they are added up.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of any analysis, or its store.
    path : str or path
        A folder, or a name that ends in .csv, .parquet, .xlsx, .nc or .nwk. It may be a URL.
    format : {"csv", "parquet", "excel", "netcdf", "newick"}, optional
        By default the one that the name tells, or else "csv".
    variables : list of str, optional
        Write only these variables, and nothing else.
    net : Multiplex, optional
        The network that the result came from, for the reduced network. A store has its own.
    overwrite : bool, default False
        Whether to replace files that exist.

    Returns
    -------
    list of str
        The names of the files written.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.export(dm.reduce(dm.planted_multiplex()), "tree.nwk")
    ['tree.nwk']
    """
    source, result = result, as_result(result)
    if not isinstance(result, xr.Dataset):
        raise InputError(f"export takes a result or its store; got {type(result).__name__}.")
    to = Destination(path, format)
    if to.format in FIGURE_FORMATS:
        raise InputError(
            "For figures, save those of dm.plot.figures(result), or run daskmux export."
        )
    if to.format == "newick":
        return to.write({to.name("tree", alone=True): partial(_write_tree, result)}, overwrite)
    names = _chosen(result, variables)
    if _tree_name(result) in names:
        check_tree(result)
    tables = tidy.tidy_tables(result, names)
    if not variables:
        tables = _groups(result) | tables | {"about": tidy.about(result, names)}
    files = _result_files(result[names].assign_coords(tidy.indexed(result, names)), tables, to)
    if not variables and _tree_name(result):
        files[to.name("tree", suffix=".nwk")] = partial(_write_tree, result)
    if not variables and (groups := _groups_name(result)):
        net = _stored_network(source) if net is None else checked_network(net)
        if net is not None:
            files |= _network_files(_reduced_network(net, result, groups), to)
    return to.write(files, overwrite)


def save_figures(figures: Mapping[str, Any], to: Destination, overwrite: bool) -> list[str]:
    """Write Matplotlib figures, given by name."""
    files: Files = {
        to.name(name, alone=len(figures) == 1): figure.savefig for name, figure in figures.items()
    }
    return to.write(files, overwrite)


def _chosen(result: xr.Dataset, variables: Sequence[str] | None) -> list[str]:
    known = [str(name) for name in result.data_vars]
    wanted = [variables] if isinstance(variables, str) else variables or known
    if unknown := [name for name in wanted if name not in known]:
        raise InputError(f"The result has no {listed(unknown)}. It has {listed(known, 60)}.")
    return list(dict.fromkeys(wanted))


def _result_files(result: xr.Dataset, tables: dict[str, tidy.Tidy], to: Destination) -> Files:
    if to.format == "excel":
        for title, table in tables.items():
            writers.refuse_long_sheet(f"The table {title!r}", table.n_rows, _SMALLER_TABLES)
        sheets = {title: table.parts for title, table in tables.items()}
        return {to.name("result", alone=True): partial(writers.write_workbook, sheets=sheets)}
    files: Files = {}
    if to.format == "netcdf":
        files[to.name("result", alone=True)] = partial(_write_netcdf, result)
        tables = {title: table for title, table in tables.items() if title == "groups"}
    write = writers.write_parquet if to.format == "parquet" else writers.write_delimited
    suffix = ".parquet" if to.format == "parquet" else ".csv"
    for title, table in tables.items():
        alone = len(tables) == 1 and to.format != "netcdf"
        files[to.name(title, alone, suffix)] = partial(write, parts=table.parts)
    return files


def _write_netcdf(result: xr.Dataset, path: Path) -> None:
    # NetCDF has neither truth values nor empty lists.
    attrs = {k: int(v) if isinstance(v, bool) else v for k, v in result.attrs.items() if np.size(v)}
    result = result.drop_encoding().drop_attrs(deep=False).assign_attrs(attrs)
    large = [name for name, values in result.data_vars.items() if values.size > writers.PART_ROWS]
    # A token spares Dask hashing the values. It runs here, and not on a current cluster,
    # whose workers may not see this disk.
    with dask.config.set({"scheduler": "synchronous", "array.chunk-size": "32MiB"}):
        result.assign(
            {name: result[name].chunk("auto", token=uuid4().hex) for name in large}
        ).to_netcdf(path, engine="netcdf4")


def _write_tree(result: xr.Dataset, path: Path) -> None:
    if not (tree := _tree_name(result)):
        raise InputError("This result has no tree of layers. Only a reduction gives one.")
    check_tree(result)
    path.write_bytes(newick(result[tree].values, result["layer"].values.tolist()).encode())


def _tree_name(result: xr.Dataset) -> str:
    """The variable with the result's tree, unless it has none or the user dropped it."""
    name = analysis_of(result).tree if "analysis" in result.attrs else ""
    return name if name in result else ""


def _groups_name(result: xr.Dataset) -> str:
    """The variable with each layer's group, unless it has none or the user dropped it."""
    name = analysis_of(result).groups if "analysis" in result.attrs else ""
    return name if name in result and result[name].dims == ("layer",) else ""


def _reduced_network(net: Multiplex, result: xr.Dataset, groups: str) -> Multiplex:
    """The network that the result scored, with the layers of each group added up."""
    is_weighted = parameters_of(result).get("weighted", True)
    return (net if is_weighted else net.binarize()).aggregate(result[groups])


def _stored_network(source: ResultOrStore) -> Multiplex | None:
    if (spec := stored_spec(source)) is None:
        return None
    if "offsets" in spec.inputs:
        return Multiplex.from_arrays(spec.inputs)
    logging.getLogger("daskmux").warning(
        "This store does not hold its network, so the reduced network is not written. "
        "In Python, dm.export(result, path, net=net) writes it."
    )
    return None


def _groups(result: xr.Dataset) -> dict[str, tidy.Tidy]:
    """Each layer beside its group, under the name that the group has in the reduced network."""
    if not (groups := _groups_name(result)):
        return {}
    layers, group = result["layer"].values.tolist(), result[groups].values
    members = layer_groups(group, layers, np.zeros(len(layers), bool))
    rows = [(str(name), len(same), position) for name, same in members.items() for position in same]
    table = tidy.of_columns(
        group=[group[position] for *_, position in rows],
        name=[name for name, *_ in rows],
        size=[size for _, size, _ in rows],
        layer=[layers[position] for *_, position in rows],
    )
    return {"groups": table}


def _network_files(reduced: Multiplex, to: Destination) -> Files:
    names = writing.file_names(to.name("reduced", suffix=".edges"), "edges")
    writing.refuse_foreign_lists(to.folder, names)
    return {tuple(names): lambda *paths: writing.write_files(reduced, paths, "edges")}
