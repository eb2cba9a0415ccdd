"""Checks for lesson 34: the confusion matrix, precision, recall and thresholds."""

from collections.abc import Callable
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

LIBRARY_METRICS = [
    "confusion_matrix",
    "precision_score",
    "recall_score",
    "f1_score",
    "precision_recall_fscore_support",
    "precision_recall_curve",
    "classification_report",
]
SWAPPED_SCORES = (
    "Precision and recall are exchanged. Precision divides by the predicted positives, "
    "and recall divides by the real positives."
)
ORDINARY_MEAN = "Your F1 is the ordinary mean. Use the harmonic mean: `2 * P * R / (P + R)`."
MISSING_FACTOR = "Your F1 is half of the right value. The formula has a factor of 2."
SWAPPED_COSTS = (
    "The costs are exchanged. `fp_cost` belongs to a negative that is predicted as positive."
)
TOTAL_COST = "Your cost is the total. Divide it by the number of samples."
STRICT_COMPARISON = (
    "A probability that equals the threshold is predicted as positive. Compare with `>=`."
)


def parse_labels(digits: str) -> np.ndarray:
    return np.array([digit == "1" for digit in digits])


def count_outcomes(y: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    return np.bincount(2 * y + predictions, minlength=4).reshape(2, 2)


def compute_scores(matrix: np.ndarray) -> list[float]:
    tp, predicted_count, positive_count = matrix[1, 1], matrix[:, 1].sum(), matrix[1].sum()
    return [
        tp / max(predicted_count, 1),
        tp / positive_count,
        2 * tp / (predicted_count + positive_count),
    ]


def compute_mean_cost(
    y: np.ndarray, p: np.ndarray, threshold: float, fp_cost: float, fn_cost: float
) -> float:
    matrix = count_outcomes(y, p >= threshold)
    return (fp_cost * matrix[0, 1] + fn_cost * matrix[1, 0]) / len(y)


def evaluate_classifier(
    y_validation: np.ndarray,
    p_validation: np.ndarray,
    y_test: np.ndarray,
    p_test: np.ndarray,
    fp_cost: float,
    fn_cost: float,
) -> list[float]:
    return evaluate_variant(y_validation, p_validation, y_test, p_test, fp_cost, fn_cost)


def evaluate_variant(
    y_validation: np.ndarray,
    p_validation: np.ndarray,
    y_test: np.ndarray,
    p_test: np.ndarray,
    fp_cost: float,
    fn_cost: float,
    prefer_highest: bool = True,
) -> list[float]:
    threshold = min(
        sorted(p_validation, reverse=prefer_highest),
        key=lambda value: compute_mean_cost(y_validation, p_validation, value, fp_cost, fn_cost),
    )
    precision, recall, _ = compute_scores(count_outcomes(y_test, p_test >= threshold))
    return [
        threshold,
        precision,
        recall,
        compute_mean_cost(y_test, p_test, threshold, fp_cost, fn_cost),
    ]


def make_case(validation: tuple, test: tuple, fp_cost: float, fn_cost: float) -> tuple:
    arrays = [
        array for labels, p in (validation, test) for array in (parse_labels(labels), np.array(p))
    ]
    return (*arrays, fp_cost, fn_cost)


def make_count_mistake(formula: Callable[..., object], message: str) -> Mistake:
    """Return a mistake whose result is `formula(tn, fp, fn, tp)`."""
    return Mistake(lambda y, predictions: formula(*count_outcomes(y, predictions).ravel()), message)


LABEL_PAIRS = [
    (parse_labels("0000011111"), parse_labels("1000011100")),
    (parse_labels("10010000110"), parse_labels("01010110001")),
    (parse_labels("0101"), parse_labels("0101")),
]
SAMPLES = ("0100110", [0.1, 0.9, 0.3, 0.6, 0.7, 0.2, 0.4])
OTHER_SAMPLES = ("10101001", [0.75, 0.8, 0.15, 0.05, 0.5, 0.25, 0.35, 0.7])
TIED_SAMPLES = ("1010", [0.8, 0.6, 0.4, 0.2])

TURNS: dict[str, Exercise] = {
    "34.T1": FunctionExercise(
        reference=count_outcomes,
        cases=LABEL_PAIRS,
        forbidden=[*LIBRARY_METRICS, "count_outcomes"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda y, predictions: count_outcomes(predictions, y),
                "FP and FN are exchanged. A false positive is predicted as positive, but is "
                "really negative.",
            ),
            make_count_mistake(
                lambda tn, fp, fn, tp: [[tn, fp], [fn, tp + tn]],
                "Your TP counts every right prediction. Count only those that are positive.",
            ),
            make_count_mistake(
                lambda tn, fp, fn, tp: [[tn, fp], [fn, tp + fn]],
                "Your TP counts every real positive. The prediction must be positive too.",
            ),
            make_count_mistake(
                lambda tn, fp, fn, tp: [[tn, fp], [fn, tp + fp]],
                "Your TP counts every positive prediction. The label must be positive too.",
            ),
            make_count_mistake(
                lambda tn, fp, fn, tp: [[tp, fp], [fn, tn]],
                "TN and TP are exchanged. The negatives come first.",
            ),
            make_count_mistake(
                lambda tn, fp, fn, tp: [[tn, tn + fp + fn], [fn, tp]],
                "In your FP, `~` inverts the whole condition. Apply it only to `y`.",
            ),
            make_count_mistake(
                lambda tn, fp, fn, tp: [[tn, fp], [tn + fp + fn, tp]],
                "In your FN, `~` inverts the whole condition. Apply it only to `predictions`.",
            ),
        ],
        hints=[
            "The second word of each name is the prediction. Is the label the same, or the "
            "opposite?",
            "A false positive is `~y & predictions`. Move or remove the `~` for the other two.",
        ],
        success_message="Precision, recall, F1 and the cost all come from these four counts.",
    ),
    "34.T2": FunctionExercise(
        reference=compute_scores,
        cases=[(np.array([[5, 1], [2, 2]]),), (np.array([[900, 60], [10, 30]]),)],
        forbidden=[*LIBRARY_METRICS, "compute_scores"],
        mistakes=[
            Mistake(lambda matrix: compute_scores(matrix.T), SWAPPED_SCORES),
            Mistake(
                lambda matrix: [*compute_scores(matrix)[:2], np.mean(compute_scores(matrix)[:2])],
                ORDINARY_MEAN,
            ),
            Mistake(
                lambda matrix: np.multiply(compute_scores(matrix), [1, 1, 0.5]), MISSING_FACTOR
            ),
            Mistake(
                lambda matrix: [*compute_scores(matrix)[:2], 1 / compute_scores(matrix)[2]],
                "Your F1 is the mean of `1 / P` and `1 / R`. One step remains: divide 1 by it.",
            ),
            Mistake(
                lambda matrix: [*compute_scores(matrix)[:2], 3 * compute_scores(matrix)[1]],
                "In F1, put brackets around `precision + recall`.",
            ),
        ],
        hints=[
            "Both fractions have TP on top. Which flights had a warning? Which flights were late?",
            "Precision divides by `(tp + fp)`, and recall by `(tp + fn)`. Keep the brackets.",
        ],
        success_message="None of the three scores uses the true negatives.",
    ),
    "34.T3": FunctionExercise(
        reference=compute_mean_cost,
        cases=[
            (parse_labels("11000"), np.array([0.9, 0.1, 0.6, 0.4, 0.2]), 0.3, 10, 90),
            (parse_labels("1001"), np.array([0.2, 0.1, 0.7, 0.5]), 0.2, 3, 8),
        ],
        forbidden=[*LIBRARY_METRICS, "compute_mean_cost"],
        mistakes=[
            Mistake(lambda y, p, t, fp, fn: compute_mean_cost(y, p, t, fn, fp), SWAPPED_COSTS),
            Mistake(lambda y, *rest: len(y) * compute_mean_cost(y, *rest), TOTAL_COST),
            Mistake(
                lambda y, p, t, *costs: compute_mean_cost(y, p, t + 1e-9, *costs), STRICT_COMPARISON
            ),
            Mistake(
                lambda y, p, t, *costs: compute_mean_cost(y, p, 0.5, *costs),
                "You always use 0.5. Use the parameter `threshold`.",
            ),
            Mistake(
                lambda y, p, t, *costs: compute_mean_cost(y, p, t, 10, 90),
                "You always use the costs 10 and 90. Use `fp_cost` and `fn_cost`.",
            ),
            Mistake(
                lambda y, p, t, fp, fn: compute_mean_cost(y, p, t, fp * len(y), fn),
                "Only the second term is divided. Put brackets around the sum.",
            ),
        ],
        hints=[
            "Compare `p` with the threshold. Then count the two kinds of error.",
            "In the confusion matrix, FP is at `[0, 1]` and FN is at `[1, 0]`. Multiply "
            "each kind of error by its cost, add, and divide by `len(y)`.",
        ],
        success_message="The cost gives each kind of error its own weight.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "34.1": ValueExercise(
        expected=[0.89, 0.6, 0.25, 6 / 17],
        decimals=2,
        item_names=["accuracy", "precision", "recall", "F1 score"],
        mistakes=[
            Mistake([0.89, 0.25, 0.6, 6 / 17], SWAPPED_SCORES),
            Mistake([89, 60, 25, 35], "These are percentages. Divide each by 100."),
            Mistake([89, 60, 25, 35.29], "These are percentages. Divide each by 100."),
            Mistake([0.89, 0.6, 0.25, 0.425], ORDINARY_MEAN),
            Mistake([0.89, 0.6, 0.25, 3 / 17], MISSING_FACTOR),
            Mistake(
                [0.91, 0.6, 0.25, 6 / 17], "Check TN. Of the 880 good parts, some were rejected."
            ),
            Mistake(
                [0.86, 0.6, 0.25, 6 / 17],
                "The accuracy counts the true positives as well as the true negatives.",
            ),
            Mistake(
                [0.86, 0.6, 0.2, 0.3],
                "The 120 faulty parts include the 30 that were rejected. FN is smaller than 120.",
            ),
        ],
        hints=[
            "Find the four counts first. They must add up to 1,000.",
            "TP is 30. The other rejected parts are FP, and the other faulty parts are FN.",
        ],
        success_message="The accuracy is high, although most faulty parts are missed.",
    ),
    "34.2": ValueExercise(
        expected=0.06,
        decimals=3,
        mistakes=[
            Mistake(
                0.94,
                "The costs are exchanged. A missed failure is expensive, so the threshold must be"
                " low.",
            ),
            Mistake(150 / 2350, "This is the ratio of the two costs. Divide by their sum."),
            Mistake(0.5, "0.5 is right only when the two errors have the same cost."),
        ],
        hints=[
            "Which of the two costs belongs to a false positive?",
            "Solve `(1 - p) * 150 = p * 2350` for `p`.",
        ],
        success_message="An expensive false negative gives a low threshold.",
    ),
    "34.3": FunctionExercise(
        reference=lambda y, p, k: y[np.argsort(-p)[:k]].mean(),
        cases=[
            (parse_labels("0100111"), np.array([0.1, 0.9, 0.3, 0.6, 0.7, 0.2, 0.4]), 3),
            (parse_labels("10000"), np.array([0.05, 0.2, 0.01, 0.03, 0.04]), 2),
            (parse_labels("010"), np.array([0.5, 0.8, 0.6]), 1),
            (parse_labels("0110"), np.array([0.5, 0.8, 0.6, 0.1]), 4),
        ],
        forbidden=LIBRARY_METRICS,
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda y, p, k: y[np.argsort(p)[:k]].mean(),
                "You use the lowest probabilities. `np.argsort` puts the highest last.",
            ),
            Mistake(
                lambda y, p, k: y[:k].mean(),
                "You use the first `k` samples. Order them by probability first.",
            ),
            Mistake(
                lambda y, p, k: y[np.argsort(-p)[:k]].sum(),
                "This is the number of true positives. Divide it by `k`.",
            ),
            Mistake(
                lambda y, p, k: y[np.argsort(-p)[:k]].sum() / y.sum(),
                "This is the recall. Divide by the number of chosen samples.",
            ),
            Mistake(
                lambda y, p, k: y[np.argsort(-p)[:k]].sum() / len(y),
                "You divide by the number of all samples. Divide by `k`.",
            ),
            Mistake(
                lambda y, p, k: np.sort(p)[-k:].mean(),
                "This is the mean probability. Take the mean of the labels.",
            ),
            Mistake(
                lambda y, p, k: y[np.argsort(p)[k:]].mean(),
                "`[k:]` removes the first `k` indices. `[-k:]` keeps the last `k`.",
            ),
        ],
        hints=[
            "First find the indices of the `k` highest probabilities.",
            "Take the last `k` values of `np.argsort(p)`. Select those labels, and take their "
            "mean.",
        ],
        success_message="Precision at k needs no threshold.",
    ),
    "34.4": FunctionExercise(
        reference=lambda y, predictions: predictions[~y].mean(),
        cases=LABEL_PAIRS,
        mistakes=[
            make_count_mistake(
                lambda tn, fp, fn, tp: fp / (fp + tp),
                "You divide by FP + TP, as the bug does. Divide by the real negatives, FP + TN. "
                "scikit-learn puts TN first.",
            ),
            make_count_mistake(
                lambda tn, fp, fn, tp: fn / (fn + tn),
                "FP and FN are exchanged. The first row holds the real negatives: TN, then FP.",
            ),
            make_count_mistake(
                lambda tn, fp, fn, tp: fn / (fn + tp),
                "This is the fraction of the positives that are missed. Use the negatives.",
            ),
            make_count_mistake(
                lambda tn, fp, fn, tp: tn / (fp + tn),
                "This is the fraction of the negatives that are predicted correctly. You need the"
                " others.",
            ),
            make_count_mistake(
                lambda tn, fp, fn, tp: fp / (tn + fp + fn + tp),
                "You divide by all the samples. Divide by the real negatives only.",
            ),
        ],
        hints=[
            "The example has 4 true negatives. Which name receives the 4?",
            "scikit-learn's matrix is `[[TN, FP], [FN, TP]]`.",
        ],
        success_message="In scikit-learn's confusion matrix, the negatives come first.",
    ),
    "34.5": ValueExercise(
        expected=52606,
        mistakes=[
            Mistake(0, 'An inner join removes the flights that have no match. Use `how="left"`.'),
            Mistake(332146, 'pandas also matched the column `year`. Name the key: `on="tailnum"`.'),
            Mistake(284170, "These flights have a number of seats. Count the others."),
            Mistake(
                57912, "This counts the missing years of the aircraft. Use the column `seats`."
            ),
            Mistake(
                2512, "These flights have no registration. Others have one that is not in `planes`."
            ),
            Mistake(50094, "Also count the flights that have no registration. Keep every row."),
            Mistake(721, "This counts different aircraft. Count the flights."),
        ],
        hints=[
            "Which kind of join keeps every flight? Which column is the key?",
            'Use `merge` with `how="left"` and `on="tailnum"`. Then use `isna()` and `sum()`.',
        ],
        success_message="A left join shows the rows that have no match. An inner join removes "
        "them.",
    ),
    "34.6": ValueExercise(
        expected=[0.07, 0.066],
        decimals=3,
        item_names=["threshold", "precision"],
        mistakes=[
            Mistake(
                [0.08, 0.0695],
                "At this threshold the recall is just below 0.8. It must be at least 0.8.",
            ),
            Mistake(
                [0.01, 0.0471],
                "This is the lowest threshold that reaches the recall. Find the highest.",
            ),
            Mistake([0.07, 0.1384], "This precision is from the training set. Use `validation`."),
            Mistake([0.03, 0.0625], "You fit the model on `validation`. Fit it on `train`."),
            Mistake(
                [0.15, 0.0471],
                "Column 0 of `predict_proba` is the probability of not being late. Use column 1.",
            ),
            Mistake(
                [0.07, 0.8322],
                "The second number is the recall. Give the precision. scikit-learn's functions "
                "take the true labels first.",
            ),
        ],
        hints=[
            "`model.predict_proba(validation[features])[:, 1]` gives the probabilities.",
            "For each candidate `t`, compute `metrics.recall_score(y, p >= t)`. Keep the highest "
            "`t` that reaches 0.8. Then call `metrics.precision_score` with it.",
        ],
        success_message="A high recall is easy to reach. The precision shows what it costs.",
    ),
    "34.7": ChoiceExercise(
        correct="c",
        wrong={
            "a": "A strong relation is not leakage. Is the age known when the patient enters?",
            "b": "The previous stay ended before this one began. Is its length known in time?",
            "d": "The lesson split by time, and `dep_delay` was still leakage. Why?",
        },
        hints=[
            "At which moment must the prediction be made?",
            "For each feature, ask when its value is first known.",
        ],
        success_message="A feature must be known at the moment of the prediction.",
    ),
    "34.8": ChoiceExercise(
        correct="b",
        wrong={
            "a": "The recall stays at 90%. But the false positives now come from many more "
            "healthy people. Count them.",
            "c": "That is the precision of random guessing. Count TP and FP among 1,000 people.",
            "d": "That is the fraction of the people who are healthy. Precision uses only those "
            "with a positive result.",
        },
        hints=[
            "Take 1,000 people from the town. How many have the disease?",
            "TP is 90% of those who have the disease. FP is 10% of the others.",
        ],
        success_message="The precision falls when the positives become rarer.",
    ),
    "34.9": MethodExercise(
        reference=evaluate_classifier,
        stages=[
            Stage(
                "equal costs, one set",
                [make_case(SAMPLES, SAMPLES, 1, 1)],
                "Try each value of `p_validation` with `>=`. Return the threshold, the precision,"
                " the recall and the mean cost.",
            ),
            Stage(
                "different costs",
                [make_case(SAMPLES, SAMPLES, 2, 9)],
                "Multiply FP by `fp_cost` and FN by `fn_cost`, both to choose and to report.",
            ),
            Stage(
                "a separate test set",
                [make_case(SAMPLES, OTHER_SAMPLES, 2, 9), make_case(SAMPLES, OTHER_SAMPLES, 4, 3)],
                "Choose on the validation set. Compute the three scores on the test set, and "
                "divide the cost by its size.",
            ),
            Stage(
                "ties",
                [make_case(TIED_SAMPLES, OTHER_SAMPLES, 1, 1)],
                "Among thresholds with the same cost, choose the highest.",
            ),
            Stage(
                "no positive prediction",
                [make_case(SAMPLES, ("100", [0.3, 0.1, 0.2]), 1, 1)],
                "When TP + FP is 0, do not divide. Use 0 as the precision.",
            ),
        ],
        forbidden=LIBRARY_METRICS,
        mistakes=[
            Mistake(
                lambda y, p, y_test, p_test, *costs: evaluate_variant(
                    y_test, p_test, y_test, p_test, *costs
                ),
                "You choose the threshold on the test set. Choose it on the validation set.",
            ),
            Mistake(
                lambda y, p, y_test, p_test, *costs: evaluate_variant(y, p, y, p, *costs),
                "You report the scores of the validation set. Compute them on the test set.",
            ),
            Mistake(
                lambda y, p, y_test, p_test, fp, fn: evaluate_classifier(
                    y, p, y_test, p_test, fn, fp
                ),
                SWAPPED_COSTS,
            ),
            Mistake(
                lambda *case: np.take(evaluate_classifier(*case), [0, 2, 1, 3]), SWAPPED_SCORES
            ),
            Mistake(
                lambda *case: np.multiply(evaluate_classifier(*case), [1, 1, 1, len(case[2])]),
                TOTAL_COST,
            ),
            Mistake(
                partial(evaluate_variant, prefer_highest=False),
                "In a tie you choose the lowest threshold. Choose the highest.",
            ),
        ],
        hints=[
            "Write a helper that returns the cost of some predictions. You need it for both sets.",
            "Sort the candidates from high to low, compute each validation cost, and use "
            "`np.argmin`. Then count TP, FP and FN on the test set.",
        ],
        success_message="You choose on the validation set, and report on the test set.",
    ),
}
