"""A tree of layers as Newick text."""

import re
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray


def newick(linkage: NDArray[Any], labels: Sequence[object]) -> str:
    """From SciPy's linkage matrix. A branch is as long as the heights of its two ends differ."""
    branches = {leaf: (_name(str(label)), 0.0) for leaf, label in enumerate(labels)}
    for merge, (left, right, height, _) in enumerate(linkage.tolist(), len(labels)):
        children = (branches.pop(int(child)) for child in (left, right))
        text = ",".join(f"{child}:{height - below!r}" for child, below in children)
        branches[merge] = f"({text})", height
    ((tree, _),) = branches.values()
    return tree + ";\n"


def _name(label: str) -> str:
    """Outside quotes, an underscore would be read as a space."""
    return label if re.fullmatch(r"[A-Za-z0-9.-]+", label) else "'" + label.replace("'", "''") + "'"
