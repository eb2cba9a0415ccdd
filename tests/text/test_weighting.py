import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from course_lib.features import normalize
from course_lib.text import SCHEMES, CountVectorizer, top_terms

TERMS = ["a", "b", "c", "d"]


def test_idf_from_introduction_to_information_retrieval():
    # Manning, Raghavan and Schütze, who take logarithms to base 10.
    idf = SCHEMES["textbook"].idf(np.array([18165, 6723, 19241, 25235]), 806791)
    assert_allclose(idf / np.log(10), [1.65, 2.08, 1.62, 1.5], atol=0.005)


def test_three_novels_from_introduction_to_information_retrieval():
    counts = [[115, 10, 2, 0], [58, 7, 0, 0], [20, 11, 6, 38]]
    weights = CountVectorizer().fit_transform([np.repeat(TERMS, row) for row in counts])
    weights.data = 1 + np.log10(weights.data)
    unit = normalize(weights).toarray()
    expected = [[0.789, 0.515, 0.335, 0], [0.832, 0.555, 0, 0], [0.524, 0.465, 0.405, 0.588]]
    assert_allclose(unit, expected, atol=0.0005)
    assert_allclose((unit @ unit.T)[np.triu_indices(3, 1)], [0.94, 0.79, 0.69], atol=0.005)


@pytest.mark.parametrize(
    "form", [list, np.array, np.atleast_2d, sparse.coo_array, lambda row: sparse.csr_matrix([row])]
)
def test_top_terms_are_positive_with_stable_ties(form):
    row = form([0.3, 0, 0.1 + 0.2, 0.5])
    assert top_terms(row, TERMS).index.tolist() == ["d", "a", "c"]
    assert top_terms(row, TERMS, 2).to_dict() == {"d": 0.5, "a": 0.3}


def test_a_row_of_zeros_has_no_top_terms():
    assert top_terms(np.zeros(4), TERMS).empty


@pytest.mark.parametrize(
    ("weights", "message"),
    [(sparse.eye_array(2), "one row"), ([1, 2], "one row"), ([1, np.nan, 0, 0], "NaN")],
)
def test_bad_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        top_terms(weights, TERMS)
