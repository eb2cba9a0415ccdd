"""Clustering algorithms and their metrics (lessons 09 to 15). Start reading at kmeans.py."""

lazy from course_lib.cluster.canopy import Canopy
lazy from course_lib.cluster.fuzzy import FuzzyKMeans, fuzzy_memberships
lazy from course_lib.cluster.kmeans import (
    KMeans,
    inertia,
    kmeans_plus_plus,
    nearest_centre,
    sums_and_counts,
)
lazy from course_lib.cluster.metrics import (
    adjusted_rand_index,
    centroid_index,
    elbow,
    inertia_curve,
    match_labels,
    silhouette,
    silhouette_samples,
)
lazy from course_lib.cluster.minibatch import MiniBatchKMeans

__all__ = [name for name in dir() if not name.startswith("_")]
