"""Checks for lesson 38: pipelines, splits by time and the learner's own project."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

from course_lib import datasets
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

NAN = np.nan
SAMPLE_ROW_COUNT = 20_000
LEAK_TEST_ROW_COUNT = 2_000
MIN_AUC_GAIN = 0.05
POST_DEPARTURE_COLUMNS = ["dep_delay", "arr_delay"]

NO_PROBABILITIES = "The last step must be a classifier that has `predict_proba`."
FROZEN_STEP = "A `FrozenEstimator` keeps an earlier fit. The check must fit every step itself."
GAIN_TOO_SMALL = (
    f"Your AUC must be at least {MIN_AUC_GAIN} above the baseline's. Does the pipeline use both "
    "the hour and the weather? Compare its training and validation scores, to look for overfitting."
)
MISSING_VALUES = "Some weather values are missing. Put a `SimpleImputer` before the model."
TEXT_COLUMN = "A column of text reaches a step that needs numbers. Encode it, or leave it out."
UNKNOWN_CATEGORY = (
    "The new rows have a category that the training rows do not have. "
    'Give `OneHotEncoder` the option `handle_unknown="ignore"`.'
)
CLASS_AS_STEP = "A step is a class. Add brackets to create it, as in `StandardScaler()`."
SPARSE_OUTPUT = "Give `OneHotEncoder` the option `sparse_output=False`."
UNKNOWN_COLUMN = "Check the column names. The table has those of `development`, without `is_late`."
# Text in a scikit-learn error, and its usual cause.
PIPELINE_ERROR_CAUSES = {
    "contains NaN": MISSING_VALUES,
    "could not convert string": TEXT_COLUMN,
    "unknown categories": UNKNOWN_CATEGORY,
    "dense data is required": SPARSE_OUTPUT,
    "not columns of the dataframe": UNKNOWN_COLUMN,
    "columns are missing": UNKNOWN_COLUMN,
    "argument: 'self'": CLASS_AS_STEP,
    "ellipsis": "One part of the pipeline is still `...`.",
}


@cache
def load_project_tables() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the notebook's `development` table, and a sample of November and December."""
    flights = datasets.flights()
    development, test = (
        flights.query(condition).sample(SAMPLE_ROW_COUNT, random_state=0).sort_index()
        for condition in ["month <= 10", "month >= 11"]
    )
    return development, test


@contextmanager
def explain_errors(action: str) -> Iterator[None]:
    """Turn an exception in the learner's estimator into feedback."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (Exception, SystemExit) as error:
        text = str(error)
        causes = [cause for key, cause in PIPELINE_ERROR_CAUSES.items() if key in text]
        first_line = text.strip().partition("\n")[0][:300].rstrip(". ")
        sentence = f"{action} stopped with {type(error).__name__}: {first_line}."
        raise AnswerError(" ".join([sentence, *causes[:1]])) from None


def predict_risks(model: Any, table: pd.DataFrame) -> np.ndarray:
    with explain_errors("Predicting November and December"):
        probabilities = np.asarray(model.predict_proba(table.drop(columns="is_late")), dtype=float)
    if probabilities.shape != (len(table), 2) or not np.isfinite(probabilities).all():
        raise AnswerError("`predict_proba` must return two finite numbers for each flight.")
    return probabilities[:, 1]


def find_leaked_columns(model: Any, table: pd.DataFrame) -> list[str]:
    """Return the post-departure columns whose shuffling changes the predictions."""
    risks = predict_risks(model, table)

    def changes_risks(other_table: pd.DataFrame) -> bool:
        return not np.allclose(predict_risks(model, other_table), risks, rtol=0, atol=1e-9)

    if changes_risks(table):
        raise AnswerError(
            "Your pipeline gives different predictions for the same flights when it runs twice. "
            "Remove the random step from its prediction."
        )
    rng = np.random.default_rng(0)
    return [
        column
        for column in POST_DEPARTURE_COLUMNS
        if changes_risks(table.assign(**{column: rng.permutation(table[column].to_numpy())}))
    ]


def describe_leak(columns: Sequence[str]) -> str:
    names = " or ".join(f"`{column}`" for column in columns)
    return (
        f"This score comes from leakage: your predictions change when the check shuffles {names}. "
        "A delay is not known before departure. Remove it, and every feature computed from it."
    )


def fit_project_pipeline(answer: Any, development: pd.DataFrame) -> Any:
    """Fit a clone, so that the learner's object stays unchanged and any earlier fit is dropped."""
    if isinstance(answer, type) or not hasattr(answer, "get_params"):
        raise AnswerError(
            "Give `check` a scikit-learn estimator, such as `make_pipeline(preprocessor, model)`. "
            "Do not give it a function, a class or predictions."
        )
    with explain_errors("Copying your pipeline"):
        model = clone(answer)
        parts = [model, *model.get_params().values()]
    if any(isinstance(part, FrozenEstimator) for part in parts):
        raise AnswerError(FROZEN_STEP)
    with explain_errors("Fitting your pipeline"):
        model.fit(development.drop(columns="is_late"), development["is_late"].copy())
    if not hasattr(model, "predict_proba"):
        raise AnswerError(NO_PROBABILITIES)
    return model


@dataclass(kw_only=True)
class ProjectExercise(Exercise):
    """An estimator, fitted on January to October and scored on November and December."""

    def check_attempt(self, answer: Any) -> str:
        development, test = load_project_tables()
        model = fit_project_pipeline(answer, development)
        auc = roc_auc_score(test["is_late"], predict_risks(model, test))
        hourly_fractions = development.groupby("hour")["is_late"].mean()
        baseline_auc = roc_auc_score(test["is_late"], test["hour"].map(hourly_fractions))
        summary = (
            f"On November and December, your AUC is {auc:.3f}. "
            f"The baseline's is {baseline_auc:.3f}."
        )
        if leaked := find_leaked_columns(model, test.sample(LEAK_TEST_ROW_COUNT, random_state=0)):
            raise AnswerError(f"{summary} {describe_leak(leaked)}", is_known_mistake=True)
        if auc < baseline_auc + MIN_AUC_GAIN:
            raise AnswerError(f"{summary} {GAIN_TOO_SMALL}")
        return summary


def make_simple_pipeline(columns: list[str], model: Any = None) -> Any:
    selector = make_column_transformer((StandardScaler(), columns))
    return make_pipeline(selector, model or LogisticRegression())


def impute(matrix: np.ndarray, source: np.ndarray, average: Callable = np.nanmedian) -> np.ndarray:
    return np.where(np.isnan(matrix), average(source, axis=0), matrix)


def standardise(matrix: np.ndarray, source: np.ndarray, ddof: int = 0) -> np.ndarray:
    return (matrix - np.nanmean(source, axis=0)) / np.nanstd(source, axis=0, ddof=ddof)


def preprocess_numbers(
    train: np.ndarray, new: np.ndarray, average: Callable = np.nanmedian, ddof: int = 0
) -> np.ndarray:
    return standardise(impute(new, train, average), impute(train, train, average), ddof)


def make_preprocessor(
    numeric: list[str], categorical: list[str], encoder: Any = None, remainder: str = "drop"
) -> ColumnTransformer:
    numeric_steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    encoder = encoder or OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    steps = [("numeric", numeric_steps, numeric), ("categorical", encoder, categorical)]
    return ColumnTransformer(steps, remainder=remainder)


def run_preprocessor(
    make: Callable, numeric: list[str], categorical: list[str], train: dict, new: dict
) -> Any:
    preprocessor = make(numeric, categorical)
    if not isinstance(preprocessor, BaseEstimator):
        raise AnswerError("Return the `ColumnTransformer` itself, without fitting it.")
    steps = getattr(preprocessor, "transformers", [])
    if any(isinstance(step, tuple) and len(step) != 3 for step in steps):
        raise AnswerError("Each tuple needs three parts: a name, a transformer and the columns.")
    result = preprocessor.fit(pd.DataFrame(train)).transform(pd.DataFrame(new))
    # Whether sparse blocks stay sparse depends on their density, so inspect the fitted encoders.
    for _, transformer, columns in getattr(preprocessor, "transformers_", []):
        if hasattr(transformer, "categories_") and sparse.issparse(
            transformer.transform(pd.DataFrame(new)[columns])
        ):
            raise AnswerError(SPARSE_OUTPUT)
    return result


def split_by_time(months: np.ndarray, first: int, last: int) -> list[np.ndarray]:
    return select_indices(months < first, (months >= first) & (months <= last))


def select_indices(*conditions: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(condition) for condition in conditions]


def predict_group_median(
    groups: np.ndarray,
    targets: np.ndarray,
    new_groups: np.ndarray,
    average: Callable = np.median,
    default: float | None = None,
) -> np.ndarray:
    averages = {group: average(targets[groups == group]) for group in set(groups)}
    default = average(targets) if default is None else default
    return np.array([averages.get(group, default) for group in new_groups], dtype=float)


def predict_scaled(
    X_train: np.ndarray, y_train: np.ndarray, X_new: np.ndarray, source: np.ndarray | None = None
) -> np.ndarray:
    source = X_train if source is None else source
    model = Ridge().fit(standardise(X_train, source), y_train)
    return model.predict(standardise(X_new, source))


def make_ridge(alpha: float) -> Ridge:
    """lambda alpha: Ridge(alpha=alpha)"""
    return Ridge(alpha=alpha)


def search_by_time(
    make_model: Callable,
    values: list[float],
    X: np.ndarray,
    y: np.ndarray,
    months: np.ndarray,
    *,
    select_fit_rows: Callable = np.less,
    compute_error: Callable = lambda residuals: np.abs(residuals).mean(),
    average: Callable = lambda errors, row_counts: np.mean(errors),
    select_best: Callable = np.argmin,
    refit_last_month: bool = True,
) -> tuple[list[float], Any]:
    """The keyword arguments produce the known mistakes."""
    mean_errors = []
    for value in values:
        errors, row_counts = [], []
        for month in np.unique(months)[1:]:
            fit_rows, validation_rows = select_fit_rows(months, month), months == month
            model = make_model(value).fit(X[fit_rows], y[fit_rows])
            errors.append(compute_error(y[validation_rows] - model.predict(X[validation_rows])))
            row_counts.append(validation_rows.sum())
        mean_errors.append(average(errors, row_counts))
    rows = (months < months.max()) | refit_last_month
    return mean_errors, make_model(values[select_best(mean_errors)]).fit(X[rows], y[rows])


def run_search(
    search: Callable,
    make_model: Callable,
    values: list[float],
    X: np.ndarray,
    y: np.ndarray,
    months: np.ndarray,
    X_new: np.ndarray | None,
) -> Any:
    """Return the mean errors, and the final model's predictions if `X_new` is given."""
    result = search(make_model, values, X, y, months)
    if result is None or result is ...:
        return result
    if not (isinstance(result, tuple | list) and len(result) == 2):
        raise AnswerError("Return two things: `return mean_errors, model`.")
    mean_errors, model = result
    if hasattr(mean_errors, "predict"):
        raise AnswerError("Return the mean errors first, and the model second.")
    if X_new is None:
        return mean_errors
    if not hasattr(model, "coef_"):
        raise AnswerError("The second result must be a model that is fitted on all the rows.")
    return {"mean errors": mean_errors, "predictions for X_new": model.predict(X_new)}


def make_search_case(values: list[float], months: list[int], X_new: list | None = None) -> tuple:
    X = np.array([[1.0], [4], [2], [7], [3], [9], [5], [8], [6]])[: len(months)]
    y = np.array([3.0, 12, 2, 11, 9, 16, 6, 19, 10])[: len(months)]
    return make_ridge, values, X, y, np.array(months), np.array(X_new) if X_new else None


TURNS: dict[str, Exercise] = {
    "38.T1": FunctionExercise(
        reference=lambda train, new: preprocess_numbers(train, new),
        cases=[
            (np.array([[0], [10], [NAN], [10], [10]]), np.array([[20], [NAN], [4]])),
            (
                np.array([[1, 50], [NAN, 10], [2, NAN], [9, 20]]),
                np.array([[NAN, 70], [5, NAN], [3, 0]]),
            ),
        ],
        forbidden=["preprocess_numbers", "SimpleImputer", "StandardScaler"],
        mistakes=[
            Mistake(
                lambda train, new: standardise(impute(new, train), impute(new, train)),
                "You use the mean and standard deviation of `new`. Take them from `train`.",
            ),
            Mistake(
                lambda train, new: preprocess_numbers(new, new),
                "You take all three numbers from `new`. Take them from `train`.",
            ),
            Mistake(
                lambda train, new: standardise(impute(new, train), train),
                "Impute `train` first. Then compute its mean and standard deviation.",
            ),
            Mistake(
                lambda train, new: (impute(new, train) - train.mean(axis=0)) / train.std(axis=0),
                "`train` contains NaN, so its mean is NaN. Use `impute(train)`.",
            ),
            Mistake(
                lambda train, new: standardise(new, impute(train, train)),
                "The missing values of `new` are still missing. Use `impute(new)`.",
            ),
            Mistake(
                partial(preprocess_numbers, average=np.nanmean),
                "You impute the mean. The task asks for the median.",
            ),
            Mistake(
                partial(preprocess_numbers, average=lambda matrix, axis: np.nanmedian(matrix)),
                "You use one median for the whole matrix. Use `axis=0`, for one in each column.",
            ),
            Mistake(
                lambda train, new: (
                    (impute(new, train) - impute(train, train).mean()) / impute(train, train).std()
                ),
                "Each column needs its own mean and standard deviation. Use `axis=0`.",
            ),
            Mistake(
                lambda train, new: preprocess_numbers(train, train),
                "You return the transformed `train`. Return the transformed `new`.",
            ),
            Mistake(
                lambda train, new: impute(new, train),
                "The values are imputed. Now standardise them too.",
            ),
        ],
        hints=[
            "You need three numbers for each column. All three come from `train`.",
            "Compute `impute(train)`. Subtract its `.mean(axis=0)` from `impute(new)`, and divide "
            "by its `.std(axis=0)`.",
        ],
        success_message="The training set gives the numbers, and new rows only use them.",
    ),
    "38.T2": FunctionExercise(
        reference=make_preprocessor,
        run=run_preprocessor,
        cases=[
            (
                ["wind"],
                ["origin"],
                {"wind": [0, 10, NAN], "origin": ["EWR", "JFK", "LGA"], "delay": [5, 0, 9]},
                {"wind": [20, NAN], "origin": ["JFK", "BOS"], "delay": [70, 3]},
            ),
            (
                ["hour", "temp"],
                ["carrier", "weekday"],
                {"hour": [6, 8], "temp": [30, 50], "carrier": ["AA", "UA"], "weekday": [0, 4]},
                {"hour": [9], "temp": [20], "carrier": ["UA"], "weekday": [0]},
            ),
        ],
        forbidden=["make_preprocessor"],
        mistakes=[
            Mistake(
                partial(make_preprocessor, encoder=OneHotEncoder(sparse_output=False)),
                UNKNOWN_CATEGORY,
            ),
            Mistake(
                partial(make_preprocessor, encoder=OneHotEncoder(handle_unknown="ignore")),
                SPARSE_OUTPUT,
            ),
            Mistake(
                partial(make_preprocessor, remainder="passthrough"),
                "A column that is in neither list reaches the output. Do not set `remainder`.",
            ),
            Mistake(
                partial(make_preprocessor, encoder="drop"),
                "The categorical columns are missing from the output. Add a tuple for them.",
            ),
            Mistake(
                partial(
                    make_preprocessor,
                    encoder=OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
                ),
                "These categories have no order. Use `OneHotEncoder`.",
            ),
            Mistake(
                lambda numeric, categorical: make_preprocessor(numeric, numeric),
                "The encoder receives the columns in `numeric`. Give it those in `categorical`.",
            ),
        ],
        hints=[
            "The second tuple has the same three parts as the first: a name, a transformer and "
            "a list of columns.",
            'Write `("categorical", OneHotEncoder(...), categorical)`, with the two options inside '
            "the encoder's brackets.",
        ],
        success_message="Each kind of column has its own steps, and all other columns are dropped.",
    ),
    "38.T3": FunctionExercise(
        reference=split_by_time,
        cases=[
            (np.array([1, 1, 2, 3, 4, 4, 5]), 3, 4),
            (np.array([9, 2, 7, 5, 1, 8, 6, 7]), 7, 7),
        ],
        forbidden=["split_by_time"],
        mistakes=[
            Mistake(
                lambda months, first, last: select_indices(
                    months <= first, (months >= first) & (months <= last)
                ),
                "The month `first` is in both sets. Fit only on the months before it.",
            ),
            Mistake(
                lambda months, first, last: split_by_time(months, first, last - 1),
                "The validation rows must include the month `last`. Use `<=`.",
            ),
            Mistake(
                lambda months, first, last: select_indices(
                    months < first, (months > first) & (months <= last)
                ),
                "The validation rows must include the month `first`. Use `>=`.",
            ),
            Mistake(
                lambda months, first, last: select_indices(months < first, months >= first),
                "The validation rows must stop at the month `last`.",
            ),
            Mistake(
                lambda months, first, last: select_indices(
                    (months < first) | (months > last), (months >= first) & (months <= last)
                ),
                "You also fit on months after the validation months. Fit only on the past.",
            ),
            Mistake(
                lambda months, first, last: [months < first, (months >= first) & (months <= last)],
                "These are arrays of True and False. Turn them into indices with `np.flatnonzero`.",
            ),
            Mistake(
                lambda months, first, last: [
                    months[rows] for rows in split_by_time(months, first, last)
                ],
                "These are the months themselves. Return their indices, with `np.flatnonzero`.",
            ),
        ],
        hints=[
            "Write each condition first. `months < first` is True for the rows to fit on.",
            "The second condition is `(months >= first) & (months <= last)`. Put each condition "
            "inside `np.flatnonzero(...)`.",
        ],
        success_message="Every validation row is later than every training row.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "38.1": ValueExercise(
        expected=[2.5, -0.5, -1],
        decimals=2,
        item_names=["the result for 14", "the result for the missing value", "the result for 0"],
        mistakes=[
            Mistake([2.4529, 0, -1.1619], "You impute the mean. This pipeline imputes the median."),
            Mistake(
                [2.1939, -0.5774, -1.0392],
                "The scaler comes second, so it sees five values. Impute before you take the mean.",
            ),
            Mistake(
                [1.2247, 0, -1.2247],
                "You take the median, mean and standard deviation from the new values. "
                "Take them from the training values.",
            ),
            Mistake(
                [2.5, 0.75, -1], "You impute the median of the new values. Use the training median."
            ),
            Mistake(
                [2.2361, -0.4472, -0.8944],
                "You divide the sum of squares by 4. `StandardScaler` divides by the count, 5.",
            ),
            Mistake(
                [0.625, -0.125, -0.25], "You divide by the variance. Take its square root first."
            ),
            Mistake([2.5, 2, -1], "The imputed value must be standardised too."),
            Mistake([2.5, 0, -1], "The median is not the mean, so it does not become 0."),
            Mistake([3, 0, -0.5], "You subtract the median. The scaler subtracts the mean."),
            Mistake([10, -2, -4], "Now divide by the standard deviation."),
        ],
        hints=[
            "Find three numbers from the training values: the median, and then the mean and the "
            "standard deviation of the imputed column.",
            "The imputed column is 2, 2, 2, 2, 12. Replace the new missing value in the same way. "
            "Then subtract the mean, and divide by the standard deviation.",
        ],
        success_message="New rows never change what a pipeline has learnt.",
    ),
    "38.2": FunctionExercise(
        reference=lambda groups, targets, new_groups: predict_group_median(
            groups, targets, new_groups
        ),
        cases=[
            (np.array(list("AAABB")), np.array([1.0, 2, 9, 20, 31]), np.array(list("BAB"))),
            (np.array(list("BABAB")), np.array([5.0, 40, 7, 50, 12]), np.array(list("CA"))),
            (np.array([7, 5, 7, 7]), np.array([1, 8, 2, 5]), np.array([5, 0, 7, 6])),
        ],
        mistakes=[
            Mistake(
                partial(predict_group_median, average=np.mean),
                "You use the mean. The best constant for the MAE is the median.",
            ),
            Mistake(
                partial(predict_group_median, default=NAN),
                "A new group gives NaN. Use the median of all the targets for it.",
            ),
            Mistake(
                partial(predict_group_median, default=0),
                "A new group gives 0. Use the median of all the targets for it.",
            ),
            Mistake(
                lambda groups, targets, new_groups: predict_group_median(
                    groups, targets, new_groups, default=targets.mean()
                ),
                "For a new group, use the median of all the targets, and not their mean.",
            ),
            Mistake(
                lambda groups, targets, new_groups: predict_group_median(
                    groups,
                    targets,
                    new_groups,
                    default=pd.Series(targets).groupby(groups).median().median(),
                ),
                "For a new group, use the median of all the targets, not of the groups' medians.",
            ),
            Mistake(
                lambda groups, targets, new_groups: predict_group_median(groups, targets, groups),
                "You predict the training rows. Return one value for each item of `new_groups`.",
            ),
            Mistake(
                lambda groups, targets, new_groups: predict_group_median(
                    groups, targets, new_groups, np.mean, np.median(targets)
                ),
                "You use the mean of each group. Use its median.",
            ),
        ],
        hints=[
            "`targets[groups == group]` selects the targets of one group. It can be empty.",
            "For each item of `new_groups`, select its targets. If there are none, use all the "
            "targets. Take `np.median` of the selection.",
        ],
        success_message="A baseline also needs an answer for a category that it has never seen.",
    ),
    "38.3": FunctionExercise(
        reference=lambda X_train, y_train, X_new: predict_scaled(X_train, y_train, X_new),
        cases=[
            (np.array([[1.0], [2], [3]]), np.array([10.0, 20, 30]), np.array([[4.0], [6]])),
            (
                np.array([[1.0, 100], [2, 400], [4, 200], [7, 900]]),
                np.array([3.0, 8, 6, 20]),
                np.array([[0.0, 500], [9, 100], [3, 300]]),
            ),
        ],
        mistakes=[
            Mistake(
                lambda X, y, X_new: (
                    Ridge().fit(standardise(X, X), y).predict(standardise(X_new, X_new))
                ),
                "The bug is still there: the scaler is fitted again, on the new rows.",
            ),
            Mistake(
                lambda X, y, X_new: Ridge().fit(standardise(X, X), y).predict(X_new),
                "The model was fitted to scaled rows, so the new rows must be scaled too.",
            ),
            Mistake(
                lambda X, y, X_new: Ridge().fit(X, y).predict(X_new),
                "You removed the scaler. Keep it: the regularisation of ridge depends on the "
                "scale.",
            ),
            Mistake(
                lambda X, y, X_new: predict_scaled(X, y, X_new, np.vstack([X, X_new])),
                "You fit the scaler on the training and new rows together. Use only `X_train`.",
            ),
        ],
        hints=[
            "Print `scaler.mean_` after each line that uses the scaler. Does it change?",
            "`fit_transform` learns new numbers each time. New rows need only `transform`.",
        ],
        success_message="Call `fit` on the training rows only. A pipeline does this for you.",
    ),
    "38.4": ValueExercise(
        expected=[7.749, 8.390],
        decimals=2,
        tolerance=0.011,
        item_names=["the MAE of the baseline", "the MAE of the pipeline"],
        mistakes=[
            Mistake([8.390, 7.749], "Check the order: the baseline first, then the pipeline."),
            Mistake([10.344, 10.882], "These are RMSEs. The task asks for the MAE."),
            Mistake([8.247, 8.390], "Your baseline uses the mean of each group. Use the median."),
            Mistake([69.442, 8.390], "Your baseline needs one median for each destination."),
            Mistake([8.556, 9.233], "These are training errors. Score September and October."),
            Mistake([6.972, 7.511], "You fit on the validation rows. Fit on January to August."),
            Mistake([7.957, 8.587], "You fit on the whole year. Fit on January to August."),
            Mistake([7.439, 8.124], "You fit on January to October. Stop at August."),
            Mistake([10.392, 10.843], "These are the test months. Score September and October."),
            Mistake([9.051, 9.598], "You score September to December. Stop at October."),
            Mistake([7.749, 8.149], "Your pipeline also uses `dest`. Leave that column out."),
        ],
        hints=[
            'Start with `train = air_times.query("month <= 8")`, and make the validation table in '
            "the same way. Exercise 38.2 gives the baseline.",
            "Put a `ColumnTransformer` with two tuples before `Ridge()`, in `make_pipeline`. Fit "
            "it "
            "on `train`. The MAE is the mean of the absolute residuals.",
        ],
        success_message="A baseline that uses the right column can be hard to beat.",
    ),
    "38.5": ChoiceExercise(
        correct="b",
        wrong={
            "a": "At 07:00, have all the flights of that day departed?",
            "c": "The mean over the whole year includes later flights, and this flight too.",
            "d": "The time in the air is known only after the flight has landed.",
        },
        hints=[
            "Imagine that you must compute each feature at 07:00 on the day of the flight.",
            "A feature may use the delays of other flights, if those flights have already ended.",
        ],
        success_message="What matters is when a value becomes known, and not its column's name.",
    ),
    "38.6": ChoiceExercise(
        correct="d",
        wrong={
            "a": "The pipelines were not fitted on the test set. But what was used to choose one?",
            "b": "The best of 40 scores is not a typical score. In which direction does it differ?",
            "c": "A split by time keeps the future out of the fitting. Does it keep it out of the "
            "choice between pipelines?",
        },
        hints=[
            "Every score contains some chance. What happens when you select the highest of 40?",
            "A set that is used to choose between models is a validation set, whatever its name.",
        ],
        success_message="Choose with validation sets, and use the test set once.",
    ),
    "38.7": MethodExercise(
        reference=search_by_time,
        run=run_search,
        stages=[
            Stage(
                "one value, two months",
                [make_search_case([1], [1, 1, 1, 2, 2])],
                "Fit on month 1, and take the mean absolute residual on month 2. Return a list.",
            ),
            Stage(
                "several months",
                [make_search_case([1], [1, 1, 2, 2, 2, 3, 4, 4])],
                "Validate on each month but the first, fit on all earlier months, and take the "
                "mean of the MAEs.",
            ),
            Stage(
                "months in any order, with gaps",
                [make_search_case([1], [9, 4, 6, 4, 9, 6, 4, 11])],
                "`np.unique(months)` gives the months that occur, sorted. Select rows by month.",
            ),
            Stage(
                "several values",
                [make_search_case([100, 0.5, 10], [1, 1, 1, 2, 2, 3, 3])],
                "Make a new model and a new list of MAEs for each value. Keep the order of "
                "`values`.",
            ),
            Stage(
                "the final model",
                [
                    make_search_case([100, 2, 30], [1, 1, 1, 1, 2, 2, 3, 3, 3], [[0.0], [10.0]]),
                    make_search_case([3, 900], [2, 1, 1, 1, 2, 2, 1, 3, 3], [[20.0], [1.0]]),
                ],
                "Take the value with the lowest mean error, and fit a new model on all the rows.",
            ),
        ],
        forbidden=["GridSearchCV", "RandomizedSearchCV", "cross_val_score", "cross_validate"],
        mistakes=[
            Mistake(
                partial(search_by_time, select_fit_rows=np.less_equal),
                "You also fit on the validation month. Fit only on the months before it.",
            ),
            Mistake(
                partial(search_by_time, select_fit_rows=np.not_equal),
                "You fit on all the other months, including later ones. Fit only on the past.",
            ),
            Mistake(
                partial(
                    search_by_time,
                    select_fit_rows=lambda months, month: months == months[months < month].max(),
                ),
                "You fit on only the previous month. Use all the earlier months.",
            ),
            Mistake(
                partial(search_by_time, compute_error=lambda residuals: np.mean(residuals**2)),
                "You square the residuals. The MAE uses their absolute values.",
            ),
            Mistake(
                partial(search_by_time, compute_error=np.mean),
                "Residuals of opposite signs cancel. Take their absolute values first.",
            ),
            Mistake(
                partial(
                    search_by_time,
                    average=lambda errors, row_counts: np.average(errors, weights=row_counts),
                ),
                "You take one mean over all rows. Take one MAE for each month, then their mean.",
            ),
            Mistake(
                partial(search_by_time, average=lambda errors, row_counts: errors[-1]),
                "You keep only the MAE of the last month. Take the mean over all the months.",
            ),
            Mistake(
                partial(search_by_time, select_best=np.argmax),
                "You select the largest error. The best value has the smallest.",
            ),
            Mistake(
                partial(search_by_time, select_best=lambda mean_errors: -1),
                "Your final model uses the last value. Use the one with the lowest mean error.",
            ),
            Mistake(
                partial(search_by_time, refit_last_month=False),
                "Your final model has not seen the last month. Fit it again, on all the rows.",
            ),
        ],
        hints=[
            "Use two loops: one over `values`, and inside it one over `np.unique(months)[1:]`.",
            "Fit on the rows where `months < month`, and validate where `months == month`. After "
            "both loops, `np.argmin(mean_errors)` is the index of the best value.",
        ],
        success_message="You have written a grid search with splits by time.",
    ),
    "38.8": ProjectExercise(
        mistakes=[
            Mistake(make_simple_pipeline(["hour", "dep_delay"]), describe_leak(["dep_delay"])),
            Mistake(make_simple_pipeline(["hour", "arr_delay"]), describe_leak(["arr_delay"])),
            Mistake(
                make_simple_pipeline(POST_DEPARTURE_COLUMNS), describe_leak(POST_DEPARTURE_COLUMNS)
            ),
            Mistake(make_simple_pipeline(["hour", "distance"]), GAIN_TOO_SMALL),
            Mistake(make_simple_pipeline(["hour", "humid"]), MISSING_VALUES),
            Mistake(make_simple_pipeline(["hour", "is_late"]), UNKNOWN_COLUMN),
            Mistake(make_simple_pipeline(["hour"], Ridge()), NO_PROBABILITIES),
            Mistake(make_simple_pipeline(["hour"], LogisticRegression), CLASS_AS_STEP),
            Mistake(LogisticRegression(), TEXT_COLUMN),
            Mistake(
                make_pipeline(
                    make_column_transformer((OneHotEncoder(), ["month"])), LogisticRegression()
                ),
                UNKNOWN_CATEGORY,
            ),
            Mistake(
                make_simple_pipeline(["hour"], FrozenEstimator(LogisticRegression())), FROZEN_STEP
            ),
        ],
        hints=[
            "Start with the simplest pipeline that runs: a `ColumnTransformer` that names its "
            "columns, and logistic regression. Then change one thing at a time.",
            "Impute and scale the hour and the weather, and encode `carrier` and `origin`. Compare "
            'candidates with `cross_val_score(..., cv=splits, scoring="roc_auc")`.',
        ],
        success_message="The predictions use neither delay column. Now write your report.",
    ),
}
