"""PageRank, with each library given the graph in its native format."""

import networkx
import numpy as np
from scipy import sparse

from benchmarks.case import Benchmark, BenchmarkCase
from course_lib.graph import TOLERANCE, pagerank


def prepare_pagerank(scale: float) -> BenchmarkCase:
    n, rng = round(5000 * scale), np.random.default_rng(0)
    # As in mail, a few nodes receive most of the edges.
    endpoints = rng.integers(n, size=10 * n), (n * rng.random(10 * n) ** 3).astype(int)
    adjacency = sparse.csr_array((np.ones(10 * n), endpoints), shape=(n, n))
    graph = networkx.from_scipy_sparse_array(adjacency, create_using=networkx.DiGraph)
    return BenchmarkCase(
        f"{n:,} nodes, {adjacency.nnz:,} edges",
        lambda: pagerank(adjacency),
        {"NetworkX": lambda: networkx.pagerank(graph, tol=TOLERANCE / n)},
        lambda actual, expected: (
            np.abs(actual - [expected[node] for node in range(n)]).sum() < 1e-7
        ),
    )


BENCHMARKS = [Benchmark("pagerank", 1, prepare_pagerank)]
