"""Checks for lesson 08: normalisation."""

import numpy as np

from course_lib.distance import compute_norms, divide_rows, pairwise
from course_lib.features import normalize
from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)

LIBRARY_NORMALIZERS = ["normalize", "Normalizer"]
LIBRARY_NORMS = [*LIBRARY_NORMALIZERS, "norm", "vector_norm", "compute_norms", "pairwise"]
# The neighbours of these rows depend on the p of the norm, and on the p of the distance.
NORM_SENSITIVE_WEIGHTS = [[5, 0, 5], [9, 1, 7], [3, 3, 7], [6, 2, 7], [7, 8, 6]]
VECTOR = np.array([1, -4, 8])
ZERO_SUM = "A row can have a sum of 0 without being all zeros. Test its norm instead."


def find_neighbours(X: np.ndarray, p: float, excludes_empty: bool = True) -> np.ndarray:
    distances = pairwise(X, X, "minkowski", p)
    np.fill_diagonal(distances, np.inf)
    is_excluded = ~X.any(axis=1) & excludes_empty
    distances[:, is_excluded] = np.inf
    return np.where(is_excluded, -1, distances.argmin(axis=1))


def find_neighbours_without_duplicates(weights: np.ndarray, p: float) -> np.ndarray:
    distances = pairwise(normalize(weights, p), metric="minkowski", p=p)
    is_empty = ~weights.any(axis=1)
    distances[np.isclose(distances, 0) | is_empty] = np.inf
    return np.where(is_empty, -1, distances.argmin(axis=1))


def make_case(weights: list, p: float = 2) -> tuple:
    return np.array(weights, dtype=float), p


TURNS: dict[str, Exercise] = {
    "08.T1": FunctionExercise(
        reference=lambda x: normalize(x),
        cases=[(np.array([4, 3]),), (np.array([1.0, -2.0, 2.0]),), (np.array([0.1, 0, 0.2, 0.3]),)],
        forbidden=[*LIBRARY_NORMS, "normalize_vector"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda x: x / (x @ x), "You divide by the squared length. Take its square root."
            ),
            Mistake(
                lambda x: x / x.sum(),
                "You divide by the sum. The length is the square root of the sum of the squares.",
            ),
            Mistake(
                lambda x: x / np.abs(x).sum(),
                "You divide by the Manhattan length. Add the squares first, and take the square "
                "root last.",
            ),
            Mistake(
                lambda x: x / len(x),
                "`len(x)` is the number of values. You need the Euclidean length of the vector.",
            ),
            Mistake(lambda x: np.sqrt(x @ x), "This is the length. Divide `x` by it."),
            Mistake(lambda x: x * np.sqrt(x @ x), "You multiply by the length. Divide by it."),
            Mistake(
                lambda x: x / np.sqrt(x**2),
                "Your length has one value for each coordinate. Add the squares with `np.sum`.",
            ),
            Mistake(
                lambda x: x / x.max(), "You divide by the largest value. Use the Euclidean length."
            ),
        ],
        hints=[
            "The length is the Euclidean distance from the origin: square, add, take the square "
            "root.",
            "The length is `np.sqrt(np.sum(x**2))`. Divide the whole array by that number.",
        ],
        success_message="The direction stays the same, and the length becomes 1.",
    ),
    "08.T2": FunctionExercise(
        reference=lambda x, p: np.linalg.norm(x, p),
        cases=[
            (np.array([4, 3]), 2),
            (np.array([2, -7, 3]), 1),
            (np.array([0.5, -2.0, 1.0]), 3),
            (np.array([2, -7, 3]), np.inf),
        ],
        forbidden=[*LIBRARY_NORMS, "compute_norm"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda x, p: x.max() if p == np.inf else np.linalg.norm(x, p),
                "For p = ∞, take the absolute values before the maximum.",
            ),
            Mistake(
                lambda x, p: abs(x).max() if p == np.inf else (x**p).sum() ** (1 / p),
                "Take the absolute values before the power, so that no values cancel.",
            ),
            Mistake(
                lambda x, p: x.max() if p == np.inf else (x**p).sum() ** (1 / p),
                "Both cases need the absolute values. Use `np.abs(x)`.",
            ),
            Mistake(
                lambda x, p: abs(x).max() if p == np.inf else (abs(x) ** p).sum(),
                "The root is missing. Raise the sum to the power `1 / p`.",
            ),
            Mistake(
                lambda x, p: abs(x).max() if p == np.inf else (abs(x) ** p).sum() / p,
                "`** 1 / p` divides by `p`. Write `** (1 / p)`, with brackets.",
            ),
            Mistake(
                lambda x, p: abs(x).max() if p == np.inf else (abs(x) ** p).sum() ** 0.5,
                "The square root is right only for p = 2. Use the power `1 / p`.",
            ),
            Mistake(
                lambda x, p: abs(x).max() if p == np.inf else abs(x).sum(),
                "The power and the root cancel. Take the powers, then add, then take the root.",
            ),
            Mistake(
                lambda x, p: normalize(x, p), "This is the normalised vector. Return only its norm."
            ),
            Mistake(
                lambda x, p: abs(x).max() if p == np.inf else abs(x).sum() ** p,
                "Raise each value to the power `p` before you add. Then take the root.",
            ),
        ],
        hints=[
            "Both cases start from `np.abs(x)`. For p = ∞, keep only its largest value.",
            "Otherwise, raise it to the power `p`, add with `np.sum`, and raise the sum to the "
            "power `(1 / p)`.",
        ],
        success_message="A norm is a distance from the origin.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "08.1": ValueExercise(
        expected=np.array([VECTOR / 13, VECTOR / 9]),
        mistakes=[
            Mistake(
                [VECTOR / 5, VECTOR / 9], "The 1-norm adds absolute values, so −4 counts as 4."
            ),
            Mistake(
                [VECTOR / 13, VECTOR / 81], "You divided by the squared length. Take the root."
            ),
            Mistake([VECTOR / 9, VECTOR / 13], "Check the order: p = 1 comes first."),
            Mistake(
                [VECTOR / 8, VECTOR / 9],
                "The largest absolute value is the norm for p = ∞, not for p = 1.",
            ),
            Mistake(
                [abs(VECTOR) / 13, VECTOR / 9],
                "Use absolute values only to find the norm. The vector keeps its signs.",
            ),
            Mistake(
                [abs(VECTOR) / 13, abs(VECTOR) / 9],
                "The norms are right, but the vector keeps its signs when you divide it.",
            ),
        ],
        tolerance=0.011,
        decimals=2,
        item_names=["the result for p = 1", "the result for p = 2"],
        hints=[
            "Find the two norms first. Each is an integer.",
            "The 1-norm is the sum of the absolute values. The 2-norm is the square root of the "
            "sum of the squares. Divide the vector by each norm.",
        ],
        success_message="Each norm gives a different unit vector, with the same direction.",
    ),
    "08.2": ValueExercise(
        expected=0.4,
        mistakes=[
            Mistake(0.16, "That is the squared distance: take the root."),
            Mistake(0.08, "That is 1 − cosine, which is not the Euclidean distance."),
            Mistake(0.2828, "A factor of 2 is missing under the root."),
            Mistake(0.5543, "The formula squares the distance, but not the cosine."),
            Mistake(1.9596, "Check the sign: a higher cosine must give a smaller distance."),
        ],
        decimals=2,
        hints=[
            "The lesson found a formula that links the two measures for unit vectors.",
            "Put the cosine into d² = 2 − 2 cos, and solve for d.",
        ],
        success_message="The two measures give the same order, on different scales.",
    ),
    "08.3": MethodExercise(
        reference=lambda X, p: normalize(X, p),
        stages=[
            Stage(
                "one norm for each row",
                [(np.array([[3.0, 4.0], [0.0, 2.0]]), 2)],
                "Compute the norms with `axis=1`. Divide each row by its own norm.",
            ),
            Stage(
                "integers, and other values of p",
                [(np.array([[1, 1, 2], [5, 0, 15]]), 1)],
                "Raise the values to the power `p`, and their sum to the power `1 / p`.",
            ),
            Stage(
                "negative values and short rows",
                [(np.array([[0.1, 0.2, 0.0], [3.0, 0.5, -1.0]]), 1.5)],
                "Use absolute values in the norm. The result keeps its signs.",
            ),
            Stage(
                "rows of zeros",
                [
                    (np.array([[2.0, -6.0], [0.0, 0.0], [-1.0, 1.0]]), 1),
                    (np.array([[1, -2, 2], [0, 0, 0], [0, 7, 0], [4, 4, 1]]), 3),
                ],
                "Replace each norm that is 0 with 1 before you divide.",
            ),
        ],
        forbidden=LIBRARY_NORMALIZERS,
        mistakes=[
            Mistake(
                lambda X, p: X / compute_norms(X, p)[:, None],
                "A row of zeros gives 0 / 0. Change its divisor before you divide.",
            ),
            Mistake(
                lambda X, p: normalize(X.T, p).T,
                "That normalises the columns. A document is a row, so check your `axis`.",
            ),
            Mistake(
                lambda X, p: X / np.where(X.any(axis=1), compute_norms(X, p), 1),
                "The norms are right, but each one divides a column. Make them into a column with"
                " `[:, None]`.",
            ),
            Mistake(lambda X, p: normalize(X), "That always uses the 2-norm. Use `p`."),
            Mistake(
                lambda X, p: divide_rows(X, (X**p).sum(axis=1) ** (1 / p)),
                "Negative values cancel positive values in your norm. Take the absolute values "
                "first.",
            ),
            Mistake(
                lambda X, p: divide_rows(X, compute_norms(X, p) ** p),
                "You divide by the sum of the powers. Take its p-th root first.",
            ),
            Mistake(
                lambda X, p: divide_rows(X, compute_norms(X, p) ** (p / 2)),
                "The square root is right only for p = 2. Raise the sum to the power `1 / p`.",
            ),
            Mistake(
                lambda X, p: divide_rows(X, np.maximum(compute_norms(X, p), 1)),
                "A row with a norm below 1 must be normalised too. Change only the divisors that "
                "are 0.",
            ),
            Mistake(lambda X, p: normalize(X, p) * (X.sum(axis=1) != 0)[:, None], ZERO_SUM),
            Mistake(
                lambda X, p: np.where(X.sum(axis=1)[:, None] == 0, X, normalize(X, p)),
                ZERO_SUM,
            ),
            Mistake(
                lambda X, p: normalize(X, p).astype(X.dtype),
                "The decimals are lost. A copy of an integer array can store only integers.",
            ),
            Mistake(
                lambda X, p: normalize(X, p)[X.any(axis=1)],
                "Do not remove a row of zeros. Each row must still match its document.",
            ),
        ],
        tolerance=1e-7,
        hints=[
            "First make an array with one norm for each row. Which divisor leaves a row of zeros "
            "unchanged?",
            "Raise `np.abs(X)` to the power `p`, sum with `axis=1` and take the root. Set the "
            "norms that are 0 to 1, then divide `X` by them as a column.",
        ],
        success_message="Each row has its own divisor, which is never 0.",
    ),
    "08.4": FunctionExercise(
        reference=lambda counts, idf: normalize(counts * idf),
        cases=[
            (np.array([[3, 4, 0], [0, 4, 3]]), np.array([0.5, 1.0, 3.0])),
            (np.array([[1, 2], [10, 20], [7, 0]]), np.array([2.0, 0.75])),
            (np.array([[5, 1, 1, 2]]), np.array([0.0, 1.0, 2.0, 1.0])),
        ],
        mistakes=[
            Mistake(
                lambda counts, idf: normalize(counts) * idf,
                "The bug is still there. What does the weighting do to a row of length 1?",
            ),
            Mistake(
                lambda counts, idf: normalize(counts) * normalize(idf),
                "The product of two unit vectors, value by value, is not a unit vector.",
            ),
            Mistake(
                lambda counts, idf: normalize(counts), "The lengths are 1, but the IDF is lost."
            ),
            Mistake(
                lambda counts, idf: normalize(counts * idf, 1),
                "Those rows add up to 1. The task asks for a Euclidean length of 1.",
            ),
            Mistake(
                lambda counts, idf: counts * idf / np.linalg.norm(counts * idf),
                "That is one length for the whole matrix. Each row needs its own length.",
            ),
        ],
        hints=[
            "Calculate the lengths of the rows after each of the two lines.",
            "The last step determines the length. Change the order of the steps.",
        ],
        success_message="Normalise last.",
    ),
    "08.5": ValueExercise(
        expected=[1979, 1790, 1994],
        item_names=[
            "the dot product",
            "the distance without normalisation",
            "the normalised distance",
        ],
        mistakes=[
            Mistake([1790, 1979, 1994], "Check the order: the dot product comes first."),
            Mistake(
                [1979, 1790, 1790],
                "For the third, normalise each speech (each row) as well as the query.",
            ),
            Mistake([1979, 1981, 1994], "In the second, the best distance is the smallest."),
            Mistake([1994, 1790, 1994], "For the first, use `weights` as it is, not normalised."),
            Mistake([195, 0, 209], "Those are indices. Use them to select from `years`."),
            Mistake([1790, 1790, 1994], "The best dot product is the largest, not the smallest."),
            Mistake([1979, 1981, 1871], "The best distance is the smallest, not the largest."),
            Mistake([1994, 1790, 1979], "Check the order: the dot product comes first."),
        ],
        hints=[
            "Each method gives 216 numbers, one for each speech. Is the best the largest, or the "
            "smallest?",
            "Use `weights @ query` with `argmax`, and `pairwise([query], weights)` with `argmin`."
            " Repeat the second after `normalize`. Then select the three indices from `years`.",
        ],
        success_message="Three ways to compare the same vectors find three different speeches.",
    ),
    "08.6": ValueExercise(
        expected=1 / 6,
        mistakes=[
            Mistake(
                0.25,
                "That mean includes the cosine of each document with itself. Exclude those ten "
                "values.",
            ),
            Mistake(
                0.15,
                "You removed the diagonal from the sum, but you still divide by all 100 cells.",
            ),
            Mistake(
                1 / 3,
                "Your sum includes each pair twice, as (a, b) and as (b, a). Your divisor must do"
                " the same.",
            ),
            Mistake(0.5, "That is the centroid's length. Start from its dot product with itself."),
            Mistake(4 / 9, "A vector's dot product with itself is its length squared."),
            Mistake(
                25 / 90,
                "You divide by the 90 other cells, but your sum still includes the diagonal.",
            ),
        ],
        tolerance=0.0008,
        decimals=3,
        hints=[
            "Try two unit vectors first. Expand (a + b) · (a + b). Which of the four terms do you"
            " already know?",
            "The sum of the ten vectors is 10 times the centroid. Its squared length is the sum "
            "of the 10 × 10 matrix of cosines. Remove the diagonal, and take the mean of the "
            "rest.",
        ],
        success_message="Unit vectors with similar directions have a long centroid.",
    ),
    "08.7": ChoiceExercise(
        correct="b",
        wrong={
            "a": "Fruit and meat are divided by the same number. Can that change which is larger?",
            "c": "What does a 0 become when its row is divided?",
            "d": "That is a question about direction. What does normalising do to direction?",
        },
        hints=[
            "Normalise the customers (1, 0) and (300, 400), whose columns are fruit and meat.",
            "Answer each question for those two customers, before and after. Which answer changes?",
        ],
        success_message="Normalising keeps proportions and discards amounts.",
    ),
    "08.8": ChoiceExercise(
        correct="d",
        wrong={
            "a": "A cosine is never above 1. What does its formula divide by?",
            "b": "In the lesson, B was A written twice. Find the dot product of each with C = (3,"
            " 0).",
            "c": "The length in the denominator doubles. What happens to the dot product in the "
            "numerator?",
        },
        hints=[
            "Writing a text twice doubles every value of its vector.",
            "Calculate both measures for (4, 3) and (3, 0). Then do the same for (8, 6) and (3, "
            "0).",
        ],
        success_message="The cosine is the dot product divided by the two lengths.",
    ),
    "08.9": MethodExercise(
        reference=lambda weights, p: find_neighbours(normalize(weights, p), p),
        stages=[
            Stage(
                "the nearest other document",
                [
                    make_case([[5, 0], [3, 4], [4, 3], [0, 5]]),
                    make_case([[3, 4], [5, 0], [3, 4], [4, 3]]),
                ],
                "Exclude only the distance from each document to itself. Return one index for "
                "each row. In a tie, use the first.",
            ),
            Stage(
                "documents of different lengths",
                [make_case([[4, 3], [3, 0], [16, 13], [5, 12], [30, 1]])],
                "Divide each row by its norm before you compute the distances.",
            ),
            Stage(
                "other values of p",
                [make_case(NORM_SENSITIVE_WEIGHTS, p) for p in (1, 3)],
                "Use `p` in the norm and in the distance. Both need absolute values.",
            ),
            Stage(
                "empty documents",
                [make_case([[9, 1, 0], [0, 0, 0], [0, 8, 2], [1, 0, 5]])],
                "A row of zeros gets −1, and it is nobody's neighbour. The other indices must "
                "still refer to the rows of `weights`.",
            ),
        ],
        forbidden=[
            *LIBRARY_NORMALIZERS,
            "pairwise",
            "cdist",
            "pdist",
            "pairwise_distances",
            "NearestNeighbors",
        ],
        mistakes=[
            Mistake(find_neighbours, "You compare the rows without normalising them."),
            Mistake(
                lambda weights, p: np.arange(len(weights)),
                "Each document finds itself. Set that distance to `np.inf`.",
            ),
            Mistake(
                lambda weights, p: find_neighbours(normalize(weights), p),
                "You always divide by the 2-norm. Use `p`.",
            ),
            Mistake(
                lambda weights, p: find_neighbours(normalize(weights, p), 2),
                "You always use the Euclidean distance. Use `p`.",
            ),
            Mistake(
                lambda weights, p: find_neighbours(normalize(weights, p), p, excludes_empty=False),
                "You treat an empty document like the others. Exclude it, and give it the result "
                "−1.",
            ),
            Mistake(
                find_neighbours_without_duplicates,
                "You exclude every distance of 0, but two documents can have the same direction. "
                "Exclude only the diagonal.",
            ),
        ],
        hints=[
            "Normalise the matrix first. Then loop over its rows, and compute the distances from "
            "one row to all the rows.",
            "Make a mask of the empty rows. Set their distances, and the row's own distance, to "
            "`np.inf` before you use `argmin`.",
        ],
        success_message="You have written a search that does not depend on document length.",
    ),
}
