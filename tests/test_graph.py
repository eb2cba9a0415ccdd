import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from scipy import sparse

from course_lib.graph import pagerank

graphs = st.integers(1, 7).flatmap(
    lambda n: arrays(float, (n, n), elements=st.sampled_from([0, 0, 0, 0.5, 1, 30]))
)


@pytest.mark.parametrize(
    "convert", [np.array, np.ndarray.tolist, sparse.coo_array, sparse.csc_matrix]
)
def test_the_graph_of_langville_and_meyer(convert):
    # The expected ranks are those in NetworkX's tests. Node 2 has no outgoing edge.
    adjacency = np.zeros((6, 6))
    for i, j in [(1, 2), (1, 3), (3, 1), (3, 2), (3, 5), (4, 5), (4, 6), (5, 4), (5, 6), (6, 4)]:
        adjacency[i - 1, j - 1] = 1
    expected = [0.03721197, 0.05395735, 0.04150565, 0.37508082, 0.20599833, 0.28624589]
    assert_allclose(pagerank(convert(adjacency), damping=0.9), expected, rtol=0, atol=1e-7)


@given(graphs, st.sampled_from([0, 0.5, 0.85, 0.99]))
def test_the_walk_ends_at_the_solution_of_the_linear_system(weights, damping):
    n = len(weights)
    filled = np.where(weights.any(axis=1, keepdims=True), weights, 1)
    steps = filled / filled.sum(axis=1, keepdims=True)
    exact = np.linalg.solve(np.eye(n) - damping * steps.T, np.full(n, (1 - damping) / n))
    assert np.abs(pagerank(weights, damping) - exact).sum() <= 1.01e-9


def test_a_walk_with_period_two_converges_at_the_highest_damping():
    assert_allclose(pagerank([[0, 1, 0], [1, 0, 0], [1, 0, 0]], 0.999), [0.5, 0.5, 0], atol=1e-3)


def test_stored_zeros_and_tiny_weights_are_handled_and_the_input_is_left_alone():
    stored = sparse.csr_array(([1e-320, 0.0], [1, 0], [0, 1, 2]), shape=(2, 2))
    assert_allclose(pagerank(stored), pagerank([[0, 1], [0, 0]]))
    assert stored.data.tolist() == [1e-320, 0]


@pytest.mark.parametrize(
    ("adjacency", "damping", "message"),
    [
        ([[0, 1, 1]], 0.85, "square"),
        ([[0, 1], [-1, 0]], 0.85, "Row 1 .* negative"),
        ([[0, 1], [np.nan, 0]], 0.85, "Row 1 .* NaN"),
        ([[0]], 1, "at most 0.999"),
        ([[0]], -0.1, "at least 0"),
        ([[0]], np.nan, "at least 0"),
    ],
)
def test_bad_input_is_rejected(adjacency, damping, message):
    with pytest.raises(ValueError, match=message):
        pagerank(adjacency, damping)
