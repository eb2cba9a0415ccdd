"""Problem generators for lesson 02: vectors."""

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

ERROR_OPTION = "It raises an error."
PRODUCT_RULE = "The matrix product needs equal inner sizes: (n, d) `@` (d, m) gives (n, m)."
BROADCASTING_RULE = (
    "Broadcasting compares the sizes from the last axis. In each pair, the sizes must be equal, "
    "or one must be 1 or missing. The result has the larger size of each pair."
)


@register_generator(Kind.BY_HAND, "Comparing two directions")
def generate_direction_measure(rng: np.random.Generator) -> Problem:
    a, b = rng.integers(-6, 10, size=(2, 3))
    dot_product, norm_a, norm_b = a @ b, np.linalg.norm(a), np.linalg.norm(b)
    cosine = dot_product / (norm_a * norm_b)
    measures = [
        ("cosine similarity of $a$ and $b$", cosine, "the dot product divided by both norms"),
        ("cosine distance of $a$ and $b$", 1 - cosine, "1 minus the cosine similarity"),
        (
            "projection of $b$ on $a$",
            dot_product / norm_a,
            "the dot product divided by the norm of $a$",
        ),
        (
            "projection of $a$ on $b$",
            dot_product / norm_b,
            "the dot product divided by the norm of $b$",
        ),
    ]
    name, answer, definition = measures.pop(rng.integers(len(measures)))
    remedy = f"The {name} is {definition}."
    return create_number_problem(
        f"Take the vectors $a = {format_vector(a)}$ and $b = {format_vector(b)}$. "
        f"What is the {name}? Give one number, with its sign.",
        answer,
        decimals=2,
        mistakes=[
            (dot_product, f"This is the dot product. {remedy}"),
            *((value, f"This is the {other}. {remedy}") for other, value, _ in measures),
        ],
        explanation=f"The products {format_vector(a * b)} add up to the dot product, "
        f"{dot_product}. The norm of $a$ is {format_number(norm_a)}, and the norm of $b$ is "
        f"{format_number(norm_b)}. So the cosine similarity is {cosine:z.3f}. The {name} is "
        f"{definition}: {answer:.2f}.",
    )


@register_generator(Kind.DATA, "The radius of a group")
def generate_group_radius(rng: np.random.Generator) -> Problem:
    labels = rng.permutation(np.repeat([0, 1, 2], [6, 8, 10]))
    X = rng.normal(rng.uniform(10, 40, size=(3, 3))[labels], rng.uniform(2, 6)).round(1)
    label = rng.integers(3)
    points = X[labels == label]
    centroid = points.mean(axis=0)
    variance_sum = points.var(axis=0).sum()
    return create_number_problem(
        "Each row of `X` is one generated vector, and `labels` holds the group of each row. "
        f"What is the radius of the group with the label **{label}**?",
        np.sqrt(variance_sum),
        decimals=2,
        mistakes=[
            (variance_sum, "This is the mean squared distance. Take its square root."),
            (
                np.linalg.norm(points - centroid, axis=1).mean(),
                "This is the mean distance. Square the distances, take their mean, and then take "
                "the square root.",
            ),
            (
                np.sqrt(variance_sum * len(points)),
                "You add the squared distances. Take their mean.",
            ),
            (np.sqrt(X.var(axis=0).sum()), "This is the radius of all the rows. Select one group."),
        ],
        explanation=f"The group has {len(points)} rows, with the centroid "
        f"{format_vector(centroid.round(2))}. Their mean squared distance to it is "
        f"{variance_sum:.3f}. The radius is the square root, {np.sqrt(variance_sum):.2f}.",
        data={"X": X, "labels": labels},
        solution_code=f"points = X[labels == {label}]\n"
        "distances = np.linalg.norm(points - points.mean(axis=0), axis=1)\n"
        "answer = np.sqrt(np.mean(distances**2))",
    )


@register_generator(Kind.CONCEPT, "The shape of a result")
def generate_result_shape(rng: np.random.Generator) -> Problem:
    sizes = rng.choice(np.arange(2, 10), size=3, replace=False).tolist()
    row_count, column_count, _ = sizes
    A = np.ones((row_count, column_count))
    B = np.ones(rng.choice(sizes, size=2, replace=False).tolist())
    v = np.ones(rng.choice([row_count, column_count]))
    expression, left, right = [
        ("A @ B.T", A, B.T),
        ("A.T @ B", A.T, B),
        ("A @ v", A, v),
        ("A - v", A, v),
        ("A / v[:, None]", A, v[:, None]),
        ("A.T - v", A.T, v),
    ][rng.integers(6)]
    is_product = "@" in expression
    try:
        correct = f"It has the shape `{(left @ right if is_product else left - right).shape}`."
    except ValueError:
        correct = ERROR_OPTION
        redraw_unless(rng.random() < 0.3)  # most random shapes are incompatible
    shapes = [A.shape, A.T.shape, (row_count,), (column_count,)]
    if "B" in expression:
        shapes = [(size, other) for size in A.shape for other in B.shape]
    options = [ERROR_OPTION, *(f"It has the shape `{shape}`." for shape in shapes)]
    operand = (
        f"`B` has the shape `{B.shape}`" if "B" in expression else f"`v` has the shape `{v.shape}`"
    )
    message = (
        f"The left operand has the shape `{left.shape}`, and the right operand has "
        f"`{right.shape}`. " + (PRODUCT_RULE if is_product else BROADCASTING_RULE)
    )
    if expression == "A @ v":
        message += " With a vector of shape (d,), it gives one dot product for each row: (n,)."
    return create_choice_problem(
        rng,
        f"The NumPy array `A` has the shape `{A.shape}`, and {operand}. "
        f"What is true of the expression `{expression}`?",
        correct,
        wrong=[(option, message) for option in options if option != correct],
        explanation=f"{message} {correct.replace('It', 'So the expression', 1)}",
    )
