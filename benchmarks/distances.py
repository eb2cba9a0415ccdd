"""Tasks over all pairs of rows. Ten times the work is √10 times the rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn import metrics

from benchmarks import inputs
from benchmarks.case import Benchmark, BenchmarkCase
from course_lib.cluster import silhouette
from course_lib.distance import METRICS, pairwise


def prepare_pairwise(metric: str, scale: float) -> BenchmarkCase:
    X = inputs.generate_digits(np.sqrt(scale) / 2)[0]
    power = {"p": 3} if metric == "minkowski" else {}
    scipy_name = "cityblock" if metric == "manhattan" else metric
    peers: dict[str, Callable[[], Any]] = {
        "SciPy": lambda: squareform(pdist(X, scipy_name, **power))
    }
    if metric in ("euclidean", "manhattan", "cosine"):  # For the others it calls SciPy.
        peers["scikit-learn"] = lambda: metrics.pairwise_distances(X, metric=metric)
    return BenchmarkCase(
        inputs.format_shape(X) + (", p = 3" if power else ""),
        lambda: pairwise(X, metric=metric, **power),
        peers,
        partial(np.allclose, rtol=1e-9, atol=1e-9),
    )


def prepare_silhouette(scale: float) -> BenchmarkCase:
    X, labels = inputs.generate_digits(2 * np.sqrt(scale))
    return BenchmarkCase(
        inputs.format_shape(X),
        lambda: silhouette(X, labels),
        {"scikit-learn": lambda: metrics.silhouette_score(X, labels)},
        partial(np.isclose, rtol=1e-9),
    )


BENCHMARKS = [
    *(Benchmark(f"pairwise-{metric}", 1, partial(prepare_pairwise, metric)) for metric in METRICS),
    Benchmark("silhouette", 1, prepare_silhouette),
]
