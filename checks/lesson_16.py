"""Checks for the exercises on fitting and testing."""

from collections.abc import Callable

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


def compute_loss_ratio(y_test: np.ndarray, predictions: np.ndarray, baseline: float) -> float:
    return float(np.sum((y_test - predictions) ** 2) / np.sum((y_test - baseline) ** 2))


def predict_line(x_train: np.ndarray, y_train: np.ndarray, x_new: np.ndarray) -> np.ndarray:
    return np.polyval(np.polyfit(x_train, y_train, 1), x_new)


def fit_weights(A: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(A, y)[0]


def predict_splits(A: np.ndarray, y: np.ndarray, splits: list) -> np.ndarray:
    predictions = np.zeros(len(y))
    for fit_rows, validation_rows in splits:
        predictions[validation_rows] = A[validation_rows] @ fit_weights(A[fit_rows], y[fit_rows])
    return predictions


def compute_rmse(residuals: np.ndarray) -> float:
    return float(np.sqrt(np.mean(residuals**2)))


def make_cross_validator(
    summarize: Callable[[list], float] = lambda parts: compute_rmse(np.concatenate(parts)),
    select_fit_rows: Callable[[np.ndarray], np.ndarray] = np.logical_not,
    select_scored_rows: Callable[[np.ndarray], np.ndarray] = np.copy,
    has_intercept: bool = True,
) -> Callable[..., float]:
    """Return the reference for 16.9, or a variant with one step replaced."""

    def cross_validate(X: np.ndarray, y: np.ndarray, fold_ids: np.ndarray) -> float:
        A = np.column_stack([np.ones(len(X)), X]) if has_intercept else X
        residuals = []
        for fold in np.unique(fold_ids):
            rows = select_fit_rows(fold_ids == fold)
            errors = y - A @ fit_weights(A[rows], y[rows])
            residuals.append(errors[select_scored_rows(fold_ids == fold)])
        return summarize(residuals)

    return cross_validate


def make_case(columns: list, y: list, fold_ids: list) -> tuple:
    return np.array(columns, dtype=float).T, np.array(y), np.array(fold_ids)


LIBRARY_SOLVERS = ["lstsq", "pinv", "polyfit", "LinearRegression"]
LIBRARY_VALIDATORS = ["cross_val_predict", "cross_val_score", "cross_validate"]
DESIGN = np.array([[1, 0], [1, 1], [1, 3], [1, 4], [1, 6], [1, 7]])
TARGETS = np.array([2, 1, 6, 5, 9, 14])
SPLITS = [(np.delete(np.arange(6), rows), np.array(rows)) for rows in ([0, 3], [1, 4], [2, 5])]
HALVES = [(np.arange(3), np.arange(3, 6)), (np.arange(3, 6), np.arange(3))]
FITTED_TO_ALL = "You fit to all the rows, so no row is held out. Fit to the other folds only."
FITTED_TO_FOLD = "You fit to the same rows that you predict. Fit to the other folds."

TURNS: dict[str, Exercise] = {
    "16.T1": FunctionExercise(
        reference=lambda x, y, b, w: np.sum((y - b - w * x) ** 2),
        cases=[
            (np.array([0, 1, 2]), np.array([2, 1, 6]), 1, 3),
            (np.array([1, 2, 4, 5]), np.array([3, 0, 2, 7]), -2, 0.5),
        ],
        forbidden=["compute_loss", "mean_squared_error"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda x, y, b, w: np.sum(y - b - w * x),
                "Square the residuals before you add them.",
            ),
            Mistake(
                lambda x, y, b, w: np.sum(y - b - w * x) ** 2,
                "You add before you square, so residuals cancel. Square first.",
            ),
            Mistake(
                lambda x, y, b, w: np.mean((y - b - w * x) ** 2),
                "This is the mean of the squares. Return their sum.",
            ),
            Mistake(
                lambda x, y, b, w: np.sum((y - b + w * x) ** 2),
                "Subtract the whole prediction. Put `b + w * x` in brackets.",
            ),
            Mistake(
                lambda x, y, b, w: np.sum((y - b * w * x) ** 2),
                "You multiply by `b`. The intercept is added.",
            ),
            Mistake(
                lambda x, y, b, w: np.sum((y - w * x) ** 2),
                "The prediction needs the intercept `b` too.",
            ),
            Mistake(
                lambda x, y, b, w: np.sum((y - w - b * x) ** 2),
                "`b` and `w` are swapped. The weight `w` multiplies `x`.",
            ),
            Mistake(
                lambda x, y, b, w: np.sum((b + w * x) ** 2),
                "You square the predictions. Subtract them from `y` first.",
            ),
            Mistake(
                lambda x, y, b, w: np.abs(y - b - w * x).sum(),
                "These are absolute values. Least squares uses squares.",
            ),
            Mistake(
                lambda x, y, b, w: np.linalg.norm(y - b - w * x), "This loss has no square root."
            ),
            Mistake(
                lambda x, y, b, w: (y - b - w * x) ** 2,
                "You have one square for each point. Add them with `np.sum`.",
            ),
        ],
        hints=[
            "The predictions are `b + w * x`. A residual is a target minus its prediction.",
            "Square the array of residuals with `** 2`, and pass the result to `np.sum`.",
        ],
        success_message="One number now measures how badly any line fits.",
    ),
    "16.T2": FunctionExercise(
        reference=fit_weights,
        cases=[(DESIGN[:4], TARGETS[:4]), (np.column_stack([DESIGN, DESIGN[:, 1] ** 2]), TARGETS)],
        tolerance=1e-7,
        forbidden=[*LIBRARY_SOLVERS, "solve_least_squares"],
        mistakes=[
            Mistake(
                lambda A, y: np.linalg.solve(A, y),
                "`A` is not square, and no weights fit every target exactly. Multiply both sides "
                "by `A.T`.",
            ),
            Mistake(
                lambda A, y: np.linalg.solve(A.T @ A, y),
                "Check both sides. The matrix needs one row for each column of `A`, and the "
                "vector is `A.T` times `y`. Use `@` for both products.",
            ),
            Mistake(
                lambda A, y: A @ fit_weights(A, y), "These are the predictions. Return the weights."
            ),
        ],
        hints=[
            "The first argument is the matrix that multiplies w. The second is the right side.",
            "In Python, the transpose is `A.T` and the matrix product is `@`.",
        ],
        success_message="This one line fits any number of features.",
    ),
    "16.T3": FunctionExercise(
        reference=predict_splits,
        cases=[(DESIGN, TARGETS, SPLITS), (DESIGN, TARGETS[::-1], HALVES)],
        tolerance=1e-7,
        forbidden=[*LIBRARY_VALIDATORS, "predict_held_out", "LinearRegression"],
        mistakes=[
            Mistake(lambda A, y, splits: A @ fit_weights(A, y), FITTED_TO_ALL),
            Mistake(
                lambda A, y, splits: predict_splits(A, y, [(rows, rows) for _, rows in splits]),
                FITTED_TO_FOLD,
            ),
            Mistake(
                lambda A, y, splits: y, "These are the targets. Predict them from `A` and `w`."
            ),
            Mistake(
                lambda A, y, splits: y - predict_splits(A, y, splits),
                "These are the residuals. Store the predictions.",
            ),
            Mistake(
                lambda A, y, splits: predict_splits(A, y, splits[:1]),
                "Only the first fold has predictions. Is your `return` inside the loop?",
            ),
        ],
        hints=[
            "`A_fit` and `y_fit` hold the samples to fit on.",
            "Pass those two to `solve_least_squares`. Then multiply `A[validation_rows]` by `w`.",
        ],
        success_message="Each prediction comes from a model that was not fitted to that sample.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "16.1": ValueExercise(
        expected=[0.1, 1.6],
        item_names=["the intercept", "the slope"],
        tolerance=0.006,
        mistakes=[
            Mistake([1.6, 0.1], "Check the order: the intercept first, then the slope."),
            Mistake(
                [1, 5 / 3], "That line joins the two end points. The other two points count too."
            ),
            Mistake([0, 23 / 14], "That is the best line through (0, 0). Fit the intercept too."),
            Mistake(
                [1 / 3, 1.5], "There are four residuals, and each contains b. Count them again."
            ),
            Mistake(
                [2.5, 1.6],
                "The slope is right, but 2.5 is the prediction at the mean x, not at x = 0.",
            ),
            Mistake(
                [2.5, 0], "That is the baseline, with a slope of 0. Use the second condition too."
            ),
        ],
        hints=[
            "Write the four residuals with b and w in them. The first is 1 − b.",
            "Set their sum to zero. Then multiply each by its x, and set that sum to zero. To "
            "remove b, subtract a multiple of one equation from the other.",
        ],
        success_message="Two conditions on the residuals determine the two parameters.",
    ),
    "16.2": FunctionExercise(
        reference=lambda y_train, y_test, predictions: (
            1 - compute_loss_ratio(y_test, predictions, y_train.mean())
        ),
        cases=[
            (np.array([1, 2, 3]), np.array([2, 6]), np.array([3, 5])),
            (np.array([0, 2, 8]), np.array([4, 1, 5, 3]), np.array([9, 0, 1, 3])),
            (np.array([1, 2]), np.array([0, 4]), np.array([1, 4])),
            (np.array([2.5, 4.0]), np.array([1.0, 7.5, 3.0]), np.array([1.0, 7.5, 3.0])),
        ],
        mistakes=[
            Mistake(
                lambda y_train, y_test, predictions: (
                    1 - compute_loss_ratio(y_test, predictions, y_test.mean())
                ),
                "Your baseline uses the mean of the test targets. Use the training targets.",
            ),
            Mistake(
                lambda y_train, y_test, predictions: compute_loss_ratio(
                    y_test, predictions, y_train.mean()
                ),
                "That is the fraction of the loss that remains. A perfect model must score 1.",
            ),
            Mistake(
                lambda y_train, y_test, predictions: (
                    1 - compute_loss_ratio(y_test, predictions, y_train.mean()) ** 0.5
                ),
                "You are comparing RMSEs. Compare the sums of squares, with no root.",
            ),
            Mistake(
                lambda y_train, y_test, predictions: max(
                    0, 1 - compute_loss_ratio(y_test, predictions, y_train.mean())
                ),
                "A model can be worse than the baseline. Let its score go below 0.",
            ),
            Mistake(
                lambda y_train, y_test, predictions: (
                    1 - compute_loss_ratio(y_test, predictions, np.median(y_train))
                ),
                "The baseline predicts the mean, not the median.",
            ),
            Mistake(
                lambda y_train, y_test, predictions: (
                    1 - compute_loss_ratio(y_test, predictions, int(y_train.mean()))
                ),
                "Your baseline has lost its decimals, because it is stored in an array of "
                "integers.",
            ),
            Mistake(
                lambda y_train, y_test, predictions: (
                    1 - np.sum((y_test - predictions) ** 2) / (len(y_train) * y_train.var())
                ),
                "The baseline learns from the training targets. Measure its loss on the test "
                "targets.",
            ),
        ],
        hints=[
            "Both losses are measured on `y_test`. What is `y_train` needed for?",
            "The baseline's residuals are `y_test - y_train.mean()`. The model's loss divided by "
            "the baseline's loss is the fraction that remains.",
        ],
        success_message="A score means something only beside a baseline.",
    ),
    "16.3": FunctionExercise(
        reference=predict_line,
        tolerance=1e-7,
        cases=[
            (np.array([1, 2, 3]), np.array([10, 20, 30]), np.array([4, 5])),
            (np.array([0, 1, 2, 7]), np.array([5, 3, 4, -2]), np.array([-1, 3, 10])),
            (np.array([1.5, 2.0, 4.5]), np.array([2.0, 1.0, 6.5]), np.array([3.0])),
        ],
        mistakes=[
            Mistake(
                lambda x, y, x_new: predict_line(x - x.mean(), y, x_new - x_new.mean()),
                "The bug is still there: you subtract the mean of the new values from them.",
            ),
            Mistake(
                lambda x, y, x_new: predict_line(x - x.mean(), y, x_new),
                "You subtract the mean from the training values only. Subtract it from the new "
                "values too.",
            ),
            Mistake(
                lambda x, y, x_new: predict_line(x, y, x_new - x.mean()),
                "You subtract the mean from the new values only. Subtract it from the training "
                "values too.",
            ),
            Mistake(
                lambda x, y, x_new: x_new * (x @ y) / (x @ x),
                "This line has no intercept. Keep the column of ones.",
            ),
            Mistake(
                lambda x, y, x_new: predict_line(
                    x - x.mean(), y, x_new - np.append(x, x_new).mean()
                ),
                "The mean that you subtract from `x_new` includes the new values. Use the mean of"
                " `x_train` alone.",
            ),
            Mistake(
                lambda *case: predict_line(*case).round(1), "Return the predictions unrounded."
            ),
        ],
        hints=[
            "In the second call, which number replaces x = 4? Which number would replace it in "
            "training?",
            "Compute one mean, from the training values. Subtract it from both arrays.",
        ],
        success_message="Whatever was learnt from the training rows is part of the model.",
    ),
    "16.4": ValueExercise(
        expected=322.905,
        tolerance=0.6,
        decimals=0,
        mistakes=[
            Mistake(309.78, "That is the error on the training rows. Score the held-out ones."),
            Mistake(317.54, "You fitted to all the birds, so the test rows were not held out."),
            Mistake(313.47, "You fitted to the test rows. Fit to `train`, and score on `test`."),
            Mistake(362.69, "This fit has no intercept. Add the column of ones."),
            Mistake(
                260.45,
                "That is the mean absolute error. Square, take the mean, then take the root.",
            ),
            Mistake(104267.8, "That is the mean squared error. Take its root."),
            Mistake(399.0, "That uses only the flipper. Use all five columns of `features`."),
            Mistake(3447.7, "You added the squares up. Take their mean before the root."),
        ],
        hints=[
            "Make one matrix `A` with `with_ones`. Then select `A[train]` and `A[test]`.",
            "Get `w` from `least_squares` on the training rows. The residuals that you need are "
            "`mass[test] - A[test] @ w`.",
        ],
        success_message="The same equations fit any number of columns.",
    ),
    "16.5": ValueExercise(
        expected=1.2486,
        tolerance=0.001,
        decimals=3,
        mistakes=[
            Mistake(0.80301, "That is the analyst's score. Which rows did `best_five` receive?"),
            Mistake(1.09149, "That is the baseline. Test the method that picks five columns."),
            Mistake(0.64161, "That is the error on the training rows of each split."),
            Mistake(
                1.17523, "You chose the columns on the test rows. Choose them on the training rows."
            ),
            Mistake(
                0.75709,
                "You use the first split's columns for every split. Select new columns in each "
                "split.",
            ),
            Mistake(
                0.82056,
                "You use the last split's columns for every split. Select new columns in each "
                "split.",
            ),
            Mistake(
                1.2742,
                "That is one RMSE over all the rows. This task asks for the mean of the five "
                "RMSEs.",
            ),
            Mistake(
                0.958, "That is only the last split. Keep all five scores, and take their mean."
            ),
        ],
        hints=[
            "The weights were not fitted to the held-out rows. Did any other step use those rows?",
            "Call `best_five` inside the loop, on the training rows of that split only. Pass its "
            "columns to `fold_rmse`.",
        ],
        success_message="Every step that looks at the targets belongs inside the cross-validation.",
    ),
    "16.6": ChoiceExercise(
        correct="d",
        wrong={
            "a": "That is likely, but not certain. On a small test set, the error can fall by "
            "chance.",
            "b": "That needs a dot product of exactly zero between the new column and the old "
            "residuals. Is that likely for random numbers?",
            "c": "Least squares can give the new column a weight of zero. Would it choose a fit "
            "that is worse than that?",
        },
        hints=[
            "Which of the two errors does least squares make as small as it can?",
            "Is the old fit still among the choices, once the column has been added?",
        ],
        success_message="A lower training error is no evidence that a column is useful.",
    ),
    "16.7": ChoiceExercise(
        correct="a",
        wrong={
            "b": "Then every test patient is also a training patient. Will that be true in real "
            "use?",
            "c": "After shuffling, where are the other nine images of a test patient?",
            "d": "That suits patients who return. Will the model have earlier images of its real "
            "patients?",
        },
        hints=[
            "Images of one patient are related, like the paragraphs of one speech.",
            "For each test, ask whether recognising the person would help the model.",
        ],
        success_message="Hold out whatever will be new when the model is used.",
    ),
    "16.8": ChoiceExercise(
        correct="b",
        wrong={
            "a": "No weights were fitted to those rows, but something was chosen with them. What?",
            "c": "Suppose that all 500 models were equally good. One would still have the lowest "
            "error. Why?",
        },
        hints=[
            "A score from 40 samples depends partly on chance.",
            "Did chance probably lower or raise the error of the best model? Will that happen "
            "again?",
        ],
        success_message="Samples that were used to choose a model cannot also test it.",
    ),
    "16.9": MethodExercise(
        reference=make_cross_validator(),
        tolerance=1e-7,
        stages=[
            Stage(
                "two folds",
                [make_case([[1, 2, 4, 1, 2, 4]], [1, 2, 4, 3, 6, 12], [0, 0, 0, 1, 1, 1])],
                "Fit to one fold and predict the other, in both directions. Square the residuals,"
                " take their mean, and take the root.",
            ),
            Stage(
                "an intercept and several features",
                [
                    make_case(
                        [[0, 1, 0, 2] * 2, [0, 0, 1, 3] * 2],
                        [5, 6, 7, 13, 1, 4, 2, 10],
                        [0] * 4 + [1] * 4,
                    )
                ],
                "Add a column of ones, and keep every column of `X`.",
            ),
            Stage(
                "folds of different sizes",
                [
                    make_case(
                        [[0, 1, 3, 4, 6, 7, 9]], [2, 1, 6, 5, 9, 14, 11], [0, 0, 0, 1, 1, 1, 1]
                    )
                ],
                "Collect all the residuals as floats, and compute one RMSE at the end.",
            ),
            Stage(
                "any number of folds, in any order",
                [
                    make_case(
                        [[0, 1, 3, 4, 6, 7, 9]], [2, 1, 6, 5, 9, 14, 11], [2, 0, 1, 0, 3, 1, 2]
                    )
                ],
                "Hold out each value of `fold_ids` once. Select its rows with a mask, and fit to "
                "all the others.",
            ),
        ],
        forbidden=[*LIBRARY_SOLVERS, *LIBRARY_VALIDATORS],
        mistakes=[
            Mistake(make_cross_validator(select_fit_rows=np.ones_like), FITTED_TO_ALL),
            Mistake(make_cross_validator(select_fit_rows=np.copy), FITTED_TO_FOLD),
            Mistake(
                make_cross_validator(select_fit_rows=np.copy, select_scored_rows=np.logical_not),
                "You fit to one fold and predict the others. Fit to the others, and predict that "
                "fold.",
            ),
            Mistake(
                make_cross_validator(select_scored_rows=np.logical_not),
                "This is the training error. Predict the rows that were held out.",
            ),
            Mistake(
                make_cross_validator(lambda parts: np.abs(np.concatenate(parts)).mean()),
                "This is the mean absolute error. Square, take the mean, then take the root.",
            ),
            Mistake(
                make_cross_validator(lambda parts: float(np.linalg.norm(np.concatenate(parts)))),
                "You add the squares. Take their mean before the root.",
            ),
            Mistake(
                make_cross_validator(has_intercept=False),
                "Your model has no intercept. Add a column of ones.",
            ),
            Mistake(
                make_cross_validator(lambda parts: float(np.mean([*map(compute_rmse, parts)]))),
                "This is the mean of the RMSEs of the folds. Compute one RMSE from all the "
                "residuals.",
            ),
            Mistake(
                make_cross_validator(lambda parts: compute_rmse(np.concatenate(parts)) ** 2),
                "This is the mean squared error. Take its square root.",
            ),
            Mistake(
                make_cross_validator(lambda parts: compute_rmse(parts[0])),
                "You use only the first fold. Is your `return` inside the loop?",
            ),
            Mistake(
                make_cross_validator(lambda parts: compute_rmse(parts[-1])),
                "You use only the last fold. Keep the residuals of every fold.",
            ),
            Mistake(
                make_cross_validator(lambda parts: compute_rmse(np.concatenate(parts[:-1]))),
                "The last fold is missing. Loop over `np.unique(fold_ids)`.",
            ),
        ],
        hints=[
            "Build the design matrix once. Then loop over `np.unique(fold_ids)`.",
            "`fold_ids == fold` selects the held-out rows, and `fold_ids != fold` selects the "
            "rows to fit on. Store the residuals in an array of floats.",
        ],
        success_message="You have written linear regression and a fair test of it.",
    ),
}
