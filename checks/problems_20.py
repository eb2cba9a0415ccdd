"""Problem generators for lesson 20: MDS, neighbour graphs and Isomap."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_number,
    format_vector,
    redraw_unless,
    register_generator,
)

EDGE_RULE = (
    "An edge can be used in both directions, even if only one of its points chose the other."
)


def choose_neighbours(distances: np.ndarray, k: int) -> np.ndarray:
    """Whether each row's point chooses each column's point. Redraws at a tie."""
    ordered = np.sort(distances, axis=1)
    redraw_unless(np.all(ordered[:, k + 1] - ordered[:, k] > 1e-6))
    return distances <= ordered[:, [k]]


def compute_path_lengths(distances: np.ndarray, is_edge: np.ndarray) -> np.ndarray:
    lengths = np.where(is_edge, distances, np.inf)
    for via in range(len(lengths)):
        lengths = np.minimum(lengths, lengths[:, [via]] + lengths[via])
    return lengths


@register_generator(Kind.BY_HAND, "Dot products from distances")
def generate_dot_product(rng: np.random.Generator) -> Problem:
    positions = rng.choice(14, size=3, replace=False)
    distances = abs(positions[:, None] - positions)
    row, column = np.sort(rng.integers(3, size=2))
    centred = positions - positions.mean()
    answer = centred[row] * centred[column]
    halves = -(distances**2) / 2
    centring = np.eye(3) - 1 / 3
    return create_number_problem(
        f"The distance from A to B is {distances[0, 1]}, from A to C it is {distances[0, 2]}, and "
        f"from B to C it is {distances[1, 2]}. Classical MDS converts distances into the dot "
        f"products of the centred points. What is the dot product of {'ABC'[row]} with "
        f"{'ABC'[column]}?",
        answer,
        decimals=2,
        mistakes=[
            (-(centring @ distances @ centring)[row, column] / 2, "Square the distances first."),
            (-2 * answer, "Multiply the squared distances by −½."),
            (-answer, "The factor is −½, not ½."),
            (
                halves[row, column],
                "Centre the matrix too: entry − row mean − column mean + overall mean.",
            ),
        ],
        explanation="Square the distances, and multiply by −½. The entry is then "
        f"{format_number(halves[row, column])}, its row mean is {halves[row].mean():.3f}, its "
        f"column mean is {halves[column].mean():.3f}, and the overall mean is "
        f"{halves.mean():.3f}. Entry − row mean − column mean + overall mean is {answer:.2f}.",
    )


@register_generator(Kind.DATA, "A geodesic distance")
def generate_geodesic_distance(rng: np.random.Generator) -> Problem:
    angles = np.linspace(0, rng.uniform(4, 5.2), 24)
    X = (
        20 * np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(0, 2, size=(24, 2))
    ).round(1)
    k, start, end = int(rng.integers(3, 6)), rng.integers(5), rng.integers(19, 24)
    distances = np.linalg.norm(X[:, None] - X, axis=2)
    is_chosen, is_fewer = choose_neighbours(distances, k), choose_neighbours(distances, k - 1)
    lengths = compute_path_lengths(distances, is_chosen | is_chosen.T)
    on_path = np.flatnonzero(np.isclose(lengths[start] + lengths[end], lengths[start, end]))
    path = on_path[np.argsort(lengths[start, on_path])]
    path_length = distances[path[:-1], path[1:]].sum()
    redraw_unless(abs(path_length - lengths[start, end]) < 1e-9)  # rejects two almost equal paths
    return create_number_problem(
        f"Each row of `X` is one generated point near a curve. Connect each point to the **{k}** "
        "other points that are nearest to it. The length of an edge is the Euclidean distance. "
        f"{EDGE_RULE} What is the length of the shortest path from `X[{start}]` to `X[{end}]`?",
        lengths[start, end],
        decimals=2,
        mistakes=[
            (
                distances[start, end],
                "This is the Euclidean distance. A path must follow the edges.",
            ),
            (
                compute_path_lengths(distances, is_fewer | is_fewer.T)[start, end],
                "You used one neighbour too few. A point is not its own neighbour.",
            ),
            (len(path) - 1, "This is the number of edges. Add their lengths."),
        ],
        explanation=f"The shortest path visits the rows {format_vector(path)}. The lengths of its "
        f"edges add up to {lengths[start, end]:.2f}.",
        data={"X": X},
        solution_code="from scipy.sparse.csgraph import shortest_path\n"
        "from sklearn.neighbors import kneighbors_graph\n\n"
        f'graph = kneighbors_graph(X, {k}, mode="distance")\n'
        f"answer = shortest_path(graph, directed=False)[{start}, {end}]",
    )


@register_generator(Kind.CONCEPT, "Is the neighbour graph connected?")
def generate_component_count(rng: np.random.Generator) -> Problem:
    k = int(rng.integers(1, 3))
    gaps = rng.integers(1, 6, size=9)
    gaps[rng.choice(9, size=3, replace=False)] = rng.integers(10, 25, size=3)
    positions = np.cumsum([0, *gaps])
    distances = abs(positions[:, None] - positions)
    is_chosen = choose_neighbours(distances, k)
    labels = np.isfinite(compute_path_lengths(distances, is_chosen | is_chosen.T)).argmax(axis=1)
    groups = [format_vector(positions[labels == label]) for label in np.unique(labels)]
    redraw_unless(len(groups) <= 4)
    too_few = "Some of the groups that you joined have no edge between them."
    too_many = (
        "You missed an edge. Even a distant point chooses its neighbours, and one choice is "
        "enough for an edge."
    )
    return create_choice_problem(
        rng,
        f"Ten points lie on a line, at {format_vector(positions)}. Connect each point to its "
        f"{'nearest neighbour' if k == 1 else 'two nearest neighbours'}. {EDGE_RULE} "
        "How many connected components does the graph have?",
        str(len(groups)),
        wrong=[
            (str(count), too_few if count < len(groups) else too_many)
            for count in range(1, 5)
            if count != len(groups)
        ],
        explanation=f"Paths exist only inside each pair of brackets: {' '.join(groups)}. Isomap "
        "needs a graph with exactly one connected component.",
    )
