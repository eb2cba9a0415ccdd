import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import pairwise

from course_lib.embedding import center_kernel, linear_kernel, polynomial_kernel, rbf_kernel

X, Y = np.split(np.random.default_rng(0).normal(size=(12, 3)), [7])


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array, np.ndarray.tolist])
@pytest.mark.parametrize(
    ("kernel", "parameters"),
    [
        (linear_kernel, {}),
        (polynomial_kernel, {}),
        (polynomial_kernel, {"degree": 2, "gamma": 1, "coef0": 0}),
        (rbf_kernel, {}),
        (rbf_kernel, {"gamma": 4}),
    ],
)
def test_agrees_with_scikit_learn(kernel, parameters, layout):
    reference = getattr(pairwise, kernel.__name__)
    assert_allclose(kernel(layout(X), **parameters), reference(X, **parameters))
    assert_allclose(kernel(layout(X), Y, **parameters), reference(X, Y, **parameters))


def test_rbf_far_from_the_origin():
    assert_allclose(rbf_kernel([[1.7e9], [1.7e9 + 1]]), [[1, 1 / np.e], [1 / np.e, 1]])


def test_centring_a_kernel_is_centring_its_features():
    K, mean = linear_kernel(X), X.mean(axis=0)
    assert_allclose(center_kernel(K), linear_kernel(X - mean))
    assert_allclose(center_kernel(linear_kernel(Y, X), like=K), linear_kernel(Y - mean, X - mean))
    assert_array_equal(K, linear_kernel(X))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: linear_kernel(X, Y[:, :2]), "same features"),
        (lambda: rbf_kernel(X, gamma=-1), "gamma"),
        (lambda: rbf_kernel(X, gamma=np.inf), "gamma"),
        (lambda: polynomial_kernel(X, degree=0.5), "degree"),
        (lambda: polynomial_kernel(X * 1e100), "overflows"),
        (lambda: center_kernel(linear_kernel(Y, X)), "like"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
