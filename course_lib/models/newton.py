"""Newton steps for logistic regression: solve Hessian · step = -gradient (lesson 22).

Conjugate gradients need only Hessian-vector products. A preconditioner, an approximate inverse
Hessian, cancels the columns' units: it changes how quickly the step is found, not the step.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from course_lib.distance import compute_column_means, compute_squared_norms
from course_lib.validation import Matrix, convert_to_dense

# Above MAX_COLUMNS the preconditioner is diagonal, unless convergence is slow and a full one fits.
MAX_COLUMNS, MAX_HESSIAN_ENTRIES = 200, 4_000_000
SLOW_STEP_COUNT, MAX_CG_ITERATIONS = 12, 250
# The preconditioner is reused until some score has changed by this much.
MAX_SCORE_CHANGE = 3


class NewtonSolver:
    """Weights have a row for each class, with the intercept last; p has a column for each point."""

    def __init__(self, X: Matrix, penalty: np.ndarray, tol: float) -> None:
        self.X, self.X_transposed, self.penalty, self.tol = X, X.T, penalty, tol
        self.step_count, self.is_slow, self.cached_scores = 0, False, np.array(np.inf)

    def sum_over_points(self, coefficients: np.ndarray) -> np.ndarray:
        """Σ coefficient·(x, 1), for each class."""
        return np.column_stack([(self.X_transposed @ coefficients.T).T, coefficients.sum(axis=1)])

    def compute_step(
        self, gradient: np.ndarray, p: np.ndarray, scores: np.ndarray, loss: float
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """Return the step, its effect on the scores, and the predicted decrease in the loss."""
        if self.is_slow or np.abs(scores - self.cached_scores).max() > MAX_SCORE_CHANGE:
            self.preconditioner, self.cached_scores = self._build_preconditioner(p), scores
        self.step_count += 1
        self.is_slow |= self.step_count >= SLOW_STEP_COUNT
        step, score_step, decrease = np.zeros_like(gradient), np.zeros_like(p), 0.0
        residual = -gradient
        direction = self._apply_preconditioner(residual)
        error = initial_error = np.vdot(residual, direction)
        for _ in range(MAX_CG_ITERATIONS):
            score_direction = direction[:, :-1] @ self.X_transposed + direction[:, -1:]
            p_change = p * score_direction
            p_change -= p * p_change.sum(axis=0)
            hessian_product = self.sum_over_points(p_change) + self.penalty * direction
            curvature = np.vdot(direction, hessian_product)
            if curvature <= 0:
                break
            length = error / curvature
            step += length * direction
            score_step += length * score_direction
            decrease += length * error / 2
            residual -= length * hessian_product
            preconditioned = self._apply_preconditioner(residual)
            error, previous_error = np.vdot(residual, preconditioned), error
            # Solve to 10% far from the minimum, and to 0.001% near it.
            fraction = np.clip(np.sqrt(decrease / loss), 1e-5, 0.1)
            if error <= max(fraction * min(initial_error, 2 * decrease), 1e-6 * self.tol * loss):
                return step, score_step, decrease
            direction = preconditioned + error / previous_error * direction
        self.is_slow = True
        return step, score_step, decrease

    def _apply_preconditioner(self, residual: np.ndarray) -> np.ndarray:
        step = self.preconditioner(residual)
        # Softmax ignores a shift common to all classes, so that component is kept at 0.
        return step if len(step) == 1 else step - step.mean(axis=0)

    def _build_preconditioner(self, p: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        curvatures, column_count = p * (1 - p) + 1e-16, self.X.shape[1]
        fits_in_memory = len(p) * column_count**2 <= MAX_HESSIAN_ENTRIES
        if column_count <= MAX_COLUMNS or (self.is_slow and fits_in_memory):
            inverses = np.array([self._invert_sampled_hessian(row) for row in curvatures])
            return lambda residual: np.matvec(inverses, residual)
        means, variances = self._column_moments
        totals = curvatures.sum(axis=1, keepdims=True)
        diagonal = totals * variances + self.penalty[:-1]
        diagonal[diagonal == 0] = 1

        def divide_by_diagonal(residual: np.ndarray) -> np.ndarray:
            """Treat the centred columns as uncorrelated."""
            step = (residual[:, :-1] - residual[:, -1:] * means) / diagonal
            return np.hstack([step, residual[:, -1:] / totals - step @ means[:, None]])

        return divide_by_diagonal

    def _invert_sampled_hessian(self, curvatures: np.ndarray) -> np.ndarray:
        """Invert Σ p(1 - p)·x·xᵀ + penalty, from points sampled in proportion to p(1 - p)."""
        sample_size, total = 500 + 20 * self.X.shape[1], curvatures.sum()
        rows, row_weights = np.arange(len(curvatures)), curvatures
        if len(rows) > sample_size:
            quantiles = (np.arange(sample_size) + 0.5) * total / sample_size
            rows, counts = np.unique_counts(np.searchsorted(np.cumsum(curvatures), quantiles))
            row_weights = counts * total / sample_size
        sample = np.column_stack([convert_to_dense(self.X[rows]), np.ones(len(rows))])
        sample *= np.sqrt(row_weights)[:, None]
        hessian = sample.T @ sample
        if len(missed := np.flatnonzero(hessian.diagonal() == 0)):  # columns of mostly zeros
            hessian[missed, missed] = total * self._column_moments[1][missed]
        hessian += np.diag(self.penalty)
        # Scale to a unit diagonal. The small ridge allows for duplicate columns.
        scales = np.sqrt(np.where(hessian.diagonal() > 0, hessian.diagonal(), 1))
        scales = np.outer(scales, scales)
        return np.linalg.inv(hessian / scales + 1e-11 * np.eye(len(scales))) / scales

    @cached_property
    def _column_moments(self) -> tuple[np.ndarray, np.ndarray]:
        means = compute_column_means(self.X)
        mean_squares = compute_squared_norms(self.X_transposed) / self.X.shape[0]
        return means, np.maximum(mean_squares - means**2, 0)
