"""Checks for lesson 02: dot products, cosine similarity, broadcasting and centroids."""

import numpy as np

from course_lib.distance import pairwise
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
from course_lib.practice.matching import match_any_order

LIBRARY_DISTANCES = [
    "pairwise",
    "cdist",
    "pdist",
    "pairwise_distances",
    "euclidean_distances",
    "distance_matrix",
]
LIBRARY_COSINES = [*LIBRARY_DISTANCES, "cosine", "cosine_similarity", "cosine_distances"]
MATRIX_PAIRS = [
    (np.array([[1, 2], [4, 0]]), np.array([[4, 6], [1, 1]])),
    (np.array([[0, 3, 1], [1, -2, 2]]), np.array([[1, -2, 2], [3, 0, 4], [0, 1, 0]])),
    (np.array([[0.5, 1.0], [2.0, -1.0], [3.0, 3.0]]), np.array([[1.125, 0.0]])),
]


def compute_centroid_distances(points: np.ndarray, metric: str = "euclidean") -> np.ndarray:
    return pairwise([points.mean(axis=0)], points, metric)[0]


def sum_squares(vectors: np.ndarray) -> np.ndarray:
    return (vectors**2).sum(axis=-1)


def compute_norms(vectors: np.ndarray) -> np.ndarray:
    return np.linalg.norm(vectors, axis=-1)


def compute_cosines(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return 1 - pairwise(np.atleast_2d(A), np.atleast_2d(B), "cosine")


def rank_columns(scores: np.ndarray, count: int) -> np.ndarray:
    """Return the indices of the `count` highest scores in each row. NaN comes last."""
    return np.argsort(-scores, axis=1)[:, :count]


def find_most_similar(X_known: np.ndarray, X_new: np.ndarray, match_count: int) -> np.ndarray:
    return rank_columns(compute_cosines(X_new, X_known), match_count)


def make_case(X_known: list, X_new: list, match_count: int) -> tuple:
    return np.array(X_known, dtype=float), np.array(X_new, dtype=float), match_count


ZERO_NORM = "A known sample of zeros gives 0 / 0, which is NaN. Its similarity must be 0."

TURNS: dict[str, Exercise] = {
    "02.T1": FunctionExercise(
        reference=lambda a, b: compute_cosines(a, b)[0, 0],
        cases=[
            (np.array([3, 4]), np.array([12, 5])),
            (np.array([1, -2, 2]), np.array([-4, 0, -3])),
            (np.array([0.5, 1.5, 0.0, 2.0]), np.array([1.0, 3.0, 0.0, 4.0])),
        ],
        forbidden=[*LIBRARY_COSINES, "compute_cosine"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda a, b: a @ b, "This is the dot product. Divide it by both norms."),
            Mistake(
                lambda a, b: a @ b / compute_norms(a) * compute_norms(b),
                "You multiply by the second norm. Put brackets around the product of the norms.",
            ),
            Mistake(
                lambda a, b: a @ b / (compute_norms(a) + compute_norms(b)),
                "Divide by the product of the two norms, not by their sum.",
            ),
            Mistake(
                lambda a, b: a * b / (compute_norms(a) * compute_norms(b)),
                "`a * b` multiplies, but it does not add the products. Use `a @ b`.",
            ),
            Mistake(
                lambda a, b: a @ b / (sum_squares(a) * sum_squares(b)),
                "You divide by the squared norms. Take their square roots.",
            ),
            Mistake(
                lambda a, b: a @ b / compute_norms(a * b),
                "Take the norm of each vector first. Then multiply the two norms.",
            ),
            Mistake(
                lambda a, b: a @ b / compute_norms(a), "You divide by one norm. Divide by both."
            ),
            Mistake(
                lambda a, b: a @ b / (len(a) * len(b)),
                "`len` counts the coordinates. The norm is `np.linalg.norm`.",
            ),
            Mistake(
                lambda a, b: np.cos(compute_cosines(a, b)[0, 0]),
                "The fraction is already the cosine. Do not apply `np.cos` to it.",
            ),
            Mistake(
                lambda a, b: 1 - compute_cosines(a, b)[0, 0],
                "This is 1 minus the similarity. Return the similarity itself.",
            ),
            Mistake(
                lambda a, b: a @ b / compute_norms(b),
                "You divide only by the norm of `b`. Divide by both norms.",
            ),
            Mistake(
                lambda a, b: a @ b / compute_norms(a - b),
                "You divide by the distance. Divide by the product of the two norms.",
            ),
            Mistake(
                lambda a, b: np.sign(a @ b),
                "You divide the dot product by its own size. Take the norm of `a` and the norm of"
                " `b`.",
            ),
            Mistake(
                lambda a, b: abs(compute_cosines(a, b)[0, 0]),
                "Keep the sign. A cosine similarity can be negative.",
            ),
        ],
        hints=[
            "The numerator is `a @ b`. The denominator is a product of two norms.",
            "Multiply `np.linalg.norm(a)` by `np.linalg.norm(b)`. Put brackets around this "
            "product, and divide the dot product by it.",
        ],
        success_message="After the division by both norms, only the direction matters.",
    ),
    "02.T2": FunctionExercise(
        reference=compute_cosines,
        cases=MATRIX_PAIRS,
        forbidden=[*LIBRARY_COSINES, "compute_cosine_matrix"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda A, B: A @ B.T / (compute_norms(A) * compute_norms(B)),
                "Both arrays of norms are used as rows. Make `norms_A` a column, with `[:, None]`.",
            ),
            Mistake(
                lambda A, B: A @ B.T / (compute_norms(A) * compute_norms(B)[:, None]),
                "The wrong array is a column. The rows of the result belong to `A`, so `norms_A` "
                "must be the column.",
            ),
            Mistake(
                lambda A, B: A @ B.T / (compute_norms(A)[:, None] * compute_norms(B)[:, None]),
                "Both arrays of norms are columns. `norms_B` must stay a row.",
            ),
            Mistake(
                lambda A, B: A @ B.T / (compute_norms(A) @ compute_norms(B)),
                "`@` adds the products of the norms. Use `*` between a column and a row.",
            ),
            Mistake(
                lambda A, B: A @ B.T / (compute_norms(A)[:, None] + compute_norms(B)),
                "You add the norms. Multiply them.",
            ),
            Mistake(
                lambda A, B: A @ B / np.outer(compute_norms(A), compute_norms(B)),
                "`A @ B` uses the columns of `B`, but its vectors are rows. Use `B.T`.",
            ),
            Mistake(
                lambda A, B: A.T @ B / np.outer(compute_norms(A), compute_norms(B)),
                "Transpose the second matrix, not the first.",
            ),
            Mistake(
                lambda A, B: A * B.T / np.outer(compute_norms(A), compute_norms(B)),
                "`*` multiplies entry by entry. The matrix product is `@`.",
            ),
            Mistake(
                lambda A, B: compute_cosines(B, A),
                "The result is transposed. Its rows must belong to `A`, and its columns to `B`.",
            ),
            Mistake(
                lambda A, B: A * B / np.outer(compute_norms(A), compute_norms(B)),
                "`A * B` multiplies entry by entry. The dot products are `A @ B.T`.",
            ),
            Mistake(
                lambda A, B: B @ A.T / np.outer(compute_norms(A), compute_norms(B)),
                "Your dot products are transposed. Their rows must belong to `A`, so put `A` "
                "first.",
            ),
        ],
        hints=[
            "Both missing values have shape (n, m). The figures above show how to make each one.",
            "The dot products are `A @ B.T`. For the norms, multiply a column of shape (n, 1) by "
            "a row of shape (m,).",
        ],
        success_message="One matrix product and one broadcast replace two loops.",
    ),
    "02.T3": FunctionExercise(
        reference=lambda points: np.sqrt(np.mean(compute_centroid_distances(points) ** 2)),
        cases=[
            (np.array([[0, 10], [9, 14], [3, 12]]),),
            (np.array([[1.5, 0, 1], [0, 1, 7], [1, 1, 1], [6, -1, 5]]),),
            (np.array([[4, 7]]),),
        ],
        forbidden=[*LIBRARY_DISTANCES, "compute_radius"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda points: np.mean(compute_centroid_distances(points) ** 2),
                "This is the squared radius. Take its square root.",
            ),
            Mistake(
                lambda points: compute_centroid_distances(points).mean(),
                "This is the mean distance. Take the mean of the squared distances first, and the"
                " square root afterwards.",
            ),
            Mistake(
                lambda points: np.sqrt(compute_centroid_distances(points).mean()),
                "`np.linalg.norm` gives the distances. Square them before you take their mean.",
            ),
            Mistake(
                lambda points: compute_norms(compute_centroid_distances(points)),
                "You add the squared distances of all the rows. Take one sum for each row, with "
                "`axis=1`, and then their mean.",
            ),
            Mistake(
                lambda points: np.sqrt(points.var(axis=0).mean()),
                "You take the mean of all the squared differences. First add them in each row.",
            ),
            Mistake(
                lambda points: np.sqrt(len(points) * points.var(axis=0).mean()),
                "You add the squares in each column. Add them in each row, with `axis=1`.",
            ),
            Mistake(
                lambda points: np.sqrt(sum_squares(points - points.mean()).mean()),
                "`mean()` with no axis gives one number. The centroid needs `axis=0`.",
            ),
            Mistake(
                lambda points: np.sqrt(sum_squares(points - points.mean(axis=1)).mean()),
                "`mean(axis=1)` gives one value for each row. The centroid needs `axis=0`.",
            ),
            Mistake(
                lambda points: np.sqrt(sum_squares(points).mean()),
                "You measure from the origin. Subtract the centroid first.",
            ),
            Mistake(
                lambda points: np.sqrt(np.mean((points - points.mean(axis=0)).sum(axis=1) ** 2)),
                "You add the differences before you square them. Square first, then add.",
            ),
            Mistake(
                lambda points: compute_norms(compute_centroid_distances(points)) / len(points),
                "You divide by the number of points after the square root. Divide before it.",
            ),
            Mistake(
                compute_centroid_distances,
                "These are the distances of all the rows. Take the mean of their squares before "
                "the square root.",
            ),
        ],
        hints=[
            "The centroid is `points.mean(axis=0)`. What is the shape of `points - centroid`?",
            "Square the differences and add them with `axis=1`. Take the mean of these sums, and "
            "then its square root.",
        ],
        success_message="Broadcasting subtracts the centroid from every row.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "02.1": ValueExercise(
        expected=[8, 3, 6, 8 / 18],
        item_names=["the dot product", "the norm of a", "the norm of b", "the cosine similarity"],
        decimals=2,
        mistakes=[
            Mistake([16, 3, 6, 16 / 18], "A dot product keeps the signs. What is −1 × 4?"),
            Mistake([8, 9, 36, 8 / 324], "These are the squared norms. Take their square roots."),
            Mistake([8, 3, 6, 8 / 9], "Divide by the product of the two norms, not by their sum."),
            Mistake(
                [8, 3, 6, 10 / 18], "The last number is the cosine distance. Give the similarity."
            ),
            Mistake([8, 3, 6, 16], "Divide by both norms: `8 / 3 * 6` multiplies by the second."),
            Mistake(
                [8, 7**0.5, 6, 8 / 6 / 7**0.5], "Check the norm of a. What is the square of −1?"
            ),
            Mistake(
                [8, 5, 10, 0.16],
                "A norm is the square root of the sum of the squares. You add the coordinates.",
            ),
            Mistake([8, 3, 6, 63.612], "The last number is the angle. Give its cosine."),
            Mistake(
                [8, 3, 6, 18 / 8],
                "Divide the dot product by the norms, not the norms by the dot product.",
            ),
            Mistake([8, 3, 6, 0.4], "Give the cosine similarity to two decimals."),
        ],
        tolerance=0.006,
        hints=[
            "The dot product multiplies the first coordinates, then the second, then the third. "
            "Each norm uses only one vector.",
            "Add the three products, with their signs. For a norm, add the squares and take the "
            "square root. Divide the dot product by the product of the norms.",
        ],
        success_message="The cosine similarity is the dot product divided by both norms.",
    ),
    "02.2": FunctionExercise(
        reference=lambda points: int(compute_centroid_distances(points).argmin()),
        cases=[
            (np.array([[0, 10], [9, 14], [3, 12]]),),
            (np.array([[14, 20], [13, 23], [1, 11], [20, 12], [2, 34]]),),
            (np.array([[13, 2], [7, 2], [12, 4], [8, 0]]),),
            (np.array([[9.5, 0, 1], [0, 1, 7], [1, 1, 1], [6, 1, 5], [8, -2, 9]]),),
            (np.array([[4, 7]]),),
            (np.array([[0, 1], [1, 1], [2, 1], [3, 1], [8, 2]]),),
            (np.array([[2, 8], [6, 0], [3, 8], [5, 0], [7, 7]]),),
        ],
        mistakes=[
            Mistake(
                lambda points: sum_squares(points - points.mean()).argmin(),
                "`mean()` with no axis gives one number for the whole matrix. A centroid has one "
                "number for each column.",
            ),
            Mistake(
                lambda points: sum_squares(points).argmin(),
                "This is the row nearest to the origin. Measure from the centroid.",
            ),
            Mistake(
                lambda points: ((points - points.mean(axis=0)) ** 2).sum(axis=0).argmin(),
                "This gives one norm for each column. You need one for each row: check the `axis`.",
            ),
            Mistake(
                lambda points: compute_centroid_distances(points, "manhattan").argmin(),
                "This is the nearest row by Manhattan distance. Square the differences.",
            ),
            Mistake(
                lambda points: compute_centroid_distances(points).argmax(),
                "This is the row farthest from the centroid. Use `argmin`.",
            ),
            Mistake(
                lambda points: compute_centroid_distances(points).min(),
                "This is the smallest distance. Return its index, with `argmin`.",
            ),
            Mistake(
                lambda points: points[compute_centroid_distances(points).argmin()],
                "This is the row itself. Return its index.",
            ),
            Mistake(
                lambda points: pairwise(points).sum(axis=1).argmin(),
                "This row has the smallest total distance to the others. Measure to the centroid.",
            ),
            Mistake(
                lambda points: sum_squares(points - np.median(points, axis=0)).argmin(),
                "A centroid is the mean of each column, not its median.",
            ),
            Mistake(
                lambda points: 0,
                "Your result is always 0. With no `axis`, `norm` or `sum` gives only one number, "
                "so `argmin` has no choice.",
            ),
            Mistake(
                lambda points: len(points) - 1 - compute_centroid_distances(points)[::-1].argmin(),
                "When rows are equally near, you take the last one. Take the first.",
            ),
        ],
        hints=[
            "There are three steps: the centroid, the distance of each row to it, and the "
            "smallest distance. What shape must each result have?",
            "Subtract `points.mean(axis=0)` from `points`. Take the norm of each row, with "
            "`np.linalg.norm` and an axis. Then use `argmin`.",
        ],
        success_message="Take the mean of each column, and then the norm of each row.",
    ),
    "02.3": FunctionExercise(
        reference=lambda counts: counts / counts.sum(axis=1, keepdims=True),
        cases=[
            (np.array([[1, 3], [6, 2]]),),
            (np.array([[1, 1, 2], [0, 9, 1]]),),
            (np.array([[0.5, 1.5], [4, 0], [3, 3]]),),
            (np.array([[1, 1, 1], [2, 0, 5]]),),
        ],
        mistakes=[
            Mistake(
                lambda counts: counts / counts.sum(axis=1),
                "The bug is still there. The totals are used as a row, so each column is divided "
                "by one of them.",
            ),
            Mistake(
                lambda counts: counts / counts.sum(axis=0),
                "Now the columns add up to 1. The axis was right. Look at the shape of the totals.",
            ),
            Mistake(
                lambda counts: counts / counts.sum(),
                "Now the whole matrix adds up to 1. Each row needs its own total.",
            ),
            Mistake(
                lambda counts: counts / compute_norms(counts)[:, None],
                "The shapes are right, but you divide each row by its norm. Use its total.",
            ),
            Mistake(
                lambda counts: (counts / counts.sum(axis=1)[:, None]).astype(counts.dtype),
                "An array of integers removes the decimals of every value that you store in it. "
                "Make a new array.",
            ),
            Mistake(
                lambda counts: 100 * counts / counts.sum(axis=1)[:, None],
                "These are percentages. Each row must add up to 1.",
            ),
            Mistake(
                lambda counts: counts / counts.sum(axis=0)[:, None],
                "`[:, None]` is right, but these are the totals of the columns. Use `axis=1`.",
            ),
            Mistake(
                lambda counts: (counts / counts.sum(axis=1)[:, None]).round(2),
                "Do not round. Three fractions of 0.33 do not add up to 1.",
            ),
        ],
        hints=[
            "Print `baskets.sum(axis=1)` and its shape. Does broadcasting use it as a row or as a"
            " column?",
            "Broadcasting compares the last sizes first. Give the totals the shape (n, 1) before "
            "you divide.",
        ],
        success_message="To use one number for each row, put the numbers in a column.",
    ),
    "02.4": ValueExercise(
        expected=[1, 8, 0.93252],
        decimals=3,
        tolerance=0.0006,
        match=match_any_order,
        mistakes=[
            Mistake(
                [0, 0, 1], "Every centroid has a similarity of 1 with itself. Exclude the diagonal."
            ),
            Mistake(
                [3, 4, 0.3036],
                "This pair is the least similar. `pairwise` gives the cosine distance, which is "
                "small when the similarity is high.",
            ),
            Mistake([3, 4, 0.6964], "This pair is the least similar. Find the highest similarity."),
            Mistake(
                [3, 9, 0.9266],
                "This is the second most similar pair. Compare all the pairs by cosine similarity.",
            ),
            Mistake([1, 8, 0.9291], "You use only the first 1,000 images. Use all 1,797."),
            Mistake([1, 8, 0.93], "Give the similarity to three decimals."),
            Mistake([1, 8, 0.0675], "This is the cosine distance. The similarity is 1 minus it."),
            Mistake([1, 8, 20.9503], 'This is the Euclidean distance. Use `metric="cosine"`.'),
            Mistake([1, 8, 3031.1444], "This is the dot product. Divide it by the two norms."),
        ],
        hints=[
            "Build a matrix of shape (10, 64), with one centroid in each row. A mask such as "
            "`digits == 3` selects the images of one digit.",
            'Take `pairwise(centroids, metric="cosine")`, and put `np.inf` on its diagonal. '
            "`.min(axis=1).argmin()` finds the row with the smallest entry. `argmin` of that row "
            "gives the other digit. The similarity is 1 minus the entry.",
        ],
        success_message="With centroids, you can compare whole groups as single points.",
    ),
    "02.5": FunctionExercise(
        reference=lambda A, B: pairwise(A, B) ** 2,
        cases=MATRIX_PAIRS,
        forbidden=[*LIBRARY_DISTANCES, "sqeuclidean"],
        allow_loops=False,
        mistakes=[
            Mistake(pairwise, "These are the distances. The task asks for their squares."),
            Mistake(
                lambda A, B: sum_squares(A) + sum_squares(B) - 2 * A @ B.T,
                "Both arrays of squared norms are used as rows. Which one must be a column?",
            ),
            Mistake(
                lambda A, B: sum_squares(A) + sum_squares(B)[:, None] - 2 * A @ B.T,
                "The wrong array is a column. The rows of the result belong to `A`.",
            ),
            Mistake(
                lambda A, B: sum_squares(A)[:, None] + sum_squares(B) - A @ B.T,
                "The equation subtracts the dot product twice. The factor 2 is missing.",
            ),
            Mistake(
                lambda A, B: compute_norms(A)[:, None] + compute_norms(B) - 2 * A @ B.T,
                "You add the norms. The equation adds their squares.",
            ),
            Mistake(
                lambda A, B: pairwise(B, A) ** 2,
                "The result is transposed. Its rows must belong to `A`, and its columns to `B`.",
            ),
            Mistake(
                lambda A, B: sum_squares(A)[:, None] + sum_squares(B) + 2 * A @ B.T,
                "Check the sign of the last term.",
            ),
            Mistake(
                lambda A, B: (A**2).sum() + (B**2).sum() - 2 * A @ B.T,
                "You take one sum for a whole matrix. Each row needs its own squared norm.",
            ),
            Mistake(
                lambda A, B: sum_squares(A)[:, None] + sum_squares(B) - 2 * A @ B,
                "`A @ B` uses the columns of `B`, but its vectors are rows. Use `B.T`.",
            ),
            Mistake(
                lambda A, B: sum_squares(A)[:, None] + sum_squares(B) - 2 * A * B,
                "`A * B` multiplies entry by entry. The dot products of the rows are `A @ B.T`.",
            ),
        ],
        hints=[
            "The equation has three terms. One depends only on the row of the result. One depends"
            " only on the column. One depends on both.",
            "Make the squared norms of `A` a column, and those of `B` a row. Add them, and "
            "subtract twice the matrix of dot products.",
        ],
        success_message="Norms and dot products are enough to compute every Euclidean distance.",
    ),
    "02.6": ChoiceExercise(
        correct="b",
        wrong={
            "a": "Equal vectors do have a cosine of 1. But so do dark and faint in the lesson.",
            "c": "Try the plays (10, 0) and (0, 10). The totals are equal. What is the dot "
            "product?",
            "d": "In the lesson, which image was nearest to faint? Which image had a cosine of 1?",
        },
        hints=[
            "What is the angle between two vectors whose cosine similarity is 1?",
            "Start from the plays (1, 2). List some other vectors with the same direction.",
        ],
        success_message="The cosine similarity compares proportions, and ignores totals.",
    ),
    "02.7": ChoiceExercise(
        correct="d",
        wrong={
            "a": "The differences between the towns stay the same. But where is an angle measured?",
            "b": "The cosine ignores multiplication, but this is addition. Also, what happens to "
            "the difference between 10 and 15 when both grow by 273.15?",
            "c": "A cosine of 0 is a right angle. Draw (1, 0) and (0, 1), and then (11, 10) and "
            "(10, 11). Does the angle become larger or smaller?",
        },
        hints=[
            "A distance uses only the two points. An angle also uses a third point.",
            "Calculate the distance and the cosine for (1, 0) and (0, 1). Add 10 to all four "
            "numbers, and calculate them again.",
        ],
        success_message="Angles depend on the position of the origin. Distances do not.",
    ),
    "02.8": ChoiceExercise(
        correct="a",
        wrong={
            "b": "Differences are squared before they are added. Can one square cancel another?",
            "c": "The random columns do not depend on which rows were neighbours. They add about "
            "the same amount to every pair.",
            "d": "In the lesson, noise features reduced the number of right predictions. Is that "
            "possible if no nearest neighbour changes?",
        },
        hints=[
            "Each squared distance is now 5 useful squares plus 500 random squares.",
            "Start from the squared distances 1 and 9, and add 500 to each. Compare the roots.",
        ],
        success_message="Irrelevant features hide the differences that are useful.",
    ),
    "02.9": MethodExercise(
        reference=find_most_similar,
        stages=[
            Stage(
                "the best match for one new sample",
                [
                    make_case([[0, 3], [8, 6], [30, 2]], [[2, 1.5]], 1),
                    make_case([[9, 0, 1], [0, 2, 2], [1, 1, 0]], [[4, 5, 0]], 1),
                ],
                "Divide each dot product by both norms, and select the highest result. The result"
                " is a matrix, even when it has one row and one column.",
            ),
            Stage(
                "several new samples",
                [
                    make_case([[0, 3], [8, 6], [30, 2]], [[1, 9], [5, 0], [4, 3.5]], 1),
                    make_case([[0, 3], [8, 6], [30, 2]], [[4, 0], [2, 2.5]], 1),
                ],
                "Each row of the result belongs to one row of `X_new`. Check which norms must be "
                "a column.",
            ),
            Stage(
                "several matches, in order",
                [make_case([[0, 3], [8, 6], [30, 2], [-1, -1], [1, 2]], [[5, 1], [1, 9]], 3)],
                "`argsort` puts the smallest value first. Reverse the order in each row, and then"
                " keep `match_count` columns.",
            ),
            Stage(
                "a known sample of zeros",
                [make_case([[-3, 1], [0, 0], [2, 1], [-1, -4]], [[1, 1]], 3)],
                ZERO_NORM,
            ),
        ],
        forbidden=[*LIBRARY_COSINES, "NearestNeighbors", "normalize"],
        mistakes=[
            Mistake(
                lambda X, X_new, count: rank_columns(X_new @ X.T, count),
                "You sort by the dot product. Divide it by the norm of each known sample.",
            ),
            Mistake(
                lambda X, X_new, count: rank_columns(-pairwise(X_new, X), count),
                "You sort by Euclidean distance. Use the cosine similarity.",
            ),
            Mistake(
                lambda X, X_new, count: rank_columns(-compute_cosines(X_new, X), count),
                "You return the least similar samples. `argsort` puts the smallest value first.",
            ),
            Mistake(
                lambda X, X_new, count: find_most_similar(X, X_new, count)[:, ::-1],
                "The matches are right, but the most similar one must come first.",
            ),
            Mistake(
                lambda X, X_new, count: rank_columns(-compute_cosines(X_new, X), count)[::-1],
                "`[::-1]` reverses the order of the rows. To reverse each row, use `[:, ::-1]`.",
            ),
            Mistake(
                lambda X, X_new, count: -np.sort(-compute_cosines(X_new, X))[:, :count],
                "These are the similarities. Return their indices, with `argsort`.",
            ),
            Mistake(
                lambda X, X_new, count: rank_columns(X_new @ X.T / compute_norms(X), count),
                ZERO_NORM,
            ),
            Mistake(
                lambda X, X_new, count: find_most_similar(X, X_new, count + 1)[:, 1:],
                "You skip the best match. The new samples are not in `X_known`, so start at index"
                " 0.",
            ),
            Mistake(
                lambda X, X_new, count: find_most_similar(X, X_new, len(X))[:count],
                "Your slice selects rows. To select the first columns, write `[:, :match_count]`.",
            ),
            Mistake(
                lambda X, X_new, count: rank_columns(X_new @ normalize(X, 1).T, count),
                "You divide by the sum of the absolute values. The norm is the square root of the"
                " sum of the squares.",
            ),
            Mistake(
                lambda X, X_new, count: rank_columns(
                    X_new @ X.T * np.linalg.norm(X, axis=1), count
                ),
                "You multiply by the norm of each known sample. `x / a * b` divides only by `a`: "
                "write `x / (a * b)`.",
            ),
        ],
        hints=[
            "First compute a matrix of cosine similarities, with one row for each new sample. "
            "Then sort each row.",
            "Replace each norm of 0 with 1 before you divide. `np.argsort(-similarities, axis=1)`"
            " puts the most similar first. A slice keeps the first columns.",
        ],
        success_message="You have written a complete similarity search.",
    ),
}
