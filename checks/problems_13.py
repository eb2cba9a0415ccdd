"""Problem generators for lesson 13: evaluating clusters."""

from itertools import permutations

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    find_clear_minimum,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)


def compute_silhouette(a: float, b: float) -> float:
    return (b - a) / max(a, b)


@register_generator(Kind.BY_HAND, "The silhouette of one point")
def generate_point_silhouette(rng: np.random.Generator) -> Problem:
    clusters = np.sort(rng.choice(50, size=9, replace=False)).reshape(3, 3)
    label, index = rng.integers(3, size=2)
    point = clusters[label, index]
    distances = np.abs(clusters - point)
    other_distances = np.delete(distances, label, axis=0)
    other_means = other_distances.mean(axis=1)
    a, b = np.delete(distances[label], index).mean(), other_means.min()
    answer = compute_silhouette(a, b)
    return create_number_problem(
        f"Nine points lie on a line, in three clusters: {', '.join(map(format_vector, clusters))}. "
        f"What is the silhouette of the point at {point}?",
        answer,
        decimals=2,
        mistakes=[
            (
                compute_silhouette(distances[label].mean(), b),
                "Your $a$ includes the distance from the point to itself. Use only the other "
                "points.",
            ),
            (
                compute_silhouette(a, other_means.mean()),
                "Your $b$ uses both other clusters. Use the one with the smaller mean distance.",
            ),
            (
                compute_silhouette(a, float(other_distances.min())),
                "Your $b$ is the distance to one point. Use the mean distance to its cluster.",
            ),
            (-answer, "The sign is wrong. The numerator is $b - a$."),
        ],
        explanation=f"The mean distance to the other points of its cluster is $a = {a:g}$. The "
        f"mean distances to the other clusters are {format_vector(other_means)}, and the smaller "
        f"is $b = {b:.2f}$. The silhouette is (b − a) / max(a, b) = {answer:.2f}.",
    )


@register_generator(Kind.BY_HAND, "The chord rule")
def generate_elbow(rng: np.random.Generator) -> Problem:
    decreases = np.sort(rng.choice(np.arange(2, 50), size=5, replace=False))[::-1]
    decreases[: rng.integers(1, 5)] += rng.integers(30, 90)
    inertias = rng.integers(10, 50) + decreases.sum() - np.cumsum([0, *decreases])
    chord = np.linspace(inertias[0], inertias[-1], len(inertias))
    gaps = chord - inertias
    elbow = find_clear_minimum(-gaps, margin=2) + 1
    return create_choice_problem(
        rng,
        "The table shows the lowest inertia for each number of clusters."
        + format_table(["k", "Inertia"], enumerate(inertias, start=1))
        + "Which $k$ does the chord rule choose?",
        f"$k = {elbow}$",
        wrong=[
            (
                f"$k = {k}$",
                f"Here the curve is {gaps[k - 1]:.1f} below the chord. It is farther below at "
                "another $k$.",
            )
            for k in range(2, len(inertias))
            if k != elbow
        ],
        explanation=f"The chord joins the two ends, so its values are {format_vector(chord)}. "
        f"The curve is below it by {format_vector(gaps)}. The largest gap is at $k = {elbow}$.",
    )


@register_generator(Kind.DATA, "Agreement with known classes")
def generate_adjusted_rand_index(rng: np.random.Generator) -> Problem:
    k = rng.integers(3, 6)
    classes = rng.integers(3, size=40)
    is_random = rng.random(len(classes)) < rng.uniform(0.1, 0.5)
    labels = np.where(is_random, rng.integers(k, size=len(classes)), rng.permutation(k)[classes])
    first, second = np.triu_indices(len(classes), k=1)
    same_class, same_cluster = classes[first] == classes[second], labels[first] == labels[second]
    class_pair_count, cluster_pair_count = same_class.sum(), same_cluster.sum()
    shared_pair_count = np.sum(same_class & same_cluster)
    expected = class_pair_count * cluster_pair_count / len(first)
    maximum = (class_pair_count + cluster_pair_count) / 2
    answer = (shared_pair_count - expected) / (maximum - expected)
    return create_number_problem(
        "For 40 generated samples, `classes` holds the true classes and `labels` holds the "
        "clusters. What is the adjusted Rand index?",
        answer,
        decimals=3,
        mistakes=[
            (
                np.mean(classes == labels),
                "You compare the labels directly. The label of a cluster has no meaning, so count"
                " pairs.",
            ),
            (
                shared_pair_count / maximum,
                "Subtract the expected number of pairs from both the numerator and the "
                "denominator.",
            ),
            (
                np.mean(same_class == same_cluster),
                "This is the fraction of pairs on which the two agree. It is not adjusted for "
                "chance.",
            ),
        ],
        explanation=f"Of the {len(first)} pairs, {class_pair_count} are in the same class, "
        f"{cluster_pair_count} are in the same cluster, and {shared_pair_count} are together in "
        f"both. The expected number is {class_pair_count} × {cluster_pair_count} / {len(first)} = "
        f"{expected:.2f}, and the maximum is {maximum:g}. The ARI is ({shared_pair_count} − "
        f"{expected:.2f}) / ({maximum:g} − {expected:.2f}) = {answer:.3f}.",
        data={"classes": classes, "labels": labels},
        solution_code="from course_lib.cluster import adjusted_rand_index\n\n"
        "answer = adjusted_rand_index(classes, labels)",
    )


@register_generator(Kind.CONCEPT, "Matching clusters with species")
def generate_matching_count(rng: np.random.Generator) -> Problem:
    counts = rng.multinomial(rng.integers(20, 51, size=3), rng.dirichlet([0.7] * 3, size=3))
    redraw_unless(counts.any(axis=0).all())
    matchings = list(permutations(range(3)))
    totals = counts[[0, 1, 2], matchings].sum(axis=1)
    best_index = find_clear_minimum(-totals)
    answer = totals[best_index]
    mistakes = [
        (
            np.trace(counts),
            "This is the sum of the diagonal. The label of a cluster has no meaning, so try every"
            " matching.",
        )
    ]
    for axis, cause in enumerate(
        ["give two clusters the same species", "give two species the same cluster"]
    ):
        if counts.max(axis=axis).sum() != answer:
            mistakes.append(
                (
                    counts.max(axis=axis).sum(),
                    f"You {cause}. Each species needs a different cluster.",
                )
            )
    return create_number_problem(
        "This confusion matrix counts the flowers of each species in each cluster."
        + format_table(
            ["Species", "Cluster 0", "Cluster 1", "Cluster 2"],
            ([name, *row] for name, row in zip("ABC", counts)),
        )
        + "With the best matching of species and clusters, how many flowers agree?",
        answer,
        decimals=0,
        mistakes=mistakes,
        explanation="Each species gets a different cluster. The six matchings give "
        f"{format_vector(totals)}. The best gives A, B and C the clusters "
        f"{format_vector(matchings[best_index])}, and {answer} flowers agree.",
    )
