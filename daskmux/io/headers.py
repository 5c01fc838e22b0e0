"""Which row of a table is its header, and which columns hold the edges."""

import re
from collections.abc import Mapping, Sequence

from daskmux.errors import InputError
from daskmux.io.raw_tables import RawTable, is_empty
from daskmux.io.request import Request
from daskmux.network.labels import listed

ROLES = ("layer", "source", "target", "weight", "time")
Cells = Sequence[str]


def _names(whole: str, sides: str = "", things: str = "") -> set[str]:
    """These whole names, and each side before and after each thing."""
    pairs = [(side, thing) for side in sides.split() for thing in things.split()]
    return {*whole.split(), *(name for a, b in pairs for name in (a + b, b + a))}


_NODE = "node nodeid id vertex actor name label country"
_FROM, _TO = "source from 1 a i", "target to 2 b j"
_USUAL_NAMES = {
    "source": _names("src from origin sender ego exporter reportercountries i u", _FROM, _NODE),
    "target": _names(
        "tgt dst dest to destination receiver recipient alter importer partnercountries j v",
        _TO,
        _NODE,
    ),
    "time": _names("t timestamp date datetime"),
    "layer": _names(
        "layers relation relationship type edgetype network product item", "layer", "id name label"
    ),
    "weight": _names("weights w wt edgeweight value strength count amount"),
    "source_layer": _names("", _FROM, "layer layerid"),
    "target_layer": _names("otherlayer", _TO, "layer layerid"),
    "directed": set(),
}
_ROLE_OF = {name: role for role, names in _USUAL_NAMES.items() for name in (*names, role)}
_NEVER_LAYER_OR_WEIGHT = re.compile(
    r"(edge|row|record)?(id|index|key|no|nr|number|)|unnamed\d+|indexlevel\d+"
    r"|(note|comment|remark|description)s?"
)


def plain(name: object) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def role_of(name: str) -> str | None:
    return _ROLE_OF.get(plain(re.sub(r"[(\[].*[)\]]\s*$", "", name)))


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"(?i)[+\-−]?([.,]?\d[\d.,]*(e[+-]?\d+)?|nan|inf)", cell))


def given_names(request: Request) -> set[str]:
    """The columns that the user has named."""
    return {plain(name) for role in ROLES if isinstance(name := request.options.get(role), str)}


def names_columns(cells: Cells, request: Request) -> bool:
    """Whether a row holds the names of at least two of the columns that we look for."""
    given = given_names(request)
    known = [plain(cell) for cell in cells if role_of(cell) or (cell and plain(cell) in given)]
    return len(set(known)) >= 2 and (max(map(len, known)) > 1 or bool(given & set(known)))


def named_header(rows: Sequence[Cells], width: int, request: Request) -> int | None:
    """Find a header of known names among the first rows. Titles may stand above it."""
    full_rows = 0
    for position, cells in enumerate(rows):
        if names_columns(cells, request):
            return position
        full_rows += sum(map(bool, cells)) >= width
        if full_rows > 2:
            break
    return None


def find_header(
    rows: Sequence[Cells], width: int, request: Request, headed: bool = False
) -> tuple[list[str], int]:
    """The header, or else an empty list, and the position of the first row below it."""
    for position in range(min(len(rows) - 1, 4)):
        if header := _matrix_header(rows[position], rows[position + 1 :], width):
            return header, position + 1
    if (named := named_header(rows, width, request)) is not None:
        return list(rows[named]), named + 1
    if request.option("columns"):
        return [], 0
    first = next((k for k, row in enumerate(rows) if sum(map(bool, row)) >= width - 1), 0)
    first = next((k for k, row in enumerate(rows) if k >= first and len(row) == width), first)
    top, rest = rows[first], [row for row in rows[first + 1 :] if len(row) == width]
    numeric = [k for k in range(width) if all(is_number(row[k]) for row in rest)]
    words_above_numbers = rest and numeric and all(top[1:-1]) and not any(map(is_number, top))
    if headed or given_names(request) or words_above_numbers:
        return list(top), first + 1
    # Above rows of numbers, a line that starts with a word is a title and no cut-off row.
    titles = 0
    while 0 in numeric and titles < len(rows) - 1 and _is_title(rows[titles], width):
        titles += 1
    return [], titles


def _matrix_header(top: Cells, below: Sequence[Cells], width: int) -> list[str]:
    """The top row if it holds the labels that the rows below start with. R omits its corner."""
    header = ["", *top] if len(top) == width - 1 else list(top)
    firsts = {row[0] for row in below}
    labels = set(before_r(header[1:], [row[0] for row in below]))
    distinct = len(labels) == len(header) - 1 == width - 1 and len(firsts) == len(below)
    if not distinct or not firsts <= labels or is_number(header[0]) or header[0] in labels:
        return []
    complete = len(below) == width - 1 or width > 20  # Only the first rows are known here.
    numeric = all(is_number(cell) or cell in ("", "NA") for cell in below[0][1:])
    return header if complete and numeric else []


def before_r(columns: Cells, rows: Cells) -> list[str]:
    """A matrix's column labels as its rows spell them. R makes V1, X7 and New.York of them."""
    return [
        row if re.sub(r"\W", ".", row) in (column, re.sub(r"^[VX](?=\d)", "", column)) else column
        for column, row in zip(columns, [*rows, *columns[len(rows) :]], strict=False)
    ]


def _is_title(cells: Cells, width: int) -> bool:
    return bool(cells[0]) and not is_number(cells[0]) and sum(map(bool, cells)) != width


def find_columns(
    table: RawTable, request: Request, fixed: Mapping[str, int] | None = None, layered: bool = True
) -> dict[str, int]:
    """The position of each role's column. Nothing is guessed where two columns could serve.

    `fixed` gives the columns that the format settles. A table that is not `layered` is one layer.
    """
    names = [plain(name) for name in table.header]
    if names[0].endswith("id") and names[1:2] in (["nodelabel"], ["layerlabel"]):
        raise InputError(f"{table.where} holds labels, not edges. Read the edge list beside it.")
    found = dict(fixed or {})
    for role in (role for role in ROLES if role not in found):
        if isinstance(name := request.option(role), str | int) and not isinstance(name, bool):
            found[role] = named_column(table, role, name)
    by_layer = [named_column(table, "weight", name) for name in weight_list(request)]
    if len({*found.values(), *by_layer}) < len(found) + len(by_layer):
        raise InputError("Each of layer, source, target and weight needs a column of its own.")

    def free() -> list[int]:
        return [k for k in range(len(names)) if k not in (*found.values(), *by_layer)]

    for position in free():
        if names[position] == "type" and _is_gephi(table, position):
            found["directed"] = position
    # The published lists describe their columns as "layerID nodeID nodeID weight".
    twins = [k for k, name in enumerate(names) if name in ("node", "nodeid")]
    if len(twins) == 2 and table.header[twins[0]] == table.header[twins[1]]:
        found = dict(zip(("source", "target"), twins, strict=True)) | found
    timed = request.option("window") is not None
    unwanted = {role for role in ROLES if request.option(role) is False}
    if by_layer:
        unwanted.add("weight")
    if not timed:
        unwanted.add("time")
    if "layer" in unwanted or not layered:
        unwanted |= {"layer", "source_layer", "target_layer"}
    for role in _USUAL_NAMES:
        usual = [k for k in free() if role_of(table.header[k]) == role]
        best = [k for k in usual if names[k] == plain(role)] or usual
        if best and role not in found and role not in unwanted:
            if len(best) > 1:
                raise _open_choice(table, role, best)
            found[role] = best[0]
    if sides := [found.pop(k) for k in ("source_layer", "layer", "target_layer") if k in found]:
        found["layer"] = sides[0]
        found |= {"target_layer": sides[-1]} if len(sides) > 1 else {}
    for role in ("source", "target", "time") if timed else ("source", "target"):
        if role not in found:
            raise _open_choice(table, role, free() or range(len(names)))
    if timed or by_layer:
        unwanted.add("layer")
    _refuse_open_roles(table, free(), {"layer", "weight"} - unwanted - set(found))
    if ignored := [table.header[k] for k in free() if table.header[k]]:
        request.note(f"Ignored the column{'s' * (len(ignored) > 1)} {listed(ignored, 20)}.")
    request.columns = {role: table.header[k] for role, k in found.items() if role in ROLES}
    return found


def weight_list(request: Request) -> list[str]:
    """The columns that each hold the weights of one layer."""
    return list(names) if isinstance(names := request.option("weight"), list | tuple) else []


def named_column(table: RawTable, role: str, name: str | int) -> int:
    exact = [k for k, cell in enumerate(table.header) if cell == str(name)]
    matches = exact or [k for k, cell in enumerate(table.header) if plain(cell) == plain(name)]
    if len(matches) != 1:
        problem = "more than one column" if matches else "no column"
        raise InputError(
            f"{table.where} has {problem} {name!r} to take as the {role}. Its columns are "
            f"{listed(table.header, 40)}."
        )
    return matches[0]


def _is_gephi(table: RawTable, position: int) -> bool:
    """Gephi's column Type gives each edge's direction."""
    words = {str(cell).lower() for cell in table.columns[position].unique()[:3]}
    return words <= {"directed", "undirected"}


def _refuse_open_roles(table: RawTable, free: list[int], roles: set[str]) -> None:
    """An unknown column that could be the layer or the weight must not be ignored unasked."""
    free = [k for k in free if not _NEVER_LAYER_OR_WEIGHT.fullmatch(plain(table.header[k]))]
    cells = {
        k: [str(c) for c in table.columns[k][:100].to_pylist() if c not in ("", None)] for k in free
    }
    numeric = [k for k in free if cells[k] and all(map(is_number, cells[k]))]
    fractions = [k for k in numeric if any(re.search(r"[.,]0*[1-9]", cell) for cell in cells[k])]
    full = [k for k in free if not is_empty(table.columns[k]).any()]
    hint = ""
    if roles == {"layer", "weight"} and len(numeric) > 1:
        names = [table.header[k] for k in numeric]
        hint = (
            f" If each column holds one layer's weights, say weight={names!r} (--weight-column "
            "once for each)."
        )
    if "layer" in roles and (choices := [k for k in full if k not in fractions]):
        if any(role_of(table.header[k]) == "time" for k in choices):
            hint += " To cut times into windows, give window= (--window)."
        raise _open_choice(table, "layer", choices, hint)
    if "weight" in roles and (choices := [k for k in numeric if k in full or hint]):
        raise _open_choice(table, "weight", choices, hint)


def _open_choice(table: RawTable, role: str, choices: Sequence[int], hint: str = "") -> InputError:
    names = listed([table.header[position] for position in choices], 40)
    optional = role in ("layer", "weight")
    way_out = f", or go without by {role}=False (--no-{role}-column)" if optional else ""
    return InputError(
        f"{table.where}: it is not clear which column holds the {role}. The choices are {names}. "
        f"Name one with {role}= (--{role}-column){way_out}.{hint}"
    )
