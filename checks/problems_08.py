"""Problem generators for lesson 08: normalisation."""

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

METRICS = {1: "Manhattan", 2: "Euclidean", np.inf: "Chebyshev"}


def normalize_rows(X: np.ndarray, p: float) -> np.ndarray:
    return X / np.linalg.norm(X, ord=p, axis=1, keepdims=True)


def compute_neighbour_distances(X: np.ndarray, p: float) -> np.ndarray:
    distances = np.linalg.norm(X[:, None] - X, ord=p, axis=2)
    np.fill_diagonal(distances, np.inf)
    return distances.min(axis=1)


@register_generator(Kind.BY_HAND, "A distance after normalisation")
def generate_normalized_distance(rng: np.random.Generator) -> Problem:
    p = list(METRICS)[rng.integers(len(METRICS))]
    X = rng.integers(0, 10, size=(2, 3)) * [[1], [rng.integers(2, 4)]]
    distances = {
        norm: compute_neighbour_distances(normalize_rows(X, norm), p)[0] for norm in METRICS
    }
    names = {1: "1-norm", 2: "2-norm", np.inf: "∞-norm"}
    first, second = normalize_rows(X, p)
    norms = np.linalg.norm(X, ord=p, axis=1)
    return create_number_problem(
        f"Two documents have the count vectors {format_vector(X[0])} and {format_vector(X[1])}. "
        f"Normalise each vector with the {names[p]}. What is the {METRICS[p]} distance between "
        "the results? Keep 3 decimals in the intermediate steps.",
        distances[p],
        decimals=2,
        mistakes=[
            (
                np.linalg.norm(X[0] - X[1], ord=p),
                "This is the distance before normalisation. Divide each vector by its own norm "
                "first.",
            ),
            *(
                (distances[norm], f"You divide by the {names[norm]}. Divide by the {names[p]}.")
                for norm in METRICS
                if norm != p
            ),
        ],
        explanation=f"The two norms are {format_vector(norms)}. The normalised vectors are "
        f"{format_vector(first)} and {format_vector(second)}. Their absolute differences are "
        f"{format_vector(abs(first - second))}, so the {METRICS[p]} distance is "
        f"{distances[p]:.2f}.",
    )


@register_generator(Kind.DATA, "Nearest neighbours of normalised documents")
def generate_neighbour_distance(rng: np.random.Generator) -> Problem:
    p = int(rng.integers(1, 3))
    counts = rng.poisson(
        rng.dirichlet(np.full(8, 0.5), size=12) * rng.integers(10, 90, size=(12, 1))
    )
    counts[rng.choice(len(counts), size=rng.integers(1, 3), replace=False)] = 0
    documents = counts[counts.any(axis=1)]
    distances = compute_neighbour_distances(normalize_rows(documents, p), p)
    return create_number_problem(
        "`counts` is a generated document-term matrix. Remove the empty documents, and normalise "
        f"the others with the **{p}-norm**. For each document, find the {METRICS[p]} distance to "
        "the nearest other document. What is the mean of these distances?",
        distances.mean(),
        decimals=3,
        mistakes=[
            (
                compute_neighbour_distances(documents, p).mean(),
                "You did not normalise. Divide each row by its norm.",
            ),
            (
                compute_neighbour_distances(normalize_rows(documents.T, p).T, p).mean(),
                "You normalise the columns. Normalise the rows.",
            ),
            (
                compute_neighbour_distances(np.nan_to_num(normalize_rows(counts, p)), p).mean(),
                "You kept the empty documents. Remove the rows that are all zeros.",
            ),
            (
                0,
                "Each document is at distance 0 from itself. Exclude the diagonal of the distance"
                " matrix.",
            ),
        ],
        explanation=f"{len(documents)} documents are not empty. After normalisation, the "
        f"distances to their nearest neighbours are {format_vector(distances.round(3))}. The mean "
        f"is {distances.mean():.3f}.",
        data={"counts": counts},
        solution_code="from course_lib.distance import pairwise\n"
        "from course_lib.features import normalize\n\n"
        f"X = normalize(counts[counts.sum(axis=1) > 0], p={p})\n"
        f'answer = np.sort(pairwise(X, metric="{METRICS[p].lower()}"), axis=1)[:, 1].mean()',
    )


@register_generator(Kind.CONCEPT, "Length and the best match")
def generate_best_match(rng: np.random.Generator) -> Problem:
    query = rng.integers(1, 7, size=2)
    X = rng.integers(1, 8, size=(4, 2)) * rng.permutation([1, 1, 3, 5])[:, None]
    cosines = normalize_rows(X, 2) @ query / np.linalg.norm(query)
    measures = [
        ("the dot product, without normalisation", "dot products", X @ query, -1),
        (
            "the Euclidean distance, without normalisation",
            "distances",
            np.linalg.norm(X - query, axis=1),
            1,
        ),
        (
            "the Euclidean distance, after all the vectors are normalised with the 2-norm",
            "distances between the unit vectors",
            np.sqrt(np.abs(2 - 2 * cosines)),
            1,
        ),
    ]
    best_indices = [
        find_clear_minimum(sign * scores, margin=0.05) for _, _, scores, sign in measures
    ]
    redraw_unless(len(set(best_indices)) == len(measures))
    selected = rng.integers(len(measures))
    name, score_name, scores, sign = measures[selected]
    explanation = (
        f"For A to D, the {score_name} are {format_vector(scores.round(2))}. "
        f"The best match has the {'smallest' if sign > 0 else 'largest'} value."
    )
    causes = {
        index: f"This is the best match by {measure[0]}. "
        for index, measure in zip(best_indices, measures)
    }
    options = [f"Document {letter}" for letter in "ABCD"]
    return create_choice_problem(
        rng,
        "The vocabulary has two terms, *tax* and *war*. A query has the counts "
        f"{format_vector(query)}."
        + format_table(
            ["Document", "tax", "war"], ([letter, *row] for letter, row in zip("ABCD", X))
        )
        + f"Which document is the best match for the query by {name}?",
        options[best_indices[selected]],
        wrong=[
            (option, causes.get(index, "") + explanation)
            for index, option in enumerate(options)
            if index != best_indices[selected]
        ],
        explanation=explanation,
    )
