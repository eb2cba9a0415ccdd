"""Problem generators for lesson 01: distances and the nearest neighbour."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    find_clear_minimum,
    format_code,
    format_number,
    format_table,
    format_vector,
    register_generator,
)

METRIC_ORDERS = {"Manhattan": 1, "Euclidean": 2, "Chebyshev": np.inf}
CORRECT_STEPS = [
    "values = a - b",
    "values = np.abs(values)",
    "values = values ** {p}",
    "total = np.sum(values)",
    "distance = total ** (1 / {p})",
]
# For each step: its wrong versions, and what the correct version does.
BUGS = [
    (["values = a + b", "values = a * b"], "subtracts the two points"),
    (["values = -values", "values = np.sort(values)"], "takes the absolute differences"),
    (["values = values * {p}", "values = {p} ** values"], "raises each value to the power {p}"),
    (["total = np.mean(values)", "total = np.max(values)"], "adds the values"),
    (["distance = total ** 1 / {p}", "distance = np.sqrt(total)"], "takes the root, power 1 / {p}"),
]


@register_generator(Kind.BY_HAND, "The distance to the nearest neighbour")
def generate_nearest_distance(rng: np.random.Generator) -> Problem:
    metric = str(rng.choice(list(METRIC_ORDERS)))
    query = rng.integers(-9, 10, size=3)
    points = rng.integers(-20, 21, size=(3, 3))
    distances = {
        name: np.linalg.norm(points - query, order, axis=1) for name, order in METRIC_ORDERS.items()
    }
    nearest = find_clear_minimum(distances[metric], margin=0.1)
    answer = distances[metric][nearest]
    mistakes = [
        (values.min(), f"This is the {name} distance. The problem asks for the {metric} distance.")
        for name, values in distances.items()
        if name != metric
    ]
    mistakes.append((distances[metric].max(), "This is the farthest sample. Use the nearest."))
    if metric == "Euclidean":
        mistakes.append((answer**2, "This is the squared distance. Take its square root."))
    rows = [[name, *point] for name, point in zip("ABC", points)]
    return create_number_problem(
        "The table shows three known samples."
        + format_table(["Sample", "Feature 1", "Feature 2", "Feature 3"], rows)
        + f"A new sample is {format_vector(query)}. Use the **{metric}** distance. "
        "What is the distance from the new sample to its nearest neighbour?",
        answer,
        decimals=2,
        mistakes=mistakes,
        explanation=f"The distances to A, B and C are {format_vector(distances[metric].round(2))}. "
        f"The nearest neighbour is {'ABC'[nearest]}.",
    )


@register_generator(Kind.DATA, "The most isolated sample")
def generate_isolated_sample(rng: np.random.Generator) -> Problem:
    metric = str(rng.choice(list(METRIC_ORDERS)))
    X = rng.normal(50, rng.uniform(5, 20), size=(20, 3)).round(1)

    def compute_distances(name: str) -> np.ndarray:
        distances = np.linalg.norm(X[:, None] - X, METRIC_ORDERS[name], axis=2)
        np.fill_diagonal(distances, np.inf)
        return distances

    nearest_distances = compute_distances(metric).min(axis=1)
    index = find_clear_minimum(-nearest_distances)
    return create_number_problem(
        "Each row of `X` is one generated sample. For each sample, find the "
        f"**{metric}** distance to the nearest other sample. "
        "What is the largest of these 20 distances?",
        nearest_distances[index],
        decimals=2,
        mistakes=[
            (0, "Each sample finds itself. Exclude the diagonal of the distance matrix."),
            (nearest_distances.min(), "This is the smallest of the distances. Give the largest."),
            (index, "This is the index of the sample. Give its distance."),
            *(
                (compute_distances(name).min(axis=1).max(), f"This uses the {name} distance.")
                for name in METRIC_ORDERS
                if name != metric
            ),
        ],
        explanation=f"The sample at index {index} is the farthest from its nearest neighbour: "
        f"{format_number(nearest_distances[index])}.",
        data={"X": X},
        solution_code="from course_lib.distance import pairwise\n\n"
        f'distances = pairwise(X, metric="{metric.lower()}")\n'
        "np.fill_diagonal(distances, np.inf)\n"
        "answer = distances.min(axis=1).max()",
    )


@register_generator(Kind.BUG, "A wrong step in the Minkowski distance")
def generate_minkowski_bug(rng: np.random.Generator) -> Problem:
    p = rng.choice([3, 5, 7])  # odd, so that the absolute value is needed
    bug_index = rng.integers(len(BUGS))
    steps = list(CORRECT_STEPS)
    steps[bug_index] = str(rng.choice(BUGS[bug_index][0]))
    source = "\n".join(f"{step.format(p=p)}  # line {i + 1}" for i, step in enumerate(steps))
    purposes = [purpose.format(p=p) for _, purpose in BUGS]
    return create_choice_problem(
        rng,
        f"This code should compute the Minkowski distance with $p = {p}$ between the NumPy "
        "arrays `a` and `b`." + format_code(source) + "One line is wrong. Which line?",
        f"Line {bug_index + 1}",
        wrong=[
            (f"Line {index + 1}", f"This line is correct: it {purpose}.")
            for index, purpose in enumerate(purposes)
            if index != bug_index
        ],
        explanation=f"Line {bug_index + 1} must be `{CORRECT_STEPS[bug_index].format(p=p)}`, "
        f"which {purposes[bug_index]}.",
    )
