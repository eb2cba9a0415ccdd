"""PageRank: the stationary distribution of a random walk on a graph (lesson 28)."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from course_lib.distance import divide_rows
from course_lib.validation import validate_matrix, validate_number

# The maximum error of the ranks, summed over all nodes.
TOLERANCE = 1e-9
# Convergence can take 30 / (1 - damping) iterations, and at 1 it is not guaranteed.
MAX_DAMPING = 0.999


def pagerank(adjacency: Any, damping: float = 0.85) -> np.ndarray:
    """The fraction of its time that a random walk spends at each node. The sum is 1.

    `adjacency[i, j]` is the weight of the edge from i to j, in a dense or sparse matrix.
    With probability `damping` the walk follows an edge, chosen in proportion to its weight.
    Otherwise, and always at a node with no outgoing edge, it jumps to any of the n nodes:

        new rank = damping · Pᵀ rank + (the rank that followed no edge) / n

    P is each row of weights over its total, and `damping` is lesson 28's α.
    The jumps are added as one number, so P holds only the edges and stays sparse.
    """
    validate_number("damping", damping, at_most=MAX_DAMPING)
    transitions = damping * _compute_transitions(adjacency).T
    n = transitions.shape[0]
    rank = np.full(n, 1 / n)
    change = np.inf
    # Each change is at most `damping` times the last, so those still to come have a known sum.
    while change > TOLERANCE * (1 - damping):
        new_rank = transitions @ rank
        new_rank += (1 - new_rank.sum()) / n
        change = np.abs(new_rank - rank).sum()
        rank = new_rank
    return rank


def _compute_transitions(adjacency: Any) -> sparse.csr_array:
    """P: each row of weights divided by its total. A node with no outgoing edge has zeros."""
    if isinstance(adjacency, pd.DataFrame):
        has_labels = not any(isinstance(axis, pd.RangeIndex) for axis in adjacency.axes)
        if has_labels and list(adjacency.index) != list(adjacency.columns):
            raise ValueError(
                "The rows and columns of adjacency must name the same nodes in the same order. "
                "Use adjacency.reindex(index=nodes, columns=nodes, fill_value=0)."
            )
    weights = sparse.csr_array(validate_matrix(adjacency, "adjacency"), copy=True)
    if weights.shape[0] != weights.shape[1]:
        raise ValueError(f"adjacency must be square, one row per node, not {weights.shape}.")
    if weights.min() < 0:
        row = weights.tocoo().row[weights.data.argmin()]
        raise ValueError(f"Row {row} of adjacency has a negative weight. Use 0 or more.")
    weights.eliminate_zeros()
    return divide_rows(weights, weights.sum(axis=1))
