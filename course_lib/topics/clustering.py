"""Cluster points with k-means, and choose the number of clusters (lessons 09, 10 and 13)."""

from typing import Any

import numpy as np
import pandas as pd

from course_lib.cluster import KMeans, nearest_centre, silhouette
from course_lib.topics.vectors import sample_indices
from course_lib.validation import validate_matrix

START_COUNT, SAMPLE_SIZE, TOLERANCE = 12, 8000, 1e-3
CANDIDATE_COUNTS = (*range(2, 11), 12, 15, 20, 25, 30)  # more would not be a summary
SILHOUETTE_SAMPLE_SIZE, SILHOUETTE_TOLERANCE = 2000, 0.05


def fit_centres(points: Any, n_topics: int, seed: int = 0) -> np.ndarray:
    """Return k-means centres, largest cluster first. Seedings are compared on a sample."""
    points = validate_matrix(points)
    sample = points[sample_indices(points.shape[0], SAMPLE_SIZE)]
    if n_topics > (distinct_count := _count_distinct(sample)):
        raise ValueError(
            f"Only {distinct_count} of the documents differ in their terms: too few for "
            f"{n_topics} topics. Ask for fewer topics, or add documents."
        )
    start = KMeans(n_topics, n_init=START_COUNT, tol=TOLERANCE, random_state=seed).fit(sample)
    model = KMeans(init=start.cluster_centers_, tol=TOLERANCE).fit(points)
    labels, first_rows, _, sizes = np.unique_all(model.labels_)
    return model.cluster_centers_[labels[np.lexsort((first_rows, -sizes))]]


def group(points: Any, n_topics: int, seed: int = 0) -> np.ndarray:
    """Return a label from 1 to `n_topics` for each point. Topic 1 is the largest."""
    return nearest_centre(points, fit_centres(points, n_topics, seed)) + 1


def score_numbers(points: Any, seed: int = 0) -> pd.Series:
    """Return the silhouette of k-means on a sample, for each candidate number of topics."""
    points = validate_matrix(points)
    sample = points[sample_indices(points.shape[0], SILHOUETTE_SAMPLE_SIZE)]
    # Without a bound, each thread of a small mailbox would become a topic.
    row_count = sample.shape[0]
    max_count = min(max(row_count**0.5, min(row_count // 3, 10)), _count_distinct(sample))
    scores = {
        k: silhouette(sample, KMeans(k, tol=TOLERANCE, random_state=seed).fit(sample).labels_)
        for k in CANDIDATE_COUNTS
        if k <= max_count
    }
    return pd.Series(scores or {1: 0.0}, name="silhouette").rename_axis("n_topics")


def choose_number(scores: pd.Series) -> int:
    """Return the fewest topics whose silhouette is within 5% of the best."""
    return int(scores.index[scores >= scores.max() - SILHOUETTE_TOLERANCE * abs(scores.max())][0])


def has_peak(scores: pd.Series) -> bool:
    """Return whether the best silhouette is nearly 1, or clearly above that of the most topics."""
    return bool(
        max(scores.iloc[-1], 0.1) < (1 - SILHOUETTE_TOLERANCE) * scores.max() or scores.max() > 0.95
    )


def _count_distinct(points: Any) -> int:
    """Count distinct rows by their projections onto a random direction."""
    projections = points @ np.random.default_rng(0).standard_normal(points.shape[1])
    return int(np.count_nonzero(np.diff(np.sort(projections)) > 1e-10)) + 1
