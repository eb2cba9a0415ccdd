"""PCA and kernel PCA."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn import decomposition

from benchmarks import inputs
from benchmarks.case import Benchmark, BenchmarkCase
from course_lib.embedding import PCA, KernelPCA
from course_lib.validation import Matrix

N_COMPONENTS = 10


def generate_tall_matrix(scale: float) -> np.ndarray:
    return _generate_matrix(round(50_000 * scale), 50)


def generate_wide_matrix(scale: float) -> np.ndarray:
    return _generate_matrix(300, round(5000 * scale))


def _generate_matrix(row_count: int, column_count: int) -> np.ndarray:
    """Generated data whose column j has the variance 1 / j."""
    noise = np.random.default_rng(0).normal(size=(row_count, column_count))
    return noise / np.sqrt(np.arange(1, column_count + 1))


def prepare_pca(
    generate: Callable[[float], Matrix], solvers: list[str], scale: float
) -> BenchmarkCase:
    X = generate(scale)
    peers = {
        name: decomposition.PCA(N_COMPONENTS, svd_solver=name, random_state=0) for name in solvers
    }
    return BenchmarkCase(
        f"{inputs.format_shape(X)}, {N_COMPONENTS} axes",
        lambda: PCA(N_COMPONENTS).fit_transform(X),
        {f"scikit-learn, {name}": partial(peer.fit_transform, X) for name, peer in peers.items()},
        _compare_coordinates,
    )


def prepare_kernel_pca(scale: float) -> BenchmarkCase:
    X, gamma = inputs.generate_digits(np.sqrt(scale))[0], 0.1
    peer = decomposition.KernelPCA(2, kernel="rbf", gamma=gamma, eigen_solver="arpack")
    return BenchmarkCase(
        f"{inputs.format_shape(X)}, 2 axes",
        lambda: KernelPCA(2, gamma=gamma).fit_transform(X),
        {"scikit-learn, arpack": lambda: peer.fit_transform(X)},
        _compare_coordinates,
    )


def _compare_coordinates(actual: np.ndarray, expected: np.ndarray) -> bool:
    """Ignore each axis's sign. The 2% tolerance admits the approximate randomized solver."""
    errors = actual - expected * np.sign((actual * expected).sum(axis=0))
    return bool(np.linalg.norm(errors) < 0.02 * np.linalg.norm(actual))


BENCHMARKS = [
    Benchmark("pca-tall", 1, partial(prepare_pca, generate_tall_matrix, ["covariance_eigh"])),
    Benchmark("pca-wide", 1, partial(prepare_pca, generate_wide_matrix, ["arpack", "randomized"])),
    Benchmark("pca-sparse", 1, partial(prepare_pca, inputs.generate_term_weights, ["arpack"])),
    Benchmark("kernel-pca", 1, prepare_kernel_pca),
]
