"""What the columns of a table without a header mean.

Each order that people use is a reading, and a sample of the rows gives it a verdict. A reading is
taken only if it is plausible and the cells rule out every other one. Between plausible and ruled
out lies a wide band of doubt, so that chance never rules out the true reading and passes a false
one. Otherwise the user is asked.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from daskmux.errors import InputError
from daskmux.io.headers import is_number
from daskmux.io.raw_tables import RawTable, as_labels, is_text, join
from daskmux.io.request import Request
from daskmux.io.sources import unpacked_name
from daskmux.network.labels import counted

Order = tuple[str, ...]

SINGLE_LAYER = ("source", "target", "weight")
MULTIPLEX = ("layer", "source", "target", "weight")
EXTENDED = ("source", "layer", "target", "target_layer", "weight")
_BESIDE_THE_NODES = {
    3: ["layer", "weight", "-"],
    4: ["layer weight", "weight layer", "layer target_layer", "layer -", "- layer", "weight -"],
    5: ["layer target_layer weight", "layer weight -", "weight layer -", "layer - -"],
}
_SAMPLE_ROWS = 20_000
_TIMES = [(1900, 2100), (19_000_101, 21_001_231), (5e8, 2.5e9), (5e11, 2.5e12)]
"""Years, dates as YYYYMMDD, and Unix time in seconds and in milliseconds."""


class Verdict(IntEnum):
    PLAUSIBLE = 0
    DOUBTFUL = 1
    RULED_OUT = 2
    IMPOSSIBLE = 3


def columns_by_position(table: RawTable, request: Request, order: Order | None) -> dict[str, int]:
    """Take the order that the user or the format gives, or the one order that fits the cells."""
    width = len(table.columns)
    if given := request.option("columns"):
        order = _given_order(given, table)
    elif order is None:
        order = _only_reading(table, request)
    if not len(order) - (order[-1] == "weight") <= width <= len(order):
        raise InputError(
            f"{table.place(0)} has {width} fields, where '{' '.join(order)}' is expected. Add a "
            "header, or name the columns in order, as in columns='source,target,-,layer' "
            "(--columns), with - for one to ignore."
        )
    found = _positions(order[:width])
    for role in ("layer", "weight"):
        if request.option(role) is False:
            found.pop(role, None)
    request.columns = {role: f"column {position + 1}" for role, position in found.items()}
    return found


def _positions(order: Order) -> dict[str, int]:
    return {role: position for position, role in enumerate(order) if role != "-"}


def _given_order(given: str | list[str], table: RawTable) -> Order:
    order = tuple(given.replace(",", " ").split() if isinstance(given, str) else given)
    roles = [role for role in order if role != "-"]
    known = {"source", "target"} <= set(roles) <= {*EXTENDED, "time"}
    if not known or len(set(roles)) < len(roles):
        raise InputError(
            "columns must name source and target, and may name layer, weight, target_layer, time "
            f"and - for a column to ignore; got {given!r}."
        )
    if len(order) != len(table.columns):
        raise InputError(f"{table.place(0)} has {len(table.columns)} fields, not {len(order)}.")
    return order


def _only_reading(table: RawTable, request: Request) -> Order:
    width = len(table.columns)
    if width not in (2, *_BESIDE_THE_NODES):
        return EXTENDED if width > 2 else SINGLE_LAYER  # which is then refused for its width
    if _may_be_header(table):
        example = ",".join(["layer"] * (width > 2) + ["source", "target"] + ["-"] * (width - 3))
        raise InputError(
            f"{table.where}: its first row may be a header or an edge. If it is a header, name "
            "its columns with source=, target= and layer= (--source-column and so on). If not, "
            f"name the columns in their order, as in columns='{example}' (--columns)."
        )
    if width == 2:
        return SINGLE_LAYER
    sample = _Sample(table)
    verdicts = {order: sample.verdict(order) for order in _readings(width)}
    whole = {order: verdict for order, verdict in verdicts.items() if "-" not in order}
    if request.layer_files:
        if width == 3 and sample.weight_verdict(_positions(SINGLE_LAYER)) == Verdict.PLAUSIBLE:
            return SINGLE_LAYER
    elif (
        unpacked_name(table.where).endswith(".edges") and whole.get(MULTIPLEX) == Verdict.PLAUSIBLE
    ):
        return MULTIPLEX
    (best, verdict), (_, runner_up), *_ = sorted(whole.items(), key=lambda item: item[1])
    found = _positions(best)
    if runner_up == Verdict.IMPOSSIBLE and verdict < runner_up:
        verdict = sample.weight_verdict(found)
    # Numbers in an unusual order could still be a usual file of an unusual network.
    certain = _is_usual(best) or not sample.whole[found["layer"]]
    if certain and verdict == Verdict.PLAUSIBLE and runner_up >= Verdict.RULED_OUT:
        return best
    raise _question(table, verdicts)


def _is_usual(order: Order) -> bool:
    return order in (SINGLE_LAYER, MULTIPLEX[: len(order)], EXTENDED[: len(order)])


def _readings(width: int) -> Iterator[Order]:
    """The source stands before the target, and the weight after both. A - is an ignored column."""
    for source, target in combinations(range(width), 2):
        for others in _BESIDE_THE_NODES[width]:
            order = others.split()
            order.insert(source, "source")
            order.insert(target, "target")
            if "weight" not in order[:target] and "-" not in order[source:target]:
                yield tuple(order)


class _Sample:
    """Rows from all over a table. Whole numbers are ints, however they are spelled."""

    def __init__(self, table: RawTable) -> None:
        rows = np.arange(0, len(table), len(table) // _SAMPLE_ROWS + 1)
        self.n_rows = len(rows)
        self.cells, self.labels, self.numeric, self.whole, self.fractional = [], [], [], [], []
        for column in table.columns:
            cells = as_labels(column.take(rows)).to_pylist()
            values = {cell: _value(cell) for cell in set(cells)}
            kinds = [type(value) for value in values.values()]
            self.cells.append([values[cell] for cell in cells])
            self.labels.append(set(values.values()))
            # One bad cell makes no other kind of column. It is refused later, with its line.
            self.numeric.append(np.mean([is_number(str(v)) for v in values]) >= 0.75)
            self.fractional.append(self.numeric[-1] and float in kinds)
            self.whole.append(kinds.count(int) >= 0.75 * len(kinds) and float not in kinds)
        texts = [labels for labels, n in zip(self.labels, self.numeric, strict=True) if not n]
        self.names_recur = any(one & other for one, other in combinations(texts, 2))

    def verdict(self, order: Order) -> Verdict:
        found = _positions(order)
        labels = [position for role, position in found.items() if role != "weight"]
        if any(self.fractional[position] for position in labels):
            return Verdict.IMPOSSIBLE
        verdicts = self._node_verdict(found), self._layer_verdict(found), self.weight_verdict(found)
        return max(*verdicts, Verdict.DOUBTFUL if "-" in order else Verdict.PLAUSIBLE)

    def _node_verdict(self, found: dict[str, int]) -> Verdict:
        few, many = sorted((found["source"], found["target"]), key=lambda k: len(self.labels[k]))
        if self._share_equal(few, many) > 0.5:
            return Verdict.RULED_OUT
        ratio = len(self.labels[many]) / len(self.labels[few])
        shared = sum(cell in self.labels[few] for cell in self.cells[many]) / self.n_rows
        named = not (self.numeric[few] and self.numeric[many])
        unlike = self.numeric[few] != self.numeric[many] or (named and self.names_recur)
        if (not shared and unlike) or (ratio >= 5 and shared < 0.5):
            return Verdict.RULED_OUT
        if (not shared and (named or self.n_rows >= 10)) or (ratio >= 3 and self.n_rows >= 10):
            return Verdict.DOUBTFUL
        return Verdict.PLAUSIBLE

    def _layer_verdict(self, found: dict[str, int]) -> Verdict:
        if "layer" not in found:
            return Verdict.PLAUSIBLE
        position, nodes = found["layer"], self._nodes(found)
        layers = self.labels[position]
        if (other := found.get("target_layer")) is not None:
            # Where the weight usually stands, small numbers are a layer only if they repeat it.
            as_weight = position == 0 and other == 3 and self._share_equal(0, 3) < 0.6
            if as_weight or _overlap(layers, self.labels[other]) < 0.5:
                return Verdict.RULED_OUT
        # A last column of ones gives the same edges as a layer and as weights.
        if position == len(self.cells) - 1 and layers == {1}:
            return Verdict.IMPOSSIBLE
        if self.whole[position]:
            if len(layers) >= 5 and _overlap(layers, nodes) >= 0.6:
                return Verdict.RULED_OUT
            if len(layers) >= 5 and 0.35 < len(layers) / len(nodes) < 3:
                return Verdict.DOUBTFUL
        elif len(layers & nodes) > 0.3 * len(layers):
            return Verdict.RULED_OUT
        return Verdict.DOUBTFUL if len(layers) > max(4, self.n_rows / 3) else Verdict.PLAUSIBLE

    def weight_verdict(self, found: dict[str, int]) -> Verdict:
        if (position := found.get("weight")) is None:
            return Verdict.PLAUSIBLE
        if not self.numeric[position]:
            return Verdict.IMPOSSIBLE
        weights = self.labels[position]
        if "layer" in found:
            copies_layer = len(weights) > 1 and self._share_equal(position, found["layer"]) == 1
            repeats = 0.0
        else:
            pairs = zip(self.cells[found["source"]], self.cells[found["target"]], strict=True)
            copies_layer, repeats = False, 1 - len(set(pairs)) / self.n_rows
        like_nodes = len(weights) >= 5 and _overlap(weights, self._nodes(found)) >= 0.6
        if copies_layer or like_nodes or (repeats > 0.3 and self.n_rows >= 10):
            return Verdict.RULED_OUT
        values = [weight for weight in weights if not isinstance(weight, str)]
        like_times = values and any(a <= min(values) and max(values) <= b for a, b in _TIMES)
        return Verdict.DOUBTFUL if like_times or repeats > 0.1 else Verdict.PLAUSIBLE

    def _nodes(self, found: dict[str, int]) -> set[Any]:
        return self.labels[found["source"]] | self.labels[found["target"]]

    def _share_equal(self, one: int, other: int) -> float:
        pairs = zip(self.cells[one], self.cells[other], strict=True)
        return float(sum(a == b for a, b in pairs) / self.n_rows)


def _value(cell: Any) -> Any:
    if not isinstance(cell, str):
        return "" if cell is None else cell
    if not re.fullmatch(r"(?i)[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|nan|inf)", cell):
        return cell
    value = float(cell.replace(",", "."))
    return int(value) if value.is_integer() else value


def _overlap(some: set[Any], others: set[Any]) -> float:
    return len(some & others) / len(some | others)


def _may_be_header(table: RawTable) -> bool:
    """Whether the first row is all words, none of which occurs again."""
    if len(table) < 2 or (table.delimiter == " " and len(table) <= 10):
        return False
    words = [column[0].as_py() for column in table.columns]
    if not all(isinstance(word, str) and not is_number(word) for word in words):
        return False
    texts = [column[1:] for column in table.columns if is_text(column)]
    return all(pc.index(column, word).as_py() < 0 for word in words for column in texts)


def _question(table: RawTable, verdicts: dict[Order, Verdict]) -> InputError:
    """List the readings that fit. One that ignores a column comes after those that do not."""
    whole = [verdict for order, verdict in verdicts.items() if "-" not in order]
    worst = min(max(min(whole), Verdict.DOUBTFUL), Verdict.RULED_OUT)
    fitting = [order for order, verdict in verdicts.items() if verdict <= worst]
    fitting.sort(key=lambda order: ("-" in order, verdicts[order], not _is_usual(order)))
    choices = [
        f"columns='{','.join(order)}' (--columns={','.join(order)}): {_size(table, order)}"
        for order in fitting[:6]
    ]
    if len(table) == len(table.columns):
        choices.append("format='matrix' (--format matrix), if it is an adjacency matrix")
    return InputError(
        f"{table.where} has no header, and it is not clear what its columns mean. Name them in "
        "order, with - for one to ignore, or time for one to cut by window= (--window)."
        + "".join(f"\n  {choice}" for choice in choices)
    )


def _size(table: RawTable, order: Order) -> str:
    cells = {role: as_labels(table.columns[k]) for role, k in _positions(order).items()}
    cells.pop("weight", None)

    def distinct(*roles: str) -> int:
        return len(join([cells[role] for role in roles if role in cells]).unique())

    edges = pa.table(cells).group_by(list(cells)).aggregate([]).num_rows
    layers, nodes = max(distinct("layer", "target_layer"), 1), distinct("source", "target")
    return f"{counted(layers, 'layer')}, {counted(nodes, 'node')}, {counted(edges, 'edge')}"
