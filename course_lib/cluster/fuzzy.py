"""Fuzzy k-means, or fuzzy c-means: each point belongs partly to every cluster (lesson 12)."""

import warnings
from functools import partial
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.exceptions import ConvergenceWarning

from course_lib import validation
from course_lib.cluster import kmeans
from course_lib.cluster.local_search import relocate_centres
from course_lib.cluster.points import Points, compute_means, sum_by_cluster, take_rows
from course_lib.distance import compute_squared_distances, compute_squared_norms

# Memberships are almost equal long before this, and u^m would soon underflow.
MAX_M = 50
# Two centres have merged if their positions and memberships both differ by under this fraction.
MERGE_TOLERANCE = 0.02


class FuzzyKMeans(kmeans.CentroidClusterer):
    """Centres and memberships u that minimise the objective, Σ u^m |x - centre|².

    Two steps alternate, where d is the distance from a point to a centre:

        u      = affinity / Σ the point's affinities, with affinity = 1 / d^(2 / (m - 1))
        centre = Σ u^m · x / Σ u^m

    n_clusters, init   as in `KMeans`. Seeded centres are first refined by k-means, because a
                       centre that starts on a data point can stay there.
    m                  above 1; near 1 is k-means, and higher is fuzzier. High-dimensional data
                       needs a low m, or centres merge, which `fit` warns of.
    max_iter           the maximum number of passes; `converged_` says if it was enough
    tol                stop when no centre shifts by tol × the typical distance within a cluster

    `fit` sets `cluster_centers_`, `membership_` (one row per point, with sum 1), `labels_`,
    `objective_`, `partition_coefficient_` (the mean of Σ u², from 1/k to 1), `n_iter_` and
    `converged_`. For new points, use `fuzzy_memberships(model.transform(X), model.m)`.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        m: float = 2.0,
        max_iter: int = 1000,
        tol: float = 1e-7,
        random_state: validation.Seed = None,
        init: Any = "k-means++",
    ) -> None:
        self.n_clusters, self.m, self.init = n_clusters, m, init
        self.max_iter, self.tol, self.random_state = max_iter, tol, random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        _validate_m(self.m)
        points = Points(validation.validate_fit_input(self, X))
        centres = start = self._initialize_centres(points)
        self.n_iter_, self.converged_ = 0, False
        while self.n_iter_ < self.max_iter and not self.converged_:
            previous = centres
            centres, variance = _update_centres(points, centres, self.m)
            shift = compute_squared_norms(centres - previous).max()
            self.n_iter_, self.converged_ = self.n_iter_ + 1, bool(shift <= self.tol**2 * variance)
        self.cluster_centers_, self.labels_ = centres, points.assign_labels(centres)
        self.membership_, self.objective_ = _compute_memberships(points, centres, self.m)
        self.partition_coefficient_ = float(compute_squared_norms(self.membership_).mean())
        if not kmeans.find_divisible_clusters(points, self.labels_).any():
            kmeans.warn_if_empty(points, self.labels_, len(centres))
        elif message := self._diagnose_merging(points, start):
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def score(self, X: Any, y: Any = None) -> float:  # type: ignore[override]
        """The negative objective on X, so that higher is better."""
        points = Points(validation.validate_predict_input(self, X))
        return -_compute_memberships(points, self.cluster_centers_, self.m)[1]

    def _initialize_centres(self, points: Points) -> np.ndarray:
        n_clusters, centres = self._validate_parameters(points)
        validation.validate_count("n_clusters", n_clusters, "n_samples", len(points))
        rng = validation.create_generator(self.random_state)
        if centres is not None:
            return centres
        lloyd = partial(kmeans.run_lloyd, points, max_iter=20)
        start = lloyd(kmeans.SEEDINGS[self.init](points, n_clusters, rng))
        return relocate_centres(points, start, lloyd, rng).centres

    def _diagnose_merging(self, points: Points, start: np.ndarray) -> str | None:
        """Both tests are needed: text has close centres that differ, and a high m evens out u."""
        centres, u, limit = self.cluster_centers_, self.membership_.T, MERGE_TOLERANCE**2
        variances = u @ points.compute_errors(centres, self.labels_) / (u.sum(axis=1) + 1e-300)
        merged = compute_squared_distances(centres, centres) <= limit * variances
        if merged.sum() > len(centres):
            merged &= compute_squared_distances(u, u) <= limit * compute_squared_norms(u)
        count = connected_components(merged, directed=False)[0]
        if count == len(centres):
            return None
        if len(np.unique(start, axis=0)) < len(centres):
            return "Some initial centres are identical and can never separate. Change init."
        return (
            f"With m={self.m:g} the {len(centres)} centres merged into {count}, so the memberships "
            f"cannot distinguish those clusters. Try m={_suggest_m(points, start, self.m):.12g}."
        )


def fuzzy_memberships(distances: Any, m: float = 2.0) -> np.ndarray:
    """u = 1 / d^(2 / (m - 1)), normalised to sum 1, for a point's distances or rows of them.

    A point on a centre belongs wholly to it, or equally to all the centres that lie there.
    """
    _validate_m(m)
    if np.ndim(distances) == 1:
        return fuzzy_memberships([distances], m)[0]
    distances = validation.convert_to_dense(validation.validate_matrix(distances, "distances"))
    if distances.min() < 0:
        raise ValueError("A distance is negative. Pass distances, not differences or scores.")
    return _convert_to_memberships(distances.T, exponent=2 / (m - 1)).T


def _convert_to_memberships(distances: np.ndarray, exponent: float) -> np.ndarray:
    """u for each column. Scaling its affinities by the nearest distance prevents overflow."""
    with np.errstate(invalid="ignore"):
        affinities = distances.min(axis=0) / distances
    affinities[distances == 0] = 1
    affinities **= exponent
    return affinities / affinities.sum(axis=0)


def _update_centres(points: Points, centres: np.ndarray, m: float) -> tuple[np.ndarray, float]:
    """The means weighted by u^m, and the mean squared distance under the same weights."""
    sums, counts, objective = np.zeros_like(centres), np.zeros(len(centres)), 0.0
    for block, squared in points.iterate_distances(centres):
        weights = _convert_to_memberships(squared, exponent=1 / (m - 1)) ** m
        sums += weights @ take_rows(points.X, block)
        counts += weights.sum(axis=1)
        objective += np.vdot(weights, squared)
    return compute_means(sums, counts, centres), objective / counts.sum()


def _compute_memberships(points: Points, centres: np.ndarray, m: float) -> tuple[np.ndarray, float]:
    """The memberships, one row per point, and the objective."""
    u, objective = np.empty((len(centres), len(points))), 0.0
    for block, squared in points.iterate_distances(centres):
        u[:, block] = _convert_to_memberships(squared, exponent=1 / (m - 1))
        objective += np.vdot(u[:, block] ** m, squared)
    return u.T, float(objective)


def _suggest_m(points: Points, start: np.ndarray, m: float) -> float:
    """Centres separate along an axis with a fraction s of the variance if m is below about 1 + 2s.

    Hard clusters give an estimate of s, and 1 + s allows for its error.
    """
    labels = points.assign_labels(start)
    centres = compute_means(*sum_by_cluster(points.X, labels, len(start), points.weights), start)
    within = points.compute_inertia(centres, labels) / len(points)
    explained = 1 - within / points.compute_variance()
    fraction = max(explained / min(len(start) - 1, start.shape[1]), 1e-3)
    return 1 + float(f"{min(fraction, (m - 1) / 2):.1g}")


def _validate_m(m: Any) -> None:
    if isinstance(m, bool) or not isinstance(m, Real) or not 1 < float(m) <= MAX_M:
        raise ValueError(
            f"m must be above 1 and at most {MAX_M}, not {m!r}. Try 2, or near 1 for text; "
            "for m = 1, use KMeans."
        )
