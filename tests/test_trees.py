"""The regression tree and gradient boosting, against scikit-learn and on awkward input."""

import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from course_lib import datasets
from course_lib.trees import BoostingClassifier, RegressionTree

FEATURES = ["hour", "weekday", "distance", "temp", "humid", "wind_speed", "precip", "visib"]
ESTIMATOR_CLASSES = [RegressionTree, BoostingClassifier]
X_SMALL, Y_SMALL = [[1, 5], [2, 3], [3, 8], [4, 1]], [0, 0, 1, 1]


@pytest.fixture(scope="module")
def flight_sets():
    flights = datasets.flights().dropna(subset=FEATURES)
    return flights[flights["month"] <= 8].sample(20_000, random_state=0), flights.query("month > 8")


def generate_data(seed, row_count=400):
    """Integer features, which scikit-learn's conversion to float32 leaves unchanged."""
    rng = np.random.default_rng(seed)
    X = rng.integers(-100, 100, size=(row_count, 4)).astype(float)
    return X, np.sin(X[:, 0] / 30) + X[:, 1] * X[:, 2] / 5000 + rng.normal(0, 0.5, row_count)


def assert_same_splits(model, reference, index=0, reference_index=0):
    node, expected = model.nodes_[index], reference.tree_
    assert node.value == pytest.approx(expected.value[reference_index, 0, -1])
    if expected.children_left[reference_index] < 0:
        assert node.feature is None
        return
    assert node.feature == expected.feature[reference_index]
    assert node.threshold == pytest.approx(expected.threshold[reference_index])
    assert_same_splits(model, reference, node.left, expected.children_left[reference_index])
    assert_same_splits(model, reference, node.right, expected.children_right[reference_index])


@parametrize_with_checks([RegressionTree(), BoostingClassifier(10, 0.5, min_samples_leaf=1)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("max_depth", "min_samples_leaf"), [(1, 1), (4, 10), (None, 15)])
def test_tree_has_the_splits_of_scikit_learn(seed, max_depth, min_samples_leaf):
    X, y = generate_data(seed)
    settings = {"max_depth": max_depth, "min_samples_leaf": min_samples_leaf}
    model = RegressionTree(**settings).fit(X, y)
    reference = DecisionTreeRegressor(**settings, random_state=0).fit(X, y)
    assert_same_splits(model, reference)
    X_new = generate_data(seed + 100)[0]
    np.testing.assert_allclose(model.predict(X_new), reference.predict(X_new))


def test_tree_on_binary_labels_has_the_gini_splits(flight_sets):
    X, y = flight_sets[0][FEATURES], flight_sets[0]["is_late"]
    settings = {"max_depth": 4, "min_samples_leaf": 50}
    reference = DecisionTreeClassifier(**settings, random_state=0).fit(X, y)
    assert_same_splits(RegressionTree(**settings).fit(X, y), reference)


def test_tie_goes_to_the_first_feature_and_the_lowest_threshold():
    root = RegressionTree(max_depth=1).fit([[1, 1], [2, 2], [3, 3]], [0.1, 0.7, 0.1]).nodes_[0]
    assert (root.feature, root.threshold) == (0, 1.5)


@pytest.mark.parametrize(
    ("X", "y", "expected"),
    [
        pytest.param([[3]], [7], [7], id="one row"),
        pytest.param([[1], [1]], [0, 1], [0.5, 0.5], id="constant column"),
        pytest.param([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], [0, 1, 1, 0], id="zero gain"),
        pytest.param([[1 + 2**-52], [1 + 2**-51]], [0, 1], [0, 1], id="adjacent floats"),
        pytest.param([[-1e140], [1e140]], [1e140, -1e140], [1e140, -1e140], id="largest values"),
    ],
)
def test_tree_on_degenerate_data(X, y, expected):
    assert RegressionTree().fit(X, y).predict(X).tolist() == expected


def test_constant_target_gives_one_leaf():
    assert len(RegressionTree().fit([[1], [2], [3]], [0.1] * 3).nodes_) == 1


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e100, 0), (1, 1e9)])
def test_splits_do_not_depend_on_the_units_of_y(scale, offset):
    X, y = generate_data(0)
    expected = RegressionTree(4, 10).fit(X, y).apply(X)
    actual = RegressionTree(4, 10).fit(X, y * scale + offset).apply(X)
    np.testing.assert_array_equal(actual, expected)


def test_tree_deeper_than_the_recursion_limit_can_be_fitted_and_pickled():
    X = np.arange(sys.getrecursionlimit() + 100)[:, None]
    y = X[:, 0] % 2  # Each split separates one row.
    model = pickle.loads(pickle.dumps(RegressionTree().fit(X, y)))
    np.testing.assert_array_equal(model.predict(X), y)


def test_max_features_draws_seeded_columns_at_each_node():
    X, y = generate_data(0)
    models = [RegressionTree(3, max_features=1, random_state=seed).fit(X, y) for seed in range(20)]
    assert {model.nodes_[0].feature for model in models} == {0, 1, 2, 3}
    assert len({node.feature for node in models[0].nodes_} - {None}) > 1
    repeated = RegressionTree(3, max_features=1, random_state=0).fit(X, y)
    np.testing.assert_array_equal(repeated.predict(X), models[0].predict(X))


def test_max_features_skips_constant_columns():
    X = np.column_stack([np.zeros((4, 9)), range(4)])
    assert RegressionTree(max_features=1).fit(X, Y_SMALL).predict(X).tolist() == Y_SMALL


@pytest.mark.parametrize("seed", range(3))
def test_boosting_equals_exact_boosting_when_each_value_has_a_bin(seed):
    X, targets = generate_data(seed)
    settings = {"n_estimators": 20, "learning_rate": 0.3, "max_depth": 2, "min_samples_leaf": 20}
    actual = BoostingClassifier(**settings).fit(X, targets > 0.5)
    expected = GradientBoostingClassifier(**settings, random_state=0).fit(X, targets > 0.5)
    np.testing.assert_allclose(actual.predict_proba(X), expected.predict_proba(X))


def test_boosting_matches_histogram_boosting_on_held_out_flights(flight_sets):
    train, held_out = flight_sets
    scores = []
    for model in [
        BoostingClassifier(),
        HistGradientBoostingClassifier(max_depth=3, early_stopping=False),
    ]:
        model.fit(train[FEATURES], train["is_late"])
        probabilities = model.predict_proba(held_out[FEATURES])[:, 1]
        scores.append(roc_auc_score(held_out["is_late"], probabilities))
    assert scores[0] == pytest.approx(scores[1], abs=0.01)
    assert scores[0] > roc_auc_score(held_out["is_late"], held_out["hour"]) + 0.05


def test_bins_have_equal_row_counts_despite_an_outlier():
    column = np.append(np.arange(99), 1e9)
    model = BoostingClassifier(1, max_bins=4).fit(column[:, None], column > 50)
    assert model.bin_edges_[0].tolist() == [24.5, 49.5, 74.5]


@pytest.mark.parametrize("sign", [1, -1])
def test_frequent_extreme_value_has_its_own_bin(sign):
    X = sign * np.append(np.zeros(900), np.arange(1, 101))[:, None]
    y = X[:, 0] != 0
    np.testing.assert_array_equal(BoostingClassifier(20, 1, max_bins=4).fit(X, y).predict(X), y)


def test_boosting_stays_finite_on_separable_classes_with_text_labels():
    labels = ["on time", "on time", "late", "late"]
    model = BoostingClassifier(200, 1, min_samples_leaf=1).fit(X_SMALL, labels)
    assert model.predict(X_SMALL).tolist() == labels
    assert np.abs(model.decision_function(X_SMALL)).max() < 20


def test_boosting_on_constant_columns_predicts_the_prior():
    model = BoostingClassifier().fit(np.ones((50, 2)), np.arange(50) < 10)
    np.testing.assert_allclose(model.predict_proba([[0, 9]]), [[0.8, 0.2]])


@pytest.mark.parametrize("estimator_class", ESTIMATOR_CLASSES)
@pytest.mark.parametrize("convert", [np.ndarray.tolist, pd.DataFrame, sparse.coo_array])
def test_container_does_not_change_the_result(estimator_class, convert):
    X, targets = generate_data(0, row_count=60)
    expected = estimator_class().fit(X, targets > 0).predict(X)
    labels = pd.Series(targets > 0, index=range(60, 0, -1))
    actual = estimator_class().fit(convert(X), labels).predict(convert(X))
    np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("estimator_class", ESTIMATOR_CLASSES)
@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1], [np.nan]], [0, 1], "Row 1 of X.*NaN"),
        (pd.DataFrame({"carrier": ["UA", "AA"]}), [0, 1], "Column 'carrier' of X holds text"),
        ([1, 2], [0, 1], "X is 1D"),
        ([[1], [2]], [0, np.nan], "Row 1 of y.*NaN"),
        ([[1], [2]], [0, 1, 1], "y has 3 entries"),
    ],
)
def test_invalid_data_is_refused(estimator_class, X, y, message):
    with pytest.raises(ValueError, match=message):
        estimator_class().fit(X, y)


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (RegressionTree(), ["a", "a", "b", "b"], "y holds text"),
        (RegressionTree(max_depth=0), Y_SMALL, "max_depth.*not 0"),
        (RegressionTree(max_features="sqrt"), Y_SMALL, "max_features.*not 'sqrt'"),
        (RegressionTree(min_samples_leaf=0.1), Y_SMALL, "min_samples_leaf.*not 0.1"),
        (RegressionTree(random_state=-1), Y_SMALL, "random_state.*not -1"),
        (BoostingClassifier(), [0, 1, 2, 2], "y has 3 classes"),
        (BoostingClassifier(), [1, 1, 1, 1], "one class"),
        (BoostingClassifier(n_estimators=0), Y_SMALL, "n_estimators.*not 0"),
        (BoostingClassifier(learning_rate=0), Y_SMALL, "learning_rate=0"),
        (BoostingClassifier(learning_rate=np.inf), Y_SMALL, "learning_rate=inf"),
        (BoostingClassifier(max_depth=-1), Y_SMALL, "max_depth.*not -1"),
        (BoostingClassifier(max_bins=1), Y_SMALL, "max_bins.*not 1"),
        (BoostingClassifier(max_bins=257), Y_SMALL, "max_bins=257"),
    ],
)
def test_invalid_target_or_hyperparameter_is_refused(model, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X_SMALL, y)


@pytest.mark.parametrize("estimator_class", ESTIMATOR_CLASSES)
def test_reordered_columns_are_refused(estimator_class):
    table = pd.DataFrame(X_SMALL, columns=["hour", "humid"])
    with pytest.raises(ValueError, match="same order"):
        estimator_class().fit(table, Y_SMALL).predict(table[["humid", "hour"]])
