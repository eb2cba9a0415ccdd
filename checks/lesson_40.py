"""Checks for lesson 40: automatic differentiation."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from course_lib.autograd import Tensor, sort_graph, sum_to_shape
from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)

MISSING_G = "A rule must use `g`, the gradient at the output. Multiply each derivative by it."
OVERWRITTEN = "A value that is used twice keeps only one term. Add each term to its gradient."
OWN_VALUE = "In a product, the rule for one input uses the value of the other input."
FORBIDDEN = ["Tensor", "numerical_gradient"]
RULES: dict[str, Callable] = {
    "add": lambda g, a, b: (g, g),
    "multiply": lambda g, a, b: (g * b, g * a),
    "matmul": lambda g, a, b: (g @ b.T, a.T @ g),
}


def make_arrays(*shapes: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(3)
    return tuple(rng.choice([-3.0, -2, 2, 3, 4, 5], shape) for shape in shapes)


def create_operation(forward: Callable, backward: Callable) -> Callable:
    """`forward(a, b)` gives the value, and `backward(g, a, b)` gives both gradients."""
    return lambda a, b: Tensor(
        forward(a.value, b.value),
        (a, lambda g: backward(g, a.value, b.value)[0]),
        (b, lambda g: backward(g, a.value, b.value)[1]),
    )


class ArrayHolder(Tensor):
    """An operand without arithmetic, so that an operation cannot delegate to the library."""

    def reject_arithmetic(self, *operands: Any) -> Any:
        raise TypeError(
            "`a` and `b` are tensors. Compute with their arrays, `a.value` and `b.value`"
        )

    __add__ = __radd__ = __mul__ = __rmul__ = __matmul__ = __rmatmul__ = reject_arithmetic
    T = property(reject_arithmetic)


def run_operation(operation: Callable, a: np.ndarray, b: np.ndarray, g: np.ndarray) -> Any:
    """Return the output's value, and the gradient that its rules send to each operand."""
    operands = {"a": ArrayHolder(a), "b": ArrayHolder(b)}
    output = operation(*operands.values())
    if output is ... or output is None:
        return output
    if not hasattr(output, "inputs"):
        raise TypeError("return a `Tensor` that holds the value and the two rules")
    rules = {id(pair[0]): pair[1] for pair in output.inputs if isinstance(pair, tuple)}
    results = {"value": output.value}
    for name, operand in operands.items():
        if id(operand) not in rules:
            raise TypeError(f"the `Tensor` needs a pair `({name}, rule)` among its arguments")
        results[f"gradient at {name}"] = rules[id(operand)](g)
    return ... if any(result is ... for result in results.values()) else results


def run_rules(apply_rules: Callable, formula: str, a: float, b: float) -> list:
    """Return the gradients at `a` and `b` after `apply_rules` on the graph of `formula`."""
    left, right = Tensor(a), Tensor(b)
    product = left * right
    losses = {
        "a * b": product,
        "(a * b) * a": product * left,
        "(a * b + b) * (a * b)": (product + right) * product,
    }
    ordered = sort_graph(losses[formula])
    for tensor in ordered:
        tensor.gradient = np.array(float(tensor is ordered[-1]))
    apply_rules(ordered)
    return [left.gradient, right.gradient]


def create_backward_pass(update: Callable) -> Callable:
    def apply_rules(ordered: list[Tensor]) -> None:
        for tensor in reversed(ordered):
            for source, rule in tensor.inputs:
                source.gradient = update(source, rule, tensor)

    return apply_rules


def reduce_gradient(
    gradient: np.ndarray,
    shape: tuple[int, ...],
    reduce_added: Callable = lambda g: g.sum(axis=0),
    reduce_repeated: Callable = lambda g, axis: g.sum(axis=axis, keepdims=True),
) -> np.ndarray:
    while gradient.ndim > len(shape):
        gradient = reduce_added(gradient)
    for axis, length in enumerate(shape):
        if length == 1:
            gradient = reduce_repeated(gradient, axis)
    return gradient


def average_to_shape(gradient: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return sum_to_shape(gradient, shape) * np.prod(shape) / gradient.size


def select_rows(indices: np.ndarray, row_count: int) -> np.ndarray:
    """A matrix whose entry (row, position) is 1 if `indices[position]` is that row."""
    return np.eye(row_count)[indices].T


def assign_rows(g: np.ndarray, indices: np.ndarray, row_count: int) -> np.ndarray:
    gradient = np.zeros((row_count, g.shape[1]))
    gradient[indices] = g
    return gradient


def create_line_gradient(compute_loss: Callable) -> Callable:
    def compute_gradient(slope: float, intercept: float, x: np.ndarray, y: np.ndarray) -> tuple:
        weight, bias = Tensor(slope), Tensor(intercept)
        compute_loss(weight * x + bias - y).backward()
        return weight.gradient, bias.gradient

    return compute_gradient


compute_robust_gradient = create_line_gradient(lambda e: (1 + e**2).log().mean())


def differentiate_program(
    inputs: list[np.ndarray],
    steps: list[tuple[str, int, int]],
    rules: dict[str, Callable] = RULES,
    accumulate: Callable = np.add,
    reduce: Callable = sum_to_shape,
    order: Callable = reversed,
    seed: Callable = np.ones_like,
) -> list[np.ndarray]:
    """The defaults give the correct method."""
    values = list(inputs)
    for operation, i, j in steps:
        values.append(getattr(np, operation)(values[i], values[j]))
    gradients = [*map(np.zeros_like, values[:-1]), seed(values[-1])]
    for output, (operation, i, j) in order(list(enumerate(steps, start=len(inputs)))):
        for index, term in zip([i, j], rules[operation](gradients[output], values[i], values[j])):
            gradients[index] = accumulate(gradients[index], reduce(term, values[index].shape))
    return gradients[: len(inputs)]


def make_program(shapes: list[tuple[int, ...]], *steps: tuple[str, int, int]) -> tuple:
    return list(make_arrays(*shapes)), list(steps)


TURNS: dict[str, Exercise] = {
    "40.T1": FunctionExercise(
        reference=create_operation(np.multiply, RULES["multiply"]),
        run=run_operation,
        cases=[make_arrays((2,), (2,), (2,)), make_arrays((2, 3), (2, 3), (2, 3))],
        forbidden=["multiply_elements", "numerical_gradient"],
        mistakes=[
            Mistake(create_operation(np.multiply, lambda g, a, b: (g * a, g * b)), OWN_VALUE),
            Mistake(create_operation(np.multiply, lambda g, a, b: (b, a)), MISSING_G),
            Mistake(create_operation(np.multiply, lambda g, a, b: (a, b)), MISSING_G),
            Mistake(create_operation(np.multiply, lambda g, a, b: (g * b, g * b)), OWN_VALUE),
            Mistake(create_operation(np.multiply, lambda g, a, b: (g * a, g * a)), OWN_VALUE),
            Mistake(
                create_operation(np.multiply, RULES["add"]),
                "These are the rules for addition. Multiply `g` by the value of the other input.",
            ),
            Mistake(
                create_operation(np.multiply, lambda g, a, b: (g * a * b, g * a * b)),
                "Each rule multiplies `g` by one input, not by the whole product.",
            ),
            Mistake(
                create_operation(np.multiply, lambda g, a, b: (g + b, g + a)),
                "The chain rule multiplies. Use `*` between `g` and the other input.",
            ),
            Mistake(
                create_operation(np.add, RULES["multiply"]),
                "The rules are right, but the value is a sum. It must be the product.",
            ),
            Mistake(
                create_operation(np.matmul, RULES["multiply"]),
                "Multiply element by element, with `*` and not with `@`.",
            ),
        ],
        hints=[
            "If `a` increases by 0.001, the product increases by 0.001 times `b`.",
            "The product is `a.value * b.value`. The rule for `a` multiplies `g` by `b.value`.",
        ],
        success_message="An operation computes its value now, and stores its rules for later.",
    ),
    "40.T2": FunctionExercise(
        reference=create_backward_pass(lambda s, rule, t: s.gradient + rule(t.gradient)),
        run=run_rules,
        cases=[("a * b", 2, 5), ("(a * b) * a", 2, 5), ("(a * b + b) * (a * b)", 3, -2)],
        forbidden=["apply_rules", "run_backward", "backward"],
        mistakes=[
            Mistake(create_backward_pass(update), message)
            for update, message in [
                (lambda s, rule, t: rule(t.gradient), OVERWRITTEN),
                (
                    lambda s, rule, t: s.gradient + rule(t.value),
                    "A rule needs the gradient at the output, `tensor.gradient`, not its value.",
                ),
                (
                    lambda s, rule, t: rule(t.value),
                    "Give the rule `tensor.gradient`, and add the result to `source.gradient`.",
                ),
                (
                    lambda s, rule, t: s.gradient + rule(s.value),
                    "A rule needs the gradient at the output, not the value of the source.",
                ),
                (
                    lambda s, rule, t: s.gradient + rule(s.gradient),
                    "Every gradient stays 0. Give the rule `tensor.gradient`, and add its result "
                    "to `source.gradient`.",
                ),
                (
                    lambda s, rule, t: s.gradient + t.gradient,
                    "You do not call the rule. Apply it to `tensor.gradient`.",
                ),
                (
                    lambda s, rule, t: t.gradient + rule(t.gradient),
                    "Add the term to the gradient of `source`, not to the gradient of `tensor`.",
                ),
                (
                    lambda s, rule, t: s.gradient + rule(t.gradient) * t.gradient,
                    "The rule already multiplies by the gradient at the output. Do not repeat "
                    "that.",
                ),
                (
                    lambda s, rule, t: s.gradient + rule(1),
                    "Only the gradient at the loss is 1. Give the rule `tensor.gradient`.",
                ),
            ]
        ],
        hints=[
            "`rule` is a function. It needs the gradient at the output, and `tensor` is the "
            "output.",
            "Compute `rule(tensor.gradient)`, and add it to what `source.gradient` already holds.",
        ],
        success_message="This loop is the backward pass of every model in the next lessons.",
    ),
    "40.T3": FunctionExercise(
        reference=lambda gradient, shape: sum_to_shape(gradient, shape),
        cases=[
            (*make_arrays(output_shape), shape)
            for output_shape, shape in [
                ((2, 3), (3,)),
                ((2, 3), (2, 1)),
                ((2, 3), (1, 3)),
                ((2, 3), (2, 3)),
                ((2, 2, 3, 2), (3, 1)),
                ((2, 3, 4), (3, 4)),
            ]
        ],
        forbidden=["sum_to_shape"],
        mistakes=[
            Mistake(
                average_to_shape, "Each use of an element sends one term. Use sums, not means."
            ),
            Mistake(
                partial(reduce_gradient, reduce_added=lambda g: g.sum(axis=-1)),
                "Broadcasting adds its new axes at the front. In the first loop, sum over axis 0.",
            ),
            Mistake(
                partial(reduce_gradient, reduce_added=lambda g: g.sum(axis=1)),
                "In the first loop, sum over axis 0, which is the first axis.",
            ),
            Mistake(
                partial(reduce_gradient, reduce_added=np.sum),
                "Without `axis`, `sum` adds all the elements. In the first loop, use `axis=0`.",
            ),
            Mistake(
                partial(reduce_gradient, reduce_added=lambda g: g[0]),
                "You keep only the first row. Add all the rows.",
            ),
            Mistake(
                partial(reduce_gradient, reduce_repeated=lambda g, axis: g.sum(axis)),
                "An axis of length 1 must remain. In the second loop, use `keepdims=True`.",
            ),
            Mistake(
                partial(reduce_gradient, reduce_repeated=lambda g, _: g.sum(keepdims=True)),
                "In the second loop, sum over one axis only, with `axis=axis`.",
            ),
            *[
                Mistake(
                    partial(
                        reduce_gradient,
                        reduce_repeated=lambda g, _, fixed=fixed: g.sum(fixed, keepdims=True),
                    ),
                    "The axis of length 1 can be any axis. In the second loop, use `axis=axis`.",
                )
                for fixed in [0, 1]
            ],
        ],
        hints=[
            "Both lines call `gradient.sum`. They differ in the axis, and in whether it remains.",
            "The first line uses `axis=0`. The second uses `axis=axis` and `keepdims=True`.",
        ],
        success_message="Every gradient now has the shape of its value.",
    ),
    "40.T4": FunctionExercise(
        reference=create_operation(np.matmul, RULES["matmul"]),
        run=run_operation,
        cases=[make_arrays((2, 2), (2, 2), (2, 2)), make_arrays((2, 3), (3, 4), (2, 4))],
        forbidden=["multiply_matrices", "numerical_gradient"],
        mistakes=[
            Mistake(
                create_operation(np.multiply, RULES["matmul"]),
                "The value is a matrix product. Use `@`, not `*`.",
            ),
            *[
                Mistake(create_operation(np.matmul, backward), message)
                for backward, message in [
                    (
                        lambda g, a, b: (g @ b, a @ g),
                        "Each rule needs the transpose of the other input.",
                    ),
                    (
                        lambda g, a, b: (g @ b, g @ a),
                        "Each rule needs a transpose, and in the rule for `b`, `g` is on the "
                        "right.",
                    ),
                    (lambda g, a, b: (g @ b, a.T @ g), "The rule for `a` needs `b.value.T`."),
                    (lambda g, a, b: (g @ b.T, a @ g), "The rule for `b` needs `a.value.T`."),
                    (
                        lambda g, a, b: (g @ b.T, g @ a.T),
                        "The order of a matrix product matters. For `b`, `g` is on the right.",
                    ),
                    (
                        lambda g, a, b: (b.T @ g, a.T @ g),
                        "The order of a matrix product matters. For `a`, `g` is on the left.",
                    ),
                    (
                        lambda g, a, b: (g @ b.T, g.T @ a),
                        "The gradient at `b` is transposed. It must have the shape of `b`.",
                    ),
                    (
                        lambda g, a, b: (a.T @ g, g @ b.T),
                        "The two rules are swapped. The rule for `a` uses the value of `b`.",
                    ),
                    (
                        lambda g, a, b: (g @ a.T, b.T @ g),
                        OWN_VALUE,
                    ),
                    (
                        RULES["multiply"],
                        "These rules are for `*`. A matrix product needs `@` and a transpose.",
                    ),
                    (
                        lambda g, a, b: (g * b.T, a.T * g),
                        "The rules are matrix products too. Use `@`, not `*`.",
                    ),
                ]
            ],
        ],
        hints=[
            "Copy the form of `multiply_elements`. In the table, `H` is `a.value` and `V` is "
            "`b.value`.",
            "The value is `a.value @ b.value`. The pair for `a` is `(a, lambda g: g @ b.value.T)`.",
        ],
        success_message="You write this rule once, and every layer of every network uses it.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "40.1": ValueExercise(
        expected=[3, 12, 14],
        item_names=["the gradient at u", "the gradient at a", "the gradient at b"],
        mistakes=[
            *[
                Mistake([3, at_a, at_b], "Both a and b are used twice. Add the two terms of each.")
                for at_a in [9, 3]
                for at_b in [6, 8]
            ],
            Mistake([3, 9, 14], "The addition also sends a term directly to a."),
            Mistake([3, 3, 14], "The first multiplication also sends a term to a."),
            Mistake([3, 12, 6], "The last multiplication also sends a term directly to b."),
            Mistake([3, 12, 8], "The first multiplication also sends a term to b."),
            Mistake([3, 6, 10], MISSING_G),
            Mistake([8, 24, 27], OWN_VALUE),
            Mistake([3, 9, 17], OWN_VALUE),
            Mistake([3, 27, 48], "Multiply along one path, but add the terms of different paths."),
            Mistake([6, 2, 3], "These are the values. Give the gradients at them."),
            Mistake([1, 4, 2], "These are the gradients of v. Start the backward pass at L."),
            Mistake([72, 288, 336], "The gradient at L is 1, not the value of L."),
        ],
        hints=[
            "Compute u and v first. Then start from the gradient 1 at L, and go backwards.",
            "L sends b to v, and v to b. The addition sends its gradient to u and to a. Then u "
            "sends one more term to a, and one more to b.",
        ],
        success_message="A value that is used twice receives two terms.",
    ),
    "40.2": FunctionExercise(
        reference=lambda g, a, b: (g / b, -g * a / b**2),
        cases=[make_arrays((3,), (3,), (3,)), make_arrays((2, 3), (2, 3), (2, 3))],
        forbidden=FORBIDDEN,
        allow_loops=False,
        mistakes=[
            Mistake(lambda g, a, b: (1 / b, -a / b**2), MISSING_G),
            Mistake(lambda g, a, b: (g / b, -a / b**2), MISSING_G),
            Mistake(lambda g, a, b: (1 / b, -g * a / b**2), MISSING_G),
            Mistake(lambda g, a, b: (g / b, g * a / b**2), "The rule for `b` needs a minus sign."),
            Mistake(lambda g, a, b: (g / b, -g / b**2), "The rule for `b` needs the factor `a`."),
            Mistake(
                lambda g, a, b: (g / b, -g * a / b), "In the rule for `b`, square the divisor."
            ),
            *[
                Mistake(
                    answer, "The output is `a` times `1 / b`. So the rule for `a` divides by `b`."
                )
                for answer in [
                    lambda g, a, b: (g * b, -g * a / b**2),
                    lambda g, a, b: (g, -g * a / b**2),
                ]
            ],
            *[
                Mistake(answer, "The rule for `b` needs both `a` and the derivative of `1 / b`.")
                for answer in [lambda g, a, b: (g / b, g / a), lambda g, a, b: (g / b, g * a)]
            ],
            Mistake(lambda g, a, b: (-g * a / b**2, g / b), "Return the gradient at `a` first."),
        ],
        hints=[
            "Write the division as `a * (1 / b)`, and use the rules for multiplication.",
            "For `a`, multiply `g` by `1 / b`. For `b`, multiply `g` by `a` and by the given "
            "derivative.",
        ],
        success_message="The library's division has these two rules.",
    ),
    "40.3": FunctionExercise(
        reference=lambda g, indices, row_count: select_rows(indices, row_count) @ g,
        cases=[
            (make_arrays((len(indices), 2))[0] / 2, np.array(indices), row_count)
            for indices, row_count in [([2, 0], 3), ([1, 0, 1], 3), ([3, 3, 0, 3, 0], 5)]
        ],
        forbidden=FORBIDDEN,
        mistakes=[
            Mistake(
                assign_rows,
                "A repeated index keeps only its last term. With an array of indices, `+=` does "
                "this too. Add the rows one at a time.",
            ),
            Mistake(
                lambda g, indices, count: assign_rows(g[::-1], indices[::-1], count),
                "A repeated index keeps only its first term. Add all its terms.",
            ),
            Mistake(
                lambda g, indices, count: (
                    select_rows(indices, count) @ (g / np.bincount(indices)[indices, None])
                ),
                "You average the terms of a repeated index. Add them.",
            ),
            Mistake(
                lambda g, indices, count: assign_rows(
                    g * np.bincount(indices)[indices, None], indices, count
                ),
                "Each use of a row has its own row of `g`. Add those rows; do not multiply one of"
                " them.",
            ),
            Mistake(
                lambda g, indices, count: select_rows(indices, count) @ g[indices],
                "The rows of `g` are in the order of `indices`. Row `k` belongs to `indices[k]`.",
            ),
            Mistake(
                lambda g, indices, count: select_rows(indices, indices.max() + 1) @ g,
                "The gradient needs `row_count` rows. A row that is not used gets zeros.",
            ),
        ],
        hints=[
            "What does a real text have that the indices `[2, 0]` do not have? Try `[1, 0, 1]`.",
            "Loop over `zip(indices, g)`, and add each row of `g` to its row of the gradient.",
        ],
        success_message="A row that is selected several times receives the sum of the terms.",
    ),
    "40.4": FunctionExercise(
        reference=compute_robust_gradient,
        cases=[(1.0, 0.5, *make_arrays((2,), (2,))), (-0.5, 2.0, *make_arrays((5,), (5,)))],
        forbidden=["numerical_gradient"],
        mistakes=[
            *[
                Mistake(create_line_gradient(compute_loss), message)
                for compute_loss, message in [
                    (lambda e: (1 + e**2).log().sum(), "The loss is a mean, not a sum."),
                    (
                        lambda e: (1 + e**2).mean().log(),
                        "Take the logarithm first, and then the mean.",
                    ),
                    (lambda e: (e**2).mean(), "The logarithm is missing."),
                    (lambda e: (e**2).log().mean(), "Add 1 to each square, inside the logarithm."),
                    (
                        lambda e: ((1 + e) ** 2).log().mean(),
                        "Square each error first, and then add 1.",
                    ),
                    (
                        lambda e: (1 + e * e.value).log().mean(),
                        "One factor uses `.value`, so the graph treats it as a constant.",
                    ),
                ]
            ],
            Mistake(
                lambda *case: compute_robust_gradient(*case)[::-1],
                "Return the derivative for the slope first.",
            ),
            Mistake(
                lambda *case: (None, None),
                "Both gradients are `None`. Call `backward()` on the loss before you read them.",
            ),
            Mistake(
                lambda slope, intercept, x, y: (slope, intercept),
                "These are the values. Return the `gradient` of each tensor.",
            ),
        ],
        hints=[
            "Make a `Tensor` for each of the two parameters. Then write the loss with them.",
            "Compute the errors, and then `(1 + errors**2).log().mean()`. Call `backward()` on "
            "that, and return the `gradient` of each parameter.",
        ],
        success_message="You wrote only the loss, and the graph gave its gradient.",
    ),
    "40.5": ValueExercise(
        expected=[0.9, 0.873366],
        decimals=3,
        item_names=["w after the first step", "w after the second step"],
        mistakes=[
            Mistake([0.683772, 0.570590], "Apply the bias correction to both m and s."),
            Mistake([0.6, 0.8], "That is gradient descent. Adam divides by the typical size."),
            Mistake([0.9, 1.0], "Keep m and s from the first step. They do not start at 0 again."),
            Mistake([0.9, 0.864209], "In the second step, the bias correction uses t = 2."),
            Mistake([0.975, 0.966576], "Divide by the square root of the corrected s."),
            Mistake([1.1, 1.126634], "Subtract the step from w."),
            Mistake([0.9, 0.806782], "The second gradient is negative. Keep its sign in m."),
            Mistake([0.9, 0.963255], "The numerator is the corrected m, not the last gradient."),
            Mistake([0.1, 0.026634], "These are the two steps. Give the value of w after each."),
            Mistake([0.9, 0.973366], "The second step starts from the result of the first."),
            Mistake([0.9, 0.926634], "The average m is still positive, so w decreases again."),
            Mistake([0.99, 0.984940], "Apply the bias correction to m too."),
            Mistake([-2.162278, -2.757975], "Apply the bias correction to s too."),
        ],
        hints=[
            "In each step, update m and s, correct both, and then update w. Keep the uncorrected "
            "m and s for the next step.",
            "After the first step, m = 0.4 and s = 0.016. In the second step, divide the new m "
            "by 1 − 0.9², and the new s by 1 − 0.999².",
        ],
        success_message="When recent gradients disagree, Adam takes a smaller step.",
    ),
    "40.6": ChoiceExercise(
        correct="c",
        wrong={
            "a": "That is the numerical gradient. Does `backward` ever change a parameter?",
            "b": "How many calls of `backward` gave the gradients of `W`, `b`, `V` and `c`?",
            "d": "The forward pass only stores the rules. When are they called?",
        },
        hints=[
            "Count how often the backward pass visits each tensor.",
            "Compare the work in the rules of a matrix product with the work in the product "
            "itself.",
        ],
        success_message="One backward pass gives the derivative for every parameter.",
    ),
    "40.7": ChoiceExercise(
        correct="a",
        wrong={
            "b": "Which operations are recorded: those on `weight`, or those on `weight.value`?",
            "c": "The cross-entropy is computed from the tensor, so it still sends a gradient.",
            "d": "A tensor plus a plain number is allowed. The number is a constant.",
        },
        hints=[
            "What kind of object is `np.sum(weight.value**2)`?",
            "What happens to a gradient when you add a constant to the loss?",
        ],
        success_message="A calculation on `.value` changes the loss, but not the gradient.",
    ),
    "40.8": MethodExercise(
        reference=lambda inputs, steps: differentiate_program(inputs, steps),
        stages=[
            Stage(
                "one operation",
                [make_program([(3,), (3,)], (name, 0, 1)) for name in ["multiply", "add"]],
                "The gradient at the last value is an array of ones. Return one gradient for "
                "each input, and no others.",
            ),
            Stage(
                "several operations",
                [make_program([(2,)] * 4, ("multiply", 0, 1), ("add", 2, 4), ("multiply", 5, 3))],
                "Go through the steps in reverse. The result of step `k` has the index "
                "`len(inputs) + k`.",
            ),
            Stage(
                "values that are used several times",
                [
                    make_program([(2,)] * 2, ("multiply", 0, 1), ("multiply", 2, 2)),
                    make_program([(2,)] * 2, ("multiply", 0, 1), ("add", 2, 0), ("add", 3, 2)),
                ],
                "Add each term to the gradient, also when `i` equals `j`. Give each value its "
                "own array of zeros.",
            ),
            Stage(
                "matrix products",
                [
                    make_program([(2, 2), (2, 2)], ("matmul", 0, 1)),
                    make_program([(2, 3), (3, 4)], ("matmul", 0, 1), ("multiply", 2, 2)),
                ],
                "Each rule is a matrix product of `g` and the transpose of the other input.",
            ),
            Stage(
                "broadcasting",
                [
                    make_program([(2, 3), (3,)], ("add", 0, 1), ("multiply", 2, 2)),
                    make_program([(2, 1), (1, 3), (2, 2, 3)], ("multiply", 0, 1), ("add", 3, 2)),
                ],
                "Sum each term over the added axes, and over the axes that had length 1.",
            ),
        ],
        forbidden=[*FORBIDDEN, "sum_to_shape"],
        mistakes=[
            Mistake(partial(differentiate_program, **options), message)
            for options, message in list[tuple[dict[str, Any], str]](
                [
                    ({"accumulate": lambda _, term: term}, OVERWRITTEN),
                    ({"order": iter}, "Apply the rules from the last step to the first."),
                    (
                        {"seed": np.copy},
                        "The gradient at the last value is 1, not the value itself.",
                    ),
                    (
                        {"seed": lambda value: np.ones_like(value) / value.size},
                        "The loss is a sum, not a mean. Start from an array of ones.",
                    ),
                    ({"rules": RULES | {"multiply": lambda g, a, b: (g * a, g * b)}}, OWN_VALUE),
                    ({"rules": RULES | {"multiply": lambda g, a, b: (b, a)}}, MISSING_G),
                    (
                        {"rules": RULES | {"matmul": lambda g, a, b: (g @ b, a @ g)}},
                        "Each rule of a matrix product needs the transpose of the other input.",
                    ),
                    (
                        {"reduce": lambda term, _: term},
                        "A gradient must have the shape of its value. Sum over the axes that "
                        "broadcasting added or repeated.",
                    ),
                    (
                        {"reduce": partial(reduce_gradient, reduce_repeated=lambda g, _: g)},
                        "Also sum over each axis that had length 1, with `keepdims=True`.",
                    ),
                    (
                        {"reduce": partial(reduce_gradient, reduce_repeated=np.sum)},
                        "An axis of length 1 must remain. Sum over it with `keepdims=True`.",
                    ),
                    (
                        {"order": lambda steps: steps[:0:-1]},
                        "The first step sends no gradient. Check where your reversed loop stops.",
                    ),
                    ({"reduce": average_to_shape}, "Undo broadcasting with sums, not with means."),
                ]
            )
        ],
        hints=[
            "Write two loops. The first computes all the values. The second goes through the "
            "steps in reverse, and fills a list of gradients with one array for each value.",
            "Start with zeros, and with ones for the last value. For each step, compute two terms "
            "from the gradient at its result. Reduce each to its input's shape, and add it.",
        ],
        success_message="You have written reverse-mode automatic differentiation.",
    ),
}
