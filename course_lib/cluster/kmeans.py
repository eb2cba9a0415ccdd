"""k-means: Lloyd's algorithm and k-means++ seeding (lessons 09 and 10)."""

import warnings
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import base
from sklearn.exceptions import ConvergenceWarning

from course_lib import validation
from course_lib.cluster.canopy import Canopy
from course_lib.cluster.local_search import Clustering, relocate_centres
from course_lib.cluster.points import (
    BoundedAssigner,
    Points,
    RunningSums,
    compute_means,
    sum_by_cluster,
)
from course_lib.distance import compute_squared_norms, pairwise
from course_lib.validation import Matrix, Seed, convert_to_dense


def run_lloyd(points: Points, centres: np.ndarray, max_iter: int, tol: float = 0) -> Clustering:
    """Lesson 09's loop: update and assign, until no label changes or Σ |shift|² ≤ tol."""
    assigner, sums = BoundedAssigner(points, centres), RunningSums(points, len(centres))
    labels, n_iter, converged = assigner.labels, 0, False
    while n_iter < max_iter and not converged:
        previous_centres = centres
        centres, previous_labels = update_centres(points, labels, centres, sums)
        labels = assigner.assign_labels(centres)
        n_iter += 1
        shift = compute_squared_norms(centres - previous_centres).sum()
        if shift <= tol and len(np.unique(labels)) == len(centres):
            converged = True
        elif np.array_equal(labels, previous_labels):
            converged = True
            if shift > tol:  # scikit-learn also counts the pass that would change nothing.
                n_iter = min(n_iter + 1, max_iter)
    labels = labels.astype(np.intp)
    return Clustering(centres, labels, points.compute_inertia(centres, labels), n_iter, converged)


def update_centres(
    points: Points, labels: np.ndarray, centres: np.ndarray, running_sums: RunningSums
) -> tuple[np.ndarray, np.ndarray]:
    """centre = Σ weight · x / Σ weight. Also returns the labels, with empty clusters refilled."""
    sums, counts = running_sums.sum_by_cluster(labels)
    if not counts.all():
        labels = fill_empty_clusters(points, labels, centres)
        sums, counts = running_sums.sum_by_cluster(labels)
    return compute_means(sums, counts, centres), labels


class CentroidClusterer(
    base.ClassNamePrefixFeaturesOutMixin,
    base.TransformerMixin,
    base.ClusterMixin,
    validation.SparseInputMixin,
    base.BaseEstimator,
):
    """Initialisation and prediction for the three forms of k-means."""

    n_clusters: int | None
    init: Any
    max_iter: int
    tol: float
    cluster_centers_: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        """The index of the centre nearest to each row."""
        X = validation.validate_predict_input(self, X)
        return Points(X).assign_labels(self.cluster_centers_)

    def transform(self, X: Any) -> np.ndarray:
        """The distance from each row to every centre."""
        return pairwise(validation.validate_predict_input(self, X), self.cluster_centers_)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The negative inertia of X, so that higher is better."""
        X = validation.validate_predict_input(self, X)
        return -inertia(X, self.cluster_centers_, sample_weight=sample_weight)

    def _validate_parameters(self, points: Points) -> tuple[int, np.ndarray | None]:
        """Returns the number of clusters, and the initial centres if `init` supplies them."""
        validation.validate_integer("max_iter", self.max_iter)
        validation.validate_number("tol", self.tol)
        if self.n_clusters is not None:
            validation.validate_integer("n_clusters", self.n_clusters)
        init = self.init
        if isinstance(init, str) and init in SEEDINGS:
            return self.n_clusters or 8, None
        if isinstance(init, Canopy):
            is_fitted = hasattr(init, "cluster_centers_")
            init = (init if is_fitted else base.clone(init).fit(points.X)).cluster_centers_
        elif init is None or np.isscalar(init) or callable(init):
            raise ValueError(f"Unknown init {init!r}. Use {list(SEEDINGS)}, centres or a Canopy.")
        if hasattr(self, "feature_names_in_"):
            columns = pd.DataFrame(columns=self.feature_names_in_)
            validation.validate_column_order(columns, init, "init")
        centres = validation.validate_centres(init, points.X.shape[1], "init")
        if self.n_clusters not in (None, len(centres)):
            raise ValueError(
                f"init gives {len(centres)} centres but n_clusters={self.n_clusters}. Leave "
                "n_clusters out, or change init (a Canopy makes fewer centres as t2 grows)."
            )
        return len(centres), centres

    def _set_labels(self, X: Matrix, points: Points, labels: np.ndarray) -> None:
        """Set `labels_` for all of X, including the rows of weight 0 that `points` omits."""
        is_complete = len(points) == X.shape[0]
        self.labels_ = labels if is_complete else Points(X).assign_labels(self.cluster_centers_)

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)


class KMeans(CentroidClusterer):
    """Centres that minimise the inertia, Σ |x - nearest centre|².

    n_clusters    defaults to the number of centres in `init`, or else 8
    init          "k-means++", "random", or an array of centres or a `Canopy` (fitted to X if
                  necessary). The last two give exactly one run of Lloyd's algorithm.
    n_init        the number of seedings; the lowest inertia wins
    max_iter      the maximum number of passes in one run; `converged_` says if it was enough
    tol           also stop when Σ |shift of a centre|² ≤ tol × the columns' mean variance
    escape        after each seeded run, use local search to leave local minima

    `fit` sets `cluster_centers_`, `labels_`, `inertia_`, `converged_`, `n_iter_` (passes to the
    first local minimum) and `n_moves_` (centres that the local search then moved).
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        init: Any = "k-means++",
        n_init: int = 1,
        max_iter: int = 1000,
        tol: float = 0.0,
        random_state: Seed = None,
        escape: bool = True,
    ) -> None:
        self.n_clusters, self.init, self.n_init = n_clusters, init, n_init
        self.max_iter, self.tol = max_iter, tol
        self.random_state, self.escape = random_state, escape

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Seed the centres, then run `run_lloyd`. A row of weight 3 counts as three copies."""
        validation.validate_integer("n_init", self.n_init)
        if not isinstance(self.escape, bool | np.bool_):
            raise ValueError(f"escape must be True or False, not {self.escape!r}.")
        X = validation.validate_fit_input(self, X)
        rng = validation.create_generator(self.random_state)
        points = create_points(X, sample_weight)
        n_clusters, centres = self._validate_parameters(points)
        validation.validate_count("n_clusters", n_clusters, "n_samples", X.shape[0])
        tol = self.tol * points.compute_variance() / X.shape[1] if self.tol else 0
        lloyd = partial(run_lloyd, points, max_iter=self.max_iter, tol=tol)

        if centres is not None:
            best = lloyd(centres)
        else:
            # Seeding comes first, so that `escape` does not change the initial centres.
            starts = [SEEDINGS[self.init](points, n_clusters, rng) for _ in range(self.n_init)]
            runs = (lloyd(centres) for centres in starts)
            if self.escape:
                runs = (relocate_centres(points, run, lloyd, rng) for run in runs)
            best = min(runs, key=lambda run: run.inertia)

        warn_if_empty(points, best.labels, n_clusters)
        self.cluster_centers_, self.inertia_ = best.centres, best.inertia
        self.n_iter_, self.n_moves_, self.converged_ = best.n_iter, best.n_moves, best.converged
        self._set_labels(X, points, best.labels)
        return self


def seed_randomly(points: Points, n_clusters: int, rng: np.random.Generator) -> np.ndarray:
    """Distinct rows, each drawn with a probability proportional to its weight."""
    probabilities = points.weights / points.weights.sum()
    replace = int(np.count_nonzero(probabilities)) < n_clusters
    return convert_to_dense(points.X[rng.choice(len(points), n_clusters, replace, probabilities)])


def seed_plus_plus(
    points: Points, n_clusters: int, rng: np.random.Generator, n_trials: int | None = None
) -> np.ndarray:
    """k-means++, where D is a point's distance to the nearest centre so far:

        P(the point is the next centre) = weight · D² / Σ weight · D²

    Of `n_trials` draws (by default 2 + ln k), the one that gives the lowest inertia is kept.
    """
    centres = np.empty((n_clusters, points.X.shape[1]))
    d_squared = np.full(len(points), np.inf)
    rows = _draw_rows(points.weights, 1, rng)
    for index in range(n_clusters):
        candidates = convert_to_dense(points.X[rows])
        trials = np.empty((len(candidates), len(points)))
        for block, squared in points.iterate_distances(candidates):
            np.minimum(squared, d_squared[block], out=trials[:, block])
        inertias = trials @ points.weights
        best = (inertias <= (1 + 1e-9) * inertias.min()).argmax()  # Rounding must not break ties.
        centres[index], d_squared = candidates[best], trials[best]
        rows = _draw_rows(points.weights * d_squared, n_trials or 2 + int(np.log(n_clusters)), rng)
    return centres


SEEDINGS = {"k-means++": seed_plus_plus, "random": seed_randomly}


def _draw_rows(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Row indices, with replacement, in proportion to `weights`. All zeros give row 0."""
    cumulative = np.cumsum(weights)
    return cumulative.searchsorted((1 - rng.random(count)) * cumulative[-1])


def fill_empty_clusters(points: Points, labels: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """New labels: each empty cluster takes the point with the largest error, and its copies."""
    labels, errors = labels.copy(), points.compute_errors(centres, labels)
    for cluster in np.flatnonzero(np.bincount(labels, minlength=len(centres)) == 0):
        rows = np.flatnonzero(find_divisible_clusters(points, labels)[labels])
        if not len(rows):
            break
        farthest = convert_to_dense(points.X[[rows[errors[rows].argmax()]]])
        labels[points.compute_errors(farthest, np.zeros_like(labels)) == 0] = cluster
    return labels


def find_divisible_clusters(points: Points, labels: np.ndarray) -> np.ndarray:
    """Whether each cluster has two distinct points. A rounded mean cannot show that."""
    member_rows = np.zeros(labels.max() + 1, dtype=np.intp)
    member_rows[labels] = np.arange(len(labels))
    errors = points.compute_errors(convert_to_dense(points.X[member_rows]), labels)
    return np.bincount(labels, errors) > 0


def warn_if_empty(points: Points, labels: np.ndarray, n_clusters: int) -> None:
    count = np.count_nonzero(np.bincount(labels))
    if count == n_clusters:
        return
    cause = f"Only {count} clusters have points"
    if not find_divisible_clusters(points, labels).any():
        noun = "is only 1 distinct point" if count == 1 else f"are only {count} distinct points"
        cause = f"There {noun}"
    message = f"{cause}, but n_clusters={n_clusters}. Lower n_clusters, or change init."
    warnings.warn(message, ConvergenceWarning, stacklevel=3)


def kmeans_plus_plus(
    X: Any,
    n_clusters: int,
    *,
    n_trials: int | None = None,
    sample_weight: Any = None,
    random_state: Seed = None,
) -> np.ndarray:
    """The initial centres of `KMeans` for this `random_state`. n_trials=1 is plain k-means++."""
    X, rng = validation.validate_matrix(X), validation.create_generator(random_state)
    validation.validate_count("n_clusters", n_clusters, "n_samples", X.shape[0])
    if n_trials is not None:
        validation.validate_integer("n_trials", n_trials)
    return seed_plus_plus(create_points(X, sample_weight), n_clusters, rng, n_trials)


def nearest_centre(X: Any, centres: Any) -> np.ndarray:
    """The index of the centre nearest to each row. A tie goes to the lowest index."""
    validation.validate_column_order(X, centres, "centres")
    X = validation.validate_matrix(X)
    return Points(X).assign_labels(validation.validate_centres(centres, X.shape[1]))


def inertia(X: Any, centres: Any, *, sample_weight: Any = None) -> float:
    """Σ weight · |x - nearest centre|²."""
    validation.validate_column_order(X, centres, "centres")
    X = validation.validate_matrix(X)
    points = Points(X, validation.validate_weights(sample_weight, X.shape[0]))
    centres = validation.validate_centres(centres, X.shape[1])
    return points.compute_inertia(centres, points.assign_labels(centres))


def sums_and_counts(
    X: Any, labels: Any, n_clusters: int, sample_weight: Any = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's sum of rows and its count. Unlike means, these add up over chunks of X."""
    X, labels = validation.validate_matrix(X), np.asarray(labels)
    validation.validate_integer("n_clusters", n_clusters)
    is_column = labels.shape == X.shape[:1] and labels.dtype.kind in "iu"
    if not is_column or labels.min() < 0 or labels.max() >= n_clusters:
        raise ValueError(f"labels must be {X.shape[0]} integers from 0 to {n_clusters - 1}.")
    weights = validation.validate_weights(sample_weight, len(labels))
    return sum_by_cluster(X, labels.astype(np.intp), n_clusters, weights)


def create_points(X: Matrix, sample_weight: Any) -> Points:
    """The rows of positive weight. Rows of weight 0 must not attract a centre."""
    weights = validation.validate_weights(sample_weight, X.shape[0])
    if not weights.any():
        raise ValueError("Every sample_weight is zero. Give at least one row a positive weight.")
    return Points(X, weights) if weights.all() else Points(X[weights > 0], weights[weights > 0])
