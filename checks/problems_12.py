"""Problem generators for lesson 12: fuzzy k-means."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)

FUZZIFIERS = [1.5, 2, 3]


def compute_memberships(distances: np.ndarray, power: float) -> np.ndarray:
    """Memberships along the last axis, for the affinity `1 / distance**power`."""
    affinities = 1 / distances**power
    return affinities / affinities.sum(axis=-1, keepdims=True)


@register_generator(Kind.BY_HAND, "The membership of a point")
def generate_membership(rng: np.random.Generator) -> Problem:
    point, *centres = rng.choice(16, size=4, replace=False)
    m, cluster = rng.choice(FUZZIFIERS), rng.integers(3)
    distances = np.abs(np.array(centres, dtype=float) - point)
    power = 2 / (m - 1)
    ratios = distances / distances.min()
    affinities = 1 / ratios**power
    answer = compute_memberships(distances, power)[cluster]
    mistakes = [
        (
            compute_memberships(distances, -power)[cluster],
            "Your affinity grows with the distance. Use 1 divided by the power of the distance.",
        ),
        (
            compute_memberships(distances, power / 2)[cluster],
            "You use the power 1 / (m − 1). For distances, the power is 2 / (m − 1).",
        ),
    ]
    if m != 2:
        mistakes.append(
            (
                compute_memberships(distances, 2)[cluster],
                "You use the power 2, which is correct only for m = 2. Use 2 / (m − 1).",
            )
        )
    return create_number_problem(
        f"Three centres lie on a line, at the positions {format_vector(centres)}. A point lies at "
        f"{point}. Fuzzy k-means uses the fuzzifier $m = {m:g}$. What is the membership of the "
        f"point in the cluster whose centre is at {centres[cluster]}?",
        answer,
        decimals=2,
        mistakes=mistakes,
        explanation=f"The distances are {format_vector(distances)}. Only their ratios matter, so "
        f"divide them by the smallest: {format_vector(ratios)}. The power is 2 / (m − 1) = "
        f"{power:g}, so the affinities are {format_vector(affinities)}. The membership is "
        f"{affinities[cluster]:.4f} / {affinities.sum():.4f} = {answer:.2f}.",
    )


@register_generator(Kind.DATA, "The objective function after one iteration")
def generate_objective(rng: np.random.Generator) -> Problem:
    k, m = rng.integers(2, 5), rng.choice(FUZZIFIERS)
    X = rng.uniform(0, 20, size=(20, 2)).round(1)
    start = rng.uniform(0, 20, size=(k, 2)).round(1)
    start_distances = np.linalg.norm(X[:, None] - start, axis=2)
    memberships = compute_memberships(start_distances, 2 / (m - 1))
    weights = memberships**m
    centres, unpowered_centres = (
        values.T @ X / values.sum(axis=0)[:, None] for values in (weights, memberships)
    )
    squares = np.sum((X[:, None] - centres) ** 2, axis=2)
    answer = np.sum(weights * squares)
    return create_number_problem(
        f"Each row of `X` is one generated point. Use fuzzy k-means with $m = {m:g}$. Compute the "
        "memberships for the centres in `start`, and then do one update step. What is the "
        "objective function $J$ for these memberships and the new centres? Do not compute the "
        "memberships again.",
        answer,
        decimals=1,
        mistakes=[
            (
                np.sum(weights * start_distances**2),
                "This is $J$ for the starting centres. Do the update step first.",
            ),
            (np.sum(memberships * squares), "In $J$, you multiply by $u$. Multiply by $u^m$."),
            (
                np.sum(weights * np.sqrt(squares)),
                "In $J$, you use the distances. Use the squared distances.",
            ),
            (
                np.sum(weights * np.sum((X[:, None] - unpowered_centres) ** 2, axis=2)),
                "Your update step uses the weights $u$. Use $u^m$.",
            ),
        ],
        explanation="With the weights $u^m$, the new centres are "
        f"{', '.join(map(format_vector, centres.round(2)))}. The weighted sums of their squared "
        f"distances are {format_vector((weights * squares).sum(axis=0).round(2))}. The total is "
        f"{answer:.1f}.",
        data={"X": X, "start": start},
        solution_code="from course_lib.cluster import fuzzy_memberships\n"
        "from course_lib.distance import pairwise\n\n"
        f"weights = fuzzy_memberships(pairwise(X, start), m={m:g}) ** {m:g}\n"
        "centres = [np.average(X, axis=0, weights=column) for column in weights.T]\n"
        "answer = np.sum(weights * pairwise(X, centres) ** 2)",
    )


@register_generator(Kind.BUG, "Checking an update step")
def generate_update_bug(rng: np.random.Generator) -> Problem:
    points = np.sort(rng.choice(np.arange(1, 30), size=3, replace=False))
    memberships = rng.choice([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9], size=3, replace=False)
    m = rng.integers(2, 4)
    weights = memberships**m
    weighted_sum = weights @ points
    centre = weighted_sum / weights.sum()
    results = {
        "The program is correct.": centre,
        "It uses $u$ in both the numerator and the denominator.": np.average(
            points, weights=memberships
        ),
        "It uses $u^m$ in the numerator, but $u$ in the denominator.": weighted_sum
        / memberships.sum(),
        "It uses $u^m$ in the numerator, but divides by the number of points.": weighted_sum
        / len(points),
    }
    redraw_unless(np.diff(sorted(results.values())).min() > 0.2)
    correct = list(results)[rng.integers(len(results))]
    return create_choice_problem(
        rng,
        "Three points lie on a line. The table shows their memberships $u$ in one cluster."
        + format_table(["Position", "Membership"], zip(points, memberships))
        + f"A program does the update step of fuzzy k-means with $m = {m}$. It puts the centre of "
        f"this cluster at {results[correct]:.2f}. Which statement explains this result?",
        correct,
        wrong=[
            (option, f"The result would then be {value:.2f}.")
            for option, value in results.items()
            if option != correct
        ],
        explanation=f"The weights $u^m$ are {format_vector(weights)}. The correct centre is "
        f"{weighted_sum:.3f} / {weights.sum():.3f} = {centre:.2f}. Only one statement gives "
        f"{results[correct]:.2f}: {correct}",
    )
