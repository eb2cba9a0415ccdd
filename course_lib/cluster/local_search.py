"""Leave a local minimum of k-means: remove one centre, and split another cluster (lesson 10).

Lloyd's algorithm moves centres in small steps. It cannot move one from a group that has two
centres to a distant pair of groups that share one. This search does.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from course_lib.cluster.points import Points, compute_means, sum_by_cluster
from course_lib.distance import compute_squared_norms
from course_lib.validation import convert_to_dense

MAX_FAILED_MOVES = 3
SPLIT_PASSES = 3
# A trial stops when a pass gains less than this fraction of what the split gained.
TRIAL_TOLERANCE = 0.01


class Clustering(NamedTuple):
    centres: np.ndarray
    labels: np.ndarray
    inertia: float
    n_iter: int
    converged: bool
    n_moves: int = 0


def relocate_centres(
    points: Points, start: Clustering, lloyd: Callable[..., Clustering], rng: np.random.Generator
) -> Clustering:
    """Move centres while that lowers the inertia. `lloyd(centres, tol=)` refines each move."""
    best, n_moves, n_clusters = start, 0, len(start.centres)
    while n_clusters > 1 and n_moves < 2 * n_clusters:
        if (improved := _find_improving_move(points, best, lloyd, rng)) is None:
            break
        best, n_moves = improved, n_moves + 1
    return lloyd(best.centres)._replace(n_iter=start.n_iter, n_moves=n_moves) if n_moves else start


def _find_improving_move(
    points: Points, current: Clustering, lloyd: Callable[..., Clustering], rng: np.random.Generator
) -> Clustering | None:
    """Try the moves with the highest gain - cost. Returns the first that lowers the inertia."""
    costs = _compute_removal_costs(points, current)
    halves, gains = _split_clusters(points, current, rng)
    mean_count = points.weights.sum() / len(costs)
    for _ in range(min(MAX_FAILED_MOVES, len(costs))):
        best_splits, best_removals = np.argsort(-gains, stable=True), np.argsort(costs, stable=True)
        pairs = [(i, j) for i in best_splits[:2] for j in best_removals[:2] if i != j]
        split, removed = max(pairs, key=lambda pair: gains[pair[0]] - costs[pair[1]])
        if not gains[split] > 0:
            break
        centres = current.centres.copy()
        centres[[split, removed]] = halves[split]
        trial = lloyd(centres, tol=TRIAL_TOLERANCE * gains[split] / mean_count)
        if trial.inertia < (1 - 1e-9) * current.inertia:
            return trial
        gains[split], costs[removed] = -np.inf, np.inf
    return None


def _compute_removal_costs(points: Points, current: Clustering) -> np.ndarray:
    """The increase in inertia if a cluster's points went to their second nearest centres."""
    increases = np.empty(len(points))
    for block, squared in points.iterate_distances(current.centres):
        assigned = current.labels[block], np.arange(squared.shape[1])
        nearest, squared[assigned] = squared[assigned], np.inf
        increases[block] = squared.min(axis=0) - nearest
    return np.bincount(current.labels, points.weights * increases, len(current.centres))


def _split_clusters(
    points: Points, current: Clustering, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A short 2-means inside each cluster. Returns its two centres and the decrease in inertia:

    gain = n_left · n_right / (n_left + n_right) · |left - right|²
    """
    labels, n_clusters = current.labels, len(current.centres)
    # The largest weight · D² / exponential in a cluster is a k-means++ draw from its members.
    keys = points.weights * points.compute_errors(current.centres, labels)
    keys /= rng.standard_exponential(len(points))
    max_keys, drawn_rows = np.zeros(n_clusters), np.zeros(n_clusters, dtype=np.intp)
    np.maximum.at(max_keys, labels, keys)
    rows = np.flatnonzero(keys == max_keys[labels])
    drawn_rows[labels[rows]] = rows
    left = convert_to_dense(points.X[drawn_rows])
    right = 2 * current.centres - left
    for _ in range(SPLIT_PASSES):
        is_right = points.compute_errors(right, labels) < points.compute_errors(left, labels)
        halves = labels + n_clusters * is_right
        sums, counts = sum_by_cluster(points.X, halves, 2 * n_clusters, points.weights)
        left, right = np.split(compute_means(sums, counts, np.vstack([left, right])), 2)
    n_left, n_right = np.split(counts, 2)
    right_fraction = n_right / np.where(n_right > 0, n_left + n_right, 1)
    gains = n_left * right_fraction * compute_squared_norms(left - right)
    return np.stack([left, right], axis=1), gains
