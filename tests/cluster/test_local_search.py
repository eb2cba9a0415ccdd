import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib.cluster import KMeans, adjusted_rand_index, centroid_index

# The least inertia on Fisher's iris for k = 1 to 10, as published from R and MATLAB.
IRIS_OPTIMA = [681.3706, 152.347951760358, 78.851441426146, 57.2284732142857, 46.4461820512821]
IRIS_OPTIMA += [39.0399872460872, 34.2982296650718, 29.9889439507861, 27.7860924173081]
IRIS_OPTIMA += [25.83405481997251]


def evaluate_seeds(X, truth, n_seeds):
    """Whether each seed finds every true cluster. None may end worse than its first run."""
    true_centres = np.array([X[truth == name].mean(axis=0) for name in np.unique(truth)])
    found = []
    for seed in range(n_seeds):
        model = KMeans(len(true_centres), random_state=seed).fit(X)
        first_run = KMeans(len(true_centres), random_state=seed, escape=False).fit(X)
        assert model.inertia_ <= first_run.inertia_
        found.append(centroid_index(true_centres, model.cluster_centers_) == 0)
    return found


def generate_clusters(shape, rng):
    """Centres, sizes and spreads of groups that k-means can represent."""
    grid = np.indices((7, 7)).reshape(2, -1).T
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    centres, sizes, spreads = {
        "grid": (5 * grid, 60, 1),
        "line": (6 * np.arange(25)[:, None], 60, 1),
        "ring": (20 * np.column_stack([np.cos(angles), np.sin(angles)]), 80, 1),
        "10 dimensions": (rng.normal(0, 3, (30, 10)), 50, 1),
        "100 dimensions": (rng.normal(0, 0.8, (20, 100)), 40, 1),
        "unequal sizes": (12 * grid[:20], rng.choice([25, 400], 20), 1),
        "unequal spreads": (10 * grid[:20], 80, rng.uniform(0.2, 2, 20)),
        "distant groups": (np.vstack([6 * grid[:14], 6 * grid[:14] + 1e9]), 50, 1),
    }[shape]
    truth = np.repeat(np.arange(len(centres)), sizes)
    noise = rng.normal(size=(len(truth), centres.shape[1]))
    return centres[truth] + noise * np.broadcast_to(spreads, len(centres))[truth, None], truth


def test_finds_every_cluster_of_frantis_eight_sets(outside_data):
    found = []
    for name in ["s1", "s2", "s3", "s4", "a1", "a2", "a3", "unbalance"]:
        X = np.loadtxt(outside_data / "points" / f"{name}.data")
        found += evaluate_seeds(X, np.loadtxt(outside_data / "points" / f"{name}.labels0"), 20)
    assert sum(found) == 160


@pytest.mark.parametrize(
    ("shape", "scale"),
    [
        ("grid", 1),
        ("grid", 1e-60),
        ("line", 1e60),
        ("ring", 1e-3),
        ("10 dimensions", 1e4),
        ("100 dimensions", 1),
        ("unequal sizes", 1),
        ("unequal spreads", 1),
        ("distant groups", 1),
    ],
)
def test_finds_every_cluster_of_generated_sets(shape, scale):
    X, truth = generate_clusters(shape, np.random.default_rng(0))
    assert all(evaluate_seeds(scale * X, truth, 10))


def test_local_search_leaves_a_local_minimum():
    X, truth = generate_clusters("grid", np.random.default_rng(0))
    without_search = KMeans(49, init="random", random_state=0, escape=False).fit(X)
    with_search = KMeans(49, init="random", random_state=0).fit(X)
    assert without_search.n_moves_ == 0 < with_search.n_moves_
    assert (
        adjusted_rand_index(truth, without_search.labels_)
        < 0.9
        < adjusted_rand_index(truth, with_search.labels_)
    )
    assert KMeans(init=without_search.cluster_centers_).fit(X).inertia_ == pytest.approx(
        without_search.inertia_
    )


def test_finds_the_topics_of_sparse_documents(documents):
    X, topics = documents
    assert adjusted_rand_index(topics, KMeans(4, random_state=0).fit_predict(X)) == 1


@pytest.mark.parametrize(("k", "optimum"), list(enumerate(IRIS_OPTIMA, start=1)))
def test_restarts_reach_the_published_optima_of_iris(iris, k, optimum):
    # For k = 10 many minima lie close to the best, which only about one start in 600 reaches.
    n_init = {8: 200, 9: 200, 10: 2000}.get(k, 30)
    model = KMeans(k, n_init=n_init, random_state=0).fit(iris)
    assert model.inertia_ == pytest.approx(optimum, abs=1e-8)


@given(seed=st.integers(0, 10**6), k=st.integers(1, 12), n_init=st.integers(1, 3))
def test_ends_at_a_fixed_point_no_worse_than_without_it(seed, k, n_init):
    X = np.random.default_rng(seed).standard_t(2, size=(80, 3))
    model = KMeans(k, n_init=n_init, random_state=seed).fit(X)
    assert (
        model.inertia_ <= KMeans(k, n_init=n_init, random_state=seed, escape=False).fit(X).inertia_
    )
    assert np.allclose(
        model.cluster_centers_, [X[model.labels_ == j].mean(axis=0) for j in range(k)]
    )
    assert np.array_equal(model.labels_, model.predict(X))
