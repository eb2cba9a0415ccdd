"""Checks for lesson 13: evaluating clusters."""

from collections.abc import Callable
from functools import partial
from itertools import combinations, permutations

import numpy as np
from scipy.optimize import linear_sum_assignment

from course_lib.cluster import elbow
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

NOT_PAIRS = "The two houses of each pair must be exactly 2 apart."
TOO_CLOSE = "Leave a gap of at least 20 between one pair and the next."
FINDS_THREE = "The chord rule still finds all three pairs. Make one gap wider."


def compute_lowest_inertia(houses: np.ndarray, k: int) -> float:
    """On a line, clusters are segments of the sorted houses, so every case can be tried."""
    return min(
        sum(len(segment) * segment.var() for segment in np.split(houses, cuts))
        for cuts in combinations(range(1, len(houses)), k - 1)
    )


def validate_positions(positions: np.ndarray) -> str | None:
    houses = np.sort(positions).astype(float)
    gaps = np.diff(houses)
    if not np.allclose(gaps[::2], 2):
        return NOT_PAIRS
    if gaps[1::2].min() < 20 - 1e-9:
        return TOO_CLOSE
    ks = range(1, 7)
    return None if elbow(ks, [compute_lowest_inertia(houses, k) for k in ks]) == 2 else FINDS_THREE


def compute_confusion(truth: np.ndarray, labels: np.ndarray) -> np.ndarray:
    counts = np.zeros((truth.max() + 1, labels.max() + 1), dtype=int)
    np.add.at(counts, (truth, labels), 1)
    return counts


def compute_square_confusion(truth: np.ndarray, labels: np.ndarray) -> np.ndarray:
    counts = compute_confusion(truth, labels)
    return np.pad(counts, [(0, max(counts.shape) - size) for size in counts.shape])


def match_rows_in_order(counts: np.ndarray) -> int:
    free, total = list(range(len(counts))), 0
    for row in counts:
        total += row[free.pop(row[free].argmax())]
    return total


def match_largest_first(counts: np.ndarray) -> int:
    if not counts.size:
        return 0
    row, column = np.unravel_index(counts.argmax(), counts.shape)
    return counts.max() + match_largest_first(np.delete(np.delete(counts, row, 0), column, 1))


def compute_chord_gaps(curve: np.ndarray) -> np.ndarray:
    return np.linspace(curve[0], curve[-1], len(curve)) - curve


def compute_silhouette(
    distances: np.ndarray,
    labels: np.ndarray,
    own_label: int,
    excluded_count: int = 1,
    select: Callable = np.min,
    combine: Callable[[float, float], float] = lambda a, b: (b - a) / max(a, b),
    single_score: float = 0.0,
) -> float:
    """The reference for 13.T2. Each keyword, when changed, introduces one known mistake."""
    is_own = labels == own_label
    if is_own.sum() == 1:
        return single_score
    other_means = [distances[labels == other].mean() for other in np.unique(labels[~is_own])]
    return combine(distances[is_own].sum() / (is_own.sum() - excluded_count), select(other_means))


def summarise_silhouettes(
    X: np.ndarray, labels: np.ndarray, score_point: Callable[..., float] = compute_silhouette
) -> tuple:
    scores = np.array([score_point(row, labels, label) for row, label in zip(pairwise(X), labels)])
    return np.array([scores[labels == label].mean() for label in np.unique(labels)]), scores.mean()


def summarise_in_order_of_occurrence(X: np.ndarray, labels: np.ndarray) -> tuple:
    cluster_means, overall_mean = summarise_silhouettes(X, labels)
    _, first_indices = np.unique(labels, return_index=True)
    return cluster_means[np.argsort(first_indices)], overall_mean


def summarise_with_equal_clusters(X: np.ndarray, labels: np.ndarray) -> tuple:
    cluster_means, _ = summarise_silhouettes(X, labels)
    return cluster_means, cluster_means.mean()


def count_pairs(sizes: np.ndarray) -> float:
    return float(np.sum(sizes * (sizes - 1) / 2))


def compute_ari(
    counts: np.ndarray,
    get_expected: Callable[..., float] = lambda first, second, total: first * second / total,
    get_maximum: Callable[..., float] = lambda first, second: (first + second) / 2,
    count_pairs: Callable[..., float] = count_pairs,
    select_cells: Callable[[np.ndarray], np.ndarray] = np.ravel,
) -> float:
    """The reference for 13.T3. Each keyword, when changed, introduces one known mistake."""
    pair_counts = count_pairs(counts.sum(axis=1)), count_pairs(counts.sum(axis=0))
    expected = get_expected(*pair_counts, count_pairs(counts.sum()))
    maximum = get_maximum(*pair_counts)
    shared_pairs = count_pairs(select_cells(counts))
    return 1.0 if maximum == expected else (shared_pairs - expected) / (maximum - expected)


def apply_to_confusion(score: Callable[[np.ndarray], float]) -> Callable[..., float]:
    """Return a function of two label arrays that applies `score` to their confusion matrix."""
    return lambda truth, labels: score(
        compute_confusion(np.unique_inverse(truth)[1], np.unique_inverse(labels)[1])
    )


PANDAS_TABLES = ["crosstab", "DataFrame", "Series"]
LIBRARY_SILHOUETTES = ["silhouette", "silhouette_samples", "silhouette_score"]
LIBRARY_RAND_INDICES = [
    "adjusted_rand_index",
    "adjusted_rand_score",
    "pair_confusion_matrix",
    "contingency_matrix",
]
POINTS = np.array([[0, 0], [1, 2], [4, 1], [5, 3], [7, 2], [9, 9], [6, 8]])
SILHOUETTE_MISTAKES = [
    Mistake(
        partial(compute_silhouette, combine=lambda a, b: (b - a) / min(a, b)),
        "You divide by the smaller of a and b. Divide by the larger.",
    ),
    Mistake(
        partial(compute_silhouette, excluded_count=0),
        "Your a counts the point itself. Divide the sum by the size of the cluster minus 1.",
    ),
    Mistake(
        partial(compute_silhouette, select=np.max),
        "Your b is for the farthest other cluster. Use the nearest.",
    ),
    Mistake(
        partial(compute_silhouette, select=np.mean),
        "Your b is the mean for all the other clusters. Use only the nearest.",
    ),
    Mistake(
        partial(compute_silhouette, combine=lambda a, b: (b - a) / b),
        "You always divide by b. Divide by the larger of a and b.",
    ),
    Mistake(
        partial(compute_silhouette, combine=lambda a, b: (a - b) / max(a, b)),
        "The sign is wrong. Subtract a from b.",
    ),
    Mistake(
        partial(compute_silhouette, combine=lambda a, b: b - a / max(a, b)),
        "Brackets are missing. Divide the whole of `(b - a)`.",
    ),
]
ARI_MISTAKES = [
    Mistake(
        partial(compute_ari, get_maximum=min),
        "Your maximum is the smaller number of pairs. Use the mean of the two.",
    ),
    Mistake(
        partial(compute_ari, get_expected=lambda first, second, total: 0),
        "Subtract the expected number of pairs, in the numerator and in the denominator.",
    ),
    Mistake(
        partial(compute_ari, get_maximum=max),
        "Your maximum is the larger number of pairs. Use the mean of the two.",
    ),
    Mistake(
        partial(compute_ari, get_maximum=lambda first, second: first + second),
        "Your maximum is the sum of the two numbers of pairs. Use their mean.",
    ),
    Mistake(
        partial(compute_ari, get_maximum=lambda first, second: first + second / 2),
        "Brackets are missing in the maximum. Add first, and then divide by 2.",
    ),
]

TURNS: dict[str, Exercise] = {
    "13.T1": FunctionExercise(
        reference=lambda curve: int(compute_chord_gaps(curve).argmax()) + 1,
        cases=[
            (np.array([406, 106, 6, 4, 2, 0]),),
            (np.array([100, 30, 22, 16, 12]),),
            (np.array([190, 170, 145, 120, 115, 111, 108, 106]),),
            (np.array([50, 39, 29, 21, 12, 10, 9]),),
        ],
        forbidden=["elbow", "find_elbow"],
        mistakes=[
            Mistake(
                lambda curve: compute_chord_gaps(curve).argmax(),
                "This is the index. Index 0 is k = 1, so add 1.",
            ),
            Mistake(
                lambda curve: compute_chord_gaps(curve).max(),
                "This is the largest gap. Find its index with `argmax`, and convert that to k.",
            ),
            Mistake(
                lambda curve: compute_chord_gaps(curve).argmin() + 1,
                "You find the smallest gap below the chord. Use the largest value of `chord - "
                "curve`.",
            ),
            Mistake(
                lambda curve: compute_chord_gaps(curve).argmin(),
                "You find the smallest gap below the chord. Use the largest value of `chord - "
                "curve`.",
            ),
            Mistake(
                lambda curve: (np.linspace(curve[0], 0, len(curve)) - curve).argmax() + 1,
                "Your chord ends at 0. It must end at the last value of the curve.",
            ),
            Mistake(
                lambda curve: (np.linspace(curve[-1], curve[0], len(curve)) - curve).argmax() + 1,
                "Your result is always the last k. The chord must fall from `curve[0]` to "
                "`curve[-1]`.",
            ),
        ],
        hints=[
            "The chord starts at `curve[0]` and ends at `curve[-1]`. It needs as many values as "
            "the curve.",
            "Apply `np.argmax` to `chord - curve`. The result is an index, and index 0 is k = 1.",
        ],
        success_message="The elbow is where the curve is farthest below its chord.",
    ),
    "13.T2": FunctionExercise(
        reference=lambda distances, labels, own_label: compute_silhouette(
            distances, labels, own_label
        ),
        cases=[
            (np.array([2, 0, 8, 10, 18, 20]), np.array([0, 0, 1, 1, 2, 2]), 0),
            (np.array([9, 5, 2, 0, 8, 3, 7]), np.array([0, 2, 1, 2, 2, 1, 0]), 2),
        ],
        forbidden=[*LIBRARY_SILHOUETTES, "compute_silhouette"],
        mistakes=[
            *SILHOUETTE_MISTAKES,
            Mistake(
                lambda distances, labels, own_label: compute_silhouette(
                    distances, labels, own_label, excluded_count=np.sum(labels == own_label) - 1
                ),
                "Your a is a sum. Divide it by the number of other points in the cluster.",
            ),
            Mistake(
                lambda distances, labels, own_label: compute_silhouette(
                    distances,
                    labels,
                    own_label,
                    excluded_count=0,
                    combine=lambda a, b: (b - (a - 1)) / max(a - 1, b),
                ),
                "Brackets are missing in a. Divide the sum by `(is_own.sum() - 1)`.",
            ),
        ],
        hints=[
            "`distances[is_own]` includes the point's 0. That does not change the sum, but it "
            "changes the count.",
            "For a, divide `distances[is_own].sum()` by `is_own.sum() - 1`. b is the smallest of "
            "`other_means`.",
        ],
        success_message="The silhouette compares a point's own cluster with the nearest other one.",
    ),
    "13.T3": FunctionExercise(
        reference=lambda counts: compute_ari(counts),
        cases=[
            (np.array([[2, 1], [0, 3]]),),
            (np.array([[5, 1, 0], [2, 4, 3]]),),
            (np.array([[2, 2], [2, 2]]),),
        ],
        forbidden=[*LIBRARY_RAND_INDICES, "compute_ari"],
        mistakes=[
            *ARI_MISTAKES,
            Mistake(
                lambda counts: compute_ari(
                    counts, get_maximum=lambda *_: count_pairs(counts.sum())
                ),
                "Your maximum is the number of all pairs. Use the mean of `class_pairs` and "
                "`cluster_pairs`.",
            ),
            Mistake(
                lambda counts: compute_ari(
                    counts,
                    get_expected=lambda first, second, _: first * second / count_pairs(counts),
                ),
                "For the expected number, divide by `all_pairs`, and not by `shared_pairs`.",
            ),
            Mistake(
                lambda counts: compute_ari(
                    counts,
                    get_maximum=lambda first, second: (
                        (first + second) / 2 + first * second / count_pairs(counts.sum())
                    ),
                ),
                "Subtract the expected number in the denominator too.",
            ),
            Mistake(
                lambda counts: compute_ari(
                    counts,
                    get_expected=lambda _, second, total: count_pairs(counts) * second / total,
                ),
                "Your expected number uses `shared_pairs`. Multiply `class_pairs` by "
                "`cluster_pairs`.",
            ),
            Mistake(
                lambda counts: compute_ari(
                    counts, get_expected=lambda _, second, total: second / total
                ),
                "Your expected number is the probability for one pair. Multiply it by "
                "`class_pairs`.",
            ),
        ],
        hints=[
            "In the example, the expected number was 6 × 7 / 15, and the maximum was (6 + 7) / 2.",
            "Subtract `expected` from `shared_pairs`, and also from `maximum`. Divide the first "
            "result by the second.",
        ],
        success_message="The ARI is 1 for equal groups, and about 0 for random labels.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "13.1": ValueExercise(
        expected=-0.25,
        decimals=2,
        mistakes=[
            Mistake(0.25, "Check the sign. Is the point nearer to its own cluster or to another?"),
            Mistake(
                1 / 3,
                "For a, do not count the point itself. Measure to the other points, and not to a "
                "centre.",
            ),
            Mistake(-1 / 3, "Divide by the larger of a and b."),
            Mistake(-0.75, "b is the mean distance to a whole cluster, not to its nearest point."),
            Mistake(
                2.2 / 6.2, "b comes from the nearest other cluster alone, not all other points."
            ),
            Mistake(3 / 7, "Do not average the two other clusters. Keep the nearer."),
            Mistake(7 / 11, "b comes from the nearest other cluster, not the farthest."),
        ],
        hints=[
            "You need three mean distances from the point at 4: one for each cluster.",
            "a is the mean distance to the rest of its own cluster, and b is the smaller of the "
            "other two means. Then take (b − a) / max(a, b).",
        ],
        success_message="A point with a negative silhouette is, on average, nearer to another "
        "cluster.",
    ),
    "13.2": FunctionExercise(
        forbidden=[*PANDAS_TABLES, "confusion_matrix", "contingency_matrix"],
        reference=compute_confusion,
        cases=[
            (np.array([0, 0, 0, 1, 1]), np.array([1, 1, 0, 1, 1])),
            (np.array([1, 0, 1, 0, 1, 1]), np.array([2, 0, 2, 1, 0, 2])),
            (np.array([2, 0, 1, 2, 3, 3, 2]), np.array([0, 1, 1, 0, 0, 1, 0])),
            (np.array([0, 1, 1]), np.array([0, 0, 0])),
        ],
        mistakes=[
            Mistake(
                lambda truth, labels: compute_confusion(labels, truth),
                "Your matrix is transposed. The rows are the classes, and the columns are the "
                "clusters.",
            ),
            Mistake(
                lambda truth, labels: np.minimum(compute_confusion(truth, labels), 1),
                "No count is above 1. With arrays as indices, `+= 1` adds to each cell only once."
                " Use a loop over the points.",
            ),
            Mistake(
                compute_square_confusion,
                "The matrix is not always square. Compute its numbers of rows and columns "
                "separately.",
            ),
            Mistake(
                lambda truth, labels: compute_confusion(truth, labels) / len(truth),
                "Those are fractions of the points. Give the counts.",
            ),
        ],
        hints=[
            "Start from a matrix of zeros. How many rows does it need, and how many columns?",
            "Loop over `zip(truth, labels)`. Each pair gives the row and the column of the cell "
            "to increase.",
        ],
        success_message="The matching and the adjusted Rand index both use this matrix.",
    ),
    "13.3": FunctionExercise(
        forbidden=["match_labels"],
        reference=lambda counts: int(counts[linear_sum_assignment(counts, maximize=True)].sum()),
        cases=[
            (np.array([[50, 0, 0], [50, 0, 0], [50, 0, 0]]),),
            (np.array([[5, 4], [4, 0]]),),
            (np.array([[1, 6, 5], [0, 9, 1], [7, 2, 3]]),),
            (np.array([[0, 2, 9, 8], [3, 0, 7, 0], [1, 6, 0, 0], [5, 5, 1, 2]]),),
            (np.diag([3, 1, 4, 1, 5])[[2, 0, 4, 1, 3]],),
        ],
        mistakes=[
            Mistake(
                lambda counts: counts.max(axis=1).sum(),
                "The bug is still there: two species can take the same cluster.",
            ),
            Mistake(
                lambda counts: counts.max(axis=0).sum(),
                "Now two clusters can take the same species. Each row and each column must be "
                "used once.",
            ),
            Mistake(np.trace, "The diagonal is only one of the ways to match. Try the others too."),
            Mistake(
                match_rows_in_order,
                "An early species can take a cluster that a later one needs more. "
                "Compare whole matchings.",
            ),
            Mistake(
                match_largest_first,
                "The largest count need not be part of the best matching. Compare whole matchings.",
            ),
            Mistake(
                lambda counts: max(
                    counts[[0, 1, 2], columns].sum() for columns in permutations(range(3))
                ),
                "That works for three species only. Take the size from `counts`.",
            ),
        ],
        hints=[
            "In the second matrix, which cluster does each species take?",
            "`permutations(range(len(counts)))` lists every way to give each row its own column. "
            "Add the counts for each way, and keep the largest sum.",
        ],
        success_message="A matching is one to one, and the best must be chosen as a whole.",
    ),
    "13.4": ValueExercise(
        expected=np.array([[0.5711, 0.3711], [0.2849, 0.8975]]),
        decimals=2,
        tolerance=0.008,
        item_names=["the raw scores", "the standardised scores"],
        mistakes=[
            Mistake(
                [[0.5711, 0.3711], [0.1943, 0.8975]],
                "Compute the second silhouette on the standardised matrix, which is the one that "
                "you clustered.",
            ),
            Mistake(
                [[0.5711, 0.2849], [0.3711, 0.8975]],
                "Give a row to each clustering: its silhouette, then its ARI.",
            ),
            Mistake(
                [[0.3711, 0.5711], [0.8975, 0.2849]], "In each row, the silhouette comes first."
            ),
            Mistake(
                [[0.2, 0.3711], [0.2798, 0.8975]],
                "Those are the silhouettes of the cultivars. Pass the clusters' labels.",
            ),
            Mistake([[0.2849, 0.8975], [0.5711, 0.3711]], "Give the raw clustering first."),
        ],
        hints=[
            "For both `wines` and `standardize(wines)`, fit the model and compute the two scores.",
            "`silhouette` takes the matrix and the cluster labels. `adjusted_rand_index` takes "
            "the cultivars and the cluster labels.",
        ],
        success_message="A silhouette is useful only if its distance suits the data.",
    ),
    "13.5": OpenExercise(
        example=np.array([0, 2, 30, 32, 200, 202]),
        validator=validate_positions,
        mistakes=[
            Mistake([0, 2, 22, 24, 44, 46], FINDS_THREE),
            Mistake([0, 2, 1000, 1002, 2000, 2002], FINDS_THREE),
            Mistake([0, 2, 6, 8, 100, 102], TOO_CLOSE),
            Mistake([0, 1, 30, 31, 200, 201], NOT_PAIRS),
        ],
        hints=[
            "For the irises, why was the decrease from the second centre so much larger than from"
            " the third?",
            "The two gaps between the pairs need not be equal. Make one much wider.",
        ],
        success_message="The elbow finds the widest gap, and it can miss narrower ones.",
    ),
    "13.6": ChoiceExercise(
        correct="c",
        wrong={
            "a": "The index never compares a label with a class. What does it count?",
            "b": "List the pairs that are together in each list. Would random labels give the "
            "same pairs?",
            "d": "Counting errors needs a matching. Did the lesson's `compute_ari` use one?",
        },
        hints=[
            "List the groups of points, once for the classes and once for the clusters.",
            "Count the pairs together in the first list, in the second, and in both.",
        ],
        success_message="The ARI depends on the groups, and not on their labels.",
    ),
    "13.7": ChoiceExercise(
        correct="a",
        wrong={
            "b": "What did extra centres do to the inertia of the lesson's noise?",
            "c": "That suggests that the run is the global minimum. But noise has a global "
            "minimum too.",
            "d": "Divide a square of uniform points into four quarters. Are their centres the "
            "same?",
        },
        hints=[
            "Imagine that the customers are noise, with no groups.",
            "Reject every result that you would also get from noise.",
        ],
        success_message="Compare a score with the score of data that has no clusters.",
    ),
    "13.8": ChoiceExercise(
        correct="d",
        wrong={
            "a": "The inertia adds squares. Also try a = 20 and b = 90 in the silhouette's "
            "formula.",
            "b": "Compute the silhouette for a = 2 and b = 9, and again for a = 20 and b = 90.",
            "c": "One of the three is measured in square centimetres.",
        },
        hints=[
            "Every distance becomes 10 times larger. What does that do to each formula?",
            "Which score squares distances, which divides one by another, and which uses none?",
        ],
        success_message="Inertia has units. The silhouette and the ARI have none.",
    ),
    "13.9": MethodExercise(
        reference=lambda X, labels: summarise_silhouettes(X, labels),
        stages=[
            Stage(
                "two clusters",
                [(POINTS[:4], np.array([0, 0, 1, 1])), (POINTS[:4], np.array([0, 1, 1, 0]))],
                "For each point, a is the mean distance to the other points of its cluster, and b"
                " is the mean distance to the other cluster. Divide b - a by the larger of them.",
            ),
            Stage(
                "three clusters of different sizes",
                [(POINTS, np.array([1, 1, 0, 0, 0, 2, 2]))],
                "Compute one mean distance for each other cluster, and use the smallest as b. The"
                " second result is the mean of all the points.",
            ),
            Stage(
                "a point alone in its cluster",
                [(POINTS, np.array([0, 0, 1, 1, 1, 2, 1]))],
                "Give this point the silhouette 0, and include it in the means.",
            ),
            Stage(
                "labels that skip integers",
                [(POINTS, np.array([7, 7, 2, 2, 2, 4, 4]))],
                "Loop over `np.unique(labels)`, and not over a range.",
            ),
        ],
        forbidden=LIBRARY_SILHOUETTES,
        mistakes=[
            *[
                Mistake(partial(summarise_silhouettes, score_point=mistake.answer), mistake.message)
                for mistake in SILHOUETTE_MISTAKES
            ],
            Mistake(
                summarise_with_equal_clusters,
                "Your second result is the mean of the clusters' means. Take the mean of all the "
                "points.",
            ),
            Mistake(
                partial(
                    summarise_silhouettes, score_point=partial(compute_silhouette, single_score=1)
                ),
                "A point that is alone in its cluster gets 1. It must get 0.",
            ),
            Mistake(
                summarise_in_order_of_occurrence,
                "Your clusters are in the order in which their labels first occur. Use increasing"
                " order, as `np.unique` does.",
            ),
        ],
        hints=[
            "First compute an array with one silhouette for each point. Each needs one row of "
            "`pairwise(X)`.",
            "Then take the mean of `scores[labels == cluster]` for each cluster in "
            "`np.unique(labels)`.",
        ],
        success_message="You have written the complete silhouette analysis.",
    ),
    "13.10": MethodExercise(
        reference=apply_to_confusion(compute_ari),
        stages=[
            Stage(
                "two classes and two clusters",
                [
                    (np.array([0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, 1, 1, 1])),
                    (np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])),
                ],
                "Count each pair of different points once. The expected number is the product of "
                "the two numbers of pairs, divided by the number of all pairs.",
            ),
            Stage(
                "more clusters than classes",
                [(np.array([0, 0, 0, 0, 1, 1, 1]), np.array([2, 2, 0, 0, 1, 1, 0]))],
                "The confusion matrix is not square here. Count the pairs of the classes and of "
                "the clusters separately.",
            ),
            Stage(
                "any values as labels",
                [
                    (np.array([5, 5, -1, -1, 9]), np.array([3, 3, 3, 7, 7])),
                    (np.array(list("aabbbc")), np.array([4, 4, 4, 1, 1, 1])),
                ],
                "Do not use the values as indices. Compare them for equality, or convert them "
                "with `np.unique(values, return_inverse=True)`.",
            ),
            Stage(
                "the special case",
                [
                    (np.array([0, 0, 0]), np.array([1, 1, 1])),
                    (np.array([0, 1, 2]), np.array([2, 0, 1])),
                    (np.array([0, 0, 0, 0]), np.array([0, 0, 1, 1])),
                ],
                "Return 1 if the maximum equals the expected number. Test this before you divide.",
            ),
        ],
        forbidden=[*LIBRARY_RAND_INDICES, *PANDAS_TABLES, "confusion_matrix"],
        mistakes=[
            *[
                Mistake(apply_to_confusion(mistake.answer), mistake.message)
                for mistake in ARI_MISTAKES
            ],
            Mistake(
                apply_to_confusion(
                    partial(compute_ari, count_pairs=lambda sizes: np.sum(sizes**2))
                ),
                "You count each point as a pair with itself. A group of n points has n(n - 1)/2 "
                "pairs.",
            ),
            Mistake(
                apply_to_confusion(partial(compute_ari, select_cells=np.diag)),
                "You count the shared pairs only on the diagonal of the confusion matrix. Count "
                "them in every cell.",
            ),
            Mistake(
                apply_to_confusion(lambda counts: compute_ari(counts) or 1.0),
                "You return 1 where the ARI is 0. The special case is a denominator of 0: the "
                "maximum equals the expected number.",
            ),
        ],
        hints=[
            "You need four counts of pairs: in the same class, in the same cluster, in both, and "
            "in total.",
            "Loop over every i and every j above i. Test `truth[i] == truth[j]` and `labels[i] =="
            " labels[j]`, and update the counts.",
        ],
        success_message="You have written the complete adjusted Rand index.",
    ),
}
