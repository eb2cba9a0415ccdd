"""Problem generators for lesson 31: stability, balanced accuracy and baselines."""

import numpy as np
from scipy.cluster.vq import vq

from mlcourse.problems import (
    Kind,
    Problem,
    RejectedDrawError,
    create_choice_problem,
    create_number_problem,
    find_clear_minimum,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)

CLASSES = ["stays", "pauses", "leaves"]
MAX_ITERATION_COUNT = 20
# Keyed by whether the features beat the row number, and whether that beats the constant answer.
COMPARISON_OPTIONS = {
    (features_win, row_number_wins): (
        f"The features {'are better than' if features_win else 'tie with'} the row number. The "
        f"row number {'is better than' if row_number_wins else 'ties with'} the constant answer."
    )
    for features_win in (True, False)
    for row_number_wins in (True, False)
}


def fit_centres(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Runs k-means to convergence. Redraws at an empty cluster, where conventions differ."""
    for _ in range(MAX_ITERATION_COUNT):
        is_member = vq(X, centres)[0] == np.arange(len(centres))[:, None]
        redraw_unless(is_member.any(axis=1).all())
        previous, centres = centres, is_member @ X / is_member.sum(axis=1, keepdims=True)
        if np.array_equal(previous, centres):
            return centres
    raise RejectedDrawError


def compute_rand_indices(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """The Rand index and the adjusted Rand index of two arrays of labels."""
    rows, columns = np.triu_indices(len(first), k=1)
    in_first, in_second = first[rows] == first[columns], second[rows] == second[columns]
    agreement = np.mean(in_first == in_second)
    chance = in_first.mean() * in_second.mean() + (1 - in_first.mean()) * (1 - in_second.mean())
    return agreement, (agreement - chance) / (1 - chance)


@register_generator(Kind.BY_HAND, "The balanced accuracy")
def generate_balanced_accuracy(rng: np.random.Generator) -> Problem:
    sizes = rng.permutation([rng.integers(80, 200), rng.integers(20, 50), rng.integers(8, 16)])
    matrix = np.array(
        [rng.multinomial(size, rng.dirichlet(1 + 4 * row)) for size, row in zip(sizes, np.eye(3))]
    )
    right_counts = matrix.diagonal()
    recalls = right_counts / sizes
    labels = ["really", "predicted"]
    is_transposed = rng.integers(2)
    row_label, column_label = labels[::-1] if is_transposed else labels
    rows = [
        [f'{row_label} "{name}"', *row]
        for name, row in zip(CLASSES, matrix.T if is_transposed else matrix)
    ]
    fractions = ", ".join(f"{count} / {size}" for count, size in zip(right_counts, sizes))
    return create_number_problem(
        "A model predicts what each customer does. The table counts its results."
        + format_table(["", *(f'{column_label} "{name}"' for name in CLASSES)], rows)
        + "What is the balanced accuracy, as a number between 0 and 1?",
        recalls.mean(),
        decimals=3,
        mistakes=[
            (
                right_counts.sum() / sizes.sum(),
                "This is the ordinary accuracy. Compute the recall of each class, and take their "
                "mean.",
            ),
            (
                np.mean(right_counts / matrix.sum(axis=0)),
                "You divide by the number of predictions of each class. Divide by the number of "
                "customers who really have that class.",
            ),
            (recalls.sum(), "This is the sum of the recalls. Divide it by the number of classes."),
        ],
        explanation=f"The recalls are {fractions}, or {format_vector(recalls)}. Their mean is "
        f"{recalls.mean():.3f}.",
    )


@register_generator(Kind.DATA, "The stability of a clustering")
def generate_stability(rng: np.random.Generator) -> Problem:
    k = int(rng.integers(2, 5))
    X = rng.uniform(0, 10, size=(30, 2)).round(2)
    start = rng.uniform(2, 8, size=(k, 2)).round(3)
    indices = np.sort(rng.choice(30, size=15, replace=False))
    first, second = (
        find_clear_minimum(np.linalg.norm(X[:, None] - fit_centres(rows, start), axis=2))
        for rows in (X, X[indices])
    )
    rand_index, stability = compute_rand_indices(first, second)
    return create_number_problem(
        f"Each row of `X` is one generated point. Do not scale it. Fit k-means with $k = {k}$ to "
        f"all of `X`, and a second model to only `X[indices]`. Start both from the centres in "
        f"`start`, and continue until no label changes. What is the stability: the adjusted Rand "
        f"index between the two models' labels for all of `X`?",
        stability,
        decimals=3,
        mistakes=[
            (
                compute_rand_indices(first[indices], second[indices])[1],
                "You compare only the rows in `indices`. Let the second model predict all of `X`.",
            ),
            (rand_index, "This is the Rand index without the adjustment for chance."),
            (
                np.mean(first == second),
                "This is the fraction of equal labels. The numbers of the clusters are "
                "arbitrary, so use the adjusted Rand index.",
            ),
        ],
        explanation=f"The first model's clusters have the sizes "
        f"{format_vector(np.bincount(first))}. On all of `X`, the second model's have the sizes "
        f"{format_vector(np.bincount(second))}. The adjusted Rand index of the two sets of labels "
        f"is {stability:.3f}.",
        data={"X": X, "indices": indices, "start": start},
        solution_code="from sklearn.cluster import KMeans\n"
        "from sklearn.metrics import adjusted_rand_score\n\n"
        f"first = KMeans({k}, init=start, n_init=1, tol=0).fit(X)\n"
        f"second = KMeans({k}, init=start, n_init=1, tol=0).fit(X[indices])\n"
        "answer = adjusted_rand_score(first.predict(X), second.predict(X))",
    )


@register_generator(Kind.CONCEPT, "Compare a model with two baselines")
def generate_baseline_comparison(rng: np.random.Generator) -> Problem:
    case = list(COMPARISON_OPTIONS)[rng.integers(len(COMPARISON_OPTIONS))]
    constant_score = rng.choice([20, 25, 50])
    gains = rng.integers(2, 15, size=(2, 5))
    for row, is_better in zip(gains, case):
        if not is_better:
            row[rng.choice(5, size=rng.integers(1, 3), replace=False)] = -rng.integers(1, 5)
    row_number_scores = constant_score + gains[1]
    feature_scores = row_number_scores + gains[0]
    win_counts = np.sum(gains > 0, axis=1)
    feature_message = f"The features score above the row number in {win_counts[0]} of the 5 folds."
    row_message = (
        f"The row number scores above the constant answer in {win_counts[1]} of the 5 folds."
    )
    rule = "A method is better only if it is better in all five folds. Otherwise it is a tie."
    return create_choice_problem(
        rng,
        "The table shows the balanced accuracy, in percent, of three methods in a cross-validation."
        + format_table(
            ["Fold", "Constant answer", "Row number", "Features"],
            zip(range(1, 6), [constant_score] * 5, row_number_scores, feature_scores),
        )
        + "By the lesson's rule for comparing methods, what do you report?",
        COMPARISON_OPTIONS[case],
        wrong=[
            (option, f"{feature_message if other[0] != case[0] else row_message} {rule}")
            for other, option in COMPARISON_OPTIONS.items()
            if other != case
        ],
        explanation=f"{rule} {feature_message} {row_message}",
    )
