"""Which layers merge into which, and what the merged layers are called."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError, unwrapped
from daskmux.network.labels import Label, positions_of


def layer_groups(
    groups: Any, layers: Sequence[Label], has_edges: NDArray[np.bool_]
) -> dict[Label, list[int]]:
    """The positions of each group's layers, by the group's name. An empty layer may be in none."""
    members: dict[Any, list[int]] = {}
    for position, group in enumerate(group_of_each(groups, layers)):
        layer = layers[position]
        if not isinstance(group, str | int | float | np.number):
            raise InputError(f"A group is a name or a number; the layer {layer!r} has {group!r}.")
        if isinstance(group, str) or float(group) >= 0:
            members.setdefault(group, []).append(position)
        elif has_edges[position]:
            raise InputError(f"The layer {layer!r} is in no group. Select the other layers first.")
    if any(isinstance(group, str) for group in members):
        return members
    named: dict[Label, list[int]] = {}
    for group, positions in sorted(members.items()):
        name = _merged_name([layers[position] for position in positions])
        named[f"{name} ({group})" if name in named else name] = positions
    return named


def group_of_each(groups: Any, layers: Sequence[Label]) -> list[Any]:
    """The groups in the order of the layers, with -1 for a layer that is given none."""
    if isinstance(groups, Mapping):
        names, values = list(groups), list(map(unwrapped, groups.values()))
    elif np.asarray(groups, dtype=object).ndim != 1:
        raise InputError("Give one group for each layer, such as the `group` of a result.")
    else:
        values = np.asarray(groups, dtype=object).tolist()
        if "layer" in getattr(groups, "coords", ()):
            names = groups["layer"]
        else:
            names = list(groups.keys() if hasattr(groups, "keys") else layers)
    if len(values) != len(names):
        raise InputError(f"There are {len(values)} groups for {len(names)} layers; give one each.")
    group_of = dict(zip(positions_of(names, layers, "layer").tolist(), values, strict=True))
    return [group_of.get(position, -1) for position in range(len(layers))]


def _merged_name(members: Sequence[Label]) -> Label:
    if len(members) == 1:
        return members[0]
    if len(members) <= 4:
        return " + ".join(map(str, members))
    return f"{members[0]} + {members[1]} + {len(members) - 2} more"
