"""Checks for the exercises on principal component analysis."""

import numpy as np

from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    OpenExercise,
    Stage,
    ValueExercise,
)
from course_lib.practice.matching import match_any_column_sign

NO_DIRECTION = "The zero vector has no direction. Give a vector whose length is not zero."
SMALLEST_EIGENVALUE = (
    "That is an eigenvector, but of the smaller eigenvalue: the direction of least variance."
)
NOT_AN_EIGENVECTOR = "The matrix changes the direction of this vector, so it is not an eigenvector."

MATRICES = [
    np.array([[1, 5], [2, 8], [6, 7], [7, 14]]),
    np.array([[2, 0, 9], [4, 1, 7], [9, 3, 8], [5, 7, 1], [0, 2, 2]]),
]


def validate_eigenvector(vector: np.ndarray) -> str | None:
    if not vector.any():
        return NO_DIRECTION
    C = np.array([[6, 2], [2, 3]])
    second_cosine, first_cosine = np.abs(
        vector / np.hypot(*vector) @ np.linalg.eigh(C).eigenvectors
    )
    min_cosine = np.cos(np.radians(1.2))
    if first_cosine >= min_cosine:
        return None
    if second_cosine >= min_cosine:
        return SMALLEST_EIGENVALUE
    x, y = C @ vector
    return f"{NOT_AN_EIGENVECTOR} It becomes ({x:.4g}, {y:.4g}). Try multiplying that."


def count_totals_below(variances: np.ndarray, share: float) -> int:
    "Count the running totals, in the given order, that are below `share` of the sum."
    return int(np.sum(np.cumsum(variances) < share * variances.sum()))


def find_components(X: np.ndarray) -> np.ndarray:
    return np.linalg.svd(X - X.mean(axis=0), full_matrices=False).Vh


def compute_coordinates(X: np.ndarray) -> np.ndarray:
    return (X - X.mean(axis=0)) @ find_components(X).T


def whiten(X: np.ndarray) -> np.ndarray:
    return compute_coordinates(X) / compute_coordinates(X).std(axis=0)


def project_rows(rows: np.ndarray, k: int) -> np.ndarray:
    axes = find_components(rows)[:k]
    return rows @ axes.T @ axes


def centre_columns(X: np.ndarray) -> np.ndarray:
    return X - X.mean(axis=0)


def multiply_repeatedly(C: np.ndarray, v: np.ndarray, step_count: int) -> np.ndarray:
    return np.linalg.matrix_power(C, step_count) @ v


def iterate_power(C: np.ndarray, v: np.ndarray, step_count: int, order: float = 2) -> np.ndarray:
    product = multiply_repeatedly(C, v, step_count)
    return product / np.linalg.norm(product, order)


def iterate_elementwise(C: np.ndarray, v: np.ndarray, step_count: int) -> np.ndarray:
    product = C**step_count * v
    return product / np.linalg.norm(product)


def iterate_squared(C: np.ndarray, v: np.ndarray, step_count: int) -> np.ndarray:
    for _ in range(step_count):
        v = C @ v / np.sum((C @ v) ** 2)
    return v


def reduce_dimensions(X_train: np.ndarray, X_new: np.ndarray, count: int) -> np.ndarray:
    return (X_new - X_train.mean(axis=0)) @ find_components(X_train)[:count].T


LIBRARY_DECOMPOSITIONS = [
    "PCA",
    "TruncatedSVD",
    "top_eigenvectors",
    "eig",
    "eigh",
    "eigsh",
    "svd",
    "svds",
]
CENTRED = [centre_columns(matrix) for matrix in MATRICES]
NEW_SAMPLES = np.array([[1.0, 4, 2], [8, 0, 5]])

TURNS: dict[str, Exercise] = {
    "18.T1": FunctionExercise(
        reference=lambda X: np.cov(X.T, bias=True),
        cases=[(matrix,) for matrix in MATRICES],
        forbidden=["cov", "compute_covariance"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda X: X.T @ X / len(X),
                "The product must use the centred columns. Subtract `X.mean(axis=0)` first.",
            ),
            Mistake(
                lambda X: np.cov(X.T, bias=True) * len(X),
                "These are sums of products. Divide by the number of rows.",
            ),
            Mistake(lambda X: np.cov(X.T), "You divide by n − 1. Here, divide by n."),
            Mistake(
                lambda X: np.cov(X.T, bias=True) * len(X) / X.shape[1],
                "You divide by the number of columns. Divide by the number of rows.",
            ),
            Mistake(
                lambda X: centre_columns(X) @ centre_columns(X).T / len(X),
                "This has one entry for each pair of rows. Put the transpose first.",
            ),
            Mistake(
                lambda X: (X - X.mean()).T @ (X - X.mean()) / len(X),
                "`X.mean()` is one number for the whole matrix. Use `axis=0`.",
            ),
        ],
        hints=[
            "`X.mean(axis=0)` gives the mean of each column.",
            "Multiply the transpose of `centred` by `centred`, with `@`. Divide by `len(X)`.",
        ],
        success_message="This matrix gives the variance along every direction.",
    ),
    "18.T2": FunctionExercise(
        reference=lambda C, v, step_count: iterate_power(C, v, step_count),
        cases=[
            (np.array([[5.0, 3], [3, 5]]), np.array([1.0, 0]), 1),
            (np.array([[4.0, -1, 0], [-1, 3, 1], [0, 1, 2]]), np.array([1.0, 2, 2]), 3),
        ],
        forbidden=[*LIBRARY_DECOMPOSITIONS, "iterate_power"],
        mistakes=[
            Mistake(multiply_repeatedly, "The vector grows at each step. Divide it by its length."),
            Mistake(
                lambda C, v, step_count: iterate_power(C, v, 1),
                "You do only one step. Is your `return` inside the loop?",
            ),
            Mistake(
                lambda C, v, step_count: (
                    (product := multiply_repeatedly(C, v, step_count)) / product.sum()
                ),
                "You divide by the sum of the entries. Divide by the length, `np.linalg.norm(v)`.",
            ),
            Mistake(
                lambda C, v, step_count: multiply_repeatedly(C / len(v), v, step_count),
                "`len(v)` is the number of entries. The length is `np.linalg.norm(v)`.",
            ),
            Mistake(iterate_squared, "You divide by the squared length. Take its square root."),
            Mistake(
                lambda C, v, step_count: C @ iterate_power(C, v, step_count - 1),
                "Multiply first. Then divide by the length of the new vector.",
            ),
            Mistake(iterate_elementwise, "`*` multiplies element by element. Write `C @ v`."),
            Mistake(
                lambda C, v, step_count: multiply_repeatedly(C / np.linalg.norm(C), v, step_count),
                "You divide by the norm of `C`. Divide by the length of the new `v`.",
            ),
        ],
        hints=[
            "A matrix times a vector is written with `@`, not with `*`.",
            "The first line replaces `v` by `C @ v`. The second divides `v` by its own length.",
        ],
        success_message="Multiply, scale to length 1, and repeat.",
    ),
    "18.T3": FunctionExercise(
        reference=lambda X, v: X - np.outer(X @ v, v),
        cases=[(CENTRED[0], np.array([0.6, 0.8])), (CENTRED[1], np.array([2, -1, 2]) / 3)],
        forbidden=["subtract_projections"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda X, v: np.outer(X @ v, v),
                "These are the projections. Subtract them from `X`.",
            ),
            Mistake(
                lambda X, v: X - (X @ v)[:, None],
                "You subtract the coordinates. A projection is the coordinate times `v`.",
            ),
            Mistake(
                lambda X, v: X - (X @ v) * v,
                "The shapes do not match. Make the coordinates a column, with `[:, None]`.",
            ),
            Mistake(
                lambda X, v: X - X * v * v,
                "A coordinate is a dot product. Use `X @ v`, not `X * v`.",
            ),
            Mistake(lambda X, v: X + np.outer(X @ v, v), "You add the projections. Subtract them."),
            Mistake(
                lambda X, v: X - v, "Multiply `v` by each row's coordinate before you subtract it."
            ),
        ],
        hints=[
            "`X @ v` gives the coordinate of every row.",
            "The projections are `coordinates[:, None] * v`. Subtract them from `X`.",
        ],
        success_message="The remainder has no variance along `v`.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "18.1": ValueExercise(
        expected=[[5, -4], [-4, 4]],
        tolerance=0.04,
        mistakes=[
            Mistake(
                [5, -4, -4, 4], "The values are right. Give them as two rows: `[[a, b], [c, d]]`."
            ),
            Mistake(
                [[5, 0], [0, 4]],
                "Those are only the variances. The other two entries are the mean of xy.",
            ),
            Mistake([[21, 12], [12, 20]], "These points are not centred. Subtract the mean first."),
            Mistake([[20, -16], [-16, 16]], "Those are sums. A covariance is a mean."),
            Mistake([[6.67, -5.33], [-5.33, 5.33]], "You divided by n − 1. Here, divide by n."),
            Mistake([[5, 4], [4, 4]], "When x is high, is y high or low? A covariance has a sign."),
            Mistake([[4, -4], [-4, 5]], "Check the order: the variance of x goes at the top left."),
        ],
        hints=[
            "Find the mean point, and subtract it from all four.",
            "Take the mean of x² for the top left, of y² for the bottom right, and of xy for the "
            "other two.",
        ],
        success_message="The variances are on the diagonal, and the covariance is in the other "
        "entries.",
    ),
    "18.2": OpenExercise(
        example=np.array([0.894, 0.447]),
        validator=validate_eigenvector,
        mistakes=[
            Mistake([1, -2], SMALLEST_EIGENVALUE),
            Mistake([1, 1], NOT_AN_EIGENVECTOR),
            Mistake([6, 2], NOT_AN_EIGENVECTOR),
            Mistake([0, 0], NO_DIRECTION),
        ],
        hints=[
            "The matrix changes (x, y) into (6x + 2y, 2x + 3y). The result must be a multiple of "
            "(x, y).",
            "Start at (1, 0), multiply three or four times, and watch x divided by y.",
        ],
        success_message="The eigenvector with the largest eigenvalue has the largest variance.",
    ),
    "18.3": FunctionExercise(
        reference=lambda variances, share: count_totals_below(np.sort(variances)[::-1], share) + 1,
        cases=[
            (np.array([6, 3, 1]), 0.8),
            (np.array([1, 2, 12, 5]), 0.5),
            (np.array([8, 4, 2, 2]), 0.75),
            (np.array([0.5, 3.0, 0.0, 2.5, 2.0]), 0.99),
        ],
        mistakes=[
            Mistake(
                lambda variances, share: count_totals_below(np.sort(variances)[::-1], share),
                "The count is too small by one. Index 0 of the running totals means one component.",
            ),
            Mistake(
                lambda variances, share: count_totals_below(variances, share) + 1,
                "The variances can come in any order. Take the largest first.",
            ),
            Mistake(
                lambda variances, share: count_totals_below(np.sort(variances), share) + 1,
                "`np.sort` puts the smallest first. Reverse it with `[::-1]`.",
            ),
            Mistake(
                lambda variances, share: (
                    count_totals_below(np.sort(variances)[::-1], share + 1e-9) + 1
                ),
                'Reaching the fraction exactly is enough: the task says "at least".',
            ),
            Mistake(
                lambda variances, share: (
                    np.argmax(np.cumsum(np.sort(variances)[::-1]) >= share) + 1
                ),
                "The variances do not add up to 1. Divide by their total.",
            ),
        ],
        hints=[
            "Which component would you keep if you could keep only one? Which would be next?",
            "Sort from largest to smallest, take `np.cumsum`, and divide by the total. Find the "
            "first entry that reaches `share`.",
        ],
        success_message="The running totals of the eigenvalues show how many components you need.",
    ),
    "18.4": FunctionExercise(
        reference=lambda X, k: X.mean(axis=0) + project_rows(X - X.mean(axis=0), k),
        tolerance=1e-7,
        forbidden=["inverse_transform"],
        cases=[(np.array([[1, 5], [2, 6], [3, 7]]), 1), (MATRICES[0], 1), (MATRICES[1], 2)],
        mistakes=[
            Mistake(
                project_rows,
                "The bug is still there: this line passes through the origin, not through the "
                "mean.",
            ),
            Mistake(
                lambda X, k: project_rows(X - X.mean(axis=0), k),
                "You have reconstructed the centred points. Add the mean again.",
            ),
            Mistake(
                lambda X, k: X.mean(axis=0) + project_rows(X, k),
                "You add the mean at the end, but you did not subtract it at the start.",
            ),
            Mistake(
                lambda X, k: X.mean() + project_rows(X - X.mean(), k),
                "`X.mean()` is one number for the whole matrix. Use `axis=0` to get one for each "
                "column.",
            ),
            Mistake(
                lambda X, k: X,
                "That is `X` itself, as if every axis were kept. Keep only the first `k`.",
            ),
            Mistake(
                lambda X, k: X.mean(axis=0) + project_rows(X - X.mean(axis=0), 1),
                "You always keep one axis. Use `k`.",
            ),
        ],
        hints=[
            "Draw the three points and the three results. Which point do principal axes "
            "pass through?",
            "Subtract the mean before the projection, and add it afterwards.",
        ],
        success_message="The principal axes pass through the mean.",
    ),
    "18.5": ValueExercise(
        expected=[1, 8],
        item_names=["the original count", "the standardised count"],
        mistakes=[
            Mistake([8, 1], "Check the order: the count for the original columns comes first."),
            Mistake([0, 7], "Those are indices, counted from 0. Give the numbers of components."),
            Mistake([1, 7], "Look at the standardised total again. It is slightly below 90%."),
            Mistake([1, 1], "Fit a new PCA to the standardised matrix."),
            Mistake([1, 10], "That keeps 95% of the standardised variance. The task asks for 90%."),
        ],
        hints=[
            "Fit `PCA()` twice, to `chemistry` and to `standardize(chemistry)`.",
            "Give each model's `explained_variance_` to your function from 18.3.",
        ],
        success_message="Columns with large values dominate PCA, even when they are not important.",
    ),
    "18.6": FunctionExercise(
        reference=whiten,
        match=match_any_column_sign,
        tolerance=1e-6,
        cases=[(matrix,) for matrix in MATRICES],
        mistakes=[
            Mistake(
                compute_coordinates,
                "Those are the coordinates. Now give each column a variance of 1.",
            ),
            Mistake(
                lambda X: compute_coordinates(X) / compute_coordinates(X).var(axis=0),
                "Divide by the standard deviation, not by the variance.",
            ),
            Mistake(
                lambda X: compute_coordinates(X) / compute_coordinates(X).std(axis=0, ddof=1),
                "`explained_variance_` divides by n − 1, and the task asks for n.",
            ),
            Mistake(
                lambda X: (X - X.mean(axis=0)) / X.std(axis=0),
                "That scales the original columns. Compute the PCA coordinates first.",
            ),
            Mistake(
                lambda X: compute_coordinates(X) / compute_coordinates(X).std(),
                "`.std()` is one number for the whole matrix. Use `axis=0` to get one for each "
                "column.",
            ),
            Mistake(
                lambda X: X @ find_components(X).T / compute_coordinates(X).std(axis=0),
                "Coordinates are measured from the mean. Centre the rows first.",
            ),
            Mistake(
                lambda X: whiten(X / X.std(axis=0)),
                "Standardising first changes the axes. Find those of `X` as it is.",
            ),
            Mistake(
                lambda X: compute_coordinates(X / X.std(axis=0)),
                "You scale before PCA, so the variances are still unequal. Scale after PCA.",
            ),
            Mistake(
                lambda X: whiten(X)[:, ::-1],
                "Your columns are in reverse order. The axis of most variance comes first.",
            ),
        ],
        hints=[
            "There are two steps: a rotation and a scaling. Their order matters.",
            "`PCA().fit_transform(X)` gives the coordinates. Standardise those.",
        ],
        success_message="After rotating and scaling, the variance is 1 in every direction.",
    ),
    "18.7": ChoiceExercise(
        correct="d",
        wrong={
            "a": "Those two directions would be at right angles. Draw these two vectors. Are they?",
            "b": "A projection is (x·u) times u. What happens when you replace u by −u in both "
            "places?",
            "c": "A variance is a mean of squares. Can it be negative?",
        },
        hints=[
            "Draw both vectors from the origin.",
            "For the point (1, 2), compute the coordinate and the projection with each vector.",
        ],
        success_message="An axis is a line, and its sign is only a convention.",
    ),
    "18.8": ChoiceExercise(
        correct="a",
        wrong={
            "b": "PCA does not use the labels. Remember the penguins' bills.",
            "c": "The 95% is a total over all samples. Could one unusual sample have much of the "
            "error?",
            "d": "Look at the weights of the first iris component. How many measurements does it "
            "need?",
        },
        hints=[
            "Which information does PCA receive, and which error does it minimise?",
            "The mean, a point and its projection form a right triangle. Add its squared sides "
            "over all the points.",
        ],
        success_message="Explained variance measures only the total reconstruction error.",
    ),
    "18.9": MethodExercise(
        reference=reduce_dimensions,
        match=match_any_column_sign,
        tolerance=1e-4,
        stages=[
            Stage(
                "one component of centred data",
                [(CENTRED[0], CENTRED[0].copy(), 1)],
                "Run power iteration on the covariance matrix, and keep the vector at length 1. "
                "Return a matrix with one column.",
            ),
            Stage(
                "data that is not centred",
                [(MATRICES[0] * 1.0, MATRICES[0] * 1.0, 1)],
                "Subtract the mean of each column, both for the covariance and for the "
                "coordinates.",
            ),
            Stage(
                "new samples",
                [(MATRICES[1] * 1.0, NEW_SAMPLES, 1)],
                "Take the mean and the component from `X_train`. Apply both to `X_new`.",
            ),
            Stage(
                "several components",
                [(MATRICES[1] * 1.0, NEW_SAMPLES, count) for count in (2, 3)],
                "After each component, subtract the projections on it. Then compute the "
                "covariance matrix of the remainder.",
            ),
        ],
        forbidden=LIBRARY_DECOMPOSITIONS,
        mistakes=[
            Mistake(
                lambda X, X_new, count: X_new @ find_components(X)[:count].T,
                "The components are right. Subtract the training mean from `X_new` too.",
            ),
            Mistake(
                lambda X, X_new, count: centre_columns(X_new) @ find_components(X)[:count].T,
                "You centre `X_new` on its own mean. Use the mean of `X_train`.",
            ),
            Mistake(
                lambda X, X_new, count: X_new @ np.linalg.svd(X).Vh[:count].T,
                "Without centring, this is the truncated SVD. Subtract the training mean.",
            ),
            Mistake(
                lambda X, X_new, count: reduce_dimensions(X, X, count),
                "These are the coordinates of `X_train`. Return those of `X_new`.",
            ),
            Mistake(
                lambda X, X_new, count: np.tile(reduce_dimensions(X, X_new, 1), count),
                "You find the same component each time. Deflate the data, and compute its "
                "covariance matrix again.",
            ),
            Mistake(
                lambda X, X_new, count: find_components(X)[:count],
                "These are the components. Return the coordinates of `X_new` along them.",
            ),
        ],
        hints=[
            "Store the training mean. Then repeat three steps: covariance matrix, power "
            "iteration, deflation.",
            "Collect the components as the rows of a matrix. Multiply the centred `X_new` by its "
            "transpose.",
        ],
        success_message="You have written PCA, with both `fit` and `transform`.",
    ),
}
