"""Checks for lesson 43: search by meaning. All weights are generated."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import ndtr, softmax

from course_lib.practice.exercises import (
    ChoiceExercise,
    Exercise,
    FunctionExercise,
    MethodExercise,
    Mistake,
    Stage,
    ValueExercise,
)

type Block = dict[str, tuple[np.ndarray, np.ndarray]]

ATTENTION_LAYERS = ["query", "key", "value", "output"]
CAUSAL_MASK = "You use the causal mask. In an encoder, a token also attends to the later tokens."
NO_UNIT_NORM = "That is the mean. Divide it by its norm, to get a unit vector."
TOKEN_SCALE = "Divide by the square root of the width, not of the token count."
KEYS_AND_QUERIES = "The queries and the keys are exchanged. Each row of scores is for one query."


def generate_array(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return rng.uniform(-1, 1, shape).round(1)


def generate_block_case(token_count: int, width: int, head_count: int) -> tuple:
    rng = np.random.default_rng(token_count)
    shapes: dict[str, tuple[int, ...]] = dict.fromkeys(ATTENTION_LAYERS, (width, width))
    shapes |= {"up": (width, 5), "down": (5, width)}
    shapes |= {"attention_norm": (width,), "feed_forward_norm": (width,)}
    block = {
        name: (generate_array(rng, *shape), generate_array(rng, shape[-1]))
        for name, shape in shapes.items()
    }
    return generate_array(rng, token_count, width), block, head_count


def generate_batch_case(ids: list[list[int]], block_count: int) -> tuple:
    rng = np.random.default_rng(1)
    table, positions = generate_array(rng, 6, 4), generate_array(rng, 5, 4)
    shapes = dict.fromkeys(ATTENTION_LAYERS, (4, 4)) | {"up": (4, 6), "down": (6, 4)}
    blocks = [
        {name: generate_array(rng, *shape) for name, shape in shapes.items()}
        for _ in range(block_count)
    ]
    return np.array(ids), table, positions, blocks


def normalize_rows(x: np.ndarray) -> np.ndarray:
    return (x - x.mean(axis=-1, keepdims=True)) / x.std(axis=-1, keepdims=True)


def divide_by_norm(x: np.ndarray) -> np.ndarray:
    return x / np.linalg.norm(x, axis=-1, keepdims=True)


def apply_gelu(s: np.ndarray) -> np.ndarray:
    return s * ndtr(s)


def apply_linear(x: np.ndarray, layer: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    return x @ layer[0] + layer[1]


def run_attention(x: np.ndarray, block: Block, head_count: int, bug: str = "") -> np.ndarray:
    if bug == "no biases":
        block = {name: (weight, 0 * bias) for name, (weight, bias) in block.items()}
    names = {
        "exchanged": ["key", "query", "value"],
        "values as keys": ["query", "value", "key"],
        "one layer": ["query"] * 3,
        "key layer twice": ["query", "key", "key"],
    }.get(bug, ATTENTION_LAYERS[:3])
    parts = [x if bug == "no layers" else apply_linear(x, block[name]) for name in names]
    heads = []
    for queries, keys, values in zip(*[np.hsplit(part, head_count) for part in parts]):
        scores = queries @ keys.T / np.sqrt(keys.shape[1])
        if bug == "causal":
            scores = np.where(np.tri(len(x)), scores, -np.inf)
        heads.append(softmax(scores, axis=1) @ values)
    merged = np.hstack(heads)
    return merged if bug == "no output" else apply_linear(merged, block["output"])


def run_block(x: np.ndarray, block: Block, head_count: int, bug: str = "") -> np.ndarray:
    def run_feed_forward(x: np.ndarray) -> np.ndarray:
        return apply_linear(apply_gelu(apply_linear(x, block["up"])), block["down"])

    sublayers: list[Callable] = [
        partial(run_attention, block=block, head_count=head_count),
        run_feed_forward,
    ]
    norms = [
        block["attention_norm"],
        block["attention_norm" if bug == "one norm" else "feed_forward_norm"],
    ]
    steps = list(zip(sublayers[::-1] if bug == "order" else sublayers, norms))
    original = x
    for sublayer, (gain, bias) in steps[: 1 if bug == "first step" else 2]:
        if bug == "pre-norm":
            x = x + sublayer(normalize_rows(x) * gain + bias)
        elif bug == "residual outside":
            x = x + normalize_rows(sublayer(x)) * gain + bias
        else:
            residual = {"no residual": 0, "old residual": original, "old x": original}.get(bug, x)
            if bug == "no first residual" and x is original:
                residual = 0
            inputs = original if bug in ("old x", "old input") else x
            x = normalize_rows(residual + sublayer(inputs)) * gain + bias
    return x


def split_word(word: str, vocabulary: set[str], bug: str = "") -> list[str]:
    tokens: list[str] = []
    while word:
        prefix = "##" if tokens or bug == "prefix on first" else ""
        lookup_prefix = "" if bug in ("no prefix", "prefix not looked up") else prefix
        stop = len(word) + (bug != "never whole")
        lengths = [
            n
            for n in range(1 + (bug == "never one"), stop)
            if lookup_prefix + word[:n] in vocabulary
        ]
        if not lengths:
            failures = {"partial": [*tokens, "[UNK]"], "no unknown": tokens}
            return failures.get(bug, ["[UNK]"])
        length = lengths[0 if bug == "shortest" else -1]
        tokens.append(("" if bug in ("no prefix", "prefix dropped") else prefix) + word[:length])
        word = word[length:]
    return tokens


def encode_text(
    ids: np.ndarray, table: np.ndarray, positions: np.ndarray, blocks: list[dict], bug: str
) -> np.ndarray:
    if bug in ("softmax axis", "real token scale", "no keepdims"):
        ids = ids[ids != 0]
    x = table[ids] + (0 if bug == "no positions" else positions[: len(ids)])
    x = x if bug == "no first norm" else normalize_rows(x)
    is_real = (ids != 0) | (bug == "no padding rule")
    activations: dict[str, Callable] = {"relu": lambda s: np.maximum(s, 0), "linear": np.array}
    for block in blocks[:1] if bug == "one block" else blocks:
        scores = x @ block["query"] @ (x @ block["key"]).T
        scores = scores.T if bug == "exchanged" else scores
        divisors: dict[str, float] = {"no scale": 1, "no root": x.shape[1]}
        divisors |= dict.fromkeys(["token scale", "real token scale"], len(x) ** 0.5)
        scores /= divisors.get(bug, x.shape[1] ** 0.5)
        allowed = {
            "no mask": True,
            "causal": np.tri(len(x), dtype=bool) & is_real,
        }.get(bug, is_real)
        scores = np.where(allowed, scores, 0 if bug == "zero score" else -1e9)
        weights = softmax(scores, axis=0 if bug == "softmax axis" else 1)
        if bug == "late mask":
            weights = softmax(x @ block["query"] @ (x @ block["key"]).T / 2, axis=1) * is_real
        if bug == "no keepdims":
            weights = np.exp(scores) / np.exp(scores).sum(axis=1)
        if bug == "no softmax":
            weights = np.where(allowed, scores, 0)
        mixed = weights @ x @ block["value"]
        residual = 0 if bug == "no residual" else 1
        x = normalize_rows(
            residual * x + (mixed if bug == "no output" else mixed @ block["output"])
        )
        hidden = activations.get(bug, apply_gelu)(x @ block["up"])
        x = normalize_rows(residual * x + hidden @ block["down"])
    return (x if bug == "pooled padding" else x[is_real]).mean(axis=0)


def encode_batch(
    ids: np.ndarray, table: np.ndarray, positions: np.ndarray, blocks: list[dict], bug: str = ""
) -> np.ndarray:
    means = np.array([encode_text(row, table, positions, blocks, bug) for row in ids])
    if bug == "matrix norm":
        return means / np.linalg.norm(means)
    return means if bug == "no unit norm" else divide_by_norm(means)


def list_mistakes(function: Callable, messages: dict[str, str]) -> list[Mistake]:
    return [Mistake(partial(function, bug=bug), message) for bug, message in messages.items()]


def sum_real_tokens(x: np.ndarray, is_real: np.ndarray) -> np.ndarray:
    return (x * is_real[:, :, None]).sum(axis=1)


BLOCK_CASES = [generate_block_case(3, 4, 1), generate_block_case(5, 6, 2)]
VOCABULARY = {"land", "landing", "moon", "s", "un", "ing", "##ing", "##s", "##land", "##e", "##ed"}

TURNS: dict[str, Exercise] = {
    "43.T1": FunctionExercise(
        reference=lambda x, block, head_count: run_attention(x, block, head_count),
        cases=BLOCK_CASES,
        tolerance=1e-6,
        forbidden=["run_attention"],
        mistakes=[
            *list_mistakes(
                run_attention,
                {
                    "no output": 'Apply the layer `block["output"]` to the merged heads.',
                    "causal": CAUSAL_MASK,
                    "exchanged": KEYS_AND_QUERIES,
                    "values as keys": "The order for `attend` is queries, keys, values.",
                    "one layer": "The queries, the keys and the values each have their own layer.",
                    "key layer twice": 'The values have their own layer, `block["value"]`.',
                    "no layers": "Compute the queries, keys and values with their layers first.",
                    "no biases": "Each layer also has a bias. `apply_linear` adds it.",
                },
            ),
            Mistake(
                lambda x, block, head_count: run_attention(x, block, 1),
                "You use one head. Split the queries, keys and values into `head_count` heads.",
            ),
            Mistake(
                lambda x, block, head_count: x + run_attention(x, block, head_count),
                "Do not add `x` here. The residual connection belongs to the block.",
            ),
        ],
        hints=[
            "Write one line each for the queries, the keys and the values.",
            'The first is `split_heads(apply_linear(x, *block["query"]), head_count)`. Pass all '
            "three to `attend`, then use `merge_heads` and one more `apply_linear`.",
        ],
        success_message="Every token now receives information from the whole text.",
    ),
    "43.T2": FunctionExercise(
        reference=lambda x, block, head_count: run_block(x, block, head_count),
        cases=BLOCK_CASES,
        tolerance=1e-6,
        forbidden=["run_block"],
        mistakes=list_mistakes(
            run_block,
            {
                "pre-norm": "That is lesson 42's order. Here, add first and normalise the sum.",
                "residual outside": "Normalise the whole sum, and not only the layer's result.",
                "no residual": "The residual connections are missing. Add `x` to each result.",
                "no first residual": "Add `x` to the result of the attention too.",
                "old residual": "The second step must add the new `x`, not the old one.",
                "old input": "The feed-forward layer must receive the result of the first step.",
                "old x": "The second step uses the old `x`. Assign the first result to `x`.",
                "one norm": 'The second step must use `block["feed_forward_norm"]`.',
                "order": "Attention comes first, and the feed-forward layer second.",
                "first step": "That is the first step. Add the step with the feed-forward layer.",
            },
        ),
        hints=[
            "Each formula is one line. The second line uses the result of the first.",
            "The first line is `x = normalize_layer(x + run_attention(x, block, head_count), "
            '*block["attention_norm"])`.',
        ],
        success_message="MiniLM repeats this block six times, with different weights.",
    ),
    "43.T3": FunctionExercise(
        reference=lambda x: divide_by_norm(x.mean(axis=0)),
        cases=[
            (np.array([[1.0, 6], [2, 2], [6, 4]]),),
            (np.array([[1.0, -2, 0], [3, 0, 5], [-1, -4, 2], [2, 1, 1]]),),
        ],
        forbidden=["pool_tokens"],
        allow_loops=False,
        mistakes=[
            Mistake(lambda x: x.mean(axis=0), NO_UNIT_NORM),
            Mistake(
                lambda x: divide_by_norm(x.mean(axis=1)),
                "You get one number for each token. Take the mean over the rows, with `axis=0`.",
            ),
            Mistake(
                lambda x: divide_by_norm(x).mean(axis=0),
                "Take the mean first, and then divide that mean by its norm.",
            ),
            Mistake(
                lambda x: divide_by_norm(divide_by_norm(x).mean(axis=0)),
                "Do not normalise the token vectors. Normalise only their mean.",
            ),
            Mistake(
                lambda x: x.mean(axis=0) / np.linalg.norm(x),
                "You divide by the norm of all of `x`. Use the norm of the mean.",
            ),
            Mistake(
                lambda x: x.mean(axis=0) / x.mean(axis=0).sum(),
                "You divide by the sum of the entries. Use the norm, `np.linalg.norm`.",
            ),
            Mistake(
                lambda x: x.mean(axis=0) / np.sum(x.mean(axis=0) ** 2),
                "You divide by the squared norm. Take its square root.",
            ),
            Mistake(
                lambda x: divide_by_norm(x[1:-1].mean(axis=0)),
                "Use all the rows, including the first and the last.",
            ),
        ],
        hints=[
            "The result has one number for each column of `x`.",
            "Take the mean with `axis=0`, and divide it by its `np.linalg.norm`.",
        ],
        success_message="Texts of all lengths now have vectors of the same size.",
    ),
    "43.T4": FunctionExercise(
        reference=lambda scores, target: np.sum(scores >= scores[target]),
        cases=[
            (np.array([0.2, 0.9, 0.5, 0.1]), 2),
            (np.array([0.3, 0.1, 0.8, 0.6, -0.2]), 2),
            (np.array([0.0, 0.4, 0.0, 0.0]), 0),
            (np.array([0.5, 0.5, 0.1, 0.5, 0.7]), 1),
        ],
        forbidden=["compute_rank"],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda scores, target: np.sum(scores > scores[target]),
                "The best rank is 1. Count the equal scores too, with `>=`.",
            ),
            Mistake(
                lambda scores, target: 1 + np.sum(scores > scores[target]),
                "That puts the document first among equal scores. A method that gives every "
                "document 0 would then be perfect. Count with `>=`.",
            ),
            Mistake(
                lambda scores, target: 1 + np.sum(scores >= scores[target]),
                "`>=` already counts the document itself. Do not add 1.",
            ),
            Mistake(
                lambda scores, target: np.sum(scores <= scores[target]),
                "You count the lower scores. A higher score is better.",
            ),
            Mistake(
                lambda scores, target: np.sum(scores >= target),
                "`target` is an index. Compare with its score, `scores[target]`.",
            ),
            Mistake(
                lambda scores, target: 1 / np.sum(scores >= scores[target]),
                "That is the reciprocal rank. Return the rank itself.",
            ),
            *[
                Mistake(
                    lambda scores, target, start=start: start + np.argsort(-scores)[target],
                    "`argsort` gives the document at each rank, not the rank of each document. "
                    "Count with `>=`.",
                )
                for start in [0, 1]
            ],
            Mistake(
                lambda scores, target: 1 + list(np.argsort(-scores, kind="stable")).index(target),
                "Sorting does not put the document last among equal scores. Count with `>=`.",
            ),
        ],
        hints=[
            "You do not need to sort. Compare all the scores with one of them.",
            "`scores >= scores[target]` is a mask. Its sum is the number of True values.",
        ],
        success_message="The rule for equal scores matters, because TF-IDF often gives exactly 0.",
    ),
}

EXERCISES: dict[str, Exercise] = {
    "43.1": ValueExercise(
        expected=[63 / 65, 0.8],
        decimals=3,
        item_names=["the cosine with A", "the cosine with B"],
        mistakes=[
            Mistake([63, 100], "Those are the dot products of the means. Divide by both norms."),
            Mistake([378, 400], "Those are the dot products of the sums. Divide by both norms."),
            Mistake([63 / 13, 4], "Divide by the norm of the query's mean too."),
            Mistake([12.6, 20], "Divide by the norm of each document's mean too."),
            Mistake([0.9232, 0.9057], "Do not normalise the token vectors. Take their mean first."),
            Mistake([0.7329, 0.8517], "Take the mean of the token vectors before any cosine."),
            Mistake([0.4472, 0.9457], "You use only the first token of each text. Take the mean."),
            Mistake([2 / 65, 0.2], "Those are cosine distances. Give the similarities."),
            Mistake([63 / 119, 100 / 217], "Divide by the norm, not by the sum of the entries."),
        ],
        hints=[
            "First find one mean vector for each of the three texts.",
            "The query's mean is (3, 4). Divide each dot product by the norms of both means.",
        ],
        success_message="A search compares one vector for each text, whatever its length.",
    ),
    "43.2": FunctionExercise(
        reference=lambda word, vocabulary: split_word(word, vocabulary),
        cases=[
            *[(word, VOCABULARY) for word in ["moon", "moons", "landings", "unlanded", "s"]],
            *[(word, VOCABULARY) for word in ["wheat", "moonlit", "landmoon", "ed"]],
            ("abc", {"a", "ab", "##bc"}),
        ],
        forbidden=["WordPiece", "Tokenizer"],
        mistakes=list_mistakes(
            split_word,
            {
                "shortest": "You take the shortest token that fits. Take the longest.",
                "no prefix": "After the first token, search for each token with `##` before it.",
                "prefix not looked up": "Add `##` before you search the vocabulary, not after.",
                "prefix dropped": "The split is right. Return the later tokens with their `##`.",
                "prefix on first": "The first token has no `##`.",
                "never whole": "You never try the whole rest of the word. Check your `range`.",
                "never one": "You never try a token of one character. Check your `range`.",
                "partial": 'If a step fails, return only `["[UNK]"]`, without the earlier tokens.',
                "no unknown": 'If no token fits at some step, return `["[UNK]"]`.',
            },
        ),
        hints=[
            "Use a `while` loop that removes one token from the start of the word each time.",
            "Inside it, try `word[:n]` for `n` from `len(word)` down to 1. Put `##` before it if "
            "you already have a token. If no `n` works, return at once.",
        ],
        success_message="A fixed vocabulary can now represent words that it does not contain.",
    ),
    "43.3": FunctionExercise(
        reference=lambda x, is_real: sum_real_tokens(x, is_real) / is_real.sum(axis=1)[:, None],
        cases=[
            (
                np.random.default_rng(0).integers(0, 9, (len(lengths), max(lengths), width)) * 1.0,
                np.arange(max(lengths)) < np.array(lengths)[:, None],
            )
            for lengths, width in [([2, 3], 2), ([4, 1, 2], 5)]
        ],
        allow_loops=False,
        mistakes=[
            Mistake(
                lambda x, is_real: sum_real_tokens(x, is_real) / x.shape[1],
                "You still divide by the padded length. Divide by the number of real tokens.",
            ),
            Mistake(sum_real_tokens, "That is the sum. Divide it by the number of real tokens."),
            Mistake(lambda x, is_real: x.mean(axis=1), "The mean includes the padding vectors."),
            Mistake(
                lambda x, is_real: x.sum(axis=1) / is_real.sum(axis=1)[:, None],
                "The divisor is right, but the sum includes the padding vectors.",
            ),
            Mistake(
                lambda x, is_real: sum_real_tokens(x, is_real) / is_real.sum(),
                "You count the real tokens of all the texts. Count for each text, with `axis=1`.",
            ),
            Mistake(
                lambda x, is_real: sum_real_tokens(x, is_real) / is_real.sum(axis=1),
                "The counts must divide the rows, not the columns. Use `keepdims=True`.",
            ),
            Mistake(
                lambda x, is_real: (
                    sum_real_tokens(x, is_real) / x.shape[1] / is_real.sum(axis=1)[:, None]
                ),
                "You divide twice. Use `sum` in place of `mean`.",
            ),
            Mistake(
                lambda x, is_real: divide_by_norm(sum_real_tokens(x, is_real)),
                "Return the mean itself. This task does not divide by the norm.",
            ),
        ],
        hints=[
            "The sum for the first text is (6, 12). By what number does `mean` divide it?",
            "Divide the sums by `is_real.sum(axis=1, keepdims=True)`.",
        ],
        success_message="A text's vector no longer depends on the other texts in its batch.",
    ),
    "43.4": ValueExercise(
        expected=[0.3958, 0.0863],
        decimals=3,
        item_names=["the MRR of TF-IDF", "the MRR of the random table"],
        mistakes=[
            Mistake([0.3958, 0.0912], "The random vectors are not unit vectors. Normalise them."),
            Mistake(
                [0.3961, 0.0878],
                "You rank the queries for each document. Rank the documents for each query.",
            ),
            Mistake(
                [0.4014, 0.0863],
                "TF-IDF gives many scores of 0. Count the equal scores too, with `>=`.",
            ),
            Mistake([0.224, 0.0573], "`>=` already counts the right document. Do not add 1."),
            Mistake(
                [0.0167, 0.0105],
                "Take 1/rank for each query first, and then the mean. Also "
                "check that you compare each row with its own right score, with `[:, None]`.",
            ),
            Mistake([59.8275, 95.257], "Those are the mean ranks. Take the mean of 1/rank."),
            Mistake([0.2958, 0.0423], "That is recall at 1. Take the mean of 1/rank."),
            Mistake([0.0039, 0.0097], "You count the lower scores. A higher cosine is better."),
        ],
        hints=[
            "Make a matrix of cosines with one row for each query. The right documents are on "
            "its diagonal.",
            "Divide each vector by its norm, and multiply with `@`. For row `i`, the rank is "
            "`np.sum(scores[i] >= scores[i, i])`.",
        ],
        success_message="Without training, a text embedding is only a noisy copy of TF-IDF.",
    ),
    "43.5": ChoiceExercise(
        correct="a",
        wrong={
            "b": "The mean is over the tokens that enter the encoder. Do all the tokens enter it?",
            "c": "The report is encoded without the query. And which tokens enter the encoder?",
            "d": "`embed_texts` accepts a text of any length. What does it do with a long one?",
        },
        hints=[
            "The lesson names two more limits, just before its recap.",
            "How many tokens of a text does `embed_texts` use?",
        ],
        success_message="Divide long documents into passages before you embed them.",
    ),
    "43.6": ChoiceExercise(
        correct="d",
        wrong={
            "a": "A cosine is not a probability. It compares the directions of two vectors.",
            "b": "What cosine did the lesson find between a sentence and its negation?",
            "c": "Texts with no word in common can have a high cosine. It does not count words.",
        },
        hints=[
            "Think of the sentence with one more word: `not`.",
            "Look at the lesson's five sentences with a different fact.",
        ],
        success_message="Similar texts need not agree.",
    ),
    "43.7": ChoiceExercise(
        correct="b",
        wrong={
            "a": "The product can be computed. But does column 1 mean the same in both models?",
            "c": "That still compares the vectors of one model with those of another.",
            "d": "The stored vectors already have the norm 1. Do the models share their columns?",
        },
        hints=[
            "The two models were trained separately.",
            "A dot product multiplies column 1 by column 1. Both must have the same meaning.",
        ],
        success_message="Queries and documents must be embedded by the same model.",
    ),
    "43.8": MethodExercise(
        reference=lambda ids, table, positions, blocks: encode_batch(ids, table, positions, blocks),
        stages=[
            Stage(
                "no blocks and no padding",
                [generate_batch_case([[3, 1]], 0), generate_batch_case([[3, 1, 2], [5, 5, 4]], 0)],
                "Add the two embeddings and apply `normalize_rows`. Take the mean over the "
                "tokens, and divide each text's mean by its own norm.",
            ),
            Stage(
                "pooling with padding",
                [generate_batch_case([[3, 1, 2], [5, 0, 0]], 0)],
                "Take the mean of only the tokens whose id is not 0.",
            ),
            Stage(
                "one block",
                [generate_batch_case([[3, 1, 2], [5, 5, 4]], 1)],
                "Check the scale of the scores and the axis of the softmax. Each of the two steps "
                "adds its result to `x`, and then normalises the sum.",
            ),
            Stage(
                "attention with padding",
                [generate_batch_case([[3, 1, 2], [5, 4, 0]], 1)],
                "Before the softmax, set the score of each padding key to `-np.inf`.",
            ),
            Stage(
                "several blocks",
                [generate_batch_case([[3, 1, 2, 2, 4], [5, 4, 0, 0, 0], [1, 2, 3, 0, 0]], 3)],
                "Each block receives the result of the block before it. Pool only once, at the "
                "end.",
            ),
        ],
        tolerance=1e-6,
        forbidden=["embed_texts"],
        mistakes=list_mistakes(
            encode_batch,
            {
                "no positions": "Add the position embeddings to the token embeddings.",
                "no first norm": "Apply `normalize_rows` to the sum of the two embeddings.",
                "no unit norm": NO_UNIT_NORM,
                "matrix norm": "You divide by the norm of the whole matrix. Use each row's norm.",
                "pooled padding": "The mean includes the padding. Use only the real tokens.",
                "no padding rule": "You treat the id 0 as a real token. Leave it out of the mean, "
                "and out of the keys.",
                "no softmax": "Apply the softmax to the scores, to get the attention weights.",
                "no scale": "Divide the scores by the square root of the width.",
                "no root": "You divide the scores by the width. Use its square root.",
                "token scale": TOKEN_SCALE,
                "real token scale": TOKEN_SCALE,
                "no keepdims": "The sums of the softmax need `keepdims=True`, to divide the rows.",
                "exchanged": KEYS_AND_QUERIES,
                "softmax axis": "Apply the softmax over the keys, which are the last axis.",
                "causal": CAUSAL_MASK,
                "no output": 'Apply the layer `"output"` to the weighted mean of the values.',
                "no residual": "Add each result to `x` before you normalise.",
                "relu": "The activation function is `apply_gelu`, not `np.maximum`.",
                "linear": "Apply `apply_gelu` between the two matrices of the feed-forward layer.",
                "no mask": "The real tokens attend to the padding. Hide the padding keys, on the "
                "last axis of the scores. A mask on the queries does not do that.",
                "zero score": "A score of 0 still gets a positive weight. Use `-np.inf`.",
                "late mask": "After your mask, the weights do not add up to 1. Mask the scores, "
                "before the softmax.",
                "one block": "You use only the first block. Apply them all, in order.",
            },
        ),
        hints=[
            "Write it for one text without padding first. A loop over the texts can remove the "
            "padding with `row[row != 0]`.",
            "Without that loop, the scores are `queries @ keys.mT`, with the shape (text count, "
            "queries, keys). Use `np.where((ids != 0)[:, None, :], scores, -np.inf)`.",
        ],
        success_message="You have written the calculation of a sentence encoder, with batches.",
    ),
}
