"""Problem generators for lesson 14: applications of k-means."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_vector,
    register_generator,
)

COLOUR_BIT_COUNT = 24
CUSTOMER_TYPES = np.array([[5, 10], [60, 8], [5, 90], [50, 550]])  # visits and basket


@register_generator(Kind.BY_HAND, "The size of a compressed image")
def generate_compressed_size(rng: np.random.Generator) -> Problem:
    height, width = 10 * rng.integers(2, 9, size=2)
    k = int(rng.choice([4, 6, 8, 10, 12, 16, 20, 32, 40, 64]))
    pixel_count, label_bit_count = height * width, (k - 1).bit_length()
    label_size, palette_size = pixel_count * label_bit_count, COLOUR_BIT_COUNT * k
    mistakes = [
        (label_size, "This is the size of the labels. Add the palette."),
        (label_size + 8 * k, "A palette colour has three numbers, so it needs 24 bits, not 8."),
        (
            pixel_count * k + palette_size,
            "A label does not need k bits. With b bits, you can write 2 to the power b values.",
        ),
    ]
    if 2**label_bit_count != k:
        mistakes.append(
            (
                label_size - pixel_count + palette_size,
                f"{label_bit_count - 1} bits are too few for {k} labels. Round the logarithm up.",
            )
        )
    return create_number_problem(
        f"An image has {height} × {width} pixels, and a full colour needs {COLOUR_BIT_COUNT} "
        f"bits. k-means chooses a palette of {k} colours. Every label is stored in the same whole "
        "number of bits, which is as small as possible. How many bits do the labels and the "
        "palette need together?",
        label_size + palette_size,
        decimals=0,
        mistakes=mistakes,
        explanation=f"{label_bit_count} bits give {2**label_bit_count} values, and fewer bits are "
        f"not enough for {k} colours. The labels need {pixel_count} × {label_bit_count} = "
        f"{label_size} bits. The palette needs {k} × {COLOUR_BIT_COUNT} = {palette_size} bits. "
        f"The total is {label_size + palette_size}.",
    )


@register_generator(Kind.DATA, "The most unusual customer")
def generate_highest_anomaly_score(rng: np.random.Generator) -> Problem:
    types = rng.permutation(CUSTOMER_TYPES)[: rng.integers(3, 5)]
    centres = rng.normal(np.log(types), 0.2).round(2)
    log_values = rng.normal(rng.choice(centres, size=15), rng.uniform(0.4, 1))
    customers = np.ceil(np.exp(log_values)).astype(int)
    distances = np.linalg.norm(np.log(customers)[:, None] - centres, axis=2)
    raw_distances = np.linalg.norm(customers[:, None] - centres, axis=2)
    scores = distances.min(axis=1)
    index = scores.argmax()
    return create_number_problem(
        "k-means was fitted to the natural logarithms of the visits and baskets of past "
        "customers. `centres` holds its centres. "
        "Each row of `customers` holds the visits and the basket of one generated new customer, "
        "in the original units. "
        "What is the highest anomaly score of these customers?",
        scores.max(),
        decimals=2,
        mistakes=[
            (
                raw_distances.min(axis=1).max(),
                "The centres are logarithms. Take the logarithms of the new customers too.",
            ),
            (
                distances.max(),
                "This is the distance to the farthest centre. A score uses the nearest centre.",
            ),
            (
                distances.min(axis=0).max(),
                "You take the minimum for each centre. Take it for each customer, with `axis=1`.",
            ),
            (scores.max() ** 2, "This is the squared distance. The score is the distance."),
        ],
        explanation=f"The row with index {index} has the highest score. Its logarithms are "
        f"{format_vector(np.log(customers[index]).round(2))}, and its distances to the centres "
        f"are {format_vector(distances[index].round(2))}. The score is the smallest of these, "
        f"{scores.max():.2f}.",
        data={"centres": centres, "customers": customers},
        solution_code="from course_lib.distance import pairwise\n\n"
        "answer = pairwise(np.log(customers), centres).min(axis=1).max()",
    )


@register_generator(Kind.CONCEPT, "The results of a fitted model")
def generate_result_shape(rng: np.random.Generator) -> Problem:
    row_count = 100 * int(rng.integers(2, 10))
    feature_count, k = rng.choice(np.arange(3, 20), size=2, replace=False).tolist()
    descriptions = {
        (row_count,): "one number for each point",
        (k,): "one number for each centre",
        (row_count, k): "one row for each point, and one column for each centre",
        (row_count, feature_count): "one row for each point, and one column for each feature",
        (k, feature_count): "one row for each centre, and one column for each feature",
    }
    expression, shape, meaning = [
        ("model.predict(X)", (row_count,), "the labels"),
        ("model.transform(X)", (row_count, k), "the distances to the centres"),
        ("model.transform(X).min(axis=1)", (row_count,), "the anomaly scores"),
        ("model.transform(X).argmin(axis=0)", (k,), "the indices of the representatives"),
        ("X[model.transform(X).argmin(axis=0)]", (k, feature_count), "the representatives"),
        (
            "model.cluster_centers_[model.predict(X)]",
            (row_count, feature_count),
            "the nearest centre of each point",
        ),
    ][rng.integers(6)]
    explanation = f"The expression gives {meaning}: {descriptions[shape]}."
    return create_choice_problem(
        rng,
        f"`X` has {row_count} rows and {feature_count} columns, and `model = KMeans({k}).fit(X)`. "
        f"What is the shape of `{expression}`?",
        f"`{shape}`",
        wrong=[
            (f"`{other}`", f"This shape has {description}. {explanation}")
            for other, description in descriptions.items()
            if other != shape
        ],
        explanation=explanation,
    )
