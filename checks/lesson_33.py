"""Checks for lesson 33: measures of error, ridge regression and the lasso."""

from collections.abc import Callable
from functools import partial

import numpy as np

from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)

LIBRARY_RIDGE = ["Ridge", "RidgeCV", "ridge_regression", "LinearRegression", "ElasticNet"]
LIBRARY_LASSO = ["Lasso", "LassoCV", "LassoLars", "lasso_path", "ElasticNet", "enet_path"]
# Both matrices are standardised. Only the columns of the second are correlated.
Z_ORTHOGONAL = np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]])
Z_CORRELATED = np.array([[-1.0, -1], [-1, -1], [-1, 1], [1, -1], [1, 1], [1, 1]])
X_UNSCALED = np.array([[1.0, 30], [2, 10], [4, 50], [7, 40], [6, 90]])
Y_FOUR = np.array([7.0, 3, -4, -6])
Y_FIVE = np.array([3.0, 8, 9, 20, 12])
Y_SIX = np.array([-9.0, -5, 1, -2, 6, 9])
PENALISED_INTERCEPT = "The intercept has a penalty. Only the weights should have one."
INTERCEPT_LAST = "The intercept is last. Put it first."
INTERCEPT_MISSING = "These are only the weights. Put the intercept before them."
INTERCEPT_IS_MEAN = (
    "Your intercept is the mean target, which is right only for centred columns. "
    "Subtract `X.mean(axis=0) @ weights`."
)
HARD_THRESHOLD = "Values beyond the threshold must also move towards 0 by `alpha`."
NEGATIVE_VALUES = "Every negative value becomes 0. A value below `-alpha` must stay negative."
BASELINE_OF_PREDICTIONS = (
    "For R², the baseline's error comes from the targets and their own mean, "
    "not from the predictions."
)


def compute_r2(y: np.ndarray, predictions: np.ndarray) -> float:
    return 1 - np.mean((y - predictions) ** 2) / y.var()


def solve_ridge(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ y)


def apply_soft_threshold(value: float, alpha: float) -> float:
    return value - min(max(value, -alpha), alpha)


def prepend_intercept(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.append(y.mean() - X.mean(axis=0) @ weights, weights)


def prepend_ones(X: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(X)), X])


def fit_ridge(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return prepend_intercept(X, y, solve_ridge(X - X.mean(axis=0), y, alpha))


def fit_scaled_ridge(X: np.ndarray, y: np.ndarray, alpha: float, ddof: int = 0) -> np.ndarray:
    sd = X.std(axis=0, ddof=ddof)
    return prepend_intercept(X, y, fit_ridge(X / sd, y, alpha)[1:] / sd)


def compute_update(value: float, alpha: float, variance: float) -> float:
    return apply_soft_threshold(value, alpha) / variance


def fit_lasso(
    X: np.ndarray,
    y: np.ndarray,
    alpha: float,
    update: Callable[[float, float, float], float] = compute_update,
    pass_count: int = 200,
    excludes_feature: bool = True,
) -> np.ndarray:
    X_centred = X - X.mean(axis=0)
    covariances, products = X_centred.T @ X_centred / len(y), X_centred.T @ y / len(y)
    weights = np.zeros(X.shape[1])
    for _ in range(pass_count):
        previous = weights.tolist()
        for j in range(len(weights)):
            if excludes_feature:
                weights[j] = 0
            weights[j] = update(products[j] - covariances[j] @ weights, alpha, covariances[j, j])
        if weights.tolist() == previous:
            break
    return prepend_intercept(X, y, weights)


def make_diagonal_mistake(index: int, value: float, message: str) -> Mistake:
    """Return a mistake that sets entry `index` of the penalty's diagonal to `value`."""

    def fit_parameters(X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
        A = prepend_ones(X)
        diagonal = np.full(A.shape[1], float(alpha))
        diagonal[index] = value
        return np.linalg.solve(A.T @ A + np.diag(diagonal), A.T @ y)

    return Mistake(fit_parameters, message)


def make_intercept_mistakes(fit: Callable[..., np.ndarray]) -> list[Mistake]:
    return [
        Mistake(lambda X, y, alpha: np.roll(fit(X, y, alpha), -1), INTERCEPT_LAST),
        Mistake(lambda X, y, alpha: fit(X, y, alpha)[1:], INTERCEPT_MISSING),
        Mistake(lambda X, y, alpha: fit(X - X.mean(axis=0), y, alpha), INTERCEPT_IS_MEAN),
        Mistake(
            lambda X, y, alpha: fit(X, y - y.mean(), alpha),
            "Your intercept is for the centred target. Add the mean of the original `y`.",
        ),
        Mistake(
            lambda X, y, alpha: fit(X, y, 0),
            "This is least squares. The weights need the penalty `alpha`.",
        ),
    ]


TURNS: dict[str, Exercise] = {
    "33.T1": FunctionExercise(
        reference=compute_r2,
        cases=[
            (np.array([1.0, 3, 8]), np.array([2.0, 3, 5])),
            (np.array([0.0, 2, 4, 10]), np.array([9.0, 1, 5, 2])),
            (np.array([5.0, -1]), np.array([5.0, -1])),
        ],
        forbidden=["r2_score", "compute_r2"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda y, p: 1 - compute_r2(y, p),
                "This is the fraction of the error that remains. Subtract it from 1.",
            ),
            Mistake(lambda y, p: compute_r2(p, y), BASELINE_OF_PREDICTIONS),
            Mistake(
                lambda y, p: 1 - np.sum((y - p) ** 2) / np.sum((y - p.mean()) ** 2),
                BASELINE_OF_PREDICTIONS,
            ),
            Mistake(
                lambda y, p: 1 - np.sum((y - p) ** 2) / np.sum((p - y.mean()) ** 2),
                BASELINE_OF_PREDICTIONS,
            ),
            Mistake(
                lambda y, p: 1 - np.sum((y - p) ** 2) / np.sum(y**2),
                "Your baseline predicts 0. It should predict the mean of `y`.",
            ),
            Mistake(
                lambda y, p: 1 - np.abs(y - p).sum() / np.abs(y - y.mean()).sum(),
                "You use absolute residuals. R² uses their squares.",
            ),
            Mistake(
                lambda y, p: 1 - np.sum((y - p) ** 2) / y.var(),
                "One error is a sum and the other is a mean. Use two sums or two means.",
            ),
            Mistake(
                lambda y, p: 1 - np.mean((y - p) ** 2) / (len(y) * y.var()),
                "One error is a sum and the other is a mean. Use two sums or two means.",
            ),
            Mistake(
                lambda y, p: 1 - np.sqrt(1 - compute_r2(y, p)),
                "You compare two RMSEs. R² has no square root.",
            ),
            Mistake(
                lambda y, p: max(compute_r2(y, p), 0), "R² can be negative. Do not limit it to 0."
            ),
        ],
        hints=[
            "Both errors are sums of squared residuals. The baseline predicts `y.mean()`.",
            "Divide the model's error by the baseline's error, and subtract the result from 1.",
        ],
        success_message="R² is the fraction of the baseline's squared error that the model "
        "removes.",
    ),
    "33.T2": FunctionExercise(
        reference=solve_ridge,
        cases=[
            (Z_ORTHOGONAL, Y_FOUR, 4),
            (Z_CORRELATED, Y_SIX, 0.5),
            (Z_CORRELATED[:, :1], Y_SIX, 3),
        ],
        forbidden=[*LIBRARY_RIDGE, "solve_ridge"],
        mistakes=[
            Mistake(
                lambda X, y, alpha: np.linalg.solve(X.T @ X + alpha, X.T @ y),
                "You add `alpha` to every entry. Add it only to the diagonal, with `np.eye`.",
            ),
            Mistake(
                lambda X, y, alpha: solve_ridge(X, y, 0),
                "This is least squares. Add `alpha` to the diagonal.",
            ),
            Mistake(
                lambda X, y, alpha: solve_ridge(X, y, 1), "Multiply the identity matrix by `alpha`."
            ),
            Mistake(
                lambda X, y, alpha: solve_ridge(X, y, alpha * len(y)),
                "In this formula, `alpha` is not multiplied by the number of samples.",
            ),
            Mistake(
                lambda X, y, alpha: np.linalg.solve(X.T @ X + alpha * np.eye(len(X)), X.T @ y),
                "The identity matrix needs one row for each feature: `np.eye(X.shape[1])`.",
            ),
        ],
        hints=[
            "The matrix is `X.T @ X` plus `alpha` times the identity matrix.",
            "The identity matrix is `np.eye(X.shape[1])`. The vector on the right is `X.T @ y`.",
        ],
        success_message="Ridge regression is least squares with alpha added to the diagonal.",
    ),
    "33.T3": FunctionExercise(
        reference=apply_soft_threshold,
        cases=[(7.0, 3.0), (-6.0, 2.0), (1.0, 4.0), (-0.5, 1.5), (2.0, 2.0), (-3.0, 0.0)],
        forbidden=["apply_soft_threshold"],
        mistakes=[
            Mistake(lambda value, alpha: value * (abs(value) > alpha), HARD_THRESHOLD),
            Mistake(lambda value, alpha: value * (abs(value) >= alpha), HARD_THRESHOLD),
            Mistake(lambda value, alpha: max(value - alpha, 0), NEGATIVE_VALUES),
            Mistake(
                lambda value, alpha: max(abs(value) - alpha, 0),
                "The size is right, but the sign is lost. Multiply by `np.sign(value)`.",
            ),
            Mistake(
                lambda value, alpha: value - np.sign(value) * alpha,
                "A small value passes 0 and changes its sign. It must stop at 0.",
            ),
            Mistake(
                lambda value, alpha: (value - alpha) * (abs(value) > alpha),
                "A negative value moves away from 0. Add `alpha` to it instead.",
            ),
            Mistake(lambda value, alpha: np.sign(value) * max(value - alpha, 0), NEGATIVE_VALUES),
        ],
        hints=[
            "There are three cases: above `alpha`, below `-alpha`, and between the two.",
            "Subtract `alpha` from the absolute value, and use 0 if the result is negative. Then "
            "restore the sign.",
        ],
        success_message="Move towards 0 by alpha, and stop at 0.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "33.1": ValueExercise(
        expected=[2, 7**0.5, -0.4],
        decimals=2,
        item_names=["the MAE", "the RMSE", "R²"],
        mistakes=[
            Mistake([1, 7**0.5, -0.4], "For the MAE, take the absolute values before the mean."),
            Mistake(
                [8, 7**0.5, -0.4], "The MAE is a mean. Divide the sum by the number of samples."
            ),
            Mistake([2, 7, -0.4], "The second number is the MSE. Take its square root."),
            Mistake(
                [2, 28**0.5, -0.4], "For the RMSE, take the mean of the squares before the root."
            ),
            Mistake(
                [2, 28**0.5 / 4, -0.4],
                "For the RMSE, take the mean of the squares before the root.",
            ),
            Mistake(
                [2, 7**0.5, 1.4],
                "The third number is the ratio of the two errors. Subtract it from 1.",
            ),
            Mistake(
                [2, 7**0.5, 0.4],
                "Check the sign of R². Which has the larger squared error, the model or the "
                "baseline?",
            ),
            Mistake([2, 7**0.5, 0], "R² compares squared errors, and it can be negative."),
            Mistake([2, 7**0.5, 1 - 28 / 120], "For R², the baseline predicts the mean, not 0."),
            Mistake([2, 7**0.5, 1 - 28 / 12], BASELINE_OF_PREDICTIONS),
            Mistake([2, 7**0.5, 1 - 28 / 24], BASELINE_OF_PREDICTIONS),
        ],
        hints=[
            "Write the four residuals first. The MAE and the RMSE need nothing else.",
            "For R², also write the residuals of a baseline that always predicts the mean target.",
        ],
        success_message="A negative R² means a larger squared error than that of the mean.",
    ),
    "33.2": ValueExercise(
        expected=[-5, -2, -3, 0],
        item_names=[
            "least squares",
            "ridge regression",
            "the lasso with alpha = 2",
            "the lasso with alpha = 6",
        ],
        mistakes=[
            Mistake([5, 2, 3, 0], "Check the signs. The target falls when `x` rises."),
            Mistake([-5, -2, -3, 1], "The lasso never moves a weight past 0."),
            Mistake(
                [-5, -2, -7, -11],
                "The lasso moves a weight towards 0. For a negative weight, add `alpha`.",
            ),
            Mistake([-5, -2, -5, 0], HARD_THRESHOLD),
            Mistake([-5, -2, 0, 0], NEGATIVE_VALUES),
            Mistake(
                [-5, -2, -4.5, -3.5],
                "The lasso's loss has the factor 1 / (2n). So apply the threshold after you "
                "divide by `n`.",
            ),
            Mistake(
                [-5, -5 / 7, -3, 0],
                "For ridge regression, add `alpha` to the dot product of `x` with itself, and not"
                " to 1.",
            ),
            Mistake(
                [-5, -2.5, -3, 0],
                "The 2 in the lesson was the dot product of `x` with itself. Compute it for this "
                "`x`.",
            ),
        ],
        tolerance=0.02,
        hints=[
            "Compute two dot products: `x` with `y`, and `x` with itself.",
            "Ridge regression adds `alpha` to the denominator. The lasso applies soft "
            "thresholding to the least-squares weight.",
        ],
        success_message="Ridge regression multiplies a weight by a factor. The lasso subtracts "
        "from its size.",
    ),
    "33.3": FunctionExercise(
        reference=lambda Z, y: np.abs(Z.T @ y).max() / len(y),
        cases=[(Z_CORRELATED, Y_SIX), (Z_ORTHOGONAL, Y_FOUR), (Z_ORTHOGONAL[:, ::-1], 3 * Y_FOUR)],
        forbidden=LIBRARY_LASSO,
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda Z, y: np.abs(Z.T @ y).max(),
                "Divide the dot products by the number of samples.",
            ),
            Mistake(
                lambda Z, y: np.max(Z.T @ y) / len(y),
                "A large negative value also passes the threshold. Take the absolute values first.",
            ),
            Mistake(
                lambda Z, y: abs(np.max(Z.T @ y)) / len(y),
                "Take the absolute values before the maximum, and not after it.",
            ),
            Mistake(
                lambda Z, y: np.abs(Z.T @ y).min() / len(y),
                "This removes only the weakest feature. Every weight must be 0.",
            ),
            Mistake(
                lambda Z, y: np.abs(Z.T @ y).sum() / len(y),
                "This is larger than necessary. Each column is compared with `alpha` separately.",
            ),
            Mistake(
                lambda Z, y: np.abs(Z.T @ y) / len(y),
                "This is one limit for each column. Return the one that removes all of them.",
            ),
            Mistake(
                lambda Z, y: np.abs(Z.T @ y).max() / (2 * len(y)),
                "The 2 of the loss cancels in the derivative. Divide by `n` only.",
            ),
            Mistake(
                lambda Z, y: np.abs(Z.T @ y).max() / Z.shape[1],
                "Divide by the number of samples, and not by the number of features.",
            ),
            Mistake(
                lambda Z, y: np.abs(solve_ridge(Z, y, 0)).max(),
                "This is the largest weight of a fit with all the features. When the other "
                "weights are 0, each column is fitted to `y` alone.",
            ),
        ],
        hints=[
            "When all the weights are 0, what are the residuals? Which number goes into the soft "
            "threshold?",
            "`Z.T @ y / len(y)` holds that number for every column. Each must be between `-alpha`"
            " and `alpha`.",
        ],
        success_message="The column that is most strongly related to the target sets the limit.",
    ),
    "33.4": FunctionExercise(
        reference=fit_ridge,
        cases=[
            (np.array([[0.0], [1], [5]]), np.array([101.0, 104, 110]), 2),
            (X_UNSCALED, Y_FIVE, 10),
        ],
        forbidden=LIBRARY_RIDGE,
        tolerance=1e-6,
        mistakes=[
            Mistake(
                lambda X, y, alpha: solve_ridge(prepend_ones(X), y, alpha), PENALISED_INTERCEPT
            ),
            Mistake(
                lambda X, y, alpha: (
                    solve_ridge(prepend_ones(X), y - y.mean(), alpha)
                    + y.mean() * np.eye(X.shape[1] + 1)[0]
                ),
                "You centre only `y`, so the intercept still has a penalty. Centre `X` too, or "
                "remove that penalty.",
            ),
            Mistake(
                fit_scaled_ridge,
                "You standardise the features. This task uses them in their own units.",
            ),
            *make_intercept_mistakes(fit_ridge),
            make_diagonal_mistake(
                -1, 0, "You remove the penalty of the last weight. The intercept has index 0."
            ),
            make_diagonal_mistake(0, 1, "The intercept has a penalty of 1. Set that entry to 0."),
        ],
        hints=[
            "Print `penalty`. Which parameter does each value on its diagonal belong to?",
            "The first parameter is the intercept. Its entry in `penalty` should be 0.",
        ],
        success_message="The intercept has no penalty, so the zero point of the target does not "
        "matter.",
    ),
    "33.5": ValueExercise(
        expected=[-1.3072, 0.2876],
        decimals=2,
        item_names=["the R² of least squares", "the R² of ridge regression"],
        mistakes=[
            Mistake([0.857, 0.7682], "These are the scores on the training set. Use the test set."),
            Mistake(
                [0.2876, -1.3072], "Check the order: least squares first, then ridge regression."
            ),
            Mistake(
                [-0.8063, -0.6904],
                "The arguments of `r2_score` are swapped. The targets come first.",
            ),
            Mistake(
                [-1.3072, 0.3178],
                "Ridge regression received unscaled features. Put `StandardScaler` before it.",
            ),
            Mistake(
                [-1.3072, -0.3937],
                "This is `Ridge` with its default `alpha`. Use `RidgeCV` with the given values.",
            ),
            Mistake([1.3072, 0.2876], "Keep the sign: R² can be negative."),
            Mistake([1.2109, 0.6728], "These are the RMSEs. The task asks for R²."),
        ],
        hints=[
            "`make_pipeline(StandardScaler(), model)` has the methods `fit`, `predict` and "
            "`score`.",
            "Fit with `X_train` and `y_train`. For a regression, `score(X_test, y_test)` gives R².",
        ],
        success_message="With few samples, a penalty can turn a useless model into a usable one.",
    ),
    "33.6": ValueExercise(
        expected=["color_intensity", "proline"],
        mistakes=[
            Mistake(
                ["alcalinity_of_ash", "color_intensity", "proline"],
                "This selection comes from unscaled features, or from a smaller `alpha`. "
                "Standardise, and use 0.15.",
            ),
            Mistake(
                ["proline", "color_intensity"],
                "Give the names in the order of the table's columns.",
            ),
            Mistake(["proline"], "Too few features remain. Use `StandardScaler` and `alpha=0.15`."),
            Mistake([8, 11], "These are the indices of the columns. Give their names."),
        ],
        hints=[
            "In a fitted pipeline, `pipeline[-1].coef_` holds the weights of the last step.",
            "Compare the weights with 0 to make a mask. Apply the mask to `X_wine.columns`.",
        ],
        success_message="The selected features predict the target. They need not cause it.",
    ),
    "33.7": ChoiceExercise(
        correct="c",
        wrong={
            "a": "In the lesson, `s1` was related to the target, and still its weight returned to"
            " 0. Why?",
            "b": "This is a claim about a cause. In the generated studies, did the lasso always "
            "select the causes?",
            "d": "The 100 generated studies had the same truth. Did they all select the same "
            "features?",
        },
        hints=[
            "How is the number of rooms related to the floor area?",
            "The lasso minimises an error plus a penalty. Which statement says only that?",
        ],
        success_message="A weight of 0 is a statement about this model, and not about causes.",
    ),
    "33.8": ChoiceExercise(
        correct="a",
        wrong={
            "b": "What does the model predict when `alpha` is very large? Look at the right end "
            "of the validation curve.",
            "c": "Look at the lesson's ridge path, and follow the weight of `s4`.",
            "d": "That describes the lasso. Can 6 / (2 + alpha) be exactly 0?",
        },
        hints=[
            "Look at the ridge path and at the validation curve in the lesson.",
            "Which value of `alpha` gives the smallest possible training error?",
        ],
        success_message="A penalty accepts a higher training error, in the hope of a lower test "
        "error.",
    ),
    "33.9": MethodExercise(
        reference=fit_scaled_ridge,
        stages=[
            Stage(
                "standardised columns and a centred target",
                [(Z_ORTHOGONAL, Y_FOUR, 4), (Z_CORRELATED, Y_SIX, 2)],
                "Solve the ridge equations. Here the intercept is 0, and it comes first.",
            ),
            Stage(
                "a target that is not centred",
                [(Z_CORRELATED, Y_SIX + 50, 2)],
                "With centred columns, the intercept is the mean target.",
            ),
            Stage(
                "columns in other units",
                [(Z_CORRELATED * [10, 0.5], Y_SIX + 50, 2)],
                "Fit the standardised columns. Then divide each weight by its column's standard "
                "deviation.",
            ),
            Stage(
                "columns that are not centred",
                [(X_UNSCALED, Y_FIVE, 3)],
                "Subtract `X.mean(axis=0) @ weights` from the intercept, with the weights in the "
                "original units.",
            ),
        ],
        forbidden=[*LIBRARY_RIDGE, "StandardScaler"],
        tolerance=1e-6,
        mistakes=[
            Mistake(
                fit_ridge,
                "You apply the penalty in the original units. Standardise the columns first.",
            ),
            Mistake(
                lambda X, y, alpha: fit_ridge((X - X.mean(axis=0)) / X.std(axis=0), y, alpha),
                "These parameters are for the standardised columns. Convert them to the original "
                "units.",
            ),
            Mistake(
                lambda X, y, alpha: prepend_intercept(
                    X, y, fit_scaled_ridge(X, y, alpha)[1:] * X.var(axis=0)
                ),
                "You multiply the weights by the standard deviations. Divide instead.",
            ),
            Mistake(
                partial(fit_scaled_ridge, ddof=1),
                "Your standard deviation divides by n − 1. Use `X.std(axis=0)`, which divides by "
                "n.",
            ),
            *make_intercept_mistakes(fit_scaled_ridge),
        ],
        hints=[
            "Write the prediction as mean target + w × (x − mean) / sd. Which part multiplies "
            "`x`, and which part is constant?",
            "Divide the weights by `X.std(axis=0)`. The intercept is then `y.mean() - "
            "X.mean(axis=0) @ weights`.",
        ],
        success_message="Your model is fitted on standardised features, and can be used in the "
        "original units.",
    ),
    "33.10": MethodExercise(
        reference=fit_lasso,
        stages=[
            Stage(
                "uncorrelated standardised columns",
                [(Z_ORTHOGONAL, Y_FOUR, 1), (Z_ORTHOGONAL, -Y_FOUR, 2)],
                "Apply soft thresholding to each column's dot product with the residuals, divided"
                " by n. The intercept comes first.",
            ),
            Stage(
                "correlated columns",
                [(Z_CORRELATED, Y_SIX, 1)],
                "Compute the residuals again for each weight, without that feature. Make 200 "
                "passes.",
            ),
            Stage(
                "columns in other units",
                [(Z_CORRELATED * [10, 0.5], Y_SIX, 1)],
                "Apply the threshold first. Then divide by the column's variance.",
            ),
            Stage(
                "the intercept",
                [(X_UNSCALED, Y_FIVE, 2)],
                "Centre `X` and `y` before the passes. The intercept is `y.mean() - "
                "X.mean(axis=0) @ weights`.",
            ),
        ],
        forbidden=LIBRARY_LASSO,
        tolerance=1e-5,
        mistakes=[
            Mistake(
                partial(fit_lasso, pass_count=1),
                "You make only one pass. Correlated columns need many.",
            ),
            Mistake(
                partial(fit_lasso, excludes_feature=False),
                "Your residuals include feature `j` itself. Set its weight to 0 before you "
                "compute them.",
            ),
            Mistake(
                partial(
                    fit_lasso,
                    update=lambda value, alpha, variance: apply_soft_threshold(
                        value / variance, alpha
                    ),
                ),
                "You divide by the variance before the threshold. Apply the threshold first.",
            ),
            Mistake(
                partial(
                    fit_lasso,
                    update=lambda value, alpha, variance: apply_soft_threshold(value, alpha),
                ),
                "Divide each result of the threshold by the variance of its column.",
            ),
            Mistake(
                partial(
                    fit_lasso,
                    update=lambda value, alpha, variance: compute_update(
                        value, alpha, variance**0.5
                    ),
                ),
                "You divide by the standard deviation. Divide by the variance.",
            ),
            Mistake(
                partial(
                    fit_lasso,
                    update=lambda value, alpha, variance: max(value - alpha, 0) / variance,
                ),
                NEGATIVE_VALUES,
            ),
            Mistake(
                lambda X, y, alpha: fit_lasso(X, y, alpha / len(y)),
                "Divide the dot product by the number of samples before you apply the threshold.",
            ),
            Mistake(
                partial(
                    fit_lasso,
                    update=lambda value, alpha, variance: value * (abs(value) > alpha) / variance,
                ),
                HARD_THRESHOLD,
            ),
            *make_intercept_mistakes(fit_lasso),
        ],
        hints=[
            "Start from the lesson's two loops. Keep the original means, because the intercept "
            "needs them.",
            "`X.var(axis=0)` gives the variances. After the loops, the intercept is `y.mean() - "
            "X.mean(axis=0) @ weights`.",
        ],
        success_message="You have written the method that scikit-learn's `Lasso` uses.",
    ),
}
