import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import chi2_contingency

from course_lib.text import llr, root_llr

# From Apache Mahout's unit tests: the table, its LLR, the tolerance, and its root LLR.
MAHOUT = [
    ((1, 0, 0, 1), 2.772589, 1e-6, 1.6651093),
    ((10, 0, 0, 10), 27.72589, 1e-5, 5.2655380),
    ((5, 1995, 0, 100000), 39.33052, 1e-5, 6.2714049),
    ((1000, 1995, 1000, 100000), 4730.737, 1e-3, 68.7803533),
    ((1000, 1000, 1000, 100000), 5734.343, 1e-3, 75.7254449),
    ((1000, 1000, 1000, 99000), 5714.932, 1e-3, 75.5971693),
    ((0, 1, 1, 0), 2.772589, 1e-6, -1.6651093),
    ((0, 100000, 5, 1995), 39.33052, 1e-5, -6.2714049),
    ((1000, 100000, 1000, 1995), 4730.737, 1e-3, -68.7803533),
]
# From Dunning (1993), Computational Linguistics 19(1).
DUNNING = {
    "the swiss": (110, 2442, 111, 29114, 270.72),
    "can be": (29, 13, 123, 31612, 263.9),
    "previous year": (31, 23, 139, 31584, 256.84),
    "mineral water": (10, 0, 3, 31764, 167.23),
    "at the": (76, 104, 2476, 29121, 157.21),
    "real terms": (16, 16, 51, 31694, 157.03),
    "natural gas": (9, 0, 5, 31763, 146.8),
    "owing to": (16, 0, 865, 30896, 115.02),
    "health insurance": (10, 9, 41, 31717, 104.53),
    "stiff competition": (8, 2, 27, 31740, 100.96),
}


@pytest.mark.parametrize(("table", "score", "tolerance", "root"), MAHOUT)
def test_mahouts_values(table, score, tolerance, root):
    assert type(llr(*table)) is float
    assert llr(*table) == pytest.approx(score, abs=tolerance)
    assert root_llr(*table) == pytest.approx(root, abs=1e-5)


def test_dunnings_table_as_arrays():
    *table, scores = zip(*DUNNING.values())
    assert_allclose(llr(*table), scores, atol=0.006)


@given(st.lists(st.integers(1, 10**6), min_size=4, max_size=4))
def test_matches_scipy(table):
    test = chi2_contingency(np.reshape(table, (2, 2)), correction=False, lambda_="log-likelihood")
    assert llr(*table) == pytest.approx(test.statistic, abs=1e-8)


@given(st.lists(st.integers(0, 10**12) | st.floats(0, 1e100), min_size=4, max_size=4))
def test_transposed_tables_tie_exactly(table):
    a, b, c, d = table
    assert 0 <= llr(a, b, c, d) == llr(a, c, b, d) == llr(d, c, b, a) < np.inf
    assert root_llr(a, b, c, d) == -root_llr(b, a, d, c)


@pytest.mark.parametrize("table", [(2, 0, 0, 0), (0, 0, 0, 0), (3, 7, 0, 0), (1, 3, 7, 21)])
def test_independence_scores_zero(table):
    assert llr(*table) == root_llr(*table) == 0


def test_small_integer_types_do_not_overflow():
    table = (100_000, 5, 7, 2_000_000_000)
    assert root_llr(*np.array(table, np.int32)) == root_llr(*table) > 0


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf, None, [1, -1]])
def test_bad_counts(bad):
    with pytest.raises(ValueError, match="k21 contains"):
        llr(1, 1, bad, 1)
