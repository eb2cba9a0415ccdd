"""Checks for lesson 12: fuzzy k-means."""

from collections.abc import Callable
from functools import partial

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

M_TOO_LOW = "m must be above 1. If you have found the power 2 / (m − 1), solve that for m."
TOO_FUZZY = "The nearest centre needs a larger membership, so decrease m."
TOO_HARD = "The nearest centre needs a smaller membership, so increase m."


def validate_fuzzifier(m: float) -> str | None:
    if m <= 1:
        return M_TOO_LOW
    membership = 1 / (1 + 3 * 0.98 ** (2 / (m - 1)))
    if abs(membership - 0.9) <= 0.01:
        return None
    advice = TOO_FUZZY if membership < 0.9 else TOO_HARD
    return f"That m gives a membership of {membership:.3f}. {advice}"


def compute_memberships(squares: np.ndarray, power: float, axis: int = 1) -> np.ndarray:
    affinities = squares ** -float(power)
    return affinities / affinities.sum(axis=axis, keepdims=True)


def make_membership_rule(
    get_power: Callable[[float], float], axis: int = 1
) -> Callable[..., np.ndarray]:
    """Return a rule with affinity 1 / d ** get_power(m), normalised along `axis`."""
    return lambda distances, m: compute_memberships(compute_ratios(distances), get_power(m), axis)


def compute_ratios(distances: np.ndarray) -> np.ndarray:
    return distances / distances.min(axis=1, keepdims=True)


def compute_weighted_means(X: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return weights.T @ X / totals.sum(axis=0)[:, None]


def fit_fuzzy_kmeans(
    X: np.ndarray,
    start: np.ndarray,
    m: float,
    max_iter: int,
    tolerance: float,
    weight_power: float | None = None,
    distance_power: int = 2,
    objective_power: int = 2,
) -> tuple:
    """The reference for 12.9. Each keyword, when changed, introduces one known mistake."""
    U = start
    for _ in range(max_iter):
        weights = U ** (weight_power or m)
        centres = compute_weighted_means(X, weights, weights)
        distances = np.maximum(pairwise(X, centres), 1e-12)
        previous_U, U = U, compute_memberships(distances, distance_power / (m - 1))
        if np.abs(U - previous_U).max() < tolerance:
            break
    return centres, U, np.sum(U**m * distances**objective_power)


LIBRARY_CLUSTERING = ["FuzzyKMeans", "fuzzy_memberships", "KMeans", "cmeans"]
POINTS = np.array([[0, 1], [2, 0], [4, 5], [7, 6], [9, 1]])
TWO_CLUSTERS = np.array([[0.9, 0.1], [0.7, 0.3], [0.5, 0.5], [0.4, 0.6], [0.2, 0.8]])
THREE_CLUSTERS = np.array([[6, 3, 1], [5, 2, 3], [2, 7, 1], [3, 4, 3], [1, 1, 8]]) / 10

TURNS: dict[str, Exercise] = {
    "12.T1": FunctionExercise(
        reference=make_membership_rule(lambda m: 2 / (m - 1)),
        cases=[
            (np.array([[1.0, 3], [4, 2]]), 2),
            (np.array([[1.0, 3], [4, 2], [5, 5]]), 3),
            (np.array([[0.5, 2, 1], [3, 2.5, 9]]), 1.5),
        ],
        forbidden=[*LIBRARY_CLUSTERING, "compute_memberships"],
        allow_loops=False,
        mistakes=[
            Mistake(
                make_membership_rule(lambda m: -2 / (m - 1)),
                "The farthest centre has the largest membership. Divide 1 by the power of the "
                "ratio.",
            ),
            Mistake(
                make_membership_rule(lambda m: 2),
                "That is right only for m = 2. The power is `2 / (m - 1)`.",
            ),
            Mistake(
                make_membership_rule(lambda m: m),
                "You use m as the power. The power is `2 / (m - 1)`.",
            ),
            Mistake(
                make_membership_rule(lambda m: 1 / (m - 1)),
                "Your power is `1 / (m - 1)`. These distances are not squared, so use `2 / (m - "
                "1)`.",
            ),
            Mistake(
                make_membership_rule(lambda m: 2 / m - 1),
                "Brackets are missing in the power. Write `2 / (m - 1)`.",
            ),
            Mistake(
                make_membership_rule(lambda m: 2 / (m - 1), axis=0),
                "Your columns add up to 1. Each row must add up to 1, so use `axis=1`.",
            ),
            Mistake(
                lambda distances, m: compute_ratios(distances) ** (-2 / (m - 1)),
                "These are the affinities. Divide each row by its sum.",
            ),
            Mistake(
                lambda distances, m: (
                    (a := compute_ratios(distances) ** (-2 / (m - 1))) / a.sum(axis=1)
                ),
                "The row sums are a flat array, so NumPy matches them with the columns. Use "
                "`keepdims=True`.",
            ),
            Mistake(
                lambda distances, m: (a := compute_ratios(distances) ** (-2 / (m - 1))) / a.sum(),
                "You divide by the sum of the whole matrix. Divide each row by its own sum.",
            ),
        ],
        hints=[
            "The affinity is 1 divided by a power of the ratio. Put the whole power in brackets.",
            "Use `(1 / ratios) ** (2 / (m - 1))`. Then divide by its `sum(axis=1, keepdims=True)`.",
        ],
        success_message="The memberships of each point add up to 1.",
    ),
    "12.T2": FunctionExercise(
        reference=lambda X, U, m: compute_weighted_means(X, U**m, U**m),
        cases=[(POINTS, TWO_CLUSTERS, 2), (POINTS, THREE_CLUSTERS, 1.5)],
        forbidden=[*LIBRARY_CLUSTERING, "compute_centres"],
        mistakes=[
            Mistake(
                lambda X, U, m: compute_weighted_means(X, U, U),
                "Your weights are the memberships. Raise them to the power m.",
            ),
            Mistake(
                lambda X, U, m: compute_weighted_means(X, U**2, U**2),
                "That is right only for m = 2. Raise the memberships to the power m.",
            ),
            Mistake(
                lambda X, U, m: compute_weighted_means(X, U**m, U),
                "You divide by the sum of the memberships. Divide by the sum of the weights.",
            ),
            Mistake(
                lambda X, U, m: (U**m).T @ X,
                "These are the weighted sums. Divide each by the sum of its weights.",
            ),
            Mistake(
                lambda X, U, m: (U**m).T @ X / len(X),
                "You divide by the number of points. Divide by the sum of the weights.",
            ),
        ],
        hints=[
            "`U[:, cluster]` holds the membership of every point in one cluster.",
            "Raise that column to the power m. Then divide `weights @ X` by `weights.sum()`.",
        ],
        success_message="Every point has an effect on every centre.",
    ),
    "12.T3": FunctionExercise(
        reference=lambda X, centres, U, m: np.sum(U**m * pairwise(X, centres) ** 2),
        cases=[
            (POINTS, POINTS[[0, 3]] + 0.5, TWO_CLUSTERS, 2),
            (POINTS, POINTS[::2] + 1, THREE_CLUSTERS, 3),
        ],
        forbidden=[*LIBRARY_CLUSTERING, "compute_objective"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda X, centres, U, m: np.sum(U * pairwise(X, centres) ** 2),
                "The memberships must be raised to the power m.",
            ),
            Mistake(
                lambda X, centres, U, m: np.sum(U**m * pairwise(X, centres)),
                "You use the distances. Use their squares.",
            ),
            Mistake(
                lambda X, centres, U, m: np.sum((U * pairwise(X, centres)) ** 2),
                "That is right only for m = 2. Raise the memberships to the power m.",
            ),
            Mistake(
                lambda X, centres, U, m: np.sum((U * pairwise(X, centres)) ** m),
                "The distances are always squared. Only the memberships have the power m.",
            ),
            Mistake(
                lambda X, centres, U, m: np.sum((U**m * pairwise(X, centres)) ** 2),
                "You square the weights too. Square only the distances.",
            ),
            Mistake(
                lambda X, centres, U, m: np.mean(U**m * pairwise(X, centres) ** 2),
                "This is a mean. The objective function is a sum.",
            ),
            Mistake(
                lambda X, centres, U, m: np.sum(U * m * pairwise(X, centres) ** 2),
                "You multiply the memberships by m. Raise them to the power m, with `**`.",
            ),
            Mistake(
                lambda X, centres, U, m: np.sum(U**m * pairwise(X, centres)) ** 2,
                "You square the sum. Square each distance before you add.",
            ),
        ],
        hints=[
            "You need two matrices of the same shape: the weights and the squared distances.",
            "Multiply `U**m` by `pairwise(X, centres) ** 2`, and add all the values with `np.sum`.",
        ],
        success_message="If every membership is 0 or 1, this is the inertia.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "12.1": ValueExercise(
        expected=np.array([9, 4, 1]) / 14,
        mistakes=[
            Mistake(
                [1 / 2, 1 / 3, 1 / 6],
                "These come from 1/d, which is m = 3. What is the power at m = 2?",
            ),
            Mistake([1 / 4, 1 / 9, 1 / 36], "Those are the affinities. Divide them by their sum."),
            Mistake(
                np.array([4, 9, 36]) / 49,
                "The farthest centre has the largest membership. The affinity is 1 divided by the"
                " squared distance.",
            ),
            Mistake(
                np.array([81, 16, 1]) / 98,
                "These come from 1/d⁴. The power is 2 / (m − 1), applied to d itself.",
            ),
            Mistake(
                np.array([2, 3, 6]) / 11,
                "These are proportional to the distances. A nearer centre needs a larger "
                "membership.",
            ),
        ],
        decimals=2,
        tolerance=0.008,
        hints=[
            "With m = 2, the affinity is 1 divided by the squared distance.",
            "Compute the three affinities, and divide each by their sum.",
        ],
        success_message="Memberships are affinities, scaled so that their sum is 1.",
    ),
    "12.2": ValueExercise(
        expected=3.26 / 0.93,
        mistakes=[
            Mistake(7 / 1.5, "You weighted by the memberships. The weights are their m-th powers."),
            Mistake(3.26, "That is the weighted sum. Divide it by the total weight."),
            Mistake(
                3.26 / 1.5,
                "Your numerator uses u squared, but your denominator uses u. Use u squared in "
                "both.",
            ),
            Mistake(3.26 / 3, "Divide by the total weight, and not by the number of points."),
            Mistake(
                20 / 3, "That is the plain mean, in which all three points have the same weight."
            ),
            Mistake(7, "Square the memberships to get weights, and divide by the total weight."),
        ],
        decimals=2,
        tolerance=0.008,
        hints=[
            "First turn each membership into a weight.",
            "Square the memberships. Multiply each position by its weight, add up, and divide by "
            "the sum of the weights.",
        ],
        success_message="A centre is the mean of all the points, weighted by u to the power m.",
    ),
    "12.3": FunctionExercise(
        reference=lambda U, least: np.flatnonzero(np.sort(U)[:, -2] >= least),
        cases=[
            (np.array([[0.9, 0.1], [0.45, 0.55], [0.6, 0.4]]), 0.3),
            (
                np.array([[0.45, 0.05, 0.05, 0.45], [0.4, 0.2, 0.2, 0.2], [0.1, 0.8, 0.05, 0.05]]),
                0.35,
            ),
            (np.array([[0.25, 0.125, 0.625], [0, 1, 0], [0.5, 0, 0.5], [0.7, 0.2, 0.1]]), 0.25),
            (np.array([[0.4, 0.3, 0.3], [0.8, 0.1, 0.1], [0.1, 0.5, 0.4]]), 0.25),
            (np.array([[0.8, 0.2], [0.95, 0.05]]), 0.1),
        ],
        mistakes=[
            Mistake(
                lambda U, least: np.flatnonzero(U[:, 1] >= least),
                "That is the second column. The second largest can be in any column.",
            ),
            Mistake(
                lambda U, least: np.flatnonzero(np.sort(U)[:, 1] >= least),
                "`np.sort` puts the smallest first, so count from the other end.",
            ),
            Mistake(
                lambda U, least: np.flatnonzero(np.sort(U)[:, -2] > least),
                "A membership exactly equal to `least` counts too.",
            ),
            Mistake(
                lambda U, least: np.flatnonzero(1 - U.max(axis=1) >= least),
                "You add all the memberships except the largest. Use only the second largest.",
            ),
            Mistake(
                lambda U, least: np.sort(U)[:, -2] >= least,
                "That is the right mask. Return the row indices where it is `True`.",
            ),
            Mistake(
                lambda U, least: np.flatnonzero(np.sum(least <= U, axis=1) == 2),
                "A point counts even if three or more of its memberships are at least `least`.",
            ),
            Mistake(
                lambda U, least: np.nonzero(np.sort(U)[:, -2] >= least),
                "These are the right rows, but `np.where` returns them inside a tuple. Take its "
                "item 0.",
            ),
            Mistake(
                lambda U, least: [row for row, u in enumerate(U) if u[u < u.max()].max() >= least],
                "When the two largest are equal, you skip both. The second of them counts.",
            ),
        ],
        hints=[
            "If each row were in order, where would its second largest be?",
            "`np.sort(U, axis=1)` sorts a copy of each row. Compare its column `-2` with `least`,"
            " and use that mask on `np.arange(len(U))`.",
        ],
        success_message="A point with a large second membership lies between clusters.",
    ),
    "12.4": FunctionExercise(
        forbidden=LIBRARY_CLUSTERING,
        reference=lambda squares, m: compute_memberships(squares, 1 / (m - 1)),
        cases=[
            (np.array([[1, 9]]), 2),
            (np.array([[1, 9], [16, 4], [25, 25]]), 3),
            (np.array([[0.5, 2.0, 1.0], [3.0, 2.5, 9.0]]), 1.25),
        ],
        mistakes=[
            Mistake(
                lambda squares, m: compute_memberships(squares, 2 / (m - 1)),
                "The bug is still there: distances that are already squared get squared again.",
            ),
            Mistake(
                lambda squares, m: compute_memberships(squares, 1),
                "That is right for m = 2 only. The power must still depend on m.",
            ),
            Mistake(
                lambda squares, m: compute_memberships(squares, 1 / (m - 1), axis=0),
                "Your columns add up to 1. The memberships of one point are a row, so use "
                "`axis=1`.",
            ),
            Mistake(
                lambda squares, m: squares ** (-1 / (m - 1)),
                "Those are the right affinities. Divide each row by its sum.",
            ),
            Mistake(
                lambda squares, m: compute_memberships(squares, m - 1),
                "The power is inverted. A larger m must give more equal memberships.",
            ),
        ],
        hints=[
            "In the example, what affinity does the centre at distance 3 get? What should it get?",
            "The lesson's power applies to d. Compute d first, or find the power of d² that gives"
            " the same result.",
        ],
        success_message="Always check whether a formula needs the distance or its square.",
    ),
    "12.5": ValueExercise(
        expected=0.214225,
        mistakes=[
            Mistake(0.47615, "That is the partition coefficient itself. Now rescale it."),
            Mistake(
                0.14282,
                "The lowest value now becomes 0, but the highest must stay 1. Divide by the range.",
            ),
            Mistake(0.68641, "That comes from the raw measurements. Fit the z-scores in `wines`."),
            Mistake(0.41986, "You averaged the largest memberships. Use the sum of the squares."),
            Mistake(
                0.42845,
                "Divide by the difference between the highest and the lowest possible value.",
            ),
            Mistake(-0.0477, "The lowest value is 1/k, and here there are three clusters."),
        ],
        decimals=3,
        tolerance=0.0008,
        hints=[
            "With three clusters, what is the coefficient when all the memberships are equal?",
            "Add the squared memberships in each row, and take the mean. Subtract the lowest "
            "possible value. Divide by the difference between the highest and the lowest.",
        ],
        success_message="Always compare a partition coefficient with 1/k.",
    ),
    "12.6": OpenExercise(
        example=1.0123,
        validator=validate_fuzzifier,
        mistakes=[
            Mistake(0.0123, M_TOO_LOW),
            Mistake(1.0184, TOO_FUZZY),
            Mistake(163, TOO_FUZZY),
            Mistake(1.006, TOO_HARD),
        ],
        hints=[
            "If the nearest centre has 0.9, what does each other centre have? What is the ratio "
            "of their affinities?",
            "That ratio is (1 / 0.98) to the power 2 / (m − 1): take logarithms. Or try values of "
            "m from 1.001 to 1.05 in a loop.",
        ],
        success_message="The more similar the distances are, the nearer m must be to 1.",
    ),
    "12.7": ChoiceExercise(
        correct="d",
        wrong={
            "a": "The midpoint has these memberships. But with centres at (−1, 0) and (1, 0), "
            "what are the memberships of (0, 50)?",
            "b": "Does the formula know how common each group is, or how widely it spreads?",
            "c": "That is possible. But what are the memberships of a point halfway between two "
            "near centres?",
        },
        hints=[
            "What goes into the formula for a membership, and what does not?",
            "Equal memberships mean equal affinities. Draw all the positions where the affinities"
            " are equal.",
        ],
        success_message="Memberships depend only on the ratios of the distances.",
    ),
    "12.8": ChoiceExercise(
        correct="b",
        wrong={
            "a": "Every email would have exactly equal memberships. Where must the five centres "
            "be for that to happen?",
            "c": "A higher m makes the memberships more equal. What does that do to the weighted "
            "means?",
            "d": "How large can the largest membership be, if the coefficient is 0.200?",
        },
        hints=[
            "What is the lowest value that the coefficient can take with five clusters?",
            "The centres have merged. Which change gives small differences in distance a larger "
            "effect?",
        ],
        success_message="A coefficient of 1/k means that the method has found nothing.",
    ),
    "12.9": MethodExercise(
        reference=lambda X, start, m, max_iter, tolerance: fit_fuzzy_kmeans(
            X, start, m, max_iter, tolerance
        ),
        stages=[
            Stage(
                "one iteration with m = 2",
                [(POINTS, TWO_CLUSTERS, 2, 1, 0), (POINTS, THREE_CLUSTERS, 2, 1, 0)],
                "Compute the weighted means first, and then the new memberships. Compute the "
                "objective function last, from the new memberships and the squared distances.",
            ),
            Stage(
                "another fuzzifier",
                [(POINTS, TWO_CLUSTERS, 3, 1, 0), (POINTS, THREE_CLUSTERS, 1.5, 1, 0)],
                "The weights are `U**m`, also in the objective function. The affinities use the "
                "power `2 / (m - 1)`.",
            ),
            Stage(
                "the loop",
                [(POINTS, TWO_CLUSTERS, 2, 3, 0)],
                "Run `max_iter` iterations. Each must start from the memberships of the previous "
                "one.",
            ),
            Stage(
                "the stopping rule",
                [
                    (POINTS, TWO_CLUSTERS, 2, 50, 0.01),
                    (POINTS, THREE_CLUSTERS, 2, 50, 0.05),
                    (POINTS, THREE_CLUSTERS, 3, 50, 0.02),
                ],
                "Compare the largest absolute change of a membership with `tolerance`. Return the"
                " new memberships, and not the previous ones.",
            ),
            Stage(
                "a point on a centre",
                [(np.array([[0], [4], [6]]), np.array([[1.0, 0], [0, 1], [0, 1]]), 2, 1, 0)],
                "Use `np.maximum(distances, 1e-12)` before you divide.",
            ),
        ],
        tolerance=1e-7,
        forbidden=LIBRARY_CLUSTERING,
        mistakes=[
            Mistake(
                partial(fit_fuzzy_kmeans, weight_power=1),
                "Your centres use the memberships as weights. Raise them to the power m.",
            ),
            Mistake(
                partial(fit_fuzzy_kmeans, distance_power=1),
                "Your affinities use the power `1 / (m - 1)`. For distances that are not squared,"
                " use `2 / (m - 1)`.",
            ),
            Mistake(
                partial(fit_fuzzy_kmeans, distance_power=4),
                "Your affinities square the distances twice. The power `2 / (m - 1)` already "
                "squares them.",
            ),
            Mistake(
                partial(fit_fuzzy_kmeans, objective_power=1),
                "Your objective function uses the distances. Use their squares.",
            ),
            Mistake(
                lambda X, start, m, max_iter, tolerance: fit_fuzzy_kmeans(X, start, m, max_iter, 0),
                "Your loop never stops early. Compare the change of the memberships with "
                "`tolerance`.",
            ),
        ],
        hints=[
            "Start with `U = start`. In the loop: compute the centres, keep the old `U`, compute "
            "the new `U`, and compare.",
            "The stopping test is `np.abs(U - previous_U).max() < tolerance`. Compute the "
            "objective function after the loop.",
        ],
        success_message="You have written the complete fuzzy k-means algorithm.",
    ),
}
