from collections import Counter
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib.text import Corpus, count_terms, ngrams

token_lists = st.lists(st.lists(st.sampled_from(["a", "ab", "b", "é", "z"]), max_size=7))


def test_layout():
    corpus = Corpus.from_texts(["To be,", "", "or not to be"])
    assert corpus.vocabulary.tolist() == ["be", "not", "or", "to"]
    assert corpus.ids.tolist() == [3, 0, 2, 1, 3, 0]
    assert corpus.offsets.tolist() == [0, 2, 2, 6]


@given(token_lists, st.integers(1, 9))
def test_ngrams_never_cross_a_document_boundary(documents, n):
    corpus = Corpus.from_tokens(documents)
    expected = [list(gram) for tokens in documents for gram in ngrams(tokens, n)]
    assert corpus.vocabulary[corpus.ngrams(n)].tolist() == expected


@given(token_lists)
def test_without(documents):
    expected = [[token for token in tokens if token not in ("a", "z")] for tokens in documents]
    assert list(Corpus.from_tokens(documents).drop_words({"a", "z", "absent"})) == expected


@given(token_lists)
def test_small_blocks_lose_nothing(documents):
    with patch("course_lib.text.corpus.BLOCK_TOKENS", 3):
        corpus = Corpus.from_texts(
            "-".join(tokens[:2]) + " " + " ".join(tokens[2:]) for tokens in documents
        )
        assert [tokens for block in corpus.iterate_blocks() for tokens in block] == documents


@given(token_lists, token_lists, st.integers(1, 3))
def test_chunks_merge_into_the_whole(left, right, n):
    merged = Corpus.concatenate(map(Corpus.from_tokens, [left, right]))
    assert list(merged) == left + right
    expected = Counter(" ".join(gram) for tokens in left + right for gram in ngrams(tokens, n))
    assert count_terms(left, n) + count_terms(right, n) == count_terms(merged, n) == expected


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ("one text", "not one string"),
        (b"one text", "not one string"),
        ({"name": "text"}, "dictionary"),
        (pd.DataFrame({"text": ["a b"]}), "table"),
        (np.array([["a b"], ["c d"]]), "table"),
        (None, "not NoneType"),
        (["a", None], "Row 1 .* missing"),
        (pd.Series(["a", "b", None]), "Row 2 .* missing"),
        ([pd.NA, "a"], "Row 0 .* missing"),
        ([["a"], np.nan], "Row 1 .* missing"),
        (["a", b"b"], "Row 1 .* bytes"),
        (["a", ["b"]], "Row 1 .* not a string"),
        ([["a"], "b"], "Row 1 .* not a list of tokens"),
        ([["a"], [], [None, "b"]], "Row 2 .* token that is not a string"),
        ([["a"], [["b"]]], "Row 1 .* token that is not a string"),
    ],
)
def test_bad_documents(documents, message):
    with pytest.raises(ValueError, match=message):
        Corpus.from_documents(documents)


def test_an_error_in_the_callers_generator_comes_through_unchanged():
    with pytest.raises(TypeError, match="unhashable"):
        Corpus.from_tokens(list({word}) for word in ["a", ["b"]])
