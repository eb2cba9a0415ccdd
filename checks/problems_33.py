"""Problem generators for lesson 33: ridge regression and the lasso."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_vector,
    redraw_unless,
    register_generator,
)

RIDGE_LOSS = r"$\sum_i (y_i - \hat{y}_i)^2 + \alpha \sum_j w_j^2$"
LASSO_LOSS = r"$\frac{1}{2n} \sum_i (y_i - \hat{y}_i)^2 + \alpha \sum_j |w_j|$"


@register_generator(Kind.BY_HAND, "A measure of error")
def generate_error_measure(rng: np.random.Generator) -> Problem:
    y = rng.integers(10, 31, size=5)
    residuals = rng.integers(-8, 9, size=5)
    predictions = y - residuals
    error, baseline_error = np.sum(residuals**2), np.sum((y - y.mean()) ** 2)
    mae, rmse = np.abs(residuals).mean(), np.sqrt(error / 5)
    questions = {
        "MAE": (
            mae,
            f"Their absolute values add up to {np.abs(residuals).sum()}. Divide by 5.",
            [
                (
                    abs(residuals.mean()),
                    "Residuals with opposite signs cancel. Take the absolute values first.",
                ),
                (5 * mae, "This is the sum of the absolute residuals. Divide it by 5."),
                (rmse, "This is the RMSE. The MAE does not square the residuals."),
            ],
        ),
        "RMSE": (
            rmse,
            f"Their squares add up to {error}. Divide by 5, and take the square root.",
            [
                (error / 5, "This is the mean squared error. Take its square root."),
                (
                    np.sqrt(error),
                    "Divide the sum of the squares by 5 before you take the square root.",
                ),
                (mae, "This is the MAE. The RMSE squares the residuals."),
            ],
        ),
        "R²": (
            1 - error / baseline_error,
            f"Their squares add up to {error}. The baseline predicts {y.mean():g}, and its "
            f"squared residuals add up to {baseline_error:g}. R² is 1 − {error} / "
            f"{baseline_error:g}.",
            [
                (
                    error / baseline_error,
                    "This fraction of the squared error remains. Subtract it from 1.",
                ),
                (1 - error / (y @ y), "The baseline predicts the mean target, and not 0."),
                (
                    1 - error / (5 * predictions.var()),
                    "The denominator uses the targets, and not the predictions.",
                ),
            ],
        ),
    }
    name = rng.choice(list(questions))
    answer, calculation, mistakes = questions[name]
    return create_number_problem(
        f"Five samples have the targets {format_vector(y)}. A model predicts "
        f"{format_vector(predictions)}. What is its **{name}**?",
        answer,
        decimals=2,
        mistakes=mistakes,
        explanation=f"The residuals are {format_vector(residuals)}. {calculation} The result is "
        f"{answer:.2f}.",
    )


@register_generator(Kind.BY_HAND, "One weight of ridge regression")
def generate_ridge_weight(rng: np.random.Generator) -> Problem:
    x, y = rng.integers(-3, 4, size=3), rng.integers(-9, 10, size=3)
    x, y = np.append(x, -x.sum()), np.append(y, -y.sum())
    alpha = rng.integers(2, 21)
    weight = (x @ y) / (x @ x + alpha)
    return create_number_problem(
        f"Four samples have one feature, $x$ = {format_vector(x)}, and the targets $y$ = "
        f"{format_vector(y)}. Both are centred. Do not standardise them. Ridge regression "
        f"minimises {RIDGE_LOSS}. What is the weight $w$ of the model $\\hat{{y}} = wx$, for "
        f"$\\alpha = {alpha}$?",
        weight,
        decimals=3,
        mistakes=[
            ((x @ y) / (x @ x), "This is the least-squares weight. Add alpha to the denominator."),
            (
                (x @ y) / (x @ x + 4 * alpha),
                "This loss uses the sum of the squared residuals. Do not multiply alpha by the "
                "number of samples.",
            ),
            (
                (x @ y) / (4 + alpha),
                r"$x \cdot x$ equals the number of samples only for a standardised feature. "
                r"Compute it.",
            ),
        ],
        explanation=f"The equation is $(x \\cdot x + \\alpha)\\,w = x \\cdot y$. Here it is "
        f"$({x @ x} + {alpha})\\,w = {x @ y}$, so $w = {weight:.3f}$.",
    )


@register_generator(Kind.DATA, "A prediction of ridge regression")
def generate_ridge_prediction(rng: np.random.Generator) -> Problem:
    alpha = int(rng.integers(3, 31))
    scales = rng.permutation([1, 10, 100])
    X = (rng.uniform(1, 5, size=(16, 3)) * scales).round(1)
    y = (100 + X @ (rng.uniform(-15, 15, size=3) / scales) + rng.normal(0, 3, size=16)).round(1)
    x_new = (rng.uniform(1, 5, size=3) * scales).round(1)

    def predict_target(scale: np.ndarray, penalty: float) -> float:
        Z = (X - X.mean(axis=0)) / scale
        weights = np.linalg.solve(Z.T @ Z + penalty * np.eye(3), Z.T @ (y - y.mean()))
        return (x_new - X.mean(axis=0)) / scale @ weights + y.mean()

    std = X.std(axis=0)
    prediction = predict_target(std, alpha)
    return create_number_problem(
        f"`X` and `y` are a generated training set. Standardise the features; for the variance, "
        f"divide by $n$. Fit ridge regression with the loss {RIDGE_LOSS} and $\\alpha = {alpha}$. "
        f"The intercept has no penalty. What does the model predict for `x_new`, which is in the "
        f"original units?",
        prediction,
        decimals=2,
        mistakes=[
            (
                predict_target(np.ones(3), alpha),
                "The penalty depends on the units. Standardise the features first.",
            ),
            (
                predict_target(std, 0),
                "This is the prediction of least squares. Add alpha to the diagonal.",
            ),
            (prediction - y.mean(), "The intercept is missing. Add the mean target."),
            (
                predict_target(X.std(axis=0, ddof=1), alpha),
                "Your variance divides by $n - 1$. Divide by $n$.",
            ),
        ],
        explanation=f"With the standardised features $Z$, solve $(Z^T Z + {alpha} I)\\,w = Z^T (y "
        f"- \\bar{{y}})$. Standardise `x_new` with the numbers of the training set. Its dot "
        f"product with $w$ is {prediction - y.mean():.3f}. Add the mean target, {y.mean():.3f}, "
        f"to get {prediction:.2f}.",
        data={"X": X, "y": y, "x_new": x_new},
        solution_code="from sklearn.linear_model import Ridge\n"
        "from sklearn.pipeline import make_pipeline\n"
        "from sklearn.preprocessing import StandardScaler\n\n"
        f"model = make_pipeline(StandardScaler(), Ridge(alpha={alpha})).fit(X, y)\n"
        "answer = model.predict([x_new])[0]",
    )


@register_generator(Kind.CONCEPT, "The effect of a penalty")
def generate_penalty_effect(rng: np.random.Generator) -> Problem:
    alpha = rng.integers(2, 7)
    sample_count = alpha * rng.choice([4, 9])  # so that the ridge factor is 0.8 or 0.9
    weights = rng.choice([*range(-9, 0), *range(1, 10)], size=4, replace=False)
    is_large = np.abs(weights) > alpha
    redraw_unless(is_large.any() and np.any(np.abs(weights) < alpha))
    moved = weights - alpha * np.sign(weights)
    results = {
        "the lasso": (
            moved * is_large,
            f"The lasso moves each weight towards 0 by {alpha}, and stops at 0.",
        ),
        "ridge regression": (
            weights * sample_count / (sample_count + alpha),
            f"Ridge regression multiplies each weight by {sample_count} / ({sample_count} + "
            f"{alpha}), so none becomes 0.",
        ),
    }
    method = rng.choice(list(results))
    answer, rule = results.pop(method)
    other_method, (other_weights, _) = results.popitem()
    loss = LASSO_LOSS if method == "the lasso" else RIDGE_LOSS
    return create_choice_problem(
        rng,
        f"A data set has $n = {sample_count}$ samples and four standardised features. The dot "
        f"product of any two different columns is 0, so each weight can be fitted separately. The "
        f"least-squares weights are {format_vector(weights)}. Which weights does **{method}** "
        f"give for $\\alpha = {alpha}$? Its loss is {loss}.",
        format_vector(answer),
        wrong=[
            (format_vector(other_weights), f"This is the result of {other_method}. {rule}"),
            (format_vector(weights * is_large), f"Here the large weights do not shrink. {rule}"),
            (format_vector(moved), f"Here a small weight passes 0 and changes its sign. {rule}"),
            (
                format_vector((weights / (1 + alpha)).round(1)),
                f"Here each weight is divided by 1 + {alpha}. {rule}",
            ),
        ],
        explanation=f"For each standardised column, $z_j \\cdot z_j = {sample_count}$. {rule} The "
        f"result is {format_vector(answer)}.",
    )
