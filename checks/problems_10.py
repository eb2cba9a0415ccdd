"""Problem generators for lesson 10: better k-means."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    find_clear_minimum,
    format_vector,
    redraw_unless,
    register_generator,
)


def compute_squared_distances(positions: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The squared distance from each position on a line to its nearest centre."""
    return ((positions[:, None] - centres) ** 2).min(axis=1)


@register_generator(Kind.BY_HAND, "The next centre of k-means++")
def generate_selection_probability(rng: np.random.Generator) -> Problem:
    houses = np.sort(rng.choice(30, size=6, replace=False))
    index, *centre_indices = rng.choice(len(houses), size=rng.integers(3, 5), replace=False)
    centres = houses[centre_indices]
    squares = compute_squared_distances(houses, centres)
    latest_squares = compute_squared_distances(houses, centres[-1:])
    answer = squares[index] / squares.sum()
    return create_number_problem(
        f"Six houses lie on a line, at the positions {format_vector(houses)}. k-means++ (not the "
        f"greedy variant) has chosen the houses at {format_vector(centres)} as centres, in this "
        "order. What is the probability, from 0 to 1, that it chooses the house at "
        f"{houses[index]} next?",
        answer,
        decimals=3,
        mistakes=[
            (
                np.sqrt(squares[index]) / np.sqrt(squares).sum(),
                "You use the distances. k-means++ uses the squared distances.",
            ),
            (
                latest_squares[index] / latest_squares.sum(),
                "You use only the latest centre. Use the nearest centre of each house.",
            ),
            (
                1 / (len(houses) - len(centres)),
                "The houses do not have equal probabilities. Weight each by its squared distance.",
            ),
        ],
        explanation=f"The squared distances to the nearest centre are {format_vector(squares)}. "
        f"Their total is {squares.sum()}, so the probability is {squares[index]} / "
        f"{squares.sum()} = {answer:.3f}.",
    )


@register_generator(Kind.DATA, "Learning from mini-batches")
def generate_mini_batch_centre(rng: np.random.Generator) -> Problem:
    X = rng.uniform(0, 20, size=(24, 2)).round(1)
    start = rng.uniform(0, 20, size=(3, 2)).round(1)
    batch_size, cluster, axis = rng.choice([4, 6, 8]), rng.integers(3), rng.integers(2)
    centres, labels = start.copy(), np.full(len(X), -1)
    for indices in np.arange(len(X)).reshape(-1, batch_size):
        labels[indices] = find_clear_minimum(np.linalg.norm(X[indices, None] - centres, axis=2))
        for label in set(labels[indices]):
            centres[label] = X[labels == label].mean(axis=0)
    values = X[labels == cluster, axis]
    latest_values = X[-batch_size:][labels[-batch_size:] == cluster, axis]
    redraw_unless(len(latest_values))
    return create_number_problem(
        "Each row of `X` is one generated point. Run mini-batch k-means from the centres in "
        "`start`, with every count at 0. Read the rows once, in order, in mini-batches of "
        f"**{batch_size}**. For each mini-batch, first assign all its points. Then update the "
        f"counts and the running means. At the end, what is coordinate {axis} of centre "
        f"{cluster}? Both indices start at 0.",
        values.mean(),
        decimals=2,
        mistakes=[
            (
                latest_values.mean(),
                "This is the mean from the last mini-batch only. Keep the counts between "
                "mini-batches.",
            ),
            (
                np.mean([*values, start[cluster, axis]]),
                "You count the starting centre as a point. Start every count at 0.",
            ),
        ],
        explanation=f"Centre {cluster} receives the rows with the indices "
        f"{np.flatnonzero(labels == cluster).tolist()}. A running mean equals the mean of all the "
        f"points received. In column {axis}, that is {values.sum():.1f} / {len(values)} = "
        f"{values.mean():.2f}.",
        data={"X": X, "start": start},
        solution_code="from course_lib.cluster import MiniBatchKMeans\n\n"
        "model = MiniBatchKMeans(init=start)\n"
        f"for index in range(0, len(X), {batch_size}):\n"
        f"    model.partial_fit(X[index : index + {batch_size}])\n"
        f"answer = model.cluster_centers_[{cluster}, {axis}]",
    )


@register_generator(Kind.CONCEPT, "The least useful centre")
def generate_lowest_removal_cost(rng: np.random.Generator) -> Problem:
    centres = np.cumsum(rng.integers(3, 9, size=4))
    sizes = rng.choice(np.arange(1, 10), size=4, replace=False)
    houses = np.repeat(centres, sizes)
    costs = [
        compute_squared_distances(houses, np.delete(centres, index)).sum()
        for index in range(len(centres))
    ]
    best_index = find_clear_minimum(costs)
    gaps = np.sort(np.abs(centres[:, None] - centres), axis=1)[:, 1]
    calculations = [f"{size} × {gap}² = {size * gap**2}" for size, gap in zip(sizes, gaps)]
    rule = "Each house of a removed centre is assigned to its second nearest centre. "
    options = [f"The centre at {centre}" for centre in centres]
    return create_choice_problem(
        rng,
        f"Four centres lie on a line, at the positions {format_vector(centres)}. Every house lies "
        "exactly on a centre. In the same order, the numbers of houses are "
        f"{format_vector(sizes)}. A local search removes the centre with the lowest removal cost. "
        "Which centre is that?",
        options[best_index],
        wrong=[
            (
                option,
                f"{rule}For this centre, the inertia rises by {calculations[index]}. "
                "Another centre has a lower cost.",
            )
            for index, option in enumerate(options)
            if index != best_index
        ],
        explanation=f"{rule}So the cost here is the number of houses times the squared distance "
        f"to the nearest other centre: {'; '.join(calculations)}. The lowest cost is "
        f"{costs[best_index]}.",
    )
