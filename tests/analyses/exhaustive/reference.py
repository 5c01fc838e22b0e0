"""Partition searches in plain Python, over a table of entropies by subset."""

from bisect import bisect_right
from math import inf


def partitions(n_layers):
    """Every partition as each layer's group, in ascending order."""
    if n_layers == 1:
        yield (0,)
        return
    for head in partitions(n_layers - 1):
        for group in range(max(head) + 2):
            yield (*head, group)


def quality(table, partition):
    masks = [0] * (max(partition) + 1)
    for layer, group in enumerate(partition):
        masks[group] |= 1 << (len(partition) - 1 - layer)
    return 1 - sum(table[mask] for mask in masks) / len(masks) / table[-1]


def ranking(table):
    """(q, number of groups, partition) of all partitions, best first."""
    n_layers = len(table).bit_length() - 1
    scored = [(quality(table, each), max(each) + 1, each) for each in partitions(n_layers)]
    return sorted(scored, key=lambda row: (-round(row[0], 9), row[1], row[2]))


def histogram(ranked, edges):
    counts = [[0] * (len(edges) - 1) for _ in ranked[0][2]]
    for q, n_groups, _ in ranked:
        counts[n_groups - 1][bisect_right(edges, round(q, 9)) - 1] += 1
    return counts


def running_qualities(table):
    """(number of groups, q) of every partition, with the total entropy updated layer by layer."""
    whole, masks = table[-1], []

    def place(bit, total):
        for group, mask in enumerate(masks):
            grown = total - table[mask] + table[mask | bit]
            if bit == 1:
                yield len(masks), 1 - grown / len(masks) / whole
            else:
                masks[group] = mask | bit
                yield from place(bit >> 1, grown)
                masks[group] = mask
        masks.append(bit)
        if bit == 1:
            yield len(masks), 1 - (total + table[bit]) / len(masks) / whole
        else:
            yield from place(bit >> 1, total + table[bit])
        masks.pop()

    return place(len(table) >> 1, 0.0)


def best_totals(table):
    """The least total entropy for each number of groups, by the textbook dynamic programme."""
    best = [[0.0]]
    for subset in range(1, len(table)):
        first = subset & -subset
        rest = others = subset ^ first
        row = [inf] * (subset.bit_count() + 1)
        while True:
            entropy = table[first | others]
            for n_groups, total in enumerate(best[rest ^ others], 1):
                if total + entropy < row[n_groups]:
                    row[n_groups] = total + entropy
            if not others:
                break
            others = (others - 1) & rest
        best.append(row)
    return best[-1][1:]
