"""Problem generators for lesson 22: gradient descent."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_number,
    format_table,
    format_vector,
    register_generator,
)

# Each outcome, with the factors by which one step can multiply the difference from the minimum.
OUTCOMES = {
    "It converges, and never passes the minimum.": [0.2, 0.4, 0.6, 0.8],
    "It converges, but passes the minimum at each step.": [-0.2, -0.4, -0.6, -0.8],
    "It reaches the minimum in one step.": [0.0],
    "It alternates between two values for ever.": [-1.0],
    "It moves farther from the minimum at each step.": [-1.2, -1.4, -2.0, -3.0],
}


@register_generator(Kind.BY_HAND, "One step of gradient descent")
def generate_one_step(rng: np.random.Generator) -> Problem:
    x, y = rng.choice([-2, -1, 1, 2, 3, 4], size=3, replace=False), rng.integers(-5, 10, size=3)
    w, b = rng.integers(-3, 4, size=2)
    rate = rng.choice([0.03, 0.06, 0.15])
    errors = w * x + b - y
    name, start, factors = [("w", w, x), ("b", b, np.ones(3))][rng.integers(2)]
    terms = 2 * errors * factors
    gradient = terms.mean()
    mistakes = [
        (
            start + rate * gradient,
            "You moved with the gradient. Subtract it, to decrease the loss.",
        ),
        (
            start - rate * terms.sum(),
            "The loss is a mean. Divide the sum by the number of samples.",
        ),
        (start - rate * gradient / 2, "The derivative of $E^2$ is $2E$. You left out the 2."),
    ]
    if name == "w":
        mistakes.append(
            (
                w - rate * 2 * errors.mean(),
                "By the chain rule, the derivative for $w$ has the factor $x$.",
            )
        )
    return create_number_problem(
        f"The line $\\hat{{y}} = wx + b$ has $w = {w}$ and $b = {b}$. The loss is the mean "
        "squared error of these samples."
        + format_table(["$x$", "$y$"], zip(x, y))
        + f"Do one step of gradient descent, with the learning rate {rate}. What is the new "
        f"${name}$?",
        start - rate * gradient,
        decimals=2,
        mistakes=mistakes,
        explanation=f"The errors $E$, prediction minus target, are {format_vector(errors)}. The "
        f"values of ${'2Ex' if name == 'w' else '2E'}$ are {format_vector(terms)}, and their mean "
        f"is the partial derivative. The new ${name}$ is {start} − {rate} × "
        f"({format_number(gradient)}) = {start - rate * gradient:.2f}.",
    )


@register_generator(Kind.DATA, "Several steps on z-scores")
def generate_descent_parameter(rng: np.random.Generator) -> Problem:
    x = rng.normal(200, 15, size=20).round()
    y = (rng.uniform(0.5, 2) * (x - 150) + rng.normal(0, 8, size=20)).round(1)
    rate, step_count = rng.choice([0.02, 0.05, 0.1]), int(rng.integers(4, 13))
    index = int(rng.integers(2))
    name = "wb"[index]
    best = np.polyfit((x - x.mean()) / x.std(), y, 1)[index]
    # On z-scores, each step multiplies the difference from the minimum by the same factor.
    factor = 1 - 2 * rate
    answer = best * (1 - factor**step_count)
    return create_number_problem(
        "`x` and `y` hold generated samples. Convert `x` to z-scores $z$, with a variance that "
        "divides by $n$. Do not scale `y`. "
        "The model is $\\hat{y} = wz + b$, and the loss is the mean squared error. Start at "
        f"$w = b = 0$, and do **{step_count}** steps of gradient descent, with the learning rate "
        f"{rate}. What is ${name}$ then?",
        answer,
        decimals=2,
        mistakes=[
            (best, "This is the value at the minimum. These few steps do not reach it."),
            (
                best * (1 - (1 - rate) ** step_count),
                "The derivative of $E^2$ is $2E$. You left out the 2.",
            ),
            (
                best * (1 - factor ** (step_count - 1)),
                "You did one step too few. The start is not a step.",
            ),
        ],
        explanation=f"The minimum is at ${name} = {best:.3f}$. On z-scores, each step multiplies "
        f"the difference from it by $1 - 2\\eta = {factor:g}$. So "
        f"${name} = {best:.3f} \\times (1 - {factor:g}^{{{step_count}}}) = {answer:.2f}$.",
        data={"x": x, "y": y},
        solution_code="z = (x - x.mean()) / x.std()\n"
        "w = b = 0\n"
        f"for _ in range({step_count}):\n"
        "    errors = w * z + b - y\n"
        f"    w -= {rate} * np.mean(2 * errors * z)\n"
        f"    b -= {rate} * np.mean(2 * errors)\n"
        f"answer = {name}",
    )


@register_generator(Kind.CONCEPT, "The effect of the learning rate")
def generate_learning_rate_outcome(rng: np.random.Generator) -> Problem:
    correct = str(rng.choice(list(OUTCOMES)))
    factor = rng.choice(OUTCOMES[correct])
    scale = rng.choice([2, 4, 5, 10, 20, 25])
    minimum, start = rng.choice(np.arange(1, 10), size=2, replace=False)
    rate = (1 - factor) / (2 * scale)
    path = [float(start)]
    for _ in range(3):
        path.append(path[-1] - rate * 2 * scale * (path[-1] - minimum))
    reason = (
        f"Each step multiplies the difference $w - {minimum}$ by "
        f"$1 - {2 * scale} \\times {rate:g} = {factor:g}$."
    )
    return create_choice_problem(
        rng,
        f"The loss is $L = {scale}\\,(w - {minimum})^2$. Gradient descent starts at "
        f"$w = {start}$, with the learning rate {rate:g}. What does $w$ do?",
        correct,
        wrong=[
            (option, f"That needs a factor such as {factors[0]:g}. {reason}")
            for option, factors in OUTCOMES.items()
            if option != correct
        ],
        explanation=f"The derivative is ${2 * scale}\\,(w - {minimum})$. {reason} The first "
        f"values of $w$ are {format_vector(path)}.",
    )
