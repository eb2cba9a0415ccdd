"""Problem generators for lesson 15: hierarchical clustering."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.cluster import hierarchy

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    find_clear_minimum,
    format_number,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)

LINKAGES: dict[str, Callable[[list[int]], float]] = {
    "single": min,
    "complete": max,
    "average": np.mean,
}
LINKAGE_RULES = {"single": "smallest", "complete": "largest", "average": "mean"}


def list_linkage_mistakes(X: np.ndarray, linkage: str, step: int) -> list[tuple[float, str]]:
    """The distance of merge `step`, counted from 0, with each other linkage."""
    return [
        (
            hierarchy.linkage(X, other)[step, 2],
            f"This is the result of {other} linkage. With {linkage} linkage, take the "
            f"{LINKAGE_RULES[linkage]} distance between the members of two clusters.",
        )
        for other in LINKAGES
        if other != linkage
    ]


def describe_merges(positions: list[int], linkage: str, merge_count: int) -> str:
    """Redraws at a tie, where conventions differ."""
    clusters = [[position] for position in positions]
    sentences = []
    for _ in range(merge_count):
        pairs = list(combinations(clusters, 2))
        distances = [
            LINKAGES[linkage]([abs(a - b) for a in first for b in second])
            for first, second in pairs
        ]
        first, second = pairs[find_clear_minimum(distances)]
        clusters = [cluster for cluster in clusters if cluster not in (first, second)]
        clusters.append(sorted(first + second))
        sentences.append(
            f"{format_vector(first)} merges with {format_vector(second)} at "
            f"{format_number(min(distances))}."
        )
    return " ".join(sentences)


@register_generator(Kind.BY_HAND, "The distance of a merge")
def generate_merge_distance(rng: np.random.Generator) -> Problem:
    linkage = str(rng.choice(list(LINKAGES)))
    positions = np.sort(rng.choice(90, size=6, replace=False))
    step = int(rng.integers(2, 4))
    heights = hierarchy.linkage(positions[:, None], linkage)[:, 2]
    return create_number_problem(
        f"Six houses are on a straight road, at the positions {format_vector(positions)}. "
        f"Do agglomerative clustering with **{linkage} linkage**. "
        f"At what distance does the {'third' if step == 2 else 'fourth'} merge happen?",
        heights[step],
        decimals=2,
        mistakes=[
            *list_linkage_mistakes(positions[:, None], linkage, step),
            (heights[step - 1], "This is the previous merge. Do one more merge."),
        ],
        explanation=describe_merges(positions.tolist(), linkage, step + 1),
    )


@register_generator(Kind.DATA, "The height of a cut")
def generate_cut_height(rng: np.random.Generator) -> Problem:
    linkage = str(rng.choice(list(LINKAGES)))
    X = rng.uniform(0, 50, size=(16, 2)).round(2)
    k = int(rng.integers(2, 6))
    heights = hierarchy.linkage(X, linkage)[:, 2]
    redraw_unless(np.diff(heights).min() > 1e-6)
    step = len(X) - k - 1
    return create_number_problem(
        f"Each row of `X` is one generated point. Do agglomerative clustering with **{linkage} "
        f"linkage** and the Euclidean distance. Stop when **{k}** clusters remain. "
        "What is the distance of the last merge that you did?",
        heights[step],
        decimals=2,
        mistakes=[
            (heights[step + 1], f"You did one merge too many. It reduces the clusters to {k - 1}."),
            (heights[step - 1], f"After this merge, {k + 1} clusters remain. Do one more merge."),
            *list_linkage_mistakes(X, linkage, step),
        ],
        explanation=f"Each merge removes one cluster, so {len(X)} points need {step + 1} merges. "
        f"The last three of these are at {format_vector(heights[step - 2 : step + 1].round(2))}.",
        data={"X": X},
        solution_code="from itertools import combinations\n\n"
        "from course_lib.distance import pairwise\n\n"
        "distances = pairwise(X)\n"
        "clusters = [(index,) for index in range(len(X))]\n"
        f"while len(clusters) > {k}:\n"
        "    scores = {}\n"
        "    for a, b in combinations(clusters, 2):\n"
        f"        scores[a, b] = np.{LINKAGES[linkage].__name__}(distances[np.ix_(a, b)])\n"
        "    a, b = min(scores, key=scores.get)\n"
        "    clusters = [cluster for cluster in clusters if cluster not in (a, b)] + [a + b]\n"
        "answer = scores[a, b]",
    )


@register_generator(Kind.CONCEPT, "Reading a table of merges")
def generate_dendrogram_cut(rng: np.random.Generator) -> Problem:
    point_count = 7
    heights = 2 * np.sort(rng.choice(np.arange(1, 20), size=point_count - 1, replace=False))
    clusters = {index: [index] for index in range(point_count)}
    rows, partitions = [], {}
    for step, height in enumerate(heights):
        first, second = sorted(rng.choice(list(clusters), size=2, replace=False).tolist())
        clusters[point_count + step] = sorted(clusters.pop(first) + clusters.pop(second))
        rows.append((first, second, height, point_count + step))
        partitions[step + 1] = " ".join(map(format_vector, sorted(clusters.values())))
    merge_count = int(rng.integers(2, 6))
    cut = heights[merge_count - 1] + 1
    return create_choice_problem(
        rng,
        "Agglomerative clustering starts with seven points, which are the clusters 0 to 6. "
        "Each row of the table is one merge."
        + format_table(["First cluster", "Second cluster", "Distance", "New cluster"], rows)
        + f"You cut the dendrogram at the height {cut}. Which clusters of points do you get?",
        partitions[merge_count],
        wrong=[
            (
                partitions[count],
                f"These are the clusters after {count} merges. But {merge_count} merges are below "
                "the cut.",
            )
            for count in range(2, 6)
            if count != merge_count
        ],
        explanation=f"The cut keeps the {merge_count} merges whose distance is below {cut}. "
        f"They leave {point_count - merge_count} clusters: {partitions[merge_count]}.",
    )
