"""Problem generators for lesson 36: decision trees."""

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


def compute_gini(positive_counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    fractions = positive_counts / sizes
    return 2 * fractions * (1 - fractions)


def compute_split_impurity(positive_counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Axis 0 of both arguments has two entries: the left group and the right group."""
    return np.sum(sizes * compute_gini(positive_counts, sizes), axis=0) / sizes.sum(axis=0)


@register_generator(Kind.BY_HAND, "The impurity of a split")
def generate_split_impurity(rng: np.random.Generator) -> Problem:
    names = ["hour", "humidity"]
    X = np.column_stack(
        [
            rng.choice(np.arange(5, 23), size=9, replace=False),
            rng.choice(np.arange(30, 100, 5), size=9, replace=False),
        ]
    )
    y, feature, left_size = rng.integers(2, size=9), rng.integers(2), rng.integers(2, 8)
    threshold = np.sort(X[:, feature])[left_size - 1 : left_size + 1].mean()
    goes_left = X[:, feature] <= threshold
    sizes = np.array([left_size, 9 - left_size])
    positive_counts = np.array([y[goes_left].sum(), y[~goes_left].sum()])
    ginis = compute_gini(positive_counts, sizes)
    impurity = compute_split_impurity(positive_counts, sizes)
    return create_number_problem(
        "The table shows nine invented flights. The label is 1 for a late flight."
        + format_table([*names, "label"], np.column_stack([X, y]))
        + f'What is the Gini impurity of the split "{names[feature]} ≤ {threshold:g}"?',
        impurity,
        decimals=3,
        mistakes=[
            (ginis.mean(), "Weight the two impurities by the sizes of their groups."),
            (2 * y.var(), "This is the impurity before the split. Compute it for each group."),
            (impurity / 2, "The factor 2 is missing: $G = 2p(1 - p)$."),
        ],
        explanation=f"On the left, {positive_counts[0]} of {sizes[0]} are late, so $G = "
        f"{ginis[0]:.4f}$. On the right, {positive_counts[1]} of {sizes[1]} are late, so $G = "
        f"{ginis[1]:.4f}$. The weighted mean is ({sizes[0]} × {ginis[0]:.4f} + {sizes[1]} × "
        f"{ginis[1]:.4f}) / 9 = {impurity:.3f}.",
    )


@register_generator(Kind.DATA, "The best split of a data set")
def generate_best_impurity(rng: np.random.Generator) -> Problem:
    X = np.column_stack([rng.choice(100, size=30, replace=False) for _ in range(3)])
    is_high = X[:, rng.integers(3)] > rng.integers(25, 75)
    y = (rng.random(30) < np.where(is_high, 0.75, 0.2)).astype(int)
    # Entry (i, j) describes the split after the i + 1 smallest values of feature j.
    left_counts = np.cumsum(y[np.argsort(X, axis=0)], axis=0)[:-1]
    left_sizes = np.arange(1, 30)[:, None]
    positive_counts = np.array([left_counts, y.sum() - left_counts])
    sizes = np.array([left_sizes, 30 - left_sizes])
    impurities = compute_split_impurity(positive_counts, sizes)
    row, feature = divmod(int(impurities.argmin()), 3)
    threshold = np.sort(X[:, feature])[row : row + 2].mean()
    mistakes = [
        (
            compute_gini(positive_counts, sizes).mean(axis=0).min(),
            "Weight the two impurities by the sizes of their groups.",
        ),
        (2 * y.var(), "This is the impurity before the split."),
    ]
    if feature != 0:
        mistakes.append(
            (
                impurities[:, 0].min(),
                "This is the best split of the first feature. Try every feature.",
            )
        )
    return create_number_problem(
        "`X` holds three generated features, and `y` holds the labels. A decision tree searches "
        "every threshold of every feature for its root. What is the Gini impurity of the best "
        "split?",
        impurities.min(),
        decimals=3,
        mistakes=mistakes,
        explanation=f"The lowest impurities of the three features are "
        f"{format_vector(impurities.min(axis=0))}. A best split is `X[:, {feature}] <= "
        f"{threshold:g}`, with the impurity {impurities.min():.3f}.",
        data={"X": X, "y": y},
        solution_code="from sklearn.tree import DecisionTreeClassifier\n\n"
        "tree = DecisionTreeClassifier(max_depth=1, random_state=0).fit(X, y).tree_\n"
        "answer = np.average(tree.impurity[1:], weights=tree.n_node_samples[1:])",
    )


@register_generator(Kind.CONCEPT, "Which split does a tree choose?")
def generate_split_choice(rng: np.random.Generator) -> Problem:
    positive_total = rng.integers(7, 12)
    left_sizes = np.array([rng.integers(1, 3), *rng.integers(5, 16, size=3)])
    # The first candidate has a small pure group, which looks best without the weights.
    left_counts = np.array([left_sizes[0], *rng.integers(0, positive_total + 1, size=3)])
    order = rng.permutation(4)
    sizes = np.array([left_sizes, 20 - left_sizes])[:, order]
    positive_counts = np.array([left_counts, positive_total - left_counts])[:, order]
    redraw_unless(np.all(positive_counts <= sizes))
    impurities = compute_split_impurity(positive_counts, sizes)
    best = find_clear_minimum(impurities, margin=0.02)
    ginis = compute_gini(positive_counts, sizes)
    rows, options = [], []
    for index, name in enumerate("1234"):
        groups = zip(positive_counts[:, index], sizes[:, index])
        rows.append([name, *(f"{count} of {size}" for count, size in groups)])
        options.append(
            (
                f"Split {name}",
                f"Its groups have the impurities {format_vector(ginis[:, index].round(3))}. "
                f"Weighted by the sizes {format_vector(sizes[:, index])}, they give "
                f"{impurities[index]:.3f}. Another split has a lower value.",
            )
        )
    correct, _ = options.pop(best)
    return create_choice_problem(
        rng,
        "A node has 20 samples, and only four splits are possible."
        + format_table(["Split", "Positives on the left", "Positives on the right"], rows)
        + "Which split does a decision tree choose, if it uses the Gini impurity?",
        correct,
        wrong=options,
        explanation=f"Compute $2p(1 - p)$ for each group, and weight it by the size of the group. "
        f"The four splits have the impurities {format_vector(impurities.round(3))}. {correct} has "
        f"the lowest.",
    )
