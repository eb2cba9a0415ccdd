import numpy as np
import pytest
import sklearn.cluster
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_digits, make_blobs
from sklearn.exceptions import ConvergenceWarning

from course_lib.cluster import KMeans, inertia, kmeans_plus_plus, nearest_centre, sums_and_counts
from course_lib.cluster.points import Points, RunningSums


def run_reference_lloyd(X, centres):
    """The textbook loop. Returns None if a cluster becomes empty."""
    labels = None
    while True:
        previous, labels = labels, ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        if np.array_equal(previous, labels):
            return labels
        if len(set(labels)) < len(centres):
            return None
        centres = np.array([X[labels == j].mean(axis=0) for j in range(len(centres))])


@pytest.mark.parametrize(
    "sizes",
    [
        [9],
        [4, 5],
        [4, 4, 1],
        [1, 2, 1, 5],
        [1, 1, 1, 2, 4],
        [1, 1, 1, 1, 1, 4],
        [1, 1, 1, 1, 1, 2, 2],
        [1, 1, 1, 1, 1, 1, 2, 1],
        [1] * 9,
    ],
)
def test_cluster_sizes_from_mahouts_unit_tests(to_matrix, mahout_points, sizes):
    model = KMeans(init=mahout_points[: len(sizes)]).fit(to_matrix(mahout_points))
    assert np.bincount(model.labels_).tolist() == sizes


@given(
    seed=st.integers(0, 10**6),
    n_rows=st.sampled_from([12, 100, 1500]),
    n_columns=st.integers(2, 5),
    k=st.integers(1, 9),
    offset=st.sampled_from([0, 1.7e9]),
    is_sparse=st.booleans(),
)
def test_equals_the_plain_loop_on_grids_full_of_ties(seed, n_rows, n_columns, k, offset, is_sparse):
    rng = np.random.default_rng(seed)
    X = rng.integers(12, size=(n_rows, n_columns)) + float(offset)
    expected = run_reference_lloyd(X, X[:k])
    assume(expected is not None)
    data = sparse.csr_array(X) if is_sparse else X
    model = KMeans(init=X[:k]).fit(data)
    assert_array_equal(model.labels_, expected)
    assert_array_equal(model.predict(data), expected)


@pytest.mark.parametrize("unit", [1e-30, 1e-9, 1, 1e7, 1e30])
@pytest.mark.parametrize("n_columns", [1, 3, 150])
def test_equals_the_plain_loop_on_differences_below_float32_precision(n_columns, unit):
    rng = np.random.default_rng(0)
    grid = rng.integers(12, size=(600, n_columns)) + rng.normal(0, 1e-7, (600, n_columns))
    X = unit * np.vstack([grid, grid[:, ::-1] / 50 + 300])
    start = X[np.r_[:3, 600:603]]
    for passes in [1, 1000]:
        model = KMeans(init=start, max_iter=passes).fit(X)
        nearest = ((X[:, None] - model.cluster_centers_) ** 2).sum(axis=2).argmin(axis=1)
        assert_array_equal(model.labels_, nearest)
    assert_array_equal(model.labels_, run_reference_lloyd(X, start))


@pytest.mark.parametrize("seed", range(10))
def test_equals_the_plain_loop_on_decimals(to_matrix, iris, seed):
    start = np.random.default_rng(seed).permutation(np.unique(iris, axis=0))[:6]
    assert_array_equal(
        KMeans(init=start).fit(to_matrix(iris)).labels_, run_reference_lloyd(iris, start)
    )


@pytest.mark.parametrize("settings", [{"tol": 0}, {"tol": 0.01}, {"tol": 0, "max_iter": 3}])
@pytest.mark.parametrize("name", ["digits", "blobs"])
def test_equals_scikit_learn_from_the_same_start(to_matrix, name, settings):
    X = load_digits().data if name == "digits" else make_blobs(20_000, 3, random_state=0)[0]
    rng = np.random.default_rng(0)
    start, weights = X[:10] + rng.normal(0, 0.01, X[:10].shape), rng.uniform(0.9, 1.1, len(X))
    actual = KMeans(10, init=start, **settings).fit(to_matrix(X), sample_weight=weights)
    expected = sklearn.cluster.KMeans(10, init=start, **settings).fit(X, sample_weight=weights)
    assert_array_equal(actual.labels_, expected.labels_)
    assert_allclose(actual.cluster_centers_, expected.cluster_centers_, atol=1e-9)
    assert_allclose(actual.transform(to_matrix(X)), expected.transform(X), atol=1e-7)
    assert actual.inertia_ == pytest.approx(expected.inertia_)
    assert actual.score(to_matrix(X)) == pytest.approx(expected.score(X))
    assert actual.n_iter_ == expected.n_iter_
    assert actual.converged_ == ("max_iter" not in settings)


def test_a_document_that_shares_no_word_with_any_centre_goes_to_the_first(documents):
    X, _ = documents
    model = KMeans(init=X[:2]).fit(X[:2])
    is_disjoint = (X @ X[:2].T).sum(axis=1) == 0
    assert is_disjoint.any()
    assert not model.predict(X)[is_disjoint].any()


def test_an_empty_centre_moves_to_the_farthest_point(to_matrix):
    model = KMeans(init=[[0], [11], [100]]).fit(to_matrix([0, 1, 10, 13]))
    assert model.cluster_centers_.ravel().tolist() == [0.5, 10, 13]


def test_coincident_starting_centres_all_find_points(to_matrix, iris):
    assert len(set(KMeans(init=np.zeros((6, 4))).fit(to_matrix(iris)).labels_)) == 6


@pytest.mark.parametrize("values", [[0, 0, 0, 5, 5], [0.1] * 7 + [0.7] * 3])
@pytest.mark.parametrize("init", ["k-means++", "random", [[0], [1], [2]]])
def test_too_few_distinct_points_are_reported(to_matrix, values, init):
    with pytest.warns(ConvergenceWarning, match="only 2 distinct points"):
        model = KMeans(3, init=init, random_state=0).fit(to_matrix(values))
    assert np.isfinite(model.cluster_centers_).all()
    assert model.inertia_ == pytest.approx(0)
    assert model.n_iter_ < 5


def test_points_far_from_the_origin(to_matrix):
    X = to_matrix(1.7e9 + np.array([0, 1, 10, 11]))
    model = KMeans(2, random_state=0).fit(X)
    assert model.labels_.tolist() in ([0, 0, 1, 1], [1, 1, 0, 0])
    assert_array_equal(model.predict(X), model.labels_)
    assert model.inertia_ == 1


def test_float32_neighbours_are_one_apart():
    X = np.float32([[20000], [20001]])
    assert KMeans(init=X).fit_transform(X).tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("init", ["k-means++", "random", [[0], [1000]]])
def test_a_row_of_weight_zero_attracts_no_centre(to_matrix, init):
    model = KMeans(2, init=init, random_state=0).fit(
        to_matrix([0, 4, 1000]), sample_weight=[1, 1, 0]
    )
    assert model.cluster_centers_[model.labels_].ravel().tolist() == [0, 4, 4]


@given(st.integers(0, 10**6))
def test_a_weight_counts_as_copies(seed):
    rng = np.random.default_rng(seed)
    X, weights, start = rng.normal(size=(60, 2)), rng.integers(4, size=60), rng.normal(0, 3, (5, 2))
    assert_allclose(
        KMeans(init=start).fit(X, sample_weight=weights).cluster_centers_,
        KMeans(init=start).fit(X.repeat(weights, axis=0)).cluster_centers_,
    )


def test_steps_on_chunks_make_one_pass_of_kmeans(to_matrix):
    X = np.random.default_rng(0).normal(size=(9000, 4))
    parts = [
        sums_and_counts(to_matrix(chunk), nearest_centre(to_matrix(chunk), X[:5]), 5)
        for chunk in np.split(X, [2, 1000])
    ]
    sums, counts = map(sum, zip(*parts))
    model = KMeans(init=X[:5], max_iter=1).fit(X)
    assert_allclose(sums / counts[:, None], model.cluster_centers_)
    assert inertia(to_matrix(X), model.cluster_centers_) == pytest.approx(model.inertia_)


def test_a_tie_goes_to_the_lowest_index(to_matrix):
    assert nearest_centre(to_matrix([1, 3]), [[2], [0], [4], [2]]).tolist() == [0, 0]


def test_nearest_of_more_centres_than_fit_in_uint8():
    X = np.arange(700.0)[:, None]
    assert_array_equal(nearest_centre(X + 0.25, X), np.arange(700))


@pytest.mark.parametrize("labels", [[0, 2], [-1, 0], [0.5, 1], [0]])
def test_labels_that_name_no_cluster_are_rejected(labels):
    with pytest.raises(ValueError, match="from 0 to 1"):
        sums_and_counts([[1], [2]], labels, 2)


def test_plain_seeding_draws_by_weight_times_squared_distance():
    rng, settings = np.random.default_rng(0), {"n_trials": 1, "sample_weight": [1e12, 3, 1]}
    second_centres = [
        kmeans_plus_plus([[0], [1], [3]], 2, random_state=rng, **settings)[1, 0] for _ in range(600)
    ]
    assert second_centres.count(3) / 600 == pytest.approx(9 / (3 + 9), abs=0.05)


def test_seeds_are_those_of_kmeans(iris):
    given = KMeans(init=kmeans_plus_plus(iris, 7, random_state=3)).fit(iris)
    assert_array_equal(given.labels_, KMeans(7, random_state=3, escape=False).fit_predict(iris))


@pytest.mark.parametrize(("value", "weight"), [(1e30, 1), (1, 1e15)])
def test_running_sums_recover_from_cancellation(value, weight):
    X, weights = np.random.default_rng(0).random((12_000, 2)), np.full(12_000, 0.1)
    X[0], weights[0] = value, weight
    running_sums, labels = RunningSums(Points(X, weights), 2), np.arange(12_000) % 2
    running_sums.sum_by_cluster(labels)
    labels = np.append(1, labels[1:])
    sums, counts = running_sums.sum_by_cluster(labels)
    assert_allclose(sums[0] / counts[0], X[labels == 0].mean(axis=0), rtol=1e-12)


@pytest.mark.parametrize("n_clusters", [255, 256, 257])
def test_labels_do_not_overflow_their_compact_dtype(to_matrix, n_clusters):
    X = np.random.default_rng(0).normal(size=(1500, 15))
    labels = KMeans(init=X[:n_clusters]).fit_predict(to_matrix(X))
    assert labels.dtype == np.intp
    assert_array_equal(labels, run_reference_lloyd(X, X[:n_clusters]))
