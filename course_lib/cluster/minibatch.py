"""Mini-batch k-means (Sculley, 2010): centres as running means of small samples (lesson 10)."""

from typing import Any, Self

import numpy as np

from course_lib import validation
from course_lib.cluster import kmeans
from course_lib.cluster.points import Points, compute_means, sum_by_cluster
from course_lib.distance import compute_squared_norms


class MiniBatchKMeans(kmeans.CentroidClusterer):
    """Approximate k-means that can learn from a stream.

    Each centre is the mean of all the points assigned to it so far. Its nth point, x, moves it
    from c to c + (x - c) / n.

    n_clusters, init   as in `KMeans`
    batch_size         the number of rows that `fit` draws, with replacement, for each step
    max_iter           the maximum number of batches in `fit`
    tol                stop when Σ count · |shift of a centre|² < tol × the inertia of the batch

    It sets `cluster_centers_`, `counts_` (the total weight assigned to each centre), `n_iter_`
    (batches so far), and `labels_` and `inertia_` for the data of the latest call.
    """

    counts_: np.ndarray
    n_iter_: int

    def __init__(
        self,
        n_clusters: int | None = None,
        init: Any = "k-means++",
        batch_size: int = 1024,
        max_iter: int = 300,
        tol: float = 1e-5,
        random_state: validation.Seed = None,
    ) -> None:
        self.n_clusters, self.init, self.batch_size = n_clusters, init, batch_size
        self.max_iter, self.tol, self.random_state = max_iter, tol, random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Initialise the centres, and learn from random batches of X."""
        X = validation.validate_fit_input(self, X)
        points = kmeans.create_points(X, sample_weight)
        rng = self._initialize_centres(points)
        validation.validate_count("n_clusters", len(self.counts_), "n_samples", X.shape[0])
        while self.n_iter_ < self.max_iter:
            batch, previous = points.sample_rows(self.batch_size, rng), self.cluster_centers_
            labels, counts = self._learn_batch(batch)
            if self.n_iter_ % 10 == 0:  # Testing every batch would often stop early by chance.
                shift = counts @ compute_squared_norms(self.cluster_centers_ - previous)
                if shift < self.tol * batch.compute_inertia(previous, labels):
                    break
        labels = points.assign_labels(self.cluster_centers_)
        is_empty = np.bincount(labels, minlength=len(self.counts_)) == 0
        if is_empty.any():
            labels = kmeans.fill_empty_clusters(points, labels, self.cluster_centers_)
            sums, counts = sum_by_cluster(points.X, labels, len(is_empty), points.weights)
            self.counts_ = np.where(is_empty & (counts > 0), counts, self.counts_)
            self.cluster_centers_ = compute_means(sums, counts, self.cluster_centers_)
            labels = points.assign_labels(self.cluster_centers_)
            kmeans.warn_if_empty(points, labels, len(is_empty))
        self.inertia_ = points.compute_inertia(self.cluster_centers_, labels)
        self._set_labels(X, points, labels)
        return self

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn from X as one batch. The first call also initialises the centres."""
        is_first = not hasattr(self, "cluster_centers_")
        validate = validation.validate_fit_input if is_first else validation.validate_predict_input
        X = validate(self, X)
        batch = kmeans.create_points(X, sample_weight)
        if is_first:
            self._initialize_centres(batch)
        self._learn_batch(batch)
        labels = batch.assign_labels(self.cluster_centers_)
        self.inertia_ = batch.compute_inertia(self.cluster_centers_, labels)
        self._set_labels(X, batch, labels)
        return self

    def _initialize_centres(self, points: Points) -> np.random.Generator:
        validation.validate_integer("batch_size", self.batch_size)
        rng = validation.create_generator(self.random_state)
        n_clusters, centres = self._validate_parameters(points)
        if centres is None:
            validation.validate_count("n_clusters", n_clusters, "n_samples", len(points))
            size = max(3 * self.batch_size, 30 * n_clusters)
            sample = points if len(points) <= size else points.sample_rows(size, rng)
            centres = kmeans.SEEDINGS[self.init](sample, n_clusters, rng)
        self.cluster_centers_, self.counts_, self.n_iter_ = centres, np.zeros(n_clusters), 0
        return rng

    def _learn_batch(self, batch: Points) -> tuple[np.ndarray, np.ndarray]:
        """Update the running means. Returns the batch's labels, and its weight in each cluster."""
        centres = self.cluster_centers_
        labels = batch.assign_labels(centres)
        sums, counts = sum_by_cluster(batch.X, labels, len(centres), batch.weights)
        self.counts_, self.n_iter_ = self.counts_ + counts, self.n_iter_ + 1
        totals = np.where(counts > 0, self.counts_, 1)
        self.cluster_centers_ = centres + (sums - counts[:, None] * centres) / totals[:, None]
        return labels, counts
