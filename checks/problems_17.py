"""Problem generators for lesson 17: ridge regression and kernels."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)


def compute_rbf_kernel(P: np.ndarray, Q: np.ndarray, gamma: float, power: int = 2) -> np.ndarray:
    return np.exp(-gamma * np.linalg.norm(P[:, None] - Q, axis=2) ** power)


@register_generator(Kind.BY_HAND, "A weight with a ridge penalty")
def generate_ridge_weight(rng: np.random.Generator) -> Problem:
    x, y = rng.integers(-3, 5, size=3), rng.integers(-9, 10, size=3)
    penalty = int(rng.integers(2, 13))
    weight = x @ y / (x @ x + penalty)
    return create_number_problem(
        f"A model has one column $x = {format_vector(x)}$, one weight $w$ and no intercept. The "
        f"targets are {format_vector(y)}. The loss is the sum of the squared residuals plus "
        f"$\\lambda w^2$, with $\\lambda = {penalty}$. Which weight has the smallest loss?",
        weight,
        decimals=3,
        mistakes=[
            (
                x @ y / (x @ x),
                "This is least squares with no penalty. Add $\\lambda$ to $x \\cdot x$.",
            ),
            (
                x @ y / (x @ x + penalty**2),
                "The penalty squares the weight. Do not square $\\lambda$.",
            ),
            (x @ y / (x @ x + 3 * penalty), "Add $\\lambda$ once, not once for each sample."),
        ],
        explanation="The equation is $(x \\cdot x + \\lambda)\\,w = x \\cdot y$. Here it is "
        f"$({x @ x} + {penalty})\\,w = {x @ y}$, so $w = {weight:.3f}$.",
    )


@register_generator(Kind.BY_HAND, "A score from dual coefficients")
def generate_kernel_score(rng: np.random.Generator) -> Problem:
    X, point = rng.integers(-2, 3, size=(3, 2)), rng.integers(-2, 3, size=2)
    redraw_unless(len(np.unique(X, axis=0)) == len(X))
    alpha = rng.choice([-2, -1, -0.5, 0.5, 1, 2, 3], size=3)
    if rng.integers(2):
        degree = rng.integers(2, 4)
        kernel = f"the polynomial kernel $k(a, b) = (a \\cdot b + 1)^{degree}$"
        values = (X @ point + 1.0) ** degree
        working = f"The dot products with the new point are {format_vector(X @ point)}."
        mistake = alpha @ (X @ point) ** degree, "Add 1 to each dot product before the power."
    else:
        gamma = rng.choice([0.1, 0.2, 0.5])
        kernel = (
            f"the RBF kernel $k(a, b) = e^{{-{gamma}\\, d(a, b)^2}}$, where $d$ is the Euclidean "
            "distance"
        )
        squares = np.sum((X - point) ** 2, axis=1)
        values = np.exp(-gamma * squares)
        working = f"The squared distances to the new point are {format_vector(squares)}."
        mistake = (
            alpha @ np.exp(-gamma * np.sqrt(squares)),
            "The RBF kernel uses the squared distance.",
        )
    return create_number_problem(
        f"Kernel ridge regression was fitted with {kernel}."
        + format_table(["Training point", "Dual coefficient"], zip(map(format_vector, X), alpha))
        + f"What is the score of the new point {format_vector(point)}?",
        alpha @ values,
        decimals=2,
        mistakes=[
            mistake,
            (values.sum(), "Multiply each kernel value by its dual coefficient before you add."),
            (alpha @ X @ point, "You used plain dot products. Replace them with the kernel."),
        ],
        explanation=f"{working} So the kernel values are {format_vector(values)}. Multiply each "
        f"by its dual coefficient, and add: {alpha @ values:.2f}.",
    )


@register_generator(Kind.DATA, "Kernel ridge regression")
def generate_kernel_ridge_score(rng: np.random.Generator) -> Problem:
    X = rng.uniform(-2, 2, size=(20, 2)).round(2)
    y = np.where(np.linalg.norm(X, axis=1) < 1.5, 1, -1)
    new_point = rng.uniform(-1.5, 1.5, size=(1, 2)).round(2)
    gamma, penalty = rng.choice([0.3, 0.5, 2]), rng.choice([0.1, 0.5, 2])

    def compute_score(strength: float, power: int = 2) -> float:
        alpha = np.linalg.solve(
            compute_rbf_kernel(X, X, gamma, power) + strength * np.eye(len(X)), y
        )
        return compute_rbf_kernel(new_point, X, gamma, power)[0] @ alpha

    redraw_unless(len(np.unique(X, axis=0)) == len(X))  # K is singular with a repeated point
    score = compute_score(penalty)
    return create_number_problem(
        "Each row of `X` is one generated point, and `y` holds the targets. Fit kernel ridge "
        f"regression with $\\lambda = {penalty:g}$, no intercept, and the RBF kernel with "
        f"$\\gamma = {gamma:g}$. What is the score of `new_point`?",
        score,
        decimals=3,
        mistakes=[
            (compute_score(0), "You left out the penalty. Add $\\lambda$ on the diagonal of $K$."),
            (compute_score(penalty, power=1), "The RBF kernel uses the squared distance."),
            (
                compute_rbf_kernel(new_point, X, gamma)[0] @ y,
                "Multiply the kernel values by the dual coefficients, not by the targets.",
            ),
        ],
        explanation=f"Solve $(K + {penalty:g} I)\\,\\alpha = y$. The dot product of $\\alpha$ with "
        f"the 20 kernel values of the new point is {score:.3f}.",
        data={"X": X, "y": y, "new_point": new_point},
        solution_code="from course_lib.embedding import rbf_kernel\n\n"
        f"K = rbf_kernel(X, gamma={gamma})\n"
        f"alpha = np.linalg.solve(K + {penalty} * np.eye(len(X)), y)\n"
        f"answer = rbf_kernel(new_point, X, gamma={gamma})[0] @ alpha",
    )


@register_generator(Kind.CONCEPT, "Choosing a feature map")
def generate_separating_feature(rng: np.random.Generator) -> Problem:
    x1, x2 = rng.integers(-4, 5, size=(2, 6))
    features = {
        "$x_1^2$": x1**2,
        "$x_2^2$": x2**2,
        "$x_1 x_2$": x1 * x2,
        "$x_1^2 + x_2^2$": x1**2 + x2**2,
    }
    correct = str(rng.choice(list(features)))
    in_a = features[correct] > np.median(features[correct])
    redraw_unless(in_a.sum() == 3 and len(set(zip(x1, x2))) == 6)
    messages = {}
    for name, values in features.items():
        a, b = np.sort(values[in_a]), np.sort(values[~in_a])
        redraw_unless((a[0] > b[-1] or b[0] > a[-1]) == (name == correct))
        messages[name] = (
            f"{name} is {format_vector(a)} in class A, and {format_vector(b)} in class B."
        )
    return create_choice_problem(
        rng,
        "Six points belong to two classes."
        + format_table(["$x_1$", "$x_2$", "Class"], zip(x1, x2, np.where(in_a, "A", "B")))
        + "You map each point to one new feature. With which feature does a single threshold "
        "separate the classes?",
        correct,
        wrong=[
            (name, f"{message} No threshold separates these values.")
            for name, message in messages.items()
            if name != correct
        ],
        explanation=f"{messages[correct]} A threshold of {np.median(features[correct]):g} "
        "separates them.",
    )
