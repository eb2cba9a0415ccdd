"""Checks for lesson 25: deep networks, momentum and autoencoders."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)

WRONG_DIRECTION = "The loss increases. Subtract the learning rate times the gradient."


def count_weights(sizes: list[int]) -> int:
    return sum(input_count * width for input_count, width in pairwise(sizes))


def compute_encoder_gradient(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    return 2 * X.T @ (X @ W @ W.T - X) @ W


def compute_decoder_gradient(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    return 2 * (X @ W @ W.T - X).T @ X @ W


def make_arrays(seed: int, *shapes: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(seed)
    return tuple(rng.integers(-3, 4, shape).astype(float) for shape in shapes)


def make_training_case(sizes: list[int], momentum: float, step_count: int) -> tuple:
    X, *weights = make_arrays(5, (4, sizes[0]), *pairwise(sizes))
    return X / 2, [W / 5 + 0.1 for W in weights], 0.1, momentum, step_count


def apply_relu(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0)


def backpropagate_layer(
    output_gradient: np.ndarray, derivatives: np.ndarray, inputs: np.ndarray, W: np.ndarray
) -> tuple:
    gradient = output_gradient * derivatives
    return inputs.T @ gradient, gradient.sum(axis=0), gradient @ W.T


def apply_momentum(
    parameters: np.ndarray,
    velocity: np.ndarray,
    gradient: np.ndarray,
    learning_rate: float,
    momentum: float,
) -> tuple:
    velocity = momentum * velocity - learning_rate * gradient
    return parameters + velocity, velocity


def train_autoencoder(
    X: np.ndarray,
    weights: list,
    learning_rate: float,
    momentum: float,
    step_count: int,
    derivative: Callable = lambda H: 1 - H**2,
    has_tanh_output: bool = False,
    uses_updated_weights: bool = False,
) -> list:
    """The defaults give the correct method. The other values reproduce mistakes."""
    weights, velocities = list(weights), [np.zeros_like(W) for W in weights]
    for _ in range(step_count):
        inputs = [X]
        for W in weights[:-1]:
            inputs.append(np.tanh(inputs[-1] @ W))
        outputs = inputs[-1] @ weights[-1]
        gradient = 2 * (outputs - X) / len(X)
        if has_tanh_output:
            gradient = 2 * (np.tanh(outputs) - X) / len(X) * derivative(np.tanh(outputs))
        for i, W in reversed(list(enumerate(weights))):
            weights[i], velocities[i] = apply_momentum(
                W, velocities[i], inputs[i].T @ gradient, learning_rate, momentum
            )
            gradient = (
                gradient @ (weights[i] if uses_updated_weights else W).T * derivative(inputs[i])
            )
    return weights


TURNS: dict[str, Exercise] = {
    "25.T1": FunctionExercise(
        reference=lambda x: 2 * apply_relu(x) - 4 * apply_relu(x - 0.5),
        cases=[(np.array([0, 0.25, 0.5, 0.75, 1]),), (np.array([-1, 0.1, 2]),)],
        forbidden=["compute_tent"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda x: 2 * x - 4 * (x - 0.5),
                "The ReLUs are missing. Replace each negative pre-activation with 0.",
            ),
            Mistake(
                lambda x: 2 * x - 4 * apply_relu(x - 0.5),
                "The first neuron needs a ReLU too, because `x` can be negative.",
            ),
            Mistake(
                lambda x: 2 * apply_relu(x) - 4 * (apply_relu(x) - 0.5),
                "Subtract 0.5 before you apply the ReLU.",
            ),
            Mistake(
                lambda x: 2 * apply_relu(x) - 4 * np.maximum(x, 0.5),
                "Subtract 0.5 from `x`, and compare the result with 0.",
            ),
            Mistake(
                lambda x: 2 * apply_relu(x) + 4 * apply_relu(x - 0.5),
                "The second weight is −4. Check its sign.",
            ),
            Mistake(
                lambda x: 2 * x.max() - 4 * (x.max() - 0.5),
                "`np.max` returns one value. Use `np.maximum`.",
            ),
            Mistake(
                lambda x: apply_relu(x) - apply_relu(x - 0.5),
                "The weights are missing. Multiply the two neurons by 2 and by −4.",
            ),
            Mistake(
                lambda x: apply_relu(x) + apply_relu(x - 0.5),
                "You add the two neurons without their weights, 2 and −4.",
            ),
        ],
        hints=[
            "The ReLU of a value is the larger of that value and 0.",
            "`np.maximum(x - 0.5, 0)` is the second neuron. Multiply the neurons by 2 and −4, "
            "and add.",
        ],
        success_message="Each ReLU changes the slope at one point.",
    ),
    "25.T2": FunctionExercise(
        reference=backpropagate_layer,
        cases=[
            make_arrays(n, (n, m), (n, m), (n, d), (d, m)) for n, d, m in [(2, 3, 4), (5, 2, 3)]
        ],
        forbidden=["backpropagate_layer", "numerical_gradient"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda G, D, X, W: backpropagate_layer(G, np.ones_like(D), X, W),
                "Multiply the gradient by `derivatives` first.",
            ),
            Mistake(
                lambda G, D, X, W: (X.T @ G, *backpropagate_layer(G, D, X, W)[1:]),
                "The gradient of `W` needs the gradient at the pre-activations, not at the "
                "outputs.",
            ),
            Mistake(
                lambda G, D, X, W: (*backpropagate_layer(G, D, X, W)[:2], G @ W.T),
                "Pass the gradient at the pre-activations back through `W`, not that at the "
                "outputs.",
            ),
            Mistake(
                lambda G, D, X, W: ((G * D).T @ X, *backpropagate_layer(G, D, X, W)[1:]),
                "The gradient of `W` is transposed. It needs one row for each input.",
            ),
        ],
        hints=[
            "Step 1 uses `*`. Steps 2 and 3 use `@`, each with one transpose. Write down the "
            "shapes.",
            "For `W`, multiply `inputs.T` by the gradient at the pre-activations. For the "
            "inputs, multiply that gradient by `W.T`.",
        ],
        success_message="These three steps work for every layer of a deep network.",
    ),
    "25.T3": FunctionExercise(
        reference=apply_momentum,
        cases=[
            (*make_arrays(1, (3,), (3,), (3,)), 0.1, 0.9),
            (*make_arrays(2, (2, 2), (2, 2), (2, 2)), 0.25, 0.5),
        ],
        forbidden=["apply_momentum"],
        mistakes=[
            Mistake(lambda p, v, g, rate, m: apply_momentum(p, v, g, -rate, m), WRONG_DIRECTION),
            Mistake(
                lambda p, v, g, rate, m: apply_momentum(p, v, g, rate, 0.9),
                "You always use 0.9. Use the argument `momentum`.",
            ),
            Mistake(
                lambda p, v, g, rate, m: (p + v, m * v - rate * g),
                "Add the new velocity to the parameters, not the old one.",
            ),
            Mistake(
                lambda p, v, g, rate, m: (p - m * v + rate * g, m * v - rate * g),
                "The velocity already contains the minus sign. Add it to the parameters.",
            ),
            Mistake(
                lambda p, v, g, rate, m: (p + rate * (m * v - rate * g), m * v - rate * g),
                "The velocity already contains the learning rate. Do not multiply by it again.",
            ),
        ],
        hints=[
            "The first line is the formula above, with `momentum` instead of 0.9.",
            "Subtract `learning_rate * gradient` from `momentum * velocity`. Add the result to "
            "`parameters`.",
        ],
        success_message="Steps in the same direction accumulate, and alternating steps cancel.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "25.1": ValueExercise(
        expected=[1, 2, 3],
        item_names=["x = −1", "x = 2", "x = 5"],
        mistakes=[
            Mistake([-3, 0, 3], "For a negative input, a ReLU gives 0."),
            Mistake([0, 1, 2], "The output neuron has a bias too."),
            Mistake([1, 5, 15], "A ReLU's output is never negative, but its weight may be."),
            Mistake([1, 2, -1], "At x = 5, all three ReLUs are positive. Add the last one too."),
        ],
        hints=[
            "For each x, compute the three pre-activations. Replace the negative ones with 0.",
            "Multiply the results by 2, −3 and 2. Add them, and add the bias.",
        ],
        success_message="Each ReLU changes the slope by its weight, at the point where it "
        "becomes positive.",
    ),
    "25.2": FunctionExercise(
        reference=lambda sizes: count_weights(sizes) + sum(sizes[1:]),
        cases=[([3, 1],), ([2, 4, 3],), ([64, 32, 2, 32, 64],), ([5, 1, 1, 7],)],
        mistakes=[
            Mistake(count_weights, "Those are the weights. Each neuron also has a bias."),
            Mistake(
                lambda sizes: count_weights(sizes) + sum(sizes),
                "The inputs are not neurons, and have no biases.",
            ),
            Mistake(
                lambda sizes: count_weights(sizes) + len(sizes) - 1,
                "There is a bias for each neuron, not one for each layer.",
            ),
            Mistake(
                lambda sizes: count_weights(sizes) + sum(sizes[:-1]),
                "A layer has as many biases as it has outputs, not inputs.",
            ),
            Mistake(
                lambda sizes: np.prod(sizes) + sum(sizes[1:]),
                "Each weight matrix connects only two layers. Add the sizes of the matrices.",
            ),
        ],
        hints=[
            "What are the shapes of W and b in a layer with d inputs and m neurons?",
            "`zip(sizes, sizes[1:])` gives each layer's d and m. Add up the sizes of W and b.",
        ],
        success_message="A layer has one weight for each pair of an input and a neuron, and one "
        "bias for each neuron.",
    ),
    "25.3": FunctionExercise(
        reference=lambda W1, b1, W2, b2: (W1 @ W2, b1 @ W2 + b2),
        cases=[
            make_arrays(2, (2, 2), (2,), (2, 2), (2,)),
            make_arrays(3, (3, 2), (2,), (2, 4), (4,)),
        ],
        mistakes=[
            Mistake(
                lambda W1, b1, W2, b2: (W1 @ W2, b1 + b2),
                "The bug is still there. What does the second layer do to the first one's bias?",
            ),
            Mistake(lambda W1, b1, W2, b2: (W1 @ W2, b1 @ W2), "The second bias is missing."),
            Mistake(
                lambda W1, b1, W2, b2: (W1 @ W2, W2 @ b1 + b2),
                "The bias is a row, like the data, so it goes on the left of the weights.",
            ),
            Mistake(
                lambda W1, b1, W2, b2: (W1 @ W2, (b1 + b2) @ W2),
                "The second bias is added after `W2`, so it is not multiplied by `W2`.",
            ),
            Mistake(
                lambda W1, b1, W2, b2: (W2 @ W1, b1 @ W2 + b2),
                "The order of a matrix product matters. Which matrix multiplies `X` first?",
            ),
            Mistake(
                lambda W1, b1, W2, b2: (W1 @ W2, b1 * W2 + b2),
                "`*` multiplies element by element. Use the matrix product `@` for the bias too.",
            ),
            Mistake(
                lambda W1, b1, W2, b2: (b1 @ W2 + b2, W1 @ W2),
                "Both are right. Return the weights first, and then the bias.",
            ),
        ],
        hints=[
            "Try single numbers first: expand 3(2x + 1) − 4.",
            "Expand `(X @ W1 + b1) @ W2 + b2`. The terms without `X` are the new bias.",
        ],
        success_message="Two linear layers equal one linear layer.",
    ),
    "25.4": ValueExercise(
        expected=774.4965,
        mistakes=[
            Mistake(
                1539.5035, "That is the part that three axes keep. The error is the remaining part."
            ),
            Mistake(4.3511, "That is the error for one wine, on average. Give the total."),
            Mistake(778.8722, "The library's variances divide by n − 1, so multiply by n − 1."),
            Mistake(1031.8973, "That is the lower bound for a code of two numbers."),
            Mistake(
                0.0, "The wide layers cannot restore information that the bottleneck has removed."
            ),
            Mistake(
                88.6328,
                "That removes only three axes. The code keeps three axes, and removes the others.",
            ),
        ],
        decimals=0,
        hints=[
            "You do not need to train. Is this decoder linear or non-linear?",
            "Fit PCA with as many axes as the bottleneck has neurons. Reconstruct `Z`, and add "
            "the squared differences.",
        ],
        success_message="PCA gives the lowest error that a linear decoder can reach.",
    ),
    "25.5": FunctionExercise(
        reference=lambda W, X: compute_encoder_gradient(W, X) + compute_decoder_gradient(W, X),
        cases=[make_arrays(1, (2, 1), (3, 2)), make_arrays(4, (3, 2), (4, 3))],
        mistakes=[
            Mistake(
                compute_encoder_gradient,
                "That is only the gradient from the encoder. The decoder uses `W` too.",
            ),
            Mistake(
                compute_decoder_gradient,
                "That is only the gradient from the decoder. The encoder uses `W` too.",
            ),
            Mistake(
                lambda W, X: (compute_encoder_gradient(W, X) + compute_decoder_gradient(W, X)) / 2,
                "That is half of the gradient. The derivative of a square has a factor 2, and "
                "the two paths are added.",
            ),
            Mistake(
                lambda W, X: (
                    (compute_encoder_gradient(W, X) + compute_decoder_gradient(W, X)) / len(X)
                ),
                "This loss is a total, so do not divide by the number of rows.",
            ),
            Mistake(
                lambda W, X: 2 * compute_encoder_gradient(W, X),
                "You double the gradient from the encoder. The gradient from the decoder is "
                "different.",
            ),
            Mistake(
                lambda W, X: 2 * compute_decoder_gradient(W, X),
                "You double the gradient from the decoder. The gradient from the encoder is "
                "different.",
            ),
        ],
        tolerance=1e-4,
        forbidden=["numerical_gradient", "approx_fprime"],
        hints=[
            "Suppose that the decoder has its own matrix, `V = W.T`. Find the gradients of `W` "
            "and of `V`.",
            "Each is the transposed input times the gradient at that layer's output. The "
            "gradient at the reconstruction is 2 times the error. Transpose the gradient of `V`, "
            "and add the two.",
        ],
        success_message="For a parameter that is used twice, add the gradients of both uses.",
    ),
    "25.6": ChoiceExercise(
        correct="c",
        wrong={
            "a": "The theorem says that good weights exist. Does it say how to find them?",
            "b": "What did the lesson's network compute outside the range from 0 to 1?",
            "d": "How many neurons does one layer need to equal ten tent functions?",
        },
        hints=[
            "Read the conditions in the lesson's first trap.",
            "Three statements are about training, other ranges or size. Does the theorem mention "
            "these?",
        ],
        success_message="The theorem says what a network can compute, not what it will learn.",
    ),
    "25.7": ChoiceExercise(
        correct="b",
        wrong={
            "a": "Can a network reach this error without any information about digits?",
            "c": "An overfitted model has a high test error. This test error is very low.",
            "d": "Use the same code length for both. What is the error of PCA with all 64 axes?",
        },
        hints=[
            "Compare the width of the code with the number of pixels.",
            "Find the simplest weight matrices that give an error of 0.",
        ],
        success_message="The bottleneck is what makes an autoencoder learn the structure of the "
        "data.",
    ),
    "25.8": MethodExercise(
        reference=lambda X, weights, learning_rate, momentum, step_count: train_autoencoder(
            X, weights, learning_rate, momentum, step_count
        ),
        stages=[
            Stage(
                "one linear layer",
                [make_training_case([2, 2], 0, 1)],
                "The gradient at the output is 2 times (output − X), divided by the number of "
                "rows. The last layer has no tanh.",
            ),
            Stage(
                "a tanh bottleneck",
                [make_training_case([3, 2, 3], 0, 1)],
                "Pass the gradient back through the last matrix. Multiply by 1 minus the square "
                "of the hidden output.",
            ),
            Stage(
                "more layers and steps",
                [make_training_case([3, 4, 2, 4, 3], 0, 2)],
                "Store the input of every layer. Repeat the forward pass in each step.",
            ),
            Stage(
                "momentum",
                [make_training_case([3, 2, 3], 0.5, 3)],
                "Keep one velocity for each matrix. Create the velocities before the loop over "
                "the steps.",
            ),
        ],
        forbidden=["MLPRegressor", "numerical_gradient"],
        mistakes=[
            Mistake(
                lambda X, weights, rate, *rest: train_autoencoder(X, weights, -rate, *rest),
                WRONG_DIRECTION,
            ),
            Mistake(
                lambda X, weights, rate, *rest: train_autoencoder(X, weights, rate / 2, *rest),
                "The derivative of the squared error has a factor 2.",
            ),
            Mistake(
                lambda X, weights, rate, *rest: train_autoencoder(X, weights, rate * len(X), *rest),
                "Divide the gradient by the number of rows.",
            ),
            Mistake(
                lambda X, weights, rate, *rest: train_autoencoder(
                    X, weights, rate / X.shape[1], *rest
                ),
                "Divide by the number of rows, not by the number of all the values.",
            ),
            Mistake(
                partial(train_autoencoder, has_tanh_output=True),
                "The last layer is linear. Do not apply tanh to it.",
            ),
            Mistake(
                partial(train_autoencoder, derivative=np.ones_like),
                "The derivative of tanh is missing from the backward pass.",
            ),
            Mistake(
                partial(train_autoencoder, uses_updated_weights=True),
                "You update a matrix before the gradient passes back through it. Use the old "
                "matrix.",
            ),
            Mistake(
                lambda X, weights, rate, _, steps: train_autoencoder(X, weights, rate, 0, steps),
                "`momentum` has no effect. Keep each velocity from one step to the next.",
            ),
        ],
        hints=[
            "In the forward pass, store the input of each layer in a list. Then loop over the "
            "layers backwards.",
            "For each layer, the gradient of its matrix is its transposed input times the "
            "current gradient. Then pass the gradient through the transposed matrix, and "
            "multiply by 1 minus the square of that input.",
        ],
        success_message="You have written the training of a deep network.",
    ),
}
