import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_iris


@pytest.fixture(params=[np.array, sparse.csr_array], ids=["dense", "sparse"])
def to_matrix(request):
    """Converts rows, or one column of numbers, to a dense and then a sparse matrix."""
    return lambda rows: request.param(np.array(rows, dtype=float).reshape(len(rows), -1))


@pytest.fixture
def iris():
    return load_iris().data


@pytest.fixture
def mahout_points():
    """The nine points of Apache Mahout's clustering tests."""
    return np.array([[1, 1], [2, 1], [1, 2], [2, 2], [3, 3], [4, 4], [5, 4], [4, 5], [5, 5]])


@pytest.fixture(scope="session")
def documents():
    """Generated unit vectors like TF-IDF: 400 rows, 4 topics that each favour 50 of 3,000 words."""
    rng = np.random.default_rng(0)
    topics = np.arange(400) % 4
    X = np.zeros((400, 3000))
    for row, topic in zip(X, topics):
        row[rng.integers(3000, size=30)] = rng.random(30)
        row[50 * topic + rng.integers(50, size=20)] = rng.random(20)
    return sparse.csr_array(X / np.linalg.norm(X, axis=1, keepdims=True)), topics
