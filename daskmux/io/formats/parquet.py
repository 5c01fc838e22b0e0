"""Parquet tables."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
lazy import pyarrow.parquet as pq

from daskmux.io import limits
from daskmux.io.edge_rows import table_parts
from daskmux.io.format import Format, Writer
from daskmux.io.formats.table import read_sheet
from daskmux.io.frames import plain_column
from daskmux.io.raw_tables import RawTable, Sheet
from daskmux.io.sources import Source, parsing
from daskmux.io.table_writers import write_parquet
from daskmux.network.threads import PIECE_ROWS, for_each


def parquet_sheet(source: Source) -> Sheet:
    with source.open(limits.STREAMED_BYTES) as stream, parsing(source, "Parquet"):
        file = pq.ParquetFile(stream)
        limits.within(file.metadata.num_rows, limits.ROWS, "rows", source.where)
        header = file.schema_arrow.names
        if any(b"pandas." in b"".join((f.metadata or {}).values()) for f in file.schema_arrow):
            import pandas.core.arrays.arrow.extension_types  # noqa: F401  (periods and intervals)

    def batches(keep: Sequence[int] | None) -> Iterator[RawTable]:
        names = header if keep is None else [header[position] for position in keep]
        with source.open(limits.STREAMED_BYTES) as stream, parsing(source, "Parquet"):
            found = pq.ParquetFile(stream).read(None if keep is None else set(names))
            for_each(lambda column: column.validate(full=True), found.columns)
            found = pa.Table.from_batches(found.to_batches(PIECE_ROWS), found.schema)
            wanted = found.columns if keep is None else [found[name] for name in names]
            columns = list(map(plain_column, wanted))
        yield RawTable(source.where, names, columns, range(1, len(found) + 1)).without_blank_rows()

    return Sheet(source.where, header, batches)


FORMAT = Format(
    "parquet",
    lambda source, request: read_sheet(parquet_sheet(source), request),
    suffixes=(".parquet",),
    recognises=lambda source, request: source.starts_with(b"PAR1"),
    writer=Writer(
        (".parquet",),
        lambda net, paths: write_parquet(paths[0], table_parts(net)),
        compressible=False,
        text=False,
    ),
)
