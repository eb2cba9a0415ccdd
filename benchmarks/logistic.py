"""Logistic regression, against each of scikit-learn's solvers at its most favourable tolerance."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import linear_model
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss

from benchmarks import inputs
from benchmarks.case import Benchmark, BenchmarkCase, ResultMismatchError
from benchmarks.measurement import time_call
from course_lib.models import LogisticRegression
from course_lib.validation import Matrix

LOSS_TOLERANCE = 1e-6


def generate_dense(scale: float) -> tuple[np.ndarray, np.ndarray]:
    return make_classification(round(20_000 * scale), 50, n_informative=20, random_state=0)


def generate_sparse(scale: float) -> tuple[Matrix, np.ndarray]:
    X = inputs.generate_term_weights(scale)
    return X, np.resize(inputs.load_speech_paragraphs()[1], X.shape[0]) > 1900


def prepare_logistic(
    generate: Callable[[float], tuple[Matrix, np.ndarray]], scale: float
) -> BenchmarkCase:
    X, y = generate(scale)

    def compute_loss(model: Any) -> float:
        return log_loss(y, model.predict_proba(X), normalize=False) + (model.coef_**2).sum() / 2

    def compare_losses(actual: Any, expected: Any) -> bool:
        return bool(np.isclose(compute_loss(actual), compute_loss(expected), rtol=LOSS_TOLERANCE))

    peers = _tune_solvers(X, y, partial(compare_losses, LogisticRegression().fit(X, y)))
    description = f"{inputs.format_shape(X)}, {len(np.unique(y))} classes"
    return BenchmarkCase(description, lambda: LogisticRegression().fit(X, y), peers, compare_losses)


def _tune_solvers(
    X: Matrix, y: np.ndarray, is_converged: Callable[[Any], bool]
) -> dict[str, Callable[[], Any]]:
    """Each solver at the loosest tolerance that reaches the loss, unless it is much slower."""
    solvers = ["newton-cg", "lbfgs", "newton-cd"]
    solvers += [] if sparse.issparse(X) else ["newton-cholesky", "newton-cd-gram"]
    peers: dict[str, Callable[[], Any]] = {}
    best_seconds = np.inf
    for solver in solvers:
        for tol in 10.0 ** -np.arange(2, 11):
            model = linear_model.LogisticRegression(alpha=1, solver=solver, tol=tol, max_iter=1000)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                seconds = time_call(partial(model.fit, X, y))[1]
            if is_converged(model):
                peers[f"scikit-learn, {solver}"] = partial(model.fit, X, y)
                best_seconds = min(best_seconds, seconds)
                break
            if seconds > 0.1 + 2 * best_seconds:
                break
    if not peers:
        raise ResultMismatchError("No scikit-learn solver reaches the same logistic loss.")
    return peers


BENCHMARKS = [
    Benchmark("logistic-dense", 1, partial(prepare_logistic, generate_dense)),
    Benchmark("logistic-digits", 1, partial(prepare_logistic, inputs.generate_digits)),
    Benchmark("logistic-sparse", 1, partial(prepare_logistic, generate_sparse)),
]
