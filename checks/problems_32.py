"""Problem generators for lesson 32: nearest neighbours, bias and variance."""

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

DIAGNOSES = {
    "bias": "High bias. Try a more flexible model.",
    "variance_rising": "High variance. More samples will probably help.",
    "variance_flat": "High variance. More samples will probably not help, so try a simpler model.",
    "noise": "Mostly irreducible error. Look for new features.",
}


def find_neighbours(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    """One row of indices for each row of `X_new`. Redraws at a tie for position `k`."""
    distances = np.linalg.norm(X_new[:, None] - X_train, axis=2)
    ordered = np.sort(distances, axis=1)
    redraw_unless(np.all(ordered[:, k] - ordered[:, k - 1] > 1e-6))
    return np.argsort(distances, axis=1)[:, :k]


@register_generator(Kind.BY_HAND, "A k-NN prediction")
def generate_prediction(rng: np.random.Generator) -> Problem:
    k = int(rng.integers(2, 5))
    X, x = rng.integers(0, 10, size=(6, 2)), rng.integers(0, 10, size=2)
    y = rng.choice(np.arange(10, 60), size=6, replace=False)
    targets = y[find_neighbours(X, x[None], k)[0]]
    return create_number_problem(
        "The table shows a training set."
        + format_table(["Features", "Target"], zip(map(format_vector, X), y))
        + f"What does k-NN regression with $k = {k}$ predict for the sample {format_vector(x)}? "
        f"Use the Euclidean distance, and do not standardise.",
        targets.mean(),
        decimals=2,
        mistakes=[
            (targets[0], f"This uses only the nearest neighbour. Use the nearest {k}."),
            (targets.sum(), f"This is the sum of the neighbours' targets. Divide it by {k}."),
            (y.mean(), f"This is the mean of all the targets. Use only the nearest {k}."),
        ],
        explanation=f"The squared distances are {format_vector(np.sum((X - x) ** 2, axis=1))}. "
        f"The nearest {k} samples have the targets {format_vector(targets)}, whose mean is "
        f"{targets.mean():.2f}.",
    )


@register_generator(Kind.BY_HAND, "The parts of the error")
def generate_error_part(rng: np.random.Generator) -> Problem:
    truth, noise_std = rng.integers(10, 30), rng.integers(2, 5)
    predictions = truth + rng.integers(-4, 5) + rng.integers(-5, 6, size=5)
    bias, variance = predictions.mean() - truth, predictions.var()
    mse = np.mean((predictions - truth) ** 2)
    questions = {
        "squared bias": (
            bias**2,
            [
                (abs(bias), "This is the size of the bias. Square it."),
                (
                    mse,
                    "You square each error. Take the mean prediction first, and square its error.",
                ),
            ],
        ),
        "variance of the model": (
            variance,
            [
                (mse, "You subtract the truth. The variance subtracts the mean prediction."),
                (
                    predictions.var(ddof=1),
                    "You divide by 4. Divide by the number of predictions, 5.",
                ),
                (predictions.std(), "This is the standard deviation. The variance is its square."),
            ],
        ),
        "expected test MSE": (
            mse + noise_std**2,
            [
                (mse, "A test target also contains noise. Add the variance of the noise."),
                (mse + noise_std, "You add the standard deviation of the noise. Add its square."),
                (bias**2 + noise_std**2, "The variance of the model is missing."),
            ],
        ),
    }
    name = rng.choice(list(questions))
    answer, mistakes = questions[name]
    return create_number_problem(
        f"At one value of $x$, the truth is {truth}. A test target is the truth plus noise with "
        f"mean 0 and standard deviation {noise_std}. A model is fitted to each of five training "
        f"sets, and predicts {format_vector(predictions)}. From these predictions, what is the "
        f"**{name}**? For a variance, divide by the number of values.",
        answer,
        decimals=2,
        mistakes=mistakes,
        explanation=f"The mean prediction is {predictions.mean():g}, so the bias is {bias:.1f} "
        f"and the squared bias is {bias**2:.2f}. The mean squared deviation from the mean "
        f"prediction is the variance, {variance:.2f}. The noise variance is {noise_std**2}. The "
        f"expected test MSE is the sum of the three, {bias**2 + variance + noise_std**2:.2f}.",
    )


@register_generator(Kind.DATA, "The test error of k-NN")
def generate_test_error(rng: np.random.Generator) -> Problem:
    k = int(rng.integers(2, 7))
    X = (rng.uniform(1, 9, size=(32, 2)) * [1, 100]).round(1)
    y = (X @ [rng.uniform(2, 5), 0.02] + rng.normal(0, 2, size=32)).round(1)
    X_train, X_test, y_train, y_test = X[:24], X[24:], y[:24], y[24:]

    def compute_mse(train: np.ndarray, test: np.ndarray) -> float:
        return np.mean((y_train[find_neighbours(train, test, k)].mean(axis=1) - y_test) ** 2)

    mean, std = X_train.mean(axis=0), X_train.std(axis=0)
    Z_train = (X_train - mean) / std
    mse = compute_mse(Z_train, (X_test - mean) / std)
    separately_scaled = (X_test - X_test.mean(axis=0)) / X_test.std(axis=0)
    return create_number_problem(
        f"The two generated features have different units. Standardise them, and fit k-NN "
        f"regression with $k = {k}$ and the Euclidean distance to `X_train` and `y_train`. What "
        f"is its mean squared error on `X_test` and `y_test`?",
        mse,
        decimals=2,
        mistakes=[
            (
                compute_mse(X_train, X_test),
                "The features are not standardised, so the second one decides the distances.",
            ),
            (
                compute_mse(Z_train, separately_scaled),
                "Standardise the test set with the mean and the standard deviation of the "
                "training set.",
            ),
            (np.sqrt(mse), "This is the RMSE. Do not take the square root."),
        ],
        explanation=f"Standardise both sets with the training means "
        f"{format_vector(mean.round(2))} and standard deviations {format_vector(std.round(2))}. "
        f"Predict the mean target of the {k} nearest training samples. The mean of the 8 squared "
        f"residuals is {mse:.2f}.",
        data={"X_train": X_train, "y_train": y_train, "X_test": X_test, "y_test": y_test},
        solution_code="from sklearn.neighbors import KNeighborsRegressor\n"
        "from sklearn.pipeline import make_pipeline\n"
        "from sklearn.preprocessing import StandardScaler\n\n"
        f"model = make_pipeline(StandardScaler(), KNeighborsRegressor({k}))\n"
        "model.fit(X_train, y_train)\n"
        "answer = np.mean((model.predict(X_test) - y_test) ** 2)",
    )


@register_generator(Kind.CONCEPT, "Read a learning curve")
def generate_diagnosis(rng: np.random.Generator) -> Problem:
    case = rng.choice(list(DIAGNOSES))
    final_score = rng.integers(68, 80)
    has_gap, is_rising = case.startswith("variance"), case == "variance_rising"
    validation = final_score - np.array([15, 10, 5, 0] if is_rising else [2, 1, 0, 0])
    training = final_score + (rng.integers(15, 19) if has_gap else 1) + np.array([2, 1, 0, 0])
    other_score = final_score + (0 if case == "noise" else rng.integers(9, 14))
    sizes = rng.integers(1, 6) * np.array([100, 200, 400, 800])
    gap_message = (
        f"At the largest size, the two accuracies are {training[-1]}% and {final_score}%. So the "
        f"variance is {'high' if has_gap else 'low'}."
    )
    if has_gap:
        detail = (
            f"The validation accuracy {'is still rising' if is_rising else 'has stopped rising'}."
        )
    elif case == "bias":
        detail = (
            f"Another model reaches {other_score}% with the same features, so much of the error "
            f"is bias."
        )
    else:
        detail = (
            "No other model is better with these features, so there is no evidence of high bias."
        )
    return create_choice_problem(
        rng,
        "The table shows the learning curve of a classifier."
        + format_table(
            ["Training samples", "Training accuracy (%)", "Validation accuracy (%)"],
            zip(sizes, training, validation),
        )
        + f"You also try many simpler and more flexible models, with the same features and "
        f"{sizes[-1]} samples. The best has a validation accuracy of {other_score}%. Which "
        f"conclusion about the first classifier has the best support?",
        DIAGNOSES[case],
        wrong=[
            (option, detail if other.startswith("variance") == has_gap else gap_message)
            for other, option in DIAGNOSES.items()
            if other != case
        ],
        explanation=f"{gap_message} {detail}",
    )
