"""How many partitions there are, in exact integers, and how to share them out evenly."""

from functools import cache

TAIL_LAYERS = 4
"""A partition's *tail* places this many last layers, and its *head* groups the others."""

Share = tuple[int, range]
"""Some of the heads with one number of groups, each with all of its tails."""


@cache
def stirling(n_layers: int, n_groups: int) -> int:
    """The number of partitions of `n_layers` layers into exactly `n_groups` groups."""
    if n_layers == 0 or n_groups == 0:
        return int(n_layers == n_groups)
    return stirling(n_layers - 1, n_groups - 1) + n_groups * stirling(n_layers - 1, n_groups)


@cache
def completions(n_groups: int, n_layers: int) -> int:
    """The number of ways to add `n_layers` more layers to a partition into `n_groups` groups."""
    if n_layers == 0:
        return 1
    return n_groups * completions(n_groups, n_layers - 1) + completions(n_groups + 1, n_layers - 1)


def bell(n_layers: int) -> int:
    """The number of partitions of `n_layers` layers."""
    return completions(0, n_layers)


def tail_length(n_layers: int) -> int:
    return min(TAIL_LAYERS, n_layers - 1)


def share_out(n_layers: int, n_parts: int) -> list[list[Share]]:
    """Cut all partitions into `n_parts` parts that are equal to within one head's tails."""
    n_tail = tail_length(n_layers)
    per_part = -(-bell(n_layers) // n_parts)
    parts: list[list[Share]] = [[] for _ in range(n_parts)]
    given = 0
    for n_groups in range(1, n_layers - n_tail + 1):
        n_heads, n_tails = stirling(n_layers - n_tail, n_groups), completions(n_groups, n_tail)
        start = 0
        while start < n_heads:
            part, filled = divmod(given, per_part)
            stop = min(n_heads, start - (filled - per_part) // n_tails)
            parts[part].append((n_groups, range(start, stop)))
            given += (stop - start) * n_tails
            start = stop
    return parts
