"""Fit a topic model: weigh terms, embed the documents, cluster them and name the clusters."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from course_lib.cluster import nearest_centre
from course_lib.embedding import TruncatedSVD
from course_lib.features import normalize
from course_lib.text import Corpus, StopWords, TfidfVectorizer, join_collocations
from course_lib.topics.clustering import choose_number, fit_centres, score_numbers
from course_lib.topics.naming import compute_means, name_topics, typicality
from course_lib.topics.vectors import find_phrases, fit_svd, fit_vectorizer, split_unspaced_scripts
from course_lib.validation import validate_integer
lazy from course_lib.topics.meaning import MeaningProjection, embed_in_chunks

UNASSIGNED = -1
MIN_TERMS, MIN_DOCUMENTS, MAX_TOPICS = 3, 8, 200


@dataclass(frozen=True, eq=False)
class Encoder:
    """The fitted steps that convert documents to unit vectors."""

    phrases: pd.DataFrame
    vectorizer: TfidfVectorizer
    svd: TruncatedSVD
    meaning: MeaningProjection | None

    def compute_points(self, matrix: Any, embeddings: np.ndarray | None) -> np.ndarray:
        """Return a point for each row of the TF-IDF `matrix` and, by meaning, of `embeddings`."""
        points = normalize(self.svd.transform(matrix))
        if self.meaning is None or embeddings is None:
            return points
        return self.meaning.transform(embeddings, points)


@dataclass(frozen=True, eq=False)
class Topics:
    """The result of `find_topics`.

    table       indexed by topic, from 1 and largest first, with the columns of `name_topics`
    labels      each document's topic, or -1 if it has too few terms or, by meaning, no word
    typicality  each document's similarity to the mean of its topic; 0 if it has no topic
    centres     each topic's mean point; a longer one means more similar documents
    scores      the silhouette of each number of topics tried, or None if the number was given
    is_sparse   whether the median document has too few terms for words alone to work well
    """

    table: pd.DataFrame
    labels: np.ndarray
    typicality: np.ndarray
    centres: np.ndarray
    scores: pd.Series | None
    is_sparse: bool
    encoder: Encoder = field(repr=False)
    cluster_centres: np.ndarray = field(repr=False)

    @property
    def assigned(self) -> np.ndarray:
        """For each document, whether it has a topic."""
        return self.labels != UNASSIGNED

    @property
    def by_meaning(self) -> bool:
        return self.encoder.meaning is not None

    def predict(self, documents: Any) -> np.ndarray:
        """Return each new document's topic, or -1 if it has no known term (by meaning, no word)."""
        corpus, texts = _prepare_documents(documents, self.by_meaning)
        if not len(corpus):
            return np.empty(0, int)
        matrix = self.encoder.vectorizer.transform(join_collocations(corpus, self.encoder.phrases))
        points = self.encoder.compute_points(matrix, embed_in_chunks(texts) if texts else None)
        is_known = (corpus.lengths if texts else np.diff(matrix.indptr)) > 0
        return np.where(is_known, nearest_centre(points, self.cluster_centres) + 1, UNASSIGNED)


def find_topics(
    documents: Any,
    n_topics: int | None = None,
    seed: int = 0,
    stop_words: StopWords = "english",
    *,
    meaning: bool = False,
    progress: bool = False,
) -> Topics:
    """Cluster texts (or token lists, or a `Corpus`) by subject, and name the clusters.

    `meaning=True` also uses `language.embed_texts`, whose model is for English and is downloaded
    once (91 MB). `progress` then shows a counter.
    """
    validate_integer("seed", seed, at_least=0)
    validate_topic_count(n_topics)
    corpus, texts = _prepare_documents(documents, meaning)
    _validate_document_count(len(corpus), n_topics, "documents")
    phrases = find_phrases(corpus, stop_words)
    vectorizer, (matrix, terms) = fit_vectorizer(join_collocations(corpus, phrases), stop_words)
    # Among long documents, require MIN_TERMS terms. Among short ones, one term is usual.
    term_counts = np.diff(matrix.indptr)
    is_sparse = bool(np.median(term_counts) < 2 * MIN_TERMS)
    is_assigned = corpus.lengths > 0 if meaning else term_counts >= (1 if is_sparse else MIN_TERMS)
    matrix = matrix[is_assigned]
    _validate_document_count(matrix.shape[0], n_topics, "documents with enough words")
    embeddings = embed_in_chunks(texts, progress)[is_assigned] if meaning else None
    with threadpool_limits(1):  # these matrix products are too small to gain from threads
        svd = fit_svd(matrix, min_dimensions=n_topics or 1)
        projection = None if embeddings is None else MeaningProjection.fit(embeddings)
        encoder = Encoder(phrases, vectorizer, svd, projection)
        points = encoder.compute_points(matrix, embeddings)
        scores = None if n_topics else score_numbers(points, seed)
        cluster_centres = fit_centres(points, n_topics or choose_number(scores), seed)
        groups = nearest_centre(points, cluster_centres) + 1
    labels, similarities = np.full(len(corpus), UNASSIGNED), np.zeros(len(corpus))
    labels[is_assigned] = groups
    similarities[is_assigned] = typicality(points if meaning else matrix, groups)
    table, centres = name_topics(matrix, terms, groups), compute_means(points, groups)[2]
    return Topics(table, labels, similarities, centres, scores, is_sparse, encoder, cluster_centres)


def _prepare_documents(documents: Any, meaning: bool) -> tuple[Corpus, list[str]]:
    """Return the tokens of `documents` and, with `meaning`, the text of each."""
    documents = list(documents) if meaning and isinstance(documents, Iterator) else documents
    corpus = split_unspaced_scripts(documents)
    return corpus, [d if isinstance(d, str) else " ".join(d) for d in documents] if meaning else []


def validate_topic_count(n_topics: int | None) -> None:
    if n_topics is not None:
        validate_integer("n_topics", n_topics)
        if n_topics > MAX_TOPICS:
            raise ValueError(f"{n_topics:,} topics are too many. Ask for {MAX_TOPICS} or fewer.")


def _validate_document_count(count: int, n_topics: int | None, noun: str) -> None:
    if count < MIN_DOCUMENTS:
        raise ValueError(f"Too few {noun}: found {count}, and need {MIN_DOCUMENTS}. Add more.")
    if n_topics and count < n_topics:
        raise ValueError(
            f"Too few {noun} for {n_topics} topics: found {count}. Ask for fewer topics."
        )
