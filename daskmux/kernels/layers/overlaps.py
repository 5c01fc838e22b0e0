"""Sums over what two layers have in common, for all pairs of layers.

Layers are the rows of a sparse table, whose columns are edges, nodes or degrees. Each entry meets
the later entries of its column, so the work is that of a sparse product of the table with itself.
"""

from typing import Any

import numpy as np

from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.jit import kernel

PRODUCT, MINIMUM, MIXING = range(3)
"""What two entries x and y add: x·y, min(x, y), or the bits lost by mixing two probabilities."""


def pair_sums(table: Any, term: int) -> Floats:
    """The symmetric matrix of the sums of `term` over the columns that two rows of a CSR share."""
    by_column = table.tocsc()
    sums = np.zeros((table.shape[0],) * 2)
    _add_terms(
        table.indptr.astype(np.int64),
        table.indices.astype(np.int64, copy=False),
        by_column.indptr.astype(np.int64),
        by_column.indices.astype(np.uint32),
        by_column.data.astype(np.float64, copy=False),
        term,
        sums,
    )
    return sums


@kernel
def _add_terms(
    row_starts: Indices,
    columns: Indices,
    column_starts: Indices,
    rows: Any,
    values: Floats,
    term: int,
    sums: Floats,
) -> None:
    own_entry = column_starts.copy()
    for row in range(len(sums)):
        line = sums[row]
        for column in columns[row_starts[row] : row_starts[row + 1]]:
            x = values[own_entry[column]]
            later = range(np.uint64(own_entry[column]), np.uint64(column_starts[column + 1]))
            own_entry[column] += 1
            if term == PRODUCT:
                for at in later:
                    line[rows[at]] += x * values[at]
            elif term == MINIMUM:
                for at in later:
                    line[rows[at]] += min(x, values[at])
            else:
                for at in later:
                    y = values[at]
                    line[rows[at]] += x * np.log2(1 + y / x) + y * np.log2(1 + x / y)
        for other in range(row):
            line[other] = sums[other, row]
