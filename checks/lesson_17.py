"""Checks for the exercises on kernels."""

from collections.abc import Callable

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

NOT_THE_CUBE = "The dot products of your rows are not the cubes of the original dot products."
ZERO_DIRECT_DISTANCE = (
    "Here a and c are at most 1 apart, so their distance is 0. No path can be shorter than that."
)
LONG_INDIRECT_PATH = "One part of the path through b is already as long as the direct path. Move b."


def compute_cubic_products(P: np.ndarray, scale: float) -> np.ndarray:
    x1, x2 = P.T
    return np.column_stack([x1**3, scale * x1**2 * x2, scale * x1 * x2**2, x2**3])


def validate_cube_features(features: np.ndarray, P: np.ndarray) -> str | None:
    return None if np.allclose(features @ features.T, (P @ P.T) ** 3, atol=1e-6) else NOT_THE_CUBE


def compute_squared_distances(K: np.ndarray) -> np.ndarray:
    return np.add.outer(np.diag(K), np.diag(K)) - 2 * K


def validate_triangle_violation(numbers: np.ndarray) -> str | None:
    a, b, c = numbers
    threshold = 1 + 1e-12  # In binary, 2.2 - 1.2 is slightly above 1.
    if abs(a - c) <= threshold:
        return ZERO_DIRECT_DISTANCE
    return LONG_INDIRECT_PATH if max(abs(a - b), abs(b - c)) > threshold else None


def solve_in_place(K: np.ndarray, y: np.ndarray, penalty: float) -> np.ndarray:
    K += penalty * np.eye(len(K))
    return np.linalg.solve(K, y)


def build_weights(intercept: float, X: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return np.append(intercept, X.T @ alpha)


def compute_distances(P: np.ndarray, Q: np.ndarray) -> np.ndarray:
    # The first call of `pairwise` imports pandas and scikit-learn, which takes over 0.1 s.
    return np.linalg.norm(P[:, None] - Q, axis=2)


def compute_rbf(P: np.ndarray, Q: np.ndarray, gamma: float, power: int = 2) -> np.ndarray:
    return np.exp(-gamma * compute_distances(P, Q) ** power)


def make_predictor(
    power: int = 2, subtracts_mean: bool = True, adds_mean: bool = True, is_diagonal: bool = True
) -> Callable[..., np.ndarray]:
    """Return the reference for 17.10, or a variant with one step replaced."""

    def predict(
        X_train: np.ndarray, y_train: np.ndarray, X_new: np.ndarray, gamma: float, penalty: float
    ) -> np.ndarray:
        K = compute_rbf(X_train, X_train, gamma, power)
        K = K + penalty * (np.eye(len(K)) if is_diagonal else 1)
        alpha = np.linalg.solve(K, y_train - subtracts_mean * y_train.mean())
        return compute_rbf(X_new, X_train, gamma, power) @ alpha + adds_mean * y_train.mean()

    return predict


predict_targets = make_predictor()
LIBRARY_KERNELS = ["polynomial_kernel", "rbf_kernel", "pairwise_kernels", "KernelRidge"]
POINTS = np.array([[0.0, 1], [1, 0.5], [1.5, 2]])
NEW_POINTS = np.array([[1.0, 1], [-0.5, 2]])
ZERO_MEAN_TARGETS = np.array([2.0, -3, 1])
UNSQUARED = "The RBF kernel uses the squared distance. Square the distances first."
EVERY_ENTRY = "You add the penalty to every entry. Multiply it by the identity matrix."

TURNS: dict[str, Exercise] = {
    "17.T1": FunctionExercise(
        reference=lambda A, y, penalty: np.linalg.solve(
            A.T @ A + penalty * np.eye(A.shape[1]), A.T @ y
        ),
        cases=[(POINTS, np.array([1, 5, 2]), 1), (POINTS, ZERO_MEAN_TARGETS, 0.25)],
        forbidden=["Ridge", "ridge_regression", "solve_ridge"],
        mistakes=[
            Mistake(lambda A, y, penalty: np.linalg.solve(A.T @ A + penalty, A.T @ y), EVERY_ENTRY),
            Mistake(
                lambda A, y, penalty: np.linalg.solve(A.T @ A, A.T @ y),
                "This is plain least squares. Add the penalty on the diagonal.",
            ),
            Mistake(
                lambda A, y, penalty: np.linalg.solve(A.T @ A + np.eye(2), A.T @ y),
                "Multiply the identity matrix by `penalty`.",
            ),
            Mistake(
                lambda A, y, penalty: np.linalg.solve(A.T @ A - penalty * np.eye(2), A.T @ y),
                "You subtract the penalty. Add it.",
            ),
            Mistake(
                lambda A, y, penalty: A.T @ A + np.eye(len(A)),
                "The shapes do not match. The identity needs `A.shape[1]` rows, and the right "
                "side is `A.T @ y`.",
            ),
        ],
        hints=[
            "`A.T @ A` has one row and one column for each column of `A`.",
            "Start from least squares. Add `penalty * identity` to the matrix on the left.",
        ],
        success_message="With a positive penalty, these equations always have one solution.",
    ),
    "17.T2": FunctionExercise(
        reference=lambda P, Q, degree: (P @ Q.T + 1) ** degree,
        cases=[(POINTS, NEW_POINTS, 2), (NEW_POINTS, POINTS, 3)],
        forbidden=[*LIBRARY_KERNELS, "compute_polynomial_kernel"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda P, Q, degree: (P @ Q.T) ** degree,
                "Add 1 to each dot product before the power.",
            ),
            Mistake(
                lambda P, Q, degree: (P @ Q.T) ** degree + 1,
                "You add 1 after the power. Add it before.",
            ),
            Mistake(
                lambda P, Q, degree: (P @ Q.T + 1) * degree,
                "`*` multiplies. A power is written `**`.",
            ),
            Mistake(
                lambda P, Q, degree: P @ Q.T + 1,
                "Raise the whole sum to the power `degree`. It needs brackets.",
            ),
            Mistake(lambda P, Q, degree: (P @ Q.T + 1) ** 2, "You always square. Use `degree`."),
            Mistake(
                lambda P, Q, degree: (Q @ P.T + 1) ** degree,
                "The result is transposed. Its rows must belong to `P`.",
            ),
            Mistake(
                lambda P, Q, degree: (P @ Q + 1) ** degree,
                "`@` combines rows with columns. Transpose `Q`.",
            ),
        ],
        hints=[
            "`P @ Q.T` holds the dot product of every row of `P` with every row of `Q`.",
            "Add 1 to that matrix. Then apply `** degree` to the sum.",
        ],
        success_message="A higher degree adds many features, and almost no work.",
    ),
    "17.T3": FunctionExercise(
        reference=lambda P, Q, gamma: compute_rbf(P, Q, gamma),
        cases=[(POINTS, NEW_POINTS, 0.5), (NEW_POINTS, POINTS, 2)],
        tolerance=1e-7,
        forbidden=[*LIBRARY_KERNELS, "compute_rbf_kernel"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda P, Q, gamma: compute_rbf(P, Q, gamma, 1), UNSQUARED),
            Mistake(
                lambda P, Q, gamma: compute_rbf(P, Q, -gamma),
                "The values grow with distance. The exponent needs a minus sign.",
            ),
            Mistake(
                lambda P, Q, gamma: -gamma * compute_distances(P, Q) ** 2,
                "This is only the exponent. Pass it to `np.exp`.",
            ),
            Mistake(
                lambda P, Q, gamma: compute_rbf(P, Q, 1),
                "Multiply the squared distances by `gamma`.",
            ),
            Mistake(
                lambda P, Q, gamma: compute_rbf(P, Q, 2 * gamma, 1),
                "The distances are doubled, not squared. Write `** 2` on the distances, inside "
                "`np.exp`.",
            ),
            Mistake(
                lambda P, Q, gamma: compute_rbf(P, Q, -(gamma**2)),
                "You square `-gamma` too. Square only the distances.",
            ),
            Mistake(
                lambda P, Q, gamma: compute_rbf(P, Q, gamma**2),
                "You square `gamma` too. Square only the distances.",
            ),
        ],
        hints=[
            "The squared distances are `pairwise(P, Q) ** 2`.",
            "Multiply them by `-gamma`, and pass the result to `np.exp`.",
        ],
        success_message="The kernel is 1 at distance 0, and it falls towards 0.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "17.1": ValueExercise(
        expected=[125, 0.368],
        tolerance=0.009,
        decimals=2,
        item_names=["the polynomial kernel", "the RBF kernel"],
        mistakes=[
            Mistake([64, 0.368], "The polynomial kernel adds 1 to the dot product."),
            Mistake([65, 0.368], "Add the 1 before you raise to the power."),
            Mistake([729, 0.368], "Look at the dot product again: one of its terms is negative."),
            Mistake([125, 0.729], "The RBF kernel uses the squared distance. Leave out the root."),
            Mistake(
                [125, 2.718], "The RBF kernel is never above 1. The exponent needs a minus sign."
            ),
            Mistake([125, 0.819], "Check the second difference. How far is it from −1 to 2?"),
            Mistake([0.368, 125], "Check the order: the polynomial kernel first."),
            Mistake(
                [125, 0.905], "That is e to the power −γ. Multiply γ by the squared distance first."
            ),
        ],
        hints=[
            "One kernel starts from the dot product, and the other from the squared distance.",
            "For the first, add 1 and cube. For the second, multiply by −0.1 and use `np.exp`.",
        ],
        success_message="Each value is a dot product of features that you did not compute.",
    ),
    "17.2": FunctionExercise(
        reference=lambda P: compute_cubic_products(P, np.sqrt(3)),
        validator=validate_cube_features,
        cases=[
            (np.array([[1, 2], [3, 1]]),),
            (np.array([[1, 0], [0, 2], [-1, 1], [2, -3], [0, 0]]),),
            (np.array([[0.5, -1.5], [2.0, 0.25], [-1.0, -1.0]]),),
        ],
        mistakes=[
            Mistake(
                lambda P: compute_cubic_products(P, 1),
                "The products are right, but two of them occur more than once in the cube.",
            ),
            Mistake(
                lambda P: compute_cubic_products(P, 3),
                "Both points have your factor 3, which gives 9 in the dot product. Their product "
                "must be 3.",
            ),
            Mistake(
                lambda P: compute_cubic_products(P, np.sqrt(2)),
                "The √2 belonged to the square. How often does each middle term occur in a cube?",
            ),
            Mistake(
                lambda P: compute_cubic_products(P, np.sqrt(3)).astype(P.dtype),
                "Your matrix stores integers, which removes the decimals. Use floats.",
            ),
        ],
        hints=[
            "Expand (s + t)³, then put s = a₁b₁ and t = a₂b₂.",
            "Split each of the four terms into a part with only a and the same part with only b. "
            "A number in front must be split equally too.",
        ],
        success_message="Expanding a polynomial kernel reveals its features.",
    ),
    "17.3": FunctionExercise(
        reference=lambda K, y, penalty: np.linalg.solve(K + penalty * np.eye(len(K)), y),
        forbidden=["KernelRidge", "Ridge"],
        cases=[
            (np.array([[2, 1], [1, 3]]), np.array([1, -1]), 2),
            (np.array([[4, 1, 0], [1, 2, 1], [0, 1, 3]]), np.array([1, 1, -1]), 0.5),
            (np.array([[1.0, 0.25], [0.25, 1.0]]), np.array([3.0, 0.5]), 0.1),
        ],
        mistakes=[
            Mistake(
                lambda K, y, penalty: np.linalg.solve(K + penalty, y),
                "The bug is still there: the penalty is added to every entry of `K`.",
            ),
            Mistake(
                lambda K, y, penalty: np.linalg.solve(K + np.eye(len(K)), y),
                "That is right only when the penalty is 1. Use the value that you are given.",
            ),
            Mistake(
                lambda K, y, penalty: np.linalg.solve(K, y),
                "Now there is no penalty at all. Add it on the diagonal.",
            ),
            Mistake(
                lambda K, y, penalty: np.linalg.solve(np.where(np.eye(len(K)), penalty, K), y),
                "You replace the diagonal of `K` with the penalty. Add the penalty to it.",
            ),
            Mistake(
                lambda K, y, penalty: np.linalg.solve(
                    (K + penalty * np.eye(len(K))).astype(K.dtype), y
                ),
                "A copy of an integer `K` cannot store the decimals of the penalty. Use floats.",
            ),
            Mistake(
                lambda K, y, penalty: np.linalg.solve(K.T @ K + penalty * np.eye(len(K)), K.T @ y),
                "That is ordinary ridge on `K`. But `K` holds the dot products already.",
            ),
            Mistake(
                solve_in_place,
                "`+=` changes `K`, and a matrix of integers cannot store decimals. Use `+`.",
            ),
        ],
        hints=[
            "Print `K + 2`. Is that the matrix in the lesson's formula?",
            "The penalty belongs on the diagonal only. `np.eye` has ones there and nowhere else.",
        ],
        success_message="Adding λI changes only the diagonal. Adding a number changes every entry.",
    ),
    "17.4": ValueExercise(
        expected=0.36062,
        tolerance=0.001,
        decimals=3,
        mistakes=[
            Mistake(0.98597, "These are the raw measurements. Standardise them first."),
            Mistake(
                0.46376,
                "You scale the test rows with their own mean and standard deviation. Pass `like=`.",
            ),
            Mistake(
                0.36430, "You standardised before splitting, so the test rows affected the scale."
            ),
            Mistake(0.28382, "That is the error on the training rows."),
            Mistake(1.0, "Every score is 0. Did you standardise the test rows as well?"),
            Mistake(0.13004, "That is the mean squared error. Take its root."),
            Mistake(0.26038, "You took the signs of the scores. Use the scores themselves."),
        ],
        hints=[
            "You need two kernel matrices: training against training, and test against training.",
            "Use `standardize(chemistry[test], like=chemistry[train])`. Solve for α with the "
            "first matrix, and multiply the second by it to get the scores.",
        ],
        success_message="The RBF kernel uses a distance, so it depends on the units.",
    ),
    "17.5": FunctionExercise(
        reference=compute_squared_distances,
        cases=[
            (np.array([[1, 2], [2, 13]]),),
            (np.array([[4, -2, 0], [-2, 2, 3], [0, 3, 9]]),),
            (np.array([[1.0, 0.25], [0.25, 1.0]]),),
        ],
        mistakes=[
            Mistake(
                lambda K: np.sqrt(compute_squared_distances(K)), "Leave the distances squared."
            ),
            Mistake(lambda K: 2 - 2 * K, "That holds only if every mapped point has length 1."),
            Mistake(
                lambda K: compute_squared_distances(K) + K,
                "A point's distance to itself must be 0. How often does p·q occur in the squared "
                "distance?",
            ),
            Mistake(
                lambda K: 2 * np.diag(K) - 2 * K,
                "You use one point's squared length twice. Make one copy a column: `[:, None]`.",
            ),
            Mistake(
                lambda K: compute_squared_distances(K) + 4 * K,
                "A point's distance to itself must be 0. Check the sign of the term with p·q.",
            ),
            Mistake(
                lambda K: compute_squared_distances(K @ K.T),
                "You treat the rows of `K` as points. Its entries are dot products already.",
            ),
            Mistake(
                lambda K: np.add.outer(np.diag(K) ** 2, np.diag(K) ** 2) - 2 * K,
                "The diagonal holds squared lengths already. Do not square them again.",
            ),
        ],
        hints=[
            "The squared distance from p to q is (p − q)·(p − q). Expand it.",
            "Entry (i, j) needs `K[i, i]`, `K[j, j]` and `K[i, j]`. You can use two loops, or "
            "`np.diag(K)`, which gives the whole diagonal.",
        ],
        success_message="Dot products are enough to give every distance.",
    ),
    "17.6": OpenExercise(
        example=np.array([3.0, 3.9, 4.8]),
        validator=validate_triangle_violation,
        mistakes=[
            Mistake([0, 0.5, 1], ZERO_DIRECT_DISTANCE),
            Mistake([0, 2, 4], LONG_INDIRECT_PATH),
        ],
        hints=[
            "Only two different distances are possible here. Calculate both.",
            "Make the distances from a to b and from b to c zero, but not the distance from a to "
            "c.",
        ],
        success_message="Not every measure of similarity is a kernel.",
    ),
    "17.7": ChoiceExercise(
        correct="c",
        wrong={
            "a": "That multiplies the implicit features. Are they ever stored?",
            "b": "Each dot product takes longer. But how many entries of `K` does it fill?",
            "d": "The lesson ran that kernel on a laptop. What shape was its matrix?",
        },
        hints=["What does one entry of `K` describe?", "Write down the shape of `K` each time."],
        success_message="The size of the kernel matrix depends only on the number of rows.",
    ),
    "17.8": ChoiceExercise(
        correct="b",
        wrong={
            "a": "A line would do that. What is the RBF kernel of two distant points?",
            "c": "That bird has the largest kernel value, but the terms are added, not averaged. "
            "How large is the value at 37 cm?",
            "d": "That would be useful, but the lesson's formula for a score does not contain the"
            " mean.",
        },
        hints=[
            "Write the score as a sum of α times a kernel value.",
            "Calculate the kernel value for two flippers that differ by 37 cm.",
        ],
        success_message="An RBF model is useful only near its training points.",
    ),
    "17.9": FunctionExercise(
        reference=lambda X, alpha, c: build_weights(c * alpha.sum(), X, alpha),
        cases=[
            (np.array([[2, 0], [1, 2], [0, 1]]), np.array([1, -0.5, 2]), 4),
            (np.array([[1, 0, 3], [-2, 1, 1]]), np.array([0.5, -2.0]), 0.5),
        ],
        mistakes=[
            Mistake(
                lambda X, alpha, c: build_weights(c, X, alpha),
                "The bug is still there: every training point adds its own multiple of c to the "
                "score.",
            ),
            Mistake(
                lambda X, alpha, c: build_weights(c * len(X), X, alpha),
                "Each point's c is multiplied by that point's α.",
            ),
            Mistake(
                lambda X, alpha, c: build_weights(alpha.sum(), X, alpha),
                "That is right only when c is 1.",
            ),
            Mistake(
                lambda X, alpha, c: build_weights(c * alpha.mean(), X, alpha),
                "The terms of the score are added, not averaged.",
            ),
            Mistake(
                lambda X, alpha, c: build_weights(c**0.5 * alpha.sum(), X, alpha),
                "That is the weight of the constant feature, √c. Multiply it by the feature.",
            ),
        ],
        hints=[
            "An intercept is the score of the point z = 0.",
            "Write the score as a sum of α times a kernel value, and expand the brackets.",
        ],
        success_message="With few features, the dual coefficients can be converted into weights.",
    ),
    "17.10": MethodExercise(
        reference=predict_targets,
        tolerance=1e-7,
        stages=[
            Stage(
                "predicting the training samples",
                [(POINTS, ZERO_MEAN_TARGETS, POINTS.copy(), 1, 1)],
                "Build the kernel matrix from the squared distances. Solve for alpha, and "
                "multiply the kernel matrix by it.",
            ),
            Stage(
                "new samples",
                [(POINTS, ZERO_MEAN_TARGETS, NEW_POINTS, 1, 1)],
                "Build a second kernel matrix, with one row for each new sample and one column "
                "for each training sample.",
            ),
            Stage(
                "other hyperparameters",
                [(POINTS, ZERO_MEAN_TARGETS, NEW_POINTS, 0.3, 0.1)],
                "Use `gamma` in both kernel matrices. Multiply the identity matrix by `penalty`.",
            ),
            Stage(
                "the mean target",
                [(POINTS, np.array([12, 7, 10]), NEW_POINTS, 0.5, 2)],
                "Subtract the mean target before you solve, and add it to the predictions.",
            ),
        ],
        forbidden=LIBRARY_KERNELS,
        mistakes=[
            Mistake(make_predictor(power=1), UNSQUARED),
            Mistake(
                lambda X, y, X_new, gamma, penalty: predict_targets(X, y, X_new, -gamma, penalty),
                "Your kernel grows with distance. The exponent needs a minus sign.",
            ),
            Mistake(make_predictor(is_diagonal=False), EVERY_ENTRY),
            Mistake(
                make_predictor(adds_mean=False),
                "You subtract the mean target. Add it to the predictions too.",
            ),
            Mistake(
                make_predictor(subtracts_mean=False),
                "You add the mean target, but you did not subtract it before solving.",
            ),
            Mistake(
                make_predictor(subtracts_mean=False, adds_mean=False),
                "You do not use the mean target. Subtract it before solving, and add it "
                "afterwards.",
            ),
            Mistake(
                lambda X, y, X_new, gamma, penalty: predict_targets(X, y, X_new, gamma, 1),
                "Your penalty is always 1. Multiply the identity matrix by `penalty`.",
            ),
            Mistake(
                lambda X, y, X_new, gamma, penalty: predict_targets(X, y, X_new, gamma, 0),
                "The penalty is missing. Add it on the diagonal of the training kernel matrix.",
            ),
        ],
        hints=[
            "You need two kernel matrices: training with training, and new with training.",
            "Solve for alpha with the first matrix and the centred targets. Multiply the second "
            "matrix by alpha, and add the mean.",
        ],
        success_message="You have fitted a model with infinitely many features.",
    ),
}
