"""Checks for lesson 15: the limits of k-means, and hierarchical clustering."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

from course_lib.distance import pairwise
from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)
from course_lib.practice.matching import match_any_numbering

FIVE_HOUSES = np.array([[0.0, 1, 3, 2], [2, 3, 5, 2], [4, 6, 11, 3], [5, 7, 18, 5]])
TIED_MERGES = np.array([[0, 1, 1.5, 2], [2, 3, 1.5, 2], [4, 5, 2.5, 4]])

PAIRS_OF_CLUSTERS = [
    (np.array([[0], [2]]), np.array([[1], [7], [10]])),
    (np.array([[5, 0], [0, 5], [-5, 0], [0, -5]]), np.array([[0, 0]])),
    (np.array([[0, 0], [3, 1]]), np.array([[3, 4], [6, 9]])),
    (np.array([[1.5, 0, 2]]), np.array([[0, 1, 1], [4, 4, 0.5], [2, 7, 3]])),
]


def compute_centre_distance(A: np.ndarray, B: np.ndarray) -> float:
    return float(np.linalg.norm(A.mean(axis=0) - B.mean(axis=0)))


def compute_inertia(points: np.ndarray) -> float:
    return len(points) * points.var(axis=0).sum()


def make_merge_cost(measure: Callable[[np.ndarray], float]) -> Callable[..., float]:
    """Return a function that gives how much `measure` grows when two clusters become one."""
    return lambda A, B: measure(np.vstack([A, B])) - measure(A) - measure(B)


def make_pair_finder(measure: Callable[..., float], choose: Callable = min) -> Callable[..., tuple]:
    """Return a 15.T2 answer that scores a pair by `measure(block of distances, linkage)`."""

    def find_pair(distances: np.ndarray, clusters: dict, linkage: Callable) -> tuple:
        scores = {
            (a, b): measure(distances[np.ix_(clusters[a], clusters[b])], linkage)
            for a, b in combinations(clusters, 2)
        }
        return choose(scores, key=scores.get)

    return find_pair


def make_cut(
    count_merges: Callable[[int, int], int], combine: Callable = np.logical_or
) -> Callable[..., np.ndarray]:
    """Return a 15.T3 answer that makes `count_merges(n, k)` merges."""

    def cut_dendrogram(merges: np.ndarray, k: int) -> np.ndarray:
        n = len(merges) + 1
        labels = np.arange(n)
        for step in range(count_merges(n, k)):
            labels[combine(labels == merges[step, 0], labels == merges[step, 1])] = n + step
        return np.unique(labels, return_inverse=True)[1]

    return cut_dendrogram


LINKAGES: dict[str, Callable[..., float]] = {
    "single": lambda A, B: cdist(A, B).min(),
    "complete": lambda A, B: cdist(A, B).max(),
    "average": lambda A, B: cdist(A, B).mean(),
    "ward": make_merge_cost(compute_inertia),
}


def compute_unsquared_ward_cost(A: np.ndarray, B: np.ndarray) -> float:
    return len(A) * len(B) / (len(A) + len(B)) * compute_centre_distance(A, B)


def cluster_by_linkage(
    X: np.ndarray, k: int, method: str, **replaced: Callable[..., float]
) -> np.ndarray:
    """The reference for 15.9. A keyword replaces the linkage of that name by a mistaken one."""
    measure = (LINKAGES | replaced)[method]
    labels = np.arange(len(X))
    for _ in range(len(X) - max(k, 1)):
        members = {label: X[labels == label] for label in set(labels)}
        costs = {(a, b): measure(members[a], members[b]) for a, b in combinations(members, 2)}
        kept, removed = min(costs, key=costs.__getitem__)
        labels[labels == removed] = kept
    return labels


def compute_edit_matrix(
    a: str, b: str, border_step: int = 1, equal_cost: int = 0, replace_cost: int = 1, shift: int = 0
) -> np.ndarray:
    """The reference for 15.10. Each keyword, when changed, introduces one known mistake."""
    matrix = border_step * np.add.outer(np.arange(len(a) + 1), np.arange(len(b) + 1))
    for i, j in np.ndindex(len(a), len(b)):
        cost = equal_cost if a[i + shift] == b[j + shift] else replace_cost
        matrix[i + 1, j + 1] = min(matrix[i, j + 1] + 1, matrix[i + 1, j] + 1, matrix[i, j] + cost)
    return matrix


def fill_partial_edit_matrix(a: str, b: str) -> np.ndarray:
    """The result for 15.10 when both loops stop one index too early."""
    matrix = compute_edit_matrix(a, b)
    matrix[1:, 1:][-1:, :] = 0
    matrix[1:, 1:][:, -1:] = 0
    return matrix


LIBRARY_CLUSTERING = [
    "hierarchy",
    "fcluster",
    "fclusterdata",
    "cut_tree",
    "AgglomerativeClustering",
    "ward_tree",
]
HOUSES = np.array([[1], [4], [8], [13], [19]])
HOUSE_DISTANCES = np.abs(HOUSES - HOUSES.T)
HOUSE_CLUSTERS = {2: [2], 3: [3], 4: [4], 5: [0, 1]}
# Each linkage, and each known mistake, gives a different result for k=3 on these points.
# Each known mistake in Ward's linkage gives these points a different set of 3 clusters.
WARD_POINTS = np.array([[23, 12], [16, 3], [13, 15], [18, 8], [21, 17], [20, 12], [25, 9], [3, 10]])
EIGHT_POINTS = np.array([[0, 18], [12, 14], [25, 22], [3, 4], [2, 11], [28, 26], [14, 24], [24, 9]])

TURNS: dict[str, Exercise] = {
    "15.T1": FunctionExercise(
        reference=lambda distances, first, second, linkage: linkage(
            distances[np.ix_(first, second)]
        ),
        cases=[
            (HOUSE_DISTANCES, [0, 1], [2], np.mean),
            (HOUSE_DISTANCES, [0, 1], [2, 3], np.max),
            (HOUSE_DISTANCES, [0, 4], [1, 2, 3], np.min),
        ],
        forbidden=[*LIBRARY_CLUSTERING, "measure_clusters"],
        mistakes=[
            Mistake(
                lambda distances, first, second, linkage: linkage(
                    distances[np.ix_(first + second, first + second)]
                ),
                "Your block includes pairs within a cluster. Use `first` for the rows only.",
            ),
            Mistake(
                lambda distances, first, second, linkage: linkage(distances[first]),
                "You select only the rows. Also select the columns of `second`.",
            ),
            Mistake(
                lambda distances, first, second, linkage: linkage(distances[first, second]),
                "`distances[first, second]` pairs the two lists item by item. Use `np.ix_` to get"
                " every pair.",
            ),
            Mistake(
                lambda distances, first, second, linkage: distances[np.ix_(first, second)],
                "This is the right block. Now call `linkage` on it.",
            ),
            Mistake(
                lambda distances, first, second, linkage: linkage(np.ix_(first, second)),
                "`np.ix_` gives only indices. Use them inside `distances[...]`.",
            ),
            Mistake(
                lambda distances, first, second, linkage: linkage(distances),
                "You use the whole matrix. Apply `linkage` to the block only.",
            ),
            *[
                Mistake(
                    lambda distances, first, second, linkage, fixed=fixed: fixed(
                        distances[np.ix_(first, second)]
                    ),
                    "You always use the same linkage. Call the function in the parameter "
                    "`linkage`.",
                )
                for fixed in [np.min, np.max, np.mean]
            ],
        ],
        hints=[
            "The rows of the block are the members of `first`. Its columns are those of `second`.",
            "Select `distances[np.ix_(first, second)]`. Call `linkage` like any other function.",
        ],
        success_message="A linkage combines a block of distances into one number.",
    ),
    "15.T2": FunctionExercise(
        reference=make_pair_finder(lambda block, linkage: linkage(block)),
        cases=[
            (HOUSE_DISTANCES, HOUSE_CLUSTERS, np.max),
            (HOUSE_DISTANCES, HOUSE_CLUSTERS, np.min),
            (HOUSE_DISTANCES, {4: [4], 5: [0, 1], 6: [2, 3]}, np.mean),
        ],
        forbidden=[*LIBRARY_CLUSTERING, "find_closest_pair"],
        mistakes=[
            Mistake(
                make_pair_finder(lambda block, linkage: linkage(block), max),
                "This is the farthest pair. Use `min`.",
            ),
            Mistake(
                make_pair_finder(lambda block, linkage: 0, lambda scores, key: min(scores)),
                "`min` compares the keys. Add `key=pair_distances.get`, so that it compares the "
                "values.",
            ),
            Mistake(
                make_pair_finder(
                    lambda block, linkage: linkage(block), lambda scores, key: min(scores.values())
                ),
                "This is the smallest distance. Return the pair that has it.",
            ),
            Mistake(
                lambda distances, clusters, linkage: min(
                    combinations(clusters, 2), key=lambda pair: distances[pair]
                ),
                "`a` and `b` are numbers of clusters. Their members are `clusters[a]` and "
                "`clusters[b]`.",
            ),
        ],
        hints=[
            "`measure_clusters` needs two lists of members: `clusters[a]` and `clusters[b]`.",
            "After the loop, return `min(pair_distances, key=pair_distances.get)`.",
        ],
        success_message="This pair is the next one to merge.",
    ),
    "15.T3": FunctionExercise(
        reference=make_cut(lambda n, k: n - k),
        cases=[(FIVE_HOUSES, 2), (FIVE_HOUSES, 4), (FIVE_HOUSES, 1), (TIED_MERGES, 2)],
        forbidden=[*LIBRARY_CLUSTERING, "cut_dendrogram"],
        mistakes=[
            Mistake(
                make_cut(lambda n, k: k), "You make `k` merges. You need `k` clusters to remain."
            ),
            Mistake(make_cut(lambda n, k: n - k - 1), "You stop one merge too early."),
            Mistake(make_cut(lambda n, k: n - k + 1), "You make one merge too many."),
            Mistake(make_cut(lambda n, k: n - 1), "You make all the merges. Stop at `k` clusters."),
            Mistake(
                make_cut(lambda n, k: n - k, np.logical_and),
                "No point has both labels, so nothing merges. Use `|`, not `&`.",
            ),
            Mistake(
                make_cut(lambda n, k: n - k, lambda first, second: first or second),
                "`or` does not work on arrays. Use `|`, with each comparison in brackets.",
            ),
        ],
        hints=[
            "Five houses need three merges to become two clusters.",
            "Make `n - k` merges. The mask is `(labels == merges[step, 0]) | (labels == "
            "merges[step, 1])`.",
        ],
        success_message="One dendrogram gives a clustering for every k.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "15.1": ValueExercise(
        expected=np.array([2.0, 6, 12]),
        tolerance=0.02,
        item_names=["the first merge", "the second merge", "the third merge"],
        mistakes=[
            Mistake([2, 5, 8], "That is single linkage. Average over all the pairs of members."),
            Mistake([2, 7, 15], "That is complete linkage. Average over all the pairs of members."),
            Mistake(
                [2, 6, 11], "At the last merge, average over the three houses, not two branches."
            ),
            Mistake(
                [2, 8, 10], "Before the second merge, compare 7 with the pair as well as with 15."
            ),
            Mistake([2, 6, 36], "The last number is a total. Divide it by the number of pairs."),
        ],
        hints=[
            "After each merge, calculate the distance between every two clusters that are left.",
            "From a cluster to a house, take the distance from each member, and average those.",
        ],
        success_message="Average linkage gives every pair of members the same weight.",
    ),
    "15.2": FunctionExercise(
        reference=lambda merges, height: 1 + int(np.sum(merges[:, 2] > height)),
        cases=[
            (FIVE_HOUSES, 14),
            (FIVE_HOUSES, 5),
            (FIVE_HOUSES, 0),
            (FIVE_HOUSES, 100),
            (TIED_MERGES, 1.5),
            (TIED_MERGES, 1.2),
        ],
        forbidden=LIBRARY_CLUSTERING,
        mistakes=[
            Mistake(
                lambda merges, height: np.sum(merges[:, 2] > height),
                "Your count is 1 too small. With every merge made, how many clusters are there?",
            ),
            Mistake(
                lambda merges, height: 1 + np.sum(merges[:, 2] >= height),
                "A merge at exactly `height` counts as made.",
            ),
            Mistake(
                lambda merges, height: np.sum(merges[:, 2] <= height),
                "That counts the merges made. How many clusters do they leave?",
            ),
            Mistake(
                lambda merges, height: 1 + np.sum(merges[:, 3] > height),
                "The last column holds sizes. The distances are in column 2.",
            ),
            Mistake(
                lambda merges, height: len(merges) + 1 - np.argmax(merges[:, 2] > height),
                "If no merge is above `height`, your search finds none, and returns row 0.",
            ),
        ],
        hints=[
            "What does one merge do to the number of clusters? How many are there at the start?",
            "There is one more point than there are merges. Subtract the number of rows whose "
            "distance, in column 2, is at most `height`.",
        ],
        success_message="Choosing a height and choosing k are two ways to make the same cut.",
    ),
    "15.3": FunctionExercise(
        reference=lambda A, B: float(pairwise(A, B).mean()),
        cases=PAIRS_OF_CLUSTERS,
        mistakes=[
            Mistake(
                compute_centre_distance,
                "The bug is still there: that is the distance between the means.",
            ),
            Mistake(
                lambda A, B: pairwise(A, B).sum() / (len(A) + len(B)),
                "Divide by the number of pairs, which is not the number of points.",
            ),
            Mistake(
                lambda A, B: pairwise(A, B.mean(axis=0, keepdims=True)).mean(),
                "One cluster is still replaced by its mean. Measure from member to member.",
            ),
            Mistake(
                lambda A, B: pairwise(np.vstack([A, B])).mean(),
                "That includes pairs within a cluster. Take one point from each.",
            ),
            Mistake(
                lambda A, B: pairwise(A, B).min(axis=1).mean(),
                "You keep only the nearest neighbour of each point. Every pair counts.",
            ),
            Mistake(
                lambda A, B: np.mean(pairwise(A, B) ** 2),
                "Those are squared distances. Take each root before you average.",
            ),
            Mistake(
                lambda A, B: np.mean([np.linalg.norm(a - b) for a, b in zip(A, B)]),
                "`zip` pairs first with first, and second with second. Every pair counts.",
            ),
        ],
        hints=[
            "Two things happen: averaging and measuring. Which should come first?",
            "Find the distance from every row of A to every row of B, and average them all.",
        ],
        success_message="The mean of the distances is not the distance between the means.",
    ),
    "15.4": ValueExercise(
        expected=np.array([[218, 123, 1], [162, 123, 57]]),
        mistakes=[
            Mistake([[162, 123, 57], [218, 123, 1]], "Give single linkage first."),
            Mistake([[1, 123, 218], [57, 123, 162]], "Put the largest first in each list."),
            Mistake([[123, 218, 1], [123, 57, 162]], "Sort each list, from largest to smallest."),
            Mistake([[340, 1, 1], [193, 81, 68]], "Those come from the raw measurements. Use `Z`."),
            Mistake(
                [[219, 122, 1], [123, 116, 103]],
                "SciPy treated the rows of your distance matrix as points. Give it `Z` itself.",
            ),
            Mistake(
                [[218, 123, 1, 0], [162, 123, 57, 0]],
                "Drop the 0: `fcluster` numbers from 1, so `np.bincount` finds no cluster 0.",
            ),
            Mistake(
                [[0, 123, 218, 1], [0, 123, 57, 162]],
                "`fcluster` numbers from 1, so `np.bincount` begins with a 0. Drop it, and sort.",
            ),
        ],
        hints=[
            "For each linkage there are three steps: build the dendrogram, cut it, count the "
            "labels.",
            '`hierarchy.linkage(Z, "single")` builds a dendrogram, and '
            '`hierarchy.fcluster(merges, 3, "maxclust")` gives labels that start at 1.',
        ],
        success_message="Always look at the sizes: a cluster of one is an outlier, not a group.",
    ),
    "15.5": FunctionExercise(
        reference=make_merge_cost(compute_inertia),
        cases=PAIRS_OF_CLUSTERS,
        forbidden=[*LIBRARY_CLUSTERING, "KMeans", "inertia"],
        mistakes=[
            Mistake(
                lambda A, B: compute_inertia(np.vstack([A, B])),
                "That is the whole inertia after the merge. Subtract the inertias of `A` and `B`.",
            ),
            Mistake(
                lambda A, B: compute_centre_distance(A, B) ** 2,
                "The squared distance between the means is one factor, but the sizes of the "
                "clusters matter too.",
            ),
            Mistake(
                make_merge_cost(lambda points: compute_inertia(points) / len(points)),
                "Inertia is the sum of the squared distances, not their mean.",
            ),
            Mistake(
                make_merge_cost(lambda points: points.size * points.var()),
                "Your mean combines all the features into one number. Give it an `axis`.",
            ),
            Mistake(
                lambda A, B: -make_merge_cost(compute_inertia)(A, B),
                "Subtract in the other order: a merge cannot lower the inertia.",
            ),
            Mistake(
                lambda A, B: (len(A) + len(B)) * compute_centre_distance(A, B) ** 2 / 4,
                "The joint mean is halfway only if the two clusters are the same size.",
            ),
        ],
        hints=[
            "Write a small function for the inertia of one cluster around its own mean.",
            "Call it three times: on `np.vstack([A, B])`, on A and on B. Then subtract.",
        ],
        success_message="Ward's linkage has the same objective function as k-means.",
    ),
    "15.6": ChoiceExercise(
        correct="c",
        wrong={
            "a": "Any two branches can be swapped. Would P and Q still be neighbours then?",
            "b": "40 is the distance between two whole clusters. Which pair of members sets it?",
            "d": "Does complete linkage take the smallest of the distances, or the largest?",
        },
        hints=[
            "P is in one of the last two clusters, and Q is in the other.",
            "In the lesson's dendrogram for complete linkage, at what height do houses 4 and 8 "
            "meet?",
        ],
        success_message="A height describes two clusters, and the order of the leaves describes "
        "nothing.",
    ),
    "15.7": ChoiceExercise(
        correct="b",
        wrong={
            "a": "Restarts keep the lowest inertia. Which answer has that?",
            "c": "Those search better for low inertia. Do the true groups have the lowest?",
            "d": "What does Ward's linkage try to keep small?",
        },
        hints=[
            "Is the fault in the search, or in what is being searched for?",
            "Exclude every method that tries to make the inertia small.",
        ],
        success_message="If the objective function is wrong, a better search does not help.",
    ),
    "15.8": ChoiceExercise(
        correct="d",
        wrong={
            "a": "That is how distances to centres would grow. What does agglomerative clustering"
            " measure?",
            "b": "There are ten times the customers. In how many pairs is each of them now?",
            "c": "Is the number of clusters chosen before the dendrogram is built, or after?",
        },
        hints=[
            "A dendrogram starts from the distance between every pair of points.",
            "Calculate n(n − 1)/2 for both years, and compare.",
        ],
        success_message="Ten times the points make a hundred times the pairs, whatever k is.",
    ),
    "15.9": MethodExercise(
        reference=lambda X, k, method: cluster_by_linkage(X, k, method),
        stages=[
            Stage(
                "the first merge",
                [(HOUSES, 5, "single"), (HOUSES, 4, "single")],
                "Start with one cluster for each point. Merge the closest two different clusters "
                "until `k` remain.",
            ),
            Stage(
                "single linkage",
                [(EIGHT_POINTS, 3, "single"), (HOUSES, 1, "single")],
                "Use the smallest distance between members. A merge must move all the members.",
            ),
            Stage(
                "complete linkage",
                [(HOUSES, 2, "complete"), (EIGHT_POINTS, 3, "complete")],
                "Measure a pair by the largest distance between members. Still merge the pair "
                "with the smallest result.",
            ),
            Stage(
                "average linkage",
                [(EIGHT_POINTS, 3, "average")],
                "Use the mean of the distances over all pairs of members.",
            ),
            Stage(
                "Ward's linkage",
                [(EIGHT_POINTS, 3, "ward"), (WARD_POINTS, 3, "ward")],
                "Use the inertia of the merged cluster, minus the inertias of its two parts.",
            ),
        ],
        match=match_any_numbering,
        forbidden=[*LIBRARY_CLUSTERING, "linkage", "ward"],
        mistakes=[
            Mistake(
                lambda X, k, method: cluster_by_linkage(X, k - 1, method),
                "You make one merge too many.",
            ),
            Mistake(
                lambda X, k, method: cluster_by_linkage(X, k + 1, method),
                "You stop one merge too early.",
            ),
            Mistake(
                lambda X, k, method: cluster_by_linkage(X, k, "single"),
                "You always use single linkage. Choose the linkage from `method`.",
            ),
            Mistake(
                partial(cluster_by_linkage, average=compute_centre_distance),
                "Your average linkage is the distance between the means. Use the mean of the "
                "distances.",
            ),
            Mistake(
                partial(cluster_by_linkage, ward=compute_centre_distance),
                "Your Ward's linkage ignores the sizes of the clusters. Use the increase in "
                "inertia.",
            ),
            Mistake(
                partial(cluster_by_linkage, ward=lambda A, B: compute_inertia(np.vstack([A, B]))),
                "Your Ward's linkage is the whole inertia of the merged cluster. Subtract the "
                "inertias of its two parts.",
            ),
            Mistake(
                partial(cluster_by_linkage, ward=make_merge_cost(lambda P: P.size * P.var())),
                "In your Ward's linkage, the mean combines all the features into one number. Use "
                "`axis=0`.",
            ),
            Mistake(
                partial(cluster_by_linkage, ward=compute_unsquared_ward_cost),
                "Your Ward's linkage uses the distance between the means. Square that distance.",
            ),
            Mistake(
                partial(cluster_by_linkage, ward=make_merge_cost(lambda P: P.var(axis=0).sum())),
                "In your Ward's linkage, the inertia is the mean of the squared distances. Use "
                "their sum.",
            ),
            Mistake(
                partial(cluster_by_linkage, average=lambda A, B: np.mean(cdist(A, B) ** 2)),
                "Your average linkage uses squared distances. Use the distances themselves.",
            ),
        ],
        hints=[
            "Write a helper that takes the points of two clusters and `method`, and returns one "
            "number.",
            "Start with `labels = np.arange(len(X))`. Repeat `len(X) - k` times: measure every "
            "pair of different labels, and give the closest pair one label.",
        ],
        success_message="You have written agglomerative clustering with four linkages.",
    ),
    "15.10": MethodExercise(
        reference=lambda a, b: compute_edit_matrix(a, b),
        stages=[
            Stage(
                "an empty word",
                [("", "tre"), ("to", "")],
                "Row 0 is 0, 1, 2, and so on. Column 0 is the same. Each row belongs to a part of"
                " `a`.",
            ),
            Stage(
                "replacing a letter",
                [("a", "b"), ("a", "a")],
                "Add 1 to the entry above and on the left only if `a[i - 1]` and `b[j - 1]` "
                "differ.",
            ),
            Stage(
                "inserting and deleting",
                [("tres", "trois"), ("otte", "to"), ("nio", "uni")],
                "Each entry is the smallest of three values. Fill the rows in order.",
            ),
        ],
        forbidden=["edit_distance", "levenshtein", "Levenshtein"],
        mistakes=[
            Mistake(
                lambda a, b: compute_edit_matrix(a, b)[-1, -1],
                "This is the last entry. Return the whole matrix.",
            ),
            Mistake(
                lambda a, b: compute_edit_matrix(b, a),
                "Your rows and columns are swapped. The rows belong to `a`.",
            ),
            Mistake(
                partial(compute_edit_matrix, border_step=0),
                "Your first row and column are 0. Fill them with 0, 1, 2, and so on.",
            ),
            Mistake(
                partial(compute_edit_matrix, equal_cost=1),
                "You add 1 for equal letters too. They need no edit.",
            ),
            Mistake(
                partial(compute_edit_matrix, replace_cost=2),
                "A replacement counts as two edits in your matrix. It is one edit.",
            ),
            Mistake(
                partial(compute_edit_matrix, equal_cost=1, replace_cost=0),
                "You add 1 when the letters are equal. Add 1 when they differ.",
            ),
            Mistake(
                partial(compute_edit_matrix, shift=1),
                "The last letter of `a[:i]` is `a[i - 1]`, not `a[i]`. The same holds for `b`.",
            ),
            Mistake(
                fill_partial_edit_matrix,
                "Your loops do not reach the last row and the last column. Use `range(1, len(a) +"
                " 1)`, and the same for `b`.",
            ),
        ],
        hints=[
            "Make a matrix of zeros. Fill row 0 and column 0. Then use two loops that start at 1.",
            "The three values are `matrix[i - 1, j] + 1`, `matrix[i, j - 1] + 1` and `matrix[i - "
            "1, j - 1] + (a[i - 1] != b[j - 1])`.",
        ],
        success_message="The last entry of the matrix is the edit distance.",
    ),
}
