"""A table that is no list of edges, such as node data or dependencies, as a DataFrame of text."""

from contextlib import ExitStack
from typing import Any

from daskmux.io.edge_lists import file_sheet, whole_table
from daskmux.io.frames import excel_sheet, frame_sheet, parquet_sheet
from daskmux.io.request import Request
from daskmux.io.sources import Source


def read_table(data: Any) -> Any:
    """Read a table file or DataFrame. Every cell is text, and the index is the line number."""
    import pandas as pd

    request = Request({})
    with ExitStack() as resources:
        if hasattr(data, "iloc"):
            sheet = frame_sheet(data)
        elif (source := Source.at(data, resources)).suffix == ".parquet":
            sheet = parquet_sheet(source)
        else:
            sheet = (excel_sheet if source.suffix == ".xlsx" else file_sheet)(source, request)
        table = whole_table(sheet, request)
    cells = [column.cast("string").fill_null("").to_pylist() for column in table.columns]
    frame = pd.DataFrame(list(zip(*cells, strict=True)), list(table.lines))
    if table.header:
        return frame.set_axis(table.header, axis=1)
    return frame[1:].set_axis(list(frame.iloc[0]), axis=1)
