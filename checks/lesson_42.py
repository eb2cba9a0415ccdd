"""Checks for lesson 42: attention and the transformer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from course_lib.models import softmax
from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)

NO_SCALE = "Divide the scores by the square root of the width of a query."
NO_MASK = "The mask is not applied. Replace each forbidden score with `-np.inf`."
ZERO_SCORE = "A score of 0 still gets a positive weight. Replace a masked score with `-np.inf`."
LATE_MASK = "Apply the mask before the softmax, so that each row still adds up to 1."
WRONG_AXIS = "Each row of weights must add up to 1. Apply the softmax along the last axis."
TRANSPOSED_MASK = "The mask is transposed. A row may use the earlier columns, not the later ones."
NO_KEEPDIMS = "Use `keepdims=True`. Without it, broadcasting matches the results to the columns."
NO_SWAP = "`reshape` alone mixes different tokens. Divide each row first, and then swap the axes."
COLUMN_STATISTICS = "You normalise each column. Normalise each row, with `axis=-1`."
SAMPLE_VARIANCE = "The variance divides by the width, not by the width minus 1."

type Variants = list[tuple[dict[str, Any], str]]


def list_mistakes(function: Callable, variants: Variants) -> list[Mistake]:
    return [Mistake(partial(function, **options), message) for options, message in variants]


def make_arrays(*shapes: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(2)
    return tuple(rng.uniform(-2, 2, shape).round(1) for shape in shapes)


def compute_softmax(
    scores: np.ndarray,
    shift: Callable = lambda s: s.max(axis=-1, keepdims=True),
    total: Callable = lambda p: p.sum(axis=-1, keepdims=True),
    power: Callable = np.exp,
) -> np.ndarray:
    powers = power(scores - shift(scores))
    return powers / total(powers)


def mask_scores(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.where(mask, scores, -np.inf)


def compute_weights(scores: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return compute_softmax(mask_scores(scores, mask))


def attend(
    queries: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    mask: np.ndarray,
    multiply: Callable = lambda q, k: q @ k.mT,
    divisor: Callable = lambda q: np.sqrt(q.shape[-1]),
    weigh: Callable = compute_weights,
    combine: Callable = np.matmul,
) -> np.ndarray:
    return combine(weigh(multiply(queries, keys) / divisor(queries), mask), values)


def split_heads(x: np.ndarray, head_count: int) -> np.ndarray:
    return np.array(np.split(x, head_count, axis=1))


def normalize_layer(
    x: np.ndarray,
    gain: Any = 1,
    bias: Any = 0,
    mean: Callable = lambda x: x.mean(axis=-1, keepdims=True),
    divisor: Callable = lambda variance: np.sqrt(variance + 1e-5),
    variance: Callable | None = None,
) -> np.ndarray:
    centred = x - mean(x)
    return centred / divisor(variance(x) if variance else mean(centred**2)) * gain + bias


def compute_distances(token_count: int) -> np.ndarray:
    return np.subtract.outer(np.arange(token_count), np.arange(token_count))


def create_band(token_count: int, first: int, last: int) -> np.ndarray:
    """A mask of the pairs whose distance, row minus column, is from `first` to `last`."""
    return np.isin(compute_distances(token_count), range(first, last + 1))


def apply_causal_mask(weigh: Callable) -> Callable:
    return lambda scores: weigh(scores, np.tri(len(scores), dtype=bool))


def validate_previous_queries(queries: np.ndarray, token_count: int) -> str | None:
    scores = np.asarray(queries, dtype=float) / np.sqrt(token_count)
    weights = compute_weights(scores, np.tri(token_count, dtype=bool))
    for position, row in enumerate(weights[1:], start=1):
        if np.delete(row, position - 1).max() >= row[position - 1]:
            return (
                f"Token {position} does not prefer token {position - 1}. Its query, in row "
                f"{position}, needs its largest entry in column {position - 1}."
            )
        if not row[position - 1] >= 0.99:
            return (
                f"Token {position} gives the previous token a weight of only "
                f"{np.floor(1000 * row[position - 1]) / 1000}. The direction is right. "
                "Make the queries longer."
            )
    return None


def run_block(
    x: np.ndarray,
    weights: dict[str, np.ndarray],
    head_count: int,
    normalize: Callable = normalize_layer,
    split: Callable = split_heads,
    merge: Callable = np.hstack,
    activation: Callable = lambda hidden: np.maximum(hidden, 0),
    residual: Callable = lambda x, normalized: x,
    feed_forward_input: Callable = lambda old, new: new,
    project: Callable = np.matmul,
    first_residual: Callable | None = None,
    **attention_options: Any,
) -> np.ndarray:
    """The defaults give the correct method."""
    parts = [split(part, head_count) for part in np.hsplit(normalize(x) @ weights["qkv"], 3)]
    heads = attend(parts[0], parts[1], parts[2], np.tri(len(x), dtype=bool), **attention_options)
    attended = (first_residual or residual)(x, normalize(x))
    attended = attended + project(merge(heads), weights["output"])
    normalized = normalize(feed_forward_input(x, attended))
    return residual(attended, normalized) + activation(normalized @ weights["up"]) @ weights["down"]


def make_block_case(token_count: int, head_count: int, output_scale: int = 1) -> tuple:
    qkv, output, up, down, x = make_arrays((6, 18), (6, 6), (6, 5), (5, 6), (token_count, 6))
    weights = {"qkv": qkv / 2, "output": output * output_scale, "up": up, "down": down}
    return x, weights, head_count


WEIGHT_MISTAKES: list[tuple[Callable, str]] = [
    (lambda scores, mask: softmax(scores), NO_MASK),
    (lambda scores, mask: softmax(scores * mask), ZERO_SCORE),
    (lambda scores, mask: softmax(scores) * mask, LATE_MASK),
    (lambda scores, mask: softmax(mask_scores(scores, mask), axis=-2), WRONG_AXIS),
    (lambda scores, mask: compute_weights(scores, mask.T), TRANSPOSED_MASK),
    (
        lambda scores, mask: compute_weights(scores, ~mask),
        "The mask is inverted. Keep the scores where it is `True`.",
    ),
    (
        lambda scores, mask: compute_softmax(np.where(mask, scores, np.inf)),
        "A masked score must be minus infinity, `-np.inf`.",
    ),
]
ATTENTION_VARIANTS: Variants = [
    *[({"weigh": weigh}, message) for weigh, message in WEIGHT_MISTAKES],
    ({"divisor": lambda q: 1}, NO_SCALE),
    (
        {"divisor": lambda q: q.shape[-1]},
        "Divide by the square root of the width, not by the width.",
    ),
    (
        {"divisor": lambda q: q.shape[-1] ** -0.5},
        "Divide by the square root. Do not multiply by it.",
    ),
    (
        {"divisor": lambda q: np.sqrt(q.shape[-2])},
        "You scale with the number of tokens. Use the width, `queries.shape[-1]`.",
    ),
    (
        {"divisor": lambda q: np.sqrt(len(q))},
        "The first axis is not the width. Use `queries.shape[-1]`.",
    ),
    (
        {"multiply": lambda q, k: k @ q.mT},
        "The scores are transposed. Each row belongs to one query, so the queries are on the left.",
    ),
    ({"weigh": np.multiply}, "The softmax is missing. It converts the scores to weights."),
]

TURNS: dict[str, Exercise] = {
    "42.T1": FunctionExercise(
        reference=lambda scores: softmax(scores),
        cases=[
            (np.array([[2.0, 1, 0], [0, 0, 4]]),),
            (np.array([[1.0, 3], [0, 1]]),),
            (np.array([2.0, 1, 0]),),
            make_arrays((2, 2, 3)),
            (np.array([[1000.0, 999, 990], [-1000, -1001, -1002]]),),
        ],
        forbidden=["softmax"],
        allow_loops=False,
        mistakes=list_mistakes(
            compute_softmax,
            [
                (
                    {"shift": lambda s: 0},
                    "A large score makes `np.exp` overflow. Use the shifted scores.",
                ),
                ({"shift": np.max}, "Subtract the maximum of each row, not of the whole array."),
                ({"shift": lambda s: s.max(axis=-1)}, NO_KEEPDIMS),
                ({"total": lambda p: p.sum(axis=-1)}, NO_KEEPDIMS),
                ({"total": np.sum}, "Divide by the sum of each row, not of the whole array."),
                (
                    {"shift": np.max, "total": np.sum},
                    "Give `max` and `sum` the argument `axis=-1`.",
                ),
                ({"total": lambda p: 1}, "Divide the powers by the sum of their row."),
                ({"power": np.positive}, "Apply `np.exp` to the shifted scores."),
                ({"total": lambda p: p.sum(axis=0, keepdims=True)}, WRONG_AXIS),
                (
                    {
                        "shift": lambda s: s.max(axis=0, keepdims=True),
                        "total": lambda p: p.sum(axis=0, keepdims=True),
                    },
                    WRONG_AXIS,
                ),
                (
                    {
                        "shift": lambda s: s.max(axis=1, keepdims=True),
                        "total": lambda p: p.sum(axis=1, keepdims=True),
                    },
                    "Axis 1 is the last axis only in a matrix. Use `axis=-1`.",
                ),
            ],
        ),
        hints=[
            "You need two results for each row: the maximum of the scores, and the sum of the "
            "powers.",
            "The maximum is `scores.max(axis=-1, keepdims=True)`. Apply `np.exp`, and divide by a "
            "sum with the same two arguments.",
        ],
        success_message="Each row is now a set of weights that add up to 1.",
    ),
    "42.T2": FunctionExercise(
        reference=lambda queries, keys, values, mask: attend(queries, keys, values, mask),
        cases=[
            (*make_arrays((3, 2), (3, 2), (3, 2)), np.tri(3, dtype=bool)),
            (*make_arrays((2, 2), (2, 2), (2, 2)), np.tri(2, dtype=bool)),
            (*make_arrays((2, 4), (2, 4), (2, 4)), np.ones((2, 2), dtype=bool)),
            (*make_arrays((2, 3, 4), (2, 3, 4), (2, 3, 4)), np.tri(3, dtype=bool)),
        ],
        forbidden=["attend"],
        allow_loops=False,
        mistakes=list_mistakes(
            attend,
            [
                *ATTENTION_VARIANTS,
                (
                    {"multiply": lambda q, k: q @ k.T},
                    "On a stack of matrices, `.T` reverses all the axes. Use `keys.mT`.",
                ),
                ({"multiply": np.matmul}, "Transpose the keys, with `keys.mT`."),
                (
                    {"combine": lambda weights, values: weights},
                    "These are the weights. Multiply them by the values.",
                ),
                (
                    {"combine": np.multiply},
                    "The weighted mean is a matrix product: use `weights @ values`.",
                ),
                (
                    {"combine": lambda weights, values: weights.mT @ values},
                    "Each row of weights belongs to one output. Do not transpose the weights.",
                ),
                (
                    {"weigh": lambda s, mask: compute_weights(s, np.tri(len(mask), dtype=bool))},
                    "Use the given `mask`. It is not always the causal mask.",
                ),
            ],
        ),
        hints=[
            "Each line is one row of the table of steps. The mask goes inside the softmax.",
            "The scores are `queries @ keys.mT`, divided by the square root of the width. Apply "
            "`softmax` to `np.where(mask, scores, -np.inf)`, and multiply by the values with `@`.",
        ],
        success_message="Every transformer is built around these three lines.",
    ),
    "42.T3": FunctionExercise(
        reference=split_heads,
        cases=[
            (np.arange(12).reshape(3, 4), 2),
            (np.arange(12).reshape(2, 6), 3),
            (np.arange(24).reshape(4, 6), 2),
        ],
        forbidden=["split_heads"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda x, count: x.reshape(count, len(x), -1), NO_SWAP),
            Mistake(
                lambda x, count: x.reshape(len(x), count, -1),
                "The rows are divided correctly. Now swap the first two axes.",
            ),
            Mistake(
                lambda x, count: x.reshape(count, len(x), -1).swapaxes(0, 1),
                "In `reshape`, the token count comes first, and the head count second.",
            ),
            Mistake(
                lambda x, count: x.reshape(len(x), -1, count).transpose(2, 0, 1),
                "A head needs neighbouring columns. In `reshape`, put the head count before its "
                "width.",
            ),
            Mistake(
                lambda x, count: x.reshape(len(x), -1, count).swapaxes(0, 1),
                "In `reshape`, the head count comes before the head width.",
            ),
            *[
                Mistake(
                    lambda x, count, axes=axes: x.reshape(len(x), count, -1).swapaxes(*axes),
                    "The head width must stay last. Swap the axes 0 and 1.",
                )
                for axes in [(1, 2), (0, 2)]
            ],
        ],
        hints=[
            "For the figure's matrix, the shapes are (3, 4), then (3, 2, 2), and then (2, 3, 2).",
            "Use `x.reshape(len(x), head_count, -1)`. Then swap the axes 0 and 1.",
        ],
        success_message="Each head now has its own matrix, with one row for each token.",
    ),
    "42.T4": FunctionExercise(
        reference=lambda x: np.hstack(x),
        cases=[
            (split_heads(np.arange(6 * token_count).reshape(-1, 6), head_count),)
            for token_count, head_count in [(2, 2), (4, 3)]
        ],
        forbidden=["merge_heads"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda x: x.reshape(x.shape[1], -1),
                "`reshape` alone mixes different tokens. Swap the first two axes before it.",
            ),
            Mistake(
                lambda x: x.swapaxes(0, 1),
                "The axes are in the right order. Now use `reshape` to join the last two.",
            ),
            Mistake(
                lambda x: x.swapaxes(0, 1).reshape(len(x), -1),
                "`len(x)` is the head count. The result needs one row for each token.",
            ),
            Mistake(
                lambda x: x.reshape(len(x), -1),
                "This has one row for each head. Swap the first two axes, and then reshape.",
            ),
            Mistake(
                lambda x: x.transpose(1, 2, 0).reshape(x.shape[1], -1),
                "The columns of the heads alternate. Swap only the axes 0 and 1.",
            ),
            Mistake(
                lambda x: x.swapaxes(0, 1).reshape(-1, x.shape[-1]),
                "You join the first two axes. Join the last two, and keep one row for each token.",
            ),
        ],
        hints=[
            "For the figure's heads, the shapes are (2, 3, 2), then (3, 2, 2), and then (3, 4).",
            "Swap the axes 0 and 1. Then use `swapped.reshape(len(swapped), -1)`.",
        ],
        success_message="Each row again holds everything about one token.",
    ),
    "42.T5": FunctionExercise(
        reference=lambda x, gain, bias: normalize_layer(x, gain, bias),
        cases=[
            (np.array([[1.0, 1, 5, 5], [0, 2, 4, 10]]), np.ones(4), np.zeros(4)),
            make_arrays((3, 3), (3,), (3,)),
            (np.array([[2.0, 2, 2], [0, 0.01, 0.02]]), *make_arrays((3,), (3,))),
        ],
        forbidden=["normalize_layer", "standardize"],
        allow_loops=False,
        mistakes=[
            *list_mistakes(
                normalize_layer,
                [
                    ({"mean": lambda x: x.mean(axis=0)}, COLUMN_STATISTICS),
                    ({"mean": np.mean}, "Each row needs its own mean and variance. Use `axis=-1`."),
                    ({"mean": lambda x: x.mean(axis=-1)}, NO_KEEPDIMS),
                    ({"variance": np.var}, "Each row needs its own variance. Use `axis=-1`."),
                    (
                        {"variance": lambda x: x.var(axis=-1, ddof=1, keepdims=True)},
                        SAMPLE_VARIANCE,
                    ),
                    (
                        {"variance": lambda x: (x**2).mean(axis=-1, keepdims=True)},
                        "The variance uses the squares of `centred`, not of `x`.",
                    ),
                    (
                        {"variance": lambda x: x.var(axis=-1, keepdims=True) * x.shape[-1]},
                        "The variance is the mean of the squares, not their sum.",
                    ),
                    (
                        {"variance": lambda x: x.std(axis=-1, keepdims=True)},
                        "`std` is already a square root. The variance is the mean of the squares.",
                    ),
                    ({"divisor": lambda v: v + 1e-5}, "Divide by the square root of the variance."),
                    ({"divisor": np.sqrt}, "Add the constant `1e-5` to the variance."),
                    (
                        {"divisor": lambda v: np.sqrt(v) + 1e-5},
                        "The constant belongs inside the square root.",
                    ),
                    (
                        {"divisor": lambda v: np.sqrt(v + 1e-4)},
                        "The constant is 0.00001, which is `1e-5`.",
                    ),
                ],
            ),
            Mistake(
                lambda x, gain, bias: normalize_layer(x), "Multiply by `gain`, and add `bias`."
            ),
            Mistake(lambda x, gain, bias: normalize_layer(x, gain), "Add `bias` at the end."),
            Mistake(lambda x, gain, bias: normalize_layer(x, 1, bias), "Multiply by `gain`."),
            Mistake(
                lambda x, gain, bias: normalize_layer(x, gain, gain * bias),
                "Multiply by `gain` first, and then add `bias`.",
            ),
        ],
        hints=[
            "Both the mean and the variance are means along the last axis, with `keepdims=True`.",
            "Subtract `x.mean(axis=-1, keepdims=True)`. The variance is the same mean of "
            "`centred**2`. Then follow the formula.",
        ],
        success_message="Each token is normalised alone, so no information moves between tokens.",
    ),
}


def attend_by_hand(scores: list[float]) -> list[float]:
    """The first weight and the output of exercise 42.1, for the scores of its first tokens."""
    weights = softmax(scores)
    return [weights[0], weights @ [10, 20, 50][: len(scores)]]


EXERCISES: dict[str, Exercise] = {
    "42.1": ValueExercise(
        expected=attend_by_hand([2, 1]),
        decimals=2,
        tolerance=0.011,
        item_names=["the attention weight", "the output"],
        mistakes=[
            Mistake(attend_by_hand([4, 2]), NO_SCALE),
            Mistake(attend_by_hand([1, 0.5]), "Divide by the square root of 4, not by 4."),
            Mistake(
                attend_by_hand([4 / 3**0.5, 2 / 3**0.5]), "The width is 4, not the token count."
            ),
            Mistake(attend_by_hand([4 / 2**0.5, 2 / 2**0.5]), "The width is 4, so divide by 2."),
            Mistake(attend_by_hand([2, 1, 3]), "With the causal mask, token 1 cannot use token 2."),
            Mistake(attend_by_hand([4, 2, 6]), "Scale the scores, and apply the causal mask."),
            Mistake(attend_by_hand([2, 1, 0]), ZERO_SCORE),
            Mistake([0.2447, 4.2479], LATE_MASK),
            Mistake([1, 10], "The causal mask allows a token to use itself too."),
            Mistake([2 / 3, 40 / 3], "The softmax raises e to each score before it divides."),
            Mistake(
                attend_by_hand([1, 2]), "The two weights are swapped. Token 0 has the larger score."
            ),
        ],
        hints=[
            "Which tokens may token 1 use? Compute the dot product of the query with their keys.",
            "Divide each dot product by the square root of 4. Raise e to each result, and divide "
            "by the sum. Use these weights for a mean of the values.",
        ],
        success_message="Scores, mask, softmax, and a weighted mean.",
    ),
    "42.2": FunctionExercise(
        reference=lambda token_count, window: create_band(token_count, 0, window - 1),
        cases=[(4, 2), (3, 1), (5, 3), (3, 5)],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda n, window: create_band(n, 0, window),
                "The window is one token too long. The token itself counts as one.",
            ),
            Mistake(
                lambda n, window: create_band(n, 0, window - 2),
                "The window is one token too short.",
            ),
            *[
                Mistake(answer, "Each token may also use itself, so the diagonal is `True`.")
                for answer in [
                    lambda n, window: create_band(n, 1, window),
                    lambda n, window: create_band(n, 1, window - 1),
                ]
            ],
            Mistake(lambda n, window: create_band(n, 1 - window, 0), TRANSPOSED_MASK),
            Mistake(
                lambda n, window: create_band(n, 0, n), "This is the causal mask. Add the window."
            ),
            *[
                Mistake(answer, "The mask must still be causal: no token may use a later one.")
                for answer in [
                    lambda n, window: create_band(n, -n, window - 1),
                    lambda n, window: create_band(n, 1 - window, window - 1),
                ]
            ],
            Mistake(
                lambda n, window: ~create_band(n, 0, window - 1),
                "The mask is inverted. `True` means that the token may be used.",
            ),
        ],
        hints=[
            "For which values of `i - j` is the entry `True`?",
            "With `p = np.arange(token_count)`, `p[:, None] - p` holds every `i - j`. Combine two "
            "comparisons with `&`.",
        ],
        success_message="The mask decides which tokens attention can use.",
    ),
    "42.3": FunctionExercise(
        reference=apply_causal_mask(compute_weights),
        cases=[(np.array([[1.0, 2], [0, 1]]),), make_arrays((3, 3)), make_arrays((4, 4))],
        mistakes=[
            Mistake(apply_causal_mask(weigh), message)
            for weigh, message in [
                *WEIGHT_MISTAKES,
                (
                    lambda scores, mask: softmax(scores * mask, axis=0),
                    "Both bugs are still there. Look at the sum of each row, and above the "
                    "diagonal.",
                ),
                (lambda scores, mask: softmax(scores * mask) * mask, LATE_MASK),
                (lambda scores, mask: softmax(scores, axis=0) * mask, f"{LATE_MASK} {WRONG_AXIS}"),
                (
                    lambda scores, mask: compute_weights(scores, scores * mask != 0),
                    "An allowed score can be 0 too. Use the mask to choose the scores to replace.",
                ),
                (
                    lambda scores, mask: compute_weights(scores / np.sqrt(len(scores)), mask),
                    "The scores are already scaled. Do not divide them again.",
                ),
            ]
        ],
        hints=[
            "In the printed matrix, add each row. Then look at the entries above the diagonal.",
            "Which score gives the weight 0? Along which axis must the weights add up to 1?",
        ],
        success_message="A wrong mask lets a model see the answer, with no error message.",
    ),
    "42.4": FunctionExercise(
        reference=lambda token_count: 100 * np.eye(token_count, k=-1),
        cases=[(3,), (6,), (30,)],
        validator=validate_previous_queries,
        mistakes=[
            Mistake(
                lambda count: np.eye(count, k=-1),
                "The direction is right, but the weights are almost equal. Make the queries "
                "longer.",
            ),
            Mistake(
                lambda count: 100 * np.eye(count, k=1),
                "Each query matches the next token. Row `i` needs its large entry in column `i - "
                "1`.",
            ),
            Mistake(
                lambda count: 100 * np.eye(count),
                "Each query matches its own key. Row `i` needs its large entry in column `i - 1`.",
            ),
        ],
        hints=[
            "With one-hot keys, the dot product of a query with key `j` is entry `j` of the query.",
            "Give row `i` one large number in column `i - 1`. It must still be large after the "
            "division by the square root of the width.",
        ],
        success_message="The direction of a query selects a key, and its length makes the choice "
        "sharp.",
    ),
    "42.5": ChoiceExercise(
        correct="b",
        wrong={
            "a": "That would be true without attention. Which rows use the key and the value of "
            "row 4?",
            "c": "The logits at position 4 predict token 5. Which tokens are they computed from?",
            "d": "Every block uses the same mask. Which step could move information to an earlier"
            " row?",
        },
        hints=[
            "Look at column 4 of the causal mask.",
            "Layer normalisation and the feed-forward layer work on each row separately.",
        ],
        success_message="Information moves only to the same position and to later ones.",
    ),
    "42.6": ChoiceExercise(
        correct="d",
        wrong={
            "a": "What is the shape of the weight matrix for the queries? Does it depend on the "
            "heads?",
            "b": "Does `split_heads` divide the rows, or the columns?",
            "c": "What is the width after `merge_heads`?",
        },
        hints=[
            "Write the shape of `split_heads(x, 8)` for 10 tokens.",
            "Then write the shape of the scores, for 2 heads and for 8.",
        ],
        success_message="Heads divide the columns. They add no parameters.",
    ),
    "42.7": ChoiceExercise(
        correct="a",
        wrong={
            "b": "The lesson tested this method. How often did it find the source letter?",
            "c": "A large weight can multiply a value that has no effect on the output.",
            "d": "The scores have the same order as the weights, so they select the same word.",
        },
        hints=[
            "Which of the four tests looks at the output of the model?",
            "How did the lesson show that the model uses the source letter?",
        ],
        success_message="To find a cause, change the input and measure the output.",
    ),
    "42.8": MethodExercise(
        reference=lambda x, weights, head_count: run_block(x, weights, head_count),
        stages=[
            Stage(
                "the feed-forward layer",
                [make_block_case(2, 1, output_scale=0)],
                'Here `"output"` is zero, so attention adds nothing. Check the normalisation, '
                "ReLU and the residual connections.",
            ),
            Stage(
                "one token",
                [make_block_case(1, 1)],
                "One token has the attention weight 1. Check that the values come from the "
                'normalised `x` and the last third of the columns, and that you apply `"output"`.',
            ),
            Stage(
                "several tokens",
                [make_block_case(3, 1)],
                "Check the order of the queries and the keys, the scaling, the mask and the "
                "softmax.",
            ),
            Stage(
                "several heads",
                [make_block_case(4, 2), make_block_case(2, 3)],
                "Divide the columns into queries, keys and values first, and then into heads. "
                "Scale with the head width.",
            ),
        ],
        forbidden=["Tensor"],
        mistakes=list_mistakes(
            run_block,
            [
                *ATTENTION_VARIANTS,
                (
                    {"divisor": lambda q: np.sqrt(len(q) * q.shape[-1])},
                    "Scale with the width of one head, not with the width of `x`.",
                ),
                ({"split": lambda x, count: x.reshape(count, len(x), -1)}, NO_SWAP),
                (
                    {
                        "split": lambda x, count: x.reshape(count, len(x), -1),
                        "merge": lambda heads: heads.reshape(heads.shape[1], -1),
                    },
                    NO_SWAP,
                ),
                (
                    {"merge": lambda heads: heads.reshape(heads.shape[1], -1)},
                    "To merge the heads, swap the axes back before you reshape.",
                ),
                (
                    {"split": lambda x, count: x[None]},
                    "You use one head. Split into `head_count` heads.",
                ),
                ({"project": lambda merged, _: merged}, 'Multiply the merged heads by `"output"`.'),
                (
                    {"first_residual": lambda x, normalized: normalized},
                    "Add the attention to `x` itself, not to its normalised copy.",
                ),
                ({"activation": np.positive}, "Apply ReLU between the two feed-forward matrices."),
                ({"normalize": np.positive}, "Normalise the input of each of the two layers."),
                (
                    {"normalize": partial(normalize_layer, mean=lambda x: x.mean(axis=0))},
                    COLUMN_STATISTICS,
                ),
                (
                    {"normalize": partial(normalize_layer, divisor=lambda v: np.sqrt(v) + 1e-5)},
                    "The constant `1e-5` belongs inside the square root.",
                ),
                (
                    {"residual": lambda x, normalized: normalized},
                    "Add each result to `x` itself, not to its normalised copy.",
                ),
                (
                    {"residual": lambda x, normalized: 0},
                    "The residual connections are missing. Add each result to `x`.",
                ),
                (
                    {"feed_forward_input": lambda old, new: old},
                    "The feed-forward layer must read the new `x`, which includes the attention.",
                ),
            ],
        ),
        hints=[
            "Write a helper that normalises rows. Do step 2 first, because stage 1 tests only "
            "that.",
            "`np.split(result, 3, axis=1)` gives the queries, keys and values. Split each into "
            "heads, attend, swap the axes back, and reshape to the shape of `x`.",
        ],
        success_message="You have written a transformer block. A chat model repeats it many times.",
    ),
}
