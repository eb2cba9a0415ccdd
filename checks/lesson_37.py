"""Checks for lesson 37: forests and boosting."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from course_lib.models import sigmoid
from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)
from course_lib.practice.feedback import AnswerError
from course_lib.trees import RegressionTree

LIBRARY_NAMES = [
    "BoostingClassifier",
    *[
        method + task
        for method in ["RandomForest", "Bagging", "GradientBoosting", "HistGradientBoosting"]
        for task in ["Classifier", "Regressor"]
    ],
]
X_TRAIN = np.array([[1.0, 4], [2, 9], [3, 2], [4, 7], [5, 8], [6, 1], [7, 6], [8, 3], [9, 5]])
X_NEW = np.array([[1.2, 8.2], [4.2, 1.2], [8.8, 6.8]])
TARGETS = np.array([3.0, 11, 1, 8, 14, 4, 19, 7, 23])
LABELS = np.array([0, 1, 0, 1, 1, 0, 1, 1, 0])
PREDICTIONS = np.array([[0.1, 0.8, 0.0, 0.5], [0.9, 0.4, 0.6, 0.3], [0.3, 0.7, 0.3, 0.2]])
IS_OUT_OF_BAG = np.array([[1, 0, 1, 0], [0, 1, 1, 0], [1, 0, 0, 1]], dtype=bool)
REVERSED_RESIDUAL = "The sign is wrong. A residual is the target minus the prediction."
NO_LEARNING_RATE = "The learning rate has no effect. Multiply each tree's output by it."
LOGITS_RETURNED = "Those are logits. Apply the sigmoid to get probabilities."


def average_where(predictions: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return (predictions * mask).sum(axis=0) / mask.sum(axis=0)


def run_boosting(
    X: np.ndarray,
    y: np.ndarray,
    tree_count: int,
    learning_rate: float,
    compute_residuals: Callable = np.subtract,
    previous_weight: int = 1,
) -> np.ndarray:
    predictions = np.full(len(y), y.mean())
    for _ in range(tree_count):
        tree = RegressionTree(max_depth=1).fit(X, compute_residuals(y, predictions))
        predictions = previous_weight * predictions + learning_rate * tree.predict(X)
    return predictions


def compute_score(X: np.ndarray) -> float:
    """that scores a fixed linear model"""
    return float(1 - np.mean((X @ [1.0, 1.5] - TARGETS) ** 2) / 100)


def shuffle_column(X: np.ndarray, feature: int | slice, rng: np.random.Generator) -> np.ndarray:
    shuffled = X.copy()
    shuffled[:, feature] = rng.permutation(X[:, feature])
    return shuffled


def compute_importance(
    compute_score: Callable, X: np.ndarray, feature: int | slice, rng: np.random.Generator
) -> float:
    return compute_score(X) - compute_score(shuffle_column(X, feature, rng))


def choose_tree_count(
    losses: list[float],
    max_stalled: float,
    is_lower: Callable = np.less,
    returns_last: bool = False,
    resets_count: bool = True,
    compares_previous: bool = False,
) -> int:
    best_count = stalled_count = 0
    for count in range(1, len(losses)):
        if is_lower(losses[count], losses[count - 1 if compares_previous else best_count]):
            best_count, stalled_count = count, 0 if resets_count else stalled_count
        else:
            stalled_count += 1
        if stalled_count >= max_stalled:
            break
    return count if returns_last else best_count


@dataclass
class Forest:
    """The reference forest. Each field after `max_features` can introduce one known mistake."""

    tree_count: int
    sample_count: int
    max_features: int | None
    draw_rows: Callable = lambda seed, n, size: np.random.default_rng(seed).integers(n, size=size)
    compute_spread: Callable = np.std

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.trees = []
        for seed in range(self.tree_count):
            rows = self.draw_rows(seed, len(y), self.sample_count)
            tree = RegressionTree(max_features=self.max_features, random_state=seed)
            self.trees.append(tree.fit(X[rows], y[rows]))
        return self

    def predict(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        predictions = [tree.predict(X) for tree in self.trees]
        return np.mean(predictions, axis=0), self.compute_spread(predictions, axis=0)


class AccumulatingForest(Forest):
    """A wrong forest, whose `fit` keeps the trees of earlier calls."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        earlier_trees = getattr(self, "trees", [])
        super().fit(X, y)
        self.trees = earlier_trees + self.trees
        return self


def run_forest(
    forest_class: Callable,
    tree_count: int,
    sample_count: int,
    max_features: int,
    X: np.ndarray,
    y: np.ndarray,
    X_new: np.ndarray,
    y_of_earlier_fit: np.ndarray | None = None,
) -> Any:
    forest = forest_class(tree_count, sample_count, max_features)
    if y_of_earlier_fit is not None:
        forest.fit(X, y_of_earlier_fit)
    forest = forest.fit(X, y)
    if forest is None:
        raise AnswerError("`fit` returns nothing. End it with `return self`.")
    return forest.predict(X_new)


def predict_by_boosting(
    X: np.ndarray,
    y: np.ndarray,
    X_new: np.ndarray,
    tree_count: int,
    learning_rate: float,
    compute_start: Callable = lambda mean: np.log(mean / (1 - mean)),
    compute_value: Callable = lambda y, p: np.sum(y - p) / np.sum(p * (1 - p)),
    training_weight: float = 1,
    compute_targets: Callable = np.subtract,
) -> np.ndarray:
    logits, new_logits = (np.full(len(rows), compute_start(y.mean())) for rows in (X, X_new))
    for _ in range(tree_count):
        p = sigmoid(logits)
        tree = RegressionTree(max_depth=2).fit(X, compute_targets(y, p))
        leaves, new_leaves = tree.apply(X), tree.apply(X_new)
        for leaf in np.unique(leaves):
            step = learning_rate * compute_value(y[leaves == leaf], p[leaves == leaf])
            logits[leaves == leaf] += training_weight * step
            new_logits[new_leaves == leaf] += step
    return sigmoid(new_logits)


TURNS: dict[str, Exercise] = {
    "37.T1": FunctionExercise(
        reference=lambda predictions, is_out_of_bag: average_where(predictions, is_out_of_bag),
        cases=[(PREDICTIONS, IS_OUT_OF_BAG), (PREDICTIONS[:, :3], ~IS_OUT_OF_BAG[:, :3])],
        forbidden=["average_out_of_bag"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda p, mask: p.mean(axis=0), "That uses all the trees. Apply the mask."),
            Mistake(
                lambda p, mask: (p * mask).mean(axis=0),
                "You divide by the number of all the trees. Count only the out-of-bag trees.",
            ),
            Mistake(
                lambda p, mask: (p * mask).sum(axis=0),
                "That is the sum. Divide by each sample's number of out-of-bag trees.",
            ),
            Mistake(
                lambda p, mask: (p * mask).sum(axis=0) / mask.sum(),
                "Each sample has its own number of out-of-bag trees. Count with `axis=0`.",
            ),
            Mistake(
                lambda p, mask: average_where(p, ~mask),
                "Those are the trees that have seen the sample. Use those where the mask is true.",
            ),
            Mistake(
                lambda p, mask: average_where(p.T, mask.T),
                "That is one number for each tree. Sum over the trees, with `axis=0`.",
            ),
            Mistake(
                lambda p, mask: p[mask].mean(),
                "Indexing with the mask joins all the samples. Multiply by the mask instead.",
            ),
            Mistake(
                lambda p, mask: p.sum(axis=0) / mask.sum(axis=0),
                "Your sum includes all the trees. Multiply the predictions by the mask first.",
            ),
        ],
        hints=[
            "Multiplying by the mask changes the predictions that you must not use to 0.",
            "Sum that product with `axis=0`. Divide by the sum of the mask along the same axis.",
        ],
        success_message="Each sample is predicted only by trees that have not seen it.",
    ),
    "37.T2": FunctionExercise(
        reference=lambda X, y, tree_count, learning_rate: run_boosting(
            X, y, tree_count, learning_rate
        ),
        cases=[(X_TRAIN, TARGETS, 1, 0.5), (X_TRAIN, TARGETS, 3, 0.3)],
        forbidden=["run_boosting", *LIBRARY_NAMES],
        mistakes=[
            Mistake(partial(run_boosting, compute_residuals=lambda y, s: s - y), REVERSED_RESIDUAL),
            Mistake(lambda X, y, count, rate: run_boosting(X, y, count, 1), NO_LEARNING_RATE),
            Mistake(
                partial(run_boosting, compute_residuals=lambda y, s: y - y.mean()),
                "Every tree gets the same residuals. Subtract the current predictions.",
            ),
            Mistake(
                partial(run_boosting, compute_residuals=lambda y, s: y),
                "You fit each tree to the targets. Fit it to the residuals.",
            ),
            Mistake(
                partial(run_boosting, previous_weight=0),
                "You replace the predictions. Add the new tree's part to them.",
            ),
            Mistake(
                lambda X, y, count, rate: y + (1 - rate) ** count * (y.mean() - y),
                "You add the residuals themselves. Add the tree's predictions of them.",
            ),
        ],
        hints=[
            "Follow the table: the residual is the target minus the current prediction.",
            "Add `learning_rate * tree.predict(X)` to the predictions.",
        ],
        success_message="The model is the mean plus a sum of small corrections.",
    ),
    "37.T3": FunctionExercise(
        reference=compute_importance,
        cases=[(compute_score, X_TRAIN, index, np.random.default_rng(index)) for index in (0, 1)],
        forbidden=["compute_importance", "permutation_importance"],
        mistakes=[
            Mistake(
                lambda *arguments: -compute_importance(*arguments),
                "The sign is wrong. Subtract the shuffled score from the original score.",
            ),
            Mistake(
                lambda score, X, feature, rng: score(shuffle_column(X, feature, rng)),
                "That is the score after the shuffle. Return the decrease.",
            ),
            Mistake(
                lambda score, X, feature, rng: compute_importance(score, X, slice(None), rng),
                "You shuffle whole rows. Shuffle only the column `feature`.",
            ),
            Mistake(
                lambda score, X, feature, rng: 0.0,
                "Both scores come from the same values. Use `X.copy()`, and assign the shuffled "
                "column to the copy.",
            ),
        ],
        hints=[
            "`shuffled = X` does not make a copy. `X.copy()` does.",
            "Add a line that sets `shuffled[:, feature]` to a permutation of that column.",
        ],
        success_message="This works for any model, because it needs only the model's score.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "37.1": ValueExercise(
        expected=[7.0, 7.0, 10.0],
        mistakes=[
            Mistake([3, 3, 18], NO_LEARNING_RATE),
            Mistake([9, 9, 6], REVERSED_RESIDUAL),
            Mistake([6.8, 7.2, 10], "A tree of depth 1 has two leaves. Each predicts a mean."),
            Mistake([8.6, 8.6, 11.6], "That tree is fitted to the targets. Fit the residuals."),
            Mistake([-1, -1, 2], "Those are the corrections. Add them to the first prediction."),
            Mistake([-5, -5, 10], "Those are the tree's outputs. Use them to correct the mean."),
            Mistake([6.8, 8.6, 8.6], "The other split has a lower squared error."),
            Mistake([6, 6, 10], "A leaf predicts the mean of its residuals, not their sum."),
            Mistake([-5, -3, 8], "Those are the new residuals. Give the predictions."),
            Mistake([0.6, 0.6, 3.6], "You start from 0. Start from the mean of the delays."),
        ],
        hints=[
            "Subtract the mean from each delay. Which two residuals belong in the same leaf?",
            "Each leaf predicts the mean of its residuals. Add 0.2 times that to the first "
            "prediction.",
        ],
        success_message="The predictions have moved a fifth of the way to the means of the leaves.",
    ),
    "37.2": FunctionExercise(
        reference=lambda losses, max_stalled: choose_tree_count(losses, max_stalled),
        cases=[
            ([9, 7, 5, 6, 8, 4], 2),
            ([9, 7, 5, 6, 8, 4], 3),
            ([9, 7, 8, 6, 7, 5, 6], 2),
            ([9, 5, 8, 7, 6, 4], 3),
            ([9, 5, 5, 5, 4], 2),
            ([3, 4, 2], 1),
            ([3, 4, 5, 6, 7, 1], 2),
        ],
        mistakes=[
            Mistake(
                lambda losses, limit: choose_tree_count(losses, np.inf),
                "You read the whole list. Stop after `max_stalled` losses with no improvement.",
            ),
            Mistake(
                lambda losses, limit: choose_tree_count(losses, limit + 1),
                "You stop one loss too late. Stop when the count reaches `max_stalled`.",
            ),
            Mistake(
                lambda losses, limit: choose_tree_count(losses, 1),
                "You stop at the first loss that is no improvement. Use `max_stalled`.",
            ),
            Mistake(
                lambda losses, limit: choose_tree_count(losses, limit) + 1,
                "The result is 1 too large. `losses[0]` belongs to 0 trees.",
            ),
            Mistake(
                lambda losses, limit: losses[choose_tree_count(losses, limit)],
                "That is the lowest loss. Return its index.",
            ),
            Mistake(
                partial(choose_tree_count, is_lower=np.less_equal),
                "An equal loss is not an improvement. Use `<`.",
            ),
            Mistake(
                partial(choose_tree_count, returns_last=True),
                "That is the index at which you stop. Return the index of the lowest loss.",
            ),
            Mistake(
                partial(choose_tree_count, resets_count=False),
                "After an improvement, the count of stalled steps must start again from 0.",
            ),
            Mistake(
                partial(choose_tree_count, compares_previous=True),
                "You compare each loss with the previous one. Compare it with the lowest so far.",
            ),
        ],
        hints=[
            "Keep the index of the lowest loss so far. Compare each new loss with that loss.",
            "Stop when the current index is `max_stalled` above the best index.",
        ],
        success_message="Training stops after the best model, so you must remember which one it "
        "was.",
    ),
    "37.3": FunctionExercise(
        reference=lambda initial_logit, tree_outputs, learning_rate: sigmoid(
            initial_logit + learning_rate * tree_outputs.sum(axis=0)
        ),
        cases=[(-2.0, PREDICTIONS, 0.5), (1.0, -PREDICTIONS[:2], 0.1)],
        mistakes=[
            Mistake(
                lambda start, outputs, rate: sigmoid(
                    rate ** len(outputs) * start + rate ** np.arange(len(outputs), 0, -1) @ outputs
                ),
                "The bug is still there: each step shrinks everything that came before it.",
            ),
            Mistake(
                lambda start, outputs, rate: sigmoid(rate * (start + outputs.sum(axis=0))),
                "The learning rate must not multiply the initial logit.",
            ),
            Mistake(
                lambda start, outputs, rate: sigmoid(start + rate * outputs.mean(axis=0)),
                "A forest takes the mean of its trees. Boosting takes their sum.",
            ),
            Mistake(
                lambda start, outputs, rate: sigmoid(start + outputs.sum(axis=0)), NO_LEARNING_RATE
            ),
            Mistake(
                lambda start, outputs, rate: start + rate * outputs.sum(axis=0), LOGITS_RETURNED
            ),
            Mistake(
                lambda start, outputs, rate: sigmoid(rate * outputs.sum(axis=0)),
                "The initial logit is missing. Add it once.",
            ),
        ],
        hints=[
            "Follow the second call by hand. What happens to the logit in each step?",
            "Compare the line in the loop with the update in the lesson. Look at the brackets.",
        ],
        success_message="Prediction must repeat exactly the updates of training.",
    ),
    "37.4": ValueExercise(
        expected=0.7091,
        decimals=3,
        tolerance=0.002,
        mistakes=[
            Mistake(
                0.7451, "That model still has all three features, or most of their information."
            ),
            Mistake(0.7290, "That model lacks only `humid`. Remove all three features."),
            Mistake(0.7566, "That is the AUC on the training set. Use `validation`."),
            Mistake(0.5, "That comes from `predict`. The AUC needs `predict_proba`."),
            Mistake(0.2909, "Column 0 of `predict_proba` is for `False`. Use column 1."),
            Mistake(0.7013, "That model has the default settings. Use those of the task."),
            Mistake(0.036, "That is the decrease. Give the AUC itself."),
        ],
        hints=[
            "Make a list of the five other features. Use it for both `train` and `validation`.",
            "Pass the validation labels and `predict_proba(...)[:, 1]` to `roc_auc_score`.",
        ],
        success_message="Together, the three features matter more than their separate results "
        "suggest.",
    ),
    "37.5": ChoiceExercise(
        correct="b",
        wrong={
            "a": "A forest takes a mean. What happens to a mean when it gets more values of the "
            "same kind?",
            "c": "In which method does each new tree fit the remaining training errors?",
            "d": "What did the validation curve of boosting do with the larger learning rate?",
        },
        hints=[
            "Compare the lesson's two figures of AUC against the number of trees.",
            "Does tree number 1,000 depend on the trees before it? Answer for each method.",
        ],
        success_message="Use as many trees in a forest as you can afford. For boosting, validate "
        "the number.",
    ),
    "37.6": ChoiceExercise(
        correct="d",
        wrong={
            "a": "That is a claim about a cause. Would closing the umbrella shop prevent delays?",
            "b": "That may be true, but does an importance say in which direction a feature acts?",
            "c": "The importance uses one fitted model. What could a new model do with similar "
            "features?",
        },
        hints=[
            "List the three steps that compute a permutation importance.",
            "Do those steps change the customers, the model, or only the model's input?",
        ],
        success_message="An importance is a fact about a model and its input.",
    ),
    "37.7": MethodExercise(
        reference=Forest,
        run=run_forest,
        stages=[
            Stage(
                "one tree",
                [(1, 9, 2, X_TRAIN, TARGETS, X_TRAIN)],
                "Draw the rows with `rng.integers`, and use the same rows for `X` and `y`.",
            ),
            Stage(
                "the size of the sample",
                [(1, 4, 2, X_TRAIN, TARGETS, X_TRAIN)],
                "Draw `sample_count` indices, each below `len(y)`.",
            ),
            Stage(
                "several trees",
                [(3, 6, 2, X_TRAIN, TARGETS, X_NEW)],
                "Tree `t` needs the seed `t` twice. Take the mean and `np.std` over the trees.",
            ),
            Stage(
                "random features",
                [(4, 9, 1, X_TRAIN, TARGETS, X_NEW)],
                "Pass `max_features` and `random_state=t` to each tree.",
            ),
            Stage(
                "a second call of `fit`",
                [(2, 6, 2, X_TRAIN, TARGETS, X_NEW, TARGETS + 100)],
                "The result must depend only on the last call of `fit`.",
            ),
        ],
        forbidden=LIBRARY_NAMES,
        mistakes=[
            Mistake(
                partial(Forest, draw_rows=lambda seed, n, size: np.arange(n)),
                "Every tree gets all the rows. Fit it on its own bootstrap sample.",
            ),
            Mistake(
                partial(
                    Forest,
                    draw_rows=lambda seed, n, size: np.random.default_rng(0).integers(n, size=size),
                ),
                "Every tree gets the same rows. Use the tree's number as the seed.",
            ),
            Mistake(
                partial(
                    Forest,
                    draw_rows=lambda seed, n, size: np.random.default_rng(seed).integers(
                        size, size=size
                    ),
                ),
                "You draw from only the first `sample_count` rows. Draw from all the rows.",
            ),
            Mistake(
                lambda count, size, features: Forest(count, len(TARGETS), features),
                "`sample_count` has no effect. It is the number of indices to draw.",
            ),
            Mistake(
                lambda count, size, features: Forest(count, size, None),
                "`max_features` has no effect. Pass it to each tree.",
            ),
            Mistake(
                partial(Forest, compute_spread=np.var),
                "The second array is the variance. Return the standard deviation.",
            ),
            Mistake(
                AccumulatingForest,
                "A second call of `fit` keeps the earlier trees. Create the empty list in `fit`.",
            ),
        ],
        hints=[
            "In `fit`, start with an empty list, and append one fitted tree for each `t`.",
            "In `predict`, make a matrix with one row for each tree. Use `axis=0` for both "
            "results.",
        ],
        success_message="You have written a random forest.",
    ),
    "37.8": MethodExercise(
        reference=lambda X, y, X_new, tree_count, learning_rate: predict_by_boosting(
            X, y, X_new, tree_count, learning_rate
        ),
        stages=[
            Stage(
                "the initial logit",
                [(X_TRAIN, LABELS, X_NEW, 0, 1)],
                "With no trees, every row of `X_new` gets the mean of `y` as its probability.",
            ),
            Stage(
                "the values of the leaves",
                [(X_TRAIN, LABELS, X_NEW, 1, 1)],
                "Compute each leaf's value from its training rows. Find the leaves of `X_new` "
                "with `apply`.",
            ),
            Stage(
                "the learning rate",
                [(X_TRAIN, LABELS, X_NEW, 1, 0.3)],
                "Multiply each leaf's value by `learning_rate`, but not the initial logit.",
            ),
            Stage(
                "several trees",
                [(X_TRAIN, LABELS, X_NEW, 3, 0.5)],
                "Update the logits of both sets, and compute `p` again once for each tree.",
            ),
        ],
        forbidden=LIBRARY_NAMES,
        mistakes=[
            Mistake(
                partial(predict_by_boosting, compute_start=lambda mean: 0.0),
                "You start from the logit 0. Start from the logit of the mean of `y`.",
            ),
            Mistake(
                partial(predict_by_boosting, compute_start=lambda mean: mean),
                "You use the mean of `y` as a logit. Convert it: ln(mean / (1 − mean)).",
            ),
            Mistake(
                partial(predict_by_boosting, compute_value=lambda y, p: np.mean(y - p)),
                "You use the tree's own predictions. Compute the leaf values of step 3.",
            ),
            Mistake(
                partial(
                    predict_by_boosting, compute_value=lambda y, p: np.mean((y - p) / (p * (1 - p)))
                ),
                "You divide for each row. Compute the two sums first, and divide once.",
            ),
            Mistake(
                partial(
                    predict_by_boosting,
                    compute_value=lambda y, p: np.sum(p - y) / np.sum(p * (1 - p)),
                ),
                REVERSED_RESIDUAL,
            ),
            Mistake(
                partial(predict_by_boosting, training_weight=0),
                "Every tree is the same. Update the logits of the training rows too.",
            ),
            Mistake(
                lambda X, y, X_new, count, rate: predict_by_boosting(X, y, X_new, count, 1),
                NO_LEARNING_RATE,
            ),
            Mistake(
                lambda *arguments: -np.log(1 / predict_by_boosting(*arguments) - 1), LOGITS_RETURNED
            ),
            Mistake(
                partial(predict_by_boosting, compute_targets=lambda y, p: y),
                "You fit each tree to `y`. Fit it to `y - p`.",
            ),
            Mistake(
                lambda X, y, X_new, count, rate: predict_by_boosting(
                    X, y, X_new, count, rate, training_weight=1 / rate
                ),
                "The logits of the training rows need `learning_rate` too.",
            ),
        ],
        hints=[
            "Keep two arrays of logits: one for the rows of `X`, and one for the rows of `X_new`.",
            "Loop over `np.unique(tree.apply(X))`. For each leaf, make one mask for each set.",
        ],
        success_message="You have written the algorithm of `GradientBoostingClassifier`.",
    ),
}
