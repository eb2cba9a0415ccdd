"""Problem generators for lesson 03: encoding and scaling."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_number_problem,
    format_number,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)

ORDERED_FEATURES = {
    "size": ["very small", "small", "medium", "large", "very large"],
    "quality": ["very bad", "bad", "average", "good", "very good"],
}
UNORDERED_FEATURES = {
    "colour": ["black", "blue", "green", "red"],
    "material": ["cotton", "leather", "silk", "wool"],
    "country": ["Brazil", "India", "Italy", "Kenya"],
}


def compute_centroid_distance(X: np.ndarray, labels: np.ndarray, sample: np.ndarray) -> float:
    centroids = np.array([X[labels == label].mean(axis=0) for label in np.unique(labels)])
    return float(np.linalg.norm(centroids - sample, axis=1).min())


@register_generator(Kind.BY_HAND, "Scaling a new value")
def generate_scaled_value(rng: np.random.Generator) -> Problem:
    known = rng.choice(np.arange(32, 58), size=5, replace=False)
    new_value = rng.integers(25, 66)
    redraw_unless(known.sum() % len(known) == 0)
    deviation, value_range = new_value - known.mean(), np.ptp(known)
    z_score, min_max_value = deviation / known.std(), (new_value - known.min()) / value_range
    combined = np.append(known, new_value)
    refit_message = "You included the new value. Compute the scale from the known values only."
    if rng.integers(2):
        question = "What is its z-score? The variance divides by $n$."
        answer = z_score
        mistakes = [
            (deviation / known.var(), "You divide by the variance. Divide by its square root."),
            (deviation / known.std(ddof=1), "Your variance divides by $n - 1$. Divide by $n$."),
            ((new_value - combined.mean()) / combined.std(), refit_message),
            (-z_score, "The sign is wrong. Subtract the mean from the value."),
        ]
        explanation = (
            f"The mean is {known.mean():g}, so the deviations are "
            f"{format_vector(known - known.mean())}. The variance is {known.var():g}, and the "
            f"standard deviation is {known.std():.3f}. The z-score is ({new_value} − "
            f"{known.mean():g}) / {known.std():.3f} = {answer:.2f}."
        )
    else:
        question = "What is its value after min-max scaling?"
        answer = min_max_value
        mistakes = [
            (new_value / value_range, "Subtract the minimum before you divide."),
            (
                (new_value - known.min()) / known.max(),
                "You divide by the maximum. Divide by the maximum minus the minimum.",
            ),
            (z_score, "This is the z-score. Use the minimum and the maximum."),
        ]
        if not 0 <= answer <= 1:
            mistakes.append(
                (
                    np.clip(answer, 0, 1),
                    f"{refit_message} A new value can be outside the range from 0 to 1.",
                )
            )
        explanation = (
            f"The known minimum is {known.min()}, and the known maximum is {known.max()}. "
            f"The result is ({new_value} − {known.min()}) / {value_range} = {answer:.2f}."
        )
    return create_number_problem(
        f"Five known penguins have the bill lengths {format_vector(known)}, in millimetres. "
        f"A new penguin has a bill length of {new_value} mm. Scale it with the statistics of the "
        f"known penguins. {question}",
        answer,
        decimals=2,
        mistakes=mistakes,
        explanation=explanation,
    )


@register_generator(Kind.DATA, "The nearest centroid after standardising")
def generate_centroid_distance(rng: np.random.Generator) -> Problem:
    labels = np.repeat([0, 1, 2], 6)
    means, spreads = np.array([44, 200, 4200]), np.array([3, 8, 400])
    X = rng.normal(rng.normal(means, spreads, size=(3, 3))[labels], spreads / 2).round(1)
    sample = rng.normal(means, 1.5 * spreads).round(1)
    scale = X.std(axis=0)
    # The means cancel in a difference, so only the divisor of each column affects a distance.
    answer, raw_distance, sample_std_distance, single_scale_distance = (
        compute_centroid_distance(X / divisor, labels, sample / divisor)
        for divisor in (scale, 1, X.std(axis=0, ddof=1), X.std())
    )
    return create_number_problem(
        "Each row of `X` is one generated penguin, and `labels` holds its class. Standardise `X`, "
        "with a variance that divides by $n$. Scale the new penguin `sample` with the same means "
        "and "
        "standard deviations. What is its Euclidean distance to the nearest class centroid, in "
        "z-scores?",
        answer,
        decimals=3,
        mistakes=[
            (raw_distance, "This distance is in the raw units. Standardise the columns first."),
            (
                sample_std_distance,
                "Your variance divides by $n - 1$. Divide by $n$, as NumPy does.",
            ),
            (
                single_scale_distance,
                "You use one standard deviation for the whole matrix. Use `axis=0`.",
            ),
        ],
        explanation=f"The column means are {format_vector(X.mean(axis=0).round(2))}, and the "
        f"standard deviations are {format_vector(scale.round(2))}. So `sample` becomes "
        f"{format_vector(((sample - X.mean(axis=0)) / scale).round(3))}. The nearest of the three "
        f"centroids of the standardised rows is {answer:.3f} away.",
        data={"X": X, "labels": labels, "sample": sample},
        solution_code="from course_lib.distance import pairwise\n"
        "from course_lib.features import standardize\n\n"
        "Z = standardize(X)\n"
        "centroids = [Z[labels == label].mean(axis=0) for label in np.unique(labels)]\n"
        "answer = pairwise(standardize([sample], like=X), centroids).min()",
    )


@register_generator(Kind.CONCEPT, "Choosing an encoding for each feature")
def generate_encoded_distance(rng: np.random.Generator) -> Problem:
    features = ORDERED_FEATURES | UNORDERED_FEATURES
    names = rng.choice(list(features), size=4, replace=False).tolist()
    codes = np.array([rng.integers(len(features[name]), size=2) for name in names])
    is_ordered = np.array([name in ORDERED_FEATURES for name in names])
    ordinal_terms = (codes[:, 0] - codes[:, 1]) ** 2
    one_hot_terms = 2 * (ordinal_terms > 0)
    terms = np.where(is_ordered, ordinal_terms, one_hot_terms)
    rows = [
        [name, ", ".join(features[name]), features[name][first], features[name][second]]
        for name, (first, second) in zip(names, codes)
    ]
    return create_number_problem(
        "The table describes two coats."
        + format_table(["Feature", "Categories", "Coat A", "Coat B"], rows)
        + "If the categories of a feature have a natural order, use ordinal encoding (0, 1, 2 "
        "and so on). Otherwise, use one-hot encoding. Do not scale the columns. What is the "
        "Euclidean distance between the coats?",
        np.sqrt(terms.sum()),
        decimals=2,
        mistakes=[
            (
                np.sqrt(ordinal_terms.sum()),
                "You use ordinal encoding for every feature. Categories with no natural order "
                "need one-hot encoding.",
            ),
            (
                np.sqrt(one_hot_terms.sum()),
                "You use one-hot encoding for every feature. That loses the order of the ordered "
                "categories.",
            ),
            (
                np.sqrt(np.where(is_ordered, terms, terms / 2).sum()),
                "Two different one-hot vectors differ in two columns, so they add 2 to the "
                "squared distance.",
            ),
            (terms.sum(), "This is the squared distance. Take its square root."),
        ],
        explanation="The features add these amounts to the squared distance: "
        + ", ".join(
            f"{name} ({'ordinal' if name in ORDERED_FEATURES else 'one-hot'}) {term}"
            for name, term in zip(names, terms)
        )
        + f". The distance is the square root of {terms.sum()}, which is "
        f"{format_number(np.sqrt(terms.sum()).round(2))}.",
    )
