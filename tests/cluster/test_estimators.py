"""What every clustering estimator must do."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from course_lib.cluster import Canopy, FuzzyKMeans, KMeans, MiniBatchKMeans, inertia, nearest_centre

KMEANS_CLASSES = [KMeans, MiniBatchKMeans, FuzzyKMeans]
ESTIMATORS = [estimator_class(3, random_state=0) for estimator_class in KMEANS_CLASSES] + [
    Canopy(1.5, 1.2)
]


def get_expected_failures(estimator):
    if not isinstance(estimator, KMeans | MiniBatchKMeans):
        return {}
    reason = "a seed draws other rows from a shuffled, weighted table than from a repeated one"
    return {f"check_sample_weight_equivalence_on_{x}_data": reason for x in ("dense", "sparse")}


# The checks fit noise and repeated rows, of which the estimators rightly warn.
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks(ESTIMATORS, expected_failed_checks=get_expected_failures)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_value_that_is_not_finite_is_rejected_by_row(to_matrix, estimator, value):
    with pytest.raises(ValueError, match="Row 2 "):
        clone(estimator).fit(to_matrix([0, 1, value, 3]))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_sparse_and_dense_agree_and_stay_unchanged(estimator):
    X = make_blobs(300, 3, random_state=0)[0]
    stored = sparse.csr_array(X)
    dense_model, sparse_model = clone(estimator).fit(X), clone(estimator).fit(stored)
    assert_array_equal(dense_model.labels_, sparse_model.labels_)
    assert_allclose(dense_model.cluster_centers_, sparse_model.cluster_centers_, atol=1e-6)
    assert_array_equal(stored.toarray(), X)


@pytest.mark.parametrize(
    "estimator", [*ESTIMATORS[:2], FuzzyKMeans(3, m=1.01, random_state=0), Canopy(9, 9)]
)
def test_sparse_data_is_never_made_dense(estimator, documents):
    X = sparse.hstack([sparse.vstack([documents[0]] * 10), sparse.csr_array((4000, 22_000))])
    tracemalloc.start()
    clone(estimator).fit(X).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * X.shape[0] * X.shape[1] / 10


@pytest.mark.parametrize("estimator", [*ESTIMATORS[:3], Canopy(12, 10)])
def test_the_number_of_threads_does_not_matter(estimator):
    X = make_blobs(12_000, 20, cluster_std=1.2, random_state=0)[0]
    models = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            models.append(clone(estimator).fit(X))
    assert_array_equal(models[0].labels_, models[1].labels_)
    assert_allclose(models[0].cluster_centers_, models[1].cluster_centers_, rtol=0, atol=1e-12)


@pytest.mark.parametrize("estimator_class", KMEANS_CLASSES)
@pytest.mark.parametrize("seed", [int, np.random.default_rng, np.random.RandomState])
def test_each_kind_of_seed_repeats(estimator_class, seed, iris):
    first, second = (estimator_class(6, random_state=seed(7)).fit(iris) for _ in range(2))
    assert_array_equal(first.cluster_centers_, second.cluster_centers_)


@pytest.mark.parametrize("estimator_class", KMEANS_CLASSES)
def test_a_canopy_gives_the_start_and_the_count(estimator_class, iris):
    unfitted, fitted = Canopy(3, 2), Canopy(3, 2).fit(iris)
    expected = (
        estimator_class(init=fitted.cluster_centers_, random_state=0).fit(iris).cluster_centers_
    )
    for canopy in (unfitted, fitted):
        assert_array_equal(
            estimator_class(init=canopy, random_state=0).fit(iris).cluster_centers_, expected
        )
    assert not hasattr(unfitted, "cluster_centers_")
    with pytest.raises(ValueError, match=f"init gives {len(expected)} centres.*Leave n_clusters"):
        estimator_class(20, init=fitted).fit(iris)


@pytest.mark.parametrize("estimator_class", KMEANS_CLASSES)
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_clusters": 0}, "n_clusters"),
        ({"n_clusters": 2.5}, "n_clusters"),
        ({"n_clusters": 151}, "Lower n_clusters"),
        ({"init": "best"}, "Unknown init"),
        ({"init": [[1, 2]]}, "2 columns"),
        ({"max_iter": 0}, "max_iter"),
        ({"tol": -1}, "tol"),
        ({"random_state": "seven"}, "random_state"),
    ],
)
def test_bad_settings_are_rejected(estimator_class, settings, message, iris):
    with pytest.raises(ValueError, match=message):
        estimator_class(**settings).fit(iris)


@pytest.mark.parametrize("weights", [[1, -1, 1], [1, np.nan, 1], [0, 0, 0], [1, 1]])
def test_bad_weights_are_rejected(weights):
    with pytest.raises(ValueError, match="weight"):
        KMeans(2).fit([[0], [1], [2]], sample_weight=weights)


@pytest.mark.parametrize(
    "function",
    [
        nearest_centre,
        inertia,
        *(lambda X, c, f=estimator_class: f(init=c).fit(X) for estimator_class in KMEANS_CLASSES),
    ],
)
def test_centres_whose_named_columns_are_in_another_order_are_rejected(function):
    X = pd.DataFrame({"age": [20, 21, 60, 61], "pay": [1000, 1100, 4000, 4100]})
    function(X, X.iloc[[0, 2]])
    with pytest.raises(ValueError, match="different orders"):
        function(X, X.iloc[[0, 2], ::-1])
