"""The forms of k-means, and Canopy."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import skfuzzy
from scipy.spatial.distance import cdist
from sklearn import cluster as sklearn_cluster

from benchmarks import inputs
from benchmarks.case import Benchmark, BenchmarkCase
from course_lib.cluster import Canopy, FuzzyKMeans, KMeans, MiniBatchKMeans, fuzzy_memberships
from course_lib.distance import pairwise, split_into_blocks
from course_lib.validation import Matrix

DATA: dict[str, tuple[Callable[[float], Matrix], int]] = {
    "pixels": (inputs.generate_pixels, 16),
    "dense": (inputs.generate_blobs, 20),
    "sparse": (inputs.generate_term_weights, 10),
}
# At m = 2, the centres of the 50-dimensional data would merge.
FUZZINESS = {"pixels": 2, "dense": 1.05}
FUZZY_PASSES = 20
# scikit-fuzzy has no default stopping rule. This one is looser than the library's.
SKFUZZY_SETTINGS = {"error": 0.005, "maxiter": 1000}


def prepare_same_start(kind: str, scale: float) -> BenchmarkCase:
    X, k, description = _generate_data(kind, scale)
    start = _choose_start(X, k)
    return BenchmarkCase(
        description,
        lambda: KMeans(init=start, max_iter=300).fit(X),
        _create_sklearn_peers(X, n_clusters=k, init=start, max_iter=300, tol=0),
        lambda actual, expected: np.array_equal(actual.labels_, expected.labels_),
    )


def prepare_default_kmeans(kind: str, scale: float) -> BenchmarkCase:
    X, k, description = _generate_data(kind, scale)
    peer = sklearn_cluster.KMeans(k, n_init=10, random_state=0)
    return BenchmarkCase(
        description,
        lambda: KMeans(k, random_state=0).fit(X),
        {"scikit-learn, n_init=10": lambda: peer.fit(X)},
        lambda actual, expected: actual.inertia_ <= 1.005 * expected.inertia_,
    )


def prepare_minibatch(kind: str, scale: float) -> BenchmarkCase:
    X, k, description = _generate_data(kind, scale)
    start = _choose_start(X, k)
    peer = sklearn_cluster.MiniBatchKMeans(k, init=start, random_state=0)
    return BenchmarkCase(
        description,
        lambda: MiniBatchKMeans(init=start, random_state=0).fit(X),
        {"scikit-learn": lambda: peer.fit(X)},
        lambda actual, expected: actual.inertia_ <= 1.02 * expected.inertia_,
    )


def prepare_default_fuzzy(kind: str, scale: float) -> BenchmarkCase:
    X, k, description = _generate_data(kind, scale / 2)
    m = FUZZINESS[kind]
    return BenchmarkCase(
        f"{description}, m = {m:g}",
        lambda: FuzzyKMeans(k, m, random_state=0).fit(X),
        {"scikit-fuzzy": lambda: skfuzzy.cmeans(X.T, k, m, seed=0, **SKFUZZY_SETTINGS)},
        lambda actual, expected: actual.converged_ and actual.objective_ <= 1.005 * expected[4][-1],
    )


def prepare_same_start_fuzzy(kind: str, scale: float) -> BenchmarkCase:
    X, k, description = _generate_data(kind, scale / 2)
    m = FUZZINESS[kind]
    start = _choose_start(X, k)
    memberships = np.ascontiguousarray(fuzzy_memberships(pairwise(X, start), m).T)
    return BenchmarkCase(
        f"{description}, m = {m:g}",
        lambda: FuzzyKMeans(init=start, m=m, tol=0, max_iter=FUZZY_PASSES).fit(X),
        {"scikit-fuzzy": lambda: skfuzzy.cmeans(X.T, k, m, 0, FUZZY_PASSES, init=memberships)},
        lambda actual, expected: (
            actual.n_iter_ == expected[5]
            and np.allclose(actual.cluster_centers_, expected[0], atol=1e-6)
            and np.allclose(actual.membership_, expected[1].T, atol=1e-6)
        ),
    )


def prepare_canopy(kind: str, t1: float, t2: float, scale: float) -> BenchmarkCase:
    """The peer only measures as many distances as Canopy must, in large blocks, and keeps none."""
    X = DATA[kind][0](scale)
    members, distance_count = _find_reference_canopies(X, t1, t2)
    seeds = X[[rows[0] for rows in members]]
    # Each seed is measured to the candidates left, and then each centre to every row.
    measured = [X[: round(distance_count / len(seeds))], X]

    def compute_distances() -> None:
        for rows in measured:
            for block in split_into_blocks(len(rows), len(seeds)):
                pairwise(seeds, rows[block])

    return BenchmarkCase(
        f"{inputs.format_shape(X)}, {len(seeds)} canopies",
        lambda: Canopy(t1, t2).fit(X),
        {"its distances alone": compute_distances},
        lambda actual, _: (
            len(actual.members_) == len(members)
            and all(map(np.array_equal, actual.members_, members))
        ),
    )


def _find_reference_canopies(X: np.ndarray, t1: float, t2: float) -> tuple[list[np.ndarray], int]:
    """The members of each canopy by a plain loop, and the number of distances computed."""
    candidates, members, distance_count = np.arange(len(X)), [], 0
    while len(candidates):
        distances = cdist(X[candidates[:1]], X[candidates])[0]
        members.append(candidates[distances < t1])
        distance_count += len(candidates)
        candidates = candidates[distances >= t2]
    return members, distance_count


def _generate_data(kind: str, scale: float) -> tuple[Matrix, int, str]:
    generate, k = DATA[kind]
    X = generate(scale)
    return X, k, f"{inputs.format_shape(X)}, k = {k}"


def _choose_start(X: Matrix, k: int) -> np.ndarray:
    """Random rows after one pass, which leaves no ties to be broken differently."""
    return KMeans(k, "random", max_iter=1, random_state=0, escape=False).fit(X).cluster_centers_


def _create_sklearn_peers(X: Matrix, **settings: Any) -> dict[str, Callable[[], Any]]:
    return {
        f"scikit-learn, {name}": partial(sklearn_cluster.KMeans(algorithm=name, **settings).fit, X)
        for name in ("lloyd", "elkan")
    }


BENCHMARKS = [
    *(Benchmark(f"kmeans-{kind}", 1, partial(prepare_same_start, kind)) for kind in DATA),
    *(
        Benchmark(f"default-kmeans-{kind}", 1, partial(prepare_default_kmeans, kind))
        for kind in DATA
    ),
    *(Benchmark(f"minibatch-{kind}", 1, partial(prepare_minibatch, kind)) for kind in DATA),
    *(Benchmark(f"fuzzy-{kind}", 1, partial(prepare_default_fuzzy, kind)) for kind in FUZZINESS),
    *(
        Benchmark(f"same-start-fuzzy-{kind}", 1, partial(prepare_same_start_fuzzy, kind))
        for kind in FUZZINESS
    ),
    Benchmark("canopy-pixels", 0.5, partial(prepare_canopy, "pixels", 0.15, 0.1)),
    Benchmark("canopy-dense", 0.5, partial(prepare_canopy, "dense", 95, 85)),
]
