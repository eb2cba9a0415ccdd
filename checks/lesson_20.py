"""Checks for the exercises on manifolds."""

from collections.abc import Callable

import numpy as np

from course_lib.distance import pairwise
from course_lib.embedding import center_kernel, top_eigenvectors
from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    OpenExercise,
    Stage,
    ValueExercise,
)
from course_lib.practice.matching import match_any_column_sign, match_any_order

NOT_DISTANCES = (
    "The matrix must be symmetric, with 0 on the diagonal and positive numbers elsewhere."
)
TRIANGLE_VIOLATION = (
    "In your matrix, a path through a third point is shorter than a direct distance."
)
EUCLIDEAN = "These distances are Euclidean: the centred matrix has no negative eigenvalue."

Roads = list[tuple[int, int, float]]

POINTS_2D = np.array([[0, 0], [1, 5], [3, 1], [7, 7], [12, -2], [20, 4]])
POINTS_3D = np.random.default_rng(0).normal(size=(8, 3)).round(2)


def rank_neighbours(X: np.ndarray) -> np.ndarray:
    "Return each row's indices from nearest to farthest, starting with its own."
    return np.linalg.norm(X[:, None] - X, axis=2).round(9).argsort(axis=1, kind="stable")


def compute_overlap(before: np.ndarray, after: np.ndarray) -> float:
    return float(np.mean([np.isin(old, new) for old, new in zip(before, after)]))


def compute_kept_fraction(X: np.ndarray, Z: np.ndarray, k: int) -> float:
    return compute_overlap(rank_neighbours(X)[:, 1 : k + 1], rank_neighbours(Z)[:, 1 : k + 1])


def find_paths(
    town_count: int,
    roads: Roads,
    missing: float = np.inf,
    diagonal: float = 0,
    is_symmetric: bool = True,
) -> np.ndarray:
    best = np.where(np.eye(town_count), float(diagonal), missing)
    for a, b, length in roads:
        best[a, b] = length
        if is_symmetric:
            best[b, a] = length
    for via in range(town_count):
        best = np.minimum(best, best[:, via, None] + best[via])
    return best


def validate_non_euclidean(distances: np.ndarray) -> str | None:
    is_positive_off_diagonal = np.array_equal(np.sign(distances), 1 - np.eye(4))
    if not is_positive_off_diagonal or not np.allclose(distances, distances.T):
        return NOT_DISTANCES
    distances = distances / distances.max()
    if any(np.any(distances[:, via, None] + distances[via] < distances - 1e-9) for via in range(4)):
        return TRIANGLE_VIOLATION
    centring = np.eye(4) - 1 / 4
    smallest = np.linalg.eigvalsh(centring @ (-0.5 * distances**2) @ centring)[0]
    return EUCLIDEAN if smallest > -1e-9 else None


def update_paths(best: np.ndarray, via: int) -> np.ndarray:
    return np.minimum(best, best[:, via, None] + best[via])


def make_isomap(
    missing: float = np.inf,
    factor: float = -0.5,
    distance_power: int = 2,
    eigenvalue_power: float = 0.5,
    measure_edges: Callable[[np.ndarray], np.ndarray] = np.copy,
) -> Callable[..., np.ndarray]:
    """Return the reference for 20.9, or a variant with one constant or step replaced."""

    def embed(X: np.ndarray, radius: float, count: int) -> np.ndarray:
        paths = np.where(pairwise(X) <= radius, measure_edges(pairwise(X)), missing)
        for via in range(len(X)):
            paths = update_paths(paths, via)
        eigenvalues, eigenvectors = top_eigenvectors(
            center_kernel(factor * paths**distance_power), count
        )
        return eigenvectors * np.maximum(eigenvalues, 0) ** eigenvalue_power

    return embed


def make_lle(
    first_index: int = 1,
    is_normalised: bool = True,
    scales_penalty: bool = True,
    is_transposed: bool = False,
    subtracts_point: bool = True,
) -> Callable[..., np.ndarray]:
    """Return the reference for 20.10, or a variant with one step replaced."""

    def embed(X: np.ndarray, neighbours: np.ndarray, penalty: float, count: int) -> np.ndarray:
        M = np.eye(len(X))
        for index, indices in enumerate(neighbours):
            differences = X[indices] - (X[index] if subtracts_point else 0)
            G = differences @ differences.T
            ridge = penalty * (np.trace(G) if scales_penalty else 1) * np.eye(len(G))
            weights = np.linalg.solve(G + ridge, np.ones(len(G)))
            M[index, indices] -= weights / (weights.sum() if is_normalised else 1)
        product = M @ M.T if is_transposed else M.T @ M
        return np.linalg.eigh(product).eigenvectors[:, first_index : first_index + count]

    return embed


ARCH = np.array([[0.0, 0], [0, 2], [0, 5], [4, 5], [7, 1]])
GRAPH = np.array([[0, 2, 9, np.inf], [2, 0, 3, 8], [9, 3, 0, 1], [np.inf, 8, 1, 0]])
NO_HALF = "Multiply the squared distances by −0.5 before you centre them."
NO_SQUARE = "Square the distances before you multiply and centre."

TURNS: dict[str, Exercise] = {
    "20.T1": FunctionExercise(
        reference=lambda distances: center_kernel(-0.5 * distances**2),
        cases=[(pairwise([[0], [2], [7]]),), (pairwise(ARCH),)],
        forbidden=["compute_dot_products"],
        mistakes=[
            Mistake(lambda distances: center_kernel(distances**2), NO_HALF),
            Mistake(lambda distances: center_kernel(-0.5 * distances), NO_SQUARE),
            Mistake(
                lambda distances: center_kernel(-distances),
                "`* 2` doubles the distances. A square is written `** 2`.",
            ),
            Mistake(
                lambda distances: -0.5 * distances**2,
                "The last step is missing. Pass this matrix to `center_kernel`.",
            ),
            Mistake(
                lambda distances: center_kernel(0.5 * distances**2),
                "The factor is −0.5. Its minus sign is missing.",
            ),
            Mistake(
                lambda distances: center_kernel(0.25 * distances**2),
                "You square the factor too. Square only the distances.",
            ),
            Mistake(
                lambda distances: -0.5 * center_kernel(distances) ** 2,
                "You centre before you square. Square first.",
            ),
            Mistake(
                lambda distances: center_kernel(-0.5 * distances @ distances),
                "`@` is the matrix product. Square each entry with `** 2`.",
            ),
        ],
        hints=[
            "`distances**2` squares every entry.",
            "Multiply that by `-0.5`, and pass the result to `center_kernel`.",
        ],
        success_message="From here, the steps are those of kernel PCA.",
    ),
    "20.T2": FunctionExercise(
        reference=update_paths,
        cases=[(GRAPH, 1), (GRAPH, 2), (GRAPH, 0)],
        forbidden=["update_paths", "floyd_warshall", "shortest_path"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda best, via: best[:, via, None] + best[via],
                "Every path now goes through `via`. Keep the old length where it is shorter.",
            ),
            Mistake(
                lambda best, via: np.minimum(best, 2 * best[:, via, None]),
                "You add two columns. `from_via` must be a row: `best[via, :]`.",
            ),
            Mistake(
                lambda best, via: np.minimum(best[:, via, None], best[via]),
                "Add the two parts of the path. Then compare their sum with `best`.",
            ),
            Mistake(
                lambda best, via: np.maximum(best, best[:, via, None] + best[via]),
                "You keep the longer path. Use `np.minimum`.",
            ),
        ],
        hints=[
            "Row `via` of `best` holds the lengths from `via` to every point.",
            "`to_via + from_via` holds the length of every path through `via`. Compare it with "
            "`best`.",
        ],
        success_message="One array operation updates every pair of points.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "20.1": ValueExercise(
        expected=[2, 5, 6, 10],
        item_names=[f"the path to {name}" for name in "BCDE"],
        mistakes=[
            Mistake([2, 7, 8, 12], "A direct edge is not always the shortest path. Check C again."),
            Mistake([2, 5, 8, 12], "You found a shorter path to C. Now use it for D and E."),
            Mistake([2, 5, 10, 14], "There is a shorter path to D, although it has more edges."),
            Mistake([1, 1, 2, 3], "You counted edges. Add up their lengths."),
            Mistake(
                [2, 7, 10, 14],
                "Try an intermediate point for every destination, even if it has a direct edge "
                "from A.",
            ),
            Mistake([0, 2, 5, 6, 10], "Leave out the distance from A to itself."),
            Mistake(
                [2, 3, 1, 4], "Those are the last edges of the paths. Measure each path from A."
            ),
        ],
        hints=[
            "Draw the graph, and write each length on its edge.",
            "Find the nearest point first. Then test whether paths through it are shorter for the"
            " others.",
        ],
        success_message="A shortest path is made of shortest paths.",
    ),
    "20.2": ValueExercise(
        expected=[[2, -1, -1], [-1, 5, -4], [-1, -4, 5]],
        tolerance=0.03,
        mistakes=[
            Mistake([[-4, 2, 2], [2, -10, 8], [2, 8, -10]], "You have left out the factor of −½."),
            Mistake([[4, -2, -2], [-2, 10, -8], [-2, -8, 10]], "The sign is right. Now halve it."),
            Mistake(
                [[-2, 1, 1], [1, -5, 4], [1, 4, -5]],
                "The diagonal holds squared lengths, which cannot be negative. Check the sign.",
            ),
            Mistake(
                [[0, -4.5, -4.5], [-4.5, 0, -9], [-4.5, -9, 0]],
                "The first two steps are right. Now centre that matrix.",
            ),
            Mistake(
                [[0.86, -0.43, -0.43], [-0.43, 1.28, -0.85], [-0.43, -0.85, 1.28]],
                "Square the distances first.",
            ),
            Mistake(
                [[0, 0, 0], [0, 9, 0], [0, 0, 9]],
                "Those are measured from A. Centre the matrix, to measure from the mean.",
            ),
        ],
        hints=[
            "Start with the 3 by 3 matrix of squared distances.",
            "Multiply by −½. Then subtract row and column means, and add the overall mean.",
        ],
        success_message="The distances determine the dot products of the centred points.",
    ),
    "20.3": FunctionExercise(
        reference=compute_kept_fraction,
        cases=[
            (POINTS_2D, POINTS_2D[:, :1], 2),
            (POINTS_2D, POINTS_2D[:, 1:], 1),
            (POINTS_3D, POINTS_3D[:, :2], 3),
        ],
        mistakes=[
            Mistake(
                lambda X, Z, k: np.mean(
                    rank_neighbours(X)[:, 1 : k + 1] == rank_neighbours(Z)[:, 1 : k + 1]
                ),
                "A neighbour that changes rank is still kept. Compare sets, not positions.",
            ),
            Mistake(
                lambda X, Z, k: k * compute_kept_fraction(X, Z, k),
                "That is the mean number of neighbours kept. Divide it by `k`.",
            ),
            Mistake(
                lambda X, Z, k: compute_overlap(
                    rank_neighbours(X)[:, :k], rank_neighbours(Z)[:, :k]
                ),
                "A point is not its own neighbour.",
            ),
            Mistake(
                lambda X, Z, k: np.isin(
                    rank_neighbours(X)[:, 1 : k + 1], rank_neighbours(Z)[:, 1 : k + 1]
                ).mean(),
                "`np.isin` searches the whole second matrix. Compare each row with the same row.",
            ),
            Mistake(
                lambda X, Z, k: np.mean(
                    [
                        set(old[: k + 1]) == set(new[: k + 1])
                        for old, new in zip(rank_neighbours(X), rank_neighbours(Z))
                    ]
                ),
                "A point that keeps only some of its neighbours still scores that fraction.",
            ),
        ],
        hints=[
            "`nearest` takes a distance matrix. Call it once for `X` and once for `Z`.",
            "For each pair of rows, `set(old) & set(new)` holds the neighbours that were kept.",
        ],
        success_message="You can score an embedding by comparing it with its own data.",
    ),
    "20.4": FunctionExercise(
        reference=lambda n_towns, roads: find_paths(n_towns, roads),
        cases=[
            (3, [(0, 1, 2), (1, 2, 3)]),
            (4, [(0, 1, 9), (2, 0, 1.5), (2, 1, 4), (3, 1, 1)]),
            (4, [(0, 2, 5), (3, 1, 2)]),
        ],
        mistakes=[
            Mistake(
                lambda town_count, roads: find_paths(town_count, roads, missing=0),
                "A missing road is still a road of length 0. How long should it be?",
            ),
            Mistake(
                lambda town_count, roads: find_paths(town_count, roads, is_symmetric=False),
                "One bug is fixed. Each road is still stored in only one direction.",
            ),
            Mistake(
                lambda town_count, roads: find_paths(town_count, roads, diagonal=np.inf),
                "Look at your diagonal. How far is a town from itself?",
            ),
            Mistake(
                lambda town_count, roads: np.nan_to_num(find_paths(town_count, roads), posinf=0),
                "Towns with no route between them must stay infinitely far apart.",
            ),
            Mistake(
                lambda town_count, roads: find_paths(town_count, roads, missing=1e9),
                "A large number still means that a road exists. Use `np.inf` where there is none.",
            ),
            Mistake(
                lambda town_count, roads: np.minimum(
                    find_paths(town_count, roads, is_symmetric=False),
                    find_paths(town_count, roads, is_symmetric=False).T,
                ),
                "You make the matrix symmetric after the search. Store each road in both "
                "directions before it.",
            ),
        ],
        hints=[
            "Print `graph`. What length does it give for the road from town 0 to town 2?",
            "Start from `np.full` with `np.inf`. Set the diagonal to 0, and store each road twice.",
        ],
        success_message="A missing edge has infinite length, not length 0.",
    ),
    "20.5": ValueExercise(
        expected=[219, 123],
        match=match_any_order,
        mistakes=[
            Mistake(
                [154, 188],
                "Those are for the original columns, where the mass dominates. Standardise first.",
            ),
            Mistake(
                [215, 121, 1, 1, 1, 1, 1, 1],
                "Two birds have an edge even if only one of them is a neighbour of the other.",
            ),
            Mistake([151, 68, 123], "Those are the species. Does the graph keep all three apart?"),
            Mistake([2], "That is the number of connected components. How many birds are in each?"),
            Mistake([342], "That is every bird. Can each one really reach all the others?"),
            Mistake(
                [0, 151],
                "Those are the first indices of the connected components. Count the birds in each.",
            ),
        ],
        hints=[
            "Make a road from each bird to each of its neighbours, and use your answer to 20.4.",
            "`np.isfinite(paths).sum(axis=1)` gives the size of each bird's connected component.",
        ],
        success_message="A disconnected graph can be a sign of clusters.",
    ),
    "20.6": OpenExercise(
        example=np.array([[0.0, 1, 1, 1], [1, 0, 2, 2], [1, 2, 0, 2], [1, 2, 2, 0]]),
        validator=validate_non_euclidean,
        mistakes=[
            Mistake(1 - np.eye(4), EUCLIDEAN),
            Mistake([[0, 1, 2, 3], [1, 0, 1, 2], [2, 1, 0, 1], [3, 2, 1, 0]], EUCLIDEAN),
            Mistake([[0, 1, 5, 1], [1, 0, 1, 1], [5, 1, 0, 1], [1, 1, 1, 0]], TRIANGLE_VIOLATION),
            Mistake(np.triu(np.ones((4, 4)), 1), NOT_DISTANCES),
        ],
        hints=[
            "Shortest paths in a graph always follow the triangle inequality. Which graphs cannot"
            " be drawn with their true lengths?",
            "Try four points connected in a circle, or three points that are each connected only "
            "to a fourth.",
        ],
        success_message="Not every metric is the Euclidean distance of some points.",
    ),
    "20.7": ChoiceExercise(
        correct="a",
        wrong={
            "b": "Can a flat map show the whole Earth without a cut?",
            "c": "It needs no cut. But can you flatten half a ball without stretching it?",
            "d": "A path can go around the tube and return to its start. What happens to that "
            "path in a flat embedding?",
        },
        hints=[
            "Imagine making each one out of paper.",
            "You may bend the paper, but not cut, stretch or overlap it.",
        ],
        success_message="Only a flat sheet that was bent, and not stretched or joined, can be "
        "flattened exactly.",
    ),
    "20.8": ChoiceExercise(
        correct="c",
        wrong={
            "a": "With a direct edge for every pair, does any shortest path follow the sheet?",
            "b": "Floyd–Warshall does the same work however many entries are finite.",
            "d": "Every pair has an edge, but the edges still have their lengths.",
        },
        hints=[
            "What is the shortest path between two points that share an edge?",
            "What did MDS do with the Euclidean distances of the roll?",
        ],
        success_message="With every edge present, the shortest paths are the Euclidean distances.",
    ),
    "20.9": MethodExercise(
        reference=make_isomap(),
        match=match_any_column_sign,
        tolerance=1e-6,
        stages=[
            Stage(
                "MDS, when every pair has an edge",
                [(ARCH, 100, 1)],
                "The length of an edge is the distance between its points. Square, multiply by "
                "−0.5 and centre. `eigh` puts the top eigenvector in the last column, so "
                "reverse the columns, not the rows: `eigenvectors[:, ::-1]`. Scale it by the "
                "root of its eigenvalue.",
            ),
            Stage(
                "several columns",
                [(ARCH, 100, 2)],
                "Put the largest eigenvalue first, and scale each column by the root of its own "
                "eigenvalue.",
            ),
            Stage(
                "shortest paths",
                [(ARCH, 5.2, 1), (ARCH[[2, 4, 0, 3, 1]], 5.2, 1)],
                "Use `np.inf` where there is no edge. Try every point as `via`, in the outermost "
                "loop.",
            ),
            Stage(
                "a distance equal to the radius",
                [(np.array([[0.0, 0], [0, 3], [4, 3]]), 5, 1)],
                "A distance that equals `radius` is an edge too. Compare with `<=`.",
            ),
        ],
        forbidden=["Isomap", "ClassicalMDS", "floyd_warshall", "shortest_path", "dijkstra"],
        mistakes=[
            Mistake(
                make_isomap(missing=0), "A missing edge has length 0 in your graph. Use `np.inf`."
            ),
            Mistake(
                lambda X, radius, count: make_isomap()(X, radius - 1e-9, count),
                "A distance that equals `radius` is an edge too. Compare with `<=`.",
            ),
            Mistake(make_isomap(factor=-1), NO_HALF),
            Mistake(make_isomap(distance_power=1), NO_SQUARE),
            Mistake(
                make_isomap(eigenvalue_power=0),
                "These are unit eigenvectors. Scale each by the square root of its eigenvalue.",
            ),
            Mistake(
                make_isomap(eigenvalue_power=1),
                "You scale by the eigenvalues. Use their square roots.",
            ),
            Mistake(
                lambda X, radius, count: make_isomap()(X, np.inf, count),
                "This is MDS on the Euclidean distances. Remove the edges above `radius`, and use"
                " the shortest paths.",
            ),
            Mistake(
                make_isomap(measure_edges=np.square),
                "You square twice. The edges need plain distances: square only the lengths of the"
                " shortest paths.",
            ),
        ],
        hints=[
            "Write MDS first: it passes two stages. Then add the graph and the shortest paths "
            "before it.",
            "`np.where(distances <= radius, distances, np.inf)` is the graph. Update it once for "
            "each `via`.",
        ],
        success_message="You have written Isomap: a graph, its shortest paths, and MDS.",
    ),
    "20.10": MethodExercise(
        reference=make_lle(),
        match=match_any_column_sign,
        tolerance=1e-6,
        stages=[
            Stage(
                "one column, with no penalty",
                [(POINTS_3D, rank_neighbours(POINTS_3D)[:, 1:4], 0, 1)],
                "Check that each row of W adds up to 1, and that you skip the first eigenvector. "
                "Return a matrix with one column.",
            ),
            Stage(
                "the penalty",
                [(POINTS_3D, rank_neighbours(POINTS_3D)[:, 1:5], 0.1, 1)],
                "Add `penalty * np.trace(G)` to the diagonal of G only.",
            ),
            Stage(
                "several columns",
                [(POINTS_3D, rank_neighbours(POINTS_3D)[:, 1:5], 0.01, 3)],
                "Return `count` eigenvectors, starting from index 1.",
            ),
        ],
        forbidden=["LocallyLinearEmbedding", "locally_linear_embedding"],
        mistakes=[
            Mistake(
                make_lle(first_index=0),
                "You keep the first eigenvector, which is constant. Skip it.",
            ),
            Mistake(
                make_lle(is_normalised=False),
                "The weights do not add up to 1. Divide them by their sum.",
            ),
            Mistake(
                make_lle(scales_penalty=False),
                "Multiply `penalty` by the sum of the diagonal of G.",
            ),
            Mistake(
                make_lle(is_transposed=True),
                "The product is in the wrong order, or W is transposed. Each point's weights "
                "belong in its row, and the transpose comes first.",
            ),
            Mistake(
                make_lle(subtracts_point=False),
                "Your G holds the dot products of the neighbours. Subtract `X[i]` from each "
                "neighbour first.",
            ),
        ],
        hints=[
            "Fill W one row at a time. `X[indices] - X[i]` gives the differences.",
            "`np.linalg.eigh` returns the smallest eigenvalue first, and the eigenvectors as "
            "columns.",
        ],
        success_message="You have written LLE: local weights, and coordinates that keep them.",
    ),
}
