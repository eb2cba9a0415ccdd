import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from course_lib import distance
from course_lib.distance import METRICS, compute_norms, normalize_rows, pairwise

matrices = arrays(float, (6, 3), elements=st.integers(-(10**6), 10**6).map(lambda n: n / 64))


@pytest.mark.parametrize("convert_y", [np.array, sparse.csr_array])
@pytest.mark.parametrize("convert_x", [np.array, pd.DataFrame, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("metric", METRICS)
def test_agrees_with_scipy(metric, convert_x, convert_y):
    rng = np.random.default_rng(0)
    X, Y = (rng.normal(size=(n, 20)) * (rng.random((n, 20)) < 0.6) for n in (530, 260))
    power = {"p": 3} if metric == "minkowski" else {}
    expected = cdist(X, Y, metric.replace("manhattan", "cityblock"), **power)
    assert_allclose(pairwise(convert_x(X), convert_y(Y), metric, **power), expected, atol=1e-12)


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
@pytest.mark.parametrize("p", [1, 3, np.inf])
def test_one_table_is_mirrored_across_many_blocks(monkeypatch, convert, p):
    X = np.random.default_rng(0).normal(size=(101, 20))
    monkeypatch.setattr(distance, "BLOCK_SIZE", 7 * X.size)
    assert len(distance.split_into_blocks(len(X), X.size)) == 15
    assert_allclose(pairwise(convert(X), metric="minkowski", p=p), cdist(X, X, "minkowski", p=p))


@pytest.mark.parametrize(("p", "expected"), [(1, 7), (2, 5), (3, 4.498), (900, 4), (np.inf, 4)])
def test_minkowski_distance_of_3_4(p, expected):
    assert pairwise([[0, 0]], [[3, 4]], "minkowski", p)[0, 0] == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_close_points_far_from_the_origin(convert):
    offsets = np.array([[0.0], [1], [10], [11], [-1.7e9]])
    assert_allclose(pairwise(convert(1.7e9 + offsets)), np.abs(offsets - offsets.T), rtol=1e-10)
    assert pairwise(convert(np.float32([[20000], [20001]])))[0, 1] == 1


def test_unsigned_pixels_do_not_overflow():
    assert pairwise(np.uint8([[0], [255]]), metric="manhattan")[0, 1] == 255


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_cosine_of_zero_vectors_and_of_parallel_vectors(convert):
    distances = pairwise(convert([[0, 0, 0], [0.1, 0.7, 0.3], [0.3, 2.1, 0.9]]), metric="cosine")
    assert_array_equal(distances, [[1, 1, 1], [1, 0, 0], [1, 0, 0]])


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_a_row_whose_squares_underflow_keeps_its_direction(convert):
    X = convert([[3e-200, 4e-200], [3, 4], [0, 0]])
    assert_allclose(pairwise(X, metric="cosine")[0], [0, 0, 1])
    assert_allclose(compute_norms(normalize_rows(X)), [1, 1, 0])


def test_a_very_wide_sparse_array_is_never_made_dense():
    X = sparse.csr_array(([3.0, 4.0], [0, 10**7 - 1], [0, 1, 2]), shape=(2, 10**7))
    assert [pairwise(X, metric=m)[0, 1] for m in METRICS] == [5, 7, 4, 5, 1]


@given(matrices, st.sampled_from([1, 1.5, 2, 7, np.inf]))
def test_metric_axioms(X, p):
    D = pairwise(X, metric="minkowski", p=p)
    assert_array_equal(D == 0, (X[:, None] == X).all(axis=2))
    assert_allclose(D, D.T, rtol=1e-9)
    assert (D[:, None, :] <= (D[:, :, None] + D[None]) * (1 + 1e-9)).all()


@given(matrices, st.sampled_from([0, 0.5, 1, 2, 3, np.inf]))
def test_norms_agree_with_numpy(X, p):
    expected = np.linalg.norm(X, ord=p, axis=1)
    assert_allclose(compute_norms(X, p), expected)
    assert_allclose(compute_norms(sparse.csr_array(X), p), expected)


@pytest.mark.parametrize("convert", [np.array, np.asfortranarray, sparse.csc_array])
@pytest.mark.parametrize(
    ("value", "cause"), [(np.nan, "NaN"), (-np.inf, "infinity"), (1e200, "limit")]
)
def test_an_unusable_value_is_rejected_by_its_row(convert, value, cause):
    with pytest.raises(ValueError, match=f"Row 2 of Y.*{cause}"):
        pairwise([[0, 0]], convert([[0, 1], [0, 0], [3, value]]))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"metric": "taxi"}, "Choose one of"),
        ({"metric": "minkowski", "p": 0.5}, "at least 1"),
        ({"p": 3}, "metric='minkowski'"),
        ({"Y": [[1, 2, 3]]}, "2 columns and Y has 3"),
        ({"Y": [1, 2]}, r"2D array.*\[Y\] is a single point"),
        ({"Y": [[1, pd.NA]]}, "Y holds pd.NA"),
        ({"Y": np.ma.masked_equal([[1, 2], [3, -999]], -999)}, "Row 1 of Y.*missing"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        pairwise([[0, 0]], **arguments)
