"""Checks for lesson 11: Canopy clustering."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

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

NOT_THE_NINE = "Use each of the positions 0 to 8 exactly once."
CAN_BE_FEWER = "Another order makes fewer."


def find_seeds(X: np.ndarray, t2: float, metric: str = "euclidean") -> list[int]:
    distances, seeds = pairwise(X, metric=metric).round(9), [0]
    for row in range(1, len(X)):
        if distances[row, seeds].min() >= t2:
            seeds.append(row)
    return seeds


def find_seeds_from_latest(X: np.ndarray, t2: float) -> list[int]:
    seeds = [0]
    for row in range(1, len(X)):
        if np.linalg.norm(X[row] - X[seeds[-1]]) >= t2:
            seeds.append(row)
    return seeds


def find_seeds_with_skips(X: np.ndarray, t2: float) -> list[int]:
    candidates, seeds = list(range(len(X))), []
    while candidates:
        seeds.append(candidates.pop(0))
        for row in candidates:
            if np.linalg.norm(X[row] - X[seeds[-1]]) < t2:
                candidates.remove(row)
    return seeds


def validate_order(order: np.ndarray) -> str | None:
    if sorted(order) != list(range(9)):
        return NOT_THE_NINE
    seeds = [f"{seed:g}" for seed in order[find_seeds(order[:, None], 1.5)]]
    if len(seeds) > 3:
        return f"That makes {len(seeds)} canopies, with seeds at {', '.join(seeds)}. {CAN_BE_FEWER}"
    return None


def list_pairs(members: list[list[int]]) -> list[tuple[int, int]]:
    return [pair for canopy in members for pair in combinations(canopy, 2)]


def count_pairs(members: list[list[int]]) -> int:
    return len({frozenset(pair) for pair in list_pairs(members)})


def run_rounds(
    X: np.ndarray,
    t1: float,
    t2: float,
    metric: str,
    select_seed: Callable[[np.ndarray, int], int] = lambda candidates, _: candidates[0],
) -> list[np.ndarray]:
    """Return the members of each canopy. `select_seed(candidates, round_index)` gives a row."""
    candidates, canopies = np.arange(len(X)), list[np.ndarray]()
    while len(candidates) and len(canopies) < len(X):
        seed = X[select_seed(candidates, len(canopies))]
        distances = pairwise([seed], X[candidates], metric)[0]
        canopies.append(candidates[distances < t1])
        candidates = candidates[distances >= t2]
    return canopies


def fit_canopy(
    X: np.ndarray,
    t1: float,
    t2: float,
    metric: str,
    locate_centre: Callable[..., np.ndarray] = lambda X, members: X[members].mean(axis=0),
    label_metric: str | None = None,
) -> tuple:
    """The reference for 11.8. Each keyword, when changed, introduces one known mistake."""
    canopies = run_rounds(X, t1, t2, metric)
    centres = np.array([locate_centre(X, members) for members in canopies])
    labels = pairwise(X, centres, label_metric or metric).argmin(axis=1)
    return np.array([members[0] for members in canopies]), centres, labels


def fit_with_removed_members(X: np.ndarray, t1: float, t2: float, metric: str) -> tuple:
    is_member = pairwise(X, metric=metric) < t1
    return fit_canopy(X, t1, t2, metric, lambda X, members: X[is_member[members[0]]].mean(axis=0))


def fit_with_candidate_indices(X: np.ndarray, t1: float, t2: float, metric: str) -> tuple:
    """Average the rows of `X` at the members' indices into the candidates."""
    seeds = fit_canopy(X, t1, t2, metric)[0]
    distances = pairwise(X[seeds], X, metric)

    def locate_centre(X: np.ndarray, members: np.ndarray) -> np.ndarray:
        candidates = np.flatnonzero((distances[seeds < members[0]] >= t2).all(axis=0))
        return X[np.searchsorted(candidates, members)].mean(axis=0)

    return fit_canopy(X, t1, t2, metric, locate_centre)


LIBRARY_CLUSTERING = ["Canopy", "KMeans", "nearest_centre", "sums_and_counts"]
LINE = np.array([[0], [10], [1], [4], [11], [6], [20]])
SCATTERED = np.random.default_rng(3).uniform(0, 10, size=(14, 2)).round(2)

TURNS: dict[str, Exercise] = {
    "11.T1": FunctionExercise(
        reference=lambda candidates, distances, t1, t2: (
            candidates[distances < t1],
            candidates[distances >= t2],
        ),
        cases=[
            (np.array([4, 5, 6, 7, 8]), np.array([0, 2, 3, 3, 4]), 3.1, 2.1),
            (np.array([1, 3, 4, 8, 9]), np.array([0, 5, 1, 3, 7]), 5, 3),
        ],
        forbidden=["apply_thresholds"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda rows, distances, t1, t2: (rows[distances < t1], rows[distances < t2]),
                "Your second array holds the removed points. Return the candidates that remain.",
            ),
            Mistake(
                lambda rows, distances, t1, t2: (rows[distances < t1], rows[distances > t2]),
                "A point at exactly `t2` must remain a candidate. Use `>=`.",
            ),
            Mistake(
                lambda rows, distances, t1, t2: (rows[distances <= t1], rows[distances >= t2]),
                "A point at exactly `t1` does not join. Use `<`.",
            ),
            Mistake(
                lambda rows, distances, t1, t2: (rows[distances <= t1], rows[distances > t2]),
                "A point at exactly a threshold is not nearer than it. Use `<` and `>=`.",
            ),
            Mistake(
                lambda rows, distances, t1, t2: (rows[distances < t2], rows[distances >= t1]),
                "The thresholds are swapped. `t1` decides which candidates join.",
            ),
            Mistake(
                lambda rows, distances, t1, t2: (rows[distances < t1], rows[distances >= t1]),
                "You remove every member. Remove only the points nearer than `t2`.",
            ),
            Mistake(
                lambda rows, distances, t1, t2: (distances < t1, distances >= t2),
                "These are the right masks. Use them to select from `candidates`.",
            ),
            Mistake(
                lambda rows, distances, t1, t2: (
                    np.flatnonzero(distances < t1),
                    np.flatnonzero(distances >= t2),
                ),
                "These are indices into `candidates`. Return the values of `candidates`.",
            ),
            Mistake(
                lambda rows, distances, t1, t2: (
                    distances[distances < t1],
                    distances[distances >= t2],
                ),
                "These are distances. Apply the masks to `candidates`.",
            ),
            Mistake(
                lambda rows, distances, t1, t2: (
                    rows[distances < t1],
                    rows[(distances >= t2) & (distances < t1)],
                ),
                "Only the ring remains. The candidates beyond `t1` must remain too.",
            ),
            Mistake(
                lambda rows, distances, t1, t2: (
                    rows[(distances < t1) & (distances >= t2)],
                    rows[distances >= t2],
                ),
                "Only the ring joins. The points nearer than `t2` are members too.",
            ),
            Mistake(
                lambda rows, distances, t1, t2: (rows[distances < t1][1:], rows[distances >= t2]),
                "The seed is missing. It is a member of its own canopy.",
            ),
            Mistake(
                lambda rows, distances, t1, t2: (
                    np.flatnonzero(distances < t1),
                    rows[distances >= t2],
                ),
                "`members` holds indices into `candidates`. Apply the mask to `candidates`.",
            ),
            Mistake(
                lambda rows, distances, t1, t2: (
                    rows[distances < t1],
                    np.flatnonzero(distances >= t2),
                ),
                "`remaining` holds indices into `candidates`. Apply the mask to `candidates`.",
            ),
        ],
        hints=[
            "`distances < t1` is a mask with one value for each candidate.",
            "The members are `candidates[distances < t1]`. A candidate remains if its distance is"
            " at least `t2`.",
        ],
        success_message="A point in the ring is in both arrays.",
    ),
    "11.T2": FunctionExercise(
        reference=lambda X, t1, t2, metric: run_rounds(X, t1, t2, metric),
        cases=[
            (LINE, 5, 3, "euclidean"),
            (SCATTERED, 5, 3, "euclidean"),
            (SCATTERED, 5, 3, "manhattan"),
        ],
        forbidden=[*LIBRARY_CLUSTERING, "build_canopies"],
        mistakes=[
            Mistake(
                lambda X, t1, t2, metric: run_rounds(X, t1, t2, "euclidean"),
                "You always use the Euclidean distance. Pass `metric` to `pairwise`.",
            ),
            Mistake(
                partial(run_rounds, select_seed=lambda candidates, _: 0),
                "Your seed is always row 0. Use the first remaining candidate.",
            ),
            Mistake(
                partial(run_rounds, select_seed=lambda _, round_index: round_index),
                "Your seed is the next row of `X`, which may have been removed. Use the first "
                "remaining candidate.",
            ),
            Mistake(
                partial(run_rounds, select_seed=lambda candidates, _: candidates[-1]),
                "Your seed is the last candidate. Use the first.",
            ),
        ],
        hints=[
            "`candidates` holds row indices. So `X[candidates]` holds the coordinates of the "
            "candidates.",
            "The seed is `X[candidates[0]]`. Pass `[seed]` and `X[candidates]` to `pairwise`, and"
            " select row 0 of the result.",
        ],
        success_message="Each round compares one seed with the remaining candidates only.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "11.1": ValueExercise(
        expected=[6.25, 10.5, 13.5, 15.0],
        mistakes=[
            Mistake(
                [5, 9, 12, 15], "Those are the seeds. A centre is the mean of all the members."
            ),
            Mistake(
                [6.25, 10.5, 15],
                "You removed a point that is exactly 3 from the seed. The test is d < T2.",
            ),
            Mistake(
                [6.25, 13.5], "You removed every member. The members in the ring remain candidates."
            ),
            Mistake(
                [6.25, 8.25, 12, 13.5],
                "Removed points have joined later canopies. Only candidates can join.",
            ),
            Mistake(
                [16 / 3, 9, 12, 15],
                "You averaged only the points within T2. Those in the ring are members too.",
            ),
        ],
        decimals=1,
        hints=[
            "Keep the candidates in their order of arrival. In each round, write the distance "
            "from the seed to every candidate.",
            "A candidate joins if its distance is below 5, and it is also removed if its distance"
            " is below 3. Take the mean of the members, including the seed. Then continue with "
            "the first remaining candidate.",
        ],
        success_message="T1 decides which candidates join, and T2 decides which are removed.",
    ),
    "11.2": FunctionExercise(
        reference=count_pairs,
        cases=[
            ([[0, 1, 2]],),
            ([[0, 1, 2, 3], [4, 5, 6, 7], [6, 7, 8]],),
            ([[0, 3, 1], [1, 2, 3], [4]],),
            ([[0], [1], [2]],),
            ([[0, 1, 2, 3, 4], [2, 3, 4], [3, 4, 5]],),
        ],
        mistakes=[
            Mistake(
                lambda members: len(list_pairs(members)),
                "A pair that shares two canopies has been counted twice.",
            ),
            Mistake(
                lambda members: len(set(list_pairs(members))),
                "(3, 1) and (1, 3) are the same pair. Always put the smaller number first.",
            ),
            Mistake(
                lambda members: 2 * count_pairs(members),
                "Every pair is counted twice, once in each order.",
            ),
            Mistake(
                lambda members: count_pairs(members) + len(set().union(*members)),
                "You have paired each point with itself as well.",
            ),
            Mistake(
                lambda members: count_pairs([list(set().union(*members))]),
                "That counts every pair of points. Count only those that share a canopy.",
            ),
        ],
        hints=[
            "Which Python collection keeps only one copy of each thing that you put in it?",
            "Use two nested loops over each canopy, and add `(a, b)` to a set if `a < b`.",
        ],
        success_message="Only the pairs that share a canopy need the slow comparison.",
    ),
    "11.3": FunctionExercise(
        forbidden=["Canopy"],
        reference=lambda X, t2: find_seeds(X, t2),
        cases=[
            (np.array([[0.0], [0.1], [0.2], [0.3], [0.4]]), 1),
            (np.array([[0], [2], [3], [9], [4]]), 2),
            (np.array([[0, 0], [1, 1], [2, 2], [8, 1], [7, 0], [8, 2], [0, 5], [4, 3]]), 3),
            (np.array([[0], [10], [1], [20], [11]]), 3),
            (np.array([[0], [2], [5]]), 2.5),
        ],
        mistakes=[
            Mistake(
                find_seeds_with_skips,
                "The bug is still there: removing from a list while looping over it skips items.",
            ),
            Mistake(
                lambda X, t2: find_seeds(X, t2 + 1e-6),
                "A point exactly `t2` from the seed should stay on the list.",
            ),
            Mistake(
                lambda X, t2: X[find_seeds(X, t2)],
                "Those are the right seeds. Return their row indices.",
            ),
            Mistake(
                find_seeds_from_latest,
                "You compare with the latest seed only. An earlier seed can also remove a point.",
            ),
            Mistake(
                lambda X, t2: find_seeds(X, t2**0.5),
                "You compare a squared distance with `t2`. Take the root first.",
            ),
            Mistake(
                lambda X, t2: find_seeds(X, t2, "manhattan"),
                "That is the Manhattan distance. Use the Euclidean distance.",
            ),
            Mistake(
                lambda X, t2: np.flatnonzero(~np.tril(pairwise(X).round(9) < t2, -1).any(axis=1)),
                "You compare with every earlier point. Only a seed can remove a point.",
            ),
        ],
        hints=[
            "Put `print(row, listed)` inside the `for` loop. Which rows never appear first?",
            "Do not change a list while you loop over it. Build a new list of the rows that stay.",
        ],
        success_message="When you build a new list, the loop skips no item.",
    ),
    "11.4": ValueExercise(
        expected=[230, 761],
        item_names=["the number of seeds", "the number of right predictions"],
        mistakes=[
            Mistake([761, 230], "Give the number of seeds first."),
            Mistake([230, 757], "You measured to the canopies' centres. Use the seeds themselves."),
            Mistake(
                [230, 170],
                "`argmin` gives an index into the seeds, and you used it as a row index of "
                "`known`.",
            ),
            Mistake([230, 767], "You compare with all the known samples. Use only the seeds."),
            Mistake(
                [230, 36], "The second number counts the wrong predictions. Count the right ones."
            ),
            Mistake([230, 761 / 797], "The second number is a fraction. Give the count."),
        ],
        hints=[
            "`seeds_` holds row indices. You can use them in both `known` and `known_digits`.",
            "Compute `pairwise(new, known[seeds]).argmin(axis=1)`, and use those indices in "
            "`known_digits[seeds]`.",
        ],
        success_message="The seeds are a small sample that covers every part of the data.",
    ),
    "11.5": OpenExercise(
        example=np.array([7, 1, 4, 8, 6, 5, 3, 2, 0]),
        validator=validate_order,
        mistakes=[
            Mistake(list(range(9)), CAN_BE_FEWER),
            Mistake([4, 0, 8, 1, 2, 3, 5, 6, 7], CAN_BE_FEWER),
            Mistake([1, 4, 7, 1, 4, 7, 1, 4, 7], NOT_THE_NINE),
        ],
        hints=[
            "How many reports can one seed remove? How many does a seed at 0 remove?",
            "Divide the road into parts that one seed can remove. Put the middle point of each "
            "part at the start of the list.",
        ],
        success_message="The count of canopies depends on the order, as well as on the data and "
        "T2.",
    ),
    "11.6": ChoiceExercise(
        correct="c",
        wrong={
            "a": "The canopies would have more members. But does joining a canopy remove a "
            "candidate?",
            "b": "With a smaller T2, does each seed remove more candidates, or fewer?",
            "d": "If k-means receives 400 starting centres, what is its k?",
        },
        hints=[
            "Every point that becomes the first candidate starts a canopy.",
            "Which threshold removes candidates? How must it change to remove more?",
        ],
        success_message="T2 alone sets the number of canopies.",
    ),
    "11.7": ChoiceExercise(
        correct="a",
        wrong={
            "b": "Put a seed at 0, and the pair at 1.5 and 5. What happens to each?",
            "c": "Put a seed at 0, and the pair at 3.9 and 7.1. What happens to each?",
            "d": "Large canopies still have boundaries. Put a seed at 0, and the pair at 48 and "
            "51.",
        },
        hints=[
            "A pair is missed if one point is removed and the other does not join.",
            "Put one point just inside T2 and the other just outside T1. How near can they be?",
        ],
        success_message="Points that are less than T1 − T2 apart always share a canopy.",
    ),
    "11.8": MethodExercise(
        reference=lambda X, t1, t2, metric: fit_canopy(X, t1, t2, metric),
        stages=[
            Stage(
                "one canopy",
                [(np.array([[1, 1], [2, 1], [2, 3]]), 5, 5, "euclidean")],
                "The seed is row 0, and it is a member too. The centre is the mean of the "
                "members, with `axis=0`.",
            ),
            Stage(
                "several rounds",
                [(np.array([[0], [10], [1], [20], [11]]), 3, 3, "euclidean")],
                "Remove the candidates nearer than `t2`, and continue until none remains. Store "
                "each seed as a row index of `X`.",
            ),
            Stage(
                "two thresholds",
                [(LINE, 5.5, 2.5, "euclidean"), (SCATTERED, 5, 3, "euclidean")],
                "Candidates nearer than `t1` join, but only those nearer than `t2` are removed. "
                "Compute the labels from the centres, after the last round.",
            ),
            Stage(
                "points at exactly a threshold",
                [(np.array([[0], [3], [5], [9]]), 5, 3, "euclidean")],
                "A point at exactly `t1` does not join. A point at exactly `t2` remains a "
                "candidate.",
            ),
            Stage(
                "another metric",
                [
                    (SCATTERED, 5, 3, "manhattan"),
                    (SCATTERED, 9, 6, "manhattan"),
                    (SCATTERED, 6, 4, "chebyshev"),
                ],
                "Pass `metric` to `pairwise`, in the rounds and for the labels.",
            ),
        ],
        forbidden=LIBRARY_CLUSTERING,
        mistakes=[
            Mistake(
                partial(fit_canopy, locate_centre=lambda X, members: X[members[0]]),
                "Your centres are the seeds. A centre is the mean of all the members.",
            ),
            Mistake(
                lambda X, t1, t2, metric: fit_canopy(X, t2, t2, metric),
                "Your members are the points nearer than `t2`. Use `t1` for joining.",
            ),
            Mistake(
                lambda X, t1, t2, metric: fit_canopy(X, t1, t1, metric),
                "You remove every member. Remove only the points nearer than `t2`.",
            ),
            Mistake(
                fit_with_removed_members,
                "Removed points join later canopies. Only candidates can join.",
            ),
            Mistake(
                partial(fit_canopy, label_metric="euclidean"),
                "Your labels use the Euclidean distance. Pass `metric` there too.",
            ),
            Mistake(
                fit_with_candidate_indices,
                "You use indices into the candidates as row indices of `X`. Select the members "
                "with `candidates[distances < t1]`.",
            ),
        ],
        hints=[
            "Keep an array of the candidates' row indices, and loop while it is not empty.",
            "In each round, store the seed and the mean of the members, and then remove "
            "candidates. After the loop, apply `argmin(axis=1)` to the distances from `X` to the "
            "centres.",
        ],
        success_message="You have written the complete Canopy algorithm.",
    ),
}
