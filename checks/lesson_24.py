"""Checks for lesson 24: neural networks and backpropagation."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

from course_lib.models import sigmoid, softmax
from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    OpenExercise,
    Stage,
    ValueExercise,
)

NO_ACTIVATION_DERIVATIVE = "The derivative of the sigmoid is missing. Multiply by `H * (1 - H)`."
SIGMOID_TWICE = "`H` already holds the outputs of the sigmoid. Do not apply it again."


def differentiate_sigmoid(H: np.ndarray) -> np.ndarray:
    return H * (1 - H)


def validate_alarm(parameters: np.ndarray) -> str | None:
    for door, window, armed in product([0, 1], repeat=3):
        # In floating point, 0.1 + 0.2 - 0.3 is above 0. That must count as 0.
        rings = np.dot(parameters, [door, window, armed, 1]) > 1e-14 * np.abs(parameters).max()
        if rings != bool(armed and (door or window)):
            action = "rings" if rings else "stays silent"
            return (
                f"With door = {door}, window = {window} and armed = {armed}, your alarm {action}."
            )
    return None


def make_backward_case(n: int, d: int, m: int, k: int) -> tuple[np.ndarray, ...]:
    """The gradient at the logits, H, W and V for a network of these sizes."""
    rng = np.random.default_rng(n)
    gradient, H = rng.uniform(-1, 1, (n, k)).round(1), rng.uniform(0.1, 0.9, (n, m)).round(1)
    return gradient, H, rng.integers(1, 4, (d, m)), rng.integers(-3, 4, (m, k))


def make_arrays(*shapes: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(1)
    return tuple(rng.uniform(-1, 1, shape).round(1) for shape in shapes)


def make_training_case(sample_count: int, batch_size: int, epoch_count: int) -> tuple:
    W, v, X = make_arrays((2, 3), (3,), (sample_count, 2))
    return X, np.array([1, 0, 0, 1, 1])[:sample_count], W, v, 0.5, batch_size, epoch_count


def run_forward(
    X: np.ndarray,
    W: np.ndarray,
    b: np.ndarray,
    V: np.ndarray,
    c: np.ndarray,
    hidden_activation: Callable = sigmoid,
    output_activation: Callable = softmax,
) -> tuple[np.ndarray, np.ndarray]:
    H = hidden_activation(X @ W + b)
    return H, output_activation(H @ V + c)


def fit_network(
    X: np.ndarray,
    y: np.ndarray,
    W: np.ndarray,
    v: np.ndarray,
    learning_rate: float,
    batch_size: int,
    epoch_count: int,
    derivative: Callable = differentiate_sigmoid,
    divisor: int | None = None,
    uses_updated_v: bool = False,
) -> tuple:
    """The defaults give the correct method. `divisor` replaces the length of each mini-batch."""
    b, c = np.zeros(len(v)), 0.0
    for _, start in product(range(epoch_count), range(0, len(X), batch_size)):
        rows = slice(start, start + batch_size)
        H, p = run_forward(X[rows], W, b, v, np.array(c), output_activation=sigmoid)
        logit_step = learning_rate * (p - y[rows]) / (divisor or len(p))
        new_v = v - H.T @ logit_step
        hidden_step = np.outer(logit_step, new_v if uses_updated_v else v) * derivative(H)
        W, b = W - X[rows].T @ hidden_step, b - hidden_step.sum(axis=0)
        v, c = new_v, c - logit_step.sum()
    return W, b, v, c


BACKWARD_CASES = [
    make_backward_case(*sizes) for sizes in [(1, 3, 2, 2), (2, 2, 2, 2), (4, 5, 3, 2)]
]

TURNS: dict[str, Exercise] = {
    "24.T1": FunctionExercise(
        reference=lambda X, W, b, V, c: run_forward(X, W, b, V, c),
        cases=[
            make_arrays((n, d), (d, m), (m,), (m, k), (k,))
            for n, d, m, k in [(1, 2, 3, 2), (5, 2, 4, 3)]
        ],
        forbidden=["run_forward"],
        allow_loops=False,
        mistakes=[
            Mistake(
                partial(run_forward, hidden_activation=np.positive),
                "`H` holds the pre-activations. Apply the sigmoid to them.",
            ),
            Mistake(
                partial(run_forward, output_activation=np.positive),
                "`P` holds the logits. Apply the softmax to them.",
            ),
            Mistake(
                partial(run_forward, output_activation=sigmoid),
                "Each row of `P` must add up to 1. Use the softmax for the output layer.",
            ),
            Mistake(
                partial(run_forward, hidden_activation=softmax),
                "The hidden layer uses the sigmoid, not the softmax.",
            ),
            Mistake(
                lambda X, W, b, V, c: run_forward(X, W, 0 * b, V, 0 * c),
                "The biases are missing. Add `b` and `c` before the activation functions.",
            ),
            Mistake(
                lambda X, W, b, V, c: run_forward(X, W, b, V, 0 * c),
                "Add the bias `c` to the logits.",
            ),
            Mistake(
                lambda X, W, b, V, c: run_forward(X, W, 0 * b, V, c, lambda S: sigmoid(S) + b),
                "You add `b` after the sigmoid. Add it before, inside the brackets.",
            ),
            Mistake(
                lambda X, W, b, V, c: run_forward(
                    X, W, b, V, 0 * c, sigmoid, lambda T: softmax(T) + c
                ),
                "You add `c` after the softmax. Add it before, inside the brackets.",
            ),
            Mistake(
                lambda X, W, b, V, c: run_forward(
                    X, W, 0 * b, V, 0 * c, lambda S: sigmoid(S) + b, lambda T: softmax(T) + c
                ),
                "You add the biases after the activation functions. Add them before, inside the "
                "brackets.",
            ),
            Mistake(
                lambda X, W, b, V, c: run_forward(X, W, 0 * b, V, c),
                "Add the bias `b` to the hidden pre-activations.",
            ),
        ],
        hints=[
            "In the formulas, XW and HV are matrix products. NumPy writes them with `@`.",
            "Apply `sigmoid` to `X @ W + b`. The second line has the same form, with `H` as its "
            "input.",
        ],
        success_message="Each layer is a matrix product, a bias and a non-linear function.",
    ),
    "24.T2": FunctionExercise(
        reference=lambda logit_gradient, H, V: logit_gradient @ V.T * differentiate_sigmoid(H),
        cases=[(gradient, H, V) for gradient, H, _, V in BACKWARD_CASES],
        forbidden=["backpropagate", "numerical_gradient"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda G, H, V: G @ V.T, NO_ACTIVATION_DERIVATIVE),
            Mistake(
                lambda G, H, V: G @ V * differentiate_sigmoid(H),
                "The weights of one hidden neuron are a row of `V`. Use `V.T`.",
            ),
            Mistake(lambda G, H, V: G @ V.T * differentiate_sigmoid(sigmoid(H)), SIGMOID_TWICE),
            Mistake(
                lambda G, H, V: G @ V.T * H,
                "The derivative of the sigmoid has a second factor, `1 - H`.",
            ),
            Mistake(
                lambda G, H, V: G @ V.T * 0.25,
                "The derivative is 0.25 only where the output is 0.5. Compute it from `H`.",
            ),
            Mistake(
                lambda G, H, V: G @ V.T @ differentiate_sigmoid(H),
                "Each neuron has its own derivative. Multiply by it with `*`, not with `@`.",
            ),
            Mistake(
                lambda G, H, V: differentiate_sigmoid(H),
                "This is only the derivative of the sigmoid. Multiply it by `H_gradient`.",
            ),
            Mistake(
                lambda G, H, V: differentiate_sigmoid(G @ V.T),
                "Compute the derivative of the sigmoid from `H`, and multiply `H_gradient` by it.",
            ),
            Mistake(
                lambda G, H, V: G @ V.T * (1 - H),
                "The derivative of the sigmoid has another factor, `H`.",
            ),
        ],
        hints=[
            "The cell above does the first step. For the second, find the derivative of the "
            "sigmoid from `H`.",
            "Compute `logit_gradient @ V.T`. Multiply it by `H` and by `1 - H`, with `*`.",
        ],
        success_message="Back through the weights, and then back through the activation function.",
    ),
    "24.T3": FunctionExercise(
        reference=lambda inputs, preactivation_gradient: (
            inputs.T @ preactivation_gradient,
            preactivation_gradient.sum(axis=0),
        ),
        cases=[make_arrays((2, 3), (2, 4)), make_arrays((5, 2), (5, 3))],
        forbidden=["compute_layer_gradient", "numerical_gradient"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda X, G: (G.T @ X, G.sum(axis=0)),
                "Your matrix is transposed. It needs one row for each input.",
            ),
            Mistake(
                lambda X, G: (X.T @ G, G.sum()),
                "Each neuron has its own bias. Add over the samples only, with `axis=0`.",
            ),
            Mistake(
                lambda X, G: (X.T @ G, G.sum(axis=1)),
                "You add over the neurons. Add over the samples, with `axis=0`.",
            ),
            Mistake(
                lambda X, G: (X.T @ G, G), "For the biases, add the gradients over the samples."
            ),
            Mistake(
                lambda X, G: (X.T @ G, G.mean(axis=0)),
                "For the biases, use the sum and not the mean.",
            ),
            Mistake(
                lambda X, G: (X.T @ G / len(X), G.mean(axis=0)),
                "Use sums. The given gradient already includes any division by n.",
            ),
        ],
        hints=[
            "Which product of an n × d matrix and an n × m matrix has the shape d × m? One of "
            "them needs `.T`.",
            "Multiply `inputs.T` by the gradient with `@`. For the biases, use `.sum(axis=0)`.",
        ],
        success_message="The same two lines work for every layer.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "24.1": ValueExercise(
        expected=[-0.56, 0.224, 0.672],
        decimals=3,
        item_names=["the derivative for v", "the derivative for b", "the derivative for w"],
        mistakes=[
            Mistake([0.56, -0.224, -0.672], "All three signs are wrong. Start from p − y."),
            Mistake(
                [-0.56, 1.4, 4.2],
                "For b and w, multiply by the derivative of the hidden sigmoid too.",
            ),
            Mistake([-0.56, -0.112, -0.336], "The gradient at h needs the factor v."),
            Mistake(
                [-0.56, 0.35, 1.05],
                "The derivative of the sigmoid is 0.25 only when its output is 0.5.",
            ),
            Mistake([-0.56, 0.294, 0.882], "The derivative of the hidden sigmoid uses h, not p."),
            Mistake(
                [-0.56, 0.224, 0.224], "The derivative for w needs one more factor: its input."
            ),
            Mistake([-2.1, 0.224, 0.672], "The input that v multiplies is h, not x."),
            Mistake(
                [-0.1176, 0.047, 0.1411],
                "The gradient p − y already includes the derivative of the output sigmoid.",
            ),
            Mistake(
                [-0.56, -0.224, -0.672],
                "The weight v is negative, so it changes the sign of the gradient.",
            ),
            Mistake([-0.56, 0.672, 0.224], "The numbers are right, but the order must be v, b, w."),
        ],
        tolerance=0.0051,
        hints=[
            "Find three gradients, in this order: at the logit, at h, and at the hidden "
            "pre-activation.",
            "Start from p − y. Multiply by v, and then by h(1 − h). A bias has the gradient of "
            "its pre-activation. For a weight, multiply that gradient by the weight's input.",
        ],
        success_message="Each gradient is the next one times the derivative of one step.",
    ),
    "24.2": OpenExercise(
        example=[1.0, 1.0, 2.0, -2.5],
        validator=validate_alarm,
        mistakes=[
            Mistake([1, 1, 1, -1.5], "door = 1, window = 1 and armed = 0, your alarm rings"),
            Mistake([1, 1, 2, -1.5], "door = 0, window = 0 and armed = 1, your alarm rings"),
            Mistake([1, 1, 2, -3], "door = 0, window = 1 and armed = 1, your alarm stays silent"),
            Mistake(
                [0.1, 0.1, 0.2, -0.3], "door = 0, window = 1 and armed = 1, your alarm stays silent"
            ),
        ],
        hints=[
            "The difficult case has both open and the system not armed. Can all three weights be "
            "equal?",
            "Give the door and the window the weight 1. `armed` plus one of them must have a "
            "larger sum than both of them, and than `armed` alone. Choose a bias that separates "
            "these sums.",
        ],
        success_message="One neuron is enough when a straight boundary separates the classes.",
    ),
    "24.3": FunctionExercise(
        reference=lambda logit_gradient, H, V: logit_gradient @ V.T * (1 - H**2),
        cases=[(G, H, V) for G, H, _, V in BACKWARD_CASES],
        mistakes=[
            Mistake(
                lambda G, H, V: G @ V * (1 - np.tanh(H) ** 2),
                "Both bugs are still there. Check the shapes first, and then what `H` holds.",
            ),
            Mistake(
                lambda G, H, V: G @ V.T * (1 - np.tanh(H) ** 2),
                "The transpose is right now. But `H` already holds the results of tanh.",
            ),
            Mistake(
                lambda G, H, V: G @ V * (1 - H**2),
                "The derivative is right now. Are the weights of one hidden neuron a row of `V`, "
                "or a column?",
            ),
            Mistake(
                lambda G, H, V: G @ V.T,
                "That is the gradient at `H`. Multiply it by the derivative of tanh.",
            ),
            Mistake(
                lambda G, H, V: G @ V.T * differentiate_sigmoid(H),
                "That is the derivative of the sigmoid. These neurons use tanh.",
            ),
            Mistake(
                lambda G, H, V: G @ V.T * (1 - H**2) / len(H),
                "The given gradient already includes any division by the number of samples.",
            ),
            Mistake(
                lambda G, H, V: G @ V.T * (1 - H) ** 2,
                "Check the brackets: square `H` first, and then subtract it from 1.",
            ),
            Mistake(
                lambda G, H, V: G @ V.T * (1 - H), "The derivative of tanh needs the square of `H`."
            ),
            Mistake(
                lambda G, H, V: G @ V.T * (1 - np.arctanh(H) ** 2),
                "The derivative is 1 minus the square of the output, not of the pre-activation.",
            ),
        ],
        hints=[
            "Write the shape of each matrix for 3 hidden neurons and 2 classes. Then ask whether "
            "`H` holds pre-activations or outputs.",
            "The gradient passes through the weights in the opposite direction to the values. "
            "For the derivative, tanh(s) is the neuron's output, which you already have.",
        ],
        success_message="A square matrix can hide a missing transpose. Check with sizes that are "
        "all different.",
    ),
    "24.4": ValueExercise(
        expected=[0.94, 0.255, 0.0],
        decimals=2,
        item_names=["case 1", "case 2", "case 3"],
        mistakes=[
            Mistake(
                [0.5207, 0.149, 0.0],
                "You count only outputs near 0. Outputs near 1 are saturated too.",
            ),
            Mistake([0.06, 0.745, 1.0], "Those are the fractions that are not saturated."),
            Mistake([94.0, 25.5, 0.0], "Give fractions from 0 to 1, not percentages."),
            Mistake(
                [0.94, 0.555, 0.0], "In the second case, scale the pixels and do not change `W`."
            ),
            Mistake(
                [0.993, 0.9001, 0.5802],
                "The derivative is h(1 − h). Apply the sigmoid first, to get h.",
            ),
            Mistake(
                [0.0, 0.0, 0.0], "Some outputs are saturated. Did you apply the sigmoid twice?"
            ),
            Mistake(
                [33783, 9166, 0], "Those are counts. Divide them by the number of all the outputs."
            ),
            Mistake([94.0, 26.0, 0.0], "Give fractions from 0 to 1, not percentages."),
        ],
        tolerance=0.0051,
        hints=[
            "For each case, compute `H`. From it, compute a matrix of derivatives with the same "
            "shape.",
            "The derivatives are `H * (1 - H)`. The mean of a mask is its fraction of True values.",
        ],
        success_message="Large inputs or large weights make the derivative of the sigmoid almost "
        "0.",
    ),
    "24.5": FunctionExercise(
        reference=lambda logit_gradient, H, W, V: (
            (logit_gradient @ V.T * differentiate_sigmoid(H)) @ W.T
        ),
        cases=BACKWARD_CASES,
        mistakes=[
            Mistake(
                lambda G, H, W, V: G @ V.T @ W.T,
                "You use both weight matrices, but not the derivative of the sigmoid between them.",
            ),
            Mistake(
                lambda G, H, W, V: G @ V.T * differentiate_sigmoid(H),
                "That is the gradient at the hidden pre-activations. Continue back through `W`.",
            ),
            Mistake(
                lambda G, H, W, V: (G @ V.T * differentiate_sigmoid(H)) @ W,
                "The backward pass needs `W.T`, as it needs `V.T`.",
            ),
            Mistake(
                lambda G, H, W, V: (G @ V.T * differentiate_sigmoid(sigmoid(H))) @ W.T,
                "`H` already holds the outputs of the sigmoid. Do not apply it again.",
            ),
            Mistake(
                lambda G, H, W, V: (G @ V.T * (1 - H**2)) @ W.T,
                "That is the derivative of tanh. These neurons use the sigmoid, as in the lesson.",
            ),
            Mistake(
                lambda G, H, W, V: (G @ V.T * differentiate_sigmoid(H)) @ W.T / len(H),
                "The given gradient already includes any division by the number of samples.",
            ),
        ],
        hints=[
            "An input is connected to every hidden neuron, as a hidden neuron is to every output.",
            "Find the gradient at the hidden pre-activations. Go back through `W` as you did "
            "through `V`.",
        ],
        success_message="The loss has a gradient at every value that it depends on, even the data.",
    ),
    "24.6": ChoiceExercise(
        correct="d",
        wrong={
            "a": "Each neuron is now linear. What kind of function is a sum of linear functions?",
            "b": "With no activation function, the derivative of that step is 1. So the gradient "
            "does reach `W`.",
            "c": "The number of steps is not the problem. Can you choose weights that work, by "
            "hand?",
        },
        hints=[
            "Try it with one input: put h = 2x + 1 into t = 3h − 4.",
            "Write the logit t as a function of the inputs. What shape is the boundary t = 0?",
        ],
        success_message="Without an activation function, the decision boundary stays straight.",
    ),
    "24.7": ChoiceExercise(
        correct="a",
        wrong={
            "b": "A gradient describes only the neighbourhood of one point. Why did training "
            "need many steps?",
            "c": "That is the numerical gradient, which needs two forward passes for each "
            "parameter.",
            "d": "The data give no target for a hidden neuron. What does the backward pass "
            "compute for it?",
        },
        hints=[
            "Look at what the lesson's function `compute_gradient` returns.",
            "Which function changed the weights: `compute_gradient` or `update_network`?",
        ],
        success_message="Backpropagation computes the gradient, and gradient descent uses it.",
    ),
    "24.8": MethodExercise(
        reference=lambda X, y, W, v, learning_rate, batch_size, epoch_count: fit_network(
            X, y, W, v, learning_rate, batch_size, epoch_count
        ),
        stages=[
            Stage(
                "one step on one sample",
                [make_training_case(1, 1, 1)],
                "The four items are W, b, v and c. The gradient at the logit is p − y, with no "
                "other factor. If v and c are right, check the hidden layer.",
            ),
            Stage(
                "one step on several samples",
                [make_training_case(4, 4, 1)],
                "Add over the samples, and divide by their number exactly once.",
            ),
            Stage(
                "several epochs",
                [make_training_case(4, 4, 3)],
                "Repeat the forward pass in each step, with the current weights and biases.",
            ),
            Stage(
                "mini-batches",
                [make_training_case(4, 2, 2), make_training_case(5, 2, 2)],
                "Take one step for each slice of rows. Include the last, shorter slice, and "
                "divide by its own length.",
            ),
        ],
        forbidden=["MLPClassifier", "numerical_gradient"],
        mistakes=[
            Mistake(
                lambda X, y, W, v, rate, *rest: fit_network(X, y, W, v, -rate, *rest),
                "The sign is wrong. Start from p − y, and subtract each gradient.",
            ),
            Mistake(partial(fit_network, derivative=np.ones_like), NO_ACTIVATION_DERIVATIVE),
            Mistake(
                partial(fit_network, derivative=lambda H: differentiate_sigmoid(sigmoid(H))),
                SIGMOID_TWICE,
            ),
            Mistake(
                partial(fit_network, uses_updated_v=True),
                "You update `v` before you use it in the backward pass. Compute all the "
                "gradients first.",
            ),
            Mistake(
                partial(fit_network, divisor=1),
                "The loss is a mean. Divide by the number of rows in the mini-batch.",
            ),
            Mistake(
                lambda X, y, W, v, rate, size, epochs: fit_network(
                    X, y, W, v, rate, size, epochs, divisor=len(X)
                ),
                "Divide by the number of rows in the mini-batch, not in the whole of `X`.",
            ),
            Mistake(
                lambda X, y, W, v, rate, size, epochs: fit_network(
                    X, y, W, v, rate, size, epochs, divisor=size
                ),
                "The last mini-batch can be shorter than `batch_size`. Divide by its own length.",
            ),
            Mistake(
                lambda X, y, W, v, rate, size, epochs: fit_network(
                    X, y, W, v, rate, len(X), epochs
                ),
                "You use all the rows in each step. Take one step for each mini-batch.",
            ),
        ],
        hints=[
            "Write one step for all the rows first. Then add a loop over `range(0, len(X), "
            "batch_size)`, and a loop over the epochs.",
            "The gradient at the logits is a vector: p − y, divided by the length of the "
            "mini-batch. `np.outer` of this vector and `v` is the gradient at `H`. The other "
            "steps are as in the lesson.",
        ],
        success_message="You have written backpropagation and stochastic gradient descent.",
    ),
}
