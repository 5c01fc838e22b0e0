"""The arguments of a Python call, kept so that it can be written out as source code."""

import keyword
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from daskmux.errors import InputError


@dataclass(frozen=True)
class Code:
    """Python source, to be written as it is. It must never hold a user's text."""

    text: str

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Needed(Code):
    """A variable that the user must define, since a result does not keep its value."""

    meaning: str


NETWORK = Code("net")
"""Stands for the network, which the lines before the call make from its history."""


class Call:
    """Arguments and keywords: plain values, `Code`, `Made`, or lists and dicts of those."""

    def __init__(self, /, *arguments: Any, **keywords: Any) -> None:
        self.arguments, self.keywords = arguments, keywords

    def __repr__(self) -> str:
        keywords = (f"{identifier(name)}={value!r}" for name, value in self.keywords.items())
        return f"({', '.join([*map(repr, self.arguments), *keywords])})"


@dataclass(frozen=True)
class Made:
    """What a public function or class of daskmux gives, such as a model."""

    function: str
    call: Call

    def __repr__(self) -> str:
        return f"dm.{identifier(self.function)}{self.call!r}"


def code_in(value: Any) -> Iterator[Code]:
    """Every piece of code among the arguments, at any depth."""
    if isinstance(value, Code):
        yield value
    elif isinstance(value, Made):
        yield from code_in([value.call.arguments, value.call.keywords])
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from code_in(item)


def identifier(name: str) -> str:
    """A name that is safe to write as code. It may come from a store that someone else wrote."""
    if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_"):
        raise InputError(f"{name!r} cannot be the name of a call or a keyword.")
    return name
