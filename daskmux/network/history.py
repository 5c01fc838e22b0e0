"""How a network was made, as steps of plain JSON values.

A step has the name of the call (`step`), its keywords (`options`), and the numbers of layers,
nodes and edges after it (`size`). It may also have:

- `source`, in the step that made the network: a path or URL, or None for anything else;
- `redacted`, if secrets were taken out of that URL;
- `dropped`: how many things of each kind the call left out;
- `omitted`: the keywords whose values are too long to keep, hold a secret or are not plain.
"""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from daskmux.errors import without_secrets
from daskmux.network.labels import counted, listed
lazy from daskmux.network.multiplex import Multiplex

Step = dict[str, Any]
_MOST_VALUES = 2_000


def new_step(
    net: Multiplex,
    name: str,
    options: Mapping[str, Any] | None,
    dropped: Mapping[str, int] | None = None,
) -> Step:
    size = {"layers": len(net.layers), "nodes": len(net.nodes), "edges": len(net.weight)}
    step: Step = {"step": name, "options": {}, "size": size}
    for keyword, value in (options or {}).items():
        try:
            step["options"][keyword] = _plain(value)
        except TypeError, ValueError:
            step.setdefault("omitted", []).append(keyword)
    if counts := {kind: int(count) for kind, count in (dropped or {}).items() if count}:
        step["dropped"] = counts
    return step


def _plain(value: Any) -> Any:
    """The value as JSON gives it back. Raises if that would be long, secret or another value."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str) and without_secrets(value) == value:
        return str(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple) and len(value) <= _MOST_VALUES:
        return [_plain(item) for item in value]
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: _plain(item) for key, item in value.items()}
    if value is None or isinstance(value, int | float):
        return json.loads(json.dumps(value, allow_nan=False))
    raise TypeError(f"{type(value).__name__} is not a plain value.")


def history_of(result: Any) -> list[Step]:
    """The history of the network that a result was computed from."""
    # NetCDF tools put lines of their own before the text of this attribute.
    lines = str(result.attrs.get("history", "")).splitlines()
    history: list[Step] = next((json.loads(line) for line in lines if line.startswith("[{")), [])
    return history


def history_sentence(history: Sequence[Step]) -> str:
    """The history for a methods section. A file is named without its folder."""
    if not history:
        return ""
    return f"The network was {'; then '.join(_in_words(step) for step in history)}."


def input_sentence(history: Sequence[Step]) -> str:
    """How large the network is, and where it came from."""
    if not history or "size" not in history[-1]:
        return ""
    size = history[-1]["size"]
    layers, nodes, edges = (counted(size[f"{kind}s"], kind) for kind in ("layer", "node", "edge"))
    origin = f", {_action(history[0])}" if "source" in history[0] else ""
    return f"A network of {layers}, {nodes} and {edges}{origin}."


def _action(step: Step) -> str:
    if source := step.get("source"):
        return f"read from {source if '://' in source else PurePath(source).name}"
    return _VERBS.get(step["step"], f"made by {step['step']}")


def _in_words(step: Step) -> str:
    text = _action(step)
    options = [
        f"{keyword}=[{listed(value)}]" if isinstance(value, list) else f"{keyword}={value!r}"
        for keyword, value in step["options"].items()
    ]
    if options:
        text += f" ({', '.join(options)})"
    if dropped := step.get("dropped"):
        counts = (f"{count:,} of its {kind}" for kind, count in dropped.items())
        text += f", which left out {' and '.join(counts)}"
    return text


_VERBS = {
    "read": "read from data in memory",
    "sample": "sampled",
    "select": "restricted",
    "threshold": "thresholded",
    "aggregate": "aggregated",
    "binarize": "binarized",
    "couple": "coupled across layers",
    "layers_only": "stripped of all but its layers",
    "without_loops": "stripped of self loops",
    "with_interlayer": "given edges between layers",
    "with_node_data": "given data about its nodes",
}
