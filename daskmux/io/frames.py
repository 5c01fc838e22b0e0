"""Cells that have types, as in DataFrames, Parquet files, workbooks and graphs."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
lazy import pandas as pd

from daskmux.io.raw_tables import Column, RawTable, Sheet, is_dated, text_column

_PLAIN_TYPES = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean)
_TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def frame_sheet(frame: Any, where: str = "The DataFrame") -> Sheet:
    """A pandas DataFrame. Its rows are counted from 0, as by `iloc`."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [_series_column(frame.iloc[:, k]) for k in range(frame.shape[1])]
    named = any(isinstance(name, str) for name in frame.columns)
    header = [str(name) for name in frame.columns] if named else []
    # An index without a name may hold the layers, as pandas.concat makes it of a dict's keys.
    keys = frame.index.get_level_values(0)
    has_groups = frame.index.nlevels > 1 or (keys.inferred_type == "string" and not keys.is_unique)
    if header and keys.name is None and has_groups:
        columns.append(_series_column(keys.to_series()))
        header.append("level_0")
    return Sheet.of(RawTable(where, header, columns, range(len(frame))).without_blank_rows())


def _series_column(series: Any) -> Column:
    """Periods, intervals and ordered categories become a dictionary column in their order."""
    if series.dtype.name.startswith(("period", "interval")):
        series = series.astype("category").cat.as_ordered()
    if series.dtype.name != "category":
        return typed_column(series)
    categories = series.cat.categories
    if categories.dtype.name.startswith(("period", "interval")):
        categories = categories.astype(str)
    codes = series.cat.codes.to_numpy()
    values, indices = typed_column(categories).combine_chunks(), pa.array(codes, mask=codes < 0)
    column = pa.DictionaryArray.from_arrays(indices, values, ordered=series.cat.ordered)
    return plain_column(pa.chunked_array([column]))


def typed_column(cells: Any) -> Column:
    """Numbers stay numbers and text stays text. A column that mixes them becomes text."""
    try:
        converted = pa.array(cells, from_pandas=True)
    except pa.ArrowException, OverflowError, TypeError:
        gaps = pd.Series(list(cells), dtype=object).isna()
        return text_column([None if gap else str(c) for c, gap in zip(cells, gaps, strict=True)])
    is_chunked = isinstance(converted, pa.ChunkedArray)
    return plain_column(converted if is_chunked else pa.chunked_array([converted]))


def plain_column(column: Column) -> Column:
    """Numbers, truth values, dates or ordered categories. Durations are seconds, the rest text."""
    if pa.types.is_dictionary(column.type):
        if column.type.ordered and len(column):
            values = column.type.value_type
            is_long_text = pa.types.is_large_string(values)
            return (
                column.cast(pa.dictionary(pa.int32(), pa.string(), True))
                if is_long_text
                else column
            )
        column = column.cast(column.type.value_type)
    if isinstance(column.type, pa.ExtensionType):  # pandas' periods and intervals, from Parquet
        return _series_column(column.to_pandas())
    if pa.types.is_duration(column.type):
        return pc.divide(
            column.cast(pa.int64()).cast(pa.float64(), False), _TICKS[column.type.unit]
        )
    if is_dated(column) or any(is_type(column.type) for is_type in _PLAIN_TYPES):
        return column
    try:
        return column.cast(pa.string())
    except pa.ArrowException:
        return text_column([None if cell is None else str(cell) for cell in column.to_pylist()])
