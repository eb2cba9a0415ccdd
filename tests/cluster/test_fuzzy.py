import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_digits, make_blobs
from sklearn.exceptions import ConvergenceWarning

from course_lib.cluster import FuzzyKMeans, fuzzy_memberships


def test_iris_as_published_from_r_and_matlab(to_matrix, iris):
    model = FuzzyKMeans(3, random_state=0).fit(to_matrix(iris))
    order = model.cluster_centers_[:, 2].argsort()
    centres = [
        [5.003966, 3.414089, 1.482816, 0.2535463],
        [5.888932, 2.761069, 4.363952, 1.397315],
        [6.775011, 3.052382, 5.646782, 2.0535467],
    ]
    first_and_last = [[0.9966236, 0.00230438, 0.001072034], [0.02691888, 0.5817811, 0.3913]]
    assert_allclose(model.cluster_centers_[order], centres, rtol=0, atol=1e-6)
    assert_allclose(model.membership_[[0, -1]][:, order], first_and_last, rtol=0, atol=1e-6)
    assert model.objective_ == pytest.approx(60.505711, abs=1e-6)
    assert model.partition_coefficient_ == pytest.approx(0.7833975, abs=1e-6)
    assert np.bincount(model.labels_)[order].tolist() == [50, 60, 40]
    distances = model.transform(to_matrix(iris[:5]))
    assert_allclose(fuzzy_memberships(distances, model.m), model.membership_[:5])


@pytest.mark.parametrize(
    ("distances", "m", "expected"),
    [
        ([1, 3], 2, [0.9, 0.1]),
        ([1, 3], 3, [0.75, 0.25]),
        ([1, 3], 1.5, [81 / 82, 1 / 82]),
        ([2, 2], 2, [0.5, 0.5]),
        ([0, 4], 2, [1, 0]),
        ([0, 0, 4], 2, [0.5, 0.5, 0]),
        ([10, 20], 1.001, [1, 0]),
    ],
)
def test_memberships_worked_from_the_definition(distances, m, expected):
    assert_allclose(fuzzy_memberships(distances, m), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("m", [1, 0.5, np.nan, np.inf, "2"])
def test_m_must_be_above_one(m, iris):
    with pytest.raises(ValueError, match="m must be above 1"):
        FuzzyKMeans(2, m=m).fit(iris)


@given(seed=st.integers(0, 10**6), m=st.floats(1.1, 5))
def test_a_pass_follows_the_formulas(seed, m):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(50, 2))
    weights = fuzzy_memberships(cdist(X, X[:3]), m) ** m
    model = FuzzyKMeans(init=X[:3], m=m, max_iter=1).fit(X)
    assert_allclose(model.cluster_centers_, weights.T @ X / weights.sum(axis=0)[:, None])
    distances = cdist(X, model.cluster_centers_)
    assert_allclose(model.membership_, fuzzy_memberships(distances, m), atol=1e-8)
    assert model.objective_ == pytest.approx((model.membership_**m * distances**2).sum())


def test_a_point_on_coincident_centres_is_shared(to_matrix):
    with pytest.warns(ConvergenceWarning, match="only 2 distinct points"):
        model = FuzzyKMeans(init=[[0], [0], [5]]).fit(to_matrix([0, 0, 5]))
    assert model.membership_.tolist() == [[0.5, 0.5, 0], [0.5, 0.5, 0], [0, 0, 1]]


def test_identical_initial_centres_are_reported(iris):
    with pytest.warns(ConvergenceWarning, match="initial centres are identical"):
        FuzzyKMeans(init=iris[[0, 0, 100]]).fit(iris)


@pytest.mark.parametrize(
    ("name", "k", "m"), [("text", 4, 2), ("digits", 10, 2), ("digits", 10, 1.4)]
)
def test_merging_is_reported_with_an_m_that_separates_the_centres(documents, name, k, m):
    X = documents[0] if name == "text" else load_digits().data
    with pytest.warns(ConvergenceWarning, match="centres merged") as caught:
        merged = FuzzyKMeans(k, m=m, random_state=0).fit(X)
    lower = float(re.search(r"Try m=(.*)\.$", str(caught[0].message))[1])
    separated = FuzzyKMeans(k, m=lower, random_state=0).fit(X)
    assert 1 < lower < m
    assert pdist(separated.cluster_centers_).min() > 20 * pdist(merged.cluster_centers_).min()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("m", [1.001, 1.5, 2, 4, 10])
@pytest.mark.parametrize("k", [1, 2, 7])
def test_no_warning_on_ordinary_data(iris, k, m):
    blobs = make_blobs(200, random_state=0)[0]
    noise = np.random.default_rng(0).random((200, 2))
    for X in (iris, 1e-9 * noise, np.vstack([blobs, [[1e9, 0]]])):
        model = FuzzyKMeans(k, m=m, max_iter=200, random_state=0).fit(X)
        assert_allclose(model.membership_.sum(axis=1), 1)
