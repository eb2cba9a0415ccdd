from collections import Counter
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib import datasets
from course_lib.text import (
    Corpus,
    CountVectorizer,
    bigram_tables,
    collocations,
    join_collocations,
    llr,
    ngrams,
    root_llr,
    tokenize,
)

words = st.sampled_from(["a", "b", "c", "a_b"])
token_lists = st.lists(st.lists(words, max_size=12), max_size=8)
SENTENCE = [tokenize("pour le meilleur et pour le pire")]


def get_rows(frame):
    return frame.to_numpy().tolist()


def test_tables_from_apache_mahouts_unit_tests():
    assert get_rows(bigram_tables([tokenize("the best of times the worst of times")])) == [
        ["best", "of", 1, 0, 1, 5],
        ["of", "times", 2, 0, 0, 5],
        ["the", "best", 1, 1, 0, 5],
        ["the", "worst", 1, 1, 0, 5],
        ["times", "the", 1, 0, 0, 6],
        ["worst", "of", 1, 0, 1, 5],
    ]


def test_one_repeated_word_is_no_collocation():
    assert get_rows(bigram_tables([["a", "a", "a"]])) == [["a", "a", 2, 0, 0, 0]]
    assert collocations([["a", "a", "a"]]).empty


def test_french_sentence_worked_from_the_definition():
    found = collocations(SENTENCE, min_count=1)
    names = (found["first"] + " " + found["second"]).tolist()
    assert names == ["pour le", "et pour", "meilleur et", "le meilleur", "le pire"]
    expected = [7.63817, 5.406735, 5.406735, 2.634146, 2.634146]
    assert found["llr"].tolist() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("documents", [[], [[]], [["a"], ["b"]]])
def test_no_bigrams_give_an_empty_table(documents):
    found = collocations(documents)
    assert found.empty
    assert found.dtypes.to_dict() == collocations(SENTENCE).dtypes.to_dict()
    assert join_collocations(documents, found) == documents


@given(token_lists, st.integers(1, 3), st.sampled_from([0, 1.5]), st.sampled_from([[], ["c"]]))
def test_matches_a_plain_loop(documents, min_count, min_llr, stop_words):
    bigrams = [pair for tokens in documents for pair in ngrams(tokens, 2)]
    expected = []
    for first, second in sorted(set(bigrams)):
        cells = Counter((x == first, y == second) for x, y in bigrams)
        table = [cells[row, column] for row in (True, False) for column in (True, False)]
        is_strong = table[0] >= min_count and root_llr(*table) > 0 and llr(*table) >= min_llr
        if is_strong and first not in stop_words and second not in stop_words:
            expected.append([first, second, table[0], llr(*table)])
    expected.sort(key=lambda row: -row[-1])
    assert get_rows(collocations(documents, min_count, min_llr, stop_words)) == expected


@given(token_lists, st.lists(st.tuples(words, words), max_size=6), st.sampled_from([4, 1000]))
def test_joining_matches_a_plain_loop(documents, pairs, block_tokens):
    def join_pairs(tokens):
        if tuple(tokens[:2]) in pairs:
            return ["_".join(tokens[:2]), *join_pairs(tokens[2:])]
        return [tokens[0], *join_pairs(tokens[1:])] if tokens else []

    with patch("course_lib.text.corpus.BLOCK_TOKENS", block_tokens):
        assert join_collocations(documents, pairs) == [join_pairs(tokens) for tokens in documents]


def test_from_the_speeches_to_joined_terms():
    corpus = Corpus.from_texts(datasets.speeches(until=1830)["text"])
    found = collocations(corpus, min_llr=100, stop_words="english")
    assert get_rows(found)[0][:2] == ["united", "states"]
    joined = join_collocations(corpus, found.head(1))
    assert isinstance(joined, Corpus)
    vectorizer = CountVectorizer()
    totals = vectorizer.fit_transform(joined).sum(axis=0)
    assert totals[vectorizer.vocabulary_["united_states"]] == found["count"][0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: collocations("pour le"), "not one string"),
        (lambda: collocations(["pour", "le"]), "Row 0 .* not a list of tokens"),
        (lambda: collocations(SENTENCE, min_count=0), "min_count"),
        (lambda: collocations(SENTENCE, min_llr=float("nan")), "min_llr"),
        (lambda: join_collocations(SENTENCE, ("le", "et")), "pairs contains 'le'"),
        (lambda: join_collocations(SENTENCE, [("a", "b", "c")]), "pairs contains"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
