"""BioGRID's interactions, as tab2, tab3 or MITAB. Nodes are BioGRID ids, since symbols repeat."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from daskmux.errors import InputError, one_of
from daskmux.io import text
from daskmux.io.assembly import Edges
from daskmux.io.codes import encode
from daskmux.io.delimited import Dialect, split_rows, text_sheet
from daskmux.io.format import Format
from daskmux.io.headers import plain
from daskmux.io.raw_tables import RawTable, Sheet, as_labels, flags, require_cells, text_column
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.network.labels import counted, listed

_SYSTEMS_BY_TYPE = {
    "direct interaction": "Biochemical Activity, Co-crystal Structure, Far Western, FRET, PCA, "
    "Protein-peptide, Protein-RNA, Reconstituted Complex, Two-hybrid",
    "physical association": "Affinity Capture-Luminescence, Affinity Capture-MS, "
    "Affinity Capture-RNA, Affinity Capture-Western, Proximity Label-MS",
    "association": "Co-purification",
    "colocalization": "Co-fractionation, Co-localization",
    "additive genetic interaction": "Negative Genetic, Phenotypic Enhancement",
    "suppressive genetic interaction": "Dosage Rescue, Phenotypic Suppression, Positive Genetic, "
    "Synthetic Rescue",
    "synthetic genetic interaction": "Dosage Growth Defect, Dosage Lethality, "
    "Synthetic Growth Defect, Synthetic Haploinsufficiency, Synthetic Lethality",
}
_TYPE_OF = {
    plain(name): type_
    for type_, systems in _SYSTEMS_BY_TYPE.items()
    for name in (type_, *systems.split(", "))
}
_A, _B, _ORGANISM_A, _ORGANISM_B, _SYSTEM = range(5)
# Patterns for the names of the columns, in the order of the positions above.
_TAB = [
    *(f"{name}interactor{side}" for name in ("biogridid", "organism(id)?") for side in "ab"),
    "experimentalsystem",
]
_MITAB = [
    *(f"{name}interactor{side}" for name in ("altids?", "taxid") for side in "ab"),
    *("interactiondetectionmethods?", "interactiontypes?", "ids?interactora", "ids?interactorb"),
]


def is_biogrid(header: Sequence[str]) -> bool:
    return bool({"biogrididinteractora", "altidsinteractora"} & set(map(plain, header)))


def _dialect(source: Source, request: Request) -> Dialect | None:
    for position, line in enumerate(text.lines_of(text.head(source, request))[:20]):
        if "interactora" in plain(line):
            delimiter = max("\t;,", key=line.count)
            header = split_rows(line, delimiter, source)[0].cells
            # As published, its free text holds quotes that mean nothing.
            quoted = delimiter != "\t" or line.startswith('"')
            if is_biogrid(header):
                return Dialect(delimiter, len(header), position + 1, header, quoted, numeric=True)
    return None


def _read(source: Source, request: Request) -> Edges:
    if (dialect := _dialect(source, request)) is None:
        raise InputError(f"{source} lacks the header of BioGRID's tab2, tab3 and MITAB files.")
    return read_biogrid(text_sheet(source, dialect, request), request)


def read_biogrid(sheet: Sheet, request: Request) -> Edges:
    request.format = "biogrid"
    by = one_of("layers_by", request.option("layers_by", "type"), ("type", "system"))
    header = [plain(name) for name in sheet.header]
    mitab = "biogrididinteractora" not in header
    keep = [_position(pattern, header, sheet.where) for pattern in (_MITAB if mitab else _TAB)]
    names = [k for k, name in enumerate(header) if name.startswith("organismnameinteractor")]
    organisms: dict[str, str] = {}
    parts, n_rows = [], 0
    for table in sheet.batches(keep + names):
        table = replace(table, columns=[as_labels(c).cast(pa.string()) for c in table.columns])
        table = _from_mitab(table, by) if mitab else table
        organisms |= _organisms(table)
        n_rows += len(table)
        parts.append(replace(table, columns=table.columns[: _SYSTEM + 1]))
    if not n_rows:
        raise InputError(f"{sheet.where} holds no edges.")
    table = _of_organism(RawTable.joined(parts), organisms, request)
    shown = [sheet.header[k] for k in (keep[5 if mitab and by == "type" else _SYSTEM], *keep[:2])]
    request.columns = dict(zip(("layer", "source", "target"), shown, strict=True))
    return _edges(table, by, request)


def _position(pattern: str, header: list[str], where: str) -> int:
    for position, name in enumerate(header):
        if re.fullmatch(pattern, name):
            return position
    raise InputError(
        f"{where} lacks a column that BioGRID's files have: {pattern.replace('?', '')}."
    )


def _from_mitab(table: RawTable, by: str) -> RawTable:
    """Pick the ids and terms out of MITAB's cells, into the columns that the tab files have."""

    def part(cells: object, pattern: str, what: str) -> object:
        found = pc.struct_field(pc.extract_regex(cells, pattern), 0)
        return require_cells(replace(table, columns=[found]), 0, what)

    alt_a, alt_b, taxon_a, taxon_b, method, type_, id_a, id_b = table.columns
    ids = [pc.binary_join_element_wise(*cells, "|") for cells in ((id_a, alt_a), (id_b, alt_b))]
    # Every genetic system has the same method, and is told apart by its type.
    genetic = pc.match_substring(type_, "sensu biogrid")
    term = type_ if by == "type" else pc.if_else(genetic, type_, method)
    columns = [
        *(part(cells, r"biogrid:(?P<id>\d+)", "BioGRID id") for cells in ids),
        *(part(cells, r"(?P<id>-?\d+|-)", "organism") for cells in (taxon_a, taxon_b)),
        part(term, r'\("?(?P<name>[^()"]*[^()" ])', "interaction type"),
    ]
    return replace(table, columns=columns)


def _organisms(table: RawTable) -> dict[str, str]:
    """Each taxonomy id's name, where the file has names."""
    names: dict[str, str] = {}
    for side in (0, 1):
        ids = require_cells(table, _ORGANISM_A + side, "organism")
        known = ids.unique()
        named = table.columns[_SYSTEM + 1 + side] if len(table.columns) == _SYSTEM + 3 else ids
        rows = np.zeros(len(known), np.int64)
        rows[np.asarray(pc.index_in(ids, known))] = np.arange(len(ids))
        names.update(zip(known.to_pylist(), named.take(rows).to_pylist(), strict=True))
    return names


def _of_organism(table: RawTable, organisms: dict[str, str], request: Request) -> RawTable:
    choices = listed(
        (id_ if name == id_ else f"{id_} {name}" for id_, name in organisms.items()), 12
    )
    if (wanted := request.option("organism")) is None:
        if len(organisms) > 1:
            request.note(f"The genes are of {choices}. organism= (--organism) keeps one organism.")
        return table
    ids = [id_ for id_ in organisms if id_ == str(wanted)] or [
        id_
        for id_, name in organisms.items()
        if name != id_ and plain(name).startswith(plain(wanted))
    ]
    if len(ids) != 1:
        raise InputError(f"{table.where} has no single organism {wanted!r}. It has {choices}.")
    within = [flags(pc.equal(table.columns[side], ids[0])) for side in (_ORGANISM_A, _ORGANISM_B)]
    kept = table.filter(within[0] & within[1])
    if not len(kept):
        raise InputError(f"{table.where} has no interaction between two genes of {wanted!r}.")
    request.drop(len(table) - len(kept), "rows of other organisms")
    request.note(
        f"Left out {counted(len(table) - len(kept), 'row')} with a gene of another organism."
    )
    return kept


def _edges(table: RawTable, by: str, request: Request) -> Edges:
    systems, (system,) = encode([require_cells(table, _SYSTEM, "experimental system")], True)
    for side in (_A, _B):
        if not (digits := flags(pc.ascii_is_decimal(table.columns[side]).fill_null(False))).all():
            raise InputError(f"{table.place(int(digits.argmin()))}: a BioGRID id is not a number.")
    labels = [_type_of(name, request) if by == "type" else name for name in systems]
    layer = text_column(labels).take(system)
    # A repeated row is one more publication of the same edge.
    return Edges(layer, table.columns[_A], table.columns[_B], None, table.place, repeats="once")


def _type_of(system: str, request: Request) -> str:
    """A system's interaction type. MITAB names the type itself, or else the genetic system."""
    name = plain(system).removesuffix("definedbyinequality")
    if type_ := _TYPE_OF.get(name) or _TYPE_OF.get(name.removesuffix("interaction")):
        return type_
    request.note(f"{system!r} has no known interaction type, so it is a layer of its own.")
    return system


FORMAT = Format(
    "biogrid",
    _read,
    recognises=lambda source, request: _dialect(source, request) is not None,
    options=("organism", "layers_by"),
)
