import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition
from sklearn.datasets import make_circles
from sklearn.utils.estimator_checks import parametrize_with_checks

from course_lib.embedding import PCA, KernelPCA, fix_signs

POINTS = np.random.default_rng(0).normal(size=(1600, 4)) * [3, 2, 1, 0.5]


@parametrize_with_checks([KernelPCA()])
def test_behaves_as_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
@pytest.mark.parametrize("n_rows", [40, 400])
def test_agrees_with_scikit_learn_on_old_and_new_points(kernel, n_rows):
    old, new = np.split(POINTS, [n_rows])
    actual = KernelPCA(3, kernel=kernel, gamma=0.1)
    expected = decomposition.KernelPCA(3, kernel=kernel, gamma=0.1, eigen_solver="dense")
    assert_allclose(actual.fit_transform(old), expected.fit_transform(old), atol=1e-6)
    assert_allclose(actual.eigenvalues_, expected.eigenvalues_)
    assert_allclose(actual.transform(new), expected.transform(new), atol=1e-6)


def test_the_linear_kernel_gives_pca_even_far_from_the_origin():
    X = POINTS[:300]
    coordinates = KernelPCA(6, kernel="linear").fit(X + 1e9).transform(X + 1e9)
    assert_allclose(coordinates[:, :4], fix_signs(PCA().fit_transform(X)), atol=1e-5)
    assert_array_equal(coordinates[:, 4:], 0)


@pytest.mark.parametrize("n_rows", [100, 400])
@pytest.mark.parametrize("k", [1, 2, 4])
def test_perfect_circles_have_equal_eigenvalues_yet_stable_axes(n_rows, k):
    X, _ = make_circles(n_rows, factor=0.3, random_state=0)
    model = KernelPCA(k, gamma=2)
    coordinates = model.fit_transform(X)
    expected = decomposition.KernelPCA(k, kernel="rbf", gamma=2, eigen_solver="dense").fit(X)
    assert_allclose(model.eigenvalues_, expected.eigenvalues_)
    assert_allclose(model.fit_transform(X * (1 + 1e-15) + 0.1), coordinates, atol=1e-6)


@pytest.mark.parametrize("gamma", [0, 1e-6, 300, 1e9])
def test_extreme_widths_give_the_right_eigenvalues(gamma):
    X = POINTS[:300]
    expected = decomposition.KernelPCA(kernel="rbf", gamma=gamma).fit(X).eigenvalues_
    model = KernelPCA(gamma=gamma).fit(X)
    assert_allclose(model.eigenvalues_, np.append(expected, [0, 0])[:2], atol=1e-7)
    assert np.isfinite(model.transform(POINTS[-5:])).all()


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (KernelPCA(), np.zeros((20_001, 1)), "3.2 GB; the limit is 20,000 rows"),
        (KernelPCA(kernel="gauss"), np.eye(3), "kernel='gauss' must be"),
        (KernelPCA(4), np.eye(3), "n_components=4 must be at most n_samples=3"),
        (KernelPCA(), [[0], [np.inf]], "Row 1"),
    ],
)
def test_bad_input_is_refused(model, X, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X)
