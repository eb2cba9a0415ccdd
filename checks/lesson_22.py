"""Checks for lesson 22: derivatives and gradient descent."""

from collections.abc import Callable
from functools import partial

import numpy as np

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

NUMERICAL_DERIVATIVES = ["numerical_gradient", "approx_fprime", "estimate_derivative"]
SOLVERS = ["LinearRegression", "SGDRegressor", "lstsq", "solve", "polyfit", "inv", "pinv"]
WINE_PARAMETERS = np.array([1.3482, 0.1787, -0.2074, 5.0581])
DIVERGED = (
    "Gradient descent has diverged. Check that you use z-scores. Then lower the learning rate."
)
STALLED = (
    "`b` is still near 0. Check that each column holds z-scores. Then raise the learning rate."
)
WRONG_DIRECTION = "You move in the direction in which the loss increases. Subtract the step."
MISSING_FACTOR = "The derivative of a square is 2 times its input. The factor 2 is missing."
SUM_NOT_MEAN = "You add over the samples. The loss is their mean, so the gradient is a mean too."
WINE_MISTAKES = {
    "Put the intercept last.": [5.0581, 1.3482, 0.1787, -0.2074],
    "The weights are right. Do you ever update `b`?": [1.3482, 0.1787, -0.2074, 0],
    "Those parameters fit the unscaled columns. Use z-scores.": [1.6654, 0.0125, -0.0007, -17.3509],
    "Those parameters fit min-max scaling. Use z-scores.": [6.3283, 1.1546, -0.926, 1.7128],
    "Those are three separate lines. Fit the weights together.": [1.2631, 0.4622, 0.7307, 5.0581],
}
# A column with mean 0 and standard deviation 1, so that the first stages need no scaling.
Z_COLUMN = [[-1], [-1], [1], [1]]


def compute_growth_gradient(
    parameters: np.ndarray, x: np.ndarray, y: np.ndarray, c_factor: np.ndarray | float
) -> np.ndarray:
    """The gradient for a·e^(cx). It is correct when `c_factor` is a·x."""
    growth = np.exp(parameters[1] * x)
    a_terms = 2 * (parameters[0] * growth - y) * growth
    return np.array([a_terms.mean(), (a_terms * c_factor).mean()])


def validate_wine_parameters(parameters: np.ndarray) -> str | None:
    """Gradient descent can stop at any point, so a list of mistakes is not enough."""
    if np.allclose(parameters, WINE_PARAMETERS, rtol=0, atol=0.01):
        return None
    for message, mistaken in WINE_MISTAKES.items():
        if np.allclose(parameters, mistaken, rtol=0, atol=0.01):
            return message
    if np.abs(parameters).max() > 100:
        return DIVERGED
    if abs(parameters[-1]) < 0.5:
        return STALLED
    return (
        "The loss can be lower. Print your gradient at these parameters. If it is not near 0, "
        "take more steps or change the learning rate. If it is, test it with `numerical_gradient`."
    )


def compute_cube(w: float) -> float:
    """w**3"""
    return w**3


def compute_linear(w: float) -> float:
    """2 * w - 10"""
    return 2 * w - 10


def run_descent(
    derivative: Callable, start: float, learning_rate: float, step_count: int
) -> np.ndarray:
    path = [start]
    for _ in range(step_count):
        path.append(path[-1] - learning_rate * derivative(path[-1]))
    return np.array(path, dtype=float)


def compute_line_gradient(parameters: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    errors = parameters[0] * x + parameters[1] - y
    return 2 * np.array([np.mean(errors * x), errors.mean()])


def predict_targets(
    X: np.ndarray,
    y: np.ndarray,
    X_new: np.ndarray,
    learning_rate: float,
    step_count: int,
    scale: Callable = lambda rows, X: (rows - X.mean(axis=0)) / X.std(axis=0),
) -> np.ndarray:
    Z, Z_new = (np.column_stack([scale(rows, X), np.ones(len(rows))]) for rows in (X, X_new))
    parameters = np.zeros(Z.shape[1])
    for _ in range(step_count):
        parameters -= learning_rate * 2 * Z.T @ (Z @ parameters - y) / len(y)
    return Z_new @ parameters


def make_case(X: list, X_new: list, step_count: int) -> tuple:
    y = np.array([1.0, 2.0, 4.0, 8.0])
    return np.array(X, dtype=float), y, np.array(X_new, dtype=float), 0.1, step_count


TURNS: dict[str, Exercise] = {
    "22.T1": FunctionExercise(
        reference=lambda f, w, h: (f(w + h) - f(w - h)) / (2 * h),
        cases=[(compute_cube, 2, 0.1), (compute_linear, 1, 0.25), (compute_cube, -1, 0.01)],
        forbidden=NUMERICAL_DERIVATIVES,
        mistakes=[
            Mistake(
                lambda f, w, h: (f(w + h) - f(w - h)) / h,
                "The two points are `2 * h` apart. Divide by that width.",
            ),
            Mistake(
                lambda f, w, h: (f(w + h) - f(w - h)) / 2 * h,
                "Python computes `a / 2 * h` as `(a / 2) * h`. Write `a / (2 * h)`.",
            ),
            Mistake(
                lambda f, w, h: (f(w + h) - f(w)) / h,
                "This uses only one side. Use the points `w - h` and `w + h`.",
            ),
            Mistake(
                lambda f, w, h: (f(w - h) - f(w + h)) / (2 * h),
                "The sign is wrong. Subtract the left value from the right value.",
            ),
            Mistake(
                lambda f, w, h: f(w + h) - f(w - h),
                "This is the change in `f`. Divide it by the distance between the two points.",
            ),
            Mistake(
                lambda f, w, h: 2 * w,
                "This works only for the square. Call the given function `f`.",
            ),
        ],
        hints=[
            "Call `f` twice, once at each point. How far apart are the two points?",
            "Subtract `f(w - h)` from `f(w + h)`. Divide the result by `(2 * h)`.",
        ],
        success_message="You can now test any derivative.",
    ),
    "22.T2": FunctionExercise(
        reference=run_descent,
        cases=[(compute_linear, 1, 0.25, 3), (compute_cube, -2, 0.1, 2)],
        forbidden=["run_descent"],
        mistakes=[
            Mistake(
                lambda f, start, rate, steps: run_descent(f, start, -rate, steps), WRONG_DIRECTION
            ),
            Mistake(
                lambda f, start, rate, steps: run_descent(f, start, 1, steps),
                "Multiply the derivative by `learning_rate`.",
            ),
            Mistake(
                lambda f, start, *rest: run_descent(lambda _: f(start), start, *rest),
                "You always use the derivative at `start`. Compute it at the current `w`.",
            ),
            Mistake(
                lambda f, start, rate, steps: run_descent(
                    lambda w: w + rate * f(w), start, 1, steps
                ),
                "You append only the step. Append the new value: `w` minus the step.",
            ),
            Mistake(
                lambda f, *rest: run_descent(lambda w: w * f(w), *rest),
                "Do not multiply the step by `w`.",
            ),
        ],
        hints=[
            "Use the formula for the new w. The derivative at `w` is `derivative(w)`.",
            "Multiply `derivative(w)` by `learning_rate`. Subtract the product from `w`.",
        ],
        success_message="This one line trains most of the models in the rest of the course.",
    ),
    "22.T3": FunctionExercise(
        reference=compute_line_gradient,
        cases=[
            (np.array([0.5, 2.0]), np.array([0, 2, 3]), np.array([1, 5, 4])),
            (np.array([-1.5, 0.3]), np.array([1.0, -2.0]), np.array([0.5, 2.0])),
        ],
        forbidden=[*NUMERICAL_DERIVATIVES, "compute_gradient"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda *a: -compute_line_gradient(*a),
                "The sign is wrong. The error is the prediction minus the target.",
            ),
            Mistake(lambda *a: compute_line_gradient(*a) / 2, MISSING_FACTOR),
            Mistake(lambda v, x, y: compute_line_gradient(v, x, y) * len(x), SUM_NOT_MEAN),
            Mistake(
                lambda *a: compute_line_gradient(*a)[::-1],
                "Put the partial derivative for `w` first.",
            ),
            Mistake(
                lambda *a: compute_line_gradient(*a)[[1, 1]],
                "For `w`, multiply each error by its `x`.",
            ),
            Mistake(
                lambda v, x, y: compute_line_gradient(v, x, y)[1] * np.array([x.mean(), 1]),
                "Multiply each error by its own `x` before you take the mean.",
            ),
            Mistake(
                lambda v, x, y: compute_line_gradient(v * [1, 0], x, y),
                "The prediction needs the intercept `b` too.",
            ),
        ],
        hints=[
            "The predictions are `w * x + b`. Subtract the targets to get the errors.",
            "Use `np.mean` twice: on `2 * errors * x`, and on `2 * errors`.",
        ],
        success_message="The gradient has one partial derivative for each parameter.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "22.1": ValueExercise(
        expected=[24, 0.8],
        mistakes=[
            Mistake(
                [8, 1.6],
                "That is only the derivative of the square. Multiply by the derivative of the "
                "inner step.",
            ),
            Mistake([24, 3.2], "The derivative is right, but you added the step. Subtract it."),
            Mistake([16, 1.2], "16 is the loss. You need its derivative."),
            Mistake(
                [12, 1.4],
                "The derivative of a square is 2 times its input. The factor 2 is missing.",
            ),
            Mistake([24, 1.2], "1.2 is the length of the step. Subtract it from w."),
        ],
        tolerance=0.006,
        item_names=["the derivative", "the new weight"],
        hints=[
            "Split the loss into two steps: E = 3w − 2, and then L = E². Find the derivative of "
            "each.",
            "Multiply the two derivatives. Then subtract the learning rate times that product "
            "from w.",
        ],
        success_message="Multiply the derivatives of the steps, and move against the result.",
    ),
    "22.2": FunctionExercise(
        reference=lambda error: 2 * error / (1 + error**2),
        cases=[(2.0,), (0.5,), (-3.0,), (0.0,), (10.0,)],
        mistakes=[
            Mistake(
                lambda error: 1 / (1 + error**2),
                "That is only the derivative of the logarithm. Multiply by the derivative of the "
                "inner step.",
            ),
            Mistake(
                lambda error: 1 / (1 + error**2) + 2 * error,
                "You add the two derivatives. The chain rule multiplies them.",
            ),
            Mistake(
                lambda error: np.log(1 + error**2), "That is the loss. You need its derivative."
            ),
            Mistake(
                lambda error: (1 + 2 * error) / (1 + error**2),
                "Look at the inner step again. What is the derivative of the constant 1?",
            ),
            Mistake(
                lambda error: 2 * error,
                "That is only the derivative of the inner step. The logarithm has one too.",
            ),
            Mistake(
                lambda error: error / (1 + error**2),
                "The derivative of a square is 2 times its input. The factor 2 is missing.",
            ),
            Mistake(
                lambda error: 2 * error / 1 + error**2,
                "Put the whole denominator in brackets.",
            ),
            Mistake(
                lambda error: 2 * error * np.log(1 + error**2),
                "You multiply by the logarithm itself. The chain rule needs its derivative.",
            ),
            Mistake(
                lambda error: 2 * abs(error) / (1 + error**2),
                "A derivative has a sign. For a negative error, this loss decreases.",
            ),
            Mistake(
                lambda error: 2 / error,
                "The derivative of the logarithm is 1 divided by its whole input, which includes "
                "the 1.",
            ),
        ],
        tolerance=1e-6,
        forbidden=NUMERICAL_DERIVATIVES,
        hints=[
            "There are two steps: u = 1 + E², and then ln u. The lesson's table has both "
            "derivatives.",
            "The derivative of ln u is 1/u. Replace u with its formula, and multiply by the "
            "derivative of u.",
        ],
        success_message="Each derivative is computed at the input of its own step.",
    ),
    "22.3": FunctionExercise(
        reference=lambda parameters, x, y: compute_growth_gradient(
            parameters, x, y, parameters[0] * x
        ),
        cases=[
            (np.array([3.0, 0.0]), np.array([1, 2]), np.array([2, 1])),
            (np.array([1.7, 0.4]), np.array([0, 1, 2]), np.array([2, 3, 5])),
            (np.array([-0.5, -0.3]), np.array([0.5, -1, 3, 2]), np.array([1, 0, 4, 2.5])),
        ],
        mistakes=[
            Mistake(
                lambda parameters, x, y: compute_growth_gradient(parameters, x, y, x),
                "The bug is still there. Run the gradient check at a point where no parameter is "
                "1.",
            ),
            Mistake(
                lambda parameters, x, y: compute_growth_gradient(parameters, x, y, parameters[0]),
                "You added the missing factor, but removed another. What is the derivative of cx "
                "with respect to c?",
            ),
            Mistake(
                lambda parameters, x, y: (
                    parameters[0] * compute_growth_gradient(parameters, x, y, x)
                ),
                "The second partial derivative is right now. The first one needed no change.",
            ),
            Mistake(
                lambda parameters, x, y: compute_growth_gradient(
                    parameters, x, y, parameters[1] * x
                ),
                "The second partial derivative needs one more factor, but it is not `c`.",
            ),
            Mistake(
                lambda parameters, x, y: compute_growth_gradient(
                    parameters, x, y, parameters[0] * parameters[1] * x
                ),
                "There is one factor too many. The derivative of cx with respect to c is x.",
            ),
            Mistake(
                lambda parameters, x, y: (
                    compute_growth_gradient(parameters, x, y, x) * [parameters[0], 1]
                ),
                "That factor is missing from the other partial derivative.",
            ),
            Mistake(
                lambda parameters, x, y: (
                    len(x) * compute_growth_gradient(parameters, x, y, parameters[0] * x)
                ),
                "The bug is corrected, but you add over the samples. The loss is their mean.",
            ),
            Mistake(
                lambda parameters, x, y: compute_growth_gradient(
                    parameters, x, y, parameters[0] * x
                )[::-1],
                "Both values are right. Put the one for `a` first.",
            ),
        ],
        tolerance=1e-6,
        forbidden=NUMERICAL_DERIVATIVES,
        hints=[
            "Repeat the check at (2, 1) and at (1, 2). Which partial derivative is wrong, and by "
            "what factor?",
            "List every step between c and the prediction. One step multiplies by a constant. "
            "That constant is a factor of the derivative too.",
        ],
        success_message="Do not check a gradient where a parameter is 1: a missing factor has no "
        "effect there.",
    ),
    "22.4": OpenExercise(
        example=WINE_PARAMETERS.tolist(),
        validator=validate_wine_parameters,
        mistakes=[
            *[Mistake(parameters, message) for message, parameters in WINE_MISTAKES.items()],
            Mistake([0.9489, 0.1558, 0.1602, 4.3873], "take more steps"),
            Mistake([-4e20, -3e20, -5e20, 2e4], DIVERGED),
            Mistake([0.0005, 0.0038, 0.0056, 0.0], STALLED),
        ],
        hints=[
            "Scale with `standardize(X)`. Each weight has a partial derivative like that of w in "
            "the lesson, with its own column as x.",
            "In a loop, compute the errors. Take the mean of 2 × error × column for each weight, "
            "and of 2 × error for b. Update the parameters. Continue until they stop changing. "
            "If they become very large or NaN, lower the learning rate.",
        ],
        success_message="Each parameter has its own partial derivative. The update stays the same.",
    ),
    "22.5": FunctionExercise(
        reference=lambda x: 1 / np.mean(x**2),
        cases=[(np.array([3]),), (np.array([1, 3]),), (np.array([-2.0, 0.5, 4.0]),)],
        mistakes=[
            Mistake(
                lambda x: 1 / (2 * np.mean(x**2)),
                "That learning rate reaches the minimum in one step. To alternate, the step must "
                "be longer.",
            ),
            Mistake(
                lambda x: 1 / np.sum(x**2),
                "That is right for a sum of squared errors. This loss is a mean.",
            ),
            Mistake(lambda x: 1 / np.mean(x) ** 2, "Square each x before you take the mean."),
            Mistake(
                lambda x: 2 / np.mean(x**2),
                "The derivative of the square has a factor 2, which cancels your 2.",
            ),
            Mistake(
                lambda x: 1 / np.max(x**2),
                "Every sample contributes to the derivative, not only the largest.",
            ),
            Mistake(
                lambda x: np.mean(1 / x**2),
                "All the samples are in one loss. Take the mean before you divide.",
            ),
            Mistake(
                lambda x: 1 / np.var(x),
                "With no intercept, x is measured from 0, and not from its mean.",
            ),
        ],
        hints=[
            "In the lesson's first example, x was 2, the derivative was 8(w − 3), and the limit "
            "was 0.25. Where does the 8 come from?",
            "Write the derivative as k × (w − best w). A step multiplies that difference by 1 − "
            "learning rate × k. When is this factor −1?",
        ],
        success_message="If a feature is 10 times larger, the learning rate must be 100 times "
        "smaller.",
    ),
    "22.6": ChoiceExercise(
        correct="b",
        wrong={
            "a": "The mean squared error of a straight line is convex. How many minima does it "
            "have?",
            "c": "Each step starts towards the minimum and ends at a higher loss. Can a longer "
            "step help?",
            "d": "In the lesson's first example, each step multiplied w − 3 by 1 − 8η. Does this "
            "factor depend on the start?",
        },
        hints=[
            "Which setting of the lesson's slider gave a loss like this?",
            "How can a step that starts towards the minimum end at a higher loss?",
        ],
        success_message="If the loss grows at every step, the learning rate is too large.",
    ),
    "22.7": ChoiceExercise(
        correct="d",
        wrong={
            "a": "A large derivative does not mean a large distance. For the penguins, which "
            "parameter was far from its best value?",
            "b": "That is true when the contours are circles. Was it true for the penguins in "
            "millimetres?",
            "c": "That is true only if the derivative stays at 6 over the whole unit. Must it?",
        },
        hints=[
            "A gradient is computed at one point. Which statement is only about the "
            "neighbourhood of that point?",
            "Test each statement on the lesson's contours for the penguins in millimetres.",
        ],
        success_message="A gradient describes only the neighbourhood of one point.",
    ),
    "22.8": MethodExercise(
        reference=lambda X, y, X_new, learning_rate, step_count: predict_targets(
            X, y, X_new, learning_rate, step_count
        ),
        stages=[
            Stage(
                "one step",
                [make_case(Z_COLUMN, [[-1], [1]], 1)],
                "Start from zeros. The gradient is the mean of 2 × error × feature for a weight, "
                "and of 2 × error for the intercept.",
            ),
            Stage(
                "several steps",
                [make_case(Z_COLUMN, [[-1], [1]], 5)],
                "Compute the errors again in each step, from the current parameters.",
            ),
            Stage(
                "several features",
                [make_case([[-1, 1], [-1, -1], [1, -1], [1, 1]], [[1, -1], [-1, 1]], 5)],
                "Each column has its own weight. A matrix product gives all their derivatives.",
            ),
            Stage(
                "scaling",
                [make_case([[1, 50], [2, 20], [4, 90], [7, 60]], [[3, 10], [9, 70], [5, 45]], 5)],
                "Scale both `X` and `X_new` with the column means and standard deviations of `X`.",
            ),
        ],
        forbidden=[*SOLVERS, *NUMERICAL_DERIVATIVES, "standardize", "StandardScaler"],
        mistakes=[
            Mistake(
                lambda X, y, new, rate, steps: predict_targets(X, y, new, -rate, steps),
                WRONG_DIRECTION,
            ),
            Mistake(
                lambda X, y, new, rate, steps: predict_targets(X, y, new, rate / 2, steps),
                MISSING_FACTOR,
            ),
            Mistake(
                lambda X, y, new, rate, steps: predict_targets(X, y, new, rate * len(y), steps),
                SUM_NOT_MEAN,
            ),
            Mistake(
                lambda X, y, new, rate, steps: predict_targets(X, y, new, rate, 1),
                "You take only one step. Is your `return` inside the loop?",
            ),
            Mistake(
                partial(
                    predict_targets,
                    scale=lambda rows, X: (rows - X.mean(axis=0)) / X.std(axis=0, ddof=1),
                ),
                "Your standard deviation divides by n − 1. Use NumPy's default, which divides by "
                "n.",
            ),
            Mistake(
                lambda X, y, *rest: predict_targets(X, y - y.mean(), *rest),
                "The intercept has no effect. Update it in each step, and add it to the "
                "predictions.",
            ),
            Mistake(
                partial(predict_targets, scale=lambda rows, X: rows),
                "The features are not scaled. Convert each column to z-scores.",
            ),
            Mistake(
                partial(
                    predict_targets,
                    scale=lambda rows, X: (rows - rows.mean(axis=0)) / rows.std(axis=0),
                ),
                "You scale `X_new` with its own means and standard deviations. Use those of `X`.",
            ),
            Mistake(
                partial(predict_targets, scale=lambda rows, X: (rows - X.mean()) / X.std()),
                "Each column needs its own mean and standard deviation. Use `axis=0`.",
            ),
        ],
        hints=[
            "Store the column means and standard deviations of `X`. You need them twice.",
            "In a loop, compute the errors from the z-scores `Z`. The gradient of the weights is "
            "`2 * Z.T @ errors` divided by n. The gradient of the intercept is 2 times the mean "
            "error.",
        ],
        success_message="You have written linear regression by gradient descent.",
    ),
}
