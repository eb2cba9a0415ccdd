"""Problem generators for lesson 09: k-means."""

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

# Keyed by whether the next assignment step, and the next update step, would change anything.
STATE_OPTIONS = {
    (False, False): "Neither step changes anything.",
    (True, False): "Only the assignment step changes something.",
    (False, True): "Only the update step changes something.",
    (True, True): "Each of the two steps changes something.",
}


def assign_labels(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Redraws at a tie or an empty cluster, where conventions differ."""
    labels = find_clear_minimum(np.linalg.norm(X[:, None] - centres, axis=2))
    redraw_unless(len(set(labels)) == len(centres))
    return labels


def compute_centres(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([X[labels == cluster].mean(axis=0) for cluster in range(labels.max() + 1)])


@register_generator(Kind.BY_HAND, "One iteration of k-means")
def generate_one_iteration(rng: np.random.Generator) -> Problem:
    X = np.sort(rng.choice(60, size=7, replace=False))[:, None]
    start = np.sort(rng.choice(60, size=3, replace=False))[:, None]
    cluster = rng.integers(3)
    members = X[assign_labels(X, start) == cluster, 0]
    old_centre = start[cluster, 0]
    return create_number_problem(
        f"Seven points lie on a line, at the positions {format_vector(X[:, 0])}. "
        f"k-means starts with three centres, at {format_vector(start[:, 0])}. "
        "Do one assignment step and then one update step. "
        f"Where is the centre that started at {old_centre} now?",
        members.mean(),
        decimals=2,
        mistakes=[
            (old_centre, "This is the old centre. Move it to the mean of its points."),
            (members.sum(), "This is the sum of the points. Divide it by their number."),
            (np.mean([*members, old_centre]), "The old centre is not a point. Do not include it."),
            (X.mean(), "This is the mean of all the points. Use only the points of this cluster."),
        ],
        explanation=f"The points {format_vector(members)} are nearest to the centre at "
        f"{old_centre}. Their mean is {members.mean():.2f}.",
    )


@register_generator(Kind.DATA, "The inertia after several iterations")
def generate_inertia(rng: np.random.Generator) -> Problem:
    k, iteration_count = rng.integers(2, 5), rng.integers(2, 4)
    X = rng.uniform(0, 20, size=(24, 2)).round(1)
    centres = start = X[rng.choice(len(X), size=k, replace=False)]
    inertias = []
    for _ in range(iteration_count):
        labels = assign_labels(X, centres)
        centres = compute_centres(X, labels)
        distances = np.linalg.norm(X - centres[labels], axis=1)
        inertias.append(np.sum(distances**2))
    return create_number_problem(
        "Each row of `X` is one generated point. Start k-means from the centres in `start`, and "
        f"do exactly **{iteration_count}** iterations. One iteration is an assignment step and "
        "then an update step. What is the inertia directly after the last update step? "
        "Do not assign the points again.",
        inertias[-1],
        decimals=1,
        mistakes=[
            (distances.sum(), "You add the distances. The inertia adds the squared distances."),
            (np.mean(distances**2), "This is the mean squared distance. The inertia is the sum."),
            (inertias[-2], "This is the inertia one iteration earlier. Do one more iteration."),
        ],
        explanation=f"After each iteration, the inertia is {format_vector(np.round(inertias, 1))}.",
        data={"X": X, "start": start},
        solution_code="from course_lib.distance import pairwise\n\n"
        "centres = start\n"
        f"for _ in range({iteration_count}):\n"
        "    labels = pairwise(X, centres).argmin(axis=1)\n"
        f"    centres = np.array([X[labels == cluster].mean(axis=0) for cluster in range({k})])\n"
        "answer = np.sum((X - centres[labels]) ** 2)",
    )


@register_generator(Kind.CONCEPT, "Has k-means converged?")
def generate_convergence_state(rng: np.random.Generator) -> Problem:
    state = list(STATE_OPTIONS)[rng.integers(len(STATE_OPTIONS))]
    labels_change, centres_move = state
    X = 6 * np.sort(rng.choice(12, size=5, replace=False))[:, None]  # so that means are integers
    # Search the splits, not new points: a redraw would favour the states that are easy to reach.
    for split in rng.permutation([1, 2, 3, 4]):
        labels = (np.arange(5) >= split).astype(int)
        means = compute_centres(X, labels)
        centres = means.copy()
        centres[rng.integers(2)] += centres_move * rng.choice([-4, -2, 2, 4])
        nearest = assign_labels(X, centres)
        if np.any(nearest != labels) == labels_change:
            break
    redraw_unless(np.any(nearest != labels) == labels_change)
    assignment_message = (
        f"The nearest centres give the labels {format_vector(nearest)}. "
        f"So the assignment step changes {'a' if labels_change else 'no'} label."
    )
    update_message = (
        f"The means of the two clusters are {format_vector(means[:, 0])}. "
        f"So the update step moves {'a' if centres_move else 'no'} centre."
    )
    return create_choice_problem(
        rng,
        f"Five points lie on a line. Centre 0 is at {centres[0, 0]:g}, and centre 1 is at "
        f"{centres[1, 0]:g}. The table shows the current labels."
        + format_table(["Position", "Label"], zip(X[:, 0], labels))
        + "Try each step of k-means separately, each time from this state. What happens?",
        STATE_OPTIONS[state],
        wrong=[
            (option, assignment_message if other[0] != labels_change else update_message)
            for other, option in STATE_OPTIONS.items()
            if other != state
        ],
        explanation=f"{assignment_message} {update_message}",
    )
