"""Choosing the number of clusters, and comparing a clustering with the truth (lesson 13)."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from course_lib.cluster.kmeans import KMeans, nearest_centre
from course_lib.distance import pairwise, split_into_blocks
from course_lib.validation import encode_labels, validate_centres, validate_matrix

# Matching takes time that is cubic in the side of the contingency table.
MAX_CONTINGENCY_CELLS = 25_000_000


def inertia_curve(X: Any, ks: Iterable[int], **settings: Any) -> np.ndarray:
    """The inertia of `KMeans(k, **settings)` for each k in `ks`."""
    if not isinstance(ks, Iterable):
        raise ValueError(f"ks must list the values of k, such as range(1, 11), not {ks!r}.")
    X = validate_matrix(X)
    return np.array([KMeans(k, **settings).fit(X).inertia_ for k in ks])


def elbow(ks: Iterable[int], inertias: Iterable[float]) -> int:
    """The chord rule: the k where the curve lies farthest below the line that joins its ends.

    The answer depends on the range of k, and there is one even for data with no clusters.
    """
    k, curve = np.array(list(ks)), np.array(list(inertias), dtype=float)
    if k.ndim != 1 or k.shape != curve.shape or len(k) < 3:
        raise ValueError("ks must have at least 3 values, and inertias one value for each.")
    if k.dtype.kind not in "iu" or (k[1:] <= k[:-1]).any() or not np.isfinite(curve).all():
        raise ValueError("ks must be increasing integers, and inertias must be finite.")
    below_chord = np.interp(k, k[[0, -1]], curve[[0, -1]]) - curve
    if below_chord.max() <= 1e-12 * np.abs(curve).max():
        raise ValueError("The curve is never below its chord: no elbow. Try a wider range of k.")
    return int(k[below_chord.argmax()])


def silhouette(X: Any, labels: Any, metric: str = "euclidean", p: float = 2) -> float:
    """The mean of `silhouette_samples`: near 1 for tight, distant clusters, near 0 for none."""
    return float(silhouette_samples(X, labels, metric, p).mean())


def silhouette_samples(X: Any, labels: Any, metric: str = "euclidean", p: float = 2) -> np.ndarray:
    """(b - a) / max(a, b) for each point, or 0 for a point that is alone in its cluster.

    a is its mean distance to the rest of its own cluster, and b to the nearest other cluster.
    Time is quadratic in the number of points, and memory is linear.
    """
    X = validate_matrix(X)
    codes, names = encode_labels(labels, "labels", X.shape[0])
    if not 2 <= len(names) < len(codes):
        raise ValueError(f"labels must name 2 to {len(codes) - 1} clusters, not {len(names)}.")
    # With the points sorted by cluster, each cluster is one slice of a row of distances.
    order, sizes = np.argsort(codes, stable=True), np.bincount(codes)
    X, codes = X[order], codes[order]
    a, b, scores = np.zeros((3, len(codes)))
    for block in split_into_blocks(len(codes), len(codes) // 16):
        distances = pairwise(X[block], X, metric, p)
        rows = np.arange(len(distances))
        distances[rows, rows + block.start] = 0  # By cosine, a zero vector is 1 from itself.
        sums = np.add.reduceat(distances, sizes.cumsum() - sizes, axis=1)
        a[block] = sums[rows, codes[block]] / np.maximum(sizes[codes[block]] - 1, 1)
        sums[rows, codes[block]] = np.inf
        b[block] = (sums / sizes).min(axis=1)
    is_defined = (sizes[codes] > 1) & (a != b)
    scores[order[is_defined]] = (b - a)[is_defined] / np.maximum(a, b)[is_defined]
    return scores


def match_labels(truth: Any, labels: Any, unmatched: Any = None) -> np.ndarray:
    """`labels`, with each cluster renamed after a different class so that most points agree.

    If there are more clusters than classes, the remaining clusters are named `unmatched`.
    """
    classes, class_names = encode_labels(truth, "truth")
    clusters, cluster_names = encode_labels(labels, "labels", len(classes))
    if all(isinstance(name, str) for name in class_names):
        class_names = class_names.astype(str)
    if len(cluster_names) * len(class_names) > MAX_CONTINGENCY_CELLS:
        raise ValueError(
            f"{len(cluster_names):,} clusters and {len(class_names):,} classes are too many to "
            "match. Check that both are labels, or use adjusted_rand_index."
        )
    contingency = np.zeros((len(cluster_names), len(class_names)))
    np.add.at(contingency, (clusters, classes), 1)
    matched_clusters, matched_classes = linear_sum_assignment(contingency, maximize=True)
    if len(matched_clusters) == len(cluster_names):
        return class_names[matched_classes][clusters]
    new_names = np.full(len(cluster_names), unmatched, dtype=object)
    new_names[matched_clusters] = class_names[matched_classes]
    return new_names[clusters]


def adjusted_rand_index(truth: Any, labels: Any) -> float:
    """Agreement on which pairs of points share a cluster: 1 if perfect, about 0 by chance.

    ARI = (pairs together in both - expected) / (maximum - expected)
    """
    classes, class_names = encode_labels(truth, "truth")
    clusters, _ = encode_labels(labels, "labels", len(classes))
    in_truth, in_labels = _count_pairs(classes), _count_pairs(clusters)
    in_both = _count_pairs(clusters * len(class_names) + classes)
    if in_both == in_truth == in_labels:
        return 1.0
    expected = in_truth * in_labels / (len(classes) * (len(classes) - 1) // 2)
    maximum = (in_truth + in_labels) / 2
    return (in_both - expected) / (maximum - expected)


def centroid_index(true_centres: Any, centres: Any) -> int:
    """The number of misplaced centres (Fränti and colleagues); 0 means all were found.

    Each centre maps to the nearest of the other set, and those that none maps to are counted.
    That is done in both directions, and the larger count is the index.
    """
    true_centres = validate_matrix(true_centres, "true_centres")
    centres = validate_centres(centres, true_centres.shape[1])
    directions = (centres, true_centres), (true_centres, centres)
    return max(targets.shape[0] - len(set(nearest_centre(X, targets))) for X, targets in directions)


def _count_pairs(codes: np.ndarray) -> int:
    sizes = np.unique_counts(codes).counts
    return int((sizes * (sizes - 1) // 2).sum())
