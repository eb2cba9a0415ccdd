"""Problem generators for lesson 16: least squares and cross-validation."""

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

# Each step of a study: its valid form, its invalid form, and why that form is invalid.
STUDY_STEPS = [
    (
        "Hold out all the rows of a random quarter of the {group}s as the test set.",
        "Hold out a random quarter of the rows as the test set.",
        "One {group} can then have rows in both sets. That is leakage.",
    ),
    (
        "In both sets, replace each missing feature value with its mean in the training set.",
        "In both sets, replace each missing feature value with its mean in the whole table.",
        "Anything that is learnt from data is part of the model, so it must not use the test rows.",
    ),
    (
        "Choose the degree by cross-validation on the training set. Keep the rows of one {group} "
        "in the same fold.",
        "Fit each degree to the training set, and choose the degree with the lowest RMSE on the "
        "test set.",
        "A test set that was used for a choice is no longer new to the model.",
    ),
    (
        "Fit that degree to the training set, and report its RMSE on the test set.",
        "Fit that degree to the training set, and report its RMSE on the training set.",
        "The training error is usually lower than the error on new samples.",
    ),
]
STUDIES = [
    ("patient", "blood pressure"),
    ("farm", "harvest"),
    ("shop", "daily sales"),
    ("cow", "milk production"),
]


def compute_rmse(residuals: np.ndarray) -> float:
    return np.sqrt(np.mean(residuals**2))


@register_generator(Kind.BY_HAND, "A least-squares line")
def generate_line_prediction(rng: np.random.Generator) -> Problem:
    x = np.sort(rng.choice(6, size=4, replace=False))
    y = rng.integers(0, 13, size=4)
    new_x = int(rng.integers(6, 10))
    w, b = np.polyfit(x, y, 1)
    end_slope = (y[-1] - y[0]) / (x[-1] - x[0])
    origin_slope = x @ y / (x @ x)
    end_intercept = y[0] - end_slope * x[0]
    questions = [
        ("What is the weight $w$?", 0, 1),
        ("What is the intercept $b$?", 1, 0),
        (f"What does it predict at $x = {new_x}$?", 1, new_x),
    ]
    question, intercept_factor, weight_factor = questions[rng.integers(3)]
    factors = np.array([intercept_factor, weight_factor])
    answer = factors @ [b, w]
    return create_number_problem(
        "Fit the line $\\hat{y} = b + wx$ to these four points by least squares."
        + format_table(["$x$", "$y$"], zip(x, y))
        + question,
        answer,
        decimals=2,
        mistakes=[
            (factors @ [w, b], "You swapped the weight and the intercept."),
            (
                factors @ [0, origin_slope],
                "This line has no intercept. Add a column of ones to the design matrix.",
            ),
            (
                factors @ [end_intercept, end_slope],
                "This line joins the first and last points. Least squares uses all the points.",
            ),
        ],
        explanation=f"The normal equations are $4b + {x.sum()}w = {y.sum()}$ and "
        f"${x.sum()}b + {x @ x}w = {x @ y}$. So $b = {format_number(b)}$ and "
        f"$w = {format_number(w)}$. The answer is {answer:.2f}.",
    )


@register_generator(Kind.DATA, "The error in cross-validation")
def generate_validation_error(rng: np.random.Generator) -> Problem:
    degree, fold_count = int(rng.integers(1, 4)), int(rng.integers(3, 5))
    x = rng.uniform(-3, 3, size=24).round(2)
    y = (np.polyval(rng.uniform(-3, 3, size=3), x) + rng.normal(0, 5, size=24)).round(1)
    fold = rng.permutation(24) % fold_count
    masks = [fold == index for index in range(fold_count)]
    residuals = [
        y[mask] - np.polyval(np.polyfit(x[~mask], y[~mask], degree), x[mask]) for mask in masks
    ]
    rmse = compute_rmse(np.concatenate(residuals))
    squared_sums = [round(part @ part, 1) for part in residuals]
    return create_number_problem(
        "`x` and `y` hold 24 generated samples, and `fold` gives the fold of each sample. "
        f"Cross-validate a least-squares polynomial of degree **{degree}**, with an intercept, "
        "on these folds. Compute one RMSE from all 24 held-out predictions. What is it?",
        rmse,
        decimals=2,
        mistakes=[
            (
                compute_rmse(y - np.polyval(np.polyfit(x, y, degree), x)),
                "This is the training error. Predict each fold with a fit to the other folds.",
            ),
            (
                np.mean([compute_rmse(part) for part in residuals]),
                "This is the mean of the RMSEs of the folds. Take one square root, at the end.",
            ),
            (rmse**2, "This is the mean squared error. Take its square root."),
        ],
        explanation="In each fold, the squared held-out residuals add up to "
        f"{format_vector(squared_sums)}. Add these sums, divide by 24, and take the square root: "
        f"{rmse:.2f}.",
        data={"x": x, "y": y, "fold": fold},
        solution_code=f"A = np.column_stack([x**power for power in range({degree + 1})])\n"
        "predictions = np.zeros(len(y))\n"
        f"for index in range({fold_count}):\n"
        "    fit_rows = fold != index\n"
        "    w = np.linalg.solve(A[fit_rows].T @ A[fit_rows], A[fit_rows].T @ y[fit_rows])\n"
        "    predictions[~fit_rows] = A[~fit_rows] @ w\n"
        "answer = np.sqrt(np.mean((y - predictions) ** 2))",
    )


@register_generator(Kind.BUG, "Is the test fair?")
def generate_unfair_step(rng: np.random.Generator) -> Problem:
    group, target = STUDIES[rng.integers(len(STUDIES))]
    bug_index = int(rng.integers(len(STUDY_STEPS)))
    lines = [
        f"{index + 1}. {invalid if index == bug_index else valid}"
        for index, (valid, invalid, _) in enumerate(STUDY_STEPS)
    ]
    valid_step, _, cause = (text.format(group=group) for text in STUDY_STEPS[bug_index])
    return create_choice_problem(
        rng,
        f"A table has {rng.integers(5, 30)} rows for each of {4 * rng.integers(10, 50)} {group}s. "
        f"A student fits a polynomial that predicts {target}, and wants to know its error "
        f"for **new {group}s**.\n\n"
        + "\n".join(lines).format(group=group)
        + "\n\nWhich step makes the test unfair?",
        f"Step {bug_index + 1}",
        wrong=[
            (f"Step {index + 1}", f"This step is valid. Read step {bug_index + 1}. {cause}")
            for index in range(len(lines))
            if index != bug_index
        ],
        explanation=f"{cause} Step {bug_index + 1} should be: {valid_step}",
    )
