"""Labels that are spelled in two ways, which would make two nodes or layers out of one."""

import re
import unicodedata
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError
from daskmux.io.codes import Codes
from daskmux.io.request import Request
from daskmux.network.edges import Place

_FLOAT = re.compile(r"(0|[1-9][0-9]*)(\.0+)?|[0-9](\.[0-9]+)?[eE]\+[0-9]+")
_FAILED_FORMULA = re.compile(r"\0(#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!))\0")
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--", "\u200b")


def first_row(marked: NDArray[np.bool_], codes: list[Codes]) -> tuple[int, int]:
    """The first row with a marked label, and that label's code."""
    row = int(np.any([marked[column] for column in codes], axis=0).argmax())
    return row, next(int(column[row]) for column in codes if marked[column[row]])


def without_decimals(
    ids: list[Any], codes: list[Codes], kind: str, request: Request, declared: Collection[str]
) -> tuple[list[Any], list[Codes]]:
    """Ids that a program saved from floats, as 7.0 or 7e+00, become whole numbers again."""
    if not ids or not all(isinstance(id_, str) and _FLOAT.fullmatch(id_) for id_ in ids):
        return ids, codes
    values = np.array(ids, float)
    if values.max() > 2**53 or (values % 1).any() or all(id_ in declared for id_ in ids):
        return ids, codes
    if example := next((id_ for id_ in ids if not id_.isdigit()), None):
        request.note(f"Took {kind} ids such as {example} as whole numbers.")
    whole, position = np.unique(values.astype(np.int64), return_inverse=True)
    return whole.tolist(), [position.astype(np.int32)[column] for column in codes]


def check_spellings(
    ids: list[Any], codes: list[Codes], kind: str, place: Place, request: Request
) -> None:
    """Refuse two labels that only a machine can tell apart, and point out a word among numbers."""
    if not ids or not isinstance(ids[0], str):
        return

    def where(code: int) -> str:
        return place(first_row(np.arange(len(ids)) == code, codes)[0])

    joined = "\0".join(["", *ids, ""])
    if failed := _FAILED_FORMULA.search(joined):
        request.note(
            f"{where(ids.index(failed[1]))}: {failed[1]} is read as a {kind}, although a "
            "spreadsheet shows it for a formula that failed."
        )
    if not joined.isascii() or " \0" in joined or "\0 " in joined:
        seen: dict[str, str] = {}
        for code, label in enumerate(ids):
            if (twin := seen.setdefault(_look(label), label)) != label:
                raise InputError(
                    f"{where(code)}: the {kind} {label!a} looks like {twin!a}, but is spelled "
                    "otherwise. Spell them alike, or keep both with exact_labels=True "
                    "(--exact-labels)."
                )
    if kind == "layer":
        _note_near_twins(ids, request)
    digits = np.fromiter(map(str.isdigit, ids), bool, len(ids))
    if digits.mean() >= 0.8 and not digits.all():
        code = int(digits.argmin())
        request.note(f"{where(code)}: {ids[code][:60]!r} is no number, so all {kind}s are text.")


def _note_near_twins(layers: list[str], request: Request) -> None:
    """Genes differ by case alone, but layers that do so are more likely a slip of the hand."""
    seen: dict[str, str] = {}
    for layer in layers:
        look = unicodedata.normalize("NFKC", layer).casefold().rstrip(".")
        if (twin := seen.setdefault(look, layer)) != layer:
            request.note(f"{twin!r} and {layer!r} are read as two different layers.")
            return


def _look(label: str) -> str:
    return (
        unicodedata.normalize("NFC", label).translate(_TYPOGRAPHY).replace("\xa0", " ").strip(" ")
    )
