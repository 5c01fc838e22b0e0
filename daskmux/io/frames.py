"""Tables whose cells have types: DataFrames, Parquet files and Excel workbooks."""

import warnings
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy as np
import pyarrow as pa

from daskmux.errors import InputError
from daskmux.io import limits
from daskmux.io.headers import header_position
from daskmux.io.request import Request
from daskmux.io.sources import Source, parsing
from daskmux.io.table import Column, Sheet, Table, text_column
from daskmux.network.labels import counted, listed
from daskmux.network.threads import PIECE_ROWS, for_each

_PLAIN_TYPES = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean)


def frame_sheet(frame: Any) -> Sheet:
    """A pandas DataFrame. Its rows are counted from 0, as by `iloc`."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [typed_column(frame.iloc[:, k]) for k in range(frame.shape[1])]
    named = any(isinstance(name, str) for name in frame.columns)
    header = [str(name) for name in frame.columns] if named else []
    table = Table("The DataFrame", header, columns, range(len(frame)))
    return Sheet.of(table.without_blank_rows())


def parquet_sheet(source: Source) -> Sheet:
    import pyarrow.parquet as pq

    with source.open(limits.STREAMED_BYTES) as stream, parsing(source, "Parquet"):
        file = pq.ParquetFile(stream)
        limits.within(file.metadata.num_rows, limits.ROWS, "rows", source.where)
        header = file.schema_arrow.names

    def batches(keep: Sequence[int] | None) -> Iterator[Table]:
        names = header if keep is None else [header[position] for position in keep]
        with source.open(limits.STREAMED_BYTES) as stream, parsing(source, "Parquet"):
            found = pq.ParquetFile(stream).read(None if keep is None else set(names))
            for_each(lambda column: column.validate(full=True), found.columns)
            found = pa.Table.from_batches(found.to_batches(PIECE_ROWS), found.schema)
            columns = found.columns if keep is None else [found[name] for name in names]
        rows = range(1, len(found) + 1)
        yield Table(source.where, names, list(map(_plain, columns)), rows).without_blank_rows()

    return Sheet(source.where, header, batches)


def excel_sheet(source: Source, request: Request) -> Sheet:
    import openpyxl

    with source.open(limits.WHOLE_BYTES) as stream, parsing(source, "an Excel workbook"):
        limits.within(unzipped_size(stream), limits.WHOLE_BYTES, "bytes", source.where)
        with warnings.catch_warnings(action="ignore"):  # about styles and such, which we skip
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheet = _chosen_sheet(book, source, request)
            rows = list(sheet.iter_rows(values_only=True))
    texts = [_texts(row) for row in rows[:50]]
    width = max((sum(map(bool, row)) for row in texts), default=0)
    at = header_position(texts, width, request)
    if at is None and any(isinstance(request.options.get(r), str) for r in ("source", "target")):
        at = next((k for k, row in enumerate(texts) if sum(map(bool, row)) == width), None)
    start = 0 if at is None else at + 1
    if titles := sum(map(any, texts[: at or 0])):
        request.note(f"Skipped {counted(titles, 'row')} above the table.")
    numbers = [k for k in range(start, len(rows)) if not _is_comment(rows[k], request)]
    if comments := len(rows) - start - len(numbers):
        request.note(f"Skipped {counted(comments, 'comment row')}.")
    names = [] if at is None else texts[at]
    header, columns = [], []
    for k in range(max(map(len, rows), default=0)):
        cells = [rows[number][k] if k < len(rows[number]) else None for number in numbers]
        if (name := "".join(names[k : k + 1])) or any(cell is not None for cell in cells):
            header.append(name)
            columns.append(typed_column(cells))
    where = f"{source}, sheet {sheet.title!r}"
    table = Table(where, header if names else [], columns, np.array(numbers, np.uint32) + 1)
    return Sheet.of(table.without_blank_rows())


def unzipped_size(stream: IO[bytes]) -> int:
    size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
    stream.seek(0)
    return size


def _texts(row: Sequence[Any]) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in row]


def _is_comment(row: Sequence[Any], request: Request) -> bool:
    starts = bool(row) and isinstance(row[0], str) and row[0].startswith("#")
    return starts and request.option("comments", not any(_texts(row[1:]))) is True


def _chosen_sheet(book: Any, source: Source, request: Request) -> Any:
    tops = {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs write wrong ones, which would cut rows off.
        tops[sheet.title] = [_texts(row) for row in sheet.iter_rows(max_row=50, values_only=True)]
    filled = [title for title, rows in tops.items() if any(map(any, rows))]
    if (wanted := request.option("sheet")) is not None:
        choices = [title for title in tops if title == wanted]
    else:
        headed = [t for t in filled if header_position(tops[t], 10**6, request) is not None]
        choices = headed or filled or list(tops)[:1]
    if len(choices) != 1:
        raise InputError(
            f"{source} has the sheets {listed(tops, 30)}. Choose one with sheet= (--sheet)."
        )
    if others := [title for title in filled if title != choices[0]]:
        request.note(f"Read the sheet {choices[0]!r}, and ignored {listed(others)}.")
    return book[choices[0]]


def typed_column(cells: Any) -> Column:
    """Numbers stay numbers and text stays text. A column that mixes them becomes text."""
    try:
        converted = pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return text_column([None if cell is None or cell != cell else str(cell) for cell in cells])
    return _plain(
        converted if isinstance(converted, pa.ChunkedArray) else pa.chunked_array([converted])
    )


def _plain(column: Column) -> Column:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if any(is_type(column.type) for is_type in _PLAIN_TYPES):
        return column
    try:
        return column.cast(pa.string())
    except pa.ArrowException:
        return text_column([None if cell is None else str(cell) for cell in column.to_pylist()])
