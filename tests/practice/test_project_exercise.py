"""Exercise 38.8, which scores a learner's pipeline and detects leakage by behaviour."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from course_lib import datasets
from course_lib.practice import check

COLUMNS = ["hour", "distance", "temp", "humid", "wind_speed", "precip", "visib"]


def build_pipeline(add_features=None, columns=COLUMNS):
    return make_pipeline(
        FunctionTransformer(add_features),
        make_column_transformer((SimpleImputer(), columns)),
        StandardScaler(),
        LogisticRegression(),
    )


def test_feedback_reports_the_test_auc_and_the_baseline():
    flights = datasets.flights()
    train = flights[flights["month"] <= 10].sample(20_000, random_state=0)
    test = flights[flights["month"] > 10].sample(20_000, random_state=0)
    risks = build_pipeline().fit(train, train["is_late"]).predict_proba(test)[:, 1]
    baseline = test["hour"].map(train.groupby("hour")["is_late"].mean())

    feedback = check("38.8", build_pipeline())
    assert feedback
    assert f"your AUC is {roc_auc_score(test['is_late'], risks):.3f}" in feedback.message
    assert f"baseline's is {roc_auc_score(test['is_late'], baseline):.3f}" in feedback.message


@pytest.mark.parametrize(
    ("compute_feature", "leaked", "unused"),
    [
        (lambda table: table["dep_delay"] > 15, "dep_delay", "arr_delay"),
        (
            lambda table: table.groupby(["month", "day"])["arr_delay"].transform("mean"),
            "arr_delay",
            "dep_delay",
        ),
    ],
)
def test_derived_feature_is_traced_to_the_leaked_column(compute_feature, leaked, unused):
    pipeline = build_pipeline(
        lambda table: table.assign(extra=compute_feature), [*COLUMNS, "extra"]
    )
    feedback = check("38.8", pipeline)
    assert not feedback
    assert leaked in feedback.message
    assert unused not in feedback.message


def test_random_predictions_are_not_reported_as_leakage():
    rng = np.random.default_rng(0)
    pipeline = build_pipeline(lambda table: table.assign(distance=rng.random(len(table))))
    assert "different predictions for the same flights" in check("38.8", pipeline).message


def test_check_modifies_neither_the_answer_nor_its_cached_tables():
    def overwrite_hour(table):
        table["hour"] = 0
        return table

    pipeline = build_pipeline()
    expected = check("38.8", pipeline)
    check("38.8", build_pipeline(overwrite_hour))
    assert check("38.8", pipeline) == expected
    assert not hasattr(pipeline[-1], "coef_")


def test_earlier_fit_is_discarded():
    test = datasets.flights().query("month == 12")
    fitted = build_pipeline().fit(test, test["is_late"])
    assert check("38.8", fitted) == check("38.8", build_pipeline())
