import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import preprocessing

from course_lib import features

matrices = arrays(float, (5, 3), elements=st.integers(-500, 500).map(lambda n: n / 8))


@pytest.mark.parametrize(
    ("p", "expected"),  # from Apache Mahout's unit tests
    [
        (2, [0.2672612419124244, 0.5345224838248488, 0.8017837257372732]),
        (1, [0.16666666666666666, 0.3333333333333333, 0.5]),
        (3, [0.30285343213869, 0.60570686427738, 0.90856029641607]),
        (np.inf, [0.3333333333333333, 0.6666666666666666, 1]),
        (0, [0.3333333333333333, 0.6666666666666666, 1]),
    ],
)
def test_normalize_gives_mahouts_values(p, expected):
    assert_allclose(features.normalize([1, 2, 3], p), expected, atol=1e-12)


@given(matrices, st.sampled_from([(1, "l1"), (2, "l2"), (np.inf, "max")]))
def test_normalize_agrees_with_scikit_learn_and_leaves_its_input(X, norm):
    X[0] = 0
    expected, given_sparse = preprocessing.normalize(X, norm[1]), sparse.csr_array(X)
    assert_allclose(features.normalize(X, norm[0]), expected)
    assert_allclose(features.normalize(given_sparse, norm[0]).toarray(), expected)
    assert_array_equal(given_sparse.toarray(), X)


def test_one_sparse_row_can_be_normalized():
    row = sparse.csr_array([[0, 3, 4]])[0]
    assert_allclose(features.normalize(row).toarray(), [0, 0.6, 0.8])


@given(matrices, matrices)
def test_scaling_agrees_with_scikit_learn(X, new):
    for scale, scaler in [
        (features.standardize, preprocessing.StandardScaler().fit(X)),
        (features.min_max, preprocessing.MinMaxScaler().fit(X)),
    ]:
        assert_allclose(scale(X), scaler.transform(X), atol=1e-9)
        assert_allclose(scale(new, like=X), scaler.transform(new), atol=1e-9)


def test_a_constant_column_becomes_zero_despite_rounding():
    assert_array_equal(features.standardize([[0.1]] * 7), np.zeros((7, 1)))


@given(matrices, st.integers(1, 4))
def test_polynomial_features_agree_with_scikit_learn(X, degree):
    expected = preprocessing.PolynomialFeatures(degree, include_bias=False).fit_transform(X)
    assert_allclose(features.polynomial_features(X, degree), expected)


def test_encodings():
    hair = pd.Series(["red", "black", "red", "blond"], index=[9, 3, 5, 1])
    expected = preprocessing.OneHotEncoder().fit_transform(hair.to_frame()).toarray()
    assert_array_equal(features.one_hot(hair), expected)
    assert_array_equal(features.one_hot(["b"], ["c", "b", "a"]), [[0, 1, 0]])
    assert_array_equal(features.ordinal(["L", "S"], ["S", "M", "L"]), [2, 0])


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (features.one_hot, (["a", None],), "Row 1 of values is missing"),
        (features.one_hot, ("red",), "list or one column"),
        (features.ordinal, (["S", "XL"], ["S"]), "Row 1 holds 'XL'"),
        (features.ordinal, (["S"], ["S", "S"]), "listed twice"),
        (features.standardize, (sparse.eye_array(3),), "sparse"),
        (features.min_max, ([[1, 2]], [[1]]), "2 columns"),
        (features.normalize, ([[1]], -1), "at least 0"),
        (features.polynomial_features, (np.ones((2, 100)), 10), "too many"),
        (features.polynomial_features, ([[1e100]], 5), "overflows"),
    ],
)
def test_bad_input_names_its_cause(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)
