import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning

from course_lib.cluster import KMeans, MiniBatchKMeans


def test_sculleys_update_worked_from_its_definition(to_matrix):
    model = MiniBatchKMeans(init=[[0], [10]])
    assert_allclose(model.partial_fit(to_matrix([1, 3, 9])).cluster_centers_, [[2], [9]])
    assert_allclose(model.partial_fit(to_matrix([5, 5.6, 12])).cluster_centers_, [[3], [26.6 / 3]])
    assert model.counts_.tolist() == [3, 3]


def test_a_weight_counts_as_copies():
    model = MiniBatchKMeans(init=[[0], [10]]).partial_fit([[1], [5], [99]], sample_weight=[3, 1, 0])
    assert model.cluster_centers_.tolist() == [[2], [10]]


def test_comes_close_to_lloyd_from_the_same_start(to_matrix):
    X, _, start = make_blobs(20_000, 5, centers=8, random_state=0, return_centers=True)
    model = MiniBatchKMeans(init=start + 1, random_state=0).fit(to_matrix(X))
    assert model.inertia_ < 1.01 * KMeans(init=start + 1).fit(X).inertia_
    assert model.n_iter_ < model.max_iter
    assert_array_equal(model.labels_, model.predict(X))


def test_an_unused_centre_moves_to_the_farthest_point(to_matrix):
    model = MiniBatchKMeans(init=[[0], [11], [100]], random_state=0).fit(to_matrix([0, 1, 10, 14]))
    assert model.cluster_centers_.ravel().tolist() == [0.5, 10, 14]


def test_too_few_distinct_points_are_reported(to_matrix):
    with pytest.warns(ConvergenceWarning, match="only 2 distinct points"):
        model = MiniBatchKMeans(3, random_state=0).fit(to_matrix([0, 0, 0, 5, 5]))
    assert np.isfinite(model.cluster_centers_).all()
