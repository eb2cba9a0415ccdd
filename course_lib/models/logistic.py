"""Logistic regression, for two classes or many (lesson 23)."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from course_lib import validation
from course_lib.distance import choose_offset, subtract_offset
from course_lib.models.evaluation import encode_classes
from course_lib.models.newton import NewtonSolver
from course_lib.validation import Matrix, SparseInputMixin

MAX_CLASSES = 1000


def sigmoid(scores: Any) -> np.ndarray:
    """1 / (1 + e⁻ˢ), for a number or for each entry of an array."""
    scores = _validate_scores(scores)
    # For s < 0 this is eˢ / (1 + eˢ), the same value, so no exponent is positive.
    return np.exp(np.minimum(scores, 0)) / (1 + np.exp(-np.abs(scores)))


def softmax(scores: Any, axis: int = -1) -> np.ndarray:
    """eˢ / Σ eˢ along `axis`: each row of scores becomes probabilities that sum to 1."""
    scores = _validate_scores(scores)
    largest = scores.max(axis=axis, keepdims=True)
    if np.isinf(largest).any():
        raise ValueError(
            "The largest score of a row is infinite. Look for an earlier overflow, or for a mask "
            "that sets a whole row to -inf."
        )
    powers = np.exp(scores - largest)  # The shift cancels out, and prevents overflow.
    return powers / powers.sum(axis=axis, keepdims=True)


class LogisticRegression(ClassifierMixin, SparseInputMixin, BaseEstimator):
    """P(second class) = sigmoid(w·x + b); with more classes, the softmax of a score for each.

    Minimizes Σ -ln P(true class) + |w|² / 2C, so a smaller C means smaller weights and
    `C=np.inf` means no penalty. It stops when a Newton step lowers the loss by less than the
    fraction `tol`. Columns may be in any units, and sparse input stays sparse. `fit` sets
    `classes_` (sorted), `coef_` (w) and `intercept_` (b): one row for two classes, else one each.
    """

    def __init__(self, C: float = 1.0, tol: float = 1e-10, max_iter: int = 100) -> None:
        self.C = C
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any) -> Self:
        validation.validate_number("C (np.inf for no penalty)", self.C, at_least=1e-100)
        validation.validate_number("tol", self.tol)
        validation.validate_integer("max_iter", self.max_iter)
        X = validation.validate_fit_input(self, X)
        codes, self.classes_ = validate_targets(y, X.shape[0])
        # A row for each class and a column for each point. Two classes need only the second row.
        targets = (codes == np.arange(len(self.classes_))[:, None]).astype(float)
        targets = targets[1:] if len(targets) == 2 else targets
        offset = choose_offset(X)
        weights = self._minimize_loss(subtract_offset(offset, X), targets)
        self.coef_ = weights[:, :-1]
        self.intercept_ = weights[:, -1] - self.coef_ @ offset
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """w·x + b: the log-odds of the second class, or with more classes a column for each."""
        scores = validation.validate_predict_input(self, X) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return a column of probabilities for each of `classes_`."""
        scores = self.decision_function(X)
        return sigmoid(np.column_stack([-scores, scores])) if scores.ndim == 1 else softmax(scores)

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable label for each row."""
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]

    def _minimize_loss(self, X: Matrix, y: np.ndarray) -> np.ndarray:
        """Lesson 23's loop, with a Newton step instead of learning rate · gradient."""
        penalty = np.append(np.full(X.shape[1], 1 / self.C), 0)  # The intercept is last.
        solver = NewtonSolver(X, penalty, self.tol)
        weights, scores = np.zeros((len(y), len(penalty))), np.zeros_like(y)
        loss, p = _compute_loss(scores, y, weights, penalty)
        stalled_count = 0
        for iteration in range(1, self.max_iter + 1):
            self.n_iter_ = iteration
            gradient = solver.sum_over_points(p - y) + penalty * weights  # Σ (p - y)·x + w / C
            step, score_step, decrease = solver.compute_step(gradient, p, scores, loss)
            # Line search: halve the step until the loss decreases, within rounding error.
            max_loss = loss + 1e-15 * (loss + np.abs(scores).sum())
            for rate in 0.5 ** np.arange(50):
                new_weights, new_scores = weights + rate * step, scores + rate * score_step
                loss, p = _compute_loss(new_scores, y, new_weights, penalty)
                if loss <= max_loss - 2e-4 * rate * decrease:
                    break
            weights, scores = new_weights, new_scores
            if decrease <= self.tol * loss:
                if np.abs(score_step).max() < 0.1:
                    return weights
                stalled_count += 1  # The loss is constant while scores grow: partial separation.
            if np.isinf(self.C) and (stalled_count == 3 or _is_separated(scores, y)):
                message = (
                    "The classes are separable, wholly or in part, so with C=inf the loss has no "
                    "minimum and fitting was stopped. Use a penalty, such as C=1."
                )
                break
        else:
            message = (
                f"The weights did not converge in max_iter={self.max_iter} steps. "
                "Raise max_iter, standardize the columns, or lower C."
            )
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return weights


def _compute_loss(
    scores: np.ndarray, y: np.ndarray, weights: np.ndarray, penalty: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the loss, including |w|² / 2C, and the probabilities p.

    two classes   loss = Σ ln(1 + eˢ) - y·s         p = eˢ / (1 + eˢ)
    more          loss = Σ ln(Σ eˢ) - y·s           p = eˢ / Σ eˢ
    """
    is_binary = len(y) == 1
    largest = np.maximum(scores, 0) if is_binary else scores.max(axis=0)
    powers = np.exp(scores - largest)
    totals = 1 + np.exp(-np.abs(scores)) if is_binary else powers.sum(axis=0)
    loss = np.log(totals).sum() - np.vdot(y, scores) + largest.sum()
    return loss + np.vdot(weights, penalty * weights) / 2, powers / totals


def _is_separated(scores: np.ndarray, y: np.ndarray) -> bool:
    """Return whether every point's true class has the strictly highest score."""
    if len(y) == 1:
        return bool((scores * (2 * y - 1)).min() > 1e-6)
    margins = (scores * y).sum(axis=0) - np.where(y, -np.inf, scores).max(axis=0)
    return bool(margins.min() > 1e-6)


def _validate_scores(scores: Any) -> np.ndarray:
    scores = np.asarray(scores, dtype=float)
    if np.isnan(scores).any():
        raise ValueError("A score is NaN. Look for a missing value, or lower the learning rate.")
    return scores


def validate_targets(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    # NumPy would convert NaN in a list of strings to the string "nan".
    is_flat_list = isinstance(y, list) and np.ndim(y) == 1
    codes, classes = encode_classes(y if is_flat_list else column_or_1d(y, warn=True), "y", n_rows)
    if classes.dtype.kind == "f" and np.isinf(classes).any():
        raise ValueError("y contains infinity, which is not a class. Drop those rows.")
    check_classification_targets(classes[:20])  # Enough to detect continuous values.
    if len(classes) > MAX_CLASSES:
        raise ValueError(f"y has {len(classes):,} classes; the limit is {MAX_CLASSES:,}. Bin them.")
    if len(classes) < 2:
        raise ValueError(f"y has one class only, {classes[0]}. Give examples of at least two.")
    return codes, classes
