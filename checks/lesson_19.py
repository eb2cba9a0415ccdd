"""Checks for the exercises on kernel PCA."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course_lib.embedding import PCA, KernelPCA, top_eigenvectors
from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)
from course_lib.practice.matching import match_any_column_sign, match_any_sign

KNOWN = np.array([[0, 0], [1, 1], [3, 0], [4, 2]])
NEW = np.array([[1, 0], [0, 1], [5, 5]])
WIDE_KNOWN = np.array([[0, 1, 2], [1, 0, 0], [2, 2, 1], [0.5, 1, 1], [3, 0, 1]])
WIDE_NEW = np.array([[1, 1, 1], [2, 0, 0.5]])


def compute_rbf(P: np.ndarray, Q: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(-gamma * np.sum((P[:, None] - Q) ** 2, axis=2))


def centre_matrix(K: np.ndarray, like: np.ndarray) -> np.ndarray:
    return K - K.mean(axis=1)[:, None] - like.mean(axis=0) + like.mean()


def sum_top_eigenvalues(K: np.ndarray, n_axes: int) -> float:
    return float(np.linalg.eigvalsh(K)[-n_axes:].sum())


def transform_rbf(known: np.ndarray, new: np.ndarray, gamma: float, n_axes: int = 2) -> np.ndarray:
    K = compute_rbf(known, known, gamma)
    values, vectors = np.linalg.eigh(centre_matrix(K, K))
    top = np.argsort(-values)[:n_axes]
    return centre_matrix(compute_rbf(new, known, gamma), K) @ vectors[:, top] / np.sqrt(values[top])


def compute_squared_offsets(known: np.ndarray, new: np.ndarray, gamma: float) -> np.ndarray:
    return (
        1
        - 2 * compute_rbf(new, known, gamma).mean(axis=1)
        + compute_rbf(known, known, gamma).mean()
    )


def sum_squared_coordinates(
    known: np.ndarray, new: np.ndarray, gamma: float, n_axes: int
) -> np.ndarray:
    return np.sum(transform_rbf(known, new, gamma, n_axes) ** 2, axis=1)


def compute_reconstruction_errors(
    known: np.ndarray, new: np.ndarray, gamma: float, n_axes: int
) -> np.ndarray:
    return compute_squared_offsets(known, new, gamma) - sum_squared_coordinates(
        known, new, gamma, n_axes
    )


def refit_for_each_row(known: np.ndarray, new: np.ndarray, gamma: float) -> list[np.ndarray]:
    return [KernelPCA(2, gamma=gamma).fit_transform(np.vstack([known, row]))[-1] for row in new]


def keep_matrix(K: np.ndarray, like: np.ndarray) -> np.ndarray:
    return K


def scale_eigenvectors(K: np.ndarray, count: int, power: float = 0.5) -> np.ndarray:
    eigenvalues, eigenvectors = top_eigenvectors(K, count)
    return eigenvectors * eigenvalues**power


def transform_kernel(
    K_new: np.ndarray,
    K: np.ndarray,
    count: int,
    centre_train: Callable[..., np.ndarray] = centre_matrix,
    centre_new: Callable[..., np.ndarray] = centre_matrix,
    power: float = -0.5,
) -> np.ndarray:
    return centre_new(K_new, K) @ scale_eigenvectors(centre_train(K, K), count, power)


def make_transformer(**replacements: Any) -> Callable[..., np.ndarray]:
    """Return the reference for 19.9, or a variant with one step of `transform_kernel` replaced."""

    def transform(X_train: np.ndarray, X_new: np.ndarray, degree: int, count: int) -> np.ndarray:
        K_new, K = ((X @ X_train.T + 1) ** degree for X in (X_new, X_train))
        return transform_kernel(K_new, K, count, **replacements)

    return transform


def make_transform_case(known: np.ndarray, new: np.ndarray) -> tuple:
    K = compute_rbf(known, known, 0.3)
    return compute_rbf(new, known, 0.3), K, scale_eigenvectors(centre_matrix(K, K), 2)


def divide_by_eigenvalues(Z: np.ndarray) -> np.ndarray:
    return Z / np.sum(Z**2, axis=0)


CENTRED_POINTS = KNOWN - KNOWN.mean(axis=0)
TRANSFORM_CASES = [make_transform_case(KNOWN, NEW), make_transform_case(WIDE_KNOWN, WIDE_NEW)]
UNCENTRED = "The kernel matrices are not centred. Centre both, with the training means."
NEW_UNCENTRED = "The kernel values of the new points are not centred. Centre them too."
OWN_MEANS = "Take the column means and the overall mean from the training kernel matrix."

TURNS: dict[str, Exercise] = {
    "19.T1": FunctionExercise(
        reference=lambda K, count: scale_eigenvectors(K, count),
        match=match_any_column_sign,
        tolerance=1e-7,
        cases=[(CENTRED_POINTS @ CENTRED_POINTS.T, count) for count in (2, 1)],
        forbidden=["compute_coordinates", "KernelPCA", "PCA"],
        mistakes=[
            Mistake(
                lambda K, count: scale_eigenvectors(K, count, 0),
                "These are the unit eigenvectors. Scale each one.",
            ),
            Mistake(
                lambda K, count: scale_eigenvectors(K / len(K), count),
                "Do not divide by n. The squared coordinates must add up to the eigenvalue.",
            ),
            Mistake(
                lambda K, count: scale_eigenvectors(K, count, 1),
                "You multiply by the eigenvalues. Use their square roots.",
            ),
            Mistake(
                lambda K, count: scale_eigenvectors(K, count, -0.5),
                "You divide by the square roots. Multiply by them.",
            ),
            Mistake(
                lambda K, count: scale_eigenvectors(K, count).sum(axis=1),
                "`@` adds the columns together. Use `*`, to keep them separate.",
            ),
        ],
        hints=[
            "Each column must have the length given by the square root of its eigenvalue.",
            "Multiply `eigenvectors` by `np.sqrt(eigenvalues)`.",
        ],
        success_message="You have the PCA coordinates, and you did not use the points.",
    ),
    "19.T2": FunctionExercise(
        reference=lambda K, K_train: centre_matrix(K, K_train),
        cases=[(KNOWN @ KNOWN.T, KNOWN @ KNOWN.T), (NEW @ KNOWN.T, KNOWN @ KNOWN.T)],
        forbidden=["centre_kernel", "center_kernel", "KernelCenterer"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda K, K_train: centre_matrix(K, K), OWN_MEANS),
            Mistake(
                lambda K, K_train: centre_matrix(K, K_train) - K_train.mean(),
                "The fourth term is missing. Add the overall mean.",
            ),
            Mistake(
                lambda K, K_train: K - K.mean(axis=1)[:, None],
                "The column means are missing. Subtract `K_train.mean(axis=0)`.",
            ),
            Mistake(
                lambda K, K_train: K - K.mean(axis=1)[:, None] + K_train.mean(),
                "Subtract the column means of `K_train` too.",
            ),
            Mistake(
                lambda K, K_train: centre_matrix(K, K_train) + 2 * K.mean(axis=1)[:, None],
                "You add the row means. Subtract them.",
            ),
            Mistake(
                lambda K, K_train: centre_matrix(K, K_train) - 2 * K_train.mean(),
                "You subtract the overall mean. Add it.",
            ),
            Mistake(
                lambda K, K_train: centre_matrix(K, K_train) - K_train.mean() + K.mean(),
                "Take the overall mean from `K_train`, not from `K`.",
            ),
            Mistake(
                lambda K, K_train: centre_matrix(K, K) - K.mean() + K_train.mean(),
                "Take the column means from `K_train`, not from `K`.",
            ),
        ],
        hints=[
            "`K_train.mean(axis=0)` gives the column means. `K_train.mean()` is the overall mean.",
            "Start from `K`. Subtract two kinds of mean, and add the third.",
        ],
        success_message="These are the dot products of the centred features.",
    ),
    "19.T3": FunctionExercise(
        reference=lambda K_new, K_train, Z: (
            centre_matrix(K_new, K_train) @ divide_by_eigenvalues(Z)
        ),
        cases=TRANSFORM_CASES,
        forbidden=["transform_new", "KernelPCA"],
        mistakes=[
            Mistake(lambda K_new, K, Z: K_new @ divide_by_eigenvalues(Z), NEW_UNCENTRED),
            Mistake(
                lambda K_new, K, Z: centre_matrix(K_new, K_new) @ divide_by_eigenvalues(Z),
                OWN_MEANS,
            ),
            Mistake(
                lambda K_new, K, Z: centre_matrix(K_new, K) @ Z * np.sum(Z**2, axis=0),
                "You multiply by the eigenvalues. Divide by them.",
            ),
            Mistake(
                lambda K_new, K, Z: centre_matrix(K_new, K) @ Z,
                "Divide `Z` by the eigenvalues first.",
            ),
            Mistake(
                lambda K_new, K, Z: centre_matrix(K_new, K) @ Z / np.linalg.norm(Z, axis=0),
                "You divide by the square roots. Divide `Z` by the eigenvalues themselves.",
            ),
        ],
        hints=[
            "`Z / eigenvalues` divides each column by its own eigenvalue.",
            "Multiply `centre_kernel(K_new, K_train)` by `alpha`, with `@`.",
        ],
        success_message="A new point needs only its kernel values with the training points.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "19.1": ValueExercise(
        expected=[[1, -1, 0], [-1, 2, -1], [0, -1, 1]],
        mistakes=[
            Mistake(
                [[-1, -3, -2], [-3, 0, -3], [-2, -3, -1]],
                "Your rows do not add up to zero. The formula has a fourth term.",
            ),
            Mistake(
                [[-3, -5, -4], [-5, -2, -5], [-4, -5, -3]],
                "Check the sign of the overall mean: it comes from (−m) times (−m).",
            ),
            Mistake(
                [[0, -2, -1], [-1, 2, -1], [1, 0, 2]],
                "That subtracts only the column means. Subtract the row means too, and add the "
                "overall mean.",
            ),
            Mistake(
                [[0, -1, 1], [-2, 2, 0], [-1, -1, 2]],
                "That subtracts only the row means. Subtract the column means too, and add the "
                "overall mean.",
            ),
            Mistake(
                [[-1, -2, 0], [-2, 2, 0], [0, 0, 3]],
                "You subtracted only the overall mean. Each row and each column has a mean too.",
            ),
            Mistake(
                [[1, -2, -2], [0, 2, -2], [2, 0, 1]],
                "You subtracted the column mean twice. One of the two must be the row mean.",
            ),
        ],
        hints=[
            "Write down the three row means and the overall mean first.",
            "From each entry, subtract its row mean and its column mean. Then add the overall "
            "mean.",
        ],
        success_message="You can centre the points by using only their dot products.",
    ),
    "19.2": ValueExercise(
        expected=np.array([2.0, 2.0, -4.0]),
        match=match_any_sign,
        tolerance=0.03,
        decimals=2,
        mistakes=[
            Mistake(
                [0.408, 0.408, -0.816], "That is the unit eigenvector. It still needs its scale."
            ),
            Mistake([4.9, 4.9, -9.8], "Give the eigenvector length 1 before you scale it."),
            Mistake([9.8, 9.8, -19.6], "The eigenvalue is a sum of squares. Scale by its root."),
            Mistake(
                [24, 24, -48], "That is the matrix times the vector. Use it to find the eigenvalue."
            ),
            Mistake([1, 1, -2], "That is the right pattern, but not the right scale."),
            Mistake(
                [1.155, 1.155, -2.309],
                "You scaled by the root of the variance. The eigenvalue is n times that.",
            ),
        ],
        hints=[
            "Multiply the vector by the matrix. How many times longer does it get?",
            "Scale the vector until its squares add up to the eigenvalue.",
        ],
        success_message="The eigenvector gives the pattern of the coordinates, and the eigenvalue"
        " gives their scale.",
    ),
    "19.3": FunctionExercise(
        reference=lambda K, n_axes: (
            sum_top_eigenvalues(centre_matrix(K, K), n_axes) / np.trace(centre_matrix(K, K))
        ),
        tolerance=1e-7,
        cases=[
            (KNOWN @ KNOWN.T, 1),
            (compute_rbf(KNOWN, KNOWN, 0.2), 2),
            (compute_rbf(WIDE_KNOWN, WIDE_KNOWN, 0.5), 3),
        ],
        mistakes=[
            Mistake(
                lambda K, n_axes: sum_top_eigenvalues(K, n_axes) / np.trace(K),
                "Variance is measured from the mean. Centre the kernel first.",
            ),
            Mistake(
                lambda K, n_axes: sum_top_eigenvalues(centre_matrix(K, K), n_axes) / np.trace(K),
                "The total must come from the centred kernel too.",
            ),
            Mistake(
                lambda K, n_axes: 1.0, "Divide by the total of all the axes, not just those kept."
            ),
            Mistake(
                lambda K, n_axes: (
                    np.linalg.eigvalsh(centre_matrix(K, K))[-n_axes] / np.trace(centre_matrix(K, K))
                ),
                "That is the fraction of one component. Add the first `n_axes` of them.",
            ),
            Mistake(
                lambda K, n_axes: sum_top_eigenvalues(centre_matrix(K, K), n_axes) / len(K),
                "That is the variance kept. Divide it by the variance along all the axes.",
            ),
            Mistake(
                lambda K, n_axes: (
                    100
                    * sum_top_eigenvalues(centre_matrix(K, K), n_axes)
                    / np.trace(centre_matrix(K, K))
                ),
                "Give a fraction from 0 to 1, not a percentage.",
            ),
        ],
        hints=[
            "An eigenvalue of the centred kernel is n times the variance along its axis.",
            "Ask `top_eigenvectors` for all `len(K)` eigenvalues, and compare two sums.",
        ],
        success_message="The eigenvalues of the centred kernel show how the variance is divided "
        "in the "
        "feature space.",
    ),
    "19.4": FunctionExercise(
        reference=lambda known, new, gamma: transform_rbf(known, new, gamma),
        match=match_any_column_sign,
        tolerance=1e-6,
        cases=[(KNOWN, NEW, 0.2), (WIDE_KNOWN, NEW[:, [0, 1, 0]], 0.4)],
        mistakes=[
            Mistake(
                lambda known, new, gamma: transform_rbf(np.vstack([known, new]), new, gamma),
                "The bug is still there: the new points affect the components.",
            ),
            Mistake(
                lambda known, new, gamma: transform_rbf(new, new, gamma),
                "Those components were fitted to `new`. Fit them to `known`.",
            ),
            Mistake(
                lambda known, new, gamma: transform_rbf(known, new, 1 / known.shape[1]),
                "Pass `gamma` to the model. Otherwise it uses its default.",
            ),
            Mistake(
                lambda known, new, gamma: PCA(2).fit(known).transform(new),
                'This is linear PCA, the default in scikit-learn. Pass `kernel="rbf"`.',
            ),
            Mistake(
                lambda known, new, gamma: transform_kernel(
                    compute_rbf(new, known, gamma),
                    compute_rbf(known, known, gamma),
                    2,
                    centre_train=keep_matrix,
                    centre_new=keep_matrix,
                ),
                UNCENTRED,
            ),
            Mistake(
                lambda known, new, gamma: transform_kernel(
                    compute_rbf(new, known, gamma),
                    compute_rbf(known, known, gamma),
                    2,
                    centre_new=keep_matrix,
                ),
                NEW_UNCENTRED,
            ),
            Mistake(
                refit_for_each_row,
                "Each new point still affects its own components. Fit once, to `known` only.",
            ),
        ],
        hints=[
            "Which rows decide the components now? Which rows should decide them?",
            "`fit` and `transform` can receive different matrices.",
        ],
        success_message="The training data decides the components. New points are only "
        "transformed.",
    ),
    "19.5": ValueExercise(
        expected=[0.5483, 0.2376, 0.0164],
        decimals=3,
        item_names=["the fraction for 0.001", "the fraction for 0.1", "the fraction for 1"],
        tolerance=0.002,  # Wide enough for pandas, whose standard deviation divides by n - 1.
        mistakes=[
            Mistake([0.1416, 0.0169, 0.0113], "Those are for the raw columns. Standardise first."),
            Mistake([0.9836, 0.2936, 0.0166], "Those kernels have not been centred."),
            Mistake([0.0164, 0.2376, 0.5483], "Check the order: the smallest gamma first."),
            Mistake([54.833, 23.759, 1.643], "Give fractions from 0 to 1, not percentages."),
        ],
        hints=[
            "You need one kernel matrix for each gamma, and your function from 19.3.",
            "`rbf_kernel(standardize(chemistry), gamma=...)` makes the matrix.",
        ],
        success_message="A narrow kernel divides the variance among many components.",
    ),
    "19.6": FunctionExercise(
        reference=compute_reconstruction_errors,
        tolerance=1e-6,
        cases=[(KNOWN, NEW, 0.2, 1), (KNOWN, NEW, 0.5, 2), (WIDE_KNOWN, WIDE_NEW, 0.3, 3)],
        mistakes=[
            Mistake(
                lambda *case: 1 - sum_squared_coordinates(*case),
                "1 is the squared distance from zero, but the axes cross at the mean.",
            ),
            Mistake(
                lambda known, new, gamma, n_axes: compute_squared_offsets(known, new, gamma),
                "That is the squared distance to the mean. Subtract the squared coordinates.",
            ),
            Mistake(
                sum_squared_coordinates,
                "That is the sum of the squared coordinates. Subtract it from the squared "
                "distance to the mean.",
            ),
            Mistake(
                lambda *case: np.sqrt(compute_reconstruction_errors(*case)),
                "Leave the distance squared.",
            ),
            Mistake(
                lambda known, new, gamma, n_axes: compute_reconstruction_errors(
                    known, new, gamma, 2
                ),
                "You always keep two axes. Use `n_axes`.",
            ),
            Mistake(
                lambda known, new, gamma, n_axes: (
                    np.sum((new - known.mean(axis=0)) ** 2, axis=1)
                    - sum_squared_coordinates(known, new, gamma, n_axes)
                ),
                "Measure the distance to the mean in the feature space too.",
            ),
            Mistake(
                lambda known, new, gamma, n_axes: (
                    compute_reconstruction_errors(known, new, gamma, n_axes)
                    - compute_rbf(known, known, gamma).mean()
                ),
                "This squared distance has three terms. The term m·m is missing.",
            ),
            Mistake(
                lambda known, new, gamma, n_axes: (
                    compute_reconstruction_errors(known, new, gamma, n_axes)
                    + compute_rbf(new, known, gamma).mean(axis=1)
                ),
                "Expand (a − m)·(a − m) again. How often does a·m occur?",
            ),
        ],
        hints=[
            "By Pythagoras, two sides give the third. The coordinates give the side from the mean"
            " to the projection. Which other side can you get from dot products?",
            "Subtract the sum of the squared coordinates from (a − m)·(a − m). Here a·a is k(a, "
            "a), a·m is the mean of the kernel values of a with `known`, and m·m is the mean of "
            "the kernel matrix of `known`.",
        ],
        success_message="A large reconstruction error marks an outlier.",
    ),
    "19.7": ChoiceExercise(
        correct="b",
        wrong={
            "a": "That is the limit for ordinary PCA. How many axes did the 2-column rings give?",
            "c": "The eigenvectors come from the kernel matrix. How large is that?",
            "d": "The space is that large, but in how many directions can 200 points vary?",
        },
        hints=[
            "Which matrix's eigenvectors do we take?",
            "In how many directions can two points differ from their mean? And three points?",
        ],
        success_message="With a kernel, the rows limit the number of axes.",
    ),
    "19.8": ChoiceExercise(
        correct="d",
        wrong={
            "a": "Straight axes would do that. What are these points' kernel values?",
            "b": "The coordinate is a weighted sum of kernel values, and those fall with distance.",
            "c": "Even the nearest is about 49 away. What is its kernel value?",
        },
        hints=[
            "The model uses only a new point's kernel values with the training points.",
            "Calculate e to the power −2 × 49². Then compare the kernel values of the two points.",
        ],
        success_message="With the RBF kernel, all distant points get the same coordinates.",
    ),
    "19.9": MethodExercise(
        reference=make_transformer(),
        match=match_any_column_sign,
        tolerance=1e-6,
        stages=[
            Stage(
                "centred training samples, degree 1",
                [(CENTRED_POINTS, CENTRED_POINTS.copy(), 1, 1)],
                "Take the eigenvector with the largest eigenvalue (`eigh` lists it last), and "
                "check its scale. Return a matrix with one column.",
            ),
            Stage(
                "samples that are not centred",
                [(KNOWN * 1.0, KNOWN * 1.0, 1, 1)],
                "Subtract the row means and the column means of the kernel matrix, and add its "
                "overall mean.",
            ),
            Stage(
                "new samples",
                [(KNOWN * 1.0, NEW * 1.0, 1, 1)],
                "Compute the kernel of the new samples with the training samples. Centre it with "
                "the training means, and multiply it by alpha.",
            ),
            Stage(
                "higher degrees and several components",
                [(KNOWN * 1.0, NEW * 1.0, 2, 2), (WIDE_KNOWN, WIDE_NEW, 3, 3)],
                "Add 1 before the power, in both kernel matrices. Scale each column by its own "
                "eigenvalue, with the largest first.",
            ),
        ],
        forbidden=["center_kernel", "KernelCenterer", "KernelPCA", "PCA"],
        mistakes=[
            Mistake(make_transformer(centre_train=keep_matrix, centre_new=keep_matrix), UNCENTRED),
            Mistake(
                make_transformer(centre_new=keep_matrix),
                "Centre the kernel values of the new samples too. Take the training means from "
                "the kernel matrix before it is centred, because afterwards they are all 0.",
            ),
            Mistake(make_transformer(centre_new=lambda K, like: centre_matrix(K, K)), OWN_MEANS),
            Mistake(
                make_transformer(power=0),
                "You use the unit eigenvectors as alpha. Divide each by the square root of its "
                "eigenvalue.",
            ),
            Mistake(
                make_transformer(power=0.5),
                "You use the training coordinates as alpha. Divide them by the eigenvalues.",
            ),
            Mistake(
                make_transformer(power=-1),
                "You divide the unit eigenvectors by the eigenvalues. Divide by their square "
                "roots.",
            ),
        ],
        hints=[
            "Build two kernel matrices: training with training, and new with training. Centre "
            "both with the training means.",
            "Get alpha from the eigenvectors of the first matrix. Multiply the second matrix by "
            "alpha.",
        ],
        success_message="You have written kernel PCA, with both `fit` and `transform`.",
    ),
}
