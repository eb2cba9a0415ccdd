import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from course_lib.models import END, START, UNKNOWN, MarkovChain
from course_lib.text import Corpus

SAM = [line.split() for line in ("I am Sam", "Sam I am", "I do not like green eggs and ham")]

corpora = st.lists(st.lists(st.sampled_from("abcd"), max_size=8), min_size=1, max_size=6).filter(
    any
)
contexts = st.lists(st.sampled_from("abcdz"), max_size=4)
orders = st.integers(0, 4)
estimators = st.sampled_from([{}, {"smoothing": 1}, {"smoothing": 0.01}, {"interpolation": 0.3}])


def compute_probability(corpus, word, context, order, smoothing=0, interpolation=0):
    size = len({token for tokens in corpus for token in tokens}) + 2
    context = ([START] * order + context)[len(context) :]
    following = Counter()
    for tokens in corpus:
        padded = [START] * order + tokens + [END]
        following.update(
            padded[i] for i in range(order, len(padded)) if padded[i - order : i] == context
        )
    count, total = following[word], following.total()
    if not interpolation:
        return (count + smoothing) / (total + smoothing * size) if total else 1 / size
    if order == 0:
        return (count + 1) / (total + size)
    shorter = compute_probability(corpus, word, context, order - 1, interpolation=interpolation)
    return (1 - interpolation) * count / total + interpolation * shorter if total else shorter


@pytest.mark.parametrize(
    ("previous", "word", "expected"),
    [
        (START, "I", 2 / 3),
        (START, "Sam", 1 / 3),
        ("I", "am", 2 / 3),
        ("Sam", END, 1 / 2),
        ("am", "Sam", 1 / 2),
        ("I", "do", 1 / 3),
    ],
)
def test_bigrams_of_jurafsky_and_martin(previous, word, expected):
    """Speech and Language Processing, the chapter on n-gram language models."""
    chain = MarkovChain(order=1, smoothing=0).fit(SAM)
    assert chain.probability(word, [previous]) == pytest.approx(expected, abs=1e-12)
    assert chain.probability(word, previous) == chain.distribution([previous])[word]


@given(corpora, contexts, orders, estimators)
def test_every_context_has_a_distribution_that_follows_the_formula(corpus, context, order, options):
    distribution = MarkovChain(order, **options).fit(corpus).distribution(context)
    assert distribution.sum() == pytest.approx(1)
    assert distribution.is_monotonic_decreasing
    for word, p in distribution.items():
        assert p == pytest.approx(compute_probability(corpus, word, context, order, **options))


@given(corpora, st.lists(contexts, min_size=1, max_size=3), orders, estimators)
def test_perplexity_is_one_over_the_geometric_mean(corpus, held_out, order, options):
    chain = MarkovChain(order, **options).fit(corpus)
    p = [
        chain.probability(word, tokens[:i])
        for tokens in held_out
        for i, word in enumerate([*tokens, END])
    ]
    expected = np.prod(p) ** (-1 / len(p)) if all(p) else np.inf
    assert chain.perplexity(held_out) == pytest.approx(expected)


def test_tokens_that_look_like_markers_are_ordinary_words():
    chain = MarkovChain().fit([["<s>", "</s>", "<unk>"]])
    assert chain.generate() == ["<s>", "</s>", "<unk>"]
    assert chain.probability(END, ["<s>"]) == chain.probability(START, ["<s>"]) == 0


def test_a_word_that_only_ends_sentences_leads_to_the_end():
    chain = MarkovChain().fit(SAM)
    assert chain.probability(END, ["ham"]) == 1
    assert chain.generate(["ham"]) == []


def test_rare_and_new_words_share_one_probability():
    chain = MarkovChain(order=0, min_count=2).fit(SAM)
    assert list(chain.vocabulary_) == ["I", "Sam", "am", END, UNKNOWN]
    assert chain.probability("ham") == chain.probability("spam") == pytest.approx(7 / 17)
    assert set(chain.generate(random_state=1)) <= {"I", "Sam", "am"}
    assert MarkovChain(min_count=2).fit([["a", "b"], ["a", "c"]]).generate() == ["a"]


def test_generation_is_seeded_and_follows_the_probabilities():
    chain = MarkovChain(order=2).fit(SAM)
    drawn = [chain.generate(random_state=seed) for seed in range(600)]
    assert drawn[7] == chain.generate(random_state=7)
    assert all(chain.perplexity([words]) < np.inf for words in drawn[:30])
    assert np.mean([words[0] == "I" for words in drawn]) == pytest.approx(2 / 3, abs=0.06)
    assert chain.generate(["I", "do"], max_words=2) == ["not", "like"]


def test_long_contexts_on_a_large_vocabulary_do_not_overflow():
    words = [f"w{number}" for number in range(3000)]
    chain = MarkovChain(order=12).fit([words])
    assert chain.perplexity([words]) == 1
    assert chain.generate(words[:100], max_words=3) == words[100:103]


def test_takes_a_corpus_or_a_generator_and_survives_cloning_and_pickling():
    chain = MarkovChain(2, interpolation=0.5).fit(SAM)
    expected = chain.perplexity(SAM)
    assert clone(chain).fit(Corpus.from_tokens(SAM)).perplexity(iter(SAM)) == expected
    assert pickle.loads(pickle.dumps(chain)).perplexity(SAM) == expected


@pytest.mark.parametrize(
    ("parameters", "corpus", "message"),
    [
        ({}, [], "no tokens"),
        ({}, [[], []], "no tokens"),
        ({}, "I am Sam", "one string"),
        ({}, ["I am Sam"], "list of tokens"),
        ({"order": -1}, SAM, "order"),
        ({"order": 10**9}, SAM, "from 0 to 50"),
        ({"smoothing": -1}, SAM, "smoothing"),
        ({"smoothing": np.inf}, SAM, "smoothing"),
        ({"interpolation": 2}, SAM, "0 to 1"),
        ({"smoothing": 1, "interpolation": 0.5}, SAM, "mutually exclusive"),
        ({"min_count": 9}, SAM, "min_count"),
    ],
)
def test_bad_fits_are_refused(parameters, corpus, message):
    with pytest.raises(ValueError, match=message):
        MarkovChain(**parameters).fit(corpus)


def test_bad_queries_are_refused():
    with pytest.raises(NotFittedError):
        MarkovChain().probability("I")
    chain = MarkovChain().fit(SAM)
    with pytest.raises(ValueError, match="list of words"):
        chain.probability("Sam", "I am")
    with pytest.raises(ValueError, match="context last"):
        chain.probability(["I"], "am")
    with pytest.raises(ValueError, match="token_lists is empty"):
        chain.perplexity([])
