"""Problem generators for lesson 37: forests and boosting."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    find_clear_minimum,
    format_number,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)

FEATURES = ["hour", "weekday", "distance", "temp", "humid", "wind_speed", "precip", "visib"]
HOURS = np.array([6, 9, 12, 15, 18])


def find_threshold(residuals: np.ndarray) -> float:
    """The split of `HOURS` with the lowest squared error. Redraws at a tie."""
    errors = [
        size * residuals[:size].var() + (5 - size) * residuals[size:].var() for size in range(1, 5)
    ]
    return HOURS[find_clear_minimum(errors)] + 1.5


def compute_leaf_means(residuals: np.ndarray, threshold: float) -> np.ndarray:
    goes_left = threshold >= HOURS
    return np.where(goes_left, residuals[goes_left].mean(), residuals[~goes_left].mean())


@register_generator(Kind.BY_HAND, "Two steps of boosting")
def generate_boosting_prediction(rng: np.random.Generator) -> Problem:
    y, rate, index = rng.integers(0, 41, size=5), rng.choice([0.4, 0.5, 0.8]), rng.integers(5)
    predictions = without_rate = np.full(5, y.mean())
    thresholds, history, steps = [], [], []
    for _ in range(2):
        residuals = y - predictions
        threshold = find_threshold(residuals)
        tree = compute_leaf_means(residuals, threshold)
        predictions = predictions + rate * tree
        without_rate = without_rate + compute_leaf_means(y - without_rate, threshold)
        thresholds.append(threshold)
        history.append(predictions[index])
        steps.append(
            f"The residuals are {format_vector(residuals)}. This flight's leaf has the mean "
            f"{format_number(tree[index])}, so its prediction becomes "
            f"{format_number(predictions[index])}."
        )
    redraw_unless(thresholds[0] != thresholds[1])
    return create_number_problem(
        "The table shows five invented flights."
        + format_table(["hour", "delay"], zip(HOURS, y))
        + f"Boosting with the squared error starts from the mean delay, and has the learning rate "
        f'{rate}. Its trees have depth 1. The first splits at "hour ≤ {thresholds[0]}", and the '
        f'second at "hour ≤ {thresholds[1]}". After both trees, what is the prediction for the '
        f"flight at hour {HOURS[index]}?",
        history[1],
        decimals=2,
        tolerance=0.02,
        mistakes=[
            (
                history[0],
                "This is the prediction after one tree. Fit the second tree to the new residuals.",
            ),
            (without_rate[index], "Multiply each tree's prediction by the learning rate."),
            (
                history[1] - y.mean(),
                "This is only the trees' part. Add the first prediction, the mean delay.",
            ),
        ],
        explanation=f"The first prediction is the mean, {y.mean():g}. First tree: {steps[0]} "
        f"Second tree: {steps[1]}",
    )


@register_generator(Kind.DATA, "The out-of-bag error")
def generate_out_of_bag_error(rng: np.random.Generator) -> Problem:
    tree_count, sample_count = int(rng.integers(7, 11)), 10
    y = rng.integers(0, 60, size=sample_count)
    indices = rng.integers(sample_count, size=(tree_count, sample_count))
    is_out_of_bag = np.all(indices[:, :, None] != np.arange(sample_count), axis=1)
    redraw_unless(is_out_of_bag.any(axis=0).all() and not is_out_of_bag.all(axis=0).any())
    predictions = (y + rng.normal(size=indices.shape) * np.where(is_out_of_bag, 12, 3)).round(1)
    means = np.average(predictions, axis=0, weights=is_out_of_bag)
    in_bag_means = np.average(predictions, axis=0, weights=~is_out_of_bag)

    def compute_mse(estimates: np.ndarray) -> float:
        return np.mean((estimates - y) ** 2)

    return create_number_problem(
        "These generated arrays describe a forest for regression. `y` holds the targets of the "
        "training samples. `indices[t]` lists the samples in the bootstrap sample of tree `t`. "
        "`predictions[t, i]` is that tree's prediction for sample `i`. Compute the out-of-bag "
        "prediction of each sample. What is the mean squared error of these predictions?",
        compute_mse(means),
        decimals=2,
        mistakes=[
            (
                compute_mse(predictions.mean(axis=0)),
                "You use all the trees. Use only those that did not get the sample.",
            ),
            (compute_mse(in_bag_means), "You use the trees that got the sample. Use the others."),
            (
                compute_mse(np.mean(predictions * is_out_of_bag, axis=0)),
                "Divide by the number of trees for which the sample is out of bag, and not by the"
                " number of all trees.",
            ),
        ],
        explanation=f"For each sample, take the mean of the trees whose row of `indices` does not "
        f"contain it. This gives {format_vector(means.round(2))}. The mean squared error is "
        f"{compute_mse(means):.2f}.",
        data={"y": y, "indices": indices, "predictions": predictions},
        solution_code="squared_errors = []\n"
        "for index, target in enumerate(y):\n"
        "    is_out_of_bag = [index not in row for row in indices]\n"
        "    squared_errors.append((predictions[is_out_of_bag, index].mean() - target) ** 2)\n"
        "answer = np.mean(squared_errors)",
    )


@register_generator(Kind.CONCEPT, "Read the result of shuffling")
def generate_importance_conclusion(rng: np.random.Generator) -> Problem:
    names = rng.choice(FEATURES, size=4, replace=False)
    auc = rng.integers(72, 90) / 100
    importances = rng.choice(np.arange(1, 15), size=4, replace=False) / 100
    most, least = names[importances.argmax()], names[importances.argmin()]
    extreme = rng.choice(["most", "least"])
    name, opposite = (most, least) if extreme == "most" else (least, most)
    return create_choice_problem(
        rng,
        f"A model of late flights has a validation AUC of {auc:.2f}. You shuffle one column at a "
        f"time, and score the same fitted model again."
        + format_table(
            ["Shuffled column", "AUC"],
            [(column, f"{value:.2f}") for column, value in zip(names, auc - importances)],
        )
        + "Which statement about these four columns does the table support?",
        f"This model depends {extreme} on `{name}`.",
        wrong=[
            (
                f"This model depends {extreme} on `{opposite}`.",
                "The importance is the decrease of the AUC. A low AUC after shuffling means a "
                "high importance.",
            ),
            (
                f"In the real world, `{name}` affects delays {extreme}.",
                "Permutation importance describes one model. It does not measure causes: there "
                "can be a confounder.",
            ),
            (
                f"Every model would depend {extreme} on `{name}`.",
                "The table describes one model. Another model can get the same information from "
                "other columns.",
            ),
        ],
        explanation=f"Subtract each AUC from {auc:.2f}. The permutation importances are "
        f"{format_vector(importances)}. So this model depends most on `{most}`, and least on "
        f"`{least}`. This says nothing certain about causes, or about other models.",
    )
