"""Problem generators for lesson 34: judging a classifier."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    find_clear_minimum,
    format_table,
    format_vector,
    register_generator,
)

THRESHOLDS = np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8])


def draw_costs(rng: np.random.Generator) -> np.ndarray:
    """The costs of a false positive and a false negative. Either can be the larger one."""
    return rng.permutation([rng.choice([10, 15, 20]), rng.choice([40, 50, 60, 90])])


def describe_costs(costs: np.ndarray) -> str:
    return (
        f"A false positive costs {costs[0]} euros, and a false negative costs {costs[1]} euros. "
        f"Right predictions cost nothing."
    )


def count_errors(y: np.ndarray, p: np.ndarray) -> np.ndarray:
    """One row (FP, FN) for each value in `THRESHOLDS`."""
    is_predicted = p >= THRESHOLDS[:, None]
    return np.column_stack([is_predicted @ (1 - y), ~is_predicted @ y])


@register_generator(Kind.BY_HAND, "A score from a confusion matrix")
def generate_score(rng: np.random.Generator) -> Problem:
    tn, (fp, fn, tp) = rng.integers(200, 900), rng.integers(5, 80, size=3)
    precision, recall = tp / (tp + fp), tp / (tp + fn)
    scores = {
        "precision": (precision, f"TP / (TP + FP) = {tp} / {tp + fp}"),
        "recall": (recall, f"TP / (TP + FN) = {tp} / {tp + fn}"),
        "F1 score": (
            2 / (1 / precision + 1 / recall),
            f"2 TP / (2 TP + FP + FN) = {2 * tp} / {2 * tp + fp + fn}",
        ),
    }
    name = rng.choice(list(scores))
    answer, formula = scores.pop(name)
    mistakes = [(value, f"This is the {other}, {text}.") for other, (value, text) in scores.items()]
    mistakes.append(
        (
            (tp + tn) / (tp + tn + fp + fn),
            f"This is the accuracy. The {name} does not use the true negatives.",
        )
    )
    if name == "F1 score":
        mistakes.append(
            (
                (precision + recall) / 2,
                "This is the ordinary mean of the precision and the recall. F1 is their harmonic "
                "mean.",
            )
        )
    if rng.integers(2):
        table = format_table(
            ["", "predicted not late", "predicted late"],
            [["really not late", tn, fp], ["really late", fn, tp]],
        )
    else:
        table = format_table(
            ["", "really late", "really not late"],
            [["predicted late", tp, fp], ["predicted not late", fn, tn]],
        )
    return create_number_problem(
        f"The table counts a classifier's results. A late flight is a positive.{table}What is the "
        f"**{name}**, as a number between 0 and 1?",
        answer,
        decimals=3,
        mistakes=mistakes,
        explanation=f"TP = {tp}, FP = {fp} and FN = {fn}. The {name} is {formula} = {answer:.3f}.",
    )


@register_generator(Kind.DATA, "The cost of a chosen threshold")
def generate_test_cost(rng: np.random.Generator) -> Problem:
    costs = draw_costs(rng)
    p = (rng.integers(1, 90, size=(2, 50)) * 10 + 5) / 1000  # never equal to a threshold
    y = (rng.random(p.shape) < p).astype(int)
    validation_costs = count_errors(y[0], p[0]) @ costs / 50
    test_errors = count_errors(y[1], p[1])
    test_costs = test_errors @ costs / 50
    best = find_clear_minimum(validation_costs)
    mistakes = [
        (
            validation_costs[best],
            "This is the cost on the validation set. Report the cost on the test set.",
        ),
        (50 * test_costs[best], "This is the total cost. Divide it by the number of samples."),
    ]
    if test_costs.min() < test_costs[best]:
        mistakes.append(
            (
                test_costs.min(),
                "You chose the threshold on the test set. Choose it on the validation set.",
            )
        )
    return create_number_problem(
        f"The generated arrays hold a model's probabilities and the true labels, for a validation "
        f"set and a test set. A label of 1 is a positive. The prediction is positive if the "
        f"probability is at least the threshold. {describe_costs(costs)} Of the thresholds "
        f"{format_vector(THRESHOLDS)}, choose the one with the lowest validation cost. What is "
        f"its mean cost for one sample of the test set?",
        test_costs[best],
        decimals=2,
        mistakes=mistakes,
        explanation=f"The mean validation costs are {format_vector(validation_costs)}, so the "
        f"threshold is {THRESHOLDS[best]}. On the 50 test samples, it gives FP = "
        f"{test_errors[best, 0]} and FN = {test_errors[best, 1]}. The mean cost is "
        f"{test_costs[best]:.2f} euros.",
        data={"p_validation": p[0], "y_validation": y[0], "p_test": p[1], "y_test": y[1]},
        solution_code="from sklearn.metrics import confusion_matrix\n\n"
        "def compute_mean_cost(y, p, threshold):\n"
        "    tn, fp, fn, tp = confusion_matrix(y, p >= threshold).ravel()\n"
        f"    return ({costs[0]} * fp + {costs[1]} * fn) / len(y)\n\n"
        f"thresholds = {THRESHOLDS.tolist()}\n"
        "costs = [compute_mean_cost(y_validation, p_validation, value) for value in thresholds]\n"
        "answer = compute_mean_cost(y_test, p_test, thresholds[np.argmin(costs)])",
    )


@register_generator(Kind.CONCEPT, "A decision from a probability")
def generate_cost_threshold(rng: np.random.Generator) -> Problem:
    fp_cost, fn_cost = costs = draw_costs(rng)
    total = costs.sum()
    threshold = fp_cost / total
    rule = (
        f"A positive prediction costs $(1 - p) \\times {fp_cost}$ on average, and a negative one "
        f"costs $p \\times {fn_cost}$."
    )
    option = "When $p$ is at least {:.2f}.".format
    return create_choice_problem(
        rng,
        f"A model gives each sample a probability $p$ of being positive. Assume that these "
        f"probabilities are right. {describe_costs(costs)} When should you predict positive, to "
        f"get the lowest mean cost? The options are rounded.",
        option(threshold),
        wrong=[
            (option(0.5), f"0.5 is the best threshold only if the two costs are equal. {rule}"),
            (option(fn_cost / total), f"The two costs are exchanged. {rule}"),
            (
                option(costs.min() / costs.max()),
                f"This divides one cost by the other, and not by their sum. {rule}",
            ),
            (
                option(1 - costs.min() / costs.max()),
                f"This divides the difference of the costs by the larger cost. {rule}",
            ),
        ],
        explanation=f"{rule} They are equal at $p = {fp_cost} / {total} = {threshold:.2f}$. Above "
        f"that, the positive prediction costs less.",
    )
