"""Canopy clustering: approximate, overlapping groups from one pass over the data (lesson 11)."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from course_lib import validation
from course_lib.cluster.points import Points, take_rows
from course_lib.distance import pairwise, split_into_blocks
from course_lib.validation import Matrix

# The limit on the centres and member lists together, about 1 GB.
MAX_STORED_VALUES = 125_000_000


class Canopy(ClusterMixin, validation.SparseInputMixin, BaseEstimator):
    """Canopies as Apache Mahout makes them from a list of candidates, at first every row.

    The first candidate seeds a canopy. Each candidate at a distance d < t1 from the seed joins
    it, and each at d < t2 leaves the list. That repeats until the list is empty, so the result
    depends on the order of the rows. `metric` and `p` are as in `distance.pairwise`.

    `fit` sets `seeds_` (row indices), `members_` (an array of row indices for each canopy; these
    overlap), `cluster_centers_` (the means of the members) and `labels_` (the nearest centre).
    """

    def __init__(self, t1: float, t2: float, metric: str = "euclidean", p: float = 2) -> None:
        self.t1, self.t2, self.metric, self.p = t1, t2, metric, p

    def fit(self, X: Any, y: Any = None) -> Self:
        validation.validate_number("t1", self.t1)
        validation.validate_number("t2", self.t2)
        if self.t1 < self.t2:
            raise ValueError(f"t1={self.t1} must be at least t2={self.t2}: swap them.")
        X = validation.validate_fit_input(self, X)
        candidates, members, stored_count = np.arange(X.shape[0]), [], 0
        while len(candidates):
            remaining = take_rows(X, candidates)
            seeds = self._find_next_seeds(remaining)
            is_listed = np.ones(len(candidates), dtype=bool)
            for seed, distances in zip(seeds, self._compute_distances(remaining[seeds], remaining)):
                is_member = is_listed & (distances < self.t1)
                is_listed &= distances >= self.t2
                is_member[seed], is_listed[seed] = True, False
                members.append(candidates[is_member])
                stored_count += len(members[-1]) + X.shape[1]
            candidates = candidates[is_listed]
            if stored_count > MAX_STORED_VALUES:
                raise ValueError(
                    f"t2={self.t2} makes over {len(members):,} canopies, too many to store. "
                    "Raise t2, or fit a sample of the rows."
                )
        self.cluster_centers_ = np.array([X[rows].sum(axis=0) / len(rows) for rows in members])
        self.members_, self.seeds_ = members, np.array([rows[0] for rows in members])
        self.labels_ = self._assign_labels(X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The index of the centre nearest to each row, by this Canopy's metric."""
        return self._assign_labels(validation.validate_predict_input(self, X))

    def _find_next_seeds(self, remaining: Matrix) -> list[int]:
        """The seeds among the first candidates, so that one matrix product serves them all."""
        head = remaining[:256]
        seeds, is_listed = [], np.ones(head.shape[0], dtype=bool)
        for row, distances in enumerate(self._compute_distances(head, head)):
            if is_listed[row]:
                seeds.append(row)
                is_listed &= distances >= self.t2
        return seeds[: max(1, 2**21 // remaining.shape[0])]  # At most 16 MB of distances.

    def _compute_distances(self, seeds: Matrix, X: Matrix) -> np.ndarray:
        """`pairwise`, corrected where rounding could put a point on the wrong side of t1 or t2."""
        distances = pairwise(seeds, X, self.metric, self.p)
        is_close = np.zeros(distances.shape, dtype=bool)
        for t in (self.t1, self.t2):
            is_close |= (distances > t * (1 - 1e-9)) & (distances < t * (1 + 1e-9))
        if self.metric == "cosine":
            distances[is_close] = distances[is_close].round(13)
        elif self.metric in ("euclidean", "minkowski") and self.p == 2:
            i, j = np.divmod(np.flatnonzero(is_close), X.shape[0])
            for pairs in split_into_blocks(len(i), X.size // X.shape[0]):
                differences = seeds[i[pairs]] - X[j[pairs]]
                distances[i[pairs], j[pairs]] = np.sqrt((differences**2).sum(axis=1))
        return distances

    def _assign_labels(self, X: Matrix) -> np.ndarray:
        centres = self.cluster_centers_
        if self.metric == "euclidean":
            return Points(X).assign_labels(centres)
        labels = np.empty(X.shape[0], dtype=np.intp)
        for block in split_into_blocks(X.shape[0], len(centres) // 16 + 1):
            labels[block] = pairwise(X[block], centres, self.metric, self.p).argmin(axis=1)
        return labels
