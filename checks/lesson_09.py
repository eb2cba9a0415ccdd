"""Checks for lesson 09: k-means."""

from collections.abc import Callable
from functools import partial

import numpy as np

from course_lib.cluster import KMeans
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
from course_lib.practice.matching import match_any_numbering, match_any_order

HOUSES = np.array([0, 2, 10, 12, 21, 23])
BEST_INERTIA = 6
NOT_HOUSES = "Start from three different houses, chosen from 0, 2, 10, 12, 21 and 23."
REACHES_OPTIMUM = "From that start, k-means still ends with one centre for each pair of houses."
SIGNED_MOVES = "Your stopping test misses moves in one direction. Use absolute values."


def validate_start(start: np.ndarray) -> str | None:
    if np.isin(HOUSES, start).sum() != 3:
        return NOT_HOUSES
    model = KMeans(init=start[:, None]).fit(HOUSES[:, None])
    return REACHES_OPTIMUM if np.isclose(model.inertia_, BEST_INERTIA) else None


def apply_by_cluster(measure: Callable[[np.ndarray], float]) -> Callable[..., np.ndarray]:
    """Return a function that applies `measure` to each cluster's points (0 if empty)."""
    return lambda X, labels, k: np.array(
        [measure(X[labels == cluster]) if cluster in labels else 0.0 for cluster in range(k)]
    )


def compute_squared_distances(members: np.ndarray) -> np.ndarray:
    return ((members - members.mean(axis=0)) ** 2).sum(axis=1)


def make_limited_kmeans(max_iter: int) -> Callable[..., np.ndarray]:
    return lambda X, start: KMeans(init=start, max_iter=max_iter).fit(X).cluster_centers_


def make_kmeans_with_stop(stop: Callable[[np.ndarray], np.bool_]) -> Callable[..., np.ndarray]:
    """Return a k-means that ends when `stop(centre_shifts)` is true."""

    def run_kmeans(X: np.ndarray, start: np.ndarray) -> np.ndarray:
        centres = make_limited_kmeans(1)(X, start)
        return centres if stop((centres - start).round(9)) else run_kmeans(X, centres)

    return run_kmeans


def run_with_integer_centres(X: np.ndarray, start: np.ndarray) -> np.ndarray:
    centres = make_limited_kmeans(1)(X, start).astype(start.dtype)
    return centres if np.allclose(centres, start) else run_with_integer_centres(X, centres)


def run_lloyd(
    X: np.ndarray, start: np.ndarray, metric: str, average: Callable, max_iter: int = 100
) -> np.ndarray:
    labels = pairwise(X, start, metric).argmin(axis=1)
    for _ in range(max_iter):
        centres = [average(X[labels == cluster], axis=0) for cluster in range(len(start))]
        previous, labels = labels, pairwise(X, centres, metric).argmin(axis=1)
        if np.array_equal(labels, previous):
            break
    return labels


def make_k_medians(average: Callable, max_iter: int = 100) -> Callable[..., np.ndarray]:
    return lambda X, start: run_lloyd(X, start, "manhattan", average, max_iter)


# From the last three houses, k-means needs more than ten iterations on these points.
SLOW_POINTS = np.array([11, 45, 49, 52, 53, 57, 61, 63, 73, 80, 88, 89, 92, 97])[:, None]
SEVEN_POINTS = np.array([[0, 11], [6, 8], [2, 5], [1, 3], [5, 8], [2, 1], [5, 7]])
SCATTERED = np.random.default_rng(0).normal(0, 4, size=(18, 2)).round(2)
LIBRARY_CLUSTERING = [
    *["KMeans", "MiniBatchKMeans", "k_means", "kmeans2", "vq"],
    *["nearest_centre", "sums_and_counts", "inertia"],
]
LINE = np.array([[1], [3], [5], [10], [12], [20]])
PLANE_LABELS = np.array([2, 0, 1, 1, 0, 1, 0])


def fit_kmeans(
    X: np.ndarray,
    start: np.ndarray,
    max_iter: int,
    empty_value: float | None = None,
    reassign: bool = True,
    dtype: type | np.dtype = float,
) -> tuple:
    """The reference for 09.11. Each keyword, when changed, introduces one known mistake."""
    centres = start.astype(dtype)
    labels = pairwise(X, centres).argmin(axis=1)
    for _ in range(max_iter):
        labels = pairwise(X, centres).argmin(axis=1)
        for cluster in range(len(centres)):
            if cluster in labels:
                centres[cluster] = X[labels == cluster].mean(axis=0)
            elif empty_value is not None:
                centres[cluster] = empty_value
    if reassign:
        labels = pairwise(X, centres).argmin(axis=1)
    return centres, labels, np.sum((X - centres[labels]) ** 2)


def fit_with_unsquared_inertia(X: np.ndarray, start: np.ndarray, max_iter: int) -> tuple:
    centres, labels, _ = fit_kmeans(X, start, max_iter)
    return centres, labels, pairwise(X, centres).min(axis=1).sum()


def average_clusters(X: np.ndarray, labels: np.ndarray, k: int, average: Callable) -> np.ndarray:
    return np.array([average(X[labels == cluster]) * np.ones(X.shape[1]) for cluster in range(k)])


TURNS: dict[str, Exercise] = {
    "09.T1": FunctionExercise(
        reference=lambda X, centres: pairwise(X, centres).argmin(axis=1),
        cases=[(LINE, np.array([[1], [10]])), (SEVEN_POINTS, np.array([[0, 3], [6, 7], [1, 12]]))],
        forbidden=[*LIBRARY_CLUSTERING, "assign_labels"],
        mistakes=[
            Mistake(
                lambda X, centres: pairwise(X, centres).argmin(axis=0),
                "This is the nearest point of each centre. You need one result for each point.",
            ),
            Mistake(
                lambda X, centres: pairwise(X, centres).min(axis=1),
                "These are the smallest distances. Return their indices, with `argmin`.",
            ),
            Mistake(
                lambda X, centres: pairwise(X, centres).argmax(axis=1),
                "This is the farthest centre. You need the smallest distance.",
            ),
            Mistake(
                lambda X, centres: pairwise(X, centres).argmin(),
                "This is one index for the whole matrix. Give `argmin` an `axis`.",
            ),
        ],
        hints=[
            "Each row holds the distances from one point. You need the index of the smallest.",
            "Compute `pairwise(X, centres)`, and apply `argmin` with `axis=1`.",
        ],
        success_message="Each point takes the label of its nearest centre.",
    ),
    "09.T2": FunctionExercise(
        reference=partial(average_clusters, average=lambda members: members.mean(axis=0)),
        cases=[(LINE, np.array([0, 0, 0, 1, 1, 1]), 2), (SEVEN_POINTS, PLANE_LABELS, 3)],
        forbidden=[*LIBRARY_CLUSTERING, "compute_centres"],
        mistakes=[
            Mistake(
                partial(average_clusters, average=np.mean),
                "Your mean combines all the features into one number. Use `axis=0`.",
            ),
            Mistake(
                partial(average_clusters, average=lambda members: members.sum(axis=0)),
                "These are the sums. Divide each by the number of points in its cluster.",
            ),
            Mistake(
                lambda X, labels, k: np.tile(X.mean(axis=0), (k, 1)),
                "Every centre is the mean of all the points. Use only the cluster's members.",
            ),
            Mistake(
                lambda X, labels, k: average_clusters(X, labels, k, partial(np.sum, axis=0)) / k,
                "You divide by the number of clusters. Divide by the number of points in the "
                "cluster.",
            ),
            Mistake(
                lambda X, labels, k: (
                    average_clusters(X, labels, k, partial(np.sum, axis=0)) / len(X)
                ),
                "You divide by the number of all the points. Divide by the number of points in "
                "the cluster.",
            ),
            Mistake(
                lambda X, labels, k: np.full((k, X.shape[1]), np.nan),
                "Your mask selects no rows, so each mean is NaN. Compare `labels` with `cluster`,"
                " and not with `k`.",
            ),
        ],
        hints=[
            "Put the mask `labels == cluster` inside the square brackets of `X[...]`.",
            "`members.mean(axis=0)` gives one mean for each column, so one for each feature.",
        ],
        success_message="Each centre moves to the mean of its points.",
    ),
    "09.T3": FunctionExercise(
        reference=lambda X, centres, labels: np.sum((X - centres[labels]) ** 2),
        cases=[
            (LINE, np.array([[3], [14]]), np.array([0, 0, 0, 1, 1, 1])),
            (SEVEN_POINTS, np.array([[2, 3], [5.5, 7], [4, 6]]), PLANE_LABELS),
        ],
        forbidden=[*LIBRARY_CLUSTERING, "compute_inertia"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda X, centres, labels: np.linalg.norm(X - centres[labels], axis=1).sum(),
                "You add the distances. The inertia adds their squares.",
            ),
            Mistake(
                lambda X, centres, labels: np.sum(X - centres[labels]) ** 2,
                "You add the differences before you square them. Square first, then add.",
            ),
            Mistake(
                lambda X, centres, labels: np.mean((X - centres[labels]) ** 2),
                "This is a mean. The inertia is a sum.",
            ),
            Mistake(
                lambda X, centres, labels: np.sum(pairwise(X, centres).min(axis=1) ** 2),
                "You use each point's nearest centre. Use the centre that `labels` gives it.",
            ),
            Mistake(
                lambda X, centres, labels: np.sum(pairwise(X, centres[labels]) ** 2),
                "`pairwise` measures between all the pairs of rows. You need only each point and "
                "its own centre: `X - centres[labels]`.",
            ),
            Mistake(
                lambda X, centres, labels: np.sum(pairwise(X, centres) ** 2),
                "You measure from each point to every centre. Use only its own centre: `X - "
                "centres[labels]`.",
            ),
        ],
        hints=[
            "`X - centres[labels]` holds the difference between each point and its centre.",
            "Square all those differences, and add them all with `np.sum`.",
        ],
        success_message="The inertia is the sum of squared distances to the centres.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "09.1": ValueExercise(
        expected=np.array([[1.0, 2], [6, 3]]),
        match=match_any_order,
        mistakes=[
            Mistake([[2, 4], [18, 9]], "Those are the sums. Divide each by its number of points."),
            Mistake(
                [[2 / 3, 2], [5.75, 2.75]],
                "Your means include the old centres. Use only the points.",
            ),
            Mistake(
                [[0.4, 0.8], [3.6, 1.8]], "Divide by the size of the cluster, not by all five."
            ),
            Mistake([[2, 2], [7, 3.5]], "Look at (4, 2) again. Which starting centre is nearer?"),
            Mistake(
                [[1, 2], [5, 2]], "The second centre has not moved. Take the mean of its points."
            ),
            Mistake([[2, 1], [3, 6]], "Give each centre as `[x, y]`, with x first."),
            Mistake(
                [[2.75, 1.75], [9, 6]], "That is where the loop ends. Stop after one iteration."
            ),
            Mistake(
                [[1, 6], [2, 3]], "You have listed the x values, then the y values. Pair them."
            ),
        ],
        tolerance=0.02,
        hints=[
            "Sketch the points and the two centres. Which centre is each point nearer to?",
            "For each of the two groups, average the x values, and then the y values.",
        ],
        success_message="An iteration is one assignment step and one update step.",
    ),
    "09.2": FunctionExercise(
        reference=apply_by_cluster(lambda members: compute_squared_distances(members).sum()),
        cases=[
            (np.array([[0], [4], [10], [11], [15]]), np.array([0, 0, 1, 1, 1]), 2),
            (np.array([[9, 0], [0, 5], [8, 3], [1, 7], [4, 4]]), np.array([1, 0, 1, 0, 2]), 3),
            (np.array([[1.5, 0, 2], [2, 2, 2], [0, 1, 7], [3, 3, 3]]), np.array([2, 0, 2, 2]), 4),
        ],
        mistakes=[
            Mistake(
                apply_by_cluster(lambda members: np.sqrt(compute_squared_distances(members)).sum()),
                "That adds the distances. Inertia adds their squares.",
            ),
            Mistake(
                apply_by_cluster(lambda members: compute_squared_distances(members).mean()),
                "That is the mean for each cluster. The parts of the inertia are sums.",
            ),
            Mistake(
                apply_by_cluster(lambda members: ((members - members.mean()) ** 2).sum()),
                "Your mean combines all the features into one number. Give it an `axis`.",
            ),
            Mistake(
                lambda X, labels, k: [
                    compute_squared_distances(X[labels == c]).sum() for c in np.unique(labels)
                ],
                "An empty cluster is missing from your result. There must be `k` numbers.",
            ),
            Mistake(
                apply_by_cluster(lambda members: int(compute_squared_distances(members).sum())),
                "The decimals are cut off. Is your result an array of integers?",
            ),
            Mistake(
                lambda X, labels, k: np.bincount(labels, compute_squared_distances(X), k),
                "You measure from the mean of all the points. Each cluster has its own.",
            ),
            Mistake(
                lambda X, labels, k: apply_by_cluster(
                    lambda members: compute_squared_distances(members).sum()
                )(X, labels, labels.max() + 1),
                "The last cluster may be empty too. Use `k`, not the largest label.",
            ),
            Mistake(
                lambda X, labels, k: np.cumsum(
                    apply_by_cluster(lambda members: compute_squared_distances(members).sum())(
                        X, labels, k
                    )
                ),
                "Each result includes the earlier clusters. Set the total to 0 again for each "
                "cluster.",
            ),
        ],
        hints=[
            "Take one cluster at a time. `X[labels == cluster]` holds its points.",
            "Start from `np.zeros(k)`. For each cluster that has points, subtract their mean "
            "(`axis=0`) from them, square, and add all the squares.",
        ],
        success_message="The parts add up to the inertia, and show where it comes from.",
    ),
    "09.3": FunctionExercise(
        reference=make_limited_kmeans(100),
        forbidden=LIBRARY_CLUSTERING,
        match=match_any_order,
        cases=[
            (np.array([[1], [3], [5], [10], [12], [20]]), np.array([[1], [3]])),
            (np.array([[0], [1], [3], [4], [6], [9], [14], [31]]), np.array([[0], [1]])),
            (
                np.array([[0, 0], [1, 0], [0, 2], [5, 5], [6, 4], [10, 0], [11, 1.5]]),
                np.array([[0.0, 0], [0, 2], [6, 4]]),
            ),
            (np.array([[0, 0], [3, 3], [4, 3], [-5, 0], [-6, 0]]), np.array([[3, 3], [-5, 0]])),
            (np.array([[0], [2], [7], [10], [13], [30]]), np.array([[2], [7]])),
            (SLOW_POINTS, SLOW_POINTS[-3:].copy()),
        ],
        mistakes=[
            Mistake(
                make_limited_kmeans(1),
                "It still stops after one iteration. When `centres` changes, what happens to "
                "`before`?",
            ),
            Mistake(
                make_limited_kmeans(2),
                "Two iterations are enough for the six houses, but not for all data. Continue "
                "until nothing moves.",
            ),
            *[
                Mistake(
                    make_limited_kmeans(max_iter),
                    "Some data need more iterations. Continue until nothing moves.",
                )
                for max_iter in [3, 4, 5, 10]
            ],
            Mistake(
                make_kmeans_with_stop(lambda moves: np.any(moves == 0)),
                "You stop as soon as one centre does not move. Wait until none moves.",
            ),
            Mistake(make_kmeans_with_stop(lambda moves: moves.max() <= 0), SIGNED_MOVES),
            Mistake(make_kmeans_with_stop(lambda moves: moves.min() >= 0), SIGNED_MOVES),
            Mistake(
                run_with_integer_centres,
                "The decimals are cut off: `start` may hold integers. Keep `astype(float)`.",
            ),
        ],
        hints=[
            "Print `before` and `centres` just before the `if`. Should they already be equal?",
            "Giving an array a second name does not copy it. Keep a real copy of the old centres.",
        ],
        success_message="To test whether an array has changed, keep a copy of its old values.",
    ),
    "09.4": ValueExercise(
        expected=[148, 123, 71],
        match=match_any_order,
        mistakes=[
            Mistake([117, 81, 144], "Those clusters come from the raw measurements. Standardise."),
            Mistake([105, 164, 73], "That is the first assignment. Run the loop to the end."),
            Mistake([148, 127, 67], "That is after one iteration. Run the loop to the end."),
            Mistake(
                [140, 127, 75],
                "`normalize` scales the rows. Scale the columns, with `standardize`.",
            ),
            Mistake([128, 123, 91], "Those come from min-max scaling. Use z-scores."),
            Mistake(
                [151, 123, 68], "Those are the sizes of the species. Count the clusters' labels."
            ),
            Mistake([0, 0, 342], "Take the start from the standardised matrix, not the raw one."),
        ],
        hints=[
            "There are three steps: scale, cluster, count. Take the start from the scaled matrix.",
            "With `Z = standardize(measurements)`, the start is `Z[[0, 150, 300]]`. Fit, then "
            "count the labels with `np.bincount`.",
        ],
        success_message="With scaled features, the clusters are almost the species.",
    ),
    "09.5": ValueExercise(
        expected=[1885, 1980],
        match=match_any_order,
        mistakes=[
            Mistake(
                [1790, 2000], "Those are the starting speeches. Measure from the final centres."
            ),
            Mistake([96, 196], "Those are indices. Use them to select from `years`."),
            Mistake([1973, 1790], "Those are the farthest from each centre. Find the nearest."),
            Mistake([1847, 1953], "Those are the clusters' mean years. Find the nearest speeches."),
            Mistake(
                [1830, 1980], "Those centres have had only one iteration. Run the loop to the end."
            ),
            Mistake(
                [1885, 1868],
                "You found an index among one cluster's speeches, and used it on all the years.",
            ),
        ],
        hints=[
            "When the run has ended, find the distance from every speech to both centres.",
            "`pairwise(X, centres)` has a column for each centre. Use `argmin` down each column, "
            "and use those two indices in `years`.",
        ],
        success_message="The member nearest to a centre is a good example of its cluster.",
    ),
    "09.6": OpenExercise(
        example=np.array([0, 2, 10]),
        validator=validate_start,
        mistakes=[
            Mistake([0, 10, 21], REACHES_OPTIMUM),
            Mistake([0, 21, 23], REACHES_OPTIMUM),
            Mistake([0, 0, 10], NOT_HOUSES),
            Mistake([0, 2, 16.5], NOT_HOUSES),
        ],
        hints=[
            "In the bad result, two centres share one pair, and one centre has four houses.",
            "Start two centres in a pair at one end. Put the third near enough to take all the "
            "other four houses at the first assignment.",
        ],
        success_message="A run can converge far from the global minimum.",
    ),
    "09.7": ChoiceExercise(
        correct="a",
        wrong={
            "b": "It is the better of these two. What might a third start find?",
            "c": "If no label changed in the last iteration, what will the next one do?",
            "d": "It falls until neither step can lower it. Must that be the lowest possible?",
        },
        hints=[
            "Think of the lesson's ten seeds on the four groups.",
            "Ask what each result proves about the other, and what it proves about itself.",
        ],
        success_message="Even the best of several runs can be a local minimum.",
    ),
    "09.8": ChoiceExercise(
        correct="c",
        wrong={
            "a": "That would be reasonable. But does the assignment step know where a cluster's "
            "edge is?",
            "b": "Look at the picture of the Voronoi cells. Does any position have no colour?",
            "d": "Look at `assign_labels`. Do the sizes of the clusters appear in it?",
        },
        hints=[
            "`predict` is the assignment step. Which inputs does it use?",
            "Find the boundary between the two Voronoi cells, and see on which side 4.5 lies.",
        ],
        success_message="The boundary is halfway between the centres, for any cluster widths.",
    ),
    "09.9": ChoiceExercise(
        correct="b",
        wrong={
            "a": "Put five centres along a line of evenly spaced points. Is any cluster empty?",
            "c": "Scaling gives the features equal importance. But who chose the number five?",
            "d": "The proof that the loop stops assumed nothing about groups in the data.",
        },
        hints=[
            "Imagine customers spread evenly over a square, with no groups at all.",
            "Think about the two steps on that square. Do they stop? With how many clusters?",
        ],
        success_message="k-means always finds k clusters. You must test whether they have a "
        "meaning.",
    ),
    "09.10": FunctionExercise(
        reference=make_k_medians(np.median),
        cases=[
            (np.array([[0], [1], [2], [9], [10], [11], [60]]), np.array([[0], [9]])),
            (np.array([[1], [4], [5], [10], [13], [20], [21]]), np.array([[1], [4]])),
            (SEVEN_POINTS, SEVEN_POINTS[:2].copy()),
            (SCATTERED, SCATTERED[:3].copy()),
        ],
        match=match_any_numbering,
        mistakes=[
            Mistake(
                make_k_medians(np.mean),
                "Your centres still move to the mean, which depends strongly on outliers.",
            ),
            Mistake(
                lambda X, start: run_lloyd(X, start, "euclidean", np.median),
                "The medians are right, but you assign by Euclidean distance. Use Manhattan.",
            ),
            Mistake(
                lambda X, start: run_lloyd(X, start, "euclidean", np.mean),
                "This is still k-means. Both of its steps have to change.",
            ),
            Mistake(
                lambda X, start: pairwise(X, start, "manhattan").argmin(axis=1),
                "These are the labels of the start. Repeat the two steps until no label changes.",
            ),
            *[
                Mistake(
                    make_k_medians(np.median, max_iter),
                    "It stops too soon. Continue until no label changes.",
                )
                for max_iter in [1, 2]
            ],
            Mistake(
                make_k_medians(lambda points, axis: np.median(points, axis).astype(int)),
                "The decimals of the medians are cut off. Are the centres stored as integers?",
            ),
            Mistake(
                make_k_medians(lambda points, axis: np.full(points.shape[1], np.median(points))),
                "Your median combines all the features into one number. Give it an `axis`.",
            ),
            Mistake(
                make_k_medians(lambda points, axis: np.sort(points, axis)[len(points) // 2]),
                "The median of an even number of values is halfway between the middle two.",
            ),
        ],
        hints=[
            "The loop is that of k-means. One word changes in each of its two steps.",
            'Assign with `pairwise(X, centres, metric="manhattan")`. Move each centre to '
            "`np.median` of its points, with `axis=0`. Stop when the labels stay the same.",
        ],
        success_message="The mean belongs with squared distances, and the median with Manhattan "
        "distances.",
    ),
    "09.11": MethodExercise(
        reference=lambda X, start, max_iter: fit_kmeans(X, start, max_iter),
        stages=[
            Stage(
                "assignment and inertia",
                [(LINE, np.array([[2], [13]]), 0), (SEVEN_POINTS, SEVEN_POINTS[:3].copy(), 0)],
                "With `max_iter=0`, return the start, the index of each point's nearest centre, "
                "and the sum of the squared distances.",
            ),
            Stage(
                "one iteration",
                [(LINE, np.array([[1], [3]]), 1), (SEVEN_POINTS, SEVEN_POINTS[:2].copy(), 1)],
                "Move each centre to the mean of its points, with `axis=0`. Then assign again, "
                "and compute the inertia last.",
            ),
            Stage(
                "the loop",
                [
                    (SLOW_POINTS, SLOW_POINTS[-3:].copy(), 3),
                    (SLOW_POINTS, SLOW_POINTS[-3:].copy(), 50),
                    (SCATTERED, SCATTERED[:3].copy(), 50),
                ],
                "Stop after `max_iter` iterations, or when all the labels equal the previous ones.",
            ),
            Stage(
                "an empty cluster",
                [(np.array([[2], [3], [10], [13]]), np.array([[2], [100], [11]]), 10)],
                "Update a centre only if its cluster has at least one point.",
            ),
        ],
        forbidden=LIBRARY_CLUSTERING,
        mistakes=[
            Mistake(fit_with_unsquared_inertia, "Your inertia adds distances. Add their squares."),
            Mistake(
                partial(fit_kmeans, reassign=False),
                "Your labels belong to the previous centres. Assign again after each update.",
            ),
            Mistake(
                partial(fit_kmeans, empty_value=0),
                "The centre of an empty cluster moves to 0. It must stay where it was.",
            ),
            Mistake(
                lambda X, start, max_iter: fit_kmeans(X, start, max_iter, dtype=start.dtype),
                "The decimals of the centres are cut off. Use `start.astype(float)`.",
            ),
            Mistake(
                lambda X, start, max_iter: fit_kmeans(X, start, min(max_iter, 1)),
                "Your loop always stops after one iteration. What does your test compare?",
            ),
        ],
        hints=[
            "Assign once before the loop. Inside the loop: update, keep the old labels, assign, "
            "and compare.",
            "Copy the start with `astype(float)`. A loop over `np.unique(labels)` skips empty "
            "clusters. Compute the inertia after the loop.",
        ],
        success_message="You have written the complete k-means algorithm.",
    ),
}
