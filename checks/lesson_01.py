"""Checks for lesson 01: distances and the nearest neighbour."""

import numpy as np

from course_lib.distance import pairwise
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

LIBRARY_DISTANCES = ["pairwise", "cdist", "pdist", "pairwise_distances", "KNeighborsClassifier"]
POINT_PAIRS = [
    (np.array([6, 3]), np.array([1, 1])),
    (np.array([0, 5]), np.array([9, 4])),
    (np.array([1.5, -2.0, 0.0, 7.0]), np.array([1.0, 1.0, 3.0, -0.25])),
    (np.array([1, 1, 1]), np.array([4, 3, 4])),
    (np.array([2, 2, 2]), np.array([2, 2, 2])),
]
TWO_COORDINATES = "Your function uses only two coordinates. A point can have any number of them."
NEIGHBOUR_INDEX = "`argmin` gives the index of each neighbour. You need the distance: use `min`."
P_NOT_NEARER = "By Manhattan distance, P must be nearer than Q."
Q_NOT_NEARER = "P is nearer by Manhattan distance, but Q is not yet nearer by Euclidean distance."
SWAPPED = "The two metrics disagree, but in the opposite way. Swap P and Q."


def replace_diagonal(distances: np.ndarray, value: float = np.inf) -> np.ndarray:
    return np.where(np.eye(len(distances), dtype=bool), value, distances)


def validate_cafes(cafes: np.ndarray) -> str | None:
    manhattan, euclidean = np.abs(cafes).sum(axis=1), np.hypot(*cafes.T)
    details = (
        f" Manhattan: {manhattan[0]:.4g} to P and {manhattan[1]:.4g} to Q."
        f" Euclidean: {euclidean[0]:.4g} to P and {euclidean[1]:.4g} to Q."
    )
    # In floating point, 0.7 + 0.1 is below 0.4 + 0.4. That must count as a tie.
    manhattan_order, euclidean_order = (
        0 if np.isclose(p, q, rtol=1e-9, atol=0) else np.sign(p - q)
        for p, q in (manhattan, euclidean)
    )
    if manhattan_order > 0 > euclidean_order:
        return SWAPPED + details
    if manhattan_order >= 0:
        return P_NOT_NEARER + details
    return None if euclidean_order > 0 else Q_NOT_NEARER + details


def predict_labels(X_known: np.ndarray, labels: np.ndarray, X_new: np.ndarray, p: float) -> list:
    return list(labels[pairwise(X_new, X_known, "minkowski", p).argmin(axis=1)])


def predict_without_exact_matches(
    X_known: np.ndarray, labels: np.ndarray, X_new: np.ndarray, p: float
) -> list:
    distances = pairwise(X_new, X_known, "minkowski", p)
    return list(labels[np.where(distances == 0, np.inf, distances).argmin(axis=1)])


def predict_with_signed_differences(
    X_known: np.ndarray, labels: np.ndarray, X_new: np.ndarray, p: float
) -> list:
    distances = np.sum((X_new[:, None] - X_known) ** p, axis=2) ** (1 / p)
    return list(labels[distances.argmin(axis=1)])


def make_case(X_known: list, labels: list, X_new: list, p: float = 2) -> tuple:
    return np.array(X_known, dtype=float), np.array(labels), np.array(X_new, dtype=float), p


TURNS: dict[str, Exercise] = {
    "01.T1": FunctionExercise(
        reference=lambda a, b: pairwise([a], [b])[0, 0],
        cases=POINT_PAIRS,
        forbidden=[*LIBRARY_DISTANCES, "compute_euclidean", "norm", "dist", "euclidean"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda a, b: np.sum((a - b) ** 2),
                "This is the squared distance. Take its square root.",
            ),
            Mistake(
                lambda a, b: np.sqrt(np.sum(a - b) ** 2),
                "You add the differences before you square them. Square first, then add.",
            ),
            Mistake(
                lambda a, b: np.sum(np.sqrt((a - b) ** 2)),
                "You take the square root before you add. Add first, then take one square root.",
            ),
            Mistake(
                lambda a, b: np.sqrt((a - b) ** 2),
                "You still have one value for each coordinate. Add the squares with `np.sum`.",
            ),
            Mistake(
                lambda a, b: np.sqrt(np.sum(a**2 - b**2)),
                "You square each point before you subtract. Subtract first, then square.",
            ),
            Mistake(
                lambda a, b: np.sqrt(np.sum((a - b) ^ 2)),
                "In Python, `^` is not a power. Write `** 2`.",
            ),
            Mistake(lambda a, b: np.hypot(*(a - b)[:2]), TWO_COORDINATES),
        ],
        hints=[
            "`(a - b) ** 2` does the first two steps. Two steps remain.",
            "Put the squared differences inside `np.sum(...)`. Put that inside `np.sqrt(...)`.",
        ],
        success_message="Subtract, square, add, take the square root.",
    ),
    "01.T2": FunctionExercise(
        reference=lambda distances: replace_diagonal(distances).argmin(axis=1),
        cases=[
            (pairwise([[0], [1], [5]]),),
            (pairwise([[9], [0], [7], [3]]),),
            (pairwise([[0], [4e12], [5e12]]),),
            (pairwise([[0], [2]]),),
        ],
        mistakes=[
            Mistake(
                lambda distances: distances.argmin(axis=1),
                "Every point finds itself. The diagonal needs a value that is never the smallest.",
            ),
            Mistake(
                lambda distances: replace_diagonal(distances).min(axis=1),
                "These are the smallest distances. Return their indices, with `argmin`.",
            ),
            Mistake(
                lambda distances: replace_diagonal(distances).argmin(),
                "This is one index for the whole matrix. Use `axis=1` to get one for each row.",
            ),
            Mistake(
                lambda distances: replace_diagonal(distances, 1e6).argmin(axis=1),
                "A real distance can be larger than the number that you chose. Use `np.inf`.",
            ),
            Mistake(
                lambda distances: replace_diagonal(distances, distances.max()).argmin(axis=1),
                "The nearest other point can be at the largest distance too, which gives a tie "
                "with the diagonal. Use `np.inf`.",
            ),
        ],
        hints=[
            "NumPy has a value for infinity, `np.inf`. Every distance is smaller than it.",
            "Fill the diagonal with `np.inf`. Then return the `argmin` of each row.",
        ],
        success_message="With infinity on the diagonal, no point can choose itself.",
    ),
    "01.T3": FunctionExercise(
        reference=lambda a, b, p: pairwise([a], [b], "minkowski", p)[0, 0],
        cases=[(a, b, p) for (a, b), p in zip(POINT_PAIRS, [3, 1, 3, 2, 4])],
        forbidden=[*LIBRARY_DISTANCES, "compute_minkowski", "norm", "minkowski"],
        mistakes=[
            Mistake(
                lambda a, b, p: np.sum((a - b) ** p) ** (1 / p),
                "With an odd power, a negative difference stays negative. Use `np.abs` first.",
            ),
            Mistake(
                lambda a, b, p: np.sum(np.abs(a - b) ** p),
                "The last step is missing. Raise the sum to the power `1 / p`.",
            ),
            Mistake(
                lambda a, b, p: np.sum(np.abs(a - b) ** p) ** 1 / p,
                "Python computes `x ** 1 / p` as `(x ** 1) / p`. Write `x ** (1 / p)`.",
            ),
            Mistake(
                lambda a, b, p: np.sqrt(np.sum(np.abs(a - b) ** p)),
                "The square root undoes only the power 2. Use the power `1 / p`.",
            ),
            Mistake(
                lambda a, b, p: np.sum(np.abs(a - b)),
                "The root undoes each power too early. Add the powers first, then take the root.",
            ),
            Mistake(
                lambda a, b, p: np.sum((np.abs(a) - np.abs(b)) ** p) ** (1 / p),
                "You take the absolute value of each point. Subtract first: `np.abs(a - b)`.",
            ),
            Mistake(
                lambda a, b, p: np.sum(np.abs(np.sum(a - b)) ** p) ** (1 / p),
                "You add the differences first, so they can cancel. Take each absolute value and "
                "its power before you add.",
            ),
        ],
        hints=[
            "Start from the Euclidean distance. Which two steps use the number 2?",
            "Raise `np.abs(a - b)` to the power `p`, and add. Raise the sum to the power `1 / p`.",
        ],
        success_message="One formula gives a whole family of distances.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "01.1": ValueExercise(
        expected=[11, 7, 6],
        item_names=["the Manhattan distance", "the Euclidean distance", "the Chebyshev distance"],
        mistakes=[
            Mistake([11, 49, 6], "The middle one is the squared distance: take the root."),
            Mistake([7, 11, 6], "Check the order: Manhattan, then Euclidean, then Chebyshev."),
            Mistake([7, 4.12, 3], "Check the third difference. How far is it from −2 to 4?"),
            Mistake([5, 7, 6], "For the Manhattan distance, add the absolute differences."),
            Mistake([-5, 7, 3], "Take the absolute differences before you add or compare them."),
            Mistake([11, 7, 3], "For the Chebyshev distance, compare the absolute differences."),
        ],
        tolerance=0.03,
        hints=[
            "Write the three absolute differences first. All three distances use them.",
            "Manhattan adds the differences. Euclidean adds their squares and takes the square "
            "root. Chebyshev keeps only the largest.",
        ],
        success_message="The three distances combine the same differences in three ways.",
    ),
    "01.2": FunctionExercise(
        reference=lambda a, b: pairwise([a], [b], "chebyshev")[0, 0],
        cases=POINT_PAIRS,
        forbidden=[*LIBRARY_DISTANCES, "norm"],
        mistakes=[
            Mistake(
                lambda a, b: np.max(a - b),
                "A difference of −9 is a large difference. Take the absolute values first.",
            ),
            Mistake(
                lambda a, b: abs(np.max(a - b)),
                "You take the maximum and then its absolute value. Use the opposite order.",
            ),
            Mistake(
                lambda a, b: np.abs(a - b).sum(),
                "This is the Manhattan distance. The Chebyshev distance uses only one difference.",
            ),
            Mistake(
                lambda a, b: np.abs(a - b).argmax(),
                "`argmax` gives the index of the largest difference. You need its value.",
            ),
            Mistake(lambda a, b: max(abs(a[0] - b[0]), abs(a[1] - b[1])), TWO_COORDINATES),
            Mistake(
                lambda a, b: np.abs(np.abs(a) - np.abs(b)).max(),
                "Subtract first, and take the absolute value afterwards: 7 and −1 are 8 apart.",
            ),
            Mistake(lambda a, b: np.abs(a - b), "These are all the differences. Keep only one."),
            Mistake(
                lambda a, b: np.sum(np.abs(a - b) ** 100.0) ** 0.01,
                "A high power gives only an approximation. Select the largest difference directly.",
            ),
            Mistake(
                lambda a, b: max(0, np.max(a - b)),
                "You ignore the negative differences. Take the absolute value of each difference.",
            ),
        ],
        hints=[
            "In the lesson, the differences were 3 and 4. Which one was the Chebyshev distance?",
            "Subtract the arrays and apply `np.abs`. Then keep the largest value.",
        ],
        success_message="Only the largest difference counts.",
    ),
    "01.3": FunctionExercise(
        reference=lambda query, points: int(pairwise([query], points).argmin()),
        cases=[
            (np.array([0, 0]), np.array([[5, -5], [2, 1]])),
            (np.array([1, 1]), np.array([[9, 9], [1, 6], [4, 4], [-6, 8]])),
            (np.array([0, 0]), np.array([[4, 0], [3, 3], [7, 7]])),
            (np.array([8.0, 1.0, 5.0]), np.array([[0, 0, 0], [8, 1, 0], [1, 8, 5], [7, 2, 4.5]])),
        ],
        mistakes=[
            Mistake(
                lambda query, points: np.argmin((points - query).sum(axis=1) ** 2),
                "The bug is still there. The differences are added before they are squared, "
                "so they can cancel.",
            ),
            Mistake(
                lambda query, points: pairwise([query], points, "manhattan").argmin(),
                "This is the Manhattan distance. Square each difference.",
            ),
            Mistake(
                lambda query, points: pairwise([query], points).min(),
                "This is the smallest distance. Return the index of the point.",
            ),
            Mistake(
                lambda query, points: points[pairwise([query], points).argmin()],
                "This is the nearest point itself. Return the index of its row.",
            ),
            Mistake(
                lambda query, points: pairwise([query], points).argmax(),
                "This is the farthest point. You need the smallest distance.",
            ),
            Mistake(
                lambda query, points: (points**2).sum(axis=1).argmin(),
                "This is the point nearest to (0, 0). Subtract `query` before you square.",
            ),
            Mistake(
                lambda query, points: pairwise([query], points, "chebyshev").argmin(),
                "This uses only the largest difference. Add the squares of all the differences.",
            ),
            Mistake(
                lambda query, points: pairwise([query[:2]], points[:, :2]).argmin(),
                TWO_COORDINATES,
            ),
            Mistake(
                lambda query, points: ((points - query) ** 2).sum(axis=0).argmin(),
                "This gives one sum for each column. You need one for each row: check the `axis`.",
            ),
        ],
        hints=[
            "Print `distances` in the second call. Is the distance of (5, −5) possible?",
            "The steps are subtract, square, add, square root. Follow the brackets. In which "
            "order does the code square and add?",
        ],
        success_message="Square first and add afterwards, so that differences cannot cancel.",
    ),
    "01.4": ValueExercise(
        expected=106,
        mistakes=[
            Mistake(
                0,
                "Each flower seems to be its own nearest neighbour, so all the distances are 0. "
                "Exclude the diagonal.",
            ),
            Mistake(107, "Check how you count. The first row has the index 0."),
            Mistake(
                118,
                "This flower has the largest mean distance to the others. Use only the distance "
                "to the nearest one.",
            ),
            Mistake(13, "You use the largest distance in each row. Start from the smallest."),
            Mistake(101, "This flower is the closest to its neighbour. You need the farthest."),
            Mistake(0.7348, "This is the distance to the neighbour. Give the flower's index."),
            Mistake(115, NEIGHBOUR_INDEX),
            Mistake(148, NEIGHBOUR_INDEX),
            Mistake(84, "This is the neighbour of the outlier. Give the index of the outlier."),
        ],
        tolerance=0.006,
        hints=[
            "First find the distance from each flower to its nearest neighbour: 150 numbers.",
            "Take `pairwise(X)`, put `np.inf` on its diagonal, and use `.min(axis=1)`. "
            "Then find the index of the largest result.",
        ],
        success_message="The distance to the nearest neighbour is a simple way to find outliers.",
    ),
    "01.5": OpenExercise(
        example=np.array([[7, 0], [4, 4]]),
        validator=validate_cafes,
        mistakes=[
            Mistake([[3, 3], [5, 0]], SWAPPED),
            Mistake([[6, 0], [3, 3]], P_NOT_NEARER),
            Mistake([[0.7, 0.1], [0.4, 0.4]], P_NOT_NEARER),
            Mistake([[1, 0], [3, 3]], Q_NOT_NEARER),
            Mistake([[5, 0], [3, 4]], Q_NOT_NEARER),
        ],
        hints=[
            "In which direction from (0, 0) are the two distances equal? In which direction do "
            "they differ most?",
            "Put Q on the diagonal, and calculate both its distances. Then put P on an axis, at "
            "a distance between those two numbers.",
        ],
        success_message="The nearest point can depend on the metric.",
    ),
    "01.6": ChoiceExercise(
        correct="c",
        wrong={
            "a": "Try a customer who is 4 km away. Which number is now compared with 10?",
            "b": "Compare a route of 6 km with a route of 4 km + 4 km. Then square each part.",
            "d": "A mean contains a sum. Compare the distances 1 and 5 with the distances 3 and "
            "4, before and after squaring.",
        },
        hints=[
            "Squaring changes the size of every distance. What does it not change?",
            "For each task, ask: does it add distances, compare them with a fixed number, or "
            "only sort them?",
        ],
        success_message="Squaring keeps the order of distances, but not their sums or sizes.",
    ),
    "01.7": ChoiceExercise(
        correct="b",
        wrong={
            "a": "Look at the formula. What is the smallest amount that a new feature can add to "
            "the sum?",
            "c": "That is true for the Manhattan distance. In the lesson, the distance was 5. "
            "What was it after a third difference of 12?",
            "d": "If the heights are equal, what is their difference, and what is its square?",
        },
        hints=[
            "Write the formula with four squares, and then with five.",
            "Start from a distance of 3. Try a fifth difference of 0, of 0.1 and of 4.",
        ],
        success_message="A new feature never makes the distance smaller.",
    ),
    "01.8": MethodExercise(
        reference=predict_labels,
        stages=[
            Stage(
                "one new sample",
                [
                    make_case([[0, 0], [5, 5], [9, 9]], ["ash", "elm", "oak"], [[6, 6]]),
                    make_case([[5, -5, 0], [0, 0, 9], [2, 1, 1]], [7, 8, 9], [[0, 0, 0]]),
                ],
                "Compute one distance for each known sample. Take the label at the smallest one.",
            ),
            Stage(
                "several new samples",
                [
                    make_case([[0, 0], [8, 1]], [4, 7], [[7, 0], [1, 1], [9, 9]]),
                    make_case([[1], [5], [9]], [4, 7, 2], [[1], [5], [8]]),
                ],
                "Return one label for each row of `X_new`. A distance of 0 is a valid match.",
            ),
            Stage(
                "other values of p",
                [
                    make_case([[3, 3], [5, 0]], [4, 7], [[0, 0]], p=1),
                    make_case([[9, -9], [1, 1], [8, 8]], [4, 7, 2], [[0, 0]], p=1),
                    make_case([[4, 0], [3, 3], [-6, 1], [5, 5]], [4, 7, 2, 5], [[0, 0]], p=3),
                ],
                "Take the absolute differences, and raise each one to the power `p`.",
            ),
            Stage(
                "ties",
                [make_case([[9, 9], [2, 0], [0, 2]], [5, 7, 4], [[0, 0]])],
                "When two known samples are equally near, use the first. `argmin` does this.",
            ),
        ],
        forbidden=LIBRARY_DISTANCES,
        mistakes=[
            Mistake(
                lambda X, labels, X_new, p: predict_labels(X, np.arange(len(X)), X_new, p),
                "You return the index of each nearest neighbour. Use it to select the label.",
            ),
            Mistake(
                lambda X, labels, X_new, p: predict_labels(X, labels, X_new[:1], p),
                "You classify only the first new sample. Is your `return` inside the loop?",
            ),
            Mistake(
                lambda X, labels, X_new, p: predict_labels(X, labels, X_new, 2),
                "You always use the Euclidean distance. Use the parameter `p`.",
            ),
            Mistake(
                lambda X, labels, X_new, p: predict_labels(X[::-1], labels[::-1], X_new, p),
                "In a tie you use the last known sample. Use the first: compare with `<`.",
            ),
            Mistake(
                predict_without_exact_matches,
                "You exclude the distances of 0. A new sample can equal a known sample, and that "
                "is its best match.",
            ),
            Mistake(
                predict_with_signed_differences,
                "With an odd `p`, negative differences stay negative. Apply `np.abs` before the "
                "power.",
            ),
        ],
        hints=[
            "Solve it for one new sample first. Then put that code in a loop over `X_new`.",
            "`X_known - sample` gives the differences from all known samples. Apply the Minkowski "
            "formula with `axis=1`. `argmin` then gives an index into `labels`.",
        ],
        success_message="You have written a complete classifier.",
    ),
}
