import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from course_lib.cluster import Canopy, canopy


def find_reference_canopies(distances, t1, t2):
    candidates, canopies = list(range(len(distances))), []
    while candidates:
        seed = candidates.pop(0)
        canopies.append([seed] + [row for row in candidates if distances[seed, row] < t1])
        candidates = [row for row in candidates if not distances[seed, row] < t2]
    return canopies


def list_members(model):
    return [rows.tolist() for rows in model.members_]


def test_the_manhattan_case_from_mahouts_unit_tests(to_matrix, mahout_points):
    model = Canopy(3.1, 2.1, "manhattan").fit(to_matrix(mahout_points))
    assert [len(rows) for rows in model.members_] == [4, 4, 3]
    assert_allclose(model.cluster_centers_, [[1.5, 1.5], [4, 4], [14 / 3, 14 / 3]])


def test_both_inequalities_are_strict(to_matrix):
    assert list_members(Canopy(2, 1).fit(to_matrix([0, 1, 2]))) == [[0, 1], [1, 2], [2]]


def test_a_point_removed_from_the_candidates_joins_no_later_canopy(to_matrix):
    assert Canopy(2.5, 1.5).fit(to_matrix([0, 3, 1])).cluster_centers_.tolist() == [[0.5], [3]]


@pytest.mark.parametrize("t2", [0, 0.3, 0.5, 1])
def test_decimals_on_a_threshold_fall_as_in_the_plain_loop(iris, t2):
    distances = np.sqrt(((iris[:, None] - iris) ** 2).sum(axis=2))
    assert list_members(Canopy(1, t2).fit(iris)) == find_reference_canopies(distances, 1, t2)


@given(
    seed=st.integers(0, 10**6),
    metric=st.sampled_from(["euclidean", "manhattan", "chebyshev", "cosine"]),
    t2=st.floats(0.05, 1.5),
)
def test_equals_the_plain_loop(seed, metric, t2):
    X = np.random.default_rng(seed).normal(size=(400, 3))
    model, name = Canopy(1.5 * t2, t2, metric).fit(X), metric.replace("manhattan", "cityblock")
    assert list_members(model) == find_reference_canopies(cdist(X, X, name), 1.5 * t2, t2)
    to_centres = cdist(X, model.cluster_centers_, name)
    assert_allclose(to_centres[np.arange(400), model.labels_], to_centres.min(axis=1), atol=1e-12)


def test_a_zero_vector_makes_its_own_canopy_by_cosine(to_matrix):
    assert_array_equal(
        Canopy(0.5, 0.2, "cosine").fit(to_matrix([[0, 0], [1, 1], [2, 2]])).seeds_, [0, 1]
    )


def test_t1_below_t2_is_rejected():
    with pytest.raises(ValueError, match="swap them"):
        Canopy(1, 2).fit([[0], [1]])


def test_more_canopies_than_fit_in_memory_are_rejected(monkeypatch, iris):
    monkeypatch.setattr(canopy, "MAX_STORED_VALUES", 100)
    with pytest.raises(ValueError, match="Raise t2"):
        Canopy(0.1, 0.1).fit(iris)
