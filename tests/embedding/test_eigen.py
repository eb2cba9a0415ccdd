import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from course_lib.embedding import fix_signs, top_eigenvectors
from course_lib.embedding.eigen import canonicalize_eigenvectors, solve_eigenproblem

SIZE = 300
SPECTRA = {
    "decaying": 1 / np.arange(1, SIZE + 1),
    "clustered": np.linspace(2, 1, SIZE),
    "mostly negative": np.linspace(1, -5, SIZE),
    "rank two": np.r_[5, 2, np.zeros(SIZE - 2)],
    "zero": np.zeros(SIZE),
    "identity": np.ones(SIZE),
    "five equal": np.r_[[3] * 5, np.linspace(2, 0, SIZE - 5)],
    "two values": np.r_[[3] * 20, np.ones(SIZE - 20)],
    "huge": 1e250 / np.arange(1, SIZE + 1),
    "tiny": 1e-250 / np.arange(1, SIZE + 1),
}


def build_matrix(values):
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(len(values), len(values))))[0]
    return rotation * values @ rotation.T


def test_a_case_worked_by_hand():
    values, vectors = top_eigenvectors([[2, 1], [1, 2]], 2)
    assert_allclose(values, [3, 1])
    assert_allclose(vectors, np.array([[1, 1], [1, -1]]) / np.sqrt(2))


def test_largest_means_most_positive():
    assert_allclose(top_eigenvectors(np.diag([-9, 1, 2]), 2)[0], [2, 1])


@pytest.mark.parametrize("name", SPECTRA)
@pytest.mark.parametrize("k", [1, 8])
def test_the_iterative_solver_finds_a_known_spectrum(name, k):
    spectrum = SPECTRA[name]
    matrix, scale = build_matrix(spectrum), spectrum[0] or 1
    values, vectors = canonicalize_eigenvectors(*solve_eigenproblem(matrix, k), k)
    assert_allclose(values / scale, spectrum[:k] / scale, atol=1e-10)
    assert_allclose(vectors.T @ vectors, np.eye(k), atol=1e-10)
    assert_allclose(matrix @ vectors / scale, values * vectors / scale, atol=1e-7)


def test_the_iterative_solver_warns_when_it_does_not_converge(monkeypatch):
    monkeypatch.setattr("course_lib.embedding.eigen.MAX_RESTARTS", 1)
    with pytest.warns(ConvergenceWarning, match="too close"):
        values, _ = solve_eigenproblem(build_matrix(SPECTRA["clustered"]), 2)
    assert_allclose(values[:2], SPECTRA["clustered"][:2], rtol=1e-2)


@given(st.integers(0, 1000), st.integers(1, 5))
def test_rounding_cannot_flip_or_rotate_the_axes_of_equal_eigenvalues(seed, k):
    matrix = build_matrix(np.array([4, 4, 2, 2, 2, 1]))
    noise = np.random.default_rng(seed).normal(size=matrix.shape) * 1e-15
    assert_allclose(
        top_eigenvectors(matrix + noise, k)[1], top_eigenvectors(matrix, k)[1], atol=1e-9
    )


def test_the_largest_entry_is_positive_and_near_ties_go_to_the_first():
    assert_array_equal(fix_signs([[1, 1], [-3, 2]]), [[-1, 1], [3, 2]])
    assert fix_signs([1, -1 - 1e-12])[0] == fix_signs([-1, 1 - 1e-12])[0] == 1
    assert not np.signbit(fix_signs([0, -1])).any()


@pytest.mark.parametrize(
    ("matrix", "k", "message"),
    [
        ([[1, 2], [3, 4]], 1, "transpose"),
        ([[1, 2, 3]], 1, "transpose"),
        ([[0, np.inf], [np.inf, 0]], 1, "Row 0.*infinity"),
        (np.eye(2), 3, "Lower k"),
        (np.eye(2), 0, "an integer"),
    ],
)
def test_bad_input_is_refused(matrix, k, message):
    with pytest.raises(ValueError, match=message):
        top_eigenvectors(matrix, k)
