"""Checks for lesson 44: a chat model. All weights are generated, so no model is needed."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)

type Weights = dict[str, Any]
type Cache = list[dict[str, np.ndarray]]
type Messages = list[tuple[str, str]]

END_ID = 2
EPSILON = 1e-5
# The lesson's `run_attention` fixes these sizes, so the generated model has them too.
HEAD_COUNT, KEY_HEAD_COUNT, HEAD_WIDTH = 9, 3, 64
FREQUENCIES = 100_000 ** (-np.arange(HEAD_WIDTH // 2) / (HEAD_WIDTH // 2))


def make_array(*shape: int) -> np.ndarray:
    return np.random.default_rng(shape).uniform(-2, 2, shape).round(1)


def make_model(block_count: int, seed: int = 0) -> Weights:
    rng, width, hidden_width = np.random.default_rng(seed), 6, 10
    shapes = {
        "query": (width, HEAD_COUNT * HEAD_WIDTH),
        "key": (width, KEY_HEAD_COUNT * HEAD_WIDTH),
        "value": (width, KEY_HEAD_COUNT * HEAD_WIDTH),
        "output": (HEAD_COUNT * HEAD_WIDTH, width),
        "gate": (width, hidden_width),
        "up": (width, hidden_width),
        "down": (hidden_width, width),
    }
    blocks = [
        {name: 2 * rng.normal(size=shape) / shape[0] ** 0.5 for name, shape in shapes.items()}
        | {name: rng.uniform(0.5, 1.5, width) for name in ("attention_gain", "feed_forward_gain")}
        for _ in range(block_count)
    ]
    embedding = rng.normal(size=(12, width))
    return {"token_table": embedding, "blocks": blocks, "final_gain": rng.uniform(0.5, 1.5, width)}


def create_cache(model: Weights) -> Cache:
    empty = np.zeros((KEY_HEAD_COUNT, 0, HEAD_WIDTH))
    return [{"keys": empty, "values": empty} for _ in model["blocks"]]


def compute_mean_square(x: np.ndarray) -> np.ndarray:
    return np.mean(x**2, axis=-1, keepdims=True)


def normalize_rms(x: np.ndarray, gain: Any) -> np.ndarray:
    return x / np.sqrt(compute_mean_square(x) + EPSILON) * gain


def rotate_pairs(x: np.ndarray, angles: np.ndarray) -> np.ndarray:
    a, b = np.split(x, 2, axis=-1)
    rotated = (a + 1j * b) * np.exp(1j * angles)
    return np.concatenate([rotated.real, rotated.imag], axis=-1)


def create_rotation_mistake(combine: Callable[..., tuple], message: str) -> Mistake:
    """`combine(a, b, cos, sin)` returns the two new halves."""

    def rotate(x: np.ndarray, angles: np.ndarray) -> np.ndarray:
        halves = combine(*np.split(x, 2, axis=-1), np.cos(angles), np.sin(angles))
        return np.concatenate(halves, axis=-1)

    return Mistake(rotate, message)


def apply_silu(g: np.ndarray) -> np.ndarray:
    return g * expit(g)


def run_feed_forward(
    x: np.ndarray, block: Weights, combine: Callable = lambda g, u: apply_silu(g) * u
) -> np.ndarray:
    return combine(x @ block["gate"], x @ block["up"]) @ block["down"]


def run_attention(x: np.ndarray, block: Weights, block_cache: Weights) -> np.ndarray:
    positions = block_cache["keys"].shape[1] + np.arange(len(x))
    angles = np.outer(positions, FREQUENCIES)
    queries, keys, values = (
        (x @ block[name]).reshape(len(x), -1, HEAD_WIDTH).swapaxes(0, 1)
        for name in ("query", "key", "value")
    )
    for name, rows in [("keys", rotate_pairs(keys, angles)), ("values", values)]:
        block_cache[name] = np.concatenate([block_cache[name], rows], axis=1)
    shared = np.arange(HEAD_COUNT) // (HEAD_COUNT // KEY_HEAD_COUNT)
    scores = rotate_pairs(queries, angles) @ block_cache["keys"][shared].mT / HEAD_WIDTH**0.5
    mask = positions[:, None] >= np.arange(scores.shape[-1])
    heads = softmax(np.where(mask, scores, -np.inf), axis=-1) @ block_cache["values"][shared]
    return np.hstack(list(heads)) @ block["output"]


def add_layer(x: np.ndarray, layer: Callable, gain: np.ndarray) -> np.ndarray:
    return x + layer(normalize_rms(x, gain))


def replace_by_layer(x: np.ndarray, layer: Callable, gain: np.ndarray) -> np.ndarray:
    return layer(normalize_rms(x, gain))


def run_model(
    ids: list[int],
    model: Weights,
    cache: Cache,
    steps: tuple[Callable, Callable] = (add_layer, add_layer),
    gains: tuple[str, str] = ("attention_gain", "feed_forward_gain"),
    order: tuple[int, int] = (0, 1),
    finish: Callable = normalize_rms,
) -> np.ndarray:
    """The defaults give the correct forward pass."""
    x = model["token_table"][ids]
    for block, block_cache in zip(model["blocks"], cache):
        layers = [
            partial(run_attention, block=block, block_cache=block_cache),
            partial(run_feed_forward, block=block),
        ]
        for index in order:
            x = steps[index](x, layers[index], block[gains[index]])
    return finish(x, model["final_gain"])


def create_step_mistake(step: Callable, message: str) -> Mistake:
    return Mistake(partial(run_model, steps=(step, step)), message)


def run_in_parts(function: Callable, id_lists: list[list[int]], block_count: int) -> Any:
    """Call `function` on each list of ids with one cache, and return its last result."""
    model = make_model(block_count)
    cache = create_cache(model)
    results = [function(ids, model, cache) for ids in id_lists]
    return results[-1]


def generate(
    prompt_ids: list[int],
    model: Weights,
    max_count: int,
    choose: Callable = np.argmax,
    update: Callable = lambda prompt_ids, new_ids, next_id: [next_id],
    keeps_cache: bool = True,
    end_id: int | None = END_ID,
) -> Iterator[int]:
    """The defaults give the correct loop."""
    cache, new_ids = create_cache(model), prompt_ids
    for _ in range(max_count):
        x = run_model(new_ids, model, cache if keeps_cache else create_cache(model))
        next_id = choose(x[-1] @ model["token_table"].T).item()
        if next_id == end_id:
            return
        yield next_id
        new_ids = update(prompt_ids, new_ids, next_id)


def run_generation(function: Callable, prompt_ids: list[int], max_count: int) -> Any:
    return function(prompt_ids, make_model(2, seed=4), max_count)


def format_conversation(
    messages: Messages,
    template: str = "<|im_start|>{role}\n{text}<|im_end|>\n",
    ending: str = "<|im_start|>assistant\n",
) -> str:
    return "".join(template.format(role=role, text=text) for role, text in messages) + ending


def attend_newest(
    queries: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    is_tiled: bool = False,
    compute_scale: Callable = lambda keys: keys.shape[-1] ** 0.5,
    axis: int = -1,
) -> np.ndarray:
    heads = np.arange(len(queries))
    shared = heads % len(keys) if is_tiled else heads // (len(queries) // len(keys))
    scores = np.matvec(keys[shared], queries) / compute_scale(keys)
    return np.vecmat(softmax(scores, axis=axis), values[shared])


def make_attention_case(head_count: int, key_head_count: int, token_count: int) -> tuple:
    keys, values = make_array(2, key_head_count, token_count, 4)
    return make_array(head_count, 4), keys, values


def predict_toy_logits(new_ids: list[int], cache: list[int]) -> np.ndarray:
    """A model whose logits depend on every token in `cache`, and on their order."""
    cache.extend(int(token_id) for token_id in new_ids)
    return np.random.default_rng([len(cache), *cache]).normal(size=8)


def answer_question(
    question_ids: list[int],
    question_vector: np.ndarray,
    passages: list[list[int]],
    passage_vectors: np.ndarray,
    min_similarity: float,
    predict: Callable,
    max_count: int,
    score: Callable = lambda vectors, vector: (
        vectors @ vector / np.linalg.norm(vectors, axis=1) / np.linalg.norm(vector)
    ),
    arrange: Callable = lambda passage, question: [1, *passage, *question, END_ID, 1],
    update: Callable = lambda new_ids, next_id: [next_id],
    keeps_cache: bool = True,
    stops: bool = True,
    keeps_end: bool = False,
) -> tuple[int, list[int]]:
    """The defaults give the correct method."""
    similarities = score(passage_vectors, question_vector)
    index = int(similarities.argmax())
    if similarities[index] < min_similarity:
        return -1, []
    cache: list[int] = []
    answer: list[int] = []
    new_ids = arrange(passages[index], question_ids)
    for _ in range(max_count):
        next_id = int(predict(new_ids, cache if keeps_cache else []).argmax())
        if stops and next_id == END_ID:
            return index, answer + [END_ID] * keeps_end
        answer.append(next_id)
        new_ids = update(new_ids, next_id)
    return index, answer


def make_question_case(
    question_ids: list[int], vector: list[Any], max_count: int, min_similarity: float = -1
) -> tuple:
    passages, vectors = [[3, 4], [5, 6, 7], [7, 3]], np.array([[1.0, 0], [3, 4], [0, 0.5]])
    search = np.array(vector), passages, vectors, min_similarity
    return question_ids, *search, predict_toy_logits, max_count


def create_method_mistake(message: str, **changes: Any) -> Mistake:
    return Mistake(partial(answer_question, **changes), message)


def create_rms_mistake(compute_divisor: Callable, message: str) -> Mistake:
    return Mistake(lambda x, gain: x / compute_divisor(x) * gain, message)


def create_gate_mistake(combine: Callable, message: str) -> Mistake:
    return Mistake(partial(run_feed_forward, combine=combine), message)


NO_RESIDUAL = "A residual connection is missing. Add the result of each layer to `x`."
REPEATED_TOKENS = "The cache already holds the earlier tokens. Pass only the newest token."
EMPTY_CACHE = "Each step starts from an empty cache, so the prompt is lost. Create the cache once."
TILED_HEADS = "Neighbouring query heads must share a key head: 0, 0, 1, 1 and not 0, 1, 0, 1."
WRONG_SCALE = "Divide the scores by the square root of the head width, which is the last axis."

TURNS: dict[str, Exercise] = {
    "44.T1": FunctionExercise(
        reference=normalize_rms,
        cases=[
            (np.array([[1.0, 7.0]]), np.array([10.0, 1.0])),
            (make_array(3, 3), make_array(3)),
            (make_array(2, 4), make_array(4)),
            (np.array([[0.001, -0.003], [0.0, 0.0]]), np.array([1.0, 2.0])),
        ],
        forbidden=["normalize_rms"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda x, gain: normalize_rms(x, 1), "Multiply the result by `gain`."),
            Mistake(
                lambda x, gain: normalize_rms(x, 1) + gain, "Multiply by `gain`: do not add it."
            ),
            Mistake(
                lambda x, gain: normalize_rms(x, 1) / gain,
                "You divide by `gain`. Check the brackets: it must multiply the result.",
            ),
            Mistake(
                lambda x, gain: normalize_rms(x - x.mean(axis=-1, keepdims=True), gain),
                "That is layer normalisation. Do not subtract the mean.",
            ),
            create_rms_mistake(
                lambda x: compute_mean_square(x) + EPSILON,
                "Take the square root of the mean square.",
            ),
            create_rms_mistake(
                lambda x: np.sqrt(compute_mean_square(x)),
                "Add 0.00001 to the mean square, so that a row of zeros causes no division by 0.",
            ),
            create_rms_mistake(
                lambda x: np.sqrt(compute_mean_square(x)) + EPSILON,
                "Add 0.00001 inside the square root, not after it.",
            ),
            *[
                create_rms_mistake(
                    partial(lambda e, x: np.sqrt(compute_mean_square(x) + e), epsilon),
                    "Check the constant: 0.00001 has four zeros after the point.",
                )
                for epsilon in (1e-4, 1e-6)
            ],
            create_rms_mistake(
                lambda x: np.sqrt(np.sum(x**2, axis=-1, keepdims=True) + EPSILON),
                "Use the mean of the squares, not their sum.",
            ),
            create_rms_mistake(
                lambda x: np.sqrt(np.mean(x**2) + EPSILON),
                "You take one mean of the whole matrix. Each row needs its own: use `axis=-1`.",
            ),
            create_rms_mistake(
                lambda x: np.sqrt(np.mean(x**2, axis=0) + EPSILON),
                "You take the mean of each column. Take it along each row, with `axis=-1`.",
            ),
            create_rms_mistake(
                lambda x: np.sqrt(np.mean(x**2, axis=-1) + EPSILON),
                "Use `keepdims=True`, so that each mean square divides its own row.",
            ),
            create_rms_mistake(
                lambda x: np.sqrt(x.mean(axis=-1, keepdims=True) ** 2 + EPSILON),
                "Square the numbers first, and then take their mean.",
            ),
            create_rms_mistake(
                lambda x: np.sqrt(x.var(axis=-1, keepdims=True) + EPSILON),
                "The variance subtracts the mean. Use the mean of `x**2`.",
            ),
        ],
        hints=[
            "`mean_square` needs one number for each row, with the shape (token count, 1).",
            "Use `np.mean(x**2, axis=-1, keepdims=True)`. Add the constant, and take `np.sqrt`. "
            "Divide `x` by that, and multiply by `gain`.",
        ],
        success_message="Before the gain, each row has a root mean square of about 1.",
    ),
    "44.T2": FunctionExercise(
        reference=rotate_pairs,
        cases=[
            (np.array([[[2.0, 1.0]]]), np.array([[0.5]])),
            (make_array(2, 3, 4), make_array(3, 2)),
        ],
        forbidden=["rotate_pairs"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda x, angles: rotate_pairs(x, -angles),
                "You rotate in the opposite direction. The minus sign belongs in `new_a`.",
            ),
            Mistake(
                lambda x, angles: rotate_pairs(x, np.radians(angles)),
                "The angles are already in radians. Do not convert them.",
            ),
            create_rotation_mistake(
                lambda a, b, cos, sin: (a * cos + b * sin, a * sin + b * cos),
                "`new_a` needs a minus sign before its second term.",
            ),
            create_rotation_mistake(
                lambda a, b, cos, sin: (a * cos - b * sin, a * sin - b * cos),
                "Only `new_a` has a minus sign. `new_b` is a sum.",
            ),
            create_rotation_mistake(
                lambda a, b, cos, sin: (a * sin - b * cos, a * cos + b * sin),
                "The sine and the cosine are exchanged. An angle of 0 must change nothing.",
            ),
            create_rotation_mistake(
                lambda a, b, cos, sin: (a * cos - b * sin, a * cos + b * sin),
                "In `new_b`, the sine multiplies `a`, and the cosine multiplies `b`.",
            ),
            create_rotation_mistake(
                lambda a, b, cos, sin: (a * cos - b * sin, (a * cos - b * sin) * sin + b * cos),
                "`new_b` must use the original `a`, not `new_a`.",
            ),
            create_rotation_mistake(
                lambda a, b, cos, sin: (a * cos, b * sin),
                "Each new coordinate has two terms: one from `a`, and one from `b`.",
            ),
            create_rotation_mistake(
                lambda a, b, cos, sin: (a * sin + b * cos, a * cos - b * sin),
                "`new_a` and `new_b` are exchanged.",
            ),
        ],
        hints=[
            "`a`, `b` and `angles` have the same last two axes, so `*` works for all heads at "
            "once.",
            "`new_a` is `a * np.cos(angles) - b * np.sin(angles)`. Write `new_b` in the same way.",
        ],
        success_message="A rotation changes the direction of each pair, and keeps its length.",
    ),
    "44.T3": FunctionExercise(
        reference=lambda x, block: run_feed_forward(x, block),
        cases=[
            (
                make_array(n, d),
                dict(zip(["gate", "up"], make_array(2, d, m)), down=make_array(m, d)),
            )
            for n, d, m in [(1, 2, 3), (4, 3, 5)]
        ],
        forbidden=["run_feed_forward"],
        allow_loops=False,
        mistakes=[
            create_gate_mistake(
                lambda g, u: g * u, "Apply `apply_silu` to the gate's pre-activations."
            ),
            create_gate_mistake(
                lambda g, u: g * apply_silu(u), "SiLU belongs to the product with `gate`, not `up`."
            ),
            create_gate_mistake(
                lambda g, u: apply_silu(g * u), "Apply SiLU to the gate alone, before you multiply."
            ),
            create_gate_mistake(
                lambda g, u: apply_silu(g) * apply_silu(u), "The product with `up` has no SiLU."
            ),
            create_gate_mistake(
                lambda g, u: apply_silu(g) + u, "The gate multiplies the other values: use `*`."
            ),
            create_gate_mistake(
                lambda g, u: expit(g) * u, "That is the sigmoid. SiLU also multiplies by its input."
            ),
            create_gate_mistake(
                lambda g, u: g * apply_silu(g) * u, "`apply_silu` already multiplies by its input."
            ),
            create_gate_mistake(
                lambda g, u: apply_silu(g), 'Multiply the gate by `x @ block["up"]`.'
            ),
            Mistake(
                lambda x, block: apply_silu(x @ block["gate"]) * x @ block["up"] @ block["down"],
                '`*` and `@` are computed from left to right. Put `x @ block["up"]` in brackets. '
                "Use `@` with each weight matrix, and `*` between the two results.",
            ),
            Mistake(
                lambda x, block: apply_silu(x @ block["gate"]) * (x @ block["up"]),
                'These are the hidden values. Multiply them by `block["down"]`, with `@`.',
            ),
            Mistake(
                lambda x, block: x + run_feed_forward(x, block),
                "Do not add `x` here. The residual connection is outside this function.",
            ),
        ],
        hints=[
            "Two matrix products start from `x`. Both have the shape (token count, hidden width).",
            '`hidden` is `apply_silu(x @ block["gate"])` times `(x @ block["up"])`. One more '
            "matrix product gives the result.",
        ],
        success_message="These three matrices, in 30 blocks, hold more than half of the "
        "parameters.",
    ),
    "44.T4": FunctionExercise(
        reference=run_model,
        run=run_in_parts,
        cases=[([[3]], 1), ([[3, 7, 1]], 2), ([[3, 7], [5, 4]], 2)],
        tolerance=1e-4,
        forbidden=["run_model"],
        mistakes=[
            create_step_mistake(replace_by_layer, NO_RESIDUAL),
            Mistake(partial(run_model, steps=(add_layer, replace_by_layer)), NO_RESIDUAL),
            Mistake(partial(run_model, steps=(replace_by_layer, add_layer)), NO_RESIDUAL),
            create_step_mistake(
                lambda x, layer, gain: x + layer(x), "Normalise the input of each layer."
            ),
            create_step_mistake(
                lambda x, layer, gain: normalize_rms(x + layer(x), gain),
                "You normalise after the addition. Normalise only the input of each layer.",
            ),
            create_step_mistake(
                lambda x, layer, gain: x + normalize_rms(layer(x), gain),
                "You normalise the output of each layer. Normalise its input.",
            ),
            create_step_mistake(
                lambda x, layer, gain: normalize_rms(x, gain) + layer(normalize_rms(x, gain)),
                "The residual connection adds the original `x`, not the normalised one.",
            ),
            *[
                Mistake(
                    partial(run_model, gains=(f"{first}_gain", f"{second}_gain")),
                    "Attention uses `attention_gain`, and the other layer `feed_forward_gain`.",
                )
                for first, second in [
                    ("attention", "attention"),
                    ("feed_forward", "feed_forward"),
                    ("feed_forward", "attention"),
                ]
            ],
            Mistake(partial(run_model, order=(1, 0)), "Attention comes first in each block."),
            Mistake(
                partial(run_model, finish=lambda x, gain: x),
                'After the loop, normalise with `model["final_gain"]`.',
            ),
            Mistake(
                partial(run_model, finish=lambda x, gain: x * gain),
                "The last step is a whole RMS normalisation, not only its gain.",
            ),
            Mistake(
                lambda ids, model, cache: run_model(ids, model, cache) @ model["token_table"].T,
                "These are the logits. Return the normalised rows, one step earlier.",
            ),
            Mistake(
                lambda ids, model, cache: run_model(ids, model, cache[:1]),
                "Only the first block runs. Put `return` after the loop.",
            ),
            Mistake(
                lambda ids, model, cache: run_model(ids, model, create_cache(model)),
                "Use the cache that you are given. It holds the earlier tokens.",
            ),
            Mistake(
                lambda ids, model, cache: run_model(ids, model, cache[:1] * len(cache)),
                "All the blocks share one cache. Give each block its own `block_cache`.",
            ),
        ],
        hints=[
            "Both lines have the form `x = x + layer(normalised x, ...)`.",
            'The first is `x + run_attention(normalize_rms(x, block["attention_gain"]), block, '
            "block_cache)`. The feed-forward layer needs no cache.",
        ],
        success_message="This is the forward pass of a real language model.",
    ),
    "44.T5": FunctionExercise(
        reference=lambda prompt_ids, model, max_count: list(generate(prompt_ids, model, max_count)),
        run=run_generation,
        cases=[
            ([4, 5], 1),
            ([6, 4], 2),
            ([3, 7, 1], 6),
            ([5, 9, 4, 8], 8),
            ([6, 5], 8),
            ([4, 5], 8),
        ],
        forbidden=["generate"],
        mistakes=[
            Mistake(partial(generate, choose=np.argmin), "Take the highest logit, with `argmax`."),
            Mistake(
                partial(generate, choose=np.max),
                "`max` gives the highest logit. The token's id is its index: use `argmax`.",
            ),
            Mistake(
                partial(generate, update=lambda prompt, new, last: [*new, last]), REPEATED_TOKENS
            ),
            Mistake(
                partial(generate, update=lambda prompt, new, last: [*prompt, last]), REPEATED_TOKENS
            ),
            Mistake(
                partial(generate, update=lambda prompt, new, last: prompt),
                "Every step reads the prompt again. Pass `new_ids`, and set it to the newest "
                "token.",
            ),
            Mistake(
                partial(generate, update=lambda prompt, new, last: last),
                "`new_ids` must be a list, even for one token: `[next_id]`.",
            ),
            Mistake(
                partial(generate, choose=lambda logits: logits[-1].argmax()),
                "`compute_next_logits` already takes the last row. Use `argmax` on all its logits.",
            ),
            Mistake(
                partial(generate, choose=np.asarray),
                "These are all the logits. `next_id` is the index of the highest one.",
            ),
            Mistake(partial(generate, keeps_cache=False), EMPTY_CACHE),
            Mistake(partial(generate, end_id=None), "Stop when the model chooses token 2."),
            Mistake(
                partial(generate, choose=lambda logits: logits.max().astype(int)),
                "`max` gives the highest logit. The token's id is its index: use `argmax`.",
            ),
        ],
        hints=[
            "`compute_next_logits(new_ids, model, cache)` returns one logit for each token of the "
            "vocabulary.",
            "`next_id` is the `argmax` of these logits. `new_ids` is a list that holds only "
            "`next_id`.",
        ],
        success_message="Each output becomes the next input.",
    ),
}

CONVERSATION = [("system", "Be brief."), ("user", "Hi"), ("assistant", "Hello."), ("user", "Why?")]

EXERCISES: dict[str, Exercise] = {
    "44.1": ValueExercise(
        expected=[-2.8, 0.4],
        decimals=2,
        item_names=["the first number", "the second number"],
        mistakes=[
            Mistake([2.8, -0.4], "You rotate in the opposite direction, or by 270°."),
            Mistake([0.4, 2.8], "This is the normalised vector. Now rotate it."),
            Mistake([-1.4, 0.2], "Multiply by the gain before you rotate."),
            Mistake([-1.98, 0.283], "You divide by the length. Use the mean of the squares."),
            Mistake([-0.28, 0.04], "Take the square root of the mean square."),
            Mistake([-28, 4], "Divide by the root mean square first."),
            Mistake([2.8, 0.4], "The first coordinate of a rotation has a minus sign."),
            Mistake([-2, -2], "That is layer normalisation. Do not subtract the mean."),
            Mistake([-3.5, 0.5], "You divide by the mean. Use the root mean square."),
            Mistake(
                [-1.054, 2.625], "Position 3 rotates by three times the angle of one position."
            ),
            Mistake([-2.225, 1.746], "Position 3 rotates by 3 × 30°, not by 2 × 30°."),
            Mistake([-2.625, -1.054], "Position 3 rotates by 3 × 30°, not by 4 × 30°."),
            Mistake([-2.682, -0.897], "NumPy's sine and cosine need radians, not degrees."),
        ],
        hints=[
            "Find the root mean square first. Then find the angle for position 3.",
            "Divide by the root of (4 + 196) / 2, and multiply by 2. A rotation by 90° moves (a, "
            "b) "
            "to (−b, a).",
        ],
        success_message="Normalisation sets the length, and the position sets the angle.",
    ),
    "44.2": ValueExercise(
        expected=92.16,
        decimals=1,
        mistakes=[
            Mistake(276.48, "The cache stores the 3 shared heads, not one for each query head."),
            Mistake(46.08, "Count both the keys and the values."),
            Mistake(138.24, "Count the keys and the values, each with 3 heads."),
            Mistake(3.072, "Each of the 30 blocks has its own cache."),
            Mistake(23.04, "That counts the numbers. Each needs 4 bytes."),
            Mistake(30.72, "Each block has 3 heads of keys, and 3 heads of values."),
            Mistake(230.4, "The queries are not stored. An old query is never used again."),
            Mistake(87.89, "Use 1,000,000 bytes for one megabyte."),
            Mistake(92_160_000, "That is in bytes. Give megabytes."),
            Mistake(92_160, "That is in kilobytes. Give megabytes."),
            Mistake(1.44, "Each head stores 64 numbers for each token."),
        ],
        hints=[
            "In one block, the keys have the shape (head count, token count, head width).",
            "Multiply the size of that array by 2 for the values, by the blocks, and by the bytes.",
        ],
        success_message="The cache grows in proportion to the number of tokens.",
    ),
    "44.3": FunctionExercise(
        reference=lambda messages: format_conversation(messages),
        cases=[([("user", "Hi")],), (CONVERSATION[1:],), (CONVERSATION,)],
        mistakes=[
            Mistake(
                partial(format_conversation, ending=""),
                "End with the start of the assistant's message, so that the model writes an "
                "answer.",
            ),
            Mistake(
                partial(format_conversation, ending="<|im_start|>assistant"),
                "A newline must follow the last role too.",
            ),
            Mistake(
                partial(format_conversation, ending="<|im_start|>assistant\n<|im_end|>\n"),
                "Do not close the last message. The model writes its text and its end marker.",
            ),
            *[
                Mistake(partial(format_conversation, template=template), message)
                for template, message in {
                    "<|im_start|>{role}\n{text}<|im_end|>": "Put a newline after each end marker.",
                    "<|im_start|>{role}{text}<|im_end|>\n": "Put a newline after each role.",
                    "<|im_start|>{role} {text}<|im_end|>\n": "Put a newline after each role.",
                    "<|im_start|>{role}\n{text}\n<|im_end|>\n": "The end marker follows the text "
                    "directly, with no newline.",
                    "<|im_start|>{role}\n{text}\n": "Close each message with `<|im_end|>`.",
                    "<|im_start|>user\n{text}<|im_end|>\n": "Use the role of each message.",
                    "<|im_start|>{role}\n{text}<|im_end|>\n<|im_start|>assistant\n": "Start the "
                    "assistant's new message only once, after the loop.",
                }.items()
            ],
            Mistake(
                lambda messages: "".join(format_conversation([item]) for item in messages),
                "Start the assistant's new message only once, after the loop.",
            ),
            Mistake(
                lambda messages: format_conversation(messages[-1:]),
                "Only the last message is kept. The model needs the whole conversation.",
            ),
            Mistake(
                lambda messages: format_conversation(messages[:1]),
                "Only the first message is kept. Put `return` after the loop.",
            ),
        ],
        hints=[
            "Build one string for each pair, and join the strings.",
            "Loop with `for role, text in messages`. After the loop, add the start marker, the "
            "word assistant and a newline.",
        ],
        success_message="To the model, a whole conversation is one text.",
    ),
    "44.4": FunctionExercise(
        reference=lambda queries, keys, values: attend_newest(queries, keys, values),
        cases=[make_attention_case(*sizes) for sizes in [(2, 1, 3), (4, 2, 3), (6, 2, 5)]],
        mistakes=[
            Mistake(
                partial(attend_newest, is_tiled=True, compute_scale=lambda k: k.shape[1] ** 0.5),
                "Both bugs are still there. Check the order of the copied heads, and the divisor.",
            ),
            Mistake(partial(attend_newest, is_tiled=True), TILED_HEADS),
            *[
                Mistake(partial(attend_newest, compute_scale=compute_scale), WRONG_SCALE)
                for compute_scale in [
                    lambda keys: keys.shape[1] ** 0.5,
                    lambda keys: keys.shape[-1],
                    lambda keys: 1,
                    lambda keys: 8,
                ]
            ],
            Mistake(
                partial(attend_newest, axis=0),
                "The softmax must go over the tokens, not over the heads.",
            ),
            Mistake(
                lambda queries, keys, values: attend_newest(
                    queries,
                    np.repeat(keys, len(queries) // len(keys), axis=0),
                    np.tile(values, (len(queries) // len(keys), 1, 1)),
                ),
                "The keys are in the right order now. Copy the values in the same way.",
            ),
        ],
        hints=[
            "Compare `np.tile([0, 1], 2)` with `np.repeat([0, 1], 2)`. Then say what each axis of "
            "`keys` means.",
            "Use `np.repeat` with `axis=0`, for the keys and the values. The head width is "
            "`keys.shape[-1]`.",
        ],
        success_message="Neither bug changes a shape, so only a test of the values can find them.",
    ),
    "44.5": ValueExercise(
        expected=[7 / 12, 5 / 7],
        decimals=3,
        item_names=["the fraction that is answered", "the accuracy of these answers"],
        mistakes=[
            Mistake([7 / 12, 5 / 12], "Divide by the number of answered questions, not of all."),
            Mistake([7 / 12, 6 / 12], "For the accuracy, use only the answered questions."),
            Mistake([7 / 12, 6 / 7], "Count only the right answers among the answered questions."),
            Mistake([7 / 12, 2 / 7], "The second number is the fraction of wrong answers."),
            Mistake([6 / 12, 4 / 6], "A similarity of exactly 0.5 is answered too: use `>=`."),
            Mistake([5 / 12, 1 / 5], "You select the questions that are refused."),
            Mistake([5 / 12, 5 / 7], "The first number is the fraction that is refused."),
            Mistake([7, 5], "Those are counts. Give fractions."),
        ],
        hints=[
            "Make a mask of the questions that the system answers.",
            "The first number is the mean of the mask. The second is the mean of `is_right[mask]`.",
        ],
        success_message="Report both numbers: a system can raise its accuracy by answering less.",
    ),
    "44.6": ChoiceExercise(
        correct="b",
        wrong={
            "a": "Generation only reads the weights. Only training changes them.",
            "c": "The cache belongs to one text. A new conversation starts with an empty cache.",
            "d": "The search is a separate program. The model itself never looks anything up.",
        },
        hints=[
            "What are the inputs of `generate`, and what does it change?",
            "Compare the two prompts, token by token.",
        ],
        success_message="The model has only its weights and its prompt.",
    ),
    "44.7": ChoiceExercise(
        correct="d",
        wrong={
            "a": "The cache holds exactly the numbers that would be computed again.",
            "b": "The weights are fixed in an encoder too. What else do the keys depend on?",
            "c": "Rotations only encode the positions. The decoder of lesson 42 could use a cache"
            " too.",
        },
        hints=[
            "In the second block, the key of a token depends on the output of the first block.",
            "Which tokens can change that output, with the mask and without it?",
        ],
        success_message="The causal mask makes the earlier rows independent of later tokens.",
    ),
    "44.8": ChoiceExercise(
        correct="a",
        wrong={
            "b": "The lesson's false answer about Enron came from greedy decoding.",
            "c": "A false answer can be as fluent as a true one.",
            "d": "Greedy decoding gives the same answer every time, whether it is true or false.",
        },
        hints=[
            "Which of these would have revealed the false answer about Enron?",
            "Three of the options use only the model's own output.",
        ],
        success_message="Evidence must come from outside the model.",
    ),
    "44.9": MethodExercise(
        reference=answer_question,
        stages=[
            Stage(
                "the search",
                [make_question_case([4], vector, 0) for vector in ([3, 4], [2, 0.1], [0.1, 1])],
                "With `max_count=0`, return the index of the highest cosine and an empty list.",
            ),
            Stage(
                "the refusal",
                [
                    make_question_case([4], [-4, 1], 3, 0.5),
                    make_question_case([4], [0.2, 0], 0, 0.5),
                ],
                "Return `(-1, [])` only if the highest cosine is below `min_similarity`.",
            ),
            Stage(
                "the prompt",
                [make_question_case(ids, [3, 4], 1) for ids in ([4], [3], [6, 6], [3, 7])],
                "The prompt is 1, the passage, the question, 2 and 1. Take the highest logit.",
            ),
            Stage(
                "the cache",
                [make_question_case(ids, [3, 4], 3) for ids in ([4], [5, 4])],
                "Keep one cache, and pass only the newest token after the first step.",
            ),
            Stage(
                "the end token",
                [make_question_case(ids, [1, 0], 20) for ids in ([4], [5, 3])],
                "Stop when the model chooses token 2, and leave that token out.",
            ),
        ],
        mistakes=[
            create_method_mistake(
                "You use the dot product. The vectors do not have length 1, so divide by both "
                "lengths.",
                score=np.matmul,
            ),
            create_method_mistake(
                "Divide by the length of the question's vector too. It matters for the threshold.",
                score=lambda vectors, vector: vectors @ vector / np.linalg.norm(vectors, axis=1),
            ),
            create_method_mistake(
                "Each passage has its own length. Use `axis=1` in the norm.",
                score=lambda vectors, vector: (
                    vectors @ vector / np.linalg.norm(vectors) / np.linalg.norm(vector)
                ),
            ),
            create_method_mistake(
                "The passage comes before the question.",
                arrange=lambda passage, question: [1, *question, *passage, END_ID, 1],
            ),
            create_method_mistake(
                "The prompt needs its markers: 1 at the start, and 2 and 1 at the end.",
                arrange=lambda passage, question: [*passage, *question],
            ),
            create_method_mistake(
                "End the prompt with 1, which starts the assistant's message.",
                arrange=lambda passage, question: [1, *passage, *question, END_ID],
            ),
            create_method_mistake(
                "The passage is missing from the prompt.",
                arrange=lambda passage, question: [1, *question, END_ID, 1],
            ),
            create_method_mistake(REPEATED_TOKENS, update=lambda new, last: [*new, last]),
            create_method_mistake(EMPTY_CACHE, keeps_cache=False),
            create_method_mistake("Stop when the model chooses token 2.", stops=False),
            create_method_mistake("Leave the end token out of the answer.", keeps_end=True),
            Mistake(
                lambda *case: answer_question(*[*case[:-1], case[-1] + 1]),
                "You generate one token too many. Stop after `max_count` tokens.",
            ),
        ],
        hints=[
            "Write three parts, one after the other: the search, the prompt and the generation "
            "loop.",
            "Create `cache = []` before the loop. Call `predict` with the whole prompt first, and "
            "then with a list of one token. Append each token that is not 2 to the answer.",
        ],
        success_message="You have written a whole question-answering system.",
    ),
}
