"""Checks for lesson 23: logistic regression."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax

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

LIBRARY_NAMES = ["LogisticRegression", "SGDClassifier", "numerical_gradient", "minimize"]
LIBRARY_SIGMOIDS = ["sigmoid", "expit"]
X_SINGLE, Y_SINGLE = np.array([[1.0], [2.0], [4.0]]), np.array([0, 1, 1])
X_DOUBLE = np.array([[1.0, -2.0], [0.5, 1.0], [-1.0, 3.0], [2.0, 0.0], [0.0, 1.5]])
Y_DOUBLE = np.array([1, 0, 0, 1, 0])
Y_THREE_CLASSES = np.array([2, 0, 1, 2, 2])
Y_FOUR_CLASSES = np.array([3, 0, 1, 2, 0])
GRADIENT_CASES = [
    (np.array([0.5, -1.0]), X_SINGLE, Y_SINGLE),
    (np.array([0.3, -0.7, 0.2]), X_DOUBLE, Y_DOUBLE),
]
REVERSED_ERROR = "The sign is wrong. The error is the probability minus the label."
SUM_NOT_MEAN = "The loss is a mean. Divide both parts of the gradient by the number of samples."


def compute_cost(
    is_deleted: np.ndarray, y: np.ndarray, deletion_cost: int = 10, spam_cost: int = 1
) -> int:
    return int(deletion_cost * np.sum(is_deleted[y == 0]) + spam_cost * np.sum(~is_deleted[y == 1]))


def compute_losses(p: np.ndarray, y: np.ndarray) -> np.ndarray:
    return -np.log(np.where(y == 1, p, 1 - p))


def compute_odds(p: float) -> float:
    return p / (1 - p)


def multiply_odds(p: float, factor: float) -> float:
    return p * factor / (p * factor + 1 - p)


def find_best_rate(p: np.ndarray, y: np.ndarray, limit: float) -> float:
    false_rates, true_rates = ((p[y == label, None] >= p).mean(axis=0) for label in (0, 1))
    return float(true_rates[false_rates <= limit].max(initial=0))


def break_ties(p: np.ndarray) -> np.ndarray:
    return p - 1e-6 * np.arange(len(p))


def compute_gradient(
    parameters: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    is_sum: tuple[bool, bool] = (False, False),
    activation: Callable = sigmoid,
) -> np.ndarray:
    """`is_sum` omits the division by the sample count, for the weights and for the intercept."""
    errors = activation(X @ parameters[:-1] + parameters[-1]) - y
    weight_divisor, intercept_divisor = np.where(is_sum, 1, len(y))
    return np.append(X.T @ errors / weight_divisor, errors.sum() / intercept_divisor)


def add_penalty(parameters: np.ndarray, X: np.ndarray, y: np.ndarray, alpha: float) -> np.ndarray:
    return compute_gradient(parameters, X, y) + np.append(parameters[:-1], 0) * alpha / len(y)


def compute_unbracketed_gradient(
    parameters: np.ndarray, X: np.ndarray, y: np.ndarray
) -> np.ndarray:
    """The gradient when the exponent of the sigmoid is `-X @ w + b`."""
    return compute_gradient(np.append(parameters[:-1], -parameters[-1]), X, y)


def fit_model(
    X: np.ndarray,
    y: np.ndarray,
    alpha: float,
    learning_rate: float,
    step_count: int,
    gradient_function: Callable = compute_gradient,
    intercept_penalty: int = 0,
) -> tuple[np.ndarray, float]:
    parameters = np.zeros(X.shape[1] + 1)
    for _ in range(step_count):
        penalty = np.append(parameters[:-1], intercept_penalty * parameters[-1]) * alpha / len(y)
        parameters -= learning_rate * (gradient_function(parameters, X, y) + penalty)
    return parameters[:-1], float(parameters[-1])


def fit_softmax_model(
    X: np.ndarray,
    y: np.ndarray,
    alpha: float,
    learning_rate: float,
    step_count: int,
    activation: Callable = lambda logits: softmax(logits, axis=1),
    reduce_errors: Callable = lambda errors: errors.mean(axis=0),
    intercept_penalty: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    one_hot_labels = y[:, None] == np.unique(y)
    intercepts = np.zeros(one_hot_labels.shape[1])
    weights = np.zeros((X.shape[1], len(intercepts)))
    for _ in range(step_count):
        errors = activation(X @ weights + intercepts) - one_hot_labels
        weights -= learning_rate * (X.T @ errors + alpha * weights) / len(y)
        penalty = intercept_penalty * alpha * intercepts / len(y)
        intercepts -= learning_rate * (reduce_errors(errors) + penalty)
    return weights, intercepts


def fit_transposed_model(*arguments: Any) -> tuple[np.ndarray, np.ndarray]:
    weights, intercepts = fit_softmax_model(*arguments)
    return weights.T, intercepts


def compute_unstable_softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits)
    return powers / powers.sum(axis=1, keepdims=True)


GRADIENT_MISTAKES = [
    Mistake(lambda v, X, y: -compute_gradient(v, X, y), REVERSED_ERROR),
    Mistake(partial(compute_gradient, is_sum=(True, True)), SUM_NOT_MEAN),
    Mistake(
        partial(compute_gradient, is_sum=(True, False)),
        "The gradient of the weights is a sum. Divide it by the number of samples.",
    ),
    Mistake(
        partial(compute_gradient, is_sum=(False, True)),
        "The gradient of the intercept is the sum of the errors. Use their mean.",
    ),
    Mistake(
        lambda v, X, y: 2 * compute_gradient(v, X, y),
        "The factor 2 belongs to the squared error. The log-loss does not have it.",
    ),
    Mistake(
        partial(compute_gradient, activation=np.positive),
        "You subtract the labels from the logits. Apply the sigmoid first.",
    ),
    Mistake(
        partial(compute_gradient, activation=lambda logits: sigmoid(-logits)),
        "The sigmoid needs `np.exp(-logits)`, with a minus sign.",
    ),
    Mistake(
        lambda v, X, y: np.append(compute_gradient(v, X, y)[:-1], 0),
        "The intercept has a gradient too: the mean of the errors.",
    ),
]

TURNS: dict[str, Exercise] = {
    "23.T1": FunctionExercise(
        reference=lambda logits: sigmoid(logits),
        cases=[(np.array([0.0, 1.0, -2.0]),), (np.array([4.6, -0.5, 0.1, -7.0]),)],
        forbidden=[*LIBRARY_SIGMOIDS, "compute_sigmoid"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda s: sigmoid(-s),
                "This is the probability of class 0. Check the sign of the exponent.",
            ),
            Mistake(lambda s: np.exp(s), "These are the odds. Convert them to probabilities."),
            Mistake(
                lambda s: 1 + np.exp(-s), "Divide 1 by the whole sum. Put the sum in brackets."
            ),
            Mistake(lambda s: 1 / (1 - np.exp(-s)), "In the denominator, add the two terms."),
            Mistake(
                lambda s: np.exp(s) / (1 + np.exp(-s)),
                "You mix the two forms. With `np.exp(-logits)` below, the numerator is 1.",
            ),
            Mistake(lambda s: 2 * np.exp(s), "Put the whole denominator in brackets."),
        ],
        hints=[
            "Use the second form of the formula. Its denominator is a sum of two terms.",
            "Compute `np.exp(-logits)` and add 1. Then divide 1 by the result.",
        ],
        success_message="Every logit gives a probability between 0 and 1.",
    ),
    "23.T2": FunctionExercise(
        reference=lambda parameters, X, y: compute_gradient(parameters, X, y),
        cases=GRADIENT_CASES,
        forbidden=[*LIBRARY_NAMES, "compute_gradient"],
        mistakes=[
            *GRADIENT_MISTAKES,
            Mistake(
                lambda v, X, y: np.append(
                    (g := compute_gradient(v, X, y))[:-1].mean() * len(y), g[-1]
                ),
                "`X.T @ errors` already adds over the samples. Divide it by `len(y)`, without "
                "`np.mean`.",
            ),
        ],
        hints=[
            "The error of a sample is its probability minus its label.",
            "Divide `X.T @ errors` by the number of samples. The intercept needs the mean error.",
        ],
        success_message="The gradient is the mean of error times feature.",
    ),
    "23.T3": FunctionExercise(
        reference=lambda parameters, X, y, C: add_penalty(parameters, X, y, 1 / C),
        cases=[(*case, C) for case, C in zip(GRADIENT_CASES, [0.25, 10])],
        forbidden=[*LIBRARY_NAMES, "compute_regularised_gradient"],
        mistakes=[
            Mistake(add_penalty, "You use `C` as the strength. The strength is `alpha = 1 / C`."),
            Mistake(
                lambda v, X, y, C: add_penalty(v, X, y, len(y) / C),
                "Divide the gradient of the penalty by the number of samples.",
            ),
            Mistake(
                lambda v, X, y, C: add_penalty(v, X, y, len(y) / C / len(v)),
                "Divide by the number of samples, not by the number of parameters.",
            ),
            Mistake(
                lambda v, X, y, C: add_penalty(v, X, y, 2 / C),
                "The 2 from the derivative cancels the 2 in the penalty.",
            ),
            Mistake(
                lambda v, X, y, C: add_penalty(v, X, y, 0.5 / C),
                "The 2 in the penalty cancels the 2 from the derivative.",
            ),
            Mistake(
                lambda v, X, y, C: add_penalty(v, X, y, -1 / C),
                "The penalty is added to the loss, so its gradient is added too.",
            ),
            Mistake(
                lambda v, X, y, C: compute_gradient(v, X, y) + np.append(v / C / len(y), 0),
                "The intercept has no penalty. Use only the weights, `parameters[:-1]`.",
            ),
            Mistake(
                lambda v, X, y, C: (
                    compute_gradient(v, X, y) + np.append(v[:-1] ** 2 / (2 * C * len(y)), 0)
                ),
                "This adds the penalty itself. Add its derivative, which has no square.",
            ),
            Mistake(
                lambda v, X, y, C: compute_gradient(v, X, y) + np.append(v[1:] / C / len(y), 0),
                "The intercept is the last parameter, not the first. The weights are "
                "`parameters[:-1]`.",
            ),
        ],
        hints=[
            "The table above gives `alpha` from `C`. The weights are `parameters[:-1]`.",
            "Multiply the weights by `alpha`, and divide by the number of samples, `len(y)`.",
        ],
        success_message="The penalty moves each weight towards 0, in proportion to its size.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "23.1": ValueExercise(
        expected=[1.2, 0.7685, 1.4633],
        mistakes=[
            Mistake(
                [1.2, 0.7685, 0.2633],
                "That is the loss for a spam message. This message is not spam.",
            ),
            Mistake([1.2, 0.7685, -1.4633], "The loss is minus the logarithm, so it is positive."),
            Mistake(
                [1.2, 0.2315, 0.2633], "Check the sign in the sigmoid: a high logit means spam."
            ),
            Mistake([1.2, 0.2315, 1.4633], "The middle number should be the probability of spam."),
            Mistake(
                [1.2, 0.7685, 0.6355], "That logarithm has base 10. Use the natural logarithm."
            ),
            Mistake([3.2, 0.9608, 3.24], "Add the intercept to the logit."),
            Mistake(
                [1.2, 3.3201, 1.4633],
                "The middle number is the odds. Convert them to a probability.",
            ),
            Mistake([1.2, 0.7685, 2.1112], "That logarithm has base 2. Use the natural logarithm."),
            Mistake(
                [1.2, 0.7685, 0.2315],
                "The last number is the probability of the true label. Take −ln of it.",
            ),
            Mistake([5.2, 0.9945, 5.2055], "The intercept is −2. Check its sign."),
        ],
        tolerance=0.011,
        decimals=2,
        item_names=["the logit", "the probability", "the log-loss"],
        hints=[
            "The logit is w × links + b. The sigmoid converts it to the probability of spam.",
            "Which probability did the filter give to the true label? Take −ln of it.",
        ],
        success_message="The loss depends on the probability of the true label.",
    ),
    "23.2": FunctionExercise(
        reference=lambda p, y, threshold: compute_cost(p >= threshold, y),
        cases=[
            (np.array([0.9, 0.7, 0.2]), np.array([1, 0, 0]), 0.5),
            (np.array([0.9, 0.7, 0.2, 0.6]), np.array([0, 1, 1, 1]), 0.8),
            (np.array([0.25, 0.25, 0.1, 0.4, 0.3]), np.array([0, 1, 1, 0, 1]), 0.25),
            (np.array([0.1, 0.95]), np.array([0, 1]), 0.5),
        ],
        mistakes=[
            Mistake(
                lambda p, y, threshold: compute_cost(p > threshold, y),
                "A message whose probability equals the threshold is deleted too. Use `>=`.",
            ),
            Mistake(
                lambda p, y, threshold: compute_cost(p >= threshold, y, 1, 10),
                "The costs are swapped. Deleting real mail costs 10.",
            ),
            Mistake(
                lambda p, y, threshold: compute_cost(p >= threshold, y, 1, 1),
                "That counts the mistakes. The two kinds have different costs.",
            ),
            Mistake(
                lambda p, y, threshold: compute_cost(p >= 0.5, y),
                "You always compare with 0.5. Use the parameter `threshold`.",
            ),
            Mistake(
                lambda p, y, threshold: compute_cost(p >= threshold, y) / len(y),
                "That is the cost per message. Return the total.",
            ),
            Mistake(
                lambda p, y, threshold: compute_cost(p >= threshold, y, 10, 0),
                "Spam that is kept has a cost too.",
            ),
            Mistake(
                lambda p, y, threshold: compute_cost(p >= threshold, 1 - y),
                "You count the right decisions. The label 1 means spam.",
            ),
            Mistake(
                lambda p, y, threshold: (
                    compute_cost(p >= threshold, y, 10, 0) + compute_cost(p > threshold, y, 0, 1)
                ),
                "Spam whose probability equals the threshold is deleted, so it has no cost.",
            ),
            Mistake(
                lambda p, y, threshold: (
                    compute_cost(p > threshold, y, 10, 0) + compute_cost(p >= threshold, y, 0, 1)
                ),
                "Real mail whose probability equals the threshold is deleted, so it costs 10.",
            ),
        ],
        hints=[
            "Make a mask of the deleted messages. Which two groups are mistakes?",
            "Count the deleted messages with `y == 0`, and the kept messages with `y == 1`. "
            "Combine two masks with `&`, and put each comparison in brackets.",
        ],
        success_message="The best threshold depends on what each mistake costs.",
    ),
    "23.3": FunctionExercise(
        reference=lambda p, y: compute_losses(p, y).mean(),
        forbidden=["log_loss"],
        cases=[
            (np.array([0.5, 0.9]), np.array([1, 0])),
            (np.array([0.8, 0.3, 0.1, 0.7]), np.array([1, 0, 0, 1])),
            (np.array([0.99, 0.2, 0.6]), np.array([0, 0, 0])),
        ],
        mistakes=[
            Mistake(
                lambda p, y: np.mean(y * compute_losses(p, y)),
                "The bug is still there: samples with the label 0 have no loss.",
            ),
            Mistake(
                lambda p, y: -np.mean(np.log(p)),
                "Every sample has a loss now, but you treat every label as 1.",
            ),
            Mistake(lambda p, y: compute_losses(p, y).sum(), "That is the total. Return the mean."),
            Mistake(
                lambda p, y: -compute_losses(p, y).mean(),
                "That is the mean log-likelihood. The loss has the opposite sign.",
            ),
            Mistake(
                lambda p, y: np.mean(np.logaddexp(0, p) - y * p),
                "That formula is for logits, but `p` holds probabilities.",
            ),
            Mistake(
                lambda p, y: compute_losses(p, 1 - y).mean(),
                "The labels are swapped. `p` is the probability of a 1.",
            ),
            Mistake(
                lambda p, y: -np.mean(y * np.log(p) + (1 - y) * (1 - np.log(p))),
                "Subtract from 1 first, and take the logarithm afterwards.",
            ),
            Mistake(
                lambda p, y: np.mean((2 * y - 1) * compute_losses(p, y)),
                "Samples with the label 0 have a negative loss. Both terms need the minus sign.",
            ),
            Mistake(
                lambda p, y: compute_losses(p, y).mean() / np.log(10),
                "That logarithm has base 10. Use the natural logarithm, `np.log`.",
            ),
            Mistake(
                lambda p, y: np.mean((1 - y) * compute_losses(p, y)),
                "Now the samples with the label 1 have no loss. You need both terms.",
            ),
        ],
        hints=[
            "Calculate the function's result for one sample with y = 0 and p = 0.99.",
            "The loss of a sample is −ln of the probability of its true label. For the label 0, "
            "that probability is 1 − p.",
        ],
        success_message="Samples of both classes have a loss.",
    ),
    "23.4": ValueExercise(
        expected=1.6949,
        mistakes=[
            Mistake(0.5276, "That is the change in the logit. Convert it to a factor of the odds."),
            Mistake(5.2762, "That is the weight: the change in the logit for one kilogram."),
            Mistake(195.616, "That is the factor for a whole kilogram."),
            Mistake(19.5616, "Divide the weight by 10 first. Then raise e to that power."),
            Mistake(1.4951, "That model has the default regularisation. Use `C=np.inf`."),
            Mistake(1.2245, "That comes from the weight of bill depth. Mass is the second column."),
            Mistake(1.132, "That is a fit to mass alone. Use both columns."),
            Mistake(
                0.6949,
                "That is the relative increase. Give the factor that multiplies the odds.",
            ),
            Mistake(
                0.59, "That is the factor for the odds of being female, or for 100 grams less."
            ),
            Mistake(
                1.0053,
                "That is the factor for 1 gram. The mass is in kilograms, so 100 grams are 0.1.",
            ),
            Mistake(0.6289, "You applied the sigmoid. For a factor of the odds, use `np.exp`."),
        ],
        tolerance=0.006,
        decimals=2,
        hints=[
            "Fit with `C=np.inf`. The weights are in `coef_[0]`, in the order of the columns.",
            "100 grams are 0.1 kilograms. Find the change in the logit, and apply `np.exp`.",
        ],
        success_message="Adding to the logit multiplies the odds.",
    ),
    "23.5": FunctionExercise(
        reference=lambda p, old_share, new_share: multiply_odds(
            p, compute_odds(new_share) / compute_odds(old_share)
        ),
        cases=[(0.5, 0.5, 0.2), (0.8, 0.5, 0.2), (0.7, 0.3, 0.3), (0.6, 0.1, 0.75)],
        mistakes=[
            Mistake(
                lambda p, old, new: p * new / old,
                "A multiplied probability can be above 1. Multiply the odds.",
            ),
            Mistake(
                lambda p, old, new: multiply_odds(p, new / old),
                "The fraction of negatives changes too. Convert both fractions to odds.",
            ),
            Mistake(
                lambda p, old, new: multiply_odds(p, compute_odds(new)),
                "You use the new prior, but `p` still contains the old one. Divide by its odds.",
            ),
            Mistake(
                lambda p, old, new: compute_odds(p) * compute_odds(new) / compute_odds(old),
                "Those are the right odds. Convert them to a probability.",
            ),
            Mistake(
                lambda p, old, new: multiply_odds(p, compute_odds(old) / compute_odds(new)),
                "The two priors are swapped. Fewer positives must give a lower probability.",
            ),
            Mistake(
                lambda p, old, new: p + new - old,
                "This sum can be below 0. Bayes' rule multiplies the odds.",
            ),
        ],
        hints=[
            "The task's formula has three parts. Which of them stays the same on the new data?",
            "Convert all three numbers to odds. Divide by the old prior odds, and multiply by "
            "the new prior odds. Convert the result to a probability.",
        ],
        success_message="A model's probabilities include the prior of its training set.",
    ),
    "23.6": ChoiceExercise(
        correct="b",
        wrong={
            "a": "The 90% is a fraction of pairs. What is the accuracy if every probability is "
            "below 0.5?",
            "c": "If you divide every probability by 2, none is 0.9. Does any pair change its "
            "order?",
            "d": "A threshold picks one point on the ROC curve. Does it move the curve?",
        },
        hints=[
            "The lesson computed the AUC from pairs of one positive and one negative.",
            "That calculation uses only which of two probabilities is larger.",
        ],
        success_message="AUC measures order, and nothing else.",
    ),
    "23.7": ChoiceExercise(
        correct="c",
        wrong={
            "a": "The strength of the regularisation is `alpha = 1 / C`. Is it large or small "
            "here?",
            "b": "The weights do go to 0. Which parameter has no penalty?",
            "d": "C is part of the loss, so it changes the minimum. It is not a learning rate.",
        },
        hints=[
            "What happens to the weights? What then remains of the logit wx + b?",
            "If all samples get the same probability, which value has the maximum likelihood?",
        ],
        success_message="With very strong regularisation, only the intercept remains. It learns "
        "the prior.",
    ),
    "23.8": FunctionExercise(
        reference=find_best_rate,
        cases=[
            (np.array([0.9, 0.6, 0.6, 0.3, 0.1]), np.array([1, 1, 0, 0, 0]), 0),
            (np.array([0.2, 0.8, 0.5, 0.7, 0.4, 0.1]), np.array([1, 1, 1, 0, 0, 1]), 0.5),
            (np.array([0.7, 0.7, 0.2]), np.array([1, 0, 1]), 0.5),
            (np.array([0.3, 0.9, 0.3]), np.array([1, 0, 0]), 1),
        ],
        mistakes=[
            Mistake(
                lambda p, y, limit: find_best_rate(break_ties(p), y, limit),
                "The bug is still there: it separates messages that have equal probabilities.",
            ),
            Mistake(
                lambda p, y, limit: find_best_rate(p, y, limit - 1e-9),
                "A false positive rate of exactly `limit` is allowed.",
            ),
            Mistake(
                lambda p, y, limit: find_best_rate(p, y, limit) * y.sum(),
                "That is the number of deleted spam messages. Divide by the number of all spam "
                "messages.",
            ),
        ],
        hints=[
            "Which of the five messages must the threshold delete, and which must it keep?",
            "Try each value of `p` as the threshold, and `np.inf` too. Compute both rates. Among "
            "the allowed thresholds, return the highest true positive rate.",
        ],
        success_message="A threshold cannot separate two samples that have the same probability.",
    ),
    "23.9": MethodExercise(
        reference=lambda X, y, alpha, learning_rate, step_count: fit_model(
            X, y, alpha, learning_rate, step_count
        ),
        stages=[
            Stage(
                "one step",
                [(X_SINGLE, Y_SINGLE, 0, 1, 1), (X_SINGLE, Y_SINGLE, 0, 0.3, 1)],
                "Start from zeros. Subtract `learning_rate` times the mean gradient.",
            ),
            Stage(
                "several features",
                [(X_DOUBLE, Y_DOUBLE, 0, 0.5, 1)],
                "Each column of `X` has its own weight. Use `X.T @ errors`.",
            ),
            Stage(
                "several steps",
                [(X_DOUBLE, Y_DOUBLE, 0, 0.5, 2), (X_SINGLE, Y_SINGLE, 0, 0.2, 20)],
                "Compute the errors once in each step, from the current weights and intercept.",
            ),
            Stage(
                "regularisation",
                [(X_DOUBLE, Y_DOUBLE, 3, 0.5, 2), (X_SINGLE, Y_SINGLE, 0.5, 0.2, 20)],
                "Add `alpha * weights / n` to the gradient of the weights, before the update.",
            ),
        ],
        forbidden=[*LIBRARY_NAMES, *LIBRARY_SIGMOIDS],
        mistakes=[
            Mistake(
                lambda X, y, alpha, rate, steps: fit_model(X, y, alpha, -rate, steps),
                "The loss increases. Subtract the gradient, and do not add it.",
            ),
            *[
                Mistake(partial(fit_model, gradient_function=mistake.answer), mistake.message)
                for mistake in GRADIENT_MISTAKES
            ],
            Mistake(
                partial(fit_model, intercept_penalty=1),
                "You regularise the intercept. Only the weights have a penalty.",
            ),
            Mistake(
                lambda X, y, alpha, *rest: fit_model(X, y, 0, *rest),
                "`alpha` has no effect. Add the gradient of the penalty.",
            ),
            Mistake(
                lambda X, y, alpha, *rest: fit_model(X, y, alpha * len(y), *rest),
                "Divide the gradient of the penalty by the number of samples.",
            ),
            Mistake(
                lambda X, y, alpha, *rest: fit_model(X, y, 1 / alpha, *rest),
                "You divide by `alpha`, as if it were `C`. Multiply by it.",
            ),
            Mistake(
                lambda *arguments: fit_model(*arguments)[::-1],
                "Return the weights first, and then the intercept.",
            ),
            Mistake(
                partial(fit_model, gradient_function=compute_unbracketed_gradient),
                "The intercept has the wrong sign in the sigmoid. Write `np.exp(-(X @ w + b))`, "
                "with the inner brackets.",
            ),
            Mistake(
                lambda X, y, alpha, *rest: fit_model(X, y, alpha / 2, *rest),
                "The derivative of a squared weight has a factor 2, which cancels the 2 in the "
                "denominator of the penalty.",
            ),
            Mistake(
                lambda X, y, alpha, *rest: fit_model(X, y, -alpha, *rest),
                "The penalty makes your weights larger. Add its gradient to the gradient of the "
                "log-loss.",
            ),
            Mistake(
                lambda X, y, alpha, rate, steps: fit_model(X, y, -alpha / rate, rate, steps),
                "Add the two gradients in brackets. Multiply their sum by `learning_rate`, and "
                "subtract it.",
            ),
            Mistake(
                lambda X, y, alpha, rate, steps: fit_model(X, y, alpha / rate, rate, steps),
                "Multiply the gradient of the penalty by `learning_rate` too.",
            ),
        ],
        hints=[
            "Write one step without regularisation first: logits, probabilities, errors, update.",
            "In a loop, compute the errors. The gradient of the weights is `X.T @ errors` plus "
            "`alpha * weights`, divided by n. The gradient of the intercept is the mean error.",
        ],
        success_message="You have written logistic regression from start to end.",
    ),
    "23.10": MethodExercise(
        reference=lambda X, y, alpha, learning_rate, step_count: fit_softmax_model(
            X, y, alpha, learning_rate, step_count
        ),
        stages=[
            Stage(
                "one step",
                [(X_DOUBLE, Y_THREE_CLASSES, 0, 1, 1), (X_DOUBLE, Y_THREE_CLASSES, 0, 0.3, 1)],
                "The errors are the probabilities minus the one-hot labels. Subtract "
                "`learning_rate` times the mean gradient.",
            ),
            Stage(
                "any number of classes",
                [(X_DOUBLE, Y_FOUR_CLASSES, 0, 0.5, 1), (X_SINGLE, Y_SINGLE, 0, 0.5, 1)],
                "Find the number of classes from `y`. Each class has its own column of weights.",
            ),
            Stage(
                "several steps",
                [(X_DOUBLE, Y_THREE_CLASSES, 0, 0.5, 2), (X_DOUBLE, Y_FOUR_CLASSES, 0, 0.2, 20)],
                "In each step, the logits are `X @ weights + intercepts`, with the current values.",
            ),
            Stage(
                "regularisation",
                [(X_DOUBLE, Y_THREE_CLASSES, 3, 0.5, 2), (X_DOUBLE, Y_FOUR_CLASSES, 0.5, 0.2, 20)],
                "Add `alpha * weights / n` to the gradient of the weights, before the update.",
            ),
            Stage(
                "large logits",
                [(100 * X_DOUBLE, Y_THREE_CLASSES, 0, 1, 2)],
                "Subtract the largest logit of each row before you apply `np.exp`.",
            ),
        ],
        forbidden=[*LIBRARY_NAMES, "softmax", "log_softmax", "logsumexp", "one_hot"],
        mistakes=[
            Mistake(
                lambda X, y, alpha, rate, steps: fit_softmax_model(X, y, alpha, -rate, steps),
                "The loss increases. The error is the probability minus the label, and the "
                "gradient is subtracted.",
            ),
            Mistake(
                lambda X, y, alpha, rate, steps: fit_softmax_model(
                    X, y, alpha / len(y), rate * len(y), steps
                ),
                SUM_NOT_MEAN,
            ),
            Mistake(
                partial(fit_softmax_model, activation=partial(softmax, axis=0)),
                "Your probabilities add up to 1 in each column. They must add up to 1 for each "
                "sample: use `axis=1`.",
            ),
            Mistake(
                partial(fit_softmax_model, activation=softmax),
                "You divide by the sum of the whole matrix. Divide each row by its own sum.",
            ),
            Mistake(
                partial(fit_softmax_model, activation=sigmoid),
                "You apply the sigmoid to each logit. Use the softmax, so that each row adds up "
                "to 1.",
            ),
            Mistake(
                partial(fit_softmax_model, reduce_errors=np.mean),
                "Your intercepts stay at 0. Each class needs the mean of its own column of "
                "errors: use `axis=0`.",
            ),
            Mistake(
                partial(fit_softmax_model, reduce_errors=partial(np.sum, axis=0)),
                "The gradient of the intercepts is the sum of the errors. Use their mean.",
            ),
            Mistake(
                fit_transposed_model,
                "Your weights have one row for each class. Return one column for each class.",
            ),
            Mistake(
                partial(fit_softmax_model, intercept_penalty=1),
                "You regularise the intercepts. Only the weights have a penalty.",
            ),
            Mistake(
                lambda X, y, alpha, *rest: fit_softmax_model(X, y, 0, *rest),
                "`alpha` has no effect. Add the gradient of the penalty.",
            ),
            Mistake(
                lambda X, y, alpha, *rest: fit_softmax_model(X, y, alpha * len(y), *rest),
                "Divide the gradient of the penalty by the number of samples.",
            ),
            Mistake(
                partial(fit_softmax_model, activation=compute_unstable_softmax),
                "`np.exp` overflows, or a whole row becomes 0. Subtract from each row of logits "
                "its own maximum.",
            ),
        ],
        hints=[
            "Start from 23.9. The labels become a one-hot matrix, and the softmax replaces the "
            "sigmoid.",
            "`np.eye(k)[y]` gives the one-hot labels. In the softmax, take the maximum and the "
            "sum with `axis=1, keepdims=True`. The gradient of the intercepts is the mean of each"
            " column of errors.",
        ],
        success_message="With any number of classes, the gradient is the mean of error times "
        "feature.",
    ),
}
