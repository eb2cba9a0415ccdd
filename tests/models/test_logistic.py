import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import linprog
from sklearn import datasets, linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from course_lib.features import polynomial_features
from course_lib.models import LogisticRegression

LINE, SIDES = [[-2], [-1], [1], [2]], [0, 0, 1, 1]


def fit_reference(X, y, C=1.0, solver="newton-cholesky"):
    return linear_model.LogisticRegression(alpha=1 / C, solver=solver, tol=1e-11).fit(X, y)


def generate_classes(n_rows, n_columns, n_classes, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    scores = X[:, :5] @ rng.normal(size=(min(5, n_columns), n_classes))
    return X, (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


@parametrize_with_checks([LogisticRegression()])
def test_behaves_as_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_hours_of_study_as_r_fits_wikipedias_example():
    hours = np.array([2, 3, 4, 5, 6, 7, 7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 18, 19, 20, 22]) / 4
    passed = [0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1, 1, 1, 1]
    model = LogisticRegression(C=np.inf).fit(hours[:, None], passed)
    assert_allclose([model.intercept_[0], model.coef_[0, 0]], [-4.077713, 1.504645], atol=1e-6)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
@pytest.mark.parametrize("C", [0.01, 1, 100])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_agrees_with_scikit_learn_on_unscaled_columns(name, C, layout):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    actual, expected = LogisticRegression(C).fit(layout(X), y), fit_reference(X, y, C)
    assert_allclose(actual.coef_, expected.coef_, atol=1e-5)
    assert_allclose(actual.decision_function(X), expected.decision_function(X), atol=1e-4)
    assert_allclose(actual.predict_proba(X), expected.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("n_columns", [6, 220])
def test_without_a_penalty_units_and_origin_change_no_probability(n_columns, n_classes):
    X, y = generate_classes(3000, n_columns, n_classes)
    odd = X * np.geomspace(1e-8, 1e8, n_columns)
    odd[:, -2] += 1e14
    expected = fit_reference(X, y, np.inf, "newton-cg").predict_proba(X)
    assert_allclose(LogisticRegression(np.inf).fit(odd, y).predict_proba(odd), expected, atol=1e-5)


def test_repeated_constant_and_rare_columns():
    X, y = generate_classes(5000, 3, 2)
    rare = np.zeros(len(X))
    rare[[*np.flatnonzero(y)[:2], np.flatnonzero(y == 0)[0]]] = 1
    expected = fit_reference(np.c_[X, rare], y, np.inf).predict_proba(np.c_[X, rare])
    X = np.c_[X, rare, 1 - rare, X[:, 0], np.full(len(X), 0.1), np.zeros(len(X))]
    assert_allclose(LogisticRegression(np.inf).fit(X, y).predict_proba(X), expected, atol=1e-6)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_sparse_text_with_50_000_columns_needs_no_hessian(n_classes):
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=1500)
    terms = (rng.zipf(1.2, (len(y), 30)) + y[:, None]) % 50_000
    rows = np.repeat(np.arange(len(y)), 30)
    X = sparse.csr_array((np.ones(terms.size), (rows, terms.ravel())), shape=(len(y), 50_000)) / 5
    tracemalloc.start()
    actual = LogisticRegression().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6  # A dense X would take 600 MB, and a Hessian 20 GB.
    assert_allclose(actual.coef_, fit_reference(X, y, solver="newton-cg").coef_, atol=1e-5)


@given(st.integers(0, 10_000), st.integers(2, 4), st.sampled_from([1e-3, 1, 1e4]))
def test_the_gradient_is_zero_at_the_answer(seed, n_classes, C):
    X, y = generate_classes(30, 3, n_classes, seed)
    y[:n_classes] = range(n_classes)
    model = LogisticRegression(C).fit(X, y)
    errors = (model.predict_proba(X) - np.eye(n_classes)[y])[:, -len(model.coef_) :]
    assert_allclose(errors.T @ X + model.coef_ / C, 0, atol=1e-5)
    assert_allclose(errors.sum(axis=0), 0, atol=1e-5)


def test_a_penalty_bounds_separable_weights_and_huge_scores_do_not_overflow():
    model = LogisticRegression(C=1).fit(LINE, SIDES)
    assert model.coef_[0, 0] == pytest.approx(1.006594, abs=1e-6)
    assert_array_equal(model.predict_proba([[-800], [800]]), [[1, 0], [0, 1]])


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (LINE, SIDES),
        ([[-1], [0], [0], [1]], SIDES),
        ([[0], [1], [2]], [0, 1, 2]),
        datasets.load_iris(return_X_y=True),
        datasets.load_breast_cancer(return_X_y=True),
        (sparse.eye_array(300), np.arange(300) % 2),
    ],
    ids=["line", "touching", "three", "one class of three", "cancer", "sparse"],
)
def test_without_a_penalty_separable_classes_are_named(X, y):
    with pytest.warns(ConvergenceWarning, match="classes are separable"):
        model = LogisticRegression(C=np.inf).fit(X, y)
    assert np.isfinite(model.coef_).all()
    assert model.score(X, y) >= 0.75


@pytest.mark.parametrize("seed", range(30))
def test_warns_exactly_when_a_linear_programme_finds_a_separating_line(seed, recwarn):
    X, y = generate_classes(14, 2, 2, seed)
    X, y[:2] = X.round(), [0, 1]
    margins = np.c_[X, np.ones(len(X))] * (2 * y - 1)[:, None]
    best = linprog(-margins.sum(axis=0), -margins, np.zeros(len(X)), bounds=(-1, 1))
    LogisticRegression(np.inf).fit(X, y)
    reported = ["classes are separable" in str(warning.message) for warning in recwarn]
    assert reported == ([True] if best.fun < -1e-7 else [])


@pytest.mark.parametrize("outlier", [1e3, 1e6, 1e9])
def test_a_far_point_on_its_own_side_is_not_separation(outlier):
    X, y = [[0], [1], [2], [3]], [0, 1, 0, 1]
    model = LogisticRegression(np.inf).fit([*X, [outlier]], [*y, 1])
    assert_allclose(model.coef_, fit_reference(X, y, np.inf).coef_, atol=1e-6)


def test_warns_at_max_iter():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        LogisticRegression(max_iter=1).fit(LINE, SIDES)


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pd.Categorical])
@pytest.mark.parametrize("labels", [["yes", "yes", "no", "no"], [True, True, False, False]])
def test_labels_come_back_as_given(column, labels):
    model = LogisticRegression().fit(LINE, column(labels))
    assert list(model.classes_) == sorted(set(labels))
    assert list(model.predict(LINE)) == labels


@pytest.mark.parametrize(
    ("C", "y", "message"),
    [
        (0, SIDES, "C .* at least"),
        (np.nan, SIDES, "C .* at least"),
        (1, [1, 1, 1, 1], "one class"),
        (1, [0, 1], "each of the 4 rows"),
        (1, ["a", np.nan, "b", "b"], "Row 1 of y is missing"),
        (1, pd.Series(["a", "b", None, "b"]), "Row 2 of y is missing"),
        (1, [0.1, 0.2, 0.3, 0.4], "continuous"),
    ],
)
def test_bad_input_is_refused(C, y, message):
    with pytest.raises(ValueError, match=message):
        LogisticRegression(C).fit(LINE, y)


def test_a_label_for_every_row_is_refused_before_it_fills_the_memory():
    with pytest.raises(ValueError, match="limit is 1,000"):
        LogisticRegression().fit(np.zeros((50_000, 1)), np.arange(50_000))


def test_hundreds_of_unscaled_columns_that_nearly_repeat_each_other():
    X, y = datasets.load_breast_cancer(return_X_y=True)
    X = polynomial_features(X[:, :22], 2)
    model = LogisticRegression().fit(X, y)
    gradient = (model.predict_proba(X)[:, 1] - y) @ X + model.coef_[0]
    assert_allclose(gradient / np.linalg.norm(X, axis=0), 0, atol=1e-7)


@pytest.mark.parametrize("seed", range(8))
def test_hundreds_of_near_repeats_and_one_outlier(seed):
    rng = np.random.default_rng(seed + 1)
    causes, y = generate_classes(600, 3, 2, seed)
    X = causes @ rng.normal(size=(3, 250)) + rng.normal(scale=1e-4, size=(600, 250))
    X[0] *= 1e5
    model = LogisticRegression(1e6).fit(X, y)
    p = model.predict_proba(X)[:, 1]
    X = np.c_[X, np.ones(len(X))]
    penalty = np.append(np.full(250, 1e-6), 0)
    gradient = (p - y) @ X + penalty * np.append(model.coef_, 0)
    hessian = X.T * (p * (1 - p)) @ X + np.diag(penalty)
    assert gradient @ np.linalg.solve(hessian, gradient) < 1e-6  # Twice the loss left to gain.
