"""Checks for lesson 35: the margin, the hinge loss and support vector machines."""

from functools import partial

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

LIBRARY_SVMS = ["SVC", "LinearSVC", "SGDClassifier", "hinge_loss"]
MISSING_INTERCEPT = "Your scores have no intercept. Add `b`."
MISSING_LABEL = "You use the score alone. Multiply it by the label `y`."
MISSING_MAXIMUM = "A loss must not be negative. Use `np.maximum(0, ...)`."
SUMMED_LOSS = "You add the hinge losses. Take their mean."
MULTIPLIED_C = "The penalty is divided by `C`, so that a larger `C` makes it weaker."
MISSING_PENALTY = "The gradient of the penalty is missing. Add `w / (C * n)` for the weights."
CORNER = "A sample with `y * s` equal to 1 adds nothing. Compare with `< 1`."


def compute_products(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    return y * (X @ w + b)


def compute_margin(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    return compute_products(X, y, w, b).min() / np.sqrt(w @ w)


def compute_mean_hinge(products: np.ndarray) -> float:
    return np.maximum(0, 1 - products).mean()


def compute_objective(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float) -> float:
    return compute_mean_hinge(compute_products(X, y, w, b)) + w @ w / (2 * C * len(y))


def compute_subgradient(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float
) -> np.ndarray:
    return average_derivatives(X, -y * (compute_products(X, y, w, b) < 1), w / C)


def average_derivatives(X: np.ndarray, derivatives: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    return np.append(X.T @ derivatives + penalty, derivatives.sum()) / len(X)


def make_limit_mistake(limit: float, message: str) -> Mistake:
    """Return a subgradient that uses the samples whose product is below `limit`."""
    return Mistake(
        lambda X, y, w, b, C: average_derivatives(
            X, -y * (compute_products(X, y, w, b) < limit), w / C
        ),
        message,
    )


def count_kinds(products: np.ndarray) -> np.ndarray:
    return np.bincount((products > 0).astype(int) + (products >= 1), minlength=3)


def train_variant(
    X: np.ndarray,
    labels: np.ndarray,
    C: float,
    positive_weight: float,
    learning_rates: np.ndarray,
    limit: float | np.ndarray = 1,
    negative_label: int = -1,
    intercept_penalty: float = 0,
) -> np.ndarray:
    y = np.where(labels == 1, 1, negative_label)
    weighted_labels = y * np.where(labels == 1, positive_weight, 1)
    parameters = np.zeros(X.shape[1] + 1)
    for learning_rate in learning_rates:
        w, b = parameters[:-1], parameters[-1]
        derivatives = -weighted_labels * (compute_products(X, y, w, b) < limit)
        gradient = average_derivatives(X, derivatives, w / C)
        gradient[-1] += intercept_penalty * b / (C * len(y))
        parameters = parameters - learning_rate * gradient
    return parameters


def train_svm(
    X: np.ndarray, labels: np.ndarray, C: float, positive_weight: float, learning_rates: np.ndarray
) -> np.ndarray:
    return train_variant(X, labels, C, positive_weight, learning_rates)


def make_training_case(C: float, positive_weight: float, learning_rates: list[float]) -> tuple:
    X = np.array([[2.3, 0.4], [0.7, 1.9], [-1.1, 0.3], [0.6, -0.8], [-2.9, -1.7]])
    return X, np.array([1, 1, 0, 0, 0]), C, positive_weight, np.array(learning_rates)


# The first case has the products 3, 0.5, -2, 1 and 0.
LINES = [
    (
        np.array([[2.0, 0.0], [0.25, 1.0], [1.5, 0.0], [0.0, 0.0], [0.5, 0.0]]),
        np.array([1, -1, -1, -1, 1]),
        np.array([2.0, 0.0]),
        -1.0,
    ),
    (
        np.array([[5.0, 5.0], [0.0, 1.0], [4.0, 3.0]]),
        np.array([1, -1, 1]),
        np.array([3.0, 4.0]),
        -10.0,
    ),
    (
        np.array([[1.0, 0.0, 2.0], [0.0, 3.0, 1.0]]),
        np.array([1, 1]),
        np.array([0.5, -1.0, 0.25]),
        -0.25,
    ),
]
# The products are 0.4 and 2, and the second distance is below 1.
NEAR_LINE = (np.array([[0.1], [0.5]]), np.array([1, 1]), np.array([4.0]), 0.0)
PENALISED_LINES = [(*line, C) for line, C in zip(LINES, [2, 0.5, 4])]

TURNS: dict[str, Exercise] = {
    "35.T1": FunctionExercise(
        reference=compute_margin,
        cases=[LINES[1], LINES[0], LINES[2]],
        forbidden=[*LIBRARY_SVMS, "compute_margin"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda *line: compute_products(*line).min(),
                "This is a score, and not yet a distance. Divide by the norm of `w`.",
            ),
            Mistake(
                lambda X, y, w, b: compute_margin(X, y, w, b) / np.sqrt(w @ w),
                "You divide by the squared norm. Divide by the norm.",
            ),
            Mistake(
                lambda X, y, w, b: compute_margin(X, np.sign(X @ w + b), w, b),
                "A sample on the wrong side must have a negative distance. Multiply by `y`, in "
                "place of taking the absolute value.",
            ),
            Mistake(lambda X, y, w, b: compute_margin(X, y * y, w, b), MISSING_LABEL),
            Mistake(lambda X, y, w, b: compute_margin(X, y, w, 0), MISSING_INTERCEPT),
            Mistake(
                lambda X, y, w, b: -compute_margin(X, -y, w, b),
                "This is the largest distance. The margin is the smallest.",
            ),
            Mistake(
                lambda X, y, w, b: compute_products(X, y, w, b) / np.sqrt(w @ w),
                "These are all the signed distances. Return the smallest.",
            ),
        ],
        hints=[
            "`X @ w + b` gives all the scores.",
            "Multiply the scores by `y`, take `np.min`, and divide by the norm of `w`.",
        ],
        success_message="The nearest sample decides the margin.",
    ),
    "35.T2": FunctionExercise(
        reference=compute_objective,
        cases=PENALISED_LINES,
        forbidden=[*LIBRARY_SVMS, "compute_objective"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda X, y, w, b, C: compute_objective(X, y, w, b, np.inf),
                "The penalty is missing. Add it to the mean hinge loss.",
            ),
            Mistake(lambda X, y, w, b, C: compute_objective(X, y, w, b, 1 / C), MULTIPLIED_C),
            Mistake(
                lambda X, y, w, b, C: compute_objective(X, y, w, b, C / 2),
                "Your penalty is twice too large. Divide by 2 as well.",
            ),
            Mistake(
                lambda X, y, w, b, C: compute_objective(X, y, w, b, C / len(y)),
                "Divide the penalty by the number of samples too.",
            ),
            Mistake(
                lambda X, y, w, b, C: compute_objective(X, y, w, b, 1 / (C * len(y) ** 2)),
                "Put brackets around the whole denominator: `(2 * C * len(y))`.",
            ),
            Mistake(
                lambda X, y, w, b, C: compute_objective(X, y, w, b, C * np.sqrt(w @ w)),
                "The penalty uses the squared norm, `w @ w`.",
            ),
            Mistake(
                lambda X, y, w, b, C: len(y) * compute_objective(X, y, w, b, C * len(y)),
                SUMMED_LOSS,
            ),
            Mistake(lambda X, y, w, b, C: compute_objective(X, y * y, w, b, C), MISSING_LABEL),
            Mistake(lambda X, y, w, b, C: compute_objective(X, y, w, 0, C), MISSING_INTERCEPT),
            Mistake(
                lambda X, y, w, b, C: (
                    np.mean(1 - compute_products(X, y, w, b)) + w @ w / (2 * C * len(y))
                ),
                MISSING_MAXIMUM,
            ),
        ],
        hints=[
            "Start from `y * (X @ w + b)`. How far is each value below 1?",
            "Take the mean of `np.maximum(0, 1 - ...)`. Add `w @ w` divided by `(2 * C * len(y))`.",
        ],
        success_message="The objective asks for a small hinge loss and a wide band.",
    ),
    "35.T3": FunctionExercise(
        reference=compute_subgradient,
        cases=PENALISED_LINES,
        forbidden=[*LIBRARY_SVMS, "compute_subgradient", "numerical_gradient"],
        allow_loops=False,
        mistakes=[
            make_limit_mistake(
                0, "You use only the wrong predictions. Samples inside the band count too: `< 1`."
            ),
            make_limit_mistake(1 + 1e-9, CORNER),
            make_limit_mistake(
                np.inf, "Every sample has a derivative. It must be 0 where `y * s` is at least 1."
            ),
            Mistake(
                lambda X, y, w, b, C: -compute_subgradient(X, y, w, b, -C),
                "The sign is wrong. The derivative is `-y`.",
            ),
            Mistake(lambda X, y, w, b, C: compute_subgradient(X, y, w, b, np.inf), MISSING_PENALTY),
            Mistake(lambda X, y, w, b, C: compute_subgradient(X, y, w, b, 1 / C), MULTIPLIED_C),
            Mistake(
                lambda X, y, w, b, C: compute_subgradient(X, y, w, b, C / len(y)),
                "Divide the penalty's gradient by the number of samples too.",
            ),
            Mistake(
                lambda X, y, w, b, C: compute_subgradient(X, y, w, b, 2 * C),
                "The derivative of the square cancels the 2. Divide by `C * n` only.",
            ),
            Mistake(
                lambda X, y, w, b, C: (
                    compute_subgradient(X, y, w, b, C * len(y))
                    * np.append(np.full(len(w), len(y)), 1)
                ),
                "Divide `X.T @ derivatives` by the number of samples.",
            ),
            Mistake(
                lambda X, y, w, b, C: average_derivatives(
                    X, -1.0 * (compute_products(X, y, w, b) < 1), w / C
                ),
                "The derivative is −1 only for a positive sample. Use `-y`.",
            ),
        ],
        hints=[
            "The condition is `y * (X @ w + b) < 1`.",
            "Use `np.where(condition, -y, 0)`. Add `X.T @ derivatives` and `w / C`, and divide "
            "the sum by `len(y)`.",
        ],
        success_message="This is all that gradient descent needs to train an SVM.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "35.1": ValueExercise(
        expected=[-0.5, -0.1, 1.5],
        item_names=["score", "signed distance", "hinge loss"],
        mistakes=[
            Mistake(
                [-0.5, 0.1, 1.5],
                "The sample is on the wrong side, so its signed distance is negative.",
            ),
            Mistake(
                [-0.5, -0.02, 1.5], "You divide by the squared norm. Take its square root first."
            ),
            Mistake(
                [-0.5, -0.1, 0.5], "Check the signs in `1 - y * s`. You subtract a negative number."
            ),
            Mistake([-0.5, -0.1, 1.1], "The hinge loss uses the score, and not the distance."),
            Mistake([-2, -0.4, 3], MISSING_INTERCEPT),
        ],
        hints=[
            "The score is the dot product of `w` and the sample, plus `b`.",
            "Divide `y * s` by the norm of (3, −4). The hinge loss is `max(0, 1 - y * s)`.",
        ],
        success_message="The distance divides by the norm. The hinge loss does not.",
    ),
    "35.2": ValueExercise(
        expected=[-0.25, 1.5],
        item_names=["weight", "intercept"],
        mistakes=[
            Mistake([0.25, -1.5], "The signs are reversed. Here the positives are on the left."),
            Mistake(
                [-1, 6],
                "The boundary is right. Now scale both numbers, so that the nearest samples have "
                "the scores +1 and −1.",
            ),
            Mistake([-0.125, 0.75], "From +1 to −1, the score changes by 2, and not by 1."),
            Mistake(
                [-0.25, 6], "6 is the position of the boundary. Find `b` from `w * 6 + b = 0`."
            ),
        ],
        hints=[
            "Which two samples are nearest to the other class?",
            "Solve `2 * w + b = 1` and `10 * w + b = -1`.",
        ],
        success_message="Two support vectors determine this SVM.",
    ),
    "35.3": FunctionExercise(
        reference=lambda X, y, w, b: count_kinds(compute_products(X, y, w, b)),
        cases=[*LINES, NEAR_LINE],
        allow_loops=False,
        mistakes=[
            Mistake(lambda X, y, w, b: count_kinds(X @ w + b), MISSING_LABEL),
            Mistake(lambda X, y, w, b: count_kinds(y * (X @ w)), MISSING_INTERCEPT),
            Mistake(
                lambda *line: count_kinds(compute_products(*line) + 1e-9),
                "A sample exactly on the boundary belongs to the first count.",
            ),
            Mistake(
                lambda *line: count_kinds(compute_products(*line) - 1e-9),
                "A sample with `y * s` equal to 1 belongs to the third count.",
            ),
            Mistake(
                lambda *line: (
                    count_kinds(compute_products(*line))
                    @ np.array([[1, 1, 0], [0, 1, 0], [0, 0, 1]])
                ),
                "Your second count includes the wrong predictions. It needs two conditions.",
            ),
            Mistake(
                lambda X, y, w, b: count_kinds(compute_products(X, y, w, b) / np.sqrt(w @ w)),
                "Compare `y * s` with 1. Do not divide by the norm.",
            ),
            Mistake(
                lambda *line: (
                    count_kinds(compute_products(*line))
                    - [0, 0, np.sum(compute_products(*line) == 1)]
                ),
                "A sample with `y * s` equal to 1 is in none of your counts. It belongs to the "
                "third.",
            ),
            Mistake(
                lambda *line: (
                    count_kinds(compute_products(*line))
                    - [np.sum(compute_products(*line) == 0), 0, 0]
                ),
                "A sample with `y * s` equal to 0 is in none of your counts. It belongs to the "
                "first.",
            ),
        ],
        hints=[
            "Compute `y * (X @ w + b)` once. `np.sum` of a comparison counts its true values.",
            "For the second count, combine two comparisons: `(a > 0) & (a < 1)`.",
        ],
        success_message="The first two kinds of sample have a hinge loss.",
    ),
    "35.4": FunctionExercise(
        reference=lambda labels, scores: compute_mean_hinge((2 * labels - 1) * scores),
        cases=[
            (np.array([0, 1]), np.array([-5.0, 5.0])),
            (np.array([0, 0, 1, 1]), np.array([0.5, -0.25, -2.0, 0.75])),
        ],
        forbidden=LIBRARY_SVMS,
        mistakes=[
            Mistake(
                lambda labels, scores: compute_mean_hinge(labels * scores),
                "The bug is still there. What is `labels * scores` for the label 0?",
            ),
            Mistake(
                lambda labels, scores: compute_mean_hinge((1 - 2 * labels) * scores),
                "The classes are exchanged. The label 0 must become −1.",
            ),
            Mistake(
                lambda labels, scores: compute_mean_hinge((labels - 1) * scores),
                "Now the label 1 becomes 0. It must stay +1.",
            ),
            Mistake(
                lambda labels, scores: compute_mean_hinge((labels - 0.5) * scores),
                "Your labels are −0.5 and +0.5. They must be −1 and +1.",
            ),
            Mistake(
                lambda labels, scores: len(labels) * compute_mean_hinge((2 * labels - 1) * scores),
                SUMMED_LOSS,
            ),
        ],
        hints=[
            "Which two labels does the formula of the hinge loss expect?",
            "Make a new array that has −1 where the label is 0, and +1 elsewhere.",
        ],
        success_message="The formula of the hinge loss needs the labels −1 and +1.",
    ),
    "35.5": ValueExercise(
        expected=[70, 15],
        item_names=["number of support vectors", "number of errors"],
        mistakes=[
            Mistake([26, 21], "The features are not standardised. Put `StandardScaler()` first."),
            Mistake([20, 12], "This is the default, `C=1`. Use `C=0.01`."),
            Mistake([205, 110], 'The default kernel is not linear. Use `kernel="linear"`.'),
            Mistake([70, 7], "These are the training errors. Predict the test set."),
            Mistake([70, 269], "You count the right predictions. Count the errors."),
            Mistake([35, 15], "`n_support_` has one count for each class. Add them."),
            Mistake([118, 11], "You fit on all the samples. Fit on the training set only."),
        ],
        hints=[
            "`make_pipeline(StandardScaler(), SVC(...))` has `fit` and `predict`.",
            "`len(pipeline[-1].support_)` counts the support vectors. Compare the predictions "
            "with `labels_test` by `!=`.",
        ],
        success_message="A quarter of the training samples determine this SVM.",
    ),
    "35.6": ChoiceExercise(
        correct="c",
        wrong={
            "a": "Nothing in the hinge loss makes the score proportional to a probability.",
            "b": "That is true of the score of logistic regression. What fraction of the flights "
            "with such scores was late?",
            "d": "That is true only if the norm of `w` is 1.",
        },
        hints=[
            "How did the lesson convert a score to a distance?",
            "Both scores are divided by the same number.",
        ],
        success_message="The score is proportional to the distance. It is not a probability.",
    ),
    "35.7": ChoiceExercise(
        correct="d",
        wrong={
            "a": "This sample is far from the boundary, but on which side? Compute its hinge loss.",
            "b": "This sample is on the boundary. Compute its hinge loss.",
            "c": "This sample is predicted correctly. But is its hinge loss 0?",
        },
        hints=[
            "Which samples add nothing to the gradient?",
            "The label is +1. Compute `max(0, 1 - s)` for each score.",
        ],
        success_message="A sample beyond the band, on the correct side, has no effect.",
    ),
    "35.8": MethodExercise(
        reference=train_svm,
        stages=[
            Stage(
                "one step",
                [make_training_case(1, 1, [0.3])],
                "Convert the labels to −1 and +1. At the start, every sample has the derivative "
                "`-y`. Divide by `n`, and subtract the step.",
            ),
            Stage(
                "the penalty",
                [make_training_case(0.5, 1, [0.1, 0.05])],
                "Add `w / (C * n)` to the gradient of the weights, but not of the intercept. Use "
                "each learning rate once, in order.",
            ),
            Stage(
                "samples beyond the band",
                [
                    make_training_case(2, 1, [0.47, 0.31, 0.23, 0.11]),
                    (np.array([[1.0], [-1.0]]), np.array([1, 0]), 1, 1, np.array([1.0, 0.5])),
                ],
                "Use the derivative 0 where `y * s` is at least 1. Compute the scores once in "
                "each step, and still divide by the number of all samples.",
            ),
            Stage(
                "class weights",
                [
                    make_training_case(2, 3, [0.47, 0.31, 0.23, 0.11]),
                    make_training_case(2, 3, [0.11, 0.07]),
                ],
                "Multiply the derivative of each positive by `positive_weight`, for `w` and for "
                "`b`. Do not use it in the comparison with 1, and still divide by `n`.",
            ),
        ],
        forbidden=LIBRARY_SVMS,
        mistakes=[
            Mistake(
                partial(train_variant, negative_label=0),
                "The negatives have no effect. Convert the label 0 to −1.",
            ),
            Mistake(
                partial(train_variant, intercept_penalty=1),
                "You apply the penalty to the intercept. Apply it only to the weights.",
            ),
            Mistake(partial(train_variant, limit=1 + 1e-9), CORNER),
            Mistake(
                partial(train_variant, limit=0),
                "You use only the wrong predictions, so training never starts. Compare with 1.",
            ),
            Mistake(
                lambda X, labels, C, *rest: train_svm(X, labels, np.inf, *rest), MISSING_PENALTY
            ),
            Mistake(lambda X, labels, C, *rest: train_svm(X, labels, 1 / C, *rest), MULTIPLIED_C),
            Mistake(
                lambda X, labels, C, weight, rates: train_svm(X, labels, C, 1, rates),
                "You do not use `positive_weight`. It multiplies each positive's derivative.",
            ),
            Mistake(
                lambda X, labels, C, weight, rates: train_svm(X, labels, C, weight, rates[:1]),
                "You take only one step. Is your `return` inside the loop?",
            ),
            Mistake(
                lambda X, labels, C, weight, rates: train_variant(
                    X, labels, C, weight, rates, limit=np.where(labels == 1, 1 / weight, 1)
                ),
                "The class weight is in your comparison with 1. Compare `y * s` alone, and "
                "multiply only the derivative by the weight.",
            ),
        ],
        hints=[
            "Before the loop, make two arrays: the labels as −1 and +1, and each sample's weight.",
            "In each step, the derivative is `-y` times the sample's weight where `y * s < 1`, "
            "and 0 elsewhere. Then update `w` and `b` as in the lesson.",
        ],
        success_message="You have written a complete support vector machine.",
    ),
}
