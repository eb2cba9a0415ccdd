"""Problem generators for lesson 25: deep networks, momentum and autoencoders."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_table,
    format_vector,
    register_generator,
)


@register_generator(Kind.BY_HAND, "Three steps with momentum")
def generate_momentum_steps(rng: np.random.Generator) -> Problem:
    gradients = rng.choice([-8, -6, -4, -2, 2, 4, 6, 8], size=3)
    start, momentum, rate = (
        int(rng.integers(-5, 6)),
        rng.choice([0.5, 0.8, 0.9]),
        rng.choice([0.1, 0.5]),
    )
    velocities = [0.0]
    for gradient in gradients:
        velocities.append(momentum * velocities[-1] - rate * gradient)
    change = -rate * gradients @ [1 + momentum + momentum**2, 1 + momentum, 1]
    return create_number_problem(
        f"A parameter starts at {start}, with the velocity 0. In three steps of gradient descent "
        f"with momentum, its gradients are {format_vector(gradients)}, in this order. In each "
        f"step, the new velocity is {momentum} times the old velocity, minus {rate} times the "
        "gradient. What is the parameter after the third step?",
        start + change,
        decimals=3,
        mistakes=[
            (
                start - rate * gradients.sum(),
                "This is gradient descent with no momentum. Keep the velocity between the steps.",
            ),
            (
                start + velocities[-1],
                "Add the new velocity to the parameter in every step, not only in the last.",
            ),
            (
                start + sum(velocities[:-1]),
                "Add the new velocity to the parameter, not the old one.",
            ),
            (start - change, "Add the velocity. It already contains the minus sign."),
        ],
        explanation=f"The three velocities are {format_vector(velocities[1:])}. Add them all to "
        f"{start}: {start + change:.3f}.",
    )


@register_generator(Kind.BY_HAND, "Straight segments from ReLUs")
def generate_relu_weight(rng: np.random.Generator) -> Problem:
    x = np.cumsum([0, *rng.choice([2, 4, 5], size=4)])
    y = rng.integers(-9, 10, size=5)
    slopes = np.diff(y) / np.diff(x)
    weights = np.linalg.solve(np.maximum(x[1:, None] - x[:-1], 0), y[1:] - y[0])
    index = int(rng.integers(1, 4))
    neurons = ["$\\text{relu}(x)$", *(f"$\\text{{relu}}(x - {corner})$" for corner in x[1:-1])]
    return create_number_problem(
        f"A network has the four hidden neurons {', '.join(neurons)}, and a linear output layer "
        "with a bias. Its graph passes through these points."
        + format_table(["$x$", "Output"], zip(x, y))
        + f"What weight does the output layer give to {neurons[index]}?",
        weights[index],
        decimals=2,
        mistakes=[
            (slopes[index], "This is the slope of the segment. The weight is the change of slope."),
            (-weights[index], "Subtract the earlier slope from the later slope."),
            (
                np.diff(y, 2)[index - 1],
                "To get a slope, divide the change in the output by the change in $x$.",
            ),
        ],
        explanation=f"At $x = {x[index]}$, the slope changes from {slopes[index - 1]:g} to "
        f"{slopes[index]:g}. Only this neuron starts there, so its weight is the change: "
        f"{weights[index]:.2f}.",
    )


@register_generator(Kind.DATA, "The best error of an autoencoder")
def generate_error_bound(rng: np.random.Generator) -> Problem:
    X = (rng.normal(size=(20, 5)) @ rng.normal(size=(5, 5)) + rng.uniform(2, 9, size=5)).round(1)
    width = int(rng.integers(1, 4))
    variances = np.linalg.eigvalsh(np.cov(X.T, bias=True))[::-1]
    error = len(X) * variances[width:].sum()
    return create_number_problem(
        f"Each row of `X` is one generated sample. An autoencoder has the sizes 5 → 12 → {width} "
        "→ 5. The layer of 12 uses tanh. The bottleneck and the output layer are linear, and "
        "every layer has biases. Add the squared errors over all the samples and features, with "
        "no scaling. Which lower bound does PCA give for this total?",
        error,
        decimals=2,
        mistakes=[
            (error / len(X), "This is the error for one sample. Add over all the samples."),
            (
                len(X) * variances[:width].sum(),
                "You used the components that PCA keeps. The error comes from the others.",
            ),
            (
                np.sum(np.linalg.svd(X, compute_uv=False)[width:] ** 2),
                "Centre the data first. The biases of the decoder can add the mean.",
            ),
            (
                error * len(X) / (len(X) - 1),
                "Your variances divide by $n - 1$. Use variances that divide by $n$.",
            ),
        ],
        explanation="The decoder is linear, so it cannot do better than PCA with "
        f"`n_components={width}`. The variances along the unused components are "
        f"{format_vector(variances[width:])}. Their sum times 20 samples is {error:.2f}.",
        data={"X": X},
        solution_code="from course_lib.embedding import PCA\n\n"
        f"pca = PCA({width}).fit(X)\n"
        "answer = np.sum((X - pca.inverse_transform(pca.transform(X))) ** 2)",
    )


@register_generator(Kind.CONCEPT, "Which autoencoder can do better than PCA?")
def generate_decoder_choice(rng: np.random.Generator) -> Problem:
    feature_count, width = rng.integers(6, 20), rng.integers(2, 5)
    activation = str(rng.choice(["tanh", "ReLU"]))

    def format_network(encoder: str, bottleneck: str, decoder: str) -> str:
        first, second = rng.choice([16, 24, 32, 48, 64], size=2)
        hidden_layers = f"{first} {encoder} → {width} {bottleneck} → {second} {decoder}"
        return f"{feature_count} → {hidden_layers} → {feature_count} linear"

    encoder, bottleneck = rng.choice(["linear", activation], size=2)
    reason = (
        "Every layer after the bottleneck is linear, so the whole decoder equals one linear "
        "layer. The error of PCA is then a lower bound."
    )
    wrong_layers = [(activation, activation), (activation, "linear"), ("linear", activation)]
    return create_choice_problem(
        rng,
        f"Samples with {feature_count} features lie near a curved surface. Each option gives the "
        "number of inputs of an autoencoder, and then the width and the activation function of "
        "each layer. Which autoencoder can have a lower squared error on the training set than "
        f"PCA with {width} components?",
        format_network(encoder, bottleneck, activation),
        wrong=[(format_network(first, second, "linear"), reason) for first, second in wrong_layers],
        explanation=f"Only one network has a {activation} layer after the bottleneck, so only its "
        "reconstructions can lie on a curved surface. The other decoders are linear, and PCA is "
        "at least as good as any network with a linear decoder.",
    )
