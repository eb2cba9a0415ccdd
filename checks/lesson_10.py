"""Checks for lesson 10: better k-means."""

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
    Stage,
    ValueExercise,
)
from course_lib.practice.matching import match_any_order


def make_farthest_start(score: Callable[[np.ndarray], np.ndarray]) -> Callable[..., list[int]]:
    """Return an initialisation that maximises `score(distances to the chosen rows)`."""

    def choose_rows(X: np.ndarray, k: int) -> list[int]:
        rows = [0]
        while len(rows) < k:
            rows.append(int(score(pairwise(X, X[rows])).argmax()))
        return rows

    return choose_rows


choose_farthest_rows = make_farthest_start(lambda distances: distances.min(axis=1))


def compute_candidate_totals(
    X: np.ndarray, centres: np.ndarray, candidates: list[int], power: int
) -> np.ndarray:
    nearest_distances = pairwise(X, centres).min(axis=1)
    return (np.minimum(pairwise(X[candidates], X), nearest_distances) ** power).sum(axis=1)


def choose_best_candidate(X: np.ndarray, centres: np.ndarray, candidates: list[int]) -> int:
    return candidates[compute_candidate_totals(X, centres, candidates, 2).argmin()]


def make_column(*positions: float) -> np.ndarray:
    return np.array(positions)[:, None]


def compute_probabilities(
    X: np.ndarray, centres: np.ndarray, power: int = 2, reduce: Callable = np.min
) -> np.ndarray:
    weights = reduce(pairwise(X, centres), axis=1) ** power
    return weights / weights.sum()


def make_removal_costs(measure: Callable) -> Callable[..., np.ndarray]:
    """Return a function that applies `measure(nearest, second)` to each cluster's squares."""

    def compute_costs(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
        squares = pairwise(X, centres) ** 2
        labels, nearest_two = squares.argmin(axis=1), np.sort(squares, axis=1)[:, :2]
        return np.array(
            [measure(*nearest_two[labels == cluster].T) for cluster in range(len(centres))]
        )

    return compute_costs


def make_batch_learner(
    update: Callable[..., np.ndarray], increment: int = 1
) -> Callable[..., tuple]:
    """Return a mini-batch step that sets each point's centre to `update(centre, x, count)`."""

    def learn_batch(batch: np.ndarray, centres: np.ndarray, counts: np.ndarray) -> tuple:
        centres, counts = centres.astype(float), counts.copy()
        for x, cluster in zip(batch, pairwise(batch, centres).argmin(axis=1)):
            counts[cluster] += increment
            centres[cluster] = update(centres[cluster], x, counts[cluster])
        return centres, counts

    return learn_batch


def update_running_mean(centre: np.ndarray, x: np.ndarray, count: int) -> np.ndarray:
    return centre + (x - centre) / count


def choose_start_rows(
    X: np.ndarray,
    first_row: int,
    draws: np.ndarray,
    weigh: Callable[..., np.ndarray] = compute_probabilities,
    select: Callable[..., int] = choose_best_candidate,
) -> list[int]:
    """The reference for 10.9. Each keyword, when changed, introduces one known mistake."""
    rows = [first_row]
    for numbers in draws:
        candidates = np.searchsorted(np.cumsum(weigh(X, X[rows])), numbers)
        rows.append(int(select(X, X[rows], candidates)))
    return rows


def fit_mini_batches(
    X: np.ndarray,
    start: np.ndarray,
    batch_size: int,
    keep_counts: bool = True,
    reassign: bool = True,
    dtype: type | np.dtype = float,
    uses_batch_rows: bool = True,
) -> tuple:
    """The reference for 10.10. Each keyword, when changed, introduces one known mistake."""
    centres, counts = start.astype(dtype), np.zeros(len(start), dtype=int)
    for first_row in range(0, len(X), batch_size):
        batch = X[first_row : first_row + batch_size]
        labels = pairwise(batch, centres if reassign else start).argmin(axis=1)
        points = batch if uses_batch_rows else X[: len(batch)]
        for cluster in np.unique(labels):
            members, count = points[labels == cluster], counts[cluster] * keep_counts
            total = count * centres[cluster] + members.sum(axis=0)
            centres[cluster] = total / (count + len(members))
            counts[cluster] += len(members)
    return centres, counts


LIBRARY_ESTIMATORS = [
    "KMeans",
    "MiniBatchKMeans",
    "k_means",
    "kmeans2",
    "kmeans_plus_plus",
    "kmeans_plusplus",
]
LIBRARY_CLUSTERING = [*LIBRARY_ESTIMATORS, "nearest_centre", "sums_and_counts", "inertia"]
LINE = make_column(0, 2, 20, 22, 30, 32)
SCATTERED = np.random.default_rng(0).normal(0, 4, size=(14, 2)).round(2)
DRAWS = np.random.default_rng(1).uniform(0.02, 0.98, size=(5, 3)).round(3)
CENTRE_CASES = [(LINE, make_column(0, 2, 26)), (SCATTERED, SCATTERED[:4] + 0.5)]

TURNS: dict[str, Exercise] = {
    "10.T1": FunctionExercise(
        reference=lambda X, centres: compute_probabilities(X, centres),
        cases=[(LINE, make_column(0, 30)), *CENTRE_CASES],
        forbidden=[*LIBRARY_ESTIMATORS, "compute_probabilities"],
        allow_loops=False,
        mistakes=[
            Mistake(
                partial(compute_probabilities, power=1),
                "You use the distances. Square them before you divide by their sum.",
            ),
            Mistake(
                partial(compute_probabilities, power=4),
                "You square the distances twice. Square them once.",
            ),
            Mistake(
                partial(compute_probabilities, reduce=np.max),
                "You use the farthest centre of each point. Use the nearest.",
            ),
            Mistake(
                partial(compute_probabilities, reduce=np.argmin),
                "`argmin` gives the index of the nearest centre. Use `min` to get its distance.",
            ),
            Mistake(
                partial(compute_probabilities, reduce=np.linalg.norm),
                "You add the squared distances to all the centres. Use only the nearest centre.",
            ),
            Mistake(
                lambda X, centres: pairwise(X, centres).min(axis=1) ** 2,
                "These are the squared distances. Divide them by their sum.",
            ),
            Mistake(
                lambda X, centres: compute_probabilities(X, centres, 1) ** 2,
                "You divide by the square of the sum. Divide by the sum of the squares.",
            ),
            Mistake(
                partial(compute_probabilities, reduce=np.sum),
                "You combine the distances to all the centres. Use only the nearest centre, with "
                "`min`.",
            ),
        ],
        hints=[
            "You need the smallest value in each row of `pairwise(X, centres)`.",
            "Apply `min(axis=1)`, and square the result. Then divide that array by its sum.",
        ],
        success_message="Points that are far from every centre have the highest probability.",
    ),
    "10.T2": FunctionExercise(
        reference=make_removal_costs(lambda nearest, second: np.sum(second - nearest)),
        cases=CENTRE_CASES,
        forbidden=["compute_removal_costs"],
        mistakes=[
            Mistake(
                make_removal_costs(lambda nearest, second: np.sum(second)),
                "These are the new squared distances. Subtract the old ones to get the increase.",
            ),
            Mistake(
                make_removal_costs(lambda nearest, second: np.mean(second - nearest)),
                "You take the mean for each cluster. The inertia is a sum.",
            ),
            Mistake(
                make_removal_costs(lambda nearest, second: np.sum(second**2 - nearest**2)),
                "The values in `squares` are already squared. Do not square them again.",
            ),
            Mistake(
                make_removal_costs(lambda nearest, second: np.sum((second - nearest) ** 2)),
                "You square the increases. The values in `squares` are already squared.",
            ),
            Mistake(
                lambda X, centres: np.full(
                    len(centres), np.diff(np.sort(pairwise(X, centres) ** 2)[:, :2]).sum()
                ),
                "Every cost is the total for all the points. Use the mask `labels == cluster`.",
            ),
            Mistake(
                lambda X, centres: np.bincount(
                    pairwise(X, centres).argmin(axis=1),
                    np.ptp(pairwise(X, centres) ** 2, axis=1),
                    len(centres),
                ),
                "You use the farthest centre. The second nearest centre is in column 1.",
            ),
            Mistake(
                lambda X, centres: np.diff(np.sort(pairwise(X, centres) ** 2))[: len(centres), 0],
                "`increases` has one value for each point. Add the values where `labels == "
                "cluster`.",
            ),
        ],
        hints=[
            "`squares[:, 0]` holds the squared distances before the removal. Which column holds "
            "them afterwards?",
            "Subtract column 0 from column 1. Then add the values of `increases[labels == "
            "cluster]`.",
        ],
        success_message="A centre has a low removal cost when another centre is near its points.",
    ),
    "10.T3": FunctionExercise(
        reference=make_batch_learner(update_running_mean),
        cases=[
            (make_column(20), make_column(10, 50), np.array([4, 1])),
            (SCATTERED[3:], SCATTERED[:3].copy(), np.array([2, 0, 5])),
        ],
        forbidden=[*LIBRARY_ESTIMATORS, "learn_batch"],
        mistakes=[
            Mistake(
                make_batch_learner(lambda centre, x, count: (x - centre) / count),
                "You store only the step. Add the step to the old centre.",
            ),
            Mistake(
                make_batch_learner(lambda centre, x, count: centre + x / count),
                "The step must use the difference between the point and the centre.",
            ),
            Mistake(
                make_batch_learner(lambda centre, x, count: centre - (x - centre) / count),
                "The centre moves away from the point. Check the order of the subtraction.",
            ),
            Mistake(
                make_batch_learner(lambda centre, x, count: (centre + x) / 2),
                "The centre moves halfway to each point. Divide the difference by the count.",
            ),
            Mistake(
                make_batch_learner(lambda centre, x, count: centre + (x - centre) / (count + 1)),
                "The count already includes the new point. Do not add 1 again.",
            ),
            Mistake(
                make_batch_learner(lambda centre, x, count: (count * centre + x) / (count + 1)),
                "The count already includes the new point. Do not add 1 again.",
            ),
            Mistake(
                make_batch_learner(update_running_mean, increment=0),
                "The counts do not change. Add 1 for each new point.",
            ),
            Mistake(
                make_batch_learner(lambda centre, x, count: x / count),
                "You divide the centre by the count too. Divide only the difference `x - centre`.",
            ),
            Mistake(
                make_batch_learner(lambda centre, x, count: (centre + x) / count),
                "The centre is a mean, and not a sum. Add `(x - centre) / count` to it.",
            ),
            Mistake(
                lambda batch, centres, counts: make_batch_learner(update_running_mean, len(batch))(
                    batch, centres, counts
                ),
                "You add the size of the mini-batch for each point. Add 1.",
            ),
        ],
        hints=[
            "In the formula, c is `centres[cluster]` and n is `counts[cluster]`.",
            "Add 1 to the count. Then add `(x - centres[cluster]) / counts[cluster]` to the "
            "centre.",
        ],
        success_message="As its count grows, a centre moves less for each new point.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "10.1": ValueExercise(
        expected=np.array([9, 0, 4, 25, 0]) / 38,
        mistakes=[
            Mistake(
                [0.3, 0, 0.2, 0.5, 0],
                "These are proportional to the distances. Use the squared distances.",
            ),
            Mistake([9, 0, 4, 25, 0], "Those are the squared distances. Divide them by their sum."),
            Mistake(
                np.array([9, 0, 4, 36, 0]) / 49,
                "Look at the house at 9 again. Which centre is nearer to it?",
            ),
            Mistake(
                np.array([196, 121, 81, 25, 0]) / 423,
                "You measured to the latest centre only. Use each house's nearest centre.",
            ),
            Mistake(np.array([9, 0, 4, 25, 0]) / 0.38, "Those are percentages. Divide by 100."),
            Mistake(
                np.array([9, 0, 4, 36, 121]) / 170,
                "You measured to the centre at 3 only. There is one at 14 too.",
            ),
        ],
        decimals=2,
        tolerance=0.008,
        hints=[
            "For each house, find the distance to the nearer of the two centres.",
            "Square those five distances, and divide each square by their total.",
        ],
        success_message="The probability of a point is its fraction of the inertia so far.",
    ),
    "10.2": ValueExercise(
        expected=27,
        tolerance=0.02,
        mistakes=[
            Mistake(
                7,
                "You cannot add the probabilities of success: seven runs can all fail. What is "
                "the probability of that?",
            ),
            Mistake(
                26,
                "Compute the probability that this many runs all fail. It is still slightly too "
                "high.",
            ),
            Mistake(
                3,
                "You multiplied the probabilities of success. Multiply the probabilities of "
                "failure.",
            ),
            Mistake(
                6,
                "You cannot add the probabilities of success. What is the probability that six "
                "runs all fail?",
            ),
            Mistake(
                28, "That is enough, but is it the smallest number that is? Try one run fewer."
            ),
            Mistake(
                29,
                "That formula is an approximation. Compute the probability that every run fails.",
            ),
            Mistake(26.41, "You cannot make part of a run. Which way must you round?"),
        ],
        hints=[
            "What is the probability that one run fails? What is the probability that two runs "
            "both fail?",
            "Multiply the probability of failure by itself until it is 0.01 or less. Count the "
            "factors.",
        ],
        success_message="Restarts fail only if every run fails.",
    ),
    "10.3": FunctionExercise(
        forbidden=LIBRARY_ESTIMATORS,
        reference=choose_farthest_rows,
        cases=[
            (make_column(0, 1, 10, 6), 2),
            (make_column(0, 1, 10, 6), 3),
            (np.array([[1, 1], [9, 1], [2, 7], [8, 2], [7, 7], [4, 3]]), 5),
            (np.array([[0, 0], [3, 3], [5, 0], [1, 1]]), 2),
            (make_column(5, 9, 1, 6), 3),
            (np.array([[0.5, 2, 1], [3, 0, 1]]), 1),
        ],
        mistakes=[
            Mistake(
                make_farthest_start(lambda distances: distances[:, -1]),
                "You measure from the latest choice only, so you can return to an earlier one.",
            ),
            Mistake(
                make_farthest_start(lambda distances: distances.sum(axis=1)),
                "You add the distances to all the chosen rows. Only the nearest one counts.",
            ),
            Mistake(
                make_farthest_start(lambda distances: distances.max(axis=1)),
                "You take each row's distance to its farthest chosen row. Take the nearest.",
            ),
            Mistake(
                lambda X, k: X[choose_farthest_rows(X, k)],
                "Those are the right points. Return their row indices.",
            ),
            Mistake(
                lambda X, k: sorted(choose_farthest_rows(X, k)),
                "Those are the right rows. Keep them in the order in which they were chosen.",
            ),
            Mistake(
                lambda X, k: choose_farthest_rows(X, k + 1),
                "That is one row too many. Row 0 counts as the first of the `k`.",
            ),
            Mistake(
                make_farthest_start(
                    lambda distances: distances.min(axis=1) + 1e-6 * np.arange(len(distances))
                ),
                "When rows tie, this takes the last of them. Take the first.",
            ),
        ],
        hints=[
            "Use the loop of k-means++, but always choose the point with the highest probability.",
            "`pairwise(X, X[rows])` has one column for each chosen row. Apply `min(axis=1)`, and "
            "then `argmax()`.",
        ],
        success_message="The farthest point avoids collisions, but it is often an outlier.",
    ),
    "10.4": FunctionExercise(
        forbidden=LIBRARY_ESTIMATORS,
        reference=lambda centre, count, batch: np.average(
            [centre, *batch], axis=0, weights=[count] + [1] * len(batch)
        ),
        cases=[
            (np.array([0]), 98, make_column(10, 10)),
            (np.array([4, 1]), 3, np.array([[0, 5], [2, 2], [9, 0], [1, 1]])),
            (np.array([7.0, -2.0, 1.0]), 0, np.array([[1.0, 2.0, 3.0], [2.0, 0.5, 4.0]])),
            (np.array([1.5, 2.0]), 4, np.array([[6.5, -3.0]])),
        ],
        mistakes=[
            Mistake(
                lambda centre, count, batch: (centre + batch.mean(axis=0)) / 2,
                "The bug is still there: the batch has half of the total weight, for any `count`.",
            ),
            Mistake(
                lambda centre, count, batch: (count * centre + batch.mean(axis=0)) / (count + 1),
                "The whole batch now counts as one point. Each of its rows should count.",
            ),
            Mistake(
                lambda centre, count, batch: (
                    centre + (batch.mean(axis=0) - centre) / (count + len(batch))
                ),
                "You divide by the right total, but the step is for one point. Multiply it by the"
                " number of rows in the batch.",
            ),
            Mistake(
                lambda centre, count, batch: (count * centre + batch.sum()) / (count + len(batch)),
                "Your sum combines all the features into one number. Give it an `axis`.",
            ),
            Mistake(
                lambda centre, count, batch: centre + (batch - centre).sum(axis=0) / count,
                "The count that you divide by must include the new points.",
            ),
        ],
        hints=[
            "The function never uses `count`. Why did that not matter in the first call?",
            "Recover the sum of the old points from their mean and their number. Add the new "
            "points, and divide by how many there now are.",
        ],
        success_message="To combine two means, weight each by its number of points.",
    ),
    "10.5": ValueExercise(
        expected=np.array([0.293047, 6.940980, 14.205558]),
        mistakes=[
            Mistake(
                [2, 7.5, 13.5],
                "The 17 values all have the same weight. Pass their counts to `fit` as "
                "`sample_weight`.",
            ),
            Mistake(
                [0, 7, 14],
                "That is the start, or the answer is rounded too much. Keep two decimals.",
            ),
            Mistake(
                [1 / 9, 7.25, 14],
                "You fitted the first 17 pixels. Fit the 17 different pixel values.",
            ),
        ],
        decimals=2,
        tolerance=0.008,
        match=match_any_order,
        hints=[
            "`np.unique` can return each distinct row together with how often it occurs.",
            "Fit `KMeans(init=start)` to the distinct rows, with the counts as `sample_weight`. "
            "The centres come as a column, and `[:, 0]` makes them flat.",
        ],
        success_message="A point with weight w acts like w copies.",
    ),
    "10.6": FunctionExercise(
        forbidden=LIBRARY_ESTIMATORS,
        reference=choose_best_candidate,
        cases=[
            (make_column(0, 1, 9, 10, 11, 14), make_column(0), [5, 3, 1]),
            (make_column(0, 0, 1, 1, 2, 2, 20, 21), make_column(1), [4, 6]),
            (make_column(0, 4, 4, 4, 4, -10), make_column(0), [1, 5]),
            (
                np.array([[0, 0], [9, 0], [0, 7], [1, 8], [0, 9], [9, 9], [8, 1]]),
                np.array([[0, 0], [9, 0]]),
                [6, 5, 3, 2],
            ),
            (make_column(0, 1, 1, 10, 11, 19, 19, 20), make_column(0, 20), [1, 3, 5]),
        ],
        mistakes=[
            Mistake(
                lambda X, centres, candidates: compute_candidate_totals(
                    X, centres, candidates, 2
                ).argmin(),
                "That is an index into `candidates`. Return the row index in `X`.",
            ),
            Mistake(
                lambda X, centres, candidates: candidates[
                    pairwise(X[candidates], centres).min(axis=1).argmax()
                ],
                "That is the farthest candidate. Find the one that gives the lowest inertia.",
            ),
            Mistake(
                lambda X, centres, candidates: candidates[
                    (pairwise(X[candidates], X) ** 2).sum(axis=1).argmin()
                ],
                "You score each candidate as the only centre. The old centres keep their points.",
            ),
            Mistake(
                lambda X, centres, candidates: candidates[
                    compute_candidate_totals(X, centres, candidates, 1).argmin()
                ],
                "You add the distances. The inertia adds their squares.",
            ),
            Mistake(
                lambda X, centres, candidates: candidates[
                    compute_candidate_totals(X, centres, candidates, 2).argmax()
                ],
                "That candidate leaves the highest inertia. Keep the lowest.",
            ),
            Mistake(
                lambda X, centres, candidates: choose_best_candidate(X, centres[-1:], candidates),
                "You keep only the latest centre. Add the candidate to all of them.",
            ),
            Mistake(
                lambda X, centres, candidates: choose_best_candidate(
                    X, centres, list(range(len(X)))
                ),
                "That is the best of all the rows. Try only those in `candidates`.",
            ),
            Mistake(
                lambda X, centres, candidates: candidates[-1],
                "You always return the last candidate. Do earlier candidates stay among your "
                "centres? Add each one separately to the original centres.",
            ),
        ],
        hints=[
            "Compute one inertia for each candidate.",
            "`np.vstack([centres, X[row]])` adds a candidate to the centres, and `inertia` scores "
            "the result. Use the position of the lowest score to index `candidates`.",
        ],
        success_message="The candidates are random, and the inertia chooses among them.",
    ),
    "10.7": ChoiceExercise(
        correct="b",
        wrong={
            "a": "The run has converged. What does one more iteration change?",
            "c": "Compute a weighted mean in which all the weights are 10. Does it differ from "
            "the plain mean?",
            "d": "The tolerance matters only while the centres still move. Do these centres move?",
        },
        hints=[
            "Every point is already with its nearest centre, and every centre is at its mean.",
            "For each change, ask whether any centre would move.",
        ],
        success_message="To leave a local minimum, a centre must make a large move.",
    ),
    "10.8": ChoiceExercise(
        correct="d",
        wrong={
            "a": "What must you know before you can compute a centroid index?",
            "b": "A run that starts next to a poor local minimum stops very quickly.",
            "c": "Is the first centre of one run in the same cluster as the first of another?",
        },
        hints=[
            "These are real customers, and nobody knows their true clusters.",
            "Which number is k-means trying to make small? Does it need the true clusters?",
        ],
        success_message="For the same data and the same k, compare runs by their inertia.",
    ),
    "10.9": MethodExercise(
        reference=lambda X, first_row, draws: choose_start_rows(X, first_row, draws),
        stages=[
            Stage(
                "the second centre",
                [
                    (LINE, 0, np.array([[0.17]])),
                    (LINE, 3, np.array([[0.43]])),
                    (SCATTERED, 2, DRAWS[:1, :1]),
                ],
                "Divide the squared distances by their sum. Select the first point whose "
                "cumulative sum is at least the draw.",
            ),
            Stage(
                "several centres",
                [(LINE, 0, np.array([[0.5], [0.7]])), (SCATTERED, 5, DRAWS[:, :1])],
                "Compute the probabilities again after each new centre. Use the distance to the "
                "nearest of all the chosen centres.",
            ),
            Stage(
                "several candidates",
                [
                    (LINE, 0, np.array([[0.001, 0.9, 0.2]])),
                    (SCATTERED, 0, DRAWS),
                    (SCATTERED, 6, DRAWS),
                    (make_column(0, 4, 4, 4, 4, -10), 0, np.array([[0.2, 0.9]])),
                ],
                "Add each candidate separately to the earlier centres, and keep the one with the "
                "lowest inertia. Store its row index in `X`.",
            ),
        ],
        forbidden=LIBRARY_CLUSTERING,
        mistakes=[
            Mistake(
                partial(choose_start_rows, weigh=partial(compute_probabilities, power=1)),
                "Your probabilities use the distances. Use the squared distances.",
            ),
            Mistake(
                partial(
                    choose_start_rows,
                    weigh=lambda X, centres: compute_probabilities(X, centres[-1:]),
                ),
                "You measure to the latest centre only. Use each point's nearest centre.",
            ),
            Mistake(
                partial(choose_start_rows, select=lambda X, centres, candidates: candidates[0]),
                "You always keep the first candidate. Compare the inertias of all the candidates.",
            ),
            Mistake(
                lambda X, first_row, draws: choose_start_rows(X, first_row, draws)[1:],
                "The result must start with `first_row`.",
            ),
            Mistake(
                lambda X, first_row, draws: X[choose_start_rows(X, first_row, draws)],
                "Those are the right centres. Return their row indices.",
            ),
            Mistake(
                partial(
                    choose_start_rows,
                    select=lambda X, centres, candidates: int(
                        compute_candidate_totals(X, centres, candidates, 2).argmin()
                    ),
                ),
                "You store an index into the candidates. Store that candidate's row index in `X`.",
            ),
            Mistake(
                partial(
                    choose_start_rows,
                    select=lambda X, centres, candidates: candidates[
                        compute_candidate_totals(X, centres, candidates, 1).argmin()
                    ],
                ),
                "You compare the candidates by a sum of distances. The inertia adds their squares.",
            ),
        ],
        hints=[
            "Start with `rows = [first_row]`, and loop over the rows of `draws`. Exercise 10.6 is"
            " the last step of the loop.",
            "`np.searchsorted(cumulative, numbers)` gives the candidates. The inertia with one "
            "candidate is `np.sum(pairwise(X, X[rows + [candidate]]).min(axis=1) ** 2)`.",
        ],
        success_message="You have written the initialisation that libraries use for k-means.",
    ),
    "10.10": MethodExercise(
        reference=lambda X, start, batch_size: fit_mini_batches(X, start, batch_size),
        stages=[
            Stage(
                "one mini-batch",
                [
                    (make_column(6, 0, 7, 20), make_column(4, 9), 4),
                    (SCATTERED, SCATTERED[:3] + 0.5, 14),
                ],
                "Assign the whole mini-batch first. Each centre then becomes the mean of its "
                "points, and each count is their number.",
            ),
            Stage(
                "several mini-batches",
                [
                    (make_column(1, 20, 2, 22, 9, 30), make_column(0, 10), 2),
                    (SCATTERED, SCATTERED[:3] + 0.5, 7),
                ],
                "Keep the counts between mini-batches. Weight the old centre by its old count, "
                "and each new point by 1.",
            ),
            Stage(
                "a centre with no points",
                [(LINE, make_column(1, 100, 25), 3)],
                "Update a centre only if the mini-batch has a point in its cluster.",
            ),
            Stage(
                "a smaller last mini-batch",
                [(SCATTERED, SCATTERED[:3] + 0.5, 4)],
                "Use every row. `range(0, len(X), batch_size)` gives the first row of each "
                "mini-batch.",
            ),
        ],
        forbidden=LIBRARY_CLUSTERING,
        mistakes=[
            Mistake(
                partial(fit_mini_batches, keep_counts=False),
                "Each centre is the mean of the latest mini-batch only. Include its earlier "
                "points.",
            ),
            Mistake(
                partial(fit_mini_batches, reassign=False),
                "You assign every point to `start`. Assign each mini-batch to the current centres.",
            ),
            Mistake(
                lambda X, start, batch_size: fit_mini_batches(X, start, 1),
                "You move a centre before the next point is assigned. Assign the whole mini-batch"
                " first.",
            ),
            Mistake(
                lambda X, start, batch_size: fit_mini_batches(
                    X, start, batch_size, dtype=start.dtype
                ),
                "The decimals of the centres are cut off. Use `start.astype(float)`.",
            ),
            Mistake(
                lambda X, start, batch_size: fit_mini_batches(
                    X[: len(X) - len(X) % batch_size], start, batch_size
                ),
                "You skip the last mini-batch when it is smaller than `batch_size`.",
            ),
            Mistake(
                partial(fit_mini_batches, uses_batch_rows=False),
                "Your labels belong to the mini-batch, but you take the points from the start of "
                "`X`. Take them from the mini-batch.",
            ),
        ],
        hints=[
            "Create the counts before the loop. Loop over `range(0, len(X), batch_size)`, and "
            "take a slice of `X`.",
            "Compute the labels of the slice. Then update each running mean, one point at a time "
            "or as in exercise 10.4.",
        ],
        success_message="You have written the complete mini-batch k-means algorithm.",
    ),
}
