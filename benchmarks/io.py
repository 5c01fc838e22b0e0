"""Reading, writing and exporting, beside the library that does the plain job."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import xarray as xr
from pyarrow import csv

import daskmux as dm
from benchmarks.harness import Row, case, in_new_process, long_case, path_from, seconds


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def edge_rows(n_rows, n_layers=100, n_nodes=100_000, names=False, fractions=False):
    """Random rows in no order, as a pyarrow table."""
    rng = np.random.default_rng(0)

    def column(size, prefix):
        ids = rng.integers(0, size, n_rows)
        return pa.array([f"{prefix}{k}" for k in range(size)]).take(ids) if names else ids + 1

    weight = rng.random(n_rows).round(6) + 1 if fractions else rng.integers(1, 100, n_rows)
    columns = [
        column(n_layers, "layer_"),
        column(n_nodes, "node_"),
        column(n_nodes, "node_"),
        weight,
    ]
    return pa.table(columns, ["layer", "source", "target", "weight"])


def save_text(table, path, delimiter):
    options = csv.WriteOptions(
        include_header=delimiter == ",", delimiter=delimiter, quoting_style="none"
    )
    csv.write_csv(table, path, options)
    return path


def read_text(what, table, delimiter, repeats=1, memory=False):
    with scratch() as folder:
        path = save_text(table, folder / "rows.txt", delimiter)
        header = 0 if delimiter == "," else None
        ours = seconds(lambda: dm.read(path), repeats)
        plain = seconds(lambda: pd.read_csv(path, sep=delimiter, header=header), repeats)
        script = f"import daskmux; daskmux.read({str(path)!r})"
        note = f"peak {in_new_process(['-c', script])[1]:,.0f} MB" if memory else ""
        if delimiter == "," and not memory:
            kinds = dict.fromkeys(table.column_names[:3], "category")
            matched = seconds(lambda: pd.read_csv(path, dtype=kinds), 2)
            note = f"pandas with the labels as categories: {matched:.3f} s"
    return Row(what, ours, plain, "pandas.read_csv", note)


@case
def read_million():
    """A million rows, in several shapes."""
    shapes = {
        "ids": (edge_rows(10**6), " "),
        "names, fractional weights": (edge_rows(10**6, names=True, fractions=True), ","),
        "3,000 layers of 20 nodes": (edge_rows(10**6, 3000, 20), " "),
        "2 layers of a million nodes": (edge_rows(10**6, 2, 10**6), "\t"),
    }
    for what, (table, delimiter) in shapes.items():
        yield read_text(f"1M rows, {what}", table, delimiter, repeats=3)


@long_case
def read_ten_million():
    yield read_text("10M rows, ids", edge_rows(10**7), " ", repeats=3, memory=True)
    named = edge_rows(10**7, names=True, fractions=True)
    yield read_text("10M rows, names, fractional weights", named, ",", repeats=3, memory=True)


@long_case
def cut_ten_million_events():
    """The baseline reads the same rows as edges whose windows are already numbered."""
    rng, rows = np.random.default_rng(0), edge_rows(10**7, 1000)
    ticks = (rows["layer"].to_numpy() * 1200 + rng.integers(0, 1200, len(rows))) + 1_600_000_800
    times = {"numbers": (ticks, 1200), "ISO dates": (ticks.astype("M8[s]"), "20min")}
    with scratch() as folder:
        path = save_text(rows, folder / "rows.csv", ",")
        plain = seconds(lambda: dm.read(path, directed=False, repeats="sum"), 2)
        for what, (column, window) in times.items():
            save_text(rows.set_column(0, "time", pa.array(column)), path, ",")
            ours = seconds(lambda window=window: dm.read(path, window=window, directed=False), 2)
            yield Row(f"10M events into 1,000 windows, {what}", ours, plain, "dm.read by layer")


@case
def read_published():
    data = path_from("DASKMUX_DATA")
    for name in ("fao/fao_trade", "homo/homo_genetic"):
        files = [data / f"{name}_{part}" for part in ("multiplex.edges", "nodes.txt", "layers.txt")]

        def plain(files=files):
            return [pd.read_csv(file, sep=" ", header=None, quoting=3) for file in files]

        ours = seconds(lambda files=files: dm.read(files[0]), 5)
        yield Row(f"{name} with labels", ours, seconds(plain, 5), "pandas.read_csv")
    small = str(data / "noordin/communication.txt")
    scripts = (
        f"import daskmux; daskmux.read({small!r})",
        f"import pandas; pandas.read_csv({small!r})",
    )
    ours, plain = (min(in_new_process(["-c", script])[0] for _ in range(3)) for script in scripts)
    yield Row("200 rows in a new process", ours, plain, "pandas.read_csv")


def plain_workbook(frame, path):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in frame.itertuples(index=False):
        sheet.append(row)
    book.save(path)


def plain_graph(frame):
    return nx.from_pandas_edgelist(frame, edge_attr=True, create_using=nx.MultiDiGraph)


FORMATS = {
    # Rows; then the plain writer and reader, and their names.
    "edges": (
        500_000,
        lambda f, p: f.to_csv(p, index=False),
        lambda p: pd.read_csv(p, sep=" "),
        "pandas",
    ),
    "csv": (500_000, lambda f, p: f.to_csv(p, index=False), pd.read_csv, "pandas"),
    "parquet": (10**6, pd.DataFrame.to_parquet, pd.read_parquet, "pandas"),
    "xlsx": (10_000, plain_workbook, pd.read_excel, "openpyxl"),
    "graphml": (
        20_000,
        lambda f, p: nx.write_graphml(plain_graph(f), p),
        nx.read_graphml,
        "NetworkX",
    ),
    "mpx": (
        200_000,
        lambda f, p: f.to_csv(p, index=False),
        lambda p: pd.read_csv(p, names=range(4), dtype=str),
        "pandas, as a bare table",
    ),
}


@case
def write_and_read_formats():
    for suffix, (n_rows, write, read, library) in FORMATS.items():
        frame = edge_rows(n_rows, 20, n_rows // 50, names=True, fractions=True).to_pandas()
        net = dm.read(frame)
        with scratch() as folder:
            ours, plain = folder / f"ours.{suffix}", folder / f"plain.{suffix}"
            yield from format_rows(net, frame, ours, plain, write, read, library)


def format_rows(net, frame, ours, plain, write, read, library):
    what, repeats = f"{len(frame):,} rows, {ours.suffix}", 3 if ours.suffix == ".parquet" else 2
    ours_time = seconds(lambda: dm.write(net, ours, overwrite=True), repeats)
    yield Row(f"write {what}", ours_time, seconds(lambda: write(frame, plain), repeats), library)
    ours_time = seconds(lambda: dm.read(ours), repeats)
    yield Row(f"read {what}", ours_time, seconds(lambda: read(ours), repeats), library)


@case
def read_matrices():
    """200 dense weighted matrices of 400 nodes. The plain job ends with lists of edges too."""
    stack = np.random.default_rng(0).random((200, 400, 400))
    stack += stack.transpose(0, 2, 1)

    def plain():
        upper = np.triu(np.load(path))
        return upper[where := np.nonzero(upper)], where

    with scratch() as folder:
        np.save(path := folder / "stack.npy", stack)
        ours = seconds(lambda: dm.read(path), 2)
        note = f"numpy.load alone: {seconds(lambda: np.load(path), 2):.2f} s"
        yield Row(
            "200 matrices of 400 nodes, .npy", ours, seconds(plain, 2), "load, triu, nonzero", note
        )


def trade_rows(n_rows):
    rng = np.random.default_rng(0)

    def some(*values):
        return pa.array(values).take(rng.integers(0, len(values), n_rows))

    countries = [f"Country number {k}" for k in range(200)]
    return pa.table({
        "Reporter Country Code": some(*range(200)), "Reporter Countries": some(*countries),
        "Partner Country Code": some(*range(200)), "Partner Countries": some(*countries),
        "Item Code": some(*range(400)), "Item": some(*(f"Item, kind {k}" for k in range(400))),
        "Element": some("Export value", "Import value"), "Year": some(*range(2000, 2020)),
        "Unit": some("1000 USD"), "Value": rng.integers(1, 10**5, n_rows), "Flag": some("A", "X"),
    })  # fmt: skip


@case
def read_databases():
    with scratch() as folder:
        csv.write_csv(trade_rows(10**6), path := folder / "trade.csv")
        ours = seconds(lambda: dm.read(path, year=2010, element="Export value"), 2)
        yield Row(
            "FAOSTAT, 1M rows", ours, seconds(lambda: pd.read_csv(path), 2), "pandas.read_csv"
        )
        sample = path_from("DASKMUX_DATA") / "formats/biogrid/biogrid.tab3.txt"
        header, rows = sample.read_bytes().split(b"\n", 1)
        path.write_bytes(header + b"\n" + (rows.rstrip() + b"\n") * 4000)
        ours = seconds(lambda: dm.read(path, organism=559292), 2)
        plain = seconds(lambda: pd.read_csv(path, sep="\t", quoting=3, dtype=str))
        yield Row("BioGRID tab3, 200,000 rows", ours, plain, "pandas.read_csv")


def distances(n_layers):
    labels = np.array([f"layer {k}" for k in range(n_layers)], object)
    values = np.random.default_rng(0).random((n_layers, n_layers))
    pair = ("layer", "other_layer")
    return xr.Dataset({"distance": (pair, values)}, dict.fromkeys(pair, labels))


@case
def export_tables():
    plain = {
        ".csv": (700, lambda result, path: result.to_dataframe().to_csv(path)),
        ".parquet": (3000, lambda result, path: result.to_dataframe().to_parquet(path)),
        ".xlsx": (
            100,
            lambda result, path: plain_workbook(result.to_dataframe().reset_index(), path),
        ),
        ".nc": (3000, lambda result, path: result.to_netcdf(path, engine="netcdf4")),
    }
    for suffix, (n_layers, write) in plain.items():
        with scratch() as folder:
            yield export_row(distances(n_layers), folder / f"result{suffix}", write)


def export_row(result, path, write):
    ours = seconds(lambda: dm.export(result, path, overwrite=True), 2)
    plain = seconds(lambda: write(result, path), 2)
    return Row(
        f"{result.distance.size:,} distances as {path.suffix}", ours, plain, "xarray and pandas"
    )
