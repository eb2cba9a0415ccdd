import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import decomposition
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from course_lib import datasets
from course_lib.embedding import PCA, TruncatedSVD

tables = arrays(
    float, array_shapes(min_dims=2, max_dims=2, min_side=2), elements=st.integers(-3, 3)
)
layouts = pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
shapes = pytest.mark.parametrize("shape", [(60, 8), (8, 60), (400, 250), (250, 400)])


def generate_counts(shape):
    rng = np.random.default_rng(0)
    return rng.poisson(3 / np.arange(1, shape[1] + 1) ** 0.5, shape).astype(float)


@parametrize_with_checks([PCA(), TruncatedSVD()])
def test_behaves_as_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_iris_as_published_for_r_and_matlab():
    pca = PCA().fit(datasets.iris().drop(columns="species"))
    variances = [4.22824171, 0.24267075, 0.0782095, 0.02383509]
    axes = [
        [0.36138659, -0.08452251, 0.85667061, 0.3582892],
        [0.65658877, 0.73016143, -0.17337266, -0.07548102],
    ]
    assert_allclose(pca.explained_variance_, variances, atol=1e-7)
    assert_allclose(pca.explained_variance_ratio_[:2], [0.92461872, 0.05306648], atol=1e-7)
    assert_allclose(pca.components_[:2], axes, atol=1e-7)
    assert_allclose(pca.mean_, [5.84333333, 3.05733333, 3.758, 1.19933333], atol=1e-7)


@shapes
@layouts
@pytest.mark.parametrize("offset", [0, 100])
@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (PCA(5), decomposition.PCA(5, svd_solver="full")),
        (TruncatedSVD(5), decomposition.TruncatedSVD(5, algorithm="arpack", random_state=0)),
    ],
)
def test_agrees_with_scikit_learn(actual, expected, offset, layout, shape):
    X = generate_counts(shape) + offset
    assert_allclose(actual.fit_transform(layout(X)), expected.fit_transform(X), atol=1e-5)
    assert_allclose(actual.transform(layout(X[:3] * 2)), expected.transform(X[:3] * 2), atol=1e-5)
    for name in ("singular_values_", "explained_variance_", "explained_variance_ratio_"):
        assert_allclose(getattr(actual, name), getattr(expected, name), rtol=1e-6)


@shapes
@layouts
def test_far_from_the_origin(layout, shape):
    X = generate_counts(shape)
    far = X + np.where(np.arange(shape[1]) < 3, 1.7e12, 0)
    assert_allclose(PCA(3).fit(layout(far)).transform(far), PCA(3).fit_transform(X), atol=1e-6)


def test_small_axes_survive_beside_a_column_in_huge_units():
    X = np.random.default_rng(0).normal(size=(200, 4)) * [1, 1e9, 2, 0.1]
    expected = decomposition.PCA(svd_solver="full").fit(X).explained_variance_
    assert_allclose(PCA().fit(X).explained_variance_, expected, rtol=1e-5)
    with pytest.raises(ValueError, match="Column 1 is so much larger"):
        PCA().fit(sparse.csr_array(X))


@layouts
@given(X=tables)
def test_all_the_axes_are_orthonormal_and_lose_nothing(layout, X):
    for model in (PCA(), TruncatedSVD(min(X.shape))):
        coordinates = model.fit_transform(layout(X))
        assert_allclose(model.components_ @ model.components_.T, np.eye(min(X.shape)), atol=1e-9)
        assert_allclose(model.inverse_transform(coordinates), X, atol=1e-9)
        varies = np.ptp(X, axis=0).any()
        assert model.explained_variance_ratio_.sum() == pytest.approx(float(varies))


@given(tables)
def test_the_order_of_the_rows_changes_no_axis(X):
    assert_allclose(PCA().fit(X[::-1]).components_, PCA().fit(X).components_, atol=1e-7)


@layouts
def test_constant_data_has_no_variance(layout):
    pca = PCA(2).fit(layout(np.full((300, 200), 0.1)))
    assert_array_equal(pca.explained_variance_, 0)
    assert_array_equal(pca.explained_variance_ratio_, 0)


def test_the_same_on_every_run_and_with_any_number_of_threads():
    X = sparse.csr_array(generate_counts((600, 400)))
    with threadpool_limits(1):
        first, second = (TruncatedSVD(10).fit_transform(X) for _ in range(2))
    with threadpool_limits(2):
        assert_allclose(TruncatedSVD(10).fit_transform(X), first, atol=1e-7)
    assert_array_equal(first, second)


@pytest.mark.parametrize("model", [PCA(3), TruncatedSVD(3)])
def test_sparse_input_stays_sparse_and_unchanged(model):
    X = sparse.random_array((10_000, 5000), density=0.002, format="csr", rng=0)
    X.data /= 1 + X.indices
    before = X.data.copy()
    tracemalloc.start()
    model.fit_transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6  # A dense copy would take 400 MB.
    assert_array_equal(X.data, before)


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (PCA(), [[1, 2], [np.nan, 3]], "Row 1.*NaN"),
        (PCA(), [[1, 2]], "two rows"),
        (PCA(3), np.eye(2), "n_components=3 must be at most n_samples=2"),
        (PCA(0.9), np.eye(2), "an integer"),
        (PCA(), sparse.eye_array(50_000), "limit"),
    ],
)
def test_bad_input_is_refused(model, X, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X)


def test_inverse_transform_requires_coordinates():
    with pytest.raises(ValueError, match="Pass coordinates"):
        PCA(2).fit(np.eye(3)).inverse_transform(np.eye(3))


@pytest.mark.parametrize("n_copies", [1, 12])
def test_many_axes_of_text_with_repeated_singular_values(n_copies):
    # Each block stands for a message, in words of its own, that was sent many times.
    X = sparse.block_diag(
        [sparse.csr_array(generate_counts((700, 600))), *[np.full((40, 1), 5)] * n_copies],
        format="csr",
    )
    expected = np.linalg.svd(X.toarray(), compute_uv=False)[:40]
    assert np.isclose(expected, 5 * np.sqrt(40)).sum() == n_copies
    assert_allclose(TruncatedSVD(40).fit(X).singular_values_, expected)
