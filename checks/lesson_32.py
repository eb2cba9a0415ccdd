"""Checks for lesson 32: k nearest neighbours, bias and variance."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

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

LIBRARY_NEIGHBOURS = ["KNeighborsClassifier", "KNeighborsRegressor", "NearestNeighbors", "KDTree"]
LIBRARY_SEARCH = [*LIBRARY_NEIGHBOURS, "pairwise", "cdist", "pairwise_distances"]
POINTS = np.array([[9.0, 8], [3, 3], [5, 0], [-1, 2], [7, -7]])
TARGETS = np.array([40.0, 10, 3, 20, 6])
NEIGHBOUR_CASES = [
    (POINTS, np.array([0.0, 0]), 3),
    (POINTS, np.array([8.0, 5]), 2),
    (np.array([[0.0, 0, 9], [4, 1, 1], [2, 2, 2], [1, 0, 5]]), np.array([2.0, 2, 2]), 4),
]
MANHATTAN = "This is the Manhattan distance. Square the differences before you add them."
FARTHEST = "These are the farthest samples. `argsort` puts the smallest distance first."
SUM_OF_TARGETS = "This is the sum of the neighbours' targets. Take their mean."
MEAN_OF_INDICES = "This is the mean of the neighbours' indices. Use them to select the targets."
ONE_NEIGHBOUR = "You use only the nearest neighbour. Use the `k` nearest."
NOT_SCALED = "The features are not standardised, so the largest one decides the distance."
NOISE_VARIANCE = "The noise adds its variance to the MSE: the square of its standard deviation."


def find_neighbours(
    X_train: np.ndarray, x: np.ndarray, k: int, metric: str = "euclidean"
) -> np.ndarray:
    return np.argsort(pairwise([x], X_train, metric)[0], kind="stable")[:k]


def predict_mean(X_train: np.ndarray, y_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return np.array([y_train[find_neighbours(X_train, x, k)].mean() for x in X_new])


def decompose_error(predictions: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    return np.mean((predictions.mean(axis=0) - truth) ** 2), predictions.var(axis=0).mean()


def make_bias_mistake(compute_bias: Callable[..., float], message: str) -> Mistake:
    return Mistake(lambda P, truth: (compute_bias(P, truth), P.var(axis=0).mean()), message)


def make_variance_mistake(compute_variance: Callable[..., float], message: str) -> Mistake:
    return Mistake(
        lambda P, truth: (decompose_error(P, truth)[0], compute_variance(P, truth)), message
    )


def compute_weighted_mean(distances: np.ndarray, targets: np.ndarray, power: int = 1) -> float:
    weights = 1 / distances**power if distances.all() else distances == 0
    return np.average(targets, weights=weights)


def predict_left_out(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    distances = pairwise(X)
    np.fill_diagonal(distances, np.inf)
    return average_neighbours(distances, y, 0, k)


def average_neighbours(distances: np.ndarray, y: np.ndarray, start: int, stop: int) -> np.ndarray:
    return y[np.argsort(distances, kind="stable")[:, start:stop]].mean(axis=1)


def scale_by_training(X_train: np.ndarray, X_new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sd = np.where(np.ptp(X_train, axis=0) == 0, 1, X_train.std(axis=0))
    return (X_train - X_train.mean(axis=0)) / sd, (X_new - X_train.mean(axis=0)) / sd


def find_majority(labels: np.ndarray) -> Any:
    classes, counts = np.unique(labels, return_counts=True)
    return classes[counts.argmax()]


def predict_classes(
    X_train: np.ndarray,
    labels: np.ndarray,
    X_new: np.ndarray,
    k: int,
    scale: Callable[..., Any] = scale_by_training,
    vote: Callable[[np.ndarray], Any] = find_majority,
    power: int = 2,
) -> list:
    Z_train, Z_new = scale(X_train, X_new)
    distances = np.sum(np.abs(Z_new[:, np.newaxis] - Z_train) ** power, axis=2)
    return [vote(labels[indices[:k]]) for indices in np.argsort(distances)]


def make_case(X_train: list, labels: list, X_new: list, k: int) -> tuple:
    return np.array(X_train, dtype=float), np.array(labels), np.array(X_new, dtype=float), k


TURNS: dict[str, Exercise] = {
    "32.T1": FunctionExercise(
        reference=find_neighbours,
        cases=NEIGHBOUR_CASES,
        forbidden=[*LIBRARY_SEARCH, "find_neighbours"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda X, x, k: np.sort(pairwise([x], X)[0])[:k],
                "These are the distances. Return their indices, with `np.argsort`.",
            ),
            Mistake(
                lambda X, x, k: find_neighbours(X, x, len(X)),
                "These are all the indices. Keep the first `k`, with `[:k]`.",
            ),
            Mistake(lambda X, x, k: find_neighbours(X, x, len(X))[-k:], FARTHEST),
            Mistake(lambda X, x, k: find_neighbours(X, x, len(X))[::-1][:k], FARTHEST),
            Mistake(
                lambda X, x, k: find_neighbours(X, x, k + 1)[1:],
                "You skip the nearest row. `x` is a new sample, so every row can be a neighbour.",
            ),
            Mistake(
                lambda X, x, k: find_neighbours(X[:k], x, k),
                "You select `k` rows before you sort. Sort all the distances first.",
            ),
            Mistake(
                lambda X, x, k: X[find_neighbours(X, x, k)],
                "These are the rows themselves. Return their indices.",
            ),
            Mistake(partial(find_neighbours, metric="manhattan"), MANHATTAN),
            Mistake(
                lambda X, x, k: np.argsort(np.sum((X - x) ** 2, axis=0))[:k],
                "This gives one sum for each column. Use `axis=1` to get one for each row.",
            ),
            Mistake(
                lambda X, x, k: np.argsort(np.sum((X - x) ** 2))[:k],
                "This is one sum for the whole matrix. Use `axis=1` to get one for each row.",
            ),
            Mistake(
                lambda X, x, k: np.argsort(np.sum(X - x, axis=1) ** 2)[:k],
                "You add the differences before you square them. Square first, then add.",
            ),
        ],
        hints=[
            "Square `X_train - x`, and add along each row with `axis=1`.",
            "Apply `np.argsort` to the distances. Then keep the first `k` indices with a slice.",
        ],
        success_message="Sort the distances, and keep the first k indices.",
    ),
    "32.T2": FunctionExercise(
        reference=predict_mean,
        cases=[
            (POINTS, TARGETS, np.array([[0.0, 0], [8, 5]]), 3),
            (POINTS, np.array([1, 0, 1, 1, 0]), np.array([[6.0, -5], [0, 3], [9, 8]]), 2),
        ],
        forbidden=[*LIBRARY_NEIGHBOURS, "predict_mean"],
        mistakes=[
            Mistake(lambda X, y, X_new, k: k * predict_mean(X, y, X_new, k), SUM_OF_TARGETS),
            Mistake(
                lambda X, y, X_new, k: predict_mean(X, np.arange(len(y)), X_new, k), MEAN_OF_INDICES
            ),
            Mistake(lambda X, y, X_new, k: predict_mean(X, y, X_new, 1), ONE_NEIGHBOUR),
            Mistake(
                lambda X, y, X_new, k: predict_mean(X, y, X_new, len(y)),
                "This is the mean of all the targets. Select the neighbours' targets first.",
            ),
            Mistake(
                lambda X, y, X_new, k: predict_mean(X, X.mean(axis=1), X_new, k),
                "This is the mean of the neighbours' features. Use their targets, in `y_train`.",
            ),
            Mistake(
                lambda X, y, X_new, k: predict_mean(X, y, X_new, k) > 0.5,
                "Return the mean itself. Do not compare it with 0.5.",
            ),
            Mistake(
                lambda X, y, X_new, k: [y[find_neighbours(X, x, k)] for x in X_new],
                "These are all the neighbours' targets. Take their mean.",
            ),
            Mistake(
                lambda X, y, X_new, k: predict_mean(X_new, y, X_new, k),
                "You search for the neighbours in `X_new`. Search in `X_train`.",
            ),
        ],
        hints=[
            "`find_neighbours(X_train, x, k)` gives indices of training samples.",
            "`y_train[neighbours]` selects their targets. Append the mean of these.",
        ],
        success_message="One function predicts numbers and counts votes.",
    ),
    "32.T3": FunctionExercise(
        reference=decompose_error,
        cases=[
            (np.array([[7.0, 1], [8, 5], [9, 9]]), np.array([10.0, 4])),
            (np.array([[0.0, 2, -3], [4, 2, 5]]), np.array([2.0, 5, -1])),
            (np.array([[1.0, 6], [3, 0]]), np.array([0.0, 7])),
        ],
        forbidden=["decompose_error"],
        allow_loops=False,
        mistakes=[
            make_bias_mistake(
                lambda P, truth: np.mean((P - truth) ** 2),
                "Your first value is the whole MSE. Take the mean prediction of each column "
                "before you subtract the truth.",
            ),
            make_bias_mistake(
                lambda P, truth: np.mean(P - truth),
                "Your first value is the bias. Square it in each column.",
            ),
            make_bias_mistake(
                lambda P, truth: np.mean(P - truth) ** 2,
                "The biases of different columns cancel. Square each one before you take the mean.",
            ),
            make_bias_mistake(
                lambda P, truth: np.mean((P.mean() - truth) ** 2),
                "You use one mean for the whole matrix. Use `axis=0` to get one for each column.",
            ),
            make_variance_mistake(
                lambda P, truth: P.var(),
                "You use one variance for the whole matrix. Use `axis=0` to get one for each "
                "column.",
            ),
            make_variance_mistake(
                lambda P, truth: P.var(axis=1).mean(),
                "This is the variance along each row. The training sets differ along `axis=0`.",
            ),
            make_variance_mistake(
                lambda P, truth: P.std(axis=0).mean(),
                "This is the standard deviation. The variance is its square.",
            ),
            make_variance_mistake(
                lambda P, truth: P.var(axis=0, ddof=1).mean(),
                "For the variance, divide by the number of rows, and not by one less.",
            ),
            make_variance_mistake(
                lambda P, truth: np.mean((P - truth) ** 2),
                "The variance does not use the truth. Measure from the mean prediction.",
            ),
        ],
        hints=[
            "Start with the mean prediction in each column: `predictions.mean(axis=0)`.",
            "Subtract `truth` from that mean, and square. The variance needs only `predictions`.",
        ],
        success_message="The bias needs the truth. The variance needs only the predictions.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "32.1": ValueExercise(
        expected=[8, 10, 15],
        item_names=[
            "the prediction for k = 1",
            "the prediction for k = 3",
            "the prediction for k = 5",
        ],
        mistakes=[
            Mistake([8, 30, 75], SUM_OF_TARGETS),
            Mistake(
                [4, 13 / 3, 5],
                "These are means of `x`. Take the means of the neighbours' targets, `y`.",
            ),
            Mistake(
                [8, 4, 32], "You use only the k-th neighbour. Take the mean of all `k` neighbours."
            ),
            Mistake([8, 8, 13], "These are medians. Take the mean of the targets."),
            Mistake(
                [13, 25 / 3, 15],
                "You use the first columns of the table. Sort by the distance from 5 first.",
            ),
            Mistake([8, 25 / 3, 15], "For k = 3, look on both sides of 5. Is 7 or 1 nearer?"),
            Mistake([4, 25 / 3, 15], "You choose the neighbours by `y`. Choose them by `x`."),
        ],
        tolerance=0.04,
        hints=[
            "Write the distance from 5 to each value of `x`.",
            "Sort the samples by that distance. Take the mean `y` of the first 1, 3 and 5.",
        ],
        success_message="The features choose the neighbours, and their targets give the "
        "prediction.",
    ),
    "32.2": ValueExercise(
        expected=[16, 5, 30],
        item_names=["the squared bias", "the variance", "the expected test MSE"],
        mistakes=[
            Mistake([16, 5, 24], NOISE_VARIANCE),
            Mistake([16, 5, 21], "A test target also contains noise. Add the irreducible error."),
            Mistake([4, 5, 18], "The first number is the bias. Square it."),
            Mistake([4, 5, 30], "The first number is the bias. Square it."),
            Mistake([16, 20 / 3, 95 / 3], "For the variance, divide by 4, and not by 3."),
            Mistake(
                [16, 20, 45], "The variance is the mean of the squared deviations, not their sum."
            ),
            Mistake(
                [16, 21, 46],
                "For the variance, measure from the mean prediction, not from the truth.",
            ),
            Mistake(
                [21, 5, 35],
                "For the bias, take the mean prediction first. Then subtract the truth and square.",
            ),
            Mistake(
                [16, 5**0.5, 25 + 5**0.5],
                "The second number is the standard deviation. The variance is its square.",
            ),
        ],
        tolerance=0.04,
        hints=[
            "Find the mean of the four predictions first. Both the bias and the variance use it.",
            "The expected test MSE has three parts. The third is the variance of the noise.",
        ],
        success_message="Squared bias, variance and noise variance add up to the test MSE.",
    ),
    "32.3": FunctionExercise(
        reference=compute_weighted_mean,
        cases=[
            (np.array([1.0, 4.0]), np.array([10.0, 20.0])),
            (np.array([0.5, 2.0, 3.0]), np.array([-2.0, 7.0, 1.0])),
            (np.array([2.0, 0.0, 1.0]), np.array([5.0, 9.0, 30.0])),
            (np.array([0.0, 0.0, 1.0]), np.array([2.0, 6.0, 50.0])),
        ],
        forbidden=LIBRARY_NEIGHBOURS,
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda d, y: y.mean(), "This is the ordinary mean. Use the weights `1 / distances`."
            ),
            Mistake(
                lambda d, y: np.sum(y / d) / np.sum(1 / d),
                "A distance of 0 gives a division by 0. Test for that case first.",
            ),
            Mistake(
                lambda d, y: np.sum(y / d) if d.all() else y[d == 0].mean(),
                "Divide the weighted sum by the sum of the weights.",
            ),
            Mistake(
                lambda d, y: np.mean(y / d) if d.all() else y[d == 0].mean(),
                "Divide by the sum of the weights, and not by the number of neighbours.",
            ),
            Mistake(
                lambda d, y: np.sum(y / d) / d.sum() if d.all() else y[d == 0].mean(),
                "Divide by the sum of the weights, and not by the sum of the distances.",
            ),
            Mistake(
                lambda d, y: d @ y / d.sum() if d.all() else y[d == 0].mean(),
                "Your weights are the distances, so far neighbours count more. Use `1 / "
                "distances`.",
            ),
            Mistake(
                partial(compute_weighted_mean, power=2),
                "Your weights use the squared distances. Use `1 / distances`.",
            ),
            Mistake(
                lambda d, y: compute_weighted_mean(d, y) if d.all() else y[d.argmin()],
                "Several distances can be 0. Take the mean target of all those neighbours.",
            ),
            Mistake(
                lambda d, y: compute_weighted_mean(d, y) if d.all() else y.mean(),
                "If a distance is 0, use only the neighbours whose distance is 0.",
            ),
            Mistake(
                lambda d, y: compute_weighted_mean(d[d > 0], y[d > 0]),
                "You ignore the neighbours at distance 0. They are the only ones that should "
                "count.",
            ),
        ],
        tolerance=1e-6,
        hints=[
            "For the distances 1 and 4, the weights are 1 and 0.25. Their sum is 1.25.",
            "Make the mask `distances == 0`. If `mask.any()`, return the mean of `targets[mask]`."
            " Otherwise use the weights.",
        ],
        success_message="Dividing by the sum of the weights keeps the result between the targets.",
    ),
    "32.4": FunctionExercise(
        reference=predict_left_out,
        cases=[
            (np.array([[0.0], [1], [5]]), np.array([10.0, 20, 60]), 1),
            (POINTS, TARGETS, 2),
            (np.array([[0.0], [0], [5], [6], [8]]), np.array([1.0, 9, 20, 40, 70]), 2),
        ],
        forbidden=LIBRARY_NEIGHBOURS,
        mistakes=[
            Mistake(
                lambda X, y, k: predict_mean(X, y, X, k),
                "The bug is still there: each row is its own nearest neighbour.",
            ),
            Mistake(
                lambda X, y, k: average_neighbours(pairwise(X), y, 1, k + 1),
                "You skip the first neighbour. When two rows are equal, that can be the other "
                "row. Exclude the row by its index.",
            ),
            Mistake(
                lambda X, y, k: predict_mean(X, y, X, k + 1),
                "You use one more neighbour, but the row itself is still among them.",
            ),
            Mistake(
                lambda X, y, k: average_neighbours(
                    np.where(pairwise(X) == 0, np.inf, pairwise(X)), y, 0, k
                ),
                "You exclude every row at distance 0. An equal row is a valid neighbour: exclude "
                "only the row itself.",
            ),
            Mistake(
                lambda X, y, k: [
                    y[find_neighbours(np.delete(X, i, axis=0), x, k)].mean()
                    for i, x in enumerate(X)
                ],
                "You remove the row from `X` but not from `y`, so the indices no longer match.",
            ),
            Mistake(lambda X, y, k: k * predict_left_out(X, y, k), SUM_OF_TARGETS),
        ],
        hints=[
            "Print `np.argsort(distances)[:k]` and `index`. Which row is the nearest?",
            "Before you sort, set `distances[index]` to a value that is never among the smallest.",
        ],
        success_message="A held-out sample must not take part in its own prediction.",
    ),
    "32.5": ValueExercise(
        expected=[0.6624, 0.9551],
        decimals=3,
        item_names=["the accuracy without scaling", "the accuracy with scaling"],
        mistakes=[
            Mistake([0.9551, 0.6624], "Check the order: first without scaling, then with it."),
            Mistake(
                [0.6633, 0.9608], "These are for 5 neighbours, the default. Set `n_neighbors=7`."
            ),
            Mistake(
                [0.6624, 0.9608],
                "Check the pipeline: it needs `StandardScaler` and `n_neighbors=7`.",
            ),
            Mistake([0.6806, 0.9665], "These use other folds. Pass `cv=wine_folds`."),
            Mistake(
                [0.6913, 0.9494], "These use the defaults. Set `n_neighbors=7` and `cv=wine_folds`."
            ),
            Mistake([0.7472, 0.9775], "These are training accuracies. Use `cross_val_score`."),
            Mistake(
                [0.6624, 0.6624],
                "Both results are without scaling. Pass the pipeline for the second.",
            ),
        ],
        hints=[
            "`cross_val_score(model, X_wine, y_wine, cv=wine_folds)` gives five accuracies. Take "
            "their mean.",
            "The second model is `make_pipeline(StandardScaler(), ...)`, with the classifier as "
            "its last step.",
        ],
        success_message="For k-NN, scaling can matter much more than the value of k.",
    ),
    "32.6": ValueExercise(
        expected=[10, 55.3567],
        decimals=1,
        item_names=["the best k", "the test RMSE"],
        mistakes=[
            Mistake([10, 61.7625], NOT_SCALED),
            Mistake(
                [30, 57.055],
                "Another `k` has a better score. Check `cv=patient_folds` and `scoring`.",
            ),
            Mistake(
                [10, 58.4308],
                "This is the validation RMSE. Measure the chosen model on the test set.",
            ),
            Mistake(
                [10, 52.49], "This is the training RMSE. Measure the chosen model on the test set."
            ),
            Mistake([10, 3064.3642], "This is the MSE. Take its square root."),
            Mistake(
                [250, 65.083],
                "This `k` has the lowest score. The score is minus the MSE, so choose the highest.",
            ),
            Mistake(
                [10, 65.083], "You test the last model of the loop. Fit a model with the best `k`."
            ),
            Mistake([2, 55.3567], "The first number is an index into `k_values`. Give `k` itself."),
            Mistake(
                [1, 75.3776], "The training error always chooses k = 1. Choose by cross-validation."
            ),
        ],
        hints=[
            "Use `KNeighborsRegressor` in the pipeline. Keep the mean score of each `k` in a list.",
            "`np.argmax` gives the index of the best score. Fit that pipeline to `X_train`, and "
            "predict `X_test`.",
        ],
        success_message="You chose k on the training set, and used the test set once.",
    ),
    "32.7": ChoiceExercise(
        correct="c",
        wrong={
            "a": "What did the step from 2,000 to 8,000 samples change? And how accurate is the "
            "model on samples that it has seen?",
            "b": "A model that overfits is much better on its training set than on the validation"
            " set. Compare the two rows.",
            "d": "No model can remove the irreducible error. What does the colleague's result "
            "show?",
        },
        hints=[
            "Is there a gap between the two scores? Are they still changing?",
            "Decide whether the main problem is bias, variance or noise. Use the colleague's "
            "result too.",
        ],
        success_message="Low, flat and equal scores suggest high bias.",
    ),
    "32.8": ChoiceExercise(
        correct="b",
        wrong={
            "a": "A perfect model also gives different predictions for different samples. What "
            "changed between the curves in the lesson?",
            "c": "An error that almost all the training sets share is bias.",
            "d": "This describes the data, with no model. It is noise.",
        },
        hints=[
            "In the lesson's table, model A predicted 7, 10 and 13. What was different each time?",
            "The value of `x` stayed the same for those three predictions.",
        ],
        success_message="Variance measures how much a model depends on its training set.",
    ),
    "32.9": MethodExercise(
        reference=predict_classes,
        stages=[
            Stage(
                "one neighbour",
                [
                    make_case([[0], [4], [10]], [7, 2, 5], [[9], [1], [4]], 1),
                    make_case([[5, 0], [3, 3], [0, 5]], [7, 2, 5], [[0.1, 0]], 1),
                ],
                "Return the label of the nearest training sample, for each row of `X_new`.",
            ),
            Stage(
                "the vote",
                [
                    make_case(
                        [[0], [1], [3], [7], [12], [20]], [0, 0, 2, 2, 2, 1], [[0.2], [11]], 5
                    ),
                    make_case([[0], [2], [3], [9]], ["ash", "oak", "oak", "elm"], [[0.4], [8]], 3),
                ],
                "Count each label among the `k` nearest, and return the most frequent one.",
            ),
            Stage(
                "standardising",
                [
                    make_case(
                        [[0, 100], [1, 300], [0, 500], [1, 900]],
                        [4, 7, 5, 8],
                        [[1, 120], [0, 330]],
                        1,
                    ),
                    make_case(
                        [[0, 100], [1, 300], [0, 500], [1, 900]],
                        [4, 7, 5, 8],
                        [[1, 800], [1.2, 950], [0.9, 700]],
                        1,
                    ),
                ],
                "Scale both matrices with `X_train.mean(axis=0)` and `X_train.std(axis=0)`.",
            ),
            Stage(
                "a tied vote",
                [make_case([[0], [3], [10], [14]], [9, 4, 2, 6], [[1], [11]], 2)],
                "Among equally frequent labels, use the first in sorted order.",
            ),
            Stage(
                "a constant column",
                [make_case([[5, 0], [5, 4], [5, 10]], [7, 2, 3], [[5, 9], [6, 3]], 1)],
                "A constant column has a standard deviation of 0. Divide it by 1 instead.",
            ),
        ],
        forbidden=[*LIBRARY_SEARCH, "StandardScaler"],
        mistakes=[
            Mistake(
                lambda X, labels, X_new, k: predict_classes(X, labels, X_new, 1), ONE_NEIGHBOUR
            ),
            Mistake(
                lambda X, labels, X_new, k: predict_classes(X, labels, X_new[:1], k),
                "You classify only the first new sample. Is your `return` inside the loop?",
            ),
            Mistake(
                partial(predict_classes, vote=lambda labels: round(labels.mean())),
                "You take the mean of the labels. With more than two classes, you must count them.",
            ),
            Mistake(
                partial(predict_classes, vote=lambda labels: np.bincount(labels).argmax()),
                "`np.bincount` counts only integers, and labels can be strings. Use `np.unique`.",
            ),
            Mistake(
                partial(
                    predict_classes,
                    vote=lambda labels: np.unique(labels, return_counts=True)[1].argmax(),
                ),
                "You return the index of the largest count. Use it to select the label.",
            ),
            Mistake(
                partial(predict_classes, vote=lambda labels: Counter(labels).most_common(1)[0][0]),
                "In a tied vote you use the nearest label. Use the first in sorted order.",
            ),
            Mistake(partial(predict_classes, power=1), MANHATTAN),
            Mistake(partial(predict_classes, scale=lambda X, X_new: (X, X_new)), NOT_SCALED),
            Mistake(
                partial(
                    predict_classes,
                    scale=lambda *matrices: [scale_by_training(M, M)[0] for M in matrices],
                ),
                "You scale `X_new` with its own mean and standard deviation. Use those of "
                "`X_train`.",
            ),
            Mistake(
                partial(
                    predict_classes, scale=lambda X, X_new: (scale_by_training(X, X)[0], X_new)
                ),
                "You standardise only `X_train`. Apply the same scaling to `X_new`.",
            ),
            Mistake(
                partial(
                    predict_classes,
                    scale=lambda X, X_new: (X / X.std(axis=0), X_new / X.std(axis=0)),
                ),
                "A constant column gives a division by 0. Divide that column by 1.",
            ),
        ],
        hints=[
            "Standardise both matrices first. Then write a loop over the new samples, and sort "
            "the distances inside it.",
            "`classes, counts = np.unique(labels[neighbours], return_counts=True)` counts the "
            "votes. `counts.argmax()` is an index into `classes`.",
        ],
        success_message="You have written a complete k-NN classifier.",
    ),
}
