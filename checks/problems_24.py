"""Problem generators for lesson 24: backpropagation."""

import numpy as np
from scipy.special import expit, softmax

from mlcourse.problems import (
    Kind,
    Problem,
    create_bug_problem,
    create_number_problem,
    format_vector,
    register_generator,
)

# Each line of the backward pass: its name, its valid expression, and (bug, cause) pairs.
BACKWARD_LINES = [
    (
        "logit_gradient",
        "(P - Y) / len(X)",
        [
            ("(P - Y) * len(X)", "The loss is a mean. Divide by the number of samples."),
            ("(H - Y) / len(X)", "The predictions are in `P`. `H` holds the hidden outputs."),
            (
                "(P - Y) * P * (1 - P) / len(X)",
                "`P - Y` is already the gradient at the logits, so it needs no other factor.",
            ),
            ("(Y - P) / len(X)", "The gradient at the logits is prediction minus label."),
            (
                "P - Y",
                "The loss is a mean, so the gradient must be divided by the number of samples.",
            ),
        ],
    ),
    (
        "hidden_gradient",
        "logit_gradient @ V.T",
        [
            (
                "V.T @ logit_gradient",
                "The result needs one row for each sample, so `logit_gradient` is on the left.",
            ),
            (
                "logit_gradient * V.T",
                "A hidden neuron affects every logit. Adding these effects needs `@`, not `*`.",
            ),
            ("P @ V.T", "The backward pass sends back the gradient, not the predictions."),
            (
                "logit_gradient @ V",
                "One row of `V` holds the weights that leave a hidden neuron, so the product "
                "needs `V.T`.",
            ),
            (
                "logit_gradient @ W.T",
                "The gradient goes back from the logits through `V`, not through `W`.",
            ),
        ],
    ),
    (
        "preactivation_gradient",
        "hidden_gradient * H * (1 - H)",
        [
            ("hidden_gradient * H", "The derivative of the sigmoid is $h(1 - h)$."),
            (
                "hidden_gradient @ (H * (1 - H))",
                "The sigmoid acts on each value separately, so the product needs `*`, not `@`.",
            ),
            (
                "logit_gradient * H * (1 - H)",
                "The gradient must first go back through `V`, which gives `hidden_gradient`.",
            ),
            ("hidden_gradient * (1 - H)", "The derivative of the sigmoid is $h(1 - h)$."),
            (
                "hidden_gradient * P * (1 - P)",
                "The derivative of a hidden neuron uses its own output, which is in `H`.",
            ),
        ],
    ),
    (
        "W_gradient",
        "X.T @ preactivation_gradient",
        [
            (
                "X @ preactivation_gradient",
                "The product must add over the samples, so it needs `X.T`.",
            ),
            (
                "preactivation_gradient.T @ X",
                "This is the transpose of the gradient. `W` has one row for each input.",
            ),
            (
                "X.T @ preactivation_gradient / len(X)",
                "The gradient was already divided by the number of samples.",
            ),
            ("H.T @ preactivation_gradient", "The inputs of the hidden layer are `X`, not `H`."),
            (
                "X.T @ hidden_gradient",
                "A weight needs the gradient at the pre-activation, not at the output.",
            ),
        ],
    ),
    (
        "b_gradient",
        "preactivation_gradient.sum(axis=0)",
        [
            (
                "preactivation_gradient.sum()",
                "Each neuron has its own bias. Add over the samples only, with `axis=0`.",
            ),
            (
                "hidden_gradient.sum(axis=0)",
                "A bias needs the gradient at the pre-activation, not at the output.",
            ),
            (
                "logit_gradient.sum(axis=0)",
                "This is the gradient of `c`, the bias of the output layer.",
            ),
            ("preactivation_gradient.sum(axis=1)", "Add over the samples, which are along axis 0."),
            (
                "preactivation_gradient.mean(axis=0)",
                "The gradient was already divided by the number of samples.",
            ),
        ],
    ),
]
NETWORK = "`H = sigmoid(X @ W + b)` and `P = softmax(H @ V + c)`"


@register_generator(Kind.BY_HAND, "Backpropagation in the smallest network")
def generate_scalar_gradient(rng: np.random.Generator) -> Problem:
    x, v = rng.choice([-3, -2, 2, 3, 4], size=2)
    w, y = rng.choice([-1, -0.5, 0.5, 1]), int(rng.integers(2))
    b, c = rng.integers(-2, 3, size=2)
    h = expit(w * x + b)
    p = expit(v * h + c)
    name = str(rng.choice(["w", "b", "v"]))
    hidden_factors = {"v": v, "h(1 - h)": h * (1 - h)}
    factors = {"w": hidden_factors | {"x": x}, "b": hidden_factors, "v": {"h": h}}[name]
    gradient = (p - y) * np.prod(list(factors.values()))
    return create_number_problem(
        "A network computes $h = \\text{sigmoid}(wx + b)$ and then $p = \\text{sigmoid}(vh + c)$. "
        f"Its parameters are $w = {w:g}$, $b = {b}$, $v = {v}$ and $c = {c}$. One sample has "
        f"$x = {x}$ and the label $y = {y}$. What is the derivative of its log-loss with respect "
        f"to ${name}$? Use the natural logarithm, and keep four decimals in each step.",
        gradient,
        decimals=3,
        tolerance=0.002,
        mistakes=[
            (-gradient, "The gradient at the logit is prediction minus label: $p - y$."),
            *[
                (gradient / value, f"You left out the factor ${symbol}$ of the chain rule.")
                for symbol, value in factors.items()
            ],
            (
                gradient * p * (1 - p),
                "Do not multiply by $p(1 - p)$. The gradient $p - y$ is already at the logit.",
            ),
        ],
        explanation=f"The forward pass gives $h = {h:.4f}$ and $p = {p:.4f}$. The derivative is "
        "$(p - y) \\times "
        + " \\times ".join(factors)
        + f"$. These factors are {format_vector([p - y, *factors.values()])}, "
        f"and their product is {gradient:.3f}.",
    )


@register_generator(Kind.DATA, "The gradient of one weight")
def generate_matrix_gradient(rng: np.random.Generator) -> Problem:
    shapes = {"X": (5, 2), "W": (2, 4), "b": (4,), "V": (4, 3), "c": (3,)}
    data = {name: rng.uniform(-2, 2, size=shape).round(1) for name, shape in shapes.items()}
    X, W, b, V, c = data.values()
    Y = np.eye(3, dtype=int)[rng.integers(3, size=5)]
    H = expit(X @ W + b)
    logit_gradient = (softmax(H @ V + c, axis=1) - Y) / len(X)
    hidden_gradient = logit_gradient @ V.T
    name, inputs, gradients = [("W", X, hidden_gradient * H * (1 - H)), ("V", H, logit_gradient)][
        rng.integers(2)
    ]
    row, column = rng.integers(data[name].shape)
    answer = inputs[:, row] @ gradients[:, column]
    mistakes = [
        (answer * len(X), "The loss is a mean. Divide by the number of samples."),
        (-answer, "The gradient at the logits is prediction minus label."),
        (
            gradients[:, column].sum(),
            "This is the gradient of the bias. For a weight, multiply by its input.",
        ),
    ]
    if name == "W":
        mistakes.append(
            (
                X[:, row] @ hidden_gradient[:, column],
                "You left out the derivative of the sigmoid, `H * (1 - H)`.",
            )
        )
    return create_number_problem(
        "`X` holds five generated samples, and `Y` holds their one-hot labels. A network computes "
        f"{NETWORK}. The loss is the mean log-loss, with the natural logarithm. What is its "
        f"derivative with respect to `{name}[{row}, {column}]`?",
        answer,
        decimals=4,
        mistakes=mistakes,
        explanation="For the five samples, the input of this weight is "
        f"{format_vector(inputs[:, row])}. The gradient of the mean loss at its neuron's "
        f"pre-activation is {format_vector(gradients[:, column])}. Their dot product is "
        f"{answer:.4f}.",
        data=data | {"Y": Y},
        solution_code="from course_lib.models import numerical_gradient, sigmoid, softmax\n\n\n"
        "def compute_loss(values):\n"
        f"    {name} = values.reshape{shapes[name]}\n"
        "    P = softmax(sigmoid(X @ W + b) @ V + c)\n"
        "    return -np.mean(np.log(np.sum(P * Y, axis=1)))\n\n\n"
        f"answer = numerical_gradient(compute_loss, {name}.ravel()).reshape{shapes[name]}[{row}, "
        f"{column}]",
    )


@register_generator(Kind.BUG, "A backward pass that fails its gradient check")
def generate_backward_bug(rng: np.random.Generator) -> Problem:
    return create_bug_problem(
        rng,
        f"A network computes {NETWORK}. `X` has one row for each sample, and `Y` holds the "
        "one-hot labels. This code should compute the gradient of the mean log-loss for `W` and "
        "`b`. All the matrices are square, so it raises no error.",
        BACKWARD_LINES,
    )
