"""TF-IDF, collocations and Markov chains, on the speeches' paragraphs."""

from collections import Counter
from functools import partial
from typing import Any

import markovify
import numpy as np
import pandas as pd
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder
from sklearn.base import clone
from sklearn.feature_extraction import text as sklearn_text

from benchmarks import inputs
from benchmarks.case import Benchmark, BenchmarkCase
from course_lib.models import END, START, MarkovChain
from course_lib.text import TfidfVectorizer, collocations


def prepare_tfidf(max_length: int, scale: float) -> BenchmarkCase:
    texts, ngram_range = inputs.generate_paragraphs(scale), (1, max_length)
    peer = sklearn_text.TfidfVectorizer(ngram_range=ngram_range)

    def compare_weights(actual: Any, _: Any) -> bool:
        """The peer is timed with its own, faster tokenizer, and checked with `tokenize`."""
        reference = sklearn_text.TfidfVectorizer(
            ngram_range=ngram_range, tokenizer=list, lowercase=False, token_pattern=None
        )
        expected = reference.fit_transform(inputs.generate_token_lists(scale))
        return actual.shape == expected.shape and abs(actual - expected).max() < 1e-12

    return BenchmarkCase(
        f"{len(texts):,} paragraphs",
        lambda: TfidfVectorizer(ngram_range, scheme="sklearn").fit_transform(texts),
        {"scikit-learn": lambda: clone(peer).fit_transform(texts)},
        compare_weights,
    )


def prepare_collocations(scale: float) -> BenchmarkCase:
    token_lists = inputs.generate_token_lists(scale)

    def run_nltk() -> tuple[Any, Any]:
        finder = BigramCollocationFinder.from_documents(token_lists)
        counts = finder.ngram_fd
        finder.apply_freq_filter(2)
        return counts, finder.score_ngrams(BigramAssocMeasures.likelihood_ratio)

    return BenchmarkCase(
        _format_size(token_lists),
        lambda: collocations(token_lists),
        {"NLTK": run_nltk},
        _compare_collocations,
    )


def _compare_collocations(actual: pd.DataFrame, peer_result: tuple[Any, Any]) -> bool:
    """NLTK's totals count words. Its formula is given totals of bigram positions instead."""
    counts, scored = peer_result
    first_counts, second_counts, total = Counter[str](), Counter[str](), counts.N()
    for (first, second), count in counts.items():
        first_counts[first] += count
        second_counts[second] += count
    expected_counts = {
        (a, b): counts[a, b]
        for (a, b), _ in scored
        if counts[a, b] * total > first_counts[a] * second_counts[b]
    }
    actual_counts = actual.set_index(["first", "second"])["count"].to_dict()
    sample = actual.iloc[:: len(actual) // 2000 + 1]
    expected_scores = [
        BigramAssocMeasures.likelihood_ratio(
            counts[a, b], (first_counts[a], second_counts[b]), total
        )
        for a, b in zip(sample["first"], sample["second"])
    ]
    scores_match = np.allclose(sample["llr"], expected_scores, atol=1e-6)
    return actual_counts == expected_counts and scores_match


def prepare_markov(scale: float) -> BenchmarkCase:
    token_lists = inputs.generate_token_lists(scale)
    return BenchmarkCase(
        _format_size(token_lists),
        lambda: MarkovChain(order=2).fit(token_lists),
        {"markovify": lambda: markovify.Chain(token_lists, 2)},
        _compare_chains,
    )


def _compare_chains(actual: MarkovChain, expected: Any) -> bool:
    """Compare the probability of the most frequent next word, after about 300 contexts."""
    markers = {markovify.chain.BEGIN: START, markovify.chain.END: END}
    for state in list(expected.model)[:: len(expected.model) // 300 + 1]:
        counts = Counter(expected.model[state])
        token, count = counts.most_common(1)[0]
        *context, word = (markers.get(item, item) for item in (*state, token))
        if not np.isclose(actual.probability(word, context), count / counts.total()):
            return False
    return True


def _format_size(token_lists: list[list[str]]) -> str:
    return f"{sum(map(len, token_lists)):,} words"


BENCHMARKS = [
    Benchmark("tfidf-words", 1, partial(prepare_tfidf, 1)),
    Benchmark("tfidf-bigrams", 1, partial(prepare_tfidf, 2)),
    Benchmark("collocations", 1, prepare_collocations),
    Benchmark("markov", 1, prepare_markov),
]
