"""Markov chains over words: the next word depends only on the last few (lesson 26)."""

from collections.abc import Iterable
from enum import Enum
from itertools import count
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from course_lib import validation
from course_lib.text.corpus import Corpus
from course_lib.text.packing import count_rows, find_rows, find_run_bounds
from course_lib.validation import MAX_ABS_VALUE, Seed

# Memory grows with the order, and far below this a chain only reproduces its training text.
MAX_ORDER = 50


class Marker(Enum):
    """Not strings, so that no real token, even "<s>", can collide with one."""

    START = "<s>"
    END = "</s>"
    UNKNOWN = "<unk>"

    def __repr__(self) -> str:
        return self.value

    __str__ = __repr__


START, END, UNKNOWN = Marker.START, Marker.END, Marker.UNKNOWN


class MarkovChain(BaseEstimator):
    """P(word | the `order` words before it), from counts. Order 0 ignores the context.

    Each token list is read as START × order, its words, END. Words seen fewer than `min_count`
    times are UNKNOWN. `vocabulary_` contains the V possible next words: the known ones, END and
    UNKNOWN. If a context occurs `total` times, `count` of them before the word:

    by default          count / total, or 1 / V after a context that never occurs
    smoothing=α         (count + α) / (total + α·V)
    interpolation=λ     (1 - λ)·count / total + λ·P(word | the context less its first word),
                        or that last probability alone after a context that never occurs;
                        with no context left, (count + 1) / (total + V)
    """

    def __init__(
        self, order: int = 1, smoothing: float = 0, interpolation: float = 0, min_count: int = 1
    ) -> None:
        self.order = order
        self.smoothing = smoothing
        self.interpolation = interpolation
        self.min_count = min_count

    def fit(self, token_lists: Any, y: Any = None) -> Self:
        """Count the n-grams of a token list for each sentence or paragraph, or of a `Corpus`."""
        self._validate_parameters()
        corpus = Corpus.from_tokens(token_lists)
        if not len(corpus.ids):
            raise ValueError("token_lists has no tokens. Pass at least one list of words.")
        is_known = np.bincount(corpus.ids, minlength=len(corpus.vocabulary)) >= self.min_count
        if not is_known.any():
            raise ValueError(f"No word occurs min_count={self.min_count} times. Lower it.")
        self.vocabulary_ = np.append(corpus.vocabulary[is_known], np.array([END, UNKNOWN]))
        self._ids_by_word = dict(zip([*self.vocabulary_, START], count()))
        ngrams = self._extract_ngrams(corpus)
        orders = range(self.order + 1) if self.interpolation else [self.order]
        self._tables = [count_rows(ngrams[:, -order - 1 :]) for order in orders]
        return self

    def probability(self, word: str | Marker, context: Any = ()) -> float:
        """P(word | context). The context is the list of preceding words: () at the start."""
        probabilities = self._predict_next(self._encode_context(context))
        return 0.0 if word is START else float(probabilities[self._encode_word(word)])

    def distribution(self, context: Any = ()) -> pd.Series:
        """Return P(word | context) for each word of `vocabulary_`, most probable first."""
        probabilities = self._predict_next(self._encode_context(context))
        by_word = pd.Series(probabilities, index=self.vocabulary_, name="probability")
        return by_word.sort_values(ascending=False, kind="stable")

    def perplexity(self, token_lists: Any) -> float:
        """exp(-mean of ln P) over every word and END. Infinite if any has probability 0."""
        check_is_fitted(self)
        queries = self._extract_ngrams(Corpus.from_tokens(token_lists))
        if not len(queries):
            raise ValueError("token_lists is empty. Pass at least one list of words.")
        statistics = []
        for ngrams, counts in self._tables:
            suffixes = queries[:, -ngrams.shape[1] :]
            starts = find_run_bounds(ngrams[:, :-1])[:-1]
            # An unseen n-gram or context has index -1, which selects the appended 0.
            totals = np.append(np.add.reduceat(counts, starts), 0)
            totals = totals[find_rows(ngrams[starts, :-1], suffixes[:, :-1])]
            statistics.append((np.append(counts, 0)[find_rows(ngrams, suffixes)], totals))
        p = self._estimate_probabilities(statistics)
        return float(np.exp(-np.log(p).mean())) if p.all() else np.inf

    def generate(self, context: Any = (), max_words: int = 50, random_state: Seed = 0) -> list[str]:
        """Sample words to follow `context`, until END. UNKNOWN is never sampled."""
        validation.validate_integer("max_words", max_words, at_least=0)
        ids, rng = self._encode_context(context), validation.create_generator(random_state)
        words: list[str] = []
        while len(words) < max_words:
            cumulative = np.cumsum(self._predict_next(ids)[: self._ids_by_word[UNKNOWN]])
            next_id = int(np.searchsorted(cumulative, rng.random() * cumulative[-1], side="right"))
            if next_id >= self._ids_by_word[END]:
                break
            words.append(self.vocabulary_[next_id])
            ids = [*ids, next_id][1:]
        return words

    def _estimate_probabilities(self, statistics: list[tuple[np.ndarray, Any]]) -> np.ndarray:
        """Apply the class docstring's formulas to (counts, totals), shortest context first."""
        (counts, totals), *higher_orders = statistics
        alpha = 1 if self.interpolation else np.where(totals == 0, 1, self.smoothing)
        p = (counts + alpha) / (totals + alpha * len(self.vocabulary_))
        for counts, totals in higher_orders:
            weight = np.where(totals == 0, 1, self.interpolation)
            p = (1 - weight) * counts / np.maximum(totals, 1) + weight * p
        return p

    def _predict_next(self, context: list[int]) -> np.ndarray:
        statistics = []
        for ngrams, counts in self._tables:
            # The n-grams are sorted, so each context word narrows them to one slice.
            for column, word_id in enumerate(context[len(context) + 1 - ngrams.shape[1] :]):
                start, stop = np.searchsorted(ngrams[:, column], np.int32([word_id, word_id + 1]))
                ngrams, counts = ngrams[start:stop], counts[start:stop]
            word_counts = np.bincount(ngrams[:, -1], counts, minlength=len(self.vocabulary_))
            statistics.append((word_counts, counts.sum()))
        return self._estimate_probabilities(statistics)

    def _extract_ngrams(self, corpus: Corpus) -> np.ndarray:
        """Return a row for every word and END: the ids of its context, then its own id."""
        ids = np.fromiter(map(self._encode_word, corpus.vocabulary), np.int32)[corpus.ids]
        padding = np.array([self._ids_by_word[START]] * self.order + [self._ids_by_word[END]])
        positions = np.column_stack([corpus.offsets[:-1]] * self.order + [corpus.offsets[1:]])
        ids = np.insert(ids, positions.ravel(), np.tile(padding, len(corpus)))
        offsets = corpus.offsets + len(padding) * np.arange(len(corpus) + 1)
        return Corpus(ids, offsets, self.vocabulary_).ngrams(self.order + 1)

    def _encode_context(self, context: Any) -> list[int]:
        check_is_fitted(self)
        if isinstance(context, Marker) or (isinstance(context, str) and len(context.split()) == 1):
            context = [context]
        if isinstance(context, str) or not isinstance(context, Iterable):
            raise ValueError(f"context must be a list of words, not {context!r}. Tokenize it.")
        words = [*[START] * self.order, *context]
        return [self._encode_word(word) for word in words[len(words) - self.order :]]

    def _encode_word(self, word: str | Marker) -> int:
        if not isinstance(word, (str, Marker)):
            raise ValueError(f"word must be a string or END, not {word!r}. Pass the context last.")
        return self._ids_by_word.get(word, len(self.vocabulary_) - 1)

    def _validate_parameters(self) -> None:
        validation.validate_integer("order", self.order, at_least=0, at_most=MAX_ORDER)
        validation.validate_integer("min_count", self.min_count)
        validation.validate_number("smoothing", self.smoothing, at_most=MAX_ABS_VALUE)
        validation.validate_number("interpolation", self.interpolation, at_most=1)
        if self.smoothing and self.interpolation:
            raise ValueError(
                f"smoothing={self.smoothing} and interpolation={self.interpolation} are mutually "
                "exclusive. Set one to 0."
            )
