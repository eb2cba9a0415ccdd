import pickle
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction import text as reference
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from course_lib import datasets
from course_lib.text import ENGLISH_STOP_WORDS, Corpus, CountVectorizer, TfidfVectorizer, tokenize

TOKENIZER_OPTIONS = {"tokenizer": tokenize, "token_pattern": None, "lowercase": False}
PETS = ["The cat, the cat sat.", "The dog sat.", "The bird sang."]


def generate_texts(words):
    return st.lists(st.lists(st.sampled_from(words), max_size=7).map(" ".join), min_size=1)


def assert_matrices_equal(actual, expected):
    assert isinstance(actual, sparse.csr_array) and actual.has_canonical_format
    assert actual.shape == expected.shape
    assert abs(actual - expected).max() < 1e-12


@pytest.fixture(scope="module")
def paragraphs():
    return datasets.paragraphs()["text"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ngram_range": (1, 2)},
        {"ngram_range": (2, 3), "min_df": 2, "norm": "l1"},
        {"ngram_range": (6, 7), "norm": None},
        {"min_df": 0.01, "max_df": 0.5, "sublinear_tf": True},
        {"ngram_range": (1, 2), "max_df": 20, "stop_words": sorted(ENGLISH_STOP_WORDS)},
    ],
)
def test_matches_scikit_learn_on_the_speeches(paragraphs, options):
    seen, unseen = paragraphs[::70], paragraphs[1::200]
    actual = TfidfVectorizer(scheme="sklearn", **options)
    expected = reference.TfidfVectorizer(**TOKENIZER_OPTIONS, **options)
    assert_matrices_equal(actual.fit_transform(seen), expected.fit_transform(seen))
    assert_matrices_equal(actual.transform(unseen), expected.transform(unseen))
    assert actual.vocabulary_ == expected.vocabulary_
    assert actual.get_feature_names_out().tolist() == expected.get_feature_names_out().tolist()
    assert_allclose(actual.idf_, expected.idf_)


@given(
    generate_texts(["a", "a'b", "ab", "é", "z"]),
    generate_texts(["a", "ab", "new", "z", "zz"]),
    st.sampled_from([(1, 1), (1, 2), (2, 2), (1, 4)]),
    st.sampled_from([2, 9, 1000]),
)
def test_counts_match_scikit_learn_whatever_the_block_size(seen, unseen, sizes, block_tokens):
    seen = [*seen, "a z"]
    actual = CountVectorizer(sizes)
    expected = reference.CountVectorizer(ngram_range=sizes, **TOKENIZER_OPTIONS)
    with patch("course_lib.text.corpus.BLOCK_TOKENS", block_tokens):
        assert_matrices_equal(actual.fit_transform(seen), expected.fit_transform(seen))
        assert_matrices_equal(actual.transform(unseen), expected.transform(unseen))
    assert actual.vocabulary_ == expected.vocabulary_


def test_textbook_weights_by_hand():
    vectorizer = TfidfVectorizer(norm=None)
    weights = vectorizer.fit_transform(PETS)
    assert list(vectorizer.vocabulary_) == ["bird", "cat", "dog", "sang", "sat", "the"]
    assert_allclose(weights[0].toarray(), [0, 2 * np.log(3), 0, 0, np.log(3 / 2), 0])
    assert weights.nnz == 6


@pytest.mark.parametrize(
    ("tf", "df", "weight"), [(1, 2, 2.540445), (2, 4, 2.870315), (3, 4, 3.515403)]
)
def test_weights_from_apache_mahouts_unit_tests(tf, df, weight):
    documents = [["a"] * tf] + [["a"]] * (df - 1) + [["b"]] * (14 - df)
    weights = TfidfVectorizer(scheme="mahout", norm=None).fit_transform(documents)
    assert weights[0, 0] == pytest.approx(weight, abs=1e-6)


def test_document_frequency_counts_documents_not_occurrences():
    # The totals are from Manning, Raghavan and Schütze, Introduction to Information Retrieval.
    totals = {"insurance": (10440, 3997), "try": (10422, 8760)}
    documents = [[term] * (cf - df + 1) for term, (cf, df) in totals.items()]
    documents += [[term] for term, (_, df) in totals.items() for _ in range(df - 1)]
    vectorizer = CountVectorizer()
    assert vectorizer.fit_transform(documents).sum(axis=0).tolist() == [10440, 10422]
    assert vectorizer.document_frequency_.tolist() == [3997, 8760]


@pytest.mark.parametrize(
    "form",
    [iter, np.array, pd.Series, Corpus.from_texts, lambda texts: map(tokenize, texts)],
)
def test_every_form_of_documents_gives_the_same_matrix(form):
    expected = TfidfVectorizer((1, 2)).fit_transform(PETS)
    assert_matrices_equal(TfidfVectorizer((1, 2)).fit_transform(form(PETS)), expected)
    assert_matrices_equal(TfidfVectorizer((1, 2)).fit(form(PETS)).transform(form(PETS)), expected)


def test_token_lists_are_used_as_they_are():
    vectorizer = CountVectorizer().fit([["united_states", "New York", "1790"]])
    assert list(vectorizer.vocabulary_) == ["1790", "New York", "united_states"]
    with pytest.raises(ValueError, match="'New York' contains a space"):
        CountVectorizer((1, 2)).fit([["New York", "New", "York"]])


def test_french_stop_words():
    vectorizer = CountVectorizer(stop_words="french").fit(["L’eau qu'il boit en été"])
    assert list(vectorizer.vocabulary_) == ["boit", "eau", "été"]


def test_documents_with_no_weight_are_rows_of_zeros():
    vectorizer = TfidfVectorizer().fit(PETS)
    assert vectorizer.transform(["", "the", "unknown"]).toarray().tolist() == [[0] * 6] * 3
    assert vectorizer.transform([]).shape == (0, 6)


def test_a_fraction_is_not_lost_to_rounding():
    documents = ["a b"] * 7 + ["b"] * 93  # 0.07 * 100 is just over 7
    assert "a" in CountVectorizer(min_df=0.07).fit(documents).vocabulary_


def test_in_a_pipeline():
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression(alpha=0.01))
    pipeline = clone(pipeline).set_params(tfidfvectorizer__stop_words=["Sat"])
    pipeline = pickle.loads(pickle.dumps(pipeline.fit(PETS, [0, 1, 2])))
    assert pipeline.predict(["a dog", "a cat"]).tolist() == [1, 0]
    assert "sat" not in pipeline[:-1].get_feature_names_out()
    with pytest.raises(NotFittedError):
        TfidfVectorizer().transform(PETS)


@pytest.mark.parametrize(
    ("options", "documents", "message"),
    [
        ({}, "one text", "not one string"),
        ({}, ["a", None], "Row 1 .* missing"),
        ({}, [], "no documents"),
        ({}, ["", "12 ..."], "no words"),
        ({"stop_words": "english"}, ["to be or not to be"], "stop_words removed"),
        ({"min_df": 4}, PETS, "min_df=4 removed"),
        ({"max_df": 0.1}, PETS, "max_df=0.1 removed"),
        ({"min_df": 2, "max_df": 1}, PETS, "max_df=1 removed every term that min_df=2 left"),
        ({"ngram_range": (6, 6)}, PETS, r"No document has ngram_range\[0\]=6"),
        ({"ngram_range": (4, 4), "stop_words": "english"}, PETS, "once stop_words"),
        ({"ngram_range": 2}, PETS, "a pair"),
        ({"ngram_range": (0, 1)}, PETS, r"ngram_range\[0\] must"),
        ({"ngram_range": (2, 1)}, PETS, r"ngram_range\[1\] must"),
        ({"ngram_range": (1, 10**9)}, PETS, "at most 10"),
        ({"min_df": 2.0}, PETS, "min_df=2.0 must be"),
        ({"max_df": np.nan}, PETS, "max_df=nan must be"),
        ({"scheme": "bm25"}, PETS, "scheme='bm25' must be"),
        ({"norm": 2}, PETS, "norm=2 must be"),
    ],
)
def test_errors_name_their_cause(options, documents, message):
    with pytest.raises(ValueError, match=message):
        TfidfVectorizer(**options).fit(documents)


def test_fitting_again_forgets_the_old_vocabulary():
    vectorizer = CountVectorizer()
    assert vectorizer.fit(["old"]).vocabulary_ == {"old": 0}
    assert vectorizer.fit(["new"]).vocabulary_ == {"new": 0}
