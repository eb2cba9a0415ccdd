"""Problem generators for lesson 42: attention and the transformer."""

import numpy as np
from scipy.special import softmax

from mlcourse.problems import (
    Kind,
    Problem,
    create_bug_problem,
    create_number_problem,
    format_table,
    format_vector,
    redraw_unless,
    register_generator,
)

NO_SCALE = "Divide each dot product by the square root of the width of a query."
NO_MASK = "With the causal mask, a token uses only itself and earlier tokens."
# Each line of attention: its name, its valid expression, and (bug, cause) pairs.
ATTENTION_LINES = [
    (
        "products",
        "queries @ keys.T",
        [
            ("keys @ queries.T", "Each row must belong to one query."),
            ("queries @ values.T", "A query is compared with the keys, not with the values."),
        ],
    ),
    (
        "scores",
        "products / np.sqrt(keys.shape[1])",
        [
            ("products / keys.shape[1]", NO_SCALE),
            ("products / np.sqrt(keys.shape[0])", "Axis 0 counts the tokens. Use the width."),
        ],
    ),
    (
        "masked",
        "np.where(np.tri(len(keys)), scores, -np.inf)",
        [
            ("np.where(np.tri(len(keys)), scores, 0)", "A score of 0 gets a positive weight."),
            ("np.where(np.tri(len(keys)).T, scores, -np.inf)", NO_MASK),
        ],
    ),
    (
        "weights",
        "softmax(masked, axis=1)",
        [
            ("softmax(masked, axis=0)", "Each row of weights must add up to 1."),
            ("softmax(scores, axis=1)", "The softmax must read the masked scores."),
        ],
    ),
    (
        "outputs",
        "weights @ values",
        [
            ("weights @ keys", "The output is a weighted mean of the values."),
            ("weights.T @ values", "The weights of one output are a row, not a column."),
        ],
    ),
]
# Other valid forms, so that an unfamiliar line is not always the one with the bug.
EQUIVALENT_LINES = {
    "products": "(keys @ queries.T).T",
    "scores": "products * queries.shape[-1] ** -0.5",
    "masked": "scores + np.where(np.tri(len(keys)), 0, -np.inf)",
    "weights": "softmax(masked, axis=-1)",
}


@register_generator(Kind.BY_HAND, "The output of attention for one token")
def generate_attention_output(rng: np.random.Generator) -> Problem:
    query, keys = rng.integers(-1, 3, size=4), rng.integers(-1, 3, size=(4, 4))
    values = rng.choice(np.arange(1, 10) * 10, size=4, replace=False)
    position = int(rng.integers(1, 3))
    products = keys @ query
    allowed = products[: position + 1]
    redraw_unless(0 < np.ptp(allowed) <= 6)
    weights = softmax(allowed / 2)
    answer = weights @ values[: position + 1]
    rows = [[index, format_vector(keys[index]), values[index]] for index in range(4)]
    return create_number_problem(
        f"A text has four tokens. The query of token {position} is {format_vector(query)}. "
        "Each value is one number."
        + format_table(["token", "key", "value"], rows)
        + "Divide the dot products by the square root of the width, and use the causal mask. "
        f"What is the output of attention for token {position}? Keep four decimals in each step.",
        answer,
        decimals=1,
        mistakes=[
            (softmax(allowed) @ values[: position + 1], NO_SCALE),
            (softmax(products / 2) @ values, NO_MASK),
            (
                softmax(allowed[:-1] / 2) @ values[:position],
                "The causal mask allows a token to use itself too.",
            ),
        ],
        explanation=f"Token {position} may use the tokens 0 to {position}. Their dot products "
        f"are {format_vector(allowed)}, and we divide them by 2. The softmax gives the weights "
        f"{format_vector(weights)}. The weighted mean of the values is {answer:.1f}.",
    )


@register_generator(Kind.BY_HAND, "Layer normalisation of one token")
def generate_layer_normalization(rng: np.random.Generator) -> Problem:
    row = rng.integers(-6, 10, size=4)
    index, gain, bias = int(rng.integers(4)), int(rng.integers(2, 5)), int(rng.integers(1, 4))
    redraw_unless(row.var() > 1.5 and row.sum() % 2 == 0)
    centred = row[index] - row.mean()
    z_score = centred / row.std()
    return create_number_problem(
        f"One token has the row {format_vector(row)}. In layer normalisation, every gain is "
        f"{gain} and every bias is {bias}. The variance divides by the width; ignore the small "
        f"constant. What is the result at index {index}, counting from 0?",
        z_score * gain + bias,
        decimals=2,
        mistakes=[
            (centred / row.var() * gain + bias, "Divide by the square root of the variance."),
            (centred / row.std(ddof=1) * gain + bias, "The variance divides by 4, not by 3."),
            ((z_score + bias) * gain, "Multiply by the gain first, and then add the bias."),
            (z_score, "This is the z-score. Apply the gain and the bias."),
        ],
        explanation=f"The mean is {row.mean():g} and the variance is {row.var():g}. The z-score "
        f"of this entry is {z_score:.3f}. Multiplying by {gain} and adding {bias} gives "
        f"{z_score * gain + bias:.2f}.",
    )


@register_generator(Kind.DATA, "An attention weight in one head")
def generate_head_weight(rng: np.random.Generator) -> Problem:
    queries, keys = rng.uniform(-2, 2, size=(2, 5, 6)).round(1)
    head_count = int(rng.choice([2, 3]))
    head, row = int(rng.integers(head_count)), int(rng.integers(1, 4))
    column, head_width = int(rng.integers(row + 1)), 6 // head_count
    columns = slice(head * head_width, (head + 1) * head_width)
    products = keys[:, columns] @ queries[row, columns]
    allowed = products[: row + 1]
    scores = allowed / np.sqrt(head_width)
    answer = softmax(scores)[column]
    return create_number_problem(
        "`queries` and `keys` are generated, with one row for each of 5 tokens. Split their 6 "
        f"columns into {head_count} heads of neighbouring columns. Use scaled scores and the "
        f"causal mask. In head {head}, which attention weight does token {row} give to token "
        f"{column}? Count the heads and the tokens from 0.",
        answer,
        decimals=3,
        mistakes=[
            (softmax(allowed)[column], NO_SCALE),
            (softmax(allowed / np.sqrt(6))[column], "Scale with the width of one head."),
            (softmax(products / np.sqrt(head_width))[column], NO_MASK),
        ],
        explanation=f"This head has the columns {columns.start} to {columns.stop - 1}. The scaled "
        f"scores for the tokens 0 to {row} are {format_vector(scores)}. Entry {column} of their "
        f"softmax is {answer:.3f}.",
        data={"queries": queries, "keys": keys},
        solution_code="from course_lib.models import softmax\n\n"
        f"Q, K = [x.reshape(5, {head_count}, -1).swapaxes(0, 1) for x in [queries, keys]]\n"
        "scores = Q @ K.mT / np.sqrt(Q.shape[-1])\n"
        "weights = softmax(np.where(np.tri(5, dtype=bool), scores, -np.inf))\n"
        f"answer = weights[{head}, {row}, {column}]",
    )


@register_generator(Kind.BUG, "Causal attention with a wrong result")
def generate_attention_bug(rng: np.random.Generator) -> Problem:
    return create_bug_problem(
        rng,
        "`queries`, `keys` and `values` have the shape (token count, width). This code should "
        "compute attention with the causal mask. `np.tri(n)` is 1 on and below the diagonal.",
        ATTENTION_LINES,
        EQUIVALENT_LINES,
    )
