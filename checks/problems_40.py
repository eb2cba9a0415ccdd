"""Problem generators for lesson 40: automatic differentiation."""

import numpy as np

from mlcourse.problems import (
    Kind,
    Problem,
    create_choice_problem,
    create_number_problem,
    format_code,
    format_vector,
    redraw_unless,
    register_generator,
)

# Each operation: the name of its input, its valid rule, and (bug, cause) pairs.
BACKWARD_RULES = {
    "a * b": (
        "a",
        "g * b",
        [
            ("g * a", "The rule for one factor uses the other factor."),
            ("b", "A rule must multiply by the gradient at the output."),
        ],
    ),
    "a @ b": (
        "b",
        "a.T @ g",
        [
            ("a @ g", "The rule needs the transpose of the other matrix."),
            ("g @ a.T", "In the rule for the right matrix, `g` is on the right."),
        ],
    ),
    "a - b": (
        "b",
        "-g",
        [
            ("g", "A larger `b` gives a smaller output, so the sign changes."),
            ("-g * b", "The derivative of a subtraction does not depend on its inputs."),
        ],
    ),
    "a ** 2": (
        "a",
        "g * 2 * a",
        [
            ("g * a", "`a` is both factors, so it receives two terms."),
            ("2 * a", "A rule must multiply by the gradient at the output."),
        ],
    ),
    "a + row": (
        "row",
        "g.sum(axis=0)",
        [
            ("g.mean(axis=0)", "Each use of the row sends one term, and the terms are added."),
            ("g.sum(axis=1)", "Broadcasting repeats the row along axis 0, so sum over that axis."),
        ],
    ),
}


@register_generator(Kind.BY_HAND, "The backward pass of a small graph")
def generate_graph_gradient(rng: np.random.Generator) -> Problem:
    a, b, c = map(int, rng.choice([-5, -4, -3, -2, 2, 3, 4, 5, 6], size=3, replace=False))
    name, other = ("a", b) if rng.integers(2) else ("b", a)
    own = a if name == "a" else b
    reuses_product = bool(rng.integers(2))
    u = a * b
    v = u + c
    if reuses_product:
        last_step, at_v, at_u = "L = v \\times u", u, u + v
        terms = [at_v * other, v * other]
        working = (
            f"The last operation sends {u} to $v$ and {v} to $u$. The addition sends {u} to $u$ "
            f"too, so the gradient at $u$ is {at_u}. Multiply it by the other factor, {other}."
        )
    else:
        last_step, at_v = f"L = v \\times {name}", own
        terms = [at_v * other, v]
        working = (
            f"The last operation sends {own} to $v$ and {v} to ${name}$. The addition passes "
            f"{own} to $u$, which sends {terms[0]} to ${name}$. Add the two terms."
        )
    redraw_unless(all(terms))
    return create_number_problem(
        f"A program starts from $a = {a}$, $b = {b}$ and $c = {c}$. It computes "
        f"$u = a \\times b$, then $v = u + c$, and then ${last_step}$. What is the gradient at "
        f"${name}$, the derivative of $L$ with respect to ${name}$?",
        sum(terms),
        decimals=0,
        mistakes=[
            *[(term, "This is one path only. Add the terms of both paths.") for term in terms],
            (terms[0] * terms[1], "Multiply along one path, but add the terms of different paths."),
        ],
        explanation=f"The forward pass gives $u = {u}$ and $v = {v}$. {working} "
        f"The result is {sum(terms)}.",
    )


@register_generator(Kind.BY_HAND, "A step of Adam")
def generate_adam_step(rng: np.random.Generator) -> Problem:
    first, second = map(int, rng.choice([-9, -7, -6, -4, -2, 1, 3, 5, 8], size=2, replace=False))
    learning_rate = float(rng.choice([0.2, 0.5, 1, 2]))
    m = 0.09 * first + 0.1 * second
    s = 0.000999 * first**2 + 0.001 * second**2
    corrected_m, corrected_s = m / 0.19, s / 0.001999
    change = -learning_rate * corrected_m / np.sqrt(corrected_s)
    return create_number_problem(
        "Adam starts from $m = s = 0$, and uses $m \\leftarrow 0.9m + 0.1g$ and "
        "$s \\leftarrow 0.999s + 0.001g^2$, with bias correction. The learning rate is "
        f"{learning_rate:g}. A parameter has the gradient {first} in step 1, and {second} in "
        "step 2. By how much does the parameter change in step 2? A decrease is negative. "
        "Do not round $m$ or $s$.",
        change,
        decimals=3,
        tolerance=0.002,
        mistakes=[
            (-change, "The step is subtracted from the parameter."),
            (-learning_rate * m / np.sqrt(s), "Apply the bias correction to $m$ and to $s$."),
            (-learning_rate * corrected_m / corrected_s, "Divide by the square root of $s$."),
            (-learning_rate * np.sign(second), "Keep $m$ and $s$ from the first step."),
        ],
        explanation=f"After two steps, $m = {m:.2f}$ and $s = {s:.6f}$. Divide them by "
        f"$1 - 0.9^2$ and $1 - 0.999^2$, which gives {corrected_m:.4f} and {corrected_s:.4f}. "
        f"The change is $-{learning_rate:g} \\times ({corrected_m:.4f}) / "
        f"\\sqrt{{{corrected_s:.4f}}} = {change:.3f}$.",
    )


@register_generator(Kind.DATA, "The gradient at a broadcast parameter")
def generate_broadcast_gradient(rng: np.random.Generator) -> Problem:
    axis = int(rng.integers(2))
    X, Y = rng.uniform(-3, 3, size=(2, 4, 4)).round(1)
    scale = rng.uniform(1.2, 3, size=(1, 4) if axis == 0 else (4, 1)).round(1)
    index = int(rng.integers(4))
    errors = X * scale - Y
    terms = 2 * errors * X / X.size
    answer = terms.sum(axis)[index]
    element = f"[0, {index}]" if axis == 0 else f"[{index}, 0]"
    return create_number_problem(
        f"`X` and `Y` are generated 4 × 4 matrices, and `scale` has the shape {scale.shape}. "
        "The loss is `((X * scale - Y) ** 2).mean()`. What is its derivative with respect to "
        f"`scale{element}`? You may use `Tensor` from `course_lib.autograd`.",
        answer,
        decimals=3,
        mistakes=[
            (answer * X.size, "The loss is a mean of 16 elements, not their sum."),
            (answer / 4, "Add the four terms of this element. Do not average them."),
            (terms.sum(1 - axis)[index], "Sum over the axis that broadcasting repeats."),
            (answer / 2, "The derivative of a square has the factor 2."),
        ],
        explanation="Broadcasting uses this element four times. Each use sends back 2 times its "
        "error times its entry of `X`, divided by 16. These terms are "
        f"{format_vector(terms.take(index, 1 - axis))}, and their sum is {answer:.3f}.",
        data={"X": X, "Y": Y, "scale": scale},
        solution_code="from course_lib.autograd import Tensor\n\n"
        "parameter = Tensor(scale)\n"
        "((X * parameter - Y) ** 2).mean().backward()\n"
        f"answer = parameter.gradient{element}",
    )


@register_generator(Kind.BUG, "A backward rule that fails its gradient check")
def generate_rule_bug(rng: np.random.Generator) -> Problem:
    operations = map(str, rng.choice(list(BACKWARD_RULES), size=4, replace=False))
    rules = {operation: BACKWARD_RULES[operation][1] for operation in operations}
    faulty = str(rng.choice(list(rules)))
    _, valid, bugs = BACKWARD_RULES[faulty]
    rules[faulty], cause = bugs[rng.integers(len(bugs))]
    lines = [
        f"# output = {operation}\n{BACKWARD_RULES[operation][0]}_gradient = {rule}"
        for operation, rule in rules.items()
    ]
    return create_choice_problem(
        rng,
        "`a` and `b` are square matrices, `row` is a vector, and `g` is the gradient at the "
        "output. Each line is the backward rule for one input of an operation."
        + format_code("\n".join(lines))
        + "One rule is wrong. Which operation does it belong to?",
        f"`{faulty}`",
        wrong=[
            (f"`{operation}`", f"This rule is right. Read the rule of `{faulty}`. {cause}")
            for operation in rules
            if operation != faulty
        ],
        explanation=f"{cause} The rule should be `{valid}`.",
    )
