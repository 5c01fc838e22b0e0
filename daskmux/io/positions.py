"""What the columns of a table without a header mean."""

import pyarrow.compute as pc

from daskmux.errors import InputError
from daskmux.io.headers import is_number
from daskmux.io.request import Request
from daskmux.io.table import Column, Table, is_text

SINGLE_LAYER = ("source", "target", "weight")
MULTIPLEX = ("layer", "source", "target", "weight")
EXTENDED = ("source", "layer", "target", "target_layer", "weight")
_RUN_ROWS = 128


def columns_by_position(
    table: Table, request: Request, order: tuple[str, ...] | None
) -> dict[str, int]:
    """Take the order that the user or the format gives, or the one order that fits the cells."""
    width = len(table.columns)
    if given := request.option("columns"):
        order = _given_order(given, table)
    elif order is None:
        order = _likely_order(table)
    if not len(order) - (order[-1] == "weight") <= width <= len(order):
        raise InputError(
            f"{table.place(0)} has {width} fields, where '{' '.join(order)}' is expected. Add a "
            "header, or name the columns in order, as in columns='source,target,-,layer' "
            "(--columns), with - for one to ignore."
        )
    found = {role: position for position, role in enumerate(order[:width]) if role != "-"}
    for role in ("layer", "weight"):
        if request.option(role) is False:
            found.pop(role, None)
    request.columns = {role: f"column {position + 1}" for role, position in found.items()}
    return found


def _given_order(given: str | list[str], table: Table) -> tuple[str, ...]:
    order = tuple(given.replace(",", " ").split() if isinstance(given, str) else given)
    roles = [role for role in order if role != "-"]
    if not {"source", "target"} <= set(roles) <= set(EXTENDED) or len(set(roles)) < len(roles):
        raise InputError(
            "columns must name source and target, and may name layer, weight, target_layer and - "
            f"for a column to ignore; got {given!r}."
        )
    if len(order) != len(table.columns):
        raise InputError(f"{table.place(0)} has {len(table.columns)} fields, not {len(order)}.")
    return order


def _likely_order(table: Table) -> tuple[str, ...]:
    width = len(table.columns)
    if not 2 <= width <= 4:
        return EXTENDED if width > 4 else MULTIPLEX
    cells = [_sample(column) for column in table.columns[:3]]
    values = [set(column) for column in cells]
    numeric = [
        not is_text(table.columns[k]) or all(map(is_number, v)) for k, v in enumerate(values)
    ]
    if not any(numeric) and _may_be_header(table):
        raise _unclear(
            table,
            "Its first row may be a header or an edge. If it is a header, name "
            "its columns with source=, target= and layer= (--source-column and so on)",
        )
    if width == 2:
        return SINGLE_LAYER
    whole = [all(cell.lstrip("-").isdigit() for cell in column) for column in values]
    fractions = whole[1] and not whole[2]
    after_names = not numeric[1] and not values[1] & values[2]
    all_ones = values[2] == {"1"} and len(values[0]) > 2
    if width == 3 and numeric[2] and (fractions or after_names or all_ones):
        return SINGLE_LAYER
    as_layers, as_nodes = _overlap(values[1], values[2]), _overlap(values[0], values[1])
    if not numeric[1] and as_nodes > 0 == as_layers and len(table) > 2:
        raise _unclear(table, "Its first two columns share labels, and the third shares none")
    if width == 3 and all(whole) and _may_be_weights(cells, values, as_nodes > as_layers):
        raise _unclear(table, "Its rows may be 'layer source target' or 'source target weight'")
    return MULTIPLEX


def _sample(column: Column) -> list[str]:
    """Runs of rows from all over the table."""
    starts = range(0, len(column), max(len(column) // 8, _RUN_ROWS))
    return [str(cell) for start in starts for cell in column[start : start + _RUN_ROWS].to_pylist()]


def _may_be_header(table: Table) -> bool:
    """Whether no word of the first row occurs again."""
    if table.delimiter == " " and len(table) <= 10:
        return False
    words = [column[0] for column in table.columns]
    texts = [column[1:] for column in table.columns if is_text(column)]
    if len(table) < 2 or len(texts) < len(words):
        return False
    return all(pc.index(column, word).as_py() < 0 for word in words for column in texts)


def _may_be_weights(cells: list[list[str]], values: list[set[str]], look_like_nodes: bool) -> bool:
    """In one weighted layer no pair of nodes repeats, while in a multiplex (layer, source) does."""
    pairs_differ = len(set(zip(cells[0], cells[1], strict=True))) > 0.95 * len(cells[0])
    all_ones = values[2] == {"1"} and len(values[0]) > 1
    return pairs_differ and (all_ones or (look_like_nodes and len(values[0]) >= 5))


def _overlap(some: set[str], others: set[str]) -> float:
    return len(some & others) / len(some | others)


def _unclear(table: Table, reason: str) -> InputError:
    example = ",".join(
        MULTIPLEX[: len(table.columns)] if len(table.columns) > 2 else SINGLE_LAYER[:2]
    )
    return InputError(
        f"{table.where}: it is not clear what the columns mean. {reason}. To read it without a "
        f"header, name the columns in their order, as in columns='{example}' (--columns)."
    )
