"""Describe each cluster of documents by its terms, its title and its typical members."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from course_lib.text import top_terms

TERM_COUNT, PHRASE_COUNT, TITLE_LENGTHS = 12, 5, (4, 5)
# A title term is in this fraction of the topic's documents, and this many times rarer outside it.
MIN_TITLE_FRACTION, MIN_TITLE_LIFT = 0.2, 3
MAX_MIXED_COVERAGE = 0.5  # a topic whose title covers no more than this fraction is called mixed


def name_topics(matrix: Any, terms: Any, labels: Any) -> pd.DataFrame:
    """Return a row for each label, with these columns:

    size            the number of documents
    terms, phrases  ranked by their mean weight inside the topic minus their mean weight outside
    title           terms that are frequent inside the topic and rare outside; commonest first
    coverage        the fraction of the topic's documents that contain a term of the title
    """
    topics, sizes, weights = compute_means(matrix, labels)
    terms = np.array([term.replace("_", " ") for term in terms], dtype=object)
    is_phrase = np.array([" " in term for term in terms])
    presence = _find_occurrences(matrix, terms)
    fractions = compute_means(presence, labels)[2]
    excess_weights = weights - _compute_other_means(weights, sizes)
    other_fractions = _compute_other_means(fractions, sizes)
    is_eligible = fractions >= np.maximum(MIN_TITLE_FRACTION, MIN_TITLE_LIFT * other_fractions)
    title_scores = is_eligible * excess_weights * (fractions - other_fractions)
    rows = []
    for index, excess in enumerate(excess_weights):
        candidates = _rank_title_terms(title_scores[index], terms)
        occurrences = presence[:, candidates].toarray()[np.asarray(labels) == topics[index]]
        for length in TITLE_LENGTHS:
            if (coverage := occurrences[:, :length].any(axis=1).mean()) > MAX_MIXED_COVERAGE:
                break
        title = sorted(candidates[:length], key=(-fractions[index]).item)
        # A small topic may have no phrase with a substantial weight.
        phrases = _rank_terms(excess * is_phrase * (excess > excess.max() / 20), terms)
        top_lists = _rank_terms(excess, terms)[:TERM_COUNT], phrases[:PHRASE_COUNT]
        rows.append((sizes[index], *top_lists, terms[title].tolist(), coverage))
    columns = ["size", "terms", "phrases", "title", "coverage"]
    return pd.DataFrame(rows, pd.Index(topics, name="topic"), columns)


def typicality(matrix: Any, labels: Any) -> np.ndarray:
    """Return each row's dot product with the mean row of its topic."""
    topics, _, means = compute_means(matrix, labels)
    matrix, scores = sparse.csr_array(matrix), np.empty(len(labels))
    for topic, mean in zip(topics, means):
        is_member = np.asarray(labels) == topic
        scores[is_member] = matrix[is_member] @ mean
    return scores


def compute_means(matrix: Any, labels: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the distinct labels, the number of rows with each, and the mean of those rows."""
    if len(labels) != matrix.shape[0]:
        raise ValueError(f"Got {matrix.shape[0]} rows but {len(labels)} labels. Pass one each.")
    topics, _, codes, sizes = np.unique_all(labels)
    means = sparse.csr_array((1 / sizes[codes], (codes, np.arange(len(codes))))) @ matrix
    return topics, sizes, means.toarray() if sparse.issparse(means) else means


def _compute_other_means(means: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return, for each topic, the mean over the documents of all other topics."""
    other_counts = np.maximum(sizes.sum() - sizes, 1)
    return (sizes @ means - sizes[:, None] * means) / other_counts[:, None]


def _find_occurrences(matrix: Any, terms: np.ndarray) -> sparse.csc_array:
    """Return whether each document contains each term, alone or within a phrase."""
    columns = {term: column for column, term in enumerate(terms)}
    contains = sparse.eye_array(len(terms), dtype=bool, format="lil")
    for term in (term for term in terms if " " in term):
        contains[columns[term], [columns[word] for word in term.split() if word in columns]] = True
    return sparse.csc_array(sparse.csr_array(matrix, dtype=bool) @ contains.tocsr())


def _rank_title_terms(scores: np.ndarray, terms: np.ndarray) -> list[int]:
    """Return the columns with the highest positive scores, without repeating a word."""
    columns, used_stems = list[int](), set[str]()
    for column in np.argsort(-scores.round(12), kind="stable")[: 3 * TERM_COUNT]:
        stems = set(map(_strip_suffix, terms[column].split()))
        if scores[column] > 0 and not stems & used_stems:
            columns.append(column)
            used_stems |= stems
    return columns


def _rank_terms(scores: np.ndarray, terms: np.ndarray) -> list[str]:
    """Return the terms with the highest scores, with only the first of deal, deals and deal's."""
    first_terms: dict[str, str] = {}
    for term in top_terms(scores, terms, 3 * TERM_COUNT).index:
        first_terms.setdefault(_strip_suffix(term), term)
    return list(first_terms.values())


def _strip_suffix(term: str) -> str:
    return term.removesuffix("'s").removesuffix("s")
