"""Checks for lesson 31: a project on the learner's own data."""

from functools import partial
from typing import Any

import numpy as np

from course_lib.cluster import KMeans, adjusted_rand_index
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
from course_lib.practice.trial import Trial

NAN = np.nan
ROWS_INTACT = "Every row is unchanged, so the columns are still related."
VALUES_CHANGED = "Each column must keep exactly its own values, each as often as before."
SOME_LINKED = "Two columns still have the same order. Every column needs an order of its own."
ONLY_SHIFTED = "Your columns are only shifted. Each needs a random order, drawn from `rng`."
NOT_RANDOM = "Your columns are sorted, so they are all related. Each needs a random order."
OWN_GENERATOR = (
    "That shuffles, but its orders do not come from `rng`, so the caller cannot seed it."
)


def fill_missing(new: np.ndarray, values: np.ndarray | float) -> np.ndarray:
    return np.where(np.isnan(new), values, new)


def make_related_columns(n_rows: int, n_columns: int) -> np.ndarray:
    """Every column ranks the rows alike, so any relation that remains is detected."""
    order = np.random.default_rng(n_rows).permutation(n_rows)
    return order[:, None] + 100 * np.arange(n_columns)


def is_rotation(new: np.ndarray, old: np.ndarray) -> bool:
    return any(np.array_equal(new, np.roll(old, shift)) for shift in range(len(old)))


def validate_shuffle(result: np.ndarray, X: np.ndarray, rng: np.random.Generator) -> str | None:
    if not np.array_equal(np.sort(result, axis=0), np.sort(X, axis=0)):
        return VALUES_CHANGED
    if np.array_equal(result, np.sort(X, axis=0)):
        return NOT_RANDOM
    n_orders = len(np.unique(result.argsort(axis=0), axis=1).T)
    if n_orders == 1:
        return ROWS_INTACT
    if all(is_rotation(new, old) for new, old in zip(result.T, X.T)):
        return ONLY_SHIFTED
    return SOME_LINKED if n_orders < X.shape[1] else None


class SeededFunctionExercise(FunctionExercise):
    """A function of (X, rng) whose result must follow the seed, which no one result can show."""

    def check_results(self, answer: Any) -> None:
        super().check_results(answer)
        X = self.cases[0][0]
        first, again, other = (
            Trial(answer, (X, np.random.default_rng(seed))).result for seed in [1, 1, 2]
        )
        if not np.array_equal(first, again) or np.array_equal(first, other):
            raise AnswerError(OWN_GENERATOR, is_known_mistake=True)


def compare_labels(runs: np.ndarray) -> np.ndarray:
    return runs[:, :, None] == runs[:, None, :]


def compare_entries(test: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Indexed by test row, training row and column."""
    return test[:, None] == train


def fit_kmeans(X: np.ndarray, k: int) -> KMeans:
    return KMeans(k, n_init=3, random_state=0).fit(X)


def compute_recalls(y: np.ndarray, predictions: np.ndarray) -> list[float]:
    return [np.mean(predictions[y == label] == label) for label in np.unique(y)]


def evaluate_regression(
    X: np.ndarray, y: np.ndarray, fold_numbers: np.ndarray, mistake: str = ""
) -> tuple[float, float]:
    """The reference for 31.10. `mistake` names one step to do incorrectly."""
    errors = []
    for fold in np.unique(fold_numbers):
        is_test = fold_numbers == fold
        source = X if mistake == "all medians" else X[~is_test]
        values = np.nanmean(source, axis=0) if mistake == "mean" else np.nanmedian(source, axis=0)
        filled = fill_missing(X, values)
        if mistake == "test medians":
            filled[is_test] = fill_missing(X[is_test], np.nanmedian(X[is_test], axis=0))
        if mistake != "no intercept":
            filled = np.column_stack([np.ones(len(y)), filled])
        is_fitted = ~is_test | (mistake == "fit to all")
        weights = np.linalg.lstsq(filled[is_fitted], y[is_fitted])[0]
        mean = {"all mean": y, "test mean": y[is_test]}.get(mistake, y[~is_test]).mean()
        errors.append(np.column_stack([y - filled @ weights, y - mean])[is_test])
    if mistake == "mean of folds":
        return tuple(np.mean([np.sqrt(np.mean(part**2, axis=0)) for part in errors], axis=0))
    mean_squares = np.mean(np.vstack(errors) ** 2, axis=0)
    return tuple(mean_squares if mistake == "no root" else np.sqrt(mean_squares))


REGRESSION_MISTAKES = {
    "no intercept": "Your model has no intercept. Add a column of ones.",
    "no root": "These are mean squared errors. Take their square roots.",
    "fit to all": "Your model is fitted to the test rows too. Fit it to the training rows only.",
    "mean of folds": "You average the RMSEs of the folds. Compute one RMSE from all the rows.",
    "all mean": "Your baseline uses the mean of all the targets. Use only the training rows.",
    "test mean": "Your baseline uses the mean of the test rows. Use the training rows.",
    "all medians": "Your medians come from all the rows. Use only the training rows.",
    "test medians": "You fill the test rows with their own medians. Use the training medians.",
    "mean": "You replace missing values by the mean. Use the median.",
}
LINE = np.array([[0], [1], [2], [10], [11], [12], [30], [32]])
INCOMPLETE = np.array(
    [[1, 5], [2, NAN], [NAN, 1], [4, 2], [9, 7], [7, NAN], [NAN, 12], [3, 3], [15, 4]]
)
TARGETS = np.array([3.0, 8, 4, 9, 20, 11, 6, 5, 31])

TURNS: dict[str, Exercise] = {
    "31.T1": FunctionExercise(
        reference=lambda X, indices, k: adjusted_rand_index(
            fit_kmeans(X, k).labels_, fit_kmeans(X[indices], k).predict(X)
        ),
        cases=[(LINE, np.array([0, 1, 3, 4]), 2), (LINE, np.array([0, 4, 7]), 3)],
        forbidden=["measure_stability"],
        mistakes=[
            Mistake(
                lambda X, indices, k: 1.0,
                "You compare the full model with itself. Fit the second model to `X[indices]`, "
                "and use its predictions.",
            ),
            Mistake(
                lambda X, indices, k: adjusted_rand_index(
                    fit_kmeans(X, k).labels_, fit_kmeans(X[indices], k).labels_
                ),
                "The second model's `labels_` cover only its own rows. Use `predict(X)` to label "
                "all the rows.",
            ),
        ],
        hints=[
            "The second model is fitted like the first, but to `X[indices]`.",
            "`partial_model.predict(X)` gives one label for every row of `X`.",
        ],
        success_message="A value near 1 means that the clusters do not depend on these rows.",
    ),
    "31.T2": FunctionExercise(
        reference=lambda y, predictions: np.mean(compute_recalls(y, predictions)),
        cases=[
            (np.array([0, 0, 0, 0, 1]), np.array([0, 0, 0, 1, 1])),
            (np.array(list("aaaabbc")), np.array(list("aaabbca"))),
        ],
        forbidden=["compute_balanced_accuracy", "balanced_accuracy_score", "recall_score"],
        mistakes=[
            Mistake(
                lambda y, predictions: 1.0,
                "You select and compare with the same array, so every recall is 1. Use "
                "`predictions[y == label]`.",
            ),
            Mistake(
                lambda y, predictions: np.mean(y == predictions),
                "This is the ordinary accuracy. Compute one fraction for each class.",
            ),
            Mistake(
                lambda y, predictions: np.mean(compute_recalls(predictions, y)),
                "You select the rows by their predicted class. Select them with `y == label`.",
            ),
            Mistake(compute_recalls, "These are the recalls. Return their mean."),
            Mistake(
                lambda y, predictions: np.sum(compute_recalls(y, predictions)),
                "This is the sum of the recalls. Return their mean.",
            ),
            Mistake(
                lambda y, predictions: np.mean(y == predictions) / len(set(y)),
                "You divide by the number of all the rows. Divide by the number of rows in the "
                "class.",
            ),
            Mistake(
                lambda y, predictions: np.sum(y == predictions) / len(set(y)),
                "You count the right predictions. Divide each count by the size of its class.",
            ),
            Mistake(
                lambda y, predictions: 1 / len(set(y)),
                "You count how often each class is predicted. Select the rows with `y == label` "
                "first.",
            ),
            Mistake(
                lambda y, predictions: np.sum(compute_recalls(y, predictions)) / 2,
                "You always divide by 2. Divide by the number of classes, which can be larger.",
            ),
        ],
        hints=[
            "`predictions[y == label]` holds the predictions for the rows of one class.",
            "After the loop, `recalls` has one number for each class. Return their mean.",
        ],
        success_message="Every class now has the same weight, however rare it is.",
    ),
    "31.T3": FunctionExercise(
        reference=lambda probabilities, fractions: (probabilities / fractions).argmax(axis=1),
        cases=[
            (np.array([[0.8, 0.2], [0.99, 0.01], [0.4, 0.6]]), np.array([0.97, 0.03])),
            (np.array([[0.5, 0.4, 0.1], [0.8, 0.18, 0.02]]), np.array([0.7, 0.25, 0.05])),
        ],
        forbidden=["choose_classes"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda probabilities, fractions: probabilities.argmax(axis=1),
                "This is the most probable class. Divide by `fractions` first.",
            ),
            Mistake(
                lambda probabilities, fractions: (probabilities * fractions).argmax(axis=1),
                "You multiply by the fractions. Divide by them.",
            ),
            Mistake(
                lambda probabilities, fractions: (probabilities - fractions).argmax(axis=1),
                "You subtract the fractions. Divide by them.",
            ),
            Mistake(
                lambda probabilities, fractions: (probabilities / fractions).argmax(axis=0),
                "This is one result for each class. Use `axis=1`.",
            ),
            Mistake(
                lambda probabilities, fractions: (probabilities / fractions).max(axis=1),
                "These are the largest ratios. Return their indices, with `argmax`.",
            ),
            Mistake(
                lambda probabilities, fractions: (fractions / probabilities).argmax(axis=1),
                "The ratio is inverted. Divide the probabilities by the fractions.",
            ),
        ],
        hints=[
            "`probabilities / fractions` divides each column by its own fraction.",
            "Put the division in brackets, and apply `argmax` with `axis=1`.",
        ],
        success_message="A class is chosen when it is much more probable than usual.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "31.1": ValueExercise(
        expected=[0.86, 0.85, 0.4],
        mistakes=[
            Mistake([86, 85, 40], "Those are percentages. Give fractions between 0 and 1."),
            Mistake(
                [0.86, 0.5, 0.4], "The baseline is not random. It always gives the same answer."
            ),
            Mistake(
                [0.86, 0.15, 0.4], "The baseline predicts the frequent class, not the rare one."
            ),
            Mistake(
                [0.86, 0.85, 0.06],
                "For the last, divide by the members who left, not by all members.",
            ),
            Mistake(
                [0.86, 0.85, 12 / 22],
                "Your last number divides by the predictions of leaving. Divide by the members "
                "who really left.",
            ),
            Mistake([0.85, 0.86, 0.4], "Check the order: the model first, then the baseline."),
            Mistake(
                [0.86, 0.85, 0.55],
                "For the last, use the members who really left, not the predictions of leaving.",
            ),
        ],
        tolerance=0.004,
        item_names=["the accuracy of the model", "the accuracy of the baseline", "the recall"],
        hints=[
            "How many of the 200 does the model get right? And someone who always says 'stays'?",
            "Add the right answers of both kinds, and divide by 200. For the last number, look "
            "only at the 30 who left.",
        ],
        success_message="When one class is rare, compare the accuracy with a baseline, and look "
        "at the recall.",
    ),
    "31.2": FunctionExercise(
        reference=lambda new, train: fill_missing(new, np.nanmedian(train, axis=0)),
        cases=[
            (np.array([[NAN, 5], [7, NAN]]), np.array([[1.0, 10], [2, 20], [9, 90]])),
            (
                np.array([[NAN, NAN, 0], [4, 1, NAN]]),
                np.array([[1, NAN, 3], [NAN, 2, 5], [8, 4, 6], [2, 12, 30]]),
            ),
            (np.array([[0.0], [3.0]]), np.array([[1.0], [NAN], [2.0]])),
        ],
        forbidden=["SimpleImputer"],
        mistakes=[
            Mistake(
                lambda new, train: fill_missing(new, np.nanmedian(new, axis=0)),
                "Those medians come from the new rows. Learn them from `train` alone.",
            ),
            Mistake(
                lambda new, train: fill_missing(new, np.nanmedian(np.vstack([train, new]), axis=0)),
                "The new rows affect your medians. That is leakage: use only `train`.",
            ),
            Mistake(
                lambda new, train: fill_missing(new, np.median(train, axis=0)),
                "`train` has missing values too, so `np.median` gives NaN. Use `np.nanmedian`.",
            ),
            Mistake(
                lambda new, train: fill_missing(new, np.nanmean(train, axis=0)),
                "You use the mean, which depends strongly on outliers. Use the median.",
            ),
            Mistake(
                lambda new, train: fill_missing(new, np.nanmedian(train)),
                "That is one median for the whole table. Each column needs its own.",
            ),
            Mistake(
                lambda new, train: new,
                "No value was replaced. `== np.nan` is never true: use `np.isnan`.",
            ),
        ],
        hints=[
            "First get one number for each column of `train`. It has missing values too.",
            "`np.nanmedian` ignores missing values, and takes an `axis`. `np.where(condition, a, "
            "b)` takes "
            "from `a` where the condition holds and from `b` elsewhere.",
        ],
        success_message="Whatever is learnt from data is learnt from the training rows.",
    ),
    "31.3": SeededFunctionExercise(
        reference=lambda X, rng: rng.permuted(X, axis=0),
        cases=[
            (make_related_columns(12, 2), np.random.default_rng(1)),
            (make_related_columns(15, 4), np.random.default_rng(2)),
        ],
        validator=validate_shuffle,
        mistakes=[
            Mistake(lambda X, rng: X[rng.permutation(len(X))], ROWS_INTACT),
            Mistake(
                lambda X, rng: rng.permuted(X, axis=1),
                "That shuffles within each row, so values move into other columns.",
            ),
            Mistake(
                lambda X, rng: np.column_stack([rng.permutation(X[:, 0]), X[:, 1:]]), SOME_LINKED
            ),
            Mistake(
                lambda X, rng: np.column_stack([np.roll(X[:, j], j) for j in range(X.shape[1])]),
                ONLY_SHIFTED,
            ),
            Mistake(lambda X, rng: np.random.default_rng(0).permuted(X, axis=0), OWN_GENERATOR),
        ],
        hints=[
            "Find the row that starts with 1 in the output. Which other value is in that row?",
            "How many random orders does the function draw, and how many does it need?",
        ],
        success_message="Only a separate order for each column removes the relations between them.",
    ),
    "31.4": ValueExercise(
        expected=4201.75,
        mistakes=[
            Mistake(4296.79, "That is the mean of the uncorrected table. Look at the rows first."),
            Mistake(4171.52, "The copies are gone, but look at the smallest mass. Is it a mass?"),
            Mistake(4323.13, "The false masses are gone, but some birds still count twice."),
            Mistake(4177.33, "A bird that was not weighed does not weigh 0. Leave it out."),
            Mistake(
                4297.61,
                "Two birds can weigh the same. A copy is a row whose ring is repeated too.",
            ),
            Mistake(4029.2, "You dropped both rows of each repeated bird. Keep one of the two."),
            Mistake(4200.87, "You filled in the birds that were not weighed. Leave them out."),
        ],
        tolerance=0.8,
        hints=[
            "Try `export.describe()` and `export.nunique()`. Which values are impossible?",
            "Keep one row for each ring with `drop_duplicates`, then remove the rows whose mass "
            "is a code for 'not weighed'.",
        ],
        success_message="Neither fault raised an error. You find them only by inspecting the data.",
    ),
    "31.5": FunctionExercise(
        reference=lambda runs: compare_labels(runs).mean(axis=0),
        cases=[
            (np.array([[0, 0, 1], [1, 1, 0]]),),
            (np.array([[0, 0, 1, 1], [1, 0, 0, 0], [2, 2, 0, 1]]),),
            (np.array([[0, 1], [0, 0], [1, 1], [3, 3], [1, 0]]),),
        ],
        mistakes=[
            Mistake(
                lambda runs: compare_labels(runs).sum(axis=0),
                "Those are counts of runs. Divide by the number of runs.",
            ),
            Mistake(
                lambda runs: compare_labels(runs).sum(axis=0) / runs.shape[1],
                "You divide by the number of points. Divide by the number of runs.",
            ),
            Mistake(
                lambda runs: compare_labels(runs).all(axis=0).astype(int),
                "That says whether a pair is together in every run. Give the fraction of runs.",
            ),
            Mistake(
                lambda runs: compare_labels(runs.T).mean(axis=0),
                "That compares runs with runs. Compare points with points, within each run.",
            ),
            Mistake(
                lambda runs: compare_labels(runs).mean(axis=0) - np.eye(runs.shape[1]),
                "A point is always in its own cluster, so the diagonal is not 0.",
            ),
            Mistake(
                lambda runs: np.triu(compare_labels(runs).mean(axis=0)),
                "Only half of the matrix is filled. Entry [j, i] equals entry [i, j].",
            ),
        ],
        hints=[
            "Start with one run: a matrix that says, for each pair, whether their labels are "
            "equal.",
            "For one run, `labels[:, None] == labels` is that matrix. Average it over the runs.",
        ],
        success_message="Pairs can be compared across runs, although cluster numbers cannot.",
    ),
    "31.6": ChoiceExercise(
        correct="b",
        wrong={
            "a": "No fixed silhouette proves that there are groups. What did the shuffled copy "
            "score?",
            "c": "A shuffled copy usually scores above 0: dividing any data gives a positive "
            "silhouette.",
            "d": "The test found no evidence for groups. That is weaker than proving there are "
            "none: think of other features, or of shapes that k-means cannot find.",
        },
        hints=[
            "What is the shuffled copy for?",
            "Subtract the score of the shuffled copy from 0.41. How much remains?",
        ],
        success_message="Only the difference from the shuffled copy is evidence.",
    ),
    "31.7": ChoiceExercise(
        correct="d",
        wrong={
            "a": "Overfitting shows as a poor score on held-out rows. This score was held out.",
            "b": "More folds give more test rows of the same kind, with the same columns.",
            "c": "Always answering 'on time' scores 70%, so the imbalance cannot explain 99%.",
        },
        hints=[
            "Imagine using the model on an order that was placed a minute ago.",
            "For each feature, ask when its value becomes known.",
        ],
        success_message="A feature must be known at the moment of the prediction.",
    ),
    "31.8": ChoiceExercise(
        correct="a",
        wrong={
            "b": "The best of forty scores is partly high by chance. What would it score on new "
            "rows?",
            "c": "The copy gets one attempt, and the data gets forty. Is that comparison fair?",
            "d": "Forty different analyses do not measure one thing, so their mean describes none.",
        },
        hints=[
            "Suppose that there is nothing to find. Would the best of forty tries look typical?",
            "A comparison is fair when both sides go through the same procedure.",
        ],
        success_message="The search is part of the method, so the baseline needs it too.",
    ),
    "31.9": FunctionExercise(
        reference=lambda test, train: np.mean(
            np.sum(compare_entries(test, train).all(axis=2), axis=1) > 0
        ),
        cases=[
            (np.array([[2, 20], [1, 30], [3, 99], [7, 70]]), np.array([[1, 10], [2, 20], [3, 30]])),
            (np.array([[0, 1, 5], [0, 1, 5], [1, 0, 5]]), np.array([[0, 1, 5], [2, 2, 2]])),
            (np.array([[1.5, 2], [2, 1.5]]), np.array([[1.5, 2], [1.5, 2], [1.5, 2]])),
        ],
        mistakes=[
            Mistake(
                lambda test, train: compare_entries(test, train).any(axis=(1, 2)).mean(),
                "The bug is still there: one matching number is enough for `in`.",
            ),
            Mistake(
                lambda test, train: np.isin(test, train).all(axis=1).mean(),
                "`np.isin` looks for each number anywhere. All must be in one training row.",
            ),
            Mistake(
                lambda test, train: compare_entries(test, train).all(axis=2).sum() / len(test),
                "A test row counts once, however many training rows it matches.",
            ),
            Mistake(
                lambda test, train: len({*map(tuple, test)} & {*map(tuple, train)}) / len(test),
                "A set merges the repeats in `test`. Each of them should count.",
            ),
        ],
        hints=[
            "Try `np.array([3, 99]) in known`, and then `np.array([3, 99]) == known`.",
            "Turn each row into a tuple, or the table into lists with `.tolist()`, before `in`.",
        ],
        success_message="Also test a function on a case whose answer must be false.",
    ),
    "31.10": MethodExercise(
        reference=lambda X, y, fold_numbers: evaluate_regression(X, y, fold_numbers),
        stages=[
            Stage(
                "the model and the baseline",
                [
                    (
                        np.array([[1.0], [2], [3], [4]]),
                        np.array([12.0, 14, 16, 18]),
                        np.array([0, 0, 1, 1]),
                    )
                ],
                "These points lie on a line, so the model's RMSE is 0. The baseline predicts the "
                "mean target of the other fold.",
            ),
            Stage(
                "held-out predictions",
                [(LINE.astype(float), TARGETS[:8], np.arange(8) % 3)],
                "Fit to the rows outside the fold. Store the predictions as floats, and compute "
                "each RMSE after the loop.",
            ),
            Stage(
                "missing values",
                [(INCOMPLETE, TARGETS, np.arange(9) % 3)],
                "In each fold, apply `np.nanmedian` with `axis=0` to the training rows of the "
                "original `X`.",
            ),
        ],
        tolerance=1e-6,
        forbidden=["SimpleImputer", "LinearRegression", "cross_val_predict", "cross_val_score"],
        mistakes=[
            Mistake(partial(evaluate_regression, mistake=name), message)
            for name, message in REGRESSION_MISTAKES.items()
        ],
        hints=[
            "Make two arrays of zeros for the predictions. In each fold, fill the entries where "
            "`fold_numbers == fold`.",
            "In each fold: replace the missing values, add a column of ones, and use "
            "`np.linalg.lstsq(X_train, y_train)[0]` as the weights.",
        ],
        success_message="Every learnt value comes from the training rows only.",
    ),
}
