"""The partition kernels against brute force, on made-up tables of entropies."""

import numpy as np
import pytest
from scipy.special import stirling2

from daskmux.kernels.partitions import counting, landscape, optimum, tally
from tests.analyses.exhaustive import reference

TIE = 1e-9


def make_table(kind, n_layers):
    rng = np.random.default_rng(n_layers)
    size = 1 << n_layers
    table = {
        "random": rng.uniform(1, 5, size),
        "few values": rng.integers(1, 4, size) / 3 + rng.normal(0, 1e-14, size),
        "all equal": np.full(size, 2.7) + rng.normal(0, 1e-14, size),
        "by size": np.log2(np.maximum(np.bitwise_count(np.arange(size)), 1), dtype=float),
    }[kind]
    table[0] = 0
    return table


def solve(table):
    frontier = optimum.first_frontier(table[len(table) // 2 :])
    return optimum.best_partitions(frontier, table, TIE)[1]


def enumerate_all(table, n_parts, bar=0.0, n_top=7):
    edges = tally.bin_edges(1 - table.max() / table[-1], 1, 50)
    parts = counting.share_out(len(table).bit_length() - 1, n_parts)
    tallies = [landscape.score(table, part, edges, bar, n_top) for part in parts]
    return edges, tally.combined(tallies, n_top)


@pytest.mark.parametrize("kind", ["random", "few values", "all equal", "by size"])
@pytest.mark.parametrize("n_layers", [2, 3, 4, 5, 6, 8])
def test_both_searches_equal_brute_force(kind, n_layers):
    table = make_table(kind, n_layers)
    ranked = reference.ranking(table.tolist())
    best = [next(row[2] for row in ranked if row[1] == k + 1) for k in range(n_layers)]
    assert [tuple(row) for row in solve(table)] == best

    bar = ranked[len(ranked) // 3][0] + 1e-8
    edges, found = enumerate_all(table, 3, bar, min(7, len(ranked)))
    assert found.histogram.tolist() == reference.histogram(ranked, edges.tolist())
    assert found.n_above == sum(row[0] > bar for row in ranked)
    assert [tuple(row) for row in found.top_group] == [row[2] for row in ranked[:7]]


@pytest.mark.parametrize("n_layers", range(9, 15))
def test_totals_are_stirling_numbers_and_the_searches_agree(n_layers):
    table = make_table("random", n_layers)
    _, found = enumerate_all(table, 5)
    expected = stirling2(n_layers, np.arange(1, n_layers + 1), exact=True)
    assert found.histogram.sum(axis=1).tolist() == expected.tolist()
    assert found.histogram.sum() == counting.bell(n_layers)
    best = max(solve(table).tolist(), key=lambda row: reference.quality(table, row))
    assert found.top_group[0].tolist() == best


def test_the_totals_equal_the_textbook_programme():
    table = make_table("random", 11)
    totals, _ = optimum.best_partitions(optimum.first_frontier(table[1024:]), table, TIE)
    np.testing.assert_allclose(totals, reference.best_totals(table.tolist()), rtol=1e-14)


def test_the_benchmark_generator_scores_every_partition():
    table = make_table("random", 6).tolist()
    expected = [(k, q) for q, k, _ in reference.ranking(table)]
    np.testing.assert_allclose(sorted(reference.running_qualities(table)), sorted(expected))


def test_a_planted_partition_of_many_layers_is_found():
    """Nineteen layers need both words of the numeral, and several blocks of sets."""
    planted = [0, 1, 0, 2, 3, 1, 4, 4, 2, 0, 5, 3, 1, 6, 0, 2, 5, 7, 3]
    table = make_table("random", 19)
    for group in range(8):
        table[sum(1 << (18 - layer) for layer in range(19) if planted[layer] == group)] = 0.01
    found = solve(table)
    assert found[7].tolist() == planted
    assert found[18].tolist() == list(range(19))


@pytest.mark.parametrize("kind", ["random", "few values"])
def test_a_turn_in_pieces_equals_the_whole_turn(kind):
    table = make_table(kind, 10)
    frontier = optimum.first_frontier(table[512:])
    whole = optimum.take_turn(frontier, table[256:512], range(256), TIE)
    pieces = [
        optimum.take_turn(frontier, table[256:512], range(start, start + 32), TIE)
        for start in range(0, 256, 32)
    ]
    np.testing.assert_array_equal(np.concatenate(pieces, axis=2), whole)


@pytest.mark.parametrize(("n_layers", "n_parts"), [(16, 32), (22, 16_384)])
def test_parts_are_even_and_complete(n_layers, n_parts):
    sizes = [
        sum(len(heads) * counting.completions(k, counting.TAIL_LAYERS) for k, heads in part)
        for part in counting.share_out(n_layers, n_parts)
    ]
    assert sum(sizes) == sum(stirling2(n_layers, np.arange(n_layers + 1), exact=True))
    assert max(sizes) < 1.01 * min(sizes)
