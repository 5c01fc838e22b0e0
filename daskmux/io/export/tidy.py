"""A result as tidy tables: one for each set of dimensions, with a row for each cell."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import xarray as xr

from daskmux.io.table_writers import PART_ROWS, Parts, labelled


class Tidy(NamedTuple):
    n_rows: int
    parts: Parts
    """Read from the result only as they are written."""


def tidy_tables(result: xr.Dataset, names: Sequence[str]) -> dict[str, Tidy]:
    """A table is named after its variable if it has one, and else after its dimensions."""
    if "linkage" in names:
        # SciPy's four columns mean different things, so they stand side by side.
        columns = result["linkage"].assign_coords(
            linkage_column=["left", "right", "height", "size"]
        )
        merges = columns.to_dataset("linkage_column")
        result = result.assign(merges)
        names = [*map(str, merges), *(name for name in names if name != "linkage")]
    by_dims: dict[tuple[str, ...], list[str]] = {}
    for name in names:
        by_dims.setdefault(tuple(map(str, result[name].dims)), []).append(name)
    tables = {}
    for dims, same in by_dims.items():
        shared_title = "by_" + "_".join(dims) if dims else "summary"
        title = same[0] if len(same) == 1 else shared_title
        tables[title] = Tidy(result[same[0]].size, _parts(result, dims, same))
    return tables


def about(result: xr.Dataset, names: Sequence[str]) -> Tidy:
    """What made the result, and what each variable means."""
    facts = {
        str(name): value if isinstance(value, str) else json.dumps(np.asarray(value).tolist())
        for name, value in result.attrs.items()
    }
    for name in names:
        meaning, units = (result[name].attrs.get(key, "") for key in ("long_name", "units"))
        if _indexed_dim(result, name):
            name, units = name.removesuffix("_index"), ""
        facts[f"variable {name}"] = f"{meaning} ({units})" if units else meaning
    # A spreadsheet's cell holds only so much.
    pieces = [(k, v[at : at + 30_000]) for k, v in facts.items() for at in range(0, len(v), 30_000)]
    return of_columns(name=[k for k, _ in pieces], value=[v for _, v in pieces])


def indexed(result: xr.Dataset, names: Sequence[str]) -> dict[str, xr.DataArray]:
    """The coordinates that these variables hold positions in."""
    return {dim: result[dim] for name in names if (dim := _indexed_dim(result, name))}


def of_columns(**columns: Any) -> Tidy:
    table = pa.table(columns)
    return Tidy(len(table), [table])


def _parts(result: xr.Dataset, dims: tuple[str, ...], names: list[str]) -> Iterator[Any]:
    shape = [result.sizes[dim] for dim in dims]
    coordinates = [pa.array(result[dim].values) for dim in dims]
    for block in _blocks(shape):
        values = dict(_column(result, name, block) for name in names)
        spans = [
            np.arange(*span.indices(size), dtype=np.int64)
            for span, size in zip(block, shape, strict=True)
        ]
        positions = [grid.reshape(-1) for grid in np.meshgrid(*spans, indexing="ij")]
        columns = [*map(labelled, coordinates, positions, strict=True), *values.values()]
        yield pa.table(columns, [*dims, *values])


def _column(result: xr.Dataset, name: str, block: tuple[slice, ...]) -> tuple[str, Any]:
    """A column's name and values. Positions along a dimension become its labels."""
    values = result[name].variable[block].values.reshape(-1)
    if dim := _indexed_dim(result, name):
        labels = pa.array(result[dim].values)
        return name.removesuffix("_index"), labels.take(pa.array(values, mask=values < 0))
    return name, pa.array(values, from_pandas=True)


def _indexed_dim(result: xr.Dataset, name: str) -> str:
    """The dimension that a variable's units name, as in "position in node", or else ""."""
    units = str(result[name].attrs.get("units", ""))
    dim = units.removeprefix("position in ")
    return dim if dim != units and dim in result.coords else ""


def _blocks(shape: Sequence[int]) -> Iterator[tuple[slice, ...]]:
    """Cut an array into blocks that follow each other row by row, and that fit in memory."""
    if math.prod(shape) <= PART_ROWS:
        yield (slice(None),) * len(shape)
        return
    axis = next(k for k in range(len(shape)) if math.prod(shape[k + 1 :]) <= PART_ROWS)
    step = PART_ROWS // math.prod(shape[axis + 1 :])
    whole = (slice(None),) * (len(shape) - axis - 1)
    for *outer, start in product(*map(range, shape[:axis]), range(0, shape[axis], step)):
        yield (*(slice(k, k + 1) for k in outer), slice(start, start + step), *whole)
