"""Checks for lesson 36: decision trees."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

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

type Node = dict[str, Any]

LIBRARY_NAMES = ["DecisionTreeClassifier", "DecisionTreeRegressor", "RegressionTree"]
X_LABELLED = np.array([[1, 4], [2, 9], [3, 2], [4, 7], [5, 8], [6, 1], [7, 6], [8, 3], [9, 5]])
LABELS = np.array([0, 1, 0, 1, 1, 0, 1, 1, 0])
X_SINGLE = np.array([[7.0], [1], [4], [2], [11], [9], [14], [16]])
Y_SINGLE = np.array([9.0, 1, 4, 2, 14, 11, 12, 25])
X_SINGLE_NEW = np.array([[0.0], [3], [5], [5.5], [6], [8], [10], [12], [15], [15.5], [20]])
X_DOUBLE = np.column_stack([[3, 8, 1, 6, 2, 7, 5, 4], X_SINGLE])
X_DOUBLE_NEW = np.array([[1.0, 3], [8, 5], [2, 6], [7, 12], [4, 20]])
STRICT_COMPARISON = "A value that equals the threshold goes left. Use `<=`."
UNWEIGHTED = "Both children count equally in your result. Weight each by its number of samples."


def compute_gini(y: np.ndarray) -> float:
    return 2 * y.mean() * (1 - y.mean())


def compute_weighted_impurity(
    left: np.ndarray, right: np.ndarray, compute_impurity: Callable = compute_gini
) -> float:
    total = len(left) * compute_impurity(left) + len(right) * compute_impurity(right)
    return total / (len(left) + len(right))


def create_split_function(compute_cost: Callable, compare: Callable = np.less_equal) -> Callable:
    def compute_split_impurity(values: np.ndarray, y: np.ndarray, threshold: float) -> float:
        is_left = compare(values, threshold)
        return compute_cost(y[is_left], y[~is_left])

    return compute_split_impurity


@dataclass
class Tree:
    """The reference tree. Each field after `min_samples_leaf` can introduce one known mistake.

    The Gini impurity of 0/1 labels is twice their variance, so both give the same splits.
    """

    max_depth: float
    min_samples_leaf: int = 1
    compute_cost: Callable = lambda left, right: compute_weighted_impurity(left, right, np.var)
    compute_value: Callable = np.mean
    compare: Callable = np.less_equal
    upper_weight: float = 0.5
    feature_count: int | None = None
    mask_feature: int | None = None

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.root = self.grow_node(X, y, self.max_depth)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.array([self.predict_sample(self.root, sample) for sample in X])

    def grow_node(self, X: np.ndarray, y: np.ndarray, max_depth: float) -> Node:
        node: Node = {"value": float(self.compute_value(y))}
        if max_depth <= 0 or np.ptp(y) == 0 or not (splits := self.list_splits(X, y)):
            return node
        _, node["feature"], node["threshold"] = min(splits)
        feature = node["feature"] if self.mask_feature is None else self.mask_feature
        is_left = X[:, feature] <= node["threshold"]
        node["left"] = self.grow_node(X[is_left], y[is_left], max_depth - 1)
        node["right"] = self.grow_node(X[~is_left], y[~is_left], max_depth - 1)
        return node

    def list_splits(self, X: np.ndarray, y: np.ndarray) -> list[tuple[float, int, float]]:
        splits = []
        for feature, values in enumerate(X.T[: self.feature_count]):
            distinct = np.unique(values)
            for threshold in distinct[:-1] + self.upper_weight * np.diff(distinct):
                left, right = y[values <= threshold], y[values > threshold]
                if min(len(left), len(right)) >= self.min_samples_leaf:
                    splits.append((self.compute_cost(left, right), feature, float(threshold)))
        return splits

    def predict_sample(self, node: Node, sample: np.ndarray) -> float:
        while "feature" in node:
            is_left = self.compare(sample[node["feature"]], node["threshold"])
            node = node["left" if is_left else "right"]
        return node["value"]


@dataclass
class HourModel:
    keeps_old_hours: bool = False
    compute_default: Callable = lambda y, fractions: y.mean()
    fractions: dict | None = None

    def fit(self, hours: np.ndarray, y: np.ndarray) -> Self:
        fractions = {hour: y[hours == hour].mean() for hour in hours}
        self.fractions = (self.fractions or {}) | fractions if self.keeps_old_hours else fractions
        self.default = self.compute_default(y, list(fractions.values()))
        return self

    def predict(self, hours: np.ndarray) -> np.ndarray:
        return np.array([(self.fractions or {}).get(hour, self.default) for hour in hours])


def grow_tree(X: np.ndarray, y: np.ndarray, max_depth: float) -> Node:
    return Tree(max_depth).fit(X, y).root


def swap_children(node: Node) -> Node:
    if "feature" not in node:
        return node
    return node | {"left": swap_children(node["right"]), "right": swap_children(node["left"])}


def list_leaf_depths(node: Node, depth: int = 0) -> list[int]:
    if "feature" not in node:
        return [depth]
    return list_leaf_depths(node["left"], depth + 1) + list_leaf_depths(node["right"], depth + 1)


def run_growth(grow: Callable, X: np.ndarray, y: np.ndarray, max_depth: int) -> Any:
    node = grow(X, y, max_depth)
    is_blank = isinstance(node, dict) and any(value is ... for value in node.values())
    return ... if is_blank else node


def fit_model(model: Any, X: np.ndarray, y: np.ndarray) -> Any:
    fitted = model.fit(X, y)
    if fitted is None:
        raise AnswerError("`fit` returns nothing. End it with `return self`.")
    return fitted


def run_classifier(
    model_class: Callable, X: np.ndarray, y: np.ndarray, max_depth: int, X_new: np.ndarray
) -> Any:
    return fit_model(model_class(max_depth), X, y).predict(X_new)


def run_regressor(
    model_class: Callable,
    X: np.ndarray,
    y: np.ndarray,
    max_depth: int,
    min_samples_leaf: int,
    X_new: np.ndarray,
) -> Any:
    return fit_model(model_class(max_depth, min_samples_leaf), X, y).predict(X_new)


def run_hour_model(model_class: Callable, training_sets: list, new_hours: np.ndarray) -> Any:
    model = model_class()
    for hours, y in training_sets:
        model = fit_model(model, hours, y)
    return model.predict(new_hours)


EARLY_SET = (np.array([6, 6, 6, 9, 9]), np.array([0, 0, 1, 0, 1]))
LATE_SET = (np.array([9, 20, 20, 20]), np.array([0, 1, 1, 0]))

TURNS: dict[str, Exercise] = {
    "36.T1": FunctionExercise(
        reference=create_split_function(compute_weighted_impurity),
        cases=[
            (np.array([1, 2, 3, 4, 5]), np.array([0, 1, 1, 1, 0]), 2.5),
            (X_LABELLED[:, 1], LABELS, 2.5),
            (X_LABELLED[:, 0], LABELS, 3),
        ],
        forbidden=["compute_split_impurity"],
        mistakes=[
            *[
                Mistake(create_split_function(compute_cost), message)
                for compute_cost, message in [
                    (lambda a, b: (compute_gini(a) + compute_gini(b)) / 2, UNWEIGHTED),
                    (lambda a, b: compute_gini(a) + compute_gini(b), UNWEIGHTED),
                    (
                        lambda a, b: len(a) * compute_gini(a) + len(b) * compute_gini(b),
                        "Divide by the total number of samples.",
                    ),
                    (
                        lambda a, b: np.average(
                            [compute_gini(a), compute_gini(b)], weights=[len(b), len(a)]
                        ),
                        "The weights are swapped. The left impurity needs the left size.",
                    ),
                    (
                        lambda a, b: compute_gini(np.r_[a, b]) - compute_weighted_impurity(a, b),
                        "That is the decrease in impurity. Return the impurity of the split.",
                    ),
                ]
            ],
            Mistake(create_split_function(compute_weighted_impurity, np.less), STRICT_COMPARISON),
            Mistake(
                lambda values, y, t: compute_weighted_impurity(
                    values[values <= t], values[values > t]
                ),
                "You compute the impurity of the feature's values. Apply the mask to `y`.",
            ),
        ],
        hints=[
            "`y[is_left]` holds the labels of the left group. `len` gives its size.",
            "Multiply each group's size by its `compute_gini`. Add, and divide by `len(y)`.",
        ],
        success_message="A large group counts more than a small one.",
    ),
    "36.T2": FunctionExercise(
        reference=grow_tree,
        run=run_growth,
        cases=[(X_LABELLED, LABELS, 1), (X_LABELLED, LABELS, 2)],
        forbidden=["grow_tree", *LIBRARY_NAMES],
        mistakes=[
            Mistake(
                lambda X, y, max_depth: grow_tree(X, y, np.inf),
                "Your tree grows until its leaves are pure. Give each child `max_depth - 1`.",
            ),
            Mistake(
                lambda X, y, max_depth: swap_children(grow_tree(X, y, max_depth)),
                "The children are swapped. Values up to the threshold go left.",
            ),
            Mistake(
                lambda X, y, max_depth: grow_tree(X, y, 1),
                "The children are always leaves. Call your function with `max_depth - 1`.",
            ),
            Mistake(
                lambda X, y, max_depth: Tree(max_depth, mask_feature=0).fit(X, y).root,
                "Your mask always uses column 0. Use the column of the node's feature.",
            ),
        ],
        hints=[
            'The column of the split is `X[:, node["feature"]]`. Compare it with the threshold.',
            "The left child is the tree for `X[is_left]` and `y[is_left]`, with `max_depth - 1`.",
        ],
        success_message="A tree is a split and two smaller trees.",
    ),
    "36.T3": FunctionExercise(
        reference=Tree,
        run=run_classifier,
        cases=[(X_LABELLED, LABELS, depth, X_DOUBLE_NEW) for depth in (0, 1, 2)],
        forbidden=LIBRARY_NAMES,
        mistakes=[
            *[
                Mistake(
                    lambda max_depth, fixed=fixed: Tree(fixed),
                    "The depth is always the same. Store `max_depth`, and use `self.max_depth`.",
                )
                for fixed in (1, 2, 3)
            ],
            Mistake(
                partial(Tree, compute_value=lambda y: y.mean() > 0.5),
                "Those are labels. Return the probabilities from `predict_sample`.",
            ),
        ],
        hints=[
            "Inside a method, read an attribute as `self.max_depth` or `self.root_`.",
            "In `predict`, call `predict_sample(self.root_, sample)` for each `sample` in `X`.",
        ],
        success_message="`fit` stores the tree in the object, and `predict` reads it there.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "36.1": ValueExercise(
        expected=[0.48, 0.27778, 0.31667],
        decimals=3,
        tolerance=0.0011,
        item_names=["the node's impurity", "the right child's impurity", "the split's impurity"],
        mistakes=[
            Mistake([0.48, 0.27778, 0.32639], UNWEIGHTED),
            Mistake([0.48, 0.27778, 0.65278], UNWEIGHTED),
            Mistake([0.48, 0.27778, 0.33611], "The weights of the two children are swapped."),
            Mistake([0.48, 0.27778, 0.16333], "The last number is the decrease in impurity."),
            Mistake([0.48, 0.27778, 3.16667], "Divide the weighted sum by the number of flights."),
            Mistake([0.48, 0.375, 0.31667], "The second number belongs to the left child."),
            Mistake([0.24, 0.13889, 0.15833], "The factor 2 is missing from 2p(1 − p)."),
        ],
        hints=[
            "How many flights go right, and how many of them are late?",
            "Use 2p(1 − p) for each group. Weight each child by its fraction of the 10 flights.",
        ],
        success_message="This split lowers the impurity by about a third.",
    ),
    "36.2": FunctionExercise(
        reference=lambda node: len(list_leaf_depths(node)),
        cases=[
            *[(grow_tree(X_LABELLED, LABELS, depth),) for depth in (1, 0, 2)],
            (grow_tree(X_SINGLE, Y_SINGLE, 5),),
        ],
        mistakes=[
            Mistake(
                lambda node: 2 * len(list_leaf_depths(node)) - 1,
                "That counts all the nodes. A node with a split adds nothing itself.",
            ),
            Mistake(
                lambda node: len(list_leaf_depths(node)) - 1,
                "That counts the splits. A leaf counts as 1, and a split as 0.",
            ),
            Mistake(
                lambda node: 2 ** max(list_leaf_depths(node)),
                "That assumes that all leaves have the same depth. Count in each child.",
            ),
            Mistake(
                lambda node: max(list_leaf_depths(node)) + 1,
                "That is the number of levels. Add the results of the two children.",
            ),
            Mistake(lambda node: 0, "The result is always 0. A leaf must return 1."),
            Mistake(lambda node: 1, 'Every node has a `"value"`. Test for `"feature"`.'),
        ],
        hints=[
            'A node is a leaf if `"feature" not in node`. How many leaves does that tree have?',
            "For any other node, call your function on each child, and add the results.",
        ],
        success_message="Most functions on trees have this form: one case for a leaf, and one for"
        " a split.",
    ),
    "36.3": FunctionExercise(
        reference=HourModel,
        run=run_hour_model,
        cases=[
            ([EARLY_SET], np.array([6, 9, 20])),
            ([EARLY_SET, LATE_SET], np.array([6, 9, 20])),
        ],
        mistakes=[
            Mistake(
                partial(HourModel, keeps_old_hours=True),
                "The bug is still there: the second `fit` keeps hours from the first.",
            ),
            Mistake(
                partial(HourModel, compute_default=lambda y, fractions: 0),
                "An unknown hour gets 0. Give it the fraction among all the training flights.",
            ),
            Mistake(
                partial(HourModel, compute_default=lambda y, fractions: np.mean(fractions)),
                "An unknown hour needs the mean of all the flights, not the mean of the hours.",
            ),
        ],
        hints=[
            "The second result has a 1 for the hour 20. Which training set does that come from?",
            "Start each `fit` with a new, empty dictionary.",
        ],
        success_message="`fit` must replace everything that an earlier `fit` has learnt.",
    ),
    "36.4": ValueExercise(
        expected=0.71247,
        decimals=3,
        tolerance=0.0011,
        mistakes=[
            Mistake(300, "That is a value of `min_samples_leaf`. Give its AUC."),
            Mistake(
                0.63026, "That is the AUC of the first leaf size. Give the highest of the six."
            ),
            Mistake(0.69140, "That is the AUC of the last leaf size. Give the highest of the six."),
            Mistake(0.36974, "Column 0 of `predict_proba` is for `False`. Use column 1."),
            Mistake(0.92707, "That is an AUC on the training set. Use `validation`."),
            Mistake(0.54838, "That comes from `predict`. The AUC needs `predict_proba`."),
            Mistake(0.95307, "That is the accuracy, which `score` returns. Use `roc_auc_score`."),
            Mistake(0.70653, "That comes from `min_samples_split`. Use `min_samples_leaf`."),
        ],
        hints=[
            "In a loop, create a tree and call `fit(train[features], train['is_late'])`.",
            "Pass the validation labels and `predict_proba(...)[:, 1]` to `roc_auc_score`.",
        ],
        success_message="A leaf needs many samples to estimate a small probability.",
    ),
    "36.5": ChoiceExercise(
        correct="c",
        wrong={
            "a": "The tree has at most seven splits. What happens to a useful feature that is "
            "always the second best?",
            "b": "A split depends only on the order of the values. Does scaling change that order?",
            "d": "In the lesson, did the resampled trees all use the same features?",
        },
        hints=[
            "What does `find_best_split` return, and what does it discard?",
            "Suppose that the age and the blood pressure give nearly the same groups.",
        ],
        success_message="A feature can be absent from a tree and still be informative.",
    ),
    "36.6": ChoiceExercise(
        correct="b",
        wrong={
            "a": "Compute the impurity of the root, and of a first split. Is the second lower?",
            "c": "Split on the first feature, and then on the second. How many samples are in "
            "each leaf?",
            "d": "Write down the labels on each side of a first split. Is either side purer than "
            "the root?",
        },
        hints=[
            "Draw the four points. There are only two possible first splits.",
            "Compute the impurity before the first split, after it, and after the second.",
        ],
        success_message="A split that gains nothing can make a later split possible.",
    ),
    "36.7": MethodExercise(
        reference=Tree,
        run=run_regressor,
        stages=[
            Stage(
                "a leaf",
                [(X_SINGLE, Y_SINGLE, 0, 1, X_SINGLE_NEW[:3])],
                "With `max_depth=0`, predict the mean of `y` for every row.",
            ),
            Stage(
                "one split",
                [
                    (X_SINGLE, Y_SINGLE, 1, 1, X_SINGLE_NEW),
                    (X_SINGLE, np.roll(Y_SINGLE, 1), 1, 1, X_SINGLE_NEW),
                ],
                "Try the midpoints of the sorted values. Add the squared errors of both children.",
            ),
            Stage(
                "several features",
                [(X, Y_SINGLE, 1, 1, X) for X in (X_DOUBLE, X_DOUBLE[:, ::-1])],
                "Keep the lowest cost over all the features, and store its feature too.",
            ),
            Stage(
                "recursion",
                [(X_SINGLE, Y_SINGLE, depth, 1, X_SINGLE_NEW) for depth in (2, 6)],
                "Grow each child from its own rows, with one level less. One row cannot be split.",
            ),
            Stage(
                "the size of a leaf",
                [(X_SINGLE, Y_SINGLE**2, 3, size, X_SINGLE_NEW) for size in (2, 3, 5)],
                "Skip each split that has too small a child, and take the best of the others.",
            ),
        ],
        forbidden=LIBRARY_NAMES,
        mistakes=[
            Mistake(partial(Tree, compare=np.less), STRICT_COMPARISON),
            Mistake(
                partial(Tree, compute_value=np.median), "A leaf predicts the mean, not the median."
            ),
            Mistake(partial(Tree, compute_cost=lambda a, b: a.var() + b.var()), UNWEIGHTED),
            Mistake(
                partial(Tree, upper_weight=0),
                "Your thresholds are training values. Use the midpoints between them.",
            ),
            Mistake(partial(Tree, feature_count=1), "You search only the first feature."),
            Mistake(
                lambda depth, size: Tree(depth + 1, size),
                "Your tree is one level too deep. With `max_depth=0`, the root is a leaf.",
            ),
            Mistake(
                lambda depth, size: Tree(np.inf if depth else 0, size),
                "The depth is not limited. Give each child one level less.",
            ),
            Mistake(lambda depth, size: Tree(depth), "`min_samples_leaf` has no effect."),
            Mistake(
                lambda depth, size: Tree(depth, size + 1),
                "A child with exactly `min_samples_leaf` samples is allowed.",
            ),
        ],
        hints=[
            "Write three functions, as in the lesson: find a split, grow a node, predict a sample.",
            "The cost of a child is `np.sum((y - y.mean()) ** 2)`. If no split is allowed, return"
            " a leaf.",
        ],
        success_message="You have written a regression tree. Lesson 37 builds its models from "
        "such trees.",
    ),
}
