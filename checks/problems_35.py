"""Problem generators for lesson 35: support vector machines."""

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

# The values of y * s that each position can have.
POSITIONS = {
    "on the wrong side of the boundary": [-2.0, -1.5, -0.5],
    "inside the band and classified correctly": [0.25, 0.5, 0.75],
    "classified correctly and exactly on the edge of the band": [1.0],
    "certainly not a support vector": [1.5, 2.0, 3.0],
}


def format_samples(X: np.ndarray, y: np.ndarray) -> str:
    rows = [(name, format_vector(x), f"{label:+d}") for name, x, label in zip("1234", X, y)]
    return format_table(["Sample", "Features $x$", "Label $y$"], rows)


@register_generator(Kind.BY_HAND, "The margin of a line")
def generate_margin(rng: np.random.Generator) -> Problem:
    w, b = rng.choice([-4, -3, -2, -1, 1, 2, 3, 4], size=2), rng.integers(-5, 6)
    X = rng.integers(-5, 6, size=(4, 2))
    scores = X @ w + b
    y = np.sign(scores)
    y[rng.integers(4)] *= rng.choice([1, -1])
    redraw_unless(set(y) == {-1, 1} and len(np.unique(X, axis=0)) == 4)
    norm, smallest = np.linalg.norm(w), np.min(y * scores)
    mistakes = [
        (smallest, "This is the smallest value of $ys$. Divide it by the norm of $w$."),
        (smallest / (w @ w), "You divide by the squared norm of $w$. Divide by the norm."),
        (
            np.mean(y * scores) / norm,
            "This is the mean signed distance. The margin is the smallest.",
        ),
    ]
    if smallest < 0:
        mistakes.append(
            (
                np.abs(scores).min() / norm,
                "One sample is on the wrong side, so its signed distance is negative.",
            )
        )
    return create_number_problem(
        f"A linear classifier has the score $s = w \\cdot x + b$, with $w$ = {format_vector(w)} "
        f"and $b = {b}$."
        + format_samples(X, y)
        + "What is its margin on these samples: the smallest signed distance?",
        smallest / norm,
        decimals=2,
        mistakes=mistakes,
        explanation=f"The scores are {format_vector(scores)}, so the values of $ys$ are "
        f"{format_vector(y * scores)}. The norm of $w$ is {norm:.3f}. The margin is {smallest} / "
        f"{norm:.3f} = {smallest / norm:.2f}.",
    )


@register_generator(Kind.DATA, "The objective of an SVM")
def generate_objective(rng: np.random.Generator) -> Problem:
    sample_count, C = int(rng.integers(16, 25)), rng.choice([0.1, 0.2, 0.5, 2])
    y = rng.permutation(np.resize([-1, 1], sample_count))
    w, b = rng.uniform(-1.5, 1.5, size=3).round(1), round(rng.uniform(-1, 1), 1)
    X = (rng.normal(size=(sample_count, 3)) + 0.4 * y[:, None] * w).round(1)
    products = y * (X @ w + b)
    losses = np.clip(1 - products, 0, None)
    penalty = w @ w / (2 * C * sample_count)
    objective = losses.mean() + penalty
    return create_number_problem(
        f"`X` holds $n$ generated samples, and `y` holds their labels, −1 or +1. A linear SVM has "
        f"the weights `w` and the intercept `b`. Compute its objective for $C = {C:g}$: the mean "
        f"hinge loss plus $\\|w\\|^2 / (2Cn)$.",
        objective,
        decimals=3,
        mistakes=[
            (losses.mean(), "This is only the mean hinge loss. Add the penalty."),
            (losses.sum() + penalty, "You add the hinge losses. Take their mean."),
            (
                np.mean(1 - products) + penalty,
                "A hinge loss is never negative. Replace the negative values by 0.",
            ),
            (
                np.maximum(0, -products).mean() + penalty,
                r"A right prediction inside the band has a loss too. Use $\max(0, 1 - ys)$.",
            ),
        ],
        explanation=f"{np.count_nonzero(losses > 1e-9)} of the {sample_count} samples have $ys < "
        f"1$. The mean of $\\max(0, 1 - ys)$ over all the samples is {losses.mean():.4f}, and the "
        f"penalty is {penalty:.4f}. Their sum is {objective:.3f}.",
        data={"X": X, "y": y, "w": w, "b": b},
        solution_code="from sklearn.metrics import hinge_loss\n\n"
        f"answer = hinge_loss(y, X @ w + b) + w @ w / (2 * {C:g} * len(y))",
    )


@register_generator(Kind.CONCEPT, "Samples and the band")
def generate_band_position(rng: np.random.Generator) -> Problem:
    positions = rng.permutation(list(POSITIONS))
    products = np.array([rng.choice(POSITIONS[position]) for position in positions])
    y = rng.permutation([-1, -1, 1, 1])
    w, b = np.array([rng.choice([-2, -1, 1, 2]), rng.choice([-0.5, 0.5])]), rng.integers(-3, 4)
    first_feature = rng.choice(np.arange(-3, 4), size=4, replace=False)
    X = np.column_stack([first_feature, (y * products - b - w[0] * first_feature) / w[1]])
    messages = [
        f"Sample {name} has the score {score:g} and $ys = {label * score:g}$, so it is {position}."
        for name, score, label, position in zip("1234", X @ w + b, y, positions)
    ]
    index = rng.integers(4)
    options = [(f"Sample {name}", message) for name, message in zip("1234", messages)]
    correct, _ = options.pop(index)
    return create_choice_problem(
        rng,
        f"A fitted soft margin SVM has $w$ = {format_vector(w)} and $b = {b}$. The table shows "
        f"four of its many training samples."
        + format_samples(X, y)
        + f"Which sample is **{positions[index]}**?",
        correct,
        wrong=options,
        explanation="The band lies between the scores −1 and +1. A prediction is right if $ys > "
        "0$, and a sample with $ys > 1$ does not affect the solution. " + " ".join(messages),
    )
