"""Problem generators for lesson 44: a chat model."""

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

# Each line of the generation loop: its name, its valid expression, and (bug, cause) pairs.
GENERATION_LINES = [
    (
        "x",
        "run_model(new_ids, model, cache)",
        [
            (
                "run_model(new_ids, model, create_cache(model))",
                "A new cache at each step loses all the earlier tokens.",
            ),
            ("run_model(prompt_ids, model, cache)", "Only the first step reads the prompt."),
        ],
    ),
    (
        "last_row",
        "x[-1]",
        [
            ("x[0]", "The next token is predicted by the last row, not by the first."),
            ("x.mean(axis=0)", "The next token is predicted by the last row alone."),
        ],
    ),
    (
        "next_id",
        "int((last_row @ embedding.T).argmax())",
        [
            ("int(last_row.argmax())", "The row must be converted to logits first."),
            ("int((last_row @ embedding.T).max())", "The id is the index of the highest logit."),
        ],
    ),
    (
        "new_ids",
        "[next_id]",
        [
            ("new_ids + [next_id]", "The cache already holds the earlier tokens."),
            ("prompt_ids + [next_id]", "The cache already holds the prompt."),
        ],
    ),
]


@register_generator(Kind.BY_HAND, "RMS normalisation of one row")
def generate_rms_normalization(rng: np.random.Generator) -> Problem:
    x, gain = rng.integers(-9, 10, size=4), rng.integers(2, 6, size=4)
    index = int(rng.integers(4))
    redraw_unless(x[index] != 0 and x.std() > 0)
    mean_square, product = np.mean(x**2), x[index] * gain[index]
    answer = product / np.sqrt(mean_square)
    return create_number_problem(
        f"Apply RMS normalisation to the row {format_vector(x)}, with the gain "
        f"{format_vector(gain)}. Ignore the small constant. What is number {index + 1} of the "
        "result, counting from 1?",
        answer,
        decimals=2,
        mistakes=[
            (answer / gain[index], "Multiply by the gain."),
            (product / mean_square, "Take the square root of the mean square."),
            (answer / 2, "Use the mean of the squares, not their sum."),
            (
                (x[index] - x.mean()) / x.std() * gain[index],
                "This is layer normalisation. RMS normalisation does not subtract the mean.",
            ),
        ],
        explanation=f"The mean square is {mean_square:g}, so the RMS is {mean_square**0.5:.3f}. "
        f"Divide {x[index]} by it, and multiply by {gain[index]}, to get {answer:.2f}.",
    )


@register_generator(Kind.BY_HAND, "A dot product with rotary positions")
def generate_rotary_score(rng: np.random.Generator) -> Problem:
    query_length, key_length = rng.integers(2, 8, size=2)
    step = int(rng.choice([10, 15, 20, 25, 35]))
    key_position, distance = int(rng.integers(1, 9)), int(rng.integers(1, 7))
    query_position, product = key_position + distance, query_length * key_length
    answer = product * np.cos(np.radians(step * distance))
    return create_number_problem(
        f"A head has one pair of numbers, and each position rotates it by {step}°. Before the "
        f"rotation, the query at position {query_position} is ({query_length}, 0), and the key at "
        f"position {key_position} is ({key_length}, 0). What is their dot product after the "
        "rotation? Do not scale it.",
        answer,
        decimals=2,
        tolerance=0.03,
        mistakes=[
            (product, "The two vectors turn by different angles, so the dot product changes."),
            (
                product * np.cos(np.radians(step * query_position)),
                "The key is rotated too. Only the difference between the angles matters.",
            ),
            (
                product * np.cos(np.radians(step * (query_position + key_position))),
                "Both vectors turn in the same direction, so subtract the angles.",
            ),
            (product * np.cos(step * distance), "The angle is in degrees, not in radians."),
        ],
        explanation=f"The positions differ by {distance}, so the angle between the vectors is "
        f"{step * distance}°. A rotation keeps the lengths. So the dot product is {query_length} × "
        f"{key_length} × cos {step * distance}° = {answer:.2f}.",
    )


@register_generator(Kind.BY_HAND, "The size of a key-value cache")
def generate_cache_size(rng: np.random.Generator) -> Problem:
    block_count, token_count = int(rng.integers(12, 41)), 500 * int(rng.integers(2, 13))
    key_head_count, group_size = int(rng.choice([2, 4, 8])), int(rng.choice([3, 4, 6]))
    head_width = int(rng.choice([64, 128]))
    answer = 2 * block_count * key_head_count * token_count * head_width * 4 / 1e6
    return create_number_problem(
        f"A decoder has {block_count} blocks. Each has {key_head_count * group_size} query heads, "
        f"which share {key_head_count} heads of keys and values. Every head has the width "
        f"{head_width}, and one number needs 4 bytes. How many megabytes does the key-value cache "
        f"need for {token_count:,} tokens? One megabyte is 1,000,000 bytes.",
        answer,
        decimals=1,
        mistakes=[
            (answer * group_size, "The cache stores only the shared heads."),
            (answer / 2, "Count both the keys and the values."),
            (answer / block_count, "Each block has its own cache."),
            (answer / 4, "This counts the numbers. Each needs 4 bytes."),
        ],
        explanation=f"Each block stores two arrays of the shape ({key_head_count}, {token_count}, "
        f"{head_width}). Multiply their size by {block_count} blocks and 4 bytes: {answer:.1f} MB.",
    )


@register_generator(Kind.DATA, "The output of a gated feed-forward layer")
def generate_gated_output(rng: np.random.Generator) -> Problem:
    shapes = {"x": (3, 4), "gate": (4, 5), "up": (4, 5), "down": (5, 4)}
    data = {name: rng.uniform(-2, 2, size=shape).round(1) for name, shape in shapes.items()}
    x, gate, up, down = data.values()
    row, column = rng.integers(x.shape)
    g, u, weights = x[row] @ gate, x[row] @ up, down[:, column]
    hidden = g / (1 + np.exp(-g)) * u
    return create_number_problem(
        "`x` holds three generated tokens. `gate`, `up` and `down` are the matrices of a gated "
        "feed-forward layer. Its activation function is SiLU(g) = g × sigmoid(g). What is "
        f"`output[{row}, {column}]`, without the residual connection?",
        hidden @ weights,
        decimals=3,
        mistakes=[
            (g * u @ weights, "Apply SiLU to the product with `gate`."),
            (g * u / (1 + np.exp(-u)) @ weights, "SiLU belongs to `gate`, not to `up`."),
            (u / (1 + np.exp(-g)) @ weights, "This gate is a sigmoid. SiLU also multiplies by g."),
        ],
        explanation=f"For row {row}, `SiLU(x @ gate) * (x @ up)` is {format_vector(hidden)}. Its "
        f"dot product with column {column} of `down` is {hidden @ weights:.3f}.",
        data=data,
        solution_code="from course_lib.models import sigmoid\n\n"
        "hidden = (x @ gate) * sigmoid(x @ gate) * (x @ up)\n"
        f"answer = (hidden @ down)[{row}, {column}]",
    )


@register_generator(Kind.BUG, "A generation loop that writes the wrong tokens")
def generate_decoding_bug(rng: np.random.Generator) -> Problem:
    expressions = {name: valid for name, valid, _ in GENERATION_LINES}
    bug_name, valid, bugs = GENERATION_LINES[rng.integers(len(GENERATION_LINES))]
    expressions[bug_name], cause = bugs[rng.integers(len(bugs))]
    lines = [
        "cache, new_ids = create_cache(model), prompt_ids",
        f"for _ in range({rng.integers(5, 60)}):",
        *(f"    {name} = {expression}" for name, expression in expressions.items()),
        "    print(next_id)",
    ]
    return create_choice_problem(
        rng,
        "This loop should do greedy decoding with a key-value cache. `run_model` adds the given "
        "tokens to the cache, and returns one row for each of them. `embedding` is the embedding "
        f"table. Which line has a bug?\n\n{format_code('\n'.join(lines))}",
        f"The line that assigns `{bug_name}` in the loop",
        wrong=[
            (f"The line that assigns `{name}` in the loop", "This line is correct.")
            for name in expressions
            if name != bug_name
        ],
        explanation=f"{cause} The line must be `{bug_name} = {valid}`.",
    )
