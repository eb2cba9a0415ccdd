import tracemalloc

import numpy as np
import pandas as pd
import pytest
import sklearn.metrics
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from course_lib.cluster import (
    adjusted_rand_index,
    centroid_index,
    elbow,
    inertia_curve,
    match_labels,
    silhouette,
    silhouette_samples,
)


def test_the_elbow_of_iris_depends_on_the_range(iris):
    curve = inertia_curve(iris, range(1, 11), n_init=5, random_state=0)
    assert curve[2] == pytest.approx(78.851441426146)
    assert (elbow(range(1, 10), curve[:9]), elbow(range(1, 11), curve)) == (2, 3)


@pytest.mark.parametrize(
    ("ks", "curve", "message"),
    [
        ([1, 2], [2, 1], "at least 3"),
        ([1, 3, 2], [9, 2, 1], "increasing"),
        ([1, 2, 3], [9, np.nan, 1], "finite"),
        ([1, 2, 3], [3, 2, 1], "no elbow"),
    ],
)
def test_curves_without_an_elbow_are_rejected(ks, curve, message):
    with pytest.raises(ValueError, match=message):
        elbow(ks, curve)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_silhouette_equals_scikit_learns(to_matrix, metric):
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(1600, 3)), rng.choice(["a", "b", "c"], 1600)
    X[5], labels[9] = 0, "z"
    expected = sklearn.metrics.silhouette_samples(X, labels, metric=metric)
    assert_allclose(silhouette_samples(to_matrix(X), labels, metric), expected, atol=1e-9)
    assert silhouette(X, labels, metric) == pytest.approx(expected.mean())


def test_silhouette_of_identical_points_is_zero():
    assert silhouette(np.ones((4, 2)), [0, 0, 1, 1]) == 0


def test_silhouette_never_holds_all_the_distances():
    X = np.random.default_rng(0).normal(size=(8000, 2))
    tracemalloc.start()
    silhouette(X, X[:, 0] > 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 10


@pytest.mark.parametrize("labels", [[0, 0, 0], [0, 1, 2], [0, 1], [0, None, 1]])
def test_labels_without_a_silhouette_are_rejected(labels):
    with pytest.raises(ValueError, match="labels"):
        silhouette([[0], [1], [2]], labels)


def test_matching_beats_giving_each_cluster_its_majority():
    truth = pd.Series(list("aaabbaa"), index=range(10, 17))
    assert match_labels(truth, [7, 7, 7, 7, 7, 3, 3]).tolist() == list("bbbbbaa")


def test_matching_with_unequal_counts():
    assert match_labels(list("aabbb"), [0, 0, 1, 1, 2]).tolist() == ["a", "a", "b", "b", None]
    assert match_labels([0, 0, 1, 1, 1], list("xxyyz"), unmatched=-1).tolist() == [0, 0, 1, 1, -1]
    assert match_labels([5, 5, 6, 7, 7], list("xxxyy")).tolist() == [5, 5, 5, 7, 7]


@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from("abc")), min_size=1))
def test_adjusted_rand_index_equals_scikit_learns(pairs):
    truth, labels = map(list, zip(*pairs))
    expected = sklearn.metrics.adjusted_rand_score(truth, labels)
    assert adjusted_rand_index(truth, labels) == pytest.approx(expected)


def test_adjusted_rand_index_does_not_overflow():
    rows = np.arange(400_000)
    assert adjusted_rand_index(rows % 2, rows % 4) == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("compare", [match_labels, adjusted_rand_index])
@pytest.mark.parametrize("labels", [[0, 1], [0, np.nan, 1], "abc", [[0], [1], [2]]])
def test_unusable_labels_are_rejected(compare, labels):
    with pytest.raises(ValueError, match="labels"):
        compare([0, 1, 1], labels)


def test_centroid_index_counts_misplaced_centres():
    truth = [[0], [10], [20], [30]]
    assert centroid_index(truth, [[31], [1], [19], [9]]) == 0
    assert centroid_index(truth, [[-1], [1], [14], [30]]) == 1
    assert centroid_index(truth, [[0], [30]]) == centroid_index([[0], [30]], truth) == 2
