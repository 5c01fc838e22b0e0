"""Which row of a table is its header, and which columns hold the edges."""

import re
from collections.abc import Sequence

from daskmux.errors import InputError
from daskmux.io.request import Request
from daskmux.io.table import Table, is_empty
from daskmux.network.labels import listed

ROLES = ("layer", "source", "target", "weight")


def _ends(sides: str, things: str) -> set[str]:
    pairs = [(side, thing) for side in sides.split() for thing in things.split()]
    return {name for side, thing in pairs for name in (side + thing, thing + side)}


_NODE = "node nodeid id vertex actor name label country"
_USUAL_NAMES = {
    "source": {
        *["src", "from", "origin", "sender", "ego", "exporter", "reportercountries", "i", "u"]
    }
    | _ends("source from 1 a i", _NODE),
    "target": {
        *[
            "tgt",
            "dst",
            "dest",
            "to",
            "destination",
            "receiver",
            "recipient",
            "alter",
            "importer",
            "partnercountries",
            "j",
            "v",
        ]
    }
    | _ends("target to 2 b j", _NODE),
    "layer": {
        *["layers", "relation", "relationship", "type", "edgetype", "network", "product", "item"]
    }
    | _ends("layer", "id name label"),
    "weight": {*["weights", "w", "wt", "edgeweight", "value", "strength", "count", "amount"]},
    "source_layer": _ends("source from 1 a i", "layer layerid"),
    "target_layer": _ends("target to 2 b j", "layer layerid"),
    "directed": set(),
}
_ROLE_OF = {name: role for role, names in _USUAL_NAMES.items() for name in (*names, role)}
_BYSTANDERS = re.compile(
    r"(edge|row|record)?(id|index|key|no|nr|number|)|unnamed\d+|indexlevel\d+"
    r"|(note|comment|remark|description)s?"
)
"""Columns that are surely neither the layer nor the weight."""
_DIRECTIONS = {"directed", "undirected"}


def plain(name: object) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def role_of(name: str) -> str | None:
    return _ROLE_OF.get(plain(re.sub(r"[(\[].*[)\]]\s*$", "", name)))


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"(?i)[+\-−]?([.,]?\d[\d.,]*(e[+-]?\d+)?|nan|inf)", cell))


def names_columns(cells: Sequence[str], request: Request) -> bool:
    """Whether a row holds the names of at least two of the columns that we look for."""
    given = {plain(name) for role in ROLES if isinstance(name := request.options.get(role), str)}
    known = [plain(cell) for cell in cells if role_of(cell) or (cell and plain(cell) in given)]
    return len(set(known)) >= 2 and (max(map(len, known)) > 1 or bool(given & set(known)))


def header_position(rows: Sequence[Sequence[str]], width: int, request: Request) -> int | None:
    """Find the header among the first rows. Titles and blank rows may stand above it."""
    full_rows = 0
    for position, cells in enumerate(rows):
        if names_columns(cells, request):
            return position
        full_rows += sum(map(bool, cells)) >= width
        if full_rows > 2:
            break
    return None


def find_columns(table: Table, request: Request) -> dict[str, int]:
    """The position of each role's column. Nothing is guessed where two columns could serve."""
    if {"nodelabel", "layerlabel"} & set(map(plain, table.header[1:2])) and plain(
        table.header[0]
    ).endswith("id"):
        raise InputError(f"{table.where} holds labels, not edges. Read the edge list beside it.")
    found = {
        role: _named_column(table, role, name)
        for role in ROLES
        if isinstance(name := request.option(role), str | int) and not isinstance(name, bool)
    }
    if len(set(found.values())) < len(found):
        raise InputError("Each of layer, source, target and weight needs a column of its own.")
    for position, name in enumerate(table.header):
        if plain(name) == "type" and position not in found.values() and _is_gephi(table, position):
            found["directed"] = position
    # The published lists describe their columns as "layerID nodeID nodeID weight".
    twins = [k for k, name in enumerate(table.header) if plain(name) in ("node", "nodeid")]
    if len(twins) == 2 and table.header[twins[0]] == table.header[twins[1]]:
        found = dict(zip(("source", "target"), twins, strict=True)) | found
    for role in _USUAL_NAMES:
        free = [k for k in range(len(table.header)) if k not in found.values()]
        usual = [k for k in free if role_of(table.header[k]) == role]
        best = [k for k in usual if plain(table.header[k]) == role] or usual
        if role in found or request.option(role) is False or not best:
            continue
        if len(best) > 1:
            raise _open_choice(table, role, best)
        found[role] = best[0]
    if sides := [found.pop(side) for side in ("source_layer", "target_layer") if side in found]:
        sides += [found["layer"]] if "layer" in found else []
        found |= dict(zip(("layer", "target_layer"), sides, strict=False))
    _refuse_open_roles(table, found, request)
    if ignored := [name for k, name in enumerate(table.header) if k not in found.values() and name]:
        request.note(f"Ignored the column{'s' * (len(ignored) > 1)} {listed(ignored, 20)}.")
    request.columns = {role: table.header[found[role]] for role in ROLES if role in found}
    return found


def _named_column(table: Table, role: str, name: str | int) -> int:
    exact = [k for k, cell in enumerate(table.header) if cell == str(name)]
    matches = exact or [k for k, cell in enumerate(table.header) if plain(cell) == plain(name)]
    if len(matches) != 1:
        problem = "more than one column" if matches else "no column"
        raise InputError(
            f"{table.where} has {problem} {name!r} to take as the {role}. Its columns are "
            f"{listed(table.header, 40)}."
        )
    return matches[0]


def _is_gephi(table: Table, position: int) -> bool:
    """Gephi's column Type gives each edge's direction."""
    return {str(cell).lower() for cell in table.columns[position].unique()[:3]} <= _DIRECTIONS


def _refuse_open_roles(table: Table, found: dict[str, int], request: Request) -> None:
    spare = [k for k in range(len(table.header)) if k not in found.values()]
    for role in ("source", "target"):
        if role not in found:
            raise _open_choice(table, role, spare or range(len(table.header)))
    spare = [k for k in spare if not _BYSTANDERS.fullmatch(plain(table.header[k]))]
    spare = [k for k in spare if not is_empty(table.columns[k]).any()]
    numeric = [k for k in spare if all(is_number(str(cell)) for cell in table.columns[k][:100])]
    for role, choices in (("layer", spare), ("weight", numeric)):
        if role not in found and request.option(role) is not False and choices:
            raise _open_choice(table, role, choices)


def _open_choice(table: Table, role: str, choices: Sequence[int]) -> InputError:
    names = listed([table.header[position] for position in choices], 40)
    optional = role in ("layer", "weight")
    way_out = f", or go without by {role}=False (--no-{role}-column)" if optional else ""
    return InputError(
        f"{table.where}: it is not clear which column holds the {role}. The choices are {names}. "
        f"Name one with {role}= (--{role}-column){way_out}."
    )
