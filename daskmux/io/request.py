"""What the user asked of a reader, and what the reader made of the file."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, SupportsInt, TypedDict

from daskmux.errors import InputError, printable


class ReadOptions(TypedDict, total=False):
    """The keywords of `daskmux.read`, which explains them."""

    format: str | None
    directed: bool | None
    negative: str
    interlayer: str
    repeats: str | None
    missing: str
    node_data: Any
    supra: int | list[Any] | None
    encoding: str | None
    labels: bool
    exact_labels: bool
    layer: str | bool | None
    source: str | None
    target: str | None
    weight: str | list[str] | bool | None
    time: str | None
    window: Any
    step: Any
    time_unit: str | None
    columns: str | list[str] | None
    decimal: str | None
    comments: bool | None
    member: str | None
    sheet: str | None
    variable: str | None
    year: int | None
    element: str | None
    unit: str | None
    organism: int | str | None
    layers_by: str | None


@dataclass
class Request:
    """One reading of one input."""

    options: dict[str, Any]
    format: str = ""
    where: str = "The input"
    name: str = "network"
    """The input's name, without its folder and endings."""
    columns: dict[str, str] = field(default_factory=dict)
    """The column taken for each of layer, source, target and weight."""
    label_files: list[str] = field(default_factory=list)
    layer_ids: list[str] = field(default_factory=list)
    """Each layer's id, where a label file gave it another name."""
    notes: list[str] = field(default_factory=list)
    """All that was left out or renamed. The user is always told."""
    remarks: list[str] = field(default_factory=list)
    """What changes nothing, or is the rule for every file. Only `daskmux info` shows these."""
    encodings: dict[str, str] = field(default_factory=dict)
    dropped: Counter[str] = field(default_factory=Counter)
    """How many things of each kind were left out, for the network's history."""
    layer_files: bool = False
    """Each file or table is one layer."""
    node_tables: list[Any] = field(default_factory=list)
    """Tables of data about the nodes that the input holds beside its edges."""
    files_read: set[str] = field(default_factory=set)
    heads: dict[str, str] = field(default_factory=dict)
    _consulted: set[str] = field(default_factory=set)

    def option(self, name: str, default: Any = None) -> Any:
        self._consulted.add(name)
        value = self.options.get(name)
        return default if value is None else value

    def note(self, sentence: str) -> None:
        if (sentence := printable(sentence)) not in self.notes:
            self.notes.append(sentence)

    def drop(self, count: SupportsInt, things: str) -> None:
        """Record that things were left out. The reader says so in a note of its own."""
        self.dropped[things] += int(count)

    def refuse_unused(self, names: Iterable[str]) -> None:
        """An option that picks a part of the input must not pass without effect."""
        for name in names:
            if self.options.get(name) is not None and name not in self._consulted:
                raise InputError(f"The option {name} does not apply to this input ({self.format}).")

    def log_notes(self) -> None:
        for sentence in self.notes:
            logging.getLogger("daskmux").warning(sentence)
