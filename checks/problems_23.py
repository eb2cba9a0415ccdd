"""Problem generators for lesson 23: logistic regression."""

import numpy as np
from scipy.special import expit, softmax

from mlcourse.problems import (
    Kind,
    Problem,
    create_number_problem,
    format_number,
    format_table,
    format_vector,
    register_generator,
)


@register_generator(Kind.BY_HAND, "The log-loss of two samples")
def generate_log_loss(rng: np.random.Generator) -> Problem:
    w, b = rng.choice([-1.5, -1, -0.5, 0.5, 1, 1.5]), rng.integers(-3, 4)
    x, y = rng.choice(np.arange(-2, 4), size=2, replace=False), rng.integers(2, size=2)
    logits = w * x + b
    loss = np.mean(np.logaddexp(0, logits) - y * logits)
    true_probabilities = np.where(y, expit(logits), expit(-logits))
    return create_number_problem(
        f"A logistic regression has the weight $w = {w:g}$ and the intercept $b = {b}$."
        + format_table(["Feature $x$", "Label $y$"], zip(x, y))
        + "What is its mean log-loss on these two samples? Use the natural logarithm, and no "
        "penalty.",
        loss,
        decimals=2,
        mistakes=[
            (2 * loss, "This is the sum of the two losses. Take their mean."),
            (
                -np.log(1 - true_probabilities).mean(),
                "You used the probability of the wrong label. The sigmoid gives the probability "
                "of the label 1.",
            ),
            (loss / np.log(10), "You used the logarithm of base 10. Use ln."),
            (-loss, "The loss is minus the logarithm, so it is positive."),
        ],
        explanation=f"The logits are {format_vector(logits)}, and their sigmoids are "
        f"{format_vector(expit(logits))}. The true labels get the probabilities "
        f"{format_vector(true_probabilities)}. Minus their logarithms are "
        f"{format_vector(-np.log(true_probabilities))}, with the mean {loss:.2f}.",
    )


@register_generator(Kind.BY_HAND, "The area under the ROC curve")
def generate_auc(rng: np.random.Generator) -> Problem:
    labels = rng.permutation(8) < rng.integers(3, 6)
    probabilities = np.sort(rng.integers(1, 10, size=8))[::-1] / 10
    differences = probabilities[labels, None] - probabilities[~labels]
    right_count, tie_count = np.sum(differences > 0), np.sum(differences == 0)
    auc = (np.sign(differences).mean() + 1) / 2
    mistakes = [
        (1 - auc, "You counted the pairs in which the negative has the higher probability."),
        (
            np.mean((probabilities >= 0.5) == labels),
            "This is the accuracy at the threshold 0.5. The AUC uses every threshold.",
        ),
    ]
    if tie_count:
        mistakes.append((right_count / differences.size, "Count each tie as a half, not as 0."))
        mistakes.append((np.mean(differences >= 0), "Count each tie as a half, not as 1."))
    return create_number_problem(
        "A classifier gives these probabilities to eight samples. The label 1 is positive."
        + format_table(["Probability", "Label"], zip(probabilities, labels.astype(int)))
        + "What is the AUC? A tie counts as a half.",
        auc,
        decimals=3,
        mistakes=mistakes,
        explanation=f"There are {labels.sum()} × {np.sum(~labels)} = {differences.size} "
        f"positive-negative pairs. The number in the right order is {right_count}, and the number "
        f"of ties is {tie_count}. The AUC is ({right_count} + {tie_count} / 2) / "
        f"{differences.size} = {auc:.3f}.",
    )


@register_generator(Kind.DATA, "A regularised gradient")
def generate_regularised_gradient(rng: np.random.Generator) -> Problem:
    X = rng.normal(size=(20, 3)).round(1)
    y = (rng.random(20) < expit(X @ rng.normal(size=3))).astype(int)
    w, b = rng.uniform(-2, 2, size=3).round(1), round(rng.uniform(-1, 1), 1)
    C, index = rng.choice([0.1, 0.2, 0.5, 2]), int(rng.integers(3))
    alpha = 1 / C
    strength = f"$\\alpha = {alpha:g}$" if rng.integers(2) else f"$\\alpha = 1 / C$ and $C = {C:g}$"
    loss_term = X[:, index] @ (expit(X @ w + b) - y) / len(X)
    penalty_term = alpha * w[index] / len(X)
    return create_number_problem(
        "`X` and `y` hold 20 generated samples. A logistic regression has the weights `w` and the"
        " intercept `b`. "
        "Its regularised loss is the mean log-loss plus $\\frac{\\alpha}{2n}$ times the sum of "
        f"the squared weights, with {strength}. What is the partial derivative of this loss with "
        f"respect to `w[{index}]`?",
        loss_term + penalty_term,
        decimals=3,
        mistakes=[
            (loss_term, "This is the derivative of the log-loss alone. Add that of the penalty."),
            (
                loss_term + C * w[index] / len(X),
                "You multiplied by $C$. Multiply by $\\alpha$, which is $1 / C$.",
            ),
            (loss_term + alpha * w[index], "Divide the derivative of the penalty by $n$ too."),
            (
                penalty_term - loss_term,
                "The error is prediction minus label, not label minus prediction.",
            ),
        ],
        explanation=f"The mean of $p - y$ times column {index} is {loss_term:.4f}. The penalty "
        f"adds {alpha:g} × ({w[index]:g}) / 20 = {penalty_term:.4f}. The sum is "
        f"{loss_term + penalty_term:.3f}.",
        data={"X": X, "y": y, "w": w, "b": b},
        solution_code="from course_lib.models import numerical_gradient\n\n\n"
        "def compute_loss(weights):\n"
        "    logits = X @ weights + b\n"
        f"    penalty = {alpha:g} / (2 * len(X)) * np.sum(weights**2)\n"
        "    return np.mean(np.logaddexp(0, logits) - y * logits) + penalty\n\n\n"
        f"answer = numerical_gradient(compute_loss, w)[{index}]",
    )


@register_generator(Kind.CONCEPT, "What a weight means")
def generate_changed_probability(rng: np.random.Generator) -> Problem:
    probability = rng.choice([0.1, 0.2, 0.25, 0.4, 0.6, 0.75, 0.8])
    factor, change = int(rng.integers(2, 6)), int(rng.choice([-2, -1, 1, 2]))
    odds = probability / (1 - probability)
    multiplier = float(factor) ** change
    answer = expit(np.log(odds) + change * np.log(factor))
    return create_number_problem(
        f"In a logistic regression, one feature has the weight $w = \\ln {factor}$. The model "
        f"gives a sample the probability {probability}. That feature now "
        f"{'increases' if change > 0 else 'decreases'} by {abs(change)}, and the other features "
        "stay the same. What is the new probability?",
        answer,
        decimals=3,
        mistakes=[
            (probability * multiplier, "The change multiplies the odds, not the probability."),
            (odds * multiplier, "These are the new odds. Divide them by 1 plus the odds."),
            (
                probability + change * np.log(factor),
                "The weight is added to the logit, not to the probability.",
            ),
        ],
        explanation=f"The odds were {format_number(odds)}. Each unit of the feature multiplies "
        f"them by $e^w = {factor}$, so they become "
        f"${format_number(odds)} \\times {factor}^{{{change}}} "
        f"= {format_number(odds * multiplier)}$. The probability is the odds divided by 1 plus "
        f"the odds: {answer:.3f}.",
    )


@register_generator(Kind.BY_HAND, "One step of softmax regression")
def generate_softmax_step(rng: np.random.Generator) -> Problem:
    logits = rng.choice(np.arange(-2, 4), size=3, replace=False)
    label, index = rng.integers(3, size=2)
    x, weight = rng.choice([-3, -2, 2, 3, 4]), rng.choice([-1, -0.5, 0.5, 1])
    learning_rate = rng.choice([0.2, 0.5])
    probability, target = softmax(logits)[index], int(index == label)
    step = learning_rate * x
    answer = weight - step * (probability - target)
    return create_number_problem(
        "Softmax regression converts the logits $s$ to the probabilities "
        "$p_j = e^{s_j} / \\sum_k e^{s_k}$. The loss is minus the natural logarithm of the "
        f"probability of the true class. A sample of class {label} has these logits."
        + format_table(["Class", "Logit"], enumerate(logits))
        + f"One feature of this sample is $x = {x}$. Its weight for class {index} is ${weight:g}$. "
        "What is that weight after one step of gradient descent on this sample? Use the learning "
        f"rate {learning_rate}, and no penalty.",
        answer,
        decimals=2,
        mistakes=[
            (2 * weight - answer, "Subtract the gradient. The error is prediction minus label."),
            (
                weight - step * (probability - (1 - target)),
                "The one-hot label is 1 for the true class, and 0 for each other class.",
            ),
            (
                weight - step * (expit(logits[index]) - target),
                "You applied the sigmoid to one logit. The softmax uses all three.",
            ),
            (
                weight - learning_rate * (probability - target),
                "The derivative is the error times the feature. Multiply by $x$.",
            ),
        ],
        explanation=f"The probabilities are {format_vector(softmax(logits))}. The error of class "
        f"{index} is {probability:.3f} − {target} = {probability - target:.3f}. The new weight is "
        f"{weight:g} − {learning_rate} × ({probability - target:.3f}) × ({x}) = {answer:.2f}.",
    )
